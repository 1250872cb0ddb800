//! Limits, seen from far below them: a comparison whose two sides draw steadily closer.

/// No default ladder climbs past this, unless it costs next to nothing.
const LARGEST_LIMIT: f64 = (1 << 24) as f64;

/// The size at which a comparison will first go the other way. `gaps` holds the closest that its
/// sides came at four doubling sizes, of which `size` is the last. The lower and the upper three
/// each give an answer, and chance seldom makes the two agree.
pub fn foresee(size: u64, gaps: [u64; 4]) -> Option<u64> {
    let [a, b, c, d] = gaps.map(|gap| gap as f64);
    let meeting = |size: f64, [first, middle, last]: [f64; 3]| {
        // The side that moves grows as a power of n, and so does what it gains on each doubling.
        let (gain, ratio) = (middle - last, (middle - last) / (first - middle));
        let moved = gain * ratio / (ratio - 1.0);
        (gain > 0.0 && ratio > 1.0).then(|| size * (1.0 + last / moved).powf(1.0 / ratio.log2()))
    };
    let size = size as f64;
    let (earlier, later) = (meeting(size / 2.0, [a, b, c])?, meeting(size, [b, c, d])?);
    let agree = (later / earlier).ln().abs() < super::series::DEFAULT_SLOPE_TOLERANCE;
    (agree && later <= LARGEST_LIMIT).then(|| later.round() as u64)
}

#[cfg(test)]
#[test]
fn only_a_gap_that_closes_steadily_is_a_limit() {
    let of = |gap: fn(u64) -> u64| foresee(256, [32, 64, 128, 256].map(gap));
    assert_eq!(of(|n| 10_001 - n), Some(10_001));
    assert_eq!(of(|n| 5_000_000 - 5 * n * n), Some(1000));
    assert_eq!(of(|n| 4096 - n / 16), Some(65_536));
    for never in [|_| 7, |n| n, |n| 100_000 / n, |n| u64::from(u32::MAX) - n, |n| 9000 - n % 100] {
        assert_eq!(of(never), None);
    }
}
