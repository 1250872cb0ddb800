//! The sizes and limits at which a pattern is probed.

use crate::evidence::Site;
use crate::evidence::interface::Probing;
use crate::evidence::probe::{Ending, Probe, Probed};
use crate::growth::sites::RUNAWAY_SLOPE;
use crate::measure::Prober;
use crate::model::Model;
use crate::pattern::{InputKind, Pattern};
use crate::support::error::{Error, Result};

/// The larger size of a probe over the smaller.
pub const SPREAD: u64 = 4;

/// The hits at which a call is stopped, on top of its fixed cost: when scouting, when checking, and
/// as the last word, at about a third of a second.
const SCOUT_HITS: u64 = 1 << 20;
const CHECK_HITS: u64 = 1 << 24;
const LAST_HITS: u64 = 1 << 27;

/// A heap that has grown by less is too coarse to have a slope.
const LEAST_HEAP_BYTES: u64 = 256;

/// What the code is held to.
pub struct Bounds {
    /// How many times the work, and the heap if it is bounded, may grow over [`SPREAD`].
    work: f64,
    heap: Option<f64>,
    heap_limit: u64,
}

impl Bounds {
    pub fn new(complexity: &Model, space: Option<&Model>, heap_limit: u64) -> Self {
        // Far out, a log factor is next to nothing. At tiny sizes it would hide half a power.
        const FAR_OUT: u64 = 1 << 28;
        let growth = |model: &Model| {
            model.ln_growth(FAR_OUT, FAR_OUT * SPREAD).exp() * (SPREAD as f64).powf(RUNAWAY_SLOPE)
        };
        Self { work: growth(complexity), heap: space.map(growth), heap_limit }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Scout,
    /// Scouted again for its constants, on behalf of this entry of the pool.
    Trace(usize),
    /// Both sizes are run; this is the larger.
    Check(u64),
    /// The same, with the highest limit.
    Last(u64),
}

impl Stage {
    /// What is reached only at larger sizes must not displace what a scout can reach.
    pub fn length(self, pattern: &Pattern) -> usize {
        const HANDICAP: usize = 1 << 12;
        pattern.length() + if self == Self::Scout { 0 } else { HANDICAP }
    }
}

/// Makes probes, and runs those that cannot wait for a lane.
pub struct Bench<P> {
    pub prober: P,
    pub kind: InputKind,
    bounds: Bounds,
    /// The hits of the first call with an empty input, lazy statics included.
    fixed_hits: u64,
    /// Whether a panic has been seen to spoil later calls.
    pub ends_at_panic: bool,
    pub spent: u64,
}

impl<P: Prober> Bench<P> {
    pub fn new(prober: P, bounds: Bounds, kind: InputKind) -> Result<Self> {
        let mut bench =
            Self { prober, kind, bounds, fixed_hits: 0, ends_at_panic: false, spent: 0 };
        let Probed { ending, hits, .. } = bench.run(&Pattern::default(), Stage::Last(1))?;
        bench.fixed_hits = if matches!(ending, Ending::Overrun(_)) { 0 } else { hits };
        Ok(bench)
    }

    pub fn size(&self, stage: Stage) -> u64 {
        match (stage, self.kind) {
            (Stage::Check(size) | Stage::Last(size), _) => size,
            // Sorts and tables treat a few dozen items as a special case.
            (_, InputKind::Numbers) => 64,
            _ => 12,
        }
    }

    /// A check at this many steps of [`SPREAD`] above the scouted size.
    pub fn check(&self, steps: u32) -> Stage {
        Stage::Check(self.size(Stage::Scout) * SPREAD.pow(steps))
    }

    pub fn probe(&self, pattern: &Pattern, stage: Stage) -> Probe {
        let size = self.size(stage);
        let is_scouting = matches!(stage, Stage::Scout | Stage::Trace(_));
        let grows = pattern.repeated_stretches() > 0 && !matches!(stage, Stage::Trace(_));
        let sizes = [if grows { size / SPREAD } else { 0 }, size];
        let hit_limit = match stage {
            Stage::Check(_) => CHECK_HITS,
            Stage::Last(_) => LAST_HITS,
            _ => SCOUT_HITS,
        };
        // Any less is within what a few bytes for each repeat would take, or a constant.
        let least_count = if self.bounds.work > SPREAD as f64 { 3 * size } else { size / 2 };
        let orders = Probing {
            hit_limit: hit_limit + 4 * self.fixed_hits,
            heap_limit: self.bounds.heap_limit,
            length: stage.length(pattern) as u64,
            proportional: size * 3 / 4,
            least_count,
            growth: self.bounds.work,
            traces_constants: matches!(stage, Stage::Trace(_)),
            runs_both: sizes[0] != 0 && (!is_scouting || self.bounds.heap.is_some()),
            ends_at_panic: self.ends_at_panic,
        };
        let inputs = sizes.map(|size| if size == 0 { Vec::new() } else { pattern.expand(size) });
        Probe { orders, inputs, sizes }
    }

    pub fn run(&mut self, pattern: &Pattern, stage: Stage) -> Result<Probed> {
        self.prober.send(vec![self.probe(pattern, stage)])?;
        let mut probed = self.prober.receive()?.pop().ok_or_else(Error::interrupted)?;
        self.spent += probed.hits + super::BATCH as u64 * super::PROBE_COST / 4;
        self.add_heap_suspect(&mut probed);
        Ok(probed)
    }

    pub fn add_heap_suspect(&self, probed: &mut Probed) {
        let [smaller, larger] = probed.peak_heap_bytes;
        let outgrows = |growth| larger as f64 > smaller.max(LEAST_HEAP_BYTES) as f64 * growth;
        if smaller > 0 && self.bounds.heap.is_some_and(outgrows) {
            probed.suspects.insert(0, Site::WHOLE_HEAP);
        }
    }
}
