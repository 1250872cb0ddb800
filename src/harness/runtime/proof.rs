//! Tries the counter on known work. LLVM does not promise the options that install it, and each of
//! these kinds of work has gone uncounted in some build that still counted plain loops.

use std::fs::File;
use std::hint::black_box;
use std::panic;
use std::path::Path;

use crate::driver::{or_quit, save};
use crate::interface::{BYTES_PER_HIT, Counter};
use crate::protocol::{Inventory, RECORDS_FILE};

const KNOWN: usize = 1 << 14;

/// A build in which a panic cannot be caught ends here, and so does not count either.
pub fn prove(counter: Counter, unwinds: bool, folder: &Path) -> Inventory {
    let read = |work: &mut dyn FnMut()| {
        (counter.start)();
        work();
        (counter.stop)()
    };
    let (text, mut copy) = ("é".repeat(KNOWN / 2), vec![0; KNOWN]);
    let mut works: [(&str, &mut dyn FnMut()); 3] = [
        ("a loop", &mut || (0..black_box(KNOWN)).for_each(|turn| _ = black_box(turn))),
        ("a loop in std", &mut || _ = black_box(std::str::from_utf8(black_box(text.as_bytes())))),
        ("a memory routine", &mut || {
            black_box(&mut copy).copy_from_slice(black_box(text.as_bytes()))
        }),
    ];
    let misses = |(name, work): &mut (&str, &mut dyn FnMut())| {
        (read(work).hits < KNOWN as u64 / BYTES_PER_HIT).then(|| name.to_string())
    };
    let uncounted = works.iter_mut().find_map(misses);
    if unwinds {
        let throw = || {
            let _dropped_on_the_way = black_box(text.clone());
            black_box::<fn()>(|| panic::resume_unwind(Box::new(())))();
        };
        read(&mut || _ = panic::catch_unwind(throw));
    }
    let heap = read(&mut || drop(black_box(Vec::<u8>::with_capacity(black_box(KNOWN)))));
    let mut file = or_quit(File::create(folder.join(RECORDS_FILE)));
    // SAFETY: the records are the counter's latest.
    unsafe { save((counter.flow)(), &mut file) };
    Inventory { ladders: Vec::new(), uncounted, sees_heap: heap.peak_heap_bytes >= KNOWN as u64 }
}
