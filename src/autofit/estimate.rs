//! Names the law of one curve, preferring the simplest that the data supports.

use super::law::{Explosion, Law};
use crate::stats;
use crate::verdict::curve::Curve;
use crate::verdict::series::LEAST_RUNGS;
use crate::verdict::window::TOP_RUNGS;

/// Exponents that algorithms are known to have, besides whole numbers and halves: Karatsuba's,
/// Strassen's, Toom-3's, stooge sort's, and thirds and quarters.
const KNOWN_POWERS: [f64; 10] = [1.585, 2.807, 1.465, 2.71, 0.333, 0.667, 1.333, 0.25, 0.75, 1.25];

/// Bases likewise, besides whole numbers: the golden ratio and the square root of two.
const KNOWN_BASES: [f64; 2] = [1.618, 1.414];

/// No polynomial that a ladder can climb is steeper than this.
const STEEPEST_POWER: f64 = 6.5;

/// How far a slope may be from a whole or half power, or from a rarer one, and still be it.
const NEAR_SIMPLE: f64 = 0.04;
const NEAR_KNOWN: f64 = 0.012;

/// The most that a lower-order term, or a log factor with one, is taken to add to a slope.
const MOST_LOWER_ORDER: f64 = 0.3;

/// The acceleration (see [`Curve::acceleration`]) of a term that fades, and of a logarithm.
const FADING: f64 = 0.85;
const LOGARITHMIC: f64 = 1.04;

/// A curve that scatters less than this about its line is smooth enough to read its bend.
const SMOOTH: f64 = 0.02;

/// Timings drift by about this much in slope even when they look smooth.
const CLOCK_SLOPE_ERROR: f64 = 0.06;

/// `is_exact` tells counts from timings.
pub fn estimate(cost: &Curve, is_exact: bool) -> Option<Law> {
    if cost.count() < LEAST_RUNGS {
        return None;
    }
    if is_explosive(cost) { explosive(cost) } else { polynomial(&cost.spaced(), is_exact) }
}

/// Whether the slope is beyond any power, or itself doubles with the size.
pub fn is_explosive(cost: &Curve) -> bool {
    match cost.spaced().top(4).local_slopes()[..] {
        [.., before, last] if cost.is_wide() => {
            last > 3.0 && before > 1.0 && last > 1.4 * before || before.min(last) > STEEPEST_POWER
        }
        _ => cost.slope() > STEEPEST_POWER,
    }
}

fn polynomial(cost: &Curve, is_exact: bool) -> Option<Law> {
    let top = cost.top_to_within(cost.top(TOP_RUNGS).log_slope() / 4.0, TOP_RUNGS);
    let (slope, log) = (top.slope(), top.log_slope());
    let is_smooth = top.scatter() <= if is_exact { SMOOTH } else { SMOOTH / 4.0 };
    let error = (2.0 * top.slope_error(top.scatter())).max(if is_exact || is_smooth {
        0.0
    } else {
        CLOCK_SLOPE_ERROR
    });
    let bend = |power: f64| {
        top.minus(|x| power * x).acceleration().filter(|_| top.is_wide() && (is_exact || is_smooth))
    };

    // What is left of the slope once the power is taken out is nothing, a fading term, or logs.
    let fades = |power: f64| {
        (top.last_slope() - power).abs() < MOST_LOWER_ORDER / 2.0
            && bend(power).is_some_and(|a| a < FADING)
    };
    let logs = |power: f64| {
        let excess = slope - power;
        match bend(power) {
            _ if fades(power) => Some(0),
            Some(a)
                if a < LOGARITHMIC
                    && (0.55 * log..MOST_LOWER_ORDER.max(1.5 * log)).contains(&excess) =>
            {
                Some(1)
            }
            _ if (-NEAR_SIMPLE.max(error)..=(0.55 * log).max(error)).contains(&excess) => Some(0),
            _ if (0.0..=1.55 * log + error).contains(&excess) && top.is_wide() => Some(1),
            _ if (0.0..=2.6 * log).contains(&excess) && is_smooth && top.is_wide() => Some(2),
            _ => None,
        }
    };
    let with_logs = |power: f64, most: u8| {
        logs(power).filter(|&logs| logs <= most && power >= 0.0).map(|logs| Law::power(power, logs))
    };
    let known = |power: &&f64| {
        is_smooth
            && ((slope - **power).abs() <= NEAR_KNOWN
                || fades(**power) && (top.last_slope() - **power).abs() < NEAR_SIMPLE)
    };
    let (whole, half) = ((slope + MOST_LOWER_ORDER).floor(), slope.floor() + 0.5);
    let free = Law { is_named: false, ..Law::power((slope * 100.0).round() / 100.0, 0) };

    with_logs(whole, 1)
        .or_else(|| {
            with_logs(half, 0).filter(|_| !KNOWN_POWERS[..2].iter().any(|power| known(&power)))
        })
        .or_else(|| KNOWN_POWERS.iter().find(known).map(|&power| Law::power(power, 0)))
        .or_else(|| with_logs(whole, 2))
        .or_else(|| with_logs(half, 1))
        .or_else(|| {
            (is_smooth && slope > 0.0 && (top.last_slope() - slope).abs() < NEAR_SIMPLE)
                .then_some(free)
        })
        // A cost that is still approaching a whole power, and fits nothing else, has that power.
        .or_else(|| {
            Some(top.last_slope().round())
                .filter(|&power| {
                    power >= 0.0 && (top.last_slope() - power).abs() < MOST_LOWER_ORDER / 3.0
                })
                .map(|power| Law::power(power, 0))
        })
}

fn explosive(cost: &Curve) -> Option<Law> {
    // Lower-order terms fade so fast that the top is all that matters.
    let top = cost.top_doublings(1, LEAST_RUNGS).top(8);
    let against_size: Vec<_> = top.0.iter().map(|&(x, y)| (x.exp(), y)).collect();
    let rate = stats::slope(&against_size).filter(|&rate| rate > 0.0)?;
    let misfit = |law: &Law| {
        law.model().map_or(f64::INFINITY, |model| {
            stats::deviation(top.over(&model).0.iter().map(|point| point.1))
        })
    };

    // Four figures of the rate keep the error small even where n is in the thousands.
    let decimals = 10f64.powf(3.0 - rate.log10().ceil().min(0.0));
    let free = Law {
        explosion: Some(Explosion::Base((rate.exp() * decimals).round() / decimals)),
        is_named: false,
        ..Law::power(0.0, 0)
    };
    let bases = (2..=rate.exp().ceil().min(64.0) as u8)
        .map(f64::from)
        .chain(KNOWN_BASES)
        .map(Explosion::Base);
    let named = bases.chain([Explosion::Factorial]).flat_map(|explosion| {
        [0.0, 1.0, 2.0].map(|power| Law { explosion: Some(explosion), ..Law::power(power, 0) })
    });
    let best = named.min_by(|a, b| misfit(a).total_cmp(&misfit(b)))?;
    // A named law may fit a little worse than one that had a free parameter.
    let law = if misfit(&best) <= 1.5 * misfit(&free) + SMOOTH / 2.0 { best } else { free };
    (misfit(&law) < 0.1 * top.extent().1).then_some(law)
}
