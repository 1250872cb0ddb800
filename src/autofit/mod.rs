//! Which law the measurements follow: a ranking of six standard models, and an estimate that
//! may lie outside them. Pure, like `verdict`.

#[cfg(test)]
mod tests;

use crate::growth::sites::{LEAST_COUNT, Sites};
use crate::growth::{Curve, LEAST_RUNGS, SUSTAINED_DOUBLINGS, Window, naming};
use crate::model::{DEFAULT_VARIABLE, Explosion, Law, Spelling};
use crate::report::{AutoFit, Metric, Score};

const MODELS: [Law; 6] = [
    Law::power(0.0, 0),
    Law::power(1.0, 0),
    Law::power(1.0, 1),
    Law::power(2.0, 0),
    Law::power(3.0, 0),
    Law { explosion: Some(Explosion::Base(2.0)), ..Law::power(0.0, 0) },
];

/// The second score must be this many times the first for the ranking to be decisive…
const DECISIVE_RATIO: f64 = 1.5;
/// …and at least this, since two near-perfect fits differ only by noise.
const DECISIVE_SECOND_SCORE: f64 = 0.01;
/// A best score above this means C varies by more than a factor of e: nothing fits.
const WORST_FIT: f64 = 1.0;

/// A loop gets to name the law only if it does this part of the steps or hits. Among thousands of smaller
/// ones, some would follow any law by chance.
const NAMING_SHARE: f64 = 0.005;

/// The law of the fastest-growing loop, or allocation, that follows one cleanly and shows more
/// than the total does; or else that of the total.
pub fn law_of(window: &Window, metric: Metric) -> Option<Law> {
    let total = naming::name(&Curve::of_metric(window.history(), metric)?);
    let Some(sites) = Sites::over(window, SUSTAINED_DOUBLINGS + 1, metric) else { return total };
    let reference = sites.slope_of(|rung| rung.rung.cost(metric).unwrap_or(0.0) as u64);
    let is_new = |law: &Law| {
        let outgrows = |total: Law| law.model().logs_beyond(&total.model()).round() > 0.0;
        total.is_none_or(|total| outgrows(total) || law.is_named && !total.is_named)
    };
    let law_at = |site| {
        let of_hits = sites.top.hits_in(&[site]) as f64 / sites.top.hits() as f64;
        let share = sites.share(&[site]).max(if metric == Metric::Steps { of_hits } else { 0.0 });
        let curve = (share >= NAMING_SHARE).then(|| sites.established(site))??;
        // A few dozen hits can be a logarithm, but are a power only by chance.
        let is_enough = |law: &Law| law.power == 0.0 || sites.top.hits_in(&[site]) >= LEAST_COUNT;
        let law = naming::name(&curve).filter(is_enough).filter(is_new)?;
        let loops = || sites.loops(reference, (sites.slope(&[site]) - reference) / 2.0);
        let is_unbounded = || loops().iter().any(|found| !sites.is_bounded(found, reference));
        (naming::follows_cleanly(&curve, &law) && is_unbounded()).then_some(law)
    };
    // A lower-order term throws a fitted base off, so a site with a well-known one is preferred.
    let laws = sites.steeper_than(reference).into_iter().filter_map(law_at);
    laws.min_by_key(|law| !law.is_named).or(total)
}

/// Ranks the six models on the judged rungs, and adds `law` as the suggestion.
pub fn rank(window: &Window, metric: Metric, law: Option<Law>, spelling: &Spelling) -> AutoFit {
    let cost = Curve::of_metric(window.judged(), metric).unwrap_or_default();
    let scored = MODELS.iter().filter(|_| cost.count() > 0);
    let mut scores: Vec<_> =
        scored.map(|law| (*law, cost.over(&law.model()).deviation())).collect();
    scores.sort_by(|a, b| a.1.total_cmp(&b.1));
    let score =
        |&(law, std_log_c): &(Law, f64)| Score { model: law.text(DEFAULT_VARIABLE), std_log_c };
    let ranking: Vec<_> = scores.iter().map(score).collect();

    let inconclusive = match &ranking[..] {
        [a, b, ..] if cost.count() >= LEAST_RUNGS => (!is_decisive(a.std_log_c, b.std_log_c))
            .then(|| format!("`{}` and `{}` fit these rungs about equally well", a.model, b.model)),
        _ => Some(format!("a ranking needs {LEAST_RUNGS} rungs, and there are {}", cost.count())),
    };
    let reason = |law: Law| match Curve::of_metric(window.history(), metric) {
        _ if !MODELS.contains(&law) => "this law is not among the six, and fits better",
        Some(total) if naming::name(&total) != Some(law) => {
            "the fastest-growing code follows it, while lower-order work still shapes the total"
        }
        _ => "it is the simplest law that fits the top of the ladder within the noise",
    };
    let best = scores.first();
    let differing = law.filter(|law| best.is_some_and(|best| best.0 != *law));
    AutoFit {
        metric: Some(metric),
        decisive: inconclusive.is_none(),
        inconclusive,
        warning: best.filter(|b| b.1 > WORST_FIT).map(|_| "none of the six models fits".to_owned()),
        suggestion: law.map(|law| spelling.of(&law)),
        suggestion_reason: differing.map(|law| reason(law).to_owned()),
        ranking,
    }
}

fn is_decisive(first: f64, second: f64) -> bool {
    second >= DECISIVE_RATIO * first && second >= DECISIVE_SECOND_SCORE
}
