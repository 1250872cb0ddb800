//! `bisect`.

use std::path::Path;

use super::cli::Bisect;
use crate::output::Output;
use crate::report::Outcome;
use crate::session::{self, Job};
use crate::support::error::Result;
use crate::support::progress::Progress;
use crate::workspace::selection::SelectionFlags;

pub fn execute(arguments: &Bisect, progress: &Progress) -> Result<Outcome> {
    let output = Output::open(&arguments.output, progress)?;
    let job = Job {
        cargo: arguments.cargo.clone(),
        selection: SelectionFlags { names: vec![arguments.name.clone()], ..Default::default() },
        settings: arguments.settings.clone(),
        ..Job::default()
    };
    let ends = [&*arguments.good, &*arguments.bad];
    output.finish(&session::bisect(Path::new("."), &job, ends, progress)?)
}
