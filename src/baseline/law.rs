//! Whether the growth law changed, and whether the measurements bear that out.

use std::cmp::Ordering;

use super::costs::{Curve, Ratios, TOP_SIZES};
use crate::model::{DEFAULT_VARIABLE, Model};
use crate::report::LadderReport;

/// Laws are ranked by their growth between these sizes: large enough to leave lower-order terms
/// behind, and small enough that a factor of n is not rounded away beside `2^n`.
const HUGE_SIZES: (u64, u64) = (1 << 20, 1 << 40);

/// Laws whose ln growth differs by less are one law, spelled two ways. `log log n` adds 0.2.
const SAME_LN_GROWTH: f64 = 0.01;

/// The least drift of exact ratios. A new quadratic term that is 1% of the work exceeds it, and a
/// few steps more or less of fixed cost do not.
const EXACT_DRIFT: f64 = 1.005;

/// The least drift of noisy ratios: single calls spread by this much.
const NOISY_DRIFT: f64 = 1.25;

/// The least power of n by which noisy ratios must drift. It is more than a log factor adds, and
/// leaves room for noise under the half power between `n` and `n sqrt(n)`.
const CLEAR_POWER: f64 = 0.4;

/// The laws of two runs.
pub struct Laws<'a> {
    pub then: &'a str,
    pub now: &'a str,
    /// `Greater` if the law is worse now.
    pub order: Ordering,
    /// Whether the costs drift the way that `order` says.
    pub borne_out: bool,
}

pub fn of(ladder: &LadderReport) -> Option<Model> {
    let law = ladder.law.as_ref()?;
    let variable = ladder.variable.as_deref().unwrap_or(DEFAULT_VARIABLE);
    Model::parse_in(law, Some(variable), &[]).or_else(|_| Model::parse(law)).ok()
}

impl<'a> Laws<'a> {
    /// `None` unless both runs have a law.
    pub fn new(then: &'a Curve, now: &'a Curve, ratios: &Ratios, exact: bool) -> Option<Self> {
        let (old, new) = (then.law.as_ref()?, now.law.as_ref()?);
        let (from, to) = HUGE_SIZES;
        let gap = new.ln_growth(from, to) - old.ln_growth(from, to);
        let order = if gap.abs() < SAME_LN_GROWTH { Ordering::Equal } else { gap.total_cmp(&0.0) };
        let identical = !ratios.by_size.is_empty()
            && ratios.by_size.iter().all(|&(_, ratio)| ratio == 1.0)
            && !ratios.interpolated;
        let borne_out = if order == Ordering::Equal || identical {
            false
        } else if ratios.by_size.len() < TOP_SIZES {
            let against_law = now.top(|size, cost| Some(cost.ln() - old.ln_at(size)));
            drifts(&against_law, gap.signum(), false)
        } else {
            let ln_ratios: Vec<_> = ratios.by_size.iter().map(|&(n, r)| (n, r.ln())).collect();
            drifts(&ln_ratios, gap.signum(), exact)
        };
        Some(Self { then: old.text(), now: new.text(), order, borne_out })
    }
}

/// Whether the ratios move in `direction` at every step, so that no one rung accounts for it.
fn drifts(ln_ratios: &[(u64, f64)], direction: f64, exact: bool) -> bool {
    let (power, least) = if exact { (0.0, EXACT_DRIFT) } else { (CLEAR_POWER, NOISY_DRIFT) };
    let drift = |from: (u64, f64), to: (u64, f64)| direction * (to.1 - from.1);
    let is_steady = |pair: &[(u64, f64)]| {
        drift(pair[0], pair[1]) > power * (pair[1].0 as f64 / pair[0].0.max(1) as f64).ln()
    };
    ln_ratios.len() == TOP_SIZES
        && ln_ratios.windows(2).all(is_steady)
        && drift(ln_ratios[0], ln_ratios[TOP_SIZES - 1]) > least.ln()
}
