//! The estimate of growth: the power of n that a curve follows at its top, as an interval.

use super::series::DEFAULT_SLOPE_TOLERANCE;
use super::{Curve, FAR};

/// Growth counts only if it holds on each of this many doublings. A cache level or a change of
/// algorithm makes one steep step, or two.
pub const SUSTAINED_DOUBLINGS: usize = 3;

/// No estimate reaches further down than this. Lower points are mostly fixed costs.
const MOST_POINTS: usize = 14;

/// How many standard errors a change must exceed to be more than luck.
pub const SIGNIFICANT: f64 = 3.0;

/// Even the best of several timings varies by this much.
const CLOCK_NOISE: f64 = 0.02;

/// A term with this pace or less dies away within a few doublings, and no log factor has it.
const FADING_PACE: f64 = -0.25;

/// Steeper than this is not let off as a logarithm, however it bends; a square root gives 0.5.
pub const STEEPEST_LOG: f64 = 0.35;

#[derive(Debug, Clone, Copy)]
pub struct Growth {
    /// The slope at the top, as nearly as the noise allows it to be told.
    pub slope: f64,
    /// The slope over all the points that were read, and its standard error.
    pub mean: f64,
    pub error: f64,
    /// The curve has kept to at least and at most these slopes, and is not bending out of them.
    pub least: f64,
    pub most: f64,
    /// The slope that it is heading for: 0 if its rise is dying away or only a logarithm's.
    pub heading: f64,
    /// `None` unless the top of the curve is smooth, and moves one way.
    pub pace: Option<Pace>,
    /// The standard deviation of the noise in ln cost.
    pub noise: f64,
    /// Whether the curve bends down more and more, as it does on meeting a limit.
    pub is_slowing: bool,
}

/// The power of n by which the differences between the top points grow. A fixed cost or a free
/// allowance does not change it: `n^p + k` has pace p, `log n` has 0, and `1 - k/n` has -1.
#[derive(Debug, Clone, Copy)]
pub struct Pace {
    pub power: f64,
    pub error: f64,
}

impl Growth {
    pub fn of(curve: &Curve) -> Self {
        Self::to_within(curve, DEFAULT_SLOPE_TOLERANCE)
    }

    /// Reads the fewest top points that tell the slope to within this, for all the noise.
    pub fn to_within(curve: &Curve, precision: f64) -> Self {
        let fewest = SUSTAINED_DOUBLINGS + 1;
        let pooled = curve.pooled(fewest).top(MOST_POINTS);
        let mut noise = noise(&pooled);
        let mut windows = (fewest..pooled.count()).map(|count| pooled.top(count));
        let window =
            windows.find(|w| SIGNIFICANT * w.slope_error(noise) <= precision).unwrap_or(pooled);
        let (whole, is_smooth) = (window.slope(), window.count() <= fewest);

        // Fewer points may overrule the whole window, as far as they are sure of it.
        let slope =
            (2..window.count()).rev().map(|count| window.top(count)).fold(whole, |s, top| {
                let (own, margin) = (top.slope(), SIGNIFICANT * top.slope_error(noise));
                s.max(own - margin).min(own + margin)
            });
        // Counts need no pooling, and rungs just past a limit show the pace there.
        let pace = pace(if curve.is_exact { curve } else { &window }, noise).filter(|_| is_smooth);
        let mut slopes = window.local_slopes();
        let least_drop = (precision / SIGNIFICANT + 2.0 * SIGNIFICANT * noise).min(-FADING_PACE);
        let is_slowing = matches!(slopes[..], [.., a, b, c] if b - c > (a - b).max(least_drop));
        if !is_smooth {
            noise = noise.max(window.over_power(whole).deviation());
            slopes = vec![window.top(window.count().div_ceil(2).max(fewest)).slope()];
        }
        let error = window.slope_error(noise);
        slopes.extend([slope, whole - SIGNIFICANT * error, whole + SIGNIFICANT * error]);

        // A power has the same pace as slope, so a lower pace shows where the slope is going.
        let bound = pace.map_or(f64::INFINITY, |pace| pace.power + pace.error);
        let lags = bound < if slope > 0.0 { slope } else { slope + FADING_PACE };
        slopes.extend(pace.filter(|_| lags).map(|pace| pace.power.max(0.0)));
        let is_dying = bound < FADING_PACE || slope < STEEPEST_LOG;
        let heading = if is_dying { slope.min(bound.max(0.0)) } else { slope };
        let [least, most] =
            [f64::min, f64::max].map(|pick| slopes.iter().copied().fold(slope, pick));
        Self { slope, mean: whole, error, least, most, heading, pace, noise, is_slowing }
    }

    /// Whether the curve is levelling off. If it falls, it has at most a quarter left to lose, or
    /// it could as well be heading for 0.
    pub fn fades(&self) -> bool {
        self.pace.is_some_and(|pace| {
            pace.power + pace.error < FADING_PACE && pace.power < 4.0 * self.slope
        })
    }

    /// The ratio by which noise alone can set one point above another.
    pub fn spread(&self) -> f64 {
        (SIGNIFICANT * self.noise * 2f64.sqrt()).exp()
    }
}

/// Noise is read from the deepest zigzag: three bends that go up, down and up, or the reverse.
/// Luck, jitter and stairs make those, while a change of slope makes one bend and a jump two. The
/// top is not held to what was below it if it has come to rest, bends one way, or has leapt far
/// beyond that noise into something new.
fn noise(curve: &Curve) -> f64 {
    let top = curve.top(MOST_POINTS - SUSTAINED_DOUBLINGS - 1);
    let spacing = top.extent().0 / (top.count().max(2) - 1) as f64;
    let bends: Vec<_> = top.local_slopes().windows(2).map(|s| (s[1] - s[0]) * spacing).collect();
    let zigzags = bends.iter().enumerate().map(|(at, middle)| {
        let against = |side: &[f64]| side.iter().map(|b| -b * middle.signum()).fold(0.0, f64::max);
        middle.abs().min(against(&bends[..at])).min(against(&bends[at..]))
    });
    // A bend of independent noise has six times its variance.
    let usual = zigzags.fold(0.0, f64::max) / 6f64.sqrt();
    let at_most = match bends[..] {
        [.., a, b, c] => match a.abs().max(b.abs()).max(c.abs()) {
            largest if largest > FAR.ln() + 2.0 * SIGNIFICANT * usual => 0.0,
            _ if a * b > 0.0 && b * c > 0.0 => (a - 2.0 * b + c).abs() / 4.0,
            largest => largest,
        },
        _ => 0.0,
    };
    usual.min(at_most).max(if curve.is_exact { 0.0 } else { CLOCK_NOISE })
}

fn pace(curve: &Curve, noise: f64) -> Option<Pace> {
    let [.., (x0, y0), (x1, y1), (x2, y2)] = curve.points[..] else { return None };
    // Each difference, as a part of the middle cost.
    let (before, after) = (-(y0 - y1).exp_m1(), (y2 - y1).exp_m1());
    let run = (x2 - x0) / 2.0;
    let power = ((after / (x2 - x1)) / (before / (x1 - x0))).ln() / run;
    let weights = [1.0 / before - 1.0, 1.0 / before + 1.0 / after, 1.0 / after + 1.0];
    // Rounding is the least noise that there can be.
    let error = noise.max(1e-12) * weights.iter().map(|w| w * w).sum::<f64>().sqrt() / run;
    (power.is_finite() && error.is_finite()).then_some(Pace { power, error })
}
