//! Reads the sizes and costs in a table's cells.

use std::collections::BTreeSet;

use super::layout::{Column, Layout};
use super::rows::{Row, Table};
use crate::import::number::{self, Reading};
use crate::support::error::{Error, Result};
use crate::support::input::quoted;

const SIZE_HELP: &str = "write sizes as whole numbers such as `1000` or `1e6`, in the first column \
                         or in one headed `n`";
const COST_HELP: &str = "write a cost of 0 or more such as `2.5` or `2.5 ms`, or remove the row";

pub struct Cells<'a> {
    table: &'a Table<'a>,
    layout: &'a Layout,
    /// Set by the first number that shows it, or needs it.
    decimal_mark: Option<char>,
    /// Whether each cost column has had a time unit so far.
    has_unit: Vec<Option<bool>>,
}

impl<'a> Cells<'a> {
    pub fn new(table: &'a Table<'a>, layout: &'a Layout) -> Self {
        Self { table, layout, decimal_mark: None, has_unit: vec![None; layout.costs.len()] }
    }

    pub fn has_unit(&self, cost: usize) -> bool {
        self.has_unit[cost] == Some(true)
    }

    pub fn size(&mut self, row: &Row) -> Result<u64> {
        let column = &self.layout.size;
        let text = row.cell(column.index);
        if let Ok(size) = text.parse() {
            return Ok(size);
        }
        let value = self.number(row, text)?;
        value.and_then(number::whole).ok_or_else(|| {
            let fault = match value {
                Some(value) if value < 0.0 => "is negative",
                Some(value) if value.fract() == 0.0 => "is too large",
                _ => "is not a whole number",
            };
            self.error(row, "size", column, fault).help(SIZE_HELP)
        })
    }

    /// The value in the layout's `cost`th cost column.
    pub fn cost(&mut self, row: &Row, cost: usize) -> Result<f64> {
        let column = &self.layout.costs[cost];
        let (text, own_unit) = number::split_unit(row.cell(column.index));
        let value = self.number(row, text)?.ok_or("is not a number");
        let unit = own_unit.or(self.row_unit(row)?).or(column.unit);
        let value = value.and_then(|value| number::cost(value, unit.unwrap_or(1.0)));
        let value = value.map_err(|fault| {
            let error = self.error(row, "cost", column, fault).help(COST_HELP);
            if text.is_empty() && self.layout.costs.len() > 1 {
                return error.help("series with different sizes go in rows of `name,n,cost`");
            }
            error
        })?;
        if *self.has_unit[cost].get_or_insert(unit.is_some()) != unit.is_some() {
            return Err(self
                .error(row, "cost", column, "is among costs with and without a unit")
                .help("give every cost a unit, or put one in the heading, as in `time (ms)`"));
        }
        Ok(value)
    }

    fn row_unit(&self, row: &Row) -> Result<Option<f64>> {
        let Some(column) = &self.layout.unit else { return Ok(None) };
        number::unit_nanos(row.cell(column.index)).map(Some).ok_or_else(|| {
            self.error(row, "unit", column, "is not a time unit")
                .help("write `ns`, `us`, `ms` or `s`, or remove that column")
        })
    }

    fn number(&mut self, row: &Row, text: &str) -> Result<Option<f64>> {
        let (mark, decimal, grouped) = match number::read(text) {
            None => return Ok(None),
            // `10 200,5` is as likely a size, a space and a cost with a decimal comma.
            Some(_) if self.table.delimiter == b',' && text.contains(' ') => {
                return Err(self
                    .table
                    .error(row, format!("{} may be one number or two", quoted(text)))
                    .help("remove the space, or separate the columns with semicolons"));
            }
            Some(Reading::Certain { decimal_mark: Some(mark), .. })
                if *self.decimal_mark.get_or_insert(mark) != mark =>
            {
                let cause = format!("{} uses `.` and `,` unlike other numbers", quoted(text));
                return Err(self.table.error(row, cause).help("write all numbers like `1234.5`"));
            }
            Some(Reading::Certain { value, .. }) => return Ok(Some(value)),
            Some(Reading::Ambiguous { mark, decimal, grouped }) => (mark, decimal, grouped),
        };
        if self.decimal_mark.is_none() {
            self.decimal_mark = self.find_decimal_mark()?;
        }
        match self.decimal_mark {
            Some(decimal_mark) => Ok(Some(if mark == decimal_mark { decimal } else { grouped })),
            None => Err(self
                .table
                .error(row, format!("{} may mean {decimal} or {grouped}", quoted(text)))
                .help(format!("write `{decimal:.4}` or `{grouped}`, and the others likewise"))),
        }
    }

    /// The decimal mark that the table's other numbers show, or that its delimiter makes safe.
    fn find_decimal_mark(&self) -> Result<Option<char>> {
        let (mut in_sizes, mut in_costs) = (BTreeSet::new(), BTreeSet::new());
        let mut has_whole_cost = false;
        let (mut rows, row) = (self.table.rows(), &mut Row::default());
        while self.layout.next_row(self.table, &mut rows, row)? {
            for column in self.layout.costs.iter().chain([&self.layout.size]) {
                let is_size = column.index == self.layout.size.index;
                match number::read(number::split_unit(row.cell(column.index)).0) {
                    Some(Reading::Certain { decimal_mark: Some(mark), .. }) => {
                        return Ok(Some(mark));
                    }
                    Some(Reading::Certain { .. }) => has_whole_cost |= !is_size,
                    Some(Reading::Ambiguous { mark, .. }) if is_size => in_sizes.extend([mark]),
                    Some(Reading::Ambiguous { mark, .. }) => in_costs.extend([mark]),
                    None => {}
                }
            }
        }
        let delimiter = self.table.delimiter;
        Ok(match Vec::from_iter(in_sizes).as_slice() {
            // Sizes are whole, so a mark in them separates thousands. A point does so only in the
            // locales that use semicolons: elsewhere `1.000` is as likely a formatted 1.
            [','] => Some('.'),
            ['.'] if delimiter == b';' => Some(','),
            // Programs print three decimals all the time, but then on every row.
            [] if !in_costs.contains(&',') => {
                (delimiter == b',' || (delimiter != b';' && !has_whole_cost)).then_some('.')
            }
            _ => None,
        })
    }

    fn error(&self, row: &Row, what: &str, column: &Column, fault: &str) -> Error {
        let title = quoted(&column.title);
        let cause = match row.cell(column.index) {
            "" => format!("the {what} in {title} is missing"),
            cell => format!("the {what} {} in {title} {fault}", quoted(cell)),
        };
        self.table.error(row, cause)
    }
}
