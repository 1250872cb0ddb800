//! Names the law of one curve: the simplest that leaves no growth over.

use super::estimate::{SIGNIFICANT, STEEPEST_LOG};
use super::series::DEFAULT_SLOPE_TOLERANCE;
use super::{Curve, Growth, LEAST_RUNGS, SUSTAINED_DOUBLINGS};
use crate::model::{Explosion, Law};
use crate::support::stats;

/// Exponents that algorithms are known to have: Karatsuba's and Strassen's, which come before any
/// other reading; then Toom-3's, stooge sort's, and thirds and quarters.
const KNOWN_POWERS: [f64; 10] = [1.585, 2.807, 1.465, 2.71, 0.333, 0.667, 1.333, 0.25, 0.75, 1.25];

/// Bases likewise, besides whole numbers: the golden ratio and the square root of two.
const KNOWN_BASES: [f64; 2] = [1.618, 1.414];

/// No polynomial that a ladder can climb is steeper than this.
const STEEPEST_POWER: f64 = 6.5;

/// How far a slope may be from a whole or half power, or from a rarer one, and still be it.
const NEAR_SIMPLE: f64 = 0.04;
const NEAR_KNOWN: f64 = 0.012;

/// A well-known base may fit this many times worse than one that was free to be anything.
const NAMED_ALLOWANCE: f64 = 1.5;

/// An exponential that misses by more than this part of its own growth is no fit.
const WORST_MISFIT: f64 = 0.1;

pub fn name(cost: &Curve) -> Option<Law> {
    let cost = Some(cost).filter(|cost| cost.count() >= LEAST_RUNGS)?;
    if is_explosive(cost) { explosive(cost) } else { polynomial(cost) }
}

/// Whether the slope is beyond any power, or itself about doubles with the size.
pub fn is_explosive(cost: &Curve) -> bool {
    let slopes = cost.top_slopes(SUSTAINED_DOUBLINGS);
    let doubles = |pair: &[f64]| (pair[1] / pair[0]).log2().round() == 1.0;
    match slopes[..] {
        _ if !cost.is_wide() => cost.slope() > STEEPEST_POWER,
        [.., _, last] if slopes.windows(2).all(doubles) => last > STEEPEST_POWER / 2.0,
        _ => slopes.last() > Some(&STEEPEST_POWER),
    }
}

/// Whether a curve follows its law so plainly that one site among hundreds would not by chance.
pub fn follows_cleanly(cost: &Curve, law: &Law) -> bool {
    let slopes = cost.over_power(law.power).top_slopes(SUSTAINED_DOUBLINGS + 1);
    let is_clean = match law.logs {
        0 => slopes.iter().all(|slope| slope.abs() <= NEAR_SIMPLE) || rest(cost, law.power).fades(),
        _ => slopes.iter().all(|slope| *slope > NEAR_KNOWN),
    };
    // Work that starts late leaps from next to nothing, and then fades towards any steep power.
    let keeps_it_up = slopes.last() > Some(&-STEEPEST_LOG);
    law.explosion.is_some() || law.is_named && is_clean && keeps_it_up
}

/// The growth that is left when a power is taken out, finely enough to tell a log factor.
fn rest(cost: &Curve, power: f64) -> Growth {
    Growth::to_within(&cost.over_power(power), NEAR_SIMPLE)
}

fn polynomial(cost: &Curve) -> Option<Law> {
    let Growth { slope, error, least, most, .. } = rest(cost, 0.0);
    let is_smooth = cost.is_exact && error <= NEAR_SIMPLE / 2.0;
    let with_logs = |power: f64, most| {
        logs_over(cost, power).filter(|&logs| logs <= most).map(|logs| Law::power(power, logs))
    };
    // A sum of two powers passes through every slope between them on its way up.
    let is_steady = is_smooth && most - least < 2.0 * NEAR_SIMPLE;
    let is_exactly = |&power: &f64| match rest(cost, power) {
        rest if rest.fades() => is_smooth && rest.slope.abs() <= NEAR_SIMPLE,
        rest => is_steady && rest.slope.abs() <= NEAR_KNOWN,
    };
    let known = |powers: &[f64]| Some(Law::power(powers.iter().copied().find(is_exactly)?, 0));
    let (whole, half) = ((slope + STEEPEST_LOG).floor(), slope.floor() + 0.5);
    let fading = [whole - 1.0, whole + 1.0].into_iter().find(|&power| rest(cost, power).fades());
    let free = Law { is_named: false, ..Law::power((slope * 100.0).round() / 100.0, 0) };
    let law = (known(&KNOWN_POWERS[..2]).filter(|_| !is_exactly(&half)))
        .or(fading.map(|power| Law::power(power, 0)))
        .or_else(|| with_logs(whole, 2))
        .or_else(|| with_logs(half, 0))
        .or_else(|| known(&KNOWN_POWERS))
        .or_else(|| with_logs(half, 1).filter(|_| is_smooth))
        .or(is_steady.then_some(free));
    // With a wider interval, the nearest whole or half power could be any.
    law.filter(|law| law.power >= 0.0 && SIGNIFICANT * error < STEEPEST_LOG)
}

/// How many log factors account for what is left when the power is taken out. One adds a slope of
/// 1 / ln n and no pace; two add twice that slope, and a pace of 1 / ln n.
fn logs_over(cost: &Curve, power: f64) -> Option<u8> {
    let (left, log) = (rest(cost, power), 1.0 / (cost.points.last()?.0 - 1.0).max(1.0));
    // Timings drift, and just after a bend there is only the last slope: neither shows a log factor.
    let has_bent = (left.slope - left.mean).abs() > DEFAULT_SLOPE_TOLERANCE;
    let slope = if has_bent { left.slope } else { left.mean };
    let drift = if has_bent || !cost.is_exact { DEFAULT_SLOPE_TOLERANCE } else { 0.0 };
    let (logs, error) = (slope / log, drift.max(SIGNIFICANT * left.error));
    let pace =
        |of: Growth| of.pace.filter(|p| p.error < log / 2.0).map(|p| (p.power / log).round());
    match (pace(left), pace(rest(&cost.without_top(), power))) {
        _ if left.fades() || (-NEAR_SIMPLE.max(error)..=error.max(log / 2.0)).contains(&slope) => {
            Some(0)
        }
        _ if logs < 0.0 || !cost.is_wide() => None,
        (Some(1.0), Some(1.0)) if logs.round() == 2.0 => Some(2),
        (Some(..=0.0), _) if slope < STEEPEST_LOG => Some(1),
        (None, _) if cost.is_exact && logs.round() == 2.0 => Some(1),
        _ => ((logs - error / log).round() <= 1.0).then_some(1),
    }
}

fn explosive(cost: &Curve) -> Option<Law> {
    // Lower-order terms fade so fast that the top is all that matters.
    let top = cost.top_doublings(1, LEAST_RUNGS).top(2 * (SUSTAINED_DOUBLINGS + 1));
    let against_size: Vec<_> = top.points.iter().map(|&(x, y)| (x.exp(), y)).collect();
    let rate = stats::slope(&against_size).filter(|&rate| rate > 0.0)?;
    let misfit = |law: &Law| top.over(&law.model()).pooled(SUSTAINED_DOUBLINGS + 1).deviation();
    let law = |explosion, power| Law { explosion: Some(explosion), ..Law::power(power, 0) };

    // Four figures of the rate keep the error small even where n is in the thousands.
    let (base, decimals) = (rate.exp(), 10f64.powf(3.0 - rate.log10().ceil().min(0.0)));
    let free =
        Law { is_named: false, ..law(Explosion::Base((base * decimals).round() / decimals), 0.0) };
    let bases = [base.floor().max(2.0), base.ceil()].into_iter().chain(KNOWN_BASES);
    let explosions = bases.map(Explosion::Base).chain([Explosion::Factorial]);
    let named = explosions.flat_map(|explosion| [0.0, 1.0, 2.0].map(|power| law(explosion, power)));
    let best = named.min_by(|a, b| misfit(a).total_cmp(&misfit(b)))?;
    let is_near = misfit(&best) <= NAMED_ALLOWANCE * misfit(&free) + NEAR_KNOWN;
    Some(if is_near { best } else { free })
        .filter(|law| misfit(law) < WORST_MISFIT * top.extent().1)
}
