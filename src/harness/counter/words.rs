//! The vocabulary of the counter's output. This module is compiled into the tool as well.
//!
//! Counts are written as: whether there were threads; pairs of a site and its steps, up to an
//! [`END`]; then stack samples, each the watched site and return addresses up to an [`END`].
//! The flow is written as pairs of sites: from, to.
//!
//! A site is an offset into the executable: that of a basic block, or of a call to a memory
//! routine with one of the flags below.

pub const END: u64 = u64::MAX;

/// The site stands for the number of calls made from this place.
pub const CALLS: u64 = 1 << 62;
/// The site stands for the bytes that those calls moved or compared, in steps.
pub const BYTES: u64 = 1 << 61;

/// Watched like a site: growth of the peak heap, in bytes.
pub const HEAP: u64 = 1 << 60;
/// Watched like a site: wallclock time, in microseconds.
pub const CLOCK: u64 = 1 << 59;

/// The memory routines move about one vector register in the time of a basic block.
pub const BYTES_PER_STEP: u64 = 32;

/// The call passed the step limit.
pub const EXIT_STEP_LIMIT: i32 = 75;
