//! JUnit XML. It holds a failure or an error exactly when the report's outcome is not a pass.

use std::collections::BTreeMap;
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::content::summary::{Regression, Summary};
use super::content::{Statement, Tone};
use super::{Options, human};
use crate::report::{Outcome, Report};
use crate::support::inert;

/// A loaded report can claim any time, and the sum over a suite must not overflow.
const LONGEST_TIME: Duration = Duration::from_secs(u32::MAX as u64);

pub fn report(report: &Report, options: Options) -> String {
    let summary = Summary::new(report, options);
    let mut suites = BTreeMap::<String, TestSuite>::new();
    let mut add = |suite: &str, mut case: TestCase| {
        let name = inert::line(suite);
        case.set_classname(&name);
        suites.entry(name).or_insert_with_key(|name| TestSuite::new(name)).add_test_case(case);
    };

    for finding in &summary.ladders {
        let ladder = finding.subject;
        let undecided = finding.statement.tone == Tone::Doubt;
        let status = status(&finding.statement, finding.outcome, undecided);
        let mut case = case(&ladder.name, status, human::plain_ladder(ladder));
        let time = Duration::try_from_secs_f64(ladder.seconds).unwrap_or_default();
        case.set_time(time.min(LONGEST_TIME));
        add(if ladder.package.is_empty() { "ladders" } else { &ladder.package }, case);
    }
    // A hunt's findings fail as ladders, so the hunt itself does not.
    for hunt in &summary.hunts {
        let lines: Vec<_> =
            hunt.statements.iter().map(|one| inert::line(&one.sentence())).collect();
        let name = format!("{} ({})", hunt.title, hunt.facts.last().map_or("", String::as_str));
        add("hunts", case(&name, TestCaseStatus::success(), lines.join("\n")));
    }
    for compared in &summary.comparisons {
        let agreement = compared.agreement();
        let status = status(&agreement, compared.outcome(), agreement.tone != Tone::Good);
        add("comparisons", case(&compared.title(), status, human::plain_comparison(compared)));
    }
    for change in &summary.changes {
        let status = status(&change.statement, change.outcome, change.statement.tone != Tone::Good);
        let gains = change.regression.into_iter().flat_map(Regression::blame);
        let mut detail = inert::line(&change.statement.sentence());
        detail.extend(gains.map(|(_, gained)| format!("\n\n{}", human::plain_snippet(&gained))));
        add("baseline", case(&change.name, status, detail));
    }
    if let Some(interruption) = summary.interruption() {
        let status = status(&interruption, Outcome::Passed, true);
        add("run", case(interruption.label, status, interruption.sentence()));
    }

    // Jenkins fails a report that has no test case, as an empty shard's would.
    if summary.ladders.is_empty() && summary.hunts.is_empty() {
        add("run", case("no ladders", TestCaseStatus::skipped(), String::new()));
    }

    let mut document = quick_junit::Report::new("cargo ladder");
    document.add_test_suites(suites.into_values());
    inert::markup(&document.to_string().expect("writing to memory cannot fail"))
}

/// What neither passes nor changes the exit code is `undecided`, and reported as skipped.
fn status(statement: &Statement, outcome: Outcome, undecided: bool) -> TestCaseStatus {
    let mut status = match outcome {
        Outcome::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        Outcome::Failed | Outcome::Undecided => {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        }
        Outcome::Passed if undecided => TestCaseStatus::skipped(),
        Outcome::Passed => return TestCaseStatus::success(),
    };
    status.set_type(statement.label).set_message(inert::line(&statement.sentence()));
    status
}

/// CI servers show the body of a failure, but often hide the output beside it.
fn case(name: &str, status: TestCaseStatus, detail: String) -> TestCase {
    let mut case = TestCase::new(inert::line(name), status);
    if matches!(case.status, TestCaseStatus::NonSuccess { .. }) {
        case.status.set_description(detail);
    } else {
        case.set_system_out(detail);
    }
    case
}
