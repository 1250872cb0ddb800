//! Stand-ins for system calls. Bytes that pass through the kernel are hits.

use crate::blocks::charge;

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
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
transfers! {
    __wrap_pread64 __real_pread64,
    __wrap_pwrite64 __real_pwrite64,
    __wrap_sendfile64 __real_sendfile64,
}

#[cfg(target_os = "linux")]
mod linux {
    use super::charge;
    use crate::random::getrandom;

    const SYS_GETRANDOM: i64 = if cfg!(target_arch = "x86_64") { 318 } else { 278 };
    const SYS_COPY_FILE_RANGE: i64 = if cfg!(target_arch = "x86_64") { 326 } else { 285 };

    unsafe extern "C" {
        /// Variadic integers are passed just as fixed ones are.
        fn __real_syscall(number: i64, ...) -> i64;
    }

    transfers! {
        __wrap_splice __real_splice,
    }

    /// Older C libraries lack the function, so this makes the system call itself.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn __wrap_copy_file_range(
        a: i64,
        b: i64,
        c: i64,
        d: i64,
        e: i64,
        f: i64,
    ) -> i64 {
        let moved = unsafe { __real_syscall(SYS_COPY_FILE_RANGE, a, b, c, d, e, f) };
        charge(__wrap_copy_file_range as *const () as usize, moved.max(0) as usize);
        moved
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
}
