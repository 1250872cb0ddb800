//! From measurements to a verdict. Pure: nothing here measures, reads or prints.
//!
//! `docs/verdicts.md` gives the rules in prose.

mod cliff;
mod clock;
pub mod curve;
pub mod loops;
pub mod series;
#[cfg(test)]
mod tests;
pub mod trend;
pub mod window;
mod wording;

use clock::Unseen;
use curve::Curve;
use loops::Loop;
use trend::Trend;
use window::Window;

use crate::measurement::{Flow, Measurement};
use crate::model::Model;
use crate::report::{Metric, Series, Status, Verdict};

/// Admits a log factor, which adds 0.05 to 0.15 at the usual sizes, and no power worth the name.
const DEFAULT_SLOPE_TOLERANCE: f64 = 0.15;

/// Single calls near the cap spread by 15 to 25%.
const DEFAULT_NOISE_FLOOR: f64 = 1.5;

/// Over a narrow range, a model that grows less than this cannot be told from a constant.
const LEAST_MODEL_GROWTH: f64 = 4.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rules {
    pub slope_tolerance: f64,
    pub noise_floor: f64,
    pub warmup_fraction: Option<f64>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            slope_tolerance: DEFAULT_SLOPE_TOLERANCE,
            noise_floor: DEFAULT_NOISE_FLOOR,
            warmup_fraction: None,
        }
    }
}

impl Rules {
    fn allows_log_factor(&self) -> bool {
        self.slope_tolerance >= DEFAULT_SLOPE_TOLERANCE
    }
}

/// What a ladder's measurements are judged against.
#[derive(Debug, Clone, Default)]
pub struct Claim<'a> {
    pub complexity: Option<&'a Model>,
    pub space: Option<&'a Model>,
    pub rules: Rules,
    /// Whether the series rule on time is to be the whole of the judgement.
    pub series_rule_only: bool,
    pub cap_nanos: f64,
    pub max_memory: u64,
    /// The values at which the other size variables rest.
    pub resting: Vec<u64>,
    pub flow: Option<&'a Flow>,
}

/// The ground for a verdict.
#[derive(Debug, Clone, PartialEq)]
pub enum Finding {
    Level,
    /// Within the bound at the top, though C has not come to rest.
    Easing,
    /// The total grows less than the model only because of a fixed cost.
    KeepsPace,
    Falling,
    Rising,
    Runaway {
        loops: Vec<Loop>,
        share: f64,
    },
    Cliff {
        factor: f64,
    },
    /// A rung met a limit far too soon; `confirmed` if it did so twice.
    Overrun {
        size: u64,
        status: Status,
        confirmed: bool,
    },
    Failed {
        size: u64,
        status: Status,
        message: Option<String>,
    },
    TooFewRungs,
    TooNarrow,
    /// Time rose, but no more than caches could make it.
    Drift,
    Unclear,
    LoneLeap {
        factor: f64,
    },
    /// `space` is declared, but the heap was not measured.
    Unmeasured,
}

impl Finding {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Level | Self::Easing | Self::KeepsPace => Verdict::Consistent,
            Self::Falling => Verdict::Faster,
            Self::Rising
            | Self::Runaway { .. }
            | Self::Cliff { .. }
            | Self::Overrun { confirmed: true, .. } => Verdict::Slower,
            Self::Failed { .. } => Verdict::Failed,
            _ => Verdict::Inconclusive,
        }
    }
}

pub struct Judgement<'a> {
    pub window: Window<'a>,
    /// `None` if there is nothing to judge the ladder against.
    pub finding: Option<Finding>,
    /// The metric that the finding is about.
    pub decided_by: Option<Metric>,
    /// The metric that stands for the work: steps, unless time knows better.
    pub work: Metric,
    /// Whether higher rungs are unlikely to change the verdict.
    pub settled: bool,
    /// Whether sizes just above the top could tell a jump from growth.
    pub look_above: bool,
    /// Whether the top rung alone has leapt, so that sizes just below it could tell too.
    pub look_below: bool,
}

pub fn judge<'a>(rungs: &'a [Measurement], claim: &Claim) -> Judgement<'a> {
    let window = Window::of(rungs, claim);
    let is_counted = rungs.iter().any(|m| m.rung.steps.is_some());
    let unseen = clock::unseen_work(&window, &claim.rules);
    let work = if is_counted && unseen != Unseen::Growing { Metric::Steps } else { Metric::Time };
    let mut judgement = Judgement {
        window,
        finding: None,
        decided_by: None,
        work,
        settled: unseen != Unseen::Perhaps,
        look_above: false,
        look_below: false,
    };

    if let Some(failed) = rungs.iter().find(|m| m.rung.status.is_failure()) {
        let (size, status, message) =
            (failed.size(), failed.rung.status, failed.rung.message.clone());
        judgement.finding = Some(Finding::Failed { size, status, message });
        return judgement;
    }
    if let Some(model) = claim.complexity {
        let mut found = judgement.examine(rungs, model, work, claim);
        // Work that steps cannot see adds to the cost; it cannot excuse what they did see.
        if is_counted && work == Metric::Time && found.0.verdict() != Verdict::Slower {
            let counted = judgement.examine(rungs, model, Metric::Steps, claim);
            found = if counted.0.verdict() == Verdict::Slower { counted } else { found };
        }
        (judgement.finding, judgement.decided_by) = (Some(found.0), Some(found.1));
    }
    if let Some(model) = claim.space {
        let (finding, metric) = judgement.examine(rungs, model, Metric::Space, claim);
        let severity = |finding: &Finding| match finding.verdict() {
            Verdict::Slower => 2,
            Verdict::Inconclusive => 1,
            _ => 0,
        };
        if judgement.finding.as_ref().is_none_or(|other| severity(&finding) > severity(other)) {
            (judgement.finding, judgement.decided_by) = (Some(finding), Some(metric));
        }
    }
    if !rungs.iter().any(Measurement::is_ok) {
        judgement.finding = Some(Finding::TooFewRungs);
    }
    if matches!(judgement.finding, Some(Finding::TooFewRungs | Finding::Unmeasured)) {
        judgement.decided_by = None;
    }
    judgement
}

impl Judgement<'_> {
    pub fn verdict(&self) -> Option<Verdict> {
        self.finding.as_ref().map(Finding::verdict)
    }

    /// Whether the cost leapt at the top, so that no one law describes the ladder.
    pub fn is_sudden(&self) -> bool {
        matches!(
            self.finding,
            Some(Finding::Cliff { .. } | Finding::Overrun { .. } | Finding::LoneLeap { .. })
        )
    }

    /// The series rule on one metric, if it was measured and has a model.
    pub fn series(&self, metric: Metric, claim: &Claim) -> Option<Series> {
        let model = if metric == Metric::Space { claim.space } else { claim.complexity };
        series::judge(&Curve::of_metric(self.window.judged(), metric)?.over(model?), &claim.rules)
    }

    /// Whether the judged rungs are enough for a model to be put to the test.
    pub fn spans_enough(&self, model: &Model) -> bool {
        self.window.is_wide()
            || self.window.range().is_some_and(|(low, high)| {
                model.ln_growth(low, high) >= LEAST_MODEL_GROWTH.ln() - 1e-9
            })
    }

    /// One metric against one model: the finding, and the metric that it came to rest on.
    fn examine(
        &mut self,
        rungs: &[Measurement],
        model: &Model,
        metric: Metric,
        claim: &Claim,
    ) -> (Finding, Metric) {
        let Some(cost) = Curve::of_metric(self.window.history(), metric) else {
            return (Finding::Unmeasured, metric);
        };
        let c = cost.over(model);
        let mut finding = self.shape(&c, model, metric, claim);
        let mut metric = metric;
        if finding.verdict() != Verdict::Slower && !claim.series_rule_only {
            let stop = cliff::early_stop(rungs, &self.window, model, &c, metric, claim)
                .filter(|stop| metric != Metric::Space || stop.rung.status == Status::MemoryLimit);
            self.look_below |= matches!(finding, Finding::LoneLeap { .. })
                || stop.as_ref().is_some_and(|stop| stop.follows_lone_leap);
            self.look_above |= self.look_below || stop.is_some();
            if let Some(cliff::EarlyStop { rung: stop, confirmed, .. }) =
                stop.filter(|stop| stop.is_overrun)
            {
                finding = Finding::Overrun { size: stop.param, status: stop.status, confirmed };
                let is_timed = self.window.usable.iter().any(|m| m.rung.per_call_nanos.is_some());
                metric = match stop.status {
                    Status::MemoryLimit => Metric::Space,
                    _ if is_timed => Metric::Time,
                    _ => metric,
                };
            }
        }
        self.settled &= matches!(finding, Finding::Level | Finding::KeepsPace | Finding::Falling);
        (finding, metric)
    }

    fn shape(&mut self, c: &Curve, model: &Model, metric: Metric, claim: &Claim) -> Finding {
        let (window, rules) = (&self.window, &claim.rules);
        let judged = c.top(window.count);
        let Some(series) = series::judge(&judged, rules) else { return Finding::TooFewRungs };
        if claim.series_rule_only {
            return match series.within_tolerance {
                true => Finding::Level,
                false if judged.slope() > 0.0 => Finding::Rising,
                false => Finding::Falling,
            };
        }
        let sites = match metric {
            Metric::Steps => loops::inspect(window, model, claim.flow, rules),
            _ => loops::Inspection::default(),
        };
        // Growth that has an end is left out of the total too.
        let unbounded = |rung: &Measurement| {
            rung.rung.steps.unwrap_or(0).saturating_sub(rung.steps_in(&sites.bounded))
        };
        let rest = (!sites.bounded.is_empty())
            .then(|| Curve::of_counts(window.history(), unbounded).over(model));
        let c = rest.as_ref().unwrap_or(c);
        let trend = trend::of(c, window.count, rules);
        // A cost that multiplies while the model stands still needs no wide range to show it.
        let has_exploded = trend == Trend::Rising && judged.extent().1 >= LEAST_MODEL_GROWTH.ln();
        if !self.spans_enough(model) && !has_exploded {
            return Finding::TooNarrow;
        }

        self.settled &=
            !sites.suspect && (metric == Metric::Time || !trend::has_turned_up(c, rules));
        match trend {
            Trend::Rising
                if metric == Metric::Time && clock::caches_could_explain(c, window, rules) =>
            {
                cliff::at_top(c, metric, claim).unwrap_or(Finding::Drift)
            }
            Trend::Rising => Finding::Rising,
            _ if !sites.runaways.is_empty() => {
                Finding::Runaway { loops: sites.runaways, share: sites.share }
            }
            _ if let Some(finding) = cliff::at_top(c, metric, claim) => finding,
            Trend::Falling | Trend::Easing if sites.keeps_pace && judged.slope() < 0.0 => {
                Finding::KeepsPace
            }
            Trend::Easing
                if metric == Metric::Time && clock::rests_on_one_rung(c, window, rules) =>
            {
                Finding::Unclear
            }
            Trend::Falling => Finding::Falling,
            Trend::Level => Finding::Level,
            Trend::Easing => Finding::Easing,
            Trend::Unclear => Finding::Unclear,
        }
    }
}
