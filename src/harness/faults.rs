//! Faults of the machine. A build that fails for one says nothing about the code, so it is no
//! reason to set a ladder aside, or to fall back on time.

use crate::support::error::Error;

const DISK: (&str, &str) =
    ("the disk is full", "free some space, or choose another disk with `--target-dir`");
const MEMORY: (&str, &str) =
    ("the machine ran out of memory", "give it more, or build less at once with `-j 1`");

/// What the system and the linkers say, in lower case, with its cause and the remedy. A linker that
/// writes through a mapping gets a bus error from a full disk, and the kernel kills for memory.
const SIGNS: [(&str, (&str, &str)); 8] = [
    ("no space left on device", DISK),
    ("disk quota exceeded", DISK),
    ("bus error", DISK),
    ("sigbus", DISK),
    ("cannot allocate memory", MEMORY),
    ("out of memory", MEMORY),
    ("signal 9 [killed]", MEMORY),
    ("sigkill", MEMORY),
];

pub fn named_in(output: &str) -> Option<Error> {
    output.lines().find_map(|line| {
        let (_, (cause, remedy)) =
            SIGNS.iter().find(|(sign, _)| line.to_lowercase().contains(sign))?;
        Some(
            Error::new(format!("the harness cannot be built, probably because {cause}"))
                .note(line.trim())
                .help(*remedy),
        )
    })
}
