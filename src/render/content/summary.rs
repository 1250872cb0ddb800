//! The report as a whole: one finding per ladder, comparison and baseline change, and the counts.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::blame::{Snippet, is_guilty};
use super::comparison::Compared;
use super::hunt::Hunted;
use super::ladder::{self, Standing};
use super::{DOT, Statement, Tone, counted, some_of};
use crate::render::Options;
use crate::report::{Blame, Change, ChangeStatus, Environment, LadderReport, Outcome, Report};
use crate::support::text;

/// One line of the summary.
pub struct Finding<'a, T> {
    pub subject: &'a T,
    /// With the package, if the report covers several.
    pub name: String,
    pub statement: Statement,
    pub outcome: Outcome,
    /// Whether a ladder's statement is that of its regression, which is also among the changes.
    pub is_regression: bool,
    /// For a ladder that regressed, and for that change.
    pub regression: Option<Regression<'a>>,
}

#[derive(Clone, Copy)]
pub struct Regression<'a> {
    pub ladder: &'a LadderReport,
    pub change: &'a Change,
}

impl<'a> Regression<'a> {
    /// The lines that gained work, but for those that the ladder's own verdict has blamed.
    pub fn blame(self) -> impl Iterator<Item = (&'a Blame, Snippet)> {
        let place = |blame: &'a Blame| blame.frames.first().map(|frame| (&frame.file, frame.line));
        let own = self.ladder.blame.iter().filter(move |_| is_guilty(self.ladder));
        let is_untold = move |gain: &&'a Blame| own.clone().all(|own| place(own) != place(gain));
        self.change
            .blame
            .iter()
            .filter(is_untold)
            .map(|gain| (gain, Snippet::gained(self.ladder, gain)))
    }
}

/// Each list is in the report's order.
pub struct Summary<'a> {
    pub report: &'a Report,
    pub ladders: Vec<Finding<'a, LadderReport>>,
    pub comparisons: Vec<Compared<'a>>,
    pub hunts: Vec<Hunted>,
    /// Without the unchanged ladders, unless the options ask for everything.
    pub changes: Vec<Finding<'a, Change>>,
}

impl<'a> Summary<'a> {
    pub fn new(report: &'a Report, options: Options) -> Self {
        let changes = || report.baseline.iter().flat_map(|baseline| &baseline.changes);
        let packages = report.ladders.iter().map(|ladder| &ladder.package);
        let packages: HashSet<_> = packages.chain(changes().map(|c| &c.package)).collect();
        let name = |package: &str, name: &str| {
            ladder::qualified(if packages.len() > 1 { package } else { "" }, name)
        };
        let statement = |change: &Change| {
            let (tone, label) = change_words(change.status);
            Statement::new(tone, label, &change.reason)
        };
        let regressed = changes().filter(|change| change.status == ChangeStatus::Regressed);
        let regressed: HashMap<_, _> = regressed.map(|c| ((&c.package, &c.name), c)).collect();
        let ladders = report.ladders.iter().map(|ladder| {
            let (own, outcome) = (gist(ladder), ladder.outcome(options.strict));
            let change = regressed.get(&(&ladder.package, &ladder.name)).copied();
            let regression = change.filter(|_| !own.tone.needs_attention());
            Finding {
                subject: ladder,
                name: name(&ladder.package, &ladder.name),
                statement: regression.map_or(own, statement),
                outcome,
                is_regression: regression.is_some(),
                regression: change.map(|change| Regression { ladder, change }),
            }
        });
        let by_name: HashMap<_, _> =
            report.ladders.iter().map(|l| ((&l.package, &l.name), l)).collect();
        let shown = changes().filter(|c| options.verbose || c.status != ChangeStatus::Unchanged);
        let changes = shown.map(|change| {
            let regressed = change.status == ChangeStatus::Regressed;
            Finding {
                subject: change,
                name: name(&change.package, &change.name),
                statement: statement(change),
                is_regression: false,
                regression: (by_name.get(&(&change.package, &change.name)).filter(|_| regressed))
                    .map(|&ladder| Regression { ladder, change }),
                outcome: if regressed { Outcome::Failed } else { Outcome::Passed },
            }
        });
        Self {
            report,
            ladders: ladders.collect(),
            comparisons: Compared::all(report),
            hunts: report
                .hunts
                .iter()
                .map(|hunt| Hunted::new(hunt, &report.ladders, options.verbose))
                .collect(),
            changes: changes.collect(),
        }
    }

    /// The ladders with their places in the report, those that need attention first.
    pub fn worst_first(&self) -> Vec<(usize, &Finding<'a, LadderReport>)> {
        let mut ladders: Vec<_> = self.ladders.iter().enumerate().collect();
        ladders.sort_by_key(|(_, finding)| finding.statement.tone.worst_first());
        ladders
    }

    /// The ladders that the baseline could not hold to anything.
    pub fn not_compared(&self) -> impl Iterator<Item = &Finding<'a, Change>> {
        self.changes.iter().filter(|change| change.subject.status == ChangeStatus::NotCompared)
    }

    /// How many findings change the exit code, and what was measured.
    pub fn headline(&self) -> (Tone, String) {
        let outcomes = (self.ladders.iter().map(|finding| finding.outcome))
            .chain(self.comparisons.iter().map(Compared::outcome))
            .chain(self.changes.iter().map(|finding| finding.outcome));
        let problems = outcomes.filter(|&outcome| outcome != Outcome::Passed).count();
        let ladders = match self.hunts.len() {
            0 => counted(self.ladders.len(), "ladder"),
            hunts => counted(hunts, "hunt"),
        };
        let doubtful = self.report.interrupted
            || self.not_compared().next().is_some()
            || self.ladders.iter().any(|finding| finding.statement.tone.needs_attention());
        match problems {
            0 if doubtful => (Tone::Doubt, format!("no problem found in {ladders}")),
            0 => (Tone::Good, format!("no problem in {ladders}")),
            _ => (Tone::Bad, format!("{} in {ladders}", counted(problems, "problem"))),
        }
    }

    /// `9 consistent`, `1 slower` and so on, from good to bad. Zeros are left out.
    pub fn counts(&self) -> Vec<(Tone, String)> {
        let mut standings = BTreeMap::<Standing, u64>::new();
        for ladder in &self.report.ladders {
            *standings.entry(Standing::of(ladder)).or_default() += 1;
        }
        let standings = standings.into_iter().map(|(of, count)| (of.tone(), count, of.word()));
        let cut = self.report.ladders.iter().filter(|ladder| ladder::was_cut(ladder)).count();
        let mismatched = self.comparisons.iter().filter(|c| c.outcome() != Outcome::Passed).count();
        let regressed = self.changes.iter().filter(|c| c.outcome != Outcome::Passed).count();
        let others = [
            (Tone::Doubt, cut as u64, "cut short"),
            (Tone::Doubt, self.not_compared().count() as u64, "not compared"),
            (Tone::Bad, mismatched as u64, "mismatched"),
            (Tone::Bad, regressed as u64, "regressed"),
        ];
        let counts = standings.chain(others).filter(|&(_, count, _)| count > 0);
        counts.map(|(tone, count, word)| (tone, format!("{} {word}", text::count(count)))).collect()
    }

    /// The baseline's file, then `3 unchanged`, `1 regressed` and so on.
    pub fn baseline_facts(&self) -> Option<Vec<String>> {
        use ChangeStatus::*;
        let baseline = self.report.baseline.as_ref()?;
        let counts = [Unchanged, Improved, New, Gone, NotCompared, Regressed].map(|status| {
            let count = baseline.changes.iter().filter(|change| change.status == status).count();
            (count > 0).then(|| format!("{} {}", text::count(count as u64), change_words(status).1))
        });
        let commit =
            baseline.commit.as_deref().filter(|commit| !commit.starts_with(&baseline.file));
        let name = [baseline.file.clone()].into_iter().chain(commit.map(text::short_hash));
        Some(name.chain(counts.into_iter().flatten()).collect())
    }

    /// What `bisect` found.
    pub fn bisection(&self) -> Option<Statement> {
        let bisection = self.report.bisection.as_ref()?;
        let Some(commit) = &self.report.first_bad_commit else {
            let text = "the ladder is no worse at the bad revision than at the good one; changes \
                        that are not committed are not looked at";
            return Some(Statement::new(Tone::Good, "no bad commit", text));
        };
        let mut text = format!("{} {}", text::short_hash(commit), bisection.subject);
        if !bisection.skipped.is_empty() {
            let skipped = some_of(bisection.skipped.iter().map(|c| text::short_hash(c)), ", ");
            text += &format!(" (or one that could not be tried before it: {skipped})");
        }
        Some(Statement::new(Tone::Bad, "first bad commit", text))
    }

    pub fn interruption(&self) -> Option<Statement> {
        let text = "a signal stopped the run, so this report is incomplete";
        self.report.interrupted.then(|| Statement::new(Tone::Doubt, "interrupted", text))
    }

    /// Where the ladders were measured. Merged shards may come from several machines.
    pub fn environment(&self) -> Option<String> {
        let measured = self.report.ladders.iter().filter(|ladder| ladder.error.is_none());
        let mut lines = measured.filter_map(|ladder| ladder.environment.as_ref()).map(environment);
        let first = lines.next()?;
        match lines.filter(|line| *line != first).collect::<HashSet<_>>().len() {
            0 => Some(first),
            others => Some(format!("{first}{DOT}and {}", counted(others, "other environment"))),
        }
    }
}

/// The verdict as it reads away from the rest of the ladder's report.
pub fn gist(ladder: &LadderReport) -> Statement {
    let mut gist = ladder::verdict(ladder);
    if let Some(error) = &ladder.error {
        let first = error.lines().next().unwrap_or_default();
        gist.text = first.strip_prefix("error: ").unwrap_or(first).to_owned();
    } else if Standing::of(ladder) == Standing::Measured {
        gist.text = ladder::measurement(ladder).unwrap_or(gist.text);
    }
    if ladder::was_cut(ladder) && !gist.text.contains("--total-seconds") {
        gist.text = format!("{} (cut short by --total-seconds)", gist.text).trim_start().to_owned();
    }
    gist
}

/// The same, cut down to what fits beside its name if it is a plain pass or a build error.
pub fn in_brief(ladder: &LadderReport) -> Statement {
    let mut gist = gist(ladder);
    let is_plain = gist.tone == Tone::Good && ladder.known.is_none() && !ladder::was_cut(ladder);
    let law = match Standing::of(ladder) {
        Standing::Faster => ladder.law.as_ref(),
        _ => ladder.complexity.as_ref(),
    };
    let top = ladder.judged_rungs().map(|rung| rung.param).max();
    if let Some((law, top)) = law.zip(top).filter(|_| is_plain) {
        gist.text = format!("{law}, up to {} = {}", ladder::variable(ladder), text::count(top));
    } else if ladder.error.is_some() {
        gist.text = "see the error above".to_owned();
    }
    gist
}

fn change_words(status: ChangeStatus) -> (Tone, &'static str) {
    match status {
        ChangeStatus::Unchanged => (Tone::Good, "unchanged"),
        ChangeStatus::Improved => (Tone::Good, "improved"),
        ChangeStatus::Regressed => (Tone::Bad, "regressed"),
        ChangeStatus::New => (Tone::Plain, "new"),
        ChangeStatus::Gone => (Tone::Plain, "gone"),
        ChangeStatus::NotCompared => (Tone::Doubt, "not compared"),
    }
}

fn environment(environment: &Environment) -> String {
    let Environment { compiler, target, profile, cpu, cores, git_commit, .. } = environment;
    let release = compiler.split(" (").next().unwrap_or_default();
    let commit = git_commit.as_deref().map(text::short_hash).unwrap_or_default();
    let facts = [release, target, profile, cpu, &counted(*cores, "core"), &commit];
    facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(DOT)
}
