//! Annotations and the step summary, for a run under GitHub Actions.

use super::content::blame::{Snippet, is_guilty};
use super::content::summary::{Finding, Regression, Summary};
use super::content::{Statement, counted, hunt};
use super::{Options, markdown};
use crate::report::{Blame, Frame, LadderReport, Outcome, Report};
use crate::support::inert;

/// GitHub shows this many annotations of each level from one step, and drops the rest unsaid.
const MOST_PER_LEVEL: usize = 10;
/// GitHub refuses a step summary over 1 MiB. The margin is for what else the step writes there.
const MOST_SUMMARY_BYTES: usize = 1_000_000;

/// The Markdown report, without as much of its end as GitHub has no room for.
pub fn step_summary(report: &Report, options: Options) -> String {
    markdown::within(MOST_SUMMARY_BYTES, report, options)
}

/// Workflow commands for stdout, one per line: an error for all that changes the exit code, and a
/// warning for each other ladder that needs attention.
pub fn annotations(report: &Report, options: Options) -> String {
    let summary = Summary::new(report, options);
    let (mut errors, mut warnings, mut further_blame) = (Vec::new(), Vec::new(), Vec::new());
    for finding in
        summary.ladders.iter().filter(|f| f.statement.tone.needs_attention() && !f.is_regression)
    {
        let mut all = of_ladder(finding).into_iter();
        let level = if finding.outcome == Outcome::Passed { &mut warnings } else { &mut errors };
        level.extend(all.next());
        further_blame.extend(all);
    }
    for hunt in &summary.hunts {
        let doubts =
            hunt.statements[1..].iter().filter(|statement| statement.tone.needs_attention());
        warnings.extend(doubts.map(|statement| Annotation::new(&hunt.title, statement, None)));
    }
    for compared in summary.comparisons.iter().filter(|c| c.outcome() != Outcome::Passed) {
        let place = compared.members.first().and_then(|first| first.ladder.declared_at.as_ref());
        let mut annotation = Annotation::new(&compared.title(), &compared.agreement(), place);
        annotation.lines.extend(compared.previews().map(|(name, is)| format!("{name}: {is}")));
        errors.push(annotation);
    }
    for change in summary.changes.iter().filter(|change| change.outcome != Outcome::Passed) {
        let ladder = change.regression.map(|regression| regression.ladder);
        let gains = change.regression.into_iter().flat_map(Regression::blame);
        let mut all =
            gains.map(|(gain, snippet)| Annotation::blaming(change, ladder, gain, snippet));
        let declared_at = ladder.and_then(|ladder| ladder.declared_at.as_ref());
        errors.push(all.next().unwrap_or(Annotation::new(
            &change.name,
            &change.statement,
            declared_at,
        )));
        further_blame.extend(all);
    }
    let mut uncompared = summary.not_compared();
    if let Some(first) = uncompared.next() {
        // One annotation, and the first, since one cause usually stands behind them all.
        let mut annotation = Annotation::new(&first.name, &first.statement, None);
        let others = Some(uncompared.count()).filter(|&others| others > 0);
        annotation
            .lines
            .extend(others.map(|n| format!("Also not compared: {}.", counted(n, "other ladder"))));
        warnings.insert(0, annotation);
    }
    // Every problem gets one annotation before any gets a second.
    errors.extend(further_blame);

    let mut commands = String::new();
    let mut left_out = 0;
    for (level, annotations) in [("error", errors), ("warning", warnings)] {
        commands.extend(annotations.iter().take(MOST_PER_LEVEL).map(|one| one.command(level)));
        left_out += annotations.len().saturating_sub(MOST_PER_LEVEL);
    }
    if left_out > 0 {
        let more = counted(left_out, "more annotation");
        let lines = vec![format!("{more} did not fit GitHub's limit; see the step summary")];
        commands +=
            &Annotation { title: "cargo ladder".into(), place: None, lines }.command("notice");
    }
    commands
}

struct Annotation<'a> {
    title: String,
    place: Option<&'a Frame>,
    lines: Vec<String>,
}

/// One annotation per guilty line or, with none, one on the declaration.
fn of_ladder<'a>(finding: &Finding<'a, LadderReport>) -> Vec<Annotation<'a>> {
    let ladder = finding.subject;
    let blamed =
        |blame| Annotation::blaming(finding, Some(ladder), blame, Snippet::new(ladder, blame));
    if is_guilty(ladder) && !ladder.blame.is_empty() {
        return ladder.blame.iter().map(blamed).collect();
    }
    let mut annotation =
        Annotation::new(&finding.name, &finding.statement, ladder.declared_at.as_ref());
    if let Some(error) = &ladder.error {
        annotation.lines = inert::lines(error).collect();
    }
    vec![annotation]
}

impl<'a> Annotation<'a> {
    fn new(name: &str, statement: &Statement, place: Option<&'a Frame>) -> Self {
        let title = format!("cargo ladder: {name}");
        Self { title, place, lines: vec![statement.sentence()] }
    }

    fn blaming<T>(
        finding: &Finding<T>,
        ladder: Option<&'a LadderReport>,
        blame: &'a Blame,
        snippet: Snippet,
    ) -> Self {
        let inside = blame.frames.iter().find(|frame| frame.repository_file.is_some());
        let place = inside.or(ladder.and_then(|ladder| ladder.declared_at.as_ref()));
        let mut annotation = Self::new(&finding.name, &finding.statement, place);
        let line = snippet.line.map(|line| format!("{}: ", line.whereabouts())).unwrap_or_default();
        annotation.lines.extend([line + &snippet.title, snippet.share]);
        annotation.lines.extend(snippet.takeover);
        annotation
            .lines
            .extend(ladder.into_iter().flat_map(hunt::found).map(|line| line.sentence()));
        annotation
    }

    fn command(&self, level: &str) -> String {
        let mut properties = format!("title={}", property(&self.title));
        if let Some(Frame { repository_file: Some(file), line, column, .. }) = self.place {
            properties += &format!(",file={},line={line}", property(file));
            properties.extend(column.map(|column| format!(",col={column}")));
        }
        // The runner writes the message to the log line by line, so it is guarded like any other.
        let mut message = String::new();
        self.lines.iter().for_each(|line| inert::push_line(&mut message, &data(line)));
        format!("::{level} {properties}::{}\n", message.trim_end().replace('\n', "%0A"))
    }
}

fn data(text: &str) -> String {
    inert::line(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
