//! What is going on, on stderr. The spinner appears only on a terminal.

use std::io::Write;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use owo_colors::OwoColorize;

use crate::support::error::Error;
use crate::support::{inert, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verbosity {
    Quiet,
    Normal,
    Verbose,
}

pub struct Progress {
    spinner: ProgressBar,
    verbosity: Verbosity,
}

impl Progress {
    pub fn new(verbosity: Verbosity) -> Self {
        let spinner = if verbosity == Verbosity::Quiet {
            ProgressBar::hidden()
        } else {
            ProgressBar::new_spinner()
        };
        if let Ok(style) = ProgressStyle::with_template("{spinner} {prefix}{wide_msg}") {
            spinner.set_style(style);
        }
        Self { spinner, verbosity }
    }

    pub fn is_verbose(&self) -> bool {
        self.verbosity == Verbosity::Verbose
    }

    /// Shows what is being done now, until something else is.
    pub fn show(&self, activity: &str) {
        if !self.spinner.is_hidden() {
            self.spinner.set_message(text::printable(activity));
            self.spinner.enable_steady_tick(Duration::from_millis(100));
        }
    }

    pub fn count(&self, done: usize, total: usize) {
        self.spinner.set_prefix(format!("[{}/{total}] ", done + 1));
    }

    pub fn cargo_said(&self, line: &str) {
        if self.is_verbose() {
            self.print(&text::printable(line));
        } else if line.starts_with("  ") && line.trim_start().starts_with(char::is_uppercase) {
            self.show(line.trim_start());
        }
    }

    pub fn say(&self, note: &str) {
        if self.verbosity != Verbosity::Quiet {
            self.print(&format!("{}: {}", "note".cyan().bold(), text::printable(note)));
        }
    }

    /// A line that stays, as Cargo's "Compiling" does.
    pub fn status(&self, word: &str, rest: &str) {
        if self.verbosity != Verbosity::Quiet {
            self.print(&format!("{:>8} {}", word.bold(), text::printable(rest)));
        }
    }

    pub fn error(&self, error: &Error) {
        self.print(&error.styled());
    }

    /// If stderr is closed there is nobody to tell.
    pub fn print(&self, text: &str) {
        self.aside(|| _ = write!(anstream::stderr(), "{}", inert::styled_lines(text)));
    }

    /// Runs `write` with the spinner out of the way.
    pub fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        self.spinner.suspend(write)
    }

    pub fn finish(&self) {
        self.spinner.finish_and_clear();
    }
}
