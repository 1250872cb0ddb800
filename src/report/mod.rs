//! The one result type. Every renderer reads it, and it is the JSON document and the baseline.
//!
//! The doc comments here become the descriptions in the JSON schema.

mod comparison;
mod ladder;
mod outcome;
pub mod saved;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use comparison::*;
pub use ladder::*;
pub use outcome::Outcome;

/// Raised only when an existing field changes its meaning. Added fields keep the version.
pub const FORMAT_VERSION: u32 = 1;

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
    /// How the run differs from `--baseline`; null without one.
    pub baseline: Option<BaselineReport>,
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
            baseline: None,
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
    /// The commit that was checked out; null outside a git repository.
    pub git_commit: Option<String>,
}

/// A run set against a saved one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BaselineReport {
    /// The baseline's path, as given.
    pub file: String,
    pub changes: Vec<Change>,
}

/// What became of one ladder since the baseline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub name: String,
    pub package: String,
    pub status: ChangeStatus,
    /// The metric whose costs were compared.
    pub metric: Option<Metric>,
    /// Cost now over cost then; null if costs were not compared.
    pub cost_ratio: Option<f64>,
    /// The change in plain words.
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeStatus {
    Unchanged,
    /// A better law, or a cost lower by more than the threshold.
    Improved,
    /// A worse law, or a cost higher by more than the threshold.
    Regressed,
    /// Not in the baseline.
    New,
    /// Only in the baseline.
    Gone,
    /// In both, but the figures cannot be set side by side.
    NotCompared,
}
