//! A fixed stream in place of the system's randomness, so that `HashMap`'s seed, and with it every
//! count, is the same in each process.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::slots::scramble;

static DRAWN: AtomicU64 = AtomicU64::new(0);

// SAFETY, for all that follow: the caller gives a buffer of this length.

/// On Linux this stands in for the C library's function, also for those who look it up by name.
#[cfg_attr(target_os = "linux", unsafe(no_mangle))]
pub unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, _flags: u32) -> isize {
    let first = DRAWN.fetch_add(length as u64, Relaxed);
    for i in 0..length {
        unsafe { buffer.add(i).write((scramble(first + i as u64) >> 32) as u8) };
    }
    length as isize
}

#[cfg(target_os = "macos")]
crate::os::with_caller! {
    __wrap_CCRandomGenerateBytes => fill,
    __wrap_getentropy => fill,
}

#[cfg(target_os = "macos")]
unsafe extern "C" fn fill(buffer: *mut u8, length: usize) -> i32 {
    unsafe { getrandom(buffer, length, 0) };
    0
}

#[cfg(windows)]
crate::os::imports! {
    __imp___wrap_ProcessPrng => fn fill(buffer: *mut u8, length: usize) -> i32 {
        unsafe { getrandom(buffer, length, 0) };
        1
    }
}
