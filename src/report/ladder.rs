//! The result of one ladder.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Environment, Found, LineShare};

/// One ladder: what was declared, what was measured, and what follows from it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LadderReport {
    /// With cases or several variables: `name/case`, `name/variable` or `name/case/variable`.
    /// Variables that climb together are joined by commas.
    pub name: String,
    /// Empty for measurements read by `fit`.
    pub package: String,
    pub kind: Kind,
    /// The size variable that climbs; null for a fixed problem.
    pub variable: Option<String>,
    /// The declared model, as typed.
    pub complexity: Option<String>,
    /// The declared `space` model, as typed.
    pub space_complexity: Option<String>,
    /// The `setup` expression or, without one, that of `setup-each`.
    pub setup: Option<String>,
    pub tags: Vec<String>,
    /// Why the ladder is known to be `slower`. That verdict then does not fail the run.
    pub known: Option<String>,
    /// `regression-threshold`, in percent; null for the default.
    pub regression_threshold: Option<f64>,
    /// The `run` line of the declaration.
    pub declared_at: Option<Frame>,
    /// Null for measurements read by `fit`.
    pub environment: Option<Environment>,
    /// The schedule as resolved.
    pub schedule: Schedule,
    /// Null with no model, for a fixed problem that did not fail, or if the ladder was not built.
    pub verdict: Option<Verdict>,
    pub decided_by: Option<Metric>,
    /// The verdict in plain words, with the range of sizes that it covers.
    pub reason: Option<String>,
    /// For an inconclusive or a failed ladder: the setting that would help.
    pub advice: Option<String>,
    /// When time and steps tell different stories: why, and which decided.
    pub disagreement: Option<String>,
    /// Further facts, one sentence each.
    pub notes: Vec<String>,
    /// Why the ladder was not built; it may have several lines.
    pub error: Option<String>,
    /// Why the ladder ended; null if it was not walked.
    pub ending: Option<Ending>,
    /// In rising order of size; a declared list keeps its own order.
    pub rungs: Vec<Rung>,
    /// Sizes between the doubling rungs that were checked as well.
    pub checked_params: Vec<u64>,
    /// Whether the rungs hold the figures of each process's first call, and not of a later one.
    pub first_call: bool,
    /// The sizes at which the code is foreseen to change its behaviour, in rising order.
    pub limits: Vec<LimitReport>,
    /// The series rule on each metric; null if that metric was not judged.
    pub time: Option<Series>,
    pub steps: Option<Series>,
    pub space: Option<Series>,
    /// Whether the step counts came out the same in a second process, on one thread.
    pub repeatable: bool,
    /// Whether steps were wanted, and could not be counted. A note says why.
    pub uncounted: bool,
    /// The estimated growth law, as a `complexity` value; null if the data supports none.
    pub law: Option<String>,
    /// Null unless asked for, or the ladder has no model.
    pub auto_fit: Option<AutoFit>,
    /// Worst first. For a `slower` ladder, the guilty lines; with no model, the dominant one.
    pub blame: Vec<Blame>,
    /// With `--save-baseline`: how the steps of the top rung are shared among the lines.
    pub lines: Vec<LineShare>,
    /// From `hunt`: the input that it found.
    pub found: Option<Found>,
    /// From `try` and `hunt`: the declaration to paste into Cargo.toml.
    pub declaration: Option<String>,
    /// `max-seconds-per-call`; null for measurements read by `fit`.
    pub max_seconds_per_call: Option<f64>,
    /// `max-memory`, in bytes.
    pub max_memory: Option<u64>,
    /// Wallclock seconds spent measuring.
    pub seconds: f64,
}

impl LadderReport {
    /// The rungs that the verdict and the auto-fit used.
    pub fn judged_rungs(&self) -> impl Iterator<Item = &Rung> {
        self.rungs.iter().filter(|rung| rung.part_of_verdict && !rung.trimmed)
    }

    pub fn series(&self, metric: Metric) -> Option<&Series> {
        match metric {
            Metric::Time => self.time.as_ref(),
            Metric::Steps => self.steps.as_ref(),
            Metric::Space => self.space.as_ref(),
        }
    }
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Measured at rising sizes.
    #[default]
    Growing,
    /// One problem with no size. It has one rung, at size 0, whose time is the median of its
    /// `repeats` calls.
    Fixed,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Schedule {
    #[default]
    Doubling,
    Linear,
    List,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Grows as declared.
    Consistent,
    /// Grows less than declared.
    Faster,
    /// Outgrows the declaration.
    Slower,
    /// The workload panicked or crashed, or its `check` was false.
    Failed,
    /// The data cannot tell.
    Inconclusive,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Consistent => "consistent",
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::Failed => "failed",
            Self::Inconclusive => "inconclusive",
        }
    }
}

/// A kind of cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    Time,
    Steps,
    Space,
}

impl Metric {
    pub const ALL: [Self; 3] = [Self::Time, Self::Steps, Self::Space];

    pub fn word(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Steps => "steps",
            Self::Space => "space",
        }
    }
}

/// Why a ladder has no more rungs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ending {
    pub cause: EndingCause,
    /// The same in plain words.
    pub reason: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EndingCause {
    /// The schedule was walked to its end.
    #[default]
    Complete,
    /// The calls were big enough, and more rungs would not change the answer.
    Settled,
    /// The calls had grown too costly to go on without `--full`.
    Costly,
    /// A rung did not end `ok`.
    Stopped,
    /// `--total-seconds` cut the ladder short, or left no time for it.
    Budget,
    /// A signal stopped the run.
    Interrupted,
}

/// One size.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Rung {
    pub param: u64,
    pub status: Status,
    /// What happened, if the status is not `ok`: a panic's message and place, say.
    pub message: Option<String>,
    /// Measured only to find the sizes that are judged: those of a linear sweep, or sizes between
    /// the powers of two.
    pub probe: bool,
    /// False for probe rungs, rungs that are not `ok`, and sizes below 2.
    pub part_of_verdict: bool,
    /// Left out as warm-up.
    pub trimmed: bool,
    /// With several trials, the median.
    pub per_call_nanos: Option<f64>,
    /// The least and the greatest time per call over several trials.
    pub spread_nanos: Option<[f64; 2]>,
    /// How many calls were timed.
    pub repeats: Option<u64>,
    pub steps: Option<u64>,
    pub peak_heap_bytes: Option<u64>,
    /// The natural logarithm of the `complexity` model at this size.
    pub ln_model: Option<f64>,
    /// The natural logarithm of the `space` model at this size.
    pub ln_space_model: Option<f64>,
}

impl Rung {
    /// The cost in one metric. Zero steps or bytes count as 1.
    pub fn cost(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::Time => self.per_call_nanos,
            Metric::Steps => self.steps.map(|steps| steps.max(1) as f64),
            Metric::Space => self.peak_heap_bytes.map(|bytes| bytes.max(1) as f64),
        }
    }

    /// The natural logarithm of the model that is declared for `metric`.
    pub fn ln_model(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::Time | Metric::Steps => self.ln_model,
            Metric::Space => self.ln_space_model,
        }
    }

    /// The natural logarithm of C, the cost over the model.
    pub fn ln_c(&self, metric: Metric) -> Option<f64> {
        Some(self.cost(metric)?.ln() - self.ln_model(metric)?)
    }
}

/// How a rung ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Ok,
    /// One call took longer than `max-seconds-per-call`.
    KilledAtCap,
    /// The call passed `max-memory`.
    MemoryLimit,
    /// The setup passed its time allowance or `max-memory`.
    SetupLimit,
    /// Dropping the result, or the input that the call owned, took longer than the cap.
    DropLimit,
    StackOverflow,
    /// The size does not fit the integer type that the function takes.
    OutOfRange,
    /// Not run, because it would have passed the cap.
    Skipped,
    /// Stopped by a signal or by `--total-seconds`.
    Cancelled,
    Panicked,
    /// The process died, or exited in the middle of the workload.
    Crashed,
    /// `check` was false, or a fixed problem's results differed between repeats.
    CheckFailed,
}

impl Status {
    /// Whether the workload itself went wrong, as opposed to meeting a limit.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Panicked | Self::Crashed | Self::CheckFailed)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::KilledAtCap => "killed at the cap",
            Self::MemoryLimit => "stopped at the memory limit",
            Self::SetupLimit => "stopped in setup",
            Self::DropLimit => "stopped while dropping the result",
            Self::StackOverflow => "stack overflow",
            Self::OutOfRange => "out of range",
            Self::Skipped => "skipped",
            Self::Cancelled => "cancelled",
            Self::Panicked => "panicked",
            Self::Crashed => "crashed",
            Self::CheckFailed => "check failed",
        }
    }
}

/// What the series rule says of one metric, over the judged rungs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Series {
    pub within_tolerance: bool,
    /// β, the least-squares slope of ln C on ln n; null over a narrow range of sizes.
    pub slope: Option<f64>,
    pub c_min: f64,
    pub c_max: f64,
}

/// The six standard models ranked on the judged rungs, and an estimate of the true law.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AutoFit {
    /// The metric that was fitted.
    pub metric: Option<Metric>,
    /// Best first. Empty if there is no rung to fit.
    pub ranking: Vec<Score>,
    /// Whether the first model clearly beats the second.
    pub decisive: bool,
    /// Why the ranking is not decisive.
    pub inconclusive: Option<String>,
    /// Set when none of the six fits.
    pub warning: Option<String>,
    /// A `complexity` value; null if the data supports none.
    pub suggestion: Option<String>,
    /// Why the suggestion differs from the first model.
    pub suggestion_reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Score {
    pub model: String,
    /// The population standard deviation of ln C. Lower is better.
    pub std_log_c: f64,
}

/// A line of code and the work done on its behalf.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Blame {
    /// The law that the line's cost follows; null if its cost leapt, and in a regression.
    pub growth: Option<String>,
    /// Its part of the work on the top rung or, in a regression, of the rise; from 0 to 1.
    pub share: f64,
    /// For a term that is still small: the estimated size at which it overtakes the rest.
    pub takes_over_at: Option<f64>,
    /// The routine of std or the C library in which the line spends that work.
    pub inside: Option<String>,
    /// The line, then its callers. Frames in std are left out.
    pub frames: Vec<Frame>,
}

/// A comparison that goes the other way past some size, such as a window that fills.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LimitReport {
    /// An estimate of that size.
    pub param: u64,
    /// Whether the ladder completed a larger rung.
    pub reached: bool,
    pub frame: Frame,
}

/// A line of source code.
#[derive(
    Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(default)]
pub struct Frame {
    pub function: String,
    pub package: String,
    /// Relative to the package's folder.
    pub file: String,
    pub line: u32,
    /// In characters, from 1.
    pub column: Option<u32>,
    /// The file, relative to the root of the git repository (or of the workspace, without one);
    /// null for a file outside it, such as a published dependency's.
    pub repository_file: Option<String>,
    /// The file as it opens from the current folder. It is for the terminal alone, and is not saved.
    #[serde(skip)]
    pub path: Option<String>,
    /// The text of the line.
    pub source: Option<String>,
}
