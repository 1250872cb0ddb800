//! What became of one ladder that is in both runs.

use std::cmp::Ordering;

use super::costs::{self, Costs, Ratios};
use super::law::Laws;
use super::{lost, lost_its_steps, ok_rungs};
use crate::model::DEFAULT_VARIABLE;
use crate::report::ChangeStatus::{Improved, NotCompared, Regressed, Unchanged};
use crate::report::{Change, Environment, Kind, LadderReport, Metric};
use crate::support::text;

/// Exact counts have no noise; this lets an unrelated edit shift the compiler's inlining.
const EXACT_THRESHOLD_PERCENT: f64 = 2.0;

/// Single calls spread by 15 to 25%.
const NOISY_THRESHOLD_PERCENT: f64 = 25.0;

/// Keeps rounding from pushing a change of exactly the threshold over it.
const ROUNDING_PERCENT: f64 = 1e-9;

pub fn between(then: &LadderReport, now: &LadderReport) -> Change {
    if ok_rungs(then).next().is_none() {
        return Change::of(now, NotCompared, "The baseline has no measurements of it.");
    }
    if then.kind != now.kind {
        return Change::of(now, NotCompared, "It is a fixed problem in only one of the runs.");
    }
    let other_build = difference(then, now, build);
    let loss = lost::find(then, now, other_build.is_none());
    if ok_rungs(now).next().is_none() {
        let unexplained = || "It has no measurements now, and had some in the baseline.".to_owned();
        return Change::of(now, Regressed, loss.map_or_else(unexplained, |loss| loss.sentence));
    }
    let mut change = match costs::shared_metric(then, now) {
        Some(metric) => by_law_and_cost(then, now, metric, other_build),
        None => Change::of(now, NotCompared, "One run was judged by time, and the other has none."),
    };
    if lost_its_steps(now, then) && change.status != Regressed {
        change.status = NotCompared;
        change.reason = format!("Its steps could not be counted this time. {}", change.reason);
    }
    match loss {
        Some(loss) if loss.is_regression => {
            change.status = Regressed;
            change.reason = format!("{} {}", loss.sentence, change.reason);
        }
        Some(loss) => change.reason = format!("{} {}", change.reason, loss.sentence),
        None => {}
    }
    change
}

fn by_law_and_cost(
    then: &LadderReport,
    now: &LadderReport,
    metric: Metric,
    other_build: Option<String>,
) -> Change {
    let unlike =
        other_build.or_else(|| difference(then, now, machine).filter(|_| metric == Metric::Time));
    let (old, new) = (Costs::new(then, metric), Costs::new(now, metric));
    let ratios = Ratios::new(&old, &new);
    let repeatable = metric == Metric::Steps && then.repeatable && now.repeatable;
    let exact = repeatable && unlike.is_none() && !ratios.interpolated;
    let laws = Laws::new(&old, &new, &ratios, exact);
    let cost_ratio = ratios.median().filter(|_| unlike.is_none());

    let (cost_status, mut reason) = match (unlike, cost_ratio) {
        (Some(why), _) => (NotCompared, format!("Costs are not compared: {why}.")),
        (None, Some(ratio)) => {
            let default = if exact { EXACT_THRESHOLD_PERCENT } else { NOISY_THRESHOLD_PERCENT };
            let threshold = now.regression_threshold.unwrap_or(default);
            let percent = (ratio - 1.0) * 100.0;
            let status = match percent.abs() > threshold + ROUNDING_PERCENT {
                true if percent > 0.0 => Regressed,
                true => Improved,
                false => Unchanged,
            };
            (status, cost_sentence(now, metric, &ratios, ratio, threshold))
        }
        (None, None) => match laws.as_ref().filter(|laws| laws.order == Ordering::Equal) {
            Some(laws) => {
                (Unchanged, format!("The runs share no sizes; both grow as {}.", laws.now))
            }
            None => (NotCompared, "The runs share no sizes.".to_owned()),
        },
    };
    let mut status = cost_status;
    if let Some(Laws { then, now, order, .. }) = laws.filter(|laws| laws.borne_out) {
        reason = format!("It now grows as {now}, and grew as {then}. {reason}");
        status = match (order, cost_status) {
            (Ordering::Greater, _) | (_, Regressed) => Regressed,
            (_, NotCompared) if !ratios.by_size.is_empty() => NotCompared,
            _ => Improved,
        };
    }
    Change { metric: cost_ratio.map(|_| metric), cost_ratio, ..Change::of(now, status, reason) }
}

fn cost_sentence(
    ladder: &LadderReport,
    metric: Metric,
    ratios: &Ratios,
    ratio: f64,
    threshold: f64,
) -> String {
    let subject = if metric == Metric::Steps { "Steps" } else { "Time" };
    let (first, last) = (ratios.by_size[0].0, ratios.by_size[ratios.by_size.len() - 1].0);
    let sizes = at_sizes(ladder, first, last);
    let how = if ratios.interpolated { ", by interpolation" } else { "" };
    let moved = match ratio {
        1.0 => return format!("{subject} did not change{sizes}{how}."),
        2.0.. => format!("rose {} times", text::figure(ratio)),
        1.0.. => format!("rose {}", text::percent(ratio - 1.0)),
        _ => format!("fell {}", text::percent(1.0 - ratio)),
    };
    format!("{subject} {moved}{sizes}{how}; the threshold is {threshold}%.")
}

/// " at n = 256 to 1,024", or nothing for a fixed problem.
pub fn at_sizes(ladder: &LadderReport, first: u64, last: u64) -> String {
    let variable = ladder.variable.as_deref().unwrap_or(DEFAULT_VARIABLE);
    match ladder.kind {
        Kind::Fixed => String::new(),
        Kind::Growing if first == last => format!(" at {variable} = {}", text::count(first)),
        Kind::Growing => {
            format!(" at {variable} = {} to {}", text::count(first), text::count(last))
        }
    }
}

type Facts = Vec<(&'static str, String)>;

fn build(environment: &Environment) -> Facts {
    vec![
        ("compiler", environment.compiler.clone()),
        ("target", environment.target.clone()),
        ("profile", environment.profile.clone()),
    ]
}

fn machine(environment: &Environment) -> Facts {
    vec![("processor", environment.cpu.clone()), ("core count", environment.cores.to_string())]
}

/// The first of `facts` on which the runs differ, in words.
fn difference(
    then: &LadderReport,
    now: &LadderReport,
    facts: fn(&Environment) -> Facts,
) -> Option<String> {
    match (&then.environment, &now.environment) {
        (Some(then), Some(now)) => {
            let ((fact, then), (_, now)) =
                facts(then).into_iter().zip(facts(now)).find(|(then, now)| then != now)?;
            Some(format!("the {fact} was {then} and is now {now}"))
        }
        (None, None) => None,
        _ => Some("only one of the runs says where it was measured".to_owned()),
    }
}
