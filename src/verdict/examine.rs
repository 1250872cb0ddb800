//! One metric against one model: the rules, in the order in which they apply.

use super::curve::Curve;
use super::trend::{self, Trend};
use super::window::Window;
use super::{Claim, Finding, cliff, clock, loops, series};
use crate::measurement::Measurement;
use crate::model::Model;
use crate::report::{Metric, Status, Verdict};

/// Over a narrow range, a model that grows less than this cannot be told from a constant.
const LEAST_MODEL_GROWTH: f64 = 4.0;

pub struct Examination {
    pub finding: Finding,
    /// The metric that the finding came to rest on.
    pub metric: Metric,
    /// Whether higher rungs are unlikely to change it.
    pub settled: bool,
    /// Whether a rung met a limit sooner than the rungs below predicted.
    pub stopped_early: bool,
    /// Whether the top rung, and no other, has leapt.
    pub lone_leap: bool,
}

impl Examination {
    fn of(finding: Finding, metric: Metric, is_turning: bool) -> Self {
        let is_final = matches!(finding, Finding::Level | Finding::KeepsPace | Finding::Falling);
        let lone_leap = matches!(finding, Finding::LoneLeap { .. });
        Self { finding, metric, settled: is_final && !is_turning, stopped_early: false, lone_leap }
    }

    pub fn severity(&self) -> u8 {
        match self.finding.verdict() {
            Verdict::Slower | Verdict::Failed => 2,
            Verdict::Inconclusive => 1,
            Verdict::Consistent | Verdict::Faster => 0,
        }
    }
}

/// Whether the judged rungs are enough for a model to be put to the test.
pub fn spans_enough(window: &Window, model: &Model) -> bool {
    let grows_enough = |(low, high)| model.ln_growth(low, high) >= LEAST_MODEL_GROWTH.ln() - 1e-9;
    window.is_wide() || window.range().is_some_and(grows_enough)
}

/// Each term of a sum has its own constant, so `n + k` cannot say where `k` starts to show. A
/// cost that keeps to the term that wins in the end keeps to the sum.
pub fn examine(
    rungs: &[Measurement],
    window: &Window,
    model: &Model,
    metric: Metric,
    claim: &Claim,
) -> Examination {
    let whole = against(rungs, window, model, metric, claim);
    let is_plain = whole.finding == Finding::Level && whole.settled || claim.series_rule_only;
    let Some(leading) = model.leading_term().filter(|_| !is_plain) else { return whole };
    let leading = against(rungs, window, &leading, metric, claim);
    match (whole.finding.verdict(), leading.finding.verdict()) {
        (Verdict::Faster, Verdict::Faster) => whole,
        (_, Verdict::Consistent | Verdict::Faster) => {
            Examination { finding: Finding::Easing, ..leading }
        }
        _ if leading.severity() < whole.severity() => leading,
        _ => whole,
    }
}

fn against(
    rungs: &[Measurement],
    window: &Window,
    model: &Model,
    metric: Metric,
    claim: &Claim,
) -> Examination {
    let Some(cost) = Curve::of_metric(window.history(), metric) else {
        return Examination::of(Finding::Unmeasured, metric, false);
    };
    let c = cost.over(model);
    let mut examination = shape(&c, window, model, metric, claim);
    if examination.finding.verdict() == Verdict::Slower || claim.series_rule_only {
        return examination;
    }
    let stop = cliff::early_stop(rungs, window, model, &c, metric, claim);
    if let Some(stop) =
        stop.filter(|stop| metric != Metric::Space || stop.rung.status == Status::MemoryLimit)
    {
        let (size, status) = (stop.rung.param, stop.rung.status);
        if stop.is_overrun {
            let is_timed = window.usable.iter().any(|m| m.rung.per_call_nanos.is_some());
            let limited = if status == Status::MemoryLimit {
                Metric::Space
            } else if is_timed {
                Metric::Time
            } else {
                metric
            };
            examination = Examination::of(
                Finding::Overrun { size, status, confirmed: stop.confirmed },
                limited,
                false,
            );
        }
        examination.stopped_early = true;
        examination.lone_leap |= stop.follows_lone_leap;
    }
    examination
}

/// What the completed rungs show.
fn shape(c: &Curve, window: &Window, model: &Model, metric: Metric, claim: &Claim) -> Examination {
    let (rules, judged) = (&claim.rules, c.top(window.count));
    let plainly = |finding| Examination::of(finding, metric, false);
    let Some(series) = series::judge(&judged, rules) else { return plainly(Finding::TooFewRungs) };
    if claim.series_rule_only {
        return plainly(match series.within_tolerance {
            true => Finding::Level,
            false if judged.slope() > 0.0 => Finding::Rising,
            false => Finding::Falling,
        });
    }
    let sites = match metric {
        Metric::Steps => loops::inspect(window, model, claim.flow, rules),
        _ => loops::Inspection::default(),
    };
    // Growth that has an end is left out of the total too.
    let unbounded =
        |m: &Measurement| m.rung.steps.unwrap_or(0).saturating_sub(m.steps_in(&sites.bounded));
    let rest = (!sites.bounded.is_empty())
        .then(|| Curve::of_counts(window.history(), unbounded).over(model));
    let c = rest.as_ref().unwrap_or(c);
    let trend = trend::of(c, window.count, rules);
    // A cost that multiplies while the model stands still needs no wide range to show it.
    let has_exploded = trend == Trend::Rising && judged.extent().1 >= LEAST_MODEL_GROWTH.ln();
    if !spans_enough(window, model) && !has_exploded {
        return plainly(Finding::TooNarrow);
    }
    let is_clock = metric == Metric::Time;
    let finding = match trend {
        Trend::Rising if is_clock && clock::caches_could_explain(c, window, rules) => {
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
        Trend::Easing if is_clock && clock::rests_on_one_rung(c, window, rules) => Finding::Unclear,
        Trend::Falling => Finding::Falling,
        Trend::Level => Finding::Level,
        Trend::Easing => Finding::Easing,
        Trend::Unclear => Finding::Unclear,
    };
    Examination::of(finding, metric, sites.suspect || !is_clock && trend::has_turned_up(c, rules))
}
