//! Costs that depend on whether a length is round.

use crate::inputs::mix;

/// The Walsh spectrum of a signal. A power of two takes butterflies, in n log n, and any other
/// length multiplies by the whole matrix: quadratic.
pub fn walsh_spectrum(signal: &[u32]) -> Vec<i64> {
    let mut bins: Vec<i64> = signal.iter().map(|&s| i64::from(s)).collect();
    if !bins.len().is_power_of_two() {
        for (k, bin) in bins.iter_mut().enumerate() {
            let sign = |i: usize| 1 - 2 * i64::from((i & k).count_ones() % 2);
            let term = |(i, &s): (usize, &u32)| sign(i) * i64::from(s); // guilty: walsh_spectrum
            *bin = signal.iter().enumerate().map(term).sum(); // guilty: walsh_spectrum
        }
        return bins;
    }
    for level in 0..bins.len().ilog2() {
        for block in bins.chunks_mut(2 << level) {
            let (low, high) = block.split_at_mut(1 << level);
            for (a, b) in low.iter_mut().zip(high) {
                (*a, *b) = (*a + *b, *a - *b);
            }
        }
    }
    bins
}

/// Lays photos out in rows of eight. If the last row is ragged, each row's top is measured afresh
/// from all the photos above it: quadratic unless 8 divides n.
pub fn gallery_rows(heights: &[u32]) -> Vec<u64> {
    let tallest = |row: &[u32]| u64::from(row.iter().copied().max().unwrap_or(0));
    let ragged = !heights.len().is_multiple_of(8);
    let mut tops = Vec::new();
    let mut top = 0;
    for (i, row) in heights.chunks(8).enumerate() {
        if ragged {
            top = heights[..8 * i].chunks(8).map(tallest).sum(); // guilty: gallery_rows
        }
        tops.push(top);
        top += tallest(row);
    }
    tops
}

/// Checksums a packet. Whole words are hashed as they lie, and any other length goes byte by byte,
/// which is eight times the work: linear.
pub fn packet_checksum(packet: &[u8]) -> u64 {
    match packet.as_chunks::<8>() {
        (words, []) => words.iter().fold(0, |sum, &word| mix(sum ^ u64::from_le_bytes(word))),
        _ => packet.iter().fold(0, |sum, &byte| mix(sum ^ u64::from(byte))),
    }
}
