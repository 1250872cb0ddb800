//! What a run is held to, and the baseline that it saves.

use std::path::Path;

use crate::baseline;
use crate::commands::cli::GateFlags;
use crate::output::Output;
use crate::output::destination::Destination;
use crate::render::{self, Format, Options};
use crate::report::saved;
use crate::report::{BaselineReport, LadderReport, Outcome, Report};
use crate::session::Against;
use crate::support::error::Result;
use crate::support::paths;
use crate::support::progress::Progress;

pub struct Gate<'a> {
    flags: &'a GateFlags,
    progress: &'a Progress,
    against: Option<Report>,
    /// What the file to be saved holds now.
    old: Option<Report>,
    destination: Option<Destination>,
    /// Whether the run would replace the baseline that it is held to.
    replaces_own: bool,
}

impl<'a> Gate<'a> {
    /// Fails now, before any measuring, if a file cannot be read or written.
    pub fn open(flags: &'a GateFlags, output: &Output, progress: &'a Progress) -> Result<Self> {
        let (read, written) = (flags.baseline.as_deref(), flags.save_baseline.as_deref());
        read.into_iter().chain(written).try_for_each(|baseline| output.spare(baseline))?;
        let replaces_own = read.zip(written).is_some_and(|(a, b)| paths::is_same_file(a, b));
        let against = match read {
            Some(path) if replaces_own && !path.exists() => {
                progress.say(&format!(
                    "there is no baseline `{}` yet; this run will be the first",
                    path.display()
                ));
                None
            }
            path => path.map(saved::load).transpose()?,
        };
        let destination = written.map(Destination::open).transpose()?;
        // Entries of the old file may be kept, so one that cannot be read must not be written over.
        let has_contents =
            |path: &&Path| path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        let old = match written.filter(has_contents) {
            Some(_) if replaces_own => against.clone(),
            path => path
                .map(saved::load)
                .transpose()
                .map_err(|error| error.help("to replace it, delete it first"))?,
        };
        Ok(Self { flags, progress, against, old, destination, replaces_own })
    }

    pub fn holds_to_any(&self) -> bool {
        self.flags.baseline.is_some() || self.flags.against.is_some()
    }

    pub fn against(&self) -> Option<Against> {
        let saved = self.flags.baseline.as_ref().zip(self.against.clone());
        let saved =
            saved.map(|(file, saved)| Against::Saved(file.display().to_string(), saved.into()));
        saved.or(self.flags.against.clone().map(Against::Revision))
    }

    /// For a run whose baseline does not exist yet.
    pub fn missing(&self, report: &Report) -> Option<BaselineReport> {
        Some(baseline::missing(&self.flags.baseline.as_ref()?.to_string_lossy(), &report.ladders))
    }

    pub fn save(
        &self,
        report: &Report,
        outcome: Outcome,
        still_declared: &dyn Fn(&LadderReport) -> bool,
    ) -> Result<()> {
        let Some((path, destination)) =
            self.flags.save_baseline.as_ref().zip(self.destination.as_ref())
        else {
            return Ok(());
        };
        let has_failed = self.replaces_own && self.against.is_some() && outcome != Outcome::Passed;
        if report.interrupted || has_failed {
            let why = if report.interrupted { "was interrupted" } else { "did not pass" };
            let path = path.display();
            self.progress.say(&format!("the baseline `{path}` is not saved, since this run {why}"));
            return Ok(());
        }

        destination.write(&render::render(
            &baseline::updated(self.old.as_ref(), report, still_declared),
            Format::Json,
            Options::default(),
        ))
    }
}
