//! The rules for time: when it overrules steps, and when caches leave it unable to convict.

use crate::evidence::NEAR_CACHE_BYTES;
use crate::growth::{Curve, FAR, Growth, LEAP, LEAST_RUNGS, SUSTAINED_DOUBLINGS, Window};

/// How far C can rise for no reason but the memory system, by the bytes that a workload touches.
/// Chasing pointers is the worst case: in a virtual machine it slows 300-fold on the way out to
/// main memory.
const DRIFT_BY_FOOTPRINT: [(u64, f64); 4] =
    [(256 << 10, 5.0), (NEAR_CACHE_BYTES, 15.0), (8 << 20, 150.0), (u64::MAX, 500.0)];

/// Caches act in stages, so their slope lurches. That of a law falls from one doubling to the next
/// by less than this, and rises by less than twice this as a term takes over.
const SMOOTH_WITHIN: f64 = 0.16;

/// Whether the calls do ever more work that the counter cannot see; and whether they may.
pub fn unseen_work(window: &Window, tolerance: f64) -> (bool, bool) {
    let per_hit = window.history().iter().filter(|m| m.counts.is_some());
    let per_hit =
        per_hit.filter_map(|m| Some((m.size(), m.rung.per_call_nanos? / m.hits().max(1) as f64)));
    let per_hit = Curve::new(per_hit, false);
    // Much data excuses a slow hit, but not one that was too slow while there was still little.
    if per_hit.count() < LEAST_RUNGS || window.judged().iter().all(|m| m.unseen_nanos().is_none()) {
        return (false, false);
    }
    let growth = Growth::of(&per_hit);
    let has_leapt = per_hit.top_doublings(SUSTAINED_DOUBLINGS, LEAST_RUNGS).rise() > LEAP;
    (growth.least > tolerance || has_leapt, growth.slope > tolerance)
}

/// Whether a rise in the time's C, `c`, could be the memory system's doing.
pub fn caches_could_explain(c: &Curve, window: &Window, tolerance: f64) -> bool {
    let footprints = || window.judged().iter().filter_map(|m| m.footprint());
    let (least, most) = (footprints().min(), footprints().max());
    let is_far = most > Some(NEAR_CACHE_BYTES);
    // Over a narrow range, only data that grows exponentially falls out of a cache.
    if !c.is_wide() {
        return is_far && most >= least.map(|least| 2 * least);
    }
    let c = c.pooled(LEAST_RUNGS);
    let slopes = c.local_slopes();
    let rising = slopes.iter().rev().take_while(|&&slope| slope > tolerance / 2.0).count();

    // True growth shows while the data still fits in a cache.
    let rise = c.top(rising + 1).points;
    let is_past_drift = rise.iter().any(|&(ln_size, ln_c)| {
        let rung = window.usable.iter().find(|m| (m.size() as f64).ln() >= ln_size - 1e-9);
        let level = |bytes| DRIFT_BY_FOOTPRINT.iter().find(|level| bytes <= level.0);
        let drift = rung.and_then(|m| level(m.footprint()?)).map_or(FAR, |level| level.1);
        ln_c - rise[0].1 > drift.ln()
    });
    let is_smooth =
        |pair: &&[f64]| (-SMOOTH_WITHIN..2.0 * SMOOTH_WITHIN).contains(&(pair[1] - pair[0]));
    let smooth = rising.min(1 + slopes.windows(2).rev().take_while(is_smooth).count());
    // With counts, time is judged only once a hit takes longer than any miss.
    let lawful = if window.top().is_some_and(|top| top.counts.is_some()) { rising } else { smooth };
    let is_law = !is_far
        && lawful >= SUSTAINED_DOUBLINGS.min(slopes.len())
        && c.top(lawful + 1).rise() >= LEAP;
    !is_past_drift && !is_law
}
