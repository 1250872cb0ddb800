//! The file that holds one ladder: an invocation of the runtime's `ladder!` around the user's
//! own words, which stand on lines of their own so that places can be traced back.

use std::ops::Range;

use super::runtime_files::CRATE_NAME;
use super::unit::Placement;
use crate::manifest::{Code, Workload};
use crate::model::DEFAULT_VARIABLE;
use crate::support::error::{Error, Result, Span};

/// A binary of the 2015 edition can import from its library only through an `extern crate` item,
/// so it gets one with this name.
pub const LIBRARY_ALIAS: &str = "cargo_ladder_library";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Setup,
    SetupEach,
    Run,
    Check,
}

impl Key {
    pub const ALL: [Self; 4] = [Self::Setup, Self::SetupEach, Self::Run, Self::Check];

    pub fn of(self, workload: &Workload) -> Option<&Code> {
        match self {
            Self::Setup => workload.setup.as_ref(),
            Self::SetupEach => workload.setup_each.as_ref(),
            Self::Run => Some(&workload.run),
            Self::Check => workload.check.as_ref(),
        }
    }
}

#[derive(Debug)]
pub struct LadderFile {
    pub text: String,
    /// Where each expression is in the text.
    pieces: Vec<(Key, Range<usize>)>,
}

impl LadderFile {
    pub fn new(id: u64, workload: &Workload, placement: &Placement) -> Result<Self> {
        let sizes: Vec<_> = workload.variables.iter().map(|(name, _)| name.as_str()).collect();
        let text = format!(
            "{CRATE_NAME}::ladder! {{ crate::CargoLadder<{id}>; scopes [{}]; sizes [{}]; names input result;\n",
            scopes(workload, placement),
            sizes.join(" "),
        );
        let mut file = Self { text, pieces: Vec::new() };
        let mut input = workload.hunted.map(|kind| {
            file.text +=
                &format!("setup [expr nothing _ ({CRATE_NAME}::hunted::{}())];\n", kind.word());
            "shared"
        });
        for (key, word, makes) in [
            (Key::Setup, "setup", "shared"),
            (Key::SetupEach, "setup_each", "owned"),
            (Key::Run, "run", ""),
        ] {
            if let Some(code) = key.of(workload) {
                file.text += &format!("{word} [{} ", form(key, code, input, &sizes)?);
                file.push(key, code)?;
                file.text += "];\n";
                input = Some(makes);
            }
        }
        file.text += "check ";
        match &workload.check {
            Some(check) => file.push(Key::Check, check)?,
            None => file.text += "(true)",
        }
        file.text += "; }\n";
        Ok(file)
    }

    /// Statements get the braces that they need. An expression gets none, since in edition 2024
    /// they would drop the temporaries that its value may borrow.
    fn push(&mut self, key: Key, code: &Code) -> Result<()> {
        if let Err(error) = code.text.parse::<proc_macro2::TokenStream>() {
            let at = error.span().byte_range().start;
            return Err(Error::new("this is not a Rust expression")
                .at(&code.span_of(at..at + 1), "unbalanced bracket or quote, or a stray character")
                .help(
                    "in TOML, code that holds double quotes is easiest to write in 'single quotes'",
                ));
        }
        let is_expression = syn::parse_str::<syn::Expr>(&code.text).is_ok();
        let (open, close) = if is_expression { ("(\n", "\n)") } else { ("({\n", "\n})") };
        self.text += open;
        self.pieces.push((key, self.text.len()..self.text.len() + code.text.len()));
        self.text += &code.text;
        self.text += close;
        Ok(())
    }

    /// The key and the place in the manifest that these bytes of the file came from.
    pub fn trace(&self, workload: &Workload, bytes: Range<usize>) -> Option<(Key, Span)> {
        // A span may take in the braces around statements, or lie on the closing one.
        const MARGIN: usize = 2;
        let within = |piece: &Range<usize>| {
            piece.start <= bytes.start + MARGIN && bytes.end <= piece.end + MARGIN
        };
        let (key, piece) = self.pieces.iter().find(|(_, piece)| within(piece))?;
        let inside = |at: usize| at.clamp(piece.start, piece.end) - piece.start;
        Some((*key, key.of(workload)?.span_of(inside(bytes.start)..inside(bytes.end))))
    }

    /// The place that a line and column, counted from 1, came from; `run` if from none.
    pub fn span_at(&self, workload: &Workload, line: u32, column: u32) -> Span {
        let before = self.text.split_inclusive('\n').take(line.saturating_sub(1) as usize);
        let at = before.map(str::len).sum::<usize>() + column.saturating_sub(1) as usize;
        self.trace(workload, at..at + 1).map_or_else(|| workload.run.span.clone(), |(_, span)| span)
    }
}

/// What is imported around the expressions; later entries shadow earlier ones.
fn scopes(workload: &Workload, placement: &Placement) -> String {
    let unit = placement.unit;
    let from_outside = unit.inside.is_none_or(|target| target.is_bin());
    let mut scopes = match unit.library().filter(|_| from_outside) {
        None => Vec::new(),
        Some(_) if unit.is_2015() => vec![format!("crate::{LIBRARY_ALIAS}::*")],
        Some(library) => {
            let name = library.name.replace('-', "_");
            vec![format!("::{name}::*"), format!("::{name}")]
        }
    };
    scopes.push("crate::*".to_owned());
    scopes.extend(workload.source.as_ref().map(|_| "super::*".to_owned()));
    scopes.push("self::*".to_owned());
    format!("[{}]", scopes.join("] ["))
}

/// How the runtime's `evaluate!` is to treat the code, given the kind of `input` at hand.
fn form(key: Key, code: &Code, input: Option<&str>, sizes: &[&str]) -> Result<String> {
    let text = code.text.trim();
    let is_variable = text == "input" || sizes.contains(&text);
    let is_closure = matches!(syn::parse_str(text), Ok(syn::Expr::Closure(_)));
    if key == Key::Run && (is_variable || is_closure) {
        return Err(Error::new("`run` does nothing")
            .at(
                &code.span,
                if is_closure { "this closure is never called" } else { "this is only a variable" },
            )
            .help("write the work itself, as in `run = \"my_function(n)\"`"));
    }
    let form = if !is_variable && code.bare_path().is_some() { "path" } else { "expr" };
    let size = sizes.iter().find(|&&size| size == DEFAULT_VARIABLE || sizes.len() == 1);
    match (input, size) {
        (Some(kind), _) => Ok(format!("{form} {kind} input")),
        (None, Some(size)) => Ok(format!("{form} size {size}")),
        (None, None) if form == "expr" || sizes.is_empty() => Ok(format!("{form} nothing _")),
        (None, None) => {
            Err(Error::new("a bare path is called with `n`, which `params` does not have")
                .at(&code.span, "")
                .help(format!("write the call out, as in `{text}({})`", sizes.join(", "))))
        }
    }
}
