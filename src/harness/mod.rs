//! From ladders to executables: generates the harnesses and builds them in a shadow of the
//! user's workspace.

mod build;
mod cargo;
mod diagnostics;
mod faults;
mod generate;
mod inventory;
mod lockfile;
mod manifests;
mod modules;
#[expect(dead_code, reason = "some of it is for the harness's side")]
#[path = "runtime/protocol.rs"]
pub mod protocol;
mod records;
mod runtime_files;
mod shadow;
mod sources;
pub mod symbols;
mod unit;
pub mod wrapper;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

pub use build::build;
pub use records::{Flow, Records, Sample};
pub use shadow::Shadow;
use symbols::Symbols;

use crate::manifest::Workload;
use crate::support::error::Span;

/// Room for a few million frames. Only what is used is ever backed by memory.
pub const STACK_BYTES: u64 = 512 << 20;

/// Loading a large executable on a busy machine is not the workload's doing.
pub const START_ALLOWANCE: Duration = Duration::from_secs(30);

/// The two builds of a harness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Flavour {
    /// What `cargo bench` would build.
    Timed,
    /// The same, with every basic block counted.
    Counted,
}

/// The executables for one Cargo target, and the way to run them as `cargo bench` would.
#[derive(Default)]
pub struct Harness {
    pub timed: Option<PathBuf>,
    pub counted: Option<Counted>,
    /// Why there is no counted build, although one was wanted.
    pub uncounted: Option<String>,
    environment: Vec<(OsString, OsString)>,
}

pub struct Counted {
    pub executable: PathBuf,
    pub flow: Flow,
    pub symbols: Symbols,
    /// False if the global allocator does not go through `malloc`.
    pub sees_heap: bool,
}

impl Harness {
    /// A command for `program`, with the environment that the workloads expect.
    pub fn command(&self, program: impl Into<OsString>) -> Command {
        let mut command = Command::new(program.into());
        command.envs(self.environment.iter().cloned());
        command
    }
}

/// A ladder's place in a harness.
#[derive(Clone)]
pub struct Built {
    pub harness: Arc<Harness>,
    pub id: u64,
    /// The file that holds the ladder's expressions.
    pub file: PathBuf,
    generated: Arc<generate::LadderFile>,
}

impl Built {
    /// The place in the manifest that a line of [`Self::file`] came from.
    pub fn declared_at(&self, workload: &Workload, line: u32, column: u32) -> Span {
        self.generated.span_at(workload, line, column)
    }
}
