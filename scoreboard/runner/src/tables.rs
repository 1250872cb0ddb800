//! The results as Markdown.

use cargo_ladder::report::Verdict;

use crate::results::{Contestant, Results, Row, median};
use crate::{everyday, hunting, wait};

const OURS: [Contestant; 3] = [Contestant::Ladder, Contestant::Understated, Contestant::Time];
const NOT_SCORED: &str = "–";

pub fn render(results: &Results) -> String {
    let all: Vec<&Row> = results.rows.iter().collect();
    let (held_out, tuning): (Vec<&Row>, Vec<&Row>) = all.iter().partition(|row| row.held_out);
    let together = if held_out.is_empty() || tuning.is_empty() { &[] } else { &all[..] };
    let load = if results.busy { "all kept busy" } else { "with no added load" };
    let timings = results.timings.iter().map(|t| vec![t.what.clone(), format!("{:.2}", t.seconds)]);
    let notes: String = results.notes.iter().map(|note| format!("\n{note}\n")).collect();
    [
        format!("# Scoreboard\n\n{} cores, {load}.\n{notes}", results.cores),
        accuracy("Tuning set", &tuning),
        accuracy("Held-out set", &held_out),
        accuracy("Both sets", together),
        everyday(&results.everyday),
        hunts(&results.hunts),
        table(
            "libFuzzer",
            "crate | a slow input",
            results.fuzzed.iter().map(|(name, found)| vec![name.clone(), found.to_string()]),
        ),
        time_ratios(&all),
        table("Builds and edits", "what | seconds", timings),
        waits(&results.waits),
        misses(&all),
    ]
    .concat()
}

fn waits(rows: &[wait::Row]) -> String {
    let pair = |[cargo, ours]: [f64; 2]| format!("{cargo:.1} | {ours:.1} | {:.1}", ours / cargo);
    let lines = rows.iter().map(|row| {
        let rest = [row.switched[0], row.switched[1], row.tried].map(|time| format!("{time:.2}"));
        vec![row.name.clone(), pair(row.first), pair(row.edited), rest.join(" | ")]
    });
    let header = "crate | first build | first verdict | ratio | rebuild | verdict after the edit | \
                  ratio | another ladder | the first again | `try`";
    table("The wait, in seconds", header, lines)
}

fn accuracy(title: &str, rows: &[&Row]) -> String {
    let contestants = [Contestant::Ladder, Contestant::Time].into_iter().chain(Contestant::PEERS);
    let lines = contestants.filter_map(|contestant| {
        let own = of(rows, contestant);
        let understated = match contestant {
            Contestant::Ladder => of(rows, Contestant::Understated),
            _ => Vec::new(),
        };
        let judged = if contestant == Contestant::GoogleBenchmark { &[] } else { &own[..] };
        let count = |counts: fn(&Row) -> bool| match judged {
            [] => NOT_SCORED.to_owned(),
            _ => judged.iter().filter(|row| counts(row)).count().to_string(),
        };
        (!own.is_empty() || !understated.is_empty()).then(|| {
            vec![
                contestant.label().to_owned(),
                share(judged.iter().map(|row| is_consistent(row))),
                count(is_slower),
                count(|row| !is_consistent(row) && !is_slower(row)),
                share(understated.iter().map(|row| is_slower(row))),
                share(own.iter().filter_map(|row| row.named)),
                median_seconds(own.iter().map(|row| row.answer.seconds)),
                median_seconds(own.iter().filter_map(|row| row.answer.measuring_seconds)),
            ]
        })
    });
    let header = "tool | true: consistent | true: slower | true: other | understated caught | \
                  law named | median seconds | of which measuring";
    table(title, header, lines)
}

fn everyday(rows: &[everyday::Row]) -> String {
    let sets =
        [("tuning", false), ("held out", true)].into_iter().filter_map(|(title, held_out)| {
            let own = || rows.iter().filter(move |row| row.held_out == held_out);
            let convicted =
                own().filter(|row| !row.is_guilty && row.verdict == Some(Verdict::Slower));
            own().next().map(|_| {
                vec![
                    title.to_owned(),
                    share(own().map(everyday::Row::is_right)),
                    convicted.count().to_string(),
                    share(own().filter_map(|row| row.named)),
                    share(own().filter_map(|row| row.blamed)),
                    median_seconds(own().map(|row| row.seconds)),
                ]
            })
        });
    let missed =
        rows.iter().filter(|row| !row.is_right() || [row.named, row.blamed].contains(&Some(false)));
    let missed = missed.map(|row| {
        vec![
            format!("`{}`{}", row.workload, if row.held_out { " (held out)" } else { "" }),
            row.verdict.map_or("none", Verdict::word).to_owned(),
            row.law.as_ref().map_or("none".to_owned(), |law| format!("`{law}`")),
            share(row.blamed.into_iter()),
            row.reason.as_deref().unwrap_or_default().replace('|', "\\|"),
        ]
    });
    let header = "set | right verdict | true: slower | law named | right line | median seconds";
    table("Everyday code", header, sets)
        + &table(
            "Misses on everyday code",
            "workload | verdict | law | right line | reason",
            missed,
        )
}

fn hunts(rows: &[hunting::Row]) -> String {
    let lines = rows.iter().map(|row| {
        vec![
            format!("{}{}", row.name, if row.held_out { " (held out)" } else { "" }),
            row.found_after.map_or("not found".to_owned(), |seconds| format!("{seconds:.1}")),
            row.findings.to_string(),
            row.candidates.to_string(),
            format!("{:.1}", row.search_seconds),
            format!("{:.1}", row.seconds),
        ]
    });
    let header = "crate | found after | findings | patterns | searching | in all";
    table("Hunting", header, lines)
}

fn time_ratios(rows: &[&Row]) -> String {
    let ours = of(rows, Contestant::Ladder);
    let lines = Contestant::PEERS.into_iter().filter_map(|peer| {
        let (theirs, ours): (Vec<f64>, Vec<f64>) = of(rows, peer)
            .iter()
            .filter_map(|theirs| {
                let ours = ours.iter().find(|ours| ours.workload == theirs.workload)?;
                Some((theirs.answer.seconds, ours.answer.seconds))
            })
            .unzip();
        let count = ours.len();
        let (theirs, ours) = (median(theirs)?, median(ours)?);
        Some(vec![
            peer.label().to_owned(),
            count.to_string(),
            format!("{theirs:.2}"),
            format!("{ours:.2}"),
            format!("{:.1}", theirs / ours),
        ])
    });
    let header = "peer | workloads that both ran | its median seconds | ours | ratio";
    table("Time to a verdict", header, lines)
}

fn misses(rows: &[&Row]) -> String {
    let lines = OURS.into_iter().flat_map(|contestant| of(rows, contestant)).filter_map(|row| {
        let answer = &row.answer;
        let right = match row.contestant {
            Contestant::Understated => is_slower(row),
            _ => is_consistent(row),
        };
        let reason = answer.reason.as_deref().filter(|_| !right).unwrap_or_default();
        (!right || row.named == Some(false)).then(|| {
            vec![
                row.contestant.label().to_owned(),
                format!("`{}`{}", row.workload, if row.held_out { " (held out)" } else { "" }),
                format!("`{}`", row.complexity),
                answer.verdict.map_or("none", Verdict::word).to_owned(),
                answer.suggestion.as_ref().map_or("none".to_owned(), |text| format!("`{text}`")),
                reason.lines().next().unwrap_or_default().replace('|', "\\|"),
            ]
        })
    });
    table("Our misses", "run | workload | true law | verdict | suggestion | reason", lines)
}

fn of<'a>(rows: &[&'a Row], contestant: Contestant) -> Vec<&'a Row> {
    rows.iter().copied().filter(|row| row.contestant == contestant).collect()
}

fn is_consistent(row: &Row) -> bool {
    row.answer.verdict == Some(Verdict::Consistent)
}

fn is_slower(row: &Row) -> bool {
    row.answer.verdict == Some(Verdict::Slower)
}

fn share(hits: impl Iterator<Item = bool>) -> String {
    match hits.fold((0, 0), |(good, all), hit| (good + u32::from(hit), all + 1)) {
        (_, 0) => NOT_SCORED.to_owned(),
        (good, all) => format!("{good} of {all} ({:.1}%)", f64::from(100 * good) / f64::from(all)),
    }
}

fn median_seconds(seconds: impl Iterator<Item = f64>) -> String {
    median(seconds).map_or(NOT_SCORED.to_owned(), |seconds| format!("{seconds:.2}"))
}

/// A section that holds one table, or nothing if it has no lines.
fn table(title: &str, header: &str, lines: impl Iterator<Item = Vec<String>>) -> String {
    let body: String = lines.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    if body.is_empty() {
        return body;
    }
    let rule = "---|".repeat(header.split('|').count());
    format!("\n## {title}\n\n| {header} |\n|{rule}\n{body}")
}
