//! The CI gate: baselines, budgets and shards; reports in every format; and `fit`.

use std::fs::{self, File};
use std::sync::LazyLock;

use cargo_ladder::report::{ChangeStatus, EndingCause, Metric, Report, Status, Verdict};
use serde_json::Value;

use crate::support::{Project, Ran, ladder, names, repository, words};

/// The name of a ladder in the fixture, its panic message, and another ladder's result.
const MARKUP: &str = "<script>a|b]]>\n::error::\x1b[31m";

static GATE: LazyLock<Project> = LazyLock::new(|| Project::built("gate", "gate"));

fn changes(report: &Report) -> Vec<(&str, ChangeStatus)> {
    let changes = &report.baseline.as_ref().unwrap().changes;
    changes.iter().map(|change| (change.name.as_str(), change.status)).collect()
}

#[test]
fn a_baseline_passes_unchanged_code_and_fails_five_percent_more_work() {
    let project = Project::copy("gate", "gate-baseline");
    project.write("target/.keep", "");
    let run = "run linear quadratic --metric steps --baseline target/base.json";
    let renew = format!("{run} --save-baseline target/base.json");
    project.typed(run).exits(2).says("cannot read `target/base.json`");
    project.typed(&renew).exits(0).says("this run will be the first").says("2 not compared");
    project.typed(&renew).exits(0).says("2 unchanged");

    let saved = project.read("target/base.json");
    project.replace("src/lib.rs", "ROUNDS: usize = 100", "ROUNDS: usize = 105");
    let ran = project.typed(&renew).exits(1).says("✗ regressed linear Steps rose 5.0%");
    ran.says("1 unchanged").says("is not saved");
    assert_eq!(project.read("target/base.json"), saved);

    project.replace("Cargo.toml", "param-floor = 64", "param-floor = 64\nregression-threshold = 6");
    project.typed(&format!("{run} --regression-threshold 4")).exits(1);
    project.typed(&renew).exits(0).says("2 unchanged");
    project.typed(run).exits(0).says("2 unchanged");
}

#[test]
fn a_known_case_stays_slower_without_failing_and_says_when_it_is_mended() {
    let project = Project::copy("gate", "gate-known");
    let declaration = "[[package.metadata.ladder]]\nname = 'work'\nrun = 'linear(*input)'\ncomplexity = 'n'\n\
                       param-schedule = [8, 16, 32, 64]\nmetric = 'steps'\nsetup.square = 'n * n'\n\
                       setup.plain = 'n'\nknown.square = 'rescans'\nknown.plain = 'old news'\n";
    project.write("Cargo.toml", project.read("Cargo.toml") + declaration);
    let ran = project.typed("run work --strict").exits(0).says("1 consistent, 1 known slower");
    ran.says("known: rescans").says("no longer slower, so remove `known` (old news)");
    assert_eq!(
        project.report(&words("run work/square"), 0).ladders[0].verdict,
        Some(Verdict::Slower)
    );
    project.replace("Cargo.toml", "known.square = 'rescans'", "");
    project.typed("run work").exits(1);
}

#[test]
fn try_judges_an_expression_against_a_given_model() {
    let attempt = "try quadratic(n) --metric steps --param-ceiling 1024 --complexity";
    GATE.typed(&format!("{attempt} n^2")).exits(0).says("✓ consistent");
    GATE.typed(&format!("{attempt} n")).exits(1).says("growing as n^2").says("complexity = \"n\"");
    GATE.typed(&format!("{attempt} m")).exits(2).says("invalid `complexity` model");
}

#[test]
fn new_and_gone_ladders_are_reported_and_pass() {
    GATE.typed("run linear constant quadratic --save-baseline target/renamed.json").exits(0);
    GATE.replace("target/renamed.json", r#""name": "constant""#, r#""name": "removed""#);
    let report = GATE.report(&words("run linear constant --baseline target/renamed.json"), 0);
    use ChangeStatus::{Gone, New, Unchanged};
    assert_eq!(changes(&report), [("linear", Unchanged), ("constant", New), ("removed", Gone)]);
}

#[test]
fn a_run_at_other_sizes_is_still_compared() {
    GATE.typed("run linear --save-baseline target/sizes.json").exits(0);
    for sizes in ["--param-ceiling 512", "--param-floor 100"] {
        let run = format!("run linear --baseline target/sizes.json {sizes}");
        let change = GATE.report(&words(&run), 0).baseline.unwrap().changes.remove(0);
        assert_eq!((change.status, change.metric), (ChangeStatus::Unchanged, Some(Metric::Steps)));
    }
}

#[test]
fn a_budget_gives_every_ladder_a_turn_and_hides_no_cut() {
    let (budget, cap) = (4.0, 2.0);
    let run = format!("run slow too_short --total-seconds {budget} --max-seconds-per-call {cap}");
    let ran = GATE.typed(&format!("{run} --format json")).exits(0);
    let report = ran.report();
    assert!(report.ladders.iter().map(|ladder| ladder.seconds).sum::<f64>() < budget + cap);
    for ladder in &report.ladders {
        assert_eq!(ladder.rungs[0].status, Status::Ok, "{ladder:#?}");
        let was_cut = ladder.ending.as_ref().unwrap().cause == EndingCause::Budget;
        assert_eq!(was_cut, ladder.name.starts_with("slow/"), "{ladder:#?}");
    }
    GATE.write("target/budget.json", ran.stdout);
    for format in words("human markdown html") {
        GATE.typed(&format!("report target/budget.json --format {format}")).says("3 cut short");
    }
}

#[test]
fn a_ladder_that_gets_no_time_is_inconclusive() {
    let run = "run slow --total-seconds 0.001";
    GATE.typed(run).exits(0).says("‼ inconclusive slow/third --total-seconds left no time");
    GATE.typed(&format!("{run} --strict")).exits(3);
}

#[test]
fn strict_turns_doubt_into_exit_3_which_a_failure_beats() {
    GATE.typed("run too_short").exits(0).says("‼ inconclusive");
    GATE.typed("run too_short --strict").exits(3);
    GATE.typed("run too_short understated --strict").exits(1);
}

#[test]
fn merged_shards_hold_the_ladders_of_a_whole_run() {
    let run = "run --param-ceiling 64 --metric time";
    let mut merge = "report".to_owned();
    let mut count = 0;
    for shard in 1..=3 {
        let file = format!("target/shard-{shard}.json");
        GATE.typed(&format!("{run} --shard {shard}/3 --output {file}")).exits(0);
        let held = GATE.report(&["report", &file], 0);
        let listed = GATE.report(&["list", "--shard", &format!("{shard}/3")], 0);
        assert_eq!(names(&held), names(&listed));
        count += held.ladders.len();
        merge += &format!(" {file}");
    }
    let (whole, merged) = (GATE.report(&words(run), 0), GATE.report(&words(&merge), 0));
    let mut expected = names(&whole);
    expected.sort_unstable();
    assert_eq!((count, names(&merged)), (expected.len(), expected));
    GATE.typed("run --shard 4/3").exits(2).says("such as 2/4");
}

#[test]
fn counting_in_parallel_changes_no_count() {
    let counts = |jobs| {
        let report = GATE.report(&["run", "--tag", "true", "-j", jobs], 0);
        let rungs = report.ladders.into_iter().flat_map(|ladder| ladder.rungs);
        rungs.map(|rung| (rung.param, rung.steps.unwrap())).collect::<Vec<_>>()
    };
    assert_eq!(counts("1"), counts("4"));
}

#[test]
fn hostile_text_stays_text_in_every_format() {
    let compare = |format: &str| {
        let line = format!("compare --tag hostile --param-ceiling 256 --format {format}");
        let ran = GATE.typed(&line).exits(1);
        assert!(!ran.stdout.lines().any(|line| line.trim_start().starts_with("::")), "{format}");
        ran.never_says("\x1b")
    };
    let report = compare("json").report();
    assert!(ladder(&report, MARKUP).reason.as_ref().unwrap().contains("<script>a|b]]>"));
    assert!(report.comparisons[0].previews[1].contains("<script>a|b]]>"));

    compare("human").says(r"<script>a|b]]>\n::error::\u{1b}[31m");
    compare("html").says("&lt;script&gt;").never_says("<script");
    compare("junit").says("<failure").says("&lt;script&gt;").never_says("<script");
    let markdown = compare("markdown").stdout;
    let outside_fences: String = markdown.split("```").step_by(2).collect();
    assert!(outside_fences.contains("script") && !outside_fences.contains("a|b"), "{markdown}");
    let bencher: Value = serde_json::from_str(&compare("bencher").stdout).unwrap();
    assert!(bencher["gate::preview/64"]["latency"]["value"].is_number());
}

#[test]
fn the_extension_of_the_output_chooses_the_format() {
    let project = Project::copy("reports", "gate-extensions");
    project.write("target/.keep", "");
    for (arguments, start) in [
        ("a.json", "{"),
        ("a.xml", "<?xml"),
        ("a.HTML", "<!DOCTYPE html>"),
        ("a.md", "#"),
        ("a.txt", "understated"),
        ("b.json --format junit", "<?xml"),
    ] {
        let ran = project.typed(&format!("report v1.json --output target/{arguments}")).exits(1);
        assert_eq!(ran.says("not everything passed").stdout, "");
        let written = project.read(&format!("target/{}", words(arguments)[0]));
        assert!(written.starts_with(start) && !written.contains('\x1b'), "{written}");
    }
}

#[test]
fn github_gets_annotations_and_a_step_summary() {
    let github = [("GITHUB_ACTIONS", "true"), ("GITHUB_STEP_SUMMARY", "target/summary.md")];
    GATE.write("target/summary.md", "An earlier step.\n");
    let ran = GATE.typed_with(&github, "run understated too_short").exits(1);
    ran.says("::error title=cargo ladder%3A understated,file=src/lib.rs,line=17,")
        .says("::warning title=cargo ladder%3A too_short,file=Cargo.toml,");
    let summary = GATE.read("target/summary.md");
    assert!(summary.starts_with("An earlier step.\n") && summary.contains("understated"));

    let ran = GATE.typed_with(&github, "run --tag hostile --format json").exits(1);
    assert_eq!(ran.report().ladders.len(), 2);
    assert_eq!(ran.stderr.lines().filter(|line| line.starts_with("::")).count(), 1);
}

#[test]
fn files_that_cannot_be_written_fail_before_anything_is_built() {
    let project = Project::copy("gate", "gate-unwritable");
    for (flags, words) in [
        ("--output missing/run.json", "its folder does not exist"),
        ("--output src", "it is a folder"),
        ("--save-baseline missing/run.json", "its folder does not exist"),
        ("--save-baseline a.json --output ./a.json", "would overwrite `a.json`"),
    ] {
        project.typed(&format!("run {flags}")).exits(2).says(words);
    }
    assert!(!project.root.join("target").exists());
}

#[test]
fn a_report_never_replaces_what_it_is_made_from() {
    let project = Project::copy("reports", "gate-overwrite");
    project.write("times.csv", "1,1\n2,2\n");
    project.typed("report v1.json --format html -o v1.json").exits(2).says("would overwrite");
    project.typed("fit times.csv -o times.csv").exits(2).says("would overwrite");
}

#[test]
fn bad_reports_are_refused_with_the_place_and_the_cause() {
    let project = Project::copy("reports", "gate-bad-reports");
    let good = project.read("v1.json");
    for (text, cause) in [
        (good.lines().take(40).collect::<Vec<_>>().join("\n"), "the file is cut short"),
        (r#"{ "results": [] }"#.to_owned(), "this is not a cargo ladder report"),
        (good.replace(r#""format_version": 1"#, r#""format_version": 2"#), "reads up to 1"),
        (good.replace(r#""slower""#, r#""sluggish""#), "sluggish"),
    ] {
        project.write("bad.json", text);
        for command in ["report v1.json bad.json", "run --baseline bad.json"] {
            project.typed(command).exits(2).says("`bad.json`: line").says(cause);
        }
    }
}

/// Whether `whole` has every value of `part`, in the same place.
fn holds(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) => {
            fields.iter().all(|(key, part)| whole.get(key).is_some_and(|whole| holds(whole, part)))
        }
        Value::Array(items) => items.iter().enumerate().all(|(i, part)| holds(&whole[i], part)),
        _ => whole == part,
    }
}

#[test]
fn a_report_of_the_first_release_opens_whole() {
    let project = Project::copy("reports", "gate-v1");
    for file in ["v1.json", "0.1.0.json"] {
        let reopened = project.typed(&format!("report {file} --format json")).stdout;
        let [reopened, saved] =
            [reopened, project.read(file)].map(|text| serde_json::from_str(&text).unwrap());
        assert!(holds(&reopened, &saved), "{file}");
    }
}

#[test]
fn the_published_schema_is_current() {
    let schema = Project::empty("gate-schema").typed("schema").exits(0).stdout;
    let published = fs::read_to_string(repository().join("docs/report.schema.json")).unwrap();
    assert!(schema == published, "run `cargo run -- schema > docs/report.schema.json`");
}

#[test]
fn fit_reads_every_kind_of_source() {
    let project = Project::copy("measurements", "fit-sources");
    let sources = "csv/wide.csv criterion hyperfine/commands.json google-benchmark/families.json";
    for source in words(sources) {
        let report = project.report(&["fit", source], 0);
        assert!(report.ladders.len() >= 2, "{source}");
        assert!(report.ladders.iter().all(|l| l.verdict.is_none() && l.auto_fit.is_some()));
    }
    let report = project.report(&words("fit csv/wide.csv --complexity nlogn"), 1);
    let verdicts: Vec<_> = report.ladders.iter().map(|ladder| ladder.verdict.unwrap()).collect();
    assert_eq!(verdicts, [Verdict::Consistent, Verdict::Slower]);

    project.typed("fit csv/wide.csv").exits(0).never_says("stdLogC");
    project.typed("fit csv/wide.csv --auto-fit").exits(0).says("stdLogC");
}

fn fit_stdin(name: &str, table: &str, flags: &str) -> Ran {
    let project = Project::empty(name);
    project.write("table", table);
    let mut command = project.command(&words(&format!("fit - {flags}")));
    command.stdin(File::open(project.root.join("table")).unwrap());
    project.run_with(&mut command, |command| command.output().unwrap())
}

#[test]
fn fit_sorts_rows_and_takes_medians_and_its_rules_from_flags() {
    let table = "1000,1e6\n10,100\n100,1e4\n100,1\n100,1e9\n10000,1e8\n";
    let fit = |flags: &str| fit_stdin("fit-stdin", table, &format!("--format json {flags}"));
    let ladder = fit("--complexity n^2 --auto-fit").exits(0).report().ladders.remove(0);
    let costs: Vec<_> = ladder.rungs.iter().map(|rung| rung.per_call_nanos.unwrap()).collect();
    assert_eq!(costs, [1e2, 1e4, 1e6, 1e8]);
    assert_eq!(ladder.verdict, Some(Verdict::Consistent));
    assert_eq!(ladder.auto_fit.unwrap().ranking[0].model, "n^2");

    fit("--complexity n^1.7 --warmup-fraction 0").exits(1);
    fit("--complexity n^1.7 --warmup-fraction 0 --slope-tolerance 0.4").exits(0);
    fit("--slope-tolerance 0.4").exits(0).says("no effect without --complexity");
}

#[test]
fn fit_pools_a_very_long_series() {
    let table: String = (1..=20_000u64).map(|n| format!("{n},{}\n", n * n)).collect();
    let ran = fit_stdin("fit-long", &table, "--complexity n^2 --format json").exits(0);
    let ladder = ran.says("20,000 sizes were pooled").report().ladders.remove(0);
    assert_eq!((ladder.rungs.len(), ladder.verdict), (2000, Some(Verdict::Consistent)));
}

#[test]
fn fit_refuses_bad_input_with_the_place_and_the_cause() {
    for (table, flags, words) in [
        ("n,t\n1,2\n2,-3\n", "", "line 3: the cost `-3` in `t` is negative"),
        ("n,t\n1,2\n2,\n4,5\n", "", "line 3"),
        ("n,t\n1,2\n2,fast\n4,5\n", "", "line 3"),
        ("", "", "no rows"),
        ("1,2\n", "--complexity n^^2", "invalid model"),
    ] {
        fit_stdin("fit-bad", table, flags).exits(2).says(words);
    }
    Project::empty("fit-missing").typed("fit times.csv").exits(2).says("cannot read `times.csv`");
}
