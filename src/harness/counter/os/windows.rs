//! Windows, for the MSVC target.

use std::ffi::c_void;
use std::mem::size_of;
use std::ptr::{NonNull, addr_of};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::blocks::Layout;

unsafe extern "C" {
    static __ImageBase: u8;
    fn VirtualAlloc(at: usize, length: usize, kind: u32, access: u32) -> *mut u8;
    fn FlsAlloc(on_exit: extern "C" fn(*mut c_void)) -> u32;
    fn FlsSetValue(key: u32, value: *const c_void) -> i32;
    fn GetCurrentProcess() -> usize;
    fn TerminateProcess(process: usize, code: i32) -> !;
    fn RtlCaptureStackBackTrace(skip: u32, most: u32, to: *mut usize, hash: usize) -> u16;
    pub fn GetProcessHeap() -> usize;
    pub fn HeapAlloc(heap: usize, flags: u32, size: usize) -> *mut u8;
    pub fn HeapReAlloc(heap: usize, flags: u32, block: *mut u8, size: usize) -> *mut u8;
    pub fn HeapFree(heap: usize, flags: u32, block: *mut u8) -> i32;
    fn HeapSize(heap: usize, flags: u32, block: *mut u8) -> usize;
}

pub const HEAP_ZERO_MEMORY: u32 = 8;

// SAFETY, for these five: they keep the promises of C's `malloc` family, and ask the same.

pub unsafe fn allocate(size: usize) -> *mut u8 {
    unsafe { HeapAlloc(GetProcessHeap(), 0, size) }
}

pub unsafe fn allocate_zeroed(count: usize, each: usize) -> *mut u8 {
    unsafe { HeapAlloc(GetProcessHeap(), HEAP_ZERO_MEMORY, count.saturating_mul(each)) }
}

pub unsafe fn resize(block: *mut u8, size: usize) -> *mut u8 {
    unsafe { HeapReAlloc(GetProcessHeap(), 0, block, size) }
}

pub unsafe fn release(block: *mut u8) {
    unsafe { HeapFree(GetProcessHeap(), 0, block) };
}

pub unsafe fn usable_size(block: *mut u8) -> usize {
    if block.is_null() { 0 } else { unsafe { HeapSize(GetProcessHeap(), 0, block) } }
}

// No linker here defines the bounds of a section, but each sorts sections by what follows `$`. LLVM
// skips the first word.
macro_rules! bounds {
    ($($table:literal $section:literal $first:literal $last:literal $access:literal,)*) => {$(
        std::arch::global_asm!(concat!(
            ".section ", $section, $first, ",\"", $access, "\"\n.p2align 3\n",
            ".globl __start___sancov_", $table, "\n__start___sancov_", $table, ": .quad 0\n",
            ".section ", $section, $last, ",\"", $access, "\"\n.p2align 3\n",
            ".globl __stop___sancov_", $table, "\n__stop___sancov_", $table, ": .quad 0\n.text",
        ));
    )*};
}

bounds! {
    "guards" ".SCOV$G" "A" "Z" "dw",
    "tangle" ".SCOV$G" "B" "Y" "dr",
    "pcs" ".SCOVP$" "A" "Z" "dr",
    "cfs" ".SCOVCF$" "A" "Z" "dr",
}

/// LLVM has no section for the flow here. It puts each function's before that function's guards, and
/// marks both read-only, which the linker is told to undo. This copies the flow out, and gives its
/// words the address 0, so that they pass for guards that are never used.
pub fn untangle(layout: Layout) -> Layout {
    unsafe extern "C" {
        static __start___sancov_tangle: u64;
        static __stop___sancov_tangle: u64;
    }
    if !layout.flow.is_empty() {
        return layout;
    }
    let addresses = layout.addresses;
    // SAFETY: these are the bounds of a section.
    let guards: &[AtomicU32] = unsafe {
        let start = addr_of!(__start___sancov_tangle).wrapping_add(1);
        crate::blocks::section(start.cast(), addr_of!(__stop___sancov_tangle).cast())
    };
    let (spread, flow) = (super::zeroed(2 * guards.len()), super::zeroed(guards.len()));
    let put =
        |words: &[AtomicU64], at, word| words.get(at).map(|to: &AtomicU64| to.store(word, Relaxed));
    let half = |at: usize| guards.get(at).map_or(0, |half| u64::from(half.load(Relaxed)));
    let (mut at, mut copied, mut rest) = (0, 0, addresses);
    while let [_, later @ ..] = rest {
        // A flag marks each function's first block.
        let blocks = 1 + later.iter().take_while(|[_, is_first]| *is_first == 0).count();
        // Each block's entry has two lists that end in 0. Where an entry would start with 0, the
        // guards do.
        let mut ended_lists = 0;
        loop {
            let word = half(at) | half(at + 1) << 32;
            if word == 0 && ended_lists == 2 {
                break;
            }
            put(flow, copied, word);
            (at, copied, ended_lists) =
                (at + 2, copied + 1, ended_lists % 2 + usize::from(word == 0));
        }
        for [address, _] in rest.iter().take(blocks) {
            put(spread, 2 * at, *address as u64);
            at += 1;
        }
        at += at % 2;
        rest = rest.get(blocks..).unwrap_or_default();
    }
    // SAFETY: both are whole words, which nobody writes again.
    unsafe {
        Layout {
            guards,
            addresses: std::slice::from_raw_parts(spread.as_ptr().cast(), guards.len()),
            flow: std::slice::from_raw_parts(flow.as_ptr().cast(), flow.len()),
        }
    }
}

/// The executable is loaded anywhere.
pub fn in_executable(address: usize) -> Option<u64> {
    const HEADER_OFFSET: usize = 0x3C;
    const IMAGE_SIZE: usize = 0x50;
    // SAFETY: the linker defines the base, at which the image's headers are mapped.
    unsafe {
        let base = addr_of!(__ImageBase) as usize;
        let field = |at: usize| ((base + at) as *const u32).read() as usize;
        let offset = address.wrapping_sub(base);
        (offset < field(field(HEADER_OFFSET) + IMAGE_SIZE)).then_some(offset as u64)
    }
}

pub fn map(bytes: usize) -> Option<NonNull<u8>> {
    const RESERVE_AND_COMMIT: u32 = 0x3000;
    const READ_WRITE: u32 = 4;
    // SAFETY: a new mapping disturbs nothing.
    NonNull::new(unsafe { VirtualAlloc(0, bytes, RESERVE_AND_COMMIT, READ_WRITE) })
}

pub fn exit(code: i32) -> ! {
    // SAFETY: it takes no pointer.
    unsafe { TerminateProcess(GetCurrentProcess(), code) }
}

static EXIT_KEY: AtomicU32 = AtomicU32::new(0);

/// Names the function that is called as a thread ends, if that thread has asked for it.
pub fn install_exit_hook(on_exit: extern "C" fn(*mut c_void)) {
    // SAFETY: it only keeps the function.
    EXIT_KEY.store(unsafe { FlsAlloc(on_exit) }, Relaxed);
}

pub fn ask_for_exit_hook() {
    // SAFETY: the value only has to be other than null.
    unsafe { FlsSetValue(EXIT_KEY.load(Relaxed), NonNull::dangling().as_ptr()) };
}

/// No signal can interrupt a thread here, so there are no ticks, and time gets no blame.
///
/// # Safety
/// It asks nothing, but has the same form on every system.
pub unsafe fn set_alarm(_micros: u32, _tick: extern "C" fn(i32)) {}

/// Passes the return addresses in the executable to `each`, innermost first, while it says so.
pub fn backtrace(each: impl FnMut(u64) -> bool) {
    let mut frames = [0; 1024 / size_of::<usize>()];
    // SAFETY: there is room for this many.
    let found = unsafe { RtlCaptureStackBackTrace(0, frames.len() as u32, frames.as_mut_ptr(), 0) };
    frames.iter().take(found.into()).filter_map(|&at| in_executable(at)).all(each);
}
