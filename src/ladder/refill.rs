//! Further sizes near the top, for a ladder whose schedule left the question open.

use super::effort::Climb;
use super::{Walker, schedule};
use crate::error::Result;
use crate::measurement::Measurement;
use crate::report::{EndingCause, Status};
use crate::verdict;

/// The most sizes that are added in each direction.
const MOST_REFILLS: usize = 6;

/// Each size that meets a limit costs a whole cap.
const MOST_STOPS: usize = 3;

/// Added sizes are this far apart in cost, where whole sizes allow.
const COST_STEP: f64 = 1.5;

impl Walker<'_> {
    pub(super) fn refill(&mut self, ending: EndingCause) -> Result<()> {
        let reached_ceiling =
            ending == EndingCause::Complete && !self.rungs.iter().any(|m| m.rung.probe);
        if self.claim.series_rule_only || reached_ceiling {
            return Ok(());
        }
        self.look_above()?;
        self.look_below()
    }

    /// Between the top and the size that stopped the climb: to learn whether a leap goes on, or
    /// because an exponential cost left the top far short of the cap.
    fn look_above(&mut self) -> Result<()> {
        let mut stops = 0;
        for _ in 0..MOST_REFILLS {
            let climb = Climb::of(&self.rungs);
            let Some(top) = climb.top().filter(|_| !self.is_over() && stops < MOST_STOPS) else {
                break;
            };
            let has_leapt = verdict::judge(&self.rungs, self.claim).look_above;
            let stopped_above =
                self.rungs.iter().map(Measurement::size).filter(|&size| size > top.size()).min();
            let fell_short = stopped_above.is_some()
                && !self.settings.full
                && climb.is_explosive()
                && climb.top_effort() < 1.0
                && !self.has_swept();
            let middle = top
                .size()
                .midpoint(stopped_above.unwrap_or(2 * top.size()))
                .min(self.settings.ceiling);
            let size = match climb.is_explosive() {
                true => largest(top.size(), middle, |size| climb.growth_to(size) < 2.0 * COST_STEP)
                    .map_or(middle, |size| size + 1),
                false => middle,
            };
            let is_affordable = schedule::is_affordable(top.nominal_nanos(), self.claim.cap_nanos);
            if !(has_leapt || fell_short) || size <= top.size() || !is_affordable {
                break;
            }
            stops += usize::from(self.step(size)? != Status::Ok);
        }
        Ok(())
    }

    fn has_swept(&self) -> bool {
        self.rungs.iter().any(|m| m.rung.probe) && self.rungs.iter().any(Measurement::is_usable)
    }

    /// From just below the top: because there are too few rungs, or a leap has only one.
    fn look_below(&mut self) -> Result<()> {
        let Some(top) = Climb::of(&self.rungs).top().map(Measurement::size) else { return Ok(()) };
        let mut above = top;
        for round in 1..=MOST_REFILLS {
            let judgement = verdict::judge(&self.rungs, self.claim);
            let has_leapt = judgement.look_below;
            if self.is_over()
                || judgement.window.overreached.is_some()
                || self.has_enough(&judgement) && !has_leapt
            {
                break;
            }
            let climb = Climb::of(&self.rungs);
            let is_new = |size: &u64| self.rungs.iter().all(|m| m.size() != *size);
            let lowest = self.settings.floor.max(2);
            let size = match has_leapt {
                true => Some(top - (top >> (round + 1))).filter(is_new),
                false => {
                    let is_a_step_down =
                        |size| climb.growth_to(size) * COST_STEP <= climb.growth_to(above);
                    let step_down =
                        largest(lowest, above, is_a_step_down).unwrap_or(above.saturating_sub(1));
                    (lowest..=step_down).rev().chain((step_down + 1..top).rev()).find(is_new)
                }
            };
            let Some(size) = size.filter(|&size| size >= lowest) else { break };
            above = size;
            if self.step(size)? != Status::Ok {
                break;
            }
        }
        Ok(())
    }
}

/// The largest size in `low..high` that passes a test which only smaller sizes pass.
fn largest(mut low: u64, mut high: u64, passes: impl Fn(u64) -> bool) -> Option<u64> {
    if low >= high || !passes(low) {
        return None;
    }
    while high - low > 1 {
        let middle = low.midpoint(high);
        (low, high) = if passes(middle) { (middle, high) } else { (low, middle) };
    }
    Some(low)
}
