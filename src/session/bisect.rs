//! Finds the commit at which a ladder turned `slower`, or regressed against a good revision.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::{Finished, Job, Plan, Session, Standard, Unbuilt, Wanted};
use crate::harness::Shadow;
use crate::process;
use crate::report::{BaselineReport, Bisection, ChangeStatus, Report, Verdict};
use crate::revision::{Commit, Repository, Slot};
use crate::support::error::{Error, Result};
use crate::support::progress::Progress;
use crate::support::text;
use crate::workspace::Workspace;
use crate::workspace::selection::Declared;

/// What is wrong with a ladder at the bad revision, and so what is looked for.
#[derive(Clone, Copy, PartialEq)]
enum Symptom {
    Slower,
    Failed,
    Regressed,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Finding {
    Good,
    /// It does not build, or goes wrong in another way.
    Skipped,
    Bad,
}

impl Symptom {
    /// The worst that the `bad` revision has and the `good` one has not.
    fn of(good: &Finished, bad: &Finished) -> Option<Self> {
        let is_new = |&symptom: &Self| {
            symptom.finding(bad) == Finding::Bad && symptom.finding(good) != Finding::Bad
        };
        [Self::Slower, Self::Failed, Self::Regressed].into_iter().find(is_new)
    }

    fn finding(self, ladder: &Finished) -> Finding {
        let status = ladder.change.as_ref().map(|change| change.status);
        match (self, ladder.report.verdict, status) {
            _ if ladder.report.error.is_some() => Finding::Skipped,
            (Self::Slower, Some(Verdict::Slower), _) => Finding::Bad,
            (Self::Failed, Some(Verdict::Failed), _) => Finding::Bad,
            (_, Some(Verdict::Failed), _) => Finding::Skipped,
            (Self::Slower, Some(Verdict::Inconclusive), _) => Finding::Skipped,
            (Self::Regressed, _, Some(ChangeStatus::Regressed)) => Finding::Bad,
            (Self::Regressed, _, Some(ChangeStatus::NotCompared)) => Finding::Skipped,
            _ => Finding::Good,
        }
    }
}

/// The report of the first bad commit or, if nothing is wrong at the bad revision, of that.
pub fn bisect(
    root: &Path,
    job: &Job,
    [good, bad]: [&str; 2],
    progress: &Progress,
) -> Result<Report> {
    let workspace = Workspace::discover(root, &job.cargo)?;
    let declared = Declared::read(&workspace, &job.selection.names, &job.settings)?;
    let selected = declared.select(&job.selection)?;
    if selected.is_empty() {
        return Err(
            Error::new("the ladder is only hunted, and has no input").help("give it a `setup`")
        );
    }
    let repository = Repository::around(workspace.root())?;
    let (good_commit, mut culprit) = (repository.resolve(good)?, repository.resolve(bad)?);
    repository.require_ancestor(&good_commit, &culprit)?;
    let plan = Plan::of(&workspace, progress, &declared, &selected);
    let shadow = Shadow::open(&workspace.target_dir(), progress)?;

    let standard = Session::at(&plan, &shadow, &repository, &good_commit, Slot::Standard)?;
    let at_good = usable(good, "good", measured(&standard, None)?)?;
    let standard = Standard::Revision(&standard);
    let measure = |commit: &Commit| {
        measured(&Session::at(&plan, &shadow, &repository, commit, Slot::Suspect)?, Some(&standard))
    };
    let at_bad = usable(bad, "bad", measure(&culprit)?)?;
    let symptoms: Vec<_> = at_good.iter().zip(&at_bad).map(|(a, b)| Symptom::of(a, b)).collect();
    let is_sick = symptoms.iter().any(Option::is_some);

    let mut results = HashMap::from([(culprit.clone(), at_bad)]);
    let (mut goods, mut skipped) = (vec![good_commit.clone()], HashSet::new());
    let left = loop {
        let mut left = repository.suspects(&culprit, &goods)?;
        left.retain(|commit| is_sick && *commit != culprit);
        let Some(next) = left.iter().find(|commit| !skipped.contains(*commit)) else { break left };
        let ladders = measure(next)?.unwrap_or_default();
        let findings =
            symptoms.iter().zip(&ladders).filter_map(|(s, one)| Some((*s)?.finding(one)));
        let word = match findings.max().unwrap_or(Finding::Skipped) {
            Finding::Good => {
                goods.push(next.clone());
                "good"
            }
            Finding::Skipped => {
                skipped.insert(next.clone());
                "skipped"
            }
            Finding::Bad => {
                culprit = next.clone();
                results.insert(next.clone(), ladders);
                "bad"
            }
        };
        let (hash, subject) = (text::short_hash(&next.0), repository.subject(next)?);
        progress.status(word, &format!("{hash} {subject} (of {} suspects)", left.len() + 1));
    };

    let finished = results.remove(&culprit).unwrap_or_default().into_iter().zip(symptoms);
    let finished = finished.filter(|(_, symptom)| symptom.is_some() || !is_sick);
    let (ladders, changes): (_, Vec<_>) = finished.map(|(one, _)| (one.report, one.change)).unzip();
    let changes = changes.into_iter().flatten().collect();
    Ok(Report {
        baseline: Some(BaselineReport {
            file: good.to_owned(),
            commit: Some(good_commit.0),
            changes,
        }),
        bisection: Some(Bisection {
            subject: repository.subject(&culprit)?,
            skipped: left.into_iter().map(|commit| commit.0).collect(),
        }),
        first_bad_commit: is_sick.then_some(culprit.0),
        ..Report::new(ladders)
    })
}

type Measured = Result<Vec<Finished>, Error>;

fn measured(session: &Result<Session, Unbuilt>, standard: Option<&Standard>) -> Result<Measured> {
    let mut finished = Vec::new();
    match session {
        Ok(session) => session.measure(Wanted::default(), standard, &mut |one| {
            finished.push(one);
            Ok(())
        })?,
        Err(unbuilt) => return Ok(Err(unbuilt.error.clone())),
    }
    process::interruption().map_or(Ok(Ok(finished)), Err)
}

/// Both ends must build.
fn usable(revision: &str, end: &str, measured: Measured) -> Result<Vec<Finished>> {
    let cause = match measured {
        Ok(ladders) if ladders.iter().any(|one| one.report.error.is_none()) => return Ok(ladders),
        Ok(ladders) => Error::from_cargo(ladders[0].report.error.as_deref().unwrap_or_default()),
        Err(error) => error,
    };
    let error = Error::new(format!("the ladder does not build at `{}`", text::printable(revision)));
    Err(Error::all([cause, error.help(format!("give `--{end}` a revision at which it does"))]))
}
