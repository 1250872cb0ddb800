use std::fs;

use super::*;
use crate::report::{Change, Comparison, Rung};

fn load_text(text: &str) -> Result<Report> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.json");
    fs::write(&path, text).unwrap();
    load(&path)
}

fn report(names: &[&str]) -> Report {
    let ladder = |name: &&str| LadderReport {
        name: (*name).to_owned(),
        package: "demo".to_owned(),
        rungs: vec![Rung { param: 2, per_call_nanos: Some(0.1 + 0.2), ..Rung::default() }],
        ..LadderReport::default()
    };
    Report::new(names.iter().map(ladder).collect())
}

fn with_changes(mut report: Report, changes: &[(&str, ChangeStatus)]) -> Report {
    let change = |&(name, status): &(&str, ChangeStatus)| {
        let (name, package) = (name.to_owned(), "demo".to_owned());
        Change::of(&LadderReport { name, package, ..LadderReport::default() }, status, "")
    };
    let changes = changes.iter().map(change).collect();
    report.baseline = Some(BaselineReport { file: "base.json".to_owned(), commit: None, changes });
    report
}

fn merge_all(reports: &[&Report]) -> Result<Report> {
    let files = reports.iter().enumerate();
    merge(files.map(|(i, &report)| (format!("{i}.json").into(), report.clone())).collect())
}

#[test]
fn a_saved_report_comes_back_the_same() {
    let report = report(&["a", "b"]);
    let text = serde_json::to_string_pretty(&report).unwrap();
    assert_eq!(load_text(&text).unwrap(), report);
    assert_eq!(load_text(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap(), report);
}

#[test]
fn missing_and_unknown_fields_are_allowed() {
    let text = r#"{"format_version":1,"later":true,"ladders":[{"name":"a","later":1}]}"#;
    assert_eq!(load_text(text).unwrap().ladders[0].name, "a");
}

#[test]
fn bad_files_name_their_place_cause_and_remedy() {
    let ladders = |list| format!("{{\"format_version\":1,\n\"ladders\":[{list}");
    for (text, cause) in [
        (ladders("{\"na"), "line 2, column 15: the file is cut short"),
        (ladders("{}]}"), "line 2, column 13: missing field `name`"),
        (ladders(r#"{"name":""}]}"#), "line 2, column 22: a ladder's name is empty"),
        (ladders(r#"{"name":"a","verdict":"ok"}]}"#), "line 2, column 37: unknown variant `ok`"),
        (ladders("]}}"), "line 2, column 14: trailing characters"),
        ("{\n\"format_version\":2,\"ladders\":7}".into(), "line 2: its `format_version` is 2"),
        (
            r#"{"results":[]}"#.into(),
            "line 1: this is not a cargo ladder report: it has no `format",
        ),
        (
            r#"{"format_version":1}"#.into(),
            "line 1: this is not a cargo ladder report: it has no `l",
        ),
        ("\n[1, []]".into(), "line 2: this is not a cargo ladder report: it is not a JSON object"),
        (" \n".into(), "the file is empty"),
    ] {
        let message = load_text(&text).unwrap_err().to_string();
        assert!(message.contains(&format!("saved.json`: {cause}")), "{message}");
        assert!(message.contains("help: "), "{message}");
    }
}

#[test]
fn one_report_keeps_its_order() {
    let only = report(&["b", "a"]);
    assert_eq!(merge_all(&[&only]).unwrap(), only);
}

#[test]
fn shards_merge_the_same_in_any_order() {
    use ChangeStatus::{Gone, New, Regressed};
    let comparison = |name: &str| Comparison { tag: Some(name.into()), ..Comparison::default() };
    let mut first = with_changes(report(&["c", "a"]), &[("c", Regressed), ("old", Gone)]);
    first.comparisons = vec![comparison("y")];
    let mut second = with_changes(report(&["b", "a"]), &[("b", New), ("old", Gone), ("c", Gone)]);
    second.comparisons = vec![comparison("y"), comparison("x")];
    second.interrupted = true;

    let changes = [("b", New), ("c", Regressed), ("old", Gone)];
    let mut expected = with_changes(report(&["a", "b", "c"]), &changes);
    expected.comparisons = vec![comparison("x"), comparison("y")];
    expected.interrupted = true;
    assert_eq!(merge_all(&[&first, &second]).unwrap(), expected);
    assert_eq!(merge_all(&[&second, &first]).unwrap(), expected);
}

#[test]
fn two_results_for_one_ladder_name_both_files() {
    let (first, mut second) = (report(&["a"]), report(&["a"]));
    second.ladders[0].seconds = 1.0;
    let message = merge_all(&[&first, &second]).unwrap_err().to_string();
    assert!(message.contains("`0.json` and `1.json` hold different results for `demo::a`"));
    second.ladders[0].package = "other".to_owned();
    assert_eq!(merge_all(&[&first, &second]).unwrap().ladders.len(), 2);
}

#[test]
fn the_schema_describes_the_report() {
    let schema: serde_json::Value = serde_json::from_str(&schema()).unwrap();
    assert_eq!(schema["required"], serde_json::json!(["format_version", "ladders"]));
}
