//! The constants that a call compares its data with. They are the words of its input's language.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::interface::{INTEGER, WORDS};
use crate::os::{in_executable, with_caller};
use crate::slots::Slots;
use crate::slots::filled;
use crate::{comparisons, records, tables};

/// How many places are told apart. Each gives its constant once for each call.
const PLACES: usize = 1 << 14;

/// A `match` with more arms than this is a table, and longer bytes are data.
const MOST_ARMS: u64 = 64;
const MOST_BYTES: usize = 32;

static IS_TRACING: AtomicBool = AtomicBool::new(false);
static CALL: AtomicU64 = AtomicU64::new(0);
static SOURCES: Slots<PLACES> = Slots::new();
static LAST_CALL: [AtomicU64; PLACES] = filled!(AtomicU64::new(0); PLACES);

with_caller! {
    if IS_TRACING:
    __sanitizer_cov_trace_const_cmp1 => byte,
    __sanitizer_cov_trace_switch => arms,
}

pub fn set_tracing(is_tracing: bool) {
    if is_tracing || IS_TRACING.load(Relaxed) {
        CALL.fetch_add(1, Relaxed);
        IS_TRACING.store(is_tracing, Relaxed);
        comparisons::set_listening(is_tracing);
    }
}

/// Whether constants are wanted, and this call has not yet had the one at `address`.
fn is_first(address: usize) -> bool {
    let place =
        in_executable(address).filter(|_| IS_TRACING.load(Relaxed) && tables::own().is_some());
    let last = place.and_then(|place| LAST_CALL.get(SOURCES.number(place)?));
    last.is_some_and(|last| last.swap(CALL.load(Relaxed), Relaxed) != CALL.load(Relaxed))
}

pub fn integer(value: u64, width: u64, caller: usize) {
    if is_first(caller) {
        records::push(INTEGER | width, value);
    }
}

extern "C" fn byte(constant: u8, _: u8, _: usize, caller: usize) {
    integer(constant.into(), 1, caller);
}

/// LLVM's table holds the number of arms, their width in bits, and then their values.
unsafe extern "C" fn arms(_: u64, table: *const u64, _: usize, caller: usize) {
    // SAFETY: as above.
    let word = |index: u64| unsafe { table.add(index as usize).read() };
    if is_first(caller) {
        (0..word(0).min(MOST_ARMS))
            .for_each(|arm| records::push(INTEGER | (word(1) / 8), word(2 + arm)));
    }
}

/// Notes one side of a `memcmp`, if it is a constant of the executable.
///
/// # Safety
/// `length` bytes must be readable from `start`.
#[inline]
pub unsafe fn compared(start: *const u8, length: usize) {
    if length <= MOST_BYTES && IS_TRACING.load(Relaxed) && is_first(start as usize) {
        unsafe { records::push_bytes(WORDS, start, length) };
    }
}
