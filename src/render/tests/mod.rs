//! Every format, on synthetic reports.

mod formats;
mod hostile;
mod sample;
mod terminal;

use anstream::adapter::strip_str;

use super::{Format, Options, render};
use crate::report::Report;

const STRICT: Options = Options { plot: false, strict: true, verbose: false, auto_fit: false };
const VERBOSE: Options = Options { plot: false, strict: false, verbose: true, auto_fit: false };
const PLOT: Options = Options { plot: true, strict: false, verbose: false, auto_fit: false };

fn plain(styled: &str) -> String {
    strip_str(styled).collect()
}

fn shown(report: &Report, format: Format) -> String {
    plain(&render(report, format, Options::default()))
}

/// Checks that `text` holds each of `parts`, in their order.
#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        match rest.split_once(part) {
            Some((_, after)) => rest = after,
            None => panic!("`{part}` is missing or out of order in:\n{text}"),
        }
    }
}
