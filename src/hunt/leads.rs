//! From a suspicion to a lead: shrinks it, and finds out whether its cause is a new one.

use super::probing::{CHECK_SCALE, SPREAD, Stage};
use super::shrink::shrink;
use super::suspicions::Suspicion;
use super::{Crash, Search, Subject};
use crate::evidence::Site;
use crate::evidence::probe::{Ending, Probed};
use crate::measure::Prober;
use crate::pattern::Pattern;
use crate::report::Frame;
use crate::support::error::Result;

/// How many simpler patterns are tried. Each overrun costs a process, so those get fewer.
const TRIES: usize = 400;
const OVERRUN_TRIES: usize = 100;

/// A pattern that is worth a whole ladder.
#[derive(Debug, Clone)]
pub struct Lead {
    pub pattern: Pattern,
    /// `None` if it was too costly for a short ladder.
    pub cause: Option<Frame>,
    sites: Vec<Site>,
}

impl Lead {
    /// One loop may be blamed on any of its lines, as the input has it.
    fn has_cause_of(&self, other: &Self) -> bool {
        let shares_loop = self.sites.first().is_some_and(|site| other.sites.contains(site))
            || other.sites.first().is_some_and(|site| self.sites.contains(site));
        match (&self.cause, &other.cause) {
            (Some(a), Some(b)) if (&a.package, &a.file) != (&b.package, &b.file) => false,
            (Some(a), Some(b)) => a.line == b.line || a.function == b.function && shares_loop,
            (None, None) => self.pattern == other.pattern || self.sites == other.sites,
            _ => false,
        }
    }
}

impl<P: Prober> Search<P> {
    pub(super) fn examine(&mut self, subject: &mut dyn Subject) -> Result<()> {
        let Some(Suspicion { pattern, stage, sites, has_overrun }) = self.suspicions.next() else {
            return Ok(());
        };
        let target = sites.first().copied();
        let still_shows = |probed: Probed| {
            let ends_alike = match probed.ending {
                Ending::Returned => !has_overrun,
                Ending::Overrun(_) => has_overrun,
                Ending::Crashed(..) => false,
            };
            ends_alike && target.is_none_or(|target| probed.suspects.contains(&target))
        };
        let tries = if has_overrun { OVERRUN_TRIES } else { TRIES };
        let mut holds = |pattern: &Pattern| Ok(still_shows(self.bench.run(pattern, stage)?));
        if !holds(&pattern)? {
            return Ok(());
        }
        let pattern = shrink(pattern, self.kind, tries, &mut holds)?;
        if !self.examined.insert(pattern.clone()) {
            return Ok(());
        }
        let scouted = self.bench.size(Stage::Scout);
        let size = self.bench.size(stage).max(scouted * CHECK_SCALE / SPREAD) * SPREAD;
        let Probed { ending, suspects, .. } = self.bench.run(&pattern, Stage::Last(size))?;
        let cause = match ending {
            Ending::Overrun(_) => match self.bench.run(&pattern, Stage::Last(1))?.ending {
                // With nothing repeated it does not grow: it is an endless loop, or one huge block.
                Ending::Overrun(status) => {
                    self.suspicions.explain(&sites);
                    let message = target.map(|site| subject.place(site)).unwrap_or_default();
                    self.crashes.keep(Crash { status, message, pattern, size: 1 });
                    return Ok(());
                }
                _ => None,
            },
            Ending::Returned if !suspects.is_empty() => {
                let (cause, hits) = subject.cause(&pattern, size)?;
                self.bench.spent += hits;
                let Some(cause) = cause else { return Ok(()) };
                Some(cause)
            }
            _ => return Ok(()),
        };
        self.suspicions.explain(&sites);
        self.suspicions.explain(&suspects);
        let lead = Lead { pattern, cause, sites: suspects };
        match self.leads.iter_mut().find(|other| other.has_cause_of(&lead)) {
            Some(other) if lead.pattern.length() < other.pattern.length() => *other = lead,
            Some(_) => {}
            None => {
                self.fruitful_at = self.searched;
                self.leads.push(lead);
            }
        }
        Ok(())
    }
}
