//! The result of a hunt. Its findings are among the report's ladders.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Frame, Status};

/// The type of a hunted `input`.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum InputKind {
    #[default]
    Text,
    Bytes,
    Numbers,
}

impl InputKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Bytes => "bytes",
            Self::Numbers => "numbers",
        }
    }
}

/// One search for slow inputs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HuntReport {
    pub name: String,
    pub package: String,
    pub input: InputKind,
    /// The bound that inputs were held to.
    pub complexity: String,
    pub seed: u64,
    /// How many patterns were tried.
    pub candidates: u64,
    /// Wallclock seconds spent searching, and then on the ladders that confirm.
    pub search_seconds: f64,
    pub confirm_seconds: f64,
    /// The names of the ladders that it found.
    pub findings: Vec<String>,
    /// Inputs that looked slow at small sizes and that a ladder did not convict, in words.
    pub dismissed: Vec<String>,
    /// The smallest input for each kind of panic or crash.
    pub crashes: Vec<CrashReport>,
    pub reach: Reach,
    /// Whether a signal or the clock ended it before its effort was spent.
    pub cut_short: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CrashReport {
    /// `killed_at_cap` for an endless loop, and `memory_limit` for a huge allocation.
    pub status: Status,
    pub message: String,
    /// A Rust expression.
    pub input: String,
}

/// How much of the package's code ran, out of what the expression could call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Reach {
    pub lines: u64,
    pub lines_reached: u64,
    pub unreached_loops: Vec<Frame>,
}

/// The input of a ladder that a hunt found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Found {
    /// The pattern, as a `setup` expression.
    pub setup: String,
    /// The size of the input on the top rung; eight for each number.
    pub input_bytes: u64,
    /// How long the search had run when it first met this cause.
    pub after_seconds: f64,
}
