//! One harness process: started, watched against its limits, and its ending read.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::harness::protocol::{self, Message, Reply, Request};
use crate::harness::{self, Shadow, words};
use crate::process::{self, Group, Tail};
use crate::report::Status;
use crate::text;

/// Loading a large executable on a busy machine is not the workload's doing.
const START_ALLOWANCE: Duration = Duration::from_secs(30);

/// How many of a crashed process's last lines are shown.
const LAST_WORDS: usize = 3;
const LAST_WORDS_CHARS: usize = 400;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub call: Duration,
    pub setup: Duration,
    pub memory: u64,
    /// When to give up, whatever the workload is doing.
    pub deadline: Option<Instant>,
}

/// A process that finished its work.
#[derive(Debug, Clone)]
pub struct Answer {
    pub reply: Reply,
    /// The counter's output.
    pub words: Vec<u64>,
}

/// Why there is no answer.
#[derive(Debug, Clone)]
pub struct Stop(pub Status, pub Option<String>);

pub fn is_cancelled(deadline: Option<Instant>) -> bool {
    process::signal().is_some() || deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

pub fn write_request(folder: &Path, request: &Request) -> Result<()> {
    let path = folder.join(protocol::REQUEST_FILE);
    fs::write(&path, request.encode()).map_err(|e| Error::file("write", &path, e))
}

pub fn read_reply(folder: &Path) -> Option<Reply> {
    Reply::decode(&fs::read_to_string(folder.join(protocol::REPLY_FILE)).ok()?)
}

pub fn run(
    mut command: Command,
    request: &Request,
    limits: Limits,
    shadow: &Shadow,
) -> Result<Result<Answer, Stop>> {
    if is_cancelled(limits.deadline) {
        return Ok(Err(Stop(Status::Cancelled, None)));
    }
    let exchange = shadow.exchange_folder()?;
    let folder = exchange.path();
    write_request(folder, request)?;
    let failed = |cause| Error::new(format!("cannot run the harness: {cause}"));
    let stderr = Tail::default();
    let mut child = Group::spawn(command.arg(folder).stdout(Stdio::null()), stderr.clone().drain())
        .map_err(failed)?;

    let (mut phase, mut since) = (Vec::new(), Instant::now());
    let read_phase = || fs::read(folder.join(protocol::PHASE_FILE)).unwrap_or_default();
    let status = loop {
        if let Some(status) = child.poll().map_err(failed)? {
            break status;
        }
        // The time is taken first: if we are held up here, the child must not pay for it.
        let (elapsed, now) = (since.elapsed(), read_phase());
        if now != phase {
            (phase, since) = (now, Instant::now());
        } else if let Some(stop) = overtime(&phase, elapsed, limits) {
            return Ok(Err(stop));
        }
        if child.resident_bytes().is_some_and(|bytes| bytes > limits.memory) {
            return Ok(Err(out_of_memory(&phase)));
        }
        if is_cancelled(limits.deadline) {
            return Ok(Err(Stop(Status::Cancelled, None)));
        }
    };
    drop(child);
    Ok(match read_reply(folder) {
        Some(reply) => {
            Ok(Answer { reply, words: harness::read_words(&folder.join(protocol::WORDS_FILE)) })
        }
        None => {
            Err(death(status, &shadow.real_paths(&stderr.text()), &read_phase(), request, folder)?)
        }
    })
}

fn is_call(phase: &[u8]) -> bool {
    phase.first() == Some(&protocol::PHASE_CALL)
}

fn overtime(phase: &[u8], elapsed: Duration, limits: Limits) -> Option<Stop> {
    if is_call(phase) {
        return (elapsed > limits.call).then_some(Stop(Status::KilledAtCap, None));
    }
    let allowance = if phase.is_empty() { START_ALLOWANCE } else { limits.setup };
    let message =
        || format!("it passed its allowance of {}", text::nanos(allowance.as_nanos() as f64));
    (elapsed > allowance).then(|| Stop(Status::SetupLimit, Some(message())))
}

fn out_of_memory(phase: &[u8]) -> Stop {
    match is_call(phase) {
        true => Stop(Status::MemoryLimit, None),
        false => Stop(Status::SetupLimit, Some("it passed the memory limit".to_owned())),
    }
}

/// Names the ending of a process that left no reply.
fn death(
    status: ExitStatus,
    stderr: &str,
    phase: &[u8],
    request: &Request,
    folder: &Path,
) -> Result<Stop> {
    let lines = stderr
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("note: run with"));
    let lines: Vec<_> = lines.collect();
    let last = &lines[lines.len().saturating_sub(LAST_WORDS)..];
    let aborted_with =
        |words: &str| status.code().is_none_or(|code| code < 0) && stderr.contains(words);
    Ok(match status.code() {
        Some(protocol::EXIT_CANNOT_WRITE)
            if let Some(cause) = last.last().filter(|line| line.contains("os error")) =>
        {
            return Err(Error::file("write to", folder, cause));
        }
        Some(words::EXIT_STEP_LIMIT) if request.step_limit != 0 => Stop(Status::KilledAtCap, None),
        _ if aborted_with("has overflowed its stack") => Stop(Status::StackOverflow, None),
        _ if aborted_with("memory allocation of ") => out_of_memory(phase),
        _ => {
            let said = if last.is_empty() {
                String::new()
            } else {
                format!("; it last said: {}", last.join(" / "))
            };
            let said: String = said.chars().take(LAST_WORDS_CHARS).collect();
            Stop(
                Status::Crashed,
                Some(format!(
                    "the process {} before its work was done{said}",
                    process::ending_in_words(status)
                )),
            )
        }
    })
}
