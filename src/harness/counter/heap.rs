//! Heap accounts, kept beneath Rust's global allocator so that a user's own does not conflict.
//!
//! `free` is not told a size, so each block ends in a tag that holds it, and the site that
//! allocated it. A block whose tag makes no sense came from inside the C library, and is left out.

use std::mem::size_of;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::blocks::charge;
use crate::interface::{HEAP, KIND};
use crate::os::{self, with_caller};
use crate::slots::filled;
use crate::slots::{Slots, scramble};
use crate::{IN_CALL, probe, records, stacks};

const TAG_BYTES: usize = size_of::<u64>();
/// Makes it unlikely that other data reads as a tag.
const TAG_MASK: u64 = 0x5A17_C3E9_0B6D_F241;

/// How many sites are told apart. In a tag, this number stands for no site.
const SITES: usize = (1 << 12) - 1;

/// All vectors grow through the same few functions of std, so a site is known by this many return
/// addresses. Unwinding is too slow for small blocks, which go by their caller and their size.
const SITE_FRAMES: usize = 12;
const LARGE_BYTES: usize = 1024;

struct Account {
    live: AtomicU64,
    peak: AtomicU64,
    live_at_start: AtomicU64,
}

static WHOLE: Account = Account::new();
static IS_TRACING: AtomicBool = AtomicBool::new(false);
static SITE_KEYS: Slots<SITES> = Slots::new();
static BY_SITE: [Account; SITES] = filled!(Account::new(); SITES);

unsafe extern "C" {
    fn __real_malloc(size: usize) -> *mut u8;
    fn __real_calloc(count: usize, size: usize) -> *mut u8;
    fn __real_realloc(block: *mut u8, size: usize) -> *mut u8;
    fn __real_posix_memalign(block: *mut *mut u8, alignment: usize, size: usize) -> i32;
    fn __real_free(block: *mut u8);
    fn __real_malloc_usable_size(block: *mut u8) -> usize;
    fn __real_strlen(text: *const u8) -> usize;
    fn __real_memmove(to: *mut u8, from: *const u8, length: usize) -> *mut u8;
}

impl Account {
    const fn new() -> Self {
        Self { live: AtomicU64::new(0), peak: AtomicU64::new(0), live_at_start: AtomicU64::new(0) }
    }

    /// Returns the peak so far, and forgets it.
    fn start(&self) -> u64 {
        let live = self.live.load(Relaxed);
        self.live_at_start.store(live, Relaxed);
        self.peak.swap(live, Relaxed)
    }

    fn peak_since_start(&self) -> u64 {
        self.peak.load(Relaxed).saturating_sub(self.live_at_start.load(Relaxed))
    }

    fn add(&self, site: u64, bytes: u64) {
        let live = self.live.fetch_add(bytes, Relaxed) + bytes;
        if live > self.peak.load(Relaxed) {
            stacks::pass_if_watched(site, live.saturating_sub(self.peak.fetch_max(live, Relaxed)));
        }
    }
}

pub fn configure(is_tracing: bool) {
    IS_TRACING.store(is_tracing, Relaxed);
}

/// Returns the peak before the start.
pub fn start() -> u64 {
    SITE_KEYS.with(&BY_SITE).for_each(|(_, account)| _ = account.start());
    WHOLE.start()
}

/// Returns the peak above the level at the start.
pub fn stop() -> u64 {
    for (site, account) in SITE_KEYS.with(&BY_SITE) {
        records::push(site, account.peak_since_start());
    }
    WHOLE.peak_since_start()
}

fn site_number(size: usize, caller: usize) -> Option<usize> {
    if !(IS_TRACING.load(Relaxed) && IN_CALL.load(Relaxed)) {
        return None;
    }
    let mut hash = scramble(os::in_executable(caller)?);
    if size < LARGE_BYTES {
        hash = scramble(hash ^ size.div_ceil(size_of::<usize>()) as u64);
    } else {
        let mut frames = 0;
        os::backtrace(|address| {
            (hash, frames) = (scramble(hash ^ address), frames + 1);
            frames < SITE_FRAMES
        });
    }
    SITE_KEYS.number(HEAP | hash & !KIND)
}

// SAFETY, for all that follow: `block` is null or a live block of `malloc`'s, and all of its
// usable size may be read and written.

/// Where the tag of `block` is, and the most bytes that fit before it.
unsafe fn tag(block: *mut u8) -> Option<(*mut u64, usize)> {
    let room = unsafe { __real_malloc_usable_size(block) }.checked_sub(TAG_BYTES)?;
    Some((block.wrapping_add(room).cast(), room))
}

unsafe fn enter(block: *mut u8, size: usize, caller: usize) -> *mut u8 {
    probe::check_heap(WHOLE.live.load(Relaxed).saturating_add(size as u64));
    if let Some((tag, _)) = unsafe { tag(block) } {
        let number = site_number(size, caller).unwrap_or(SITES);
        unsafe { tag.write_unaligned((size * (SITES + 1) + number) as u64 ^ TAG_MASK) };
        WHOLE.add(HEAP, size as u64);
        if let Some(account) = BY_SITE.get(number) {
            account.add(SITE_KEYS.key(number), size as u64);
        }
    }
    block
}

/// The size and the site's number in a tag, if it makes sense.
unsafe fn held(tag: *mut u64, room: usize) -> Option<(usize, usize)> {
    let held = (unsafe { tag.read_unaligned() } ^ TAG_MASK) as usize;
    Some((held / (SITES + 1), held % (SITES + 1))).filter(|&(size, _)| size <= room)
}

/// Takes `block` out of the accounts, and returns its size if it was in them.
unsafe fn leave(block: *mut u8) -> Option<usize> {
    let (tag, room) = unsafe { tag(block) }?;
    let (size, number) = unsafe { held(tag, room) }?;
    unsafe { tag.write_unaligned(0) };
    for account in [&WHOLE].into_iter().chain(BY_SITE.get(number)) {
        account.live.fetch_sub(size as u64, Relaxed);
    }
    Some(size)
}

with_caller! {
    __wrap_malloc => allocate,
    __wrap_posix_memalign => allocate_aligned,
    __wrap_calloc => allocate_zeroed,
    __wrap_realloc => resize,
    __wrap_aligned_alloc => allocate_at_alignment,
    __wrap_memalign => allocate_at_alignment,
    __wrap_strdup => duplicate,
    __wrap_free => release,
    // C++'s `new`, `new[]`, and the plain and sized forms of `delete` and `delete[]`.
    __wrap__Znwm => allocate_or_abort,
    __wrap__Znam => allocate_or_abort,
    __wrap__ZdlPv => release,
    __wrap__ZdaPv => release,
    __wrap__ZdlPvm => release,
    __wrap__ZdaPvm => release,
}

extern "C" fn allocate_or_abort(size: usize, _: usize, _: usize, caller: usize) -> *mut u8 {
    let block = allocate(size, 0, 0, caller);
    if block.is_null() { os::abort() } else { block }
}

extern "C" fn allocate_at_alignment(
    alignment: usize,
    size: usize,
    _: usize,
    caller: usize,
) -> *mut u8 {
    let mut block = std::ptr::null_mut();
    unsafe { allocate_aligned(&mut block, alignment.max(size_of::<usize>()), size, caller) };
    block
}

unsafe extern "C" fn duplicate(text: *const u8, _: usize, _: usize, caller: usize) -> *mut u8 {
    let size = unsafe { __real_strlen(text) } + 1;
    let block = allocate(size, 0, 0, caller);
    charge(caller, size);
    if block.is_null() { block } else { unsafe { __real_memmove(block, text, size) } }
}

/// Some code fills all the room that a block has, so it must not be told of the tag's.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_malloc_usable_size(block: *mut u8) -> usize {
    match unsafe { tag(block) } {
        Some((tag, room)) if unsafe { held(tag, room) }.is_some() => room,
        _ => unsafe { __real_malloc_usable_size(block) },
    }
}

extern "C" fn allocate(size: usize, _: usize, _: usize, caller: usize) -> *mut u8 {
    unsafe { enter(__real_malloc(size.saturating_add(TAG_BYTES)), size, caller) }
}

unsafe extern "C" fn allocate_aligned(
    block: *mut *mut u8,
    alignment: usize,
    size: usize,
    caller: usize,
) -> i32 {
    let error = unsafe { __real_posix_memalign(block, alignment, size.saturating_add(TAG_BYTES)) };
    if error == 0 {
        unsafe { enter(*block, size, caller) };
    }
    error
}

/// Zeroing is work, whether the C library does it now or the kernel later.
extern "C" fn allocate_zeroed(count: usize, each: usize, _: usize, caller: usize) -> *mut u8 {
    let size = count.saturating_mul(each);
    let block = unsafe { enter(__real_calloc(1, size.saturating_add(TAG_BYTES)), size, caller) };
    charge(caller, if block.is_null() { 0 } else { size });
    block
}

/// A block that grows where it stands copies nothing.
unsafe extern "C" fn resize(block: *mut u8, size: usize, _: usize, caller: usize) -> *mut u8 {
    let before = unsafe { leave(block) };
    let resized = unsafe { __real_realloc(block, size.saturating_add(TAG_BYTES)) };
    if let (true, Some(before)) = (resized.is_null(), before) {
        unsafe { enter(block, before, caller) };
    }
    charge(caller, if resized == block { 0 } else { before.unwrap_or(0).min(size) });
    unsafe { enter(resized, size, caller) }
}

unsafe extern "C" fn release(block: *mut u8) {
    unsafe {
        leave(block);
        __real_free(block);
    }
}
