//! One hunt: searches, has ladders confirm the leads, and reports.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::quarry::{Quarry, ladder_of};
use super::{Session, Wanted};
use crate::blame::Inquiry;
use crate::hunt::{self, Bounds, Crash, Search, Tokens};
use crate::manifest::Ladder;
use crate::measure::{Lane, Runner};
use crate::model::Spelling;
use crate::output::destination::Destination;
use crate::pattern::{InputKind, Pattern};
use crate::process::{self, Orphans};
use crate::report::{CrashReport, Found, Frame, HuntReport, LadderReport, Status, Verdict};
use crate::support::error::{Error, Result};
use crate::support::{hash, text};

/// Work that is not counted, such as sleeping, could make a fixed effort last for hours.
const LONGEST_DEFAULT_SEARCH: Duration = Duration::from_secs(120);

/// What one probe may hold. All lanes together stay within `max-memory`.
const MOST_PROBE_HEAP: u64 = 256 << 20;

/// How to hunt.
#[derive(Debug, Clone, Default)]
pub struct Hunting {
    pub seed: u64,
    /// As a multiple of the default.
    pub effort: f64,
    /// In place of an effort.
    pub seconds: Option<Duration>,
    pub resumes: bool,
    pub tokens: Vec<Vec<u8>>,
    pub samples: Vec<Vec<u8>>,
}

/// A guilty line that a `known` case has, with the reason.
pub type Known = (Frame, String);

pub struct Hunt<'a> {
    session: &'a Session<'a>,
    index: usize,
    runner: Runner<'a>,
    kind: InputKind,
    report: HuntReport,
    /// When each lead was first met, and whether a ladder has judged it.
    leads: Vec<(f64, bool)>,
    causes: Vec<Frame>,
}

fn is_same_line(a: &Frame, b: &Frame) -> bool {
    (&a.package, &a.file, a.line) == (&b.package, &b.file, b.line)
}

impl<'a> Hunt<'a> {
    /// `None` if the ladder was not built.
    pub fn of(session: &'a Session, index: usize) -> Result<Option<Self>> {
        let Some(runner) = session.runner(index, false) else { return Ok(None) };
        let (ladder, harness) = (runner.ladder, &runner.built.harness);
        if harness.counted.is_none() {
            let cause = harness.uncounted.as_deref().unwrap_or("the metric is `time`");
            return Err(Error::new(format!(
                "a hunt needs step counts, and there are none: {cause}"
            ))
            .help("the manual lists the systems on which steps are counted"));
        }
        let kind = ladder.workload.hunted.unwrap_or_default();
        let report = HuntReport {
            name: ladder.name.clone(),
            package: ladder.package.clone(),
            input: kind,
            complexity: ladder.bound().text().to_owned(),
            ..HuntReport::default()
        };
        Ok(Some(Self {
            session,
            index,
            runner,
            kind,
            report,
            leads: Vec::new(),
            causes: Vec::new(),
        }))
    }

    /// Hands each finding to `each` as soon as it is confirmed. `cases` are the words of the
    /// declaration's own cases.
    pub fn run(
        mut self,
        hunting: &Hunting,
        cases: &[Vec<u8>],
        each: &mut dyn FnMut(LadderReport) -> Result<()>,
    ) -> Result<HuntReport> {
        let _orphans = Orphans::adopt();
        let mut search = self.search(hunting, cases)?;
        let mut quarry = Quarry::new(self.session, self.index, self.runner);
        let (effort, started) = ((hunt::EFFORT as f64 * hunting.effort) as u64, Instant::now());
        let longest =
            hunting.seconds.unwrap_or(LONGEST_DEFAULT_SEARCH.mul_f64(hunting.effort.max(1.0)));
        let is_over = || process::signal().is_some() || started.elapsed() >= longest;
        // A long hunt stops now and then to confirm what it has.
        loop {
            let (round, before) = (Instant::now(), self.report.search_seconds);
            let searched = search.run(effort, &mut quarry, &mut |search| {
                let seconds = before + round.elapsed().as_secs_f64();
                self.leads.resize(search.leads.len(), (seconds, false));
                self.show(
                    search,
                    effort,
                    hunting.seconds.map(|all| started.elapsed().div_duration_f64(all)),
                );
                !is_over()
            });
            searched.or_else(|error| process::signal().map(drop).ok_or(error))?;
            self.report.search_seconds += round.elapsed().as_secs_f64();
            self.leads.resize(search.leads.len(), (self.report.search_seconds, false));
            self.report.cut_short =
                process::signal().is_some() || hunting.seconds.is_none() && is_over();
            self.save(&search)?;
            let (round, is_last) = (Instant::now(), hunting.seconds.is_none() || is_over());
            process::despite_signal(|| self.confirm(&search, each))?;
            self.report.confirm_seconds += round.elapsed().as_secs_f64();
            if is_last {
                break;
            }
        }
        let crashes =
            search.crashes().or_else(|error| process::signal().map(|_| Vec::new()).ok_or(error))?;
        let Runner { ladder, built, .. } = self.runner;
        let (locator, spelling) = (&self.session.locator(), &Spelling::plain(""));
        let inquiry = Inquiry { ladder, built, locator, spelling, deadline: None };
        Ok(HuntReport {
            seed: hunting.seed,
            candidates: search.candidates,
            crashes: crashes.into_iter().map(|crash| crash_report(crash, self.kind)).collect(),
            reach: inquiry.reach(&search.reached().collect::<HashSet<_>>()),
            ..self.report
        })
    }

    fn search(&self, hunting: &Hunting, cases: &[Vec<u8>]) -> Result<Search<Lane<'a>>> {
        let ladder = self.runner.ladder;
        let mut tokens = Tokens::new(self.kind);
        tokens.give(hunting.tokens.iter().chain(cases).cloned());
        hunting.samples.iter().for_each(|sample| tokens.learn_words(sample));
        let share = ladder.settings.max_memory / (hunt::LANES as u64 + 1);
        let bounds =
            Bounds::new(&ladder.bound(), ladder.space.as_ref(), MOST_PROBE_HEAP.min(share));
        // The harness itself takes some memory, whatever the workload is allowed.
        let lane = || Lane::new(self.runner, 2 * share.max(MOST_PROBE_HEAP / 4));
        let mut search = Search::new(lane, bounds, tokens, hunting.seed)?;
        let samples = hunting.samples.iter().chain(cases);
        search.start_from(samples.flat_map(|sample| hunt::samples(self.kind, sample)));
        if hunting.resumes {
            let saved = fs::read(self.pool_file()).ok();
            match saved.and_then(|json| serde_json::from_slice::<Vec<Pattern>>(&json).ok()) {
                Some(patterns) => search.start_from(patterns),
                None => self.runner.progress.say("there is no earlier hunt to resume"),
            }
        }
        Ok(search)
    }

    fn pool_file(&self) -> PathBuf {
        let Ladder { package, name, workload, .. } = self.runner.ladder;
        let key = hash::stable(&[package, name, &workload.run.text, self.kind.word()]);
        self.session.shadow.kept.join(format!("pool-{key:016x}.json"))
    }

    fn save(&self, search: &Search<Lane>) -> Result<()> {
        let leads = search.leads.iter().map(|lead| &lead.pattern);
        let patterns: Vec<_> = leads.chain(search.patterns()).collect();
        let json = serde_json::to_string(&patterns)
            .map_err(|e| Error::file("write", &self.pool_file(), e))?;
        Destination::open(self.pool_file())?.write(&json)
    }

    fn show(&self, search: &Search<Lane>, effort: u64, part_of_time: Option<f64>) {
        let done = part_of_time.unwrap_or(search.spent() as f64 / effort as f64).min(1.0);
        self.runner.progress.show(&format!(
            "hunting {}: {:.0}%, {} patterns tried, {} leads",
            self.report.name,
            100.0 * done,
            text::count(search.candidates),
            search.leads.len()
        ));
    }

    /// Climbs a ladder for each new lead. The shortest come first, and so stand for their cause.
    fn confirm(
        &mut self,
        search: &Search<Lane>,
        each: &mut dyn FnMut(LadderReport) -> Result<()>,
    ) -> Result<()> {
        let mut new: Vec<_> = search
            .leads
            .iter()
            .zip(&mut self.leads)
            .filter(|(_, (_, is_judged))| !is_judged)
            .collect();
        new.sort_by_key(|(lead, _)| lead.pattern.length());
        let ladders: Vec<_> =
            new.iter().map(|(lead, _)| ladder_of(self.runner.ladder, &lead.pattern)).collect();
        let (session, mut leads) = (self.session.with(&ladders, self.index), new.into_iter());
        let (kind, report, causes) = (self.kind, &mut self.report, &mut self.causes);
        session.measure(Wanted::default(), None, &mut |one| {
            let Some((lead, (after_seconds, is_judged))) = leads.next() else { return Ok(()) };
            let (mut ladder, setup) = (one.report, lead.pattern.source(kind));
            *is_judged = true;
            let cause = ladder.blame.first().and_then(|blame| blame.frames.first()).cloned();
            let Some(cause) = cause.filter(|_| ladder.verdict == Some(Verdict::Slower)) else {
                report.dismissed.push(format!("{setup}: {}", ladder.reason.unwrap_or_default()));
                return Ok(());
            };
            if causes.iter().any(|other| is_same_line(other, &cause)) {
                return Ok(());
            }
            let top =
                ladder.rungs.iter().filter(|rung| rung.status == Status::Ok).map(|rung| rung.param);
            let input_bytes = lead.pattern.expand(top.max().unwrap_or(0)).len() as u64;
            ladder.name = format!(
                "{}/{}-{}",
                ladder.name,
                cause.function.trim_matches(['{', '}']),
                cause.line
            );
            ladder.found = Some(Found { setup, input_bytes, after_seconds: *after_seconds });
            report.findings.push(ladder.name.clone());
            causes.push(cause);
            each(ladder)
        })
    }
}

/// The reason of the `known` case that has this finding's cause, if one has.
pub fn known_as<'k>(finding: &LadderReport, known: &'k [Known]) -> Option<&'k String> {
    let cause = finding.blame.first()?.frames.first()?;
    known.iter().find(|(line, _)| is_same_line(line, cause)).map(|(_, reason)| reason)
}

fn crash_report(crash: Crash, kind: InputKind) -> CrashReport {
    /// Up to this length, the input itself is easier to read than its pattern.
    const SHORT_BYTES: usize = 64;
    let Crash { status, message, pattern, size } = crash;
    let bytes = pattern.expand(size);
    let input = match kind {
        _ if bytes.len() > SHORT_BYTES => format!("{{ let n = {size}; {} }}", pattern.source(kind)),
        InputKind::Text => format!("{:?}", String::from_utf8_lossy(&bytes)),
        InputKind::Bytes => format!("b\"{}\"", bytes.escape_ascii()),
        InputKind::Numbers => {
            format!(
                "{:?}",
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&word| u64::from_le_bytes(word))
                    .collect::<Vec<_>>()
            )
        }
    };
    CrashReport { status, message, input }
}
