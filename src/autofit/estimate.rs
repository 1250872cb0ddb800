//! Names the law of one curve, preferring the simplest that the data supports.

use std::ops::Range;

use super::law::{Explosion, Law};
use crate::stats;
use crate::verdict::curve::Curve;
use crate::verdict::series::LEAST_RUNGS;
use crate::verdict::trend::STEEPEST_LOG;
use crate::verdict::window::TOP_RUNGS;

/// Exponents that algorithms are known to have, besides whole numbers and halves: Karatsuba's,
/// Strassen's, Toom-3's, stooge sort's, and thirds and quarters.
const KNOWN_POWERS: [f64; 10] = [1.585, 2.807, 1.465, 2.71, 0.333, 0.667, 1.333, 0.25, 0.75, 1.25];

/// Bases likewise, besides whole numbers: the golden ratio and the square root of two.
const KNOWN_BASES: [f64; 2] = [1.618, 1.414];

/// No polynomial that a ladder can climb is steeper than this.
const STEEPEST_POWER: f64 = 6.5;

/// An exponential's slope doubles with the size: less with a power in front, more under a fixed
/// cost. A greater ratio is a jump.
const SLOPE_GROWTH: Range<f64> = 1.4..4.0;

/// A well-known base may fit this many times worse than one that was free to be anything.
const NAMED_ALLOWANCE: f64 = 1.5;
/// An exponential that misses by more than this part of its own growth is no fit.
const WORST_MISFIT: f64 = 0.1;

/// How far a slope may be from a whole or half power, or from a rarer one, and still be it.
const NEAR_SIMPLE: f64 = 0.04;
const NEAR_KNOWN: f64 = 0.012;

/// A log factor adds a slope of 1 / ln n. Less than this part of that is nothing, and more than
/// one and this part is two factors.
const PART_OF_A_LOG: f64 = 0.55;

/// A fading term has no more than this part of the cost left to give or take.
const MOST_LEFT_TO_FADE: f64 = 0.25;

/// A curve of counts that wobbles and scatters less than this is smooth enough to read its bend
/// from the top few points. Timings must be ten times as smooth, since caches bend them too.
pub const SMOOTH: f64 = 0.04;
const BEND_POINTS: usize = 4;

/// Timings drift by about this much in slope.
const CLOCK_SLOPE_ERROR: f64 = 0.12;

/// `is_exact` tells counts from timings.
pub fn estimate(cost: &Curve, is_exact: bool) -> Option<Law> {
    if cost.count() < LEAST_RUNGS {
        return None;
    }
    if is_explosive(cost) { explosive(cost) } else { polynomial(&cost.spaced(), is_exact) }
}

/// Whether the slope is beyond any power, or itself doubles with the size.
pub fn is_explosive(cost: &Curve) -> bool {
    if !cost.is_wide() {
        return cost.slope() > STEEPEST_POWER;
    }
    let slopes = cost.spaced().top(BEND_POINTS).local_slopes();
    let multiplies = slopes.len() >= 2
        && slopes.windows(2).all(|pair| SLOPE_GROWTH.contains(&(pair[1] / pair[0])));
    slopes
        .last()
        .is_some_and(|&last| last > STEEPEST_POWER || last > STEEPEST_POWER / 2.0 && multiplies)
}

fn polynomial(cost: &Curve, is_exact: bool) -> Option<Law> {
    let shape = Shape::of(cost, is_exact);
    let slope = shape.top.slope();
    let with_logs = |power: f64, most| {
        let logs = shape.logs_over(power).filter(|&logs| logs <= most && power >= 0.0)?;
        Some(Law::power(power, logs))
    };
    let known = |powers: &[f64]| {
        powers.iter().find(|&&power| shape.is_exactly(power)).map(|&power| Law::power(power, 0))
    };
    let (whole, half) = ((slope + STEEPEST_LOG).floor(), slope.floor() + 0.5);
    let last = shape.top.last_slope();
    let free = Law { is_named: false, ..Law::power((last * 100.0).round() / 100.0, 0) };

    with_logs(whole, 1)
        .or_else(|| known(&KNOWN_POWERS[..2]).filter(|_| !shape.is_exactly(half)))
        .or_else(|| with_logs(half, 0))
        .or_else(|| known(&KNOWN_POWERS))
        .or_else(|| with_logs(whole, 2))
        .or_else(|| with_logs(half, 1).filter(|_| shape.is_smooth))
        .or_else(|| {
            (shape.is_smooth && last > 0.0 && (last - slope).abs() < NEAR_SIMPLE).then_some(free)
        })
}

/// Whether the top of the curve is regular enough that chance did not shape it.
pub fn is_smooth(cost: &Curve, is_exact: bool) -> bool {
    let few = cost.top(BEND_POINTS);
    // A curve that bends one way all along scatters about its line without being noisy.
    let slopes = few.local_slopes();
    let bends_one_way =
        few.count() == BEND_POINTS && (slopes.is_sorted() || slopes.iter().rev().is_sorted());
    let noise =
        cost.wobble().max(if bends_one_way && is_exact { cost.stumble() } else { few.scatter() });
    noise <= if is_exact { SMOOTH } else { SMOOTH / 10.0 }
}

/// The top of a curve, over as many points as its noise calls for.
struct Shape {
    top: Curve,
    is_smooth: bool,
    /// How far the slope may be off.
    error: f64,
}

impl Shape {
    fn of(cost: &Curve, is_exact: bool) -> Self {
        let few = cost.top(BEND_POINTS);
        // Counts that run straight again after a jump are read from past the jump.
        let past_jump = cost.top(LEAST_RUNGS);
        let is_straight = (past_jump.slope() - past_jump.last_slope()).abs() <= NEAR_KNOWN;
        if is_exact && is_straight && few.scatter() > SMOOTH && cost.wobble() <= SMOOTH {
            return Self { top: past_jump, is_smooth: true, error: 0.0 };
        }
        if is_smooth(cost, is_exact) {
            return Self { error: 2.0 * few.slope_error(cost.wobble()), top: few, is_smooth: true };
        }
        let top =
            cost.top_to_within(few.log_slope() / 4.0, TOP_RUNGS, cost.wobble().max(cost.stumble()));
        let error = (2.0 * top.slope_error(top.scatter())).max(if is_exact {
            0.0
        } else {
            CLOCK_SLOPE_ERROR
        });
        Self { top, is_smooth: false, error }
    }

    /// What is left when the power is taken out, if its bend can be trusted.
    fn rest(&self, power: f64) -> Option<Curve> {
        (self.is_smooth && self.top.is_wide()).then(|| self.top.minus(|x| power * x))
    }

    /// Whether the cost is this power plus a lower-order term.
    fn fades_to(&self, power: f64) -> bool {
        self.rest(power)
            .and_then(|rest| rest.limit())
            .is_some_and(|limit| (limit - 1.0).abs() < MOST_LEFT_TO_FADE)
    }

    fn is_exactly(&self, power: f64) -> bool {
        let is_near = |slope: f64| (slope - power).abs() <= NEAR_KNOWN;
        self.is_smooth
            && (is_near(self.top.slope()) && is_near(self.top.last_slope()) || self.fades_to(power))
    }

    /// How many log factors account for what is left when the power is taken out.
    fn logs_over(&self, power: f64) -> Option<u8> {
        let (log, error) = (self.top.log_slope(), self.error);
        let (excess, last) = (self.top.slope() - power, self.top.last_slope() - power);
        let nothing = -NEAR_SIMPLE.max(error)..=(PART_OF_A_LOG * log).max(error);
        // Each doubling adds the same to a logarithm, and one log factor's worth more to its square.
        let bend =
            self.rest(power).and_then(|rest| rest.acceleration()).map(|ratio| ratio.log2() / log);
        match () {
            () if self.fades_to(power) => Some(0),
            () if nothing.contains(&excess)
                && (!self.is_smooth || last >= *nothing.start() - error) =>
            {
                Some(0)
            }
            () if excess < 0.0 || !self.top.is_wide() => None,
            () if excess <= (1.0 + PART_OF_A_LOG) * log + error => Some(1),
            () if excess <= (2.0 + PART_OF_A_LOG) * log
                && bend.is_some_and(|logs| (logs - 1.0).abs() < PART_OF_A_LOG) =>
            {
                Some(2)
            }
            () if bend.is_some_and(|logs| logs < PART_OF_A_LOG) && last < STEEPEST_LOG => Some(1),
            () => None,
        }
    }
}

fn explosive(cost: &Curve) -> Option<Law> {
    // Lower-order terms fade so fast that the top is all that matters.
    let top = cost.top_doublings(1, LEAST_RUNGS).top(9).spaced();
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
    let law =
        if misfit(&best) <= NAMED_ALLOWANCE * misfit(&free) + SMOOTH / 4.0 { best } else { free };
    (misfit(&law) < WORST_MISFIT * top.extent().1).then_some(law)
}
