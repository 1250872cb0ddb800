//! A measurer that invents its figures, so that tests can assert exact ones.

use std::collections::HashMap;

use super::{Measurer, Walk};
use crate::assess::{self, Assessment};
use crate::evidence::{Counts, Limit, Measurement, Profile, Returned, Site};
use crate::manifest::{MetricChoice, ScheduleChoice, SettingFlags, Settings};
use crate::model::{Model, Role, Spelling};
use crate::report::{Kind, LadderReport, Rung, Status};
use crate::support::error::Result;
use crate::verdict::{self, Claim};

/// What one call costs. A call that takes longer than the cap is killed.
#[derive(Default)]
pub struct Call {
    pub nanos: f64,
    pub steps: Option<f64>,
    pub heap_bytes: Option<f64>,
    pub resident_bytes: Option<u64>,
    pub sites: Vec<(u64, f64)>,
    pub status: Status,
    pub setup_hits: f64,
    pub drop_hits: f64,
    /// The first call, if it differs from this one.
    pub first: Option<Box<Call>>,
    /// A limit that the rung foresees.
    pub limit: Option<u64>,
    /// A number that is written near its code.
    pub hint: Option<u64>,
    pub is_lazy: bool,
}

pub fn timed(nanos: f64) -> Call {
    Call { nanos, ..Call::default() }
}

/// A call that is counted, and takes half a nanosecond a step.
pub fn counted(steps: f64) -> Call {
    Call { nanos: steps / 2.0, steps: Some(steps), ..Call::default() }
}

/// A counted call with these steps at the sites 0, 1, 2…
pub fn sites(steps: &[f64]) -> Call {
    Call { sites: (0..).zip(steps.iter().copied()).collect(), ..counted(steps.iter().sum()) }
}

pub fn stopped(status: Status) -> Call {
    Call { status, ..Call::default() }
}

/// A ladder to be walked and judged, with default settings until they are changed.
pub struct Trial {
    pub settings: Settings,
    pub model: Option<Model>,
    pub space: Option<Model>,
    pub edges: Vec<(u64, u64)>,
    pub resting: Vec<u64>,
    pub series_rule_only: bool,
}

pub struct Tried {
    pub walk: Walk,
    pub report: LadderReport,
    /// Every size that was measured, in order, but for the checks between the rungs.
    pub asked: Vec<u64>,
}

impl Trial {
    /// An empty `model` stands for none.
    pub fn of(model: &str) -> Self {
        Self {
            settings: Settings::resolve(&SettingFlags::default(), &[], Kind::Growing).unwrap(),
            model: (!model.is_empty()).then(|| Model::parse(model).unwrap()),
            space: None,
            edges: Vec::new(),
            resting: Vec::new(),
            series_rule_only: false,
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    pub fn full(self) -> Self {
        self.with(|settings| settings.full = true)
    }

    pub fn up_to(self, ceiling: u64) -> Self {
        self.full().with(|settings| settings.ceiling = ceiling)
    }

    pub fn listed(self, sizes: &[u64]) -> Self {
        self.full().with(|settings| settings.schedule = ScheduleChoice::List(sizes.to_vec()))
    }

    pub fn run(&self, workload: impl FnMut(f64) -> Call) -> Tried {
        let roles: Vec<_> = self.resting.iter().copied().map(Role::Rests).collect();
        let claim = &Claim {
            series_rule_only: self.series_rule_only,
            max_memory: 1 << 30,
            ..assess::claim(&self.settings, [self.model.as_ref(), self.space.as_ref()], &roles)
        };
        let mut fake = Fake { workload, trial: self, asked: Vec::new() };
        let walk = super::walk(&self.settings, claim, &mut fake).unwrap();
        let mut report = LadderReport { variable: Some("n".to_owned()), ..LadderReport::default() };
        let (judgement, spelling) = (&verdict::judge(&walk.rungs, claim), &Spelling::plain("n"));
        let assessment = Assessment { rungs: &walk.rungs, judgement, claim, spelling };
        assessment.fill(&mut report, true);
        assessment.fill_from(&walk, &mut report);
        // The checks between the rungs come last.
        fake.asked.retain(|size| !walk.checked.contains(size));
        Tried { walk, report, asked: fake.asked }
    }
}

impl Tried {
    pub fn sizes(&self, wanted: impl Fn(&Rung) -> bool) -> Vec<u64> {
        self.report.rungs.iter().filter(|rung| wanted(rung)).map(|rung| rung.param).collect()
    }

    pub fn judged(&self) -> Vec<u64> {
        self.report.judged_rungs().map(|rung| rung.param).collect()
    }
}

struct Fake<'a, W> {
    workload: W,
    trial: &'a Trial,
    asked: Vec<u64>,
}

impl<W: FnMut(f64) -> Call> Measurer for Fake<'_, W> {
    fn measure(&mut self, size: u64) -> Result<Measurement> {
        self.asked.push(size);
        let call = (self.workload)(size as f64);
        let is_killed = call.first.as_deref().unwrap_or(&call).nanos
            > self.trial.settings.cap.as_nanos() as f64;
        Ok(match if is_killed { Status::KilledAtCap } else { call.status } {
            Status::Ok => self.trial.measurement(size, &call),
            status => Measurement::stopped(size, status, None),
        })
    }
}

impl Trial {
    fn measurement(&self, size: u64, call: &Call) -> Measurement {
        let ran = call.sites.iter().filter(|(_, steps)| *steps >= 1.0);
        let sites: HashMap<_, _> = ran.map(|&(site, steps)| (Site(site), steps as u64)).collect();
        let edges = self.edges.iter().map(|&(from, to)| (Site(from), Site(to)));
        let edges =
            edges.filter(|(from, to)| sites.contains_key(from) && sites.contains_key(to)).collect();
        let counts = Counts {
            profile: Profile { sites, edges, ..Profile::default() }.into(),
            hits: call.steps.unwrap_or(0.0) as u64,
            setup_hits: call.setup_hits as u64,
            drop_hits: call.drop_hits as u64,
            nanos: call.nanos,
            ..Counts::default()
        };
        let rung = Rung {
            param: size,
            per_call_nanos: Some(call.nanos)
                .filter(|_| self.settings.metric != MetricChoice::Steps),
            steps: call.steps.map(|steps| steps as u64),
            peak_heap_bytes: call.heap_bytes.map(|bytes| bytes as u64),
            ..Rung::default()
        };
        Measurement {
            rung,
            counts: call.steps.map(|_| counts),
            resident_bytes: call.resident_bytes,
            first_call: call.first.as_ref().map(|first| self.measurement(size, first).into()),
            limits: call.limit.map(|size| Limit { size, address: 0 }).into_iter().collect(),
            hints: call.hint.into_iter().collect(),
            result: Returned { is_lazy: call.is_lazy, ..Returned::default() },
            ..Measurement::default()
        }
    }
}

/// A number in 0..1 that depends on nothing but the seed and the size.
pub fn luck(seed: u64, n: f64) -> f64 {
    let hash = crate::support::hash::stable(&[&seed.to_string(), &n.to_string()])
        .wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (hash >> 11) as f64 / (1u64 << 53) as f64
}

pub fn factorial(n: f64) -> f64 {
    (1..=n.min(200.0) as u64).map(|k| k as f64).product()
}
