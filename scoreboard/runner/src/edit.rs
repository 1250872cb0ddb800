//! The time from editing one line of the demo to a new verdict.

use std::fs;

use anyhow::Result;

use crate::package::Package;
use crate::results::{Timing, median};
use crate::tool::Tool;

const EDITS: usize = 5;
const COMMANDS: [&[&str]; 4] = [
    &["run", "merge_sort"],
    &["run", "merge_sort", "--metric", "time"],
    &["run"],
    &["run", "--metric", "time"],
];

pub fn measure(tool: &Tool, demo: &Package) -> Result<Vec<Timing>> {
    let demo = demo.copy("demo")?;
    let library = demo.folder.join("src/lib.rs");
    let source = fs::read_to_string(&library)?;
    let (mut timings, mut serial) = (Vec::new(), 0);
    for args in COMMANDS {
        // Someone who is editing has run the same command before.
        tool.time(&demo, args)?;
        let mut seconds = Vec::new();
        for _ in 0..EDITS {
            serial += 1;
            fs::write(&library, format!("{source}\npub const EDIT: u32 = {serial};\n"))?;
            seconds.push(tool.time(&demo, args)?);
        }
        let what =
            format!("demo: edit, then `cargo ladder {}` (median of {EDITS})", args.join(" "));
        timings.extend(median(seconds).map(|seconds| Timing { what, seconds }));
    }
    Ok(timings)
}
