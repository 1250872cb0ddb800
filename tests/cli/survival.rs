//! Nothing that a workload or its surroundings do may hang the tool, mislead it or outlive it.

use std::io::{self, Write};
use std::sync::LazyLock;
use std::time::Duration;

use cargo_ladder::report::{LadderReport, Status, Verdict};

use crate::support::{Project, ladder};

/// Both harnesses hold every ladder, so no test builds them again.
pub static UNRULY: LazyLock<Project> = LazyLock::new(|| {
    let project = Project::copy("unruly", "unruly");
    let mut command = project.command(&["run", "--total-seconds=0.001", "--format=json"]);
    project.run_with(&mut command, |command| command.output().unwrap()).report();
    project
});

/// Each build has its own process to go wrong in.
pub const METRICS: [&str; 2] = ["--metric=time", "--metric=steps"];

/// Long enough for every other test to take its turn with the project first.
pub const PATIENCE: Duration = Duration::from_secs(600);

/// Asserts that the third size ended with `status` and `words`, and that the first two are kept.
#[track_caller]
pub fn assert_stopped(ladder: &LadderReport, status: Status, words: &str) {
    let statuses: Vec<_> = ladder.rungs.iter().map(|rung| rung.status).take(3).collect();
    assert_eq!(statuses, [Status::Ok, Status::Ok, status], "{ladder:#?}");
    assert!(ladder.rungs[2].message.as_deref().unwrap_or("").contains(words), "{ladder:#?}");
    assert_eq!(ladder.verdict == Some(Verdict::Failed), status.is_failure(), "{ladder:#?}");
}

#[test]
fn a_panic_is_reported_with_its_message_and_place() {
    let manifest = UNRULY.read("Cargo.toml");
    let line = 1 + manifest.lines().position(|line| line.contains("not {n}")).unwrap();
    for metric in METRICS {
        let report = UNRULY.report(&["run", "panic", metric], 1);
        let check =
            |name, words: &str| assert_stopped(ladder(&report, name), Status::Panicked, words);
        check("panic/library", "src/lib.rs:6:5: 4 is too many");
        check("panic/thread", "src/lib.rs:6:5: 4 is too many");
        check("panic/setup", "4 is too many (outside `run`)");
        check("panic/expression", &format!("Cargo.toml:{line}: not 4"));
    }
}

#[test]
fn a_process_that_ends_early_is_a_named_failure() {
    for metric in METRICS {
        let report = UNRULY.report(&["run", "crash", metric], 1);
        assert_stopped(ladder(&report, "crash/abort"), Status::Crashed, "SIGABRT");
        assert_stopped(ladder(&report, "crash/exit"), Status::Crashed, "exited with code 0");
        assert_stopped(ladder(&report, "crash/fault"), Status::Crashed, "SIGSEGV");
        assert_eq!(ladder(&report, "crash/always").rungs[0].status, Status::Crashed);
    }
}

#[test]
fn an_endless_loop_is_stopped_and_blamed_on_the_right_key() {
    for metric in METRICS {
        let report = UNRULY.report(&["run", "endless", metric], 3);
        assert_stopped(ladder(&report, "endless/run"), Status::KilledAtCap, "");
        assert_eq!(ladder(&report, "endless/setup").rungs[0].status, Status::SetupLimit);
    }
}

#[test]
fn a_limit_ends_the_ladder_without_failing_it() {
    for metric in METRICS {
        let report = UNRULY.report(&["run", "overflow", "deep", "hog", "narrow", metric], 0);
        assert_stopped(ladder(&report, "overflow"), Status::StackOverflow, "");
        assert_stopped(ladder(&report, "hog/growing"), Status::MemoryLimit, "");
        assert_stopped(ladder(&report, "hog/at-once"), Status::MemoryLimit, "");
        assert_stopped(ladder(&report, "narrow"), Status::OutOfRange, "`u8`");
        assert_eq!(ladder(&report, "deep").rungs[0].status, Status::Ok);
    }
}

#[test]
fn output_input_threads_and_children_do_no_harm() {
    let (input, mut typed) = io::pipe().unwrap();
    typed.write_all(b"not for the workload\n").unwrap();
    let mut command = UNRULY.command(&["run", "noisy", "--format=json"]);
    let ran = UNRULY.run_with(command.stdin(input), |command| command.output().unwrap()).exits(0);
    assert!(!ran.stderr.contains("noise"));
    for ladder in ran.report().ladders {
        assert!(ladder.rungs.iter().all(|rung| rung.steps.is_some()), "{ladder:#?}");
    }
}
