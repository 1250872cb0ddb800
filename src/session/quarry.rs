//! The code that a hunt is after, as the search sees it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use super::{Climbed, Instrument, Session, Wanted};
use crate::evidence::Site;
use crate::harness::symbols::Place;
use crate::hunt::Subject;
use crate::ladder;
use crate::manifest::{Ladder, MetricChoice, ScheduleChoice};
use crate::measure::{Runner, literals};
use crate::pattern::Pattern;
use crate::report::{Frame, Verdict};
use crate::support::error::Result;

/// A literal this many lines from newly reached code is likely to lead further.
const NEAR_LINES: u32 = 3;

/// A short ladder spans this many doublings, which is enough to convict.
const SHORT_DOUBLINGS: u32 = 5;

/// Its sizes are known to be affordable, so this only guards against a surprise.
const SHORT_CAP: Duration = Duration::from_secs(1);

/// In hits: what starting the processes of one of its rungs costs.
const RUNG_COST: u64 = 1 << 20;

pub struct Quarry<'a> {
    session: &'a Session<'a>,
    index: usize,
    runner: Runner<'a>,
    /// The literals of each file that has been reached.
    files: HashMap<String, Vec<(u32, Vec<u8>)>>,
}

impl<'a> Quarry<'a> {
    pub fn new(session: &'a Session, index: usize, runner: Runner<'a>) -> Self {
        Self { session, index, runner, files: HashMap::new() }
    }

    fn places(&self, site: Site) -> Vec<Place> {
        let counted = self.runner.built.harness.counted.iter();
        let places = counted.flat_map(|counted| match site.caller() {
            Some(address) => counted.symbols.returning_to(address),
            None => counted.symbols.of_block(site),
        });
        let locator = self.session.locator();
        places
            .filter(|place| !place.is_std() && place.line.is_some() && !locator.is_generated(place))
            .collect()
    }
}

/// The ladder of one pattern, under the settings of the hunted declaration.
pub fn ladder_of(hunted: &Ladder, pattern: &Pattern) -> Ladder {
    /// The tool builds each input in memory.
    const MOST_BYTES: u64 = 1 << 28;
    let mut ladder = Ladder { pattern: Some(Arc::new(pattern.clone())), ..hunted.clone() };
    let each = pattern.expand(2).len().max(1) as u64;
    ladder.settings.ceiling = ladder.settings.ceiling.min(MOST_BYTES / each);
    ladder
}

impl Subject for Quarry<'_> {
    fn literals(&mut self, sites: &[Site]) -> [Vec<Vec<u8>>; 2] {
        let (mut near, mut far, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for Place { file, line, .. } in
            sites.iter().flat_map(|&site| self.places(site)).collect::<Vec<_>>()
        {
            let Some(line) = line.filter(|&line| seen.insert((file.clone(), line))) else {
                continue;
            };
            let all = self.files.entry(file).or_insert_with_key(|file| {
                let source = std::fs::read_to_string(self.session.shadow.real_paths(file));
                let all = literals(&source.unwrap_or_default());
                far.extend(all.iter().map(|(_, literal)| literal.clone()));
                all
            });
            let from = all.partition_point(|(at, _)| at + NEAR_LINES < line);
            let close = all[from..].iter().take_while(|(at, _)| *at <= line + NEAR_LINES);
            near.extend(close.map(|(_, literal)| literal.clone()));
        }
        [near, far]
    }

    fn place(&self, site: Site) -> String {
        let Runner { ladder, built, .. } = self.runner;
        let frame =
            self.places(site).first().map(|at| self.session.locator().frame(at, ladder, built));
        frame
            .map(|frame| format!("{}:{} in {}", frame.file, frame.line, frame.function))
            .unwrap_or_default()
    }

    fn cause(&mut self, pattern: &Pattern, size: u64) -> Result<(Option<Frame>, u64)> {
        let mut short = [ladder_of(self.runner.ladder, pattern)];
        let settings = &mut short[0].settings;
        let sizes =
            (0..=SHORT_DOUBLINGS).rev().map(|doublings| (size >> doublings).max(1)).collect();
        (settings.schedule, settings.full) = (ScheduleChoice::List(sizes), true);
        (settings.metric, settings.cap) = (MetricChoice::Steps, SHORT_CAP);
        let session = self.session.with(&short, self.index);
        let mut instrument = Instrument::of(Runner { ladder: &short[0], ..self.runner });
        let walk = ladder::walk(&short[0].settings, &super::claim(&short[0]), &mut instrument)?;
        let report =
            Climbed::new(&session, 0, &walk, &instrument).report(Some(Wanted::default()))?;
        let hits = walk.rungs.iter().map(|rung| 2 * rung.hits() + RUNG_COST).sum();
        let blame =
            report.blame.into_iter().next().filter(|_| report.verdict == Some(Verdict::Slower));
        Ok((blame.and_then(|blame| blame.frames.into_iter().next()), hits))
    }
}
