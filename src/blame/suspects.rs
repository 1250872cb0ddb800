//! What to watch, and on which rung, in order to explain a verdict.

use crate::autofit;
use crate::harness::words;
use crate::measurement::{Measurement, Site};
use crate::report::Metric;
use crate::verdict::curve::Curve;
use crate::verdict::loops::{Growth, Loop};
use crate::verdict::{Claim, Finding, Judgement};

const MOST_SUSPECTS: usize = 6;

/// The sampling run is made on a rung of about this many steps, if the suspects show there.
const CHEAP_STEPS: u64 = 1 << 24;

/// Without a model, the dominant code is what grows within this of the fastest-growing law.
const DOMINANT_WITHIN: f64 = 0.2;

/// The rungs below an overrun may be innocent, so a suspect there must stand out by this many
/// times the usual margin.
const OVERRUN_MARGINS: f64 = 4.0;

/// The suspects show on a rung if their share there is this part of their share on the top one.
const LEAST_PART_OF_TOP: f64 = 0.125;

pub struct Suspect {
    pub sites: Vec<Site>,
    pub is_loop: bool,
    pub growth: String,
    pub share: f64,
    pub takes_over_at: Option<f64>,
}

#[derive(Default)]
pub struct Case {
    pub suspects: Vec<Suspect>,
    /// The size at which to sample.
    pub rung: Option<u64>,
    /// How much work the suspects do there, in their own unit.
    pub amount: u64,
    /// The growth of the whole ladder.
    pub growth: String,
}

pub fn gather(judgement: &Judgement, claim: &Claim, variable: &str) -> Case {
    let window = &judgement.window;
    let metric = judgement.decided_by.unwrap_or(judgement.work);
    let name = |curve: Curve, is_exact| match autofit::estimate(&curve, is_exact)
        .filter(|_| !judgement.is_sudden())
    {
        Some(law) => law.text(variable),
        None => format!("{variable}^{:.1}", curve.last_slope()),
    };
    let Some((top, total)) = window.usable.last().zip(Curve::of_metric(window.history(), metric))
    else {
        return Case::default();
    };
    let mut case = Case { growth: name(total, metric != Metric::Time), ..Case::default() };

    let is_overrun = matches!(judgement.finding, Some(Finding::Overrun { .. }));
    if is_overrun {
        case.growth = format!("a leap past {variable} = {}", top.size());
    } else if let Some((site, amount)) = match metric {
        Metric::Space => top.rung.peak_heap_bytes.map(|bytes| (words::HEAP, bytes)),
        Metric::Time => top.rung.per_call_nanos.map(|nanos| (words::CLOCK, nanos as u64 / 1000)),
        Metric::Steps => None,
    } {
        let suspect = Suspect {
            sites: vec![Site(site)],
            is_loop: false,
            growth: case.growth.clone(),
            share: 1.0,
            takes_over_at: None,
        };
        return Case { suspects: vec![suspect], rung: Some(top.size()), amount, ..case };
    }

    let doublings = if judgement.is_sudden() { 1 } else { 2 };
    let Some(growth) = Growth::over(window, doublings, claim.flow) else { return case };
    let (reference, margin) = match claim.complexity {
        Some(model) => (
            growth.model_slope(model),
            claim.rules.slope_tolerance.min(DOMINANT_WITHIN)
                * if is_overrun { OVERRUN_MARGINS } else { 1.0 },
        ),
        None => {
            let law = autofit::law_of(window, metric, claim.flow)
                .and_then(|estimate| estimate.law.model());
            let slope = law.map_or_else(
                || growth.slope(|rung| rung.rung.steps.unwrap_or(0)),
                |law| growth.model_slope(&law),
            );
            (slope - DOMINANT_WITHIN * slope.max(1.0).sqrt(), 0.0)
        }
    };
    let mut loops = match &judgement.finding {
        Some(Finding::Runaway { loops, .. }) => loops.clone(),
        _ => growth.loops(reference, margin),
    };
    let is_loop = !loops.is_empty();
    if !is_loop {
        // Recursion through a function pointer leaves no loop to find.
        loops = growth.sites_from(reference + margin).map(Loop::of_one).collect();
        loops.sort_by_key(|found| std::cmp::Reverse(found.steps(top)));
    }
    loops.truncate(MOST_SUSPECTS);

    // What the loops call is their doing too, so all the fast-growing work is shared out.
    let in_loops = |rung: &Measurement| loops.iter().map(|found| found.steps(rung)).sum::<u64>();
    let in_all = growth
        .sites_from(reference + margin)
        .map(|site| top.steps_at(site))
        .sum::<u64>()
        .max(in_loops(top));
    let guilty_share = growth.share(in_all);
    for found in &loops {
        let curve = Curve::of_counts(window.history(), |rung| found.steps(rung));
        let excess = curve.last_slope() - reference;
        let takes_over_at = top.size() as f64 * (1.0 / guilty_share - 1.0).powf(1.0 / excess);
        case.suspects.push(Suspect {
            sites: found.sites.clone(),
            is_loop,
            growth: name(curve, true),
            share: guilty_share * found.steps(top) as f64 / in_loops(top).max(1) as f64,
            takes_over_at: Some(takes_over_at).filter(|size| {
                guilty_share < 0.5 && size.is_finite() && claim.complexity.is_some()
            }),
        });
    }
    // On a lower rung, a routine of std that the suspects share may still be mostly someone else's.
    let part =
        |rung: &Measurement| in_loops(rung) as f64 / rung.rung.steps.unwrap_or(0).max(1) as f64;
    let cheap =
        window.usable.iter().rposition(|rung| rung.rung.steps <= Some(CHEAP_STEPS)).unwrap_or(0);
    let rung = window.usable[cheap..]
        .iter()
        .find(|rung| part(rung) >= part(top) * LEAST_PART_OF_TOP)
        .unwrap_or(top);
    Case { rung: Some(rung.size()), amount: in_loops(rung), ..case }
}
