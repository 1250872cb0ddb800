//! The loop around a workload. All of it but the call itself is here, compiled once, so that
//! each further ladder adds little to a build.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::digest::{Digest, Nature};
use crate::protocol::{self, Reply, Request};
use crate::stopwatch::Stopwatch;

/// A round quicker than this does not announce its phases, because the system calls would
/// disturb a tiny call. The cap is far longer, so the tool still sees a round that hangs.
const ANNOUNCE_FROM: Duration = Duration::from_micros(200);

/// Takes a context, and a run of bytes to append to it.
pub type Sink = unsafe extern "C" fn(*mut Vec<u8>, *const u8, usize);

/// The entry points of the counter, which is linked into the counted harness alone.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Counter {
    pub configure: unsafe extern "C" fn(u64, *const u64, usize, u64),
    pub start: extern "C" fn(),
    pub stop: extern "C" fn(&mut [u64; 4]),
    pub write_counts: unsafe extern "C" fn(Sink, *mut Vec<u8>),
    pub write_flow: unsafe extern "C" fn(Sink, *mut Vec<u8>),
}

impl Counter {
    /// Steps since the start and before it; peak heap bytes since the start and before it.
    #[inline(always)]
    pub(crate) fn stop(self) -> [u64; 4] {
        let mut totals = [0; 4];
        (self.stop)(&mut totals);
        totals
    }
}

pub struct Driver {
    request: Request,
    counter: Option<Counter>,
    folder: PathBuf,
    stopwatch: Stopwatch,
    reply: Reply,
    phase_file: File,
    phase_serial: u64,
    announced: Instant,
    announcing: bool,
    resident_at_start: Option<u64>,
    clock_cost: Duration,
    began: Instant,
    first_round: Option<Instant>,
    round: Instant,
    call: Instant,
}

impl Driver {
    pub(crate) fn new(request: Request, folder: &Path, counter: Option<Counter>) -> Self {
        if let Some(counter) = counter {
            let watch = &request.watch;
            // SAFETY: the pointer and length are those of a live slice.
            unsafe {
                (counter.configure)(request.step_limit, watch.as_ptr(), watch.len(), request.stride)
            }
        }
        let resident_at_start = resident_peak();
        let clock_cost = (0..32).map(|_| Instant::now().elapsed()).min().unwrap_or_default();
        let now = Instant::now();
        let mut driver = Self {
            stopwatch: Stopwatch::new(&request),
            request,
            counter,
            folder: folder.to_owned(),
            reply: Reply::default(),
            phase_file: or_quit(File::create(folder.join(protocol::PHASE_FILE))),
            phase_serial: 0,
            announced: now,
            announcing: true,
            resident_at_start,
            clock_cost,
            began: now,
            first_round: None,
            round: now,
            call: now,
        };
        driver.announce(protocol::PHASE_SETUP);
        driver
    }

    /// The value of a size variable.
    pub fn size(&self, index: usize) -> usize {
        self.request.sizes[index] as usize
    }

    /// Whether to run another round: a `setup-each`, if any, then a batch of calls.
    pub fn next_round(&mut self) -> bool {
        let now = Instant::now();
        let first = *self.first_round.get_or_insert(now);
        self.announcing = self.stopwatch.calls < 2 || now - self.round > ANNOUNCE_FROM;
        self.round = now;
        if !self.announcing && now - self.announced > ANNOUNCE_FROM {
            self.announce(protocol::PHASE_CALL);
        }
        !self.reply.check_failed && self.stopwatch.wants_more(nanos(now - first))
    }

    /// Starts measuring, and says how many calls to make.
    #[inline(never)]
    pub fn start(&mut self) -> u64 {
        if self.stopwatch.calls == 0 {
            self.reply.setup_nanos = nanos(self.began.elapsed());
        }
        if self.announcing {
            self.announce(protocol::PHASE_CALL);
        }
        self.reply.in_call = true;
        self.call = Instant::now();
        if let Some(counter) = self.counter {
            (counter.start)();
        }
        self.stopwatch.batch
    }

    /// Stops measuring, and says whether the last result should be inspected. Calls
    /// `may_batch` if nothing needs building or dropping between them.
    #[inline(never)]
    pub fn stop(&mut self, may_batch: bool) -> bool {
        if let Some(counter) = self.counter {
            let [steps, setup_steps, peak_heap_bytes, setup_heap_bytes] = counter.stop();
            if self.reply.steps.is_empty() {
                self.reply.setup_steps = setup_steps;
                self.reply.setup_heap_bytes = setup_heap_bytes;
            }
            self.reply.steps.push(steps);
            self.reply.peak_heap_bytes = peak_heap_bytes;
        }
        let elapsed = self.call.elapsed().saturating_sub(self.clock_cost);
        if self.announcing {
            self.announce(protocol::PHASE_SETUP);
        }
        self.reply.in_call = false;
        let inspect = self.stopwatch.calls < self.request.digests.max(1);
        self.stopwatch.record(nanos(elapsed), may_batch && !inspect);
        inspect
    }

    /// Takes what can be learnt from a result. The digest can cost more than the call did, so
    /// it is made only on request.
    pub fn inspect(&mut self, check: bool, nature: Nature, digest: &dyn Fn() -> Digest) {
        self.reply.check_failed |= !check;
        self.reply.returned_err |= nature == Nature::Err;
        self.reply.returned_lazy |= nature == Nature::Lazy;
        if self.request.digests == 0 && check {
            return;
        }
        match digest() {
            Digest::Opaque(reason) => self.reply.opaque = Some(reason.to_owned()),
            Digest::Value { hash, preview, hashed_type } => {
                if self.reply.digests.is_empty() {
                    self.reply.preview = preview;
                }
                self.reply.digests.push(hash);
                self.reply.hashed_type = hashed_type.map(str::to_owned);
            }
        }
    }

    /// Ends the rung because the size does not fit the function's parameter.
    pub fn out_of_range(&mut self, type_name: &str) {
        self.reply.out_of_range = Some(type_name.to_owned());
    }

    fn announce(&mut self, phase: u8) {
        self.phase_serial += 1;
        let mut record = [phase; 9];
        record[1..].copy_from_slice(&self.phase_serial.to_ne_bytes());
        or_quit(self.phase_file.rewind().and_then(|()| self.phase_file.write_all(&record)));
        self.announced = Instant::now();
    }

    pub(crate) fn finish(mut self, panic: Option<String>) -> Reply {
        self.announce(protocol::PHASE_SETUP);
        // Each announcement was one write; any more were the workload's.
        let wrote = own_figure("io", "syscw:").is_some_and(|writes| writes > self.phase_serial);
        if let Some(counter) = self.counter {
            if self.reply.in_call {
                counter.stop();
            }
            save(counter.write_counts, &self.folder.join(protocol::WORDS_FILE));
        }
        let resident = resident_peak().zip(self.resident_at_start);
        Reply {
            panic,
            wrote,
            calls: self.stopwatch.calls,
            samples: self.stopwatch.samples(),
            resident_bytes: resident.map(|(peak, start)| peak.saturating_sub(start)),
            ..self.reply
        }
    }
}

/// Saves what one of the counter's `write_` functions produces.
pub(crate) fn save(write: unsafe extern "C" fn(Sink, *mut Vec<u8>), path: &Path) {
    unsafe extern "C" fn append(all: *mut Vec<u8>, start: *const u8, length: usize) {
        // SAFETY: the counter passes back the vector below, and a run of its own bytes.
        unsafe { (*all).extend_from_slice(std::slice::from_raw_parts(start, length)) }
    }
    let mut bytes = Vec::new();
    // SAFETY: `append` is given the kind of context that it expects.
    unsafe { write(append, &mut bytes) };
    or_quit(fs::write(path, bytes));
}

/// A full disk is not the workload's fault, so it must not look like a panic.
pub(crate) fn or_quit<T>(result: io::Result<T>) -> T {
    result.unwrap_or_else(|error| {
        eprintln!("{error}");
        std::process::exit(protocol::EXIT_CANNOT_WRITE)
    })
}

fn nanos(duration: Duration) -> u64 {
    duration.as_nanos() as u64
}

fn resident_peak() -> Option<u64> {
    Some(own_figure("status", "VmHWM:")? * 1024)
}

/// A number that Linux keeps about this process.
fn own_figure(file: &str, label: &str) -> Option<u64> {
    let text = fs::read_to_string(Path::new("/proc/self").join(file)).ok()?;
    text.split(label).nth(1)?.split_whitespace().next()?.parse().ok()
}
