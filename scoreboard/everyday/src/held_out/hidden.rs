//! Growth that hides behind heavy work or dynamic calls.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::inputs::{mix, stretch};

/// A repayment table of 120 months, whose cost is the same for every loan.
fn statement(loan: u32) -> String {
    let mut balance = f64::from(loan) + 1_000.0;
    let mut text = String::new();
    for month in 1..=120 {
        balance *= 0.987;
        writeln!(text, "{month:>3} {balance:>12.2}").expect("a string takes any write");
    }
    text
}

/// Lists where each statement starts in a print job. Rendering is heavy but constant, while each
/// offset is the sum of all the earlier lengths: quadratic.
pub fn statement_offsets(loans: &[u32]) -> Vec<(usize, usize)> {
    let mut spans: Vec<(usize, usize)> = Vec::new();
    for &loan in loans {
        let start = spans.iter().map(|span| span.1).sum(); // guilty: statement_offsets
        spans.push((start, statement(loan).len()));
    }
    spans
}

/// Lists where each statement starts in a print job. Rendering is heavy but constant, and each
/// offset follows from the last: linear.
pub fn statement_spans(loans: &[u32]) -> Vec<(usize, usize)> {
    let mut spans: Vec<(usize, usize)> = Vec::new();
    for &loan in loans {
        let start = spans.last().map_or(0, |(start, len)| start + len);
        spans.push((start, statement(loan).len()));
    }
    spans
}

/// `n` blocks, by nonce. Mining each takes a long but constant time.
pub fn mined_blocks(n: usize) -> Vec<u64> {
    (0..n as u64).map(|height| stretch(!height, 45_000)).collect()
}

/// Builds an explorer's page for each block. Every 40th page shows a difficulty that is computed
/// afresh from all the blocks before it: quadratic.
pub fn block_pages(blocks: &[u64]) -> Vec<BTreeMap<&'static str, String>> {
    let mut pages = Vec::new();
    for (height, nonce) in blocks.iter().enumerate() {
        let mut page = BTreeMap::from([("nonce", format!("{nonce:#x}"))]);
        if height % 40 == 0 {
            let earlier = &blocks[..height];
            let level = earlier.iter().fold(0, |d, b| mix(d ^ b)); // guilty: block_pages
            page.insert("difficulty", level.to_string());
        }
        pages.push(page);
    }
    pages
}

/// A compiled spreadsheet formula, as a function of one cell.
pub type Formula = Box<dyn Fn(u64) -> u64>;

/// Compiles a balanced tree of `n` terms, and joins each pair of halves with `join`.
fn compile(first: usize, n: usize, join: fn(Formula, Formula) -> Formula) -> Formula {
    if n <= 1 {
        return Box::new(move |cell| mix(cell ^ first as u64));
    }
    join(compile(first, n / 2, join), compile(first + n / 2, n - n / 2, join))
}

/// The spread of `n` terms. A node evaluates both halves to compare them, and both again to
/// subtract them, so T(n) = 4 T(n / 2): quadratic.
pub fn spread_formula(n: usize) -> Formula {
    compile(0, n, |a, b| {
        Box::new(move |cell| {
            let falling = a(cell) > b(cell); // guilty: spread_formula
            let (high, low) = if falling { (&a, &b) } else { (&b, &a) };
            high(cell) - low(cell) // guilty: spread_formula
        })
    })
}

/// The midpoint of `n` terms. A node evaluates each half once, so T(n) = 2 T(n / 2): linear.
pub fn midpoint_formula(n: usize) -> Formula {
    compile(0, n, |a, b| Box::new(move |cell| a(cell).midpoint(b(cell))))
}
