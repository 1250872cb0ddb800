//! Which suspects are worth a closer look, and in which order.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::probing::Stage;
use crate::evidence::Site;
use crate::pattern::Pattern;

/// A site is checked again once it has been a suspect this many times as often. Most are innocent
/// every time, but one may be innocent under common patterns and guilty under a rare one.
const PATIENCE: f64 = 1.25;

/// The same for a site that a lead explains. It may be a helper that another cause shares.
const EXPLAINED_PATIENCE: f64 = 4.0;

/// How often such a site is examined at most.
const EXPLAINED_LOOKS: u64 = 3;

/// A pattern under which these sites outgrew the bound at a check, or overran a limit.
pub struct Suspicion {
    pub pattern: Pattern,
    pub stage: Stage,
    /// The first is the one to follow: the heaviest or, for an overrun, the rarest.
    pub sites: Vec<Site>,
    pub has_overrun: bool,
}

#[derive(Default)]
pub struct Suspicions {
    /// How often each site has been a suspect, and at which count it is next checked.
    seen: HashMap<Site, (u64, u64)>,
    explained: HashSet<Site>,
    /// The shortest for each heaviest site.
    waiting: IndexMap<Site, Suspicion>,
    examined: HashMap<Site, u64>,
}

impl Suspicions {
    /// Notes that these sites were suspects, and says whether any is due to be checked.
    pub fn is_due(&mut self, sites: &[Site]) -> bool {
        let mut is_due = false;
        for site in sites {
            let (count, next) = self.seen.entry(*site).or_default();
            *count += 1;
            is_due |= count >= next;
        }
        for site in sites.iter().filter(|_| is_due) {
            let patience =
                if self.explained.contains(site) { EXPLAINED_PATIENCE } else { PATIENCE };
            self.seen.entry(*site).and_modify(|(count, next)| {
                if count >= next {
                    *next = (*count as f64 * patience) as u64 + 1;
                }
            });
        }
        is_due
    }

    pub fn add(&mut self, mut suspicion: Suspicion) {
        if suspicion.has_overrun && !self.is_due(&suspicion.sites) && !suspicion.sites.is_empty() {
            return;
        }
        // Most overruns are of work that has a limit. One that has none goes its own way somewhere.
        if suspicion.has_overrun {
            suspicion.sites.sort_by_key(|site| self.seen.get(site).map(|&(count, _)| count));
        }
        let key = suspicion.sites.first().copied().unwrap_or(Site::WHOLE_HEAP);
        if self.is_explained(&suspicion.sites) && self.examined.get(&key) >= Some(&EXPLAINED_LOOKS)
        {
            return;
        }
        let is_better = |other: &Suspicion| suspicion.pattern.length() < other.pattern.length();
        if self.waiting.get(&key).is_none_or(is_better) {
            self.waiting.insert(key, suspicion);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn explain(&mut self, sites: &[Site]) {
        self.explained.extend(sites);
    }

    /// Whether the leads so far account for most of these sites, the heaviest included.
    pub fn is_explained(&self, sites: &[Site]) -> bool {
        let explained = sites.iter().filter(|site| self.explained.contains(site)).count();
        sites.first().is_some_and(|site| self.explained.contains(site))
            && 2 * explained > sites.len()
    }

    /// What no lead explains comes first, then what has been looked at least.
    pub fn next(&mut self, has_overrun: bool) -> Option<Suspicion> {
        let rank = |(site, suspicion): &(&Site, &Suspicion)| {
            let examined = self.examined.get(site).copied();
            (self.is_explained(&suspicion.sites), examined, suspicion.pattern.length())
        };
        let site = *self
            .waiting
            .iter()
            .filter(|(_, one)| one.has_overrun == has_overrun)
            .min_by_key(rank)?
            .0;
        *self.examined.entry(site).or_default() += 1;
        self.waiting.shift_remove(&site)
    }
}
