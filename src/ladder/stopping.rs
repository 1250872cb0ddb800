//! When a climb may end before its schedule does.

use super::effort::{self, CONFIRMED, COSTLY, Climb};
use super::{Phase, Walker};
use crate::growth::{Growth, LEAST_RUNGS, Window};
use crate::manifest::ScheduleChoice;
use crate::report::{EndingCause, Verdict};
use crate::verdict::{self, Claim, Finding, Judgement, ORDINARY_SIZE};

/// However costly each item, a pass needs this many of them, or of the model's units. Pages,
/// blocks and batches hold about a thousand, and growth among those takes three doublings to show.
const LEAST_UNITS: f64 = 8192.0;

impl Walker<'_> {
    pub(super) fn early_stop(&mut self, next: u64, phase: Phase) -> Option<EndingCause> {
        let (climb, claim) = (Climb::of(&self.walk.rungs), self.claim);
        let top = climb.top().filter(|_| !self.settings.full)?.size();
        // A probe goes on to find the cap, unless the code proves not to be exponential after all.
        // One that is only now coming out from under a fixed cost gets steeper.
        let steepens = matches!(climb.cost().top(3).local_slopes()[..], [a, b] if b > a + 1.0);
        let is_asked_for = self.settings.schedule != ScheduleChoice::Auto;
        if phase == Phase::Probe && (climb.is_explosive() || steepens || is_asked_for) {
            return None;
        }
        let ln_units = claim.complexity.map_or(0.0, |model| model.ln_growth(1, top));
        let has_units = ln_units.exp().max(climb.cost().rise()).max(top as f64) >= LEAST_UNITS;
        if Window::of(&self.walk.rungs, &claim.rules, &claim.resting).overreached.is_some() {
            return Some(EndingCause::Settled);
        }
        if climb.effort(0) < 1.0 {
            let is_futile = has_units && climb.spent_on_fixed_costs() > effort::at_the_cap(claim);
            return is_futile.then_some(EndingCause::Costly);
        }
        let (judgement, cost) = (self.judge(), Growth::of(&climb.cost()));
        let (has_settled, limit) = (self.has_settled(&judgement), self.limit_ahead(2));
        // A conviction is fresh until it has held on two rungs.
        let below = &self.walk.rungs[..self.walk.rungs.len() - 1];
        let is_firm =
            judgement.convicts() && !cost.is_slowing && verdict::judge(below, claim).convicts();
        // Built-in limits are seldom above ordinary sizes, so straight growth there is not one's doing.
        let is_confirmed = is_firm
            && judgement.finding == Some(Finding::Rising)
            && top > ORDINARY_SIZE
            && climb.effort(0) >= CONFIRMED;
        if limit.is_none()
            && (has_settled && (has_units || phase != Phase::Doubling) || is_confirmed)
        {
            return Some(EndingCause::Settled);
        }
        // Where the next rung could overturn the verdict, it is worth as much as the cap allows.
        let is_in_doubt = matches!(judgement.finding, Some(Finding::Unclear | Finding::Drift))
            || judgement.convicts() && !is_firm;
        let is_worth_more = (limit.is_some() || is_in_doubt) && judgement.window.is_wide();
        let most = if is_worth_more { effort::at_the_cap(claim) } else { COSTLY };
        // A doubling ladder goes a rung past its first big one, however steep: a limit may be there.
        let may_stop = phase == Phase::Sweep
            || climb.effort(1) >= 1.0 && judgement.window.usable.len() > LEAST_RUNGS;
        let is_costly = may_stop && !climb.affords(next, most, claim);
        self.has_passed |= has_settled;
        is_costly.then_some(if has_settled { EndingCause::Settled } else { EndingCause::Costly })
    }

    /// The nearest limit that the cap lets us pass, and that the top is not yet `times` beyond.
    /// Against a conviction, a number in the code counts as one until the top is half as large again.
    pub(super) fn limit_ahead(&self, times: u64) -> Option<u64> {
        let climb = Climb::of(&self.walk.rungs);
        let top = climb.top().filter(|_| self.walk.refused.is_none())?;
        let foreseen =
            top.limits.iter().map(|limit| limit.size - 1).find(|size| times * size > top.size());
        let hinted = self.measured.iter().flat_map(|m| m.hints.iter().copied());
        let hinted = hinted.filter(|&size| size.saturating_add(size / 2) > top.size()).min();
        let limit = foreseen.into_iter().chain(hinted.filter(|_| self.judge().convicts())).min()?;
        let is_reachable =
            || climb.affords(limit + limit / 4, effort::at_the_cap(self.claim), self.claim);
        (limit < self.settings.ceiling && is_reachable()).then_some(limit)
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
        let keeps_to_own_law = || {
            judgement.law(judgement.work).is_some_and(|law| {
                let model = law.model();
                let own = verdict::judge(
                    &self.walk.rungs,
                    &Claim { complexity: Some(&model), ..self.claim.clone() },
                );
                law.explosion.is_some() || own.settled && own.verdict() == Some(Verdict::Consistent)
            })
        };
        judgement.settled
            && !judgement.convicts()
            && self.has_enough(judgement)
            && (self.claim.complexity.is_some() || keeps_to_own_law())
    }

    /// Whether there are enough rungs to judge: three at the least, and where we may choose, one
    /// more, since growth is convicted on three steps.
    pub(super) fn has_enough(&self, judgement: &Judgement) -> bool {
        let (window, model) = (&judgement.window, self.claim.complexity);
        match self.settings.full {
            true => window.usable.len() >= LEAST_RUNGS,
            false => {
                window.usable.len() > LEAST_RUNGS
                    && model.is_none_or(|m| verdict::spans_enough(window, m))
            }
        }
    }
}
