//! A lane: one long-lived harness process that answers probes, and is replaced when it dies.

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::child::{self, Stop};
use super::runner::Runner;
use crate::evidence::probe::{Ending, Probe, Probed};
use crate::harness::protocol::{self, Request};
use crate::harness::{START_ALLOWANCE, probed};
use crate::process::{self, Group, Tail};
use crate::report::Status;
use crate::support::error::{Error, Result};

/// A program's main thread has about this much, and unoptimised frames are twice as large.
const STACK_BYTES: u64 = 16 << 20;

/// Limits on hits end any busy loop, so only a call that waits takes this long.
const PATIENCE: Duration = Duration::from_secs(4);

/// What a hit may take on a crowded machine.
const SLOWEST_HIT: Duration = Duration::from_nanos(40);

const LOOK_EVERY: Duration = Duration::from_millis(20);

/// In hits: what it costs to start a process, and to wait in vain for one.
const START_COST: u64 = 1 << 19;
const PATIENCE_COST: u64 = 1 << 29;

/// Runs probes, a batch at a time, so that several of these can be at work at once.
pub trait Prober {
    fn send(&mut self, probes: Vec<Probe>) -> Result<()>;
    /// One answer for each probe that was sent; fewer only after an interrupt.
    fn receive(&mut self) -> Result<Vec<Probed>>;
    /// Makes the next probe run in a new process, free of what earlier ones left behind.
    fn renew(&mut self);
}

pub struct Lane<'a> {
    runner: Runner<'a>,
    max_memory: u64,
    server: Option<Server>,
    waiting: VecDeque<Probe>,
    /// Hits that no probe has been charged for yet.
    owed: u64,
}

struct Server {
    group: Group,
    questions: ChildStdin,
    answers: Receiver<Vec<u8>>,
    stderr: Tail,
    has_answered: bool,
    folder: tempfile::TempDir,
}

impl<'a> Lane<'a> {
    pub fn new(runner: Runner<'a>, max_memory: u64) -> Self {
        Self { runner, max_memory, server: None, waiting: VecDeque::new(), owed: 0 }
    }

    fn start(&mut self) -> Result<Server> {
        let Runner { built, shadow, .. } = self.runner;
        let failed = |cause| Error::new(format!("cannot run the harness: {cause}"));
        let counted = built.harness.counted.as_ref();
        let counted = counted.ok_or_else(|| Error::new("a hunt needs step counts"))?;
        let (folder, stderr) = (shadow.exchange_folder()?, Tail::default());
        child::write_request(folder.path(), &Request { probes: true, ..self.runner.request(0) })?;
        let mut command = self.runner.command(&counted.executable, STACK_BYTES);
        command.arg(folder.path());
        let (group, questions, answers) =
            Group::converse(&mut command, stderr.clone().drain()).map_err(failed)?;
        self.owed += START_COST;
        let answers = listen(answers).map_err(failed)?;
        Ok(Server { group, questions, answers, stderr, has_answered: false, folder })
    }

    /// Asks for the first `count` of the waiting probes.
    fn ask(&mut self, count: usize) -> Result<()> {
        let mut message = vec![0; size_of::<u64>()];
        for Probe { orders, inputs, sizes } in self.waiting.iter().take(count) {
            let lengths = inputs.each_ref().map(|input| input.len() as u64);
            let words = orders.to_words().into_iter().chain(*sizes).chain(lengths);
            words.for_each(|word| message.extend(word.to_ne_bytes()));
            inputs.iter().for_each(|input| message.extend(input));
        }
        let length = (message.len() - size_of::<u64>()) as u64;
        message[..size_of::<u64>()].copy_from_slice(&length.to_ne_bytes());
        let mut server = self.server.take().map_or_else(|| self.start(), Ok)?;
        // If the process is gone, waiting for its answer finds out why.
        let _ = server.questions.write_all(&message);
        self.server = Some(server);
        Ok(())
    }

    /// The answers to `count` probes. They end early where one has ended the process.
    fn hear(&mut self, count: usize) -> Result<Result<Vec<Probed>, Stop>> {
        let Some(mut server) = self.server.take() else { return Ok(Ok(Vec::new())) };
        let hits = self.waiting.iter().take(count).map(|probe| probe.orders.hit_limit).max();
        let allowance = if server.has_answered { PATIENCE } else { START_ALLOWANCE / 4 };
        let allowance = allowance + SLOWEST_HIT * hits.unwrap_or(0).try_into().unwrap_or(u32::MAX);
        let started = Instant::now();
        let answers = loop {
            match server.answers.recv_timeout(LOOK_EVERY) {
                Ok(records) => break probed(&records, &|panic| self.runner.with_real_place(panic)),
                Err(RecvTimeoutError::Disconnected) => return self.autopsy(server).map(Err),
                _ if process::signal().is_some() => return Ok(Err(Stop(Status::Cancelled, None))),
                _ if server.group.resident_bytes() > Some(self.max_memory) => {
                    return Ok(Err(Stop(Status::MemoryLimit, None)));
                }
                _ if started.elapsed() > allowance => {
                    self.owed += PATIENCE_COST;
                    return Ok(Err(Stop(Status::KilledAtCap, Some("it waits without end".into()))));
                }
                _ => {}
            }
        };
        let has_ended =
            answers.iter().zip(&self.waiting).any(|(probed, probe)| match probed.ending {
                Ending::Returned => false,
                Ending::Overrun(_) => true,
                Ending::Crashed(..) => probe.orders.ends_at_panic,
            });
        server.has_answered = true;
        self.server = Some(server).filter(|_| !has_ended);
        Ok(Ok(answers))
    }

    fn autopsy(&self, server: Server) -> Result<Stop> {
        let started = Instant::now();
        let ending = server.group.wait(|_| (started.elapsed() > PATIENCE).then_some(()));
        let Ok(Ok(status)) = ending else { return Ok(Stop(Status::Crashed, None)) };
        let stderr = self.runner.shadow.real_paths(&server.stderr.text());
        let phase = [protocol::PHASE_CALL];
        child::death(status, &stderr, &phase, &Request::default(), server.folder.path())
    }
}

/// Passes each message on as it comes, so that waiting for one can time out.
fn listen(mut answers: ChildStdout) -> std::io::Result<Receiver<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    let mut forward = move || {
        let (mut length, mut message) = ([0; size_of::<u64>()], Vec::new());
        answers.read_exact(&mut length).ok()?;
        let length = u64::from_ne_bytes(length);
        let read = answers.by_ref().take(length).read_to_end(&mut message).ok()?;
        (read as u64 == length).then(|| sender.send(message).ok())?
    };
    thread::Builder::new().spawn(move || while forward().is_some() {})?;
    Ok(receiver)
}

impl Prober for Lane<'_> {
    fn send(&mut self, probes: Vec<Probe>) -> Result<()> {
        self.waiting = probes.into();
        if self.waiting.is_empty() { Ok(()) } else { self.ask(self.waiting.len()) }
    }

    fn receive(&mut self) -> Result<Vec<Probed>> {
        let (mut all, mut count) = (Vec::new(), self.waiting.len());
        while !self.waiting.is_empty() {
            let answers = match self.hear(count)? {
                Err(Stop(Status::Cancelled, _)) => break,
                Ok(answers) if !answers.is_empty() => answers,
                // A batch that kills its process says nothing, so its probes are tried one by one.
                _ if count > 1 => {
                    count = 1;
                    Vec::new()
                }
                unanswered => {
                    let Stop(status, message) =
                        unanswered.err().unwrap_or(Stop(Status::Crashed, None));
                    let ending = Ending::Crashed(status, message.unwrap_or_default());
                    vec![Probed { ending, ..Probed::default() }]
                }
            };
            self.waiting.drain(..answers.len().min(self.waiting.len()));
            all.extend(answers);
            count = count.min(self.waiting.len());
            if count > 0 {
                self.ask(count)?;
            }
        }
        self.waiting.clear();
        if let Some(first) = all.first_mut() {
            first.hits += std::mem::take(&mut self.owed);
        }
        Ok(all)
    }

    fn renew(&mut self) {
        self.server = None;
    }
}
