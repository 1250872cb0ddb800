//! The sizes that a schedule calls for.

use crate::manifest::ScheduleChoice;
use crate::model::Model;

/// A sweep aims at this part of the cap, which leaves room for noise.
const SWEEP_PART_OF_CAP: f64 = 0.7;

/// `auto` as one of the others. A model whose doubling factor itself multiplies is exponential,
/// and doubling would get only a handful of rungs under the cap.
pub fn resolve(choice: &ScheduleChoice, model: Option<&Model>) -> ScheduleChoice {
    let is_explosive =
        |model: &Model| model.ln_growth(32, 64) - model.ln_growth(8, 16) >= 4f64.ln() - 1e-9;
    match choice {
        ScheduleChoice::Auto if model.is_some_and(is_explosive) => ScheduleChoice::LINEAR,
        ScheduleChoice::Auto => ScheduleChoice::Doubling,
        chosen => chosen.clone(),
    }
}

pub fn doubling(floor: u64, ceiling: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(floor), |&size| Some((size * 2).max(1)))
        .take_while(move |&size| size <= ceiling)
}

/// Whether a call of this length is as long as one is planned to be.
pub fn is_affordable(nanos: f64, cap_nanos: f64) -> bool {
    nanos <= SWEEP_PART_OF_CAP * cap_nanos
}
