//! `--total-seconds`: shares the measuring time out, so that every ladder gets a turn.

use std::time::{Duration, Instant};

use super::{Climbed, Finished, Instrument, Session, Standard, Wanted};
use crate::evidence::Measurement;
use crate::ladder::Measurer;
use crate::measure::child;
use crate::process::Orphans;
use crate::report::{EndingCause, Status};
use crate::support::error::Result;

/// A shorter turn would not get through a few rungs; it is better to skip the last ladders.
const LEAST_TURN: Duration = Duration::from_millis(50);

/// Lets a walk that was cut short go on: it is made again, and the rungs that it already has
/// cost nothing.
struct Resuming<'i, 'a> {
    instrument: &'i mut Instrument<'a>,
    log: &'i mut Vec<Measurement>,
    next: usize,
}

impl Measurer for Resuming<'_, '_> {
    fn measure(&mut self, size: u64) -> Result<Measurement> {
        self.next += 1;
        if let Some(earlier) = self.log.get(self.next - 1).filter(|earlier| earlier.size() == size)
        {
            return Ok(earlier.clone());
        }
        let measurement = self.instrument.measure(size)?;
        if measurement.rung.status != Status::Cancelled {
            self.log.push(measurement.clone());
        }
        Ok(measurement)
    }
}

/// Each ladder gets an equal part of the time that is left. What quick ladders do not use goes,
/// in further rounds, to those that were cut.
pub fn measure(
    session: &Session,
    wanted: Wanted,
    standard: Option<&Standard>,
    total: Duration,
    orphans: &Orphans,
) -> Result<Vec<Finished>> {
    let end = Instant::now() + total;
    let count = session.ladders.len();
    let mut finished: Vec<_> = (0..count).map(|index| session.unbuilt(index)).collect();
    let instruments = (0..count)
        .filter_map(|index| Some((index, session.instrument(index, wanted.compares)?, Vec::new())));
    let mut waiting: Vec<_> = instruments.collect();
    let mut is_last_round = false;
    while !waiting.is_empty() {
        let mut cut = Vec::new();
        let mut has_progressed = false;
        for (turns_left, (index, mut instrument, mut log)) in
            (1..=waiting.len() as u32).rev().zip(waiting)
        {
            session.progress.count(index, count);
            let (started, known) = (Instant::now(), log.len());
            // When equal parts are too short for anyone's next rung, the first in line gets all.
            let turn =
                end.saturating_duration_since(started) / if is_last_round { 1 } else { turns_left };
            // A revision takes as long again.
            let turn = turn / if matches!(standard, Some(Standard::Revision(_))) { 2 } else { 1 };
            instrument.deadline = Some(end.min(started + turn.max(LEAST_TURN)));
            let walk = session.walk(
                index,
                &mut Resuming { instrument: &mut instrument, log: &mut log, next: 0 },
                orphans,
            )?;
            has_progressed |= log.len() > known;
            let earlier = finished[index].report.seconds;
            if walk.ending == EndingCause::Interrupted && !child::is_cancelled(Some(end)) {
                cut.push((index, instrument, log));
            } else {
                // Blame, the recount and a revision get half a cap past the end, which all ladders share.
                instrument.deadline = Some(end + session.ladders[index].settings.cap / 2);
                finished[index] =
                    Climbed::new(session, index, &walk, &instrument).finish(wanted, standard)?;
            }
            finished[index].report.seconds = earlier + started.elapsed().as_secs_f64();
        }
        (waiting, is_last_round) = (cut, !has_progressed);
    }
    Ok(finished)
}
