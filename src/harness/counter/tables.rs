//! Each thread's table of counts. Only its owner adds to one, so counting needs no atomic
//! instruction. A table lists the counts that are not 0, so reading it costs no more than
//! filling it did.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::size_of;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};

use crate::os;

/// Made only by [`own`], in memory that is never freed.
#[repr(C)]
pub struct Table {
    next: AtomicPtr<Table>,
    is_taken: AtomicBool,
    touched_count: AtomicUsize,
    /// The indices of the counts that are not 0.
    touched: &'static [AtomicU64],
    counts: &'static [AtomicU64],
    /// How much of each count has been read by another thread, which cannot safely clear it.
    read: &'static [AtomicU64],
}

static FIRST: AtomicPtr<Table> = AtomicPtr::new(ptr::null_mut());
static LENGTH: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static OWN: Cell<Option<&'static Table>> = const { Cell::new(None) };
    static IS_PAUSED: Cell<bool> = const { Cell::new(false) };
    /// The start of the own table's counts, or null. This is all that a block needs.
    pub static COUNTS: Cell<*const AtomicU64> = const { Cell::new(ptr::null()) };
}

/// Sets the number of counts in a table. Until then there are no tables.
pub fn set_length(length: usize) {
    extern "C" fn release(_: *mut c_void) {
        COUNTS.set(ptr::null());
        if let Some(table) = OWN.take() {
            table.is_taken.store(false, Release);
        }
    }
    os::install_exit_hook(release);
    LENGTH.store(length, Relaxed);
}

pub fn length() -> usize {
    LENGTH.load(Relaxed)
}

pub fn all() -> impl Iterator<Item = &'static Table> {
    // SAFETY: a link is null, or was set by `Table::new` to a table that is never freed.
    let follow = |link: &AtomicPtr<Table>| unsafe { link.load(Acquire).as_ref() };
    std::iter::successors(follow(&FIRST), move |table| follow(&table.next))
}

pub fn is_threaded() -> bool {
    all().nth(1).is_some()
}

pub extern "C" fn set_paused(is_paused: bool) {
    IS_PAUSED.set(is_paused);
    COUNTS.set(ptr::null());
}

/// This thread's table, unless it is paused.
#[inline(always)]
pub fn own() -> Option<&'static Table> {
    if COUNTS.get().is_null() { take_one() } else { OWN.get() }
}

/// A thread takes over the table of one that has ended, if it can.
#[cold]
fn take_one() -> Option<&'static Table> {
    if IS_PAUSED.get() || LENGTH.load(Relaxed) == 0 {
        return None;
    }
    let table = OWN.get().unwrap_or_else(|| {
        all().find(|table| !table.is_taken.swap(true, Acquire)).unwrap_or_else(Table::new)
    });
    COUNTS.set(table.counts.as_ptr());
    if OWN.replace(Some(table)).is_none() {
        os::ask_for_exit_hook();
    }
    Some(table)
}

impl Table {
    fn new() -> &'static Self {
        let length = LENGTH.load(Relaxed);
        let place = os::zeroed(size_of::<Self>()).as_ptr().cast::<Self>().cast_mut();
        // SAFETY: the place is new, aligned, large enough and never freed.
        let table = unsafe {
            place.write(Self {
                next: AtomicPtr::new(ptr::null_mut()),
                is_taken: AtomicBool::new(true),
                touched_count: AtomicUsize::new(0),
                touched: os::zeroed(length),
                counts: os::zeroed(length),
                read: os::zeroed(length),
            });
            &*place
        };
        let _ = FIRST.fetch_update(Release, Acquire, |first| {
            table.next.store(first, Relaxed);
            Some(place)
        });
        table
    }

    /// Adds to a count of the caller's own table, and returns what it was before.
    #[inline]
    pub fn add(&self, index: usize, amount: u64) -> u64 {
        let Some(count) = self.counts.get(index) else { return 0 };
        let before = count.load(Relaxed);
        count.store(before.wrapping_add(amount), Relaxed);
        let listed = self.touched_count.load(Relaxed);
        if let Some(entry) = self.touched.get(listed).filter(|_| before == 0 && amount != 0) {
            entry.store(index as u64, Relaxed);
            self.touched_count.store(listed + 1, Release);
        }
        before
    }

    /// Passes each count that has risen since the last drain to `each`, with its index.
    pub fn drain(&self, mut each: impl FnMut(usize, u64)) {
        let is_own = OWN.get().is_some_and(|own| ptr::eq(own, self));
        for index in self.touched.iter().take(self.touched_count.load(Acquire)) {
            let index = index.load(Relaxed) as usize;
            let Some((count, read)) = self.counts.get(index).zip(self.read.get(index)) else {
                continue;
            };
            let (total, earlier) = (count.load(Relaxed), read.load(Relaxed));
            if is_own {
                count.store(0, Relaxed);
            }
            // The pages of a lone thread's `read` stay untouched.
            if !is_own || earlier != 0 {
                read.store(if is_own { 0 } else { total }, Relaxed);
            }
            if total != earlier {
                each(index, total.wrapping_sub(earlier));
            }
        }
        if is_own {
            self.touched_count.store(0, Relaxed);
        }
    }
}
