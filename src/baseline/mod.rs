//! Sets a run against a saved one. Pure: reports in, changes out.
//!
//! Ladders are matched by package and name. One that only the run has is *new*. One that only the
//! baseline has is *gone* if it is no longer declared, and is not mentioned if it was merely not
//! selected. For a ladder in both, the first of these rules that applies decides.
//!
//! 1. **Nothing to compare.** A ladder that was not built, that the time budget or a signal left
//!    without rungs, that has no data in the baseline, or that changed between fixed and growing,
//!    is *not compared*.
//! 2. **Lost sizes.** A ladder *regressed* if it ran and has no `ok` rung, or if it now stops at a
//!    size that the baseline reached: by a panic, a crash or a false `check`; or, in the same kind
//!    of build, by a stack overflow, or at the cap or the memory limit when the baseline needed at
//!    most a fifth of it. Any other such stop is named in the reason, and decides nothing.
//! 3. **A worse law** *regressed*, if the measurements bear it out. A law is an estimate, which can
//!    flip with noise or with where a run stopped. So cost now over cost then must rise from each
//!    of the top three shared sizes to the next: by 0.5% in all for exact figures, and otherwise
//!    as fast as n^0.4 and by 25% in all. With fewer than three sizes to compare, the baseline's
//!    law stands in for its costs.
//! 4. **Unlike figures.** Costs from different compilers, targets or profiles, steps of different
//!    versions, and times from different processors or core counts, are *not compared*.
//! 5. **Cost** is the median of now over then at the top three sizes that are `ok` in both runs,
//!    probe rungs included; of two sizes, the one that changed less. A rise of more than the
//!    threshold *regressed*. A fall of more than the threshold, or a better law that is borne out,
//!    *improved*. Anything else is *unchanged*, as identical step counts always are.
//! 6. **Time in turns.** Where both builds are at hand, times are the best of several turns, and a
//!    large rise at every size *regressed* whatever the steps say.
//!
//! The cost is steps if both runs counted them and time decided neither; otherwise it is time.
//! Figures are *exact* if they are steps that were repeatable in both runs, from the same kind of
//! build, at the same sizes. The default threshold is 2% for exact figures and 25% for others.
//!
//! A ladder whose steps could not be counted, and were in the baseline, is *not compared* unless it
//! regressed by time.
//!
//! Runs that share fewer than three sizes are interpolated in log space, if that reaches larger
//! sizes than they share. Runs whose ranges do not overlap are compared by law alone.

mod change;
mod costs;
mod law;
mod lost;
#[cfg(test)]
mod tests;
mod turns;

use std::collections::HashMap;

pub use turns::{Side, Turns};

use crate::report::{
    BaselineReport, Change, ChangeStatus, EndingCause, LadderReport, Report, Rung, Status,
};

/// What became of a ladder, given what it was `then`, if anything.
pub fn change(then: Option<&LadderReport>, now: &LadderReport, turns: Option<&Turns>) -> Change {
    match (unmeasured(now), then) {
        (Some(why), _) => Change::of(now, ChangeStatus::NotCompared, why),
        (None, None) => Change::of(now, ChangeStatus::New, "It is not in the baseline."),
        (None, Some(then)) => change::between(then, now, turns),
    }
}

/// The ladders of the baseline that are no longer declared.
pub fn gone(
    baseline: &Report,
    ladders: &[LadderReport],
    still_declared: &dyn Fn(&LadderReport) -> bool,
) -> Vec<Change> {
    let gone = absent(&baseline.ladders, ladders).filter(|then| !still_declared(then));
    gone.map(|then| Change::of(then, ChangeStatus::Gone, "It is no longer declared.")).collect()
}

/// For a run that was to be held to a baseline which does not exist.
pub fn missing(file: &str, ladders: &[LadderReport]) -> BaselineReport {
    let change = |now| Change::of(now, ChangeStatus::NotCompared, "There is no baseline yet.");
    BaselineReport {
        file: file.to_owned(),
        commit: None,
        changes: ladders.iter().map(change).collect(),
    }
}

/// What `--save-baseline` writes over `old`: the run, plus the old entries of declared ladders that
/// it did not select, did not get to measure, had to cut short or could not count, so that a
/// partial run loses nothing.
pub fn updated(
    old: Option<&Report>,
    run: &Report,
    still_declared: &dyn Fn(&LadderReport) -> bool,
) -> Report {
    let old = old.map_or(&[][..], |old| &old.ladders);
    let saved = by_key(old);
    let present = run.ladders.iter().map(|now| match saved.get(&key(now)) {
        Some(&then)
            if unmeasured(now).is_some()
                || was_cut_below(now, then)
                || lost_its_steps(now, then) =>
        {
            then
        }
        _ => now,
    });
    let unselected = absent(old, &run.ladders).filter(|then| still_declared(then));
    Report {
        comparisons: run.comparisons.clone(),
        interrupted: run.interrupted,
        ..Report::new(present.chain(unselected).cloned().collect())
    }
}

/// Why a ladder's workload had no chance to show its cost.
pub fn unmeasured(ladder: &LadderReport) -> Option<&'static str> {
    if ladder.error.is_some() {
        Some("It was not built.")
    } else if ladder.rungs.iter().all(|rung| rung.status == Status::Cancelled) {
        Some("The run ended before it was measured.")
    } else {
        None
    }
}

/// Whether the time budget stopped `now` short of the sizes that `then` reached.
fn was_cut_below(now: &LadderReport, then: &LadderReport) -> bool {
    let top = |ladder| ok_rungs(ladder).map(|rung| rung.param).max();
    now.ending.as_ref().is_some_and(|ending| ending.cause == EndingCause::Budget)
        && top(now) < top(then)
}

/// Whether `then` has steps, and `now` should have had them too.
fn lost_its_steps(now: &LadderReport, then: &LadderReport) -> bool {
    now.uncounted && ok_rungs(then).any(|rung| rung.steps.is_some())
}

fn ok_rungs(ladder: &LadderReport) -> impl Iterator<Item = &Rung> {
    ladder.rungs.iter().filter(|rung| rung.status == Status::Ok)
}

pub fn key(ladder: &LadderReport) -> (&str, &str) {
    (&ladder.package, &ladder.name)
}

pub fn by_key(ladders: &[LadderReport]) -> HashMap<(&str, &str), &LadderReport> {
    ladders.iter().map(|ladder| (key(ladder), ladder)).collect()
}

/// The ladders of `old` that `run` lacks.
fn absent<'a>(
    old: &'a [LadderReport],
    run: &'a [LadderReport],
) -> impl Iterator<Item = &'a LadderReport> {
    let present = by_key(run);
    old.iter().filter(move |ladder| !present.contains_key(&key(ladder)))
}
