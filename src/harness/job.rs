//! One unit on its way to its harnesses: which of its ladders are built, at fault, or still open.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::sync::Arc;

use cargo_metadata::diagnostic::Diagnostic;

use super::cargo::Output;
use super::generate::LadderFile;
use super::link::System;
use super::sources::{self, Entry};
use super::unit::{Berth, Unit};
use super::{Built, Flavour, Shadow, diagnostics, faults};
use crate::manifest::{Ladder, MetricChoice};
use crate::support::error::{Error, Result};

/// Why a workload is in no harness.
#[derive(Clone)]
pub enum Fault {
    /// rustc's errors in the ladder's own file.
    Expression(Vec<Diagnostic>),
    /// An error that comes and goes with the ladder, but does not point at it.
    Isolated(Error),
    /// An error in other code.
    Other(Error),
    /// Cargo, or the harness itself, would not start.
    Refusal(Error),
}

pub struct Job<'a> {
    pub unit: Unit<'a>,
    pub declared: Vec<&'a Entry<'a>>,
    /// The selected entries that have neither a harness nor a known fault, by id.
    pub held: BTreeMap<u64, (&'a Entry<'a>, Arc<LadderFile>)>,
    pub faults: HashMap<u64, (Fault, Arc<LadderFile>)>,
    pub timed: bool,
    pub counted: bool,
    pub uncounted: Option<String>,
    /// Whether Cargo is to rebuild the harness even if it is up to date.
    pub force: bool,
    pub berth: Berth,
    pub built: HashMap<u64, Built>,
}

impl<'a> Job<'a> {
    pub fn new(unit: Unit<'a>, entries: &'a [Entry<'a>]) -> Self {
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
            berth: Berth::FIRST,
            built: HashMap::new(),
        }
    }

    pub fn admit(&mut self, ladder: &Ladder, entry: &'a Entry<'a>, target: &str) -> Result<()> {
        let file = LadderFile::new(entry.id, &entry.workload, &entry.placement)?;
        self.held.insert(entry.id, (entry, Arc::new(file)));
        if ladder.workload.is_from_command_line() {
            self.berth = Berth::FOR_TRIALS;
        }
        self.timed |= ladder.settings.metric != MetricChoice::Steps;
        self.counted |= ladder.settings.metric != MetricChoice::Time;
        if self.counted && System::of(target).is_none() {
            self.fall_back(format!("steps cannot be counted on {target}"));
        }
        Ok(())
    }

    /// The text that is known to go into the harness. Test modules may use any dev-dependency.
    pub fn code(&self) -> Vec<String> {
        let sources: HashSet<_> =
            self.held.values().flat_map(|(entry, _)| &entry.workload.source).collect();
        let sources = sources.into_iter().filter_map(|source| fs::read_to_string(source).ok());
        let for_tests = self
            .unit
            .package
            .dependencies
            .iter()
            .filter(|_| self.unit.is_test && !self.held.is_empty());
        let names = for_tests.map(|d| d.rename.as_ref().unwrap_or(&d.name).replace('-', "_"));
        self.held.values().map(|(_, file)| file.text.clone()).chain(sources).chain(names).collect()
    }

    pub fn bench(&self, flavour: Flavour) -> String {
        self.unit.bench_name(self.berth, flavour)
    }

    pub fn fall_back(&mut self, reason: String) {
        (self.timed, self.counted, self.uncounted) = (true, false, Some(reason));
    }

    pub fn flavours(&self) -> impl Iterator<Item = Flavour> + use<> {
        self.timed
            .then_some(Flavour::Timed)
            .into_iter()
            .chain(self.counted.then_some(Flavour::Counted))
    }

    pub fn write<'i>(&self, shadow: &Shadow, ids: impl IntoIterator<Item = &'i u64>) -> Result<()> {
        let held: Vec<_> = ids.into_iter().map(|id| (self.held[id].0, &*self.held[id].1)).collect();
        sources::write_selection(shadow, self.unit, &self.declared, &held, self.force)
    }

    /// Cargo's complaint that the target needs features which are off, under the target's name.
    pub fn refusal(&self, output: &Output) -> Option<Error> {
        let mut quoted = self.flavours().map(|f| format!("target `{}`", self.bench(f)));
        let bench = quoted.find(|bench| output.complaint.contains(bench))?;
        let target = format!("target `{}`", self.unit.inside?.name);
        Some(Error::from_cargo(&output.complaint.replace(&bench, &target)))
    }

    pub fn set_aside(&mut self, id: u64, fault: Fault) {
        self.faults.extend(self.held.remove(&id).map(|(_, file)| (id, (fault, file))));
        self.force = true;
    }

    pub fn did_not_start(&mut self, flavour: Flavour, error: Error) -> Result<()> {
        match (faults::named_in(&error.to_string()), flavour) {
            _ if crate::process::signal().is_some() => return Err(error),
            (Some(fault), _) => return Err(fault),
            (None, Flavour::Timed) => self.give_up(Fault::Refusal(error)),
            (None, Flavour::Counted) => {
                self.fall_back("the counted build does not start".to_owned())
            }
        }
        Ok(())
    }

    /// For the entries that this berth's harness turned out not to hold.
    pub fn move_on(&mut self) {
        match self.berth.next() {
            _ if self.force => {
                let help =
                    "check the system clock, or delete the `ladder` folder in the target directory";
                self.give_up(Fault::Refusal(
                    Error::new("Cargo did not rebuild the harness").help(help),
                ));
            }
            Some(berth) => self.berth = berth,
            None => self.force = true,
        }
    }

    pub fn give_up(&mut self, fault: Fault) {
        for id in self.held.keys().copied().collect::<Vec<_>>() {
            self.set_aside(id, fault.clone());
        }
    }

    pub fn result(&self, entry: &Entry, shadow: &Shadow) -> Result<Built> {
        let file = entry.file(shadow);
        match (self.faults.get(&entry.id), self.built.get(&entry.id)) {
            (None, Some(built)) => Ok(built.clone()),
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
