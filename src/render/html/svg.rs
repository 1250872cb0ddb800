//! Plots as inline SVG. Colours come from the style sheet, so they follow the reader's theme.

use std::fmt::Write;

use maud::{Markup, html};

use crate::render::plot::{Curve, Place, Plot};

/// The drawing, in units that make whole numbers precise enough. It is about as wide as a phone at
/// a tenth of this, so labels keep their size there.
const WIDTH: i32 = 2900;
const HEIGHT: i32 = 2100;
/// The edges of the plotting area. The margins hold the axes' labels.
const LEFT: i32 = 500;
const RIGHT: i32 = WIDTH - 100;
const TOP: i32 = 60;
const BOTTOM: i32 = HEIGHT - 360;
/// From an axis to its labels.
const LABEL_GAP: i32 = 50;
const LINE_HEIGHT: i32 = 150;
const POINT_RADIUS: i32 = 28;

/// A row of plots, with one key to their lines.
pub fn figures(plots: &[Plot]) -> Markup {
    let Some(fullest) = plots.iter().max_by_key(|plot| plot.curves.len()) else { return html! {} };
    let mut guides: Vec<_> = plots.iter().filter_map(|p| Some(&p.guide.as_ref()?.label)).collect();
    guides.sort();
    guides.dedup();
    let mut points = fullest.curves.iter().flat_map(|curve| &curve.points);
    html! {
        p.keys {
            @for curve in &fullest.curves { span.key.(pen(curve)) { (curve.label) } }
            @if points.any(|point| !point.judged) { span.key.unjudged { "not judged" } }
            @for guide in guides { span.key.guide { (guide) } }
            @if plots.iter().any(|plot| !plot.crossovers.is_empty()) {
                span.key.crossover { "crossover" }
            }
            @if fullest.left_out > 0 { span { (fullest.left_out) " more not drawn" } }
        }
        div.plots { @for plot in plots { figure { figcaption { (plot.title) } (drawing(plot)) } } }
    }
}

fn drawing(plot: &Plot) -> Markup {
    let (sizes, costs) = (plot.x.ticks(), plot.y.ticks());
    let verticals = sizes.iter().map(|&(x, _)| [[x, 0.0], [x, 1.0]]);
    let horizontals = costs.iter().map(|&(y, _)| [[0.0, y], [1.0, y]]);
    let description = format!("{} by {}, on logarithmic axes", plot.title, plot.variable);
    html! {
        svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(description) {
            path.grid d=(path(verticals.chain(horizontals))) {}
            path.axes d=(path([[[0.0, 1.0], [0.0, 0.0]], [[0.0, 0.0], [1.0, 0.0]]])) {}
            g.costs {
                @for (y, label) in &costs { text x=(LEFT - LABEL_GAP) y=(down(*y)) { (label) } }
            }
            g.sizes {
                @for (x, label) in &sizes { text x=(across(*x)) y=(BOTTOM + LINE_HEIGHT) { (label) } }
                text.variable x=(across(0.5)) y=(BOTTOM + 2 * LINE_HEIGHT) { (plot.variable) }
            }
            @if let Some(guide) = &plot.guide {
                path.guide d=(path(guide.segments.iter().copied())) {}
            }
            @for (x, _) in &plot.crossovers { path.crossover d=(path([[[*x, 0.0], [*x, 1.0]]])) {} }
            @for one in &plot.curves { (curve(plot, one)) }
            @for (row, (x, label)) in (1..).zip(&plot.crossovers) {
                @let (side, gap) = if *x < 0.5 { ("start", LABEL_GAP) } else { ("end", -LABEL_GAP) };
                text.crossing x=(across(*x) + gap) y=(TOP + row * LINE_HEIGHT) text-anchor=(side) {
                    (label)
                }
            }
        }
    }
}

fn curve(plot: &Plot, curve: &Curve) -> Markup {
    let segments = curve.points.windows(2).map(|ends| [plot.place(&ends[0]), plot.place(&ends[1])]);
    html! {
        g.curve.(pen(curve)) {
            path d=(path(segments)) {}
            @for point in &curve.points {
                @let [x, y] = plot.place(point);
                @let class = (!point.judged).then_some("unjudged");
                circle class=[class] cx=(across(x)) cy=(down(y)) r=(POINT_RADIUS) {
                    title { (plot.x.label(point.ln_size)) ": " (plot.y.label(point.ln_value)) }
                }
            }
        }
    }
}

fn pen(curve: &Curve) -> String {
    format!("pen{}", curve.pen)
}

/// Segments that meet are joined, so that their corners are drawn whole.
fn path(segments: impl IntoIterator<Item = [Place; 2]>) -> String {
    let (mut path, mut pen_at) = (String::new(), None);
    for [from, to] in segments {
        if pen_at != Some(from) {
            let _ = write!(path, "M{} {}", across(from[0]), down(from[1]));
        }
        let _ = write!(path, "L{} {}", across(to[0]), down(to[1]));
        pen_at = Some(to);
    }
    path
}

fn across(x: f64) -> i32 {
    (f64::from(LEFT) + x * f64::from(RIGHT - LEFT)).round() as i32
}

fn down(y: f64) -> i32 {
    (f64::from(BOTTOM) - y * f64::from(BOTTOM - TOP)).round() as i32
}
