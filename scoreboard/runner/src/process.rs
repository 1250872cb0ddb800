//! Runs a command under a stopwatch and a timeout.

use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

/// For one tool on one workload: over ten times what the slowest usually needs.
pub const MEASURE_TIMEOUT: Duration = Duration::from_secs(120);
pub const BUILD_TIMEOUT: Duration = Duration::from_secs(1800);
/// After SIGTERM, time for cargo ladder to stop its own children.
const GRACE: Duration = Duration::from_secs(3);

pub struct Finished {
    /// `None` if the command passed its timeout.
    pub output: Option<Output>,
    pub seconds: f64,
}

impl Finished {
    /// The output of a command that ended with one of `codes`.
    pub fn expect_codes(&self, codes: &[i32]) -> Result<&Output> {
        let Some(output) = &self.output else { bail!("timed out after {:.0} s", self.seconds) };
        let expected = output.status.code().is_some_and(|code| codes.contains(&code));
        ensure!(expected, "{}: {}", output.status, String::from_utf8_lossy(&output.stderr).trim());
        Ok(output)
    }
}

pub fn run(command: &mut Command, timeout: Duration) -> Result<Finished> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let start = Instant::now();
    let child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
    let pid = child.id() as libc::pid_t;
    // Waiting on a thread, and not polling, keeps the stopwatch exact.
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait_with_output()));
    let output = receiver.recv_timeout(timeout).ok().transpose()?;
    let seconds = start.elapsed().as_secs_f64();
    if output.is_none() {
        for signal in [libc::SIGTERM, libc::SIGKILL] {
            // SAFETY: `kill` takes no pointers, and the child has not been reaped.
            unsafe { libc::kill(pid, signal) };
            if receiver.recv_timeout(GRACE).is_ok() {
                break;
            }
        }
    }
    Ok(Finished { output, seconds })
}

/// Runs a command that may have to compile and must end with one of `codes`. Returns its seconds.
pub fn build(command: &mut Command, codes: &[i32]) -> Result<f64> {
    let finished = run(command, BUILD_TIMEOUT)?;
    finished.expect_codes(codes).with_context(|| format!("{command:?} failed"))?;
    Ok(finished.seconds)
}
