//! What measuring one rung yields: the part that is reported, and the evidence behind it.

#[expect(dead_code, reason = "some of it is for the harness's side")]
#[path = "../harness/counter/interface.rs"]
pub mod interface;
pub mod probe;
mod site;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
pub use site::{Limit, Profile, Site};

use crate::report::{Rung, Status};

/// Time per hit beyond which no cache miss explains a call: it is doing work that the counter
/// cannot see. A miss to main memory, with its page walk, stays under this.
pub const UNSEEN_NANOS_PER_HIT: f64 = 200.0;

/// Once the data outgrows the nearer caches, one hit of an unrolled loop can miss many times.
pub const NEAR_CACHE_BYTES: u64 = 1 << 20;
const MISSES_PER_HIT: f64 = 16.0;

/// A shorter call, after a long setup, is at the mercy of one page fault.
pub const LEAST_TELLING_NANOS: f64 = 1e6;

/// What a hit is taken to last where a decision must not depend on the clock.
pub const NOMINAL_NANOS_PER_HIT: f64 = 1.0;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Measurement {
    pub rung: Rung,
    /// The time from the start of the setups to the first call.
    pub setup_nanos: f64,
    /// The time that it took to drop what the first call left.
    pub drop_nanos: f64,
    /// How much memory the setups and calls touched, where that is known.
    pub resident_bytes: Option<u64>,
    pub counts: Option<Counts>,
    /// The first call, if the figures are those of a later one.
    pub first_call: Option<Box<Measurement>>,
    /// The limits that this rung and those below it have shown, in rising order of size.
    pub limits: Vec<Limit>,
    /// Numbers that are written near the rung's heaviest code, and may be limits, in rising order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<u64>,
    pub result: Returned,
    /// Whether this is the second try, after a first that was stopped.
    pub retried: bool,
}

/// What the counted build saw.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Counts {
    pub profile: Arc<Profile>,
    /// How many times the call's sites were hit. That is what counting costs, so it is what the
    /// walk plans by. Verdicts go by steps, which also weigh how long each site is.
    pub hits: u64,
    pub threaded: bool,
    pub setup_hits: u64,
    pub setup_heap_bytes: u64,
    pub drop_hits: u64,
    /// How long the counted call took. It says little, except about work that is not counted.
    pub nanos: f64,
}

/// What is known of the value that `run` returned.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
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

    /// The first call, whose figures are the rung's own if it made no other.
    pub fn first(&self) -> &Self {
        self.first_call.as_deref().unwrap_or(self)
    }

    /// The rung as it is, or with the figures of its first call.
    pub fn of_call(&self, is_first: bool) -> Self {
        if !is_first {
            return self.clone();
        }
        let Rung { per_call_nanos, steps, peak_heap_bytes, .. } = self.first().rung;
        let (repeats, spread_nanos) = (per_call_nanos.map(|_| 1), None);
        let own = self.rung.clone();
        let rung = Rung { per_call_nanos, steps, peak_heap_bytes, repeats, spread_nanos, ..own };
        Self { rung, counts: self.first().counts.clone(), first_call: None, ..self.clone() }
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

    /// The call's time, if it goes on work that the counter cannot see or nothing was counted.
    pub fn unseen_nanos(&self) -> Option<f64> {
        let Some(counts) = &self.counts else { return self.rung.per_call_nanos };
        let is_far = self.footprint().is_some_and(|bytes| bytes > NEAR_CACHE_BYTES);
        let per_hit = UNSEEN_NANOS_PER_HIT * if is_far { MISSES_PER_HIT } else { 1.0 };
        // The lesser of two clocks is the less likely to hold someone else's time.
        let nanos = self.rung.per_call_nanos.map_or(counts.nanos, |timed| timed.min(counts.nanos));
        (nanos > LEAST_TELLING_NANOS.max(self.hits() as f64 * per_hit)).then_some(nanos)
    }

    /// The call's time as planning uses it: from hits where they tell, so that two runs plan alike.
    pub fn nominal_nanos(&self) -> f64 {
        let counted = self.counts.as_ref().map(|c| c.hits.max(1) as f64 * NOMINAL_NANOS_PER_HIT);
        self.unseen_nanos().or(counted).unwrap_or(1.0)
    }

    /// The call's steps; 0 if it was not counted.
    pub fn steps(&self) -> u64 {
        self.rung.steps.unwrap_or(0)
    }

    pub fn profile(&self) -> Option<&Profile> {
        self.counts.as_ref().map(|counts| &*counts.profile)
    }

    pub fn hits(&self) -> u64 {
        self.counts.as_ref().map_or(0, |counts| counts.hits)
    }

    pub fn hits_in(&self, sites: &[Site]) -> u64 {
        let hits = |site| self.profile()?.sites.get(site);
        sites.iter().filter_map(hits).sum()
    }

    /// The steps of one site or, if it allocates, its bytes; 0 if it did not run.
    pub fn count_at(&self, site: Site) -> u64 {
        self.profile().map_or(0, |profile| profile.count_at(site))
    }

    pub fn count_in(&self, sites: &[Site]) -> u64 {
        sites.iter().map(|&site| self.count_at(site)).sum()
    }
}

/// The hits that a call may take where there is no clock to enforce `cap_nanos`.
pub fn hit_limit(cap_nanos: f64) -> u64 {
    (cap_nanos / NOMINAL_NANOS_PER_HIT) as u64
}
