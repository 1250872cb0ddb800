//! A file that the user named, as text, and errors that name it.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::support::error::{Error, Result};
use crate::support::text;

/// The path that stands for standard input.
pub const STDIN: &str = "-";

/// Room for ten million rows or ten thousand ladders. It stops a wrong path or an endless pipe
/// from filling memory.
const MAX_BYTES: u64 = 256 << 20;

/// Enough of a value to recognise it.
const QUOTED_CHARS: usize = 60;

pub struct Input {
    pub path: PathBuf,
    pub text: String,
}

impl Input {
    pub fn read(path: &Path) -> Result<Self> {
        let piped = path == Path::new(STDIN);
        let path = if piped { Path::new("stdin") } else { path };
        let mut input = Self { path: path.to_owned(), text: String::new() };
        let bytes = if piped { within_limit(io::stdin(), 0) } else { file_within_limit(path) };
        let Some(bytes) = bytes.map_err(|cause| input.error(cause))? else {
            let cause = format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20);
            return Err(input.error(cause).help("split it into smaller files"));
        };
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        input.text = text.into_owned();
        if malformed {
            let offset = input.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            return Err(input
                .error_at(offset, "this is not UTF-8 text")
                .help("save the file as plain text in UTF-8"));
        }
        Ok(input)
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::file("read", &self.path, text::printable(&cause.to_string()))
    }

    /// An error on the line that holds the byte at `offset`.
    pub fn error_at(&self, offset: usize, cause: impl Display) -> Error {
        let line_break = if self.text.contains('\n') { '\n' } else { '\r' };
        let line = self.text[..offset].matches(line_break).count() + 1;
        self.error(format!("line {line}: {cause}"))
    }

    /// The text as JSON. An error names the line and the column.
    pub fn json<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        serde_json::from_str(&self.text).map_err(|error| {
            let place = format!("line {} column {}", error.line(), error.column());
            let message = error.to_string();
            let cause = message.trim_end_matches(&format!(" at {place}"));
            let cause = if error.is_eof() { "the file is cut short" } else { cause };
            self.error(format!("line {}, column {}: {cause}", error.line(), error.column()))
        })
    }
}

/// The start of `value`, in backticks.
pub fn quoted(value: &str) -> String {
    match value.char_indices().nth(QUOTED_CHARS) {
        Some((end, _)) => format!("`{}…`", &value[..end]),
        None => format!("`{value}`"),
    }
}

/// "`a`, `b`, `c` and 2 more".
pub fn listed(values: &[impl AsRef<str>]) -> String {
    let shown: Vec<_> = values.iter().take(3).map(|value| quoted(value.as_ref())).collect();
    match values.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

fn file_within_limit(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    within_limit(&file, file.metadata()?.len())
}

/// All of `source`, or `None` if it is too long. Pipes and devices have a `known_length` of 0.
fn within_limit(source: impl Read, known_length: u64) -> io::Result<Option<Vec<u8>>> {
    if known_length > MAX_BYTES {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(known_length as usize);
    let length = source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    Ok((length as u64 <= MAX_BYTES).then_some(bytes))
}
