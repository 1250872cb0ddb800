//! The report as one HTML page that needs no network and runs no script.

mod parts;
mod sections;
mod svg;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Options;
use super::content::summary::Summary;
use super::content::{DOT, Statement};
use crate::report::Report;
use crate::support::inert;
use parts::{badge, class, statement};

const STYLE: &str = include_str!("style.css");
/// A second defence behind escaping: the browser may load and run nothing.
const CONTENT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
/// In a longer report, passing ladders start folded, so that the others can be found.
const MOST_UNFOLDED: usize = 12;

pub fn report(report: &Report, options: Options) -> String {
    let summary = Summary::new(report, options);
    let ladders = summary.worst_first();
    let unfold_all = options.verbose || ladders.len() <= MOST_UNFOLDED;
    let (tone, headline) = summary.headline();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_POLICY);
                title { "cargo ladder: " (headline) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    p.brand { "cargo ladder" }
                    h1 { span class=(class(tone)) { (tone.mark()) } " " (headline) }
                    p.counts {
                        @for (tone, count) in summary.counts() {
                            span.badge.(class(tone)) { (count) } " "
                        }
                    }
                    @if let Some(found) = summary.bisection() { (statement(&found)) }
                    @if let Some(interruption) = summary.interruption() { (statement(&interruption)) }
                }
                main {
                    @if ladders.len() > 1 { (overview(&summary)) }
                    (baseline(&summary))
                    @for (index, hunt) in summary.hunts.iter().enumerate() {
                        (sections::hunt(&format!("hunt-{}", index + 1), hunt))
                    }
                    @if !summary.comparisons.is_empty() { h2 { "Comparisons" } }
                    @for (index, compared) in summary.comparisons.iter().enumerate() {
                        (sections::comparison(&comparison_id(index), compared))
                    }
                    @if ladders.len() > 1 { h2 { "Ladders" } }
                    @for (index, finding) in ladders {
                        @let open = unfold_all || finding.statement.tone.needs_attention();
                        (sections::ladder(&ladder_id(index), finding, open))
                    }
                }
                footer {
                    "cargo ladder " (report.tool_version)
                    @if let Some(environment) = summary.environment() { (DOT) (environment) }
                }
            }
        }
    };
    inert::markup(&page.into_string())
}

/// Anchors are numbered, since names need be neither unique nor fit for a URL.
fn ladder_id(index: usize) -> String {
    format!("ladder-{}", index + 1)
}

fn comparison_id(index: usize) -> String {
    format!("comparison-{}", index + 1)
}

/// A line for each comparison and each ladder, linked to its card.
fn overview(summary: &Summary) -> Markup {
    let comparisons = summary.comparisons.iter().enumerate();
    let comparisons = comparisons.map(|(i, c)| (c.title(), comparison_id(i), c.agreement()));
    let ladders = summary.ladders.iter().enumerate();
    let ladders = ladders.map(|(i, l)| (l.name.clone(), ladder_id(i), l.statement.clone()));
    let mut lines: Vec<_> = ladders.chain(comparisons).collect();
    lines.sort_by_key(|(_, _, statement)| statement.tone.worst_first());
    html! {
        ul.findings.card {
            @for (name, id, statement) in lines { (finding(&name, Some(id), &statement)) }
        }
    }
}

fn baseline(summary: &Summary) -> Markup {
    html! {
        @if let Some(facts) = summary.baseline_facts() {
            h2 { "Baseline " span.facts { (facts.join(DOT)) } }
            @if !summary.changes.is_empty() {
                ul.findings.card {
                    @for change in &summary.changes {
                        (finding(&change.name, None, &change.statement))
                    }
                }
            }
        }
    }
}

fn finding(name: &str, anchor: Option<String>, statement: &Statement) -> Markup {
    html! {
        li {
            (badge(statement))
            a.name href=[anchor.map(|id| format!("#{id}"))] { (name) }
            span.reason { (statement.text) }
        }
        "\n"
    }
}
