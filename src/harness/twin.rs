//! A library's twin: a second compilation of it, for the counted harness alone.
//!
//! An ordinary build optimises a function differently when it gains a caller, or when other code
//! pushes it into another codegen unit, and its count moves by several percent. In a twin, and in
//! the counted harness, what becomes of a function depends only on itself and what it calls.
//! Published dependencies need no twin, since nobody edits them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::faults;
use super::flags::Flags;
use super::wrapper::COUNTED_CFG;
use crate::process;
use crate::support::error::{Error, Result};

/// Inside Cargo's output folder. A twin has its original's file name.
const FOLDER: &str = "twins";

const APART: [&str; 5] = [
    // Lower levels would link another crate's copy of any generic function.
    "-Copt-level=3",
    "-Ccodegen-units=1",
    // Keeps every function visible, so that LLVM can assume nothing about its callers.
    "-Clink-dead-code",
    // Unlike the usual passes, these are not run again once the crates are joined.
    "-Cno-prepopulate-passes",
    "-Cpasses=default<O2>",
];

/// A twin that is yet to be compiled. Whoever needs it waits for the lock.
pub struct Twin {
    library: PathBuf,
    _lock: File,
}

impl Twin {
    /// A library gets a twin if it `is_editable`, or depends on one that has a twin. Cargo starts
    /// the next crate as soon as the original's metadata is out, so this must come before that.
    pub fn claim(flags: &Flags, is_editable: bool) -> Result<Option<Self>> {
        let is_library = flags.values("--crate-type").all(|kind| matches!(kind, "lib" | "rlib"));
        let has_twin = |value| dependency(value).is_some_and(|(_, twin)| lock_of(&twin).exists());
        let is_needed =
            is_editable && flags.is_optimised() || flags.values("--extern").any(has_twin);
        let library = || {
            let (name, hash) = (flags.value("--crate-name")?, flags.codegen("extra-filename")?);
            twin_of(&Path::new(flags.value("--out-dir")?).join(format!("lib{name}{hash}")))
        };
        let Some(library) = library().filter(|_| is_library && is_needed) else {
            return Ok(None);
        };
        let lock = || {
            library.parent().map(fs::create_dir_all).transpose()?;
            let lock = File::create(lock_of(&library))?;
            lock.lock().map(|()| lock)
        };
        let lock = lock().map_err(|e| Error::file("write", &library, e))?;
        let _ = fs::remove_file(&library);
        Ok(Some(Self { library, _lock: lock }))
    }

    /// A library that will not compile this way does without, but a fault of the machine is an error.
    pub fn compile(self, mut rustc: Command, mut flags: Flags) -> Result<()> {
        flags.values_mut("--out-dir").for_each(|to| *to = Path::new(to).join(FOLDER).into());
        flags.0.retain(|flag| !flag.as_encoded_bytes().starts_with(b"--emit="));
        flags.remove_codegen("incremental");
        // Bitcode is all that the counted link reads.
        flags.add(["-Clinker-plugin-lto", "--cfg", COUNTED_CFG]);
        optimise_apart(&mut flags);
        use_twins(&mut flags);
        let output = rustc.args(flags.0).stdin(Stdio::null()).output();
        let output = output.map_err(|e| Error::file("make", &self.library, e))?;
        if output.status.code().is_none() {
            let ending = process::ending_in_words(output.status);
            return Err(Error::new(format!("the compiler {ending}")));
        }
        let said = String::from_utf8_lossy(&output.stderr);
        faults::named_in(&said).filter(|_| !output.status.success()).map_or(Ok(()), Err)
    }
}

pub fn optimise_apart(flags: &mut Flags) {
    if flags.is_optimised() {
        flags.add(APART);
    }
}

/// Puts each dependency's twin in its place, once that is ready.
pub fn use_twins(flags: &mut Flags) {
    for value in flags.values_mut("--extern") {
        let Some((name, twin)) = value.to_str().and_then(dependency) else { continue };
        let _ = File::open(lock_of(&twin)).and_then(|lock| lock.lock_shared());
        if twin.exists() {
            *value = format!("{name}={}", twin.display()).into();
        }
    }
    // rustc tells an indirect dependency from its twin by a hash.
    let folders = flags.values("-L").filter(|value| value.starts_with("dependency="));
    let folders: Vec<_> = folders.map(|value| format!("-L{value}/{FOLDER}")).collect();
    flags.add(folders);
}

/// The name in an `--extern`, and where that crate's twin would be.
fn dependency(value: &str) -> Option<(&str, PathBuf)> {
    let (name, path) = value.split_once('=')?;
    Some((name, twin_of(Path::new(path))?))
}

fn twin_of(library: &Path) -> Option<PathBuf> {
    Some(library.with_file_name(FOLDER).join(library.file_name()?).with_extension("rlib"))
}

fn lock_of(twin: &Path) -> PathBuf {
    twin.with_extension("lock")
}
