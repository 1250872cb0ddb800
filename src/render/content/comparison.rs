//! The tables and sentences about a comparison.

use std::collections::HashMap;

use super::table::Table;
use super::{Statement, Tone, counted, ladder, rough_size, some_of};
use crate::model::DEFAULT_VARIABLE;
use crate::report::{Comparison, Kind, LadderReport, Metric, Outcome, Ratios, Report};
use crate::support::text;

/// The ratio columns of one table may be this wide; further ladders go into another table.
const RATIO_COLUMNS_WIDTH: usize = 64;
/// What a ratio column needs beyond its ladder's name: the metric's word and the gaps.
const RATIO_COLUMN_EXTRA: usize = 9;

/// A comparison, with the ladders that it names.
pub struct Compared<'a> {
    pub comparison: &'a Comparison,
    /// Names that match no ladder are left out.
    pub members: Vec<Member<'a>>,
}

pub struct Member<'a> {
    /// As the comparison spells it.
    pub name: &'a str,
    /// The place of `ladder` in the report.
    pub index: usize,
    pub ladder: &'a LadderReport,
}

impl<'a> Compared<'a> {
    pub fn all(report: &'a Report) -> Vec<Self> {
        let mut indices = HashMap::new();
        for (index, ladder) in report.ladders.iter().enumerate() {
            indices.insert(ladder::qualified(&ladder.package, &ladder.name), index);
            indices.entry(ladder.name.clone()).or_insert(index);
        }
        let member = |name: &'a String| {
            indices.get(name).map(|&index| Member { name, index, ladder: &report.ladders[index] })
        };
        let compared = |comparison: &'a Comparison| Self {
            comparison,
            members: comparison.ladders.iter().filter_map(member).collect(),
        };
        report.comparisons.iter().map(compared).collect()
    }

    pub fn title(&self) -> String {
        some_of(self.comparison.ladders.iter().cloned(), " vs ")
    }

    /// The short facts beside the title.
    pub fn facts(&self) -> Vec<String> {
        let sizes = counted(self.comparison.common_params.len(), "common size");
        let tag = self.comparison.tag.as_ref().map(|tag| format!("tag {tag}"));
        tag.into_iter()
            .chain([if self.is_fixed() { "fixed problems".into() } else { sizes }])
            .collect()
    }

    pub fn variable(&self) -> &str {
        self.members.first().map_or(DEFAULT_VARIABLE, |first| ladder::variable(first.ladder))
    }

    fn is_fixed(&self) -> bool {
        self.members.first().is_some_and(|first| first.ladder.kind == Kind::Fixed)
    }

    /// Each ladder's cost over the first one's, split into tables of a readable width.
    pub fn ratio_tables(&self) -> Vec<Table> {
        let names = &self.comparison.ladders;
        let longest = names.iter().skip(1).map(|name| name.chars().count()).max().unwrap_or(0);
        let per_table = (RATIO_COLUMNS_WIDTH / (2 * (longest + RATIO_COLUMN_EXTRA))).max(1);
        let others: Vec<_> = names.iter().enumerate().skip(1).collect();
        let mut tables: Vec<_> =
            others.chunks(per_table).filter_map(|others| self.ratio_table(others)).collect();
        if let Some(last) = tables.last_mut() {
            last.legend.push(format!("cost relative to {}: below 1× is cheaper", names[0]));
        }
        tables
    }

    fn ratio_table(&self, others: &[(usize, &String)]) -> Option<Table> {
        let rows = || self.comparison.ratios.iter();
        let mut table = Table::default();
        if !self.is_fixed() {
            table.column(self.variable(), rows().map(|row| Some(text::count(row.param))));
        }
        let mut has_ratios = false;
        for metric in [Metric::Time, Metric::Steps] {
            for &(position, name) in others {
                let cell = |row: &Ratios| {
                    let ratios = if metric == Metric::Time { &row.time } else { &row.steps };
                    Some(format!("{}×", text::figure(*ratios.as_ref()?.get(position)?)))
                };
                has_ratios |= table.column(&format!("{name} {}", metric.word()), rows().map(cell));
            }
        }
        has_ratios.then_some(table)
    }

    pub fn crossovers(&self) -> impl Iterator<Item = Statement> {
        self.comparison.crossovers.iter().map(|crossover| {
            let text = format!(
                "in {}, {} is cheaper below {} ≈ {}, and {} above",
                crossover.metric.word(),
                crossover.cheaper_below,
                self.variable(),
                rough_size(crossover.param),
                crossover.cheaper_above,
            );
            Statement::new(Tone::Quiet, "crossover", text)
        })
    }

    pub fn outcome(&self) -> Outcome {
        let disagree = self.comparison.agree_on_common == Some(false);
        if disagree && self.comparison.must_agree { Outcome::Failed } else { Outcome::Passed }
    }

    pub fn agreement(&self) -> Statement {
        let comparison = self.comparison;
        match comparison.agree_on_common {
            Some(true) if self.is_fixed() => Statement::new(Tone::Good, "agree", "equal results"),
            Some(true) => {
                let sizes = counted(comparison.common_params.len(), "common size");
                Statement::new(Tone::Good, "agree", format!("equal results on {sizes}"))
            }
            Some(false) => {
                let mut text = match comparison.first_divergence.filter(|_| !self.is_fixed()) {
                    Some(size) => {
                        let size = text::count(size);
                        format!("results first differ at {} = {size}", self.variable())
                    }
                    None => "results differ".to_owned(),
                };
                if !comparison.must_agree {
                    text += "; this does not count, as nobody claimed that they are equal";
                }
                let tone = if comparison.must_agree { Tone::Bad } else { Tone::Doubt };
                Statement::new(tone, "mismatch", text)
            }
            None => {
                let why = comparison.cannot_check.as_deref().unwrap_or_default();
                Statement::new(Tone::Plain, "cannot check", why)
            }
        }
    }

    /// Each ladder's name and the start of its result, where the results first differ.
    pub fn previews(&self) -> impl Iterator<Item = (&'a String, &'a String)> {
        self.comparison.ladders.iter().zip(&self.comparison.previews)
    }

    /// The sizes after the first at which results differ.
    pub fn other_divergences(&self) -> Option<Statement> {
        let first = self.comparison.first_divergence;
        let others = self.comparison.diverging_params.iter().filter(|&&size| Some(size) != first);
        let others: Vec<_> = others.map(|&size| text::count(size)).collect();
        (!others.is_empty() && !self.is_fixed()).then(|| {
            let sizes = format!("at {} = {}", self.variable(), others.join("; "));
            Statement::new(Tone::Quiet, "also differ", sizes)
        })
    }
}
