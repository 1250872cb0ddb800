//! GitHub Markdown's blocks and spans, with the escaping that each needs.
//!
//! A line never starts with a report's text, so only inline syntax has to be escaped. Every block
//! ends in a blank line.

use crate::render::content::table::Table;
use crate::render::content::{DOT, Statement, Tone};
use crate::support::inert;

/// Text for a paragraph, a heading or a table cell.
pub fn text(raw: &str) -> String {
    let mut shown = String::with_capacity(raw.len());
    for c in inert::line(raw).chars() {
        match c {
            '&' => shown.push_str("&amp;"),
            '<' => shown.push_str("&lt;"),
            '>' => shown.push_str("&gt;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => shown.extend(['\\', c]),
            _ => shown.push(c),
        }
    }
    shown
}

/// A code span. What would end one, or a table cell, goes in a `<code>` element, where escapes work.
pub fn code(raw: &str) -> String {
    let shown = inert::line(raw);
    if shown.trim().is_empty() || shown.contains(['`', '|', '\\', '<']) {
        format!("<code>{}</code>", text(raw))
    } else {
        format!("`{shown}`")
    }
}

/// A fenced block of inert lines, whose fence is longer than any run of backticks in them.
pub fn fenced(language: &str, lines: impl Iterator<Item = String>) -> String {
    let mut body = String::new();
    lines.for_each(|line| inert::push_line(&mut body, &line));
    let longest_run = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{body}{fence}\n\n")
}

pub fn statement(statement: &Statement) -> String {
    format!("{}{}{}\n\n", lead(statement), statement.colon(), text(&statement.text))
}

/// A statement's label, bold unless it is only an aside.
pub fn lead(statement: &Statement) -> String {
    let stars = if statement.tone == Tone::Quiet { "*" } else { "**" };
    [stars, &statement.lead(), stars].concat()
}

/// Short facts in small print.
pub fn small(facts: &[String]) -> String {
    if facts.is_empty() {
        return String::new();
    }
    format!("<sub>{}</sub>\n\n", text(&facts.join(DOT)))
}

/// One line of a table, from cells that are already Markdown.
pub fn row(cells: impl IntoIterator<Item = String>) -> String {
    format!("| {} |\n", cells.into_iter().collect::<Vec<_>>().join(" | "))
}

pub fn table(table: &Table) -> String {
    if table.rows.is_empty() {
        return String::new();
    }
    let remarks = table.has_remarks() || table.heads.is_empty();
    let last = |cell: String| remarks.then_some(cell);
    let rule = |column| if table.is_left(column) { ":--" } else { "--:" }.to_owned();
    let mut shown = row(table.heads.iter().map(|head| text(head)).chain(last(String::new())));
    shown += &row((0..table.heads.len()).map(rule).chain(last(":--".to_owned())));
    for line in &table.rows {
        let cells = line.cells.iter().enumerate();
        let cells = cells.map(|(i, cell)| if table.is_left(i) { code(cell) } else { text(cell) });
        let remark = line.remark.lines().map(text).collect::<Vec<_>>().join("<br>");
        shown += &row(cells.chain(last(remark)));
    }
    shown + "\n" + &small(&table.legend)
}
