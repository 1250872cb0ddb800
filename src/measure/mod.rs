//! The real measurer: it times and counts a rung, each in a fresh harness process.

pub mod child;
mod counting;
mod timing;

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use child::{Answer, Limits, Stop};
pub use counting::Sample;

use crate::error::Result;
use crate::harness::protocol::{Reply, Request};
use crate::harness::{Built, Counted, Shadow};
use crate::ladder::Measurer;
use crate::manifest::{Ladder, MetricChoice};
use crate::measurement::{Measurement, Returned};
use crate::process;
use crate::progress::Progress;
use crate::report::{Kind, Status};
use crate::text;

/// The setup's allowance, in caps.
const SETUP_CAPS: u32 = 10;

/// Room for a few million frames. Only what is used is ever backed by memory.
pub const STACK_BYTES: u64 = 512 << 20;

/// Up to this size two calls are digested, to see whether results vary. Beyond it, a digest may
/// cost far more than the call.
const TWO_DIGESTS_UP_TO: u64 = 1 << 10;

/// A rung's measurement, or why there is none.
type Attempt<T> = Result<Result<T, Stop>>;

pub struct Instrument<'a> {
    pub ladder: &'a Ladder,
    pub built: &'a Built,
    shadow: &'a Shadow,
    progress: &'a Progress,
    /// Whether results are digested, for `compare`.
    digests: bool,
    pub deadline: Option<Instant>,
    /// Counts repeat, so each size is counted once.
    counted: HashMap<u64, counting::Tally>,
    /// Whether a counted call is still preceded by one that is not reported.
    warms_up: bool,
    /// How the counted build failed on a rung that the timed one completed.
    counting_failure: Option<String>,
    /// Whether an interrupt left some rung counted but not timed.
    pub is_untimed: bool,
}

impl<'a> Instrument<'a> {
    pub fn new(
        ladder: &'a Ladder,
        built: &'a Built,
        shadow: &'a Shadow,
        progress: &'a Progress,
        digests: bool,
    ) -> Self {
        Self {
            ladder,
            built,
            shadow,
            progress,
            digests,
            deadline: None,
            counted: HashMap::new(),
            warms_up: true,
            counting_failure: None,
            is_untimed: false,
        }
    }

    /// The counted build, if this ladder is to use it.
    pub fn counter(&self) -> Option<&'a Counted> {
        let is_wanted =
            self.ladder.settings.metric != MetricChoice::Time && self.counting_failure.is_none();
        self.built.harness.counted.as_ref().filter(|_| is_wanted)
    }

    /// Why this ladder is not counted, although that was wanted.
    pub fn uncounted(&self) -> Option<&String> {
        let reason = self.counting_failure.as_ref().or(self.built.harness.uncounted.as_ref());
        reason.filter(|_| self.ladder.settings.metric != MetricChoice::Time)
    }

    fn timer(&self) -> Option<&'a Path> {
        let is_timed =
            self.ladder.settings.metric != MetricChoice::Steps || self.counter().is_none();
        self.built.harness.timed.as_deref().filter(|_| is_timed)
    }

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

    fn limits(&self) -> Limits {
        let settings = &self.ladder.settings;
        Limits {
            call: settings.cap,
            setup: SETUP_CAPS * settings.cap,
            memory: settings.max_memory,
            deadline: self.deadline,
        }
    }

    /// Runs a harness, and turns what the workload did wrong into a stop.
    fn run(
        &self,
        executable: &Path,
        request: &Request,
        limits: Limits,
        stack_bytes: u64,
    ) -> Attempt<Answer> {
        let mut command = self.built.harness.command(executable);
        process::give_large_stack(&mut command, stack_bytes);
        process::fix_addresses(&mut command);
        let answer = child::run(command, request, limits, self.shadow)?;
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
    fn with_real_place(&self, panic: &str) -> String {
        let in_manifest = || {
            let mut parts = panic.strip_prefix(self.built.file.to_str()?)?.splitn(4, ':').skip(1);
            let (line, column) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            let span = self.built.declared_at(&self.ladder.workload, line, column);
            Some(format!("{}:{}:{}", span.file.name, span.line(), parts.next()?))
        };
        in_manifest().unwrap_or_else(|| self.shadow.real_paths(panic))
    }

    fn attempt(&mut self, size: u64) -> Attempt<Measurement> {
        let mut measurement = Measurement::at(size);
        // Timing comes first, since it is the timed call that the cap is about.
        match self.timer().map(|timer| self.time(timer, &mut measurement)).transpose()? {
            // After an interrupt, what was counted ahead is still worth reporting.
            Some(Err(Stop(Status::Cancelled, _))) if self.counted.contains_key(&size) => {
                self.is_untimed = true
            }
            Some(Err(stop)) => return Ok(Err(stop)),
            _ => {}
        }
        match self
            .counter()
            .map(|counter| self.count(counter, &mut measurement, None))
            .transpose()?
        {
            // The fault is then counting's: its fixed randomness can repeat a file name, say.
            Some(Err(Stop(status, message)))
                if status.is_failure() && measurement.rung.per_call_nanos.is_some() =>
            {
                self.counting_failure = Some(format!(
                    "only the counted build {}: {}",
                    status.words(),
                    message.unwrap_or_default()
                ));
                Ok(Ok(measurement))
            }
            Some(Err(stop)) => Ok(Err(stop)),
            _ => Ok(Ok(measurement)),
        }
    }
}

impl Measurer for Instrument<'_> {
    fn measure(&mut self, size: u64) -> Result<Measurement> {
        let place = self
            .ladder
            .variable()
            .map(|variable| format!(" at {variable} = {}", text::count(size)));
        self.progress.show(&format!("{}{}", self.ladder.name, place.unwrap_or_default()));
        let attempt = self.attempt(size)?.and_then(|measurement| match self.ladder.kind() {
            Kind::Fixed if measurement.result.varies() => Err(Stop(
                Status::CheckFailed,
                Some("the results differ between repeats".to_owned()),
            )),
            _ => Ok(measurement),
        });
        Ok(attempt
            .unwrap_or_else(|Stop(status, message)| Measurement::stopped(size, status, message)))
    }
}

fn returned(reply: &Reply) -> Returned {
    Returned {
        is_err: reply.returned_err,
        is_lazy: reply.returned_lazy,
        digests: reply.digests.clone(),
        hashed_type: reply.hashed_type.clone(),
        opaque: reply.opaque.clone(),
        preview: reply.preview.clone(),
    }
}
