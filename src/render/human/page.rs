//! Lines for a terminal: styles, wrapping and aligned tables.
//!
//! [`paint`] is the one way in for text, and [`Page::line`] the one way out for lines, so between
//! them nothing in a report reaches the terminal as anything but text.

use anstream::adapter::strip_str;
use owo_colors::Style;
use unicode_width::UnicodeWidthStr;

use crate::render::content::table::Table;
use crate::render::content::{DOT, Statement, Tone};
use crate::support::inert;

/// Sentences wrap here, whatever the terminal's width, so that a report reads the same in a log.
pub const WIDTH: usize = 80;
/// However long its lead is, wrapped text gets this much room.
const NARROWEST_TEXT: usize = 36;
pub const INDENT: &str = "  ";
const COLUMN_GAP: &str = "   ";

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

pub fn style(tone: Tone) -> Style {
    match tone {
        Tone::Quiet => DIM,
        Tone::Plain => PLAIN,
        Tone::Good => PLAIN.green(),
        Tone::Doubt => PLAIN.yellow(),
        Tone::Bad => PLAIN.red(),
    }
}

/// `text` made inert, in a style.
pub fn paint(text: &str, style: Style) -> String {
    if text.is_empty() { String::new() } else { style.style(inert::line(text)).to_string() }
}

/// How many columns painted text takes.
pub fn width(painted: &str) -> usize {
    strip_str(painted).map(UnicodeWidthStr::width).sum()
}

pub fn spaces(count: usize) -> String {
    " ".repeat(count)
}

/// Painted text, with spaces after it to fill `columns`.
pub fn padded(painted: &str, columns: usize) -> String {
    painted.to_owned() + &spaces(columns.saturating_sub(width(painted)))
}

#[derive(Default)]
pub struct Page {
    text: String,
    /// Whether it is for another format to quote.
    pub is_quoted: bool,
}

impl Page {
    pub fn finish(self) -> String {
        self.text
    }

    /// The page without its styles, for the formats that quote it.
    pub fn unstyled(self) -> String {
        strip_str(&self.text).collect()
    }

    /// Adds a line of painted or inert text.
    pub fn line(&mut self, painted: &str) {
        inert::push_line(&mut self.text, painted.trim_end());
    }

    /// Adds an empty line, unless the last one is empty.
    pub fn gap(&mut self) {
        if !self.text.ends_with("\n\n") && self.text != "\n" {
            self.text.push('\n');
        }
    }

    pub fn heading(&mut self, title: &str, facts: &[String]) {
        let lead = paint(title, BOLD) + INDENT;
        if width(&lead) > WIDTH - NARROWEST_TEXT {
            self.wrapped("", INDENT.len(), title, BOLD);
            self.wrapped(INDENT, INDENT.len(), &facts.join(DOT), DIM);
        } else {
            self.hanging(&lead, &facts.join(DOT), DIM);
        }
    }

    /// `text` after a painted `lead`, with further lines under the start of the text.
    pub fn hanging(&mut self, lead: &str, text: &str, style: Style) {
        self.wrapped(lead, width(lead).min(WIDTH - NARROWEST_TEXT), text, style);
    }

    /// `text` after a painted `lead`, with further lines indented by `hang`. Words stay whole.
    fn wrapped(&mut self, lead: &str, hang: usize, text: &str, style: Style) {
        let text = inert::line(text);
        let (mut lead, mut line) = (lead.to_owned(), String::new());
        let mut used = width(&lead);
        for word in text.split_inclusive(' ') {
            if used + word.trim_end().width() > WIDTH && !line.is_empty() {
                self.line(&(lead + &paint(line.trim_end(), style)));
                (lead, line, used) = (spaces(hang), String::new(), hang);
            }
            line += word;
            used += word.width();
        }
        self.line(&(lead + &paint(line.trim_end(), style)));
    }

    pub fn statement(&mut self, statement: &Statement) {
        let label = paint(&statement.lead(), label_style(statement.tone));
        let lead = [INDENT, &label, statement.colon()].concat();
        self.wrapped(&lead, 2 * INDENT.len(), &statement.text, PLAIN);
    }

    /// A statement that belongs to the line above it.
    pub fn aside(&mut self, statement: &Statement) {
        self.hanging(&INDENT.repeat(2), &statement.sentence(), DIM);
    }

    /// A statement about something named, in columns of the given widths.
    pub fn finding(&mut self, name: &str, statement: &Statement, widths: [usize; 2]) {
        let label = padded(&paint(&statement.lead(), label_style(statement.tone)), widths[0]);
        let name = padded(&paint(name, BOLD), widths[1]);
        self.hanging(&[INDENT, &label, INDENT, &name, INDENT].concat(), &statement.text, PLAIN);
    }

    pub fn table(&mut self, table: &Table) {
        let mut widths = vec![0; table.heads.len()];
        for cells in table.rows.iter().map(|row| &row.cells).chain([&table.heads]) {
            for (width, cell) in widths.iter_mut().zip(cells) {
                *width = inert::line(cell).width().max(*width);
            }
        }
        let aligned = |cells: &[String]| {
            let cells = cells.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
                let cell = inert::line(cell);
                let fill = spaces(width - cell.width());
                if table.is_left(column) { cell + &fill } else { fill + &cell }
            });
            cells.collect::<Vec<_>>().join(COLUMN_GAP)
        };
        if !table.heads.is_empty() {
            self.line(&[INDENT, &paint(&aligned(&table.heads), BOLD)].concat());
        }
        for row in &table.rows {
            let style = style(row.tone);
            let mut lead = [INDENT, &paint(&aligned(row.filled()), style), INDENT].concat();
            if row.remark.is_empty() {
                self.line(&lead);
            }
            for remark in inert::lines(&row.remark) {
                self.hanging(&lead, &remark, style);
                lead = spaces(width(&lead));
            }
        }
        if !table.legend.is_empty() {
            self.hanging(INDENT, &table.legend.join(DOT), DIM);
        }
    }
}

fn label_style(tone: Tone) -> Style {
    if tone == Tone::Quiet { PLAIN.cyan() } else { style(tone).bold() }
}
