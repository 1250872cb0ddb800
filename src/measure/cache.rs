//! Counts repeat, so each size is counted once. What the smaller sizes showed decides how.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use super::Attempt;
use super::child::Stop;
use super::counting::{Company, Counter, Question, Tally};
use crate::evidence::{Limit, Measurement, NOMINAL_NANOS_PER_HIT};
use crate::growth::limits;
use crate::manifest::{CacheMode, Settings};
use crate::report::Status;
use crate::support::error::Result;

/// Once a rung of this many hits shows that the first call does the same work as the second,
/// to within this part, no larger rung pays for two.
const WARM_UP_TESTED_AT_HITS: u64 = 1 << 16;
const SAME_WORK: f64 = 0.005;

/// Up to this many hits, a rung can have its comparisons traced, or be counted again, at no cost
/// worth the name.
const NEGLIGIBLE_HITS: u64 = 1 << 20;

/// A ladder whose items are costly is still traced up to this size, since limits show only once
/// there are a few dozen items.
const TRACED_SIZE: u64 = 256;

/// A ladder is not convicted on fewer hits than this, unless the cap or its schedule ends it.
const HINTED_HITS: u64 = 1 << 25;

/// The very heaviest blocks may be std's, with no line of the caller's in them.
const HINTED_BLOCKS: usize = 8;

pub struct Cache<C> {
    pub counter: C,
    cap_nanos: f64,
    /// How many calls every rung gets, if that is not ours to choose.
    calls: Option<u64>,
    tallies: BTreeMap<u64, (Question, Tally)>,
}

impl<C: Counter> Cache<C> {
    pub fn new(counter: C, settings: &Settings, calls: Option<u64>) -> Self {
        let calls = calls.or((settings.cache_mode == CacheMode::Cold).then_some(1));
        Self { counter, cap_nanos: settings.cap.as_nanos() as f64, calls, tallies: BTreeMap::new() }
    }

    pub fn holds(&self, size: u64) -> bool {
        self.tallies.contains_key(&size)
    }

    /// How many calls the rung of this size made.
    pub fn calls_at(&self, size: u64) -> u64 {
        self.tallies.get(&size).map_or(1, |(question, _)| question.calls)
    }

    fn below(&self, size: u64) -> impl DoubleEndedIterator<Item = &Measurement> {
        self.tallies.range(..size).map(|(_, (_, tally))| &tally.measurement)
    }

    pub fn is_lone_thread(&self) -> bool {
        !self.tallies.is_empty()
            && self.below(u64::MAX).flat_map(|m| &m.counts).all(|c| !c.threaded)
    }

    pub fn count(
        &mut self,
        size: u64,
        company: Company,
        deadline: Option<Instant>,
    ) -> Attempt<Measurement> {
        if let Some((_, tally)) = self.tallies.get(&size) {
            return Ok(Ok(tally.measurement.clone()));
        }
        let hits = |depth| self.below(size).nth_back(depth).map_or(0, |m| m.first().hits());
        let is_linear = size <= TRACED_SIZE && size.is_power_of_two() && hits(0) <= 3 * hits(1);
        let calls =
            self.calls.unwrap_or(if self.below(size).any(needs_no_warm_up) { 1 } else { 2 });
        let traces_comparisons = hits(0) <= NEGLIGIBLE_HITS / 4 || is_linear;
        let question =
            Question { size, halved: None, calls, traces_comparisons, company, deadline };
        let mut tally = match self.counter.count(&question)? {
            Ok(tally) => tally,
            Err(stop) => return Ok(Err(stop)),
        };
        // It may have been a stall, so a rung that is over the cap is not remembered.
        let nanos = tally
            .measurement
            .nominal_nanos()
            .max(tally.measurement.first().hits() as f64 * NOMINAL_NANOS_PER_HIT);
        if !company.is_timed() && nanos > self.cap_nanos {
            return Ok(Err(Stop(Status::KilledAtCap, None)));
        }
        // Reading the source is worth it only for a large rung whose cost has clearly more than doubled.
        if tally.measurement.first().hits() > (9 * hits(0) / 4).max(HINTED_HITS) {
            tally.measurement.hints = self.hints(tally.measurement.first());
        }
        tally.measurement.limits = self.limits(&question, &tally);
        Ok(Ok(self.tallies.entry(size).or_insert((question, tally)).1.measurement.clone()))
    }

    /// The limits that the rungs below showed or, if this one ends four traced doublings, those of
    /// them that have been passed and those that it foresees.
    fn limits(&self, question: &Question, tally: &Tally) -> Vec<Limit> {
        let size = question.size;
        let mut known = self.below(size).next_back().map(|m| m.limits.clone()).unwrap_or_default();
        let traced = |part: u64| {
            let (question, tally) =
                self.tallies.get(&(size / part)).filter(|_| size.is_multiple_of(part))?;
            question.traces_comparisons.then_some(&tally.gaps)
        };
        if let (Some(a), Some(b), Some(c), true) =
            (traced(8), traced(4), traced(2), question.traces_comparisons)
        {
            known.retain(|limit| limit.size < size && limit.size > TRACED_SIZE);
            known.extend(tally.gaps.iter().filter_map(|(&address, &gap)| {
                let gaps = [*a.get(&address)?, *b.get(&address)?, *c.get(&address)?, gap];
                let size = limits::foresee(size, gaps).filter(|&size| size > TRACED_SIZE)?;
                (!self.counter.is_std(address)).then_some(Limit { size, address })
            }));
            known.sort();
        }
        known
    }

    fn hints(&self, rung: &Measurement) -> Vec<u64> {
        let sites = rung.profile().into_iter().flat_map(|profile| &profile.sites);
        let mut blocks: Vec<_> =
            sites.filter(|(site, _)| site.is_block()).map(|(&site, _)| site).collect();
        blocks.sort_by_key(|&block| (std::cmp::Reverse(rung.count_at(block)), block));
        let numbers = self.counter.numbers_near(&blocks[..blocks.len().min(HINTED_BLOCKS)]);
        let ahead = numbers.into_iter().filter(|&number| number > rung.size() / 4);
        ahead.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Whether the counts are those of one thread, and come out the same in a second process.
    pub fn is_repeatable(&self, company: Company, deadline: Option<Instant>) -> Result<bool> {
        let cheap = self
            .tallies
            .values()
            .rfind(|(_, tally)| all_hits(&tally.measurement) <= NEGLIGIBLE_HITS);
        let chosen = cheap.or(self.tallies.values().next()).filter(|_| self.is_lone_thread());
        let Some((question, first)) = chosen else { return Ok(false) };
        let second = self.counter.count(&Question { company, deadline, ..question.clone() })?;
        let hits = |tally: &Tally| (tally.measurement.first().hits(), tally.measurement.hits());
        Ok(second.is_ok_and(|second| hits(&second) == hits(first)))
    }
}

fn all_hits(rung: &Measurement) -> u64 {
    rung.counts.as_ref().map_or(0, |counts| counts.setup_hits) + rung.first().hits()
}

fn needs_no_warm_up(rung: &Measurement) -> bool {
    let (first, second) = (rung.first().hits(), rung.hits());
    all_hits(rung) >= WARM_UP_TESTED_AT_HITS
        && first.abs_diff(second) as f64 <= SAME_WORK * second as f64
}
