//! Finds where a table's data starts, and what each column holds.

use super::header::{self, Meaning};
use super::rows::{Row, Rows, Table, is_number};
use crate::support::error::Result;
use crate::support::input::{listed, quoted};

const SHAPE: &str = "write one size and one cost on each line, as in `1000,2.5`";

pub struct Column {
    pub index: usize,
    /// Its heading, or "column 2".
    pub title: String,
    /// The time unit in its heading, in nanoseconds.
    pub unit: Option<f64>,
    meaning: Meaning,
    /// Whether the first rows hold text in it, and no number.
    is_text: bool,
}

pub struct Layout {
    pub size: Column,
    pub costs: Vec<Column>,
    pub names: Vec<Column>,
    pub unit: Option<Column>,
    /// The titles of columns that are not read.
    pub skipped: Vec<String>,
    /// Columns with neither heading nor data.
    pub blank: Vec<usize>,
    pub width: usize,
    headings: Option<Vec<String>>,
    /// The offset of the first row of data.
    start: usize,
}

impl Layout {
    pub fn find(table: &Table) -> Result<Self> {
        let head = table.head();
        let Some(first) = first_data_row(&head) else {
            return Err(table.input.error("found no rows with a size and a cost").help(SHAPE));
        };
        let mut data = &head[first..];
        let mut headings = headings(table, head[..first].last(), &data[0]);
        if let (Some(headings), [units, rest @ ..]) = (&mut headings, data)
            && is_units(units)
            && !rest.is_empty()
        {
            for (heading, unit) in headings.iter_mut().zip(units.cells()) {
                if header::unit_nanos(unit).is_some() {
                    *heading += &format!(" {unit}");
                }
            }
            data = rest;
        }
        let width = headings.as_ref().map_or(data[0].len().max(2), Vec::len);
        let (mut columns, mut blank) = (Vec::new(), Vec::new());
        for index in 0..width {
            let heading = headings.as_ref().map(|headings| headings[index].as_str());
            let unused = heading.is_none_or(str::is_empty)
                && (index + 1 < width && data.iter().all(|row| row.cell(index).is_empty()));
            if unused { blank.push(index) } else { columns.push(Column::new(index, heading, data)) }
        }

        let size = columns.remove(size_column(&columns));
        let mut take = |wanted: &dyn Fn(&Column) -> bool| -> Vec<_> {
            columns.extract_if(.., |column| wanted(column)).collect()
        };
        let mut costs = take(&Column::is_cost);
        if costs.is_empty() {
            costs = take(&|column| column.meaning == Meaning::Bookkeeping && !column.is_text);
        }
        if costs.is_empty() {
            costs = take(&|column| column.meaning == Meaning::Unknown);
        }
        let unit = take(&|column| column.meaning == Meaning::Unit).pop();
        let names = take(&|c| !matches!(c.meaning, Meaning::Derived | Meaning::Bookkeeping));
        let skipped: Vec<_> = columns.into_iter().map(|column| column.title).collect();
        let start = data[0].offset;
        let layout = Self { size, costs, names, unit, skipped, blank, width, headings, start };
        layout.check(table, &data[0])?;
        Ok(layout)
    }

    /// Whether the size column was picked from three or more with no heading to go by.
    pub fn size_is_assumed(&self) -> bool {
        self.width > 2 && !matches!(self.size.meaning, Meaning::Size(_))
    }

    /// Moves `row` to the next row of data, if there is one. The header may come again, as it
    /// does in files joined together.
    pub fn next_row(&self, table: &Table, rows: &mut Rows, row: &mut Row) -> Result<bool> {
        while rows.read_into(row) {
            if row.offset < self.start {
                continue;
            }
            table.check_one_line(row)?;
            let is_header = |headings: &Vec<String>| row.cells().take(self.width).eq(headings);
            if !row.is_comment() && !self.headings.as_ref().is_some_and(is_header) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn check(&self, table: &Table, first: &Row) -> Result<()> {
        if self.costs.is_empty() {
            let others = self.names.iter().map(|column| &column.title).chain(&self.skipped);
            let error = table.error(first, "no column holds a cost");
            return Err(match others.collect::<Vec<_>>().as_slice() {
                [] => error.help(SHAPE),
                others => error
                    .note(format!("names, rates and spreads are not costs: {}", listed(others)))
                    .help("head the column of costs `time` or `cost`"),
            });
        }
        let may_be_part = |cell: &&str| {
            let fits = table.delimiter == b',' || (table.delimiter == b' ' && cell.len() == 3);
            fits && cell.bytes().all(|byte| byte.is_ascii_digit())
        };
        if self.headings.is_none()
            && self.costs.len() > 1
            && let Some(cell) = self.costs.iter().map(|c| first.cell(c.index)).find(may_be_part)
        {
            return Err(table
                .error(first, format!("{} may be a column, or part of a number", quoted(cell)))
                .help("add a header such as `n,first,second`, or write numbers like `1234.5`"));
        }
        Ok(())
    }
}

impl Column {
    fn new(index: usize, heading: Option<&str>, data: &[Row]) -> Self {
        let cells = || data.iter().map(|row| row.cell(index));
        let title = heading.filter(|heading| !heading.is_empty());
        Self {
            index,
            title: title.map_or_else(|| format!("column {}", index + 1), str::to_owned),
            unit: heading.and_then(header::unit_nanos),
            meaning: heading.map_or(Meaning::Unknown, header::meaning),
            is_text: cells().any(|cell| !cell.is_empty()) && !cells().any(is_number),
        }
    }

    fn is_cost(&self) -> bool {
        match self.meaning {
            Meaning::Cost => true,
            Meaning::Size(_) | Meaning::Unknown => !self.is_text,
            _ => false,
        }
    }
}

/// The column that is named like a size, or else the first that is named like nothing else.
fn size_column(columns: &[Column]) -> usize {
    let rank = |column: &Column| match (column.meaning, column.is_text) {
        (Meaning::Size(rank), false) => (0, rank),
        (Meaning::Unknown, false) => (1, 0),
        (Meaning::Size(rank), true) => (2, rank),
        (Meaning::Bookkeeping | Meaning::Name, false) => (3, 0),
        _ => (4, 0),
    };
    (0..columns.len()).min_by_key(|&index| rank(&columns[index])).unwrap_or(0)
}

/// Whether `row` is a second line of the header, with the columns' units.
fn is_units(row: &Row) -> bool {
    let has_digit = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
    !row.cells().any(has_digit) && row.cells().any(|cell| header::unit_nanos(cell).is_some())
}

fn names_size(heading: &str) -> bool {
    matches!(header::meaning(heading), Meaning::Size(_))
}

/// Whether `row` is a header that names a column of sizes in `data`.
fn heads_sizes(row: &Row, data: &Row) -> bool {
    // Headings may be numbers, as in `n,1,2,4`, but such a row is more likely broken data.
    let names_size = if row.numbers() > 0 { header::is_only_size } else { names_size };
    let mut pairs = row.cells().zip(data.cells());
    row.len() > 1 && pairs.any(|(heading, cell)| is_number(cell) && names_size(heading))
}

/// The row below the header or the title. A broken row of data must not pass for either.
fn first_data_row(head: &[Row]) -> Option<usize> {
    let is_header = |i: usize| head.get(i + 1).is_some_and(|below| heads_sizes(&head[i], below));
    let with_numbers =
        |least| (0..head.len()).find(|&i| head[i].numbers() >= least && !is_header(i));
    let sure = with_numbers(2).or_else(|| with_numbers(1))?;
    let model = &head[sure];
    if let Some(header) = head[..sure].iter().rposition(|row| heads_sizes(row, model)) {
        return Some(header + 1);
    }
    let is_data = |row: &Row| {
        row.cells().zip(model.cells()).any(|(above, cell)| {
            let numeric = above.starts_with(|c: char| c.is_ascii_digit());
            is_number(cell) && (is_number(above) || (numeric && row.len() == model.len()))
        })
    };
    Some(head[..sure].iter().position(is_data).unwrap_or(sure))
}

/// The cells of the row `above` the data, or of a comment there, if they are headings.
fn headings(table: &Table, above: Option<&Row>, first: &Row) -> Option<Vec<String>> {
    let cells = |row: &Row| {
        let mut cells: Vec<String> = Vec::new();
        for cell in row.cells().take(row.len()) {
            match cells.last_mut() {
                Some(last) if table.delimiter == b' ' && cell.starts_with(['(', '[']) => {
                    *last += &format!(" {cell}");
                }
                _ => cells.push(cell.to_owned()),
            }
        }
        cells
    };
    // Any title splits at spaces, so there only the right number of words makes a header.
    let fits = |cells: &Vec<String>| {
        let is_split_title = table.delimiter == b' ' && cells.len() != first.len();
        cells.len() > 1 && (!is_split_title || names_size(&cells[0]) && cells.len() < first.len())
    };
    above.map(cells).filter(fits).or_else(|| {
        let before = table.rows().take_while(|row| row.offset < first.offset);
        let mut cells = cells(&before.last().filter(Row::is_comment)?);
        cells[0] = cells[0].trim_start_matches('#').trim().to_owned();
        if table.delimiter == b' ' && cells[0].is_empty() {
            cells.remove(0);
        }
        (cells.len() == first.len() && cells.iter().any(|cell| names_size(cell))).then_some(cells)
    })
}
