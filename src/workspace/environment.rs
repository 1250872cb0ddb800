//! The facts that make two runs' figures comparable, or not.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use super::Workspace;
use crate::process;
use crate::report::{Environment, STEP_VERSION};
use crate::support::error::{Error, Result};

/// What rustc says of itself. It is all empty if it cannot be run, and then Cargo says why.
#[derive(Clone, Default)]
pub struct Compiler {
    pub version: String,
    pub host: String,
    pub sysroot: PathBuf,
    /// Runs this same compiler from any folder.
    pub path: PathBuf,
}

impl Compiler {
    pub fn ask(rustc: &Path, folder: &Path) -> Self {
        let output = Command::new(rustc).arg("-vV").current_dir(folder).output();
        let said = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned());
        let said = said.unwrap_or_default();
        let host = said.lines().find_map(|line| line.strip_prefix("host: "));
        let [version, host] =
            [said.lines().next(), host].map(|text| text.unwrap_or_default().to_owned());
        let sysroot =
            process::first_line(Command::new(rustc).arg("--print=sysroot").current_dir(folder));
        let sysroot = PathBuf::from(sysroot.unwrap_or_default());
        // rustup's `rustc` chooses a toolchain by the folder.
        let own = sysroot.join("bin/rustc").with_extension(std::env::consts::EXE_EXTENSION);
        let path = if rustc == "rustc" && own.is_file() { own } else { rustc.to_owned() };
        Self { version, host, sysroot, path }
    }
}

pub fn describe(workspace: &Workspace) -> Environment {
    let mut head = Command::new("git");
    head.args(["rev-parse", "HEAD"]).current_dir(workspace.root());
    let commit = workspace.origin.as_ref().map(|origin| origin.commit.clone());
    Environment {
        compiler: workspace.compiler.version.clone(),
        target: workspace.target().to_owned(),
        profile: workspace.flags.profile().to_owned(),
        cpu: process::cpu_name().unwrap_or_default(),
        cores: cores(),
        step_version: STEP_VERSION,
        git_commit: commit.or_else(|| process::first_line(&mut head)),
    }
}

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// The first release that the harness's own code compiles with.
const OLDEST_RUST: [u32; 2] = [1, 75];

/// `compiler` is the first line of `rustc -V`.
pub fn require_supported(compiler: &str) -> Result<()> {
    let version = compiler.split(' ').nth(1).unwrap_or_default();
    let numbers: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
    let [major, minor] = OLDEST_RUST;
    if numbers.len() >= 2 && numbers[..2] < OLDEST_RUST[..] {
        let cause = format!(
            "this project builds with Rust {version}, and cargo ladder needs {major}.{minor}"
        );
        return Err(Error::new(cause).help("use a later toolchain, as in `cargo +stable ladder`"));
    }
    Ok(())
}

#[cfg(test)]
#[test]
fn an_old_compiler_is_refused_with_both_versions() {
    let error = require_supported("rustc 1.74.1 (a28077b28 2023-12-04)").unwrap_err().to_string();
    assert!(error.contains("1.74.1") && error.contains("1.75"), "{error}");
    assert!(
        ["rustc 1.75.0", "rustc 1.100.0-nightly", ""].iter().all(|v| require_supported(v).is_ok())
    );
}
