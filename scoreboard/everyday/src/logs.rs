//! Work that is linear but for log factors.

/// The median of each bucket at every zoom level of a chart. Each of the log n levels sorts all its
/// buckets from the unsorted readings: n log^2 n.
pub fn zoom_medians(readings: &[u32]) -> Vec<u32> {
    let mut medians = Vec::new();
    let mut width = 2;
    while width <= readings.len() {
        let mut level = readings.to_vec();
        for bucket in level.chunks_mut(width) {
            bucket.sort_unstable(); // guilty: zoom_medians
            medians.push(bucket[bucket.len() / 2]);
        }
        width *= 2;
    }
    medians
}

/// The 50th, 90th and 99th percentiles, from one sort of the unsorted latencies: n log n.
pub fn percentiles(latencies: &[u32]) -> [Option<u32>; 3] {
    let mut sorted = latencies.to_vec();
    sorted.sort_unstable();
    [50, 90, 99].map(|percent| sorted.get(sorted.len() * percent / 100).copied())
}
