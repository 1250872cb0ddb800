//! From ladders to executables: generates the harnesses and builds them in a shadow of the
//! user's workspace.

mod allocator;
mod build;
mod cargo;
mod diagnostics;
mod faults;
mod flags;
mod generate;
mod inventory;
mod job;
mod link;
mod links;
mod lockfile;
mod manifests;
mod modules;
mod probed;
#[expect(dead_code, reason = "some of it is for the harness's side")]
#[path = "runtime/protocol.rs"]
pub mod protocol;
mod records;
mod runtime_files;
mod shadow;
mod sources;
mod spare;
pub mod symbols;
mod twin;
mod unit;
pub mod wrapper;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

pub use build::build;
pub use probed::probed;
pub use records::{Flow, Records, Sample};
pub use shadow::Shadow;
use symbols::Symbols;

use crate::evidence::Site;
use crate::manifest::Workload;
use crate::support::error::{Error, Span};

/// Room for a few million frames. Only what is used is ever backed by memory.
pub const STACK_BYTES: u64 = 512 << 20;

/// Loading a large executable on a busy machine is not the workload's doing.
pub const START_ALLOWANCE: Duration = Duration::from_secs(30);

/// A C routine's loop is about a load, a store, an addition and a branch.
const STEPS_PER_ROUTINE_HIT: u64 = 4;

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
    /// An emulator and its arguments, for another machine's executables.
    runner: Vec<OsString>,
}

pub struct Counted {
    pub executable: PathBuf,
    pub flow: Flow,
    pub symbols: Symbols,
    /// False if a dependency's global allocator takes its memory from elsewhere.
    pub sees_heap: bool,
}

impl Counted {
    /// The counted build, or the reason not to trust it.
    fn trusted(
        executable: PathBuf,
        inventory: protocol::Inventory,
        flow: Flow,
    ) -> Result<Self, String> {
        let symbols = Symbols::of(&executable);
        if let Some(work) = inventory.uncounted {
            return Err(format!("the counted build does not count {work}"));
        }
        if flow.blocks().all(|block| symbols.operations(flow.extent(block).0).is_empty()) {
            return Err("the counted build has no line tables".to_owned());
        }
        Ok(Self { executable, flow, symbols, sees_heap: inventory.sees_heap })
    }

    /// The steps that one hit of a site is worth. For a block, that is its operations.
    pub fn weight(&self, site: Site) -> u64 {
        if !site.is_block() {
            return if site.calls().is_some() { STEPS_PER_ROUTINE_HIT } else { 1 };
        }
        let (code, jumps) = self.flow.extent(site);
        let operations = (self.symbols.operations(code).len() as u64).max(1);
        // Where blocks are cut, and so where jumps join them, depends on code that is not run.
        operations - u64::from(jumps)
    }
}

impl Harness {
    /// The command that runs one of its executables.
    pub fn start(&self, executable: &Path) -> Command {
        let Some((runner, arguments)) = self.runner.split_first() else {
            return self.command(executable);
        };
        let mut command = self.command(runner);
        command.args(arguments).arg(executable);
        command
    }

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

/// Why a ladder is in no harness.
#[derive(Clone)]
pub struct Unbuilt {
    pub error: Error,
    /// Whether the code does not compile, as opposed to Cargo or the machine refusing to try.
    pub is_in_code: bool,
}

impl Unbuilt {
    pub fn no_package() -> Self {
        Self { error: Error::new("its package is missing"), is_in_code: true }
    }
}
