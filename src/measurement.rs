//! What measuring one rung yields: the part that is reported, and the evidence behind it.

use std::collections::HashMap;

use crate::harness::words;
use crate::report::{Metric, Rung, Status};

/// Time per step beyond which no cache miss explains a call: it is doing work that the counter
/// cannot see. A miss to main memory, with its page walk, stays under this.
pub const UNSEEN_NANOS_PER_STEP: f64 = 200.0;

/// Once the data outgrows the nearer caches, one step of an unrolled loop can miss many times.
pub const NEAR_CACHE_BYTES: u64 = 1 << 20;
const MISSES_PER_STEP: f64 = 16.0;

/// What a step is taken to last where a decision must not depend on the clock.
pub const NOMINAL_NANOS_PER_STEP: f64 = 1.0;

#[derive(Debug, Clone, Default)]
pub struct Measurement {
    pub rung: Rung,
    /// The time from the start of the setups to the first call.
    pub setup_nanos: f64,
    /// How much memory the setups and calls touched, where that is known.
    pub resident_bytes: Option<u64>,
    pub counts: Option<Counts>,
    pub result: Returned,
    /// Whether this is the second try, after a first that was stopped at a limit.
    pub retried: bool,
}

/// What the counted build saw.
#[derive(Debug, Clone, Default)]
pub struct Counts {
    /// The steps of each site that ran in the call.
    pub sites: HashMap<Site, u64>,
    pub threaded: bool,
    pub setup_steps: u64,
    pub setup_heap_bytes: u64,
    /// How long the counted call took. It says little, except about work that is not counted.
    pub nanos: f64,
}

/// What is known of the value that `run` returned.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Returned {
    pub is_err: bool,
    pub is_lazy: bool,
    /// One for each call that was digested.
    pub digests: Vec<u64>,
    /// The type, if digests are comparable only within it.
    pub hashed_type: Option<String>,
    /// Why there are no digests.
    pub opaque: Option<String>,
    pub preview: String,
}

impl Returned {
    pub fn varies(&self) -> bool {
        self.digests.windows(2).any(|pair| pair[0] != pair[1])
    }
}

impl Measurement {
    /// A rung that is yet to be measured.
    pub fn at(param: u64) -> Self {
        Self { rung: Rung { param, ..Rung::default() }, ..Self::default() }
    }

    /// A rung that did not end `ok`.
    pub fn stopped(param: u64, status: Status, message: Option<String>) -> Self {
        Self { rung: Rung { param, status, message, ..Rung::default() }, ..Self::default() }
    }

    pub fn size(&self) -> u64 {
        self.rung.param
    }

    pub fn is_ok(&self) -> bool {
        self.rung.status == Status::Ok
    }

    /// Whether a verdict may rest on this rung. Models say little about sizes 0 and 1.
    pub fn is_usable(&self) -> bool {
        self.is_ok() && !self.rung.probe && self.size() >= 2
    }

    /// About how many bytes the rung works on; from counts where possible, since those repeat.
    pub fn footprint(&self) -> Option<u64> {
        let heap = self
            .counts
            .as_ref()
            .zip(self.rung.peak_heap_bytes)
            .map(|(counts, peak)| counts.setup_heap_bytes.max(peak));
        heap.max(
            self.resident_bytes
                .filter(|&bytes| heap.is_none_or(|heap| bytes > 2 * heap + NEAR_CACHE_BYTES)),
        )
    }

    /// The longest that a step can take with no unseen work in it.
    pub fn most_nanos_per_step(&self) -> f64 {
        let is_far = self.footprint().is_some_and(|bytes| bytes > NEAR_CACHE_BYTES);
        UNSEEN_NANOS_PER_STEP * if is_far { MISSES_PER_STEP } else { 1.0 }
    }

    /// The call's time, if it goes on work that the counter cannot see or nothing was counted.
    pub fn unseen_nanos(&self) -> Option<f64> {
        let (Some(counts), Some(steps)) = (&self.counts, self.rung.cost(Metric::Steps)) else {
            return self.rung.per_call_nanos;
        };
        // The lesser of two clocks is the less likely to hold someone else's time.
        let nanos = self.rung.per_call_nanos.map_or(counts.nanos, |timed| timed.min(counts.nanos));
        (nanos > steps * self.most_nanos_per_step()).then_some(nanos)
    }

    /// The call's time as planning uses it: from steps where they tell, so that two runs plan alike.
    pub fn nominal_nanos(&self) -> f64 {
        const CLOCK_MATTERS_FROM_NANOS: f64 = 1e6;
        let counted = self.rung.cost(Metric::Steps).map(|steps| steps * NOMINAL_NANOS_PER_STEP);
        let unseen = self
            .unseen_nanos()
            .filter(|&nanos| counted.is_none() || nanos > CLOCK_MATTERS_FROM_NANOS);
        unseen.or(counted).unwrap_or(1.0)
    }

    pub fn steps_in<'s>(&self, sites: impl IntoIterator<Item = &'s Site>) -> u64 {
        sites.into_iter().map(|&site| self.steps_at(site)).sum()
    }

    /// The steps of one site; 0 if it did not run.
    pub fn steps_at(&self, site: Site) -> u64 {
        self.counts.as_ref().and_then(|counts| counts.sites.get(&site)).copied().unwrap_or(0)
    }
}

/// The steps that a call may take where there is no clock to enforce `cap_nanos`.
pub fn step_limit(cap_nanos: f64) -> u64 {
    (cap_nanos / NOMINAL_NANOS_PER_STEP) as u64
}

/// A place in the counted executable: a basic block, or a call to a C memory routine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site(pub u64);

impl Site {
    /// The address in the executable.
    fn address(self) -> u64 {
        self.0 & !(words::CALLS | words::BYTES)
    }

    /// Whether the site's count is one of steps, rather than of calls to a memory routine.
    pub fn is_work(self) -> bool {
        self.0 & words::CALLS == 0
    }

    /// For the bytes of a memory routine, the site that counts the calls to it.
    pub fn calls(self) -> Option<Self> {
        (self.0 & words::BYTES != 0).then_some(Self(self.address() | words::CALLS))
    }
}

/// The program's control flow: an edge from each block to those that can run next, calls included.
#[derive(Debug, Clone, Default)]
pub struct Flow {
    edges: Vec<(Site, Site)>,
}

impl Flow {
    pub fn new(edges: Vec<(Site, Site)>) -> Self {
        Self { edges }
    }

    /// The edges between sites that ran on this rung.
    pub fn taken(&self, rung: &Measurement) -> Vec<(Site, Site)> {
        self.edges
            .iter()
            .copied()
            .filter(|&(from, to)| rung.steps_at(to) > 0 && rung.steps_at(from) > 0)
            .collect()
    }
}
