//! The rules, in the order in which they apply. Each asks the one estimate of growth.

use super::{Claim, Finding, clock};
use crate::autofit;
use crate::evidence::{LEAST_TELLING_NANOS, Measurement};
use crate::growth::series::{self, DEFAULT_SLOPE_TOLERANCE};
use crate::growth::sites::{LEAST_COUNT, RUNAWAY_SLOPE, Sites};
use crate::growth::{Curve, FAR, Growth, LEAP, LEAST_RUNGS, SUSTAINED_DOUBLINGS, Window};
use crate::model::Model;
use crate::report::{Metric, Status, Verdict};

/// Over a narrow range, a model that grows less than this cannot be told from a constant.
const LEAST_MODEL_GROWTH: f64 = 4.0;

/// What one metric says of one model. The last three fields are those of a `Judgement`.
pub struct Examination {
    pub finding: Finding,
    pub metric: Metric,
    pub settled: bool,
    pub edge: Option<u64>,
    pub stopped_early: bool,
}

impl Examination {
    pub fn severity(&self) -> u8 {
        let is = |verdict| u8::from(self.finding.verdict() == verdict);
        2 * is(Verdict::Slower) + is(Verdict::Inconclusive)
    }
}

/// Whether the first call does ever more work than the second, as when it fills a memo table.
/// By the clock it must be far more, since the first call also warms the caches.
pub fn prefers_first_call(window: &Window) -> bool {
    let Some(top) = window.top() else { return false };
    let extra = |m: &Measurement| (m.first().nominal_nanos() - m.nominal_nanos()).max(1.0);
    let is_exact = top.first().unseen_nanos().is_none();
    let by_clock = LEAST_TELLING_NANOS.max(FAR * top.nominal_nanos());
    let ratios = window.usable.iter().map(|m| (m.size(), extra(m) / m.nominal_nanos()));
    let Growth { slope, mean, pace, .. } = Growth::of(&Curve::new(ratios, is_exact));
    // The pace sees through a fixed cost of the first call, such as that of a lazy static.
    let pace = pace.filter(|_| slope > 0.0).map_or(0.0, |pace| pace.power - pace.error);
    mean.max(pace) > RUNAWAY_SLOPE
        && extra(top) >= if is_exact { LEAST_COUNT as f64 } else { by_clock }
}

/// Whether the judged rungs are enough for a model to be put to the test.
pub fn spans_enough(window: &Window, model: &Model) -> bool {
    let grows_enough = |(low, high)| model.ln_growth(low, high) >= LEAST_MODEL_GROWTH.ln() - 1e-9;
    window.is_wide() || window.range().is_some_and(grows_enough)
}

/// One metric against one model.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub rungs: &'a [Measurement],
    pub window: &'a Window<'a>,
    pub claim: &'a Claim<'a>,
    pub model: &'a Model,
    pub metric: Metric,
    pub tolerance: f64,
}

impl Case<'_> {
    /// Each term of a sum has its own constant, so `n + k` cannot say where `k` starts to show. A
    /// cost that keeps to the term that wins in the end keeps to the sum.
    pub fn examine(&self) -> Examination {
        let whole = self.with_stops(self.completed_rungs());
        let is_plain =
            whole.finding == Finding::Level && whole.settled || self.claim.series_rule_only;
        let Some(model) = &self.model.leading_term().filter(|_| !is_plain) else { return whole };
        match (Case { model, ..*self }).examine() {
            leading if leading.finding == whole.finding => whole,
            leading if leading.severity() == 0 => {
                Examination { finding: Finding::Easing, ..leading }
            }
            leading if leading.severity() < whole.severity() => leading,
            _ => whole,
        }
    }

    fn found(&self, finding: Finding) -> Examination {
        Examination {
            finding,
            metric: self.metric,
            settled: false,
            edge: None,
            stopped_early: false,
        }
    }

    fn completed_rungs(&self) -> Examination {
        let Self { window, model, metric, claim, tolerance, .. } = *self;
        let cost = Curve::of_metric(window.history(), metric);
        let Some(c) = cost.map(|cost| cost.over(model)) else {
            return self.found(Finding::Unmeasured);
        };
        let judged = c.top(window.count);
        let series = series::judge(&judged, &claim.rules).map(|series| series.within_tolerance);
        let is_within = match series {
            None => return self.found(Finding::TooFewRungs),
            Some(is_within) if !claim.series_rule_only => is_within,
            Some(true) => return self.found(Finding::Level),
            _ if judged.slope() > 0.0 => return self.found(Finding::Rising),
            _ => return self.found(Finding::Falling),
        };
        let sites = Sites::over(window, SUSTAINED_DOUBLINGS, metric);
        let sites = sites.map(|sites| self.inspect(&sites)).unwrap_or_default();
        let c = &sites.unbounded.unwrap_or(c);
        let (growth, below) = (Growth::of(c), Growth::of(&c.without_top()));
        // Over a narrow range a slope means nothing until C has left the noise floor.
        let is_flat = is_within && !window.is_wide();
        let (is_rising, is_falling) =
            (growth.least > tolerance && !is_flat, growth.most < -tolerance && !is_flat);
        let is_excused =
            |c: &Curve| !c.is_exact && clock::caches_could_explain(c, window, tolerance);
        // One timing cannot undo growth that was plain until then: it may be noise.
        let rests_on_one = !c.is_exact
            && below.least > tolerance
            && !growth.fades()
            && !is_excused(&c.without_top());
        // The default tolerance admits one log factor, twice the default two, and less than it none.
        let logs = || autofit::law_of(window, metric).and_then(|law| law.logs_beyond(model));
        let admitted = Some((tolerance / DEFAULT_SLOPE_TOLERANCE).floor());
        let is_tested =
            spans_enough(window, model) || is_rising && judged.rise() >= LEAST_MODEL_GROWTH;
        let is_lazy = window.judged().iter().all(|m| m.result.is_lazy);

        let finding = match sites.runaway {
            _ if !is_tested => Finding::TooNarrow,
            _ if is_rising && !is_excused(c) => Finding::Rising,
            Some(runaway) => runaway,
            _ if is_rising => return self.after_rise(c, Finding::Drift),
            _ if !is_flat && (growth.heading > tolerance || rests_on_one) => {
                return self.after_rise(c, Finding::Unclear);
            }
            _ if c.is_exact && growth.mean > 0.0 && logs() > admitted => Finding::LogFactors,
            _ if growth.slope < -tolerance && sites.keeps_pace => Finding::KeepsPace,
            _ if is_falling && is_lazy => Finding::NeverRun,
            _ if is_falling => Finding::Falling,
            _ if is_within => Finding::Level,
            _ => Finding::Easing,
        };
        // Counts that have turned upwards, however little so far, may be about to leave the bound.
        let has_turned =
            c.is_exact && growth.slope - below.slope.max(0.0) > tolerance / 2.0 + growth.error;
        let is_levelling = growth.slope < -tolerance && finding == Finding::Easing;
        let is_calm = is_flat || below.heading <= tolerance && !has_turned && !is_levelling;
        let passes = finding.verdict() != Verdict::Slower && is_tested;
        Examination { settled: passes && is_calm && !sites.has_suspect, ..self.found(finding) }
    }

    /// C rose at the top, but not for long enough. What counts is whether it goes on rising past
    /// the edge, the last size before the rise: after a jump, or a free allowance, it does not.
    fn after_rise(&self, c: &Curve, doubt: Finding) -> Examination {
        let (tolerance, floor) = (self.tolerance, self.claim.rules.noise_floor);
        let (slopes, least_rise) = (c.local_slopes(), floor.max(Growth::of(c).spread()));
        let rise_from = |at: usize| c.top(c.count() - at).rise();
        let is_edge = |&at: &usize| slopes[at - 1] <= tolerance && rise_from(at) >= least_rise;
        let Some(edge) = (1..slopes.len()).rfind(is_edge) else { return self.found(doubt) };
        let (rungs, past) = (&self.window.history()[edge..], c.top(c.count() - edge - 1));
        let has_leapt = c.top_doublings(1, 2).rise() >= FAR && past.rise() > floor;
        let is_steep = if c.is_exact { rise_from(edge) >= LEAP } else { has_leapt };

        // Totals on sizes so close together are rough, so only the ends and the middle are read.
        let mut points = [0, past.count() / 2, past.count() - 1].map(|at| past.points[at]).to_vec();
        points.dedup();
        let growth = Growth::of(&Curve { points, is_exact: false });
        let power = self.steady_pace(past.count());
        let (low, high) = (rungs[0].size(), rungs[past.count()].size());
        let declared = self.model.ln_growth(low, high) / (high as f64 / low as f64).ln();
        let rough = growth.pace.map_or(0.0, |pace| growth.least.min(pace.power - pace.error));
        let (least, most) = power.map_or((rough, growth.heading), |p| (p - declared, p - declared));
        match () {
            () if least > tolerance && is_steep => {
                self.found(Finding::Cliff(rise_from(edge), power))
            }
            () if most <= tolerance && past.count() >= 2 => self.found(Finding::Easing),
            () => Examination {
                edge: Some(low).filter(|_| doubt != Finding::Drift),
                ..self.found(doubt)
            },
        }
    }

    /// A rung that met the cap or the memory limit is evidence, if the rungs below predicted far
    /// less. If counts have leapt, with too few rungs since to tell why, they predict from before.
    fn with_stops(&self, found: Examination) -> Examination {
        let Self { rungs, window, model, metric, claim, .. } = *self;
        let is_open =
            found.severity() < 2 && !claim.series_rule_only && window.overreached.is_none();
        let ([.., _, top], true) = (&window.usable[..], is_open) else { return found };
        let is_about = |status| {
            status == Status::MemoryLimit
                || status == Status::KilledAtCap && metric != Metric::Space
        };
        let stops = || rungs.iter().filter(|m| m.size() > top.size() && is_about(m.rung.status));
        let Some(stop) = stops().min_by_key(|m| m.size()) else { return found };
        let mut recent = window.usable.iter().rev().take(LEAST_RUNGS);
        let from =
            recent.find(|m| Some(m.size()) == found.edge && metric != Metric::Time).unwrap_or(top);

        let growth = |model: &Model| model.ln_growth(from.size(), stop.size()).exp();
        let (metric, surprise) = if stop.rung.status == Status::KilledAtCap {
            let timed = from.first().rung.per_call_nanos;
            let predicted = timed.unwrap_or(from.first().nominal_nanos()) * growth(model);
            (timed.map_or(metric, |_| Metric::Time), claim.cap_nanos / predicted)
        } else {
            // Filling memory takes steps, so the complexity bounds it too; the input grows with n.
            let growth =
                growth(claim.space.unwrap_or(model)).max(stop.size() as f64 / from.size() as f64);
            let bytes = from.resident_bytes.max(from.footprint()).unwrap_or(u64::MAX);
            (Metric::Space, claim.max_memory as f64 / (bytes as f64 * growth))
        };
        let found = Examination { stopped_early: surprise >= LEAP, ..found };
        let finding =
            Finding::Overrun(stop.size(), stop.rung.status, stop.retried || stops().count() >= 2);
        if surprise < FAR {
            found
        } else {
            Examination { finding, metric, settled: false, ..found }
        }
    }
}
