//! The tools that are libraries. Each runs in a child process: this program, started again.

mod bigoish;
pub mod google;
pub mod libfuzzer;

use std::process::Command;

use anyhow::{Context, Result};
use cargo_ladder::report::Verdict;
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::process::{self, MEASURE_TIMEOUT};
use crate::results::Answer;
use crate::workload::WORKLOADS;

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum Peer {
    Bigoish,
    GoogleBenchmark,
}

/// What the child prints, as JSON.
#[derive(Serialize, Deserialize)]
struct Reply {
    verdict: Option<Verdict>,
    best_fit: String,
}

/// In the parent: has a child measure one workload up to the size `top`.
pub fn ask(peer: Peer, workload: &str, top: u64) -> Result<Answer> {
    let peer = peer.to_possible_value().context("every peer has a name")?;
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["peer", peer.get_name(), workload, &top.to_string()]);
    let finished = process::run(&mut command, MEASURE_TIMEOUT)?;
    let reply =
        finished.expect_codes(&[0]).and_then(|out| Ok(serde_json::from_slice(&out.stdout)?));
    let answer = match reply {
        Ok(Reply { verdict, best_fit }) => {
            Answer { verdict, suggestion: Some(best_fit), ..Answer::default() }
        }
        Err(error) => Answer::missing(&error),
    };
    Ok(Answer { top: Some(top), seconds: finished.seconds, ..answer })
}

/// In the child: measures, and prints the reply.
pub fn reply(peer: Peer, workload: &str, top: usize) -> Result<()> {
    let workload = WORKLOADS.iter().find(|w| w.name == workload).context("no such workload")?;
    let reply = match peer {
        Peer::Bigoish => bigoish::measure(workload, top)?,
        Peer::GoogleBenchmark => google::measure(workload, top)?,
    };
    println!("{}", serde_json::to_string(&reply)?);
    Ok(())
}
