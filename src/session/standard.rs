//! Holds a ladder that has just been measured to a saved report, or to a revision's code.

use std::collections::HashMap;

use super::finish::Climbed;
use super::{Session, Unbuilt};
use crate::baseline::{self, Side, Turns};
use crate::blame::{self, Work};
use crate::ladder;
use crate::report::{
    Blame, Change, ChangeStatus, EndingCause, LadderReport, LineShare, Metric, Report,
};
use crate::support::error::Result;

/// With no lines to subtract, the heaviest ones are still the guilty ones once a cost has doubled.
const MOSTLY_NEW: f64 = 2.0;

pub enum Standard<'a> {
    /// By package and name.
    Saved(HashMap<(&'a str, &'a str), &'a LadderReport>),
    /// The same ladders in the same order, on a revision's code; or why it has no workspace.
    Revision(&'a Result<Session<'a>, Unbuilt>),
}

impl<'a> Standard<'a> {
    pub fn saved(report: &'a Report) -> Self {
        Self::Saved(baseline::by_key(&report.ladders))
    }

    /// What became of the ladder at `index`, whose report is `now`.
    pub(super) fn hold(
        &self,
        index: usize,
        now: &LadderReport,
        climbed: &Climbed,
    ) -> Result<Change> {
        let session = match self {
            Self::Saved(saved) => {
                let then = saved.get(&baseline::key(now)).copied();
                let lines = |_, _| Ok(then.map(|then| then.lines.clone()).unwrap_or_default());
                return blamed(baseline::change(then, now, None), climbed, &lines);
            }
            Self::Revision(Ok(session)) => session,
            Self::Revision(Err(unbuilt)) => return Ok(absent(now, unbuilt)),
        };
        let mut instrument = match session.built(index) {
            Ok(runner) => super::Instrument::of(runner),
            Err(unbuilt) => return Ok(absent(now, unbuilt)),
        };
        instrument.deadline = climbed.instrument.deadline;
        let walk = ladder::retrace(climbed.walk, &mut instrument)?;
        if walk.ending == EndingCause::Interrupted {
            let why = "The run ended before the revision was measured.";
            return Ok(Change::of(now, ChangeStatus::NotCompared, why));
        }
        let earlier = Climbed::new(session, index, &walk, &instrument);
        let then = earlier.report(None)?;
        let turns = Turns::take(&then, now, &mut |side, size| match side {
            Side::Then => earlier.time_again(size),
            Side::Now => climbed.time_again(size),
        })?;
        let lines = |size, metric| Ok(earlier.work(size, metric)?.shares());
        let mut change = baseline::change(Some(&then), now, turns.as_ref());
        if turns.is_none() && change.metric == Some(Metric::Time) {
            let why = "The two could not be timed in turns.";
            change = Change::of(now, ChangeStatus::NotCompared, why);
        }
        blamed(change, climbed, &lines)
    }
}

fn absent(now: &LadderReport, unbuilt: &Unbuilt) -> Change {
    let error = unbuilt.error.to_string();
    let cause = error.lines().next().unwrap_or_default();
    let cause = cause.strip_prefix("error: ").unwrap_or(cause);
    match unbuilt.is_in_code {
        true => Change::of(now, ChangeStatus::New, format!("It does not compile there: {cause}.")),
        false => {
            let why = format!("Cargo cannot build the revision: {cause}.");
            Change::of(now, ChangeStatus::NotCompared, why)
        }
    }
}

/// Adds to a regression the lines that gained the work. `lines` gives the earlier ones.
fn blamed(
    change: Change,
    climbed: &Climbed,
    lines: &dyn Fn(u64, Metric) -> Result<Vec<LineShare>>,
) -> Result<Change> {
    let rise = change.costs.filter(|costs| costs.after > costs.before);
    let Some((costs, metric)) = rise.zip(change.metric) else { return Ok(change) };
    if change.status != ChangeStatus::Regressed {
        return Ok(change);
    }
    let (then, ratio) = (lines(costs.param, metric)?, costs.after / costs.before);
    let blame: Vec<Blame> = if then.is_empty() && ratio < MOSTLY_NEW {
        Vec::new()
    } else {
        let now: Work = climbed.work(costs.param, metric)?;
        blame::gains(&then, &now, ratio)
    };
    Ok(Change { blame, ..change })
}
