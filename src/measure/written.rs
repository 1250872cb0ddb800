//! Numbers that are written near some code. A limit such as `i.saturating_sub(10_000)` or
//! `len.min(WINDOW)` compiles to no comparison, so this is the only sign of it.

use std::collections::HashSet;

use proc_macro2::{TokenStream, TokenTree};

/// A function's bounds are seldom further than this many lines from its loop.
const NEAR_LINES: usize = 25;

/// In tokens: `WINDOW: usize = 1 << 14` has eight.
const LONGEST_VALUE: usize = 8;

/// The whole numbers near `line` of `source`, and those that the file gives to any constant, field
/// or variable that is named there. `1 << 14` and `8 * 1024` count as one number.
pub fn numbers(source: &str, line: usize) -> Vec<u64> {
    let mut tokens = Vec::new();
    flatten(source.parse().unwrap_or_default(), &mut tokens);
    let is_near = |(at, _): &&(usize, String)| at.abs_diff(line) <= NEAR_LINES;
    let near: Vec<_> = tokens.iter().filter(is_near).map(|(_, text)| text.as_str()).collect();
    let names: HashSet<_> = near.iter().copied().collect();
    let all: Vec<_> = tokens.iter().map(|(_, text)| text.as_str()).collect();
    let values = (0..all.len()).filter_map(|at| match all[at..] {
        [name, ":" | "=", ..] if names.contains(name) => {
            all[at..].split(|t| [",", ";"].contains(t)).next()
        }
        _ => None,
    });
    let values = values.map(|value| &value[..value.len().min(LONGEST_VALUE)]);
    values.chain([&near[..]]).flat_map(evaluate).collect()
}

fn flatten(stream: TokenStream, into: &mut Vec<(usize, String)>) {
    for token in stream {
        match token {
            TokenTree::Group(group) => flatten(group.stream(), into),
            other => into.push((other.span().start().line, other.to_string())),
        }
    }
}

fn evaluate<'a>(tokens: &'a [&str]) -> impl Iterator<Item = u64> + 'a {
    let number = |text: &str| syn::parse_str::<syn::LitInt>(text).ok()?.base10_parse::<u64>().ok();
    (0..tokens.len()).filter_map(move |at| match tokens[at..] {
        [a, "<", "<", b, ..] => number(a)?.checked_shl(number(b)?.try_into().ok()?),
        [a, "*", b, ..] => number(a)?.checked_mul(number(b).unwrap_or(1)),
        _ => number(tokens[at]),
    })
}

#[cfg(test)]
#[test]
fn numbers_are_taken_from_nearby_lines_and_from_what_is_named_there() {
    let far = "\n".repeat(40);
    let source = format!(
        "const USED: usize = 8 * 1024;\nconst OTHER: u32 = 77;\nC {{ a: 77, field: 3000 }};{far}f(USED, c.field, 10_000u32, 1 << 12) // 5"
    );
    let mut found = numbers(&source, 43);
    found.retain(|&number| number > 1024 || number == 77 || number == 5);
    assert_eq!(found, [8192, 3000, 10_000, 4096]);
}
