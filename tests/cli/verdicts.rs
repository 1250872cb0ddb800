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
            ladder.blame[0].growth.as_ref().unwrap(),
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
    assert!((0.002..0.015).contains(&blame.share), "{blame:?}");
    assert!((2e5..1e7).contains(&blame.takes_over_at.unwrap()), "{blame:?}");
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
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn work_outside_rust_is_convicted_by_its_bytes_or_by_the_clock() {
    let report = PROJECT.report(&["run", "--tag", "unseen"], 1);
    assert_convicted(ladder(&report, "reread"), Metric::Steps);
    for ladder in ["sleep", "rescan_in_c"].map(|name| ladder(&report, name)) {
        assert_convicted(ladder, Metric::Time);
        assert!(ladder.disagreement.as_ref().unwrap().starts_with("time decided"));
    }
}

#[test]
fn recursion_through_closures_is_a_loop() {
    let layers = &PROJECT.report(&["run", "boxed_layers"], 1).ladders[0];
    assert!(layers.steps.unwrap().within_tolerance);
    assert!(
        layers.blame[0].frames[0].source.as_ref().unwrap().ends_with("// guilty"),
        "{:?}",
        layers.blame
    );
}

#[test]
fn a_limit_that_is_out_of_reach_is_named() {
    let ladder = &PROJECT.report(&["run", "spills_far_off", "--metric", "steps"], 0).ladders[0];
    let limit = &ladder.limits[0];
    assert_eq!((limit.param, limit.reached), (9_000_000, false));
    assert!(limit.frame.source.as_ref().unwrap().ends_with("// limit"), "{limit:?}");
    assert!(ladder.notes.iter().any(|note| note.contains("limit near n = 9,000,000")));
}

#[test]
fn a_limit_that_is_only_written_is_climbed_past_too() {
    let ladder = &PROJECT.report(&["run", "sliding_window", "--metric", "steps"], 0).ladders[0];
    assert!(ladder.verdict == Some(Verdict::Consistent) && ladder.limits.is_empty());
}

#[test]
fn a_failed_ladder_still_gives_its_growth_its_blame_and_a_ceiling() {
    let ladder = &PROJECT.report(&["run", "fixed_capacity"], 1).ladders[0];
    assert_eq!((ladder.verdict, ladder.law.as_deref()), (Some(Verdict::Failed), Some("n^2")));
    assert!(ladder.blame[0].frames[0].source.as_ref().unwrap().ends_with("// guilty"));
    assert!(ladder.advice.as_ref().unwrap().ends_with("`param-ceiling = 2048`"));
}

#[test]
fn what_was_not_judged_is_said() {
    PROJECT
        .typed("run members --metric steps")
        .exits(0)
        .says("dropping the result, or the input, grows as n^2");
    PROJECT
        .typed("run members --param-schedule doubling --full --max-seconds-per-call 0.05")
        .exits(0)
        .says("stopped while dropping the result");
    PROJECT.typed("run never_run --strict").exits(3).says("without running it");
}

#[test]
fn a_search_that_is_declared_constant_is_called_a_logarithm() {
    let run = "run search_as_constant --metric steps";
    PROJECT.typed(run).exits(0).says("steps grow as log2(n + 1)").never_says("is constant");
    PROJECT.typed(&format!("{run} --slope-tolerance 0.1")).exits(1).says("growing as log2(n + 1)");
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
