//! A fixed stream in place of the kernel's randomness, so that `HashMap`'s seed, and with it
//! every count, is the same in each process.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const SYS_GETRANDOM: i64 = 318;

static DRAWN: AtomicU64 = AtomicU64::new(0);

unsafe extern "C" {
    fn __real_syscall(number: i64, ...) -> i64;
}

/// Well-spread bits from a serial number.
pub fn scramble(serial: u64) -> u64 {
    let x = serial.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let x = (x ^ (x >> 31)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    x ^ (x >> 29)
}

/// Stands in for the C library's function, for `std` and for those who look it up by name.
#[unsafe(no_mangle)]
unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, _flags: u32) -> isize {
    let first = DRAWN.fetch_add(length as u64, Relaxed);
    for i in 0..length {
        // SAFETY: the caller gives a buffer of this length.
        unsafe { buffer.add(i).write((scramble(first + i as u64) >> 32) as u8) };
    }
    length as isize
}

/// Catches those who make the system call themselves. On x86-64, variadic integers are passed
/// just as fixed ones are.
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
    // SAFETY: the caller's arguments go to the call that it asked for.
    unsafe {
        match number {
            SYS_GETRANDOM => getrandom(a as *mut u8, b as usize, 0) as i64,
            _ => __real_syscall(number, a, b, c, d, e, f),
        }
    }
}
