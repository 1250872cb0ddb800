//! Heap accounts. Each block has a tag, which holds its size and the site that allocated it.

use std::cell::Cell;
use std::mem::size_of;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::interface::{HEAP, KIND};
use crate::slots::{Slots, filled, scramble};
use crate::{IN_CALL, os, probe, records, stacks};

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

thread_local! {
    static IS_DELEGATING: Cell<bool> = const { Cell::new(false) };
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

/// Ends a probe whose heap would pass its limit with a block of this size.
pub fn check_room(size: usize) {
    if !IS_DELEGATING.get() {
        probe::check_heap(WHOLE.live.load(Relaxed).saturating_add(size as u64));
    }
}

/// Enters a block, and returns its tag.
pub fn enter(size: usize, caller: usize) -> u64 {
    if IS_DELEGATING.get() {
        return 0;
    }
    let number = site_number(size, caller).unwrap_or(SITES);
    WHOLE.add(HEAP, size as u64);
    if let Some(account) = BY_SITE.get(number) {
        account.add(SITE_KEYS.key(number), size as u64);
    }
    (size * (SITES + 1) + number) as u64 ^ TAG_MASK
}

/// The size and the site's number.
fn held(tag: u64) -> (usize, usize) {
    let held = (tag ^ TAG_MASK) as usize;
    (held / (SITES + 1), held % (SITES + 1))
}

/// Whether a word makes sense as the tag of a block with this much room. 0 never does.
pub fn is_tag(word: u64, room: usize) -> bool {
    held(word).0 <= room
}

/// Takes a block out of the accounts, and returns its size if it was in them.
pub fn leave(tag: u64, room: usize) -> Option<usize> {
    let (size, number) = is_tag(tag, room).then(|| held(tag))?;
    for account in [&WHOLE].into_iter().chain(BY_SITE.get(number)) {
        account.live.fetch_sub(size as u64, Relaxed);
    }
    Some(size)
}

pub extern "C" fn delegate(is_delegating: bool) -> bool {
    IS_DELEGATING.replace(is_delegating)
}

pub extern "C" fn enter_own(size: usize) -> u64 {
    check_room(size);
    enter(size, enter_own as *const () as usize)
}

pub extern "C" fn leave_own(tag: u64) {
    leave(tag, if tag == 0 { 0 } else { usize::MAX });
}
