//! Stand-ins for system calls. Bytes that pass through the kernel are hits, and its randomness
//! is a fixed stream, so that `HashMap`'s seed, and with it every count, is the same in each
//! process.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::blocks::charge;
use crate::os::{__real_syscall, SYS_COPY_FILE_RANGE, SYS_GETRANDOM};
use crate::slots::scramble;

static DRAWN: AtomicU64 = AtomicU64::new(0);

// SAFETY, for all that follow: each passes its caller's arguments, and so its caller's promises,
// to the call that it stands in for. None takes more than six, and all are words.

/// Functions that return how many bytes they moved. Each is one site, since its callers are in std.
macro_rules! transfers {
    ($($wrapper:ident $real:ident,)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $wrapper(a: i64, b: i64, c: i64, d: i64, e: i64, f: i64) -> i64 {
            unsafe extern "C" {
                fn $real(a: i64, b: i64, c: i64, d: i64, e: i64, f: i64) -> i64;
            }
            let moved = unsafe { $real(a, b, c, d, e, f) };
            charge($wrapper as *const () as usize, moved.max(0) as usize);
            moved
        }
    )*};
}

transfers! {
    __wrap_read __real_read,
    __wrap_write __real_write,
    __wrap_pread __real_pread,
    __wrap_pwrite __real_pwrite,
    __wrap_pread64 __real_pread64,
    __wrap_pwrite64 __real_pwrite64,
    __wrap_readv __real_readv,
    __wrap_writev __real_writev,
    __wrap_preadv __real_preadv,
    __wrap_pwritev __real_pwritev,
    __wrap_recv __real_recv,
    __wrap_send __real_send,
    __wrap_recvfrom __real_recvfrom,
    __wrap_sendto __real_sendto,
    __wrap_recvmsg __real_recvmsg,
    __wrap_sendmsg __real_sendmsg,
    __wrap_sendfile64 __real_sendfile64,
    __wrap_splice __real_splice,
}

/// Older C libraries lack the function, so this makes the system call itself.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_copy_file_range(a: i64, b: i64, c: i64, d: i64, e: i64, f: i64) -> i64 {
    let moved = unsafe { __real_syscall(SYS_COPY_FILE_RANGE, a, b, c, d, e, f) };
    charge(__wrap_copy_file_range as *const () as usize, moved.max(0) as usize);
    moved
}

/// Stands in for the C library's function, for `std` and for those who look it up by name.
#[unsafe(no_mangle)]
unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, _flags: u32) -> isize {
    let first = DRAWN.fetch_add(length as u64, Relaxed);
    for i in 0..length {
        unsafe { buffer.add(i).write((scramble(first + i as u64) >> 32) as u8) };
    }
    length as isize
}

/// Catches those who make the system call themselves.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_syscall(
    number: i64,
    a: i64,
    b: i64,
    c: i64,
    d: i64,
    e: i64,
    f: i64,
) -> i64 {
    unsafe {
        match number {
            SYS_GETRANDOM => getrandom(a as *mut u8, b as usize, 0) as i64,
            SYS_COPY_FILE_RANGE => __wrap_copy_file_range(a, b, c, d, e, f),
            _ => __real_syscall(number, a, b, c, d, e, f),
        }
    }
}
