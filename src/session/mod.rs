//! One command's measuring: builds the selection, then walks, judges and blames each ladder.

mod budget;
mod compare;
mod finish;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use cargo_metadata::Package;

use crate::assess;
use crate::evidence::Returned;
use crate::harness::{self, Built, Shadow};
use crate::ladder::{self, Measurer, Walk};
use crate::manifest::{Ladder, SettingFlags};
use crate::measure::{self, Runner};
use crate::process::{self, Orphans};
use crate::report::{Environment, LadderReport, Report};
use crate::support::error::{Error, Result};
use crate::support::progress::Progress;
use crate::verdict::Claim;
use crate::workspace::selection::{Declared, Roster, SelectionFlags, Shard};
use crate::workspace::{CargoFlags, Workspace, environment};

/// Ladders are counted ahead this many per core at a time, so that reports keep coming.
const LADDERS_PER_JOB: usize = 4;

type Instrument<'a> = measure::Instrument<Runner<'a>, Runner<'a>>;

pub(crate) struct Session<'a> {
    workspace: &'a Workspace,
    progress: &'a Progress,
    pub ladders: &'a [Ladder],
    built: Vec<Result<Built>>,
    environment: Environment,
    orphans: Orphans,
    // Last, so that the lock is held until every process is gone.
    pub shadow: Shadow,
}

/// What is wanted beyond a verdict.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wanted {
    pub auto_fit: bool,
    /// An auto-fit and the dominant line, for ladders with no model.
    pub description: bool,
    /// Whether the ladders are to be set side by side.
    pub compares: bool,
    pub total: Option<Duration>,
}

/// What to measure, and how.
#[derive(Debug, Clone, Default)]
pub struct Job {
    pub cargo: CargoFlags,
    pub selection: SelectionFlags,
    pub shard: Option<Shard>,
    pub settings: SettingFlags,
    pub wanted: Wanted,
}

/// Builds and measures the workspace that Cargo would find from `root`. Each ladder goes to `each`
/// as it ends, along with the whole selection. Nothing is held once this returns.
pub fn measure(
    root: &Path,
    job: &Job,
    progress: &Progress,
    each: &mut dyn FnMut(&LadderReport, &[Ladder]) -> Result<()>,
) -> Result<(Report, Roster)> {
    let workspace = Workspace::discover(root, &job.cargo)?;
    let declared = Declared::read(&workspace, &job.selection.names, &job.settings)?;
    let mut selected = declared.select(&job.selection)?;
    if job.shard.is_some() && job.wanted.compares {
        return Err(
            Error::new("a comparison cannot be split into shards").help("use --shard with `run`")
        );
    }
    selected.retain(|ladder| job.shard.is_none_or(|shard| shard.holds(ladder)));
    if selected.is_empty() {
        progress.say("this shard holds no ladder");
        return Ok((report(Vec::new()), declared.roster()));
    }
    let groups =
        if job.wanted.compares { compare::groups(&selected, &job.selection)? } else { Vec::new() };
    let session =
        Session::open(&workspace, progress, &declared.packages, &declared.ladders, &selected)?;
    let mut finished = Vec::new();
    session.measure(job.wanted, &mut |one| {
        each(&one.report, &selected)?;
        finished.push(one);
        Ok(())
    })?;
    let comparisons = groups.iter().map(|group| compare::conclude(group, &finished, &session));
    let comparisons = comparisons.collect::<Result<_>>()?;
    let ladders = finished.into_iter().map(|one| one.report).collect();
    Ok((Report { comparisons, ..report(ladders) }, declared.roster()))
}

/// A ladder's report, and its results by size.
pub(crate) struct Finished {
    pub report: LadderReport,
    pub results: HashMap<u64, Returned>,
}

/// The report of ladders that were just measured.
pub(crate) fn report(ladders: Vec<LadderReport>) -> Report {
    Report { interrupted: process::signal().is_some(), ..Report::new(ladders) }
}

impl<'a> Session<'a> {
    /// Builds the `selected` ladders, and prints why any could not be built.
    pub fn open(
        workspace: &'a Workspace,
        progress: &'a Progress,
        packages: &[&Package],
        declared: &[Ladder],
        selected: &'a [Ladder],
    ) -> Result<Self> {
        process::catch_signals()?;
        let shadow = Shadow::open(&workspace.target_dir(), progress)?;
        progress.show("building");
        let (built, environment) = thread::scope(|scope| {
            let (build, profile) = (&workspace.config.build, workspace.flags.profile());
            let (folder, root) = (workspace.current_dir(), workspace.root());
            let environment =
                scope.spawn(move || environment::describe(build, folder, root, profile));
            (
                harness::build(workspace, &shadow, progress, packages, declared, selected),
                environment.join(),
            )
        });
        let (built, environment) = (built?, environment.unwrap_or_default());
        let mut seen = HashSet::new();
        for error in built
            .iter()
            .filter_map(|built| built.as_ref().err())
            .filter(|error| seen.insert(error.to_string()))
        {
            progress.print(&format!("{}\n\n", error.styled()));
        }
        // Only now, or a compiler cache's server would be taken for a workload's leftover.
        let orphans = Orphans::adopt();
        Ok(Self { workspace, progress, ladders: selected, built, environment, orphans, shadow })
    }

    /// `None` for a ladder that was not built.
    pub fn runner(&self, index: usize, digests: bool) -> Option<Runner<'_>> {
        let (ladder, built) = (&self.ladders[index], self.built[index].as_ref().ok()?);
        Some(Runner { ladder, built, shadow: &self.shadow, progress: self.progress, digests })
    }

    pub fn instrument(&self, index: usize, digests: bool) -> Option<Instrument<'_>> {
        self.runner(index, digests).map(Instrument::of)
    }

    /// Measures every ladder, and hands each to `each`, in order.
    pub fn measure(
        &self,
        wanted: Wanted,
        each: &mut dyn FnMut(Finished) -> Result<()>,
    ) -> Result<()> {
        if let Some(total) = wanted.total {
            return budget::measure(self, wanted, total)?.into_iter().try_for_each(each);
        }
        let jobs = self.workspace.flags.jobs.map_or_else(environment::cores, usize::from);
        let indices: Vec<_> = (0..self.ladders.len()).collect();
        for batch in indices.chunks(jobs.saturating_mul(LADDERS_PER_JOB)) {
            let mut instruments: Vec<_> = batch
                .iter()
                .map(|&index| (self.instrument(index, wanted.compares), Duration::ZERO))
                .collect();
            self.progress.count(batch[0], indices.len());
            self.count_ahead(&mut instruments, jobs);
            for (&index, (instrument, ahead)) in batch.iter().zip(instruments) {
                self.progress.count(index, indices.len());
                let started = Instant::now();
                let mut finished = match instrument {
                    Some(mut instrument) => self.finish(
                        index,
                        &self.walk(index, &mut instrument)?,
                        &instrument,
                        wanted,
                    )?,
                    None => self.unbuilt(index),
                };
                finished.report.seconds = (ahead + started.elapsed()).as_secs_f64();
                each(finished)?;
            }
        }
        Ok(())
    }

    /// Counts do not depend on load, so all cores count while nothing is being timed. The walks
    /// made here only fill the instruments' memory; the real ones follow, one at a time.
    fn count_ahead(&self, instruments: &mut [(Option<Instrument>, Duration)], jobs: usize) {
        let counting = instruments
            .iter_mut()
            .filter_map(|(instrument, spent)| Some((instrument.as_mut()?, spent)));
        let queue: Vec<_> =
            counting.filter(|(instrument, _)| instrument.counter.is_some()).collect();
        if jobs < 2 || queue.len() < 2 {
            return;
        }
        self.progress.show("counting");
        let (workers, queue) = (jobs.min(queue.len()), Mutex::new(queue.into_iter()));
        let work = || {
            while let Some((instrument, spent)) =
                queue.lock().ok().and_then(|mut queue| queue.next())
            {
                let started = Instant::now();
                if let Some(ladder) = instrument.counter.as_ref().map(|cache| cache.counter.ladder)
                {
                    // Whatever goes wrong here goes wrong again in the real walk, which reports it.
                    let _ = ladder::walk(
                        &ladder.settings,
                        &claim(ladder),
                        &mut instrument.ahead(workers),
                    );
                }
                *spent = started.elapsed();
            }
        };
        thread::scope(|scope| (0..workers).for_each(|_| _ = scope.spawn(work)));
        self.orphans.kill();
    }

    fn walk(&self, index: usize, measurer: &mut dyn Measurer) -> Result<Walk> {
        let ladder = &self.ladders[index];
        let walk = ladder::walk(&ladder.settings, &claim(ladder), measurer);
        self.orphans.kill();
        walk
    }
}

fn claim(ladder: &Ladder) -> Claim<'_> {
    assess::claim(
        &ladder.settings,
        [ladder.complexity.as_ref(), ladder.space.as_ref()],
        &ladder.roles,
    )
}
