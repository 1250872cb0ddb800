//! Probes: one pattern at two sizes, compared here, where the code is not instrumented. The tool
//! hears only of what is new or suspect, so a probe costs little more than its calls.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};

use crate::interface::{
    BYTES_PER_HIT, CLASS_BITS, END, HEAP, OVERRUN, PROPORTIONAL, Probing, REACHED, Records, SUSPECT,
};
use crate::slots::Shared;
use crate::{IN_CALL, blocks, constants, heap, os, records, tables};

/// Before an overrun, a site is a suspect if it has at least this part of the busiest one's hits.
const BUSY_PART: u64 = 64;

/// For each index of the tables: its count at each size, and the indices at which that is not 0.
struct Side {
    counts: Shared<AtomicU64>,
    touched: Shared<AtomicU64>,
    touched_count: AtomicUsize,
    peak: AtomicU64,
}

static SIDES: [Side; 2] = [Side::new(), Side::new()];

/// For each index and class, one more than the length of the shortest pattern, in 16 bits.
static SHORTEST: Shared<AtomicU64> = Shared::new();

/// Null between probes.
static ORDERS: AtomicPtr<Probing> = AtomicPtr::new(std::ptr::null_mut());
static AT_OVERRUN: AtomicPtr<()> = AtomicPtr::new(std::ptr::null_mut());
static HAS_OVERRUN: AtomicBool = AtomicBool::new(false);
static HITS: AtomicU64 = AtomicU64::new(0);

fn orders() -> Option<Probing> {
    // SAFETY: `begin`'s caller keeps the orders in place until `end`.
    unsafe { ORDERS.load(Relaxed).as_ref().copied() }
}

pub fn is_under_way() -> bool {
    !ORDERS.load(Relaxed).is_null()
}

pub unsafe extern "C" fn begin(orders: *const Probing, at_overrun: extern "C" fn(Records)) {
    if SHORTEST.get().is_empty() {
        let tables = SIDES.iter().flat_map(|side| [&side.counts, &side.touched]);
        tables.chain([&SHORTEST]).for_each(|table| table.set(os::zeroed(tables::length())));
        records::clear();
    }
    // What came before varies with the process's paths and with how its pipe was filled.
    blocks::start();
    AT_OVERRUN.store(at_overrun as *mut (), Relaxed);
    ORDERS.store(orders.cast_mut(), Relaxed);
    blocks::set_limit(self::orders().map_or(0, |orders| orders.hit_limit));
}

pub extern "C" fn start() {
    HITS.fetch_add(blocks::start(), Relaxed);
    heap::start();
    constants::set_tracing(orders().is_some_and(|orders| orders.traces_constants));
    IN_CALL.store(true, Relaxed);
}

/// Says whether any site ran often enough to be a suspect.
pub extern "C" fn stop(is_larger: bool) -> bool {
    if !IN_CALL.swap(false, Relaxed) {
        return false;
    }
    constants::set_tracing(false);
    let side = &SIDES[usize::from(is_larger)];
    side.peak.store(heap::stop(), Relaxed);
    let (counts, touched) = (side.counts.get(), side.touched.get());
    let (mut listed, mut most, mut hits) = (side.touched_count.load(Relaxed), 0, 0);
    for table in tables::all() {
        table.drain(|index, count| {
            let Some((own, entry)) = counts.get(index).zip(touched.get(listed)) else { return };
            if own.load(Relaxed) == 0 {
                entry.store(index as u64, Relaxed);
                listed += 1;
            }
            own.store(own.load(Relaxed) + count, Relaxed);
            (most, hits) = (most.max(count), hits + blocks::hits(index, count));
        });
    }
    side.touched_count.store(listed, Relaxed);
    HITS.fetch_add(hits, Relaxed);
    orders().is_some_and(|orders| most >= orders.least_count)
}

impl Side {
    const fn new() -> Self {
        let (counts, touched) = (Shared::new(), Shared::new());
        Self { counts, touched, touched_count: AtomicUsize::new(0), peak: AtomicU64::new(0) }
    }

    /// Each index that was touched, with its count, which is cleared.
    fn take(&self) -> impl Iterator<Item = (usize, u64)> + '_ {
        let touched = self.touched.get().iter().take(self.touched_count.swap(0, Relaxed));
        touched.map(|index| index.load(Relaxed) as usize).filter_map(|index| {
            let count = self.counts.get().get(index)?;
            let taken = count.load(Relaxed);
            count.store(0, Relaxed);
            Some((index, taken))
        })
    }
}

/// Writes the probe's records. Sites can be suspects only if the smaller size was run too.
pub extern "C" fn end() {
    let Some(orders) = orders() else { return };
    ORDERS.store(std::ptr::null_mut(), Relaxed);
    let ([smaller, larger], length) = (&SIDES, orders.length.min(0xFFFE) + 1);
    let has_both = smaller.touched_count.load(Relaxed) != 0;
    for (index, count) in larger.take() {
        let Some(shortest) = SHORTEST.get().get(index) else { continue };
        let before = || smaller.counts.get().get(index).map_or(0, |count| count.load(Relaxed));
        let is_suspect = has_both
            && count >= orders.least_count
            && count as f64 > before() as f64 * orders.growth;
        let hits = blocks::hits(index, count);
        let class = match () {
            () if is_suspect => SUSPECT,
            () if hits >= orders.proportional => PROPORTIONAL,
            () => REACHED,
        };
        let (all, shift) = (shortest.load(Relaxed), 16 * class);
        let is_shortest = (all >> shift & 0xFFFF).wrapping_sub(1) >= length;
        if is_shortest {
            shortest.store(all & !(0xFFFF << shift) | length << shift, Relaxed);
        }
        if is_shortest || is_suspect {
            blocks::site(index)
                .into_iter()
                .for_each(|site| records::push(site, hits << CLASS_BITS | class));
        }
    }
    smaller.take().for_each(drop);
    SIDES.iter().for_each(|side| records::push(HEAP, side.peak.swap(0, Relaxed)));
    records::push(END, HITS.swap(0, Relaxed) + blocks::start());
}

pub fn check_heap(live: u64) {
    if orders().is_some_and(|orders| live > orders.heap_limit) {
        overrun(true);
    }
}

/// There is no way out of the middle of a call, so this reports the busiest sites and ends the
/// process. Any other thread that gets here runs on until then.
pub fn overrun(is_heap: bool) {
    if HAS_OVERRUN.swap(true, Relaxed) {
        return;
    }
    stop(true);
    let larger = &SIDES[1];
    let hits = |index: &AtomicU64| {
        let index = index.load(Relaxed) as usize;
        larger.counts.get().get(index).map_or(0, |count| blocks::hits(index, count.load(Relaxed)))
    };
    let touched = larger.touched.get().iter().take(larger.touched_count.load(Relaxed));
    let least = (touched.map(hits).max().unwrap_or(0) / BUSY_PART).max(BYTES_PER_HIT);
    for (index, count) in larger.take() {
        let hits = blocks::hits(index, count);
        let site = blocks::site(index).filter(|_| hits >= least);
        site.into_iter().for_each(|site| records::push(site, hits << CLASS_BITS | SUSPECT));
    }
    records::push(OVERRUN, u64::from(is_heap));
    records::push(END, HITS.load(Relaxed));
    ORDERS.store(std::ptr::null_mut(), Relaxed);
    // SAFETY: `begin` stored a function of this type, before any overrun.
    let at_overrun: extern "C" fn(Records) =
        unsafe { std::mem::transmute(AT_OVERRUN.load(Relaxed)) };
    at_overrun(records::all());
    os::exit(0)
}

/// The records of the probes since the last time. They stay as they are until the next `begin`.
pub extern "C" fn take_records() -> Records {
    let all = records::all();
    records::clear();
    all
}
