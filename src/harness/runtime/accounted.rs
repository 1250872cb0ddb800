//! Stands in front of a program's own global allocator in the counted build, so that its blocks are
//! in the heap's accounts whether or not they come from the system's allocator.

use std::alloc::{GlobalAlloc, Layout};
use std::ptr;

use crate::interface::{Accounts, Counter, TAG_BYTES};

pub struct Accounted<A: 'static>(pub &'static A);

impl<A: 'static> Accounted<A> {
    fn accounts() -> Accounts {
        unsafe extern "C" {
            static CARGO_LADDER_COUNTER: Counter;
        }
        // SAFETY: the counter defines it, with this layout, and never changes it.
        unsafe { CARGO_LADDER_COUNTER.accounts }
    }

    fn delegate<T>(work: impl FnOnce() -> T) -> T {
        let was = (Self::accounts().delegate)(true);
        let result = work();
        (Self::accounts().delegate)(was);
        result
    }

    /// Enters the block that `make` gives for `layout` and a tag. Null if it gives none.
    unsafe fn enter(layout: Layout, make: impl FnOnce(Layout) -> *mut u8) -> *mut u8 {
        let block =
            with_tag(layout).map_or(ptr::null_mut(), |whole| Self::delegate(|| make(whole)));
        if !block.is_null() {
            unsafe { tag(block, layout).write_unaligned((Self::accounts().enter)(layout.size())) };
        }
        block
    }
}

fn with_tag(layout: Layout) -> Option<Layout> {
    Layout::from_size_align(layout.size() + TAG_BYTES, layout.align()).ok()
}

fn tag(block: *mut u8, layout: Layout) -> *mut u64 {
    block.wrapping_add(layout.size()).cast()
}

// SAFETY: every call goes to the program's allocator, each time with the same longer layout, and
// only the added bytes are read or written.
unsafe impl<A: GlobalAlloc + 'static> GlobalAlloc for Accounted<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { Self::enter(layout, |whole| self.0.alloc(whole)) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { Self::enter(layout, |whole| self.0.alloc_zeroed(whole)) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe {
            (Self::accounts().leave)(tag(block, layout).read_unaligned());
            Self::delegate(|| self.0.dealloc(block, with_tag(layout).unwrap_unchecked()));
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            (Self::accounts().leave)(tag(block, layout).read_unaligned());
            let before = with_tag(layout).unwrap_unchecked();
            let after = Layout::from_size_align_unchecked(size, layout.align());
            let resized = Self::enter(after, |whole| self.0.realloc(block, before, whole.size()));
            if resized.is_null() {
                Self::enter(layout, |_| block);
            }
            resized
        }
    }
}
