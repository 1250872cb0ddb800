//! The series rule: whether C, the cost over the model, is flat across the judged rungs.

use super::Curve;
use crate::report::Series;

/// Two points always lie on a line.
pub const LEAST_RUNGS: usize = 3;

/// Admits a log factor, which adds 0.05 to 0.15 at the usual sizes, and no power worth the name.
pub const DEFAULT_SLOPE_TOLERANCE: f64 = 0.15;

/// Single calls near the cap spread by 15 to 25%.
const DEFAULT_NOISE_FLOOR: f64 = 1.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rules {
    pub slope_tolerance: f64,
    pub noise_floor: f64,
    pub warmup_fraction: Option<f64>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            slope_tolerance: DEFAULT_SLOPE_TOLERANCE,
            noise_floor: DEFAULT_NOISE_FLOOR,
            warmup_fraction: None,
        }
    }
}

/// How many of `count` rungs a warm-up fraction drops.
pub fn trimmed(count: usize, fraction: f64) -> usize {
    ((count as f64 * fraction).floor() as usize).min(count.saturating_sub(LEAST_RUNGS))
}

/// `c` is the curve of C over the rungs that are left after trimming.
pub fn judge(c: &Curve, rules: &Rules) -> Option<Series> {
    let ln_c = || c.points.iter().map(|point| point.1).filter(|_| c.count() >= LEAST_RUNGS);
    let (ln_min, ln_max) = (ln_c().reduce(f64::min)?, ln_c().reduce(f64::max)?);
    let slope = c.is_wide().then(|| c.slope());
    let narrow_bound = rules.noise_floor.ln().max(rules.slope_tolerance * c.extent().0);
    let (value, bound) =
        slope.map_or((ln_max - ln_min, narrow_bound), |slope| (slope.abs(), rules.slope_tolerance));
    let [c_min, c_max] = [ln_min, ln_max].map(|ln| ln.exp().min(f64::MAX));
    // Logarithms round, and a series that is exactly on the boundary is within it.
    Some(Series { within_tolerance: value <= bound + 1e-12, slope, c_min, c_max })
}
