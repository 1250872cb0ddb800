//! Scores cargo ladder and its peers on workloads of known growth, for accuracy and for speed.
//!
//! ```text
//! cargo run --release --manifest-path scoreboard/Cargo.toml --example scoreboard
//! ```
//!
//! # Method
//!
//! The workloads and their true laws are the ladder declarations of the `corpus` package. The peers
//! call code that is generated from those same declarations. Every build comes first. Then each
//! contestant runs each workload once, in a process of its own, and its time to a verdict is the
//! wall time of that process. For cargo ladder that includes Cargo's check that nothing has changed;
//! the peers are spared that check. A crash or a timeout is a miss, and its time counts.
//!
//! | contestant | run on | right when |
//! |---|---|---|
//! | cargo ladder: default settings, and `--metric time` | all | `consistent`; the suggestion is the true law |
//! | cargo ladder, on `(MODEL) / sqrt(n)` | laws from `sqrt(n)` up | `slower` |
//! | cargo ladder, on the `everyday` package | its workloads | as `everyday.rs` says |
//! | `cargo ladder hunt`, and libFuzzer | the bugs in `bugs.toml` | as `hunting.rs` and `peers/libfuzzer.rs` say |
//! | lean-bench's protocol | all; naming on its six laws | within tolerance; the first model is the true law |
//! | bigoish | all but exponentials and factorials | its assertion of the true law passes |
//! | Google Benchmark | its six laws | the best fit is the true law |
//!
//! The peers climb to the top size of cargo ladder's default run, except that lean-bench's linear
//! sweeps find their own. `peers/bigoish.rs` and `peers/google.rs` give their settings, and `law.rs`
//! says when two models are the same law. bigoish is told the true law, so it has no score for
//! naming it; a failed assertion counts as `slower` if it preferred a model that grows faster.

mod busy;
mod contest;
mod edit;
mod everyday;
mod hunting;
mod law;
mod package;
mod peers;
mod process;
mod results;
mod tables;
mod tool;
mod wait;
mod workload;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand, ValueEnum};

use crate::contest::Contest;
use crate::peers::Peer;
use crate::results::{Contestant, Results};
use crate::tool::Tool;
use crate::workload::{WORKLOADS, Workload};

/// Scores cargo ladder and its peers, and prints Markdown tables
#[derive(Parser)]
struct Options {
    /// A cargo-ladder binary to score [default: build the repository's]
    #[arg(long, value_name = "PATH")]
    tool: Option<PathBuf>,
    /// Keep every core busy for the whole run
    #[arg(long)]
    busy: bool,
    /// Run only these contestants; a peer brings `ladder` with it, for the top sizes
    #[arg(long, value_name = "CONTESTANTS", value_delimiter = ',')]
    only: Vec<Contestant>,
    /// Run only workloads whose name contains one of these, or that have one as a tag
    #[arg(long, value_name = "NAMES OR TAGS", value_delimiter = ',')]
    filter: Vec<String>,
    /// Also write the raw rows, after every workload
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(subcommand)]
    child: Option<Child>,
}

#[derive(Subcommand)]
enum Child {
    #[command(hide = true)]
    Peer { peer: Peer, workload: String, top: usize },
}

impl Options {
    fn selects(&self, name: &str, tags: &[&str]) -> bool {
        let matches = |text: &String| name.contains(text) || tags.contains(&&**text);
        self.filter.is_empty() || self.filter.iter().any(matches)
    }

    fn save(&self, results: &Results) -> Result<()> {
        let Some(path) = &self.json else { return Ok(()) };
        fs::write(path, serde_json::to_string_pretty(results)?)
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    match &options.child {
        Some(Child::Peer { peer, workload, top }) => peers::reply(*peer, workload, *top),
        None => score(&options),
    }
}

fn score(options: &Options) -> Result<()> {
    let workloads: Vec<&Workload> =
        WORKLOADS.iter().filter(|w| options.selects(w.name, w.tags)).collect();
    let contestants =
        if options.only.is_empty() { Contestant::value_variants() } else { &options.only };
    let results = Results { cores: busy::cores(), busy: options.busy, ..Results::default() };
    options.save(&results)?;

    let tool = options.tool.clone().map_or_else(Tool::build, Tool::at)?;
    let _spinners = options.busy.then(busy::Spinners::start);
    let mut contest = Contest::prepare(tool, contestants.to_vec(), results)?;
    for (done, workload) in workloads.iter().enumerate() {
        eprintln!("[{}/{}] {}", done + 1, workloads.len(), workload.name);
        contest.score(workload)?;
        options.save(&contest.results)?;
    }
    contest.score_everyday(|name, tags| options.selects(name, tags))?;
    contest.score_hunts(|name, tags| options.selects(name, tags))?;
    options.save(&contest.results)?;
    contest.time_waits(|name, tags| options.selects(name, tags))?;
    let Results { everyday, hunts, fuzzed, waits, .. } = &contest.results;
    let count = workloads.len() + everyday.len() + hunts.len() + fuzzed.len() + waits.len();
    ensure!(count > 0, "no workload matches --filter");
    contest.time_edits();
    print!("{}", tables::render(&contest.results));
    options.save(&contest.results)
}
