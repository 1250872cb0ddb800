//! Stand-ins for the system's allocator.
//!
//! `free` is not told a size, so each block ends in its tag. A block whose tag makes no sense came
//! from inside the C library, and is left out of the accounts.

use crate::blocks::charge;
use crate::heap;
use crate::interface::TAG_BYTES;
use crate::os;

// SAFETY, for all that follow: `block` is null or a live block of the system's, and all of its
// usable size may be read and written.

/// Where the tag of `block` is, and the most bytes that fit before it.
unsafe fn tag(block: *mut u8) -> Option<(*mut u64, usize)> {
    let room = unsafe { os::usable_size(block) }.checked_sub(TAG_BYTES)?;
    Some((block.wrapping_add(room).cast(), room))
}

unsafe fn enter(block: *mut u8, size: usize, caller: usize) -> *mut u8 {
    heap::check_room(size);
    if let Some((tag, _)) = unsafe { tag(block) } {
        unsafe { tag.write_unaligned(heap::enter(size, caller)) };
    }
    block
}

/// Takes `block` out of the accounts, and returns its size if it was in them.
unsafe fn leave(block: *mut u8) -> Option<usize> {
    let (tag, room) = unsafe { tag(block) }?;
    let size = heap::leave(unsafe { tag.read_unaligned() }, room)?;
    unsafe { tag.write_unaligned(0) };
    Some(size)
}

extern "C" fn allocate(size: usize, _: usize, _: usize, caller: usize) -> *mut u8 {
    unsafe { enter(os::allocate(size.saturating_add(TAG_BYTES)), size, caller) }
}

/// Zeroing is work, whether the C library does it now or the kernel later.
extern "C" fn allocate_zeroed(count: usize, each: usize, _: usize, caller: usize) -> *mut u8 {
    let size = count.saturating_mul(each);
    let block =
        unsafe { enter(os::allocate_zeroed(1, size.saturating_add(TAG_BYTES)), size, caller) };
    charge(caller, if block.is_null() { 0 } else { size });
    block
}

/// Whether a block moves depends on its neighbours, which unrelated code changes. So one that grows
/// by half or more always pays for a copy, which in sum is never more than linear. One that grows by
/// less pays only if it moves, since growing in place is what keeps that from being quadratic.
unsafe extern "C" fn resize(block: *mut u8, size: usize, _: usize, caller: usize) -> *mut u8 {
    let before = unsafe { leave(block) };
    let resized = unsafe { os::resize(block, size.saturating_add(TAG_BYTES)) };
    if let (true, Some(before)) = (resized.is_null(), before) {
        unsafe { enter(block, before, caller) };
    }
    let kept = before.unwrap_or(0).min(size);
    charge(caller, if resized != block || size - kept >= kept / 2 { kept } else { 0 });
    unsafe { enter(resized, size, caller) }
}

unsafe extern "C" fn release(block: *mut u8) {
    unsafe {
        leave(block);
        os::release(block);
    }
}

#[cfg(unix)]
mod unix {
    use std::mem::size_of;

    use super::*;

    unsafe extern "C" {
        fn __real_posix_memalign(block: *mut *mut u8, alignment: usize, size: usize) -> i32;
        fn __real_strlen(text: *const u8) -> usize;
        fn __real_memmove(to: *mut u8, from: *const u8, length: usize) -> *mut u8;
    }

    os::with_caller! {
        __wrap_malloc => allocate,
        __wrap_posix_memalign => allocate_aligned,
        __wrap_calloc => allocate_zeroed,
        __wrap_realloc => resize,
        __wrap_aligned_alloc => allocate_at_alignment,
        __wrap_memalign => allocate_at_alignment,
        __wrap_strdup => duplicate,
        __wrap_free => release,
        __wrap_malloc_usable_size => usable_size,
        __wrap_malloc_size => usable_size,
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

    unsafe extern "C" fn allocate_aligned(
        block: *mut *mut u8,
        alignment: usize,
        size: usize,
        caller: usize,
    ) -> i32 {
        let error =
            unsafe { __real_posix_memalign(block, alignment, size.saturating_add(TAG_BYTES)) };
        if error == 0 {
            unsafe { enter(*block, size, caller) };
        }
        error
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
    unsafe extern "C" fn usable_size(block: *mut u8) -> usize {
        match unsafe { tag(block) } {
            Some((tag, room)) if heap::is_tag(unsafe { tag.read_unaligned() }, room) => room,
            _ => unsafe { os::usable_size(block) },
        }
    }
}

/// Rust allocates from the process's heap. Other heaps, and unusual flags, are passed through.
#[cfg(windows)]
mod windows {
    use super::*;

    fn is_usual(heap: usize, flags: u32) -> bool {
        flags == 0 && heap == unsafe { os::GetProcessHeap() }
    }

    os::imports! {
        __imp___wrap_HeapAlloc => fn heap_alloc(heap: usize, flags: u32, size: usize) -> *mut u8 {
            let caller = heap_alloc as *const () as usize;
            match flags {
                _ if !is_usual(heap, flags & !os::HEAP_ZERO_MEMORY) => unsafe { os::HeapAlloc(heap, flags, size) },
                0 => allocate(size, 0, 0, caller),
                _ => allocate_zeroed(1, size, 0, caller),
            }
        }
        __imp___wrap_HeapReAlloc => fn heap_realloc(heap: usize, flags: u32, block: *mut u8, size: usize) -> *mut u8 {
            match is_usual(heap, flags) {
                true => unsafe { resize(block, size, 0, heap_realloc as *const () as usize) },
                false => unsafe { os::HeapReAlloc(heap, flags, block, size) },
            }
        }
        __imp___wrap_HeapFree => fn heap_free(heap: usize, flags: u32, block: *mut u8) -> i32 {
            if !is_usual(heap, flags) {
                return unsafe { os::HeapFree(heap, flags, block) };
            }
            unsafe { release(block) };
            1
        }
    }
}
