//! Panics and crashes. They are not what a hunt is for, but the smallest of each kind is worth telling.

use indexmap::IndexMap;

use super::probing::{Bench, Stage};
use super::shrink::shrink;
use crate::evidence::probe::Ending;
use crate::measure::Prober;
use crate::pattern::Pattern;
use crate::report::Status;
use crate::support::error::Result;

const MOST_KINDS: usize = 16;
const TRIES: usize = 100;

#[derive(Debug, Clone)]
pub struct Crash {
    pub status: Status,
    pub message: String,
    pub pattern: Pattern,
    pub size: u64,
}

type Kind = (Status, String);

/// A panic's kind is its place, since its words may quote the input. Other numbers vary too.
fn kind(status: Status, message: &str) -> Kind {
    let words = match status {
        Status::Panicked => message.split(": ").next().unwrap_or_default().to_owned(),
        _ => message.split(';').next().unwrap_or_default().to_owned(),
    };
    (status, words)
}

#[derive(Default)]
pub struct Crashes {
    /// `None` for a kind that a new process does not repeat.
    kinds: IndexMap<Kind, Option<Crash>>,
}

impl Crash {
    /// The crash of the same kind that `pattern` gives in a new process, if it gives one.
    fn again<P: Prober>(
        &self,
        pattern: &Pattern,
        size: u64,
        bench: &mut Bench<P>,
    ) -> Result<Option<Self>> {
        bench.prober.renew();
        let ending = bench.run(pattern, Stage::Check(size))?.ending;
        bench.prober.renew();
        let Ending::Crashed(status, message) = ending else { return Ok(None) };
        let is_same = kind(status, &message) == kind(self.status, &self.message);
        Ok(is_same.then(|| Self { status, message, pattern: pattern.clone(), size }))
    }
}

impl Crashes {
    /// A panic that only earlier calls can explain, such as a poisoned lock's, would hide all else.
    /// From then on, every panic ends its process.
    pub fn note<P: Prober>(&mut self, crash: Crash, bench: &mut Bench<P>) -> Result<()> {
        let (kind, is_full) = (kind(crash.status, &crash.message), self.kinds.len() >= MOST_KINDS);
        match self.kinds.get_mut(&kind) {
            Some(Some(known)) if crash.pattern.length() < known.pattern.length() => *known = crash,
            // Waiting once more would cost too much.
            None if crash.status == Status::KilledAtCap => self.keep(crash),
            None if !is_full => {
                let again = crash.again(&crash.pattern, crash.size, bench)?;
                bench.ends_at_panic |= again.is_none() && crash.status == Status::Panicked;
                self.kinds.insert(kind, again);
            }
            _ => {}
        }
        Ok(())
    }

    /// For a crash that is already as small as it gets.
    pub fn keep(&mut self, crash: Crash) {
        self.kinds.entry(kind(crash.status, &crash.message)).or_insert(Some(crash));
    }

    pub fn smallest<P: Prober>(&self, bench: &mut Bench<P>) -> Result<Vec<Crash>> {
        let mut smallest = Vec::new();
        for crash in self.kinds.values().flatten() {
            let mut best = crash.clone();
            if crash.status != Status::KilledAtCap && crate::process::signal().is_none() {
                for size in (0..crash.size.ilog2()).map(|power| 1 << power) {
                    if let Some(smaller) = crash.again(&crash.pattern, size, bench)? {
                        best = smaller;
                        break;
                    }
                }
                shrink(best.pattern.clone(), bench.kind, TRIES, &mut |pattern| {
                    let again = crash.again(pattern, best.size, bench)?;
                    Ok(again.map(|again| best = again).is_some())
                })?;
            }
            smallest.push(best);
        }
        Ok(smallest)
    }
}
