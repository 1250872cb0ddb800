//! Finds the series in a benchmark that was run over one or more parameters.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use indexmap::IndexMap;

use super::{Imported, number};
use crate::support::input::quoted;

/// A parameter of one of these names is the size, however many values the others take.
const SIZE_NAMES: [&str; 4] = ["n", "size", "len", "length"];

/// One measurement.
pub struct Run<'a> {
    /// The command, or the benchmark's full name.
    pub label: &'a str,
    /// Names, which may be empty, and values. All runs of a benchmark have the same names.
    pub parameters: Vec<(&'a str, &'a str)>,
    pub nanos: f64,
}

/// Runs that differ only in their size.
pub struct Sweep<'a> {
    /// The size's place among the parameters.
    pub size: usize,
    /// The places of the parameters that tell this sweep from the benchmark's others.
    pub held: Vec<usize>,
    pub runs: Vec<&'a Run<'a>>,
}

impl Sweep<'_> {
    pub fn measured(&self, name: String) -> Imported {
        let sample = |run: &&Run| Some((number::size(run.parameters[self.size].1)?, run.nanos));
        let parameters = &self.runs[0].parameters;
        let choice = (parameters.len() > 1).then(|| match parameters[self.size].0 {
            "" => format!("the size is argument {}", self.size + 1),
            name => format!("the size is the parameter {}", quoted(name)),
        });
        Imported::new(name, self.runs.iter().filter_map(sample).collect(), Vec::from_iter(choice))
    }
}

/// `items` by `key`, in the order in which the keys first appear.
pub fn group<K: Hash + Eq, T>(items: impl IntoIterator<Item = (K, T)>) -> IndexMap<K, Vec<T>> {
    let mut groups = IndexMap::<K, Vec<T>>::new();
    for (key, item) in items {
        groups.entry(key).or_default().push(item);
    }
    groups
}

/// The sweeps in the runs of one benchmark: none if no parameter is a whole number.
pub fn split<'a>(runs: &'a [Run<'a>]) -> Vec<Sweep<'a>> {
    let Some(size) = size_parameter(runs) else { return Vec::new() };
    let places = 0..runs[0].parameters.len();
    let held: Vec<_> = places.filter(|&place| !follows(runs, place, size)).collect();
    let values = |run: &Run<'a>| held.iter().map(|&at| run.parameters[at].1).collect::<Vec<_>>();
    let sweeps = group(runs.iter().map(|run| (values(run), run))).into_values();
    sweeps.map(|runs| Sweep { size, held: held.clone(), runs }).collect()
}

/// The whole-number parameter that is named like a size, or else the first with the most values.
fn size_parameter(runs: &[Run]) -> Option<usize> {
    let candidates =
        runs.first()?.parameters.iter().enumerate().filter_map(|(place, (name, _))| {
            let sizes = runs.iter().map(|run| number::size(run.parameters[place].1));
            let values = sizes.collect::<Option<HashSet<_>>>()?.len();
            let named = values > 1 && SIZE_NAMES.iter().any(|size| size.eq_ignore_ascii_case(name));
            Some((place, (named, values)))
        });
    candidates.rev().max_by_key(|&(_, rank)| rank).map(|(place, _)| place)
}

/// Whether the size settles the parameter at `place`, as with the sides of a square matrix.
fn follows(runs: &[Run], place: usize, size: usize) -> bool {
    let mut by_size = HashMap::new();
    runs.iter().all(|run| {
        let value = run.parameters[place].1;
        *by_size.entry(run.parameters[size].1).or_insert(value) == value
    })
}
