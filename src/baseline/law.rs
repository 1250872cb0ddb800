//! Whether the growth law changed, and whether the measurements bear that out.

use std::cmp::Ordering;

use super::costs::{Costs, Ratios, TOP_SIZES};
use crate::growth::{Curve, Growth};
use crate::model::{DEFAULT_VARIABLE, Model, Role};
use crate::report::LadderReport;

/// Laws that differ by less than this part of a log factor are one law, spelled two ways.
/// `log log n` adds 0.3.
const SAME_LAW_LOGS: f64 = 0.015;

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
    Model::parse_in(law, &[(variable, Role::Climbs)]).or_else(|_| Model::parse(law)).ok()
}

impl<'a> Laws<'a> {
    /// `None` unless both runs have a law.
    pub fn new(then: &'a Costs, now: &'a Costs, ratios: &Ratios, exact: bool) -> Option<Self> {
        let (old, new) = (then.law.as_ref()?, now.law.as_ref()?);
        let gap = new.logs_beyond(old);
        let order = if gap.abs() < SAME_LAW_LOGS { Ordering::Equal } else { gap.total_cmp(&0.0) };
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

/// Whether the ratios steadily move in `direction`, and not just towards another constant.
fn drifts(ln_ratios: &[(u64, f64)], direction: f64, is_exact: bool) -> bool {
    let (power, least) = if is_exact { (0.0, EXACT_DRIFT) } else { (CLEAR_POWER, NOISY_DRIFT) };
    let points = ln_ratios.iter().map(|&(size, ln)| ((size.max(1) as f64).ln(), direction * ln));
    let curve = Curve { points: points.collect(), is_exact };
    let growth = Growth::of(&curve);
    curve.count() == TOP_SIZES && growth.least >= power && !growth.fades() && curve.rise() > least
}
