//! CSV, as people save or type it.

mod cells;
mod header;
mod layout;
mod rows;
#[cfg(test)]
mod tests;

use indexmap::IndexMap;

use super::{Imported, series};
use crate::support::error::Result;
use crate::support::input::{Input, listed, quoted};
use cells::Cells;
use layout::Layout;
use rows::{Row, Table};

/// The samples of each cost column, for each name in the table.
type Samples = IndexMap<String, Vec<Vec<(u64, f64)>>>;

pub fn read(input: &Input) -> Result<Vec<Imported>> {
    let table = Table::new(input);
    let layout = Layout::find(&table)?;
    let mut cells = Cells::new(&table, &layout);
    let mut samples = Samples::new();
    let mut name = String::new();
    let (mut rows, row) = (table.rows(), &mut Row::default());
    while layout.next_row(&table, &mut rows, row)? {
        check_width(&table, &layout, row)?;
        let size = cells.size(row)?;
        series_name(&table, &layout, row, &mut name)?;
        let index = samples.get_index_of(&name).unwrap_or_else(|| {
            samples.insert_full(name.clone(), vec![Vec::new(); layout.costs.len()]).0
        });
        for (cost, samples) in samples[index].iter_mut().enumerate() {
            samples.push((size, cells.cost(row, cost)?));
        }
    }
    let found = measured(input, &layout, &cells, samples);
    if found.len() > 1 && !layout.names.is_empty() && found.iter().all(|m| m.points.len() == 1) {
        let names: Vec<_> = layout.names.iter().map(|column| &column.title).collect();
        return Err(input
            .error(format!("every series named by {} has only one size", listed(&names)))
            .help("give the rows of a series the same name, or remove that column")
            .note("for hyperfine and Google Benchmark, give their JSON rather than their CSV"));
    }
    Ok(found)
}

/// Refuses a value in no column, which is how an unquoted `1,000` or `1,5` shows.
fn check_width(table: &Table, layout: &Layout, row: &Row) -> Result<()> {
    let mut outside = layout.blank.iter().copied().chain(layout.width..row.len());
    let Some(index) = outside.find(|&index| !row.cell(index).is_empty()) else { return Ok(()) };
    Err(table
        .error(row, format!("{} is in no column", quoted(row.cell(index))))
        .help("give each column a heading, and write numbers like `1234.5` or put them in quotes"))
}

fn series_name(table: &Table, layout: &Layout, row: &Row, name: &mut String) -> Result<()> {
    name.clear();
    for column in &layout.names {
        let cell = row.cell(column.index);
        if cell.is_empty() {
            return Err(table
                .error(row, format!("the series name in {} is missing", quoted(&column.title)))
                .help("name the series on every row, or head that column `notes` to skip it"));
        }
        if !name.is_empty() {
            name.push('/');
        }
        name.push_str(cell);
    }
    Ok(())
}

fn measured(input: &Input, layout: &Layout, cells: &Cells, samples: Samples) -> Vec<Imported> {
    let file_name = input.path.file_stem().unwrap_or_default().to_string_lossy();
    let assumed_size = format!("the sizes are read from {}", quoted(&layout.size.title));
    let mut found = Vec::with_capacity(samples.len() * layout.costs.len());
    for (name, columns) in samples {
        for (cost, samples) in columns.into_iter().enumerate() {
            let title = &layout.costs[cost].title;
            let name = match (name.is_empty(), layout.costs.len()) {
                (true, 1) => file_name.to_string(),
                (true, _) => title.clone(),
                (false, 1) => name.clone(),
                (false, _) => format!("{name}/{title}"),
            };
            let rows = samples.len();
            let mut measured = Imported::new(name, samples, Vec::new());
            let sizes = measured.points.len();
            let notes = [
                (layout.size_is_assumed(), assumed_size.as_str()),
                (
                    !cells.has_unit(cost),
                    "the costs have no time unit, and are shown as nanoseconds",
                ),
                (sizes < rows, "rows with the same size count as their median"),
                (
                    sizes == 1 && !layout.names.is_empty(),
                    "only one size has this name: it may be a total, or another name misspelt",
                ),
            ];
            let notes = notes.into_iter().filter(|&(applies, _)| applies);
            measured.notes.extend(notes.map(|(_, note)| note.to_owned()));
            found.push(measured);
        }
    }
    series::make_names_unique(&mut found);
    series::note_left_out(&mut found, "for being no cost", &layout.skipped);
    found
}
