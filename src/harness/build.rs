//! Builds the harnesses, in as many rounds as it takes to set aside what does not compile.

use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::thread;

use cargo_metadata::Package;
use cargo_metadata::diagnostic::Diagnostic;

use super::cargo::{Cargo, Output};
use super::job::{Fault, Job};
use super::lockfile::Lockfile;
use super::runtime_files::{COUNTER, RUNTIME, Toolchain};
use super::sources::{self, Entry};
use super::unit::{self, Placement};
use super::{
    Built, Counted, Flavour, Harness, Shadow, Unbuilt, allocator, diagnostics, inventory, manifests,
};
use crate::manifest::Ladder;
use crate::support::error::{Error, Result};
use crate::support::progress::Progress;
use crate::workspace::Workspace;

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

    let mut builder = Builder {
        cargo: Cargo::new(workspace, shadow, progress, packages, &units, !allocators.is_empty())?,
        shadow,
        root: workspace.root(),
    };
    let toolchain = &Toolchain::of(workspace, shadow);
    let wants = [
        (&RUNTIME, jobs.values().any(|job| !job.held.is_empty())),
        (&COUNTER, jobs.values().any(|job| job.counted)),
    ];
    thread::scope(|scope| {
        // A head start, beside the dependencies. The harness that needs a part reports any error.
        for (part, _) in wants.into_iter().filter(|(_, is_wanted)| *is_wanted) {
            scope.spawn(move || part.compile(toolchain));
        }
        builder.rounds(&mut jobs.values_mut().collect::<Vec<_>>(), &lockfiles)
    })?;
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

impl Builder<'_> {
    fn rounds(&mut self, jobs: &mut [&mut Job], lockfiles: &[Lockfile]) -> Result<()> {
        let code: Vec<_> = jobs.iter().flat_map(|job| job.code()).collect();
        self.cargo.spare_all_but(&code.join("\n"))?;
        loop {
            let mut open: Vec<_> = jobs.iter_mut().filter(|job| !job.held.is_empty()).collect();
            if open.is_empty() {
                return Ok(());
            }
            let mut benches = Vec::new();
            for job in &open {
                job.write(self.shadow, job.held.keys())?;
                benches.extend(job.flavours().map(|flavour| job.bench(flavour)));
            }
            let output = self.cargo.build(&benches)?;
            lockfiles.iter().try_for_each(|lockfile| lockfile.keep(self.shadow))?;
            let errors = benches.iter().flat_map(|bench| output.errors_of(bench));
            if self
                .cargo
                .stop_sparing(&Vec::from_iter(errors.map(|error| &*error.message)).join("\n"))
            {
                continue;
            }
            // Cargo builds nothing at all if it refuses one target, so the others get another round.
            match open.iter_mut().find_map(|job| Some((job.refusal(&output)?, job))) {
                Some((error, job)) => job.give_up(Fault::Refusal(error)),
                None => open.iter_mut().try_for_each(|job| self.review(job, &output))?,
            }
        }
    }

    /// Finishes the job, or changes it so that another round gets further.
    fn review(&self, job: &mut Job, output: &Output) -> Result<()> {
        let missing = job.flavours().find(|&f| !output.executables.contains_key(&job.bench(f)));
        let Some(flavour) = missing else { return self.finish(job, output) };
        if let Some(fault) = output.machine_fault() {
            return Err(fault);
        }
        let bench = job.bench(flavour);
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
        let bench = job.bench(Flavour::Timed);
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

    /// Gives the harness to the entries that it holds, if the counted build can be trusted. Any others
    /// go on to the next berth.
    fn finish(&self, job: &mut Job, output: &Output) -> Result<()> {
        let mut harness = Harness { runner: self.cargo.runner(), ..Harness::default() };
        let mut ids: Vec<_> = job.held.keys().copied().collect();
        for flavour in job.flavours() {
            let bench = job.bench(flavour);
            let executable = output.executables[&bench].clone();
            harness.environment = self.cargo.environment(output, job.unit.package, &bench);
            let (inventory, flow) = match inventory::take(&harness, &executable, self.shadow) {
                Ok(answer) => answer,
                Err(error) => return job.did_not_start(flavour, error),
            };
            let held: HashSet<_> = inventory.ladders.iter().collect();
            ids.retain(|id| held.contains(id));
            let holds_others = held.len() > ids.len() && !job.force;
            match flavour {
                _ if ids.is_empty() => break,
                Flavour::Timed => harness.timed = Some(executable),
                Flavour::Counted => match Counted::trusted(executable, inventory, flow) {
                    Ok(counted) => harness.counted = Some(counted),
                    // The cause may be a library that only an unselected ladder links.
                    Err(_) if holds_others => ids.clear(),
                    Err(doubt) => job.fall_back(doubt),
                },
            }
        }
        if job.timed && harness.timed.is_none() && !ids.is_empty() {
            return Ok(());
        }
        let harness = Arc::new(Harness { uncounted: job.uncounted.clone(), ..harness });
        for (id, (entry, generated)) in ids.iter().filter_map(|id| job.held.remove_entry(id)) {
            let (harness, file) = (harness.clone(), entry.file(self.shadow));
            job.built.insert(id, Built { harness, id, file, generated });
        }
        job.move_on();
        Ok(())
    }
}
