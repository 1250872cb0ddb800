//! Containers that need no allocator and no lock.

use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize};

/// How far to look for a key's slot before giving up.
const MOST_PROBES: usize = 64;

/// An array of values that are not `Copy`.
macro_rules! filled {
    ($type:ident::new($($argument:expr)?); $length:expr) => {{
        #[allow(clippy::declare_interior_mutable_const)]
        const EACH: $type = $type::new($($argument)?);
        [EACH; $length]
    }};
}
pub(crate) use filled;

/// A slice that is set once, and is empty until then.
pub struct Shared<T: 'static> {
    start: AtomicPtr<T>,
    length: AtomicUsize,
}

impl<T: Sync> Shared<T> {
    pub const fn new() -> Self {
        Self { start: AtomicPtr::new(NonNull::dangling().as_ptr()), length: AtomicUsize::new(0) }
    }

    /// Only the first slice is kept.
    pub fn set(&self, slice: &'static [T]) {
        let start = slice.as_ptr().cast_mut();
        if !slice.is_empty()
            && self
                .start
                .compare_exchange(NonNull::dangling().as_ptr(), start, Relaxed, Relaxed)
                .is_ok()
        {
            self.length.store(slice.len(), Release);
        }
    }

    #[inline]
    pub fn get(&self) -> &'static [T] {
        let length = self.length.load(Acquire);
        // SAFETY: a length other than 0 was stored after its start, and neither changes again.
        unsafe { std::slice::from_raw_parts(self.start.load(Relaxed), length) }
    }
}

/// Gives each key but 0 a number below `N`, in the order in which keys are first seen. Going
/// through the keys then costs no more than there are of them.
pub struct Slots<const N: usize> {
    /// An open-addressed table of numbers, each stored plus 1.
    numbers: [AtomicUsize; N],
    keys: [AtomicU64; N],
    used: AtomicUsize,
}

impl<const N: usize> Slots<N> {
    pub const fn new() -> Self {
        Self {
            numbers: filled!(AtomicUsize::new(0); N),
            keys: filled!(AtomicU64::new(0); N),
            used: AtomicUsize::new(0),
        }
    }

    /// `None` if there is no room for a new key.
    #[inline]
    pub fn number(&self, key: u64) -> Option<usize> {
        let home = (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize;
        (0..MOST_PROBES).find_map(|probe| {
            let slot = &self.numbers[home.wrapping_add(probe) % N];
            if slot.load(Acquire) == 0 {
                // If another thread takes the slot first, this number is never used.
                let new = self.used.fetch_add(1, Relaxed);
                self.keys.get(new)?.store(key, Relaxed);
                let _ = slot.compare_exchange(0, new + 1, Release, Relaxed);
            }
            Some(slot.load(Acquire).wrapping_sub(1)).filter(|&number| self.key(number) == key)
        })
    }

    pub fn key(&self, number: usize) -> u64 {
        self.keys.get(number).map_or(0, |key| key.load(Relaxed))
    }

    /// Each key, with the entry of `values` that has its number.
    pub fn with<'a, T>(&'a self, values: &'a [T; N]) -> impl Iterator<Item = (u64, &'a T)> {
        self.keys.iter().map(|key| key.load(Relaxed)).zip(values).take(self.used.load(Relaxed))
    }
}

/// Well-spread bits from any number.
pub fn scramble(serial: u64) -> u64 {
    let x = serial.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let x = (x ^ (x >> 31)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    x ^ (x >> 29)
}
