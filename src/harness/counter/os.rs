//! All that depends on the system or the processor. This is Linux, on x86-64 or aarch64.

use std::ffi::c_void;
use std::mem::size_of;
use std::ptr::{NonNull, addr_of};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

pub const SYS_GETRANDOM: i64 = if cfg!(target_arch = "x86_64") { 318 } else { 278 };
pub const SYS_COPY_FILE_RANGE: i64 = if cfg!(target_arch = "x86_64") { 326 } else { 285 };

type Visit = unsafe extern "C" fn(*mut c_void, *mut c_void) -> i32;

unsafe extern "C" {
    static __executable_start: u8;
    static _end: u8;
    fn mmap(at: usize, length: usize, access: i32, flags: i32, file: i32, offset: i64) -> isize;
    #[link_name = "abort"]
    fn c_abort() -> !;
    fn _exit(code: i32) -> !;
    fn pthread_key_create(key: *mut u32, on_exit: extern "C" fn(*mut c_void)) -> i32;
    fn pthread_setspecific(key: u32, value: *const c_void) -> i32;
    fn signal(number: i32, handler: extern "C" fn(i32)) -> usize;
    fn ualarm(first_micros: u32, interval_micros: u32) -> u32;
    fn _Unwind_Backtrace(visit: Visit, context: *mut c_void) -> i32;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    /// Variadic integers are passed just as fixed ones are.
    pub fn __real_syscall(number: i64, ...) -> i64;
}

/// Defines each symbol as a jump to a function that gets the return address as its fourth
/// argument. Stable Rust has no other way to learn who called. With `if FLAG`, the symbol returns
/// at once while that `AtomicBool` is false.
macro_rules! with_caller {
    (if $flag:ident: $($symbol:ident => $function:path,)*) => {$(
        std::arch::global_asm!(
            $crate::os::routine!($symbol, $crate::os::return_unless!(), $crate::os::jump_with_caller!()),
            flag = sym $flag,
            function = sym $function,
        );
    )*};
    ($($symbol:ident => $function:path,)*) => {$(
        std::arch::global_asm!(
            $crate::os::routine!($symbol, $crate::os::jump_with_caller!()),
            function = sym $function,
        );
    )*};
}

macro_rules! routine {
    ($symbol:ident, $($code:expr),*) => {
        concat!(
            ".pushsection .text\n.p2align 4\n.globl ", stringify!($symbol),
            "\n.type ", stringify!($symbol), ", %function\n", stringify!($symbol), ":\n",
            $($code, "\n",)* ".popsection"
        )
    };
}

#[cfg(target_arch = "x86_64")]
macro_rules! return_unless {
    () => {
        "cmp byte ptr [rip + {flag}], 0\njne 2f\nret\n2:"
    };
}
#[cfg(target_arch = "x86_64")]
macro_rules! jump_with_caller {
    () => {
        "mov rcx, [rsp]\njmp {function}"
    };
}
#[cfg(target_arch = "aarch64")]
macro_rules! return_unless {
    () => {
        "adrp x9, {flag}\nldrb w9, [x9, :lo12:{flag}]\ncbnz w9, 2f\nret\n2:"
    };
}
#[cfg(target_arch = "aarch64")]
macro_rules! jump_with_caller {
    () => {
        "mov x3, x30\nb {function}"
    };
}
pub(crate) use {jump_with_caller, return_unless, routine, with_caller};

/// An address as the executable's file has it, in at most 32 bits; `None` for one elsewhere.
pub fn in_executable(address: usize) -> Option<u64> {
    // SAFETY: only the addresses are taken, which newer compilers know to be safe.
    #[allow(unused_unsafe)]
    let (start, end) = unsafe { (addr_of!(__executable_start) as usize, addr_of!(_end) as usize) };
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
    // SAFETY: it takes no pointer.
    unsafe { _exit(code) }
}

pub fn abort() -> ! {
    // SAFETY: it takes nothing.
    unsafe { c_abort() }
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
        unsafe { pthread_setspecific(self.0.load(Relaxed), NonNull::dangling().as_ptr()) };
    }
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

/// Where a frame's calls put their return address. Only [`with_return_slot`] makes one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct ReturnSlot(usize);

type WithSlot = extern "C" fn(&AtomicU32, ReturnSlot);

#[cfg(target_arch = "x86_64")]
std::arch::global_asm!(routine!(cargo_ladder_with_slot, "mov rax, rsi\nmov rsi, rsp\njmp rax"));

/// Calls `function` with the slot of whoever called this, or jumped here as their last act.
#[inline(always)]
#[cfg(target_arch = "x86_64")]
pub fn with_return_slot(guard: &AtomicU32, function: WithSlot) {
    unsafe extern "C" {
        #[cold]
        fn cargo_ladder_with_slot(guard: &AtomicU32, function: WithSlot);
    }
    // SAFETY: the routine above only passes its arguments on.
    unsafe { cargo_ladder_with_slot(guard, function) }
}

/// Return addresses are in a register here, so there is no slot.
#[cold]
#[cfg(target_arch = "aarch64")]
pub fn with_return_slot(guard: &AtomicU32, function: WithSlot) {
    function(guard, ReturnSlot(0));
}

impl ReturnSlot {
    /// The address to which the frame's present call returns, or its last one did.
    ///
    /// # Safety
    /// The slot must be on the stack of this thread.
    pub unsafe fn read(self) -> Option<u64> {
        // The compiler cannot know whose stack this is, and so cannot take it to be dead.
        let slot = NonNull::new(self.0 as *mut usize)?;
        in_executable(unsafe { slot.as_ptr().read_volatile() })
    }
}
