//! The values of settings, read from text. A flag and the key of the same name share a parser.

use std::ops::RangeInclusive;

use super::ScheduleChoice;
use super::value::Value;
use crate::support::error::Result;

/// Sizes stay exact as floats, and can be doubled without overflow.
const LARGEST_SIZE: u64 = 1 << 53;
/// The most rungs in a sweep or a list, and the most trials or repeats.
const MOST_REPEATS: u64 = 10_000;
/// A day: longer is surely a mistake of units.
const LONGEST_SECONDS: u64 = 86_400;

pub(super) fn declared_schedule(value: &Value) -> Result<ScheduleChoice> {
    if value.is_table() {
        let table = value.table()?;
        table.only(&["linear"])?;
        let samples = table.read("linear", |v| v.number_by(repeats))?;
        return samples
            .map(|samples| ScheduleChoice::Linear { samples })
            .ok_or_else(|| value.invalid("expected `{ linear = 8 }`"));
    }
    if !value.is_array() {
        let typed = value.string()?;
        return schedule(typed)
            .map_err(|e| value.invalid(e).suggest(typed, ["auto", "doubling", "linear"]));
    }
    let items = value.array()?;
    if !(1..=MOST_REPEATS as usize).contains(&items.len()) {
        let problem = if items.is_empty() {
            "this list is empty".to_owned()
        } else {
            format!("more than {MOST_REPEATS} sizes")
        };
        return Err(value
            .invalid(problem)
            .help("list three or more sizes, such as `[10, 300, 5000]`"));
    }
    let mut sizes = Vec::new();
    for item in items {
        let size = item.number_by(size)?;
        if sizes.contains(&size) {
            return Err(item
                .invalid("this size is listed twice")
                .help("to repeat rungs, set `outer-trials`"));
        }
        sizes.push(size);
    }
    Ok(ScheduleChoice::List(sizes))
}

pub(super) fn schedule(text: &str) -> Result<ScheduleChoice, String> {
    match text.trim().to_lowercase().as_str() {
        "auto" => Ok(ScheduleChoice::Auto),
        "doubling" => Ok(ScheduleChoice::Doubling),
        "linear" => Ok(ScheduleChoice::LINEAR),
        other => match other.strip_prefix("linear=") {
            Some(samples) => Ok(ScheduleChoice::Linear { samples: repeats(samples)? }),
            None => Err("expected auto, doubling or linear; a list of sizes is declared in \
                         Cargo.toml, as `param-schedule = [10, 300, 5000]`"
                .to_owned()),
        },
    }
}

fn real(text: &str, expected: &str, allowed: impl Fn(f64) -> bool) -> Result<f64, String> {
    let value = text.replace('_', "").parse().ok().filter(|&v: &f64| v.is_finite() && allowed(v));
    value.ok_or_else(|| format!("expected {expected}"))
}

/// A whole number, which may be written `1e6` or `1_000_000`.
fn whole(text: &str, range: RangeInclusive<u64>) -> Result<u64, String> {
    let expected = format!("a whole number from {} to {}", range.start(), range.end());
    let allowed = |v: f64| v >= 0.0 && v.fract() == 0.0 && range.contains(&(v as u64));
    real(text, &expected, allowed).map(|value| value as u64)
}

pub fn size(text: &str) -> Result<u64, String> {
    whole(text, 0..=LARGEST_SIZE)
}

pub fn repeats(text: &str) -> Result<u64, String> {
    whole(text, 1..=MOST_REPEATS)
}

pub(super) fn nanos(text: &str) -> Result<u64, String> {
    whole(text, 1..=LONGEST_SECONDS * 1_000_000_000)
}

pub fn seconds(text: &str) -> Result<f64, String> {
    let expected = format!("seconds, above 0 and at most {LONGEST_SECONDS}");
    real(text, &expected, |v| v > 0.0 && v <= LONGEST_SECONDS as f64)
}

pub fn effort(text: &str) -> Result<f64, String> {
    let times = text.trim().parse().ok().filter(|times| (0.001..=1e6).contains(times));
    times.ok_or_else(|| "expected a number from 0.001 to 1000000".to_owned())
}

pub fn tolerance(text: &str) -> Result<f64, String> {
    real(text, "a number that is not negative", |v| v >= 0.0)
}

pub(super) fn noise_floor(text: &str) -> Result<f64, String> {
    real(text, "a ratio of 1 or more", |v| v >= 1.0)
}

pub(super) fn fraction(text: &str) -> Result<f64, String> {
    real(text, "a fraction from 0 to 1", |v| (0.0..=1.0).contains(&v))
}

/// Less than a mebibyte is less than any process needs, so it is a number that lost its unit.
pub(super) fn memory(text: &str) -> Result<u64, String> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text.trim()).ok();
    bytes
        .filter(|&bytes| bytes >= 1 << 20)
        .ok_or("expected at least 1MiB, written like \"512MiB\" or \"2G\"".to_owned())
}

pub(super) fn percent(text: &str) -> Result<f64, String> {
    tolerance(text.trim().trim_end_matches('%').trim_end())
}
