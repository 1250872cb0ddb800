//! A plot in braille characters, each of which holds a grid of two by four dots.

use owo_colors::Style;

use super::page::{BOLD, DIM, INDENT, PLAIN, Page, WIDTH, paint, spaces, width};
use crate::render::plot::{MOST_CURVES, Place, Plot};

/// With its labels the plot fits 80 columns, and leaves room on the screen for the verdict.
const COLUMNS: usize = 64;
const ROWS: usize = 14;

const BLANK_BRAILLE: u32 = 0x2800;
/// The bit of each dot in a braille character, by row and column.
const DOT_BITS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
/// Dots this far apart tell the declared model from the measured curve without colour.
const GUIDE_SPACING: usize = 3;

/// The markers of judged and other rungs differ in shape too, for output without colour.
const PENS: [(Style, [char; 2]); MOST_CURVES] = [
    (PLAIN.cyan(), ['●', '○']),
    (PLAIN.magenta(), ['■', '□']),
    (PLAIN.yellow(), ['▲', '△']),
    (PLAIN.green(), ['◆', '◇']),
    (PLAIN.blue(), ['▼', '▽']),
    (PLAIN.red(), ['★', '☆']),
];
const CROSSOVER: char = '┊';

#[derive(Clone, Copy, Default)]
struct Cell {
    dots: u8,
    /// Drawn in place of the dots.
    marker: Option<char>,
    style: Style,
}

struct Canvas([[Cell; COLUMNS]; ROWS]);

pub fn draw(page: &mut Page, plot: &Plot) {
    let canvas = Canvas::of(plot);
    let mut labels = vec![String::new(); ROWS];
    for (y, label) in plot.y.ticks() {
        labels[dot([0.0, y]).1 / 4] = label;
    }
    let margin = INDENT.len() + labels.iter().map(|label| width(label)).max().unwrap_or(0);
    let title = paint(&plot.title, BOLD) + &paint(&format!(" by {}, log-log", plot.variable), DIM);
    page.line(&(spaces(margin + 2) + &title));
    for (label, cells) in labels.iter().zip(&canvas.0) {
        let axis = format!("{label:>margin$} {}", if label.is_empty() { '│' } else { '┤' });
        page.line(&(paint(&axis, DIM) + &painted_row(cells)));
    }

    let (mut rule, mut sizes) = (['─'; COLUMNS], String::new());
    for (x, label) in plot.x.ticks() {
        let column = dot([x, 0.0]).0 / 2;
        let start = (margin + 2 + column).saturating_sub(width(&label) / 2);
        if start > width(&sizes) {
            rule[column] = '┬';
            sizes += &(spaces(start - width(&sizes)) + &label);
        }
    }
    page.line(&paint(&format!("{} └{}", spaces(margin), String::from_iter(rule)), DIM));
    page.line(&paint(&sizes, DIM));
    legend(page, plot, margin + 2);
}

fn legend(page: &mut Page, plot: &Plot, margin: usize) {
    let mut keys: Vec<_> = (plot.curves.iter())
        .map(|curve| {
            let (style, [marker, _]) = PENS[curve.pen];
            paint(&format!("{marker} {}", curve.label), style)
        })
        .collect();
    let mut asides = Vec::new();
    if plot.curves.iter().flat_map(|curve| &curve.points).any(|point| !point.judged) {
        asides.push("○ not judged".to_owned());
    }
    asides.extend(plot.guide.iter().map(|guide| format!("⠂⠂ {}", guide.label)));
    asides.extend(plot.crossovers.iter().map(|(_, at)| format!("{CROSSOVER} crossover, {at}")));
    asides.extend((plot.left_out > 0).then(|| format!("{} more not drawn", plot.left_out)));
    keys.extend(asides.iter().map(|aside| paint(aside, DIM)));

    let mut line = spaces(margin);
    for key in keys {
        if width(&line) > margin && width(&line) + width(&key) > WIDTH {
            page.line(&std::mem::replace(&mut line, spaces(margin)));
        }
        line += &(key + "   ");
    }
    page.line(&line);
}

impl Canvas {
    fn of(plot: &Plot) -> Self {
        let mut canvas = Self([[Cell::default(); COLUMNS]; ROWS]);
        for &segment in plot.guide.iter().flat_map(|guide| &guide.segments) {
            canvas.stroke(segment, GUIDE_SPACING, DIM);
        }
        for curve in &plot.curves {
            for ends in curve.points.windows(2) {
                canvas.stroke([plot.place(&ends[0]), plot.place(&ends[1])], 1, PENS[curve.pen].0);
            }
        }
        for &(x, _) in &plot.crossovers {
            let cells = canvas.0.iter_mut().map(|row| &mut row[dot([x, 0.0]).0 / 2]);
            for cell in cells.filter(|cell| cell.dots == 0) {
                *cell = Cell { dots: 0, marker: Some(CROSSOVER), style: DIM };
            }
        }
        for curve in &plot.curves {
            let (style, markers) = PENS[curve.pen];
            for point in &curve.points {
                let (x, y) = dot(plot.place(point));
                let marker = Some(markers[usize::from(!point.judged)]);
                canvas.0[y / 4][x / 2] = Cell { dots: 0, marker, style };
            }
        }
        canvas
    }

    /// Sets every `spacing`th dot along a segment.
    fn stroke(&mut self, [from, to]: [Place; 2], spacing: usize, style: Style) {
        let (start, end) = (dot(from), dot(to));
        let length = start.0.abs_diff(end.0).max(start.1.abs_diff(end.1)).max(1);
        for step in (0..length).step_by(spacing) {
            let part = step as f64 / length as f64;
            let (x, y) = dot([0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * part));
            let cell = &mut self.0[y / 4][x / 2];
            cell.dots |= DOT_BITS[y % 4][x % 2];
            cell.style = style;
        }
    }
}

/// The column and row of the dot nearest to a place, from the top left.
fn dot([x, y]: Place) -> (usize, usize) {
    let index = |at: f64, dots: usize| ((at * dots as f64) as usize).min(dots - 1);
    (index(x, 2 * COLUMNS), index(1.0 - y, 4 * ROWS))
}

fn painted_row(cells: &[Cell]) -> String {
    let glyph = |cell: &Cell| {
        let braille = char::from_u32(BLANK_BRAILLE + u32::from(cell.dots));
        cell.marker.or(braille.filter(|_| cell.dots != 0)).unwrap_or(' ')
    };
    let runs = cells.chunk_by(|a, b| a.style == b.style);
    runs.map(|run| paint(&String::from_iter(run.iter().map(glyph)), run[0].style)).collect()
}
