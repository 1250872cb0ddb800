//! Growth too sudden to be sustained: a leap at the very top, or a rung that met a limit far
//! sooner than it should have.

use std::f64::consts::SQRT_2;

use super::curve::Curve;
use super::trend::SIGNIFICANT;
use super::window::Window;
use super::{Claim, Finding};
use crate::measurement::Measurement;
use crate::model::Model;
use crate::report::{Metric, Rung, Status};

/// A cost this many times what the rungs below predict is beyond any cache or noisy neighbour.
const FAR: f64 = 20.0;

/// A rung whose C is this many times the base's has made the leap.
const LEAPT: f64 = 4.0;

/// The rungs from half the top's size upwards.
struct Leap {
    /// By how much C grew across them.
    factor: f64,
    /// Whether it still grows after the leap; `None` with only one rung there.
    goes_on: Option<bool>,
}

fn leap(c: &Curve, metric: Metric, claim: &Claim) -> Leap {
    let near = c.top_doublings(1, 2);
    let after = near
        .top(near.0.iter().rev().take_while(|point| point.1 - near.0[0].1 >= LEAPT.ln()).count());
    let (run, rise) = after.extent();
    let noise = if metric == Metric::Time { claim.rules.noise_floor.ln() } else { 0.0 };
    let goes_on =
        (after.count() >= 2).then(|| rise > noise.max(2.0 * claim.rules.slope_tolerance * run));
    Leap { factor: near.extent().1.exp(), goes_on }
}

/// A leap on the top rungs. It is growth only if C goes on rising after it.
pub fn at_top(c: &Curve, metric: Metric, claim: &Claim) -> Option<Finding> {
    let leap = leap(c, metric, claim);
    // A cost that depends on luck leaps all the time.
    if !c.is_wide() || leap.factor.ln() < FAR.ln() + SIGNIFICANT * SQRT_2 * c.spaced().wobble() {
        return None;
    }
    Some(match leap.goes_on {
        Some(true) => Finding::Cliff { factor: leap.factor },
        Some(false) => Finding::Easing,
        None => Finding::LoneLeap { factor: leap.factor },
    })
}

/// A rung that met the cap or the memory limit well before the rungs below predicted.
pub struct EarlyStop<'a> {
    pub rung: &'a Rung,
    /// Whether it is too early to be anything but growth.
    pub is_overrun: bool,
    /// Whether the top rung, and no other, had already leapt.
    pub follows_lone_leap: bool,
    /// Whether it happened twice, at one size or at two.
    pub confirmed: bool,
}

/// Looks at the lowest stop above the window. `c` is the curve of the deciding `metric`.
pub fn early_stop<'a>(
    rungs: &'a [Measurement],
    window: &Window,
    model: &Model,
    c: &Curve,
    metric: Metric,
    claim: &Claim,
) -> Option<EarlyStop<'a>> {
    let [.., _, top] = window.usable[..] else { return None };
    let stops = || {
        rungs.iter().filter(|m| {
            matches!(m.rung.status, Status::KilledAtCap | Status::MemoryLimit)
                && m.size() > top.size()
        })
    };
    let stop = stops().min_by_key(|m| m.size()).filter(|_| window.overreached.is_none())?;
    // How many times the limit is what a lower rung predicts for the stopped one.
    let surprise = |from: &Measurement| {
        let growth = |model: &Model| model.ln_growth(from.size(), stop.size()).exp();
        if stop.rung.status == Status::KilledAtCap {
            return claim.cap_nanos
                / (from.rung.per_call_nanos.unwrap_or(from.nominal_nanos()) * growth(model));
        }
        // Filling memory takes steps, so the complexity bounds it too; the input grows with n.
        let growth =
            growth(claim.space.unwrap_or(model)).max(stop.size() as f64 / from.size() as f64);
        from.resident_bytes
            .max(from.footprint())
            .map_or(0.0, |bytes| claim.max_memory as f64 / (bytes as f64 * growth))
    };
    // Sizes in between bring the top nearer to the limit, and acquit if C is flat on them. If
    // counts go on rising there, the clock's prediction need not be so far out.
    let from_base = surprise(window.usable[window.usable.len() - c.top_doublings(1, 2).count()]);
    let leap = leap(c, metric, claim);
    let is_open = leap.factor >= LEAPT && leap.goes_on != Some(false) && from_base >= LEAPT;
    let rose_to_it =
        is_open && (from_base >= FAR || leap.goes_on == Some(true) && metric != Metric::Time);
    (surprise(top) >= LEAPT || is_open).then(|| EarlyStop {
        rung: &stop.rung,
        is_overrun: surprise(top) >= FAR || rose_to_it,
        follows_lone_leap: is_open && leap.goes_on.is_none(),
        confirmed: stop.retried || stops().count() >= 2,
    })
}
