//! The rules, in the order in which they apply. Each asks the one estimate of growth.

use super::{Claim, Finding, clock, loops};
use crate::autofit;
use crate::evidence::{LEAST_TELLING_NANOS, Measurement};
use crate::growth::series::{self, DEFAULT_SLOPE_TOLERANCE};
use crate::growth::sites::{LEAST_COUNT, RUNAWAY_SLOPE};
use crate::growth::{Curve, FAR, Growth, LEAP, LEAST_RUNGS, Window};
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
    fn of(finding: Finding, metric: Metric) -> Self {
        Self { finding, metric, settled: false, edge: None, stopped_early: false }
    }

    pub fn is(&self, verdict: Verdict) -> bool {
        self.finding.verdict() == verdict
    }

    pub fn severity(&self) -> u8 {
        2 * u8::from(self.is(Verdict::Slower)) + u8::from(self.is(Verdict::Inconclusive))
    }
}

/// Whether the first call does ever more work than the second, as when it fills a memo table.
/// By the clock it must be far more, since the first call also warms the caches.
pub fn prefers_first_call(rungs: &[Measurement], claim: &Claim) -> bool {
    let window = Window::of(rungs, &claim.rules, &claim.resting);
    let extra = |m: &Measurement| (m.first().nominal_nanos() - m.nominal_nanos()).max(1.0);
    let ratios = window.usable.iter().map(|m| (m.size(), extra(m) / m.nominal_nanos()));
    window.top().is_some_and(|top| {
        let is_exact = top.first().unseen_nanos().is_none();
        let least = match is_exact {
            true => LEAST_COUNT as f64,
            false => LEAST_TELLING_NANOS.max(FAR * top.nominal_nanos()),
        };
        let ratios = Curve::new(ratios, is_exact);
        // The pace sees through a fixed cost of the first call, such as that of a lazy static.
        let growth = Growth::of(&ratios);
        let pace =
            growth.pace.filter(|_| growth.slope > 0.0).map_or(0.0, |pace| pace.power - pace.error);
        extra(top) >= least && growth.mean.max(pace) > RUNAWAY_SLOPE
    })
}

/// Whether the judged rungs are enough for a model to be put to the test.
pub fn spans_enough(window: &Window, model: &Model) -> bool {
    let grows_enough = |(low, high)| model.ln_growth(low, high) >= LEAST_MODEL_GROWTH.ln() - 1e-9;
    window.is_wide() || window.range().is_some_and(grows_enough)
}

/// Each term of a sum has its own constant, so `n + k` cannot say where `k` starts to show. A
/// cost that keeps to the term that wins in the end keeps to the sum.
pub fn examine(
    rungs: &[Measurement],
    window: &Window,
    model: &Model,
    metric: Metric,
    claim: &Claim,
) -> Examination {
    let against = |model| {
        let Some(cost) = Curve::of_metric(window.history(), metric) else {
            return Examination::of(Finding::Unmeasured, metric);
        };
        let case = Case { window, model, metric, claim, c: cost.over(model) };
        case.with_stops(case.completed_rungs(), rungs)
    };
    let whole = against(model);
    let is_plain = whole.finding == Finding::Level && whole.settled || claim.series_rule_only;
    let Some(leading) = model.leading_term().filter(|_| !is_plain) else { return whole };
    match against(&leading) {
        leading if leading.is(Verdict::Faster) && whole.is(Verdict::Faster) => whole,
        leading if leading.severity() == 0 => Examination { finding: Finding::Easing, ..leading },
        leading if leading.severity() < whole.severity() => leading,
        _ => whole,
    }
}

/// One metric against one model.
struct Case<'a> {
    window: &'a Window<'a>,
    model: &'a Model,
    metric: Metric,
    claim: &'a Claim<'a>,
    /// The cost over the model, on the window's history.
    c: Curve,
}

impl Case<'_> {
    fn completed_rungs(&self) -> Examination {
        let Self { window, model, metric, claim, .. } = *self;
        let (rules, judged) = (&claim.rules, self.c.top(window.count));
        let tolerance = rules.slope_tolerance;
        let plainly = |finding| Examination::of(finding, metric);
        let Some(series) = series::judge(&judged, rules) else {
            return plainly(Finding::TooFewRungs);
        };
        if claim.series_rule_only {
            let strayed = if judged.slope() > 0.0 { Finding::Rising } else { Finding::Falling };
            return plainly(if series.within_tolerance { Finding::Level } else { strayed });
        }
        let sites = loops::inspect(window, model, metric, rules);
        let c = sites.unbounded.as_ref().unwrap_or(&self.c);
        let growth = Growth::of(c);
        // Over a narrow range a slope means nothing until C has left the noise floor.
        let is_flat = series.within_tolerance && !window.is_wide();
        let is_rising = growth.least > tolerance && !is_flat;
        if !(spans_enough(window, model) || is_rising && judged.rise() >= LEAST_MODEL_GROWTH) {
            return plainly(Finding::TooNarrow);
        }
        let is_clock = metric == Metric::Time;
        if is_rising && !(is_clock && clock::caches_could_explain(c, window, rules)) {
            return plainly(Finding::Rising);
        }
        if let Some(runaway) = sites.runaway {
            return plainly(runaway);
        }
        let below = Growth::of(&c.without_top());
        // One timing cannot undo growth that was plain until then: it may be noise.
        let rests_on_one = is_clock
            && below.least > tolerance
            && !growth.fades()
            && !clock::caches_could_explain(&c.without_top(), window, rules);
        if !is_flat && (growth.heading > tolerance || rests_on_one) {
            return self.after_rise(c, if is_rising { Finding::Drift } else { Finding::Unclear });
        }
        let is_falling = growth.most < -tolerance && !is_flat;
        let finding = match () {
            () if self.has_too_many_logs(growth) => Finding::LogFactors,
            () if growth.slope < -tolerance && loops::keeps_pace(window, model, metric, rules) => {
                Finding::KeepsPace
            }
            () if is_falling && window.judged().iter().all(|m| m.result.is_lazy) => {
                Finding::NeverRun
            }
            () if is_falling => Finding::Falling,
            () if series.within_tolerance => Finding::Level,
            () => Finding::Easing,
        };
        // Counts that have turned upwards, however little so far, may be about to leave the bound.
        let has_turned =
            !is_clock && growth.slope - below.slope.max(0.0) > tolerance / 2.0 + growth.error;
        let is_calm = is_flat || below.heading <= tolerance && !has_turned;
        let is_levelling = growth.slope < -tolerance && finding == Finding::Easing;
        Examination { settled: is_calm && !is_levelling && !sites.has_suspect, ..plainly(finding) }
    }

    /// The default tolerance admits one log factor, twice the default two, and less than it none.
    /// The law must stand without the top rung too, since only exact counts can tell such things.
    fn has_too_many_logs(&self, growth: Growth) -> bool {
        let admitted = (self.claim.rules.slope_tolerance / DEFAULT_SLOPE_TOLERANCE).floor();
        let exceeds = |window: &Window| {
            let law = autofit::law_of(window, self.metric);
            law.and_then(|law| law.logs_beyond(self.model)).is_some_and(|logs| logs > admitted)
        };
        let usable = self.window.usable[..self.window.usable.len() - 1].to_vec();
        self.c.is_exact
            && growth.slope > 0.0
            && exceeds(self.window)
            && exceeds(&Window {
                count: self.window.count.min(usable.len()),
                usable,
                overreached: None,
            })
    }

    /// The index of the last point before C rose past the noise floor, on its way to the top.
    fn edge(&self, c: &Curve) -> Option<usize> {
        let rules = &self.claim.rules;
        let least_rise = rules.noise_floor.max(Growth::of(c).spread());
        let slopes = c.local_slopes();
        (1..slopes.len()).rev().find(|&at| {
            slopes[at - 1] <= rules.slope_tolerance && c.top(c.count() - at).rise() >= least_rise
        })
    }

    /// C rose at the top, but not for long enough. What counts is whether it goes on rising on
    /// the sizes past the edge: after a jump, or a free allowance, it does not.
    fn after_rise(&self, c: &Curve, doubt: Finding) -> Examination {
        let (tolerance, plainly) =
            (self.claim.rules.slope_tolerance, |finding| Examination::of(finding, self.metric));
        let Some(edge) = self.edge(c) else { return plainly(doubt) };
        let (factor, past) = (c.top(c.count() - edge).rise(), c.top(c.count() - edge - 1));
        let is_steep = match c.is_exact {
            true => factor >= LEAP,
            false => {
                c.top_doublings(1, 2).rise() >= FAR && past.rise() > self.claim.rules.noise_floor
            }
        };
        let rungs = &self.window.history()[edge + 1..];
        let paces = loops::steady_pace(rungs, self.model).filter(|_| self.metric == Metric::Steps);
        // Totals on sizes so close together are rough, even if they are counts.
        let growth = Growth::of(&past.outline());
        let (rises, rests) = match paces {
            Some((own, declared)) => (own - declared > tolerance, own - declared <= tolerance),
            None => (
                growth.least > tolerance
                    && growth.pace.is_some_and(|pace| pace.power - pace.error > tolerance),
                past.count() >= 2 && growth.heading <= tolerance,
            ),
        };
        match () {
            () if rises && is_steep => {
                plainly(Finding::Cliff { factor, power: paces.map(|(own, _)| own) })
            }
            () if rests => plainly(Finding::Easing),
            () if doubt == Finding::Drift => plainly(doubt),
            () => Examination { edge: Some(self.window.history()[edge].size()), ..plainly(doubt) },
        }
    }

    /// A rung that met the cap or the memory limit is evidence, if the rungs below predicted far
    /// less. If counts have leapt, with too few rungs since to tell why, they predict from before.
    fn with_stops(&self, found: Examination, rungs: &[Measurement]) -> Examination {
        let Self { window, model, metric, claim, .. } = *self;
        let is_open =
            !found.is(Verdict::Slower) && !claim.series_rule_only && window.overreached.is_none();
        let ([.., _, top], true) = (&window.usable[..], is_open) else { return found };
        let is_stop = |m: &&Measurement| match m.rung.status {
            Status::KilledAtCap => metric != Metric::Space && m.size() > top.size(),
            status => status == Status::MemoryLimit && m.size() > top.size(),
        };
        let Some(stop) = rungs.iter().filter(is_stop).min_by_key(|m| m.size()) else {
            return found;
        };
        let (size, status) = (stop.size(), stop.rung.status);
        // How many times the allowance is what a lower rung predicts for the stopped one.
        let surprise = |from: &Measurement| {
            let growth = |model: &Model| model.ln_growth(from.size(), size).exp();
            if status == Status::KilledAtCap {
                let nanos =
                    from.first().rung.per_call_nanos.unwrap_or(from.first().nominal_nanos());
                return claim.cap_nanos / (nanos * growth(model));
            }
            // Filling memory takes steps, so the complexity bounds it too; the input grows with n.
            let growth = growth(claim.space.unwrap_or(model)).max(size as f64 / from.size() as f64);
            let bytes = from.resident_bytes.max(from.footprint());
            bytes.map_or(0.0, |bytes| claim.max_memory as f64 / (bytes as f64 * growth))
        };
        let before_leap =
            window.usable.iter().rev().take(LEAST_RUNGS).find(|m| Some(m.size()) == found.edge);
        let surprise = surprise(before_leap.filter(|_| self.c.is_exact).unwrap_or(top));
        let stopped_early = surprise >= LEAP;
        if surprise < FAR {
            return Examination { stopped_early, ..found };
        }
        let confirmed = stop.retried || rungs.iter().filter(is_stop).count() >= 2;
        let metric = match top.rung.per_call_nanos {
            _ if status == Status::MemoryLimit => Metric::Space,
            nanos => nanos.map_or(metric, |_| Metric::Time),
        };
        let finding = Finding::Overrun { size, status, confirmed };
        Examination { finding, metric, settled: false, edge: found.edge, stopped_early }
    }
}
