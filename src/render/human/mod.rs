//! The report for a terminal.
//!
//! While a run goes on, print [`ladder`] for each ladder as it ends, and then [`closing`], each
//! through one [`Spacing`]. Every piece ends in a line break and brings its own blank lines.

mod closing;
mod detail;
mod page;
mod plot;

use std::collections::{HashMap, HashSet};

use super::Options;
use super::content::blame::Snippet;
use super::content::comparison::Compared;
use super::content::ladder::{self as words, Standing};
use super::content::summary::{self, Summary};
use crate::report::{LadderReport, Report, Status};
use page::Page;

/// From a dozen cases on, their tables bury the few that matter.
const MANY_CASES: usize = 12;
/// The columns of a one-line ladder. They are fixed because lines are printed one at a time: room
/// for `✓ consistent` and for most names.
const BRIEF_WIDTHS: [usize; 2] = [12, 24];

/// How many ladders each declaration expands to.
#[derive(Debug, Default)]
pub struct Families(HashMap<(String, String), usize>);

impl Families {
    /// From the package and the name of every selected ladder.
    pub fn new<'a>(ladders: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut sizes = HashMap::new();
        for family in ladders.into_iter().filter_map(|(package, name)| family(package, name)) {
            *sizes.entry(family).or_default() += 1;
        }
        Self(sizes)
    }

    /// The `brief` argument of [`ladder`], for a ladder that is in no comparison.
    pub fn is_one_of_many(&self, package: &str, name: &str) -> bool {
        family(package, name).and_then(|family| self.0.get(&family)) >= Some(&MANY_CASES)
    }
}

fn family(package: &str, name: &str) -> Option<(String, String)> {
    name.split_once('/').map(|(declaration, _)| (package.to_owned(), declaration.to_owned()))
}

/// Joins pieces so that one blank line stands between them, and none before the first.
#[derive(Debug, Default)]
pub struct Spacing {
    after_text: bool,
}

impl Spacing {
    pub fn next<'a>(&mut self, piece: &'a str) -> &'a str {
        let shown = if self.after_text { piece } else { piece.trim_start_matches('\n') };
        self.after_text = !piece.ends_with("\n\n");
        shown
    }
}

/// One ladder. With `brief` it takes one line, unless it needs attention, holds something that was
/// asked for (an auto-fit beside a model, a declaration to paste), or the options are verbose.
/// So does a ladder that was cancelled before its first rung, which has nothing more to show.
pub fn ladder(ladder: &LadderReport, brief: bool, options: Options) -> String {
    let asked_for =
        ladder.auto_fit.is_some() && ladder.complexity.is_some() || ladder.declaration.is_some();
    let whole = options.verbose || asked_for || Standing::of(ladder).tone().needs_attention();
    let never_ran =
        !ladder.rungs.is_empty() && ladder.rungs.iter().all(|r| r.status == Status::Cancelled);
    if brief && !whole || never_ran {
        return one_line(ladder);
    }
    let mut page = Page::default();
    page.gap();
    detail::ladder(&mut page, ladder, options);
    page.gap();
    page.finish()
}

/// A ladder's verdict, with its notes below: they may be the reason to distrust it.
pub fn one_line(ladder: &LadderReport) -> String {
    let mut page = Page::default();
    page.finding(&ladder.name, &summary::gist(ladder), BRIEF_WIDTHS);
    ladder.notes.iter().for_each(|note| page.aside(&words::note(note)));
    page.finish()
}

/// What follows the ladders: comparisons, baseline changes, the summary and the environment.
pub fn closing(report: &Report, options: Options) -> String {
    let mut page = Page::default();
    closing::all(&mut page, &Summary::new(report, options), options);
    page.finish()
}

pub(super) fn report(report: &Report, options: Options) -> String {
    let summary = Summary::new(report, options);
    if let Some(found) = summary.bisection() {
        let mut page = Page::default();
        closing::bisection(&mut page, &summary, &found);
        return page.finish();
    }
    let families = Families::new(report.ladders.iter().map(|l| (&*l.package, &*l.name)));
    let members = Compared::all(report).into_iter().flat_map(|compared| compared.members);
    let compared: HashSet<_> = members.map(|member| member.index).collect();
    let ladders = report.ladders.iter().enumerate().map(|(index, one)| {
        let brief = families.is_one_of_many(&one.package, &one.name) && !compared.contains(&index);
        ladder(one, brief, options)
    });
    let mut spacing = Spacing::default();
    let pieces = ladders.chain([closing(report, options)]);
    pieces.map(|piece| spacing.next(&piece).to_owned()).collect()
}

fn unstyled(write: impl FnOnce(&mut Page)) -> String {
    let mut page = Page::default();
    write(&mut page);
    page.unstyled()
}

/// A whole ladder without styles, for another format to quote.
pub(super) fn plain_ladder(ladder: &LadderReport) -> String {
    unstyled(|page| detail::ladder(page, ladder, Options::default()))
}

pub(super) fn plain_comparison(compared: &Compared) -> String {
    unstyled(|page| closing::comparison(page, compared, Options::default()))
}

pub(super) fn plain_snippet(snippet: &Snippet) -> String {
    unstyled(|page| detail::snippet(page, snippet))
}
