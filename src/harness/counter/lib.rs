//! The counter: the callbacks that LLVM's instrumentation calls, and stand-ins for C functions.
//! The program's calls of `f` go to `__wrap_f`, which knows the original as `__real_f`.
//!
//! It is compiled apart, to an object file, so that it is neither instrumented nor optimised
//! away. That leaves it with no `std` to link against: nothing here may allocate or panic.
//! Nearly all of the project's `unsafe` is in this folder.

#![cfg(any(
    all(
        any(target_os = "linux", target_os = "macos"),
        any(target_arch = "x86_64", target_arch = "aarch64")
    ),
    all(target_env = "msvc", target_arch = "x86_64")
))]
#![no_builtins]
// Their advice needs a newer Rust than the oldest that must compile this.
#![allow(clippy::manual_is_multiple_of)]

mod allocators;
mod blocks;
mod comparisons;
mod constants;
mod flow;
mod heap;
pub mod interface;
#[cfg(unix)]
mod kernel;
mod os;
mod probe;
mod random;
mod records;
mod routines;
mod slots;
mod stacks;
mod tables;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use interface::{Accounts, Counter, Orders, Prober, Reading, Records};

/// Set from `start` to `stop`.
static IN_CALL: AtomicBool = AtomicBool::new(false);

#[unsafe(no_mangle)]
pub static CARGO_LADDER_COUNTER: Counter = Counter {
    configure,
    lap,
    start,
    stop,
    flow,
    accounts: Accounts { delegate: heap::delegate, enter: heap::enter_own, leave: heap::leave_own },
    prober: Prober {
        begin: probe::begin,
        start: probe::start,
        stop: probe::stop,
        set_paused: tables::set_paused,
        note: records::push_bytes,
        end: probe::end,
        take_records: probe::take_records,
    },
};

unsafe extern "C" fn configure(orders: Orders, watched: *const u64, length: usize) {
    blocks::set_limit(orders.hit_limit);
    comparisons::configure(orders.traces_comparisons);
    heap::configure(orders.traces_heap);
    // SAFETY: the caller passes a slice, which is not used after this returns.
    stacks::configure(unsafe { std::slice::from_raw_parts(watched, length) }, orders.stride);
}

extern "C" fn lap() -> u64 {
    blocks::start()
}

extern "C" fn start() -> u64 {
    records::clear();
    blocks::start();
    flow::start();
    comparisons::start();
    let earlier_peak = heap::start();
    stacks::start();
    IN_CALL.store(true, Relaxed);
    earlier_peak
}

extern "C" fn stop() -> Reading {
    IN_CALL.store(false, Relaxed);
    stacks::stop();
    comparisons::stop();
    flow::stop();
    let (hits, peak_heap_bytes) = (blocks::drain(records::push), heap::stop());
    records::push(interface::END, 0);
    Reading { hits, peak_heap_bytes, threaded: tables::is_threaded(), records: records::all() }
}

extern "C" fn flow() -> Records {
    records::clear();
    flow::write_static();
    records::all()
}
