//! Facts that a reader of the verdict should know.

use super::Assessment;
use crate::evidence::Measurement;
use crate::growth::sites::RUNAWAY_SLOPE;
use crate::growth::{Curve, Growth, naming};
use crate::ladder::Walk;
use crate::model::Law;
use crate::report::{Metric, Verdict};
use crate::support::text;
use crate::verdict::Finding;

impl Assessment<'_> {
    /// `law` is that of the work.
    pub(super) fn notes(&self, law: Option<Law>) -> Vec<String> {
        let (judgement, variable) = (self.judgement, &self.spelling.variable);
        let judged = judgement.window.judged();
        let is_lazy =
            judged.iter().any(|m| m.result.is_lazy) && judgement.finding != Some(Finding::NeverRun);
        let overreach = |resting| {
            format!(
                "the cost falls away as {variable} reaches {}, where another variable rests, so \
                 only sizes well below that are judged",
                text::count(resting)
            )
        };
        let is_err = judged.iter().any(|m| m.result.is_err);
        let rejection = "`run` returned `Err`, so this may be measuring a rejection; \
                         `check = \"result.is_ok()\"` would fail on that";
        let laziness =
            "`run` returned an iterator or a future, and any work still in it was not measured";
        let notes = [
            is_err.then(|| rejection.to_owned()),
            is_lazy.then(|| laziness.to_owned()),
            judgement.window.overreached.map(overreach),
            law.filter(|_| judgement.work != Metric::Time).and_then(|law| self.log_factor(law)),
            self.costly_drop(),
            self.faulty_declaration(),
        ];
        notes.into_iter().flatten().collect()
    }

    pub(super) fn walk_notes(&self, walk: &Walk) -> Vec<String> {
        let first_call = "the first call is judged, since it does ever more work that later ones \
                          skip; `cache-mode = \"warm\"` judges a later call";
        let between = "the doubling sizes pass, and are shown as the probe; the sizes that are \
                       judged are primes, at which a table is nearly full";
        let refusal = |m: &Measurement| {
            let (what, message) =
                (m.rung.status.words(), m.rung.message.as_deref().unwrap_or_default());
            format!(
                "{}, tried only to be thorough, is not judged: {what}: {message}",
                self.at(m.size())
            )
        };
        let notes = [
            walk.is_first_call.then(|| first_call.to_owned()),
            walk.is_between.then(|| between.to_owned()),
            walk.refused.as_ref().map(refusal),
        ];
        notes.into_iter().flatten().collect()
    }

    /// If the law of a pass differs from the model by a log factor and nothing more. Timings drift
    /// by more than that, so only counts can say.
    fn log_factor(&self, law: Law) -> Option<String> {
        let logs = law.logs_beyond(self.claim.complexity?)?;
        let (law, side) = (self.spelling.of(&law), if logs > 0.0 { "more" } else { "less" });
        (self.judgement.verdict() == Some(Verdict::Consistent) && logs.abs() == 1.0).then(|| {
            format!(
                "it looks like {law}, a log factor {side} than declared, which the tolerance admits"
            )
        })
    }

    /// If a conviction is likely to be the declaration's doing, and not the code's.
    fn faulty_declaration(&self) -> Option<String> {
        let rungs = self.judgement.window.history();
        let (top, model) = (self.judgement.window.top()?, self.claim.complexity?);
        let slope = |bytes: &dyn Fn(&Measurement) -> Option<u64>| {
            let points = rungs.iter().filter_map(|m| Some((m.size(), bytes(m)?.max(1) as f64)));
            Growth::of(&Curve::new(points, true)).mean
        };
        let declared = model.ln_growth(top.size() / 2, top.size()) / std::f64::consts::LN_2;
        let (input, own) = (
            slope(&|m| Some(m.counts.as_ref()?.setup_heap_bytes)),
            slope(&|m| m.rung.peak_heap_bytes),
        );
        let variable = &self.spelling.variable;
        match () {
            () if !self.judgement.convicts() || self.judgement.metric() == Metric::Space => None,
            () if input > declared.max(1.0) + RUNAWAY_SLOPE => Some(format!(
                "the input itself grows faster than {variable}, about as {variable}^{input:.1}; if the \
                 model is meant in terms of its length, make the setup give {variable} items"
            )),
            () if declared < RUNAWAY_SLOPE && input.min(own) > 1.0 - RUNAWAY_SLOPE => {
                Some(format!(
                    "the call allocates in proportion to {variable}, as one does that finds its buffer full \
                 at every size; for an amortised cost, measure {variable} calls against a model {variable} times as large"
                ))
            }
            () => None,
        }
    }

    /// If dropping the result outgrows both the call and the size.
    fn costly_drop(&self) -> Option<String> {
        let (rungs, top) = (self.judgement.window.history(), self.judgement.window.top()?);
        let drop = |m: &Measurement| {
            m.counts.as_ref().map_or(m.drop_nanos, |c| c.drop_hits as f64).max(1.0)
        };
        let drops = Curve::new(rungs.iter().map(|m| (m.size(), drop(m))), top.counts.is_some());
        let call = Growth::of(&Curve::of_metric(rungs, self.judgement.work)?).slope;
        let law = naming::name(&drops)
            .map_or("more".to_owned(), |law| format!("as {}", self.spelling.of(&law)));
        (drop(top) > top.nominal_nanos() && Growth::of(&drops).least > call.max(1.0) + RUNAWAY_SLOPE).then(|| {
            format!(
                "the cost of dropping the result, or the input, grows {law}, and is not judged; \
                 to judge it, drop that inside `run`"
            )
        })
    }

    /// When time and steps tell different stories: why, and which decided.
    pub(super) fn disagreement(&self) -> Option<String> {
        let Self { judgement, claim, .. } = *self;
        let top = judgement.window.top()?;
        let Some(nanos) = top.rung.per_call_nanos else {
            let is_unseen = top.unseen_nanos().is_some();
            return is_unseen.then(|| "most of the time goes on work that steps cannot see; `metric = \"auto\"` would judge it".to_owned());
        };
        let per_step = text::nanos(nanos / top.rung.cost(Metric::Steps)?);
        if judgement.work == Metric::Time && judgement.decided_by != Some(Metric::Steps) {
            return Some(format!(
                "time decided: it kept rising to {per_step} a step, which is work that steps cannot see (C code, system calls or sleep)"
            ));
        }
        let (time, steps) =
            (judgement.series(Metric::Time, claim)?, judgement.series(Metric::Steps, claim)?);
        match (time.within_tolerance, steps.within_tolerance && judgement.verdict() != Some(Verdict::Slower)) {
            _ if judgement.decided_by != Some(Metric::Steps) => None,
            (false, true) => Some(format!("steps decided: time strays from the model, but at {per_step} a step that is caches, fixed costs or noise")),
            (true, false) => Some("steps decided: they are exact, and show what is too small yet for the clock to show".to_owned()),
            _ => None,
        }
    }
}
