//! Loops that outgrow the model, found long before they show in the total.
//!
//! A site can outgrow the model for a while only because its branch is taken more and more
//! often, and that must stop at "always". Growth has no such end when it comes from a loop that
//! goes round more and more times each time it is entered. So it is loops that are convicted.
//! Recursion counts as a loop, and so does a call to a memory routine.

use std::collections::{BTreeSet, HashMap};

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::curve::Curve;
use super::trend::{self, LOG_ACCELERATION, SUSTAINED_DOUBLINGS};
use super::window::Window;
use super::{Rules, series};
use crate::measurement::{Flow, Measurement, Site};
use crate::model::Model;

/// The power of n by which a loop must steadily outgrow the model. It is clear of any log
/// factor at the sizes that ladders reach, and well under a square root.
const RUNAWAY_SLOPE: f64 = 0.3;

/// A smaller part of the work would take over only at sizes thousands of times larger.
const LEAST_SHARE: f64 = 0.001;

/// Counts below this owe too much to chance.
pub const LEAST_STEPS: u64 = 256;

/// A branch taken fewer times than this is too noisy to excuse anything.
const LEAST_BRANCHES: u64 = 64;

/// A smaller loop could not reach the least share before the ladder grew costly.
const LEAST_SUSPECT_SHARE: f64 = LEAST_SHARE / 100.0;

/// More work than this each time a branch is taken is more likely a coincidence than its doing.
const MOST_STEPS_PER_BRANCH: u64 = 1000;

/// Sites that lead back to one another.
#[derive(Debug, Clone, PartialEq)]
pub struct Loop {
    pub sites: Vec<Site>,
    /// The sites that run once each time the loop is entered.
    entries: BTreeSet<Site>,
}

impl Loop {
    /// A site on its own, for want of a loop.
    pub fn of_one(site: Site) -> Self {
        Self { sites: vec![site], entries: BTreeSet::new() }
    }

    pub fn steps(&self, rung: &Measurement) -> u64 {
        rung.steps_in(&self.sites)
    }

    fn ln_steps_per_entry(&self, rung: &Measurement) -> f64 {
        let entries = rung.steps_in(&self.entries);
        (self.steps(rung).max(1) as f64 / entries.max(1) as f64).ln()
    }
}

/// The sites of a ladder, between a lower rung and the top one.
pub struct Growth<'a> {
    pub base: &'a Measurement,
    pub top: &'a Measurement,
    /// From the base to the top.
    rungs: Vec<&'a Measurement>,
    /// Each site that does work on the top rung, with its slope in log-log space.
    pub slopes: Vec<(Site, f64)>,
    edges: Vec<(Site, Site)>,
}

impl<'a> Growth<'a> {
    /// Over the top `doublings` of the window; `None` without counts or with a single rung.
    pub fn over(window: &Window<'a>, doublings: u32, flow: Option<&Flow>) -> Option<Self> {
        let rungs = window.history();
        let span = Curve::of_counts(rungs, |_| 1).top_doublings(doublings, 2).count();
        let rungs = rungs[rungs.len() - span..].to_vec();
        let [base, .., top] = rungs[..] else { return None };
        let mut growth = Self { base, top, rungs, slopes: Vec::new(), edges: flow?.taken(top) };
        let sites = top.counts.as_ref()?.sites.keys().filter(|site| site.is_work());
        growth.slopes =
            sites.map(|&site| (site, growth.slope(|rung| rung.steps_at(site)))).collect();
        growth.slopes.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        Some(growth)
    }

    fn run(&self) -> f64 {
        (self.top.size() as f64 / self.base.size() as f64).ln()
    }

    pub fn slope(&self, steps: impl Fn(&Measurement) -> u64) -> f64 {
        (steps(self.top).max(1) as f64 / steps(self.base).max(1) as f64).ln() / self.run()
    }

    pub fn model_slope(&self, model: &Model) -> f64 {
        model.ln_growth(self.base.size(), self.top.size()) / self.run()
    }

    /// The part of the top rung's work that these steps are.
    pub fn share(&self, steps: u64) -> f64 {
        (steps as f64 / self.top.rung.steps.unwrap_or(0).max(1) as f64).min(1.0)
    }

    pub fn sites_from(&self, slope: f64) -> impl Iterator<Item = Site> {
        self.slopes.iter().take_while(move |(_, own)| *own >= slope).map(|(site, _)| *site)
    }

    /// Whether this work is what a branch leads to, in code that keeps to `reference`: the branch
    /// is steadily taken more often, and the work is a modest amount each time. That covers a
    /// later loop over what the branch collected, such as a list of collisions.
    pub fn follows_a_branch(&self, work: impl Fn(&Measurement) -> u64, reference: f64) -> bool {
        let least = (self.slope(&work) - RUNAWAY_SLOPE).max(reference + RUNAWAY_SLOPE);
        let least_taken = (work(self.top) / MOST_STEPS_PER_BRANCH).max(LEAST_BRANCHES);
        if self.sites_from(least).all(|site| self.top.steps_at(site) < least_taken) {
            return false;
        }
        let slopes: HashMap<_, _> = self.slopes.iter().copied().collect();
        let mut from_steady_code: HashMap<Site, bool> = HashMap::new();
        for (from, to) in &self.edges {
            *from_steady_code.entry(*to).or_insert(true) &=
                slopes[from] < reference + RUNAWAY_SLOPE / 2.0;
        }
        let is_branch = |site: &Site| {
            from_steady_code.get(site) == Some(&true) && self.base.steps_at(*site) > 0
        };
        self.sites_from(least).filter(is_branch).any(|site| {
            let steps = Curve::of_counts(&self.rungs, |rung| rung.steps_at(site));
            self.top.steps_at(site) >= least_taken
                && steps
                    .spaced()
                    .local_slopes()
                    .iter()
                    .all(|&slope| slope > reference + RUNAWAY_SLOPE)
        })
    }

    /// The loops made of sites that grow at `reference + margin` or more, and whose work per
    /// entry grows at `margin` or more. The heaviest come first.
    pub fn loops(&self, reference: f64, margin: f64) -> Vec<Loop> {
        let mut graph = DiGraphMap::<Site, ()>::new();
        self.sites_from(reference + margin).for_each(|site| _ = graph.add_node(site));
        let mut entering: HashMap<Site, Vec<Site>> = HashMap::new();
        for &(from, to) in &self.edges {
            entering.entry(to).or_default().push(from);
            if graph.contains_node(from) && graph.contains_node(to) {
                graph.add_edge(from, to, ());
            }
        }
        let as_loop = |mut sites: Vec<Site>| {
            sites.sort();
            let before = sites.iter().filter_map(|site| entering.get(site)).flatten().copied();
            let entries = match (
                sites[0].calls(),
                sites.len() > 1 || graph.contains_edge(sites[0], sites[0]),
            ) {
                (Some(calls), _) => BTreeSet::from([calls]),
                (None, true) => before.filter(|site| sites.binary_search(site).is_err()).collect(),
                (None, false) => return None,
            };
            Some(Loop { sites, entries })
        };
        let mut loops: Vec<_> = kosaraju_scc(&graph).into_iter().filter_map(as_loop).collect();
        loops.retain(|found| {
            found.ln_steps_per_entry(self.top) - found.ln_steps_per_entry(self.base)
                >= margin * self.run()
        });
        loops.sort_by_key(|found| std::cmp::Reverse(found.steps(self.top)));
        loops
    }
}

/// What the sites say about a model.
#[derive(Debug, Default)]
pub struct Inspection {
    /// The loops that steadily outgrow it.
    pub runaways: Vec<Loop>,
    /// Their part of the top rung's work, with what they call.
    pub share: f64,
    /// Whether a loop has begun to outgrow it, so that more rungs could convict.
    pub suspect: bool,
    /// The sites that outgrow it only because a branch is taken more often.
    pub bounded: Vec<Site>,
    /// Whether some site grows as it does, however little that shows in the total.
    pub keeps_pace: bool,
}

pub fn inspect(window: &Window, model: &Model, flow: Option<&Flow>, rules: &Rules) -> Inspection {
    let Some(growth) = Growth::over(window, SUSTAINED_DOUBLINGS, flow) else {
        return Inspection::default();
    };
    let (reference, least) = (growth.model_slope(model), RUNAWAY_SLOPE.max(rules.slope_tolerance));
    let c_of = |steps: &dyn Fn(&Measurement) -> u64| {
        Curve::of_counts(window.history(), steps).over(model).spaced()
    };
    let top_of = |c: &Curve| c.top_doublings(SUSTAINED_DOUBLINGS, series::LEAST_RUNGS);
    let is_heavy = |steps: u64| steps >= LEAST_STEPS;

    let mut inspection = Inspection::default();
    // A loop's sites differ a little in slope, and all of them are needed to close it.
    let margin = least * 2.0 / 3.0;
    for found in growth
        .loops(reference, margin)
        .into_iter()
        .filter(|found| is_heavy(found.steps(growth.top)))
    {
        if growth.follows_a_branch(|rung| found.steps(rung), reference) {
            continue;
        }
        let c = c_of(&|rung| found.steps(rung));
        let top = top_of(&c);
        let has_run_all_along = found.steps(growth.base) > 0;
        let is_power = !top.is_wide() || top.acceleration().is_some_and(|a| a > LOG_ACCELERATION);
        // A loop that started late is steep at first, but three rungs show if it is only a log.
        let is_young = window
            .history()
            .iter()
            .rev()
            .take(series::LEAST_RUNGS)
            .any(|rung| found.steps(rung) == 0);
        let may_be_power = is_young
            || c.top(series::LEAST_RUNGS).acceleration().is_none_or(|a| a > LOG_ACCELERATION);
        inspection.suspect |= may_be_power
            && c.last_slope() > least
            && growth.share(found.steps(growth.top)) >= LEAST_SUSPECT_SHARE;
        if has_run_all_along && is_power && trend::is_sustained(&top, 1.0, least, c.wobble()) {
            inspection.runaways.push(found);
        }
    }
    let fast: Vec<_> = growth.sites_from(reference + margin).collect();
    let fast_steps = |rung: &Measurement| rung.steps_in(&fast);
    inspection.share = growth.share(fast_steps(growth.top));
    if inspection.runaways.is_empty() && growth.follows_a_branch(fast_steps, reference) {
        inspection.bounded = fast;
    }
    if inspection.share < LEAST_SHARE {
        inspection.runaways.clear();
    }
    let is_level = |site| {
        top_of(&c_of(&|rung| rung.steps_at(site)))
            .local_slopes()
            .iter()
            .all(|slope| slope.abs() <= rules.slope_tolerance)
    };
    inspection.keeps_pace = growth.sites_from(reference - rules.slope_tolerance).any(is_level);
    inspection
}
