//! How close each integer comparison came to going the other way. A gap that closes as the size
//! rises gives away a limit long before the program reaches it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};

use crate::interface::GAP;
use crate::os::{in_executable, with_caller};
use crate::slots::Slots;
use crate::slots::filled;
use crate::{constants, records};

/// How many comparisons are remembered.
const PLACES: usize = 1 << 15;

/// The gap of a comparison that has not run, and of one that found its sides equal or crossed.
const NOT_RUN: i64 = 0;
const CLOSED: i64 = i64::MIN;

static IS_WANTED: AtomicBool = AtomicBool::new(false);
/// Whether comparisons are heard at all: for their gaps, or for their constants.
static IS_LISTENING: AtomicBool = AtomicBool::new(false);
static COMPARISONS: Slots<PLACES> = Slots::new();
static GAPS: [AtomicI64; PLACES] = filled!(AtomicI64::new(NOT_RUN); PLACES);

with_caller! {
    if IS_LISTENING:
    __sanitizer_cov_trace_cmp2 => narrow,
    __sanitizer_cov_trace_cmp4 => narrow,
    __sanitizer_cov_trace_cmp8 => wide,
    __sanitizer_cov_trace_const_cmp2 => constant_2,
    __sanitizer_cov_trace_const_cmp4 => constant_4,
    __sanitizer_cov_trace_const_cmp8 => constant_8,
}

// A byte cannot hold a limit that a ladder would miss.
#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_trace_cmp1() {}

extern "C" fn constant_2(constant: u16, other: u16, _: usize, caller: usize) {
    constants::integer(constant.into(), 2, caller);
    wide(constant.into(), other.into(), 0, caller);
}

extern "C" fn constant_4(constant: u32, other: u32, _: usize, caller: usize) {
    constants::integer(constant.into(), 4, caller);
    narrow(constant, other, 0, caller);
}

extern "C" fn constant_8(constant: u64, other: u64, _: usize, caller: usize) {
    constants::integer(constant, 8, caller);
    wide(constant, other, 0, caller);
}

extern "C" fn narrow(a: u32, b: u32, _: usize, caller: usize) {
    wide(a.into(), b.into(), 0, caller);
}

extern "C" fn wide(a: u64, b: u64, _: usize, caller: usize) {
    let number = in_executable(caller)
        .filter(|_| IS_WANTED.load(Relaxed))
        .and_then(|place| COMPARISONS.number(place));
    let Some(gap) = number.and_then(|number| GAPS.get(number)) else { return };
    let closest = match (gap.load(Relaxed), a.wrapping_sub(b) as i64) {
        (CLOSED, _) | (_, 0) => CLOSED,
        (NOT_RUN, now) => now,
        (before @ 1.., now @ 1..) => before.min(now),
        (before @ ..=-1, now @ ..=-1) => before.max(now),
        _ => CLOSED,
    };
    gap.store(closest, Relaxed);
}

pub fn configure(is_wanted: bool) {
    IS_WANTED.store(is_wanted, Relaxed);
}

pub fn set_listening(is_listening: bool) {
    IS_LISTENING.store(is_listening, Relaxed);
}

pub fn start() {
    set_listening(IS_WANTED.load(Relaxed));
}

pub fn stop() {
    if IS_LISTENING.swap(false, Relaxed) {
        for (place, gap) in COMPARISONS.with(&GAPS) {
            match gap.swap(NOT_RUN, Relaxed) {
                NOT_RUN | CLOSED => {}
                gap => records::push(GAP | place, gap.unsigned_abs()),
            }
        }
    }
}
