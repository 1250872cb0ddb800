//! bigoish: asserts that the true law fits better than each of its default models.
//!
//! The sizes follow its README: 25 of them, ten to a decade, none below 10. They are counted down
//! from the top size, which `growing_inputs` cannot hit exactly.
//!
//! bigoish clones the input inside its timed loop. A `setup` value is therefore shared through an
//! `Rc`, which costs nothing. A `setup-each` value has to be cloned, as in the README's own example,
//! and that hides any call that is cheaper than the clone.

use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use anyhow::{Context, Result};
use bigoish::{Constant, Log, Model, N, N2, N3, Sqrt, assert_best_fit};
use cargo_ladder::report::Verdict;

use super::Reply;
use crate::law::Law;
use crate::workload::{Call, Prepared, Workload};

const SIZES: i32 = 25;
const SIZES_PER_DECADE: f64 = 10.0;
const SMALLEST_SIZE: usize = 10;

pub(super) fn measure(workload: &Workload, top: usize) -> Result<Reply> {
    let law = workload.law();
    // Its own spelling of a law comes first: another one could lose to it by a rounding error.
    let assertion = || match () {
        () if law.is("1") => assert(Constant, workload, top),
        () if law.is("log(log(n))") => assert(Log(Log(N)), workload, top),
        () if law.is("log n") => assert(Log(N), workload, top),
        () if law.is("sqrt(n)") => assert(Sqrt(N), workload, top),
        () if law.is("n") => assert(N, workload, top),
        () if law.is("n log n") => assert(N * Log(N), workload, top),
        () if law.is("n^2") => assert(N2, workload, top),
        () if law.is("n^3") => assert(N3, workload, top),
        () => assert(Declared::new(workload), workload, top),
    };
    let Err(panic) = panic::catch_unwind(AssertUnwindSafe(assertion)) else {
        return Ok(Reply {
            verdict: Some(Verdict::Consistent),
            best_fit: workload.complexity.into(),
        });
    };
    let message = panic.downcast_ref::<String>().map_or("", String::as_str);
    let best_fit = message
        .strip_prefix("The best known matching model is: ")
        .and_then(|rest| rest.lines().next())
        .context("bigoish panicked without naming a model")?;
    let slower = message.contains("even worse")
        || Law::parse(best_fit).is_some_and(|best| best.outgrows(workload.complexity));
    let verdict = if slower { Verdict::Slower } else { Verdict::Faster };
    Ok(Reply { verdict: Some(verdict), best_fit: best_fit.to_owned() })
}

#[derive(Clone)]
enum Input {
    Shared(Rc<dyn Fn()>),
    Owned(Box<dyn Call>),
}

fn assert(model: impl Model + 'static, workload: &Workload, top: usize) {
    let inputs = (1 - SIZES..=0)
        .map(|i| (top as f64 * 10_f64.powf(f64::from(i) / SIZES_PER_DECADE)).round() as usize)
        .filter(|&n| n >= SMALLEST_SIZE)
        .map(|n| match (workload.prepare)(n) {
            Prepared::Shared(run) => (n, Input::Shared(run.into())),
            Prepared::Fresh(setup_each) => (n, Input::Owned(setup_each())),
        });
    let run = |input| match input {
        Input::Shared(run) => run(),
        Input::Owned(call) => call.run(&mut || ()),
    };
    assert_best_fit(model, run, inputs);
}

/// A law outside bigoish's default models, such as `n^1.585` or `n^2 log n`.
struct Declared(cargo_ladder::model::Model);

impl Declared {
    fn new(workload: &Workload) -> Self {
        Self(cargo_ladder::model::Model::parse(workload.complexity).expect("its law was parsed"))
    }
}

impl Model for Declared {
    fn complexity(&self, n: f64) -> f64 {
        self.0.ln_at(n as u64).exp()
    }

    fn to_string(&self) -> String {
        self.0.text().to_owned()
    }
}
