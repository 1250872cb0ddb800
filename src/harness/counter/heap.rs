//! Heap accounts, kept beneath Rust's global allocator so that a user's own does not conflict.
//!
//! `free` is not told a size, so each block ends in a tag that holds it. A block whose tag makes
//! no sense came from inside the C library, and is left out of the accounts.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::routines::{charge, wrap_with_caller};
use crate::{stacks, words};

const TAG_BYTES: usize = size_of::<usize>();
/// Makes it unlikely that other data reads as a tag.
const TAG_MASK: usize = 0x5A17_C3E9_0B6D_F241;

static LIVE: AtomicU64 = AtomicU64::new(0);
static PEAK: AtomicU64 = AtomicU64::new(0);
static LIVE_AT_START: AtomicU64 = AtomicU64::new(0);
static PEAK_AT_START: AtomicU64 = AtomicU64::new(0);

unsafe extern "C" {
    safe fn __real_malloc(size: usize) -> *mut u8;
    safe fn __real_calloc(count: usize, size: usize) -> *mut u8;
    fn __real_realloc(block: *mut u8, size: usize) -> *mut u8;
    fn __real_posix_memalign(block: *mut *mut u8, alignment: usize, size: usize) -> i32;
    fn __real_free(block: *mut u8);
    fn malloc_usable_size(block: *mut u8) -> usize;
}

pub fn start() {
    let live = LIVE.load(Relaxed);
    LIVE_AT_START.store(live, Relaxed);
    PEAK_AT_START.store(PEAK.swap(live, Relaxed), Relaxed);
}

/// The peak above the level at the start, and the peak before the start.
pub fn stop() -> (u64, u64) {
    (PEAK.load(Relaxed).saturating_sub(LIVE_AT_START.load(Relaxed)), PEAK_AT_START.load(Relaxed))
}

// SAFETY, for all that follow: `block` is null or a live block of `malloc`'s, and all of its
// usable size may be read and written.

/// Where the tag of `block` is, and the most bytes that fit before it.
unsafe fn tag(block: *mut u8) -> Option<(*mut usize, usize)> {
    let room = unsafe { malloc_usable_size(block) }.checked_sub(TAG_BYTES)?;
    Some((block.wrapping_add(room).cast(), room))
}

unsafe fn enter(block: *mut u8, size: usize) -> *mut u8 {
    if let Some((tag, _)) = unsafe { tag(block) } {
        unsafe { tag.write_unaligned(size ^ TAG_MASK) };
        let live = LIVE.fetch_add(size as u64, Relaxed) + size as u64;
        if live > PEAK.load(Relaxed) {
            stacks::pass_if_watched(
                words::HEAP,
                live.saturating_sub(PEAK.fetch_max(live, Relaxed)),
            );
        }
    }
    block
}

/// Takes `block` out of the accounts, and returns its size if it was in them.
unsafe fn leave(block: *mut u8) -> Option<usize> {
    let (tag, room) = unsafe { tag(block) }?;
    let size = Some(unsafe { tag.read_unaligned() } ^ TAG_MASK).filter(|&size| size <= room)?;
    unsafe { tag.write_unaligned(0) };
    LIVE.fetch_sub(size as u64, Relaxed);
    Some(size)
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_malloc(size: usize) -> *mut u8 {
    unsafe { enter(__real_malloc(size.saturating_add(TAG_BYTES)), size) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_posix_memalign(
    block: *mut *mut u8,
    alignment: usize,
    size: usize,
) -> i32 {
    let error = unsafe { __real_posix_memalign(block, alignment, size.saturating_add(TAG_BYTES)) };
    if error == 0 {
        unsafe { enter(*block, size) };
    }
    error
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_free(block: *mut u8) {
    unsafe {
        leave(block);
        __real_free(block);
    }
}

wrap_with_caller! {
    __wrap_calloc => zeroed,
    __wrap_realloc => resize,
}

/// Zeroing is work, whether the C library does it now or the kernel later.
extern "C" fn zeroed(count: usize, each: usize, _: usize, caller: usize) -> *mut u8 {
    let size = count.saturating_mul(each);
    let block = __real_calloc(1, size.saturating_add(TAG_BYTES));
    charge(caller, if block.is_null() { 0 } else { size });
    unsafe { enter(block, size) }
}

/// A block that grows where it stands copies nothing.
unsafe extern "C" fn resize(block: *mut u8, size: usize, _: usize, caller: usize) -> *mut u8 {
    let before = unsafe { leave(block) };
    let resized = unsafe { __real_realloc(block, size.saturating_add(TAG_BYTES)) };
    if let (true, Some(before)) = (resized.is_null(), before) {
        unsafe { enter(block, before) };
    }
    charge(caller, if resized == block { 0 } else { before.unwrap_or(0).min(size) });
    unsafe { enter(resized, size) }
}
