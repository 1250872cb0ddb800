//! `verify`: a smoke test, made by giving each ladder a list of two sizes and no model.

use crate::cli::Verify;
use crate::error::Result;
use crate::ladder::schedule;
use crate::manifest::{Ladder, ScheduleChoice};
use crate::output::Output;
use crate::process;
use crate::progress::Progress;
use crate::report::{Outcome, Report};
use crate::selection::Declared;
use crate::session::{Session, Wanted};
use crate::workspace::Workspace;

const SIZES: usize = 2;

pub fn execute(arguments: &Verify, progress: &Progress) -> Result<Outcome> {
    let mut output = Output::open(&arguments.output, progress)?;
    let workspace = Workspace::discover(&arguments.cargo)?;
    let declared = Declared::read(&workspace, &arguments.selection.names, &arguments.settings)?;
    let selected: Vec<_> =
        declared.select(&arguments.selection)?.into_iter().map(shortened).collect();
    let session =
        Session::open(&workspace, progress, &declared.packages, &declared.ladders, &selected)?;
    let mut ladders = Vec::new();
    session.measure(Wanted::default(), &mut |one| {
        output.ladder(&one.report, true)?;
        ladders.push(one.report);
        Ok(())
    })?;
    output.finish(&Report { interrupted: process::signal().is_some(), ..Report::new(ladders) })
}

fn shortened(mut ladder: Ladder) -> Ladder {
    let settings = &mut ladder.settings;
    let mut sizes = match &settings.schedule {
        ScheduleChoice::List(sizes) => sizes.clone(),
        _ => schedule::doubling(settings.floor, settings.ceiling).collect(),
    };
    sizes.sort_unstable();
    sizes.truncate(SIZES);
    (settings.schedule, settings.full) = (ScheduleChoice::List(sizes), true);
    (settings.outer_trials, settings.target_inner_nanos) = (1, 1);
    Ladder { complexity: None, space: None, repeats: ladder.repeats.min(SIZES as u64), ..ladder }
}
