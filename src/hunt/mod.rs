//! The search for slow inputs. It touches no process and no file: it is given probers to run
//! patterns, and a [`Subject`] to ask about the code.
//!
//! A pattern is *scouted* at two tiny sizes. The pool keeps the shortest pattern for each thing that
//! a site can do, and new patterns are mutations of those. One under which a site outgrows the bound
//! is *checked* at larger sizes, and if it still does, it is shrunk and becomes a *lead*. Only an
//! ordinary ladder can turn a lead into a finding.
//!
//! Lanes are heard in a fixed order and effort is counted in hits, so a seed decides everything,
//! however many cores there are and however busy.

mod backlog;
mod crashes;
mod leads;
mod mutate;
mod pool;
mod probing;
mod shrink;
mod suspicions;
mod tokens;

use std::collections::{HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use backlog::Backlog;
pub use crashes::Crash;
use crashes::Crashes;
use fastrand::Rng;
pub use leads::Lead;
use mutate::Mutator;
use pool::Pool;
pub use probing::Bounds;
use probing::{Bench, Stage};
use suspicions::{Suspicion, Suspicions};
pub use tokens::{Tokens, samples};

use crate::evidence::Site;
use crate::evidence::probe::{Ending, Probed};
use crate::measure::Prober;
use crate::pattern::{InputKind, Pattern};
use crate::report::Frame;
use crate::support::error::Result;

/// The default effort, in hits: about ten seconds on two cores.
pub const EFFORT: u64 = 3 << 30;

/// How many processes search at once. It is not the number of cores, or findings would depend on it.
pub const LANES: usize = 16;

/// Larger batches waste less on waking processes, but are slower to learn from.
const BATCH: usize = 32;

/// About how many inputs are remembered, so as not to be tried again.
const REMEMBERED: usize = 1 << 20;

/// In hits: what a probe costs besides its calls.
const PROBE_COST: u64 = 1500;

/// A lane gets a new process after this many batches, lest leaks pile up.
const BATCHES_PER_PROCESS: u64 = 512;

/// The most of the effort that may go on checking suspects, on trying new patterns once at a large
/// size, and on examining each sort of suspicion: overruns, and the others. Scouting gets the rest.
const CHECKING_PART: f64 = 0.12;
const FAR_PART: f64 = 0.04;
const EXAMINING_PART: f64 = 0.15;

/// The search ends early once this part of the effort has passed with nothing new.
const FRUITLESS_PART: f64 = 0.25;

/// What the search needs to know of the code.
pub trait Subject {
    /// The literals that are written near these sites, and those of files not seen before.
    fn literals(&mut self, sites: &[Site]) -> [Vec<Vec<u8>>; 2];
    /// Where a site is, in words.
    fn place(&self, site: Site) -> String;
    /// The guilty line by a short ladder up to `size`, if that convicts; and the hits that it took.
    fn cause(&mut self, pattern: &Pattern, size: u64) -> Result<(Option<Frame>, u64)>;
}

struct Task {
    pattern: Pattern,
    stage: Stage,
}

pub struct Search<P> {
    lanes: Vec<(P, Vec<Task>)>,
    /// For probes whose answer is needed at once.
    bench: Bench<P>,
    kind: InputKind,
    rng: Rng,
    pool: Pool,
    /// Hashes of the inputs that were scouted, each in a slot that it picks.
    tried: Vec<u64>,
    tokens: Tokens,
    /// What is to be scouted or traced next.
    queue: VecDeque<Task>,
    /// Suspects, and new patterns: some costs start only past the sizes that are scouted.
    checks: [Backlog; 2],
    suspicions: Suspicions,
    /// The shrunk patterns that have been looked into.
    examined: HashSet<Pattern>,
    crashes: Crashes,
    pub leads: Vec<Lead>,
    pub candidates: u64,
    batches: u64,
    /// The hits spent on the lanes, and their number when something new was last found.
    searched: u64,
    fruitful_at: u64,
    /// The hits spent on each sort of suspicion.
    examining: [u64; 2],
}

impl<P: Prober> Search<P> {
    pub fn new(prober: impl Fn() -> P, bounds: Bounds, tokens: Tokens, seed: u64) -> Result<Self> {
        Ok(Self {
            lanes: (0..LANES).map(|_| (prober(), Vec::new())).collect(),
            kind: tokens.kind,
            bench: Bench::new(prober(), bounds, tokens.kind)?,
            rng: Rng::with_seed(seed),
            pool: Pool::default(),
            tried: vec![0; REMEMBERED],
            tokens,
            queue: VecDeque::new(),
            checks: [Backlog::new(CHECKING_PART), Backlog::new(FAR_PART)],
            suspicions: Suspicions::default(),
            examined: HashSet::new(),
            crashes: Crashes::default(),
            leads: Vec::new(),
            candidates: 0,
            batches: 0,
            searched: 0,
            fruitful_at: 0,
            examining: [0; 2],
        })
    }

    /// Has these patterns scouted before any that the search makes up.
    pub fn start_from(&mut self, patterns: impl IntoIterator<Item = Pattern>) {
        self.queue
            .extend(patterns.into_iter().map(|pattern| Task { pattern, stage: Stage::Scout }));
    }

    pub fn spent(&self) -> u64 {
        self.searched + self.bench.spent
    }

    /// The pool's patterns, from which another search can go on.
    pub fn patterns(&self) -> Vec<&Pattern> {
        self.pool.patterns().collect()
    }

    pub fn reached(&self) -> impl Iterator<Item = Site> {
        self.pool.reached.iter().copied()
    }

    /// Spends `effort` more hits, unless nothing new turns up or `goes_on` says no. No process is
    /// left when it returns.
    pub fn run(
        &mut self,
        effort: u64,
        subject: &mut dyn Subject,
        goes_on: &mut dyn FnMut(&Self) -> bool,
    ) -> Result<()> {
        let end = self.spent().saturating_add(effort);
        self.fruitful_at = self.searched;
        for lane in (0..LANES).cycle() {
            self.hear(lane, subject)?;
            let is_fruitless =
                (self.searched - self.fruitful_at) as f64 > FRUITLESS_PART * effort as f64;
            for has_overrun in [false, true] {
                let (sort, before) = (usize::from(has_overrun), self.bench.spent);
                if self.examining[sort] as f64 <= EXAMINING_PART * self.spent() as f64 {
                    self.examine(has_overrun, subject)?;
                    self.examining[sort] += self.bench.spent - before;
                }
            }
            if self.spent() >= end || is_fruitless && self.suspicions.is_empty() || !goes_on(self) {
                break;
            }
            self.feed(lane)?;
        }
        for lane in 0..LANES {
            self.hear(lane, subject)?;
            self.lanes[lane].0.renew();
        }
        self.bench.prober.renew();
        Ok(())
    }

    /// The smallest input for each kind of crash.
    pub fn crashes(&mut self) -> Result<Vec<Crash>> {
        let crashes = self.crashes.smallest(&mut self.bench);
        self.bench.prober.renew();
        crashes
    }

    fn feed(&mut self, lane: usize) -> Result<()> {
        let mut tasks: Vec<_> = self.queue.drain(..self.queue.len().min(BATCH / 2)).collect();
        let spent = self.spent();
        for (backlog, steps) in self.checks.iter_mut().zip(1..) {
            let stage = self.bench.check(steps);
            tasks.extend(backlog.pop(spent).map(|pattern| Task { pattern, stage }));
        }
        let mut mutator =
            Mutator { rng: &mut self.rng, pool: &self.pool, tokens: &self.tokens, kind: self.kind };
        let mut probes: Vec<_> =
            tasks.iter().map(|task| self.bench.probe(&task.pattern, task.stage)).collect();
        // In a tiny language, nearly every short pattern has been tried.
        for _ in 0..BATCH * 4 {
            let pattern = mutator.candidate();
            let (probe, mut hasher) =
                (self.bench.probe(&pattern, Stage::Scout), DefaultHasher::new());
            probe.inputs.hash(&mut hasher);
            let hash = hasher.finish();
            if std::mem::replace(&mut self.tried[hash as usize % REMEMBERED], hash) != hash {
                tasks.push(Task { pattern, stage: Stage::Scout });
                probes.push(probe);
            } else {
                self.searched += PROBE_COST;
            }
            if tasks.len() >= BATCH {
                break;
            }
        }
        let (prober, sent) = &mut self.lanes[lane];
        self.batches += 1;
        if (self.batches / LANES as u64 + 1).is_multiple_of(BATCHES_PER_PROCESS) {
            prober.renew();
        }
        prober.send(probes)?;
        *sent = tasks;
        Ok(())
    }

    fn hear(&mut self, lane: usize, subject: &mut dyn Subject) -> Result<()> {
        let (prober, sent) = &mut self.lanes[lane];
        let (tasks, answers) = (std::mem::take(sent), prober.receive()?);
        tasks
            .into_iter()
            .zip(answers)
            .try_for_each(|(task, probed)| self.absorb(task, probed, subject))
    }

    fn absorb(&mut self, task: Task, mut probed: Probed, subject: &mut dyn Subject) -> Result<()> {
        let Task { pattern, stage } = task;
        self.searched += probed.hits + PROBE_COST;
        self.candidates += u64::from(stage == Stage::Scout);
        for (backlog, steps) in self.checks.iter_mut().zip(1..) {
            backlog.spent += if stage == self.bench.check(steps) { probed.hits } else { 0 };
        }
        self.bench.add_heap_suspect(&mut probed);
        let size = self.bench.size(stage);
        if let Stage::Trace(entry) = stage {
            let tokens = probed.constants.iter().flat_map(|constant| self.kind.spellings(constant));
            self.pool.teach(entry, self.tokens.learn(tokens));
        } else if let Ending::Overrun(_) = probed.ending {
            self.pool.reached.extend(&probed.suspects);
        } else {
            self.offer(&pattern, stage, &probed, subject);
        }
        match probed.ending {
            Ending::Crashed(status, message) => {
                self.crashes.note(Crash { status, message, pattern, size }, &mut self.bench)?;
            }
            _ if probed.suspects.is_empty() && probed.ending == Ending::Returned => {}
            Ending::Returned if stage == Stage::Scout => {
                if self.suspicions.is_due(&probed.suspects) {
                    self.checks[0].push(pattern, self.candidates);
                }
            }
            _ if matches!(stage, Stage::Trace(_)) => {}
            ending => {
                let has_overrun = ending != Ending::Returned;
                self.suspicions.add(Suspicion {
                    pattern,
                    stage,
                    sites: probed.suspects,
                    has_overrun,
                });
            }
        }
        Ok(())
    }

    /// Keeps the pattern if it is the shortest for anything, and follows up what is new.
    fn offer(
        &mut self,
        pattern: &Pattern,
        stage: Stage,
        probed: &Probed,
        subject: &mut dyn Subject,
    ) {
        let Some(news) = self.pool.offer(pattern, stage.length(pattern), probed) else {
            return;
        };
        if !news.sites.is_empty() {
            let [near, far] = subject.literals(&news.sites);
            let [near, far] =
                [near, far].map(|all| all.into_iter().flat_map(|one| self.kind.atoms(&one)));
            let mut near = self.tokens.learn(near);
            near.fresh.clone_from(&near.all);
            self.pool.teach(news.entry, near);
            self.tokens.learn(far);
        }
        self.queue.push_back(Task { pattern: pattern.clone(), stage: Stage::Trace(news.entry) });
        if news.is_fruitful {
            self.fruitful_at = self.searched;
        }
        if news.is_fruitful && stage == Stage::Scout && pattern.repeated_stretches() > 0 {
            self.checks[1].push(pattern.clone(), self.candidates);
        }
    }
}
