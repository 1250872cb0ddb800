//! The human report.

use super::*;
use crate::render::human;
use crate::report::*;

fn whole(ladder: &LadderReport) -> String {
    plain(&human::ladder(ladder, false, Options::default()))
}

fn cases(count: usize) -> Vec<LadderReport> {
    let case = |i| sample::ladder(&format!("parse/case{i}"), "n", &sample::doubling(6), |n| n);
    (0..count).map(case).collect()
}

#[test]
fn a_slower_ladder_reads_table_then_verdict_then_blame() {
    let mut ladder = sample::slower();
    ladder.rungs.drain(..7);
    ladder.rungs.truncate(2);
    let expected = "
dedup  demo · declared n · doubling schedule

    n   time/call   repeats     C    steps       heap
  128     5.32 µs       377   101   12,937   1.00 KiB  †
  256     21.2 µs        95   197   50,441   2.00 KiB
  C = steps / n · † warm-up, not judged

  ended: the verdict settled
  time:  β = +0.970  cMin = 82.7  cMax = 1230  outside tolerance
  steps: β = +0.970  cMin = 197   cMax = 3080  outside tolerance
  ✗ slower: steps grow as n^2, not n, from n = 256 to 4,096

  blame: this line's cost grows as n^2
    --> src/lib.rs:12:9 in demo::dedup
     |
  12 | if !seen.contains(&item) {
     | ^^^^^^^^^^^^^^^^^^^^^^^^^^ 97% of the work, inside slice::contains
     = overtakes the rest near n = 12,000
     = called from src/tidy.rs:140:9 in demo::tidy
         let unique = dedup(&items);

";
    assert_eq!(whole(&ladder), expected);
}

#[test]
fn probes_caps_and_narrow_ranges_are_named() {
    let parts = ["0 B  probe", "64  probe, killed at the cap", "narrow range, cMax/cMin = 1.05"];
    assert_in_order(&whole(&sample::exponential()), &parts);
}

#[test]
fn columns_without_data_are_left_out() {
    let text = whole(&sample::inconclusive());
    assert!(!text.contains("steps") && !text.contains("heap"), "{text}");
    let doubt = "‼ inconclusive: caches could explain the drift; raise `param-ceiling`\n";
    assert_in_order(&text, &["spread", "18.0 ns – 24.0 ns", doubt, "note: the judged rungs"]);
}

#[test]
fn a_fixed_problem_has_no_sizes() {
    let lines = [
        "\n   median       min       max   repeats       steps       heap",
        "\n  2.50 ms   2.40 ms   3.10 ms         5   7,000,000   2.00 KiB\n",
    ];
    assert_in_order(&whole(&sample::fixed()), &[&lines.concat()]);
}

#[test]
fn c_survives_a_model_that_overflows() {
    let mut ladder = sample::ladder("easy", "2^n", &[2048, 4096, 8192], |_| 1.0);
    ladder.steps.iter_mut().for_each(|series| (series.c_min, series.c_max) = (0.0, 0.0));
    assert_in_order(&whole(&ladder), &["3.09e-617", "cMin = 9.17e-2467", "cMax = 3.09e-617"]);
}

#[test]
fn only_a_decisive_fit_gets_the_arrow() {
    let mut ladder = sample::sort();
    let paste = "estimate)\n    complexity = \"n * log2(n + 1)\"\n";
    assert_in_order(&whole(&ladder), &["✓ consistent", "stdLogC", "0.002  ←\n", paste]);

    let fit = ladder.auto_fit.as_mut().unwrap();
    (fit.decisive, fit.inconclusive) = (false, Some("two models tie".into()));
    let text = whole(&ladder);
    assert!(!text.contains('←') && text.contains("‼ inconclusive: two models tie"), "{text}");
}

#[test]
fn a_declaration_comes_last_and_can_be_pasted() {
    let declaration = "[[package.metadata.ladder]]\nrun = \"parse\"\nsetup = '\"##[\".repeat(n)'";
    let ladder = LadderReport { declaration: Some(declaration.into()), ..sample::sort() };
    let text = render(&Report::new(vec![ladder]), Format::Human, Options::default());
    let pasted = &text[text.find("\n[[package").unwrap()..];
    assert!(!pasted.contains("##["));
    assert_eq!(pasted.parse::<toml::Table>(), declaration.parse::<toml::Table>());
}

#[test]
fn several_ladders_take_a_line_each_unless_they_need_attention() {
    let tables = |report: &Report, options| {
        render(report, Format::Human, options).matches("time/call").count()
    };
    assert_eq!(tables(&Report::new(cases(1)), Options::default()), 1);

    let mut report = Report::new(cases(12));
    assert_eq!((tables(&report, Options::default()), tables(&report, VERBOSE)), (0, 12));
    report.ladders[0].verdict = Some(Verdict::Slower);
    report.ladders[1].verdict = Some(Verdict::Inconclusive);
    report.ladders[2].auto_fit = Some(AutoFit::default());
    report.comparisons.push(sample::comparison(&report.ladders[3], &report.ladders[4]));
    let unmodelled = &mut report.ladders[5];
    (unmodelled.complexity, unmodelled.verdict) = (None, None);
    (unmodelled.law, unmodelled.auto_fit) = (Some("n^2".into()), Some(AutoFit::default()));
    assert_eq!(tables(&report, Options::default()), 5);
    let line = "\n  • measured    parse/case5             grows as n^2 (an estimate)\n";
    assert_in_order(&shown(&report, Format::Human), &[line]);
}

#[test]
fn six_passes_take_few_lines_and_none_reads_as_a_failure() {
    let mut report = Report::new(cases(6));
    assert!(shown(&report, Format::Human).lines().count() <= 12);
    let pass = &mut report.ladders[0];
    pass.time.iter_mut().for_each(|time| time.within_tolerance = false);
    pass.disagreement = Some("caches".into());
    let text = whole(pass);
    assert!(!text.contains("outside") && !text.contains("caches"), "{text}");
}

#[test]
fn a_problem_among_several_gets_its_judged_rungs_and_its_setup() {
    let ladder = LadderReport { setup: Some("make(n)".into()), ..sample::slower() };
    let text = plain(&human::ladder(&ladder, true, Options::default()));
    assert_in_order(&text, &["4,096", "setup: make(n)", "✗ slower", "blame:"]);
    assert!(!text.contains('†') && !text.contains("cMin"), "{text}");
}

#[test]
fn the_closing_ends_with_the_failures() {
    let report = Report { interrupted: true, ..sample::report() };
    let parts = [
        "merge_sort vs dedup",
        "4,096        28.5×         28.5×",
        "dedup is cheaper below n ≈ 68, and merge_sort above",
        "✗ mismatch: results first differ at n = 4\n    merge_sort  [1, 2, 2, 3]\n",
        "at n = 8; 1,024",
        "Baseline  main.json · 1 unchanged · 1 new · 1 regressed",
        "Summary  5 problems in 7 ladders",
        "‼ inconclusive  lookup",
        "✗ slower        dedup",
        "✗ not built     typo",
        "‼ interrupted",
        "rustc 1.95.0 · x86_64",
    ];
    assert_in_order(&plain(&human::closing(&report, Options::default())), &parts);
    assert_in_order(&plain(&human::closing(&report, STRICT)), &["6 problems"]);
}

#[test]
fn agreement_is_never_overstated() {
    let mut report = sample::report();
    report.comparisons[0].must_agree = false;
    assert_in_order(
        &shown(&report, Format::Human),
        &["‼ mismatch", "does not count", "4 problems"],
    );
    let comparison = &mut report.comparisons[0];
    (comparison.agree_on_common, comparison.cannot_check) = (None, Some("results are ()".into()));
    assert_in_order(&shown(&report, Format::Human), &["cannot check: results are ()"]);
}

#[test]
fn a_ladder_cut_by_the_budget_is_listed_even_if_it_passed() {
    let mut report = Report::new(cases(2));
    report.ladders[1].ending.as_mut().unwrap().cause = EndingCause::Budget;
    let parts = ["2 consistent, 1 cut short", "parse/case1", "(cut short by", "--total-seconds)"];
    assert_in_order(&plain(&human::closing(&report, Options::default())), &parts);
}

#[test]
fn plots_are_drawn_on_request_and_every_line_fits() {
    let mut report = sample::report();
    assert!(!shown(&report, Format::Human).contains("log-log"));
    report.ladders[0].notes.push("a long note ".repeat(30));
    let text = plain(&render(&report, Format::Human, PLOT));
    assert_in_order(&text, &["steps by n, log-log", "declared n log n", "■ dedup", "n ≈ 68"]);
    assert_eq!(text.lines().find(|line| line.chars().count() > 80), None);
}
