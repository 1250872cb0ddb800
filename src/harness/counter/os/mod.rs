//! All that depends on the system or the processor.
//!
//! Each system has `in_executable`, which gives an address as the debug information has it, less
//! the image's base and so in at most 32 bits, or `None` for an address outside the executable.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::mem::size_of;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, AtomicU64};

pub use system::*;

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

#[cfg(target_os = "linux")]
macro_rules! routine {
    ($symbol:ident, $($code:expr),*) => {
        concat!(
            ".pushsection .text\n.p2align 4\n.globl ", stringify!($symbol),
            "\n.type ", stringify!($symbol), ", %function\n", stringify!($symbol), ":\n",
            $($code, "\n",)* ".popsection"
        )
    };
}
#[cfg(target_os = "macos")]
macro_rules! routine {
    ($symbol:ident, $($code:expr),*) => {
        concat!(".text\n.p2align 4\n.globl _", stringify!($symbol), "\n_", stringify!($symbol), ":\n", $($code, "\n",)*)
    };
}
#[cfg(windows)]
macro_rules! routine {
    ($symbol:ident, $($code:expr),*) => {
        concat!(".text\n.p2align 4\n.globl ", stringify!($symbol), "\n", stringify!($symbol), ":\n", $($code, "\n",)*)
    };
}

#[cfg(target_arch = "x86_64")]
macro_rules! return_unless {
    () => {
        "cmp byte ptr [rip + {flag}], 0\njne 2f\nret\n2:"
    };
}
#[cfg(all(target_arch = "aarch64", target_os = "linux"))]
macro_rules! return_unless {
    () => {
        "adrp x9, {flag}\nldrb w9, [x9, :lo12:{flag}]\ncbnz w9, 2f\nret\n2:"
    };
}
#[cfg(all(target_arch = "aarch64", target_os = "macos"))]
macro_rules! return_unless {
    () => {
        "adrp x9, {flag}@PAGE\nldrb w9, [x9, {flag}@PAGEOFF]\ncbnz w9, 2f\nret\n2:"
    };
}

#[cfg(all(target_arch = "x86_64", unix))]
macro_rules! jump_with_caller {
    () => {
        "mov rcx, [rsp]\njmp {function}"
    };
}
#[cfg(windows)]
macro_rules! jump_with_caller {
    () => {
        "mov r9, [rsp]\njmp {function}"
    };
}
#[cfg(target_arch = "aarch64")]
macro_rules! jump_with_caller {
    () => {
        "mov x3, x30\nb {function}"
    };
}
pub(crate) use {jump_with_caller, return_unless, routine, with_caller};

/// Defines stand-ins for a DLL's functions, which are called through a pointer of this name.
#[cfg(windows)]
macro_rules! imports {
    ($($pointer:ident => fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty $body:block)*) => {$(
        #[unsafe(no_mangle)]
        static $pointer: unsafe extern "C" fn($($type),*) -> $result = $name;
        unsafe extern "C" fn $name($($argument: $type),*) -> $result $body
    )*};
}
#[cfg(windows)]
pub(crate) use imports;

/// Zeroed words straight from the kernel, out of sight of the heap's accounts. They are never
/// given back, and cost nothing until they are touched.
pub fn zeroed(length: usize) -> &'static [AtomicU64] {
    let at = map(length.max(1).saturating_mul(size_of::<u64>())).unwrap_or_else(|| abort());
    // SAFETY: a new mapping of this length is zeroed, aligned and owned by no one else.
    unsafe { std::slice::from_raw_parts(at.as_ptr().cast(), length) }
}

pub fn abort() -> ! {
    unsafe extern "C" {
        fn abort() -> !;
    }
    // SAFETY: it takes nothing.
    unsafe { abort() }
}

/// Where a frame's calls put their return address. Only [`with_return_slot`] makes one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct ReturnSlot(usize);

type WithSlot = extern "C" fn(&AtomicU32, ReturnSlot);

#[cfg(all(target_arch = "x86_64", unix))]
std::arch::global_asm!(routine!(cargo_ladder_with_slot, "mov rax, rsi\nmov rsi, rsp\njmp rax"));
#[cfg(windows)]
std::arch::global_asm!(routine!(cargo_ladder_with_slot, "mov rax, rdx\nmov rdx, rsp\njmp rax"));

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
