//! Asks a built harness what it holds. The executable is the only record that cannot go stale.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use super::protocol::{self, Inventory, Message};
use super::{Harness, Shadow};
use crate::error::{Error, Result};
use crate::measurement::{Flow, Site};
use crate::process::{self, Group, Tail};

/// An inventory takes milliseconds; only code that runs before `main` could use this up.
const PATIENCE: Duration = Duration::from_secs(30);

pub fn take(harness: &Harness, executable: &Path, shadow: &Shadow) -> Result<(Inventory, Flow)> {
    let failed = |cause: String| Error::file("run the harness", executable, cause);
    let folder = shadow.exchange_folder()?;
    let stderr = Tail::default();
    let mut command = harness.command(executable);
    command.arg(folder.path()).stdout(Stdio::null());
    let mut child =
        Group::spawn(&mut command, stderr.clone().drain()).map_err(|e| failed(e.to_string()))?;
    let started = Instant::now();
    let status = loop {
        match child.poll().map_err(|e| failed(e.to_string()))? {
            Some(status) => break status,
            None if process::signal().is_some() => return Err(Error::interrupted()),
            None if started.elapsed() > PATIENCE => {
                return Err(failed("it hangs before `main`".to_owned()));
            }
            None => {}
        }
    };
    drop(child);
    let reply = fs::read_to_string(folder.path().join(protocol::REPLY_FILE)).ok();
    let reply = reply.ok_or_else(|| {
        failed(format!("it {}", process::ending_in_words(status))).note(stderr.text())
    })?;
    let edges = super::read_words(&folder.path().join(protocol::WORDS_FILE));
    let flow =
        Flow::new(edges.chunks_exact(2).map(|edge| (Site(edge[0]), Site(edge[1]))).collect());
    // Another version's harness may answer in another form; it then holds nothing of ours.
    Ok((Inventory::decode(&reply).unwrap_or_default(), flow))
}
