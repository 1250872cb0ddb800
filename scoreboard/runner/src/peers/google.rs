//! Google Benchmark: `Complexity()` names the best of six models, and gives no verdict.
//!
//! The sizes follow its user guide's example, nine that double, and end at the top size. All else
//! is default. `setup` runs once for each size, outside the timed loop; `setup-each` and the drops
//! after a call run with the timer paused. Paused time does not count towards the library's half
//! second for each size, so where it is most of the time the number of iterations is fixed, as a
//! user would fix it.

use std::ffi::{CStr, c_char, c_void};
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use libloading::Library;

use super::Reply;
use crate::package::{repository, scratch};
use crate::process;
use crate::workload::{Call, Prepared, Workload};

pub const CATALOG: [&str; 6] = ["1", "log n", "n", "n log n", "n^2", "n^3"];
const SIZES: u32 = 9;
/// A call is cheap beside its `setup-each` if it takes under this share of their time.
const CHEAP_CALL_SHARE: f64 = 0.25;
/// With fixed iterations, the time given to the top size. All sizes together take about twice that.
const FIXED_TOP_TIME: Duration = Duration::from_secs(2);

fn driver() -> PathBuf {
    scratch("google-benchmark-driver.so")
}

/// Compiled when the scoreboard runs, so that the runner builds without a C++ toolchain.
pub fn compile_driver() -> Result<()> {
    fs::create_dir_all(scratch(""))?;
    let mut command = Command::new(std::env::var_os("CXX").unwrap_or("c++".into()));
    command.args(["-std=c++17", "-O2", "-DNDEBUG", "-shared", "-fPIC", "-o"]).arg(driver());
    command.arg(repository("scoreboard/runner/src/peers/google.cpp"));
    process::build(command.args(["-lbenchmark", "-pthread"]), &[0])
        .context("it needs a C++ compiler and the library (Debian: libbenchmark-dev)")?;
    Ok(())
}

pub(super) fn measure(workload: &Workload, top: usize) -> Result<Reply> {
    let sizes = (0..SIZES).rev().map(|halvings| (top >> halvings) as i64);
    let sizes: Vec<i64> = sizes.filter(|&n| n >= 2).collect();
    let n = *sizes.first().context("the top size is too small")?;
    let mut state = State { workload, n, prepared: (workload.prepare)(n as usize), next: None };
    let is_fresh = matches!(state.prepared, Prepared::Fresh(_));
    let iterations = if is_fresh { fixed_iterations(workload, top).unwrap_or(0) } else { 0 };
    let callbacks =
        Callbacks { context: &mut state, prepare, setup_each: is_fresh.then_some(setup_each), run };
    // SAFETY: the driver is built from google.cpp, whose `best_fit` has this signature, uses its
    // arguments only until it returns, and returns a string literal.
    let best_fit = unsafe {
        let library = Library::new(driver())?;
        let best_fit = library.get::<BestFit>(b"best_fit")?;
        let law = best_fit(&callbacks, sizes.as_ptr(), sizes.len(), iterations);
        CStr::from_ptr(law).to_str()?.to_owned()
    };
    ensure!(!best_fit.is_empty(), "Google Benchmark reported no complexity");
    Ok(Reply { verdict: None, best_fit })
}

fn fixed_iterations(workload: &Workload, top: usize) -> Option<i64> {
    let Prepared::Fresh(setup_each) = (workload.prepare)(top) else { return None };
    let start = Instant::now();
    let call = setup_each();
    let (call_start, mut call_time) = (Instant::now(), Duration::ZERO);
    call.run(&mut || call_time = call_start.elapsed());
    let whole = start.elapsed();
    (call_time.div_duration_f64(whole) < CHEAP_CALL_SHARE)
        .then(|| FIXED_TOP_TIME.div_duration_f64(whole).ceil() as i64)
}

type BestFit = unsafe extern "C" fn(*const Callbacks, *const i64, usize, i64) -> *const c_char;
type Pause = unsafe extern "C" fn(*mut c_void);

/// `Workload` in google.cpp.
#[repr(C)]
struct Callbacks<'a> {
    context: *mut State<'a>,
    prepare: extern "C" fn(&mut State, i64),
    setup_each: Option<extern "C" fn(&mut State)>,
    run: unsafe extern "C" fn(&mut State, Pause, *mut c_void),
}

struct State<'a> {
    workload: &'a Workload,
    n: i64,
    prepared: Prepared,
    next: Option<Box<dyn Call>>,
}

/// The library returns to a size several times while it settles on a number of iterations.
extern "C" fn prepare(state: &mut State, n: i64) {
    if state.n != n {
        (state.n, state.prepared) = (n, (state.workload.prepare)(n as usize));
    }
}

extern "C" fn setup_each(state: &mut State) {
    if let Prepared::Fresh(setup_each) = &state.prepared {
        state.next = Some(setup_each());
    }
}

unsafe extern "C" fn run(state: &mut State, pause: Pause, timer: *mut c_void) {
    if let Prepared::Shared(run) = &state.prepared {
        run();
    } else if let Some(call) = state.next.take() {
        // SAFETY: the driver passes `pause` together with the argument that it takes.
        call.run(&mut || unsafe { pause(timer) });
    }
}
