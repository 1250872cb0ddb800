//! What to watch, and on which rung, in order to explain a verdict.

use crate::evidence::{Measurement, Site};
use crate::growth::sites::{Loop, RUNAWAY_SLOPE, Sites};
use crate::growth::{Curve, Growth, naming};
use crate::model::Law;
use crate::report::Metric;
use crate::verdict::{Claim, Finding, Judgement};

const MOST_SUSPECTS: usize = 6;

/// The sampling run is made on a rung of about this many hits, if the suspects show there.
pub const CHEAP_HITS: u64 = 1 << 24;

/// Without a model, the dominant code is what grows within this of the fastest-growing law.
const DOMINANT_WITHIN: f64 = 0.2;

/// The suspects show on a rung if their share there is this part of their share on the top one.
const LEAST_PART_OF_TOP: f64 = 0.125;

pub struct Suspect {
    pub sites: Vec<Site>,
    pub is_loop: bool,
    pub law: Option<Law>,
    pub share: f64,
    pub takes_over_at: Option<f64>,
}

#[derive(Default)]
pub struct Case {
    pub suspects: Vec<Suspect>,
    /// All the code that grows too fast, loop or not, with its hits at `size`.
    pub all: Option<(Suspect, u64)>,
    /// The size at which to sample.
    pub size: u64,
    /// How much work the suspects do there, in their own unit.
    pub amount: u64,
    /// The law of the whole ladder.
    pub law: Option<Law>,
}

pub fn gather(judgement: &Judgement, claim: &Claim) -> Case {
    let (window, metric) = (&judgement.window, judgement.metric());
    // Where no law fits, the slope still says how steep the growth is.
    let roughly = |curve: &Curve| {
        let power = (Growth::of(curve).slope * 10.0).round() / 10.0;
        Some(Law { is_named: false, ..Law::power(power, 0) }).filter(|_| !judgement.is_sudden())
    };
    let Some((top, total)) = window.top().zip(Curve::of_metric(window.history(), metric)) else {
        return Case::default();
    };
    let law = judgement.law(metric).or_else(|| roughly(&total));
    let whole = |site, amount: f64| {
        let suspect =
            Suspect { sites: vec![site], is_loop: false, law, share: 1.0, takes_over_at: None };
        Case { suspects: vec![suspect], all: None, size: top.size(), amount: amount as u64, law }
    };
    let cost = top.rung.cost(metric).unwrap_or(1.0);
    let is_overrun = matches!(judgement.finding, Some(Finding::Overrun(..)));
    if metric == Metric::Time && !is_overrun {
        return whole(Site::CLOCK, cost / 1000.0);
    }
    let (is_heap, doublings) = (metric == Metric::Space, if judgement.is_sudden() { 1 } else { 2 });
    let Some(sites) = Sites::over(window, doublings, if is_heap { metric } else { Metric::Steps })
    else {
        return Case { law, ..Case::default() };
    };
    let (reference, margin) = match claim.model(metric) {
        // The rungs below an overrun may be innocent, so a suspect there must stand well out.
        Some(model) if is_overrun => (sites.model_slope(model), 2.0 * RUNAWAY_SLOPE),
        Some(model) if judgement.finding == Some(Finding::LogFactors) => (
            sites.model_slope(model),
            (sites.slope_of(Measurement::steps) - sites.model_slope(model)) / 2.0,
        ),
        Some(model) => (sites.model_slope(model), claim.rules.slope_tolerance.min(DOMINANT_WITHIN)),
        None => {
            let slope = law
                .map_or(sites.slope_of(Measurement::steps), |law| sites.model_slope(&law.model()));
            (slope - DOMINANT_WITHIN * slope.max(1.0).sqrt(), 0.0)
        }
    };
    let fast = sites.steeper_than(reference + margin);
    let mut loops = match &judgement.finding {
        Some(Finding::Runaway(loops, _)) => loops.clone(),
        _ => sites.loops(reference, margin),
    };
    let is_loop = !loops.is_empty() && !is_heap;
    if loops.is_empty() {
        loops = fast.iter().map(|&site| Loop::of(vec![site])).collect();
        loops.sort_by_key(|found| std::cmp::Reverse(found.count(top)));
    }
    loops.truncate(MOST_SUSPECTS);
    if loops.is_empty() && is_heap && !is_overrun {
        return whole(Site::WHOLE_HEAP, cost);
    }

    // What the loops call is their doing too, so all the fast-growing work is shared out.
    let total = |rung: &Measurement| {
        rung.rung.cost(if is_heap { metric } else { Metric::Steps }).unwrap_or(1.0)
    };
    let in_loops = |rung: &Measurement| loops.iter().map(|found| found.count(rung)).sum::<u64>();
    let guilty_share = (top.count_in(&fast).max(in_loops(top)) as f64 / total(top)).min(1.0);
    let suspect = |found: &Loop| {
        let curve = sites.curve(&found.sites);
        let excess = Growth::of(&curve).slope - reference;
        let takes_over_at = top.size() as f64 * (1.0 / guilty_share - 1.0).powf(1.0 / excess);
        let is_hidden = guilty_share < 0.5 && claim.model(metric).is_some();
        Suspect {
            sites: found.sites.clone(),
            is_loop,
            law: if judgement.is_sudden() {
                law
            } else {
                naming::name(&curve).or_else(|| roughly(&curve))
            },
            share: guilty_share * found.count(top) as f64 / in_loops(top).max(1) as f64,
            takes_over_at: Some(takes_over_at).filter(|size| is_hidden && size.is_finite()),
        }
    };
    // On a lower rung, a routine of std that the suspects share may still be mostly someone else's.
    let part = |rung: &Measurement| in_loops(rung) as f64 / total(rung);
    let cheap = window.usable.iter().rposition(|rung| rung.hits() <= CHEAP_HITS).unwrap_or(0);
    let shows = |rung: &&&Measurement| part(rung) >= part(top) * LEAST_PART_OF_TOP;
    let rung = window.usable[cheap..].iter().find(shows).unwrap_or(&top);
    let hits = rung.hits_in(&fast);
    let all =
        Suspect { sites: fast, is_loop: false, law, share: guilty_share, takes_over_at: None };
    Case {
        suspects: loops.iter().map(suspect).collect(),
        all: is_loop.then_some((all, hits)),
        size: rung.size(),
        amount: loops.iter().map(|found| rung.hits_in(&found.sites)).sum(),
        law,
    }
}
