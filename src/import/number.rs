//! Numbers and time units as people write them.

use serde::Deserialize;

/// What may stand between groups of three digits.
const GROUP_MARKS: [char; 9] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’', '_'];

pub const NANOS_PER_SECOND: f64 = 1e9;

/// What a number's text means, as far as the text alone can tell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reading {
    /// It has one meaning. `decimal_mark` is the convention that it shows, if it shows one.
    Certain { value: f64, decimal_mark: Option<char> },
    /// `1,234` or `1.234`: `mark` may start the decimals or separate thousands.
    Ambiguous { mark: char, decimal: f64, grouped: f64 },
}

pub fn read(text: &str) -> Option<Reading> {
    if !text.contains(['.', ',']) {
        return Some(Reading::Certain { value: parse(text, '.')?, decimal_mark: None });
    }
    match (parse(text, '.'), parse(text, ',')) {
        (Some(decimal), Some(grouped)) if text.contains('.') => {
            Some(Reading::Ambiguous { mark: '.', decimal, grouped })
        }
        (Some(grouped), Some(decimal)) => Some(Reading::Ambiguous { mark: ',', decimal, grouped }),
        (Some(value), None) => Some(Reading::Certain { value, decimal_mark: Some('.') }),
        (None, Some(value)) => Some(Reading::Certain { value, decimal_mark: Some(',') }),
        (None, None) => None,
    }
}

/// A size in a benchmark's name or parameter, where the decimal mark is a point.
pub fn size(text: &str) -> Option<u64> {
    text.parse().ok().or_else(|| whole(parse(text, '.')?))
}

pub fn whole(value: f64) -> Option<u64> {
    (value.fract() == 0.0 && (0.0..u64::MAX as f64).contains(&value)).then_some(value as u64)
}

/// `value` times `unit`, or what makes that no cost.
pub fn cost(value: f64, unit: f64) -> Result<f64, &'static str> {
    match value * unit {
        cost if !cost.is_finite() => Err("is not finite"),
        cost if cost < 0.0 => Err("is negative"),
        cost => Ok(cost.abs()),
    }
}

/// A time in a JSON file. It is checked while parsing, so that an error has a line.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Time(pub f64);

impl TryFrom<f64> for Time {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        // It must stay finite in nanoseconds, even if its unit is the largest.
        match cost(value, NANOS_PER_SECOND) {
            Ok(_) => Ok(Self(value)),
            Err(fault) => Err(format!("the time `{value:?}` {fault}")),
        }
    }
}

/// The length of a time unit in nanoseconds.
pub fn unit_nanos(unit: &str) -> Option<f64> {
    Some(match unit.to_lowercase().as_str() {
        "ps" | "picoseconds" => 1e-3,
        "ns" | "nsec" | "nanos" | "nanosecond" | "nanoseconds" => 1.0,
        "us" | "µs" | "μs" | "usec" | "micros" | "microsecond" | "microseconds" => 1e3,
        "ms" | "msec" | "millis" | "millisecond" | "milliseconds" => 1e6,
        "s" | "sec" | "secs" | "second" | "seconds" => NANOS_PER_SECOND,
        "mins" | "minute" | "minutes" => 60.0 * NANOS_PER_SECOND,
        _ => return None,
    })
}

/// Splits `1.5 ms` into `1.5` and the unit's length in nanoseconds.
pub fn split_unit(text: &str) -> (&str, Option<f64>) {
    let number = text.trim_end_matches(char::is_alphabetic);
    if number.len() == text.len() || number.is_empty() {
        return (text, None);
    }
    unit_nanos(&text[number.len()..]).map_or((text, None), |unit| (number.trim_end(), Some(unit)))
}

fn parse(text: &str, decimal_mark: char) -> Option<f64> {
    if (decimal_mark == '.' || !text.contains('.'))
        && let Ok(value) = text.parse()
    {
        return Some(value);
    }
    let (sign, text) = match text.strip_prefix(['-', '−']) {
        Some(magnitude) => (-1.0, magnitude),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    let (integer, fraction) = text.split_once(decimal_mark).unwrap_or((text, ""));
    if !is_integer(integer) {
        return None;
    }
    let mut plain = String::with_capacity(text.len() + 1);
    plain.extend(integer.chars().filter(char::is_ascii_digit));
    plain.push('.');
    plain.push_str(fraction);
    Some(sign * plain.parse::<f64>().ok()?)
}

/// Whether `text` is digits, which one kind of mark may group in threes.
fn is_integer(text: &str) -> bool {
    let Some((first, mark)) = text.char_indices().find(|(_, c)| !c.is_ascii_digit()) else {
        return true;
    };
    let mut rest = text[first..].chars().enumerate();
    (1..=3).contains(&first)
        && !text.starts_with('0')
        && GROUP_MARKS.contains(&mark)
        && text[first..].chars().count().is_multiple_of(4)
        && rest.all(|(place, c)| if place % 4 == 0 { c == mark } else { c.is_ascii_digit() })
}
