//! Hits: basic blocks, and the bytes that go through C routines.

use std::mem::size_of;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::interface::{BYTES, BYTES_PER_HIT, CALLS, EXIT_HIT_LIMIT};
use crate::slots::{Shared, Slots};
use crate::{IN_CALL, flow, os, probe, stacks, tables};

/// How many places that call C routines are told apart. Any more count as the first.
const PLACES: usize = 1 << 12;

/// A table has two counts for each of those places, its calls and its bytes, then one for each block.
const FIRST_BLOCK: usize = 2 * PLACES;

/// The hit limit is looked at whenever one count passes a multiple of this.
const TICK: u64 = 1 << 12;

/// A guard holds its block's index in the tables, or this if the block is watched.
const WATCHED: u32 = 0;

static GUARDS: Shared<AtomicU32> = Shared::new();
static LINKED_GUARDS: Shared<AtomicU32> = Shared::new();
static LINKED_ADDRESSES: Shared<[usize; 2]> = Shared::new();
static ADDRESSES: Shared<[usize; 2]> = Shared::new();
static CALLERS: Slots<PLACES> = Slots::new();

static LIMIT: AtomicU64 = AtomicU64::new(0);
static SPENT: AtomicU64 = AtomicU64::new(0);

/// The tables that LLVM writes.
pub struct Layout {
    pub guards: &'static [AtomicU32],
    /// Each block's address and flags, in the order of the guards.
    pub addresses: &'static [[usize; 2]],
    /// Each block's address, its successors, 0, its callees, 0.
    pub flow: &'static [usize],
}

// SAFETY, for these three: LLVM calls them in this order, before any thread starts, each with the
// bounds of a section of the executable.

pub unsafe fn section<T>(start: *const T, end: *const T) -> &'static [T] {
    let length = (end as usize).saturating_sub(start as usize) / size_of::<T>();
    unsafe { std::slice::from_raw_parts(start, length) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_trace_pc_guard_init(
    start: *const AtomicU32,
    end: *const AtomicU32,
) {
    LINKED_GUARDS.set(unsafe { section(start, end) });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_pcs_init(start: *const [usize; 2], end: *const [usize; 2]) {
    LINKED_ADDRESSES.set(unsafe { section(start, end) });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_cfs_init(start: *const usize, end: *const usize) {
    // Each module that the linker instruments makes the same calls.
    if tables::length() != 0 {
        return;
    }
    let flow = unsafe { section(start, end) };
    let layout = os::untangle(Layout {
        guards: LINKED_GUARDS.get(),
        addresses: LINKED_ADDRESSES.get(),
        flow,
    });
    GUARDS.set(layout.guards);
    ADDRESSES.set(layout.addresses);
    flow::TABLE.set(layout.flow);
    layout.guards.iter().zip(FIRST_BLOCK as u32..).for_each(|(guard, i)| guard.store(i, Relaxed));
    tables::set_length(FIRST_BLOCK + layout.guards.len());
}

/// Called at the start of every basic block, with one of the guards.
#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_trace_pc_guard(guard: &AtomicU32) {
    let (index, counts) = (guard.load(Relaxed), tables::COUNTS.get());
    if index != WATCHED && !counts.is_null() {
        // SAFETY: every index that a guard holds is within a table.
        let count = unsafe { &*counts.add(index as usize) };
        let before = count.load(Relaxed);
        if before % TICK != 0 {
            return count.store(before.wrapping_add(1), Relaxed);
        }
    }
    os::with_return_slot(guard, unusual_block);
}

/// A block that is watched, that runs for the first time, or whose count has reached a tick.
extern "C" fn unusual_block(guard: &AtomicU32, slot: os::ReturnSlot) {
    let index = guard.load(Relaxed);
    if index == WATCHED {
        let offset =
            (guard as *const AtomicU32 as usize).wrapping_sub(GUARDS.get().as_ptr() as usize);
        stacks::enter_block(address(offset / size_of::<u32>()), slot);
    } else if let Some(before @ 1..) = tables::own().map(|table| table.add(index as usize, 1)) {
        // A thread that takes over a table gets here with any count.
        spend(if before % TICK == 0 { TICK } else { 0 });
    }
}

/// Counts one call of a C routine, which returns to `caller` and went through `bytes`.
pub fn charge(caller: usize, bytes: usize) {
    let Some((place, table)) = os::in_executable(caller).zip(tables::own()) else { return };
    let (index, hits) = (2 * CALLERS.number(place).unwrap_or(0), bytes as u64 / BYTES_PER_HIT);
    table.add(index, 1);
    table.add(index + 1, bytes as u64);
    if hits != 0 {
        spend(hits);
        stacks::pass_if_watched(BYTES | place, hits);
    }
}

fn spend(hits: u64) {
    let limit = LIMIT.load(Relaxed);
    // A probe's setup and drop are held to the limit too, since nothing else would end them.
    let is_held = IN_CALL.load(Relaxed) || probe::is_under_way();
    if limit != 0 && is_held && SPENT.fetch_add(hits, Relaxed) > limit {
        if probe::is_under_way() { probe::overrun(false) } else { os::exit(EXIT_HIT_LIMIT) }
    }
}

/// What a table's count at `index` is worth. The calls of a C routine are part of their blocks.
pub fn hits(index: usize, count: u64) -> u64 {
    match index {
        FIRST_BLOCK.. => count,
        _ if index % 2 == 0 => 0,
        _ => count / BYTES_PER_HIT,
    }
}

/// The block, or the bytes of a C routine, that is counted at `index`.
pub fn site(index: usize) -> Option<u64> {
    let bytes = || (index % 2 == 1).then(|| BYTES | CALLERS.key(index / 2));
    index.checked_sub(FIRST_BLOCK).map(address).or_else(bytes)
}

fn address(block: usize) -> u64 {
    ADDRESSES.get().get(block).and_then(|[at, _]| os::in_executable(*at)).unwrap_or(0)
}

pub fn set_limit(hits: u64) {
    LIMIT.store(hits, Relaxed);
    SPENT.store(0, Relaxed);
}

/// Sends the blocks that are `watched` to the stack sampler, and has all others counted.
pub fn watch(watched: impl Fn(u64) -> bool) {
    for (block, guard) in GUARDS.get().iter().enumerate() {
        let index = if watched(address(block)) { WATCHED } else { (FIRST_BLOCK + block) as u32 };
        guard.store(index, Relaxed);
    }
}

/// Returns the hits since the last drain.
pub fn start() -> u64 {
    let mut all = 0;
    tables::all().for_each(|table| table.drain(|index, count| all += hits(index, count)));
    SPENT.store(0, Relaxed);
    all
}

/// Passes the records of all threads since the last drain to `each`, and returns their hits.
pub fn drain(mut each: impl FnMut(u64, u64)) -> u64 {
    let mut all = 0;
    for table in tables::all() {
        table.drain(|index, count| {
            all += hits(index, count);
            match site(index) {
                Some(site) => each(site, hits(index, count)),
                None => each(CALLS | CALLERS.key(index / 2), count),
            }
        });
    }
    all
}
