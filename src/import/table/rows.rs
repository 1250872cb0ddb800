//! Splits a table into rows and cells.

use std::fmt::Display;

use crate::import::number;
use crate::support::error::{Error, Result};
use crate::support::input::Input;

/// In falling priority: a comma or a space may be part of a number, and a tab never is.
const DELIMITERS: [u8; 5] = *b"\t;|, ";

/// How many rows are studied to find the delimiter and the columns.
const HEAD_ROWS: usize = 100;

/// What a spreadsheet writes for a broken formula. They start like comments, and are not.
const FORMULA_ERRORS: [&str; 6] = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NAME?"];

pub struct Table<'a> {
    pub input: &'a Input,
    pub delimiter: u8,
}

/// A line that is not empty.
#[derive(Clone, Default)]
pub struct Row {
    record: csv::StringRecord,
    /// Where it starts in the text, give or take empty lines.
    pub offset: usize,
}

pub struct Rows<'a> {
    reader: csv::Reader<&'a [u8]>,
    space_separated: bool,
}

impl<'a> Table<'a> {
    /// Uses the delimiter under which the most rows hold a size and a cost, or else any number.
    pub fn new(input: &'a Input) -> Self {
        let rank = |&delimiter: &u8| {
            let head = Self { input, delimiter }.head();
            let rows_with = |numbers| {
                head.iter().filter(|row| row.len() > 1 && row.numbers() >= numbers).count()
            };
            (rows_with(2), rows_with(1))
        };
        Self { input, delimiter: DELIMITERS.into_iter().rev().max_by_key(rank).unwrap_or(b',') }
    }

    pub fn rows(&self) -> Rows<'a> {
        let reader = csv::ReaderBuilder::new()
            .delimiter(self.delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(self.input.text.as_bytes());
        Rows { reader, space_separated: self.delimiter == b' ' }
    }

    /// The first rows that are not comments.
    pub fn head(&self) -> Vec<Row> {
        self.rows().filter(|row| !row.is_comment()).take(HEAD_ROWS).collect()
    }

    pub fn error(&self, row: &Row, cause: impl Display) -> Error {
        let text = &self.input.text;
        let rest = text[row.offset..].trim_start_matches(['\r', '\n']);
        self.input.error_at(text.len() - rest.len(), cause)
    }

    /// Refuses a row in which an unclosed quote has swallowed the lines below.
    pub fn check_one_line(&self, row: &Row) -> Result<()> {
        if row.record.as_slice().bytes().any(|byte| matches!(byte, b'\n' | b'\r')) {
            return Err(self
                .error(row, "a quote is not closed on this line")
                .help("keep each row on one line"));
        }
        Ok(())
    }
}

impl Rows<'_> {
    /// Like `next`, but reuses the memory of `row`.
    pub fn read_into(&mut self, row: &mut Row) -> bool {
        // Reading cannot fail: the text is in memory and valid, and rows may have any length.
        while self.reader.read_record(&mut row.record).unwrap_or(false) {
            row.offset = row.record.position().map_or(0, |position| position.byte() as usize);
            if row.is_rule() {
                continue;
            }
            if self.space_separated && row.record.iter().any(str::is_empty) {
                row.record = row.record.iter().filter(|cell| !cell.is_empty()).collect();
            }
            return true;
        }
        false
    }
}

impl Iterator for Rows<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        let mut row = Row::default();
        self.read_into(&mut row).then_some(row)
    }
}

impl Row {
    /// Empty past the end of the row.
    pub fn cell(&self, index: usize) -> &str {
        self.record.get(index).map_or("", tidy)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(tidy)
    }

    /// The number of cells, less empty ones at the end.
    pub fn len(&self) -> usize {
        (0..self.record.len()).rfind(|&index| !self.cell(index).is_empty()).map_or(0, |i| i + 1)
    }

    pub fn numbers(&self) -> usize {
        self.cells().filter(|cell| is_number(cell)).count()
    }

    pub fn is_comment(&self) -> bool {
        self.cell(0).starts_with('#') && !FORMULA_ERRORS.contains(&self.cell(0))
    }

    /// Whether it is empty, a line drawn under a header, or a Markdown fence.
    fn is_rule(&self) -> bool {
        self.record.as_slice().chars().all(|c| c.is_whitespace() || "-=:+,;`".contains(c))
    }
}

/// Whether `cell` is a number, with or without a time unit.
pub fn is_number(cell: &str) -> bool {
    number::read(number::split_unit(cell).0).is_some()
}

/// Removes padding, and the quotes that padding kept the CSV reader from seeing.
fn tidy(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
}
