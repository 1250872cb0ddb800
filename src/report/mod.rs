//! The one result type. Every renderer reads it, and it is the JSON document and the baseline.
//!
//! The doc comments here become the descriptions in the JSON schema.

mod change;
mod comparison;
mod hunt;
mod ladder;
mod outcome;
pub mod saved;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use change::*;
pub use comparison::*;
pub use hunt::*;
pub use ladder::*;
pub use outcome::Outcome;

/// Raised only when a reader would mistake an existing field. Added fields keep the version.
pub const FORMAT_VERSION: u32 = 1;

/// Raised whenever the same code would take another number of steps.
pub const STEP_VERSION: u32 = 2;

/// Everything that one command found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub format_version: u32,
    /// The release of cargo ladder that wrote the report.
    #[serde(default)]
    pub tool_version: String,
    pub ladders: Vec<LadderReport>,
    #[serde(default)]
    pub comparisons: Vec<Comparison>,
    #[serde(default)]
    pub hunts: Vec<HuntReport>,
    /// How the run differs from `--baseline` or `--against`; null without one.
    pub baseline: Option<BaselineReport>,
    /// From `bisect`: the full hash; null if the ladder is no worse than at the good revision.
    pub first_bad_commit: Option<String>,
    pub bisection: Option<Bisection>,
    /// Whether a signal stopped the run before its end.
    #[serde(default)]
    pub interrupted: bool,
}

impl Report {
    pub fn new(ladders: Vec<LadderReport>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            tool_version: env!("CARGO_PKG_VERSION").to_owned(),
            ladders,
            comparisons: Vec::new(),
            hunts: Vec::new(),
            baseline: None,
            first_bad_commit: None,
            bisection: None,
            interrupted: false,
        }
    }
}

/// Where a ladder was measured. Kept per ladder, because merged shards come from many machines.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Environment {
    /// The first line of `rustc -vV`.
    pub compiler: String,
    /// The target triple.
    pub target: String,
    /// The Cargo profile.
    pub profile: String,
    /// The processor's model name.
    pub cpu: String,
    pub cores: usize,
    /// What a step is. In version 1 it is a basic block, and in version 2 an operation.
    #[serde(default = "first_step_version")]
    pub step_version: u32,
    /// The commit that was checked out; null outside a git repository.
    pub git_commit: Option<String>,
}

fn first_step_version() -> u32 {
    1
}
