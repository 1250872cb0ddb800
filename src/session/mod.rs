//! One command's measuring: builds the selection, then walks, judges and blames each ladder.

mod bisect;
mod budget;
mod compare;
mod finish;
mod hunt;
mod open;
mod quarry;
mod standard;

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

pub(crate) use bisect::bisect;
use finish::Climbed;
pub(crate) use hunt::{Hunt, Hunting, Known, known_as};
pub(crate) use open::Plan;
use standard::Standard;

use crate::assess;
use crate::baseline;
use crate::blame::Locator;
use crate::evidence::Returned;
use crate::harness::{Built, Shadow, Unbuilt};
use crate::ladder::{self, Measurer, Walk};
use crate::manifest::{Ladder, SettingFlags};
use crate::measure::{self, Runner};
use crate::process::{self, Orphans};
use crate::report::{BaselineReport, Change, Environment, LadderReport, Report};
use crate::revision::{Repository, Slot};
use crate::support::error::{Error, Result};
use crate::support::progress::Progress;
use crate::verdict::Claim;
use crate::workspace::selection::{Declared, Roster, SelectionFlags, Shard};
use crate::workspace::{CargoFlags, Workspace, environment};

/// Ladders are counted ahead this many per core at a time, so that reports keep coming.
const LADDERS_PER_JOB: usize = 4;

type Instrument<'a> = measure::Instrument<Runner<'a>, Runner<'a>>;

pub(crate) struct Session<'a> {
    workspace: Cow<'a, Workspace>,
    progress: &'a Progress,
    pub ladders: &'a [Ladder],
    built: Vec<Result<Built, Unbuilt>>,
    environment: Environment,
    pub shadow: Arc<Shadow>,
}

/// What is wanted beyond a verdict.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wanted {
    pub auto_fit: bool,
    /// An auto-fit and the dominant line, for ladders with no model.
    pub description: bool,
    /// Whether the ladders are to be set side by side.
    pub compares: bool,
    /// Whether to save how the work is shared among the lines.
    pub lines: bool,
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
    pub against: Option<Against>,
}

/// What a run is held to.
#[derive(Debug, Clone)]
pub enum Against {
    /// A saved report, and the name of its file.
    Saved(String, Box<Report>),
    /// A git revision, as typed.
    Revision(String),
}

pub type Listener<'a> = dyn FnMut(&LadderReport, Option<&Change>, &[Ladder]) -> Result<()> + 'a;

/// Builds and measures the workspace that Cargo would find from `root`. Each ladder goes to `each`
/// as it ends, along with its change and the whole selection. Nothing is held once this returns.
pub fn measure(
    root: &Path,
    job: &Job,
    progress: &Progress,
    each: &mut Listener,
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
    let revision = match &job.against {
        Some(Against::Revision(name)) => {
            let repository = Repository::around(workspace.root())?;
            Some((repository.resolve(name)?, repository))
        }
        _ => None,
    };
    let (mut finished, mut comparisons) = (Vec::new(), Vec::new());
    if selected.is_empty() {
        progress.say(match job.shard {
            Some(_) => "this shard holds no ladder",
            None => "the selected declarations have no cases; `cargo ladder hunt` searches them",
        });
    } else {
        let groups = job.wanted.compares.then(|| compare::groups(&selected, &job.selection));
        let groups = groups.transpose()?.unwrap_or_default();
        let plan = Plan::of(&workspace, progress, &declared, &selected);
        let session = Session::open(&plan)?;
        let earlier = revision.as_ref().map(|(commit, repository)| {
            Session::at(&plan, &session.shadow, repository, commit, Slot::Standard)
        });
        let earlier = earlier.transpose()?;
        let standard = match &job.against {
            Some(Against::Saved(_, report)) => Some(Standard::saved(report)),
            _ => earlier.as_ref().map(Standard::Revision),
        };
        session.measure(job.wanted, standard.as_ref(), &mut |one| {
            each(&one.report, one.change.as_ref(), &selected)?;
            finished.push(one);
            Ok(())
        })?;
        let _orphans = Orphans::adopt();
        for group in &groups {
            comparisons.push(compare::conclude(group, &finished, &session)?);
        }
    }
    let change = |one: &mut Finished| {
        one.change.take().unwrap_or_else(|| baseline::change(None, &one.report, None))
    };
    let mut changes: Vec<_> = finished.iter_mut().map(change).collect();
    let ladders: Vec<_> = finished.into_iter().map(|one| one.report).collect();
    let roster = declared.roster();
    if let Some(Against::Saved(_, saved)) = &job.against {
        changes.extend(baseline::gone(saved, &ladders, &|ladder| roster.holds(ladder)));
    }
    let baseline =
        job.against.as_ref().map(|(Against::Saved(file, _) | Against::Revision(file))| {
            BaselineReport {
                file: file.clone(),
                commit: revision.map(|(commit, _)| commit.0),
                changes,
            }
        });
    Ok((Report { comparisons, baseline, ..report(ladders) }, roster))
}

/// A ladder's report, and its results by size.
pub(crate) struct Finished {
    pub report: LadderReport,
    pub results: HashMap<u64, Returned>,
    /// `None` if the ladder was held to nothing, or was not measured.
    pub change: Option<Change>,
}

/// The report of ladders that were just measured.
pub(crate) fn report(ladders: Vec<LadderReport>) -> Report {
    Report { interrupted: process::signal().is_some(), ..Report::new(ladders) }
}

impl<'a> Session<'a> {
    /// A session for other `ladders`, all of which have the code of the one at `index`.
    pub fn with<'b>(&'b self, ladders: &'b [Ladder], index: usize) -> Session<'b> {
        Session {
            workspace: Cow::Borrowed(&self.workspace),
            progress: self.progress,
            ladders,
            built: vec![self.built[index].clone(); ladders.len()],
            environment: self.environment.clone(),
            shadow: self.shadow.clone(),
        }
    }

    fn locator(&self) -> Locator<'_> {
        Locator::new(&self.workspace, &self.shadow)
    }

    fn built(&self, index: usize) -> Result<Runner<'_>, &Unbuilt> {
        let (ladder, built) = (&self.ladders[index], self.built[index].as_ref()?);
        Ok(Runner { ladder, built, shadow: &self.shadow, progress: self.progress, digests: false })
    }

    /// `None` for a ladder that was not built.
    pub fn runner(&self, index: usize, digests: bool) -> Option<Runner<'_>> {
        self.built(index).ok().map(|runner| Runner { digests, ..runner })
    }

    pub fn instrument(&self, index: usize, digests: bool) -> Option<Instrument<'_>> {
        self.runner(index, digests).map(Instrument::of)
    }

    /// Measures every ladder, and hands each to `each`, in order.
    pub fn measure(
        &self,
        wanted: Wanted,
        standard: Option<&Standard>,
        each: &mut dyn FnMut(Finished) -> Result<()>,
    ) -> Result<()> {
        // Not during a build, or a compiler cache's server would be taken for a workload's leftover.
        let orphans = &Orphans::adopt();
        if let Some(total) = wanted.total {
            return budget::measure(self, wanted, standard, total, orphans)?
                .into_iter()
                .try_for_each(each);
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
            orphans.kill();
            for (&index, (instrument, ahead)) in batch.iter().zip(instruments) {
                self.progress.count(index, indices.len());
                let started = Instant::now();
                let mut finished = match instrument {
                    Some(mut instrument) => {
                        let walk = self.walk(index, &mut instrument, orphans)?;
                        Climbed::new(self, index, &walk, &instrument).finish(wanted, standard)?
                    }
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
    }

    fn walk(&self, index: usize, measurer: &mut dyn Measurer, orphans: &Orphans) -> Result<Walk> {
        let ladder = &self.ladders[index];
        let walk = ladder::walk(&ladder.settings, &claim(ladder), measurer);
        orphans.kill();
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
