//! Settings: each is a flag, a key and a default, and the first of those that is given wins.

use std::time::Duration;

use clap::{Args, ValueEnum};

use super::parsers::{
    declared_schedule, fraction, memory, nanos, noise_floor, percent, repeats, schedule, seconds,
    size, tolerance,
};
use super::value::{Table, Value};
use crate::growth::Rules;
use crate::process;
use crate::report::{Kind, Schedule};
use crate::support::error::{Error, Result, Span};

const DEFAULT_FLOOR: u64 = 1;
const DEFAULT_CEILING: u64 = 1 << 30;
const DEFAULT_SAMPLES: u64 = 16;
const DEFAULT_CAP_SECONDS: f64 = 1.0;
const FIXED_CAP_SECONDS: f64 = 60.0;
/// Enough for a few batches that each dwarf the clock's resolution. Timing for longer does not
/// make the best batch any better.
const DEFAULT_TARGET_NANOS: u64 = 1_000_000;
const MOST_DEFAULT_MEMORY: u64 = 4 << 30;

pub const KEYS: [&str; 13] = [
    "param-schedule",
    "param-floor",
    "param-ceiling",
    "max-seconds-per-call",
    "max-memory",
    "slope-tolerance",
    "narrow-range-noise-floor",
    "warmup-fraction",
    "metric",
    "outer-trials",
    "cache-mode",
    "target-inner-nanos",
    "regression-threshold",
];

#[derive(Debug, Clone, PartialEq)]
pub enum ScheduleChoice {
    Auto,
    Doubling,
    Linear { samples: u64 },
    List(Vec<u64>),
}

impl ScheduleChoice {
    pub const LINEAR: Self = Self::Linear { samples: DEFAULT_SAMPLES };

    pub fn kind(&self) -> Schedule {
        match self {
            Self::Auto | Self::Doubling => Schedule::Doubling,
            Self::Linear { .. } => Schedule::Linear,
            Self::List(_) => Schedule::List,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MetricChoice {
    Auto,
    Time,
    Steps,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CacheMode {
    Auto,
    Warm,
    Cold,
}

/// Every setting of one ladder, resolved.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    pub schedule: ScheduleChoice,
    pub floor: u64,
    pub ceiling: u64,
    /// Whether to walk the schedule to its end, with no early stop.
    pub full: bool,
    pub cap: Duration,
    pub max_memory: u64,
    pub rules: Rules,
    pub metric: MetricChoice,
    pub outer_trials: u64,
    pub cache_mode: CacheMode,
    pub target_inner_nanos: u64,
    /// In percent; `None` leaves it to the kind of figures that are compared.
    pub regression_threshold: Option<f64>,
}

// The settings of the series rule. A doc comment here would become the commands' help.
#[derive(Debug, Clone, Default, Args)]
pub struct RuleFlags {
    /// The largest |β| that counts as flat [default: 0.15]
    #[arg(long, value_name = "SLOPE", value_parser = tolerance)]
    pub slope_tolerance: Option<f64>,
    /// The largest cMax/cMin that counts as flat over a narrow range [default: 1.5]
    #[arg(long, value_name = "RATIO", value_parser = noise_floor)]
    pub narrow_range_noise_floor: Option<f64>,
    /// Drop this part of the rungs as warm-up, instead of judging the top ones
    #[arg(long, value_name = "FRACTION", value_parser = fraction)]
    pub warmup_fraction: Option<f64>,
}

#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingFlags {
    /// Walk the schedule to its end instead of stopping once the verdict has settled
    #[arg(long)]
    pub full: bool,
    /// What to measure [default: auto]
    #[arg(long, ignore_case = true)]
    pub metric: Option<MetricChoice>,
    /// auto, doubling, linear or linear=SAMPLES [default: auto]
    #[arg(long, value_name = "SCHEDULE", value_parser = schedule)]
    pub param_schedule: Option<ScheduleChoice>,
    /// The first size [default: 1]
    #[arg(long, value_name = "N", value_parser = size)]
    pub param_floor: Option<u64>,
    /// The largest size; setting it also rules out an early stop [default: 2^30]
    #[arg(long, value_name = "N", value_parser = size)]
    pub param_ceiling: Option<u64>,
    /// The wallclock cap on one call [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub max_seconds_per_call: Option<f64>,
    /// The memory limit, such as 512MiB [default: a quarter of RAM, at most 4GiB]
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    pub max_memory: Option<u64>,
    #[command(flatten)]
    pub rules: RuleFlags,
    /// Fresh processes per rung; the verdict uses the median [default: 1]
    #[arg(long, value_name = "N", value_parser = repeats)]
    pub outer_trials: Option<u64>,
    /// warm: judge later calls; cold: one call per process; auto: the first call too [default: auto]
    #[arg(long, value_name = "MODE", ignore_case = true)]
    pub cache_mode: Option<CacheMode>,
    /// How long each rung is timed [default: 1000000]
    #[arg(long, value_name = "NANOS", value_parser = nanos)]
    pub target_inner_nanos: Option<u64>,
    /// The rise in cost that fails a baseline [default: 2 for repeatable steps, else 25]
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub regression_threshold: Option<f64>,
}

/// The settings given in one table.
#[derive(Debug, Clone, Default)]
pub struct Layer {
    values: SettingFlags,
    floor_at: Option<Span>,
    ceiling_at: Option<Span>,
}

impl Layer {
    pub(super) fn read(table: &Table) -> Result<Self> {
        let max_memory = |v: &Value| memory(&v.string_or_number()?).map_err(|e| v.invalid(e));
        let values = SettingFlags {
            full: false,
            metric: table.read("metric", Value::word)?,
            param_schedule: table.read("param-schedule", declared_schedule)?,
            param_floor: table.read("param-floor", |v| v.number_by(size))?,
            param_ceiling: table.read("param-ceiling", |v| v.number_by(size))?,
            max_seconds_per_call: table.read("max-seconds-per-call", |v| v.number_by(seconds))?,
            max_memory: table.read("max-memory", max_memory)?,
            rules: RuleFlags {
                slope_tolerance: table.read("slope-tolerance", |v| v.number_by(tolerance))?,
                narrow_range_noise_floor: table
                    .read("narrow-range-noise-floor", |v| v.number_by(noise_floor))?,
                warmup_fraction: table.read("warmup-fraction", |v| v.number_by(fraction))?,
            },
            outer_trials: table.read("outer-trials", |v| v.number_by(repeats))?,
            cache_mode: table.read("cache-mode", Value::word)?,
            target_inner_nanos: table.read("target-inner-nanos", |v| v.number_by(nanos))?,
            regression_threshold: table.read("regression-threshold", |v| {
                percent(&v.string_or_number()?).map_err(|e| v.invalid(e))
            })?,
        };
        let at = |key| table.get(key).map(|value| value.span.clone());
        Ok(Self { values, floor_at: at("param-floor"), ceiling_at: at("param-ceiling") })
    }
}

impl SettingFlags {
    /// The flags that were given, as lines of a declaration.
    pub fn as_keys(&self) -> Vec<String> {
        fn word(choice: impl ValueEnum) -> Option<String> {
            Some(format!("{:?}", choice.to_possible_value()?.get_name()))
        }
        let number = |value: Option<u64>| value.map(|value| value.to_string());
        let real = |value: Option<f64>| value.map(|value| format!("{value:?}"));
        let schedule = self.param_schedule.as_ref().and_then(|schedule| match schedule {
            ScheduleChoice::Doubling => Some("\"doubling\"".to_owned()),
            ScheduleChoice::Linear { samples } => Some(format!("{{ linear = {samples} }}")),
            ScheduleChoice::Auto | ScheduleChoice::List(_) => None,
        });
        let values: [_; KEYS.len()] = [
            schedule,
            number(self.param_floor),
            number(self.param_ceiling),
            real(self.max_seconds_per_call),
            number(self.max_memory),
            real(self.rules.slope_tolerance),
            real(self.rules.narrow_range_noise_floor),
            real(self.rules.warmup_fraction),
            self.metric.and_then(word),
            number(self.outer_trials),
            self.cache_mode.and_then(word),
            number(self.target_inner_nanos),
            real(self.regression_threshold),
        ];
        KEYS.iter()
            .zip(values)
            .filter_map(|(key, value)| Some(format!("{key} = {}", value?)))
            .collect()
    }
}

impl RuleFlags {
    pub fn over(&self, rules: Rules) -> Rules {
        Rules {
            slope_tolerance: self.slope_tolerance.unwrap_or(rules.slope_tolerance),
            noise_floor: self.narrow_range_noise_floor.unwrap_or(rules.noise_floor),
            warmup_fraction: self.warmup_fraction.or(rules.warmup_fraction),
        }
    }
}

impl Settings {
    /// `layers` come by falling priority, after `flags`.
    pub fn resolve(flags: &SettingFlags, layers: &[&Layer], kind: Kind) -> Result<Self> {
        let all = || [flags].into_iter().chain(layers.iter().map(|layer| &layer.values));
        let schedule = all().find_map(|v| v.param_schedule.clone()).unwrap_or(ScheduleChoice::Auto);
        let ceiling = all().find_map(|v| v.param_ceiling);
        let cap = if kind == Kind::Fixed { FIXED_CAP_SECONDS } else { DEFAULT_CAP_SECONDS };
        let default_memory = || (process::total_memory() / 4).min(MOST_DEFAULT_MEMORY);
        // A fixed problem is a list of one rung, which has no size.
        let schedule = if kind == Kind::Fixed { ScheduleChoice::List(vec![0]) } else { schedule };
        let is_list = matches!(schedule, ScheduleChoice::List(_));
        let settings = Self {
            full: flags.full || ceiling.is_some() || is_list,
            schedule,
            floor: all().find_map(|v| v.param_floor).unwrap_or(DEFAULT_FLOOR),
            ceiling: ceiling.unwrap_or(DEFAULT_CEILING),
            cap: Duration::from_secs_f64(all().find_map(|v| v.max_seconds_per_call).unwrap_or(cap)),
            max_memory: all().find_map(|v| v.max_memory).unwrap_or_else(default_memory),
            rules: all().rev().fold(Rules::default(), |rules, v| v.rules.over(rules)),
            metric: all().find_map(|v| v.metric).unwrap_or(MetricChoice::Auto),
            outer_trials: all().find_map(|v| v.outer_trials).unwrap_or(1),
            cache_mode: all().find_map(|v| v.cache_mode).unwrap_or(CacheMode::Auto),
            target_inner_nanos: all()
                .find_map(|v| v.target_inner_nanos)
                .unwrap_or(DEFAULT_TARGET_NANOS),
            regression_threshold: all().find_map(|v| v.regression_threshold),
        };
        if settings.floor <= settings.ceiling || is_list {
            return Ok(settings);
        }
        let Self { floor, ceiling, .. } = settings;
        let floor_at =
            layers.iter().find_map(|l| l.floor_at.as_ref()).filter(|_| flags.param_floor.is_none());
        let ceiling_at = layers
            .iter()
            .find_map(|l| l.ceiling_at.as_ref())
            .filter(|_| flags.param_ceiling.is_none());
        let places = floor_at
            .map(|at| (at, "the floor"))
            .into_iter()
            .chain(ceiling_at.map(|at| (at, "the ceiling")));
        let error =
            Error::new(format!("`param-floor` ({floor}) is above `param-ceiling` ({ceiling})"));
        Err(places
            .fold(error, |error, (at, label)| error.at(at, label))
            .help("lower the floor or raise the ceiling"))
    }

    /// A note for each flag that changes nothing for a ladder with these settings.
    pub fn idle_flags(&self, flags: &SettingFlags, kind: Kind, has_model: bool) -> Vec<String> {
        let fixed = (kind == Kind::Fixed).then_some("a fixed problem");
        let list =
            matches!(self.schedule, ScheduleChoice::List(_)).then_some("a declared list of sizes");
        let unjudged = (!has_model).then_some("a ladder with no model");
        let untimed = (self.metric == MetricChoice::Steps).then_some("a ladder that is not timed");
        let cold = (self.cache_mode == CacheMode::Cold).then_some("single cold calls");
        let rules = &flags.rules;
        [
            ("full", flags.full, fixed.or(list)),
            ("param-schedule", flags.param_schedule.is_some(), fixed),
            ("param-floor", flags.param_floor.is_some(), fixed.or(list)),
            ("param-ceiling", flags.param_ceiling.is_some(), fixed.or(list)),
            ("slope-tolerance", rules.slope_tolerance.is_some(), fixed.or(unjudged)),
            (
                "narrow-range-noise-floor",
                rules.narrow_range_noise_floor.is_some(),
                fixed.or(unjudged),
            ),
            ("warmup-fraction", rules.warmup_fraction.is_some(), fixed),
            ("outer-trials", flags.outer_trials.is_some(), fixed.or(untimed)),
            ("target-inner-nanos", flags.target_inner_nanos.is_some(), fixed.or(untimed).or(cold)),
        ]
        .into_iter()
        .filter(|(_, given, _)| *given)
        .filter_map(|(flag, _, what)| Some(format!("--{flag} has no effect on {}", what?)))
        .collect()
    }
}
