//! The growth of single sites, and the loops that they form.
//!
//! A site can outgrow the rest for a while only because its branch is taken more and more often,
//! and that must stop at "always". Growth has no such end when it comes from a loop that goes
//! round more and more times each time it is entered. Recursion counts as a loop, and so does a
//! call to a C routine.

use std::collections::HashMap;

use petgraph::Direction::Incoming;
use petgraph::algo::{has_path_connecting, kosaraju_scc};
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::NodeFiltered;

use super::{Curve, Growth, Window};
use crate::evidence::{Measurement, Site};
use crate::model::Model;

/// The power of n by which a site must steadily outgrow the model. It is clear of any log
/// factor at the sizes that ladders reach, and well under a square root.
pub const RUNAWAY_SLOPE: f64 = 0.3;

/// Counts below this owe too much to chance.
pub const LEAST_COUNT: u64 = 64;

/// More work than this each time a branch is taken is more likely a coincidence than its doing.
const MOST_STEPS_PER_BRANCH: u64 = 1000;

/// Sites that lead back to one another, or a site on its own.
#[derive(Debug, Clone, PartialEq)]
pub struct Loop {
    pub sites: Vec<Site>,
    /// The sites that run once each time the loop is entered.
    entries: Vec<Site>,
}

impl Loop {
    pub fn of_one(site: Site) -> Self {
        Self { sites: vec![site], entries: Vec::new() }
    }

    pub fn count(&self, rung: &Measurement) -> u64 {
        rung.count_in(&self.sites)
    }
}

/// The sites of a ladder, between a lower rung and the top one.
pub struct Sites<'a> {
    pub base: &'a Measurement,
    pub top: &'a Measurement,
    history: &'a [&'a Measurement],
    /// Each site that does work on the top rung, with its slope. The steepest come first.
    pub slopes: Vec<(Site, f64)>,
    flow: DiGraphMap<Site, ()>,
}

impl<'a> Sites<'a> {
    /// Over the top `doublings` of the window; `None` without counts or with a single rung.
    pub fn over(window: &'a Window, doublings: usize) -> Option<Self> {
        let history = window.history();
        let span = Curve::of_counts(history, |_| 1).top_doublings(doublings, 2).count();
        let [base, .., top] = history[history.len() - span..] else { return None };
        let flow = DiGraphMap::from_edges(&top.profile()?.edges);
        let mut sites = Self { base, top, history, slopes: Vec::new(), flow };
        let working = top.profile()?.sites.keys().filter(|site| site.is_work());
        sites.slopes = working.map(|&site| (site, sites.slope(&[site]))).collect();
        sites.slopes.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        Some(sites)
    }

    fn run(&self) -> f64 {
        (self.top.size() as f64 / self.base.size() as f64).ln()
    }

    pub fn slope_of(&self, count: impl Fn(&Measurement) -> u64) -> f64 {
        (count(self.top).max(1) as f64 / count(self.base).max(1) as f64).ln() / self.run()
    }

    pub fn slope(&self, sites: &[Site]) -> f64 {
        self.slope_of(|rung| rung.count_in(sites))
    }

    pub fn model_slope(&self, model: &Model) -> f64 {
        model.ln_growth(self.base.size(), self.top.size()) / self.run()
    }

    pub fn curve(&self, sites: &[Site]) -> Curve {
        Curve::of_counts(self.history, |rung| rung.count_in(sites))
    }

    /// The part of the top rung's work that these sites do.
    pub fn share(&self, sites: &[Site]) -> f64 {
        (self.top.count_in(sites) as f64 / self.top.steps().max(1) as f64).min(1.0)
    }

    pub fn steeper_than(&self, slope: f64) -> Vec<Site> {
        self.slopes.iter().take_while(|(_, own)| *own >= slope).map(|(site, _)| *site).collect()
    }

    /// The places that allocate, whose bytes grow at `slope` or more. The heaviest come first.
    pub fn heap_steeper_than(&self, slope: f64) -> Vec<Site> {
        let sites =
            self.top.profile().into_iter().flat_map(|profile| profile.sites.keys().copied());
        let mut sites: Vec<_> =
            sites.filter(|&site| site.is_heap() && self.slope(&[site]) >= slope).collect();
        sites.sort_by_key(|&site| (std::cmp::Reverse(self.top.count_at(site)), site));
        sites
    }

    /// The loops made of sites that grow at `reference + margin` or more, and whose work per
    /// entry grows at `margin` or more. The heaviest come first.
    pub fn loops(&self, reference: f64, margin: f64) -> Vec<Loop> {
        let mut graph = DiGraphMap::<Site, ()>::new();
        self.steeper_than(reference + margin).into_iter().for_each(|site| _ = graph.add_node(site));
        for (from, to, ()) in self.flow.all_edges() {
            if graph.contains_node(from) && graph.contains_node(to) {
                graph.add_edge(from, to, ());
            }
        }
        let as_loop = |mut sites: Vec<Site>| {
            sites.sort();
            let before = sites.iter().flat_map(|&to| self.flow.neighbors_directed(to, Incoming));
            let mut entries: Vec<_> = before.filter(|s| sites.binary_search(s).is_err()).collect();
            entries.extend(sites[0].calls());
            entries.sort();
            entries.dedup();
            let goes_round = sites.len() > 1 || graph.contains_edge(sites[0], sites[0]);
            let lengthens = self.slope(&sites) - self.slope(&entries) >= margin;
            (lengthens && (goes_round || sites[0].calls().is_some()))
                .then_some(Loop { sites, entries })
        };
        let mut loops: Vec<_> = kosaraju_scc(&graph).into_iter().filter_map(as_loop).collect();
        loops.sort_by_key(|found| std::cmp::Reverse(found.count(self.top)));
        loops
    }

    /// Whether `work` only keeps step with a branch that code of slope `reference` takes more and
    /// more often. The branch must lead to it, through nothing but sites that grow as fast; or it
    /// is a later pass over what the branch collected, and so is not entered more often itself.
    pub fn follows_a_branch(&self, work: &Loop, reference: f64) -> bool {
        let slopes: HashMap<_, _> = self.slopes.iter().copied().collect();
        let is_fast = |site| slopes.get(&site) >= Some(&(reference + RUNAWAY_SLOPE / 2.0));
        let least = (self.slope(&work.sites) - RUNAWAY_SLOPE).max(reference + RUNAWAY_SLOPE);
        let least_taken = (work.count(self.top) / MOST_STEPS_PER_BRANCH).max(LEAST_COUNT);
        let is_later_pass = self.slope(&work.entries) < RUNAWAY_SLOPE;
        let fast_flow = NodeFiltered(&self.flow, is_fast);
        self.steeper_than(least).into_iter().any(|branch| {
            let before = || self.flow.neighbors_directed(branch, Incoming);
            self.top.count_at(branch) >= least_taken
                && self.base.count_at(branch) > 0
                && before().next().is_some()
                && !before().any(is_fast)
                && Growth::of(&self.curve(&[branch])).least > reference + RUNAWAY_SLOPE
                && (is_later_pass || has_path_connecting(&fast_flow, branch, work.sites[0], None))
        })
    }

    /// The sites that outgrow `reference` for no other reason than a busier branch.
    pub fn bounded(&self, reference: f64, margin: f64) -> Vec<Site> {
        let fast = Loop { sites: self.steeper_than(reference + margin), entries: Vec::new() };
        let is_bounded = |work: &Loop| {
            work.count(self.top) < LEAST_COUNT || self.follows_a_branch(work, reference)
        };
        let are_bounded = is_bounded(&fast) && self.loops(reference, margin).iter().all(is_bounded);
        if are_bounded { fast.sites } else { Vec::new() }
    }
}
