//! The card of one ladder, and of one comparison.

use maud::{Markup, html};

use super::parts::{self, badge, code, statement};
use super::svg;
use crate::render::content::blame::Snippet;
use crate::render::content::comparison::Compared;
use crate::render::content::hunt::Hunted;
use crate::render::content::summary::{Finding, Regression};
use crate::render::content::{DOT, Statement, Tone, ladder as words, table};
use crate::render::plot::{self, Plot};
use crate::report::{AutoFit, LadderReport, Metric};
use crate::support::inert;

pub fn ladder(id: &str, finding: &Finding<LadderReport>, open: bool) -> Markup {
    let ladder = finding.subject;
    let mut verdict = words::verdict(ladder);
    if finding.is_regression {
        verdict.tone = Tone::Plain;
    }
    let metrics = Metric::ALL.into_iter().filter(|&metric| plot::is_worth_drawing(ladder, metric));
    let cost = |metric| match finding.regression {
        Some(regression) => Plot::regression(regression, metric),
        None => Plot::cost(ladder, metric),
    };
    let plots = metrics.filter_map(cost).chain(Plot::c(ladder));
    let series = words::series_lines(ladder);
    let body = html! {
        @if finding.is_regression { (statement(&finding.statement)) }
        @for (_, gained) in finding.regression.into_iter().flat_map(Regression::blame) {
            (snippet(&gained))
        }
        @if !verdict.text.is_empty() { (statement(&verdict)) }
        @for note in words::notes(ladder) { (statement(&note)) }
        @if let Some(error) = &ladder.error { (code(inert::lines(error))) }
        @for blame in &ladder.blame { (snippet(&Snippet::new(ladder, blame))) }
        (svg::figures(&plots.collect::<Vec<_>>()))
        div.columns {
            div {
                (parts::table(&table::rungs(ladder)))
                @if let Some(ending) = words::ending(ladder) { (statement(&ending)) }
            }
            @if !series.is_empty() || ladder.auto_fit.is_some() {
                aside {
                    @if !series.is_empty() { h4 { "drift of C" } }
                    @for line in &series {
                        p.series {
                            b { (line.metric.word()) }
                            span { @for part in &line.parts { span { (part) } " " } }
                        }
                    }
                    @if let Some(fit) = &ladder.auto_fit { (auto_fit(fit)) }
                }
            }
        }
        @if let Some(declaration) = &ladder.declaration { (code(inert::toml_lines(declaration))) }
    };
    card(id, &finding.name, &words::facts(ladder), &finding.statement, open, body)
}

pub fn comparison(id: &str, compared: &Compared) -> Markup {
    let agreement = compared.agreement();
    let metrics = Metric::ALL.into_iter().filter(|&metric| {
        compared.members.iter().any(|member| plot::is_worth_drawing(member.ladder, metric))
    });
    let plots: Vec<_> = metrics.filter_map(|metric| Plot::overlay(compared, metric)).collect();
    let body = html! {
        (statement(&agreement))
        @if compared.previews().next().is_some() {
            dl.previews {
                @for (name, preview) in compared.previews() { dt { (name) } dd { (preview) } }
            }
        }
        @if let Some(others) = compared.other_divergences() { (statement(&others)) }
        @for crossover in compared.crossovers() { (statement(&crossover)) }
        (svg::figures(&plots))
        div.ratios { @for table in compared.ratio_tables() { (parts::table(&table)) } }
    };
    card(id, &compared.title(), &compared.facts(), &agreement, true, body)
}

pub fn hunt(id: &str, hunt: &Hunted) -> Markup {
    let body = html! { @for one in &hunt.statements { (statement(one)) } };
    card(id, &hunt.title, &hunt.facts, &hunt.statements[0], true, body)
}

fn card(
    id: &str,
    name: &str,
    facts: &[String],
    verdict: &Statement,
    open: bool,
    body: Markup,
) -> Markup {
    html! {
        details.card id=(id) open[open] {
            summary { h3.name { (name) } span.facts { (facts.join(DOT)) } (badge(verdict)) }
            div.body { (body) }
        }
        "\n"
    }
}

fn snippet(snippet: &Snippet) -> Markup {
    html! {
        div.snippet.guilty[snippet.guilty] {
            p { b { (snippet.label) ": " } (snippet.title) }
            @if let Some(line) = &snippet.line {
                p.place { (line.whereabouts()) }
                @if let Some(source) = &line.source {
                    p.source { span { (line.number) } mark { (source) } }
                }
            }
            p.share {
                (snippet.share)
                @if let Some(takeover) = &snippet.takeover { "; " (takeover) }
            }
            @for caller in &snippet.callers {
                p.place {
                    "called from " (caller.whereabouts())
                    @if let Some(source) = &caller.source { code { (source) } }
                }
            }
        }
    }
}

fn auto_fit(fit: &AutoFit) -> Markup {
    html! {
        h4 { (words::fit_title(fit)) }
        (parts::table(&table::ranking(fit)))
        @for doubt in words::fit_doubts(fit) { (statement(&doubt)) }
        @if let Some((label, line)) = words::suggestion(fit) {
            (statement(&label))
            (code(inert::toml_lines(&line)))
        }
    }
}
