//! Verdicts, blame and suggestions on real code: the workloads of `fixtures/growth`.

use std::sync::LazyLock;

use cargo_ladder::report::{Metric, Report, Status, Verdict};

use crate::support::{Project, assert_convicted, ladder};

static PROJECT: LazyLock<Project> = LazyLock::new(|| {
    let project = Project::copy("growth", "growth");
    project.run(&["verify"]).exits(0);
    project
});

/// Steps decide for most workloads, and leaving time out keeps the test quick.
fn counted(tag: &str, code: i32) -> Report {
    PROJECT.report(&["run", "--tag", tag, "--metric", "steps"], code)
}

#[test]
fn each_guilty_workload_is_slower_on_its_own_line() {
    let report = counted("guilty", 1);
    assert_eq!(report.ladders.len(), 10);
    for ladder in &report.ladders {
        assert_convicted(
            ladder,
            if ladder.name == "square_table" { Metric::Space } else { Metric::Steps },
        );
        assert_eq!(
            ladder.blame[0].growth,
            if ladder.name == "expand" { "2^n" } else { "n^2" },
            "{}",
            ladder.name
        );
    }
    assert_eq!(ladder(&report, "contains").blame[0].frames[1].file, "Cargo.toml");
    assert_eq!(ladder(&report, "contains").blame[0].inside.as_deref(), Some("contains"));
    assert!(ladder(&report, "remove_front").blame[0].share > 0.95);
}

#[test]
fn a_quadratic_term_is_found_while_it_is_one_percent_of_the_work() {
    let report = PROJECT.report(&["run", "small_rescan", "--param-ceiling", "8192"], 1);
    let (ladder, blame) = (&report.ladders[0], &report.ladders[0].blame[0]);
    assert!(ladder.steps.unwrap().within_tolerance);
    assert!((0.005..0.015).contains(&blame.share), "{blame:?}");
    assert!((2e5..2e6).contains(&blame.takes_over_at.unwrap()), "{blame:?}");
}

#[test]
fn innocent_workloads_are_consistent_by_both_metrics_together() {
    // The long cap keeps a busy machine from ending a ladder before its limit shows.
    let report = PROJECT.report(&["run", "--tag", "innocent", "--max-seconds-per-call", "10"], 0);
    assert_eq!(report.ladders.len(), 8);
    for ladder in &report.ladders {
        assert_eq!(
            ladder.verdict,
            Some(Verdict::Consistent),
            "{}: {:?}",
            ladder.name,
            ladder.reason
        );
        assert_eq!(ladder.repeatable, ladder.name != "parallel_sum", "{}", ladder.name);
    }
    let top = ladder(&report, "parallel_sum").rungs.last().unwrap();
    assert!(top.steps.unwrap() >= top.param, "other threads' work is counted");
}

#[test]
fn a_killed_rung_can_be_the_only_evidence() {
    let report = PROJECT.report(&["run", "cliff"], 1);
    let cliff = &report.ladders[0];
    assert_eq!((cliff.verdict, cliff.law.as_ref()), (Some(Verdict::Slower), None));
    assert_eq!(cliff.rungs.last().unwrap().status, Status::KilledAtCap);
}

#[test]
fn the_suggestion_names_the_textbook_law() {
    let report = counted("law", 0);
    let expected = [
        ("binary_search", "log2(n + 1)"),
        ("trial_division", "sqrt(n)"),
        ("hash_dedup", "n"),
        ("merge_sort", "n * log2(n + 1)"),
        ("dijkstra", "n * log2(n + 1)"),
        ("karatsuba", "n^1.585"),
        ("fibonacci", "1.618^n"),
        ("permutations", "n!"),
    ];
    for (name, law) in expected {
        let ladder = ladder(&report, name);
        assert_eq!(ladder.auto_fit.as_ref().unwrap().suggestion.as_deref(), Some(law), "{name}");
        assert_eq!(ladder.blame[0].frames[0].function, name);
    }
}

#[test]
fn counts_and_heap_repeat_exactly_hash_maps_included() {
    let figures = || {
        let report =
            PROJECT.report(&["run", "hash_dedup", "square_table", "--param-ceiling", "256"], 1);
        let rungs = report.ladders.iter().flat_map(|ladder| &ladder.rungs);
        rungs.map(|rung| (rung.steps.unwrap(), rung.peak_heap_bytes.unwrap())).collect::<Vec<_>>()
    };
    let first = figures();
    assert_eq!(first, figures());
    // 256 rows of 256 bytes, and the vector of 256 vectors.
    assert_eq!(first.last().unwrap().1, 256 * 256 + 256 * 24);
}
