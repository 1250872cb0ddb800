//! Counts per site. Each thread has its own table, so counting needs no atomic instruction.
//!
//! Tables only ever go up. A call's counts are the totals at its stop less those at its start,
//! which is safe while other threads run, and leaves the setup's cost known as well.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};

use crate::{Output, in_executable, routines, stacks, words, zeroed};

/// A table starts with a link to the next table and a flag saying that a thread has it. Two
/// counts for each place that calls a memory routine follow, and then one for each block.
const NEXT: usize = 0;
const TAKEN: usize = 1;
const FIRST_PLACE: usize = 2;
const FIRST_BLOCK: usize = FIRST_PLACE + 2 * routines::PLACES;

/// The step limit is looked at whenever one count passes a multiple of this.
const TICK: u64 = 1 << 16;

/// A range of words that LLVM announced at start-up.
struct Section(AtomicPtr<usize>, AtomicUsize);

static GUARDS: AtomicPtr<AtomicU32> = AtomicPtr::new(ptr::null_mut());
static TABLE_LENGTH: AtomicUsize = AtomicUsize::new(0);
/// Each block's address and flags, in the order of the guards.
static ADDRESSES: Section = Section::new();
/// Each block's address, its successors, 0, its callees, 0.
static FLOW: Section = Section::new();

static TABLES: AtomicU64 = AtomicU64::new(0);
static THREADED: AtomicBool = AtomicBool::new(false);
static EXIT_KEY: AtomicU32 = AtomicU32::new(0);
/// A table that holds the totals at the start, negated, and after the stop the call's counts.
static CALL: AtomicPtr<AtomicU64> = AtomicPtr::new(ptr::null_mut());
static SETUP_STEPS: AtomicU64 = AtomicU64::new(0);

static LIMIT: AtomicU64 = AtomicU64::new(0);
static IN_CALL: AtomicBool = AtomicBool::new(false);
static SPENT: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static TABLE: Cell<*const AtomicU64> = const { Cell::new(ptr::null()) };
}

unsafe extern "C" {
    fn pthread_key_create(key: *mut u32, on_exit: unsafe extern "C" fn(*mut c_void)) -> i32;
    fn pthread_setspecific(key: u32, value: *const c_void) -> i32;
    safe fn _exit(code: i32) -> !;
}

impl Section {
    const fn new() -> Self {
        Self(AtomicPtr::new(ptr::dangling_mut()), AtomicUsize::new(0))
    }

    fn set(&self, start: *mut usize, end: *mut usize) {
        self.0.store(start, Relaxed);
        self.1.store((end.addr() - start.addr()) / size_of::<usize>(), Relaxed);
    }

    fn words(&self) -> &'static [usize] {
        // SAFETY: empty, or a section of the executable.
        unsafe { std::slice::from_raw_parts(self.0.load(Relaxed), self.1.load(Relaxed)) }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_trace_pc_guard_init(
    start: *mut AtomicU32,
    end: *mut AtomicU32,
) {
    // SAFETY: LLVM passes the bounds of its guards, once, before any thread starts.
    unsafe {
        let guards = std::slice::from_raw_parts(start, end.offset_from(start) as usize);
        guards.iter().zip(FIRST_BLOCK as u32..).for_each(|(guard, i)| guard.store(i, Relaxed));
        pthread_key_create(EXIT_KEY.as_ptr(), release_table);
        TABLE_LENGTH.store(FIRST_BLOCK + guards.len(), Relaxed);
    }
    GUARDS.store(start, Relaxed);
    CALL.store(zeroed(TABLE_LENGTH.load(Relaxed)).as_ptr().cast_mut(), Relaxed);
}

#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_pcs_init(start: *mut usize, end: *mut usize) {
    ADDRESSES.set(start, end);
}

#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_cfs_init(start: *mut usize, end: *mut usize) {
    FLOW.set(start, end);
}

/// Called at the start of every basic block. A guard holds its block's index in the tables, or
/// 0 if the block is watched.
#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_trace_pc_guard(guard: &AtomicU32) {
    let (index, table) = (guard.load(Relaxed) as usize, TABLE.get());
    if index == 0 || table.is_null() {
        return unusual_block(guard);
    }
    // SAFETY: every index that a guard holds is within a table.
    if add(unsafe { &*table.add(index) }, 1).is_multiple_of(TICK) {
        spend(TICK);
    }
}

#[cold]
#[inline(never)]
extern "C" fn unusual_block(guard: &AtomicU32) {
    match guard.load(Relaxed) as usize {
        0 if IN_CALL.load(Relaxed) => {
            let block =
                (ptr::from_ref(guard).addr() - GUARDS.load(Relaxed).addr()) / size_of::<u32>();
            stacks::pass(site(FIRST_BLOCK + block), 1);
        }
        0 => {}
        index => count(index, 1),
    }
}

/// Counts one call of a memory routine from the place with this index.
pub fn count_routine(place: usize, bytes: u64) {
    count(FIRST_PLACE + 2 * place, 1);
    count(FIRST_PLACE + 2 * place + 1, bytes);
    if bytes >= words::BYTES_PER_STEP && LIMIT.load(Relaxed) != 0 {
        spend(bytes / words::BYTES_PER_STEP);
    }
}

fn count(index: usize, amount: u64) {
    if let Some(count) = own_table().get(index) {
        add(count, amount);
    }
}

/// Only one thread writes to a table, so this need not be one atomic operation.
#[inline(always)]
fn add(count: &AtomicU64, amount: u64) -> u64 {
    let sum = count.load(Relaxed).wrapping_add(amount);
    count.store(sum, Relaxed);
    sum
}

#[cold]
#[inline(never)]
extern "C" fn spend(steps: u64) {
    let limit = LIMIT.load(Relaxed);
    if limit != 0 && IN_CALL.load(Relaxed) && SPENT.fetch_add(steps, Relaxed) > limit {
        _exit(words::EXIT_STEP_LIMIT);
    }
}

/// The table at `start`; empty for null, and so before LLVM's start-up call.
fn table(start: *const AtomicU64) -> &'static [AtomicU64] {
    // SAFETY: any other pointer here came from `zeroed`, with this length.
    if start.is_null() {
        &[]
    } else {
        unsafe { std::slice::from_raw_parts(start, TABLE_LENGTH.load(Relaxed)) }
    }
}

fn tables() -> impl Iterator<Item = &'static [AtomicU64]> {
    let linked = |link: &AtomicU64| Some(table(link.load(Acquire) as _)).filter(|t| !t.is_empty());
    std::iter::successors(linked(&TABLES), move |table| linked(table.get(NEXT)?))
}

/// This thread's table. A thread takes over the table of one that has ended, if it can.
fn own_table() -> &'static [AtomicU64] {
    let length = TABLE_LENGTH.load(Relaxed);
    if TABLE.get().is_null() && length != 0 {
        let take = |table: &&[AtomicU64]| table.get(TAKEN).is_some_and(|t| t.swap(1, Acquire) == 0);
        let own = tables().find(take).unwrap_or_else(|| {
            let new = zeroed(length);
            take(&new);
            let link = |next| new.get(NEXT).map(|link| link.store(next, Relaxed));
            let first =
                TABLES.fetch_update(Release, Acquire, |n| link(n).map(|()| new.as_ptr() as u64));
            THREADED.fetch_or(first != Ok(0), Relaxed);
            new
        });
        TABLE.set(own.as_ptr());
        // SAFETY: the key was made at start-up.
        unsafe { pthread_setspecific(EXIT_KEY.load(Relaxed), own.as_ptr().cast()) };
    }
    table(TABLE.get())
}

unsafe extern "C" fn release_table(own: *mut c_void) {
    TABLE.set(ptr::null());
    if let Some(taken) = table(own.cast()).get(TAKEN) {
        taken.store(0, Release);
    }
}

/// The site that a table's index stands for.
fn site(index: usize) -> u64 {
    match index.checked_sub(FIRST_BLOCK) {
        Some(block) => {
            ADDRESSES.words().get(2 * block).and_then(|&at| in_executable(at)).unwrap_or(0)
        }
        None if index.is_multiple_of(2) => {
            routines::place((index - FIRST_PLACE) / 2) | words::CALLS
        }
        None => routines::place((index - FIRST_PLACE) / 2) | words::BYTES,
    }
}

/// Each index with a count in the call's table, and that count, with bytes turned into steps.
fn call_counts() -> impl Iterator<Item = (usize, u64)> {
    let counts = table(CALL.load(Relaxed)).iter().map(|count| count.load(Relaxed)).enumerate();
    counts.filter(|&(_, count)| count != 0).map(|(index, count)| {
        let is_bytes = index < FIRST_BLOCK && !index.is_multiple_of(2);
        (index, if is_bytes { count / words::BYTES_PER_STEP } else { count })
    })
}

/// Adds every thread's counts to the call's table, and returns the steps in it.
fn gather() -> u64 {
    for counts in tables() {
        for (count, sum) in counts.iter().zip(table(CALL.load(Relaxed))).skip(FIRST_PLACE) {
            // Most counts are 0, and the pages that would hold their sums can stay untouched.
            if let count @ 1.. = count.load(Relaxed) {
                add(sum, count);
            }
        }
    }
    let is_calls = |index: usize| index < FIRST_BLOCK && index.is_multiple_of(2);
    call_counts().filter(|&(index, _)| !is_calls(index)).map(|(_, steps)| steps).sum()
}

fn rewrite_call_table(change: fn(u64) -> u64) {
    for sum in table(CALL.load(Relaxed)).iter().filter(|sum| sum.load(Relaxed) != 0) {
        sum.store(change(sum.load(Relaxed)), Relaxed);
    }
}

pub fn set_limit(steps: u64) {
    LIMIT.store(steps, Relaxed);
}

/// Sends the blocks that are `watched` to the stack sampler.
pub fn watch(watched: impl Fn(u64) -> bool) {
    for index in (FIRST_BLOCK..TABLE_LENGTH.load(Relaxed)).filter(|&i| watched(site(i))) {
        // SAFETY: there is a guard for each block in a table.
        unsafe { (*GUARDS.load(Relaxed).add(index - FIRST_BLOCK)).store(0, Relaxed) };
    }
}

pub fn start() {
    rewrite_call_table(|_| 0);
    SETUP_STEPS.store(gather(), Relaxed);
    rewrite_call_table(u64::wrapping_neg);
    SPENT.store(0, Relaxed);
    IN_CALL.store(true, Relaxed);
}

/// The steps since the start, and those before it.
pub fn stop() -> (u64, u64) {
    IN_CALL.store(false, Relaxed);
    (gather(), SETUP_STEPS.load(Relaxed))
}

pub fn write_counts(output: Output) {
    output.word(u64::from(THREADED.load(Relaxed)));
    for (index, steps) in call_counts() {
        output.word(site(index));
        output.word(steps);
    }
    output.word(words::END);
}

/// Writes the edges from each block to its successors and to the functions that it calls.
pub fn write_flow(output: Output) {
    let mut words = FLOW.words().iter().copied();
    // A weak function that is absent shows as a 0, which ends its list early.
    while let Some(from) = words.find(|&word| word != 0) {
        for _successors_then_callees in 0..2 {
            for to in words.by_ref().take_while(|&to| to != 0).filter_map(in_executable) {
                output.word(in_executable(from).unwrap_or(0));
                output.word(to);
            }
        }
    }
}
