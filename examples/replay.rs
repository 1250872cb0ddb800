//! Records ladders, and scores the walk and the verdict on the recordings.
//!
//! ```text
//! cargo run --release --example replay -- record target/recordings scoreboard/corpus
//! cargo run --release --example replay -- score target/recordings
//! cargo run --release --example replay -- show target/recordings corpus-dijkstra
//! ```

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use cargo_ladder::replay::{self, Run, Score};
use cargo_ladder::report::Report;
use cargo_ladder::{Progress, Verbosity};
use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Measure the ladders of these packages, and save them in the folder
    Record { folder: PathBuf, packages: Vec<PathBuf> },
    /// Replay every recording in the folder, and print the misses and the score
    Score { folder: PathBuf },
    /// Print one recording's replays as a JSON report: by default, understated, and by time
    Show { folder: PathBuf, name: String },
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if let Some(code) = cargo_ladder::wrap_rustc() {
        return Ok(code);
    }
    match Command::parse() {
        Command::Record { folder, packages } => {
            let progress = Progress::new(Verbosity::Normal);
            packages.iter().try_for_each(|root| replay::record(root, &folder, &progress))?;
        }
        Command::Score { folder } => print!("{}", Score::of(&mut replay::load(&folder)?)?),
        Command::Show { folder, name } => {
            let mut recording = replay::read(&folder.join(name + ".json"))?;
            let runs =
                Run::all(&recording).into_iter().map(|run| replay::replay(&mut recording, run));
            println!("{}", serde_json::to_string(&Report::new(runs.collect::<Result<_, _>>()?))?);
        }
    }
    Ok(ExitCode::SUCCESS)
}
