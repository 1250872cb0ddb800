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
    /// and a [`BLOCK`] for each block, whose value is 1 if it ends in a plain jump.
    pub flow: extern "C" fn() -> Records,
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
/// Ends the records of one call.
pub const END: u64 = 9 << 56;

/// How many sites can be watched, and how many samples one call gives.
pub const MOST_WATCHED: usize = 1 << 12;
pub const MOST_SAMPLES: usize = 1000;

/// The memory routines move about one vector register in the time of a basic block.
pub const BYTES_PER_HIT: u64 = 32;

/// The call passed the hit limit.
pub const EXIT_HIT_LIMIT: i32 = 75;
