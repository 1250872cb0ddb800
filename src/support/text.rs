//! Numbers and users' text, made fit to show.

/// `text` on one line, with control characters written as escapes so that no terminal or log
/// reader acts on them.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Like [`printable`], but line breaks stay.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// The known word that `typed` is most likely a misspelling of.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let most_edits = (typed.chars().count() / 3).max(1);
    known
        .into_iter()
        .map(|word| (strsim::damerau_levenshtein(&typed, &word.to_lowercase()), word))
        .filter(|&(edits, _)| edits <= most_edits)
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, word)| word)
}

/// Three significant figures; scientific notation for the very large and the very small.
pub fn figure(value: f64) -> String {
    let size = value.abs();
    if size == 0.0 {
        "0".to_owned()
    } else if !(1e-3..1e6).contains(&size) {
        format!("{value:.2e}")
    } else {
        let decimals = (2.0 - size.log10().floor()).max(0.0) as usize;
        format!("{value:.decimals$}")
    }
}

/// `1,234,567`.
pub fn count(value: u64) -> String {
    let digits = value.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// `12.3 µs`.
pub fn nanos(value: f64) -> String {
    let (scaled, unit) = in_units(value, 1000.0, &["ns", "µs", "ms", "s"]);
    format!("{} {unit}", figure(scaled))
}

/// `1.50 MiB`.
pub fn bytes(value: u64) -> String {
    match in_units(value as f64, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB"]) {
        (_, "B") => format!("{value} B"),
        (scaled, unit) => format!("{} {unit}", figure(scaled)),
    }
}

/// `97%`, or `0.4%` below ten.
pub fn percent(share: f64) -> String {
    let decimals = usize::from(share.abs() < 0.0995);
    format!("{:.decimals$}%", share * 100.0)
}

fn in_units(mut value: f64, ratio: f64, units: &[&'static str]) -> (f64, &'static str) {
    let mut index = 0;
    while value >= ratio && index + 1 < units.len() {
        value /= ratio;
        index += 1;
    }
    (value, units[index])
}

/// As many digits of a commit's hash as git itself shows.
pub fn short_hash(commit: &str) -> String {
    commit.chars().take(7).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_naturally() {
        assert_eq!(count(1_234_567), "1,234,567");
        assert_eq!(count(999), "999");
        assert_eq!(nanos(8120.5), "8.12 µs");
        assert_eq!(nanos(7.2e12), "7200 s");
        assert_eq!(bytes(1023), "1023 B");
        assert_eq!(bytes(3 << 19), "1.50 MiB");
        assert_eq!(figure(0.000_012_34), "1.23e-5");
        assert_eq!(percent(0.97), "97%");
        assert_eq!(percent(0.004), "0.4%");
    }

    #[test]
    fn control_characters_become_text() {
        assert_eq!(printable("a\n\x1b[31mé"), "a\\n\\u{1b}[31mé");
    }

    #[test]
    fn only_near_misses_are_suggested() {
        let keys = ["complexity", "setup-each", "run"];
        assert_eq!(closest("complexty", keys), Some("complexity"));
        assert_eq!(closest("Setup_Each", keys), Some("setup-each"));
        assert_eq!(closest("colour", keys), None);
    }
}
