//! rustc's errors in a ladder's expressions, shown against their lines in Cargo.toml.

use std::path::Path;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};

use super::generate::{Key, LadderFile};
use crate::manifest::Workload;
use crate::support::error::Error;

/// The error's own spans, then those of its notes, each followed by the macro calls it came from.
fn spans(error: &Diagnostic) -> impl Iterator<Item = &DiagnosticSpan> {
    let notes = error.children.iter().filter(|child| child.level == DiagnosticLevel::Note);
    error.spans.iter().chain(notes.flat_map(|note| &note.spans)).flat_map(expansions)
}

fn expansions(span: &DiagnosticSpan) -> impl Iterator<Item = &DiagnosticSpan> {
    std::iter::successors(Some(span), |span| {
        span.expansion.as_ref().map(|expansion| &expansion.span)
    })
}

/// Generated files and copies have names that no other file has, however rustc spells the folder.
fn is_in(span: &DiagnosticSpan, file: &Path) -> bool {
    Path::new(&span.file_name).file_name() == file.file_name()
}

pub fn touches(error: &Diagnostic, file: &Path) -> bool {
    spans(error).any(|span| is_in(span, file))
}

/// Whether `file` is where the fault is, rather than a place that explains it.
pub fn lies_in(error: &Diagnostic, file: &Path) -> bool {
    error
        .spans
        .iter()
        .filter(|span| span.is_primary)
        .flat_map(expansions)
        .any(|span| is_in(span, file))
}

/// Makes the places in a rendered error relative to the workspace's `root`, as Cargo's are.
pub fn from_root(rendered: &str, root: &Path) -> String {
    let root = root.join("");
    ["--> ", "::: "].iter().fold(rendered.to_owned(), |text, arrow| {
        text.replace(&format!("{arrow}{}", root.display()), arrow)
    })
}

pub fn against_manifest(
    error: &Diagnostic,
    path: &Path,
    file: &LadderFile,
    workload: &Workload,
) -> Error {
    let trace = |span: &DiagnosticSpan| {
        let own = expansions(span).find(|span| is_in(span, path))?;
        file.trace(workload, own.byte_start as usize..own.byte_end as usize)
    };
    let mut own: Vec<_> = error.spans.iter().collect();
    own.sort_by_key(|span| !span.is_primary);
    let label = |span: &DiagnosticSpan| span.label.clone().unwrap_or_default();
    let mut places: Vec<_> =
        own.iter().filter_map(|span| Some((trace(span)?, label(span)))).collect();
    if own.first().and_then(|primary| trace(primary)).is_none() {
        // The fault shows in the code that calls a bare path, so the path is where to look.
        let near = spans(error).find_map(trace).unwrap_or((Key::Run, workload.run.span.clone()));
        places = vec![(near, own.first().map(|span| label(span)).unwrap_or_default())];
    }
    let key = places[0].0.0;
    let code = error.code.as_ref().map_or("", |code| code.code.as_str());
    let mut shown =
        places.iter().fold(Error::new(&error.message).code(code), |shown, ((_, span), label)| {
            shown.at(span, label)
        });
    for child in &error.children {
        let replacements =
            child.spans.iter().filter_map(|span| span.suggested_replacement.as_deref());
        let replacement = replacements.map(str::trim).find(|text| !text.is_empty());
        // Advice to edit the generated code around the expression cannot be followed.
        let is_about_ours = child
            .spans
            .iter()
            .any(|span| span.suggested_replacement.is_some() && trace(span).is_none());
        shown = match (child.level, replacement) {
            (DiagnosticLevel::Help, Some(text)) if text.starts_with("use ") => shown.help(format!(
                "write the whole path: `{}`",
                text["use ".len()..].trim_end_matches(';')
            )),
            _ if is_about_ours => shown,
            (DiagnosticLevel::Help, Some(text)) => {
                shown.help(format!("{}: `{text}`", child.message))
            }
            (DiagnosticLevel::Help, None) => shown.help(&child.message),
            _ if child.spans.is_empty() => shown.note(&child.message),
            _ => shown,
        };
    }
    remedy(error, code, key, workload).into_iter().fold(shown, Error::help)
}

/// What rustc cannot know: the remedy in terms of the declaration.
fn remedy(error: &Diagnostic, code: &str, key: Key, workload: &Workload) -> Option<&'static str> {
    let says = |words| error.rendered.as_ref().is_some_and(|text| text.contains(words));
    let is_shared = key == Key::Run && workload.setup.is_some() && workload.setup_each.is_none();
    let is_bare = key.of(workload).is_some_and(|code| code.bare_path().is_some());
    Some(match code {
        "E0425" if says("value `n`") && workload.variables.is_empty() => {
            "a fixed problem has no `n`: write the size as a number, or remove `kind = \"fixed\"`"
        }
        "E0425" if says("value `n`") => {
            "with `params`, only the variables named there are in scope"
        }
        "E0425" if says("value `input`") => {
            "`input` is the value of `setup` or `setup-each`: add one"
        }
        "E0425" | "E0433" | "E0603" | "E0616" | "E0624" => {
            "to reach private items, name their module with `module = \"crate\"`; for helpers, \
             name a file with `source`"
        }
        _ if is_shared
            && (matches!(code, "E0507" | "E0594" | "E0596")
                || says("mutab")
                || says("&mut ")
                || is_bare) =>
        {
            "`setup` gives a shared reference; to change or consume the input, make it with `setup-each`"
        }
        _ if is_bare => {
            "a bare path is called with `input`, or else with `n`; write out any other call"
        }
        _ => return None,
    })
}
