mod evidence;
mod loops;
mod series_rule;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::ladder::fake::{Call, Trial, counted, luck, sites, stopped, timed};
use Verdict::{Consistent, Faster, Inconclusive, Slower};

fn verdict(model: &str, workload: impl FnMut(f64) -> Call) -> Verdict {
    Trial::of(model).run(workload).report.verdict.unwrap()
}

/// Site 0 is an outer loop, 1 leads from it into the loop 2, and 3 is a branch in the outer loop.
fn nested(model: &str) -> Trial {
    Trial {
        edges: vec![(0, 0), (0, 1), (1, 2), (2, 2), (2, 0), (0, 3), (3, 0)],
        ..Trial::of(model)
    }
}

#[test]
fn the_model_is_an_upper_bound() {
    assert_eq!(verdict("n^2", |n| counted(n * n + 1000.0 * n)), Consistent);
    assert_eq!(verdict("n", |n| counted(n.powf(1.5))), Slower);
    assert_eq!(verdict("n", |n| counted(n.powf(1.25))), Slower);
    assert_eq!(verdict("1.618^n", |n| counted(n.exp2())), Slower);
    assert_eq!(verdict("2^n", |n| counted(1.618f64.powf(n))), Faster);
    assert_eq!(verdict("2^n", counted), Faster);
    let report = Trial::of("n^2").run(counted).report;
    assert!(
        report.verdict == Some(Faster) && report.reason.unwrap().ends_with("a tighter model is n")
    );
}

#[test]
fn the_terms_of_a_sum_may_have_any_constants() {
    for weight in [1e-3, 1.0, 300.0] {
        assert_eq!(verdict("1e6 + n", |n| counted(1e6 + weight * n)), Consistent, "{weight}");
        assert_eq!(
            verdict("(1e6 + n) log n", |n| counted((1e6 + weight * n) * n.log2())),
            Consistent,
            "{weight}"
        );
    }
    assert_eq!(verdict("1e6 + n", |n| counted(1e6 + n * n)), Slower);
    assert_eq!(verdict("n + n^2", counted), Faster);
}

#[test]
fn a_lone_log_factor_passes_with_a_note_unless_the_tolerance_is_tight() {
    let report = Trial::of("n").run(|n| counted(n * n.log2())).report;
    assert_eq!(report.verdict, Some(Consistent));
    assert!(report.notes.iter().any(|note| note.contains("n * log2(n + 1), a log factor more")));
    assert_eq!(verdict("n^3", |n| counted(n.powi(3) * n.log2())), Consistent);
    assert_eq!(verdict("n", |n| counted(n * (n / 4096.0).log2().max(1.0))), Consistent);
    let tight = Trial::of("n").with(|settings| settings.rules.slope_tolerance = 0.02);
    assert_eq!(tight.run(|n| counted(n * n.log2())).report.verdict, Some(Slower));
    assert_eq!(tight.run(counted).report.verdict, Some(Consistent));
}

#[test]
fn timings_that_follow_their_model_are_not_said_to_lack_its_log_factor() {
    let report = Trial::of("n log n").run(|n| timed(10.0 * n * (n + 1.0).log2())).report;
    assert_eq!((report.verdict, report.notes), (Some(Consistent), vec![]));
}

#[test]
fn a_jump_after_which_c_is_flat_is_not_growth_wherever_it_comes() {
    for (power, factor) in (4..27).flat_map(|power| [2.0, 5.0, 30.0].map(|factor| (power, factor)))
    {
        let threshold = 1.3 * f64::from(1 << power);
        assert_eq!(
            verdict("n", |n| counted(if n < threshold { n } else { factor * n })),
            Consistent,
            "{factor} at 2^{power}"
        );
    }
}

#[test]
fn one_noisy_rung_is_not_growth() {
    for noisy in [256.0, 512.0, 1024.0, 2048.0, 4096.0] {
        let report =
            Trial::of("n").up_to(4096).run(|n| timed(if n == noisy { 3.0 * n } else { n })).report;
        assert_eq!(
            report.verdict,
            Some(if noisy == 4096.0 { Inconclusive } else { Consistent }),
            "{noisy}"
        );
    }
}

#[test]
fn one_noisy_rung_does_not_acquit_either() {
    let report = Trial::of("n")
        .up_to(4096)
        .run(|n| timed(n * n * if n == 2048.0 { 2.0 } else { 1.0 }))
        .report;
    assert_eq!(report.verdict, Some(Inconclusive));
}

#[test]
fn quadratic_up_to_a_limit_is_linear() {
    for limit in [100.0, 1000.0, 4096.0, 8000.0] {
        assert_eq!(verdict("n", |n| counted(2.0 * n * n.min(limit))), Consistent, "{limit}");
    }
}

#[test]
fn stairs_are_judged_by_their_overall_slope() {
    for base in [3f64, 4.0, 10.0] {
        let padded = |n: f64| counted(base.powf((n.ln() / base.ln() - 1e-9).ceil()));
        assert_eq!(
            (verdict("n", padded), verdict("sqrt(n)", padded)),
            (Consistent, Slower),
            "{base}"
        );
    }
}

#[test]
fn luck_neither_convicts_nor_acquits() {
    let tally = |model, spread: f64, wanted| {
        let lucky = |seed| verdict(model, |n| counted(10.0 * n * (1.0 - spread * luck(seed, n))));
        (0..300).filter(|&seed| lucky(seed) == wanted).count()
    };
    for spread in [0.3, 0.7, 0.98] {
        assert_eq!(tally("n", spread, Slower), 0, "{spread}");
        assert!(
            tally("n", spread, Consistent) >= 285,
            "{spread}: {}",
            tally("n", spread, Consistent)
        );
        assert!(tally("1", spread, Slower) >= 285, "{spread}: {}", tally("1", spread, Slower));
    }
    assert!(tally("sqrt(n)", 0.7, Slower) >= 285, "{}", tally("sqrt(n)", 0.7, Slower));
}

#[test]
fn a_rung_that_meets_a_limit_far_too_soon_is_evidence() {
    let tried = Trial::of("n").run(|n| counted(if n < 1000.0 { n } else { f64::INFINITY }));
    assert_eq!((tried.report.verdict, tried.report.decided_by), (Some(Slower), Some(Metric::Time)));
    assert_eq!(tried.asked[10..14], [1024, 1024, 768, 896]);

    let hog = |n| {
        if n < 64.0 {
            Call { heap_bytes: Some(n), ..counted(n) }
        } else {
            stopped(Status::MemoryLimit)
        }
    };
    assert_eq!(Trial::of("n").run(hog).report.decided_by, Some(Metric::Space));
    assert_eq!(verdict("n", hog), Slower);
}

#[test]
fn far_less_means_a_twentieth() {
    let at = |predicted: f64| {
        Trial::of("n")
            .listed(&[10, 20, 40, 100])
            .run(|n| timed(if n < 100.0 { predicted * n / 100.0 } else { 2e9 }))
    };
    assert_eq!(
        (at(0.0499e9).report.verdict, at(0.0501e9).report.verdict),
        (Some(Slower), Some(Consistent))
    );
}

#[test]
fn sizes_in_between_acquit_a_jump_that_the_cap_cut_off() {
    let jump = |n: f64| counted(if n <= 1024.0 { 1e4 * n } else { 1.05e6 * n });
    assert_eq!(Trial::of("n").full().run(jump).report.verdict, Some(Consistent));
    let cliff = |n: f64| counted(1e4 * n + 1e4 * (n - 1024.0).max(0.0).powi(2));
    assert_eq!(Trial::of("n").full().run(cliff).report.verdict, Some(Slower));
}

#[test]
fn a_narrow_ladder_whose_model_barely_grows_proves_nothing() {
    let at = |model| Trial::of(model).listed(&[100, 150, 200]).run(|n| counted(n * n)).report;
    assert_eq!((at("n^2").verdict, at("n^1.99").verdict), (Some(Consistent), Some(Inconclusive)));
    assert!(at("n").advice.unwrap().contains("param-schedule"));
}

#[test]
fn time_alone_does_not_convict_what_caches_could_explain() {
    let with_memory =
        |nanos: f64, n: f64| Call { resident_bytes: Some(8 * n as u64), ..timed(nanos) };
    let latency = |n: f64| {
        [(16.0, 2.0), (17.0, 3.0), (18.0, 7.0), (19.0, 11.0), (20.0, 30.0)]
            .iter()
            .find(|(top, _)| n.log2() <= *top)
            .map_or(45.0, |level| level.1)
    };
    let chase = Trial::of("n").up_to(1 << 21).run(|n| with_memory(n * latency(n), n)).report;
    assert!(chase.verdict == Some(Inconclusive) && chase.reason.unwrap().contains("caches"));
    assert_eq!(verdict("n", |n| with_memory(n * latency(n), n)), Consistent);
    let virtualised = [1.5, 2.9, 3.5, 3.9, 7.9, 12.7, 15.4, 24.0, 123.0, 152.0, 194.0];
    let worst = |n: f64| with_memory(n * virtualised[(n.log2() - 12.0).max(0.0) as usize], n);
    assert_eq!(Trial::of("n").up_to(1 << 22).run(worst).report.verdict, Some(Inconclusive));
    assert_eq!(verdict("n", |n| with_memory(50.0 + n * n / 8.0, n)), Slower);
    assert_eq!(verdict("n", |n| with_memory(n.powf(1.5), n)), Slower);
    let drifting = |n: f64| n.exp2() * 1.3f64.powf((n - 16.0).max(0.0));
    assert_eq!(verdict("2^n", |n| with_memory(drifting(n), n.exp2())), Inconclusive);
    assert_eq!(verdict("2^n", |n| with_memory(drifting(n), n)), Slower);
}

#[test]
fn steps_decide_until_time_per_step_passes_a_cache_miss() {
    let with = |nanos_per_step: fn(f64) -> f64| {
        Trial::of("n")
            .up_to(1 << 20)
            .run(|n| Call { nanos: n * nanos_per_step(n), ..counted(n) })
            .report
    };
    let cached = with(|n| 2.0 + n / 6000.0);
    assert_eq!((cached.verdict, cached.decided_by), (Some(Consistent), Some(Metric::Steps)));
    assert!(cached.disagreement.unwrap().starts_with("steps decided"));
    let unseen = with(|n| 2.0 + n / 4000.0);
    assert_eq!((unseen.verdict, unseen.decided_by), (Some(Slower), Some(Metric::Time)));
    assert!(unseen.disagreement.unwrap().starts_with("time decided"));
    // With much data, it matters whether steps were too slow while there was still little.
    let far = |nanos_per_step: fn(f64) -> f64| {
        let call = |n: f64| Call {
            nanos: n * nanos_per_step(n),
            heap_bytes: Some(32.0 * n),
            ..counted(n)
        };
        Trial::of("n").up_to(1 << 18).run(call).report
    };
    assert_eq!(far(|n| 10.0 + n / 500.0).decided_by, Some(Metric::Steps));
    assert_eq!(far(|n| 10.0 + n / 100.0).verdict, Some(Slower));
    assert_eq!(with(|_| 900.0).decided_by, Some(Metric::Steps));
    assert_eq!(verdict("n", |n| Call { nanos: n, ..counted(9.0) }), Consistent);
}

#[test]
fn an_exponential_that_depends_on_parity_is_still_held_to_its_model() {
    let cost = |n: f64| sites(&[1.0, 1.0, (n / 2.0).floor().exp2()]);
    assert_eq!(nested("2^(n/2)").run(cost).report.verdict, Some(Consistent));
    assert_eq!(nested("2^(n/2) / sqrt(n)").run(cost).report.verdict, Some(Slower));
}

#[test]
fn space_is_judged_when_it_is_declared() {
    let trial = Trial { space: Model::parse("n").ok(), ..Trial::of("n^2") };
    let with = |heap: fn(f64) -> f64| {
        trial.run(|n| Call { heap_bytes: Some(heap(n)), ..counted(n * n) }).report
    };
    assert_eq!(
        (with(|n| n * n).verdict, with(|n| n * n).decided_by),
        (Some(Slower), Some(Metric::Space))
    );
    assert_eq!((with(|_| 0.0).verdict, with(|n| n).verdict), (Some(Consistent), Some(Consistent)));
    assert_eq!(trial.run(|n| counted(n * n)).report.verdict, Some(Inconclusive));
}

#[test]
fn sizes_at_which_another_variable_runs_out_are_not_judged() {
    let search = |k: f64| counted(10.0 + 3.0 * k * (1001.0 - k).max(0.0));
    let with = |model| Trial { resting: vec![1000], ..Trial::of(model) }.run(search);
    assert_eq!(with("n").judged(), [8, 16, 32, 64, 128]);
    assert_eq!(
        (with("n").report.verdict, with("1").report.verdict),
        (Some(Consistent), Some(Slower))
    );
}

#[test]
fn more_sizes_make_noisy_timings_more_telling() {
    let sizes: Vec<_> = (2..=2000).collect();
    for seed in 0..5 {
        let noisy = |n: f64| timed(n * n * (0.74 + 0.52 * luck(seed, n)));
        let verdicts =
            ["n", "n^2"].map(|model| Trial::of(model).listed(&sizes).run(noisy).report.verdict);
        assert_eq!(verdicts, [Some(Slower), Some(Consistent)], "{seed}");
    }
}

#[test]
fn a_constant_factor_changes_no_verdict() {
    for scale in (0..40).map(|step| 1e3 * 1.1f64.powi(step)) {
        let at = |power| {
            Trial::of("n").up_to(256).run(|n| counted(scale * n.powf(power))).report.verdict
        };
        assert_eq!([at(1.18), at(1.14)], [Some(Slower), Some(Consistent)], "{scale}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

    #[test]
    fn a_true_power_is_consistent_and_an_understated_one_slower(
        power in 0.6..3.5f64, scale in 1.0..200.0f64, lower in 0.0..4.0f64, fixed in 0.0..1e4f64,
    ) {
        let cost = |n: f64| counted(scale * (n.powf(power) + lower * n.powf(power - 1.0)) + fixed);
        prop_assert_eq!(verdict(&format!("n^{power}"), cost), Consistent);
        prop_assert_eq!(verdict(&format!("n^{power} / sqrt(n)"), cost), Slower);
    }

    #[test]
    fn no_timings_make_the_walk_or_the_verdict_panic(seed: u64, model in "1|n|n\\^3|2\\^n|n!|", full: bool) {
        let trial = Trial::of(&model).with(|settings| settings.full = full);
        let report = trial.run(|n| timed((22.0 * luck(seed, n)).exp())).report;
        prop_assert!(report.rungs.len() < 70);
        prop_assert_eq!(serde_json::from_str::<crate::report::LadderReport>(&serde_json::to_string(&report).unwrap()).unwrap(), report);
    }
}
