//! How much of a package's code a hunt reached.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::Inquiry;
use crate::evidence::Site;
use crate::harness::symbols::Place;
use crate::report::Reach;

impl Inquiry<'_> {
    /// Only code that the expression could call is in the harness, so only that counts. A package
    /// that has none there is a shell around its dependencies, and theirs counts instead.
    pub fn reach(&self, reached: &HashSet<Site>) -> Reach {
        let Some(counted) = &self.built.harness.counted else { return Reach::default() };
        let mut files = std::collections::HashMap::new();
        let mut is_own = |place: &Place| {
            let own = || {
                let frame = self.locator.frame(place, self.ladder, self.built);
                (frame.package == self.ladder.package && frame.file != "Cargo.toml", frame.file)
            };
            files.entry(place.file.clone()).or_insert_with(own).0
        };
        let is_code = |place: &Place| {
            self.locator.is_shown(place, self.built) && !self.locator.is_generated(place)
        };
        let mut shown = std::collections::HashMap::new();
        let mut lines = BTreeMap::<_, (Place, bool, Vec<Site>)>::new();
        for block in counted.flow.blocks() {
            let operations = counted.symbols.operations(counted.flow.extent(block).0);
            let places = operations.first().map(|&at| counted.symbols.at(at)).unwrap_or_default();
            // Clean-up code runs only after a panic, and nobody wrote it.
            if places.iter().any(|place| place.function == "drop_in_place") {
                continue;
            }
            for place in places.into_iter().filter(|place| place.line.is_some()) {
                if *shown.entry(place.file.clone()).or_insert_with(|| is_code(&place)) {
                    let key = (!is_own(&place), place.file.clone(), place.line);
                    let line = lines.entry(key).or_insert((place, false, Vec::new()));
                    line.1 |= reached.contains(&block);
                    line.2.push(block);
                }
            }
        }
        let is_shell = lines.keys().next().is_some_and(|(is_foreign, ..)| *is_foreign);
        lines.retain(|(is_foreign, ..), _| *is_foreign == is_shell);

        let unreached = |block: &Site| !reached.contains(block);
        let edges = counted.flow.blocks().filter(unreached).flat_map(|from| {
            counted
                .flow
                .within_function(from)
                .iter()
                .copied()
                .filter(unreached)
                .map(move |to| (from, to))
        });
        let graph = DiGraphMap::<Site, ()>::from_edges(edges);
        let is_loop =
            |blocks: &Vec<Site>| blocks.len() > 1 || graph.contains_edge(blocks[0], blocks[0]);
        let loops = kosaraju_scc(&graph).into_iter().filter(is_loop).enumerate();
        let loop_of: BTreeMap<_, _> = loops
            .flat_map(|(index, blocks)| blocks.into_iter().map(move |block| (block, index)))
            .collect();
        // Each loop is named by its first line that was reached nowhere.
        let mut named = BTreeSet::new();
        let mut names_a_loop = |blocks: &[Site]| {
            let loops = blocks.iter().filter_map(|block| loop_of.get(block));
            loops.filter(|&&index| named.insert(index)).count() > 0
        };
        let firsts =
            lines.values().filter(|(_, is_reached, blocks)| !is_reached && names_a_loop(blocks));
        Reach {
            unreached_loops: firsts
                .map(|(place, ..)| self.locator.frame(place, self.ladder, self.built))
                .collect(),
            lines: lines.len() as u64,
            lines_reached: lines.values().filter(|(_, is_reached, _)| *is_reached).count() as u64,
        }
    }
}
