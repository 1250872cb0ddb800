//! Further sizes near the top, for a ladder whose schedule left the question open.

use super::effort::{self, Climb};
use super::{Walker, schedule};
use crate::evidence::Measurement;
use crate::growth::{Growth, LEAP, LEAST_RUNGS};
use crate::report::{EndingCause, Status};
use crate::support::error::Result;

/// The most sizes that are added. One that is stopped costs a whole cap, and counts as three.
const MOST_REFILLS: usize = 12;

impl Walker<'_> {
    pub(super) fn refill(&mut self) -> Result<()> {
        let has_probed = self.measured.iter().any(|m| m.rung.probe);
        if self.claim.series_rule_only || self.walk.ending == EndingCause::Complete && !has_probed {
            return Ok(());
        }
        let mut spent = 0;
        while !self.is_over() && self.judge().window.overreached.is_none() {
            let open = || self.past_a_limit().or_else(|| self.across_a_gap());
            let next = (spent < MOST_REFILLS).then(open).flatten().or_else(|| self.below_the_top());
            let Some(size) = next.filter(|_| spent < 2 * MOST_REFILLS) else { break };
            spent += if self.step(size)? == Status::Ok { 1 } else { LEAST_RUNGS };
        }
        Ok(())
    }

    /// Whether `size` is new, and below every size that was stopped.
    fn is_free(&self, size: u64) -> bool {
        let is_in_the_way = |m: &Measurement| m.size() == size || m.size() < size && !m.is_ok();
        (self.settings.floor.max(2)..=self.settings.ceiling).contains(&size)
            && !self.measured.iter().chain(&self.walk.refused).any(is_in_the_way)
    }

    /// Three sizes beyond a limit that doubling could not leave far enough behind.
    fn past_a_limit(&self) -> Option<u64> {
        let (judgement, climb) = (self.judge(), Climb::of(&self.walk.rungs));
        // Growth that has only just begun to slow may have met one below the top.
        let top = climb.top()?.size();
        let suspected = || {
            (judgement.convicts() && Growth::of(&climb.cost()).is_slowing).then_some(top - top / 4)
        };
        let limit = self.limit_ahead(if judgement.settled { 1 } else { 4 }).or_else(suspected)?;
        let past = judgement.window.usable.iter().filter(|m| m.size() > limit).count();
        let has_leapt = judgement.stopped_early || judgement.edge.is_some();
        let size = [8, 4, 2]
            .map(|part| limit + limit / part)
            .into_iter()
            .find(|&size| self.is_free(size))?;
        let is_affordable = climb.affords(size, effort::at_the_cap(self.claim), self.claim);
        (past < LEAST_RUNGS && is_affordable && !has_leapt).then_some(size)
    }

    /// A size in the widest gap that hides something: those since C began to rise, or that between
    /// the top and a size that was stopped too soon. Where a gap holds a limit, what matters lies
    /// just beyond that.
    fn across_a_gap(&self) -> Option<u64> {
        let (judgement, climb) = (self.judge(), Climb::of(&self.walk.rungs));
        let top = climb.top()?;
        // An exponential cost can leave the top far short of the cap.
        let has_swept = judgement.window.count > 0 && self.measured.iter().any(|m| m.rung.probe);
        let fell_short =
            climb.is_explosive() && climb.effort(0) < 1.0 && !self.settings.full && !has_swept;
        // Counts need no wide spread to show their pace, and sizes below the top are cheaper.
        let looks_above = match judgement.edge {
            Some(_) => !climb.cost().is_exact,
            None => judgement.stopped_early || fell_short,
        } && schedule::is_affordable(top.nominal_nanos(), self.claim.cap_nanos);
        let sizes = || self.measured.iter().map(Measurement::size);
        let since_edge = sizes()
            .filter(|&size| judgement.edge.is_some_and(|edge| (edge..top.size()).contains(&size)));
        let gaps = since_edge.chain(looks_above.then_some(top.size())).filter_map(|low| {
            let high = sizes().filter(|&size| size > low).min()?;
            let limit = top
                .limits
                .iter()
                .map(|limit| limit.size - 1)
                .rfind(|size| (low..high).contains(size));
            let leaps = |&size: &u64| fell_short && climb.growth_to(size) >= LEAP;
            let (low, middle) = (limit.unwrap_or(low), limit.unwrap_or(low).midpoint(high));
            let size = match limit {
                Some(limit) if high > top.size() => limit + (high - limit).div_ceil(16),
                Some(_) => middle,
                None => {
                    strides(middle - low).map(|stride| low + stride).find(leaps).unwrap_or(middle)
                }
            };
            // Close to a limit, it is the distance from it that counts.
            let origin = top
                .limits
                .iter()
                .map(|limit| limit.size - 1)
                .rfind(|&size| size <= low)
                .unwrap_or(0);
            self.is_free(size).then_some((size, (high - origin) as f64 / (low - origin) as f64))
        });
        gaps.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(size, _)| size)
    }

    /// For a ladder with too few rungs: the nearest size below the top with a cost of its own.
    fn below_the_top(&self) -> Option<u64> {
        let (judgement, climb) = (self.judge(), Climb::of(&self.walk.rungs));
        let top = climb.top().filter(|_| !self.has_enough(&judgement))?.size();
        let lowest = judgement.window.usable.first().map_or(top, |m| m.size());
        let apart = climb.growth_to(lowest) / self.claim.rules.noise_floor;
        let step = strides(lowest).find(|stride| climb.growth_to(lowest - stride) <= apart);
        let start = lowest.saturating_sub(step.unwrap_or(1));
        (2..=start)
            .rev()
            .chain((start + 1..top).rev())
            .take(2 * MOST_REFILLS)
            .find(|&size| self.is_free(size))
    }
}

/// The powers of two below `end`.
fn strides(end: u64) -> impl Iterator<Item = u64> {
    schedule::doubling(1, end.saturating_sub(1))
}
