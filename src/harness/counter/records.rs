//! The buffer in which the counter gathers its answer.

use std::mem::size_of;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use crate::interface::Records;
use crate::slots::Shared;

/// In words: room for a batch of probes, and for each block's part of the flow.
const LEAST_ROOM: usize = 1 << 23;
const ROOM_PER_BLOCK: usize = 16;

static WORDS: Shared<AtomicU64> = Shared::new();
static USED: AtomicUsize = AtomicUsize::new(0);

pub fn clear() {
    if WORDS.get().is_empty() {
        WORDS.set(crate::os::zeroed(LEAST_ROOM + ROOM_PER_BLOCK * crate::tables::length()));
    }
    USED.store(0, Relaxed);
}

pub fn push(key: u64, value: u64) {
    let at = USED.fetch_add(2, Relaxed);
    if let Some([first, second, ..]) = WORDS.get().get(at..) {
        first.store(key, Relaxed);
        second.store(value, Relaxed);
    }
}

pub fn all() -> Records {
    let words = WORDS.get();
    let bytes = USED.load(Relaxed).min(words.len()) * size_of::<u64>();
    Records { start: words.as_ptr().cast(), bytes }
}

/// Writes a record of this kind with the length, and then the bytes, padded to whole records.
///
/// # Safety
/// `length` bytes must be readable from `start`.
pub unsafe extern "C" fn push_bytes(kind: u64, start: *const u8, length: usize) {
    let words = 2 + 2 * length.div_ceil(2 * size_of::<u64>());
    let at = USED.fetch_add(words, Relaxed);
    let Some([key, value, rest @ ..]) = WORDS.get().get(at..at.wrapping_add(words)) else { return };
    key.store(kind, Relaxed);
    value.store(length as u64, Relaxed);
    for i in 0..length {
        // SAFETY: the words are ours alone, and have room.
        unsafe { rest.as_ptr().cast::<u8>().cast_mut().add(i).write_volatile(start.add(i).read()) };
    }
}
