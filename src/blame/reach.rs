//! How much of a package's code a hunt reached.

use std::collections::{BTreeMap, HashMap, HashSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::Inquiry;
use super::frames::CLIMB;
use crate::evidence::Site;
use crate::harness::symbols::Place;
use crate::harness::{Counted, Flow};
use crate::report::Reach;

/// Whose a file is. The package's own sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Package,
    Dependency,
}

struct Line {
    place: Place,
    blocks: Vec<Site>,
    is_reached: bool,
}

impl Inquiry<'_> {
    /// Only code that the expression could call counts. A package that has none is a shell around
    /// its dependencies, and theirs counts instead.
    pub fn reach(&self, reached: &HashSet<Site>) -> Reach {
        let Some(counted) = &self.built.harness.counted else { return Reach::default() };
        let mut owners = HashMap::new();
        let mut lines = BTreeMap::new();
        for (block, places) in callable(counted, reached) {
            for place in places.into_iter().filter(|place| place.line.is_some()) {
                let owner = owners.entry(place.file.clone()).or_insert_with(|| self.owner(&place));
                let Some(owner) = *owner else { continue };
                let line = lines.entry((owner, place.file.clone(), place.line));
                let line = line.or_insert(Line { place, blocks: Vec::new(), is_reached: false });
                line.is_reached |= reached.contains(&block);
                line.blocks.push(block);
            }
        }
        let nearest = lines.keys().next().map(|&(owner, ..)| owner);
        lines.retain(|&(owner, ..), _| Some(owner) == nearest);

        // Each loop is named by its first line that was reached nowhere.
        let (loop_of, mut named) = (unreached_loops(&counted.flow, reached), HashSet::new());
        let mut names_a_loop = |line: &Line| {
            let loops = line.blocks.iter().filter_map(|block| loop_of.get(block));
            loops.filter(|&&index| named.insert(index)).count() > 0
        };
        let firsts = lines.values().filter(|line| !line.is_reached && names_a_loop(line));
        let frame = |line: &Line| self.locator.frame(&line.place, self.ladder, self.built);
        Reach {
            unreached_loops: firsts.map(frame).collect(),
            lines: lines.len() as u64,
            lines_reached: lines.values().filter(|line| line.is_reached).count() as u64,
        }
    }

    fn owner(&self, place: &Place) -> Option<Owner> {
        let frame = || self.locator.frame(place, self.ladder, self.built);
        (!place.is_std() && !self.locator.is_generated(place)).then(|| {
            if frame().package == self.ladder.package { Owner::Package } else { Owner::Dependency }
        })
    }
}

/// Each block that is not there for another ladder alone, with the place where it starts.
fn callable(counted: &Counted, reached: &HashSet<Site>) -> Vec<(Site, Vec<Place>)> {
    let places = |block| {
        let operations = counted.symbols.operations(counted.flow.extent(block).0);
        (block, operations.first().map(|&at| counted.symbols.at(at)).unwrap_or_default())
    };
    let mut blocks: Vec<_> = counted.flow.blocks().map(places).collect();
    let is_in = |places: &[Place], function| places.iter().any(|place| place.function == function);
    let ladders = blocks.iter().filter(|(_, places)| is_in(places, CLIMB)).map(|&(block, _)| block);
    let (anyones, own) =
        (counted.flow.closure(ladders), counted.flow.closure(reached.iter().copied()));
    // Nobody wrote the code that drops values, and most of it runs only after a panic.
    blocks.retain(|(block, places)| {
        (own.contains(block) || !anyones.contains(block)) && !is_in(places, "drop_in_place")
    });
    blocks
}

/// For each block of a loop that never ran, that loop's number.
fn unreached_loops(flow: &Flow, reached: &HashSet<Site>) -> HashMap<Site, usize> {
    let unreached = |block: &Site| !reached.contains(block);
    let edges = flow.blocks().filter(unreached).flat_map(|from| {
        flow.within_function(from).iter().copied().filter(unreached).map(move |to| (from, to))
    });
    let graph = DiGraphMap::<Site, ()>::from_edges(edges);
    let is_loop =
        |blocks: &Vec<Site>| blocks.len() > 1 || graph.contains_edge(blocks[0], blocks[0]);
    let loops = kosaraju_scc(&graph).into_iter().filter(is_loop).enumerate();
    loops.flat_map(|(index, blocks)| blocks.into_iter().map(move |block| (block, index))).collect()
}
