//! Sizes between the rungs of a doubling ladder. Code can be slow only at odd lengths, or only
//! when a table is nearly full, and powers of two are neither.

use super::{Phase, Walker};
use crate::evidence::Measurement;
use crate::growth::{Curve, Growth, SUSTAINED_DOUBLINGS};
use crate::manifest::Settings;
use crate::report::{Metric, Status, Verdict};
use crate::support::error::Result;

/// A table of 2^k slots is checked at the largest prime that fills this many eighths of it: a
/// little over half, as full as std's may be, and all but the last slot.
const EIGHTHS: [u64; 3] = [5, 7, 8];

fn prime_up_to(most: u64) -> u64 {
    (2..=most).rfind(|&n| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor))).unwrap_or(2)
}

impl Walker<'_> {
    /// Checks each filling well below the top, where that is cheap. A small prime comes first, lest
    /// a quadratic meet the cap. A filling that stands out gets a ladder of its own.
    pub(super) fn look_between(&mut self) -> Result<()> {
        let judgement = self.judge();
        let passes = matches!(judgement.verdict(), Some(Verdict::Consistent | Verdict::Faster));
        let top = judgement
            .window
            .top()
            .filter(|_| passes && !self.claim.series_rule_only && !self.is_over());
        let Some(top) = top.map(|top| top.size().ilog2()) else { return Ok(()) };
        let (floor, ceiling) = (self.settings.floor, self.settings.ceiling);
        let high = top.saturating_sub(SUSTAINED_DOUBLINGS as u32);
        let mut followed = None;
        for (eighths, power) in
            [(EIGHTHS[0], high / 2)].into_iter().chain(EIGHTHS.map(|e| (e, high)))
        {
            let size_at = move |power: u32| prime_up_to((eighths << power) / 8);
            let size = size_at(power);
            if size <= floor.max(8) || followed == Some(eighths) {
                continue;
            }
            let check = self.measurer.measure(size)?;
            match check.rung.status {
                Status::Cancelled => self.add(check),
                status if status.is_failure() => self.walk.refused = Some(check),
                _ => {
                    self.walk.checked.push(size);
                    followed = self.stands_out(&check).then_some(eighths);
                    let sizes = (3..u64::BITS - 4).map(size_at).skip_while(|&size| size < floor);
                    if followed.is_none()
                        || !self.follow(sizes.take_while(|&size| size <= ceiling))?
                    {
                        continue;
                    }
                }
            }
            break;
        }
        Ok(())
    }

    /// Whether a check costs more than the larger of its neighbours, by more than their noise.
    fn stands_out(&self, check: &Measurement) -> bool {
        let judgement = self.judge();
        let check = if self.walk.is_first_call { &check.as_first_call() } else { check };
        let rungs = &judgement.window.usable;
        let above = rungs.partition_point(|m| m.size() < check.size());
        let exceeds = |metric| {
            let costs =
                rungs[above.saturating_sub(1)..].iter().take(2).filter_map(|m| m.rung.cost(metric));
            let spread = Growth::of(&Curve::of_metric(rungs, metric)?).spread();
            Some(
                check.rung.cost(metric)?
                    > costs.reduce(f64::max)? * spread.max(self.claim.rules.noise_floor),
            )
        };
        let metrics = [judgement.work].into_iter().chain(self.claim.space.map(|_| Metric::Space));
        !check.is_ok() || metrics.filter_map(exceeds).any(|exceeds| exceeds)
    }

    /// Climbs these sizes, and makes them the ladder if they convict. The doubling rungs then
    /// stay in the report, as the probe that led to them.
    fn follow(&mut self, sizes: impl Iterator<Item = u64>) -> Result<bool> {
        let settings = Settings { full: false, ..self.settings.clone() };
        let mut other = Walker::new(&settings, self.claim, self.measurer);
        other.climb(sizes, Phase::Doubling)?;
        let (convicts, mut walk) = (other.judge().verdict() == Some(Verdict::Slower), other.walk);
        if let Some(cancelled) = walk.rungs.pop_if(|m| m.rung.status == Status::Cancelled) {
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
