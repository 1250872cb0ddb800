//! Code whose verdict rests on evidence that plain doubling would miss: a workload of each kind
//! from `scoreboard/everyday`.

use std::sync::LazyLock;

use cargo_ladder::report::{LadderReport, Metric, Verdict};

use crate::support::{Project, ladder};

static PROJECT: LazyLock<Project> = LazyLock::new(|| {
    let project = Project::copy("../scoreboard/everyday", "everyday");
    project.write("Cargo.toml", project.read("Cargo.toml") + "\n[workspace]\n");
    project.run(&["verify", "--metric", "steps"]).exits(0);
    project
});

/// Steps decide for all of these, and leaving time out keeps the tests quick.
fn counted(arguments: &str, code: i32) -> Vec<LadderReport> {
    PROJECT
        .typed(&format!("run {arguments} --metric steps --format json"))
        .exits(code)
        .report()
        .ladders
}

#[track_caller]
fn assert_guilty(ladder: &LadderReport, law: &str) {
    assert_eq!(ladder.verdict, Some(Verdict::Slower), "{:?}", ladder.reason);
    let (blame, name) = (&ladder.blame[0], ladder.name.split('/').next().unwrap());
    assert!(
        blame.frames[0].source.as_ref().unwrap().ends_with(&format!("// guilty: {name}")),
        "{blame:?}"
    );
    assert_eq!([ladder.law.as_deref(), blame.growth.as_deref()], [Some(law); 2]);
}

#[test]
fn a_limit_is_climbed_past_before_the_verdict_settles_either_way() {
    let ladders = counted("redeliveries pinned_cache", 1);
    assert_eq!(ladders[0].verdict, Some(Verdict::Consistent), "{:?}", ladders[0].reason);
    assert_guilty(&ladders[1], "n^2");
    for ladder in ladders {
        assert!(
            ladder.limits.iter().any(|limit| limit.reached && limit.frame.file == "src/limits.rs")
        );
    }
}

#[test]
fn a_product_of_variables_shows_when_they_climb_together() {
    let report = PROJECT
        .typed("run blocked_scan --param-ceiling 4096 --metric steps --format json")
        .exits(1)
        .report();
    assert_eq!(ladder(&report, "blocked_scan/n").verdict, Some(Verdict::Consistent));
    assert_guilty(ladder(&report, "blocked_scan/n,m"), "n * m");
}

#[test]
fn sizes_between_the_rungs_are_checked_and_followed_up() {
    let ladders = counted("pair_players merkle_root --param-ceiling 4096", 1);
    assert_guilty(&ladders[0], "n^2");
    assert!(ladders[0].judged_rungs().all(|rung| rung.param % 2 == 1));
    // This one asserts that its length is a power of two.
    assert_eq!(ladders[1].verdict, Some(Verdict::Consistent));
    assert!(ladders[1].notes.iter().any(|note| note.contains("tried only to be thorough")));
}

#[test]
fn the_first_call_is_judged_if_it_grows_differently() {
    let ladders = counted("top_ten --param-ceiling 2048", 1);
    assert_guilty(&ladders[0], "n^2");
    assert!(
        ladders[0].first_call && ladders[0].notes.iter().any(|note| note.contains("first call"))
    );
    assert!(!counted("top_ten --param-ceiling 2048 --cache-mode warm", 0)[0].first_call);
}

#[test]
#[cfg(unix)]
fn bytes_through_the_kernel_are_steps() {
    assert_guilty(&counted("autosave --param-ceiling 1024", 1)[0], "n^2");
}

#[test]
fn a_small_growing_allocation_breaks_a_constant_space() {
    let leak = &counted("stream_events --param-ceiling 262144", 1)[0];
    assert_guilty(leak, "n");
    assert!(leak.decided_by == Some(Metric::Space) && leak.space.unwrap().within_tolerance);
}
