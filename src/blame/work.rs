//! All the work of one rung, shared out among the repository's lines.
//!
//! A step that was inlined into such a line is its own, exactly. The rest is in functions of std
//! and of dependencies, and each of those is shared among its callers as stack samples find them.

use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexMap;

use super::{Inquiry, MOST_FRAMES, Stack, name_closures};
use crate::evidence::interface::{MOST_SAMPLES, MOST_WATCHED};
use crate::evidence::{Measurement, Site};
use crate::harness::Counted;
use crate::harness::symbols::Place;
use crate::measure::{Sampler, Watch};
use crate::report::{Frame, LineShare, Metric};
use crate::support::error::Result;

/// Every site is watched, which is slow, so stacks are sampled on a rung of about this many hits.
const SAMPLED_HITS: u64 = 1 << 22;

/// A line with less of the work than this could not explain a rise of 2%.
const LEAST_SAVED_SHARE: f64 = 0.0005;

#[derive(Default)]
pub struct Work {
    /// Each line that does work or leads to some, with the part that is its own.
    pub lines: IndexMap<Frame, f64>,
    pub paths: Vec<Path>,
}

/// One stack sample.
pub struct Path {
    /// The repository's lines, innermost first. Never empty.
    pub frames: Vec<Frame>,
    /// The function outside the repository that the first of them was in.
    pub inside: Option<String>,
    pub share: f64,
    /// The machine code's function in which the sample was taken, if none of that is the repository's.
    pub(super) foreign: Option<Routine>,
}

/// A function's name and file.
type Routine = (String, String);

fn routine(places: &[Place]) -> Routine {
    places.last().map(|place| (place.function.clone(), place.file.clone())).unwrap_or_default()
}

impl Work {
    /// What a saved report keeps.
    pub fn shares(&self) -> Vec<LineShare> {
        let mut through = HashMap::<&Frame, f64>::new();
        for path in &self.paths {
            path.frames.iter().for_each(|frame| *through.entry(frame).or_default() += path.share);
        }
        let mut shares = IndexMap::<_, (f64, f64)>::new();
        for (frame, own) in &self.lines {
            let sums = shares.entry(LineShare::key(frame)).or_default();
            *sums = (sums.0 + own, sums.1 + through.get(frame).unwrap_or(&0.0));
        }
        let kept = shares.into_iter().filter(|(_, (own, all))| own.max(*all) >= LEAST_SAVED_SHARE);
        kept.map(|(line, (share, _))| LineShare { line, share }).collect()
    }
}

/// Remembers frames, since making one reads files.
struct Tracer<'a> {
    inquiry: &'a Inquiry<'a>,
    frames: HashMap<Place, Option<Frame>>,
}

impl Tracer<'_> {
    fn frame(&mut self, place: &Place) -> Option<Frame> {
        let Inquiry { ladder, built, locator, .. } = *self.inquiry;
        let make = || {
            let place = Place { column: None, ..place.clone() };
            let frame =
                locator.is_shown(&place, built).then(|| locator.frame(&place, ladder, built));
            frame.filter(|frame| frame.repository_file.is_some())
        };
        self.frames.entry(place.clone()).or_insert_with(make).clone()
    }

    /// The stack's lines in the repository, and the function that the first of them called.
    fn trace(&mut self, mut stack: Stack) -> (Vec<Frame>, Option<String>) {
        let first = stack.iter().position(|place| self.frame(place).is_some());
        let inside = first.and_then(|first| Some(stack[..first].last()?.function.clone()));
        name_closures(&mut stack);
        let frames: indexmap::IndexSet<_> = stack.iter().filter_map(|at| self.frame(at)).collect();
        (frames.into_iter().collect(), inside)
    }
}

impl Inquiry<'_> {
    /// The work of `rung`, which is one of `rungs`, in steps or by the clock.
    pub fn work(
        &self,
        rung: &Measurement,
        rungs: &[Measurement],
        metric: Metric,
        sampler: &dyn Sampler,
        calls_at: &dyn Fn(u64) -> u64,
    ) -> Result<Work> {
        let Some(counted) = &self.built.harness.counted else { return Ok(Work::default()) };
        let mut tracer = Tracer { inquiry: self, frames: HashMap::new() };
        let (size, sites, amount) = match metric {
            Metric::Time => {
                let micros = rung.rung.per_call_nanos.unwrap_or(0.0) / 1000.0;
                (rung.size(), vec![Site::CLOCK], micros as u64)
            }
            _ => busiest_sites(rung, rungs),
        };
        // The counter's strides vary, and it stops at its limit.
        let stride = (amount / (MOST_SAMPLES as u64 * 4 / 5)).max(1);
        let watch = Watch { size, calls: calls_at(size), sites, stride, deadline: self.deadline };
        let mut work = Work::default();
        for sample in sampler.sample(&watch)? {
            let stacks = sample.returns.iter().map(|&at| counted.symbols.returning_to(at));
            let stacks: Vec<_> = stacks.filter(|stack| !stack.is_empty()).collect();
            let (frames, inside) = tracer.trace(stacks.concat());
            let own = places_of(sample.site, counted).into_iter().next().unwrap_or_default();
            let foreign = tracer.trace(own.clone()).0.is_empty().then(|| routine(&own));
            let share = counted.weight(sample.site) as f64;
            work.paths.extend((!frames.is_empty()).then_some(Path {
                frames,
                inside,
                share,
                foreign,
            }));
        }
        let total: f64 = work.paths.iter().map(|path| path.share).sum();
        for path in &mut work.paths {
            path.share /= total;
            work.lines.extend(path.frames.iter().map(|frame| (frame.clone(), 0.0)));
            path.frames.truncate(MOST_FRAMES);
        }
        let foreign = match metric {
            Metric::Time => HashMap::from([(Routine::default(), 1.0)]),
            _ => share_own_steps(rung, counted, &mut tracer, &mut work),
        };
        let mut sampled = HashMap::<_, f64>::new();
        for path in &work.paths {
            *sampled.entry(&path.foreign).or_default() += path.share;
        }
        for path in &work.paths {
            let whole = path.foreign.as_ref().and_then(|routine| foreign.get(routine));
            let part = path.share / sampled[&path.foreign].max(f64::MIN_POSITIVE);
            work.lines[&path.frames[0]] += whole.unwrap_or(&0.0) * part;
        }
        Ok(work)
    }
}

/// The size at which to sample, the sites to watch there, and their hits.
fn busiest_sites(rung: &Measurement, rungs: &[Measurement]) -> (u64, Vec<Site>, u64) {
    let cheap = rungs.iter().filter(|m| m.is_ok() && m.size() <= rung.size());
    let cheap = cheap.filter(|m| m.hits() <= SAMPLED_HITS).max_by_key(|m| m.size()).unwrap_or(rung);
    let mut sites = working_sites(cheap);
    sites.sort_by_key(|&site| Reverse(cheap.count_at(site)));
    sites.truncate(MOST_WATCHED);
    let hits = cheap.hits_in(&sites);
    (cheap.size(), sites, hits)
}

fn working_sites(rung: &Measurement) -> Vec<Site> {
    let sites = rung.profile().into_iter().flat_map(|profile| profile.sites.keys().copied());
    let mut sites: Vec<_> = sites.filter(|site| site.metric() == Some(Metric::Steps)).collect();
    sites.sort_unstable();
    sites
}

/// Where each operation of a site is.
fn places_of(site: Site, counted: &Counted) -> Vec<Stack> {
    match site.caller() {
        Some(address) => vec![counted.symbols.returning_to(address)],
        None if site.is_block() => {
            let operations = counted.symbols.operations(counted.flow.extent(site).0);
            operations.iter().map(|&address| counted.symbols.at(address)).collect()
        }
        None => Vec::new(),
    }
}

/// Gives each line the steps that were inlined into it, and returns the shares of the functions
/// that hold the rest.
fn share_own_steps(
    rung: &Measurement,
    counted: &Counted,
    tracer: &mut Tracer,
    work: &mut Work,
) -> HashMap<Routine, f64> {
    let mut foreign = HashMap::new();
    for site in working_sites(rung) {
        let operations = places_of(site, counted);
        let each =
            rung.count_at(site) as f64 / rung.steps().max(1) as f64 / operations.len() as f64;
        for places in operations {
            let routine = routine(&places);
            *match tracer.trace(places).0.into_iter().next() {
                Some(line) => work.lines.entry(line).or_default(),
                None => foreign.entry(routine).or_default(),
            } += each;
        }
    }
    foreign
}
