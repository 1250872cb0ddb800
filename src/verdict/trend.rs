//! Where C is heading at the top of the ladder. Only sustained growth counts as growth.

use super::curve::Curve;
use super::window::TOP_RUNGS;
use super::{Rules, series};

/// Growth is sustained if it holds on every step of this many doublings. A cache level or a
/// change of algorithm makes one steep step, or two.
pub const SUSTAINED_DOUBLINGS: u32 = 3;

/// How many standard errors a change must exceed to be more than luck.
pub const SIGNIFICANT: f64 = 3.0;

/// The standard deviation of a change in slope over doublings, per unit of wobble: √6 / ln 2.
const BEND_PER_WOBBLE: f64 = 3.5;

/// Up to this acceleration (see [`Curve::acceleration`]) C grows like a logarithm or less. A
/// power of 0.15 gives 1.11.
pub const LOG_ACCELERATION: f64 = 1.08;

/// Steeper than this is not let off as a logarithm, however it bends; a square root gives 0.5.
pub const STEEPEST_LOG: f64 = 0.35;

/// Room around the slope of a log factor, for the lower-order terms that come with one.
const LOG_MARGIN: f64 = 1.15;

/// A falling C that is heading for more than this part of its present value is the model with a
/// fading lower-order term, not a smaller law.
const LEAST_LIMIT: f64 = 0.3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trend {
    Level,
    /// Not rising at the top, though not yet level either.
    Easing,
    Rising,
    Falling,
    /// It rose at the top, but not for long enough to tell a jump from growth.
    Unclear,
}

/// `c` is the curve of C over a window's history, of which the top `judged` points are judged.
pub fn of(c: &Curve, judged: usize, rules: &Rules) -> Trend {
    let window = c.top(judged);
    if !window.is_wide() {
        return narrow(&window, rules);
    }
    let c = c.spaced();
    let top = c.top_doublings(SUSTAINED_DOUBLINGS, series::LEAST_RUNGS);
    // Where a lone log factor is allowed, so is its slope, which at small sizes is the greater.
    let is_steepening = top.local_slopes().is_sorted() && top.last_slope() > top.log_slope();
    let log_slope = if rules.allows_log_factor() && !is_steepening {
        (LOG_MARGIN * top.log_slope()).min(STEEPEST_LOG)
    } else {
        0.0
    };
    let tolerance = rules.slope_tolerance.max(log_slope);
    let wobble = c.wobble();

    if is_sustained(&top, 1.0, tolerance, wobble) {
        let is_log = top.last_slope() < STEEPEST_LOG
            && top.acceleration().is_some_and(|a| a < LOG_ACCELERATION);
        return if is_log && rules.allows_log_factor() { Trend::Easing } else { Trend::Rising };
    }
    if is_sustained(&top, -1.0, tolerance, wobble) {
        return if top.limit().is_some_and(|limit| limit > LEAST_LIMIT) {
            Trend::Easing
        } else {
            Trend::Falling
        };
    }
    // A curve that has come to rest is not held to what it did before.
    let is_at_rest = c.top(3).local_slopes().iter().all(|slope| slope.abs() <= tolerance);
    let noise = if is_at_rest { wobble } else { wobble.max(c.stumble()) };
    let long = c.top_to_within(tolerance / SIGNIFICANT, TOP_RUNGS, noise);
    match () {
        () if long.count() > TOP_RUNGS => lucky(&long, tolerance, noise),
        () if is_at_rest => Trend::Level,
        () => smooth(&c, &window, tolerance, rules),
    }
}

/// Whether counts that were steady have begun to climb, however little so far.
pub fn has_turned_up(c: &Curve, rules: &Rules) -> bool {
    let c = c.spaced();
    let [before, last] = c.top(3).local_slopes()[..] else { return false };
    c.is_wide()
        && last > 0.0
        && last - before.max(0.0)
            > (rules.slope_tolerance / 2.0).max(SIGNIFICANT * BEND_PER_WOBBLE * c.wobble())
}

/// Whether every step goes in `direction` by more than the tolerance, and all by more than luck.
pub fn is_sustained(top: &Curve, direction: f64, tolerance: f64, wobble: f64) -> bool {
    let (run, rise) = top.extent();
    top.local_slopes().iter().all(|slope| slope * direction > tolerance)
        && rise * direction - tolerance * run > SIGNIFICANT * wobble * 2f64.sqrt()
}

fn smooth(c: &Curve, window: &Curve, tolerance: f64, rules: &Rules) -> Trend {
    let last = c.last_slope();
    if window.slope().abs() <= tolerance && last.abs() <= 2.0 * tolerance {
        return Trend::Level;
    }
    // A last step no greater than the noise floor, after level ones, is one noisy rung.
    let before = c.without_top().top(3);
    let is_blip = c.top(2).extent().1 <= rules.noise_floor.ln() && before.slope() <= tolerance;
    if last <= tolerance || is_blip { Trend::Easing } else { Trend::Unclear }
}

/// A cost that depends on luck is judged over as many rungs as it takes to see through that.
fn lucky(long: &Curve, tolerance: f64, wobble: f64) -> Trend {
    let (slope, error) = (long.slope(), long.slope_error(wobble.max(long.scatter())));
    // What holds over many rungs must also hold at the top, which is what is being judged.
    let upper = long.top(long.count().div_ceil(2).max(TOP_RUNGS - 1));
    let upper_error = upper.slope_error(wobble);
    match () {
        () if slope - SIGNIFICANT * error > tolerance && upper.slope() > tolerance => Trend::Rising,
        () if slope + SIGNIFICANT * error < -tolerance && upper.slope() < -tolerance => {
            Trend::Falling
        }
        () if upper.slope() - SIGNIFICANT * upper_error > tolerance => Trend::Unclear,
        () if slope.abs() <= tolerance => Trend::Level,
        () if slope - error <= tolerance || upper.slope() + upper_error <= tolerance => {
            Trend::Easing
        }
        () => Trend::Unclear,
    }
}

/// Over a narrow range there is only the ratio check, and one odd rung must not fail it.
fn narrow(window: &Curve, rules: &Rules) -> Trend {
    let is_flat =
        |curve: &Curve| series::judge(curve, rules).is_some_and(|series| series.within_tolerance);
    if is_flat(window) {
        return Trend::Level;
    }
    let direction = window.slope().signum();
    let mut changes: Vec<_> =
        window.0.windows(2).map(|pair| (pair[1].1 - pair[0].1) * direction).collect();
    changes.sort_by(f64::total_cmp);
    let largest = changes.pop().unwrap_or(0.0);
    // Without its largest step, the change must still be a fair part of what the check allows.
    match (
        changes.iter().sum::<f64>()
            > (largest / 2.0).max(rules.noise_floor.ln() / 2.0).min(rules.noise_floor.ln()),
        direction > 0.0,
    ) {
        (true, true) => Trend::Rising,
        (true, false) => Trend::Falling,
        (false, _) if window.top(2).extent().1 > rules.noise_floor.ln() => Trend::Unclear,
        (false, _) => Trend::Easing,
    }
}
