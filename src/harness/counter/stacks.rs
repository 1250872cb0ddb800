//! Stack samples, taken as watched sites do their work, to find the lines that lead to them.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, AtomicUsize};

use crate::interface::{CLOCK, FRAME, MOST_SAMPLES, MOST_WATCHED, SAMPLE};
use crate::slots::filled;
use crate::slots::scramble;
use crate::{IN_CALL, blocks, os, records};

/// Enough frames to get out of std and name several callers.
const MOST_FRAMES: usize = 64;

/// A block calls the counter within this many bytes of its start.
const BLOCK_BYTES: u64 = 256;

/// In rising order.
static WATCHED: [AtomicU64; MOST_WATCHED] = filled!(AtomicU64::new(0); MOST_WATCHED);
static WATCHED_COUNT: AtomicUsize = AtomicUsize::new(0);
static STRIDE: AtomicU64 = AtomicU64::new(0);
static UNTIL_SAMPLE: AtomicI64 = AtomicI64::new(0);
static TAKEN: AtomicUsize = AtomicUsize::new(0);
/// Held while a sample is being taken.
static BUSY: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// While the clock is watched: where the latest block's calls put their return address.
    static LATEST: Cell<Option<os::ReturnSlot>> = const { Cell::new(None) };
    /// The ticks since that block began, and the call that it was making then.
    static TICKS: AtomicU64 = const { AtomicU64::new(0) };
    static CAUGHT: AtomicU64 = const { AtomicU64::new(0) };
}

pub fn configure(watched: &[u64], stride: u64) {
    WATCHED.iter().zip(watched).for_each(|(own, &site)| own.store(site, Relaxed));
    STRIDE.store(stride, Relaxed);
    if WATCHED_COUNT.swap(watched.len().min(MOST_WATCHED), Relaxed) != 0 || !watched.is_empty() {
        blocks::watch(|block| is_clock_watched() || is_watched(block));
    }
}

#[inline]
fn is_watched(site: u64) -> bool {
    let watched = WATCHED.get(..WATCHED_COUNT.load(Relaxed)).unwrap_or_default();
    watched.binary_search_by_key(&site, |own| own.load(Relaxed)).is_ok()
}

/// No site sorts after the clock, so this needs no search.
fn is_clock_watched() -> bool {
    let last = WATCHED.get(WATCHED_COUNT.load(Relaxed).wrapping_sub(1));
    last.is_some_and(|site| site.load(Relaxed) == CLOCK)
}

/// Unwinding takes locks, so a tick only notes the call that is under way. The next block takes
/// the sample.
extern "C" fn tick(_signal: i32) {
    if let Some(slot) = LATEST.get() {
        // SAFETY: the slot is this thread's own.
        let call = unsafe { slot.read() };
        CAUGHT.with(|caught| caught.store(call.unwrap_or(0), Relaxed));
        TICKS.with(|ticks| ticks.fetch_add(1, Relaxed));
    }
}

pub fn start() {
    TAKEN.store(0, Relaxed);
    UNTIL_SAMPLE.store(STRIDE.load(Relaxed) as i64 / 2, Relaxed);
    set_alarm(STRIDE.load(Relaxed).clamp(500, 500_000) as u32);
}

pub fn stop() {
    set_alarm(0);
}

fn set_alarm(micros: u32) {
    if is_clock_watched() {
        // SAFETY: `tick` only reads its stack and sets its own thread's variables.
        unsafe { os::set_alarm(micros, tick) };
    }
}

/// Called for each watched block. While the clock is watched, so is every block.
pub fn enter_block(block: u64, slot: os::ReturnSlot) {
    if !is_clock_watched() {
        return pass(block, 1);
    }
    for _ in 0..TICKS.with(|ticks| ticks.swap(0, Relaxed)) {
        let call = CAUGHT.with(|caught| caught.load(Relaxed));
        sample(CLOCK, (call != 0).then_some((call, block)));
    }
    LATEST.set(Some(slot));
}

#[inline]
pub fn pass_if_watched(site: u64, amount: u64) {
    if is_watched(site) {
        pass(site, amount);
    }
}

/// Notes that a watched site did this much work, and samples once for each stride of it.
fn pass(site: u64, amount: u64) {
    let mut until = UNTIL_SAMPLE.load(Relaxed).saturating_sub(amount as i64);
    while until <= 0 && sample(site, None) {
        // Strides vary around their mean, so as not to fall in step with a loop.
        let stride = STRIDE.load(Relaxed) | 1;
        until += (stride / 2 + 1 + scramble(TAKEN.load(Relaxed) as u64) % stride) as i64;
    }
    UNTIL_SAMPLE.store(until, Relaxed);
}

/// `earlier` is a call that has ended, and the block that now stands in its place on the stack.
fn sample(site: u64, earlier: Option<(u64, u64)>) -> bool {
    if TAKEN.load(Relaxed) >= MOST_SAMPLES || !IN_CALL.load(Relaxed) || BUSY.swap(true, Acquire) {
        return false;
    }
    TAKEN.fetch_add(1, Relaxed);
    records::push(SAMPLE, site);
    let (mut earlier, mut frames) = (earlier, 0);
    os::backtrace(|address| {
        let replaced = earlier.filter(|&(_, block)| address.wrapping_sub(block) < BLOCK_BYTES);
        earlier = earlier.filter(|_| replaced.is_none());
        records::push(FRAME, replaced.map_or(address, |(call, _)| call));
        frames += 1;
        frames < MOST_FRAMES
    });
    BUSY.store(false, Release);
    true
}
