//! Findings in plain words.

use super::series::LEAST_RUNGS;
use super::{Claim, Finding, Judgement};
use crate::measurement::Measurement;
use crate::report::{Metric, Status, Verdict};
use crate::text;

impl Judgement<'_> {
    /// The verdict's reason. `law` is the estimated growth of the metric that decided.
    pub fn reason(&self, claim: &Claim, variable: &str, law: Option<&str>) -> Option<String> {
        let metric = self.decided_by.unwrap_or(self.work);
        let model = claim
            .space
            .filter(|_| metric == Metric::Space)
            .or(claim.complexity)
            .map_or("", |model| model.text());
        let (cost, grows, outgrows) = match metric {
            Metric::Time => ("time", "grows", "outgrows"),
            Metric::Steps => ("steps", "grow", "outgrow"),
            Metric::Space => ("the peak heap", "grows", "outgrows"),
        };
        let at = |size| format!("{variable} = {}", text::count(size));
        let (low, high) = self.window.range().unwrap_or_default();
        let range = format!("from {} to {}", at(low), text::count(high));
        let like = |lead| {
            law.filter(|law| *law != model).map(|law| format!("{lead} {law}")).unwrap_or_default()
        };
        Some(match self.finding.as_ref()? {
            Finding::Level if model == "1" => format!(
                "the {} is constant {range}",
                if metric == Metric::Steps {
                    "step count"
                } else {
                    cost.trim_start_matches("the ")
                }
            ),
            Finding::Level => format!("{cost} {grows} as {model} {range}"),
            Finding::Easing => format!("{cost} {grows} no faster than {model} at the top, {range}"),
            Finding::KeepsPace => {
                format!("{cost} {grows} as {model}, on top of costs that grow less, {range}")
            }
            Finding::Falling => {
                format!("{cost} {grows} less than {model} {range}{}", like("; a tighter model is"))
            }
            Finding::Rising => format!("{cost} {outgrows} {model} {range}{}", like(", growing as")),
            Finding::Runaway { share, .. } => {
                format!(
                    "a loop worth {} of the steps steadily outgrows {model} {range}",
                    text::percent(*share)
                )
            }
            Finding::Cliff { factor } => {
                format!(
                    "by {}, {cost} leapt to {} times what {model} allows, and kept rising",
                    at(high),
                    text::figure(*factor)
                )
            }
            Finding::Overrun { size, status, .. } => format!(
                "{} was {}, though by {model} the lower rungs predicted far less",
                at(*size),
                status.words(),
            ),
            Finding::Failed { size, status, message } => {
                let place =
                    if variable.is_empty() { String::new() } else { format!(" at {}", at(*size)) };
                let what =
                    if *status == Status::CheckFailed { "wrong result" } else { status.words() };
                format!("{what}{place}: {}", message.as_deref().unwrap_or("no message"))
            }

            Finding::TooFewRungs => format!(
                "a verdict needs {LEAST_RUNGS} completed sizes of 2 or more, and there are {}",
                self.window.count
            ),
            Finding::TooNarrow => {
                format!("{model} barely grows {range}, so these rungs cannot test it")
            }
            Finding::Drift => {
                format!("time {outgrows} {model} {range}, but by no more than caches could explain")
            }
            Finding::Unclear => format!(
                "{cost} rose against {model} {range}, but not steadily enough to call it growth"
            ),
            Finding::LoneLeap { factor } => {
                format!(
                    "{cost} leapt to {} times what {model} allows at {}, the last size",
                    text::figure(*factor),
                    at(high)
                )
            }
            Finding::Unmeasured => "`space` is declared, but the heap was not measured".to_owned(),
        })
    }

    /// For an inconclusive ladder, the setting that would help.
    pub fn advice(&self, rungs: &[Measurement]) -> Option<String> {
        let finding =
            self.finding.as_ref().filter(|finding| finding.verdict() == Verdict::Inconclusive)?;
        let stop = rungs.iter().map(|m| m.rung.status).find(|&status| status != Status::Ok);
        let advice = match (finding, stop) {
            (Finding::Unmeasured, _) => {
                "it needs the counted build (`metric = \"auto\"`) and an allocator that calls `malloc`"
            }
            (Finding::TooNarrow, _) => {
                "spread the sizes further, as `param-schedule = \"doubling\"` does"
            }
            (Finding::Drift, _) if !rungs.iter().any(|m| m.rung.steps.is_some()) => {
                "count steps with `metric = \"auto\"`, or measure larger sizes"
            }
            (_, Some(Status::KilledAtCap | Status::Skipped | Status::SetupLimit)) => {
                "raise `max-seconds-per-call`, or lower `param-floor`"
            }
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

    /// Facts that a reader of the verdict should know.
    pub fn notes(&self, variable: &str) -> Vec<String> {
        let mut notes = Vec::new();
        let judged = self.window.judged();
        if judged.iter().any(|m| m.result.is_err) {
            notes.push("`run` returned `Err`, so this may be measuring a rejection; `check = \"result.is_ok()\"` would fail on that".to_owned());
        }
        if judged.iter().any(|m| m.result.is_lazy) {
            notes.push(
                "`run` returned an iterator or a future, and any work still in it was not measured"
                    .to_owned(),
            );
        }
        if let Some(resting) = self.window.overreached {
            let resting = text::count(resting);
            notes.push(format!("the cost falls away as {variable} reaches {resting}, where another variable rests, so only sizes well below that are judged"));
        }
        notes
    }

    /// When time and steps tell different stories: why, and which decided.
    pub fn disagreement(&self, claim: &Claim) -> Option<String> {
        let top = self.window.usable.last()?;
        let Some(nanos) = top.rung.per_call_nanos else {
            let is_unseen =
                top.nominal_nanos() > top.rung.cost(Metric::Steps)? * top.most_nanos_per_step();
            return is_unseen.then(|| "most of the time goes on work that steps cannot see; `metric = \"auto\"` would judge it".to_owned());
        };
        let per_step = text::nanos(nanos / top.rung.cost(Metric::Steps)?);
        if self.work == Metric::Time && self.decided_by != Some(Metric::Steps) {
            return Some(format!(
                "time decided: it kept rising to {per_step} a step, which is work that steps cannot see (C code, system calls or sleep)"
            ));
        }
        let (time, steps) = (self.series(Metric::Time, claim)?, self.series(Metric::Steps, claim)?);
        match (time.within_tolerance, steps.within_tolerance && self.verdict() != Some(Verdict::Slower)) {
            _ if self.decided_by != Some(Metric::Steps) => None,
            (false, true) => Some(format!("steps decided: time strays from the model, but at {per_step} a step that is caches, fixed costs or noise")),
            (true, false) => Some("steps decided: they are exact, and show what is too small yet for the clock to show".to_owned()),
            _ => None,
        }
    }
}
