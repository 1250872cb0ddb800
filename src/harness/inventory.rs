//! Asks a built harness what it holds. The executable is the only record that cannot go stale.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use super::protocol::{self, Inventory, Message};
use super::{Flow, Harness, START_ALLOWANCE, Shadow};
use crate::process::{self, Group, Tail};
use crate::support::error::{Error, Result};

pub fn take(harness: &Harness, executable: &Path, shadow: &Shadow) -> Result<(Inventory, Flow)> {
    let failed = |cause: String| Error::file("run the harness", executable, cause);
    let folder = shadow.exchange_folder()?;
    let stderr = Tail::default();
    let mut command = harness.start(executable);
    command.arg(folder.path()).stdout(Stdio::null());
    let child =
        Group::spawn(&mut command, stderr.clone().drain()).map_err(|e| failed(e.to_string()))?;
    let started = Instant::now();
    let hangs = || {
        (started.elapsed() > START_ALLOWANCE).then(|| failed("it hangs before `main`".to_owned()))
    };
    let status = child
        .wait(|_| process::interruption().or_else(hangs))
        .map_err(|e| failed(e.to_string()))??;
    let reply = fs::read_to_string(folder.path().join(protocol::REPLY_FILE)).ok();
    let reply = reply.ok_or_else(|| {
        failed(format!("it {}", process::ending_in_words(status))).note(stderr.text())
    })?;
    // Another version's harness may answer in another form; it then holds nothing of ours.
    Ok((Inventory::decode(&reply).unwrap_or_default(), Flow::read(folder.path())))
}
