//! Peak memory beside large buffers.

use std::collections::BTreeMap;
use std::hint::black_box;

use crate::inputs::mix;

/// Paints n strokes on a canvas of 3 MB. It also keeps a label for every 100th stroke, so its
/// space is linear, as is its work.
pub fn paint_strokes(n: usize) -> usize {
    let mut canvas = vec![0_u8; 1_000 * 1_000 * 3];
    let mut labels = Vec::new();
    for stroke in 0..n {
        let at = mix(stroke as u64) as usize % canvas.len();
        canvas[at] = canvas[at].wrapping_add(17);
        if stroke % 100 == 0 {
            labels.push(format!("Stroke {stroke}")); // guilty: paint_strokes
        }
    }
    black_box((&canvas, &labels));
    labels.len()
}

/// Totals n samples by series, and flushes whenever 13,000 series are held. The map never grows
/// beyond that, so the space is bounded and the work is linear.
pub fn flush_metrics(n: usize) -> usize {
    let mut totals: BTreeMap<String, u64> = BTreeMap::new();
    let mut flushed = 0;
    for sample in (0..n as u64).map(mix) {
        *totals.entry(format!("host.{:08x}", sample >> 32)).or_default() += sample % 1_000;
        if totals.len() == 13_000 {
            flushed += black_box(std::mem::take(&mut totals)).len();
        }
    }
    flushed + black_box(totals).len()
}
