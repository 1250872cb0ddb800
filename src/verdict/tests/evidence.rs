//! Verdicts that rest on more than a doubling ladder of totals.

use super::*;
use crate::evidence::interface::HEAP;
use crate::manifest::{CacheMode, MetricChoice};

#[test]
fn growth_that_is_fading_is_never_convicted() {
    for (free, each) in
        [100.0, 127.0, 3000.0, 70_000.0].into_iter().flat_map(|k| [(k, 50.0), (k, 2e4)])
    {
        let cost = |n: f64| n + each * (n - free).max(0.0);
        assert_eq!(verdict("n", |n| counted(cost(n))), Consistent, "{free} free, then {each}");
    }
    for (free, nanos) in [(100.0, 1e6), (100.0, 1e7), (30.0, 2e6), (1000.0, 2e5)] {
        let sleeps = |n: f64| Call { nanos: n + nanos * (n - free).max(0.0), ..counted(9.0 * n) };
        let tried = Trial::of("n").run(sleeps);
        assert_eq!(
            tried.report.verdict,
            Some(Consistent),
            "{free} free, then {nanos} ns: {:?} {:?}",
            tried.report.reason,
            tried.asked
        );
    }
}

#[test]
fn steep_growth_near_the_cap_gets_the_rungs_that_it_needs() {
    for start in [3000.0, 20_000.0, 65_536.0, 300_000.0] {
        assert_eq!(
            verdict("n", |n| counted(9.0 * n + (n - start).max(0.0).powi(2))),
            Slower,
            "{start}"
        );
    }
}

#[test]
fn a_foreseen_limit_is_passed_before_the_verdict_settles_either_way() {
    let with_limit = |limit: f64, steps| Call { limit: Some(limit as u64), ..counted(steps) };
    let window =
        |limit: f64| move |n: f64| with_limit(limit, 6.0 * n.min(limit) * (n - n.min(limit) / 2.0));
    for limit in [5000.0, 10_000.0, 16_384.0] {
        assert_eq!(verdict("n", window(limit)), Consistent, "{limit}");
    }
    assert_eq!(verdict("n", window(1e6)), Slower, "a limit out of reach excuses nothing");
    assert_eq!(
        verdict("n", |n| with_limit(10_000.0, 3.0 * n * n)),
        Slower,
        "nor one that changes nothing"
    );

    let spills = |n: f64| with_limit(65_536.0, 300.0 * n + 4.0 * (n - 65_536.0).max(0.0).powi(2));
    let report = Trial::of("n").run(spills).report;
    assert_eq!((report.verdict, report.law.as_deref()), (Some(Slower), Some("n^2")));
}

#[test]
fn a_number_in_the_code_is_climbed_past_before_a_conviction() {
    let with_hint = |hint: f64, limit: f64| {
        let steps = |n: f64| 6.0 * n.min(limit) * (n - n.min(limit) / 2.0);
        Trial::of("n").run(|n| Call { hint: Some(hint as u64), ..counted(steps(n)) })
    };
    for limit in [9000.0, 10_000.0, 16_384.0] {
        assert_eq!(with_hint(limit, limit).report.verdict, Some(Consistent), "{limit}");
    }
    let idle = with_hint(10_000.0, f64::MAX);
    assert_eq!((idle.report.verdict, &idle.asked[13..]), (Some(Slower), &[8192, 16_384][..]));
}

#[test]
fn a_panic_past_a_limit_does_not_fail_a_ladder_that_had_passed() {
    let guarded = |n: f64| match n {
        ..=100_000.0 => Call { limit: Some(100_000), ..counted(1000.0 * n) },
        _ => stopped(Status::Panicked),
    };
    let report = Trial::of("n").run(guarded).report;
    assert!(
        report.verdict == Some(Consistent)
            && report.notes[0].starts_with("n = 131,072, tried only")
    );
}

#[test]
fn a_costly_setup_does_not_end_a_ladder_before_a_late_loop_shows() {
    let pages = |n: f64| {
        let count = (n / 1000.0).ceil();
        Call { setup_hits: 3e4 * n, ..sites(&[200.0 * n, count, 2500.0 * count * (count - 1.0)]) }
    };
    assert_eq!(nested("n").run(pages).report.verdict, Some(Slower));
}

#[test]
fn sizes_between_the_rungs_convict_only_if_they_grow() {
    let odd = |cost: fn(f64) -> f64| {
        Trial::of("n").run(|n| counted(if n % 2.0 == 1.0 { cost(n) } else { 9.0 * n }))
    };
    let quadratic = odd(|n| n * n);
    assert_eq!(quadratic.report.verdict, Some(Slower));
    assert!(quadratic.sizes(|rung| rung.probe).iter().all(|size| size.is_power_of_two()));
    let padded = odd(|n| 90.0 * n);
    assert_eq!(
        (padded.report.verdict, padded.sizes(|rung| rung.probe)),
        (Some(Consistent), vec![])
    );
}

#[test]
fn the_first_call_is_judged_only_if_it_outgrows_the_second() {
    let with = |trial: Trial, first: fn(f64) -> f64| {
        let report = trial
            .run(|n| Call { first: Some(counted(first(n)).into()), ..counted(5.0 * n) })
            .report;
        (report.verdict.unwrap(), report.first_call)
    };
    assert_eq!(with(Trial::of("n"), |n| 5.0 * n + n * n), (Slower, true));
    assert_eq!(with(Trial::of("n"), |n| 5.0 * n + 1e6), (Consistent, false));
    assert_eq!(with(Trial::of("n"), |n| 20.0 * n), (Consistent, false));
    let warm = Trial::of("n").with(|settings| settings.cache_mode = CacheMode::Warm);
    assert_eq!(with(warm, |n| 5.0 * n + n * n), (Consistent, false));
}

#[test]
fn an_allocation_that_grows_beside_a_fixed_one_convicts() {
    let trial = Trial { space: Model::parse("1").ok(), ..Trial::of("n").up_to(1 << 16) };
    let with = |index: fn(f64) -> f64| {
        let sites = |n| vec![(0, n), (HEAP | 1, 1e6), (HEAP | 2, index(n))];
        trial
            .run(|n| Call { heap_bytes: Some(1e6 + index(n)), sites: sites(n), ..counted(n) })
            .report
            .verdict
    };
    assert_eq!([with(|n| n / 8.0), with(|n| n.min(9000.0))], [Some(Slower), Some(Consistent)]);
}

#[test]
fn a_heap_of_two_terms_is_given_the_law_of_the_higher_wherever_the_ladder_ends() {
    for each in [1000.0, 2000.0, 4096.0, 8000.0] {
        let trial = Trial { space: Model::parse("n").ok(), ..Trial::of("n^2").up_to(1 << 16) };
        let square = |n: f64| HEAP | if n < 8192.0 { 2 } else { 3 };
        let steps = |n: f64| 80.0 * n + n * n / 256.0;
        let report = trial.run(|n| Call {
            heap_bytes: Some(each * n + n * n / 8.0),
            sites: vec![(0, steps(n)), (HEAP | 1, each * n), (square(n), n * n / 8.0)],
            ..counted(steps(n))
        });
        let reason = report.report.reason.unwrap();
        assert!(reason.ends_with("growing as n^2"), "{each}: {reason}");
    }
}

#[test]
fn a_heap_that_grows_convicts_however_few_the_steps() {
    let trial = Trial { space: Model::parse("1").ok(), ..Trial::of("1").up_to(1 << 16) };
    let reserves = |n: f64| Call {
        heap_bytes: Some(8.0 + n),
        sites: vec![(0, 9.0), (HEAP | 1, 8.0), (HEAP | 2, n)],
        ..counted(9.0)
    };
    assert_eq!(trial.run(reserves).report.verdict, Some(Slower));
}

#[test]
fn growth_between_the_rungs_convicts_even_if_a_larger_size_panics() {
    let cost = |n: f64| match n % 2.0 == 1.0 {
        true if n > 100_000.0 => stopped(Status::Panicked),
        true => counted(9.0 * n + n * n / 200.0),
        false => counted(900.0 + 9.0 * n),
    };
    assert_eq!(Trial::of("n").up_to(1 << 19).run(cost).report.verdict, Some(Slower));
}

#[test]
fn a_pass_that_was_cut_short_of_a_limit_does_not_stand() {
    let cut = |limit| {
        let cost = |n: f64| {
            if n > 4e4 { stopped(Status::Cancelled) } else { Call { limit, ..counted(1000.0 * n) } }
        };
        Trial::of("n").run(cost).walk.got_far_enough(false)
    };
    assert_eq!([cut(None), cut(Some(100_000))], [true, false]);
}

#[test]
fn two_log_factors_are_one_too_many() {
    let cost = |n: f64| counted(n * n.log2() * (n.log2() + 3.0));
    assert_eq!((verdict("n", cost), verdict("n log n", cost)), (Slower, Consistent));
    let loose = Trial::of("n").with(|settings| settings.rules.slope_tolerance = 0.3);
    assert_eq!(loose.run(cost).report.verdict, Some(Consistent));
}

#[test]
fn a_lazy_result_that_did_none_of_its_work_is_inconclusive() {
    let lazy = |steps| Call { is_lazy: true, ..counted(steps) };
    assert_eq!((verdict("n", |_| lazy(5.0)), verdict("n", lazy)), (Inconclusive, Consistent));
}

#[test]
fn a_costly_drop_ends_the_climb_and_is_named() {
    let tried = Trial::of("n").run(|n| Call { drop_hits: n * n, ..counted(30.0 * n) });
    assert_eq!((tried.report.verdict, tried.asked.last()), (Some(Consistent), Some(&8192)));
    assert!(tried.report.notes[0].contains("dropping the result, or the input, grows as n^2"));
}

#[test]
fn smooth_growth_in_time_is_not_a_cache_even_over_a_short_range() {
    let sizes = [1000, 2000, 4000, 8000, 16_000];
    let over =
        |c: fn(f64) -> f64| Trial::of("n").listed(&sizes).run(|n| timed(n * c(n))).report.verdict;
    assert_eq!([over(|n| 1.0 + n / 2000.0), over(f64::sqrt)], [Some(Slower); 2]);
    assert_eq!(
        over(|n| [1.0, 1.3, 3.5, 4.2, 9.0][(n / 1000.0).log2() as usize]),
        Some(Inconclusive)
    );
}

#[test]
fn steps_alone_say_when_most_of_the_work_is_unseen() {
    let trial = Trial::of("n").with(|settings| settings.metric = MetricChoice::Steps);
    let report = trial.run(|n| Call { nanos: 1e4 * n, ..counted(n) }).report;
    assert_eq!((report.verdict, report.time), (Some(Consistent), None));
    assert!(
        report
            .disagreement
            .unwrap()
            .starts_with("most of the time goes on work that steps cannot see")
    );
}
