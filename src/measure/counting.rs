//! Counting a rung, and sampling its stacks.

use super::child::{Answer, Limits, Stop};
use super::{Attempt, Instrument, STACK_BYTES, returned};
use crate::error::Result;
use crate::harness::protocol::{Reply, Request};
use crate::harness::{Counted, words};
use crate::ladder::Measurer;
use crate::manifest::CacheMode;
use crate::measurement::{self, Counts, Measurement, Site};
use crate::report::{Kind, Status};

/// Counting slows a tight loop by up to about this much, and the counted cap allows for it.
const SLOWDOWN: u32 = 20;

/// Setups are seldom tight loops, and their allowance is already wide.
const SETUP_SLOWDOWN: u32 = 3;

/// With no timed call to hold the cap, the step limit does. The clock is then only for work that
/// is not counted, and must leave room for that many steps on a busy machine.
const UNTIMED_SLOWDOWN: u32 = 8;

/// Unoptimised machine code has larger stack frames.
const MEMORY_FACTOR: u64 = 2;

/// Once a rung of this many steps shows that the first call does the same work as the second,
/// to within this part, no later rung pays for two.
const WARM_UP_TESTED_AT_STEPS: u64 = 1 << 16;
const SAME_WORK: f64 = 0.005;

/// The largest rung that is counted again to see whether counts repeat.
const RECOUNT_STEPS: u64 = 1 << 20;

/// One counted process, remembered.
#[derive(Clone)]
pub struct Tally {
    reply: Reply,
    counts: Counts,
}

/// A stack at the moment when a watched site did some work.
#[derive(Debug, Clone)]
pub struct Sample {
    pub site: Site,
    /// Return addresses, innermost first.
    pub returns: Vec<u64>,
}

/// The words of the counts, and those of the samples after them.
fn split(words: &[u64]) -> (&[u64], &[u64]) {
    words
        .iter()
        .position(|&word| word == words::END)
        .map_or((words, &[]), |end| (&words[..end], &words[end + 1..]))
}

struct Ahead<'i, 'a> {
    instrument: &'i mut Instrument<'a>,
    workers: usize,
}

impl Measurer for Ahead<'_, '_> {
    fn measure(&mut self, size: u64) -> Result<Measurement> {
        let mut measurement = Measurement::at(size);
        if let Some(counter) = self.instrument.counter()
            && self.instrument.count(counter, &mut measurement, Some(self.workers))?.is_ok()
        {
            return Ok(measurement);
        }
        // What a stop means is for the real walk to find out.
        Ok(Measurement::stopped(size, Status::Cancelled, None))
    }
}

impl<'a> Instrument<'a> {
    fn counted_limits(&self, slowdown: u32) -> Limits {
        let usual = self.limits();
        Limits {
            call: usual.call * slowdown,
            setup: usual.setup * SETUP_SLOWDOWN,
            memory: usual.memory.saturating_mul(MEMORY_FACTOR),
            ..usual
        }
    }

    fn run_counted(&self, counter: &Counted, request: Request, limits: Limits) -> Attempt<Answer> {
        self.run(&counter.executable, &request, limits, STACK_BYTES * MEMORY_FACTOR)
    }

    /// `beside` is the number of ladders that are being counted at once, if this is one of them.
    fn tally(
        &self,
        counter: &Counted,
        size: u64,
        least_calls: u64,
        beside: Option<usize>,
    ) -> Attempt<Tally> {
        let is_timed = self.timer().is_some();
        let (request, usual) = (self.request(size), self.limits());
        let (step_limit, limits) = match beside {
            // Nothing is concluded from a stop here, so there is no need to wait long for one.
            Some(workers) => {
                (0, Limits { setup: usual.call, memory: usual.memory / workers as u64, ..usual })
            }
            None if is_timed => (0, self.counted_limits(SLOWDOWN)),
            None => (
                measurement::step_limit(request.cap_nanos as f64),
                self.counted_limits(UNTIMED_SLOWDOWN),
            ),
        };
        let digests = if is_timed { 0 } else { request.digests };
        let answer = self.run_counted(
            counter,
            Request { least_calls, step_limit, digests, ..request },
            limits,
        )?;
        // Workloads that write may be writing the same file, so they are counted alone.
        if beside.is_some() && answer.as_ref().is_ok_and(|answer| answer.reply.wrote) {
            return Ok(Err(Stop(Status::Cancelled, None)));
        }
        Ok(answer.map(|Answer { reply, words }| {
            let (threaded, pairs) = split(&words).0.split_first().unwrap_or((&0, &[]));
            let counts = Counts {
                sites: pairs.chunks_exact(2).map(|pair| (Site(pair[0]), pair[1])).collect(),
                threaded: *threaded != 0,
                setup_steps: reply.setup_steps,
                setup_heap_bytes: reply.setup_heap_bytes,
                nanos: reply.samples.iter().copied().fold(f64::INFINITY, f64::min),
            };
            Tally { reply, counts }
        }))
    }

    pub(super) fn count(
        &mut self,
        counter: &Counted,
        into: &mut Measurement,
        beside: Option<usize>,
    ) -> Attempt<()> {
        let size = into.size();
        let is_timed = into.rung.per_call_nanos.is_some();
        let Tally { reply, counts } = match self.counted.get(&size) {
            Some(tally) => tally.clone(),
            None => {
                let is_warm = self.warms_up && self.ladder.settings.cache_mode == CacheMode::Warm;
                let calls = if self.ladder.kind() == Kind::Fixed && !is_timed {
                    self.ladder.repeats
                } else {
                    1 + u64::from(is_warm)
                };
                match self.tally(counter, size, calls, beside)? {
                    Ok(tally) => self.counted.entry(size).or_insert(tally).clone(),
                    Err(stop) => return Ok(Err(stop)),
                }
            }
        };
        let steps = reply.steps.last().copied().unwrap_or(0);
        if let [first, second] = reply.steps[..] {
            let is_telling = second + reply.setup_steps >= WARM_UP_TESTED_AT_STEPS;
            self.warms_up &=
                !(is_telling && first.abs_diff(second) as f64 <= SAME_WORK * second as f64);
        }
        if is_timed {
            into.setup_nanos = into.setup_nanos.min(reply.setup_nanos as f64);
        } else {
            (into.setup_nanos, into.resident_bytes) =
                (reply.setup_nanos as f64, reply.resident_bytes);
            into.result = returned(&reply);
        }
        into.rung.steps = Some(steps);
        into.rung.peak_heap_bytes = Some(reply.peak_heap_bytes).filter(|_| counter.sees_heap);
        into.counts = Some(counts);
        let is_over_cap =
            !is_timed && into.nominal_nanos() > self.ladder.settings.cap.as_nanos() as f64;
        Ok(if is_over_cap { Err(Stop(Status::KilledAtCap, None)) } else { Ok(()) })
    }

    /// A measurer that only counts, and remembers the counts for the real walk. Unlike timing,
    /// it can run beside others.
    pub fn ahead(&mut self, workers: usize) -> impl Measurer {
        Ahead { instrument: self, workers }
    }

    /// Whether the counts are those of one thread, and come out the same in a second process.
    pub fn is_repeatable(&self) -> Result<bool> {
        let cost = |tally: &Tally| tally.reply.setup_steps + tally.reply.steps.iter().sum::<u64>();
        let cheap = self
            .counted
            .iter()
            .filter(|(_, tally)| cost(tally) <= RECOUNT_STEPS)
            .max_by_key(|(size, _)| **size);
        let chosen = cheap.or_else(|| self.counted.iter().min_by_key(|(size, _)| **size));
        let (Some(counter), Some((&size, first))) = (self.counter(), chosen) else {
            return Ok(false);
        };
        if self.counted.values().any(|tally| tally.counts.threaded) {
            return Ok(false);
        }
        Ok(self
            .tally(counter, size, first.reply.calls, None)?
            .is_ok_and(|second| second.reply.steps == first.reply.steps))
    }

    /// Runs a counted rung again, sampling the stack once per `stride` of the `watched` sites'
    /// work. If that fails there are no samples.
    pub fn sample(&self, size: u64, watched: &[Site], stride: u64) -> Result<Vec<Sample>> {
        let (Some(counter), Some(earlier)) = (self.counter(), self.counted.get(&size)) else {
            return Ok(Vec::new());
        };
        let mut watch: Vec<_> = watched.iter().map(|site| site.0).collect();
        watch.sort_unstable();
        let request = Request {
            least_calls: earlier.reply.calls,
            digests: 0,
            watch,
            stride,
            ..self.request(size)
        };
        let words = self
            .run_counted(counter, request, self.counted_limits(SLOWDOWN))?
            .map(|answer| answer.words)
            .unwrap_or_default();
        let stacks =
            split(&words).1.split(|&word| word == words::END).filter_map(<[u64]>::split_first);
        Ok(stacks
            .map(|(site, returns)| Sample { site: Site(*site), returns: returns.to_vec() })
            .collect())
    }
}
