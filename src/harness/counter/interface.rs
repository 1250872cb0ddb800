//! How the counter is driven, and what it answers. This file is compiled into the counter, the
//! runtime and the tool, so that the three cannot disagree.
//!
//! The counter writes *records* of two words, a key and a value. A key's top byte is its kind, and
//! the rest is usually an address in the executable.
//!
//! It counts *hits*: each run of a basic block, and each [`BYTES_PER_HIT`] that go through a C
//! routine. The tool weighs them into steps.

/// The counter's entry points. They may be called any number of times, from one thread.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Counter {
    /// Takes orders for the calls that follow. The pointer and length are those of the sites on
    /// which to sample the stack, in rising order; they are copied.
    pub configure: unsafe extern "C" fn(Orders, *const u64, usize),
    /// The hits since the last `lap`, `start` or `stop`.
    pub lap: extern "C" fn() -> u64,
    /// Begins a call, and returns the highest that the heap has stood before it.
    pub start: extern "C" fn() -> u64,
    /// Ends the call. It takes time in proportion to the blocks that ran.
    pub stop: extern "C" fn() -> Reading,
    /// An [`EDGE`] from each block to its successors, and to the functions that it calls by name;
    /// and a [`BLOCK`] for each block, with the number of its successors.
    pub flow: extern "C" fn() -> Records,
    pub accounts: Accounts,
    pub prober: Prober,
}

/// The heap's accounts, for a program that has its own global allocator.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Accounts {
    /// Says whether this thread is inside that allocator, and returns whether it was. What the
    /// allocator asks of the system is not entered a second time.
    pub delegate: extern "C" fn(bool) -> bool,
    /// Enters a block of this size, and returns its tag.
    pub enter: extern "C" fn(usize) -> u64,
    pub leave: extern "C" fn(u64),
}

/// Each block is this much longer than was asked for, to hold its tag.
pub const TAG_BYTES: usize = 8;

/// The entry points for a hunt. Each probe is `begin`, one or two calls, and `end`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Prober {
    /// The orders must stay in place until `end`. If a limit is passed, the function gets the records
    /// so far, and the process ends.
    pub begin: unsafe extern "C" fn(*const Probing, extern "C" fn(Records)),
    pub start: extern "C" fn(),
    /// Takes whether this was the larger size, and says whether any site could be a suspect.
    pub stop: extern "C" fn(bool) -> bool,
    /// Stops or resumes the counting of this thread.
    pub set_paused: extern "C" fn(bool),
    /// Adds bytes to the records, under a kind.
    pub note: unsafe extern "C" fn(u64, *const u8, usize),
    pub end: extern "C" fn(),
    /// The records of all probes since the last time.
    pub take_records: extern "C" fn() -> Records,
}

/// The orders for one probe. Counts are hits or, for a C routine, bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Probing {
    pub hit_limit: u64,
    pub heap_limit: u64,
    /// The pattern's. A feature is reported only if no shorter pattern had it.
    pub length: u64,
    /// The hits from which a site is [`PROPORTIONAL`].
    pub proportional: u64,
    /// A [`SUSPECT`] has at least this count, and more than `growth` times that at the smaller size.
    pub least_count: u64,
    pub growth: f64,
    pub traces_constants: bool,
    /// Whether the smaller size is run first, or only if the larger could have a suspect.
    pub runs_both: bool,
    /// Whether a panic ends the process.
    pub ends_at_panic: bool,
}

impl Probing {
    pub fn to_words(self) -> [u64; 9] {
        let Self { hit_limit, heap_limit, length, proportional, least_count, growth, .. } = self;
        let [a, b, c] = [self.traces_constants, self.runs_both, self.ends_at_panic].map(u64::from);
        [hit_limit, heap_limit, length, proportional, least_count, growth.to_bits(), a, b, c]
    }

    pub fn from_words(words: [u64; 9]) -> Self {
        let [hit_limit, heap_limit, length, proportional, least_count, growth, a, b, c] = words;
        Self {
            hit_limit,
            heap_limit,
            length,
            proportional,
            least_count,
            growth: f64::from_bits(growth),
            traces_constants: a != 0,
            runs_both: b != 0,
            ends_at_panic: c != 0,
        }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Orders {
    /// The hits after which a call ends the process; 0 for no limit.
    pub hit_limit: u64,
    /// How much work the watched sites do between two samples.
    pub stride: u64,
    /// Whether to write [`GAP`] records.
    pub traces_comparisons: bool,
    /// Whether to write [`HEAP`] records.
    pub traces_heap: bool,
}

#[repr(C)]
pub struct Reading {
    pub hits: u64,
    /// Above the level at the start.
    pub peak_heap_bytes: u64,
    /// Whether the process has ever run code on a second thread.
    pub threaded: bool,
    pub records: Records,
}

/// Memory of the counter's, which stays as it is until the next `start` or `flow`.
#[repr(C)]
pub struct Records {
    pub start: *const u8,
    pub bytes: usize,
}

pub const KIND: u64 = 0xFF << 56;

/// A basic block, and how often it ran. Each thread writes its own record.
pub const BLOCK: u64 = 0;
/// A place that calls a C routine, and how often it did.
pub const CALLS: u64 = 1 << 56;
/// The same place, and the bytes that those calls moved or compared, in hits.
pub const BYTES: u64 = 2 << 56;
/// A place that allocates, and the most bytes that it held. Watched with no address, it stands for
/// the whole heap.
pub const HEAP: u64 = 3 << 56;
/// Only watched, never written: wallclock time, in microseconds.
pub const CLOCK: u64 = 4 << 56;
/// An address in a block, and a block to which control passes from there.
pub const EDGE: u64 = 5 << 56;
/// A comparison that always came out the same way, and the closest that its two sides came.
pub const GAP: u64 = 6 << 56;
/// Begins a stack sample, and holds the watched site.
pub const SAMPLE: u64 = 7 << 56;
/// A return address of the latest sample, innermost first.
pub const FRAME: u64 = 8 << 56;
/// Ends the records of one call, or those of one probe with its hits.
pub const END: u64 = 9 << 56;
/// In a probe: a constant that was compared, with its width in the key.
pub const INTEGER: u64 = 10 << 56;
/// In a probe: constant bytes that were compared, and a panic's message. The value is their length,
/// and they fill the records that follow.
pub const WORDS: u64 = 11 << 56;
pub const PANIC: u64 = 12 << 56;
/// In a probe: it passed the limit on hits (0), or on the heap (1).
pub const OVERRUN: u64 = 13 << 56;

/// In a probe, a site's value is its hits, and below those its class. [`HEAP`] comes twice, with the
/// peak at each size.
pub const CLASS_BITS: u64 = 2;
pub const REACHED: u64 = 0;
pub const PROPORTIONAL: u64 = 1;
pub const SUSPECT: u64 = 2;

/// How many sites can be watched, and how many samples one call gives.
pub const MOST_WATCHED: usize = 1 << 12;
pub const MOST_SAMPLES: usize = 1000;

/// The memory routines move about one vector register in the time of a basic block.
pub const BYTES_PER_HIT: u64 = 32;

/// The call passed the hit limit.
pub const EXIT_HIT_LIMIT: i32 = 75;
