//! Which frames of a stack someone would want to change, or even to read.

use super::Inquiry;
use crate::harness::symbols::Place;

/// They only hand work from one thread or task to another.
const SCHEDULERS: [&str; 3] = ["rayon", "rayon-core", "tokio"];

/// Their functions do what the grammar that calls them says.
const COMBINATORS: [&str; 4] = ["nom", "winnow", "combine", "chumsky"];

/// What a container does on request. The fault is in asking so often.
const SERVICES: [&str; 7] =
    ["next", "next_back", "next_impl", "fold", "try_fold", "clone", "clone_from"];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Hidden,
    /// Shown as a caller, but never as the guilty line.
    Plumbing,
    Named,
}

impl Role {
    pub fn of(place: &Place, inquiry: &Inquiry) -> Self {
        let Inquiry { ladder, built, locator, .. } = *inquiry;
        // `#[global_allocator]` makes functions with such names, on its own line.
        if !locator.is_shown(place, built) || place.function.starts_with("__rust_") {
            return Self::Hidden;
        }
        let frame = locator.frame(place, ladder, built);
        let is_foreign = frame.package != ladder.package;
        let is_derived =
            frame.source.is_some_and(|line| line.trim_start().starts_with("#[derive("));
        match &*frame.package {
            package if is_foreign && SCHEDULERS.contains(&package) => Self::Hidden,
            package if is_foreign && COMBINATORS.contains(&package) => Self::Plumbing,
            _ if is_derived || !locator.is_own(place) && SERVICES.contains(&&*place.function) => {
                Self::Plumbing
            }
            _ => Self::Named,
        }
    }
}
