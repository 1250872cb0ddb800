//! `run`, and `compare`, which is a run followed by comparisons.

use std::time::Duration;

use super::compare;
use super::gate::Gate;
use crate::cli::Run;
use crate::error::{Error, Result};
use crate::output::Output;
use crate::progress::Progress;
use crate::render::human::Families;
use crate::report::{Outcome, Report};
use crate::selection::Declared;
use crate::session::{self, Session, Wanted};
use crate::workspace::Workspace;

pub fn execute(arguments: &Run, progress: &Progress, compares: bool) -> Result<Outcome> {
    let mut output = Output::open(&arguments.output, progress)?;
    let gate = Gate::open(&arguments.gate, &output, progress)?;
    let workspace = Workspace::discover(&arguments.cargo)?;
    let declared = Declared::read(&workspace, &arguments.selection.names, &arguments.settings)?;
    let mut selected = declared.select(&arguments.selection)?;
    if let Some(shard) = arguments.gate.shard {
        if compares {
            return Err(Error::new("a comparison cannot be split into shards")
                .help("use --shard with `run`"));
        }
        selected.retain(|ladder| shard.holds(ladder));
    }
    let groups =
        if compares { compare::groups(&selected, &arguments.selection)? } else { Vec::new() };

    let mut finished = Vec::new();
    let mut comparisons = Vec::new();
    if selected.is_empty() {
        progress.say("this shard holds no ladder");
    } else {
        let session =
            Session::open(&workspace, progress, &declared.packages, &declared.ladders, &selected)?;
        let families =
            Families::new(selected.iter().map(|ladder| (&*ladder.package, &*ladder.name)));
        let total = arguments.gate.total_seconds.map(Duration::from_secs_f64);
        let wanted =
            Wanted { auto_fit: arguments.auto_fit, description: true, digests: compares, total };
        session.measure(wanted, &mut |one| {
            let brief = !compares && families.is_one_of_many(&one.report.package, &one.report.name);
            output.ladder(&one.report, brief)?;
            finished.push(one);
            Ok(())
        })?;
        for group in &groups {
            comparisons.push(compare::conclude(group, &finished, &session)?);
        }
    }

    let ladders = finished.into_iter().map(|one| one.report).collect();
    let mut report = Report { comparisons, ..session::report(ladders) };
    let still_declared = declared.still_declared();
    report.baseline = gate.compare(&report, &still_declared);
    // Both are attempted: a baseline that cannot be saved must not cost the report, nor the reverse.
    let saved = gate.save(&report, output.outcome(&report), &still_declared);
    let outcome = output.finish(&report)?;
    saved.map(|()| outcome)
}
