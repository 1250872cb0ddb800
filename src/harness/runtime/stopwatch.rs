//! How many calls to time, and what they come to. It reads no clock, so tests can drive it.

use crate::protocol::Request;

/// The target is split into this many samples. The best one is reported, so a rung needs only
/// one stretch of a fraction of a millisecond in which nothing else ran.
const SAMPLES: u64 = 5;

/// Timing stops after this many times the target in wallclock time, however little of it was
/// spent in calls: a cheap call after a costly `setup-each` must not repeat for seconds.
const MOST_WALL_PER_TARGET: u64 = 3;

/// Rounds that have already taken this long are not repeated just to reach `least_calls`:
/// warming up changes little on such a scale.
const LONG_NANOS: u64 = 40_000_000;

/// No call takes no time; this keeps the logarithm of a vanishing one finite.
const LEAST_NANOS_PER_CALL: f64 = 0.1;

pub struct Stopwatch {
    target_nanos: u64,
    least_calls: u64,
    sample_nanos: u64,
    /// The calls in the next batch.
    pub batch: u64,
    pub calls: u64,
    timed_nanos: u64,
    /// The nanoseconds and calls of the sample in progress.
    open: (u64, u64),
    samples: Vec<f64>,
}

impl Stopwatch {
    pub fn new(request: &Request) -> Self {
        Self {
            target_nanos: request.target_nanos,
            least_calls: request.least_calls,
            sample_nanos: request.target_nanos.min(request.cap_nanos) / SAMPLES,
            batch: 1,
            calls: 0,
            timed_nanos: 0,
            open: (0, 0),
            samples: Vec::new(),
        }
    }

    /// Records a batch. One that `may_grow` doubles until it makes a sample by itself.
    pub fn record(&mut self, nanos: u64, may_grow: bool) {
        self.calls += self.batch;
        self.timed_nanos += nanos;
        self.open = (self.open.0 + nanos, self.open.1 + self.batch);
        if self.open.0 >= self.sample_nanos {
            self.close_sample();
        }
        if may_grow && nanos < self.sample_nanos {
            self.batch *= 2;
        }
    }

    fn close_sample(&mut self) {
        let (nanos, calls) = std::mem::take(&mut self.open);
        self.samples.push((nanos as f64 / calls as f64).max(LEAST_NANOS_PER_CALL));
    }

    /// Whether to go on, `wall_nanos` after the first round began.
    pub fn wants_more(&self, wall_nanos: u64) -> bool {
        let most_wall = self.target_nanos.saturating_mul(MOST_WALL_PER_TARGET);
        if self.calls < self.least_calls {
            self.calls == 0 || self.target_nanos == 0 || wall_nanos < most_wall.max(LONG_NANOS)
        } else {
            self.timed_nanos < self.target_nanos && wall_nanos < most_wall
        }
    }

    /// Nanoseconds per call, for each sample.
    pub fn samples(mut self) -> Vec<f64> {
        if self.open.1 > 0 && self.samples.len() < 2 {
            self.close_sample();
        }
        self.samples
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Times calls of `call` ns that each follow `setup` ns, and returns the calls and samples.
    fn simulate(target_nanos: u64, call: u64, setup: u64) -> (u64, Vec<f64>) {
        let request =
            Request { target_nanos, least_calls: 3, cap_nanos: u64::MAX, ..Request::default() };
        let mut stopwatch = Stopwatch::new(&request);
        let mut wall = 0;
        while stopwatch.wants_more(wall) {
            let nanos = stopwatch.batch * call;
            wall += nanos + setup;
            stopwatch.record(nanos, setup == 0);
        }
        (stopwatch.calls, stopwatch.samples())
    }

    #[test]
    fn cheap_calls_are_batched_up_to_the_target() {
        let (calls, samples) = simulate(1_000_000, 10, 0);
        assert!((100_000..140_000).contains(&calls), "{calls}");
        assert!(samples.len() >= 3 && samples.iter().all(|&nanos| nanos == 10.0));
    }

    #[test]
    fn a_costly_setup_is_not_repeated_for_long() {
        assert_eq!(simulate(1_000_000, 10, 5_000_000), (3, vec![10.0]));
        assert_eq!(simulate(1_000_000, 10, 100_000_000), (1, vec![10.0]));
    }

    #[test]
    fn with_no_target_every_call_is_its_own_sample() {
        assert_eq!(simulate(0, 100_000_000, 0), (3, vec![1e8; 3]));
    }
}
