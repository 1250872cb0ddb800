//! How big a ladder's rungs have become, and how big the next would be.
//!
//! Everything here comes from counts where there are any, so that two runs stop at the same
//! rung. The clock is consulted only for work that the counter cannot see.

use crate::evidence::{Measurement, UNSEEN_NANOS_PER_HIT};
use crate::growth::{Curve, FAR, LEAP, naming};
use crate::verdict::Claim;

/// A rung is big enough, and has an effort of 1, at this many hits or at this much time. By
/// then lower-order terms have faded in most code, and a ladder still takes a fraction of a second.
const BIG_HITS: f64 = (1 << 24) as f64;
const BIG_NANOS: f64 = 10e6;

/// Fresh memory costs page faults, at about a hit for this many bytes.
const HEAP_BYTES_PER_HIT: f64 = 4.0;

/// An unsettled ladder climbs on until a rung would pass this effort. Built-in limits are set
/// where the worst case still feels instant, so code that is slow only below one shows it by then.
const COSTLY: f64 = 32.0;

/// The least effort at which a cubic's climb ends, and so at which a conviction counts as confirmed.
pub const CONFIRMED: f64 = COSTLY / 8.0;

/// The effort of a call that about meets the cap, at the two hits a nanosecond of a tight loop.
fn at_the_cap(claim: &Claim) -> f64 {
    (2.0 * claim.cap_nanos / BIG_HITS).max(COSTLY)
}

/// The effort of the calls, the setup, the drop and the memory of one rung.
fn effort(rung: &Measurement) -> f64 {
    let (first, aside_nanos) = (rung.first(), rung.setup_nanos + rung.drop_nanos);
    let Some(counts) = &rung.counts else {
        // A setup runs once where the call runs at least twice.
        let once = aside_nanos + first.nominal_nanos() - rung.nominal_nanos();
        return rung.nominal_nanos().max(once / 2.0) / BIG_NANOS;
    };
    let heap_bytes = counts.setup_heap_bytes + first.rung.peak_heap_bytes.unwrap_or(0);
    let hits = (counts.setup_hits + counts.drop_hits + first.hits()) as f64
        + heap_bytes as f64 / HEAP_BYTES_PER_HIT;
    // A setup is timed only once, so it takes a far longer one to rule out a hiccup.
    let aside = if aside_nanos > hits * UNSEEN_NANOS_PER_HIT { aside_nanos / FAR } else { 0.0 };
    (hits / BIG_HITS).max(rung.unseen_nanos().unwrap_or(0.0).max(aside) / BIG_NANOS)
}

/// The completed rungs of a ladder, in rising order of size.
pub struct Climb<'a>(Vec<&'a Measurement>);

impl<'a> Climb<'a> {
    pub fn of(rungs: &'a [Measurement]) -> Self {
        let mut completed: Vec<_> = rungs.iter().filter(|m| m.is_ok() && m.size() > 0).collect();
        completed.sort_by_key(|m| m.size());
        Self(completed)
    }

    pub fn top(&self) -> Option<&'a Measurement> {
        self.0.last().copied()
    }

    /// The effort that any rung takes, whatever its size.
    fn fixed(&self) -> f64 {
        self.0.iter().map(|m| effort(m)).reduce(f64::min).unwrap_or(0.0)
    }

    /// Whether fixed costs alone have used up what the ladder is worth.
    pub fn is_futile(&self, claim: &Claim) -> bool {
        self.fixed() * self.0.len() as f64 > at_the_cap(claim)
    }

    /// The effort of the rung that is `depth` below the top, if it clearly owes that to its size.
    pub fn effort(&self, depth: usize) -> f64 {
        let own = self.0.iter().nth_back(depth).map_or(0.0, |rung| effort(rung));
        if own >= LEAP * self.fixed() { own } else { 0.0 }
    }

    pub fn cost(&self) -> Curve {
        let is_exact = self.top().is_some_and(|top| top.unseen_nanos().is_none());
        Curve::new(self.0.iter().map(|m| (m.size(), m.nominal_nanos())), is_exact)
    }

    pub fn is_explosive(&self) -> bool {
        naming::is_explosive(&self.cost())
    }

    /// The cost at `size` over the top rung's, if it goes on as it has.
    pub fn growth_to(&self, size: u64) -> f64 {
        let cost = self.cost().top(2);
        let [(below, _), (top, _)] = cost.points[..] else { return 1.0 };
        let size = size as f64;
        let progress = match self.is_explosive() {
            true => (size - top.exp()) / (top.exp() - below.exp()),
            false => (size.ln() - top) / (top - below),
        };
        cost.rise().max(1.0).powf(progress)
    }

    /// Whether a rung of this size is not costly or, `in_doubt`, is within the cap and the memory.
    pub fn affords(&self, size: u64, in_doubt: bool, claim: &Claim) -> bool {
        let Some(top) = self.top() else { return true };
        // Setups and memory are taken to grow at least with the size, and as they have so far.
        let ratio = size as f64 / top.size() as f64;
        let own = Curve::new(self.0.iter().map(|m| (m.size(), effort(m))), true).top(2).slope();
        let effort = self.effort(0) * self.growth_to(size).max(ratio.powf(own.clamp(1.0, LEAP)));
        let fits = top.footprint().unwrap_or(0) as f64 * ratio <= claim.max_memory as f64 / 2.0;
        effort <= if in_doubt && fits { at_the_cap(claim) } else { COSTLY }
    }
}
