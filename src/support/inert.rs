//! Keeps text from acting on whatever reads it: a terminal, an XML parser or the GitHub runner.
//!
//! Any format may go to stdout, where the runner obeys a line that starts with `::` and a `##[`
//! anywhere in a line.

use std::fmt::Write;

use anstream::adapter::strip_str;
use serde::Serialize;

const COMMAND_AT_START: &str = "::";
const COMMAND_ANYWHERE: &str = "##[";

/// Control characters, those that break lines or reorder text, and those that XML forbids.
fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

fn escape_active(text: &str, shown: &mut String) {
    let mut done = 0;
    for (at, active) in text.match_indices(is_active) {
        shown.push_str(&text[done..at]);
        shown.extend(active.escape_default());
        done = at + active.len();
    }
    shown.push_str(&text[done..]);
}

/// `text` on one line, with visible escapes for whatever could act in the middle of a line.
pub fn line(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    escape_active(text, &mut shown);
    if shown.contains(COMMAND_ANYWHERE) { shown.replace(COMMAND_ANYWHERE, r"##\[") } else { shown }
}

/// Like [`line`], but line breaks stay, and tabs become spaces.
pub fn lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|text| line(&text.replace('\t', "    ")))
}

/// Whether the runner would obey this line once its ANSI styles are stripped.
fn starts_command(styled: &str) -> bool {
    let visible = strip_str(styled).flat_map(str::chars).skip_while(|c| c.is_whitespace());
    styled.contains(':') && visible.take(COMMAND_AT_START.len()).eq(COMMAND_AT_START.chars())
}

/// Appends a finished line, which may hold styles, with a backslash before a leading `::`.
pub fn push_line(page: &mut String, styled: &str) {
    match styled.split_once(':') {
        Some((before, after)) if starts_command(styled) => page.extend([before, r"\:", after]),
        _ => page.push_str(styled),
    }
    page.push('\n');
}

/// Finished lines, which may hold styles, with no runner command left in them.
pub fn styled_lines(text: &str) -> String {
    let mut shown = String::new();
    for line in text.replace(COMMAND_ANYWHERE, r"##\[").lines() {
        // A command needs a second `::`, which rustc's `::: file:line` does not have.
        match line.matches(COMMAND_AT_START).count() {
            0 | 1 => shown.extend([line, "\n"]),
            _ => push_line(&mut shown, line),
        }
    }
    shown
}

/// A finished HTML or XML document, with character references in place of runner commands.
pub fn markup(document: &str) -> String {
    let mut shown = String::with_capacity(document.len() + 1);
    for line in document.replace(COMMAND_ANYWHERE, "##&#91;").lines() {
        if line.trim_start().starts_with(COMMAND_AT_START) {
            escape_active(&line.replacen(':', "&#58;", 1), &mut shown);
        } else {
            escape_active(line, &mut shown);
        }
        shown.push('\n');
    }
    shown
}

/// Pretty JSON that parses back to exactly `value`, with `\u` escapes for whatever could act.
pub fn json(value: &impl Serialize) -> String {
    let document = serde_json::to_string_pretty(value).expect("a report's keys are all strings");
    let mut shown = String::with_capacity(document.len() + 1);
    for c in document.replace(COMMAND_ANYWHERE, r"##\u005b").chars() {
        if is_active(c) && c != '\n' {
            let _ = write!(shown, r"\u{:04x}", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown + "\n"
}

/// Lines of TOML that are safe to print and still mean the same when pasted. A visible escape
/// would change a value such as `'"##[".repeat(n)'`, so its string is quoted afresh: JSON's
/// strings are valid in TOML.
pub fn toml_lines(text: &str) -> impl Iterator<Item = String> {
    let requoted = |text: &str| {
        let (key, value) = text.split_once('=')?;
        let value: toml::Value = value.trim().parse().ok()?;
        Some(format!("{}= {}", line(key), json(&value.as_str()?).trim_end()))
    };
    text.lines().map(move |text| match line(text) {
        shown if shown == text => shown,
        shown => requoted(text).unwrap_or(shown),
    })
}
