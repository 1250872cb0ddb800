//! Costs a logarithm or two above linear.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Orders map pins as a k-d tree. Each of the log n levels sorts all its pins along a new axis, in
/// which they have no order yet: n log^2 n.
pub fn index_pins(pins: &mut [u64], depth: u32) {
    if pins.len() > 1 {
        let along = |pin: &u64| crate::inputs::mix(pin ^ u64::from(depth));
        pins.sort_unstable_by_key(along); // guilty: index_pins
        let (near, far) = pins.split_at_mut(pins.len() / 2);
        index_pins(near, depth + 1); // guilty: index_pins
        index_pins(far, depth + 1); // guilty: index_pins
    }
}

/// Fires timers in the order of their deadlines. Each of the n pops descends the heap: n log n.
pub fn fire_timers(deadlines: &[u32]) -> Vec<usize> {
    let mut timers: BinaryHeap<_> = deadlines.iter().zip(0_usize..).map(Reverse).collect();
    std::iter::from_fn(|| timers.pop()).map(|Reverse((_, timer))| timer).collect()
}
