//! Linux and macOS.

use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::blocks::Layout;

type Visit = unsafe extern "C" fn(*mut c_void, *mut c_void) -> i32;

unsafe extern "C" {
    fn mmap(at: usize, length: usize, access: i32, flags: i32, file: i32, offset: i64) -> isize;
    fn _exit(code: i32) -> !;
    // A key has 32 bits on Linux, and so fills the low half of the word.
    fn pthread_key_create(key: *mut usize, on_exit: extern "C" fn(*mut c_void)) -> i32;
    fn pthread_setspecific(key: usize, value: *const c_void) -> i32;
    fn signal(number: i32, handler: extern "C" fn(i32)) -> usize;
    fn ualarm(first_micros: u32, interval_micros: u32) -> u32;
    fn _Unwind_Backtrace(visit: Visit, context: *mut c_void) -> i32;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;

    #[link_name = "__real_malloc"]
    pub fn allocate(size: usize) -> *mut u8;
    #[link_name = "__real_calloc"]
    pub fn allocate_zeroed(count: usize, each: usize) -> *mut u8;
    #[link_name = "__real_realloc"]
    pub fn resize(block: *mut u8, size: usize) -> *mut u8;
    #[link_name = "__real_free"]
    pub fn release(block: *mut u8);
    /// 0 for null.
    #[cfg_attr(target_os = "linux", link_name = "__real_malloc_usable_size")]
    #[cfg_attr(target_os = "macos", link_name = "__real_malloc_size")]
    pub fn usable_size(block: *mut u8) -> usize;
}

/// The executable is loaded at the addresses that its file has.
#[cfg(target_os = "linux")]
pub fn in_executable(address: usize) -> Option<u64> {
    use std::ptr::addr_of;
    unsafe extern "C" {
        static __executable_start: u8;
        static _end: u8;
    }
    // SAFETY: only the addresses are taken, which newer compilers know to be safe.
    #[allow(unused_unsafe)]
    let (start, end) = unsafe { (addr_of!(__executable_start) as usize, addr_of!(_end) as usize) };
    (start..end).contains(&address).then_some(address as u64)
}

/// The executable is loaded anywhere. Its code and constants are in its first segment.
#[cfg(target_os = "macos")]
pub fn in_executable(address: usize) -> Option<u64> {
    unsafe extern "C" {
        static _mh_execute_header: u8;
        fn getsegmentdata(header: *const u8, name: *const u8, size: *mut usize) -> *mut u8;
    }
    static TEXT_BYTES: AtomicUsize = AtomicUsize::new(0);
    // SAFETY: the linker defines the header, the name is a C string, and the size is a live word.
    let header = unsafe {
        let header = std::ptr::addr_of!(_mh_execute_header);
        if TEXT_BYTES.load(Relaxed) == 0 {
            getsegmentdata(header, b"__TEXT\0".as_ptr(), TEXT_BYTES.as_ptr());
        }
        header
    };
    let offset = address.wrapping_sub(header as usize);
    (offset < TEXT_BYTES.load(Relaxed)).then_some(offset as u64)
}

/// The linker keeps LLVM's tables apart here.
pub fn untangle(layout: Layout) -> Layout {
    layout
}

pub fn map(bytes: usize) -> Option<NonNull<u8>> {
    const READ_WRITE: i32 = 3;
    const PRIVATE_ANONYMOUS_UNRESERVED: i32 =
        if cfg!(target_os = "macos") { 0x1002 } else { 0x4022 };
    // SAFETY: a new mapping disturbs nothing.
    let at = unsafe { mmap(0, bytes, READ_WRITE, PRIVATE_ANONYMOUS_UNRESERVED, -1, 0) };
    NonNull::new(at as *mut u8).filter(|_| at != -1)
}

pub fn exit(code: i32) -> ! {
    // SAFETY: it takes no pointer.
    unsafe { _exit(code) }
}

static EXIT_KEY: AtomicUsize = AtomicUsize::new(0);

/// Names the function that is called as a thread ends, if that thread has asked for it.
pub fn install_exit_hook(on_exit: extern "C" fn(*mut c_void)) {
    // SAFETY: the key is written to a live word.
    unsafe { pthread_key_create(EXIT_KEY.as_ptr(), on_exit) };
}

pub fn ask_for_exit_hook() {
    // SAFETY: the value only has to be other than null.
    unsafe { pthread_setspecific(EXIT_KEY.load(Relaxed), NonNull::dangling().as_ptr()) };
}

/// Calls `tick` at this interval, or no more if that is 0.
///
/// # Safety
/// `tick` runs in a signal handler, so it must take no lock.
pub unsafe fn set_alarm(micros: u32, tick: extern "C" fn(i32)) {
    const SIGALRM: i32 = 14;
    unsafe {
        signal(SIGALRM, tick);
        ualarm(micros, micros);
    }
}

/// Passes the return addresses in the executable to `each`, innermost first, while it says so.
pub fn backtrace<F: FnMut(u64) -> bool>(mut each: F) {
    unsafe extern "C" fn visit<F: FnMut(u64) -> bool>(
        frame: *mut c_void,
        each: *mut c_void,
    ) -> i32 {
        // SAFETY: the unwinder passes a live frame, and the closure from below.
        let (address, each) = unsafe { (_Unwind_GetIP(frame), &mut *each.cast::<F>()) };
        i32::from(in_executable(address).is_some_and(|address| !each(address)))
    }
    // SAFETY: `visit` is given the kind of context that it expects.
    unsafe { _Unwind_Backtrace(visit::<F>, (&mut each as *mut F).cast()) };
}
