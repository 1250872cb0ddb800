//! Which frames of a stack someone would want to change, or even to read.

use super::{Inquiry, Stack};
use crate::harness::symbols::{CLOSURE, Place};
use crate::harness::{Counted, Sample};

/// They only hand work from one thread or task to another.
const SCHEDULERS: [&str; 3] = ["rayon", "rayon-core", "tokio"];

/// Their functions do what the grammar that calls them says.
const COMBINATORS: [&str; 4] = ["nom", "winnow", "combine", "chumsky"];

/// What a container does on request. The fault is in asking so often.
const ITERATION: [&str; 5] = ["next", "next_back", "next_impl", "fold", "try_fold"];
const CLONING: [&str; 2] = ["clone", "clone_from"];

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
        let is_service = ITERATION.iter().chain(&CLONING).any(|name| *name == place.function);
        match &*frame.package {
            package if is_foreign && SCHEDULERS.contains(&package) => Self::Hidden,
            package if is_foreign && COMBINATORS.contains(&package) => Self::Plumbing,
            _ if is_derived || !locator.is_own(place) && is_service => Self::Plumbing,
            _ => Self::Named,
        }
    }
}

/// Where in `stack` the code is that makes an iterator's items, if it is `run` that asks for them:
/// a method of the iterator, or a closure that one of std's adaptors calls.
pub fn maker(stack: &[Place], inquiry: &Inquiry) -> Option<usize> {
    let is_code = |place: &Place| !place.is_std() && !inquiry.locator.is_generated(place);
    let outermost = stack.iter().rposition(|place| place.line.is_some() && is_code(place))?;
    let function = &*stack[outermost].function;
    let is_adapted = function == CLOSURE && stack.get(outermost + 1).is_some_and(Place::is_std);
    (is_adapted || ITERATION.contains(&function)).then_some(outermost)
}

/// The sample's stack from that code outwards. An inlined closure may be anywhere in its block.
pub fn from_maker(sample: &Sample, counted: &Counted, inquiry: &Inquiry) -> Option<Stack> {
    let frames = sample.returns.iter().map(|&at| counted.symbols.returning_to(at));
    let mut frames = frames.filter(|frame| !frame.is_empty());
    let (start, callers) = (frames.next()?, frames.flatten().collect::<Stack>());
    let code = sample.site.is_block().then(|| counted.flow.extent(sample.site).0);
    let operations = code.map(|code| counted.symbols.operations(code)).unwrap_or_default();
    let mut inner = operations.iter().map(|&at| counted.symbols.at(at)).chain([start]);
    inner.find_map(|mut stack| {
        stack.extend(callers.iter().cloned());
        Some(stack.split_off(maker(&stack, inquiry)?))
    })
}
