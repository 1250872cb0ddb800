//! The report for a terminal.
//!
//! While a run goes on, print [`ladder`] for each ladder as it ends, and then [`closing`], each
//! through one [`Spacing`]. Every piece ends in a line break and brings its own blank lines.

mod closing;
mod detail;
mod page;
mod plot;

use std::collections::HashSet;

use super::Options;
use super::content::blame::Snippet;
use super::content::comparison::Compared;
use super::content::ladder::{self as words, Standing};
use super::content::summary::{self, Summary};
use crate::report::{Change, ChangeStatus, LadderReport, Report, Status};
use page::Page;

/// The columns of a one-line ladder. They are fixed because lines are printed one at a time: room
/// for `✓ consistent` and for most names.
const BRIEF_WIDTHS: [usize; 2] = [12, 22];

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

/// One ladder. If it is one of several, it is `brief`: a pass takes one line, and a problem gets only
/// what explains it. But what was asked for is shown whole (an auto-fit, a declaration to paste, a
/// plot), as is everything when the options are verbose.
pub fn ladder(ladder: &LadderReport, brief: bool, options: Options) -> String {
    // A ladder with no model is fitted unasked. One with a model is not, even in a saved report.
    let shows_fit = ladder.auto_fit.is_some() && (options.auto_fit || ladder.complexity.is_some());
    let asked_for = shows_fit || ladder.declaration.is_some();
    let brief = brief && !(options.verbose || options.plot || asked_for);
    let never_ran =
        !ladder.rungs.is_empty() && ladder.rungs.iter().all(|r| r.status == Status::Cancelled);
    if brief && !Standing::of(ladder).tone().needs_attention() || never_ran {
        return one_line(ladder);
    }
    let mut page = Page::default();
    page.gap();
    detail::ladder(&mut page, ladder, brief, options);
    page.gap();
    page.finish()
}

/// A ladder that regressed is never green, though its growth may be as declared.
pub fn with_change(piece: String, change: Option<&Change>) -> String {
    match change.map(|change| change.status) {
        Some(ChangeStatus::Regressed) => anstream::adapter::strip_str(&piece).to_string(),
        _ => piece,
    }
}

/// A ladder's verdict, with its notes below: they may be the reason to distrust it.
pub fn one_line(ladder: &LadderReport) -> String {
    let mut page = Page::default();
    page.finding(&ladder.name, &summary::in_brief(ladder), BRIEF_WIDTHS);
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
    let members = Compared::all(report).into_iter().flat_map(|compared| compared.members);
    let compared: HashSet<_> = members.map(|member| member.index).collect();
    let ladders = report.ladders.iter().enumerate().map(|(index, one)| {
        let brief = report.ladders.len() > 1 && !compared.contains(&index);
        let mut changes = report.baseline.iter().flat_map(|baseline| &baseline.changes);
        let change = changes.find(|c| (&c.package, &c.name) == (&one.package, &one.name));
        with_change(ladder(one, brief, options), change)
    });
    let mut spacing = Spacing::default();
    let pieces = ladders.chain([closing(report, options)]);
    pieces.map(|piece| spacing.next(&piece).to_owned()).collect()
}

fn unstyled(write: impl FnOnce(&mut Page)) -> String {
    let mut page = Page::default();
    page.is_quoted = true;
    write(&mut page);
    page.unstyled()
}

/// A whole ladder without styles, for another format to quote.
pub(super) fn plain_ladder(ladder: &LadderReport) -> String {
    unstyled(|page| detail::ladder(page, ladder, false, Options::default()))
}

pub(super) fn plain_comparison(compared: &Compared) -> String {
    unstyled(|page| closing::comparison(page, compared, Options::default()))
}

pub(super) fn plain_snippet(snippet: &Snippet) -> String {
    unstyled(|page| detail::snippet(page, snippet))
}
