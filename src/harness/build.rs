//! Builds the harnesses, in as many rounds as it takes to set aside what does not compile.

use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use cargo_metadata::Package;
use cargo_metadata::diagnostic::Diagnostic;

use super::cargo::{Cargo, Output};
use super::generate::LadderFile;
use super::link::System;
use super::lockfile::Lockfile;
use super::sources::{self, Entry};
use super::unit::{self, Placement, Unit};
use super::{
    Built, Counted, Flavour, Harness, Shadow, Unbuilt, allocator, diagnostics, faults, inventory,
    manifests,
};
use crate::manifest::{Ladder, MetricChoice};
use crate::support::error::{Error, Result};
use crate::support::progress::Progress;
use crate::workspace::Workspace;

/// Why a workload is in no harness.
#[derive(Clone)]
enum Fault {
    /// rustc's errors in the ladder's own file.
    Expression(Vec<Diagnostic>),
    /// An error that comes and goes with the ladder, but does not point at it.
    Isolated(Error),
    /// An error in other code.
    Other(Error),
    /// Cargo, or the harness itself, would not start.
    Refusal(Error),
}

/// One unit on its way to a harness.
struct Job<'a> {
    unit: Unit<'a>,
    declared: Vec<&'a Entry<'a>>,
    /// The selected entries that are not known to be at fault, by id.
    held: BTreeMap<u64, (&'a Entry<'a>, Arc<LadderFile>)>,
    faults: HashMap<u64, (Fault, Arc<LadderFile>)>,
    timed: bool,
    counted: bool,
    uncounted: Option<String>,
    /// Whether Cargo is to rebuild the harness even if it is up to date.
    force: bool,
    harness: Option<Arc<Harness>>,
}

struct Builder<'a> {
    cargo: Cargo<'a>,
    shadow: &'a Shadow,
    root: &'a Path,
}

/// For each of the `selected` ladders, its harness or the reason that it has none. `declared`
/// are all those of the `packages`, which a harness from an earlier run may hold.
pub fn build(
    workspace: &Workspace,
    shadow: &Shadow,
    progress: &Progress,
    packages: &[&Package],
    declared: &[Ladder],
    selected: &[Ladder],
) -> Result<Vec<Result<Built, Unbuilt>>> {
    // Finding a module reads the user's source, and hundreds of ladders may name the same one.
    let mut placements: HashMap<_, Placement> = HashMap::new();
    let mut entry = |ladder: &Ladder| {
        let workload = &ladder.workload;
        let typed = [&workload.module, &workload.bin].map(|code| Some(code.as_ref()?.text.clone()));
        let package = workspace.member(&ladder.package).ok_or(Unbuilt::no_package().error)?;
        let placement = match placements.entry((&package.id, typed)) {
            Occupied(known) => known.into_mut(),
            Vacant(new) => new.insert(unit::place(package, workload)?),
        };
        Ok(Entry::new(workload, placement.clone()))
    };
    let own: Vec<Result<Entry>> = selected.iter().map(&mut entry).collect();
    // The shadow is the same whatever is selected, or build scripts that watch it would rerun.
    let entries: Vec<_> = declared.iter().flat_map(entry).collect();
    let units = own.iter().flatten().chain(&entries).map(|entry| entry.placement.unit);
    let units: BTreeMap<_, _> = units.map(|unit| (unit.key(), unit)).collect();
    let mut jobs: BTreeMap<_, _> =
        units.iter().map(|(&key, &unit)| (key, Job::new(unit, &entries))).collect();
    let admitted: Vec<Result<&Entry>> = (selected.iter().zip(&own))
        .map(|(ladder, entry)| {
            let entry = entry.as_ref().map_err(Error::clone)?;
            jobs.get_mut(&entry.placement.unit.key())
                .map_or(Ok(()), |job| job.admit(ladder, entry, workspace.target()))?;
            Ok(entry)
        })
        .collect();

    let units: Vec<_> = units.into_values().collect();
    let lockfiles = Lockfile::all(workspace, shadow);
    let sources = entries.iter().filter_map(|entry| entry.workload.source.clone());
    let linked = workspace.linked_members(units.iter().map(|unit| unit.package));
    let allocators = allocator::edits(&linked, sources.collect::<HashSet<_>>().into_iter());
    let mut files = sources::copies(shadow, &units, &entries, &allocators)?;
    files.extend(manifests::edited(workspace, shadow, &units)?);
    files.extend(lockfiles.iter().map(Lockfile::copy));
    shadow.create(&files, workspace)?;
    sources::write_placeholders(shadow, &entries)?;

    let builder = Builder {
        cargo: Cargo::new(workspace, shadow, progress, packages, &units, !allocators.is_empty())?,
        shadow,
        root: workspace.root(),
    };
    loop {
        let mut open: Vec<_> =
            jobs.values_mut().filter(|job| job.harness.is_none() && !job.held.is_empty()).collect();
        if open.is_empty() {
            break;
        }
        let mut benches = Vec::new();
        for job in &open {
            job.write(shadow, job.held.keys())?;
            benches.extend(job.flavours().map(|flavour| job.unit.bench_name(flavour)));
        }
        let output = builder.cargo.build(&benches)?;
        lockfiles.iter().try_for_each(|lockfile| lockfile.keep(shadow))?;
        // Cargo builds nothing at all if it refuses one target, so the others get another round.
        match open.iter_mut().find_map(|job| Some((job.refusal(&output)?, job))) {
            Some((error, job)) => job.give_up(Fault::Refusal(error)),
            None => open.iter_mut().try_for_each(|job| builder.review(job, &output))?,
        }
    }
    Ok(admitted
        .into_iter()
        .map(|entry| {
            let entry = entry.map_err(|error| Unbuilt { error, is_in_code: true })?;
            let job = &jobs[&entry.placement.unit.key()];
            let is_in_code = !matches!(job.faults.get(&entry.id), Some((Fault::Refusal(_), _)));
            job.result(entry, shadow).map_err(|error| Unbuilt { error, is_in_code })
        })
        .collect())
}

impl<'a> Job<'a> {
    fn new(unit: Unit<'a>, entries: &'a [Entry<'a>]) -> Self {
        Self {
            unit,
            declared: entries
                .iter()
                .filter(|entry| entry.placement.unit.key() == unit.key())
                .collect(),
            held: BTreeMap::new(),
            faults: HashMap::new(),
            timed: false,
            counted: false,
            uncounted: None,
            force: false,
            harness: None,
        }
    }

    fn admit(&mut self, ladder: &Ladder, entry: &'a Entry<'a>, target: &str) -> Result<()> {
        let file = LadderFile::new(entry.id, &entry.workload, &entry.placement)?;
        self.held.insert(entry.id, (entry, Arc::new(file)));
        self.timed |= ladder.settings.metric != MetricChoice::Steps;
        self.counted |= ladder.settings.metric != MetricChoice::Time;
        if self.counted && System::of(target).is_none() {
            self.fall_back(format!("steps cannot be counted on {target}"));
        }
        Ok(())
    }

    fn fall_back(&mut self, reason: String) {
        (self.timed, self.counted, self.uncounted) = (true, false, Some(reason));
    }

    fn flavours(&self) -> impl Iterator<Item = Flavour> + use<> {
        self.timed
            .then_some(Flavour::Timed)
            .into_iter()
            .chain(self.counted.then_some(Flavour::Counted))
    }

    fn write<'i>(&self, shadow: &Shadow, ids: impl IntoIterator<Item = &'i u64>) -> Result<()> {
        let held: Vec<_> = ids.into_iter().map(|id| (self.held[id].0, &*self.held[id].1)).collect();
        sources::write_selection(shadow, self.unit, &self.declared, &held, self.force)
    }

    /// Cargo's complaint that the target needs features which are off, under the target's name.
    fn refusal(&self, output: &Output) -> Option<Error> {
        let mut quoted = self.flavours().map(|f| format!("target `{}`", self.unit.bench_name(f)));
        let bench = quoted.find(|bench| output.complaint.contains(bench))?;
        let target = format!("target `{}`", self.unit.inside?.name);
        Some(Error::from_cargo(&output.complaint.replace(&bench, &target)))
    }

    fn set_aside(&mut self, id: u64, fault: Fault) {
        self.faults.extend(self.held.remove(&id).map(|(_, file)| (id, (fault, file))));
        self.force = true;
    }

    fn give_up(&mut self, fault: Fault) {
        for id in self.held.keys().copied().collect::<Vec<_>>() {
            self.set_aside(id, fault.clone());
        }
    }

    fn result(&self, entry: &Entry, shadow: &Shadow) -> Result<Built> {
        let file = entry.file(shadow);
        match (self.faults.get(&entry.id), &self.harness) {
            (None, Some(harness)) => Ok(Built {
                harness: harness.clone(),
                id: entry.id,
                file,
                generated: self.held[&entry.id].1.clone(),
            }),
            (Some((Fault::Expression(errors), generated)), _) => Err(Error::all(
                errors
                    .iter()
                    .map(|e| diagnostics::against_manifest(e, &file, generated, &entry.workload)),
            )),
            (Some((Fault::Isolated(error), _)), _) => {
                let cause = Error::new("the harness does not build with this ladder in it");
                Err(Error::all([cause.at(&entry.workload.run.span, ""), error.clone()]))
            }
            (Some((Fault::Other(error) | Fault::Refusal(error), _)), _) => Err(error.clone()),
            (None, None) => Err(Error::new("the harness was not built")),
        }
    }
}

impl Builder<'_> {
    /// Finishes the job, or changes it so that another round gets further.
    fn review(&self, job: &mut Job, output: &Output) -> Result<()> {
        let missing =
            job.flavours().find(|&f| !output.executables.contains_key(&job.unit.bench_name(f)));
        let Some(flavour) = missing else { return self.finish(job, output) };
        if let Some(fault) = output.machine_fault() {
            return Err(fault);
        }
        let bench = job.unit.bench_name(flavour);
        let errors = output.errors_of(&bench);
        if self.set_aside_named(job, &errors) {
            return Ok(());
        }
        let ids: Vec<_> = job.held.keys().copied().collect();
        let was_attempted = output.complaint.contains(&format!("\"{bench}\""));
        let error = if was_attempted && flavour == Flavour::Counted {
            // Counting is at fault only if the same ladders build without it.
            let timed_error = if job.timed { None } else { self.attempt(job, &ids)? };
            let Some(error) = timed_error else {
                // The linker's own words are in a note.
                let notes = errors.iter().flat_map(|error| &error.children);
                let cause = notes
                    .flat_map(|note| note.message.lines())
                    .find(|line| line.to_lowercase().contains("error:"));
                let cause = cause.or(errors.first().map(|error| error.message.as_str()));
                let cause = cause.or(output.complaint.lines().next()).unwrap_or_default();
                let has_timed = job.timed;
                job.fall_back(format!("the counted build failed ({cause})"));
                return if has_timed { self.finish(job, output) } else { Ok(()) };
            };
            error
        } else {
            self.as_cargo_prints(output, &errors)
        };
        if errors.is_empty() || self.attempt(job, &[])?.is_some() {
            job.give_up(if output.errors.is_empty() {
                Fault::Refusal(error)
            } else {
                Fault::Other(error)
            });
            return Ok(());
        }
        self.bisect(job, &ids, error)
    }

    /// Sets aside the entries whose expressions or `source` file the errors lie in.
    fn set_aside_named(&self, job: &mut Job, errors: &[&Diagnostic]) -> bool {
        let mut faults = Vec::new();
        for (&id, (entry, _)) in &job.held {
            let (file, source) = (entry.file(self.shadow), entry.source_copy());
            let own: Vec<_> = errors
                .iter()
                .filter(|e| diagnostics::touches(e, &file))
                .map(|&e| e.clone())
                .collect();
            let in_source = errors
                .iter()
                .copied()
                .filter(|e| source.as_ref().is_some_and(|s| diagnostics::lies_in(e, s)));
            match self.rendered(in_source) {
                text if !text.is_empty() => {
                    faults.push((id, Fault::Other(Error::from_cargo(&text))))
                }
                _ if !own.is_empty() => faults.push((id, Fault::Expression(own))),
                _ => {}
            }
        }
        let found = !faults.is_empty();
        faults.into_iter().for_each(|(id, fault)| job.set_aside(id, fault));
        found
    }

    /// For errors that name no ladder, such as the linker's. `ids` together fail with `error`.
    fn bisect(&self, job: &mut Job, ids: &[u64], error: Error) -> Result<()> {
        let mut found = false;
        if ids.len() > 1 {
            for half in ids.chunks(ids.len().div_ceil(2)) {
                if let Some(error) = self.attempt(job, half)? {
                    self.bisect(job, half, error)?;
                    found = true;
                }
            }
        }
        if !found {
            ids.iter().for_each(|&id| job.set_aside(id, Fault::Isolated(error.clone())));
        }
        Ok(())
    }

    /// Builds the timed harness with only these entries, and returns the error if that fails.
    fn attempt(&self, job: &mut Job, ids: &[u64]) -> Result<Option<Error>> {
        job.force = true;
        job.write(self.shadow, ids)?;
        let bench = job.unit.bench_name(Flavour::Timed);
        let output = self.cargo.build(std::slice::from_ref(&bench))?;
        Ok((!output.executables.contains_key(&bench))
            .then(|| self.as_cargo_prints(&output, &output.errors_of(&bench))))
    }

    fn rendered<'d>(&self, errors: impl Iterator<Item = &'d Diagnostic>) -> String {
        let mut seen = HashSet::new();
        let texts = errors
            .filter_map(|error| error.rendered.as_deref())
            .map(|text| diagnostics::from_root(&self.shadow.real_paths(text), self.root));
        texts.filter(|text| seen.insert(text.clone())).collect()
    }

    /// The harness's own errors or, with none, those of whatever it depends on.
    fn as_cargo_prints(&self, output: &Output, own: &[&Diagnostic]) -> Error {
        Error::from_cargo(&match own {
            [] => self.rendered(output.errors.iter().map(|(_, error)| error)) + &output.complaint,
            own => self.rendered(own.iter().copied()),
        })
    }

    /// Checks that the executables hold the selection, and that the counted one counts.
    fn finish(&self, job: &mut Job, output: &Output) -> Result<()> {
        let mut harness = Harness { runner: self.cargo.runner(), ..Harness::default() };
        for flavour in job.flavours() {
            let bench = job.unit.bench_name(flavour);
            let executable = output.executables[&bench].clone();
            harness.environment = self.cargo.environment(output, job.unit.package, &bench);
            let answer = inventory::take(&harness, &executable, self.shadow);
            let holds = |ladders: &[u64]| {
                let ladders: HashSet<_> = ladders.iter().collect();
                job.held.keys().all(|id| ladders.contains(id))
            };
            match (answer, flavour) {
                (Err(error), _) if crate::process::signal().is_some() => return Err(error),
                (Err(error), _) if let Some(fault) = faults::named_in(&error.to_string()) => return Err(fault),
                (Ok((inventory, _)), _) if !holds(&inventory.ladders) && !job.force => job.force = true,
                (Ok((inventory, _)), _) if !holds(&inventory.ladders) => job.give_up(
                    Fault::Refusal(Error::new("Cargo did not rebuild the harness").help("check the system clock, or delete the `ladder` folder in the target directory")),
                ),
                (Ok(_), Flavour::Timed) => {
                    harness.timed = Some(executable);
                    continue;
                }
                (Ok((inventory, flow)), Flavour::Counted) => match Counted::trusted(executable, inventory, flow) {
                    Ok(counted) => {
                        harness.counted = Some(counted);
                        continue;
                    }
                    Err(doubt) => job.fall_back(doubt),
                },
                (Err(error), Flavour::Timed) => job.give_up(Fault::Refusal(error)),
                (Err(_), Flavour::Counted) => job.fall_back("the counted build does not start".to_owned()),
            }
            return Ok(());
        }
        harness.uncounted = job.uncounted.clone();
        job.harness = Some(Arc::new(harness));
        Ok(())
    }
}
