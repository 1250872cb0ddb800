//! From loose samples to series.

use std::collections::HashSet;

use super::Imported;
use crate::support::input::listed;
use crate::support::stats;

impl Imported {
    /// Sorts `samples`, and replaces those of one size with their median.
    pub(super) fn new(name: String, mut samples: Vec<(u64, f64)>, notes: Vec<String>) -> Self {
        samples.sort_unstable_by_key(|&(size, _)| size);
        let mut costs = Vec::new();
        let points = samples.chunk_by(|a, b| a.0 == b.0).filter_map(|repeats| {
            costs.clear();
            costs.extend(repeats.iter().map(|&(_, cost)| cost));
            Some((repeats[0].0, stats::median(&mut costs)?))
        });
        Self { name, points: points.collect(), notes }
    }
}

/// Tells series of one name apart, by adding their place in the list to the later ones.
pub fn make_names_unique(series: &mut [Imported]) {
    let mut taken = HashSet::with_capacity(series.len());
    for (index, measured) in series.iter_mut().enumerate() {
        while !taken.insert(measured.name.clone()) {
            measured.name = format!("{} #{}", measured.name, index + 1);
        }
    }
}

/// Notes on the first series the `benchmarks` that are in no series, and `why`.
pub fn note_left_out(series: &mut [Imported], why: &str, benchmarks: &[impl AsRef<str>]) {
    if let Some(first) = series.first_mut()
        && !benchmarks.is_empty()
    {
        first.notes.push(format!("left out of this report {why}: {}", listed(benchmarks)));
    }
}
