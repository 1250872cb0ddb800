//! The main job: `list`, `run` and `compare`, and what goes wrong before anything is measured.

use std::process::Command;
use std::sync::LazyLock;

use cargo_ladder::report::{Comparison, Metric, Schedule, Verdict};
use serde_json::Value;

use crate::authoring::AUTHORING;
use crate::support::{Project, Ran, ladder, names, words};

const LADDERS: [&str; 5] = ["fib", "fib_naive", "merge_sort", "insertion_sort", "binary_search"];
const ESCAPE: &str = "\x1b";

static DEMO: LazyLock<Project> = LazyLock::new(|| Project::built("demo", "demo"));
static RUN: LazyLock<Ran> = LazyLock::new(|| DEMO.typed("run --auto-fit --format json").exits(0));

#[test]
fn list_shows_the_declarations_and_builds_nothing() {
    let project = Project::copy("demo", "demo-list");
    project.typed("list").exits(0).says("merge_sort n log n, space n [sort]");
    assert_eq!(names(&project.report(&["list"], 0)), LADDERS);
    assert!(!project.root.join("target").exists());
}

#[test]
fn every_declaration_of_the_demo_holds() {
    let report = RUN.report();
    assert_eq!(names(&report), LADDERS);
    for ladder in &report.ladders {
        assert_eq!(ladder.verdict, Some(Verdict::Consistent), "{ladder:#?}");
        assert_eq!(ladder.decided_by, Some(Metric::Steps));
        assert!(ladder.ending.is_some());
    }
}

#[test]
fn the_json_has_the_fields_that_scripts_rely_on() {
    let document: Value = serde_json::from_str(&RUN.stdout).unwrap();
    let has = |object: &str, fields: &str| {
        for field in words(fields) {
            assert!(document.pointer(&format!("{object}/{field}")).is_some(), "{object}/{field}");
        }
    };
    assert_eq!(document["format_version"], 1);
    has("", "ladders comparisons");
    has("/ladders/2", "name package complexity schedule verdict decided_by error blame");
    has("/ladders/2/rungs/0", "param status part_of_verdict trimmed");
    has("/ladders/2/rungs/0", "per_call_nanos steps peak_heap_bytes");
    has("/ladders/2/auto_fit", "ranking/5/model ranking/5/std_log_c decisive suggestion");
    for metric in ["time", "steps", "space"] {
        has(&format!("/ladders/2/{metric}"), "within_tolerance slope c_min c_max");
    }
    let sort = &document["ladders"][2];
    let spelt = ["package", "schedule", "verdict", "decided_by"].map(|field| &sort[field]);
    assert_eq!(spelt, ["demo", "doubling", "consistent", "steps"]);
    assert_eq!(sort["rungs"][0]["status"], "ok");
}

#[test]
fn the_report_says_where_it_was_measured() {
    let environment = RUN.report().ladders.remove(0).environment.unwrap();
    assert!(environment.compiler.starts_with("rustc 1."));
    assert!(environment.target.starts_with("x86_64-"));
    assert!(!environment.cpu.is_empty());
    assert_eq!(environment.git_commit, Some(DEMO.git(&["rev-parse", "HEAD"])));
}

#[test]
fn an_exponential_is_probed_swept_and_judged_by_the_narrow_check() {
    let report = RUN.report();
    let naive = ladder(&report, "fib_naive");
    assert_eq!(naive.schedule, Schedule::Linear);
    let probes: Vec<_> = naive.rungs.iter().filter(|rung| rung.probe).collect();
    assert!(probes.len() >= 3 && probes.iter().all(|rung| !rung.part_of_verdict));
    let steps = naive.steps.unwrap();
    assert!(steps.within_tolerance && steps.slope.is_none());

    DEMO.write("target/run.json", &RUN.stdout);
    DEMO.typed("report target/run.json").exits(0).says("probe").says("narrow range, cMax/cMin");
}

#[test]
fn colour_is_for_terminals_and_those_who_ask() {
    let run = "run fib --param-ceiling 4096";
    let piped = DEMO.typed(run).exits(0).says("✓ consistent").never_says(ESCAPE).never_says("\r");
    piped.never_says("\n\n\n");
    let forced = ("CLICOLOR_FORCE", "1");
    DEMO.typed_with(&[forced, ("NO_COLOR", "")], run).says(ESCAPE);
    DEMO.typed_with(&[forced, ("NO_COLOR", "1")], run).never_says(ESCAPE);
    DEMO.typed_with(&[forced], &format!("{run} --color never")).never_says(ESCAPE);
    DEMO.typed_with(&[("NO_COLOR", "1")], &format!("{run} --color always")).says(ESCAPE);
    DEMO.typed(&format!("{run} --color always --format json")).report();
}

#[test]
fn a_bare_compare_pairs_ladders_by_tag() {
    let ran = DEMO.typed("compare --auto-fit").exits(0).never_says("\n\n\n");
    let ran = ran.says("fib vs fib_naive tag fibonacci").says("merge_sort vs insertion_sort");
    assert_eq!(ran.stdout.matches("✓ agree").count(), 2, "{}", ran.stdout);
    assert_eq!(ran.stdout.matches("stdLogC").count(), LADDERS.len());
}

#[test]
fn a_planted_bug_shows_its_first_size_and_both_results() {
    let compare = "compare triangle triangle_with_bug --param-ceiling 128";
    let ran = AUTHORING.typed(compare).exits(1).says("results first differ at n = 32");
    ran.says("triangle 528 triangle_with_bug 508").says("at n = 64; 128");
    let found = AUTHORING.report(&words(compare), 1).comparisons.remove(0);
    assert_eq!((found.agree_on_common, found.first_divergence), (Some(false), Some(32)));
    assert_eq!(found.common_params, [1, 2, 4, 8, 16, 32, 64, 128]);
}

#[test]
fn a_mismatch_passes_if_nobody_claimed_agreement() {
    let project = Project::copy("demo", "demo-mismatch");
    project.replace("src/lib.rs", "0 | 1 => n.into()", "0 | 1 => 1");
    let compare = "compare --metric time --param-ceiling 2";
    project.typed(compare).exits(0).says("mismatch").says("this does not count");
}

fn compared(ladders: &str) -> Comparison {
    AUTHORING
        .report(&words(&format!("compare {ladders} --param-ceiling 8")), 0)
        .comparisons
        .remove(0)
}

#[test]
fn equal_values_agree_whatever_their_width_or_order() {
    assert_eq!(compared("triangle triangle_u32").agree_on_common, Some(true));
    assert_eq!(compared("map_up map_down").agree_on_common, Some(true));
}

#[test]
fn results_that_cannot_be_checked_never_agree() {
    for (ladders, reason) in [
        ("triangle unit", "returns `()`"),
        ("triangle opaque", "neither `Debug` nor `Hash`"),
        ("triangle varying", "from call to call"),
        ("triangle words/a", "no size in common"),
    ] {
        let found = compared(ladders);
        assert_eq!(found.agree_on_common, None);
        assert!(found.cannot_check.as_ref().unwrap().contains(reason), "{found:?}");
    }
}

#[test]
fn ladders_are_selected_by_name_tag_and_filter() {
    for (selection, expected) in [
        ("binary_search demo::fib", "binary_search fib"),
        ("--tag sort", "merge_sort insertion_sort"),
        ("--tag sort,fibonacci --filter i", "fib fib_naive insertion_sort"),
        ("--filter fib", "fib fib_naive"),
    ] {
        let report = DEMO.report(&words(&format!("run --param-ceiling 1 {selection}")), 0);
        assert_eq!(names(&report), words(expected));
    }
}

#[test]
fn a_selection_of_nothing_is_an_error() {
    let project = Project::copy("demo", "demo-selection");
    project.typed("run merge_srot").exits(2).says("did you mean `merge_sort`?");
    project.typed("run --tag sorts").exits(2).says("did you mean `sort`?");
    project.typed("run --tag sort --filter fib").exits(2).says("no ladder matches");
    project.typed("compare fib").exits(2).says("two or more ladders");
    project.typed("compare --shard 1/2").exits(2).says("use --shard with `run`");
}

#[test]
fn manifest_errors_point_into_the_manifest() {
    let project = Project::copy("manual", "demo-manifest");
    let package = project.read("Cargo.toml");
    let fib = "[[package.metadata.ladder]]\nrun = 'fib'\n";
    for (declaration, words) in [
        (format!("{fib}complexty = 'n'"), "did you mean `complexity`?"),
        (format!("{fib}tags = 3"), "tags = [\"a\", \"b\"]"),
        (format!("{fib}complexity = 'n^^2'"), "invalid `complexity` model"),
        (format!("{fib}{fib}"), "two ladders are named `fib`"),
        (format!("{fib}param-floor = 9\nparam-ceiling = 8"), "is above `param-ceiling`"),
        (format!("{fib}param-schedule = []"), "this list is empty"),
        (fib.replace("[[", "[").replace("]]", "]"), "use double brackets"),
    ] {
        project.write("Cargo.toml", format!("{package}{declaration}"));
        let ran = project.typed("run").exits(2).says("--> Cargo.toml:").says(words);
        assert_eq!(ran.stdout, "");
    }
}

#[test]
fn a_package_without_declarations_gets_an_example() {
    let project = Project::copy("manual", "demo-undeclared");
    for command in ["run", "list", "compare", "verify"] {
        project.typed(command).exits(2).says("[[package.metadata.ladder]]").says("ladder try");
    }
}

#[test]
fn the_binary_also_runs_without_cargo_in_front() {
    let project = Project::copy("demo", "demo-direct");
    let mut direct = Command::new(env!("CARGO_BIN_EXE_cargo-ladder"));
    direct.arg("list").current_dir(&project.root).env_remove("CLICOLOR_FORCE");
    direct.env_remove("CARGO_TERM_COLOR");
    let ran = project.run_with(&mut direct, |command| command.output().unwrap()).exits(0);
    assert_eq!(ran.stdout, project.typed("list").stdout);
}
