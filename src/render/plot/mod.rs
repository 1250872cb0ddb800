//! Log-log plots as geometry in the unit square, for the terminal and for SVG to draw.

mod axis;

pub use axis::Axis;
use axis::Unit;

use super::content::comparison::Compared;
use super::content::summary::Regression;
use super::content::{ladder, rough_size};
use crate::report::{Kind, LadderReport, Metric, Rung, Status};

/// How many curves colours and markers can keep apart.
pub const MOST_CURVES: usize = 6;

/// A place in the unit square, from the bottom left.
pub type Place = [f64; 2];

pub struct Plot {
    pub title: String,
    pub variable: String,
    pub x: Axis,
    pub y: Axis,
    pub curves: Vec<Curve>,
    /// How many more curves there are than a plot can hold.
    pub left_out: usize,
    pub guide: Option<Guide>,
    /// The places on the size axis where curves cross, with their labels.
    pub crossovers: Vec<(f64, String)>,
}

pub struct Curve {
    pub label: String,
    /// Picks the colour and the marker; below [`MOST_CURVES`].
    pub pen: usize,
    /// In rising order of size.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub ln_size: f64,
    pub ln_value: f64,
    /// False for warm-up and probe rungs.
    pub judged: bool,
}

/// The path that the curve would take if the declaration were exact.
pub struct Guide {
    pub label: String,
    /// Only the parts inside the unit square.
    pub segments: Vec<[Place; 2]>,
}

impl Plot {
    /// One metric's cost by size, against the declared model.
    pub fn cost(ladder: &LadderReport, metric: Metric) -> Option<Self> {
        Self::beside(ladder, &[], metric)
    }

    /// The same, with the baseline's curve.
    pub fn regression(regression: Regression, metric: Metric) -> Option<Self> {
        Self::beside(regression.ladder, &regression.change.rungs_before, metric)
    }

    fn beside(ladder: &LadderReport, before: &[Rung], metric: Metric) -> Option<Self> {
        let earlier = LadderReport { rungs: before.to_vec(), ..LadderReport::default() };
        let curve = |label, pen, of| Curve::new(label, pen, of, |rung| ln_cost(rung, metric));
        let curves = vec![curve("measured", 0, ladder), curve("baseline", 1, &earlier)];
        let mut plot = Self::new(title(metric), Unit::Cost(metric), ladder, curves)?;
        plot.guide = plot.guide(ladder, metric, |rung| rung.ln_model(metric));
        Some(plot)
    }

    /// C by size, which is level if the declaration is exact.
    pub fn c(ladder: &LadderReport) -> Option<Self> {
        let metric = ladder::leading_metric(ladder);
        let curve = Curve::new("measured", 0, ladder, |rung| rung.ln_c(metric));
        let mut plot =
            Self::new(&ladder::c_definition(ladder, metric), Unit::C, ladder, vec![curve])?;
        plot.guide = plot.guide(ladder, metric, |_| Some(0.0));
        Some(plot)
    }

    /// One metric's cost for each ladder of a comparison.
    pub fn overlay(compared: &Compared, metric: Metric) -> Option<Self> {
        let members = compared.members.iter().take(MOST_CURVES).enumerate();
        let curves = members.map(|(pen, member)| {
            Curve::new(member.name, pen, member.ladder, |rung| ln_cost(rung, metric))
        });
        let first = compared.members.first()?.ladder;
        let mut plot = Self::new(title(metric), Unit::Cost(metric), first, curves.collect())?;
        plot.left_out = compared.members.len().saturating_sub(MOST_CURVES);
        let is_drawn = |name: &str| plot.curves.iter().any(|curve| curve.label == name);
        plot.crossovers = (compared.comparison.crossovers.iter())
            .filter(|at| at.metric == metric)
            .filter(|at| is_drawn(&at.cheaper_below) && is_drawn(&at.cheaper_above))
            .map(|at| {
                let label = format!("{} ≈ {}", plot.variable, rough_size(at.param));
                (plot.x.place(at.param.ln()), label)
            })
            .filter(|(x, _)| (0.0..=1.0).contains(x))
            .collect();
        Some(plot)
    }

    /// Nothing, unless some curve has two points to join.
    fn new(title: &str, unit: Unit, of: &LadderReport, mut curves: Vec<Curve>) -> Option<Self> {
        curves.retain(|curve| !curve.points.is_empty());
        if of.kind == Kind::Fixed || curves.iter().all(|curve| curve.points.len() < 2) {
            return None;
        }
        let points = curves.iter().flat_map(|curve| &curve.points);
        Some(Self {
            title: title.to_owned(),
            variable: ladder::variable(of).to_owned(),
            x: Axis::covering(Unit::Size, points.clone().map(|point| point.ln_size))?,
            y: Axis::covering(unit, points.map(|point| point.ln_value))?,
            curves,
            left_out: 0,
            guide: None,
            crossovers: Vec::new(),
        })
    }

    pub fn place(&self, point: &Point) -> Place {
        [self.x.place(point.ln_size), self.y.place(point.ln_value)]
    }

    /// The curve of `ln_shape`, raised to meet the measured one at its first judged rung, so that
    /// what the verdict saw shows as a gap that opens from there.
    fn guide(
        &self,
        ladder: &LadderReport,
        metric: Metric,
        ln_shape: impl Fn(&Rung) -> Option<f64>,
    ) -> Option<Guide> {
        let label = format!("declared {}", ladder::model(ladder, metric)?);
        let measured = &self.curves.first()?.points;
        let anchor = measured.iter().find(|point| point.judged).or(measured.first())?;
        let shape = Curve::new("", 0, ladder, ln_shape).points;
        let lift = anchor.ln_value - shape.iter().find(|p| p.ln_size == anchor.ln_size)?.ln_value;
        let place =
            |point: &Point| self.place(&Point { ln_value: point.ln_value + lift, ..*point });
        let segments = shape.windows(2).filter_map(|ends| clip(place(&ends[0]), place(&ends[1])));
        Some(Guide { label, segments: segments.collect() })
    }
}

impl Curve {
    /// Leaves out what a logarithmic axis has no place for, such as size 0.
    fn new(
        label: &str,
        pen: usize,
        ladder: &LadderReport,
        ln_value: impl Fn(&Rung) -> Option<f64>,
    ) -> Self {
        let has_judged = ladder.judged_rungs().next().is_some();
        let rungs = ladder.rungs.iter().filter(|rung| rung.status == Status::Ok && rung.param > 0);
        let points = rungs.filter_map(|rung| {
            Some(Point {
                ln_size: (rung.param as f64).ln(),
                ln_value: ln_value(rung).filter(|ln| ln.is_finite())?,
                judged: !has_judged || rung.part_of_verdict && !rung.trimmed,
            })
        });
        let mut points: Vec<_> = points.collect();
        points.sort_by(|a, b| a.ln_size.total_cmp(&b.ln_size));
        Self { label: label.to_owned(), pen, points }
    }
}

/// Whether a plot of `metric` would say anything: a call that never allocates has no heap curve.
pub fn is_worth_drawing(ladder: &LadderReport, metric: Metric) -> bool {
    metric != Metric::Space || ladder.rungs.iter().any(|rung| rung.peak_heap_bytes > Some(0))
}

fn ln_cost(rung: &Rung, metric: Metric) -> Option<f64> {
    rung.cost(metric).map(f64::ln)
}

fn title(metric: Metric) -> &'static str {
    match metric {
        Metric::Time => "time per call",
        Metric::Steps => "steps",
        Metric::Space => "peak heap",
    }
}

/// The part of a segment that is neither above nor below the unit square.
fn clip(from: Place, to: Place) -> Option<[Place; 2]> {
    let inside = |end: Place| match end[1].clamp(0.0, 1.0) {
        y if y == end[1] => end,
        y => [from[0] + (to[0] - from[0]) * (y - from[1]) / (to[1] - from[1]), y],
    };
    let misses = from[1].max(to[1]) < 0.0 || from[1].min(to[1]) > 1.0;
    let ends = [inside(from), inside(to)];
    (!misses && ends.as_flattened().iter().all(|at| (0.0..=1.0).contains(at))).then_some(ends)
}
