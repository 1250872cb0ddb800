use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn value(text: &str, n: u64) -> f64 {
    Model::parse(text).unwrap_or_else(|e| panic!("{text}: {e:?}")).ln_at(n).exp()
}

#[test]
fn models_read_as_people_type_them() {
    let cases = [
        ("1", 1.0),
        ("n log n", 64.0),
        ("nlogn", 64.0),
        ("N Log N", 64.0),
        ("O(n log n)", 64.0),
        ("n·lg(n)", 64.0),
        ("Θ(N²)", 256.0),
        ("n*n", 256.0),
        ("n**2", 256.0),
        ("n^{2}", 256.0),
        ("n^1.585", 16f64.powf(1.585)),
        ("n log^2 n", 256.0),
        ("n log² n", 256.0),
        ("n log(n)^2", 256.0),
        ("log n^2", 8.0),
        ("n log log n", 32.0),
        ("7^log2(n)", 2401.0),
        ("1.618^n", 1.618f64.powi(16)),
        ("2ⁿ", 65536.0),
        ("n 2^n", 16.0 * 65536.0),
        ("2^(n/2)", 256.0),
        ("n^9 + n^7 log^2 n", 16f64.powi(9) + 16f64.powi(8)),
        ("n * log2(n + 1)", 16.0 * 17f64.log2()),
        ("n * Nat.log2 (n + 1)", 16.0 * 17f64.log2()),
        ("ln n", 16f64.ln()),
        ("n sqrt n", 64.0),
        ("√n", 4.0),
        ("n(n - 1)/2", 120.0),
        ("n / log n", 4.0),
        ("min(n, 10) + max(n, 3, 20)", 30.0),
        ("n!", 20_922_789_888_000.0),
        ("1e3 + 2n", 1032.0),
    ];
    for (text, expected) in cases {
        let found = value(text, 16);
        assert!((found / expected - 1.0).abs() < 1e-9, "{text} is {found}, not {expected}");
    }
}

#[test]
fn huge_values_do_not_overflow() {
    let n = 1u64 << 30;
    let ln = |text| Model::parse(text).unwrap().ln_at(n);
    assert!((ln("2^n") / (n as f64 * 2f64.ln()) - 1.0).abs() < 1e-12);
    assert!((ln("n!") / (n as f64 * ((n as f64).ln() - 1.0)) - 1.0).abs() < 1e-8);
}

#[test]
fn resting_variables_hold_their_values() {
    let model =
        |n| Model::parse_in("n k + len", &[("k", Role::Climbs), ("n", n), ("len", Role::Rests(7))]);
    assert!((model(Role::Rests(10)).unwrap().ln_at(3).exp() - 37.0).abs() < 1e-9);
    assert!((model(Role::Beside(0.5)).unwrap().ln_at(3).exp() - 13.0).abs() < 1e-9);
}

#[test]
fn errors_point_at_the_fault() {
    let cases = [
        ("n * m", "m"),
        ("linear", "linear"),
        ("n2", "2"),
        ("n^1,5", ","),
        ("n % 2", "%"),
        ("(n", ""),
        ("", ""),
        ("0", "0"),
        ("n - n^2", "n - n^2"),
        ("1.2.3", "1.2.3"),
    ];
    for (text, fault) in cases {
        assert_eq!(&text[Model::parse(text).unwrap_err().bytes], fault, "in {text}");
    }
    assert!(Model::parse(&"(".repeat(100_000)).is_err());
}

/// A model's text, with its value at 5 by plain arithmetic.
fn small_model() -> impl Strategy<Value = (String, f64)> {
    let number = (1..9u8).prop_map(|k| (k.to_string(), f64::from(k)));
    prop_oneof![Just(("n".to_owned(), 5.0)), number].prop_recursive(4, 16, 2, |inner| {
        (inner.clone(), inner, 0..6).prop_map(|((a, x), (b, y), op)| match op {
            0 => (format!("({a} + {b})"), x + y),
            1 => (format!("({a})({b})"), x * y),
            2 => (format!("(({a})/({b}))"), x / y),
            3 => (format!("sqrt({a})"), x.sqrt()),
            4 => (format!("log({a} + 2)"), (x + 2.0).log2()),
            _ => (format!("max({a}, {b})"), x.max(y)),
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn log_space_agrees_with_plain_arithmetic((text, expected) in small_model()) {
        prop_assert!((value(&text, 5) / expected - 1.0).abs() < 1e-9);
    }

    #[test]
    fn any_text_is_refused_or_finite_everywhere(text in "(n|log|sqrt|min|[0-3.²é ,()!^*/+-]){0,9}") {
        match Model::parse(&text) {
            Ok(model) => prop_assert!([0, 1, 2, 3, 1 << 30].iter().all(|&n| model.ln_at(n).is_finite())),
            Err(error) => prop_assert!(text.get(error.bytes).is_some()),
        }
    }
}
