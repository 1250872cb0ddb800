//! What a run of the scoreboard found. `--json` writes it as it is.

use cargo_ladder::report::Verdict;
use clap::ValueEnum;
use serde::Serialize;

use crate::workload::Workload;
use crate::{everyday, hunting, wait};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Contestant {
    /// cargo ladder with default settings
    Ladder,
    /// The same, on declarations understated by sqrt(n)
    Understated,
    /// cargo ladder with `--metric time`
    Time,
    /// lean-bench's protocol, run by cargo ladder
    LeanBench,
    /// The bigoish crate
    Bigoish,
    /// Google Benchmark's `Complexity()`
    GoogleBenchmark,
    /// cargo ladder with default settings, on the everyday workloads
    Everyday,
    /// `cargo ladder hunt` with default settings, on real bugs
    Hunt,
    /// libFuzzer on the same bugs, for ten times as long
    Libfuzzer,
    /// Not an accuracy score: the time from an edit of the demo to a new verdict
    Edit,
    /// Nor is this: the wait for a verdict on published crates, builds included
    Wait,
}

impl Contestant {
    /// Those that take their top sizes from cargo ladder's default run.
    pub const PEERS: [Self; 3] = [Self::LeanBench, Self::Bigoish, Self::GoogleBenchmark];

    pub fn label(self) -> &'static str {
        match self {
            Self::Ladder => "cargo ladder",
            Self::Understated => "cargo ladder, understated",
            Self::Time => "cargo ladder `--metric time`",
            Self::LeanBench => "lean-bench's protocol",
            Self::Bigoish => "bigoish 0.1.4",
            Self::GoogleBenchmark => "Google Benchmark",
            Self::Everyday => "cargo ladder, everyday code",
            Self::Hunt => "cargo ladder hunt",
            Self::Libfuzzer => "libFuzzer",
            Self::Edit => "edit to verdict",
            Self::Wait => "the wait",
        }
    }
}

#[derive(Default, Serialize)]
pub struct Results {
    pub cores: usize,
    pub busy: bool,
    pub rows: Vec<Row>,
    pub everyday: Vec<everyday::Row>,
    pub hunts: Vec<hunting::Row>,
    /// For each bug, whether any input took libFuzzer a second.
    pub fuzzed: Vec<(String, bool)>,
    pub waits: Vec<wait::Row>,
    /// Builds, and edits to verdicts.
    pub timings: Vec<Timing>,
    /// What was skipped, and why.
    pub notes: Vec<String>,
}

/// One contestant on one workload.
#[derive(Serialize)]
pub struct Row {
    pub contestant: Contestant,
    pub workload: &'static str,
    /// The true law.
    pub complexity: &'static str,
    pub held_out: bool,
    #[serde(flatten)]
    pub answer: Answer,
    /// Whether the suggestion is the true law; null where naming is not scored.
    pub named: Option<bool>,
}

impl Row {
    pub fn new(contestant: Contestant, workload: &Workload, answer: Answer, names: bool) -> Self {
        let named = answer.suggestion.as_ref().is_some_and(|text| workload.law().is(text));
        Self {
            contestant,
            workload: workload.name,
            complexity: workload.complexity,
            held_out: workload.is_held_out(),
            answer,
            named: names.then_some(named),
        }
    }
}

/// What a tool said, and how long it took.
#[derive(Default, Serialize)]
pub struct Answer {
    pub verdict: Option<Verdict>,
    pub suggestion: Option<String>,
    /// The tool's own explanation, or why it gave no answer.
    pub reason: Option<String>,
    /// The largest size that was measured.
    pub top: Option<u64>,
    /// Whether cargo ladder's schedule was doubling.
    pub doubling: bool,
    /// The wall time of the whole command.
    pub seconds: f64,
    /// The part of that which cargo ladder reports as measuring.
    pub measuring_seconds: Option<f64>,
}

impl Answer {
    /// A crash or a timeout, which scores as a miss.
    pub fn missing(error: &anyhow::Error) -> Self {
        Self { reason: Some(format!("{error:#}")), ..Self::default() }
    }
}

#[derive(Serialize)]
pub struct Timing {
    pub what: String,
    pub seconds: f64,
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}
