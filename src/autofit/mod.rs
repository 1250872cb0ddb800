//! Which law the measurements follow: a ranking of six standard models, and an estimate that
//! may lie outside them. Pure, like `verdict`.

mod estimate;
mod law;
#[cfg(test)]
mod tests;

pub use estimate::{estimate, is_explosive};
pub use law::Law;

use crate::measurement::{Flow, Site};
use crate::model::{DEFAULT_VARIABLE, Model};
use crate::report::{AutoFit, Metric, Score};
use crate::stats;
use crate::verdict::curve::Curve;
use crate::verdict::loops::{self, Growth};
use crate::verdict::series::LEAST_RUNGS;
use crate::verdict::window::{TOP_RUNGS, Window};

const MODELS: [&str; 6] = ["1", "n", "n * log2(n + 1)", "n^2", "n^3", "2^n"];

/// The second score must be this many times the first for the ranking to be decisive…
const DECISIVE_RATIO: f64 = 1.5;
/// …and at least this, since two near-perfect fits differ only by noise.
const DECISIVE_SECOND_SCORE: f64 = 0.01;
/// A best score above this means C varies by more than a factor of e: nothing fits.
const WORST_FIT: f64 = 1.0;

/// Sites that grow alike get to name the law only if they do this part of the work.
const LEAST_SHARE: f64 = 0.01;
/// A site whose slope is this near the total's needs no loop to explain the difference.
const SAME_SLOPE: f64 = 0.02;

/// The law that a ladder follows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub law: Law,
    /// Whether it is that of one site, and not yet of the total.
    pub from_site: bool,
}

/// The law of the fastest-growing site that follows one cleanly, or else of the total.
pub fn law_of(window: &Window, metric: Metric, flow: Option<&Flow>) -> Option<Estimate> {
    let is_exact = metric != Metric::Time;
    let total = estimate(&Curve::of_metric(window.history(), metric)?, is_exact);
    let growth =
        Growth::over(window, TOP_RUNGS as u32 - 1, flow.filter(|_| metric == Metric::Steps));
    let site = growth.and_then(|growth| fastest_site(window, &growth));
    let law = site.or(total)?;
    Some(Estimate { law, from_site: total != Some(law) })
}

fn fastest_site(window: &Window, growth: &Growth) -> Option<Law> {
    let total_slope = growth.slope(|rung| rung.rung.steps.unwrap_or(0));
    let share = |sites: &mut dyn Iterator<Item = Site>| {
        growth.share(sites.map(|site| growth.top.steps_at(site)).sum())
    };
    let candidates =
        growth.slopes.iter().take_while(|(_, slope)| *slope >= total_slope - SAME_SLOPE);
    let weighty = candidates.filter(|&&(site, slope)| {
        growth.base.steps_at(site) > 0
            && share(&mut [site].into_iter()) >= LEAST_SHARE / 4.0
            && share(&mut growth.sites_from(slope - SAME_SLOPE)) >= LEAST_SHARE
    });
    let mut laws = weighty.filter_map(|&(site, slope)| {
        let curve = Curve::of_counts(window.history(), |rung| rung.steps_at(site));
        // A few dozen steps can be a logarithm, but are a power only by chance.
        let is_enough =
            |law: &Law| law.power == 0.0 || growth.top.steps_at(site) >= loops::LEAST_STEPS;
        let law =
            estimate(&curve, true).filter(|law| is_clean_fit(law, &curve) && is_enough(law))?;
        let excess = slope - total_slope;
        let is_unbounded = || {
            !growth.loops(total_slope, excess / 2.0).is_empty()
                && !growth.follows_a_branch(|rung| rung.steps_at(site), total_slope)
        };
        (excess <= SAME_SLOPE || is_unbounded()).then_some((law, slope))
    });
    // A lower-order term throws a fitted base off, so a site with a well-known one is preferred.
    let (fastest, slope) = laws.next()?;
    let mut near =
        [(fastest, slope)].into_iter().chain(laws.take_while(|(_, other)| *other > slope - 1.0));
    Some(near.find(|(law, _)| law.is_named).map_or(fastest, |(law, _)| law))
}

/// Whether a site follows its law so closely that one among hundreds would not do so by chance.
fn is_clean_fit(law: &Law, cost: &Curve) -> bool {
    let cost = cost.spaced();
    match law.explosion {
        Some(_) => law
            .model()
            .is_some_and(|model| cost.top(LEAST_RUNGS).over(&model).scatter() <= estimate::SMOOTH),
        None => law.is_named && estimate::is_smooth(&cost, true),
    }
}

/// Ranks the six models on the judged rungs, and adds the suggestion.
pub fn rank(
    window: &Window,
    metric: Metric,
    estimate: Option<Estimate>,
    variable: &str,
) -> AutoFit {
    let cost = Curve::of_metric(window.judged(), metric).unwrap_or(Curve(Vec::new()));
    let score = |text: &&str| {
        let c = cost.over(&Model::parse(text).ok().filter(|_| cost.count() > 0)?);
        Some(Score {
            model: (*text).to_owned(),
            std_log_c: stats::deviation(c.0.iter().map(|point| point.1)),
        })
    };
    let mut ranking: Vec<_> = MODELS.iter().filter_map(score).collect();
    ranking.sort_by(|a, b| a.std_log_c.total_cmp(&b.std_log_c));

    let inconclusive = match &ranking[..] {
        [first, second, ..] if cost.count() >= LEAST_RUNGS => {
            (!is_decisive(first.std_log_c, second.std_log_c)).then(|| {
                format!(
                    "`{}` and `{}` fit these rungs about equally well",
                    first.model, second.model
                )
            })
        }
        _ => Some(format!("a ranking needs {LEAST_RUNGS} rungs, and there are {}", cost.count())),
    };
    let best = ranking.first();
    let differs = |estimate: &Estimate| {
        best.is_some_and(|best| best.model != estimate.law.text(DEFAULT_VARIABLE))
    };
    AutoFit {
        metric: Some(metric),
        decisive: inconclusive.is_none(),
        inconclusive,
        warning: best.filter(|best| best.std_log_c > WORST_FIT).map(|_| "none of the six models fits".to_owned()),
        suggestion: estimate.map(|estimate| estimate.law.text(variable)),
        suggestion_reason: estimate.filter(differs).map(|estimate| {
            match () {
                () if !MODELS.contains(&estimate.law.text(DEFAULT_VARIABLE).as_str()) => "this law is not among the six, and fits better",
                () if estimate.from_site => "the fastest-growing code follows it, while lower-order work still shapes the total",
                () => "it is the simplest law that fits the top of the ladder within the noise",
            }
            .to_owned()
        }),
        ranking,
    }
}

fn is_decisive(first: f64, second: f64) -> bool {
    second >= DECISIVE_RATIO * first && second >= DECISIVE_SECOND_SCORE
}
