//! The result of comparing ladders with each other.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Metric;

/// Two or more ladders on the sizes that all of them completed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Comparison {
    /// Ladder names, as `package::name` where the name alone is ambiguous. Ratios are against
    /// the first.
    pub ladders: Vec<String>,
    /// The tag that a bare `compare` grouped them by.
    pub tag: Option<String>,
    /// Whether the user chose these ladders, and so expects equal results.
    pub must_agree: bool,
    /// Fixed problems have no size; their one call is listed as size 0.
    pub common_params: Vec<u64>,
    /// One row per common size.
    pub ratios: Vec<Ratios>,
    pub crossovers: Vec<Crossover>,
    /// Null if the results cannot be checked.
    pub agree_on_common: Option<bool>,
    /// Why the results cannot be checked, and the remedy.
    pub cannot_check: Option<String>,
    /// The smallest size at which results differ.
    pub first_divergence: Option<u64>,
    /// The start of each ladder's result at that size, in the order of `ladders`.
    pub previews: Vec<String>,
    /// Every size at which results differ.
    pub diverging_params: Vec<u64>,
}

/// Each ladder's cost over the first one's, in the order of `ladders`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ratios {
    pub param: u64,
    pub time: Option<Vec<f64>>,
    pub steps: Option<Vec<f64>>,
}

/// The point from which one ladder stays cheaper than another that was cheaper before.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Crossover {
    pub metric: Metric,
    /// The estimated size at which the two cost the same.
    pub param: f64,
    pub cheaper_below: String,
    pub cheaper_above: String,
}
