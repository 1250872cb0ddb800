use super::*;
use crate::report::ChangeStatus::{Gone, Improved, New, NotCompared, Regressed, Unchanged};
use crate::report::{Ending, Environment, Kind, Metric};

const SIZES: [u64; 4] = [100, 200, 400, 800];

/// A ladder of repeatable steps that take a nanosecond each.
fn counted(law: &str, sizes: &[u64], cost: impl Fn(u64) -> u64) -> LadderReport {
    let rung = |&param: &u64| Rung {
        param,
        steps: Some(cost(param)),
        per_call_nanos: Some(cost(param) as f64),
        ..Rung::default()
    };
    LadderReport {
        name: "sort".to_owned(),
        environment: Some(Environment { compiler: "1.95".into(), ..Environment::default() }),
        decided_by: Some(Metric::Steps),
        repeatable: true,
        max_seconds_per_call: Some(1.0),
        law: Some(law.to_owned()),
        rungs: sizes.iter().map(rung).collect(),
        ..LadderReport::default()
    }
}

fn linear(factor: u64) -> LadderReport {
    counted("n", &SIZES, |n| factor * n)
}

fn timed(ladder: LadderReport) -> LadderReport {
    LadderReport { decided_by: Some(Metric::Time), ..ladder }
}

fn named(name: &str, ladder: LadderReport) -> LadderReport {
    LadderReport { name: name.to_owned(), ..ladder }
}

fn moved(mut ladder: LadderReport, edit: fn(&mut Environment)) -> LadderReport {
    edit(ladder.environment.as_mut().unwrap());
    ladder
}

fn stopped(mut ladder: LadderReport, param: u64, status: Status) -> LadderReport {
    ladder.rungs.retain(|rung| rung.param < param);
    ladder.rungs.push(Rung { param, status, ..Rung::default() });
    ladder
}

fn change_with(then: LadderReport, now: LadderReport, threshold: Option<f64>) -> Change {
    let now = LadderReport { regression_threshold: threshold, ..now };
    super::change(Some(&then), &now, None)
}

fn change(then: LadderReport, now: LadderReport) -> Change {
    change_with(then, now, None)
}

fn status(then: LadderReport, now: LadderReport) -> ChangeStatus {
    change(then, now).status
}

#[test]
fn a_rise_in_steps_regresses_with_its_figures() {
    let change = change(linear(1000), linear(1050));
    assert_eq!((change.status, change.metric), (Regressed, Some(Metric::Steps)));
    assert_eq!(change.cost_ratio, Some(1.05));
    assert_eq!(
        change.reason,
        "Steps rose 5.0% at n = 200 to 800, from 800,000 to 840,000 at the top; the threshold is 2%."
    );
}

#[test]
fn a_change_of_exactly_the_threshold_passes() {
    for (factor, expected) in
        [(1020, Unchanged), (1021, Regressed), (980, Unchanged), (979, Improved)]
    {
        assert_eq!(status(linear(1000), linear(factor)), expected, "{factor}");
    }
    for (factor, expected) in
        [(1250, Unchanged), (1251, Regressed), (750, Unchanged), (749, Improved)]
    {
        assert_eq!(status(linear(1000), timed(linear(factor))), expected, "{factor}");
        let varying = LadderReport { repeatable: false, ..linear(1000) };
        assert_eq!(status(varying, linear(factor)), expected, "{factor}");
    }
    for (factor, percent, expected) in
        [(1100, 10.0, Unchanged), (1101, 10.0, Regressed), (1000, 0.0, Unchanged)]
    {
        assert_eq!(change_with(linear(1000), linear(factor), Some(percent)).status, expected);
    }
}

#[test]
fn one_noisy_rung_does_not_regress_even_if_it_flips_the_law() {
    for sizes in [&SIZES[..], &SIZES[2..]] {
        let noisy = counted("n^2", sizes, |n| if n == 800 { 9 * n } else { n });
        let change = change(timed(linear(1)), timed(noisy));
        assert_eq!((change.status, change.cost_ratio), (Unchanged, Some(1.0)));
    }
}

#[test]
fn runs_that_stop_at_different_sizes_meet_on_the_shared_ones() {
    let change = change(linear(1), counted("n log n", &[50, 100, 200, 400], |n| n));
    assert_eq!(change.status, Unchanged);
    assert_eq!(change.reason, "Steps did not change at n = 100 to 400.");
}

#[test]
fn a_fixed_problem_is_compared_on_its_one_rung() {
    let fixed = |cost| LadderReport { kind: Kind::Fixed, ..counted("1", &[0], |_| cost) };
    assert_eq!(
        change(fixed(100), fixed(300)).reason,
        "Steps rose 3.00 times, from 100 to 300; the threshold is 2%."
    );
    assert_eq!(status(fixed(100), linear(1)), NotCompared);
}

#[test]
fn a_law_changes_only_if_the_costs_drift() {
    let quadratic = || counted("n^2", &SIZES, |n| n * n);
    let change = change(linear(1000), quadratic());
    assert_eq!((change.status, change.cost_ratio), (Regressed, Some(0.4)));
    assert!(change.reason.starts_with("It now grows as n^2, and grew as n. Steps fell 60%"));
    assert_eq!(status(quadratic(), linear(400)), Improved);
    assert_eq!(status(quadratic(), linear(1000)), Regressed);

    let small_term = || counted("n^2", &SIZES, |n| 80_000 * n + n * n);
    assert_eq!(status(linear(80_000), small_term()), Regressed);
    assert_eq!(status(timed(linear(80_000)), small_term()), Unchanged);
    assert_eq!(
        status(counted("n", &SIZES, |n| 1000 * n + 50), counted("n^2", &SIZES, |n| 1000 * n)),
        Unchanged
    );

    let in_k = |ladder| LadderReport { variable: Some("k".to_owned()), ..ladder };
    let then = in_k(counted("k", &SIZES, |k| 1000 * k));
    assert_eq!(status(then, in_k(counted("k^2", &SIZES, |k| k * k))), Regressed);
}

#[test]
fn sizes_that_are_not_shared_are_interpolated() {
    let change = change(linear(10), counted("n", &[1, 150, 300, 600, 1200], |n| 15 * n));
    assert_eq!(
        change.reason,
        "Steps rose 50% at n = 150 to 600, by interpolation, from 6,000 to 9,000 at the top; the threshold is 25%."
    );
    let exponential = |sizes| counted("2^n", sizes, |n| 1 << n);
    assert_eq!(status(exponential(&[16, 32]), exponential(&[20, 21, 22])), Unchanged);
    assert_eq!(status(exponential(&[20, 21, 22]), exponential(&[16, 32])), Unchanged);
}

#[test]
fn ranges_that_do_not_overlap_are_compared_by_law() {
    let far = |law, power| counted(law, &[1000, 2000, 4000], |n| n.pow(power));
    assert_eq!(status(linear(1), far("n", 1)), Unchanged);
    assert_eq!(status(linear(1), far("n^2", 2)), Regressed);
    assert_eq!(status(linear(1), far("1", 0)), Improved);
    assert_eq!(status(linear(1), far("n^2", 1)), NotCompared);
}

#[test]
fn unlike_figures_are_compared_by_a_clear_law_only() {
    let recompiled = |ladder| moved(ladder, |environment| environment.compiler = "1.96".into());
    let change = change(linear(1), recompiled(linear(2)));
    assert_eq!((change.status, change.cost_ratio), (NotCompared, None));
    assert_eq!(change.reason, "Costs are not compared: the compiler was 1.95 and is now 1.96.");
    assert_eq!(status(linear(1), recompiled(counted("n^2", &SIZES, |n| n * n))), Regressed);
    let log_factor = counted("n log n", &SIZES, |n| n * u64::from(n.ilog2()));
    assert_eq!(status(linear(1), recompiled(log_factor)), NotCompared);

    let elsewhere = || moved(linear(2), |environment| environment.cores = 64);
    assert_eq!(status(linear(1), elsewhere()), Regressed);
    assert_eq!(status(linear(1), timed(elsewhere())), NotCompared);
}

#[test]
fn a_size_lost_far_under_the_cap_regresses() {
    let killed = |factor| change(linear(factor), stopped(linear(factor), 800, Status::KilledAtCap));
    assert_eq!(killed(250_000).status, Regressed);
    let near_the_cap = killed(250_001);
    assert_eq!(near_the_cap.status, Unchanged);
    assert_eq!(
        near_the_cap.reason,
        "Steps did not change at n = 100 to 400. \
         It now ends at n = 800 (killed at the cap); the baseline completed it in 200 ms."
    );
    assert_eq!(status(linear(1), stopped(linear(1), 700, Status::Panicked)), Regressed);
    assert_eq!(status(linear(1), stopped(linear(1), 100, Status::SetupLimit)), Regressed);
    assert_eq!(status(linear(1), stopped(linear(1), 1600, Status::KilledAtCap)), Unchanged);
    assert_eq!(status(linear(1), stopped(linear(1), 800, Status::Cancelled)), Unchanged);
}

#[test]
fn ladders_without_a_chance_are_not_compared() {
    let unbuilt = || LadderReport { error: Some("no".to_owned()), rungs: Vec::new(), ..linear(1) };
    assert_eq!(status(linear(1), unbuilt()), NotCompared);
    assert_eq!(status(unbuilt(), linear(1)), NotCompared);
    assert_eq!(status(linear(1), counted("n", &[], |n| n)), NotCompared);
    assert_eq!(status(linear(1), stopped(linear(1), 1, Status::Cancelled)), NotCompared);
}

#[test]
fn only_undeclared_ladders_are_gone() {
    let old = Report::new(["kept", "unselected", "removed"].map(|n| named(n, linear(1))).into());
    let elsewhere = LadderReport { package: "other".to_owned(), ..named("removed", linear(1)) };
    let run = [elsewhere, named("kept", linear(1))];
    let gone = gone(&old, &run, &|ladder| ladder.name != "removed");
    let changes: Vec<_> = gone.iter().map(|c| (c.name.as_str(), c.status)).collect();
    assert_eq!(changes, [("removed", Gone)]);
    assert_eq!(super::change(None, &run[0], None).status, New);
}

/// The change if the code now takes `nanos` for a step on each further turn, and the turns taken.
fn in_turns(first: f64, nanos: f64, wrap: fn(LadderReport) -> LadderReport) -> (Change, usize) {
    let (then, mut now) = (wrap(linear(100)), wrap(linear(100)));
    now.rungs
        .iter_mut()
        .for_each(|rung| rung.per_call_nanos = Some(rung.param as f64 * 100.0 * first));
    let mut asked = 0;
    let mut time = |side, size| {
        asked += 1;
        Ok(Some(size as f64 * 100.0 * if side == Side::Now { nanos } else { 1.0 }))
    };
    let turns = Turns::take(&then, &now, &mut time).unwrap();
    (super::change(Some(&then), &now, turns.as_ref()), asked / 6)
}

#[test]
fn time_overrules_steps_only_with_a_large_rise_that_outlasts_every_turn() {
    let outcome = |first, nanos, wrap| {
        let (change, turns) = in_turns(first, nanos, wrap);
        (change.status, change.metric.unwrap(), turns)
    };
    assert_eq!(outcome(1.1, 1.1, |ladder| ladder), (Unchanged, Metric::Steps, 0));
    assert_eq!(outcome(9.0, 1.0, |ladder| ladder), (Unchanged, Metric::Steps, 1));
    assert_eq!(outcome(2.0, 2.0, |ladder| ladder), (Unchanged, Metric::Steps, 1));
    assert_eq!(outcome(3.0, 3.0, |ladder| ladder), (Regressed, Metric::Time, 6));
    assert_eq!(outcome(1.5, 1.0, timed), (Unchanged, Metric::Time, 1));
    assert_eq!(outcome(1.5, 1.5, timed), (Regressed, Metric::Time, 6));
}

#[test]
fn saving_a_partial_run_loses_nothing() {
    let old = ["measured", "cut", "unselected", "removed"].map(|name| named(name, linear(1)));
    let cut = named("cut", counted("n", &[], |n| n));
    let mut run = Report::new(vec![cut, named("measured", linear(2)), named("new", linear(2))]);
    let plain = run.clone();
    run.baseline = Some(BaselineReport::default());

    let saved = updated(Some(&Report::new(old.into())), &run, &|ladder| ladder.name != "removed");
    let expected = [("cut", 1), ("measured", 2), ("new", 2), ("unselected", 1)];
    assert_eq!(saved, Report::new(expected.map(|(name, f)| named(name, linear(f))).into()));
    assert_eq!(updated(None, &run, &|_| true), plain);
}

#[test]
fn a_ladder_cut_by_the_budget_does_not_shorten_the_baseline() {
    let ending = Some(Ending { cause: EndingCause::Budget, reason: String::new() });
    let old = Report::new(vec![linear(1)]);
    let saved = |now: LadderReport| {
        let run = Report::new(vec![LadderReport { ending: ending.clone(), ..now }]);
        updated(Some(&old), &run, &|_| true)
    };
    assert_eq!(saved(stopped(linear(2), 400, Status::Cancelled)), old);
    assert_ne!(saved(stopped(linear(2), 1600, Status::Cancelled)), old);
}

#[test]
fn a_run_that_could_not_count_neither_passes_for_a_counted_one_nor_replaces_it() {
    let mut now = LadderReport { uncounted: true, ..timed(linear(1)) };
    now.rungs.iter_mut().for_each(|rung| rung.steps = None);
    assert_eq!(status(linear(1), now.clone()), NotCompared);
    let old = Report::new(vec![linear(1)]);
    assert_eq!(updated(Some(&old), &Report::new(vec![now.clone()]), &|_| true), old);
    assert_eq!(status(linear(1), LadderReport { uncounted: false, ..now }), Unchanged);
}
