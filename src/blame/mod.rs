//! From a verdict to the guilty line.
//!
//! The counts say which loops are at fault. One more counted run samples the stack as those
//! loops work, and the debug information turns the samples into lines.

mod frames;
mod gains;
mod limits;
mod reach;
mod role;
mod suspects;
#[cfg(test)]
mod tests;
mod work;

use std::collections::HashMap;
use std::slice;
use std::time::Instant;

pub use frames::Locator;
pub use gains::gains;
use role::Role;
pub use suspects::CHEAP_HITS;
use suspects::Suspect;
pub use work::Work;

use frames::RUN;

use crate::harness::symbols::{CLOSURE, Place, Symbols};
use crate::harness::{Built, Sample};
use crate::manifest::Ladder;
use crate::measure::{Sampler, Watch};
use crate::model::Spelling;
use crate::report::{Blame, Frame};
use crate::support::error::Result;
use crate::verdict::{Claim, Judgement};

/// Enough to tell the main line from the others, at a few microseconds each.
const SAMPLES: u64 = 400;
const MOST_ENTRIES: usize = 3;
const MOST_FRAMES: usize = 8;
/// An entry with less than this part of the first one's work is a distraction.
const LEAST_BESIDE_FIRST: f64 = 0.1;

/// A loop lies inside an inlined call if this part of its work does. The rest may be stray
/// blocks that the optimiser moved.
const WHOLLY: f64 = 0.92;

/// A stack from the innermost place outwards, inlined calls included.
type Stack = Vec<Place>;

/// One ladder's code, as far as blame needs it.
pub struct Inquiry<'a> {
    pub ladder: &'a Ladder,
    pub built: &'a Built,
    pub locator: &'a Locator<'a>,
    pub spelling: &'a Spelling,
    pub deadline: Option<Instant>,
}

impl Inquiry<'_> {
    /// The guilty lines of a ladder that outgrows its model, or the dominant lines of one with no
    /// model. Where no line of code can be named, the answer is the declaration. `calls_at` says
    /// which call of a rung was judged.
    pub fn blame(
        &self,
        judgement: &Judgement,
        claim: &Claim,
        sampler: &dyn Sampler,
        calls_at: &dyn Fn(u64) -> u64,
    ) -> Result<Vec<Blame>> {
        let case = suspects::gather(judgement, claim);
        let mut entries = Vec::new();
        if let Some(counted) = &self.built.harness.counted {
            let sample = |suspects: &[Suspect], amount: u64| {
                let sites: Vec<_> = suspects.iter().flat_map(|one| &one.sites).copied().collect();
                let (size, stride) = (case.size, (amount / SAMPLES).max(1));
                let watch =
                    Watch { size, calls: calls_at(size), sites, stride, deadline: self.deadline };
                if watch.sites.is_empty() { Ok(Vec::new()) } else { sampler.sample(&watch) }
            };
            let samples = sample(&case.suspects, case.amount)?;
            for suspect in &case.suspects {
                let own = samples.iter().filter(|sample| suspect.sites.contains(&sample.site));
                entries.extend(lines(
                    suspect,
                    stacks(own, &counted.symbols, suspect.is_loop),
                    self,
                ));
            }
            entries = merged(entries);
            // The loop may be `run`'s only because it drains an iterator, which decides how long it is.
            let is_in_run = entries
                .first()
                .is_none_or(|first| first.frames.len() == 1 && first.frames[0].function == RUN);
            if let Some((all, amount)) = case.all.as_ref().filter(|_| is_in_run) {
                let samples = sample(slice::from_ref(all), *amount)?;
                let makers = samples
                    .iter()
                    .filter_map(|sample| role::from_maker(sample, counted, self))
                    .collect();
                entries = Some(merged(lines(all, makers, self)))
                    .filter(|found| !found.is_empty())
                    .unwrap_or(entries);
            }
        }
        if entries.is_empty() {
            let frames =
                vec![self.locator.declaration(self.ladder, &self.ladder.workload.run.span)];
            // Without counts, nothing says how much of the work is the declaration's own.
            let share = f64::from(self.built.harness.counted.is_some());
            entries.push(Blame { share, frames, ..Blame::default() });
        }
        // The first line is what the ladder's law is about.
        if judgement.law(judgement.metric()).is_some() || entries[0].growth.is_none() {
            entries[0].growth = case.law.map(|law| self.spelling.of(&law));
        }
        Ok(entries)
    }
}

/// One entry for each line that matters, the heaviest first.
fn merged(mut entries: Vec<Blame>) -> Vec<Blame> {
    let heaviest_first = |a: &Blame, b: &Blame| b.share.total_cmp(&a.share);
    let mut merged: Vec<Blame> = Vec::new();
    entries.sort_by(|a, b| is_drop(a).cmp(&is_drop(b)).then(heaviest_first(a, b)));
    for entry in entries {
        // Dropping is the price of making, so it goes to the line of the same function that works.
        let is_same = |(a, b): (&Frame, &Frame)| {
            a.file == b.file && (a.line == b.line || is_drop(&entry) && a.function == b.function)
        };
        let takes = |other: &&mut Blame| {
            other.frames.first().zip(entry.frames.first()).is_some_and(is_same)
        };
        match merged.iter_mut().find(takes) {
            Some(other) => other.share += entry.share,
            None => merged.push(entry),
        }
    }
    merged.sort_by(heaviest_first);
    let least = merged.first().map_or(0.0, |first| first.share * LEAST_BESIDE_FIRST);
    merged.retain(|entry| entry.share >= least);
    merged.truncate(MOST_ENTRIES);
    merged
}

fn is_drop(entry: &Blame) -> bool {
    entry.inside.as_deref() == Some("drop_in_place")
}

/// The samples' stacks. For a loop, each is cut back to the function that holds the whole loop:
/// it is the loop that is at fault, not whatever was inlined into its body.
fn stacks<'s>(
    samples: impl Iterator<Item = &'s Sample>,
    symbols: &Symbols,
    is_loop: bool,
) -> Vec<Stack> {
    let mut split: Vec<(Stack, Stack)> = samples
        .filter_map(|sample| {
            let mut frames = sample
                .returns
                .iter()
                .map(|&at| symbols.returning_to(at))
                .filter(|frame| !frame.is_empty());
            Some((frames.next()?, frames.flatten().collect()))
        })
        .collect();
    if is_loop {
        // Recursion may run through several functions; the busiest stands for it.
        let busiest =
            commonest(split.iter().filter_map(|(own, _)| Some(own.last()?.function.clone())));
        split.retain(|(own, _)| {
            own.last().map(|place| &place.function)
                == busiest.as_ref().map(|(function, _)| function)
        });
        // Blocks that the compiler made up have no line, and a function's entry has no column.
        // Neither says where the work is.
        let has_columns = symbols.has_columns();
        let is_placed = |(own, _): &(Stack, Stack)| {
            if has_columns { own[0].column } else { own[0].line }.is_some()
        };
        if split.iter().any(is_placed) {
            split.retain(is_placed);
        } else {
            // Only recursion goes round through nothing but entries, and its calls say where.
            return split.into_iter().map(|(_, callers)| callers).collect();
        }
        for depth in 1.. {
            let call = |own: &Stack| {
                own.len()
                    .checked_sub(depth + 1)
                    .map(|callee| (own[callee].function.clone(), own[callee + 1].clone()))
            };
            let agreeing = commonest(split.iter().filter_map(|(own, _)| call(own)))
                .map_or(0, |(_, count)| count);
            if (agreeing as f64) < WHOLLY * split.len() as f64 || split.is_empty() {
                split
                    .iter_mut()
                    .for_each(|(own, _)| _ = own.drain(..own.len().saturating_sub(depth)));
                break;
            }
        }
    }
    split.into_iter().map(|(own, callers)| [own, callers].concat()).collect()
}

/// One entry for each function outside std on whose behalf the suspect works.
fn lines(suspect: &Suspect, stacks: Vec<Stack>, inquiry: &Inquiry) -> Vec<Blame> {
    let Inquiry { ladder, built, locator, spelling, .. } = *inquiry;
    let total = stacks.len() as f64;
    let mut by_function: HashMap<_, Vec<(Option<String>, Stack)>> = HashMap::new();
    let mut roles = HashMap::new();
    for mut stack in stacks {
        let mut is_worth_naming = |place: &Place, leads: bool| {
            let role = roles.entry(place.clone()).or_insert_with(|| Role::of(place, inquiry));
            *role == Role::Named || *role == Role::Plumbing && !leads
        };
        // Plumbing leads only if there is nothing else but the declaration, and `run` drains it.
        let is_drained = role::maker(&stack, inquiry) == Some(0);
        let first = stack.iter().position(|place| is_worth_naming(place, !is_drained));
        let skipped = stack.drain(..first.unwrap_or(stack.len())).next_back();
        let inside = skipped.filter(|place| place.is_std() || locator.is_shown(place, built));
        let inside = inside.map(|place| place.function);
        stack.retain(|place| is_worth_naming(place, false));
        name_closures(&mut stack);
        // Recursion repeats its lines, and each is worth naming once.
        let mut seen = std::collections::HashSet::new();
        stack.retain(|place| seen.insert((place.file.clone(), place.line)));
        // However deep the dependencies go, the user's own line is the one to act on.
        let own = stack.iter().position(|place| locator.is_own(place)).unwrap_or(0);
        stack.drain(own.min(MOST_FRAMES - 2)..own);
        stack.truncate(MOST_FRAMES);
        if let Some(place) = stack.first() {
            by_function
                .entry((place.function.clone(), place.file.clone()))
                .or_default()
                .push((inside, stack));
        }
    }
    let entry = |group: Vec<(Option<String>, Stack)>| {
        let (line, _) = commonest(group.iter().map(|(_, stack)| stack[0].line))?;
        let ((inside, stack), _) =
            commonest(group.iter().filter(|(_, stack)| stack[0].line == line))?;
        let mut frames: Vec<Frame> =
            stack.iter().map(|place| locator.frame(place, ladder, built)).collect();
        frames.dedup_by(|a, b| (&a.file, a.line) == (&b.file, b.line));
        let share = suspect.share * group.len() as f64 / total;
        Some(Blame {
            growth: suspect.law.map(|law| spelling.of(&law)),
            share,
            takes_over_at: suspect.takes_over_at,
            inside: inside.clone(),
            frames,
        })
    };
    let mut entries: Vec<_> = by_function.into_values().filter_map(entry).collect();
    entries.sort_by_key(|entry| entry.frames.first().map(|frame| (frame.file.clone(), frame.line)));
    entries
}

/// A closure goes by the name of the nearest function of its file that called it.
fn name_closures(stack: &mut Stack) {
    for i in 0..stack.len() {
        let is_owner = |place: &&Place| place.function != CLOSURE && place.file == stack[i].file;
        if let Some(owner) = stack[i..].iter().find(is_owner) {
            stack[i].function = owner.function.clone();
        }
    }
}

/// The value that comes most often, and how often. Of equals, the least.
fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> Option<(T, usize)> {
    let mut counts = std::collections::BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().rev().max_by_key(|(_, count)| *count)
}

/// A note, if the guilty work is `run` dropping the input that it took over.
pub fn dropped_input(blame: &[Blame], ladder: &Ladder) -> Option<String> {
    let first = blame.first().filter(|_| ladder.workload.setup_each.is_some())?;
    (is_drop(first) && first.frames.len() == 1).then(|| {
        "`run` drops `input`, and that is measured; borrow it instead, or return it".to_owned()
    })
}
