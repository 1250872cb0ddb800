//! Counting a rung.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use super::child::{Answer, Limits, Stop};
use super::runner::{Runner, returned};
use super::{Attempt, written};
use crate::evidence::{self, Counts, Measurement, Site};
use crate::harness::STACK_BYTES;
use crate::harness::protocol::Request;
use crate::report::{Rung, Status};

/// Counting slows a tight loop by up to about this much, and the counted cap allows for it.
const SLOWDOWN: u32 = 30;

/// Setups are seldom tight loops, and their allowance is already wide.
const SETUP_SLOWDOWN: u32 = 3;

/// With no timed call to hold the cap, the hit limit does. The clock is then only for work that
/// is not counted, and must leave room for that many hits on a busy machine.
const UNTIMED_SLOWDOWN: u32 = 12;

/// Unoptimised machine code has larger stack frames.
const MEMORY_FACTOR: u64 = 2;

pub trait Counter {
    fn count(&self, question: &Question) -> Attempt<Tally>;
    /// Whether the code at this address is std's alone, and was not inlined into anyone's.
    fn is_std(&self, address: u64) -> bool;
    /// The numbers that are written in the declaration, or near these blocks' code outside std.
    fn numbers_near(&self, blocks: &[Site]) -> Vec<u64>;
}

/// What else measures the rung, or runs at the same time. That decides who holds it to the cap.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Company {
    #[default]
    Timer,
    None,
    /// So many ladders are being counted at once, ahead of their real walks.
    Workers {
        count: usize,
        is_timed: bool,
    },
}

impl Company {
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Timer | Self::Workers { is_timed: true, .. })
    }
}

#[derive(Debug, Clone, Default)]
pub struct Question {
    pub size: u64,
    /// The index of a size variable that is to have half its value.
    pub halved: Option<usize>,
    pub calls: u64,
    pub traces_comparisons: bool,
    pub company: Company,
    pub deadline: Option<Instant>,
}

/// What one counted process found.
#[derive(Debug, Clone, Default)]
pub struct Tally {
    pub measurement: Measurement,
    /// How close each comparison of the first call came, by its address.
    pub gaps: HashMap<u64, u64>,
}

impl Runner<'_> {
    pub(super) fn run_counted(
        &self,
        request: Request,
        company: Company,
        deadline: Option<Instant>,
    ) -> Attempt<Answer> {
        let Some(counted) = &self.built.harness.counted else {
            return Ok(Err(Stop(Status::Cancelled, None)));
        };
        let usual = self.limits(deadline);
        let slowed = |slowdown| Limits {
            call: usual.call * slowdown,
            setup: usual.setup * SETUP_SLOWDOWN,
            memory: usual.memory.saturating_mul(MEMORY_FACTOR),
            ..usual
        };
        let (hit_limit, limits) = match company {
            Company::Timer => (0, slowed(SLOWDOWN)),
            Company::None => {
                (evidence::hit_limit(request.cap_nanos as f64), slowed(UNTIMED_SLOWDOWN))
            }
            // Nothing is concluded from a stop here, so there is no need to wait long for one.
            Company::Workers { count, .. } => {
                let call = usual.call * SETUP_SLOWDOWN;
                (0, Limits { call, setup: call, memory: usual.memory / count as u64, ..usual })
            }
        };
        let digests = if company.is_timed() { 0 } else { request.digests };
        let request =
            Request { hit_limit, digests, traces_heap: self.ladder.space.is_some(), ..request };
        self.run(&counted.executable, &request, limits, STACK_BYTES * MEMORY_FACTOR)
    }

    fn tally(&self, size: u64, answer: Answer) -> Option<Tally> {
        let (Answer { reply, mut records }, counted) =
            (answer, self.built.harness.counted.as_ref()?);
        let call = |index: usize| {
            let profile = records.get(index)?.profile(&counted.flow, |site| counted.weight(site));
            let steps = Some(profile.steps());
            let counts = Counts {
                profile: profile.into(),
                hits: *reply.hits.get(index)?,
                threaded: reply.threaded,
                setup_hits: reply.setup_hits,
                setup_heap_bytes: reply.setup_heap_bytes,
                drop_hits: reply.drop_hits,
                nanos: *reply.samples.get(index)?,
            };
            let peak_heap_bytes =
                reply.peak_heap_bytes.get(index).copied().filter(|_| counted.sees_heap);
            let rung = Rung { param: size, steps, peak_heap_bytes, ..Rung::default() };
            Some(Measurement { rung, counts: Some(counts), ..Measurement::default() })
        };
        let last = records.len().checked_sub(1)?;
        let measurement = Measurement {
            setup_nanos: reply.setup_nanos as f64,
            drop_nanos: reply.drop_nanos as f64,
            resident_bytes: reply.resident_bytes,
            first_call: (last > 0).then(|| call(0).map(Box::new)).flatten(),
            result: returned(&reply),
            ..call(last)?
        };
        Some(Tally { measurement, gaps: records.swap_remove(0).gaps })
    }
}

impl Counter for Runner<'_> {
    fn count(&self, question: &Question) -> Attempt<Tally> {
        let Question { size, halved, calls, traces_comparisons, company, deadline } = *question;
        self.show(size);
        let mut request = Request { least_calls: calls, traces_comparisons, ..self.request(size) };
        if let Some(index) = halved {
            request.sizes[index] = request.sizes[index].div_ceil(2);
        }
        Ok(self.run_counted(request, company, deadline)?.and_then(|answer| {
            // Workloads that write may be writing the same file, so they are counted alone.
            if matches!(company, Company::Workers { .. }) && answer.reply.wrote {
                return Err(Stop(Status::Cancelled, None));
            }
            let lost = || Stop(Status::Crashed, Some("the counts were lost".to_owned()));
            self.tally(size, answer).ok_or_else(lost)
        }))
    }

    fn is_std(&self, address: u64) -> bool {
        let places =
            self.built.harness.counted.iter().flat_map(|c| c.symbols.returning_to(address));
        places.filter(|place| place.line.is_some()).all(|place| place.is_std())
    }

    fn numbers_near(&self, blocks: &[Site]) -> Vec<u64> {
        let symbols = self.built.harness.counted.iter().map(|counted| &counted.symbols);
        let places = symbols.flat_map(|symbols| blocks.iter().flat_map(|&at| symbols.of_block(at)));
        let lines: HashSet<_> = places
            .filter(|place| !place.is_std())
            .filter_map(|place| Some((place.file, place.line?)))
            .collect();
        let near = lines.into_iter().filter_map(|(file, line)| {
            let source = std::fs::read_to_string(self.shadow.real_paths(&file)).ok()?;
            Some(written::numbers(&source, line as usize))
        });
        let workload = &self.ladder.workload;
        let declared =
            [&workload.run].into_iter().chain(&workload.setup).chain(&workload.setup_each);
        near.chain(declared.map(|code| written::numbers(&code.text, 1))).flatten().collect()
    }
}
