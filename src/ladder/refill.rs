//! Further sizes near the top, for a ladder whose schedule left the question open.

use super::effort::Climb;
use super::{Walker, schedule};
use crate::evidence::Measurement;
use crate::growth::{Growth, LEAP, LEAST_RUNGS};
use crate::report::{EndingCause, Status};
use crate::support::error::Result;
use crate::verdict::Judgement;

/// The most sizes that are added. One that is stopped costs a whole cap, and counts as three.
const MOST_REFILLS: usize = 12;

impl Walker<'_> {
    pub(super) fn refill(&mut self) -> Result<()> {
        let has_swept = self.measured.iter().any(|m| m.rung.probe);
        let is_whole = self.walk.ending == EndingCause::Complete && !has_swept;
        let mut spent = 0;
        while spent < MOST_REFILLS && !(is_whole || self.claim.series_rule_only || self.is_over()) {
            let (judgement, climb) = (&self.judge(), &Climb::of(&self.walk.rungs));
            let top = climb.top().filter(|_| judgement.window.overreached.is_none());
            let Some(top) = top.map(Measurement::size) else { break };
            // An exponential cost can leave the top far short of the cap.
            let is_bare = !(self.settings.full || has_swept && judgement.window.count > 0);
            let fell_short = is_bare && climb.is_explosive() && climb.effort(0) < 1.0;
            let has_leapt = judgement.stopped_early || judgement.edge.is_some();
            let next = match has_leapt || fell_short {
                true => self.across_a_gap(judgement, climb, fell_short),
                false => self.past_a_limit(judgement, climb, top),
            };
            // A ladder with too few rungs gets more from just below its top.
            let below = (1..8).map(|step| top.saturating_sub(step * (top / 8).max(1)));
            let mut below = below.filter(|_| !self.has_enough(&judgement.window));
            let Some(size) = next.or_else(|| below.find(|&size| self.is_free(size))) else { break };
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

    /// Three sizes beyond a limit that doubling could not leave far enough behind. Growth that has
    /// only just begun to slow may have met one a little below the top.
    fn past_a_limit(&self, judgement: &Judgement, climb: &Climb, top: u64) -> Option<u64> {
        let is_slowing = judgement.convicts() && Growth::of(&climb.cost()).is_slowing;
        let limit = self.limit_ahead(judgement, if judgement.settled { 1 } else { 4 });
        let limit = limit.or(is_slowing.then_some(top - top / 4))?;
        let past = judgement.window.usable.iter().filter(|m| m.size() > limit).count();
        let mut sizes = [8, 4, 2].into_iter().map(|part| limit + limit / part);
        sizes.find(|&size| {
            past < LEAST_RUNGS && self.is_free(size) && climb.affords(size, true, self.claim)
        })
    }

    /// A size in the gap in which C began to rise, or in that between the top and a size that was
    /// stopped. Counts take the first, which is cheaper; timings need the spread of the wider.
    fn across_a_gap(&self, judgement: &Judgement, climb: &Climb, fell_short: bool) -> Option<u64> {
        let top = climb.top()?;
        let is_affordable = schedule::is_affordable(top.nominal_nanos(), self.claim.cap_nanos);
        let lows = judgement.edge.into_iter().chain(is_affordable.then_some(top.size()));
        let mut gaps = lows.filter_map(|low| {
            let high =
                self.measured.iter().map(Measurement::size).filter(|&size| size > low).min()?;
            // Where the gap holds a limit, what matters lies just beyond that.
            let limit = top.limits.iter().map(|l| l.size).rfind(|size| (low..high).contains(size));
            let part = if limit.is_some() && high > top.size() { 16 } else { 2 };
            let middle = limit.unwrap_or(low) + (high - limit.unwrap_or(low)) / part;
            let mut nearer = schedule::doubling(1, middle - low).map(|stride| low + stride);
            let size =
                nearer.find(|&size| fell_short && climb.growth_to(size) >= LEAP).unwrap_or(middle);
            self.is_free(size).then_some((size, high as f64 / low as f64))
        });
        let gap = if climb.cost().is_exact {
            gaps.next()
        } else {
            gaps.max_by(|a, b| a.1.total_cmp(&b.1))
        };
        gap.map(|(size, _)| size)
    }
}
