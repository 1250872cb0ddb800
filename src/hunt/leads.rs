//! From a suspicion to a lead: shrinks it, and finds out whether its cause is a new one.

use super::probing::{Bench, SPREAD, Stage};
use super::shrink::shrink;
use super::suspicions::Suspicion;
use super::{Crash, Search, Subject};
use crate::evidence::Site;
use crate::evidence::probe::{Ending, Probed};
use crate::measure::Prober;
use crate::pattern::Pattern;
use crate::report::Frame;
use crate::support::error::Result;

/// How many simpler patterns are tried. Those that overrun, or are large, get fewer.
const TRIES: usize = 400;
const COSTLY_TRIES: usize = 60;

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
    pub(super) fn examine(&mut self, has_overrun: bool, subject: &mut dyn Subject) -> Result<()> {
        let Some(Suspicion { pattern, stage, sites, .. }) = self.suspicions.next(has_overrun)
        else {
            return Ok(());
        };
        let target = sites.first().copied();
        let shows = |probed: &Probed| target.is_none_or(|target| probed.suspects.contains(&target));
        // Shrinking is cheap at the size where it was seen, but that is where bounded work hides too.
        let far = self.bench.size(self.bench.check(2));
        let is_lasting = |probed: &Probed| match probed.ending {
            Ending::Returned => shows(probed),
            Ending::Overrun(_) => true,
            Ending::Crashed(..) => false,
        };
        if !has_overrun && !is_lasting(&self.bench.run(&pattern, Stage::Check(far))?) {
            return Ok(());
        }
        let shrunk = |bench: &mut Bench<P>, stage, tries| {
            shrink(pattern.clone(), bench.kind, tries, &mut |pattern| {
                let probed = bench.run(pattern, stage)?;
                Ok(is_lasting(&probed)
                    && shows(&probed)
                    && (probed.ending != Ending::Returned) == has_overrun)
            })
        };
        let mut pattern =
            shrunk(&mut self.bench, stage, if has_overrun { COSTLY_TRIES } else { TRIES })?;
        if !has_overrun && !is_lasting(&self.bench.run(&pattern, Stage::Check(far))?) {
            pattern = shrunk(&mut self.bench, Stage::Check(far), COSTLY_TRIES)?;
        }
        if !self.examined.insert(pattern.clone()) {
            return Ok(());
        }
        // An exponential may be refused outright at a size that is much larger.
        let size = if has_overrun { self.bench.size(stage) * SPREAD } else { 2 * far };
        let Probed { ending, suspects, .. } = self.bench.run(&pattern, Stage::Last(size))?;
        let cause = match ending {
            Ending::Overrun(_) => match self.smallest_ending(&pattern, ending)? {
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
                let lead = self.polished(lead, size, subject)?;
                self.leads.push(lead);
            }
        }
        Ok(())
    }

    /// How the pattern ends at size 1, given its `ending` at a large one.
    fn smallest_ending(&mut self, pattern: &Pattern, ending: Ending) -> Result<Ending> {
        match pattern.expand(1) == pattern.expand(2) {
            true => Ok(ending),
            false => Ok(self.bench.run(pattern, Stage::Last(1))?.ending),
        }
    }

    /// Shrinking kept one site busy. Any site will do that leads to the same cause.
    fn polished(&mut self, lead: Lead, size: u64, subject: &mut dyn Subject) -> Result<Lead> {
        let (stage, bench) = (self.bench.check(2), &mut self.bench);
        let tries = if lead.cause.is_some() { COSTLY_TRIES } else { 0 };
        let pattern = shrink(lead.pattern.clone(), self.kind, tries, &mut |pattern| {
            let Probed { ending, suspects, .. } = bench.run(pattern, stage)?;
            Ok(ending == Ending::Returned
                && suspects.first().is_some_and(|site| lead.sites.contains(site)))
        })?;
        if pattern == lead.pattern {
            return Ok(lead);
        }
        let (cause, hits) = subject.cause(&pattern, size)?;
        self.bench.spent += hits;
        let plainer = Lead { pattern, cause, sites: lead.sites.clone() };
        Ok(if plainer.has_cause_of(&lead) { plainer } else { lead })
    }
}
