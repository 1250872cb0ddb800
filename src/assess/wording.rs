//! The verdict in plain words.

use super::Assessment;
use crate::growth::LEAST_RUNGS;
use crate::model::Law;
use crate::report::{Ending, EndingCause, Metric, Status, Verdict};
use crate::support::text;
use crate::verdict::Finding;

impl Assessment<'_> {
    /// `n = 1,024`.
    pub(super) fn at(&self, size: u64) -> String {
        format!("{} = {}", self.spelling.variable, text::count(size))
    }

    /// `law` is the estimated growth of the metric that decided.
    pub(super) fn reason(&self, law: Option<Law>, ending: Option<&Ending>) -> Option<String> {
        let finding = self.judgement.finding.as_ref();
        let Some(failure) = self.judgement.failure else {
            return Some(self.words(finding?, law, ending));
        };
        let status = failure.rung.status;
        let what = if status == Status::CheckFailed { "wrong result" } else { status.words() };
        let place = Some(format!(" at {}", self.at(failure.size())))
            .filter(|_| !self.spelling.variable.is_empty());
        let message = failure.rung.message.as_deref().unwrap_or("no message");
        let below = finding.filter(|finding| finding.verdict() != Verdict::Inconclusive);
        let below =
            below.map(|finding| format!("; below that, {}", self.words(finding, law, ending)));
        Some(format!("{what}{}: {message}{}", place.unwrap_or_default(), below.unwrap_or_default()))
    }

    fn words(&self, finding: &Finding, law: Option<Law>, ending: Option<&Ending>) -> String {
        let (window, metric) = (&self.judgement.window, self.judgement.metric());
        let declared = self.claim.model(metric).or(self.claim.complexity);
        let model = declared.map_or("", |model| model.text());
        let (cost, grows, outgrows) = match metric {
            Metric::Time => ("time", "grows", "outgrows"),
            Metric::Steps => ("steps", "grow", "outgrow"),
            Metric::Space => ("the peak heap", "grows", "outgrows"),
        };
        let (low, high) = window.range().unwrap_or_default();
        let range = format!("from {} to {}", self.at(low), text::count(high));
        let logs = law.zip(declared).and_then(|(law, model)| law.logs_beyond(model));
        let other = law.filter(|_| logs != Some(0.0)).map(|law| self.spelling.of(&law));
        let like = |lead| other.as_ref().map(|law| format!("{lead} {law}")).unwrap_or_default();
        let is_more = logs > Some(0.0) && metric != Metric::Time;
        match finding {
            Finding::Level | Finding::Easing if is_more => {
                format!(
                    "{cost} {grows}{} {range}, which the tolerance admits for {model}",
                    like(" as")
                )
            }
            Finding::Level if model == "1" && metric == Metric::Steps => {
                format!("the step count is constant {range}")
            }
            Finding::Level if model == "1" => {
                format!("the {} is constant {range}", cost.trim_start_matches("the "))
            }
            Finding::Level => format!("{cost} {grows} as {model} {range}"),
            Finding::Easing => format!("{cost} {grows} no faster than {model} at the top, {range}"),
            Finding::KeepsPace => {
                format!("{cost} {grows} as {model}, on top of costs that grow less, {range}")
            }
            Finding::Falling => {
                format!("{cost} {grows} less than {model} {range}{}", like("; a tighter model is"))
            }
            Finding::Rising | Finding::LogFactors => {
                format!("{cost} {outgrows} {model} {range}{}", like(", growing as"))
            }
            Finding::Runaway(_, share) => {
                let (what, whole) = if metric == Metric::Space {
                    ("an allocation", cost)
                } else {
                    ("a loop", "the steps")
                };
                let share = text::percent(*share);
                format!(
                    "{what} worth {share} of {whole} steadily outgrows {model} {range}{}",
                    like(", growing as")
                )
            }
            Finding::Cliff(factor, _) => {
                let (top, factor) = (self.at(high), text::figure(*factor));
                format!(
                    "by {top}, {cost} leapt to {factor} times what {model} allows, and kept rising"
                )
            }
            Finding::Overrun(size, status, _) => {
                format!(
                    "{} was {}, though by {model} the lower rungs predicted far less",
                    self.at(*size),
                    status.words()
                )
            }
            Finding::TooFewRungs => {
                format!(
                    "a verdict needs {LEAST_RUNGS} completed sizes of 2 or more, and there are {}",
                    window.count
                )
            }
            Finding::TooNarrow => {
                format!("{model} barely grows {range}, so these rungs cannot test it")
            }
            Finding::Drift => {
                format!("time {outgrows} {model} {range}, but by no more than caches could explain")
            }
            Finding::Unclear => format!(
                "{cost} rose against {model} {range}, but not steadily enough to call it growth"
            ),
            Finding::NeverRun => {
                "`run` returned an iterator or a future without running it".to_owned()
            }
            Finding::Unmeasured => "`space` is declared, but the heap was not measured".to_owned(),
            Finding::Cut(so_far) => {
                let so_far = so_far
                    .as_ref()
                    .map(|found| format!("; so far, {}", self.words(found, law, None)));
                format!(
                    "{}{}",
                    ending.map_or("", |ending| &ending.reason),
                    so_far.unwrap_or_default()
                )
            }
        }
    }

    /// For an inconclusive or a failed ladder, the setting that would help.
    pub(super) fn advice(&self, ending: Option<&Ending>) -> Option<String> {
        let (window, finding) = (&self.judgement.window, self.judgement.finding.as_ref()?);
        if let Some(failure) = self.judgement.failure {
            let is_last =
                |top: &u64| *top < failure.size() && finding.verdict() != Verdict::Inconclusive;
            let top = window.top().map(|top| top.size()).filter(is_last)?;
            return Some(format!(
                "if larger sizes are not meant to work, set `param-ceiling = {top}`"
            ));
        }
        let stop = self.rungs.iter().map(|m| m.rung.status).find(|&status| status != Status::Ok);
        let advice = match (finding, stop) {
            _ if finding.verdict() != Verdict::Inconclusive => return None,
            (Finding::Cut(_), _) if ending?.cause == EndingCause::Budget => {
                "raise --total-seconds, or use --shard"
            }
            (Finding::Cut(_), _) => return None,
            (Finding::NeverRun, _) => {
                "consume it in `run`, with `.count()`, `.collect()` or an executor's `block_on`"
            }
            (Finding::Unmeasured, _) => {
                "it needs the counted build (`metric = \"auto\"`) and a global allocator that is set in this workspace or calls `malloc`"
            }
            (Finding::TooNarrow, _) => {
                "spread the sizes further, as `param-schedule = \"doubling\"` does"
            }
            (Finding::Drift, _) if self.rungs.iter().all(|m| m.counts.is_none()) => {
                "count steps with `metric = \"auto\"`, or measure larger sizes"
            }
            (
                _,
                Some(
                    Status::KilledAtCap | Status::Skipped | Status::SetupLimit | Status::DropLimit,
                ),
            ) => "raise `max-seconds-per-call`, or lower `param-floor`",
            (_, Some(Status::MemoryLimit)) => "raise `max-memory`, or lower `param-floor`",
            (Finding::TooFewRungs, _) => {
                "measure more sizes, with `param-floor`, `param-ceiling` or `param-schedule`"
            }
            _ => {
                "climb further with `--full` or a higher `param-ceiling`, or set `outer-trials = 3` against noise"
            }
        };
        Some(advice.to_owned())
    }
}
