//! `profile`: one rung of the timed harness, under someone else's profiler.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::slice;

use crate::commands::cli::Profile;
use crate::harness::STACK_BYTES;
use crate::harness::protocol::Request;
use crate::manifest::{Ladder, MetricChoice, SettingFlags};
use crate::measure::child;
use crate::process::{self, Group, Orphans};
use crate::report::{Kind, Outcome};
use crate::session::{Plan, Session};
use crate::support::error::{Error, Result};
use crate::support::progress::Progress;
use crate::workspace::Workspace;
use crate::workspace::selection::{Declared, SelectionFlags};

pub fn execute(arguments: &Profile, progress: &Progress) -> Result<Outcome> {
    let workspace = Workspace::discover(Path::new("."), &arguments.cargo)?;
    let settings = SettingFlags { metric: Some(MetricChoice::Time), ..SettingFlags::default() };
    let declared = Declared::read(&workspace, slice::from_ref(&arguments.name), &settings)?;
    let selected = declared.select(&SelectionFlags {
        names: vec![arguments.name.clone()],
        ..SelectionFlags::default()
    })?;
    let size = size(arguments, &selected)?;
    let session = Session::open(&Plan::of(&workspace, progress, &declared, &selected))?;
    let Some(runner) = session.runner(0, false) else { return Ok(Outcome::Error) };
    progress.finish();
    let _orphans = Orphans::adopt();

    let folder = session.shadow.exchange_folder()?;
    let target_nanos = (arguments.seconds * 1e9) as u64;
    child::write_request(
        folder.path(),
        &Request { target_nanos, least_calls: 1, digests: 0, ..runner.request(size) },
    )?;
    let (profiler, harness) = (&arguments.profiler[0], &runner.built.harness);
    let mut command = harness.command(profiler);
    command.args(&arguments.profiler[1..]).args(&harness.timed).arg(folder.path());
    process::give_large_stack(&mut command, STACK_BYTES);
    let failed = |cause: io::Error| match cause.kind() {
        ErrorKind::NotFound => {
            Error::new(format!("the profiler `{}` is not installed", profiler.display()))
                .help("install it, or give its full path after `--`")
        }
        _ => Error::file("run", profiler.as_ref(), cause),
    };
    let group = Group::spawn(&mut command, |stderr| _ = io::copy(stderr, &mut io::stderr()))
        .map_err(failed)?;
    let status = group.wait(|_| process::interruption()).map_err(failed)??;

    match child::read_reply(folder.path()).map(|reply| runner.fault(&reply, u64::MAX)) {
        Some(Some(child::Stop(status, message))) => {
            progress.error(&Error::new(format!(
                "{}: {}",
                status.words(),
                message.unwrap_or_default()
            )));
            Ok(Outcome::Failed)
        }
        _ if !status.success() => Err(Error::new(format!(
            "`{}` {}",
            profiler.display(),
            process::ending_in_words(status)
        ))),
        Some(None) => Ok(Outcome::Passed),
        None => {
            progress.say("the profiler did not run the harness to its end");
            Ok(Outcome::Passed)
        }
    }
}

fn size(arguments: &Profile, selected: &[Ladder]) -> Result<u64> {
    if selected.is_empty() {
        let error = Error::new(format!("`{}` is only hunted, and has no input", arguments.name));
        return Err(error.help("give it a `setup`"));
    }
    let [ladder] = selected else {
        let is_one_package = selected.iter().all(|ladder| ladder.package == selected[0].package);
        let name = |ladder: &Ladder| match is_one_package {
            true => ladder.name.clone(),
            false => format!("{}::{}", ladder.package, ladder.name),
        };
        let names: Vec<_> = selected.iter().map(name).collect();
        return Err(Error::new(format!("`{}` names several ladders", arguments.name))
            .help(format!("choose one of: {}", names.join(", "))));
    };
    match (ladder.kind(), arguments.param) {
        (Kind::Growing, Some(size)) => Ok(size),
        (Kind::Fixed, None) => Ok(0),
        (Kind::Growing, None) => Err(Error::new("`profile` needs a size").help("add `--param N`")),
        (Kind::Fixed, Some(_)) => {
            Err(Error::new("a fixed problem has no size").help("remove `--param`"))
        }
    }
}
