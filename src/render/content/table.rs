//! Tables of figures: a ladder's rungs and its auto-fit ranking.

use super::{Tone, figure_from_ln, ladder};
use crate::report::{AutoFit, Kind, LadderReport, Rung, Status};
use crate::support::text;

const TRIMMED: &str = "†";
const PROBE: &str = "probe";

#[derive(Debug, Default)]
pub struct Table {
    pub heads: Vec<String>,
    /// Whether the first column holds words, and so is aligned left. Figures are aligned right.
    pub starts_with_words: bool,
    pub rows: Vec<Row>,
    /// Explains the marks and columns that appear.
    pub legend: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Row {
    /// One per head.
    pub cells: Vec<String>,
    /// Free text after the cells; it may have several lines.
    pub remark: String,
    pub tone: Tone,
}

impl Table {
    pub fn is_left(&self, column: usize) -> bool {
        self.starts_with_words && column == 0
    }

    pub fn has_remarks(&self) -> bool {
        self.rows.iter().any(|row| !row.remark.is_empty())
    }

    /// Adds a column, with one cell for each row, unless it has no data.
    pub fn column(&mut self, head: &str, cells: impl Iterator<Item = Option<String>>) -> bool {
        let cells: Vec<_> = cells.collect();
        let has_data = cells.iter().any(Option::is_some);
        if has_data {
            self.heads.push(head.to_owned());
            self.rows.resize_with(cells.len(), Row::default);
            for (row, cell) in self.rows.iter_mut().zip(cells) {
                row.cells.push(cell.unwrap_or_default());
            }
        }
        has_data
    }
}

impl Row {
    /// The cells up to the last that is not empty. The remark may take the place of the rest.
    pub fn filled(&self) -> &[String] {
        &self.cells[..self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |i| i + 1)]
    }
}

/// Every rung. A fixed problem has one row and no size.
pub fn rungs(ladder: &LadderReport) -> Table {
    let rungs = || ladder.rungs.iter();
    let fixed = ladder.kind == Kind::Fixed;
    let has_judged = ladder.judged_rungs().next().is_some();
    let rows = rungs().map(|rung| Row {
        cells: Vec::new(),
        remark: remark(rung),
        tone: tone(rung, has_judged),
    });
    let mut table = Table { rows: rows.collect(), ..Table::default() };

    let time = rungs().map(|rung| rung.per_call_nanos.map(text::nanos));
    let spread = || rungs().map(|rung| rung.spread_nanos.map(|ends| ends.map(text::nanos)));
    if fixed {
        table.column("median", time);
        table.column("min", spread().map(|ends| ends.map(|[least, _]| least)));
        table.column("max", spread().map(|ends| ends.map(|[_, most]| most)));
    } else {
        table.column(ladder::variable(ladder), rungs().map(|rung| Some(text::count(rung.param))));
        table.column("time/call", time);
        table.column("spread", spread().map(|ends| ends.map(|ends| ends.join(" – "))));
    }
    table.column("repeats", rungs().map(|rung| rung.repeats.map(text::count)));
    let metric = ladder::leading_metric(ladder);
    if !fixed && table.column("C", rungs().map(|rung| rung.ln_c(metric).map(figure_from_ln))) {
        table.legend.push(ladder::c_definition(ladder, metric));
    }
    table.column("steps", rungs().map(|rung| rung.steps.map(text::count)));
    table.column("heap", rungs().map(|rung| rung.peak_heap_bytes.map(text::bytes)));

    if rungs().any(|rung| rung.trimmed) {
        table.legend.push(format!("{TRIMMED} warm-up, not judged"));
    }
    if rungs().any(|rung| rung.probe) {
        table.legend.push(format!("{PROBE}: finds the range, not judged"));
    }
    table
}

fn remark(rung: &Rung) -> String {
    let marks = [
        rung.trimmed.then_some(TRIMMED),
        rung.probe.then_some(PROBE),
        (rung.status != Status::Ok).then(|| rung.status.words()),
    ];
    let marks = marks.into_iter().flatten().collect::<Vec<_>>().join(", ");
    match &rung.message {
        Some(message) if marks.is_empty() => message.clone(),
        Some(message) => format!("{marks}: {message}"),
        None => marks,
    }
}

fn tone(rung: &Rung, has_judged: bool) -> Tone {
    match rung.status {
        Status::Ok if has_judged && (rung.trimmed || !rung.part_of_verdict) => Tone::Quiet,
        Status::Ok => Tone::Plain,
        Status::Skipped | Status::Cancelled => Tone::Quiet,
        status if status.is_failure() => Tone::Bad,
        _ => Tone::Doubt,
    }
}

/// The models, best first. The first has an arrow only if it clearly wins.
pub fn ranking(fit: &AutoFit) -> Table {
    /// Scores from here on say only that the model is hopeless, and get three figures.
    const HOPELESS: f64 = 100.0;
    let score = |value| if value < HOPELESS { format!("{value:.3}") } else { text::figure(value) };
    let mut table = Table { starts_with_words: true, ..Table::default() };
    table.column("model", fit.ranking.iter().map(|entry| Some(entry.model.clone())));
    table.column("stdLogC", fit.ranking.iter().map(|entry| Some(score(entry.std_log_c))));
    if let Some(first) = table.rows.first_mut().filter(|_| fit.decisive) {
        first.remark = "←".to_owned();
        first.tone = Tone::Good;
    }
    table
}
