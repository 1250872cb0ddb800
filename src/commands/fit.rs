//! `fit`: the verdict and the auto-fit, on someone else's measurements.

use std::sync::Arc;

use crate::assess::Assessment;
use crate::commands::cli::Fit;
use crate::evidence::Measurement;
use crate::growth::Rules;
use crate::import::{self, Imported};
use crate::manifest::RuleFlags;
use crate::model::{DEFAULT_VARIABLE, Model, Spelling};
use crate::output::Output;
use crate::report::{LadderReport, Outcome, Report, Rung, Schedule};
use crate::support::error::{Error, Result, SourceFile, Span};
use crate::support::progress::Progress;
use crate::support::{stats, text};
use crate::verdict::{self, Claim};

/// More sizes than this add nothing to a slope, and would bury the report.
const MOST_RUNGS: usize = 2000;
/// With many series, they share this many rungs, though each keeps at least the second number.
const MOST_RUNGS_IN_ALL: (usize, usize) = (50_000, 64);

pub fn execute(arguments: &Fit, progress: &Progress) -> Result<Outcome> {
    let output = Output::open(&arguments.output, progress)?.with_auto_fit(arguments.auto_fit);
    output.spare(&arguments.file)?;
    let model =
        arguments.complexity.as_deref().map(|text| model("--complexity", text)).transpose()?;
    let rules = arguments.rules.over(Rules::default());
    let RuleFlags { slope_tolerance, narrow_range_noise_floor, .. } = arguments.rules;
    if model.is_none() && slope_tolerance.or(narrow_range_noise_floor).is_some() {
        progress.say("tolerances have no effect without --complexity");
    }
    let claim = Claim {
        complexity: model.as_ref(),
        rules,
        series_rule_only: rules.warmup_fraction.is_some(),
        ..Claim::default()
    };
    let series = import::read(&arguments.file)?;
    let most = (MOST_RUNGS_IN_ALL.0 / series.len()).clamp(MOST_RUNGS_IN_ALL.1, MOST_RUNGS);
    let ladders = series
        .into_iter()
        .map(|series| judge(thinned(series, most), &claim, arguments.auto_fit || model.is_none()));
    output.finish(&Report::new(ladders.collect()))
}

pub fn model(flag: &str, text: &str) -> Result<Model> {
    Model::parse(text).map_err(|error| {
        let file = Arc::new(SourceFile { name: flag.to_owned(), text: text.to_owned() });
        Error::new("invalid model")
            .at(&Span { file, bytes: error.bytes }, error.message)
            .help(error.help)
    })
}

/// Pools runs of neighbouring sizes, each into its middle size and median cost.
fn thinned(mut series: Imported, most: usize) -> Imported {
    let run = series.points.len().div_ceil(most);
    if run > 1 {
        series.notes.push(format!(
            "its {} sizes were pooled in runs of {run}, by their medians",
            text::count(series.points.len() as u64)
        ));
        // An odd number has a true middle, whose size and cost go together.
        let pool = |points: &[(u64, f64)]| {
            let points = &points[1 - points.len() % 2..];
            let mut costs: Vec<_> = points.iter().map(|point| point.1).collect();
            Some((points[points.len() / 2].0, stats::median(&mut costs)?))
        };
        series.points = series.points.chunks(run).filter_map(pool).collect();
    }
    series
}

fn judge(series: Imported, claim: &Claim, auto_fit: bool) -> LadderReport {
    // A cost of zero counts as 1 or, in a unit where that would be large, as the least other cost.
    let least =
        series.points.iter().map(|point| point.1).filter(|&cost| cost > 0.0).fold(1.0, f64::min);
    let measurement = |&(param, cost): &(u64, f64)| Measurement {
        rung: Rung { param, per_call_nanos: Some(cost.max(least)), ..Rung::default() },
        ..Measurement::default()
    };
    let rungs: Vec<_> = series.points.iter().map(measurement).collect();
    let mut report = LadderReport {
        name: series.name,
        variable: Some(DEFAULT_VARIABLE.to_owned()),
        complexity: claim.complexity.map(|model| model.text().to_owned()),
        schedule: Schedule::List,
        notes: series.notes,
        ..LadderReport::default()
    };
    let spelling = &Spelling::plain(DEFAULT_VARIABLE);
    let judgement = &verdict::judge(&rungs, claim);
    Assessment { rungs: &rungs, judgement, claim, spelling }.fill(&mut report, auto_fit);
    // The advice about settings is for ladders that we measure.
    report.advice =
        report.advice.and(Some("measure more sizes, further apart and larger".to_owned()));
    report
}
