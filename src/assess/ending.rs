//! Why a ladder has no more rungs.

use crate::evidence::Measurement;
use crate::ladder::Walk;
use crate::manifest::Ladder;
use crate::report::{Ending, EndingCause, Kind, Status};
use crate::support::text;

pub fn ending(walk: &Walk, cause: EndingCause, ladder: &Ladder) -> Ending {
    let variable = ladder.variable().unwrap_or_default();
    let top = walk.rungs.iter().filter(|m| m.is_ok()).map(Measurement::size).max();
    let stops = walk.rungs.iter().filter(|m| !(m.is_ok() || walk.is_between && m.rung.probe));
    let stop = stops.min_by_key(|m| (Some(m.size()) < top, m.size()));
    let reason = match (cause, stop) {
        (EndingCause::Budget, _) if top.is_none() => {
            "--total-seconds left no time for it".to_owned()
        }
        (EndingCause::Budget, _) => "--total-seconds cut it short".to_owned(),
        (EndingCause::Interrupted, _) => "the run was interrupted".to_owned(),
        (EndingCause::Settled, _) => "the answer had settled; --full climbs on".to_owned(),
        (EndingCause::Costly, _) => "the next rung would be costly; --full climbs on".to_owned(),
        (EndingCause::Stopped, Some(stop)) => {
            let what = if variable.is_empty() {
                "the call".to_owned()
            } else {
                format!("{variable} = {}", text::count(stop.size()))
            };
            match stop.rung.status {
                Status::KilledAtCap => format!(
                    "{what} was killed at the cap of {}",
                    text::nanos(ladder.settings.cap.as_nanos() as f64)
                ),
                Status::MemoryLimit => format!(
                    "{what} passed the memory limit of {}",
                    text::bytes(ladder.settings.max_memory)
                ),
                status => format!("{what}: {}", status.words()),
            }
        }
        _ if ladder.kind() == Kind::Fixed => "every repeat was made".to_owned(),
        _ => "the schedule was walked to its end".to_owned(),
    };
    Ending { cause, reason }
}
