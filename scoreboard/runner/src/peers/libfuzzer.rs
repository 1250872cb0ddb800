//! libFuzzer, as cargo-fuzz builds it with no sanitizer, on inputs of up to 200 kB. It is taken to
//! have found a bug if any input takes a second, whatever the cause. Crashes do not stop it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, thread};

use anyhow::Result;
use toml::toml;

use crate::hunting::Bug;
use crate::package::{Package, scratch};
use crate::{busy, process};

const TARGET: &str = "x86_64-unknown-linux-gnu";
const RUSTFLAGS: &str = "--cfg fuzzing -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";
const FLAGS: &str = "-max_len=200000 -timeout=1 -fork=1 -ignore_crashes=1 -ignore_ooms=1 \
    -ignore_timeouts=0 -seed=1";

/// Over ten times what a hunt takes to meet any of the bugs that it finds.
const SECONDS: f64 = 70.0;

/// For the last of its child processes to end.
const GRACE: Duration = Duration::from_secs(30);

fn build(bug: &Bug) -> Result<PathBuf> {
    let mut dependencies = bug.dependencies.clone();
    dependencies.insert("libfuzzer-sys".to_owned(), "0.4".into());
    let kind = if bug.input == "text" { "&str" } else { "&[u8]" };
    let source = format!(
        "#![no_main]\nlibfuzzer_sys::fuzz_target!(|input: {kind}| {{ std::hint::black_box({}); }});\n",
        bug.run
    );
    let (name, target) = (format!("fuzz-{}", bug.name), scratch("fuzz-target"));
    let package =
        Package::generate(&name, toml! { dependencies = dependencies }, "main.rs", &source)?;
    let mut cargo = package.release_build();
    cargo.args(["--target", TARGET]).env("RUSTFLAGS", RUSTFLAGS).env("CARGO_TARGET_DIR", &target);
    process::build(&mut cargo, &[0])?;
    Ok(target.join(TARGET).join("release").join(name))
}

fn fuzz(fuzzer: &Path) -> Result<bool> {
    let folder = fuzzer.with_extension("artifacts");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder)?;
    let mut command = Command::new(fuzzer);
    command.args(FLAGS.split(' ')).arg(format!("-max_total_time={SECONDS}")).current_dir(&folder);
    process::run(&mut command, Duration::from_secs_f64(SECONDS) + GRACE)?;
    let mut saved = fs::read_dir(&folder)?.flatten();
    Ok(saved.any(|file| file.file_name().to_string_lossy().starts_with("timeout-")))
}

/// Each bug gets one core, after all are built.
pub fn fuzz_all(bugs: &[Bug]) -> Result<Vec<(String, bool)>> {
    let built = bugs.iter().map(build).collect::<Result<Vec<_>>>()?;
    let mut found: Vec<_> = built.iter().map(|_| Ok(false)).collect();
    let queue = Mutex::new(built.iter().zip(&mut found));
    let next = || queue.lock().ok()?.next();
    let work = || {
        while let Some((fuzzer, found)) = next() {
            eprintln!("[libFuzzer] {}", fuzzer.display());
            *found = fuzz(fuzzer);
        }
    };
    thread::scope(|scope| (0..busy::cores()).for_each(|_| _ = scope.spawn(work)));
    bugs.iter().zip(found).map(|(bug, found)| Ok((bug.name.clone(), found?))).collect()
}
