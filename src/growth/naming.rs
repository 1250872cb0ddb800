//! Names the law of one curve: the simplest that leaves no growth over.

use super::estimate::{SIGNIFICANT, STEEPEST_LOG};
use super::series::DEFAULT_SLOPE_TOLERANCE;
use super::{Curve, Growth, LEAST_RUNGS, SUSTAINED_DOUBLINGS};
use crate::model::{Explosion, Law};
use crate::support::stats;

/// No polynomial that a ladder can climb is steeper than this.
const STEEPEST_POWER: f64 = 6.5;

/// How far a slope may be from a whole or half power, or from a rarer one, and still be it.
const NEAR_SIMPLE: f64 = 0.04;
const NEAR_KNOWN: f64 = 0.012;

/// Caches make the slope of timings drift by about this much.
const CLOCK_DRIFT: f64 = 0.12;

/// A well-known base may fit this many times worse than one that was free to be anything.
const NAMED_ALLOWANCE: f64 = 1.5;

/// An exponential that misses by more than this part of its own growth is no fit.
const WORST_MISFIT: f64 = 0.1;

pub fn name(cost: &Curve) -> Option<Law> {
    match cost.count() >= LEAST_RUNGS {
        true if is_explosive(cost) => explosive(cost),
        true => polynomial(cost),
        false => None,
    }
}

/// Whether the slope is beyond any power, or itself about doubles with the size.
pub fn is_explosive(cost: &Curve) -> bool {
    let slopes = cost.pooled(LEAST_RUNGS).top(SUSTAINED_DOUBLINGS + 1).local_slopes();
    let doubles = |pair: &[f64]| (pair[1] / pair[0]).log2().round() == 1.0;
    match slopes[..] {
        _ if !cost.is_wide() => cost.slope() > STEEPEST_POWER,
        [.., _, last] if slopes.windows(2).all(doubles) => last > STEEPEST_POWER / 2.0,
        _ => slopes.last() > Some(&STEEPEST_POWER),
    }
}

/// Whether a curve follows its law so plainly that one site among hundreds would not by chance.
pub fn follows_cleanly(cost: &Curve, law: &Law) -> bool {
    let slopes =
        cost.over_power(law.power).pooled(LEAST_RUNGS).top(SUSTAINED_DOUBLINGS + 2).local_slopes();
    let is_clean = match law.logs {
        0 => slopes.iter().all(|slope| slope.abs() <= NEAR_SIMPLE) || fades_to(cost, law.power),
        _ => slopes.iter().all(|slope| *slope > NEAR_KNOWN),
    };
    law.explosion.is_some() || law.is_named && is_clean
}

/// The estimate, fine enough to tell a log factor.
fn closely(cost: &Curve) -> Growth {
    Growth::to_within(cost, NEAR_SIMPLE / SIGNIFICANT)
}

fn polynomial(cost: &Curve) -> Option<Law> {
    // With more error than this, the nearest whole or half power could be any.
    let growth = Some(closely(cost)).filter(|growth| SIGNIFICANT * growth.error < STEEPEST_LOG)?;
    let is_smooth = cost.is_exact && growth.error <= NEAR_SIMPLE / 2.0;
    let with_logs = |power: f64, most| {
        let logs = logs_over(cost, power).filter(|&logs| logs <= most && power >= 0.0)?;
        Some(Law::power(power, logs))
    };
    let is_exactly = |power: &f64| {
        let rest = closely(&cost.over_power(*power));
        is_smooth
            && (rest.slope.abs() <= NEAR_KNOWN || rest.fades() && rest.slope.abs() < NEAR_SIMPLE)
    };
    let known = |powers: &[f64]| Some(Law::power(powers.iter().copied().find(is_exactly)?, 0));
    let (whole, half) = ((growth.slope + STEEPEST_LOG).floor(), growth.slope.floor() + 0.5);
    let free = Law { is_named: false, ..Law::power((growth.slope * 100.0).round() / 100.0, 0) };

    let fading = [whole - 1.0, whole, whole + 1.0]
        .into_iter()
        .find(|&power| power >= 0.0 && fades_to(cost, power));
    known(&Law::FAMOUS_POWERS)
        .filter(|_| !is_exactly(&half))
        .or(fading.map(|power| Law::power(power, 0)))
        .or_else(|| with_logs(whole, 2))
        .or_else(|| with_logs(half, 0))
        .or_else(|| known(&Law::OTHER_POWERS))
        .or_else(|| with_logs(half, 1).filter(|_| is_smooth))
        .or((is_smooth && growth.least > 0.0 && growth.most - growth.least < 2.0 * NEAR_SIMPLE)
            .then_some(free))
}

/// Whether the cost is this power and a lower-order term. A falling curve could be heading for a
/// lower power, so it must have no more than a quarter left to lose.
fn fades_to(cost: &Curve, power: f64) -> bool {
    let rest = closely(&cost.over_power(power));
    rest.fades() && rest.pace.is_some_and(|pace| rest.slope / pace.power < 0.25)
}

/// How many log factors account for what is left when the power is taken out. One adds a slope of
/// 1 / ln n and no pace; two add twice that slope, and a pace of 1 / ln n.
fn logs_over(cost: &Curve, power: f64) -> Option<u8> {
    let rest = closely(&cost.over_power(power));
    let log = 1.0 / (cost.points.last()?.0 - 1.0).max(1.0);
    // Just after a bend there is only the last slope, and that is too rough to show a log factor.
    let has_bent = (rest.slope - rest.mean).abs() > DEFAULT_SLOPE_TOLERANCE;
    let slope = if has_bent { rest.slope } else { rest.mean };
    let least_error = if has_bent {
        DEFAULT_SLOPE_TOLERANCE
    } else if cost.is_exact {
        0.0
    } else {
        CLOCK_DRIFT
    };
    let error = (SIGNIFICANT * rest.error).max(least_error);
    let pace = |growth: Growth| {
        growth.pace.filter(|pace| pace.error < log / 2.0).map(|pace| pace.power / log)
    };
    let (pace, pace_below) = (pace(rest), pace(closely(&cost.over_power(power).without_top())));
    match (slope / log, pace) {
        _ if fades_to(cost, power) => Some(0),
        _ if (-NEAR_SIMPLE.max(error)..=(log / 2.0).max(error)).contains(&slope) => Some(0),
        (logs, _) if logs < 0.0 || !cost.is_wide() => None,
        (logs, Some(pace))
            if [pace, pace_below.unwrap_or(0.0), logs - pace].map(f64::round) == [1.0; 3] =>
        {
            Some(2)
        }
        (logs, _) if (logs - error / log).round() <= 1.0 => Some(1),
        (logs, None) if logs.round() == 2.0 && cost.is_exact => Some(1),
        (_, Some(pace)) if pace.round() <= 0.0 && slope < STEEPEST_LOG => Some(1),
        _ => None,
    }
}

fn explosive(cost: &Curve) -> Option<Law> {
    // Lower-order terms fade so fast that the top is all that matters.
    let top = cost.top_doublings(1, LEAST_RUNGS).top(2 * (SUSTAINED_DOUBLINGS + 1));
    let against_size: Vec<_> = top.points.iter().map(|&(x, y)| (x.exp(), y)).collect();
    let rate = stats::slope(&against_size).filter(|&rate| rate > 0.0)?;
    let misfit = |law: &Law| top.over(&law.model()).pooled(SUSTAINED_DOUBLINGS + 1).deviation();

    // Four figures of the rate keep the error small even where n is in the thousands.
    let decimals = 10f64.powf(3.0 - rate.log10().ceil().min(0.0));
    let base = Explosion::Base((rate.exp() * decimals).round() / decimals);
    let free = Law { explosion: Some(base), is_named: false, ..Law::power(0.0, 0) };
    let bases =
        [rate.exp().floor().max(2.0), rate.exp().ceil()].into_iter().chain(Law::FAMOUS_BASES);
    let named = bases.map(Explosion::Base).chain([Explosion::Factorial]).flat_map(|explosion| {
        [0.0, 1.0, 2.0].map(|power| Law { explosion: Some(explosion), ..Law::power(power, 0) })
    });
    let best = named.min_by(|a, b| misfit(a).total_cmp(&misfit(b)))?;
    let law =
        if misfit(&best) <= NAMED_ALLOWANCE * misfit(&free) + NEAR_KNOWN { best } else { free };
    (misfit(&law) < WORST_MISFIT * top.extent().1).then_some(law)
}
