//! The loop around a workload. All of it but the call itself is here, compiled once, so that
//! each further ladder adds little to a build.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::digest::{Digest, Nature};
use crate::interface::{Counter, Orders, Prober, Records};
use crate::protocol::{self, Reply, Request};
use crate::stopwatch::Stopwatch;
use crate::system::{self, Waits};

/// A round quicker than this does not announce its phases, because the system calls would
/// disturb a tiny call. The cap is far longer, so the tool still sees a round that hangs.
const ANNOUNCE_FROM: Duration = Duration::from_micros(200);

pub struct Driver {
    request: Request,
    /// With the file for its records.
    counter: Option<(Counter, File)>,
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
    waits: Option<Waits>,
    /// When the first call's result was let go, until it has been dropped.
    dropping: Option<Instant>,
    probe: Option<ProbeCall>,
}

/// One call of a probe. It is only counted: nothing is timed, announced or inspected.
struct ProbeCall {
    prober: Prober,
    is_larger: bool,
    has_started: bool,
    is_under_way: bool,
    may_be_suspect: bool,
}

impl Driver {
    pub(crate) fn new(request: Request, folder: &Path, counter: Option<Counter>) -> Self {
        let counter = counter.map(|counter| {
            let Request { hit_limit, stride, traces_comparisons, traces_heap, .. } = request;
            let orders = Orders { hit_limit, stride, traces_comparisons, traces_heap };
            // SAFETY: the pointer and length are those of a live slice.
            unsafe { (counter.configure)(orders, request.watch.as_ptr(), request.watch.len()) };
            (counter, or_quit(File::create(folder.join(protocol::RECORDS_FILE))))
        });
        let resident_at_start = system::resident_peak();
        let clock_cost = (0..32).map(|_| Instant::now().elapsed()).min().unwrap_or_default();
        let now = Instant::now();
        let mut driver = Self {
            stopwatch: Stopwatch::new(&request),
            waits: Waits::open().filter(|_| request.discounts_waits),
            dropping: None,
            probe: None,
            request,
            counter,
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

    /// Makes the next climb one call of a probe.
    pub(crate) fn probe(&mut self, prober: Prober, size: u64, is_larger: bool) {
        self.request.sizes[0] = size;
        let (has_started, is_under_way, may_be_suspect) = (false, false, false);
        self.probe =
            Some(ProbeCall { prober, is_larger, has_started, is_under_way, may_be_suspect });
    }

    /// Stops a probe's call, and says whether it was under way.
    pub(crate) fn stop_probe(&mut self) -> bool {
        let Some(call) = self.probe.as_mut().filter(|call| call.is_under_way) else { return false };
        call.may_be_suspect = (call.prober.stop)(call.is_larger);
        std::mem::take(&mut call.is_under_way)
    }

    pub(crate) fn may_be_suspect(&self) -> bool {
        self.probe.as_ref().is_some_and(|call| call.may_be_suspect)
    }

    /// Whether to run another round: a `setup-each`, if any, then a batch of calls.
    pub fn next_round(&mut self) -> bool {
        if let Some(call) = &self.probe {
            return !call.has_started;
        }
        if let Some(since) = self.dropping.take() {
            self.reply.drop_nanos = nanos(since.elapsed());
            self.reply.drop_hits = self.lap();
        }
        let now = Instant::now();
        let first = *self.first_round.get_or_insert(now);
        self.announcing = self.stopwatch.calls < 2 || now - self.round > ANNOUNCE_FROM;
        self.round = now;
        let goes_on = !self.reply.check_failed && self.stopwatch.wants_more(nanos(now - first));
        if self.announcing || !goes_on {
            self.announce(protocol::PHASE_SETUP);
        } else if now - self.announced > ANNOUNCE_FROM {
            self.announce(protocol::PHASE_CALL);
        }
        goes_on
    }

    /// The hits since the counter was last read.
    fn lap(&self) -> u64 {
        self.counter.as_ref().map_or(0, |(counter, _)| (counter.lap)())
    }

    /// Starts measuring, and says how many calls to make.
    #[inline(never)]
    pub fn start(&mut self) -> u64 {
        if let Some(call) = &mut self.probe {
            (call.has_started, call.is_under_way) = (true, true);
            (call.prober.start)();
            return 1;
        }
        let is_first = self.stopwatch.calls == 0;
        if is_first {
            self.reply.setup_nanos = nanos(self.began.elapsed());
            self.reply.setup_hits = self.lap();
        }
        if self.announcing {
            self.announce(protocol::PHASE_CALL);
            self.waits.iter_mut().for_each(Waits::start);
        }
        self.reply.in_call = true;
        self.call = Instant::now();
        if let Some((counter, _)) = &self.counter {
            let earlier_peak = (counter.start)();
            if is_first {
                self.reply.setup_heap_bytes = earlier_peak;
            }
        }
        self.stopwatch.batch
    }

    /// Stops measuring, and says whether the last result should be inspected. Calls
    /// `may_batch` if nothing needs building or dropping between them.
    #[inline(never)]
    pub fn stop(&mut self, may_batch: bool) -> bool {
        if self.stop_probe() {
            return false;
        }
        let reading = self.counter.as_ref().map(|(counter, _)| (counter.stop)());
        let mut elapsed = self.call.elapsed().saturating_sub(self.clock_cost);
        let inspect = self.stopwatch.calls < self.request.digests.max(1);
        if self.announcing {
            elapsed = self.waits.as_mut().and_then(Waits::stop).map_or(elapsed, |t| t.min(elapsed));
            self.announce(if inspect { protocol::PHASE_SETUP } else { protocol::PHASE_DROP });
        }
        if let Some((reading, (_, file))) = reading.zip(self.counter.as_mut()) {
            // SAFETY: the records are the counter's latest.
            unsafe { save(reading.records, file) };
            self.reply.hits.push(reading.hits);
            self.reply.peak_heap_bytes.push(reading.peak_heap_bytes);
            self.reply.threaded = reading.threaded;
        }
        if self.stopwatch.calls == 0 {
            self.reply.first_nanos = nanos(elapsed);
        }
        self.reply.in_call = false;
        self.stopwatch.record(nanos(elapsed), may_batch && !inspect);
        inspect
    }

    /// Takes what can be learnt from a result. The digest can cost more than the call did, so
    /// it is made only on request.
    pub fn inspect(&mut self, check: bool, nature: Nature, digest: &dyn Fn() -> Digest) {
        self.reply.check_failed |= !check;
        self.reply.returned_err |= nature == Nature::Err;
        self.reply.returned_lazy |= nature == Nature::Lazy;
        if self.request.digests != 0 || !check {
            self.keep(digest());
        }
        self.announce(protocol::PHASE_DROP);
        if self.stopwatch.calls == 1 {
            self.lap();
            self.dropping = Some(Instant::now());
        }
    }

    fn keep(&mut self, digest: Digest) {
        match digest {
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
        if let Some((counter, _)) = self.counter.as_ref().filter(|_| self.reply.in_call) {
            (counter.stop)();
        }
        // Each announcement and each counted call made one write; any more were the workload's.
        let own_writes = self.phase_serial + self.reply.hits.len() as u64;
        let wrote = system::writes().is_some_and(|writes| writes > own_writes);
        let resident = system::resident_peak().zip(self.resident_at_start);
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

/// # Safety
/// The counter must not have been started, nor asked for the flow, since it gave the records.
pub(crate) unsafe fn save(records: Records, file: &mut File) {
    or_quit(file.write_all(unsafe { std::slice::from_raw_parts(records.start, records.bytes) }));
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
