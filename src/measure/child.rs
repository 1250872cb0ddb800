//! One harness process: started, watched against its limits, and its ending read.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::evidence::interface::EXIT_HIT_LIMIT;
use crate::harness::protocol::{self, Message, Reply, Request};
use crate::harness::{Records, START_ALLOWANCE, Shadow};
use crate::process::{self, Group, Tail};
use crate::report::Status;
use crate::support::error::{Error, Result};
use crate::support::text;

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
    /// The counter's, for each call.
    pub records: Vec<Records>,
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
    input: Option<Vec<u8>>,
    limits: Limits,
    shadow: &Shadow,
) -> Result<Result<Answer, Stop>> {
    if is_cancelled(limits.deadline) {
        return Ok(Err(Stop(Status::Cancelled, None)));
    }
    let exchange = shadow.exchange_folder()?;
    let folder = exchange.path();
    write_request(folder, request)?;
    let path = folder.join(protocol::INPUT_FILE);
    input
        .map_or(Ok(()), |input| fs::write(&path, input))
        .map_err(|e| Error::file("write", &path, e))?;
    let failed = |cause| Error::new(format!("cannot run the harness: {cause}"));
    let stderr = Tail::default();
    let child = Group::spawn(command.arg(folder).stdout(Stdio::null()), stderr.clone().drain())
        .map_err(failed)?;

    let (mut phase, mut since) = (Vec::new(), Instant::now());
    let read_phase = || fs::read(folder.join(protocol::PHASE_FILE)).unwrap_or_default();
    let ending = child.wait(|child| {
        // The time is taken first: if we are held up here, the child must not pay for it.
        let (elapsed, now) = (since.elapsed(), read_phase());
        if now != phase {
            (phase, since) = (now, Instant::now());
        } else if let Some(stop) = overtime(&phase, elapsed, limits) {
            return Some(stop);
        }
        if child.resident_bytes().is_some_and(|bytes| bytes > limits.memory) {
            return Some(out_of_memory(&phase));
        }
        is_cancelled(limits.deadline).then_some(Stop(Status::Cancelled, None))
    });
    let status = match ending.map_err(failed)? {
        Ok(status) => status,
        Err(stop) => return Ok(Err(stop)),
    };
    Ok(match read_reply(folder) {
        Some(reply) => Ok(Answer { reply, records: Records::read(folder) }),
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
    let (allowance, status) = match phase.first() {
        None => (START_ALLOWANCE, Status::SetupLimit),
        Some(&protocol::PHASE_DROP) => (limits.call, Status::DropLimit),
        Some(_) => (limits.setup, Status::SetupLimit),
    };
    let message =
        || format!("it passed its allowance of {}", text::nanos(allowance.as_nanos() as f64));
    (elapsed > allowance).then(|| Stop(status, Some(message())))
}

fn out_of_memory(phase: &[u8]) -> Stop {
    match is_call(phase) {
        true => Stop(Status::MemoryLimit, None),
        false => Stop(Status::SetupLimit, Some("it passed the memory limit".to_owned())),
    }
}

/// Names the ending of a process that left no reply.
pub fn death(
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
        Some(EXIT_HIT_LIMIT) if request.hit_limit != 0 => Stop(Status::KilledAtCap, None),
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
