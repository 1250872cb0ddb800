//! One command's measuring: builds the selection, then walks, judges and blames each ladder.

mod budget;

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use cargo_metadata::Package;

use crate::blame::{self, Locator};
use crate::error::Result;
use crate::harness::{self, Built, Shadow};
use crate::ladder::{self, Measurer, Walk};
use crate::manifest::Ladder;
use crate::measure::Instrument;
use crate::measurement::Returned;
use crate::process::{self, Orphans};
use crate::progress::Progress;
use crate::report::{EndingCause, Environment, Kind, LadderReport, Report, Verdict};
use crate::workspace::Workspace;
use crate::{assess, environment, verdict};

/// Ladders are counted ahead this many per core at a time, so that reports keep coming.
const LADDERS_PER_JOB: usize = 4;

pub struct Session<'a> {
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
    pub digests: bool,
    pub total: Option<Duration>,
}

/// A ladder's report, and its results by size.
pub struct Finished {
    pub report: LadderReport,
    pub results: HashMap<u64, Returned>,
}

/// The report of ladders that were just measured.
pub fn report(ladders: Vec<LadderReport>) -> Report {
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
            let (build, root, profile) =
                (&workspace.config.build, workspace.root(), &workspace.flags.profile);
            let environment = scope.spawn(move || environment::describe(build, root, profile));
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
    pub fn instrument(&self, index: usize, digests: bool) -> Option<Instrument<'_>> {
        let built = self.built[index].as_ref().ok()?;
        Some(Instrument::new(&self.ladders[index], built, &self.shadow, self.progress, digests))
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
                .map(|&index| (self.instrument(index, wanted.digests), Duration::ZERO))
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
            counting.filter(|(instrument, _)| instrument.counter().is_some()).collect();
        if jobs < 2 || queue.len() < 2 {
            return;
        }
        self.progress.show("counting");
        let (workers, queue) = (jobs.min(queue.len()), Mutex::new(queue.into_iter()));
        let work = || {
            while let Some((instrument, spent)) =
                queue.lock().ok().and_then(|mut queue| queue.next())
            {
                let (ladder, started) = (instrument.ladder, Instant::now());
                let claim =
                    assess::claim(ladder, instrument.counter().map(|counter| &counter.flow));
                // Whatever goes wrong here goes wrong again in the real walk, which reports it.
                let _ = ladder::walk(&ladder.settings, &claim, &mut instrument.ahead(workers));
                *spent = started.elapsed();
            }
        };
        thread::scope(|scope| (0..workers).for_each(|_| _ = scope.spawn(work)));
        self.orphans.kill();
    }

    fn claim(&self, index: usize) -> verdict::Claim<'_> {
        let counter =
            self.built[index].as_ref().ok().and_then(|built| built.harness.counted.as_ref());
        assess::claim(&self.ladders[index], counter.map(|counter| &counter.flow))
    }

    fn walk(&self, index: usize, measurer: &mut dyn Measurer) -> Result<Walk> {
        let walk = ladder::walk(&self.ladders[index].settings, &self.claim(index), measurer);
        self.orphans.kill();
        walk
    }

    fn declared(&self, index: usize) -> LadderReport {
        let ladder = &self.ladders[index];
        let declared_at = Locator::new(self.workspace, &self.shadow)
            .declaration(ladder, &ladder.workload.run.span);
        LadderReport {
            declared_at: Some(declared_at),
            environment: Some(self.environment.clone()),
            ..assess::declared(ladder)
        }
    }

    fn unbuilt(&self, index: usize) -> Finished {
        let error = self.built[index].as_ref().err().map(ToString::to_string);
        Finished { report: LadderReport { error, ..self.declared(index) }, results: HashMap::new() }
    }

    fn finish(
        &self,
        index: usize,
        walk: &Walk,
        instrument: &Instrument,
        wanted: Wanted,
    ) -> Result<Finished> {
        let (ladder, claim) = (&self.ladders[index], self.claim(index));
        let judgement = verdict::judge(&walk.rungs, &claim);
        let is_described =
            wanted.description && ladder.complexity.is_none() && ladder.kind() == Kind::Growing;
        let mut report = self.declared(index);
        report
            .notes
            .extend(instrument.uncounted().map(|reason| format!("time decided, because {reason}")));
        assess::fill(&mut report, &walk.rungs, &judgement, &claim, wanted.auto_fit || is_described);

        let cause = match walk.ending {
            _ if instrument.is_untimed => EndingCause::Interrupted,
            EndingCause::Interrupted if process::signal().is_none() => EndingCause::Budget,
            cause => cause,
        };
        report.ending = Some(assess::ending(walk, cause, ladder));
        assess::doubt_if_cut(&mut report, walk);
        report.repeatable = instrument.is_repeatable()?;
        let has_dominant_line = is_described
            && report.verdict.is_none()
            && instrument.counter().is_some()
            && report.law.is_some();
        if report.verdict == Some(Verdict::Slower) || has_dominant_line {
            let locator = Locator::new(self.workspace, &self.shadow);
            report.blame = blame::find(
                &judgement,
                &claim,
                instrument,
                &locator,
                ladder.variable().unwrap_or_default(),
            )?;
            report.notes.extend(blame::dropped_input(&report.blame, ladder));
        }
        Ok(Finished {
            report,
            results: walk.rungs.iter().map(|m| (m.size(), m.result.clone())).collect(),
        })
    }
}
