//! Runs cargo ladder and reads its report.

use std::path::PathBuf;

use anyhow::{Context, Result};
use cargo_ladder::report::{LadderReport, Report, Schedule, Status, Verdict};

use crate::package::{Package, repository};
use crate::process::{self, Finished, MEASURE_TIMEOUT};
use crate::results::Answer;

/// The exit codes that follow a verdict, as opposed to a usage or build error.
const VERDICT_CODES: [i32; 3] = [0, 1, 3];

/// The `cargo-ladder` binary.
pub struct Tool(PathBuf);

impl Tool {
    pub fn at(path: PathBuf) -> Result<Self> {
        Ok(Self(path.canonicalize().with_context(|| format!("no tool at {}", path.display()))?))
    }

    pub fn build() -> Result<Self> {
        eprintln!("building cargo-ladder");
        process::build(&mut Package::at(repository("")).release_build(), &[0])?;
        Self::at(repository("target/release/cargo-ladder"))
    }

    /// The seconds that a command takes, whatever its verdicts.
    pub fn time(&self, package: &Package, args: &[&str]) -> Result<f64> {
        process::build(package.command(&self.0).args(args), &VERDICT_CODES)
    }

    /// The verdict and the suggestion for one ladder.
    pub fn judge(&self, package: &Package, name: &str, flags: &[&str]) -> Result<Answer> {
        self.answer(package, name, flags, answer)
    }

    /// The ladders of one declaration under default settings, and the seconds that they took.
    pub fn ladders(&self, package: &Package, name: &str) -> Result<(Vec<LadderReport>, f64)> {
        let mut command = package.command(&self.0);
        let finished =
            process::run(command.args(["run", name, "--format", "json"]), MEASURE_TIMEOUT)?;
        Ok((report(&finished)?.ladders, finished.seconds))
    }

    /// The package's hunts, with default settings.
    pub fn hunt(&self, package: &Package) -> Result<Report> {
        let mut command = package.command(&self.0);
        report(&process::run(command.args(["hunt", "--format", "json"]), process::BUILD_TIMEOUT)?)
    }

    /// What lean-bench would say of one ladder: its series rule, and the first of its six models.
    pub fn judge_as_lean_bench(
        &self,
        package: &Package,
        name: &str,
        ceiling: Option<u64>,
    ) -> Result<Answer> {
        let mut flags = "--metric time --full --warmup-fraction 0.2 --param-floor 0 \
                         --target-inner-nanos 250000000"
            .to_owned();
        flags.extend(ceiling.map(|ceiling| format!(" --param-ceiling {ceiling}")));
        self.answer(package, name, &flags.split(' ').collect::<Vec<_>>(), |ladder| {
            let first = ladder.auto_fit.as_ref().and_then(|fit| fit.ranking.first());
            let verdict = match ladder.time {
                Some(series) if series.within_tolerance => Some(Verdict::Consistent),
                _ => ladder.verdict.filter(|&verdict| verdict != Verdict::Consistent),
            };
            Answer { verdict, suggestion: first.map(|score| score.model.clone()), ..answer(ladder) }
        })
    }

    fn answer(
        &self,
        package: &Package,
        name: &str,
        flags: &[&str],
        read: impl Fn(&LadderReport) -> Answer,
    ) -> Result<Answer> {
        let mut command = package.command(&self.0);
        command.args(["run", name, "--auto-fit", "--format", "json"]).args(flags);
        let finished = process::run(&mut command, MEASURE_TIMEOUT)?;
        let answer = ladder(&finished).map_or_else(|e| Answer::missing(&e), |ladder| read(&ladder));
        Ok(Answer { seconds: finished.seconds, ..answer })
    }
}

fn report(finished: &Finished) -> Result<Report> {
    Ok(serde_json::from_slice(&finished.expect_codes(&VERDICT_CODES)?.stdout)?)
}

fn ladder(finished: &Finished) -> Result<LadderReport> {
    report(finished)?.ladders.into_iter().next().context("the report has no ladder")
}

fn answer(ladder: &LadderReport) -> Answer {
    let completed = ladder.rungs.iter().filter(|rung| rung.status == Status::Ok);
    Answer {
        verdict: ladder.verdict,
        suggestion: ladder.auto_fit.as_ref().and_then(|fit| fit.suggestion.clone()),
        reason: ladder.reason.clone().or_else(|| ladder.error.clone()),
        top: completed.map(|rung| rung.param).max(),
        doubling: ladder.schedule == Schedule::Doubling,
        measuring_seconds: Some(ladder.seconds),
        ..Answer::default()
    }
}
