//! Linear work that is meant to need constant space.

use std::hint::black_box;

use crate::inputs::mix;

/// Streams n events through an 8 MiB ring. It also keeps a seek mark for every 32nd event, so its
/// space is linear, as is its work.
pub fn stream_events(n: usize) -> u64 {
    let mut ring = vec![0_u64; 1 << 20];
    let mut marks = Vec::new();
    let mut state = 0;
    for event in 0..n {
        state = mix(state);
        ring[event % (1 << 20)] = state;
        if event % 32 == 0 {
            marks.push(state); // guilty: stream_events
        }
    }
    black_box((&ring, &marks));
    state
}

/// Uploads n rows in batches. A batch grows to at most 5,000 rows and is then dropped, so the space
/// is bounded and the work is linear.
pub fn batched_upload(n: usize) -> usize {
    let send = |batch: Vec<String>| black_box(batch).iter().map(String::len).sum::<usize>();
    let mut batch = Vec::new();
    let mut bytes = 0;
    for row in 0..n as u64 {
        batch.push(format!("{:016x}", mix(row)));
        if batch.len() >= 5000 {
            bytes += send(std::mem::take(&mut batch));
        }
    }
    bytes + send(batch)
}
