//! Which ladders `compare` sets side by side.

use indexmap::IndexMap;

use super::{Finished, Session};
use crate::compare::{self, Side};
use crate::ladder::Measurer;
use crate::manifest::Ladder;
use crate::report::{Comparison, Kind};
use crate::support::error::{Error, Result};
use crate::workspace::selection::SelectionFlags;

pub struct Group {
    /// Indices into the selection.
    members: Vec<usize>,
    tag: Option<String>,
    must_agree: bool,
}

/// One group of what the user selected or, with no selection, one for each shared tag.
pub fn groups(selected: &[Ladder], flags: &SelectionFlags) -> Result<Vec<Group>> {
    let of_kind = |kind| selected.iter().find(|ladder| ladder.kind() == kind);
    let is_bare = flags.names.is_empty() && flags.tag.is_empty() && flags.filter.is_none();
    let mut groups = Vec::new();
    if is_bare {
        groups = shared(selected, |ladder| ladder.tags.iter().cloned().map(Some).collect());
    }
    if groups.is_empty() {
        groups = shared(selected, |_| vec![None]);
    }
    if let Some((fixed, growing)) =
        of_kind(Kind::Fixed).zip(of_kind(Kind::Growing)).filter(|_| !is_bare || groups.is_empty())
    {
        return Err(Error::new(format!(
            "cannot compare the fixed problem `{}` with `{}`, which grows",
            fixed.name, growing.name
        ))
        .help("select only fixed problems, or only growing ladders"));
    }
    if groups.is_empty() {
        return Err(Error::new("a comparison needs two or more ladders")
            .help("name them, as in `cargo ladder compare a b`, or use `cargo ladder run`"));
    }
    let parts = groups.into_iter().flat_map(|group| {
        by_suffix(&group.members, selected)
            .into_iter()
            .map(move |members| (members, group.tag.clone()))
    });
    Ok(parts.map(|(members, tag)| Group { members, tag, must_agree: !is_bare }).collect())
}

/// Declarations with the same cases or variables are compared case by case, since only there do
/// their ladders get the same input.
fn by_suffix(members: &[usize], selected: &[Ladder]) -> Vec<Vec<usize>> {
    let mut parts: IndexMap<_, Vec<usize>> = IndexMap::new();
    for &index in members {
        parts.entry(&selected[index].suffix).or_default().push(index);
    }
    if parts.values().all(|part| part.len() >= 2) {
        parts.into_values().collect()
    } else {
        vec![members.to_vec()]
    }
}

/// The distinct sets of two or more ladders that have the same kind and a key in common.
fn shared(selected: &[Ladder], keys: impl Fn(&Ladder) -> Vec<Option<String>>) -> Vec<Group> {
    let mut by_key: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (index, ladder) in selected.iter().enumerate() {
        for key in keys(ladder) {
            by_key.entry((key, ladder.kind() == Kind::Fixed)).or_default().push(index);
        }
    }
    let mut groups: Vec<Group> = Vec::new();
    for ((tag, _), mut members) in by_key {
        members.dedup();
        if members.len() >= 2 && groups.iter().all(|group| group.members != members) {
            groups.push(Group { members, tag, must_agree: false });
        }
    }
    groups
}

pub fn conclude(group: &Group, finished: &[Finished], session: &Session) -> Result<Comparison> {
    let side = |&index: &usize| {
        let Finished { report, results, .. } = &finished[index];
        let is_ambiguous = session
            .ladders
            .iter()
            .any(|other| other.name == report.name && other.package != report.package);
        let label = if is_ambiguous {
            format!("{}::{}", report.package, report.name)
        } else {
            report.name.clone()
        };
        Side { label, report, results }
    };
    let sides: Vec<_> = group.members.iter().map(side).collect();
    let again = |side: usize, size| {
        let measurement = session
            .instrument(group.members[side], true)
            .map(|mut instrument| instrument.measure(size))
            .transpose()?;
        Ok(measurement
            .filter(|measurement| measurement.is_ok())
            .map(|measurement| measurement.result))
    };
    Ok(Comparison {
        tag: group.tag.clone(),
        must_agree: group.must_agree,
        ..compare::compare(&sides, again)?
    })
}
