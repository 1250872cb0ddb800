//! The sentences about a hunt, and about what it found.

use std::path::Path;

use super::{Statement, Tone, counted, some_of};
use crate::report::{CrashReport, HuntReport, LadderReport, Metric, Status};
use crate::support::text;

/// The input of a finding, and what it costs on the top rung.
pub fn found(ladder: &LadderReport) -> Vec<Statement> {
    let Some(found) = &ladder.found else { return Vec::new() };
    let top =
        ladder.rungs.iter().filter(|rung| rung.status == Status::Ok).max_by_key(|rung| rung.param);
    let cost = top.and_then(|top| match (ladder.decided_by, top.per_call_nanos) {
        (Some(Metric::Space), _) => {
            Some(format!("needs {} of heap", text::bytes(top.peak_heap_bytes?)))
        }
        (_, Some(nanos)) => Some(format!("takes {}", text::nanos(nanos))),
        _ => Some(format!("takes {} steps", text::count(top.steps?))),
    });
    let cost = cost.map(|cost| format!("an input of {} {cost}", text::bytes(found.input_bytes)));
    let lines = [("input", Some(found.setup.clone())), ("cost", cost)];
    lines
        .into_iter()
        .filter_map(|(label, text)| Some(Statement::new(Tone::Quiet, label, text?)))
        .collect()
}

/// A hunt, as every format tells it.
pub struct Hunted {
    pub title: String,
    pub facts: Vec<String>,
    /// Never empty.
    pub statements: Vec<Statement>,
}

impl Hunted {
    pub fn new(hunt: &HuntReport, ladders: &[LadderReport], is_verbose: bool) -> Self {
        let facts = vec![
            hunt.package.clone(),
            hunt.input.word().to_owned(),
            format!(
                "{} in {:.1} s",
                counted(hunt.candidates as usize, "pattern"),
                hunt.search_seconds
            ),
            format!("seed {}", hunt.seed),
        ];
        let statements = statements(hunt, ladders, is_verbose);
        Self { title: format!("Hunt {}", hunt.name), facts, statements }
    }
}

/// The outcome, then how far the search got, then the crashes.
fn statements(hunt: &HuntReport, ladders: &[LadderReport], is_verbose: bool) -> Vec<Statement> {
    let own = |ladder: &&LadderReport| {
        ladder.package == hunt.package && hunt.findings.contains(&ladder.name)
    };
    let new = ladders.iter().filter(own).filter(|ladder| ladder.known.is_none()).count();
    let mut all = vec![match (hunt.findings.len(), new) {
        (0, _) => {
            let text =
                format!("no input outgrew {}, though a search is not a proof", hunt.complexity);
            Statement::new(
                if hunt.cut_short { Tone::Doubt } else { Tone::Good },
                "nothing found",
                text,
            )
        }
        (count, 0) => Statement::new(
            Tone::Doubt,
            "nothing new",
            format!("{}, all known", counted(count, "cause")),
        ),
        (count, _) => {
            let text = format!("{} of growth beyond the bound", counted(count, "cause"));
            Statement::new(Tone::Bad, "found", text)
        }
    }];
    all.extend(
        hunt.cut_short
            .then(|| Statement::new(Tone::Doubt, "cut short", "the search did not get to its end")),
    );
    let reach = &hunt.reach;
    if reach.lines > 0 {
        let share = text::percent(reach.lines_reached as f64 / reach.lines as f64);
        let text =
            format!("{share} of the {} that it could call", counted(reach.lines as usize, "line"));
        all.push(Statement::new(Tone::Quiet, "reached", text));
    }
    if !reach.unreached_loops.is_empty() && (hunt.findings.is_empty() || is_verbose) {
        let places = reach.unreached_loops.iter().map(|at| {
            format!(
                "{}:{}",
                at.path.as_ref().filter(|path| Path::new(path).is_relative()).unwrap_or(&at.file),
                at.line
            )
        });
        let places =
            if is_verbose { places.collect::<Vec<_>>().join(", ") } else { some_of(places, ", ") };
        all.push(Statement::new(Tone::Quiet, "loops never reached", places));
    }
    let dismissed = hunt.dismissed.iter().filter(|_| is_verbose);
    all.extend(dismissed.map(|text| Statement::new(Tone::Quiet, "dismissed", text)));
    all.extend(hunt.crashes.iter().map(crash));
    all
}

fn crash(crash: &CrashReport) -> Statement {
    let label = match crash.status {
        Status::KilledAtCap => "did not end",
        Status::MemoryLimit => "huge allocation",
        status => status.words(),
    };
    let colon = if crash.message.is_empty() { "" } else { ": " };
    Statement::new(Tone::Doubt, label, format!("on {}{colon}{}", crash.input, crash.message))
}
