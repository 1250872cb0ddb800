use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::ladder::fake::{Call, Trial, counted, factorial, luck, sites, timed};

fn table(sizes: &[u64], cost: fn(f64) -> f64) -> AutoFit {
    Trial::of("").listed(sizes).run(|n| timed(cost(n))).report.auto_fit.unwrap()
}

fn suggestion(trial: Trial, workload: impl FnMut(f64) -> Call) -> String {
    trial.run(workload).report.auto_fit.unwrap().suggestion.unwrap_or_default()
}

#[test]
fn six_models_are_ranked_by_the_population_deviation_of_ln_c() {
    let fit = table(&[2, 4, 8], |n| 5.0 * n * n);
    let models: Vec<_> = fit.ranking.iter().map(|score| score.model.as_str()).collect();
    // `n` and `n^3` tie.
    assert_eq!([&models[..2], &models[4..]].concat(), ["n^2", "n * log2(n + 1)", "2^n", "1"]);
    // Against n, ln C is ln 5 + (1, 2, 3) ln 2.
    let one_power = 2f64.ln() * (2f64 / 3.0).sqrt();
    for (row, expected) in [(0, 0.0), (2, one_power), (3, one_power), (5, 2.0 * one_power)] {
        assert!((fit.ranking[row].std_log_c - expected).abs() < 1e-12);
    }
    assert!(fit.decisive && fit.warning.is_none() && fit.suggestion_reason.is_none());
}

#[test]
fn decisive_needs_three_rungs_and_a_clear_second() {
    assert!(is_decisive(0.25, 0.375) && !is_decisive(0.25, 0.3749));
    assert!(is_decisive(0.0, 0.01) && !is_decisive(0.0, 0.0099));
    let two = table(&[4, 400], |n| n);
    assert!(!two.decisive && two.ranking.len() == 6 && two.suggestion.is_none());
    assert!(
        table(&[4, 16, 64, 256], |n| n.powf(2.5)).inconclusive.unwrap().contains("about equally")
    );
}

#[test]
fn a_best_score_above_one_warns_that_nothing_fits() {
    // Two values ±s about their mean have a deviation of s.
    let zigzag = |spread: f64| {
        Trial::of("")
            .listed(&[1000, 1001, 1002, 1003])
            .run(|n| timed((spread * if [1000.0, 1003.0].contains(&n) { 1.0 } else { -1.0 }).exp()))
            .report
            .auto_fit
            .unwrap()
    };
    assert!(zigzag(0.999).warning.is_none() && zigzag(1.001).warning.is_some());
    assert_eq!(zigzag(1.001).suggestion, None);
}

#[test]
fn only_the_judged_rungs_are_ranked() {
    let fit = Trial::of("n")
        .up_to(4096)
        .run(|n| timed(if n < 256.0 { 1e6 } else { n }))
        .report
        .auto_fit
        .unwrap();
    assert!(fit.ranking[0].model == "n" && fit.ranking[0].std_log_c < 1e-12);
}

#[test]
fn laws_are_named_through_their_lower_order_terms() {
    type Cost = fn(f64) -> f64;
    let cases: [(&str, Cost); 18] = [
        ("1", |_| 40.0),
        ("log2(n + 1)", |n| 3.0 * n.log2() + 10.0),
        ("log2(n + 1)^2", |n| 3.0 * n.log2().powi(2)),
        ("sqrt(n)", |n| 4.0 * n.sqrt() + 30.0),
        ("n", |n| 5.0 * n + 1e5),
        ("n", |n| if n < 1e5 { n } else { 30.0 * n }),
        ("n", |n| 5.0 * (n - 20.0 * n.sqrt()).max(1.0)),
        ("n * log2(n + 1)", |n| n * (n / 256.0).log2().max(1.0)),
        ("n^1.5", |n| n.powf(1.5) + 3.0 * n),
        ("n^1.585", |n| 9.0 * n.powf(3f64.log2()) - 8.0 * n),
        ("n^1.8", |n| n.powf(1.8)),
        ("n^2 * log2(n + 1)", |n| n * n * n.log2()),
        ("n^2.807", |n| 7.0 * n.powf(7f64.log2()) - 6.0 * n * n),
        ("n^4", |n| n * (n - 1.0) * (n - 2.0) * (n - 3.0).abs() / 8.0),
        ("1.618^n", |n| 3.0 * 1.618_034f64.powf(n) + 9.0),
        ("1.839^n", |n| 9.0 * 1.839_287f64.powf(n)),
        ("n * 2^n", |n| n * n.exp2()),
        ("n!", |n| 5.0 * factorial(n)),
    ];
    for (law, cost) in cases {
        assert_eq!(suggestion(Trial::of(""), |n| counted(cost(n))), law, "undeclared");
        assert_eq!(suggestion(Trial::of(law), |n| counted(cost(n))), law, "declared");
    }
}

#[test]
fn the_fastest_growing_loop_names_the_law_and_a_busier_branch_does_not() {
    let trial = || Trial { edges: vec![(0, 0), (0, 1), (1, 2), (2, 2), (0, 3)], ..Trial::of("n") };
    let fit = trial().run(|n| sites(&[300.0 * n, n, n * n.log2()])).report.auto_fit.unwrap();
    assert_eq!(
        (fit.ranking[0].model.as_str(), fit.suggestion.as_deref()),
        ("n", Some("n * log2(n + 1)"))
    );
    assert!(fit.suggestion_reason.unwrap().contains("fastest-growing"));
    assert_eq!(suggestion(trial(), |n| sites(&[4.0 * n, 0.0, 0.0, n * n / 5e7])), "n");
}

#[test]
fn luck_rarely_changes_the_law() {
    let named =
        |seed| suggestion(Trial::of("n"), |n| counted(10.0 * n * (1.0 - 0.6 * luck(seed, n))));
    let right = (0..100).filter(|&seed| named(seed) == "n").count();
    assert!(right >= 90, "{right}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn each_standard_model_wins_on_its_own_curve(index in 0..5usize, scale in 0.01..1e3f64, seed: u64) {
        let model = MODELS[index].model();
        let cost = |n: f64| timed(scale * model.ln_at(n as u64).exp() * (1.0 + 0.03 * luck(seed, n)));
        let fit = Trial::of("").listed(&[4, 8, 16, 32, 64]).run(cost).report.auto_fit.unwrap();
        prop_assert!(fit.decisive && fit.ranking[0].model == model.text());
    }

    #[test]
    fn a_pasted_suggestion_is_consistent(power in 0.0..4.0f64, base in 1.2..4.0f64, explodes: bool, scale in 2.0..100.0f64) {
        let cost = |n: f64| counted(scale * if explodes { base.powf(n) } else { n.powf(power) });
        let law = suggestion(Trial::of(""), cost);
        prop_assert_eq!(Trial::of(&law).run(cost).report.verdict, Some(crate::report::Verdict::Consistent), "{}", law);
    }
}
