//! The report as GitHub Markdown, with what matters most at the top.

mod syntax;

use super::content::blame::Snippet;
use super::content::comparison::Compared;
use super::content::summary::{Finding, Regression, Summary};
use super::content::{DOT, Tone, counted, ladder as words, table};
use super::{Options, human};
use crate::report::{LadderReport, Report};
use crate::support::inert;
use syntax::{code, fenced, small, statement, text};

/// Room kept for the notice of what was left out.
const NOTICE_BYTES: usize = 512;

pub fn report(report: &Report, options: Options) -> String {
    within(usize::MAX, report, options)
}

/// The report in at most `most_bytes`. Sections are kept or left out whole, and the details of
/// passing ladders are the first to go.
pub fn within(most_bytes: usize, report: &Report, options: Options) -> String {
    let summary = Summary::new(report, options);
    let ladders = summary.worst_first().into_iter().map(|(_, finding)| finding);
    let (troubled, passing): (Vec<_>, Vec<_>) =
        ladders.partition(|finding| finding.statement.tone.needs_attention());

    let mut sections = vec![opening(&summary), overview(&troubled), baseline(&summary)];
    sections.extend(summary.hunts.iter().map(|hunt| {
        let statements: String = hunt.statements.iter().map(statement).collect();
        format!("### {}\n\n{}{statements}", code(&hunt.title), small(&hunt.facts))
    }));
    sections.extend(summary.comparisons.iter().map(comparison));
    sections.extend(troubled.iter().map(|f| format!("### {}\n\n{}", code(&f.name), ladder(f))));
    if !passing.is_empty() {
        let heading =
            if sections[1..].iter().all(String::is_empty) { "" } else { "### Passing\n\n" };
        sections.push(heading.to_owned() + &overview(&passing));
    }

    let footer = small(summary.environment().as_slice());
    let mut document = String::new();
    let mut left_out = |section: &str| {
        let fits = document.len() + section.len() + NOTICE_BYTES <= most_bytes;
        if fits {
            document += section;
        }
        !fits
    };
    let sections_left_out = sections.iter().filter(|section| left_out(section)).count();
    let open = options.verbose || report.ladders.len() == 1;
    let details_left_out = passing.iter().filter(|f| left_out(&folded(f, open))).count();
    left_out(&footer);

    let mut omissions = Vec::new();
    if details_left_out > 0 {
        omissions.push(format!("the details of {}", counted(details_left_out, "passing ladder")));
    }
    if sections_left_out > 0 {
        omissions.push(counted(sections_left_out, "other section"));
    }
    if !omissions.is_empty() {
        let omissions = omissions.join(" and ");
        document += &format!(
            "> Left out to fit GitHub's size limit: {omissions}. `--format markdown` has it all.\n"
        );
    }
    document.trim_end().to_owned() + "\n"
}

fn opening(summary: &Summary) -> String {
    let (tone, headline) = summary.headline();
    let counts: Vec<_> = summary.counts().into_iter().map(|(_, count)| count).collect();
    let asides = summary.bisection().into_iter().chain(summary.interruption());
    let asides: String = asides.map(|aside| statement(&aside)).collect();
    format!("## {} cargo ladder: {headline}\n\n{}\n\n{asides}", tone.mark(), counts.join(DOT))
}

/// A table with one line for each finding.
fn overview<T>(findings: &[&Finding<T>]) -> String {
    if findings.is_empty() {
        return String::new();
    }
    let rows = findings.iter().map(|Finding { name, statement, .. }| {
        let lead = syntax::lead(statement).replace(' ', "\u{a0}");
        syntax::row([code(name), lead, text(&statement.text)])
    });
    format!("| ladder | result | |\n| :-- | :-- | :-- |\n{}\n", rows.collect::<String>())
}

fn baseline(summary: &Summary) -> String {
    let Some(facts) = summary.baseline_facts() else { return String::new() };
    let changes: Vec<_> = summary.changes.iter().collect();
    format!("### Baseline\n\n{}{}", small(&facts), overview(&changes))
}

fn comparison(compared: &Compared) -> String {
    let mut shown = format!("### {}\n\n{}", code(&compared.title()), small(&compared.facts()));
    shown += &statement(&compared.agreement());
    let previews =
        compared.previews().map(|(name, is)| format!("- {}: {}\n", code(name), code(is)));
    let previews: String = previews.collect();
    if !previews.is_empty() {
        shown += &(previews + "\n");
    }
    let asides = compared.other_divergences().into_iter().chain(compared.crossovers());
    shown.extend(asides.map(|aside| statement(&aside)));
    shown.extend(compared.ratio_tables().iter().map(syntax::table));
    shown
}

/// A passing ladder, which the reader opens if curious. Its name is HTML here, not Markdown.
fn folded(finding: &Finding<LadderReport>, open: bool) -> String {
    let name = maud::html! { code { (inert::line(&finding.name)) } }.into_string();
    let open = if open { " open" } else { "" };
    format!("<details{open}><summary>{name}</summary>\n\n{}</details>\n\n", ladder(finding))
}

fn snippet(snippet: &Snippet) -> String {
    fenced("text", human::plain_snippet(snippet).lines().map(str::to_owned))
}

fn ladder(finding: &Finding<LadderReport>) -> String {
    let ladder = finding.subject;
    let (mut shown, mut verdict) = (small(&words::facts(ladder)), words::verdict(ladder));
    if finding.is_regression {
        shown += &statement(&finding.statement);
        verdict.tone = Tone::Plain;
    }
    let gains = finding.regression.into_iter().flat_map(Regression::blame);
    shown.extend(gains.map(|(_, gained)| snippet(&gained)));
    shown += &statement(&verdict);
    shown.extend(words::notes(ladder).map(|note| statement(&note)));
    shown.extend(ladder.error.iter().map(|error| fenced("text", inert::lines(error))));
    shown.extend(ladder.blame.iter().map(|blame| snippet(&Snippet::new(ladder, blame))));
    shown += &syntax::table(&table::rungs(ladder));
    shown.extend(words::ending(ladder).as_ref().map(statement));
    let series = words::series_lines(ladder);
    for line in &series {
        shown += &format!("- {}: {}\n", line.metric.word(), line.parts.join(", "));
    }
    if !series.is_empty() {
        shown.push('\n');
    }
    if let Some(fit) = &ladder.auto_fit {
        shown += &format!("**{}**\n\n", words::fit_title(fit));
        shown += &syntax::table(&table::ranking(fit));
        shown.extend(words::fit_doubts(fit).map(|doubt| statement(&doubt)));
        if let Some((label, line)) = words::suggestion(fit) {
            shown += &(statement(&label) + &fenced("toml", inert::toml_lines(&line)));
        }
    }
    shown.extend(ladder.declaration.iter().map(|text| fenced("toml", inert::toml_lines(text))));
    shown
}
