//! Measures other code on the sizes of a finished walk, so that the two can be set side by side.

use super::{Measurer, Walk};
use crate::evidence::Measurement;
use crate::report::{EndingCause, Status};
use crate::support::error::Result;

/// Code that has cost this many times the walk's dearest rung is plainly the slower of the two.
const PLAINLY_SLOWER: f64 = 4.0;

/// Below this, a rung is too cheap to be worth saving.
const CHEAP_NANOS: f64 = 50e6;

/// The sizes at which `walk` was stopped are tried too, to see whether they used to be in reach.
pub fn retrace(walk: &Walk, measurer: &mut dyn Measurer) -> Result<Walk> {
    let is_tried = |m: &&Measurement| !matches!(m.rung.status, Status::Skipped | Status::Cancelled);
    let mut originals: Vec<_> = walk.rungs.iter().filter(is_tried).collect();
    originals.sort_by_key(|m| m.size());
    let dearest = originals.iter().map(|m| m.nominal_nanos()).fold(0.0, f64::max);
    let mut again = Walk { is_first_call: walk.is_first_call, ..Walk::default() };
    for original in originals {
        let mut rung = measurer.measure(original.size())?.of_call(walk.is_first_call);
        rung.rung.probe = original.rung.probe;
        again.ending = match rung.rung.status {
            Status::Ok if rung.nominal_nanos() > CHEAP_NANOS.max(PLAINLY_SLOWER * dearest) => {
                EndingCause::Costly
            }
            Status::Ok => EndingCause::Complete,
            Status::Cancelled => EndingCause::Interrupted,
            _ => EndingCause::Stopped,
        };
        again.rungs.push(rung);
        if again.ending != EndingCause::Complete {
            break;
        }
    }
    Ok(again)
}
