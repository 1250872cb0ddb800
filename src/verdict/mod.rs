//! From measurements to a verdict. Pure: nothing here measures, reads or prints.
//!
//! `docs/verdicts.md` gives the rules in prose.

mod cliff;
mod clock;
pub mod curve;
mod examine;
pub mod loops;
pub mod series;
#[cfg(test)]
mod tests;
pub mod trend;
pub mod window;
mod wording;

use clock::Unseen;
use curve::Curve;
use examine::Examination;
pub use examine::spans_enough;
use loops::Loop;
use window::Window;

use crate::measurement::{Flow, Measurement};
use crate::model::Model;
use crate::report::{Metric, Series, Status, Verdict};

/// Admits a log factor, which adds 0.05 to 0.15 at the usual sizes, and no power worth the name.
const DEFAULT_SLOPE_TOLERANCE: f64 = 0.15;

/// Single calls near the cap spread by 15 to 25%.
const DEFAULT_NOISE_FLOOR: f64 = 1.5;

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
    let mut completed = rungs.iter().filter(|m| m.is_ok()).peekable();
    let is_counted = completed.peek().is_some() && completed.all(|m| m.rung.steps.is_some());
    let unseen = clock::unseen_work(&window, &claim.rules);
    let mut work =
        if is_counted && unseen != Unseen::Growing { Metric::Steps } else { Metric::Time };

    let failed = rungs.iter().find(|m| m.rung.status.is_failure());
    let examine = |model: Option<&Model>, metric| {
        Some(examine::examine(rungs, &window, model.filter(|_| failed.is_none())?, metric, claim))
    };
    let mut complexity = examine(claim.complexity, work);
    // Work that steps cannot see adds to the cost; it cannot excuse what they did see.
    let is_slower = |found: &Examination| found.finding.verdict() == Verdict::Slower;
    if is_counted
        && work == Metric::Time
        && !complexity.as_ref().is_some_and(is_slower)
        && let Some(counted) = examine(claim.complexity, Metric::Steps).filter(is_slower)
    {
        (complexity, work) = (Some(counted), Metric::Steps);
    }
    let all: Vec<_> = complexity.into_iter().chain(examine(claim.space, Metric::Space)).collect();
    let worst = all.iter().rev().max_by_key(|found| found.severity());
    let finding = failed.map(|m| Finding::Failed {
        size: m.size(),
        status: m.rung.status,
        message: m.rung.message.clone(),
    });
    let has_grounds =
        |found: &&Examination| !matches!(found.finding, Finding::TooFewRungs | Finding::Unmeasured);
    Judgement {
        finding: finding.or(worst.map(|found| found.finding.clone())),
        decided_by: worst.filter(has_grounds).map(|found| found.metric),
        settled: unseen != Unseen::Perhaps && all.iter().all(|found| found.settled),
        look_above: all.iter().any(|found| found.stopped_early || found.lone_leap),
        look_below: all.iter().any(|found| found.lone_leap),
        work,
        window,
    }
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
}
