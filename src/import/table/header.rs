//! What a column's heading says about it.

use crate::import::number;

/// Of two columns that are named like a size, the one with the earlier word is the size.
const SIZE: &str = "n size sizes param parameter length len elements items input x";
const COST: &str = "time times t cost costs duration elapsed runtime latency steps cycles \
                    instructions comparisons";
/// These make a cost only without a word for a size: `heap size` and `max length` are sizes.
const LIKELY_COST: &str = "memory heap mean median avg average min max";
/// These make a name only alone or as a count: `method A` heads one method's costs.
const NAME: &str = "name series label algorithm algo benchmark bench function impl implementation \
                    method case group variant version command threads workers";
const COUNT_OF: &str = "n num number of";
/// Measures of spread and rates, which are no cost whatever else the heading says.
const DERIVED: &str = "stddev stdev sd stderr deviation variance error err throughput speedup";
const BOOKKEEPING: &str = "id index row trial run runs rep reps repeat repeats repetition sample \
                           samples iter iters iteration iterations seed note notes comment \
                           comments remark remarks date timestamp";
const UNIT: &str = "unit units";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Meaning {
    /// With its rank: the lowest is the likeliest size. Other words, as in `O(n)`, rank it last.
    Size(usize),
    Cost,
    Name,
    /// The time unit of each row's costs.
    Unit,
    Derived,
    /// Says which trial a row is, unless the table has no other size or cost.
    Bookkeeping,
    Unknown,
}

pub fn meaning(heading: &str) -> Meaning {
    let words = words(heading);
    let rank = |list: &str| list.split(' ').position(|known| words.iter().any(|w| w == known));
    let any = |list| rank(list).is_some();
    let only = |lists: &[&str]| {
        words.iter().all(|word| lists.iter().flat_map(|list| list.split(' ')).any(|w| w == word))
    };
    // `time std` is a deviation, and `std sort` is not.
    let is_deviation = words.last().is_some_and(|word| word == "std" || word == "dev");
    match rank(SIZE) {
        _ if only(&[BOOKKEEPING]) => Meaning::Bookkeeping,
        _ if any(DERIVED) || is_deviation || is_rate(&words) => Meaning::Derived,
        _ if any(COST) && !any(UNIT) || unit_nanos(heading).is_some() => Meaning::Cost,
        _ if any(UNIT) && only(&[UNIT, COST]) => Meaning::Unit,
        _ if any(NAME) && only(&[NAME, COUNT_OF]) => Meaning::Name,
        Some(rank) if only(&[SIZE]) => Meaning::Size(rank),
        Some(_) => Meaning::Size(usize::MAX),
        None if any(LIKELY_COST) => Meaning::Cost,
        None => Meaning::Unknown,
    }
}

/// Whether `heading` is one word for a size and nothing more, which `n/a` and `NaN` are not.
pub fn is_only_size(heading: &str) -> bool {
    SIZE.split(' ').any(|word| word.eq_ignore_ascii_case(heading))
}

/// The time unit in `time (ms)`, `time_ms`, `timeMs`, `ms/op` or `seconds`, in nanoseconds.
pub fn unit_nanos(heading: &str) -> Option<f64> {
    words(heading).iter().rev().find_map(|word| number::unit_nanos(word))
}

/// `MB/s` and `items per second` are rates; `time / s` is a time.
fn is_rate(words: &[String]) -> bool {
    words.windows(3).any(|three| {
        let is_time = matches!(three[0].as_str(), "t" | "time");
        !is_time && three[1] == "per" && number::unit_nanos(&three[2]).is_some()
    })
}

fn words(heading: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in heading.chars() {
        if previous.is_ascii_lowercase() && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        match c {
            '/' => spaced.push_str(" per "),
            // The `s` of "Prim's" is no unit.
            '\'' | '’' => {}
            _ if c.is_alphanumeric() => spaced.extend(c.to_lowercase()),
            _ => spaced.push(' '),
        }
        previous = c;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
