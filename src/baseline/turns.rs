//! Two builds timed in turns on one machine. Noise only ever adds time, so each keeps its best.

use super::change::{NOISY_THRESHOLD_PERCENT, threshold};
use super::costs::{self, Costs, Ratios, TOP_SIZES};
use crate::report::{LadderReport, Metric};
use crate::support::error::Result;

/// Where steps have not risen, time must rise by more than this. The same tight loop can take
/// twice as long for lying at another address.
const LARGE_RISE_PERCENT: f64 = 150.0;

/// A shorter call is at the mercy of where one branch or one cache line falls.
const LEAST_NANOS: f64 = 1e3;

/// Turns are taken on calls up to this long, if there are enough of those.
const AFFORDABLE_NANOS: f64 = 100e6;

/// A rise is confirmed once it has outlasted this many more turns.
const MOST_TURNS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Then,
    Now,
}

pub struct Turns {
    pub then: Costs,
    pub now: Costs,
}

impl Turns {
    /// Starts from the times that the rungs have, and takes turns for as long as they show a rise
    /// that would count. `None` if the runs have no times, or `time` stops giving them.
    pub fn take(
        then: &LadderReport,
        now: &LadderReport,
        time: &mut dyn FnMut(Side, u64) -> Result<Option<f64>>,
    ) -> Result<Option<Self>> {
        let (mut old, mut new) = (Costs::new(then, Metric::Time), Costs::new(now, Metric::Time));
        let shared = |most| new.top(|size, nanos| old.at(size).filter(|_| nanos <= most));
        let mut sizes = shared(AFFORDABLE_NANOS);
        if sizes.len() < TOP_SIZES {
            sizes = shared(f64::INFINITY);
        }
        let sizes: Vec<_> = sizes.into_iter().map(|(size, _)| size).collect();
        [&mut old, &mut new].into_iter().for_each(|costs| costs.keep(&sizes));
        let bar = match costs::shared_metric(then, now) {
            Some(Metric::Time) => threshold(now, false),
            _ => large_rise(now),
        };
        for turn in 0..MOST_TURNS {
            let Some(ratio) = Ratios::new(&old, &new).median() else { return Ok(None) };
            // A disturbed first reading can hide a rise as well as fake one.
            let is_disturbed = ratio.max(1.0 / ratio) > 1.0 + NOISY_THRESHOLD_PERCENT / 100.0;
            if ratio <= 1.0 + bar / 100.0 && !(turn == 0 && is_disturbed) {
                break;
            }
            for &size in &sizes {
                for (side, costs) in [(Side::Then, &mut old), (Side::Now, &mut new)] {
                    let Some(nanos) = time(side, size)? else { return Ok(None) };
                    costs.lower(size, nanos);
                }
            }
        }
        Ok(Some(Self { then: old, now: new }))
    }

    /// The threshold that time has passed at every size, if it has.
    pub fn large_rise(&self, now: &LadderReport) -> Option<f64> {
        let (threshold, ratios) = (large_rise(now), Ratios::new(&self.then, &self.now).by_size);
        let is_large = |&(size, ratio): &(u64, f64)| {
            ratio > 1.0 + threshold / 100.0 && self.now.at(size) >= Some(LEAST_NANOS)
        };
        ratios.iter().all(is_large).then_some(threshold)
    }
}

fn large_rise(now: &LadderReport) -> f64 {
    threshold(now, false).max(LARGE_RISE_PERCENT)
}
