//! Runs one ladder's harnesses. It is the real `Timer`, `Counter` and `Sampler`.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use super::Attempt;
use super::child::{self, Answer, Limits, Stop};
use crate::evidence::Returned;
use crate::harness::protocol::{Reply, Request};
use crate::harness::{Built, Shadow};
use crate::manifest::Ladder;
use crate::process;
use crate::report::{Kind, Status};
use crate::support::progress::Progress;
use crate::support::text;

/// The setup's allowance, in caps.
const SETUP_CAPS: u32 = 10;

/// Up to this size two calls are digested, to see whether results vary. Beyond it, a digest may
/// cost far more than the call.
const TWO_DIGESTS_UP_TO: u64 = 1 << 10;

#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub ladder: &'a Ladder,
    pub built: &'a Built,
    pub shadow: &'a Shadow,
    pub progress: &'a Progress,
    /// Whether results are digested, for `compare`.
    pub digests: bool,
}

impl Runner<'_> {
    pub fn request(&self, size: u64) -> Request {
        let digests = match self.ladder.kind() {
            Kind::Fixed => self.ladder.repeats,
            Kind::Growing if self.digests => 1 + u64::from(size <= TWO_DIGESTS_UP_TO),
            Kind::Growing => 0,
        };
        let cap_nanos = self.ladder.settings.cap.as_nanos() as u64;
        Request {
            ladder: self.built.id,
            sizes: self.ladder.sizes(size),
            digests,
            cap_nanos,
            ..Request::default()
        }
    }

    pub(super) fn limits(&self, deadline: Option<Instant>) -> Limits {
        let settings = &self.ladder.settings;
        Limits {
            call: settings.cap,
            setup: SETUP_CAPS * settings.cap,
            memory: settings.max_memory,
            deadline,
        }
    }

    pub(super) fn show(&self, size: u64) {
        let at = |variable| format!(" at {variable} = {}", text::count(size));
        let place = self.ladder.variable().map(at).unwrap_or_default();
        self.progress.show(&format!("{}{place}", self.ladder.name));
    }

    pub(super) fn command(&self, executable: &Path, stack_bytes: u64) -> Command {
        let mut command = self.built.harness.start(executable);
        process::give_large_stack(&mut command, stack_bytes);
        process::fix_addresses(&mut command);
        command
    }

    /// Runs a harness, and turns what the workload did wrong into a stop.
    pub(super) fn run(
        &self,
        executable: &Path,
        request: &Request,
        limits: Limits,
        stack_bytes: u64,
    ) -> Attempt<Answer> {
        let input = self.ladder.pattern.as_ref().map(|pattern| pattern.expand(request.sizes[0]));
        let command = self.command(executable, stack_bytes);
        let answer = child::run(command, request, input, limits, self.shadow)?;
        Ok(answer
            .and_then(|answer| self.fault(&answer.reply, limits.memory).map_or(Ok(answer), Err)))
    }

    pub fn fault(&self, reply: &Reply, max_memory: u64) -> Option<Stop> {
        let stop = |status, message: String| Some(Stop(status, Some(message)));
        if let Some(panic) = &reply.panic {
            let aside = if reply.in_call { "" } else { " (outside `run`)" };
            return stop(Status::Panicked, format!("{}{aside}", self.with_real_place(panic)));
        }
        if let Some(type_name) = &reply.out_of_range {
            return stop(
                Status::OutOfRange,
                format!("the size does not fit the function's `{type_name}`"),
            );
        }
        if reply.check_failed {
            let result = if reply.preview.is_empty() {
                String::new()
            } else {
                format!(" for {}", reply.preview)
            };
            return stop(Status::CheckFailed, format!("`check` was false{result}"));
        }
        if reply.calls == 0 {
            return stop(
                Status::Crashed,
                "an expression left the harness with `return`".to_owned(),
            );
        }
        // A rung can be over before its memory is first looked at.
        reply
            .resident_bytes
            .filter(|&bytes| bytes > max_memory)
            .map(|_| Stop(Status::MemoryLimit, None))
    }

    /// A panic in an expression is given its line in the manifest.
    pub(super) fn with_real_place(&self, panic: &str) -> String {
        let in_manifest = || {
            let mut parts = panic.strip_prefix(self.built.file.to_str()?)?.splitn(4, ':').skip(1);
            let (line, column) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            let span = self.built.declared_at(&self.ladder.workload, line, column);
            Some(format!("{}:{}:{}", span.file.name, span.line(), parts.next()?))
        };
        in_manifest().unwrap_or_else(|| self.shadow.real_paths(panic))
    }
}

pub(super) fn returned(reply: &Reply) -> Returned {
    Returned {
        is_err: reply.returned_err,
        is_lazy: reply.returned_lazy,
        digests: reply.digests.clone(),
        hashed_type: reply.hashed_type.as_deref().map(in_any_harness),
        opaque: reply.opaque.clone(),
        preview: reply.preview.clone(),
    }
}

/// A private type's name starts with that of the harness, and two ladders may be in different ones.
fn in_any_harness(type_name: &str) -> String {
    let parts = type_name.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    let is_harness = |part: &str| part.ends_with("_timed:") || part.ends_with("_counted:");
    parts.map(|part| if is_harness(part) { "crate:" } else { part }).collect()
}
