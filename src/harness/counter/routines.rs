//! Bytes moved or compared by the C memory routines, charged to the place that called them.

use crate::blocks::charge;
use crate::constants;
use crate::interface::BYTES_PER_HIT;
use crate::os::with_caller;

with_caller! {
    __wrap_memcpy => copy,
    __wrap_memmove => copy,
    __wrap_memset => fill,
    __wrap_memcmp => compare,
    __wrap_bcmp => compare,
    __wrap_memchr => find,
    __wrap_strlen => length,
}

#[cfg(target_os = "linux")]
with_caller! {
    __wrap_memrchr => find_last,
}

#[cfg(target_os = "macos")]
with_caller! {
    __wrap_bzero => clear,
    __wrap___bzero => clear,
}

unsafe extern "C" {
    fn __real_memmove(to: *mut u8, from: *const u8, length: usize) -> *mut u8;
    fn __real_memset(to: *mut u8, byte: i32, length: usize) -> *mut u8;
    fn __real_memcmp(a: *const u8, b: *const u8, length: usize) -> i32;
    fn __real_memchr(start: *const u8, byte: i32, length: usize) -> *const u8;
    #[cfg(target_os = "linux")]
    fn __real_memrchr(start: *const u8, byte: i32, length: usize) -> *const u8;
    fn __real_strlen(start: *const u8) -> usize;
}

// SAFETY, for all that follow: each passes its caller's arguments, and so its caller's promises,
// to the routine that it stands in for.

unsafe extern "C" fn copy(to: *mut u8, from: *const u8, length: usize, caller: usize) -> *mut u8 {
    charge(caller, length);
    unsafe { __real_memmove(to, from, length) }
}

unsafe extern "C" fn fill(to: *mut u8, byte: i32, length: usize, caller: usize) -> *mut u8 {
    charge(caller, length);
    unsafe { __real_memset(to, byte, length) }
}

#[cfg(target_os = "macos")]
unsafe extern "C" fn clear(to: *mut u8, length: usize, _: usize, caller: usize) {
    unsafe { fill(to, 0, length, caller) };
}

/// Compares in pieces of doubling length, so that only the bytes up to the first difference,
/// within a factor of two, are charged.
unsafe extern "C" fn compare(a: *const u8, b: *const u8, length: usize, caller: usize) -> i32 {
    [a, b].into_iter().for_each(|side| unsafe { constants::compared(side, length) });
    let (mut done, mut order) = (0, 0);
    while order == 0 && done < length {
        let piece = done.max(BYTES_PER_HIT as usize).min(length - done);
        order = unsafe { __real_memcmp(a.add(done), b.add(done), piece) };
        done += piece;
    }
    charge(caller, done);
    order
}

unsafe extern "C" fn find(start: *const u8, byte: i32, length: usize, caller: usize) -> *const u8 {
    let found = unsafe { __real_memchr(start, byte, length) };
    charge(caller, if found.is_null() { length } else { found as usize - start as usize });
    found
}

#[cfg(target_os = "linux")]
unsafe extern "C" fn find_last(
    start: *const u8,
    byte: i32,
    length: usize,
    caller: usize,
) -> *const u8 {
    let found = unsafe { __real_memrchr(start, byte, length) };
    charge(caller, length - (found as usize).saturating_sub(start as usize));
    found
}

unsafe extern "C" fn length(start: *const u8, _: usize, _: usize, caller: usize) -> usize {
    let length = unsafe { __real_strlen(start) };
    charge(caller, length);
    length
}
