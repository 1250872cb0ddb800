//! The counter: the callbacks that LLVM's instrumentation and the linker's `--wrap` call.
//!
//! It is compiled apart, to an object file, so that it is neither instrumented nor optimised
//! away. That leaves it with no `std` to link against: nothing here may allocate or panic.
//! Nearly all of the project's `unsafe` is in this folder.

#![cfg(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"))]
#![no_builtins]

mod blocks;
mod heap;
mod random;
mod routines;
mod stacks;
pub mod words;

use std::ffi::c_void;
use std::sync::atomic::AtomicU64;

/// Passes bytes to the runtime, along with the context that it gave.
#[derive(Clone, Copy)]
struct Output(Sink, *mut c_void);

type Sink = unsafe extern "C" fn(*mut c_void, *const u8, usize);

impl Output {
    fn word(self, word: u64) {
        // SAFETY: the sink reads the eight bytes before it returns.
        unsafe { (self.0)(self.1, (&raw const word).cast(), size_of::<u64>()) }
    }
}

/// Laid out as the runtime's `Counter`.
#[repr(C)]
pub struct Counter {
    configure: unsafe extern "C" fn(u64, *const u64, usize, u64),
    start: extern "C" fn(),
    stop: extern "C" fn(&mut [u64; 4]),
    write_counts: unsafe extern "C" fn(Sink, *mut c_void),
    write_flow: unsafe extern "C" fn(Sink, *mut c_void),
}

#[unsafe(no_mangle)]
pub static CARGO_LADDER_COUNTER: Counter =
    Counter { configure, start, stop, write_counts, write_flow };

unsafe extern "C" fn configure(step_limit: u64, watch: *const u64, length: usize, stride: u64) {
    blocks::set_limit(step_limit);
    // SAFETY: the runtime passes a live slice.
    stacks::configure(unsafe { std::slice::from_raw_parts(watch, length) }, stride);
}

extern "C" fn start() {
    blocks::start();
    heap::start();
    stacks::start();
}

extern "C" fn stop(totals: &mut [u64; 4]) {
    stacks::stop();
    let ((steps, setup_steps), (heap, setup_heap)) = (blocks::stop(), heap::stop());
    *totals = [steps, setup_steps, heap, setup_heap];
}

unsafe extern "C" fn write_counts(sink: Sink, context: *mut c_void) {
    blocks::write_counts(Output(sink, context));
    stacks::write(Output(sink, context));
}

unsafe extern "C" fn write_flow(sink: Sink, context: *mut c_void) {
    blocks::write_flow(Output(sink, context));
}

unsafe extern "C" {
    static __executable_start: u8;
    static _end: u8;
    fn mmap(at: usize, length: usize, access: i32, flags: i32, file: i32, offset: i64) -> isize;
    safe fn abort() -> !;
}

/// An address in the executable, which is linked to a fixed place; `None` for one elsewhere.
fn in_executable(address: usize) -> Option<u64> {
    let (start, end) = ((&raw const __executable_start).addr(), (&raw const _end).addr());
    (start..end).contains(&address).then_some(address as u64)
}

/// Zeroed words straight from the kernel, out of sight of the heap's accounts. They are never
/// given back.
fn zeroed(length: usize) -> &'static [AtomicU64] {
    const READ_WRITE: i32 = 3;
    const PRIVATE_ANONYMOUS: i32 = 0x22;
    // SAFETY: a new mapping of this length is zeroed, aligned and owned by no one else.
    unsafe {
        let at = mmap(0, length * size_of::<u64>(), READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
        if at == -1 {
            abort();
        }
        std::slice::from_raw_parts(at as *const AtomicU64, length)
    }
}
