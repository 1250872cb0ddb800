//! The patterns worth mutating: for each feature, the shortest that has it.

use std::collections::HashMap;

use fastrand::Rng;

use super::tokens::Learnt;
use crate::evidence::Site;
use crate::evidence::probe::{Feature, Probed};
use crate::pattern::Pattern;

/// A quarter of the picks are from this many of the latest entries that found something new.
const NEWEST: usize = 16;

pub struct Entry {
    pub pattern: Pattern,
    /// What its own run compared, or is written beside.
    pub tokens: Learnt,
    length: usize,
    hits: u64,
    features: usize,
}

#[derive(Default)]
pub struct Pool {
    entries: Vec<Entry>,
    owners: HashMap<Feature, usize>,
    /// The entries that own a feature.
    live: Vec<usize>,
    /// Those that were the first with one, or have since taken such an entry's place.
    fruitful: Vec<usize>,
    pub reached: indexmap::IndexSet<Site>,
}

/// What came of a pattern that was kept.
pub struct News {
    pub entry: usize,
    /// Whether it has a feature that no other had.
    pub is_fruitful: bool,
    /// The sites that no other had reached.
    pub sites: Vec<Site>,
}

impl Pool {
    pub fn offer(&mut self, pattern: &Pattern, length: usize, probed: &Probed) -> Option<News> {
        let mut news = News { entry: self.entries.len(), is_fruitful: false, sites: Vec::new() };
        let mut entry = Entry {
            pattern: Pattern::default(),
            tokens: Learnt::default(),
            length,
            hits: probed.hits,
            features: 0,
        };
        for &feature in &probed.features {
            match self.owners.get(&feature) {
                Some(&owner) if owner == news.entry || self.entries[owner].length <= length => {
                    continue;
                }
                Some(&owner) => self.dispossess(owner, news.entry, &mut entry),
                None => news.is_fruitful = true,
            }
            self.owners.insert(feature, news.entry);
            news.sites.extend(self.reached.insert(feature.site).then_some(feature.site));
            entry.features += 1;
        }
        if entry.features == 0 {
            return None;
        }
        self.live.push(news.entry);
        self.fruitful.extend(news.is_fruitful.then_some(news.entry));
        self.entries.push(Entry { pattern: pattern.clone(), ..entry });
        Some(news)
    }

    /// An entry that loses its last feature leaves its place and its fresh tokens to its `heir`.
    fn dispossess(&mut self, owner: usize, index: usize, heir: &mut Entry) {
        let loser = &mut self.entries[owner];
        loser.features -= 1;
        if loser.features == 0 {
            heir.tokens.fresh.extend(std::mem::take(&mut loser.tokens).fresh);
            loser.pattern = Pattern::default();
            self.live.retain(|&live| live != owner);
            let newest = self.fruitful.iter_mut().rev().take(NEWEST);
            newest.filter(|entry| **entry == owner).for_each(|entry| *entry = index);
        }
    }

    pub fn teach(&mut self, entry: usize, learnt: Learnt) {
        let Entry { tokens, features: 1.., .. } = &mut self.entries[entry] else { return };
        tokens.all.extend(learnt.all);
        tokens.fresh.extend(learnt.fresh);
    }

    pub fn pick(&self, rng: &mut Rng) -> Option<&Entry> {
        let newest = &self.fruitful[self.fruitful.len().saturating_sub(NEWEST)..];
        let among = if rng.u8(..4) == 0 { newest } else { &self.live };
        // The cheaper of two, since its mutants will be cheap too.
        let two = [rng.choice(among)?, rng.choice(among)?].map(|&entry| &self.entries[entry]);
        two.into_iter().min_by_key(|entry| entry.hits)
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.live.iter().map(|&entry| &self.entries[entry].pattern)
    }
}
