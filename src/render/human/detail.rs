//! One ladder in full.

use super::page::{BOLD, DIM, INDENT, PLAIN, Page, WIDTH, padded, paint, spaces, style, width};
use super::plot;
use crate::render::Options;
use crate::render::content::blame::{Line, Snippet};
use crate::render::content::ladder::{self as words, Standing};
use crate::render::content::{Statement, Tone, table};
use crate::render::plot::Plot;
use crate::report::{AutoFit, LadderReport, Status};
use crate::support::inert;

/// A hunt may have many findings, so each shows its first line and only this many callers.
const FINDING_CALLERS: usize = 2;

pub fn ladder(page: &mut Page, ladder: &LadderReport, brief: bool, options: Options) {
    page.heading(&ladder.name, &words::facts(ladder));
    // Of a finding, the input matters more than the rungs.
    if brief {
        judged_rungs(page, ladder);
    } else if ladder.found.is_none() || options.verbose || options.plot {
        rungs(page, ladder, options);
    }
    let verdict = words::verdict(ladder);
    if !verdict.text.is_empty() || Standing::of(ladder) != Standing::Measured {
        page.statement(&verdict);
    }
    words::notes(ladder).for_each(|note| page.statement(&note));
    if let Some(error) = &ladder.error {
        page.gap();
        inert::lines(error).for_each(|line| page.line(&[INDENT, &line].concat()));
    }
    let is_brief = ladder.found.is_some() && !options.verbose;
    for blame in ladder.blame.iter().take(if is_brief { 1 } else { usize::MAX }) {
        let mut blamed = Snippet::new(ladder, blame);
        blamed.callers.truncate(if is_brief { FINDING_CALLERS } else { usize::MAX });
        page.gap();
        snippet(page, &blamed);
    }
    if let Some(fit) = ladder.auto_fit.as_ref().filter(|_| !brief) {
        page.gap();
        auto_fit(page, fit);
    }
    if let Some(declaration) = &ladder.declaration {
        page.gap();
        inert::toml_lines(declaration).for_each(|line| page.line(&line));
    }
}

/// The rungs that the verdict rests on, any that was stopped, and what made their input.
fn judged_rungs(page: &mut Page, ladder: &LadderReport) {
    let mut judged = ladder.clone();
    if ladder.judged_rungs().next().is_some() {
        judged
            .rungs
            .retain(|rung| rung.part_of_verdict && !rung.trimmed || rung.status != Status::Ok);
    }
    page.gap();
    page.table(&table::rungs(&judged));
    page.gap();
    if let Some(setup) = &ladder.setup {
        page.statement(&Statement::new(Tone::Quiet, "setup", setup));
    }
}

fn rungs(page: &mut Page, ladder: &LadderReport, options: Options) {
    page.gap();
    page.table(&table::rungs(ladder));
    page.gap();
    if options.plot
        && let Some(plot) = Plot::cost(ladder, words::leading_metric(ladder))
    {
        plot::draw(page, &plot);
        page.gap();
    }
    if let Some(ending) = words::ending(ladder) {
        page.statement(&ending);
    }
    series(page, ladder);
}

/// One aligned line per metric. Those that did not decide are dim.
fn series(page: &mut Page, ladder: &LadderReport) {
    let lines = words::series_lines(ladder);
    let widest = |part: usize| lines.iter().map(|line| width(&line.parts[part])).max().unwrap_or(0);
    for line in &lines {
        let parts = line.parts.iter().enumerate().map(|(i, part)| padded(part, widest(i)));
        let metric = format!("{}:", line.metric.word());
        let text = parts.collect::<Vec<_>>().join(INDENT);
        let overruled = ladder.decided_by.is_some_and(|metric| metric != line.metric);
        let style = if overruled { DIM } else { PLAIN };
        page.hanging(
            &[INDENT, &paint(&format!("{metric:<7}"), style)].concat(),
            text.trim_end(),
            style,
        );
    }
}

/// A blamed line, laid out as rustc would.
pub fn snippet(page: &mut Page, snippet: &Snippet) {
    let accent = style(if snippet.guilty { Tone::Bad } else { Tone::Plain }).bold();
    let frame = |text: &str| paint(text, PLAIN.bright_blue().bold());
    page.hanging(&format!("{INDENT}{}: ", paint(snippet.label, accent)), &snippet.title, BOLD);

    let whereabouts = if page.is_quoted { Line::whereabouts } else { Line::local_whereabouts };
    let number = snippet.line.as_ref().map(|line| line.number.to_string()).unwrap_or_default();
    let margin = [INDENT, &spaces(number.len())].concat();
    let bar = format!("{margin} {}", frame("|"));
    let footer = format!("{margin} {} ", frame("="));
    if let Some(line) = &snippet.line {
        page.hanging(&format!("{margin}{} ", frame("-->")), &whereabouts(line), PLAIN);
    }
    match snippet.line.as_ref().and_then(|line| line.source.as_deref()) {
        Some(source) => {
            let source = paint(&fitted(source, width(&bar) + 1), PLAIN);
            let carets = format!("{bar} {} ", paint(&"^".repeat(width(&source)), accent));
            page.line(&bar);
            page.line(&format!("{INDENT}{} {source}", frame(&format!("{number} |"))));
            if width(&carets) + width(&paint(&snippet.share, PLAIN)) <= WIDTH {
                page.hanging(&carets, &snippet.share, accent);
            } else {
                page.line(&carets);
                page.hanging(&format!("{bar} "), &snippet.share, accent);
            }
        }
        None => page.hanging(&footer, &snippet.share, PLAIN),
    }
    if let Some(takeover) = &snippet.takeover {
        page.hanging(&footer, takeover, PLAIN);
    }
    for caller in &snippet.callers {
        page.hanging(&footer, &format!("called from {}", whereabouts(caller)), PLAIN);
        if let Some(source) = &caller.source {
            let margin = width(&footer) + INDENT.len();
            page.line(&(spaces(margin) + &paint(&fitted(source, margin), DIM)));
        }
    }
}

/// As much of a line of code as fits after a margin. Wrapping it would part it from its carets.
fn fitted(source: &str, margin: usize) -> String {
    let mut shown = source.to_owned();
    while margin + width(&paint(&shown, PLAIN)) > WIDTH && shown.chars().count() > 1 {
        shown = shown.chars().take(shown.chars().count() - 2).chain(['…']).collect();
    }
    shown
}

fn auto_fit(page: &mut Page, fit: &AutoFit) {
    page.line(&[INDENT, &paint(&words::fit_title(fit), PLAIN.cyan())].concat());
    page.table(&table::ranking(fit));
    words::fit_doubts(fit).for_each(|doubt| page.statement(&doubt));
    if let Some((label, line)) = words::suggestion(fit) {
        page.gap();
        page.statement(&label);
        page.line(&[INDENT, INDENT, &paint(&line, BOLD)].concat());
    }
}
