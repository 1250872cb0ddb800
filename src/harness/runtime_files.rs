//! The sources of the runtime and the counter, carried inside the tool, and their compilation
//! with the user's own compiler.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::shadow::{self, LONG_AGO, Shadow};
use crate::support::error::{Error, Result};
use crate::support::hash;
use crate::workspace::Workspace;

/// The name by which generated code knows the runtime.
pub const CRATE_NAME: &str = "cargo_ladder_runtime";

macro_rules! files {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!($path))),*] };
}

pub struct Part {
    /// The first is the crate root.
    files: &'static [(&'static str, &'static str)],
    output: &'static str,
    flags: &'static [&'static str],
}

pub const RUNTIME: Part = Part {
    files: files![
        "runtime/lib.rs",
        "runtime/accounted.rs",
        "runtime/call.rs",
        "runtime/digest.rs",
        "runtime/driver.rs",
        "runtime/hunted.rs",
        "runtime/macros.rs",
        "runtime/panics.rs",
        "runtime/probes.rs",
        "runtime/proof.rs",
        "runtime/protocol.rs",
        "runtime/stopwatch.rs",
        "runtime/system.rs",
        "counter/interface.rs",
    ],
    output: "libcargo_ladder_runtime.rlib",
    flags: &["--crate-name", CRATE_NAME, "--edition=2021", "-Copt-level=1"],
};

pub const COUNTER: Part = Part {
    files: files![
        "counter/lib.rs",
        "counter/allocators.rs",
        "counter/blocks.rs",
        "counter/comparisons.rs",
        "counter/constants.rs",
        "counter/flow.rs",
        "counter/heap.rs",
        "counter/interface.rs",
        "counter/kernel.rs",
        "counter/os/mod.rs",
        "counter/os/unix.rs",
        "counter/os/windows.rs",
        "counter/probe.rs",
        "counter/random.rs",
        "counter/records.rs",
        "counter/routines.rs",
        "counter/slots.rs",
        "counter/stacks.rs",
        "counter/tables.rs",
    ],
    output: "counter.o",
    // As part of an executable, it reaches its thread-local table in one instruction.
    flags: &[
        "--crate-name=counter",
        "--edition=2021",
        "--emit=obj",
        "-Copt-level=3",
        "-Cpanic=abort",
        "-Cforce-unwind-tables=yes",
        "-Ccodegen-units=1",
        "-Crelocation-model=pie",
    ],
};

/// Changes whenever a harness built by another version of the tool must not be reused.
pub static VERSION: LazyLock<String> = LazyLock::new(|| {
    let sources = RUNTIME.files.iter().chain(COUNTER.files).map(|(_, text)| *text);
    let parts: Vec<_> = sources.chain([env!("CARGO_PKG_VERSION")]).collect();
    format!("{:016x}", hash::stable(&parts))
});

/// What the parts are compiled with, and where they go.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Toolchain {
    rustc: PathBuf,
    pub target: String,
    /// Holds rust-lld and rust-objcopy.
    pub tools: PathBuf,
    /// For this compiler and target alone.
    pub folder: PathBuf,
}

impl Toolchain {
    pub fn of(workspace: &Workspace, shadow: &Shadow) -> Self {
        let (compiler, target) = (&workspace.compiler, workspace.target());
        let key = hash::stable(&[&VERSION, &compiler.version, target]);
        Self {
            rustc: compiler.path.clone(),
            target: target.to_owned(),
            tools: compiler.sysroot.join("lib/rustlib").join(&compiler.host).join("bin"),
            folder: shadow.kept.join("runtime").join(format!("{key:016x}")),
        }
    }
}

impl Part {
    /// Compiles the part, unless that has been done. The first to need it makes it while others wait.
    pub fn compile(&self, toolchain: &Toolchain) -> Result<PathBuf> {
        let Toolchain { folder, rustc, target, .. } = toolchain;
        let output = folder.join(self.output);
        let io = |cause| Error::file("write", &output, cause);
        fs::create_dir_all(folder).map_err(io)?;
        let lock = File::create(output.with_extension("lock")).map_err(io)?;
        lock.lock().map_err(io)?;
        if output.exists() {
            return Ok(output);
        }
        let sources = output.with_extension("sources");
        for (path, text) in self.files {
            shadow::write(&sources.join(path), &in_edition_2021(text), LONG_AGO)?;
        }
        let partial = output.with_extension("partial");
        let mut command = Command::new(rustc);
        command.arg(sources.join(self.files[0].0)).args(self.flags).args([
            "--crate-type=lib",
            "--cap-lints=allow",
            "-o",
        ]);
        command.arg(&partial).arg(format!("--target={target}"));
        let result = command.output().map_err(|e| Error::file("run", rustc, e))?;
        if !result.status.success() {
            return Err(Error::new("this toolchain cannot compile cargo ladder's runtime")
                .note(String::from_utf8_lossy(&result.stderr))
                .help("use a newer Rust toolchain"));
        }
        fs::rename(&partial, &output).map_err(io)?;
        Ok(output)
    }
}

/// These files are linted as a part of this package, whose edition asks for two spellings that
/// compilers before 1.82 do not know.
fn in_edition_2021(source: &str) -> String {
    source
        .replace("unsafe extern \"C\" {", "extern \"C\" {")
        .replace("unsafe extern \"system\" {", "extern \"system\" {")
        .replace("unsafe(no_mangle)", "no_mangle")
}
