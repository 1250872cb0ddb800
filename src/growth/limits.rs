//! Limits, seen from far below them: a comparison whose two sides draw steadily closer.

/// No default ladder climbs past this, unless it costs next to nothing.
const LARGEST_LIMIT: f64 = (1 << 24) as f64;

/// The last size at which a comparison goes the way it does now. `gaps` holds the closest that its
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
    (agree && later <= LARGEST_LIMIT).then(|| later.round() as u64 - 1)
}
