//! From a [`Report`] to text, in every output format.
//!
//! `content` and `plot` decide what is said and drawn, once for all formats. Each format only lays
//! that out, and passes it through `inert` so that no string in a report can act as anything but
//! text.

mod bencher;
mod content;
pub mod github;
mod html;
pub mod human;
mod junit;
mod markdown;
mod plot;
#[cfg(test)]
mod tests;

use crate::report::Report;
use crate::support::inert;

// A doc comment on a variant would make clap spread all of `--help` over thrice the lines.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Markdown,
    Junit,
    Html,
    Bencher,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Draw log-log curves in the human report.
    pub plot: bool,
    /// An inconclusive ladder counts as a problem.
    pub strict: bool,
    /// Show every ladder and every baseline change in full.
    pub verbose: bool,
    /// The ranking of models was asked for, so it is shown even for one ladder among several.
    pub auto_fit: bool,
}

/// The whole report, ending in a line break. The human format always holds ANSI styles: print it
/// through a stream that strips them where they are not wanted.
pub fn render(report: &Report, format: Format, options: Options) -> String {
    match format {
        Format::Human => human::report(report, options),
        Format::Json => inert::json(report),
        Format::Markdown => markdown::report(report, options),
        Format::Junit => junit::report(report, options),
        Format::Html => html::report(report, options),
        Format::Bencher => bencher::report(report),
    }
}
