//! Ladders side by side: cost ratios, crossovers, and whether their results agree.

use std::collections::{BTreeMap, HashMap};

use crate::evidence::Returned;
use crate::report::{Comparison, Crossover, LadderReport, Metric, Ratios, Status};
use crate::support::error::Result;

/// A ladder counts as cheaper only by this ratio, which noise does not reach on many sizes in a row…
const CLEARLY: f64 = 1.1;
/// …and only on this many.
const LEAST_RUN: usize = 2;

/// One of the ladders being compared.
pub struct Side<'a> {
    pub label: String,
    pub report: &'a LadderReport,
    /// By size.
    pub results: &'a HashMap<u64, Returned>,
}

/// `again` runs a side, by its index, in a fresh process, to see whether its result repeats.
pub fn compare(
    sides: &[Side],
    mut again: impl FnMut(usize, u64) -> Result<Option<Returned>>,
) -> Result<Comparison> {
    let completed: Vec<BTreeMap<_, _>> = sides
        .iter()
        .map(|side| {
            side.report
                .rungs
                .iter()
                .filter(|r| r.status == Status::Ok)
                .map(|r| (r.param, r))
                .collect()
        })
        .collect();
    let sizes = completed.iter().take(1).flat_map(BTreeMap::keys).copied();
    let common: Vec<_> =
        sizes.filter(|size| completed.iter().all(|rungs| rungs.contains_key(size))).collect();
    let ratios_at = |size, metric| {
        let first = completed[0][&size].cost(metric)?;
        completed.iter().map(|rungs| Some(rungs[&size].cost(metric)? / first)).collect()
    };
    let ratios: Vec<_> = common
        .iter()
        .map(|&param| Ratios {
            param,
            time: ratios_at(param, Metric::Time),
            steps: ratios_at(param, Metric::Steps),
        })
        .collect();
    let mut comparison = Comparison {
        ladders: sides.iter().map(|side| side.label.clone()).collect(),
        crossovers: (1..sides.len()).filter_map(|index| crossover(&ratios, sides, index)).collect(),
        ratios,
        ..Comparison::default()
    };
    // A side that cannot be checked leaves agreement open, but must not hide a mismatch of the rest.
    let mut obstacles: Vec<_> = sides.iter().map(|side| obstacle(side, &common)).collect();
    let first =
        sides.iter().zip(&obstacles).find(|(_, obstacle)| obstacle.is_none()).map(|(side, _)| side);
    for (side, obstacle) in
        sides.iter().zip(&mut obstacles).filter(|(_, obstacle)| obstacle.is_none())
    {
        *obstacle = first.and_then(|first| unlike_types(first, side, common[0]));
    }
    let digest = |index: usize, size: &u64| sides[index].results[size].digests[0];
    let diverging = loop {
        let checked: Vec<_> =
            (0..sides.len()).filter(|&index| obstacles[index].is_none()).collect();
        let differs = |size: &&u64| {
            checked.iter().any(|&index| digest(index, size) != digest(checked[0], size))
        };
        let diverging: Vec<_> = common.iter().filter(differs).copied().collect();
        let Some(size) = diverging.first() else { break diverging };
        for &index in &checked {
            let fresh = again(index, *size)?.and_then(|result| result.digests.first().copied());
            obstacles[index] =
                fresh.filter(|&fresh| fresh != digest(index, size)).map(|_| varies(&sides[index]));
        }
        if checked.iter().all(|&index| obstacles[index].is_none()) {
            break diverging;
        }
    };
    if let Some(size) = diverging.first() {
        let preview = |(side, obstacle): (&Side, &Option<String>)| match obstacle {
            None => side.results[size].preview.clone(),
            Some(_) => "(not checked)".to_owned(),
        };
        comparison.previews = sides.iter().zip(&obstacles).map(preview).collect();
        (comparison.agree_on_common, comparison.first_divergence) = (Some(false), Some(*size));
    } else {
        let idle = sides.iter().zip(&completed).find(|(_, rungs)| rungs.is_empty());
        let idle =
            idle.map(|(side, _)| format!("`{}` completed no size; mend that first", side.label));
        comparison.cannot_check = idle.or(obstacles.into_iter().flatten().next());
        comparison.agree_on_common = comparison.cannot_check.is_none().then_some(true);
    }
    Ok(Comparison { common_params: common, diverging_params: diverging, ..comparison })
}

fn varies(side: &Side) -> String {
    format!(
        "`{}` returns something different from call to call; seed it, or return a part that repeats",
        side.label
    )
}

/// Why a side's results cannot be checked, and the remedy.
fn obstacle(side: &Side, common: &[u64]) -> Option<String> {
    if common.is_empty() {
        return Some("the ladders completed no size in common; give them the same `param-schedule` and `param-floor`".to_owned());
    }
    let results = || common.iter().filter_map(|size| side.results.get(size));
    match results().find_map(|result| result.opaque.as_ref()) {
        Some(reason) => Some(format!("`{}` {reason}", side.label)),
        None => results()
            .any(|result| result.varies() || result.digests.is_empty())
            .then(|| varies(side)),
    }
}

fn unlike_types(first: &Side, side: &Side, size: u64) -> Option<String> {
    (first.results[&size].hashed_type != side.results[&size].hashed_type).then(|| {
        format!(
            "`{}` and `{}` return different types, one of them without `Debug`; derive it",
            first.label, side.label
        )
    })
}

/// The last point at which a side and the first one change places for good.
fn crossover(ratios: &[Ratios], sides: &[Side], index: usize) -> Option<Crossover> {
    let metric = if ratios.first()?.time.is_some() { Metric::Time } else { Metric::Steps };
    let ln_ratio = |row: &Ratios| Some(row.time.as_ref().or(row.steps.as_ref())?[index].ln());
    let points = ratios
        .iter()
        .filter(|row| row.param > 0)
        .filter_map(|row| Some(((row.param as f64).ln(), ln_ratio(row)?)));
    let clear: Vec<_> = points.filter(|(_, ln_ratio)| ln_ratio.abs() >= CLEARLY.ln()).collect();
    let mut runs = clear
        .chunk_by(|a, b| (a.1 > 0.0) == (b.1 > 0.0))
        .filter(|run| run.len() >= LEAST_RUN)
        .rev()
        .peekable();
    let mut after = runs.next()?[0];
    while let Some(run) = runs.next_if(|run| (run[0].1 > 0.0) == (after.1 > 0.0)) {
        after = run[0];
    }
    let before = *runs.next()?.last()?;
    let (cheaper_below, cheaper_above) = if after.1 > 0.0 { (index, 0) } else { (0, index) };
    Some(Crossover {
        metric,
        param: (before.0 + (after.0 - before.0) * before.1 / (before.1 - after.1)).exp(),
        cheaper_below: sides[cheaper_below].label.clone(),
        cheaper_above: sides[cheaper_above].label.clone(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Rung;

    type Measured = (LadderReport, HashMap<u64, Returned>);

    fn measured(
        sizes: &[u64],
        nanos: impl Fn(f64) -> f64,
        result: impl Fn(u64) -> Returned,
    ) -> Measured {
        let rung = |&param: &u64| Rung {
            param,
            per_call_nanos: Some(nanos(param as f64)),
            ..Rung::default()
        };
        let report =
            LadderReport { rungs: sizes.iter().map(rung).collect(), ..LadderReport::default() };
        (report, sizes.iter().map(|&size| (size, result(size))).collect())
    }

    fn value(value: u64) -> Returned {
        Returned { digests: vec![value], preview: value.to_string(), ..Returned::default() }
    }

    fn both(a: &Measured, b: &Measured, fresh: impl Fn(&Returned) -> Returned) -> Comparison {
        let side =
            |label: &str, (report, results)| Side { label: label.to_owned(), report, results };
        let sides = [side("a", (&a.0, &a.1)), side("b", (&b.0, &b.1))];
        compare(&sides, |index, size| Ok(Some(fresh(&sides[index].results[&size])))).unwrap()
    }

    const SIZES: [u64; 8] = [1, 2, 4, 8, 16, 32, 64, 128];

    #[test]
    fn ratios_and_the_crossover_are_on_the_common_sizes() {
        let found = both(
            &measured(&SIZES, |n| 10.0 * n, value),
            &measured(&SIZES[..7], |n| n * n, value),
            Clone::clone,
        );
        assert_eq!(found.common_params, SIZES[..7]);
        assert_eq!(found.ratios[1].time, Some(vec![1.0, 0.2]));
        assert!((found.crossovers[0].param - 10.0).abs() < 1e-9);
        assert_eq!(found.crossovers[0].cheaper_above, "a");
        assert_eq!(found.agree_on_common, Some(true));
    }

    #[test]
    fn the_smallest_differing_size_is_shown() {
        let found = both(
            &measured(&SIZES, |n| n, value),
            &measured(&SIZES, |n| n, |n| value(n.min(20))),
            Clone::clone,
        );
        assert_eq!((found.agree_on_common, found.first_divergence), (Some(false), Some(32)));
        assert_eq!(
            (found.previews, found.diverging_params),
            (vec!["32".into(), "20".into()], vec![32, 64, 128])
        );
        assert_eq!(found.crossovers, []);
    }

    #[test]
    fn a_side_that_cannot_be_checked_hides_no_mismatch() {
        let unit = measured(
            &SIZES,
            |n| n,
            |_| Returned { opaque: Some("returns `()`".into()), ..Returned::default() },
        );
        let all =
            [unit, measured(&SIZES, |n| n, value), measured(&SIZES, |n| n, |n| value(n.min(20)))];
        let sides =
            all.each_ref().map(|(report, results)| Side { label: String::new(), report, results });
        let found = compare(&sides, |_, _| Ok(None)).unwrap();
        assert_eq!((found.agree_on_common, found.first_divergence), (Some(false), Some(32)));
        assert_eq!(found.previews, ["(not checked)", "32", "20"]);
    }

    #[test]
    fn agreement_is_never_vacuous() {
        let plain = measured(&SIZES, |n| n, value);
        let unit = measured(
            &SIZES,
            |n| n,
            |_| Returned { opaque: Some("returns `()`".into()), ..Returned::default() },
        );
        let counter = measured(
            &SIZES,
            |n| n,
            |n| Returned { digests: vec![n, n + 1], ..Returned::default() },
        );
        let pointer = measured(&SIZES, |n| n, |n| value(n + 1));
        for (found, reason) in [
            (both(&unit, &unit, Clone::clone), "`()`"),
            (both(&plain, &counter, Clone::clone), "call to call"),
            (both(&plain, &pointer, |_| value(999)), "call to call"),
            (both(&plain, &measured(&[3], |n| n, value), Clone::clone), "no size in common"),
        ] {
            assert_eq!(found.agree_on_common, None);
            assert!(found.cannot_check.unwrap().contains(reason));
        }
    }
}
