//! `verify`: a smoke test, made by giving each ladder a list of two sizes and no model.

use std::path::Path;

use crate::assess;
use crate::commands::cli::Verify;
use crate::ladder::schedule;
use crate::manifest::{Ladder, ScheduleChoice};
use crate::output::Output;
use crate::report::{LadderReport, Outcome};
use crate::session::{self, Plan, Session, Wanted};
use crate::support::error::Result;
use crate::support::progress::Progress;
use crate::workspace::Workspace;
use crate::workspace::selection::Declared;

const SIZES: usize = 2;

pub fn execute(arguments: &Verify, progress: &Progress) -> Result<Outcome> {
    let mut output = Output::open(&arguments.output, progress)?;
    let workspace = Workspace::discover(Path::new("."), &arguments.cargo)?;
    let declared = Declared::read(&workspace, &arguments.selection.names, &arguments.settings)?;
    let selected = declared.select(&arguments.selection)?;
    let short: Vec<_> = selected.iter().cloned().map(shortened).collect();
    let session = Session::open(&Plan::of(&workspace, progress, &declared, &short))?;
    let mut ladders = Vec::new();
    session.measure(Wanted::default(), None, &mut |one| {
        // The models were not judged, but they are still what was declared.
        let LadderReport { complexity, space_complexity, .. } =
            assess::declared(&selected[ladders.len()]);
        let ladder = LadderReport { complexity, space_complexity, ..one.report };
        output.ladder(&ladder, true)?;
        ladders.push(ladder);
        Ok(())
    })?;
    output.finish(&session::report(ladders))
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
