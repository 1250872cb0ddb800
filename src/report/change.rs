//! How a run differs from an earlier one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Blame, Frame, LadderReport, Metric, Rung};

/// A run set against a saved one, or against a git revision.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BaselineReport {
    /// The baseline's path or the revision, as given.
    pub file: String,
    /// The revision's full hash; null for a saved baseline.
    pub commit: Option<String>,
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
    /// Both costs at the largest size that was compared.
    pub costs: Option<CostPair>,
    /// For a regression: the lines that gained the work, worst first.
    #[serde(default)]
    pub blame: Vec<Blame>,
    /// For a regression: the baseline's rungs.
    #[serde(default)]
    pub rungs_before: Vec<Rung>,
}

/// Steps or nanoseconds, as the change's `metric` says.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CostPair {
    pub param: u64,
    pub before: f64,
    pub after: f64,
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

/// A line's part in a ladder's work. A later run finds from these which lines gained.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LineShare {
    #[serde(flatten)]
    pub line: LineKey,
    /// From 0 to 1, with its work in std and in dependencies. It is 0 for a line that only calls others.
    pub share: f64,
}

/// A line, known by what survives an edit above it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct LineKey {
    /// Relative to the root of the repository.
    pub file: String,
    pub function: String,
    /// The line's text, without its indentation.
    pub source: String,
}

/// What `bisect` found, besides the commit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Bisection {
    /// The first line of the message of the commit that the report is about.
    pub subject: String,
    /// The commits just before it that could not be tried. Any of them may be the first bad one.
    pub skipped: Vec<String>,
}

impl LineShare {
    pub fn key(frame: &Frame) -> LineKey {
        LineKey {
            file: frame.repository_file.clone().unwrap_or_default(),
            function: frame.function.clone(),
            source: frame.source.as_deref().unwrap_or_default().trim().to_owned(),
        }
    }
}

impl Change {
    pub fn of(ladder: &LadderReport, status: ChangeStatus, reason: impl Into<String>) -> Self {
        Self {
            name: ladder.name.clone(),
            package: ladder.package.clone(),
            status,
            metric: None,
            cost_ratio: None,
            reason: reason.into(),
            costs: None,
            blame: Vec::new(),
            rungs_before: Vec::new(),
        }
    }
}
