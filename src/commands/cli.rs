//! The command line.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};

use crate::manifest::{RuleFlags, SettingFlags, parsers};
use crate::output::OutputFlags;
use crate::report::InputKind;
use crate::workspace::CargoFlags;
use crate::workspace::selection::{SelectionFlags, Shard};

const EXAMPLES: &str = "\
Examples:
  cargo ladder hunt 'parse(input)'
  cargo ladder try 'parse(input)' --setup '\"[\".repeat(n)'
  cargo ladder run --against origin/main

Declare a ladder in Cargo.toml:
  [[package.metadata.ladder]]
  run = \"my_crate::fib\"
  complexity = \"n\"

Exit codes:
  0  passed
  1  slower, failed, regressed, disagreed, or a hunt has a finding
  2  a usage, manifest or build error
  3  no usable data, or inconclusive with --strict";

/// Check that a function's cost grows as declared.
#[derive(Debug, Parser)]
#[command(name = "cargo-ladder", bin_name = "cargo ladder", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// When to use colours
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        env = "CARGO_TERM_COLOR",
        default_value = "auto",
        help_heading = "Display"
    )]
    pub(crate) color: ColorChoice,
    /// Show no progress and no notes
    #[arg(short, long, global = true, help_heading = "Display")]
    pub(crate) quiet: bool,
    /// Show Cargo's output, and every ladder in full
    #[arg(short, long, global = true, action = clap::ArgAction::Count, conflicts_with = "quiet", help_heading = "Display")]
    pub(crate) verbose: u8,
}

impl Cli {
    /// Reads this process's arguments, or exits with a usage error.
    pub fn read() -> Self {
        // Cargo passes the subcommand's own name first.
        let arguments =
            env::args_os().enumerate().filter(|(i, argument)| *i != 1 || argument != "ladder");
        Self::parse_from(arguments.map(|(_, argument)| argument))
    }
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Measure ladders, and judge them against their declarations
    #[command(after_help = "Examples:
  cargo ladder run sort --auto-fit --plot
  cargo ladder run --workspace --against origin/main")]
    Run(Run),
    /// Measure ladders side by side: cost ratios, crossovers, and whether their results agree
    #[command(after_help = "With no selection, ladders that share a tag are compared.

Examples:
  cargo ladder compare --auto-fit
  cargo ladder compare merge_sort heap_sort")]
    Compare(Run),
    /// Find how an expression grows, and print a declaration for it
    #[command(after_help = "Examples:
  cargo ladder try 'fib(n as u32)'
  cargo ladder try 'parse(input)' --setup '\"[\".repeat(n)'
  cargo ladder try 'lex(input)' --setup '\"a \".repeat(n)' --module lexer")]
    Try(Try),
    /// Search for inputs that make a function slow
    #[command(
        after_help = "The expression gets arbitrary input, so do not hunt one that has side effects.

Examples:
  cargo ladder hunt 'my_crate::parse(input)'
  cargo ladder hunt 'sort(&mut input)' --input numbers \\
      --setup-each 'input.clone()'"
    )]
    Hunt(Hunt),
    /// Find the commit at which a ladder turned slower, or regressed
    #[command(after_help = "Example:
  cargo ladder bisect parse --good v1.2.0")]
    Bisect(Bisect),
    /// List the declared ladders, without building anything
    List(List),
    /// Build every ladder, and call it at its two smallest sizes
    Verify(Verify),
    /// Run one rung under a profiler
    #[command(
        after_help = "A function that the optimiser inlined is listed under `climb`, unless the profiler shows inlined frames, as perf does with `--call-graph dwarf`.

Examples:
  cargo ladder profile sort --param 100000 -- perf record --call-graph dwarf
  cargo ladder profile sort --param 10000 -- valgrind --tool=callgrind"
    )]
    Profile(Profile),
    /// Judge measurements from elsewhere: CSV, criterion, hyperfine or Google Benchmark
    #[command(after_help = "Examples:
  cargo ladder fit timings.csv --complexity 'n log n'
  cargo ladder fit target/criterion --auto-fit")]
    Fit(Fit),
    /// Merge saved JSON reports, and render them in any format
    #[command(after_help = "Example:
  cargo ladder report shard-*.json --output report.html")]
    Report(Merge),
    /// Print the JSON schema of reports
    Schema,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Args)]
pub(crate) struct Run {
    #[command(flatten)]
    pub selection: SelectionFlags,
    /// Also rank six standard models, and suggest a law
    #[arg(long)]
    pub auto_fit: bool,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub gate: GateFlags,
    #[command(flatten)]
    pub settings: SettingFlags,
    #[command(flatten)]
    pub cargo: CargoFlags,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "CI")]
pub(crate) struct GateFlags {
    /// Fail if a law or a cost is worse than at this git revision
    #[arg(long, value_name = "REV", conflicts_with = "baseline")]
    pub against: Option<String>,
    /// Fail if a law or a cost is worse than in this saved report
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Save the report as a baseline
    #[arg(long, value_name = "FILE")]
    pub save_baseline: Option<PathBuf>,
    /// Share this much measuring time among the ladders
    #[arg(long, value_name = "SECONDS", value_parser = parsers::seconds)]
    pub total_seconds: Option<f64>,
    /// Take only this part of the selection, such as 2/4
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
}

#[derive(Debug, Args)]
pub(crate) struct Try {
    /// The Rust expression to measure; `n` is the size, and `input` the setup's value
    #[arg(value_name = "EXPR")]
    pub run: String,
    /// Makes `input` once for each size
    #[arg(long, value_name = "EXPR")]
    pub setup: Option<String>,
    /// The model to judge it against; without one, the law is only estimated
    #[arg(long, value_name = "MODEL")]
    pub complexity: Option<String>,
    /// Must be true of `result`
    #[arg(long, value_name = "EXPR")]
    pub check: Option<String>,
    #[command(flatten)]
    pub code: CodeFlags,
    /// The ladder's name [default: the function's]
    #[arg(long)]
    pub name: Option<String>,
    /// Always on
    #[arg(long, hide = true)]
    pub auto_fit: bool,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub settings: SettingFlags,
    #[command(flatten)]
    pub cargo: CargoFlags,
}

// The keys that say where an expression stands.
#[derive(Debug, Args)]
pub(crate) struct CodeFlags {
    /// Makes a fresh, mutable `input` for each call
    #[arg(long, value_name = "EXPR")]
    pub setup_each: Option<String>,
    /// A Rust file whose items are in scope, relative to Cargo.toml
    #[arg(long, value_name = "FILE")]
    pub source: Option<String>,
    /// Evaluate inside this module, private items included
    #[arg(long, value_name = "PATH")]
    pub module: Option<String>,
    /// Evaluate inside this binary
    #[arg(long, value_name = "NAME")]
    pub bin: Option<String>,
}

impl CodeFlags {
    pub fn keys(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let values = [&self.setup_each, &self.source, &self.module, &self.bin];
        ["setup-each", "source", "module", "bin"].into_iter().zip(values.map(Option::as_deref))
    }
}

#[derive(Debug, Args)]
#[command(mut_arg("names", |names| names.value_name("NAME|EXPR").help(
    "Declared ladders, or one Rust expression of `input` [default: those with a `hunt` key]"
)))]
pub(crate) struct Hunt {
    #[command(flatten)]
    pub selection: SelectionFlags,
    /// What `input` is: a &String, a &Vec<u8> or a &Vec<u64> [default: text]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    pub input: Option<InputKind>,
    /// The bound on the work [default: the declared one, or n log n]
    #[arg(long, value_name = "MODEL")]
    pub complexity: Option<String>,
    /// The bound on the peak heap [default: the declared one, or none]
    #[arg(long, value_name = "MODEL")]
    pub space: Option<String>,
    #[command(flatten)]
    pub code: CodeFlags,
    /// The same code and seed give the same findings
    #[arg(long, default_value = "0", value_name = "N", help_heading = "Search")]
    pub seed: u64,
    /// How much work to do, as a multiple of the default
    #[arg(long, default_value = "1", value_name = "TIMES", value_parser = parsers::effort, help_heading = "Search")]
    pub effort: f64,
    /// Hunt for this long instead
    #[arg(long, value_parser = parsers::seconds, conflicts_with = "effort", help_heading = "Search")]
    pub seconds: Option<f64>,
    /// Go on from the patterns of the last hunt
    #[arg(long, help_heading = "Search")]
    pub resume: bool,
    /// Sample inputs to start from
    #[arg(long, value_name = "DIR", help_heading = "Search")]
    pub corpus: Vec<PathBuf>,
    /// A word of the input's language
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Search")]
    pub token: Vec<String>,
    /// Take only this part of the hunts, such as 2/4
    #[arg(long, value_name = "K/N", help_heading = "Search")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub settings: SettingFlags,
    #[command(flatten)]
    pub cargo: CargoFlags,
}

#[derive(Debug, Args)]
pub(crate) struct Bisect {
    /// The ladder, as NAME, NAME/CASE or PACKAGE::NAME
    pub name: String,
    /// A revision at which it was fine
    #[arg(long, value_name = "REV")]
    pub good: String,
    /// A later one at which it is not
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    pub bad: String,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub settings: SettingFlags,
    #[command(flatten)]
    pub cargo: CargoFlags,
}

#[derive(Debug, Args)]
pub(crate) struct List {
    #[command(flatten)]
    pub selection: SelectionFlags,
    /// List only this part of the selection, such as 2/4
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// A table, or a report with no measurements
    #[arg(long, default_value = "human", ignore_case = true)]
    pub format: ListFormat,
    #[command(flatten)]
    pub cargo: CargoFlags,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum ListFormat {
    Human,
    Json,
}

#[derive(Debug, Args)]
pub(crate) struct Verify {
    #[command(flatten)]
    pub selection: SelectionFlags,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub settings: SettingFlags,
    #[command(flatten)]
    pub cargo: CargoFlags,
}

#[derive(Debug, Args)]
pub(crate) struct Profile {
    /// The ladder
    pub name: String,
    /// The size; a fixed problem has none
    #[arg(long, value_name = "N", value_parser = parsers::size)]
    pub param: Option<u64>,
    /// Repeat the call for this long
    #[arg(long, default_value = "1", value_parser = parsers::seconds)]
    pub seconds: f64,
    /// The profiler and its arguments; the harness's command line is added to them
    #[arg(last = true, required = true, value_name = "CMD")]
    pub profiler: Vec<OsString>,
    #[command(flatten)]
    pub cargo: CargoFlags,
}

#[derive(Debug, Args)]
pub(crate) struct Fit {
    /// A CSV or JSON file, criterion's output folder, or - for stdin
    pub file: PathBuf,
    /// The model to judge against; without one, the series are auto-fitted
    #[arg(long, value_name = "MODEL")]
    pub complexity: Option<String>,
    /// Also rank six standard models, and suggest a law
    #[arg(long)]
    pub auto_fit: bool,
    #[command(flatten)]
    pub rules: RuleFlags,
    #[command(flatten)]
    pub output: OutputFlags,
}

#[derive(Debug, Args)]
pub(crate) struct Merge {
    /// Reports saved with --format json or --save-baseline
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub output: OutputFlags,
}
