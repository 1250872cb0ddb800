//! Sizes between the rungs of a doubling ladder. Code can be slow only at odd lengths, or only
//! when a table is nearly full, and powers of two are neither.

use super::{Phase, Walker};
use crate::evidence::Measurement;
use crate::growth::{Curve, Growth, LEAP, SUSTAINED_DOUBLINGS};
use crate::manifest::Settings;
use crate::report::{Metric, Status, Verdict};
use crate::support::error::Result;
use crate::support::stats;

/// A table of 2^k slots is checked at the largest prime that fills this many eighths of it: a
/// little over half, as full as std's may be, and all but the last slot.
const EIGHTHS: [u64; 3] = [5, 7, 8];

fn prime_up_to(most: u64) -> u64 {
    (2..=most).rfind(|&n| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor))).unwrap_or(2)
}

impl Walker<'_> {
    /// Checks each filling well below the top, where that is cheap, and first at a small size, lest
    /// a quadratic meet the cap. A filling whose excess over the rungs grows gets a ladder of its own.
    pub(super) fn look_between(&mut self) -> Result<()> {
        let (judgement, &Settings { floor, ceiling, .. }) = (self.judge(), self.settings);
        let passes = matches!(judgement.verdict(), Some(Verdict::Consistent | Verdict::Faster));
        let is_open = passes && !self.claim.series_rule_only && !self.is_over();
        let Some(top) = judgement.window.top().filter(|_| is_open) else { return Ok(()) };
        let high = top.size().ilog2().saturating_sub(SUSTAINED_DOUBLINGS as u32);
        let metrics = [Some(judgement.work), self.claim.space.map(|_| Metric::Space)];
        for eighths in EIGHTHS {
            let size_at = move |power: u32| prime_up_to((eighths << power) / 8);
            let mut usual = [LEAP; 2];
            for size in
                [high * 2 / 3, high].map(size_at).into_iter().filter(|&size| size > floor.max(8))
            {
                let check = self.measurer.measure(size)?.of_call(self.walk.is_first_call);
                if check.rung.status == Status::Cancelled {
                    self.add(check);
                    return Ok(());
                } else if check.rung.status.is_failure() {
                    self.walk.refused = Some(check);
                    return Ok(());
                }
                self.walk.checked.push(size);
                let excesses = metrics.map(|metric| self.excess(&check, metric?));
                if !check.is_ok()
                    || excesses.iter().zip(usual).any(|(own, usual)| {
                        own.is_some_and(|(ratio, spread)| ratio > usual * spread)
                    })
                {
                    let sizes = (3..u64::BITS - 4).map(size_at).skip_while(|&size| size < floor);
                    if self.follow(sizes.take_while(|&size| size <= ceiling))? {
                        return Ok(());
                    }
                    break;
                }
                usual = excesses.map(|excess| excess.map_or(1.0, |(ratio, _)| ratio.max(1.0)));
            }
        }
        Ok(())
    }

    /// A check's cost over what the rungs on either side predict, and how much of that may be noise.
    fn excess(&self, check: &Measurement, metric: Metric) -> Option<(f64, f64)> {
        let rungs = self.claim.window(&self.walk.rungs).usable;
        let (curve, x) = (Curve::of_metric(&rungs, metric)?, (check.size() as f64).ln());
        let pair = curve.points.windows(2).find(|pair| (pair[0].0..pair[1].0).contains(&x))?;
        let predicted = pair[0].1 + (x - pair[0].0) * stats::slope(pair)?;
        let least = if curve.is_exact {
            1.0 + self.claim.rules.slope_tolerance
        } else {
            self.claim.rules.noise_floor
        };
        Some((check.rung.cost(metric)? / predicted.exp(), Growth::of(&curve).spread().max(least)))
    }

    /// Climbs these sizes, and makes them the ladder if they convict. The doubling rungs then
    /// stay in the report, as the probe that led to them.
    fn follow(&mut self, sizes: impl Iterator<Item = u64>) -> Result<bool> {
        let settings = Settings { full: false, ..self.settings.clone() };
        let mut other = Walker::new(&settings, self.claim, self.measurer);
        other.has_passed = true;
        other.walk.ending = other.climb(sizes, Phase::Doubling)?;
        let (convicts, mut walk) = (other.judge().convicts(), other.walk);
        if let Some(cancelled) = walk.rungs.pop_if(|m| m.rung.status == Status::Cancelled) {
            self.walk.is_in_doubt = true;
            self.add(cancelled);
            return Ok(true);
        }
        if convicts {
            self.walk.rungs.iter_mut().for_each(|m| m.rung.probe = true);
            walk.rungs.append(&mut self.walk.rungs);
            (walk.checked, walk.is_between) = (std::mem::take(&mut self.walk.checked), true);
            self.walk = walk;
        }
        Ok(convicts)
    }
}
