//! Errors for people: a cause, a place where there is one, and a remedy, laid out as rustc would.

use std::fmt::{self, Display};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::support::text;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A text file that errors can point into.
#[derive(Debug)]
pub struct SourceFile {
    /// The path as it is shown to the user.
    pub name: String,
    pub text: String,
}

/// A range of bytes in a file.
#[derive(Debug, Clone)]
pub struct Span {
    pub file: Arc<SourceFile>,
    pub bytes: Range<usize>,
}

impl Span {
    /// The line on which the span starts, counted from 1.
    pub fn line(&self) -> u32 {
        let before = &self.file.text.as_bytes()[..self.bytes.start];
        before.iter().filter(|&&byte| byte == b'\n').count() as u32 + 1
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.bytes.clone()]
    }
}

/// A usage, manifest, build or file error. Each ends the command with exit code 2.
#[derive(Debug, Clone)]
pub struct Error {
    message: String,
    code: String,
    layout: Layout,
    /// The first is the primary place.
    places: Vec<(Span, String)>,
    footers: Vec<(Level<'static>, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Layout {
    Rustc,
    Verbatim,
    Silent,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            code: String::new(),
            layout: Layout::Rustc,
            places: Vec::new(),
            footers: Vec::new(),
        }
    }

    /// "cannot `action` `path`: `cause`".
    pub fn file(action: &str, path: &Path, cause: impl Display) -> Self {
        Self::new(format!("cannot {action} `{}`: {cause}", path.display()))
    }

    /// What Cargo printed, which is already laid out as an error.
    pub fn from_cargo(output: &str) -> Self {
        Self { layout: Layout::Verbatim, ..Self::new(output.trim_end()) }
    }

    /// Several errors, one below the other.
    pub fn all(errors: impl IntoIterator<Item = Self>) -> Self {
        let mut texts: Vec<_> = errors.into_iter().map(|error| error.to_string()).collect();
        texts.dedup();
        Self::from_cargo(&texts.join("\n\n"))
    }

    /// Nobody reads the output any more, so there is nothing to say either.
    pub fn closed_pipe() -> Self {
        Self { layout: Layout::Silent, ..Self::new("the output was closed") }
    }

    pub fn is_closed_pipe(&self) -> bool {
        self.layout == Layout::Silent
    }

    pub fn interrupted() -> Self {
        Self::new("interrupted")
    }

    /// rustc's code for the error, such as `E0308`.
    pub fn code(self, code: &str) -> Self {
        Self { code: code.to_owned(), ..self }
    }

    pub fn at(mut self, span: &Span, label: impl Into<String>) -> Self {
        self.places.push((span.clone(), label.into()));
        self
    }

    pub fn help(mut self, remedy: impl Into<String>) -> Self {
        self.footers.push((Level::HELP, remedy.into()));
        self
    }

    pub fn note(mut self, fact: impl Into<String>) -> Self {
        self.footers.push((Level::NOTE, fact.into()));
        self
    }

    /// Adds "did you mean" if one of `known` is close to `typed`.
    pub fn suggest<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match text::closest(typed, known) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// The error with colours, for a stream that strips them when they are not wanted.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        if self.layout == Layout::Verbatim {
            return text::printable_lines(&self.message);
        }
        let title = Level::ERROR.primary_title(&self.message);
        let mut group =
            Group::with_title(if self.code.is_empty() { title } else { title.id(&self.code) });
        for places in self.places.chunk_by(|a, b| Arc::ptr_eq(&a.0.file, &b.0.file)) {
            let file = &places[0].0.file;
            let marks = places.iter().enumerate().map(|(i, (span, label))| {
                let kind = if i == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
                kind.span(span.bytes.clone()).label((!label.is_empty()).then_some(label))
            });
            group = group.element(Snippet::source(&file.text).path(&file.name).annotations(marks));
        }
        for (level, footer) in &self.footers {
            group = group.element(level.clone().message(text::printable_lines(footer)));
        }
        renderer.render(&[group])
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Error {}
