//! A declared ladder as `hunt` uses it: the hunted value takes the place of `setup`.

use std::sync::Arc;

use proc_macro2::{TokenStream, TokenTree};

use super::{Code, Ladder, ScheduleChoice, Workload};
use crate::model::{Model, Role};
use crate::report::InputKind;
use crate::support::error::{Error, Result};

impl Ladder {
    /// Whether it has an input of its own, and so can be run.
    pub fn has_input(&self) -> bool {
        let Workload { setup, setup_each, .. } = &*self.workload;
        self.hunt.is_none()
            || setup.is_some()
            || setup_each.as_ref().is_some_and(|c| !reads_input(c))
    }

    /// What a hunt holds it to. Few parsers need more than a sort does.
    pub fn bound(&self) -> Model {
        self.complexity.clone().unwrap_or_else(|| Model::parse("n log n").expect("a valid model"))
    }

    pub fn hunted(&self, kind: InputKind) -> Result<Self> {
        let declared = &*self.workload;
        if self.roles != [Role::Climbs] {
            return Err(Error::new("only a ladder with one size can be hunted")
                .at(&declared.run.span, "")
                .help("declare another, with no `params` and no `kind`"));
        }
        // One that made the input from n alone now has only to hand over an owned copy.
        let is_chained = self.hunt.is_some() || declared.setup.is_some();
        let converts =
            declared.setup_each.as_ref().is_some_and(|each| is_chained && reads_input(each));
        let setup_each = declared.setup_each.clone().map(|each| match converts {
            true => each,
            false => Code { text: "input.clone()".to_owned(), ..each },
        });
        if !converts && !reads_input(&declared.run) {
            return Err(Error::new("this does not use the hunted value")
                .at(&declared.run.span, "")
                .help("pass it `input`, as in `parse(input)`"));
        }
        // An arbitrary input owes nothing to `check`, and may not reach the declared sizes.
        let workload = Workload {
            setup: None,
            setup_each,
            check: None,
            hunted: Some(kind),
            ..declared.clone()
        };
        let mut hunted = Self { workload: Arc::new(workload), known: None, ..self.clone() };
        if !(converts && self.has_each_cases) {
            (hunted.name, hunted.suffix) = (self.declared_name().to_owned(), String::new());
        }
        if matches!(hunted.settings.schedule, ScheduleChoice::List(_)) {
            (hunted.settings.schedule, hunted.settings.full) = (ScheduleChoice::Auto, false);
        }
        Ok(hunted)
    }
}

/// A bare path is called with `input`.
fn reads_input(code: &Code) -> bool {
    fn names_it(tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(name) => name == "input",
            TokenTree::Group(group) => names_it(group.stream()),
            TokenTree::Literal(literal) => literal.to_string().contains("{input"),
            TokenTree::Punct(_) => false,
        })
    }
    code.bare_path().is_some() || code.text.parse().map_or(true, names_it)
}
