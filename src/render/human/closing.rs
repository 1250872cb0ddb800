//! What follows the ladders.

use super::page::{BOLD, DIM, INDENT, PLAIN, Page, padded, paint, style, width};
use super::{detail, plot};
use crate::render::Options;
use crate::render::content::blame::Snippet;
use crate::render::content::comparison::Compared;
use crate::render::content::summary::{Finding, Summary};
use crate::render::content::{Statement, ladder};
use crate::render::plot::Plot;
use crate::report::{Change, Outcome};

/// One long name may not push every other line's text to the right.
const WIDEST_NAME_COLUMN: usize = 24;
/// As many counts as always fit in a line.
const COUNTS_PER_LINE: usize = 4;

pub fn all(page: &mut Page, summary: &Summary, options: Options) {
    for compared in &summary.comparisons {
        page.gap();
        comparison(page, compared, options);
    }
    if let Some(facts) = summary.baseline_facts() {
        page.gap();
        page.heading("Baseline", &facts);
        let others = summary.changes.iter().filter(|change| change.regression.is_none());
        findings(page, others.map(|c| (c.name.clone(), c.statement.clone())).collect());
        summary.changes.iter().for_each(|change| regression(page, change, options));
    }
    for hunt in &summary.hunts {
        page.gap();
        page.heading(&hunt.title, &hunt.facts);
        hunt.statements.iter().for_each(|statement| page.statement(statement));
    }
    if summary.ladders.len() != 1 && summary.hunts.is_empty() {
        page.gap();
        suite(page, summary);
    }
    if let Some(interruption) = summary.interruption() {
        page.gap();
        page.statement(&interruption);
    }
    // A declaration to paste stays the last thing printed.
    let ends_in_declaration =
        summary.report.ladders.last().is_some_and(|l| l.declaration.is_some());
    if let Some(environment) = summary.environment().filter(|_| !ends_in_declaration) {
        page.gap();
        page.hanging("", &environment, DIM);
    }
}

fn regression(page: &mut Page, change: &Finding<Change>, options: Options) {
    let Some(regression) = change.regression else { return };
    findings(page, vec![(change.name.clone(), change.statement.clone())]);
    let metric = change.subject.metric.unwrap_or(ladder::leading_metric(regression.ladder));
    if let Some(plot) = Plot::regression(regression, metric).filter(|_| options.plot) {
        page.gap();
        plot::draw(page, &plot);
    }
    for (_, gained) in regression.blame() {
        page.gap();
        detail::snippet(page, &gained);
    }
}

/// What `bisect` found: the symptoms, then the commit and the guilty line.
pub fn bisection(page: &mut Page, summary: &Summary, found: &Statement) {
    findings(page, summary.ladders.iter().map(|f| (f.name.clone(), f.statement.clone())).collect());
    page.gap();
    page.statement(found);
    for Finding { subject: ladder, regression, .. } in &summary.ladders {
        let own = ladder.blame.iter().map(|blame| Snippet::new(ladder, blame));
        let gained = regression.iter().flat_map(|r| r.blame()).map(|(_, gained)| gained);
        if let Some(snippet) = own.chain(gained).next() {
            page.gap();
            detail::snippet(page, &snippet);
        }
    }
}

pub fn comparison(page: &mut Page, compared: &Compared, options: Options) {
    page.heading(&compared.title(), &compared.facts());
    page.gap();
    for table in compared.ratio_tables() {
        page.table(&table);
        page.gap();
    }
    if options.plot
        && let Some(first) = compared.members.first()
        && let Some(plot) = Plot::overlay(compared, ladder::leading_metric(first.ladder))
    {
        plot::draw(page, &plot);
        page.gap();
    }
    compared.crossovers().for_each(|crossover| page.statement(&crossover));
    page.statement(&compared.agreement());
    let names = name_column(compared.previews().map(|(name, _)| name));
    for (name, preview) in compared.previews() {
        let name = padded(&paint(name, BOLD), names);
        page.hanging(&[INDENT, INDENT, &name, INDENT].concat(), preview, PLAIN);
    }
    if let Some(others) = compared.other_divergences() {
        page.statement(&others);
    }
}

/// The counts, then whatever needs attention.
fn suite(page: &mut Page, summary: &Summary) {
    let (tone, headline) = summary.headline();
    page.line(&[&paint("Summary", BOLD), INDENT, &paint(&headline, style(tone).bold())].concat());
    let counts = summary.counts().into_iter().map(|(tone, count)| paint(&count, style(tone)));
    for line in counts.collect::<Vec<_>>().chunks(COUNTS_PER_LINE) {
        page.line(&[INDENT, &line.join(", ")].concat());
    }

    let ladders = (summary.ladders.iter())
        .filter(|f| !f.is_regression)
        .filter(|f| f.statement.tone.needs_attention() || ladder::was_cut(f.subject))
        .map(|f| (f.name.clone(), f.statement.clone()));
    let mismatches = (summary.comparisons.iter())
        .filter(|compared| compared.outcome() != Outcome::Passed)
        .map(|compared| (compared.title(), compared.agreement()));
    findings(page, ladders.chain(mismatches).collect());
}

/// Named statements in columns, the failures last, where the eye is when the run ends.
fn findings(page: &mut Page, mut findings: Vec<(String, Statement)>) {
    findings.sort_by_key(|(_, statement)| statement.tone);
    let labels = findings.iter().map(|(_, statement)| width(&statement.lead())).max().unwrap_or(0);
    let names = name_column(findings.iter().map(|(name, _)| name));
    if !findings.is_empty() {
        page.gap();
    }
    for (name, statement) in &findings {
        page.finding(name, statement, [labels, names]);
    }
}

fn name_column<'a>(names: impl Iterator<Item = &'a String>) -> usize {
    let widths = names.map(|name| width(&paint(name, PLAIN)));
    widths.filter(|&width| width <= WIDEST_NAME_COLUMN).max().unwrap_or(0)
}
