//! Reports are loaded from files, so any string and any number can be anything.

use clap::ValueEnum;
use serde_json::{Value, json};

use super::*;
use crate::render::github;
use crate::report::*;

fn hostile() -> Report {
    sample::report_saying(sample::HOSTILE)
}

/// Every format as it is printed, with a terminal's styles still in it.
fn every_format(report: &Report) -> impl Iterator<Item = (Format, String)> {
    Format::value_variants().iter().map(|&format| (format, render(report, format, PLOT)))
}

#[test]
fn nothing_commands_the_runner_or_the_terminal() {
    let wrapped = "::error::wrapped ".repeat(20);
    for text in [sample::HOSTILE, &wrapped, "\u{a0}::error::x", "::", ":", "##", ""] {
        for (format, output) in every_format(&sample::report_saying(text)) {
            assert!(!output.contains("\x1b[35;5m"), "{format:?}");
            assert!(!output.contains(['\0', '\r', '\u{9b}', '\u{202e}', '\u{ffff}']), "{format:?}");
            assert!(format == Format::Human || !output.contains('\x1b'), "{format:?}");
            for line in plain(&output).lines() {
                let acts = line.trim_start().starts_with("::") || line.contains("##[");
                assert!(!acts, "{format:?}: {line}");
            }
        }
    }
}

#[test]
fn json_loses_nothing() {
    let loaded: Report = serde_json::from_str(&shown(&hostile(), Format::Json)).unwrap();
    assert_eq!(loaded, hostile());
}

#[test]
fn markup_gains_no_elements() {
    for format in [Format::Html, Format::Junit] {
        let (output, tame) =
            (shown(&hostile(), format), shown(&sample::report_saying("x"), format));
        assert!(output.contains("&lt;script&gt;alert(1)"), "{format:?}");
        assert!(!output.contains("<script") && !output.contains("]]>"), "{format:?}");
        assert_eq!(output.matches('<').count(), tame.matches('<').count(), "{format:?}");
    }
}

#[test]
fn markdown_keeps_its_fences_and_columns() {
    let markdown = shown(&hostile(), Format::Markdown);
    let (mut fence, mut columns) = (None, None);
    for line in markdown.lines() {
        let ticks = line.trim_start().chars().take_while(|&c| c == '`').count();
        match fence {
            Some(opening) if ticks >= opening => fence = None,
            Some(_) => {}
            None if ticks >= 3 => fence = Some(ticks),
            None => {
                assert!(!line.contains("<script"), "{line}");
                let bars = line.replace(r"\\", "").replace(r"\|", "").matches('|').count();
                let row = line.starts_with('|').then_some(bars);
                assert!(row.is_none() || columns.is_none() || row == columns, "{line}");
                columns = row;
            }
        }
    }
    assert_eq!(fence, None);
}

#[test]
fn an_annotation_stays_one_command() {
    let text = github::annotations(&hostile(), Options::default());
    assert_eq!(text.lines().count(), 6);
    assert!(!text.contains("##[") && !text.contains('\x1b'));
    for line in text.lines() {
        let (command, message) = line[2..].split_once("::").unwrap();
        assert_eq!(command.split(',').count(), 4, "{command}");
        assert!(message.split("%0A").all(|line| !line.trim_start().starts_with("::")), "{message}");
    }
}

#[test]
fn odd_reports_render() {
    let full = sample::report();
    let mut reports = vec![Report::new(Vec::new()), Report::new(vec![LadderReport::default()])];
    reports.push(Report { ladders: Vec::new(), ..full.clone() });
    for (float, whole) in [(0.0, 0), (-1.0, 1), (f64::MAX, u32::MAX.into()), (5e-324, u64::MAX)] {
        reports.push(sample::edited(&full, &mut |key, value| match value {
            Value::Number(number) if number.is_f64() => *value = json!(float),
            Value::Number(_) if matches!(key, "steps" | "peak_heap_bytes") => *value = json!(whole),
            _ => {}
        }));
        let mut sizes = [whole, whole / 2].into_iter().cycle();
        reports.push(sample::edited(&full, &mut |key, value| match key {
            "param" => *value = json!(sizes.next()),
            "ln_model" => {
                *value = json!(float * if sizes.next() == Some(whole) { 1.0 } else { -1.0 })
            }
            _ => {}
        }));
    }
    for emptied in ["rungs", "frames", "ranking", "previews", "ratios", "common_params"] {
        reports.push(sample::edited(&full, &mut |key, value| {
            if key == emptied {
                *value = json!([]);
            }
        }));
    }
    for names in [&[][..], &["nobody"], &["dedup", "nobody", "sudoku", "demo::typo"], &["dedup"; 9]]
    {
        let mut report = full.clone();
        report.comparisons[0].ladders = names.iter().map(|&name| name.into()).collect();
        reports.push(report);
    }
    for report in &reports {
        github::annotations(report, STRICT);
        for (format, output) in every_format(report) {
            assert!(output.ends_with('\n'), "{format:?}");
        }
    }
}
