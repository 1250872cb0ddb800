//! The series rule, and the rungs that it is given.

use super::*;

/// The series rule alone, on these values of C.
fn series_rule(points: &[(u64, f64)], fraction: f64) -> crate::ladder::fake::Tried {
    let sizes: Vec<_> = points.iter().map(|point| point.0).collect();
    let trial = Trial::of("1")
        .listed(&sizes)
        .with(|settings| settings.rules.warmup_fraction = Some(fraction));
    Trial { series_rule_only: true, ..trial }
        .run(|n| timed(points.iter().find(|point| point.0 as f64 == n).unwrap().1))
}

#[test]
fn sizes_below_two_are_left_out_and_three_rungs_are_needed() {
    let tried = series_rule(&[(0, 1.0), (1, 1.0), (2, 1.0), (4, 1.0)], 0.0);
    assert_eq!((tried.report.time, tried.report.verdict), (None, Some(Inconclusive)));
    assert_eq!(tried.sizes(|rung| rung.part_of_verdict), [2, 4]);
    assert_eq!(
        series_rule(&[(1, 99.0), (2, 1.0), (4, 1.0), (8, 1.0)], 0.0).report.verdict,
        Some(Consistent)
    );
}

#[test]
fn the_warm_up_fraction_is_floored_and_leaves_three() {
    let cases = [
        (4, 0.2, 0),
        (5, 0.2, 1),
        (9, 0.2, 1),
        (10, 0.2, 2),
        (5, 0.9, 2),
        (3, 1.0, 0),
        (2, 0.5, 0),
    ];
    for (count, fraction, trimmed) in cases {
        assert_eq!(series::trimmed(count, fraction), trimmed, "{count} × {fraction}");
    }
    let tried = series_rule(&[(2, 50.0), (4, 2.0), (8, 3.0), (16, 2.0), (32, 2.0)], 0.2);
    assert_eq!(tried.sizes(|rung| rung.trimmed), [2]);
    let series = tried.report.time.unwrap();
    assert!((series.c_min - 2.0).abs() < 1e-12 && (series.c_max - 3.0).abs() < 1e-12);
}

#[test]
fn without_a_fraction_the_top_five_rungs_are_judged() {
    assert_eq!(Trial::of("n").up_to(1024).run(timed).judged(), [64, 128, 256, 512, 1024]);
    let dense: Vec<_> = (1..=40).map(|step| step * 10).collect();
    assert_eq!(Trial::of("n").listed(&dense).run(timed).judged(), dense[1..]);
}

#[test]
fn the_slope_is_within_tolerance_up_to_and_including_it() {
    let power = |slope: f64| {
        series_rule(&[4, 16, 64, 256].map(|n| (n, (n as f64).powf(slope))), 0.0).report
    };
    for (slope, expected) in
        [(0.15, Consistent), (-0.15, Consistent), (0.1501, Slower), (-0.1501, Faster)]
    {
        assert_eq!(power(slope).verdict, Some(expected), "{slope}");
        assert!((power(slope).time.unwrap().slope.unwrap() - slope).abs() < 1e-12);
    }
}

#[test]
fn a_range_under_e_has_no_slope_and_is_held_to_the_noise_floor() {
    let series =
        |top, c| series_rule(&[(100, 1.0), (150, 1.0), (top, c)], 0.0).report.time.unwrap();
    assert_eq!((series(271, 1.0).slope, series(272, 1.0).slope), (None, Some(0.0)));
    assert!(series(200, 1.5).within_tolerance && !series(200, 1.5001).within_tolerance);
    assert!(series(200, 1.0 / 1.5).within_tolerance && !series(200, 0.666).within_tolerance);

    // With a tolerance of 1, exp(1 × ln 2) is above the floor.
    let loose = Rules { slope_tolerance: 1.0, ..Rules::default() };
    let ratio = |c: f64| {
        series::judge(
            &Curve { points: vec![(0.0, 0.0), (0.5, 0.0), (2f64.ln(), c.ln())], is_exact: false },
            &loose,
        )
        .unwrap()
    };
    assert!(ratio(2.0).within_tolerance && !ratio(2.001).within_tolerance);
}
