//! The one verdict test that rests on the clock. It has a binary to itself, so that the other
//! tests' builds do not start and stop between its rungs.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

#[expect(dead_code, reason = "most of it is for the tests in `cli`")]
#[path = "cli/support.rs"]
mod support;

use cargo_ladder::report::Metric;
use support::{Project, assert_convicted};

#[test]
fn time_convicts_work_that_steps_cannot_see() {
    let report = Project::copy("growth", "unseen").report(
        &["run", "--tag", "unseen", "--outer-trials", "3", "--max-seconds-per-call", "10"],
        1,
    );
    assert_eq!(report.ladders.len(), 3);
    for ladder in &report.ladders {
        assert_convicted(ladder, Metric::Time);
        assert!(ladder.disagreement.as_ref().unwrap().starts_with("time decided"));
    }
}
