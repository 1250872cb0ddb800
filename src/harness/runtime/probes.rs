//! Serves a hunt: reads batches of probes, runs each, and answers with the counter's records.
//!
//! A message is its length in bytes, as a native word, and then that many bytes. A probe is the words
//! of its `Probing`, its two sizes, the lengths of its two inputs, and then those inputs.

use std::fs::File;
use std::io::{Read, Write};
use std::mem::size_of;
use std::sync::OnceLock;

use crate::interface::{PANIC, Prober, Probing, Records};
use crate::{Driver, hunted, panics, system};

static ANSWERS: OnceLock<File> = OnceLock::new();

pub fn serve(climb: fn(&mut Driver), driver: &mut Driver, prober: Prober) -> ! {
    let (mut questions, answers) = crate::driver::or_quit(system::take_standard_streams());
    let _ = ANSWERS.set(answers);
    panics::listen(Some(prober));
    let (mut length, mut batch) = ([0; 8], Vec::new());
    while questions.read_exact(&mut length).is_ok() {
        batch.resize(u64::from_ne_bytes(length) as usize, 0);
        crate::driver::or_quit(questions.read_exact(&mut batch));
        let mut rest = &batch[..];
        let mut is_spoilt = false;
        while !rest.is_empty() && !is_spoilt {
            is_spoilt = probe(&mut rest, climb, driver, prober);
        }
        answer((prober.take_records)());
        if is_spoilt {
            break;
        }
    }
    std::process::exit(0)
}

fn take<'a>(rest: &mut &'a [u8], length: usize) -> &'a [u8] {
    let (taken, left) = rest.split_at(length);
    *rest = left;
    taken
}

/// Runs the probe at the start of `rest`, and says whether the process must now end.
fn probe(rest: &mut &[u8], climb: fn(&mut Driver), driver: &mut Driver, prober: Prober) -> bool {
    let mut word = || u64::from_ne_bytes(take(rest, size_of::<u64>()).try_into().unwrap());
    let orders = Probing::from_words(std::array::from_fn(|_| word()));
    let (sizes, lengths) = ([word(), word()], [word(), word()]);
    let inputs = lengths.map(|length| take(rest, length as usize));
    let mut has_panicked = false;
    let mut call = |is_larger: bool| {
        hunted::set(inputs[usize::from(is_larger)].to_vec());
        driver.probe(prober, sizes[usize::from(is_larger)], is_larger);
        if let Some(mut panic) = panics::catch(&mut || climb(driver)) {
            if !driver.stop_probe() {
                panic += " (outside `run`)";
            }
            // SAFETY: the pointer and length are those of a live string.
            unsafe { (prober.note)(PANIC, panic.as_ptr(), panic.len()) };
            has_panicked = true;
        }
        driver.may_be_suspect() && !has_panicked
    };
    // SAFETY: the orders outlive `end`.
    unsafe { (prober.begin)(&orders, answer) };
    if orders.runs_both {
        call(false);
        call(true);
    } else if call(true) && sizes[0] != 0 {
        call(false);
    }
    (prober.end)();
    has_panicked && orders.ends_at_panic
}

extern "C" fn answer(records: Records) {
    let Some(mut answers) = ANSWERS.get() else { return };
    // SAFETY: the counter leaves its records alone until the next probe.
    let bytes = unsafe { std::slice::from_raw_parts(records.start, records.bytes) };
    let message = [&(bytes.len() as u64).to_ne_bytes(), bytes].concat();
    crate::driver::or_quit(answers.write_all(&message));
}
