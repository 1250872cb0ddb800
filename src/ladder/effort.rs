//! How big a ladder's rungs have become, and how big the next would be.
//!
//! Everything here comes from counts where there are any, so that two runs stop at the same
//! rung. The clock is consulted only for work that the counter cannot see.

use crate::autofit;
use crate::measurement::{Measurement, UNSEEN_NANOS_PER_STEP};
use crate::verdict::curve::Curve;
use crate::verdict::window::TOP_RUNGS;

/// A rung is big enough, and has an effort of 1, at this many steps or at this much time. By
/// then lower-order terms have faded in most code, and a ladder still takes a fraction of a second.
const BIG_STEPS: f64 = (1 << 24) as f64;
const BIG_NANOS: f64 = 10e6;
/// Time overrules steps only on a longer call.
const BIG_UNSEEN_NANOS: f64 = 20e6;
/// A setup is timed only once, so it takes a longer one to rule out a hiccup.
const BIG_UNSEEN_SETUP_NANOS: f64 = 100e6;

/// Fresh memory costs page faults, at about a step for this many bytes.
const HEAP_BYTES_PER_STEP: f64 = 4.0;

/// An unsettled ladder climbs on until a rung would pass this effort. Built-in limits are set
/// where the worst case still feels instant, so code that is slow only below one shows it by then.
const COSTLY: f64 = 32.0;

/// The least effort at which a cubic's climb ends, and so at which a conviction counts as confirmed.
pub const CONFIRMED: f64 = COSTLY / 8.0;

/// A rung whose effort is this many times the least one's owes next to nothing to a fixed cost.
const MULTIPLIED: f64 = 8.0;

/// With nothing counted, a setup runs once where the call runs at least this often.
const CALLS_PER_SETUP: f64 = 2.0;

/// Built-in limits on depth or length are seldom above this.
const LARGEST_LIMIT: u64 = 1 << 16;
/// Slopes this near one another make a straight line.
const STRAIGHT: f64 = 0.05;

/// A drop in slope that is more than a log factor or a lower-order term would make.
const SLOWING: f64 = 0.25;

/// Where a fixed cost makes every rung big, a ladder ends at this total effort and length.
const PATIENCE: f64 = 3.0 * COSTLY;
const PATIENCE_RUNGS: usize = 12;

/// The effort of the call, the setup and the memory of one rung.
fn effort(rung: &Measurement) -> f64 {
    let nanos = rung.unseen_nanos().unwrap_or(0.0);
    let Some(counts) = &rung.counts else {
        return nanos.max(rung.setup_nanos / CALLS_PER_SETUP) / BIG_NANOS;
    };
    let in_steps =
        |steps: u64, heap_bytes: u64| steps as f64 + heap_bytes as f64 / HEAP_BYTES_PER_STEP;
    let setup_steps = in_steps(counts.setup_steps, counts.setup_heap_bytes);
    let call_steps = in_steps(rung.rung.steps.unwrap_or(0), rung.rung.peak_heap_bytes.unwrap_or(0));
    let setup_is_unseen = rung.setup_nanos > setup_steps * UNSEEN_NANOS_PER_STEP;
    let setup = if setup_is_unseen { rung.setup_nanos / BIG_UNSEEN_SETUP_NANOS } else { 0.0 };
    ((setup_steps + call_steps) / BIG_STEPS).max(nanos / BIG_UNSEEN_NANOS).max(setup)
}

/// The completed rungs of a ladder, in rising order of size.
pub struct Climb<'a>(Vec<&'a Measurement>);

impl<'a> Climb<'a> {
    pub fn of(rungs: &'a [Measurement]) -> Self {
        let mut completed: Vec<_> = rungs.iter().filter(|m| m.is_ok()).collect();
        completed.sort_by_key(|m| m.size());
        Self(completed)
    }

    pub fn top(&self) -> Option<&'a Measurement> {
        self.0.last().copied()
    }

    /// The effort that a rung owes to its size: a fixed cost does not make it big.
    fn grown(&self, rung: &Measurement) -> f64 {
        let fixed = self.0.iter().map(|m| effort(m)).fold(f64::INFINITY, f64::min);

        let has_multiplied = effort(rung) >= MULTIPLIED * fixed;
        if has_multiplied {
            effort(rung)
        } else {
            (effort(rung) - fixed).min(effort(rung) / MULTIPLIED)
        }
    }

    pub fn top_effort(&self) -> f64 {
        self.top().map_or(0.0, |top| self.grown(top))
    }

    /// Whether the top rung and the one below it are both big.
    pub fn is_big_twice(&self) -> bool {
        self.0.len() >= 2 && self.0.iter().rev().take(2).all(|m| self.grown(m) >= 1.0)
    }

    /// Whether the cost has followed one power, with no sign of a bend, well past the sizes at
    /// which limits are set.
    pub fn is_past_limits(&self) -> bool {
        let slopes = self.cost().top(TOP_RUNGS).local_slopes();
        let is_straight = slopes.iter().all(|slope| (slope - slopes[0]).abs() <= STRAIGHT);
        is_straight
            && self.top_effort() >= CONFIRMED
            && self.top().is_some_and(|top| top.size() > LARGEST_LIMIT)
    }

    pub fn is_out_of_patience(&self) -> bool {
        self.0.len() >= PATIENCE_RUNGS
            && self.0.iter().map(|m| effort(m) - self.grown(m)).sum::<f64>() > PATIENCE
    }

    fn cost(&self) -> Curve {
        let positive = self.0.iter().filter(|m| m.size() > 0);
        Curve(positive.map(|m| ((m.size() as f64).ln(), m.nominal_nanos().ln())).collect())
    }

    pub fn is_explosive(&self) -> bool {
        autofit::is_explosive(&self.cost())
    }

    /// Whether the last step is much steeper than the one before, as when an exponential cost
    /// comes out from under a fixed one.
    pub fn is_steepening(&self) -> bool {
        matches!(self.cost().top(3).local_slopes()[..], [before, last] if last > before + 1.0)
    }

    /// The cost at `size` over the top rung's, if it goes on as it has.
    pub fn growth_to(&self, size: u64) -> f64 {
        let cost = self.cost().top(2);
        let [(below, _), (top, _)] = cost.0[..] else { return 1.0 };
        let size = size as f64;
        let progress = match self.is_explosive() {
            true => (size - top.exp()) / (top.exp() - below.exp()),
            false => (size.ln() - top) / (top - below),
        };
        (cost.extent().1.max(0.0) * progress).exp()
    }

    /// Whether a rung of this size is more than an unsettled ladder should spend.
    pub fn is_costly(&self, size: u64) -> bool {
        // Setups and memory are taken to grow at least with the size.
        let effort = self.top().map_or(0.0, |top| {
            self.grown(top) * self.growth_to(size).max(size as f64 / top.size().max(1) as f64)
        });
        // Growth that has begun to slow may be meeting a limit, which is worth more to see.
        let is_slowing = matches!(self.cost().top(3).local_slopes()[..], [before, last] if last < before - SLOWING);
        effort
            > if is_slowing && self.cost().is_wide() && !self.is_explosive() {
                2.0 * COSTLY
            } else {
                COSTLY
            }
    }
}
