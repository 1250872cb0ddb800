//! Stack samples, taken as watched sites do their work, to find the lines that lead to them.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicPtr, AtomicU64, AtomicUsize};

use crate::{Output, blocks, in_executable, random, words};

/// Enough frames to get out of std and name several callers.
const MOST_FRAMES: usize = 64;
/// Room for a thousand samples of that depth.
const ROOM: usize = 1 << 16;

/// The watched sites, in rising order. The runtime keeps them alive.
static WATCHED: AtomicPtr<u64> = AtomicPtr::new(ptr::dangling_mut());
static WATCHED_LENGTH: AtomicUsize = AtomicUsize::new(0);
static STRIDE: AtomicU64 = AtomicU64::new(0);
static UNTIL_SAMPLE: AtomicI64 = AtomicI64::new(0);

/// Set during the call, if anything is watched.
static READY: AtomicBool = AtomicBool::new(false);
/// Held while a sample is being taken.
static BUSY: AtomicBool = AtomicBool::new(false);
static SAMPLES: [AtomicU64; ROOM] = [const { AtomicU64::new(0) }; ROOM];
static USED: AtomicUsize = AtomicUsize::new(0);

type Visit = unsafe extern "C" fn(*mut c_void, *mut usize) -> i32;

unsafe extern "C" {
    fn _Unwind_Backtrace(visit: Visit, frames_left: *mut usize) -> i32;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    safe fn signal(number: i32, handler: extern "C" fn(i32)) -> usize;
    safe fn ualarm(first_micros: u32, interval_micros: u32) -> u32;
}

pub fn configure(watched: &[u64], stride: u64) {
    WATCHED.store(watched.as_ptr().cast_mut(), Relaxed);
    WATCHED_LENGTH.store(watched.len(), Relaxed);
    STRIDE.store(stride, Relaxed);
    if !watched.is_empty() {
        blocks::watch(is_watched);
    }
}

fn is_watched(site: u64) -> bool {
    // SAFETY: empty, or the slice that `configure` was given.
    let watched =
        unsafe { std::slice::from_raw_parts(WATCHED.load(Relaxed), WATCHED_LENGTH.load(Relaxed)) };
    watched.binary_search(&site).is_ok()
}

pub fn start() {
    const SIGALRM: i32 = 14;
    extern "C" fn on_alarm(_: i32) {
        sample(words::CLOCK);
    }
    USED.store(0, Relaxed);
    UNTIL_SAMPLE.store(STRIDE.load(Relaxed) as i64 / 2, Relaxed);
    READY.store(WATCHED_LENGTH.load(Relaxed) != 0, Release);
    if is_watched(words::CLOCK) {
        let micros = STRIDE.load(Relaxed).clamp(500, 500_000) as u32;
        signal(SIGALRM, on_alarm);
        ualarm(micros, micros);
    }
}

pub fn stop() {
    READY.store(false, Release);
    if is_watched(words::CLOCK) {
        ualarm(0, 0);
    }
}

#[inline]
pub fn pass_if_watched(site: u64, amount: u64) {
    if READY.load(Relaxed) && is_watched(site) {
        pass(site, amount);
    }
}

/// Notes that a watched site did this much work, and samples once for each stride of it.
pub fn pass(site: u64, amount: u64) {
    let mut until = UNTIL_SAMPLE.load(Relaxed).saturating_sub(amount as i64);
    while until <= 0 && sample(site) {
        // Strides vary around their mean, so as not to fall in step with a loop.
        let stride = STRIDE.load(Relaxed) | 1;
        until += (stride / 2 + 1 + random::scramble(USED.load(Relaxed) as u64) % stride) as i64;
    }
    UNTIL_SAMPLE.store(until, Relaxed);
}

fn sample(site: u64) -> bool {
    unsafe extern "C" fn visit(frame: *mut c_void, frames_left: *mut usize) -> i32 {
        // SAFETY: the unwinder passes a live frame, and the count from below.
        unsafe {
            if let Some(address) = in_executable(_Unwind_GetIP(frame)) {
                push(address);
            }
            *frames_left -= 1;
            i32::from(*frames_left == 0)
        }
    }
    if USED.load(Relaxed) + MOST_FRAMES + 2 > ROOM
        || !READY.load(Relaxed)
        || BUSY.swap(true, Acquire)
    {
        return false;
    }
    push(site);
    let mut frames_left = MOST_FRAMES;
    // SAFETY: `visit` is given the kind of context that it expects.
    unsafe { _Unwind_Backtrace(visit, &mut frames_left) };
    push(words::END);
    BUSY.store(false, Release);
    true
}

fn push(word: u64) {
    if let Some(slot) = SAMPLES.get(USED.fetch_add(1, Relaxed)) {
        slot.store(word, Relaxed);
    }
}

pub fn write(output: Output) {
    SAMPLES.iter().take(USED.load(Relaxed)).for_each(|word| output.word(word.load(Relaxed)));
}
