//! The formats for other programs.

use serde_json::{Value, json};

use super::*;
use crate::render::github;
use crate::report::*;

fn benchmarks(ladders: Vec<LadderReport>) -> serde_json::Map<String, Value> {
    serde_json::from_str(&shown(&Report::new(ladders), Format::Bencher)).unwrap()
}

fn annotations(ladders: Vec<LadderReport>, options: Options) -> String {
    github::annotations(&Report::new(ladders), options)
}

#[test]
fn junit_fails_exactly_when_the_report_does() {
    let full = sample::report();
    let capped = Rung { status: Status::KilledAtCap, ..Rung::default() };
    let no_data = LadderReport { rungs: vec![capped], ..LadderReport::default() };
    let ladders = full.ladders.iter().cloned().chain([no_data]);
    let mut reports: Vec<_> = ladders.map(|ladder| Report::new(vec![ladder])).collect();
    reports.push(Report { baseline: full.baseline.clone(), ..Report::new(Vec::new()) });
    for must_agree in [false, true] {
        let comparisons = vec![Comparison { must_agree, ..full.comparisons[0].clone() }];
        reports.push(Report { comparisons, ..Report::new(Vec::new()) });
    }
    for report in &reports {
        for options in [Options::default(), STRICT] {
            let xml = render(report, Format::Junit, options);
            let expected = match report.outcome(options.strict) {
                Outcome::Passed => (false, false),
                Outcome::Failed | Outcome::Undecided => (true, false),
                Outcome::Error => (false, true),
            };
            assert_eq!((xml.contains("<failure"), xml.contains("<error")), expected, "{xml}");
        }
    }
    assert_eq!(shown(&full, Format::Junit).matches("<testcase ").count(), 7 + 1 + 2);
}

fn against_baseline(status: ChangeStatus) -> Report {
    let ladder = sample::ladder("sort", "n", &[8, 16, 32], |n| n);
    let change = Change::of(&ladder, status, "Why.");
    let baseline = BaselineReport { file: "base.json".into(), commit: None, changes: vec![change] };
    let other = sample::ladder("other", "n", &[8, 16, 32], |n| n);
    Report { baseline: Some(baseline), ..Report::new(vec![ladder, other]) }
}

#[test]
fn a_regressed_ladder_is_never_listed_as_passing() {
    let report = against_baseline(ChangeStatus::Regressed);
    let markdown = shown(&report, Format::Markdown);
    let passing = markdown.split_once("### Passing").unwrap().1;
    assert!(passing.contains("other") && !passing.contains("sort"), "{markdown}");
    let html = shown(&report, Format::Html);
    let mut lines =
        html.split("<li>").filter(|line| line.split("</li>").next().unwrap().contains(">sort<"));
    assert!(
        lines.clone().count() == 2
            && lines.all(|line| line.starts_with("<span class=\"badge bad\"")),
        "{html}"
    );
    assert_eq!(github::annotations(&report, Options::default()).lines().count(), 1);
    assert!(shown(&report, Format::Human).contains("1 problem in 2 ladders"));
    let styled = crate::render::render(&report, Format::Human, Options::default());
    let is_green =
        |name| styled.lines().any(|line| line.contains(name) && line.contains("\x1b[32"));
    assert!(is_green("other") && !is_green("sort"), "{styled}");
}

#[test]
fn a_ladder_that_was_not_compared_shows_in_the_summary_and_as_a_warning() {
    let report = against_baseline(ChangeStatus::NotCompared);
    assert_in_order(
        &shown(&report, Format::Human),
        &["Summary", "no problem found", "1 not compared"],
    );
    let text = github::annotations(&report, Options::default());
    assert!(text.starts_with("::warning") && text.contains("not compared: Why."), "{text}");
}

#[test]
fn bencher_gets_one_benchmark_per_ok_rung() {
    let all = benchmarks(vec![sample::failed(), sample::fixed()]);
    let names: Vec<_> = all.keys().collect();
    assert_eq!(names, ["demo::parse/1", "demo::parse/2", "demo::parse/4", "demo::sudoku"]);
    let measures = json!({
        "latency": { "value": 2.5e6, "lower_value": 2.4e6, "upper_value": 3.1e6 },
        "steps": { "value": 7e6 },
        "heap": { "value": 2048.0 },
    });
    assert_eq!(all["demo::sudoku"], measures);
}

#[test]
fn bencher_names_stay_short_and_unique() {
    let ladder = |end| sample::ladder(&("é".repeat(600) + end), "n", &[8, 8, 16], |n| n);
    let all = benchmarks(vec![ladder("a"), ladder("b")]);
    assert_eq!(all.len(), 6);
    assert!(all.keys().all(|name| name.len() <= 1024));
}

#[test]
fn blame_is_annotated_on_the_nearest_line_in_the_repository() {
    let mut ladder = sample::slower();
    let places = ["src/lib.rs,line=12", "src/tidy.rs,line=140", "Cargo.toml,line=20"];
    for (frame, place) in places.into_iter().enumerate() {
        let text = annotations(vec![ladder.clone()], Options::default());
        let start = format!("::error title=cargo ladder%3A dedup,file=crates/demo/{place},col=9::");
        assert!(text.starts_with(&start) && text.lines().count() == 1, "{text}");
        assert_in_order(&text, &["src/lib.rs:12:9", "%0A97%25 of the work"]);
        if let Some(frame) = ladder.blame[0].frames.get_mut(frame) {
            frame.repository_file = None;
        }
    }
}

#[test]
fn every_problem_is_annotated_up_to_the_limit() {
    let text = github::annotations(&sample::report(), Options::default());
    let parts = ["::slower", "::failed", "line=31", "::mismatch", "::regressed", "\n::warning "];
    assert_in_order(&text, &parts);
    assert!(annotations(vec![sample::inconclusive()], STRICT).starts_with("::error "));
    assert_eq!(annotations(vec![sample::sort()], STRICT), "");

    let text = annotations(vec![sample::slower(); 13], Options::default());
    assert_eq!(text.matches("::error ").count(), 10);
    assert_in_order(&text, &["::notice ", "3 more annotations"]);
}

#[test]
fn markdown_leads_with_the_problems() {
    let parts = [
        "## ✗ cargo ladder: 5 problems in 7 ladders",
        "| `dedup` |",
        "### Baseline",
        "### `merge_sort vs dedup`",
        "### `merge_sort`",
        "| `n * log2(n + 1)` | 0.002 | ← |",
        "### `dedup`",
        "12 | if !seen.contains(&item) {",
        "| 128 | 5.32 µs | 377 | 101 | 12,937 | 1.00 KiB | † |",
        "<details><summary><code>sudoku</code></summary>",
    ];
    let markdown = shown(&sample::report(), Format::Markdown);
    assert_in_order(&markdown, &parts);
    assert_eq!(github::step_summary(&sample::report(), Options::default()), markdown);
}

#[test]
fn a_long_step_summary_drops_passing_detail_and_says_so() {
    let mut ladders = vec![sample::sort(); 800];
    ladders.push(sample::slower());
    let text = github::step_summary(&Report::new(ladders), Options::default());
    assert!(text.len() < 1 << 20);
    assert_eq!(text.matches("| `merge_sort` |").count(), 800);
    let left_out = 800 - text.matches("</details>").count();
    assert_in_order(&text, &["seen.contains", &format!("details of {left_out} passing ladders.")]);

    let huge = LadderReport { error: Some("x".repeat(2 << 20)), ..sample::not_built() };
    let text = github::step_summary(&Report::new(vec![huge]), Options::default());
    assert!(text.len() < 1 << 20 && text.contains("2 other sections"));
}

#[test]
fn the_page_is_self_contained_and_draws_what_was_measured() {
    let page = shown(&sample::report(), Format::Html);
    for outside in ["<script", "<link", "src=", "url(", "@import", "://"] {
        assert!(!page.contains(outside), "{outside}");
    }
    let parts = ["href=\"#ladder-2\"", "n ≈ 68</text>", "id=\"ladder-2\"", "<mark>if !seen"];
    assert_in_order(&page, &parts);

    let plots = |ladder| shown(&Report::new(vec![ladder]), Format::Html).matches("<svg").count();
    let ladders = [sample::sort(), sample::exponential(), sample::inconclusive(), sample::fixed()];
    assert_eq!(ladders.map(plots), [4, 3, 2, 0]);
}

#[test]
fn an_empty_report_still_has_a_test_case() {
    assert_eq!(shown(&Report::new(Vec::new()), Format::Junit).matches("<testcase ").count(), 1);
}
