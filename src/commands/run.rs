//! `run`, and `compare`, which is a run followed by comparisons.

use std::path::Path;
use std::time::Duration;

use super::cli::Run;
use super::gate::Gate;
use crate::output::Output;
use crate::report::Outcome;
use crate::session::{self, Job, Wanted};
use crate::support::error::Result;
use crate::support::progress::Progress;

pub fn execute(arguments: &Run, progress: &Progress, compares: bool) -> Result<Outcome> {
    let mut output = Output::open(&arguments.output, progress)?.with_auto_fit(arguments.auto_fit);
    let gate = Gate::open(&arguments.gate, &output, progress)?;
    if arguments.settings.regression_threshold.is_some() && !gate.holds_to_any() {
        progress.say("--regression-threshold has no effect without --baseline or --against");
    }
    let total = arguments.gate.total_seconds.map(Duration::from_secs_f64);
    let job = Job {
        cargo: arguments.cargo.clone(),
        selection: arguments.selection.clone(),
        shard: arguments.gate.shard,
        settings: arguments.settings.clone(),
        wanted: Wanted {
            auto_fit: arguments.auto_fit,
            description: true,
            compares,
            lines: arguments.gate.save_baseline.is_some(),
            total,
        },
        against: gate.against(),
    };
    let (mut report, roster) =
        session::measure(Path::new("."), &job, progress, &mut |one, change, all| {
            output.held_ladder(one, change, !compares && all.len() > 1)
        })?;
    let still_declared = |saved: &_| roster.holds(saved);
    report.baseline = report.baseline.take().or_else(|| gate.missing(&report));
    // Both are attempted: a baseline that cannot be saved must not cost the report, nor the reverse.
    let saved = gate.save(&report, output.outcome(&report), &still_declared);
    let outcome = output.finish(&report)?;
    saved.map(|()| outcome)
}
