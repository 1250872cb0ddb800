use std::time::Duration;

use super::fake::{Trial, counted, factorial, stopped, timed};
use super::*;
use crate::model::Model;
use crate::report::{Schedule, Verdict};

fn powers(from: u32, to: u32) -> Vec<u64> {
    (from..=to).map(|power| 1 << power).collect()
}

fn linear(samples: u64) -> impl FnOnce(&mut Settings) {
    move |settings| settings.schedule = ScheduleChoice::Linear { samples }
}

#[test]
fn doubling_goes_from_the_floor_to_the_ceiling() {
    let sizes = |floor, ceiling| {
        Trial::of("n").up_to(ceiling).with(|s| s.floor = floor).run(|n| timed(n + 1.0)).asked
    };
    assert_eq!(sizes(0, 8), [0, 1, 2, 4, 8]);
    assert_eq!(sizes(3, 47), [3, 6, 12, 24]);
    assert_eq!(sizes(3, 48), [3, 6, 12, 24, 48]);
    assert_eq!(sizes(5, 5), [5]);
    assert_eq!(sizes(1, 1 << 30).len(), 31);
}

#[test]
fn any_status_but_ok_ends_a_climb() {
    for status in [Status::Panicked, Status::StackOverflow, Status::OutOfRange, Status::SetupLimit]
    {
        let tried =
            Trial::of("n").full().run(|n| if n < 32.0 { timed(n) } else { stopped(status) });
        assert_eq!((tried.asked, tried.walk.ending), (powers(0, 5), EndingCause::Stopped));
        let expected =
            if status == Status::Panicked { Verdict::Failed } else { Verdict::Consistent };
        assert_eq!(tried.report.verdict, Some(expected));
    }
}

#[test]
fn auto_is_linear_from_a_fourfold_rise_in_the_doubling_factor() {
    let resolve =
        |text| schedule::resolve(&ScheduleChoice::Auto, Some(&Model::parse(text).unwrap())).kind();
    for text in ["2^n", "n!", "1.06^n", "2^(n/12)"] {
        assert_eq!(resolve(text), Schedule::Linear, "{text}");
    }
    for text in ["1", "n log n", "n^9", "1.059^n", "2^(n/12.01)"] {
        assert_eq!(resolve(text), Schedule::Doubling, "{text}");
    }
    assert_eq!(schedule::resolve(&ScheduleChoice::Auto, None), ScheduleChoice::Doubling);
}

#[test]
fn a_sweep_runs_from_the_last_ok_probe_to_seven_tenths_of_the_cap() {
    // 2^26 × 10 ns is 0.67 s.
    let tried = Trial::of("2^n").full().run(|n| timed(10.0 * n.exp2()));
    assert_eq!(tried.sizes(|rung| rung.probe), powers(0, 5));
    assert_eq!(tried.sizes(|rung| rung.part_of_verdict), (17..=26).collect::<Vec<_>>());
    assert_eq!(tried.judged(), (17..=26).collect::<Vec<_>>());
    assert_eq!(tried.report.time.unwrap().slope, None);

    let top = |nanos_at_26: f64| {
        Trial::of("2^n").full().run(|n| timed(nanos_at_26 * (n - 26.0).exp2())).judged().pop()
    };
    assert_eq!((top(0.6999e9), top(0.7001e9)), (Some(26), Some(25)));
}

#[test]
fn a_sweep_has_at_most_its_samples_and_stays_below_the_first_failure() {
    let workload = |n: f64| if n < 16.0 { timed(n.exp2()) } else { stopped(Status::StackOverflow) };
    assert_eq!(Trial::of("2^n").full().with(linear(4)).run(workload).judged(), [9, 10, 11, 12]);
    assert_eq!(Trial::of("2^n").full().run(workload).judged(), (9..=15).collect::<Vec<_>>());
    let slow_base = Trial::of("1.1^n").full().run(|n| timed(1.1f64.powf(n)));
    assert_eq!(slow_base.judged(), (129..=144).collect::<Vec<_>>());
}

#[test]
fn a_probe_that_never_fails_is_the_ladder() {
    let tried = Trial::of("2^n").up_to(16).run(|n| timed(n.exp2()));
    assert_eq!((tried.sizes(|rung| rung.probe), tried.judged()), (vec![], powers(1, 4)));
}

#[test]
fn probe_rungs_enter_no_figure() {
    let tried =
        Trial::of("2^n").full().run(|n| timed(if n <= 8.0 { 1e6 } else { 10.0 * n.exp2() }));
    let series = tried.report.time.unwrap();
    assert!((series.c_min - 10.0).abs() < 1e-6 && (series.c_max - 10.0).abs() < 1e-6);
    assert!(tried.report.auto_fit.unwrap().ranking[0].std_log_c < 1e-9);
}

#[test]
fn a_list_keeps_its_order_and_skips_sizes_above_a_capped_one() {
    let tried = Trial::of("n").listed(&[10, 5000, 9000, 300, 20]).run(|n| timed(n * 1e6));
    assert_eq!(tried.asked, [10, 5000, 300, 20]);
    assert_eq!(tried.sizes(|_| true), [10, 5000, 9000, 300, 20]);
    assert_eq!(tried.sizes(|rung| rung.status == Status::Skipped), [9000]);
    assert_eq!(tried.report.verdict, Some(Verdict::Consistent));
}

#[test]
fn a_settled_ladder_stops_at_its_first_big_rung_whatever_the_clock_says() {
    for nanos_per_step in [0.1, 1.0, 30.0] {
        let tried = Trial::of("n")
            .run(|n| fake::Call { nanos: 4.0 * n * nanos_per_step, ..counted(4.0 * n) });
        assert_eq!((tried.asked, tried.walk.ending), (powers(0, 22), EndingCause::Settled));
    }
    assert_eq!(Trial::of("n").run(timed).asked, powers(0, 24));
}

#[test]
fn a_fixed_cost_does_not_make_a_rung_big() {
    let tried = Trial::of("n").run(|n| counted(2e7 + n));
    assert!(tried.asked.len() > 25, "{:?}", tried.asked);
    assert_eq!(tried.report.verdict, Some(Verdict::Consistent));
}

#[test]
fn a_conviction_is_confirmed_on_higher_rungs() {
    let tried = Trial::of("n").run(|n| counted(n * n));
    assert_eq!((tried.asked, tried.walk.ending), (powers(0, 14), EndingCause::Costly));
    let large = Trial::of("sqrt(n)").run(|n| counted(4.0 * n));
    assert_eq!((large.asked, large.walk.ending), (powers(0, 24), EndingCause::Settled));
}

#[test]
fn a_probe_rung_far_beyond_the_cap_is_skipped_unless_the_walk_is_full() {
    let fib = |n: f64| counted(4.0 * 1.618f64.powf(n));
    let tried = Trial::of("1.618^n").run(fib);
    assert_eq!(tried.asked, [1, 2, 4, 8, 16, 32, 33, 34, 35, 36]);
    assert_eq!(tried.sizes(|rung| rung.status == Status::Skipped), [64]);
    assert!(Trial::of("1.618^n").full().run(fib).asked.contains(&64));
}

#[test]
fn too_few_rungs_are_refilled_from_just_below_the_top() {
    let tried = Trial::of("n!").run(|n| counted(10.0 * factorial(n)));
    assert_eq!(tried.judged(), [7, 9, 10, 11]);
    assert_eq!(tried.report.verdict, Some(Verdict::Consistent));

    let steep = Trial::of("n").full().run(|n| timed(100f64.powf(n)));
    assert!(steep.judged().len() >= 3, "{:?}", steep.asked);
    assert_eq!(steep.report.verdict, Some(Verdict::Slower));
}

#[test]
fn the_series_rule_alone_gets_the_schedule_and_nothing_more() {
    let trial = Trial { series_rule_only: true, ..Trial::of("n").full() };
    assert_eq!(trial.run(|n| timed(if n < 8.0 { n } else { 2e9 })).asked, [1, 2, 4, 8]);
}

#[test]
fn a_rung_killed_by_chance_is_tried_again() {
    let mut is_unlucky = true;
    let tried = Trial::of("n")
        .up_to(256)
        .run(|n| timed(if n == 64.0 && std::mem::take(&mut is_unlucky) { 2e9 } else { n }));
    assert_eq!(tried.asked, [1, 2, 4, 8, 16, 32, 64, 64, 128, 256]);
    assert_eq!(tried.report.verdict, Some(Verdict::Consistent));
}

#[test]
fn a_kill_that_was_predicted_just_ends_the_ladder() {
    let tried = Trial::of("n").full().with(|s| s.cap = Duration::from_micros(1)).run(timed);
    assert_eq!((tried.asked, tried.report.verdict), (powers(0, 10), Some(Verdict::Consistent)));
}

#[test]
fn a_ladder_with_no_model_stops_when_its_estimate_holds() {
    let tried = Trial::of("").run(|n| counted(n * n));
    assert_eq!((tried.asked, tried.report.verdict), (powers(0, 12), None));
    assert_eq!(
        Trial::of("").run(|n| counted(3.0 * factorial(n))).report.law.as_deref(),
        Some("n!")
    );
}
