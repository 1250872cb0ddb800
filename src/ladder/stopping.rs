//! When a climb may end before its schedule does.

use super::effort::{CONFIRMED, Climb};
use super::{Phase, Walker};
use crate::growth::{Growth, LEAST_RUNGS, Window};
use crate::manifest::ScheduleChoice;
use crate::model::Law;
use crate::report::EndingCause;
use crate::verdict::{self, Claim, Finding, Judgement, ORDINARY_SIZE};

/// However costly each item, a pass needs this many of them, or of the model's units. Pages,
/// blocks and batches hold about a thousand, and growth among those takes three doublings to show.
const LEAST_UNITS: f64 = 8192.0;

impl Walker<'_> {
    pub(super) fn early_stop(&mut self, next: u64, phase: Phase) -> Option<EndingCause> {
        let (climb, claim) = (Climb::of(&self.walk.rungs), self.claim);
        let (top, cost) = (climb.top().filter(|_| !self.settings.full)?.size(), climb.cost());
        // A probe goes on to find the cap, unless the code proves not to be exponential after all.
        // One that is only now coming out from under a fixed cost gets steeper.
        let steepens = matches!(cost.top_slopes(2)[..], [before, last] if last > before + 1.0);
        let is_asked_for = self.settings.schedule != ScheduleChoice::Auto;
        let units = claim.complexity.map_or(0.0, |model| model.ln_growth(1, top).exp());
        let has_units =
            units.max(cost.rise()).max(top as f64) >= LEAST_UNITS || phase != Phase::Doubling;
        if phase == Phase::Probe && (climb.is_explosive() || steepens || is_asked_for) {
            return None;
        } else if claim.window(&self.walk.rungs).overreached.is_some() {
            return Some(EndingCause::Settled);
        } else if climb.effort(0) < 1.0 {
            return (has_units && climb.is_futile(claim)).then_some(EndingCause::Costly);
        }
        let judgement = self.judge();
        let (has_settled, limit) = (self.has_settled(&judgement), self.limit_ahead(&judgement, 2));
        // A conviction is firm once it has held on two rungs, with no sign of slowing.
        let below = || verdict::judge(&self.walk.rungs[..self.walk.rungs.len() - 1], claim);
        let is_firm = judgement.convicts() && !Growth::of(&cost).is_slowing && below().convicts();
        // Limits are seldom above ordinary sizes, so straight growth there is not one's doing.
        let is_confirmed = is_firm && top > ORDINARY_SIZE && climb.effort(0) >= CONFIRMED;
        if limit.is_none() && (has_settled && has_units || is_confirmed) {
            self.walk.is_in_doubt = false;
            return Some(EndingCause::Settled);
        }
        // Where the next rung could overturn the verdict, it is worth as much as the cap allows.
        let is_unclear = matches!(judgement.finding, Some(Finding::Unclear | Finding::Drift));
        let is_in_doubt = limit.is_some() || is_unclear || judgement.convicts() && !is_firm;
        // A doubling ladder goes a rung past its first big one, however steep: a limit may be there.
        let is_long = climb.effort(1) >= 1.0 && judgement.window.usable.len() > LEAST_RUNGS;
        let is_costly = !climb.affords(next, is_in_doubt && judgement.window.is_wide(), claim);
        (self.has_passed, self.walk.is_in_doubt) = (self.has_passed || has_settled, is_in_doubt);
        (is_costly && (is_long || phase == Phase::Sweep)).then_some(EndingCause::Costly)
    }

    /// The nearest limit that the cap lets us pass, and that the top is not yet `times` beyond.
    /// Against a conviction, a number in the code is one until the top is half as large again.
    pub(super) fn limit_ahead(&self, judgement: &Judgement, times: u64) -> Option<u64> {
        let top = judgement.window.top().filter(|_| self.walk.refused.is_none())?;
        let foreseen =
            top.limits.iter().map(|limit| limit.size).find(|size| times * size > top.size());
        let hints = self.measured.iter().flat_map(|m| &m.hints).filter(|_| judgement.convicts());
        let hinted = hints.copied().filter(|size| size.saturating_add(size / 2) > top.size());
        let limit = hinted.chain(foreseen).min().filter(|&limit| limit < self.settings.ceiling)?;
        Climb::of(&self.walk.rungs).affords(limit + limit / 4, true, self.claim).then_some(limit)
    }

    /// Both the model and the rungs so far must say so, since either may overstate.
    pub(super) fn would_pass_the_cap(&self, size: u64) -> bool {
        let climb = Climb::of(&self.walk.rungs);
        climb.top().filter(|_| !self.settings.full && climb.is_explosive()).is_some_and(|top| {
            let declared =
                self.claim.complexity.map(|model| model.ln_growth(top.size(), size).exp());
            let growth = climb.growth_to(size).min(declared.unwrap_or(f64::INFINITY));
            top.nominal_nanos() * growth > self.claim.cap_nanos
        })
    }

    /// A ladder with no model has settled when it is consistent with its own estimate.
    fn has_settled(&self, judgement: &Judgement) -> bool {
        let keeps_to = |law: Law| {
            let model = &law.model();
            let claim = Claim { complexity: Some(model), ..self.claim.clone() };
            law.explosion.is_some() || verdict::judge(&self.walk.rungs, &claim).settled
        };
        let is_modelled = || {
            self.claim.complexity.is_some() || judgement.law(judgement.work).is_some_and(keeps_to)
        };
        judgement.settled && self.has_enough(&judgement.window) && is_modelled()
    }

    /// Whether there are enough rungs to judge: three at the least, and where we may choose, one
    /// more, since growth is convicted on three steps.
    pub(super) fn has_enough(&self, window: &Window) -> bool {
        let spans = self.claim.complexity.is_none_or(|model| verdict::spans_enough(window, model));
        let count = window.usable.len();
        if self.settings.full { count >= LEAST_RUNGS } else { count > LEAST_RUNGS && spans }
    }
}
