//! The series rule: whether C, the cost over the model, is flat across the judged rungs.

use super::Rules;
use super::curve::Curve;
use crate::report::Series;

/// Two points always lie on a line.
pub const LEAST_RUNGS: usize = 3;

/// How many of `count` rungs a warm-up fraction drops.
pub fn trimmed(count: usize, fraction: f64) -> usize {
    ((count as f64 * fraction).floor() as usize).min(count.saturating_sub(LEAST_RUNGS))
}

/// `c` is the curve of C over the rungs that are left after trimming.
pub fn judge(c: &Curve, rules: &Rules) -> Option<Series> {
    if c.count() < LEAST_RUNGS {
        return None;
    }
    let ln_c = || c.0.iter().map(|point| point.1);
    let (ln_min, ln_max) = (ln_c().reduce(f64::min)?, ln_c().reduce(f64::max)?);
    let slope = c.is_wide().then(|| c.slope());
    // Logarithms round, and a series that is exactly on the boundary is within it.
    let at_most = |value: f64, bound: f64| value <= bound + 1e-12;
    let within_tolerance = match slope {
        Some(slope) => at_most(slope.abs(), rules.slope_tolerance),
        None => at_most(
            ln_max - ln_min,
            rules.noise_floor.ln().max(rules.slope_tolerance * c.extent().0),
        ),
    };
    Some(Series {
        within_tolerance,
        slope,
        c_min: ln_min.exp().min(f64::MAX),
        c_max: ln_max.exp().min(f64::MAX),
    })
}
