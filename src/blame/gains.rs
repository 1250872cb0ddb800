//! Which lines gained the work between two runs. Pure.
//!
//! Lines are matched by their text, since their numbers shift. What one line lost is set against
//! what another gained if they read the same, as after a move, or are in one function, as after an
//! edit.

use std::collections::HashSet;
use std::hash::Hash;

use indexmap::IndexMap;

use super::work::{Path, Work};
use super::{commonest, merged};
use crate::report::{Blame, LineKey, LineShare};

/// A new line that calls old code gets the blame, if this part of that code's gain comes through it.
const THROUGH_NEW_CALL: f64 = 0.5;

/// `ratio` is the cost now over the cost then. Each entry's share is its part of the rise.
pub fn gains(then: &[LineShare], now: &Work, ratio: f64) -> Vec<Blame> {
    let mut changes = IndexMap::<LineKey, f64>::new();
    for (frame, share) in &now.lines {
        *changes.entry(LineShare::key(frame)).or_default() += share;
    }
    for LineShare { line, share } in then {
        *changes.entry(line.clone()).or_default() -= share / ratio;
    }
    let changes = netted(changes, |line| line.source.clone());
    let changes = netted(changes, |line| (line.file.clone(), line.function.clone()));
    let old: HashSet<_> = then.iter().map(|share| &share.line.source).collect();
    let is_new = |frame: &_| !then.is_empty() && !old.contains(&LineShare::key(frame).source);

    let entry = |(line, gain): (LineKey, f64)| {
        let same = now.lines.iter().filter(|(frame, _)| LineShare::key(frame) == line);
        let (frame, _) = same.max_by(|a, b| a.1.total_cmp(b.1))?;
        let within = |path: &&Path| {
            (&path.frames[0].file, &path.frames[0].function) == (&frame.file, &frame.function)
        };
        let by_new_call = |path: &&Path| path.frames[1..].iter().any(is_new);
        let paths: Vec<_> = now.paths.iter().filter(within).collect();
        let through: f64 = paths.iter().copied().filter(by_new_call).map(|path| path.share).sum();
        let (frames, inside) = if !is_new(frame) && through >= THROUGH_NEW_CALL * gain {
            let from_the_call = paths.iter().filter_map(|path| {
                let call = 1 + path.frames[1..].iter().position(is_new)?;
                Some((path.frames[call..].to_vec(), Some(path.frames[call - 1].function.clone())))
            });
            commonest(from_the_call)?.0
        } else {
            let callers = commonest(paths.iter().map(|path| &path.frames[1..]));
            let own = paths.iter().filter(|path| path.frames[0] == *frame);
            let inside = commonest(own.map(|path| path.inside.clone())).and_then(|(name, _)| name);
            let callers = callers.map_or(&[][..], |(frames, _)| frames);
            ([frame].into_iter().chain(callers).cloned().collect(), inside)
        };
        Some(Blame { share: gain / (1.0 - 1.0 / ratio), inside, frames, ..Blame::default() })
    };
    let gained = changes.into_iter().filter(|&(_, gain)| gain > 0.0 && ratio > 1.0);
    let mut entries = merged(gained.filter_map(entry).collect());
    entries.iter_mut().for_each(|entry| entry.share = entry.share.min(1.0));
    entries
}

/// Sums the changes of each group, under the line that moved furthest in the sum's direction.
fn netted<G: Hash + Eq>(
    changes: IndexMap<LineKey, f64>,
    group: impl Fn(&LineKey) -> G,
) -> IndexMap<LineKey, f64> {
    let mut groups = IndexMap::<G, Vec<(LineKey, f64)>>::new();
    for (line, change) in changes {
        groups.entry(group(&line)).or_default().push((line, change));
    }
    let net = |lines: Vec<(LineKey, f64)>| {
        let sum: f64 = lines.iter().map(|(_, change)| change).sum();
        let (line, _) = lines.into_iter().max_by(|a, b| (a.1 * sum).total_cmp(&(b.1 * sum)))?;
        Some((line, sum))
    };
    groups.into_values().filter_map(net).collect()
}
