//! All that depends on the system or the processor. This is x86-64 Linux.

use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

pub const SYS_GETRANDOM: i64 = 318;
pub const SYS_COPY_FILE_RANGE: i64 = 326;

type Visit = unsafe extern "C" fn(*mut c_void, *mut c_void) -> i32;

unsafe extern "C" {
    static __executable_start: u8;
    static _end: u8;
    fn mmap(at: usize, length: usize, access: i32, flags: i32, file: i32, offset: i64) -> isize;
    safe fn abort() -> !;
    safe fn _exit(code: i32) -> !;
    fn pthread_key_create(key: *mut u32, on_exit: extern "C" fn(*mut c_void)) -> i32;
    fn pthread_setspecific(key: u32, value: *const c_void) -> i32;
    fn signal(number: i32, handler: extern "C" fn(i32)) -> usize;
    safe fn ualarm(first_micros: u32, interval_micros: u32) -> u32;
    fn _Unwind_Backtrace(visit: Visit, context: *mut c_void) -> i32;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    pub fn malloc_usable_size(block: *mut u8) -> usize;
    /// Variadic integers are passed just as fixed ones are.
    pub fn __real_syscall(number: i64, ...) -> i64;
}

/// Defines each symbol as a jump to a function that gets the return address as its fourth
/// argument. Stable Rust has no other way to learn who called. With `if FLAG`, the symbol returns
/// at once while that `AtomicBool` is false.
macro_rules! with_caller {
    (if $flag:ident: $($symbol:ident => $function:path,)*) => {$(
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol() {
            std::arch::naked_asm!(
                "cmp byte ptr [rip + {}], 0", "jne 2f", "ret", "2:", "mov rcx, [rsp]", "jmp {}",
                sym $flag, sym $function
            )
        }
    )*};
    ($($symbol:ident => $function:path,)*) => {$(
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol() {
            std::arch::naked_asm!("mov rcx, [rsp]", "jmp {}", sym $function)
        }
    )*};
}
pub(crate) use with_caller;

/// An address as the executable's file has it, in at most 32 bits; `None` for one elsewhere.
pub fn in_executable(address: usize) -> Option<u64> {
    let (start, end) = ((&raw const __executable_start).addr(), (&raw const _end).addr());
    (start..end).contains(&address).then_some(address as u64)
}

/// Zeroed words straight from the kernel, out of sight of the heap's accounts. They are never
/// given back, and cost nothing until they are touched.
pub fn zeroed(length: usize) -> &'static [AtomicU64] {
    const READ_WRITE: i32 = 3;
    const PRIVATE_ANONYMOUS_UNRESERVED: i32 = 0x4022;
    let bytes = length.max(1).saturating_mul(size_of::<u64>());
    // SAFETY: a new mapping of this length is zeroed, aligned and owned by no one else.
    unsafe {
        let at = mmap(0, bytes, READ_WRITE, PRIVATE_ANONYMOUS_UNRESERVED, -1, 0);
        if at == -1 {
            abort();
        }
        std::slice::from_raw_parts(at as *const AtomicU64, length)
    }
}

pub fn exit(code: i32) -> ! {
    _exit(code)
}

/// A function that is called as a thread ends, if that thread has asked for it.
pub struct ExitHook(AtomicU32);

impl ExitHook {
    pub const fn new() -> Self {
        Self(AtomicU32::new(u32::MAX))
    }

    pub fn install(&self, on_exit: extern "C" fn(*mut c_void)) {
        let mut key = u32::MAX;
        // SAFETY: the key is written to a live variable.
        unsafe { pthread_key_create(&mut key, on_exit) };
        self.0.store(key, Relaxed);
    }

    pub fn ask(&self) {
        // SAFETY: the value only has to be other than null, and a key that was not made is refused.
        unsafe { pthread_setspecific(self.0.load(Relaxed), std::ptr::dangling()) };
    }
}

/// Calls `tick` at this interval, or no more if that is 0.
///
/// # Safety
/// `tick` runs in a signal handler, so it must take no lock.
pub unsafe fn set_alarm(micros: u32, tick: extern "C" fn(i32)) {
    const SIGALRM: i32 = 14;
    unsafe { signal(SIGALRM, tick) };
    ualarm(micros, micros);
}

/// Passes the return addresses in the executable to `each`, innermost first, while it says so.
pub fn backtrace<F: FnMut(u64) -> bool>(mut each: F) {
    unsafe extern "C" fn visit<F: FnMut(u64) -> bool>(
        frame: *mut c_void,
        each: *mut c_void,
    ) -> i32 {
        // SAFETY: the unwinder passes a live frame, and the closure from below.
        let (address, each) = unsafe { (_Unwind_GetIP(frame), &mut *each.cast::<F>()) };
        i32::from(!in_executable(address).is_none_or(each))
    }
    // SAFETY: `visit` is given the kind of context that it expects.
    unsafe { _Unwind_Backtrace(visit::<F>, (&raw mut each).cast()) };
}

/// Where a frame's calls put their return address. Only [`with_return_slot`] makes one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct ReturnSlot(usize);

/// Calls `function` with the slot of whoever called this, or jumped here as their last act.
#[cold]
#[unsafe(naked)]
pub extern "C" fn with_return_slot(
    guard: &AtomicU32,
    function: extern "C" fn(&AtomicU32, ReturnSlot),
) {
    std::arch::naked_asm!("mov rax, rsi", "mov rsi, rsp", "jmp rax")
}

impl ReturnSlot {
    /// The address to which the frame's present call returns, or its last one did.
    ///
    /// # Safety
    /// The slot must be on the stack of this thread.
    pub unsafe fn read(self) -> Option<u64> {
        let word;
        // A load in assembly may read a part of the stack that Rust takes to be dead.
        unsafe { std::arch::asm!("mov {}, [{}]", out(reg) word, in(reg) self.0) };
        in_executable(word)
    }
}
