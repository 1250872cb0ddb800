//! The growth of single sites, and the loops that they form.
//!
//! A site can outgrow the rest for a while only because its branch is taken more and more often,
//! and that must stop at "always". Growth has no such end when it comes from a loop that goes
//! round more and more times each time it is entered. Recursion counts as a loop, and so does a
//! call to a C routine.

use petgraph::Direction::Incoming;
use petgraph::algo::{has_path_connecting, kosaraju_scc};
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::NodeFiltered;

use super::{Curve, Growth, Window};
use crate::evidence::{Measurement, Site};
use crate::model::Model;
use crate::report::Metric;

/// The power of n by which a site must steadily outgrow the model. It is clear of any log
/// factor at the sizes that ladders reach, and well under a square root.
pub const RUNAWAY_SLOPE: f64 = 0.3;

/// Fewer hits than this owe too much to chance.
pub const LEAST_COUNT: u64 = 64;

/// More work than this each time a branch is taken is more likely a coincidence than its doing.
const MOST_HITS_PER_BRANCH: u64 = 1000;

/// Sites that lead back to one another, or a site on its own.
#[derive(Debug, Clone, PartialEq)]
pub struct Loop {
    pub sites: Vec<Site>,
    /// The sites that run once each time the loop is entered.
    entries: Vec<Site>,
}

impl Loop {
    pub fn of(sites: Vec<Site>) -> Self {
        Self { sites, entries: Vec::new() }
    }

    pub fn count(&self, rung: &Measurement) -> u64 {
        rung.count_in(&self.sites)
    }
}

/// The sites of one metric, between a lower rung and the top one.
pub struct Sites<'a> {
    pub base: &'a Measurement,
    pub top: &'a Measurement,
    metric: Metric,
    history: &'a [&'a Measurement],
    /// Each site that is active on the top rung, with its slope. The steepest come first.
    slopes: Vec<(Site, f64)>,
    flow: DiGraphMap<Site, ()>,
}

impl<'a> Sites<'a> {
    /// Over the top `doublings` of the window; `None` without counts or with a single rung.
    pub fn over(window: &'a Window, doublings: usize, metric: Metric) -> Option<Self> {
        let history = window.history();
        let span = Curve::of_counts(history, |_| 1).top_doublings(doublings, 2).count();
        let [base, .., top] = history[history.len() - span..] else { return None };
        let profile = top.profile().filter(|_| metric != Metric::Time)?;
        let flow = DiGraphMap::from_edges(&profile.edges);
        let mut sites = Self { base, top, metric, history, slopes: Vec::new(), flow };
        let working = profile.sites.keys().filter(|site| site.metric() == Some(metric));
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

    /// Sites grow by their hits, since a block that only jumps takes no step but may close a loop.
    pub fn slope(&self, sites: &[Site]) -> f64 {
        self.slope_of(|rung| rung.hits_in(sites))
    }

    pub fn model_slope(&self, model: &Model) -> f64 {
        model.ln_growth(self.base.size(), self.top.size()) / self.run()
    }

    pub fn curve(&self, sites: &[Site]) -> Curve {
        Curve::of_counts(self.history, |rung| rung.hits_in(sites))
    }

    /// The curve of a site that has been active since the base rung. The counter gives an allocation
    /// a new site once its blocks are large, so that one's curve may start later.
    pub fn established(&self, site: Site) -> Option<Curve> {
        if self.metric != Metric::Space {
            return (self.base.hits_in(&[site]) > 0).then(|| self.curve(&[site]));
        }
        let since = self.history.rsplit(|rung| rung.count_at(site) == 0).next()?;
        Some(Curve::of_counts(since, |rung| rung.count_at(site)))
    }

    /// The part of the top rung's cost that is these sites'.
    pub fn share(&self, sites: &[Site]) -> f64 {
        (self.top.count_in(sites) as f64 / self.top.rung.cost(self.metric).unwrap_or(1.0)).min(1.0)
    }

    pub fn steeper_than(&self, slope: f64) -> Vec<Site> {
        self.slopes.iter().take_while(|(_, own)| *own >= slope).map(|(site, _)| *site).collect()
    }

    /// The loops made of sites that grow at `reference + margin` or more, and whose work per
    /// entry grows at `margin` or more; for the heap, such sites alone. The heaviest come first.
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
            (lengthens && (goes_round || !sites[0].is_block())).then_some(Loop { sites, entries })
        };
        let mut loops: Vec<_> = kosaraju_scc(&graph).into_iter().filter_map(as_loop).collect();
        loops.sort_by_key(|found| std::cmp::Reverse(found.count(self.top)));
        loops
    }

    /// Whether `work` outgrows `reference` only for a while, because it keeps step with a branch
    /// that is taken more and more often. The branch must lead to it, through nothing but sites that
    /// grow as fast; or it is a later pass over what the branch collected, and is seldom entered
    /// itself. Filling the heap takes steps, so an allocation cannot outgrow those for long.
    pub fn is_bounded(&self, work: &Loop, reference: f64) -> bool {
        if self.metric == Metric::Space {
            let steps = Growth::of(&Curve::of_counts(self.history, Measurement::steps));
            return steps.slope < reference + RUNAWAY_SLOPE / 2.0;
        }
        let is_fast = |site| self.slope(&[site]) >= reference + RUNAWAY_SLOPE / 2.0;
        // Work that started late is steep at first, but its pace is already that of its cause.
        let Growth { slope, pace, .. } = Growth::of(&self.curve(&work.sites));
        let least = (pace.map_or(slope, |pace| pace.power.min(slope)) - RUNAWAY_SLOPE)
            .max(reference + RUNAWAY_SLOPE);
        let least_taken = (self.top.hits_in(&work.sites) / MOST_HITS_PER_BRANCH).max(LEAST_COUNT);
        let is_later_pass = self.slope(&work.entries) < RUNAWAY_SLOPE
            || self.top.hits_in(&work.entries) < LEAST_COUNT;
        let fast_flow = NodeFiltered(&self.flow, is_fast);
        self.steeper_than(least).into_iter().any(|branch| {
            let mut before = self.flow.neighbors_directed(branch, Incoming).peekable();
            (self.top.hits_in(&[branch]) >= least_taken && self.base.hits_in(&[branch]) > 0)
                && (before.peek().is_some() && !before.any(is_fast))
                && Growth::of(&self.curve(&[branch])).least > reference + RUNAWAY_SLOPE
                && (is_later_pass || has_path_connecting(&fast_flow, branch, work.sites[0], None))
        })
    }
}
