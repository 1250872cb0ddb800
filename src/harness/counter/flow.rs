//! Where control can go from each block: LLVM's table, and the calls made through pointers.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::interface::{BLOCK, EDGE};
use crate::os::{in_executable, with_caller};
use crate::slots::filled;
use crate::slots::{Shared, Slots};
use crate::{IN_CALL, records};

/// How many pairs of a caller and a callee are remembered.
const PAIRS: usize = 1 << 13;

pub static TABLE: Shared<usize> = Shared::new();

static INDIRECT: Slots<PAIRS> = Slots::new();
static IS_TAKEN: [AtomicBool; PAIRS] = filled!(AtomicBool::new(false); PAIRS);

with_caller! {
    if IN_CALL: __sanitizer_cov_trace_pc_indir => call_through_pointer,
}

extern "C" fn call_through_pointer(callee: usize, _: usize, _: usize, caller: usize) {
    let pair = in_executable(caller).zip(in_executable(callee));
    let number = pair.and_then(|(from, to)| INDIRECT.number(from << 32 | to));
    if let Some(is_taken) = number.and_then(|number| IS_TAKEN.get(number)) {
        is_taken.store(true, Relaxed);
    }
}

pub fn start() {
    INDIRECT.with(&IS_TAKEN).for_each(|(_, is_taken)| is_taken.store(false, Relaxed));
}

pub fn stop() {
    for (pair, _) in INDIRECT.with(&IS_TAKEN).filter(|(_, is_taken)| is_taken.load(Relaxed)) {
        records::push(EDGE | pair >> 32, u64::from(pair as u32));
    }
}

pub fn write_static() {
    let mut words = TABLE.get().iter().copied();
    // A weak function that is absent shows as a 0, which ends its list early.
    while let Some(from) = words.find(|&word| word != 0) {
        let from = in_executable(from).unwrap_or(0);
        let mut write_list = || {
            let list = words.by_ref().take_while(|&to| to != 0).filter_map(in_executable);
            list.map(|to| records::push(EDGE | from, to)).count()
        };
        let (successors, _callees) = (write_list(), write_list());
        records::push(BLOCK | from, successors as u64);
    }
}
