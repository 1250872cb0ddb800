//! Reads the counter's answers to a batch of probes. `counter/interface.rs` has the format.

use std::cmp::Reverse;

use crate::evidence::Site;
use crate::evidence::interface::{
    CLASS_BITS, END, HEAP, INTEGER, KIND, OVERRUN, PANIC, SUSPECT, WORDS,
};
use crate::evidence::probe::{Constant, Ending, Feature, Probed};
use crate::report::Status;

const RECORD_BYTES: usize = 2 * size_of::<u64>();

/// `reword` turns a panic's message into what the user is to see.
pub fn probed(mut records: &[u8], reword: &dyn Fn(&str) -> String) -> Vec<Probed> {
    let (mut all, mut probed, mut suspects) = (Vec::new(), Probed::default(), Vec::new());
    while let Some((key, rest)) = records.split_first_chunk()
        && let Some((value, rest)) = rest.split_first_chunk()
    {
        let (key, value) = (u64::from_ne_bytes(*key), u64::from_ne_bytes(*value));
        records = rest;
        let mut bytes = || {
            records =
                rest.get((value as usize).next_multiple_of(RECORD_BYTES)..).unwrap_or_default();
            rest.get(..value as usize).unwrap_or_default()
        };
        match key & KIND {
            INTEGER => probed.constants.push(Constant::Integer(value, (key & !KIND) as usize)),
            WORDS => probed.constants.push(Constant::Bytes(bytes().to_vec())),
            PANIC => {
                let message = reword(&String::from_utf8_lossy(bytes()));
                probed.ending = Ending::Crashed(Status::Panicked, message);
            }
            OVERRUN if value == 0 => probed.ending = Ending::Overrun(Status::KilledAtCap),
            OVERRUN => probed.ending = Ending::Overrun(Status::MemoryLimit),
            HEAP => probed.peak_heap_bytes = [probed.peak_heap_bytes[1], value],
            END => {
                // Ties stay in the order in which they ran. Addresses vary with the checkout's path.
                suspects.sort_by_key(|&(hits, _)| hits);
                let suspects = suspects.drain(..).map(|(_, site)| site).collect();
                all.push(Probed { hits: value, suspects, ..std::mem::take(&mut probed) });
            }
            _ => {
                let (site, class) = (Site(key), value % (1 << CLASS_BITS));
                probed.features.push(Feature { site, class });
                suspects.extend((class == SUSPECT).then_some((Reverse(value), site)));
            }
        }
    }
    all
}
