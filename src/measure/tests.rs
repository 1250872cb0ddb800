use std::cell::RefCell;

use super::counting::Tally;
use super::*;
use crate::evidence::{Counts, Limit, Site};
use crate::ladder::fake::Trial;
use crate::report::Rung;

struct FakeTimer(fn(u64) -> Result<f64, Status>);

impl Timer for FakeTimer {
    fn time(&self, timing: Timing) -> Attempt<Measurement> {
        let mut timed = Measurement::at(timing.size);
        Ok(self.0(timing.size).map_err(|status| Stop(status, None)).map(|nanos| {
            timed.rung.per_call_nanos = Some(nanos);
            Measurement { first_call: Some(timed.clone().into()), ..timed }
        }))
    }
}

/// Answers from the question and the number of those before it. Address 0 is std's.
struct FakeCounter {
    asked: RefCell<Vec<Question>>,
    answer: fn(&Question, usize) -> Result<Tally, Stop>,
}

impl Counter for FakeCounter {
    fn count(&self, question: &Question) -> Attempt<Tally> {
        let answer = (self.answer)(question, self.asked.borrow().len());
        self.asked.borrow_mut().push(question.clone());
        Ok(answer)
    }

    fn is_std(&self, address: u64) -> bool {
        address == 0
    }

    fn numbers_near(&self, _: &[Site]) -> Vec<u64> {
        Vec::new()
    }
}

fn tally(question: &Question, [first, later]: [u64; 2], nanos: f64) -> Tally {
    let call = |steps| Measurement {
        rung: Rung { param: question.size, steps: Some(steps), ..Rung::default() },
        counts: Some(Counts { nanos, hits: steps, ..Counts::default() }),
        ..Measurement::default()
    };
    let measurement = match question.calls {
        1 => call(first),
        _ => Measurement { first_call: Some(call(first).into()), ..call(later) },
    };
    Tally { measurement, ..Tally::default() }
}

fn instrument(
    timer: Option<FakeTimer>,
    answer: fn(&Question, usize) -> Result<Tally, Stop>,
) -> Instrument<FakeTimer, FakeCounter> {
    let counter = FakeCounter { asked: RefCell::default(), answer };
    Instrument::new(timer, Some(Cache::new(counter, &Trial::of("n").settings, None)), Kind::Growing)
}

fn asked<T>(instrument: Instrument<FakeTimer, FakeCounter>, about: fn(&Question) -> T) -> Vec<T> {
    instrument.counter.unwrap().counter.asked.borrow().iter().map(about).collect()
}

#[test]
fn a_count_that_stalled_past_the_cap_is_made_again() {
    let mut steps_only =
        instrument(None, |q, before| Ok(tally(q, [9, 9], if before == 0 { 2e9 } else { 9.0 })));
    let statuses = [64; 3].map(|size| steps_only.measure(size).unwrap().rung.status);
    assert_eq!(statuses, [Status::KilledAtCap, Status::Ok, Status::Ok]);
    assert_eq!(asked(steps_only, |question| question.size), [64, 64]);
}

#[test]
fn a_second_call_is_made_until_a_large_rung_shows_that_it_does_the_same_work() {
    let calls = |answer| {
        let mut instrument = instrument(Some(FakeTimer(|_| Ok(1.0))), answer);
        let has_first = [1 << 15, 1 << 16, 1 << 17]
            .map(|n| instrument.measure(n).unwrap().first_call.is_some());
        (has_first, asked(instrument, |question| question.calls))
    };
    assert_eq!(calls(|q, _| Ok(tally(q, [q.size; 2], 1.0))), ([true, true, false], vec![2, 2, 1]));
    assert_eq!(calls(|q, _| Ok(tally(q, [q.size, 5], 1.0))), ([true; 3], vec![2; 3]));
}

#[test]
fn a_failure_of_the_counted_build_alone_leaves_the_ladder_to_the_clock() {
    let mut instrument =
        instrument(Some(FakeTimer(|_| Ok(7.0))), |_, _| Err(Stop(Status::Panicked, None)));
    let rung = instrument.measure(4).unwrap().rung;
    assert_eq!((rung.status, rung.per_call_nanos, rung.steps), (Status::Ok, Some(7.0), None));
    assert!(instrument.counter.is_none() && instrument.counting_failure.is_some());
}

#[test]
fn a_rung_that_the_timer_stopped_is_not_counted() {
    let mut instrument =
        instrument(Some(FakeTimer(|_| Err(Status::KilledAtCap))), |q, _| Ok(tally(q, [1, 1], 1.0)));
    assert_eq!(instrument.measure(4).unwrap().rung.status, Status::KilledAtCap);
    assert_eq!(asked(instrument, |question| question.size), [0; 0]);
}

#[test]
fn limits_outside_std_are_foreseen_on_cheap_rungs_and_handed_up_the_ladder() {
    let mut instrument = instrument(None, |question, _| {
        let (n, is_traced) = (question.size, question.traces_comparisons);
        let gaps = [(0, 20_000 - n), (8, 10_001 - n), (16, 77)].into_iter().filter(|_| is_traced);
        Ok(Tally { gaps: gaps.collect(), ..tally(question, [n * n; 2], 1.0) })
    });
    let limits: Vec<_> =
        (7..13).map(|power| instrument.measure(1 << power).unwrap().limits).collect();
    assert_eq!(limits[2], []);
    assert_eq!([&limits[3], &limits[5]], [&[Limit { size: 10_000, address: 8 }]; 2]);
    assert_eq!(asked(instrument, |q| q.traces_comparisons), [true, true, true, true, false, false]);
}
