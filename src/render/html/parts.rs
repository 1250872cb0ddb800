//! The small pieces that the page's sections share.

use maud::{Markup, html};

use crate::render::content::table::Table;
use crate::render::content::{DOT, Statement, Tone};

pub fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Quiet => "quiet",
        Tone::Plain => "plain",
        Tone::Good => "good",
        Tone::Doubt => "doubt",
        Tone::Bad => "bad",
    }
}

pub fn badge(statement: &Statement) -> Markup {
    html! { span.badge.(class(statement.tone)) { (statement.lead()) } }
}

pub fn statement(statement: &Statement) -> Markup {
    html! {
        p.statement {
            b class=(class(statement.tone)) { (statement.lead()) (statement.colon()) }
            (statement.text)
        }
    }
}

/// A block of preformatted, inert lines.
pub fn code(lines: impl Iterator<Item = String>) -> Markup {
    html! { pre { (lines.collect::<Vec<_>>().join("\n")) } }
}

pub fn table(table: &Table) -> Markup {
    let words = |column| table.is_left(column).then_some("words");
    let remarks = table.has_remarks();
    html! {
        @if !table.rows.is_empty() {
            div.scroll tabindex="0" {
                table {
                    thead {
                        tr {
                            @for (column, head) in table.heads.iter().enumerate() {
                                th class=[words(column)] { (head) }
                            }
                            @if remarks { td {} }
                        }
                    }
                    tbody {
                        @for row in &table.rows {
                            @let cells = if remarks { row.filled() } else { &row.cells };
                            @let rest = table.heads.len() + 1 - cells.len();
                            tr class=(class(row.tone)) {
                                @for (column, cell) in cells.iter().enumerate() {
                                    td class=[words(column)] { (cell) }
                                }
                                @if remarks {
                                    td.remark colspan=[(rest > 1).then_some(rest)] { (row.remark) }
                                }
                            }
                        }
                    }
                }
            }
            @if !table.legend.is_empty() { p.legend { (table.legend.join(DOT)) } }
        }
    }
}
