//! Replayed verdicts against the right answers.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use super::{Recording, Run, Truth, play};
use crate::model::Model;
use crate::report::{LadderReport, Verdict};
use crate::support::error::Result;
use crate::support::stats;

#[derive(Debug, Default)]
pub struct Score {
    /// For each column: how many were right, and of how many.
    pub columns: BTreeMap<&'static str, (usize, usize)>,
    /// One line for each wrong answer, and for each run that asked for a size that was not recorded.
    pub misses: Vec<String>,
    /// The hits counted by the default run of each true declaration.
    hits: Vec<f64>,
}

/// Whether two laws agree to within 0.02 in their power, or 2% in their base.
fn is_same_law(truth: &str, named: Option<&String>) -> bool {
    let models = Model::parse(truth).ok().zip(named.and_then(|law| Model::parse(law).ok()));
    models.is_some_and(|(truth, named)| match truth.ln_growth(512, 1024) > 10.0 {
        true => (truth.ln_growth(16, 32) - named.ln_growth(16, 32)).abs() < 0.3,
        false => truth.logs_beyond(&named).abs() < 0.41,
    })
}

impl Score {
    pub fn of(recordings: &mut [Recording]) -> Result<Self> {
        let mut score = Self::default();
        for recording in recordings {
            let truth = Truth::of(recording);
            for run in Run::all(recording) {
                let played = play(recording, run, None)?;
                let name = format!("{} ({run:?})", recording.name);
                if !played.missing.is_empty() {
                    score.misses.push(format!("{name}: not recorded: {:?}", played.missing));
                }
                score.hits.extend(
                    (run == Run::Default && truth.is_declared).then_some(played.hits as f64),
                );
                score.mark(&name, run, &truth, &played.report);
            }
        }
        Ok(score)
    }

    fn mark(&mut self, name: &str, run: Run, truth: &Truth, report: &LadderReport) {
        let is = |verdict| Some(report.verdict == Some(verdict));
        let is_innocent = is(Verdict::Slower).map(|is_slower| !is_slower);
        let law = truth.law.as_ref().map(|law| is_same_law(law, report.law.as_ref()));
        let passes = matches!(report.verdict, Some(Verdict::Consistent | Verdict::Faster));
        let right = truth
            .verdict
            .map(|right| report.verdict == Some(right) || right == Verdict::Consistent && passes);
        let marks = match (run, truth.is_declared) {
            (Run::Default, true) => vec![
                ("true: consistent", is(Verdict::Consistent)),
                ("true: not slower", is_innocent),
                ("true: law named", law),
            ],
            (Run::Default, false) => vec![("hard: right verdict", right), ("hard: law named", law)],
            (Run::Understated, _) => vec![("understated: slower", is(Verdict::Slower))],
            (Run::Time, true) => vec![
                ("time: consistent", is(Verdict::Consistent)),
                ("time: not slower", is_innocent),
                ("time: law named", law),
            ],
            (Run::Time, false) => Vec::new(),
        };
        for (column, is_right) in
            marks.into_iter().filter_map(|(column, mark)| Some((column, mark?)))
        {
            let (right, all) = self.columns.entry(column).or_default();
            (*right, *all) = (*right + usize::from(is_right), *all + 1);
            if !is_right {
                let [law, reason] =
                    [&report.law, &report.reason].map(|text| text.as_deref().unwrap_or("none"));
                self.misses.push(format!("{column}: {name}: law {law}; {reason}"));
            }
        }
    }
}

impl Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.misses.iter().try_for_each(|miss| writeln!(f, "{miss}"))?;
        for (column, (right, all)) in &self.columns {
            writeln!(f, "{column:24}{right:4} of {all}")?;
        }
        let median = stats::median(&mut self.hits.clone()).unwrap_or(0.0);
        writeln!(f, "median hits counted for a true declaration: {:.0} million", median / 1e6)
    }
}
