//! Prepares the contestants and takes each through the workloads.

use anyhow::Result;

use crate::law::Law;
use crate::package::{Package, repository};
use crate::peers::{self, Peer, google};
use crate::results::{Contestant, Results, Row, Timing};
use crate::tool::Tool;
use crate::workload::Workload;
use crate::{edit, everyday, process};

/// The models that lean-bench's auto-fit ranks.
const LEAN_BENCH_CATALOG: [&str; 6] = ["1", "n", "n log n", "n^2", "n^3", "2^n"];

pub struct Contest {
    tool: Tool,
    contestants: Vec<Contestant>,
    /// The corpus with its true declarations, and with understated ones.
    declared: Package,
    understated: Package,
    pub results: Results,
}

impl Contest {
    /// Makes every build, so that none is counted in a time to a verdict.
    pub fn prepare(tool: Tool, contestants: Vec<Contestant>, results: Results) -> Result<Self> {
        let corpus = Package::at(repository("scoreboard/corpus"));
        let (declared, understated) = (corpus.copy("declared")?, corpus.copy("understated")?);
        understated.replace_models(understate)?;
        let mut contest = Self { tool, contestants, declared, understated, results };
        if contest.has(Contestant::GoogleBenchmark)
            && let Err(error) = google::compile_driver()
        {
            contest.skip(Contestant::GoogleBenchmark, &format!("{error:#}"));
        }
        if Contestant::PEERS.iter().any(|&peer| contest.has(peer)) {
            contest.contestants.push(Contestant::Ladder);
        }
        if contest.has(Contestant::Ladder) || contest.has(Contestant::Time) {
            eprintln!("building the corpus");
            let plain = process::build(&mut corpus.copy("plain")?.release_build(), &[0])?;
            let first = contest.tool.time(&contest.declared, &["verify"])?;
            let again = contest.tool.time(&contest.declared, &["verify"])?;
            let timings = [
                ("corpus: first `cargo build --release`", plain),
                ("corpus: first `cargo ladder verify`, which builds every ladder", first),
                ("corpus: `cargo ladder verify` again, with nothing to build", again),
            ];
            let timings = timings.map(|(what, seconds)| Timing { what: what.to_owned(), seconds });
            contest.results.timings.extend(timings);
        }
        if contest.has(Contestant::Understated) {
            eprintln!("building the understated corpus");
            contest.tool.time(&contest.understated, &["verify"])?;
        }
        Ok(contest)
    }

    /// Runs all contestants back to back, so that a slow spell of the machine falls on them alike.
    pub fn score(&mut self, workload: &Workload) -> Result<()> {
        let (tool, name, law) = (&self.tool, workload.name, workload.law());
        let mut rows = Vec::new();
        let mut record = |who, answer, names| rows.push(Row::new(who, workload, answer, names));
        let (mut top, mut doubling) = (None, false);
        if self.has(Contestant::Ladder) {
            let answer = tool.judge(&self.declared, name, &[])?;
            (top, doubling) = (answer.top, answer.doubling);
            record(Contestant::Ladder, answer, true);
        }
        if self.has(Contestant::Understated) && understate(workload.complexity).is_some() {
            record(Contestant::Understated, tool.judge(&self.understated, name, &[])?, false);
        }
        if self.has(Contestant::Time) {
            record(
                Contestant::Time,
                tool.judge(&self.declared, name, &["--metric", "time"])?,
                true,
            );
        }
        if let Some(top) = top {
            if self.has(Contestant::LeanBench) {
                let answer =
                    tool.judge_as_lean_bench(&self.declared, name, doubling.then_some(top))?;
                record(Contestant::LeanBench, answer, law.is_any(&LEAN_BENCH_CATALOG));
            }
            if self.has(Contestant::Bigoish) && law.is_polynomial() {
                record(Contestant::Bigoish, peers::ask(Peer::Bigoish, name, top)?, false);
            }
            if self.has(Contestant::GoogleBenchmark) && law.is_any(&google::CATALOG) {
                let answer = peers::ask(Peer::GoogleBenchmark, name, top)?;
                record(Contestant::GoogleBenchmark, answer, true);
            }
        } else if Contestant::PEERS.iter().any(|&peer| self.has(peer)) {
            let note = format!("The peers skipped `{name}`: cargo ladder reached no top size.");
            self.results.notes.push(note);
        }
        self.results.rows.extend(rows);
        Ok(())
    }

    pub fn score_everyday(&mut self, selects: impl Fn(&str, &[&str]) -> bool) -> Result<()> {
        if self.has(Contestant::Everyday) {
            self.results.everyday = everyday::score(&self.tool, selects)?;
        }
        Ok(())
    }

    pub fn score_hunts(&mut self, selects: impl Fn(&str, &[&str]) -> bool) -> Result<()> {
        let bugs = crate::hunting::bugs(selects)?;
        if self.has(Contestant::Hunt) {
            self.results.hunts = crate::hunting::score(&self.tool, &bugs)?;
        }
        if self.has(Contestant::Libfuzzer) {
            self.results.fuzzed = crate::peers::libfuzzer::fuzz_all(&bugs)?;
        }
        Ok(())
    }

    pub fn time_waits(&mut self, selects: impl Fn(&str, &[&str]) -> bool) -> Result<()> {
        if self.has(Contestant::Wait) {
            self.results.waits = crate::wait::measure(&self.tool, selects)?;
        }
        Ok(())
    }

    pub fn time_edits(&mut self) {
        if self.has(Contestant::Edit) {
            eprintln!("timing edits");
            match edit::measure(&self.tool, &Package::at(repository("fixtures/demo"))) {
                Ok(timings) => self.results.timings.extend(timings),
                Err(error) => self.skip(Contestant::Edit, &format!("{error:#}")),
            }
        }
    }

    fn has(&self, contestant: Contestant) -> bool {
        self.contestants.contains(&contestant)
    }

    fn skip(&mut self, contestant: Contestant, reason: &str) {
        let note = format!("Skipped {}: {reason}", contestant.label());
        eprintln!("{note}");
        self.results.notes.push(note);
        self.contestants.retain(|&other| other != contestant);
    }
}

/// A declaration that is too low by sqrt(n). A law below sqrt(n) has none.
fn understate(model: &str) -> Option<String> {
    let law = Law::parse(model)?;
    (law.is("sqrt(n)") || law.outgrows("sqrt(n)")).then(|| format!("({model}) / sqrt(n)"))
}
