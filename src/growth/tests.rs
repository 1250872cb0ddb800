use super::limits::foresee;
use super::*;

#[test]
fn only_a_gap_that_closes_steadily_is_a_limit() {
    let of = |gap: fn(u64) -> u64| foresee(256, [32, 64, 128, 256].map(gap));
    assert_eq!(of(|n| 10_001 - n), Some(10_000));
    assert_eq!(of(|n| 5_000_000 - 5 * n * n), Some(999));
    assert_eq!(of(|n| 4096 - n / 16), Some(65_535));
    for never in [|_| 7, |n| n, |n| 100_000 / n, |n| u64::from(u32::MAX) - n, |n| 9000 - n % 100] {
        assert_eq!(of(never), None);
    }
}

fn estimate(cost: fn(f64) -> f64) -> Growth {
    Growth::of(&Curve::new((4..16).map(|power| (1 << power, cost(f64::from(1 << power)))), true))
}

#[test]
fn the_interval_of_a_power_is_its_exponent() {
    let growth = estimate(|n| 7.0 * n.powf(1.3));
    assert!(
        [growth.least, growth.heading, growth.most].iter().all(|slope| (slope - 1.3).abs() < 1e-9)
    );
}

#[test]
fn the_pace_sees_through_a_fixed_cost_and_a_free_allowance() {
    type Cost = fn(f64) -> f64;
    for (cost, power) in
        [(|n| 1e7 + n * n, 2.0), (|n| n - 15.0, 1.0), (f64::log2, 0.0)] as [(Cost, f64); 3]
    {
        assert!((estimate(cost).pace.unwrap().power - power).abs() < 1e-6, "{power}");
    }
}

#[test]
fn a_jump_widens_the_interval_and_does_not_move_the_heading() {
    let growth = estimate(|n| if n < 1e4 { 1.0 } else { 8.0 });
    assert!(
        growth.least.abs() < 1e-9
            && growth.heading.abs() < 1e-9
            && (growth.most - 3.0).abs() < 1e-9
    );
}

#[test]
fn work_that_starts_late_does_not_follow_a_steep_law() {
    let follows = |cost: fn(f64) -> f64| {
        let curve =
            Curve::new((8..14).map(|power| (1 << power, cost(f64::from(1 << power)))), true);
        naming::follows_cleanly(&curve, &crate::model::Law::power(3.0, 0))
    };
    assert!(follows(|n| n * n * n));
    assert!(!follows(|n| (n - 250.0).powi(2)));
}
