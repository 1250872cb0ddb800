//! Synthetic reports.

use serde_json::Value;

use crate::model::Model;
use crate::report::*;

/// Text that some reader of some format would act on.
pub const HOSTILE: &str = "::error::a <script>alert(1)</script> ]]> | `x` ``` ##[error]b \
    \x1b[35;5m\u{9b}\u{202e}\u{ffff}\0 \"%0A\" [l](u)\r\n  ::warning::c\n```\n</details>\\|";

pub fn frame(function: &str, file: &str, line: u32, source: &str) -> Frame {
    Frame {
        path: None,
        function: function.into(),
        package: "demo".into(),
        file: file.into(),
        line,
        column: Some(9),
        repository_file: Some(format!("crates/demo/{file}")),
        source: Some(source.into()),
    }
}

/// A consistent ladder whose top five rungs are judged.
pub fn ladder(name: &str, model: &str, sizes: &[u64], steps: impl Fn(f64) -> f64) -> LadderReport {
    let parsed = Model::parse(model).unwrap();
    let rungs = sizes.iter().enumerate().map(|(i, &n)| {
        let nanos = steps(n as f64) * (0.4 + 0.01 * (i % 3) as f64) + 12.0;
        Rung {
            param: n,
            part_of_verdict: n >= 2,
            trimmed: n >= 2 && i + 5 < sizes.len(),
            per_call_nanos: Some(nanos),
            repeats: Some((2e6 / nanos) as u64 + 1),
            steps: Some(steps(n as f64) as u64),
            peak_heap_bytes: Some(8 * n),
            ln_model: Some(parsed.ln_at(n)),
            ..Rung::default()
        }
    });
    let series = Series { within_tolerance: true, slope: Some(0.004), c_min: 8.99, c_max: 9.01 };
    LadderReport {
        name: name.into(),
        package: "demo".into(),
        variable: Some("n".into()),
        complexity: Some(model.into()),
        declared_at: Some(frame("", "Cargo.toml", 20, "run = \"demo::run\"")),
        environment: Some(Environment {
            compiler: "rustc 1.95.0 (59807616e 2026-04-14)".into(),
            target: "x86_64-unknown-linux-gnu".into(),
            profile: "bench".into(),
            cpu: "Example CPU".into(),
            cores: 8,
            step_version: 2,
            git_commit: Some("0123456789abcdef".into()),
        }),
        verdict: Some(Verdict::Consistent),
        decided_by: Some(Metric::Steps),
        reason: Some(format!("steps grow as {model} from n = 256 to 4,096")),
        ending: Some(Ending { cause: EndingCause::Settled, reason: "the verdict settled".into() }),
        rungs: rungs.collect(),
        time: Some(Series { slope: Some(-0.021), c_min: 3.6, c_max: 3.79, ..series }),
        steps: Some(series),
        seconds: 0.25,
        ..LadderReport::default()
    }
}

pub fn doubling(rungs: u32) -> Vec<u64> {
    (0..rungs).map(|power| 1 << power).collect()
}

pub fn sort() -> LadderReport {
    let scores = [
        ("n * log2(n + 1)", 0.002),
        ("n", 0.143),
        ("n^2", 0.838),
        ("1", 1.122),
        ("n^3", 1.818),
        ("2^n", 966.0),
    ];
    let fit = AutoFit {
        metric: Some(Metric::Steps),
        ranking: scores.map(|(model, std_log_c)| Score { model: model.into(), std_log_c }).into(),
        decisive: true,
        suggestion: Some("n * log2(n + 1)".into()),
        ..AutoFit::default()
    };
    let steps = |n: f64| 9.0 * n * n.log2() + 150.0;
    LadderReport { auto_fit: Some(fit), ..ladder("merge_sort", "n log n", &doubling(13), steps) }
}

pub fn slower() -> LadderReport {
    let series = Series { within_tolerance: false, slope: Some(0.97), c_min: 197.0, c_max: 3080.0 };
    LadderReport {
        verdict: Some(Verdict::Slower),
        reason: Some("steps grow as n^2, not n, from n = 256 to 4,096".into()),
        time: Some(Series { c_min: 82.7, c_max: 1230.0, ..series }),
        steps: Some(series),
        blame: vec![Blame {
            growth: Some("n^2".into()),
            share: 0.97,
            takes_over_at: Some(12_345.0),
            inside: Some("slice::contains".into()),
            frames: vec![
                frame("demo::dedup", "src/lib.rs", 12, "        if !seen.contains(&item) {"),
                frame("demo::tidy", "src/tidy.rs", 140, "    let unique = dedup(&items);"),
            ],
        }],
        ..ladder("dedup", "n", &doubling(13), |n| 0.75 * n * n + 5.0 * n + 9.0)
    }
}

pub fn exponential() -> LadderReport {
    let sizes = [1, 2, 4, 8, 16, 32, 33, 34, 35, 36, 37, 64];
    let mut ladder = ladder("fib_naive", "1.618^n", &sizes, |n| 9.0 * 1.618f64.powf(n));
    for rung in &mut ladder.rungs {
        rung.probe = rung.param.is_power_of_two();
        (rung.part_of_verdict, rung.trimmed) = (!rung.probe, false);
        rung.peak_heap_bytes = Some(0);
    }
    ladder.rungs[11] =
        Rung { param: 64, probe: true, status: Status::KilledAtCap, ..Rung::default() };
    ladder.schedule = Schedule::Linear;
    ladder.reason = Some("steps grow as 1.618^n from n = 33 to 37".into());
    [&mut ladder.time, &mut ladder.steps].into_iter().flatten().for_each(|s| s.slope = None);
    ladder
}

pub fn inconclusive() -> LadderReport {
    let mut ladder = LadderReport {
        verdict: Some(Verdict::Inconclusive),
        decided_by: Some(Metric::Time),
        reason: Some("caches could explain the drift".into()),
        advice: Some("raise `param-ceiling`".into()),
        notes: vec!["the judged rungs return `Err`, so this may be timing a rejection".into()],
        steps: None,
        ..ladder("lookup", "log n", &doubling(7), |n| 20.0 * n.powf(0.4))
    };
    for rung in &mut ladder.rungs {
        (rung.steps, rung.peak_heap_bytes) = (None, None);
        rung.spread_nanos = rung.per_call_nanos.map(|nanos| [nanos * 0.9, nanos * 1.2]);
    }
    ladder
}

pub fn failed() -> LadderReport {
    let mut ladder = ladder("parse", "n", &doubling(3), |n| 40.0 * n);
    let message = "assertion `left == right` failed at src/parse.rs:88\n  left: 7\n right: 8";
    let status = Status::Panicked;
    ladder.rungs.push(Rung { param: 8, status, message: Some(message.into()), ..Rung::default() });
    let reason = "the workload panicked at n = 8".to_owned();
    LadderReport {
        verdict: Some(Verdict::Failed),
        ending: Some(Ending { cause: EndingCause::Stopped, reason: reason.clone() }),
        reason: Some(reason),
        time: None,
        steps: None,
        ..ladder
    }
}

pub fn fixed() -> LadderReport {
    let rung = Rung {
        per_call_nanos: Some(2.5e6),
        spread_nanos: Some([2.4e6, 3.1e6]),
        repeats: Some(5),
        steps: Some(7_000_000),
        peak_heap_bytes: Some(2048),
        ..Rung::default()
    };
    let (name, package) = ("sudoku".into(), "demo".into());
    LadderReport { name, package, kind: Kind::Fixed, rungs: vec![rung], ..LadderReport::default() }
}

pub fn not_built() -> LadderReport {
    let error = "error: cannot find function `srot`\n  --> Cargo.toml:31:8\n   |\n\
        31 | run = \"srot(input)\"\n   |        ^^^^ not found";
    LadderReport {
        name: "typo".into(),
        package: "demo".into(),
        complexity: Some("n".into()),
        declared_at: Some(frame("", "Cargo.toml", 31, "")),
        error: Some(error.into()),
        ..LadderReport::default()
    }
}

pub fn comparison(first: &LadderReport, second: &LadderReport) -> Comparison {
    let ratios = first.rungs.iter().zip(&second.rungs).map(|(a, b)| {
        let ratios = |metric| Some(vec![1.0, b.cost(metric)? / a.cost(metric)?]);
        Ratios { param: a.param, time: ratios(Metric::Time), steps: ratios(Metric::Steps) }
    });
    Comparison {
        ladders: vec![first.name.clone(), second.name.clone()],
        tag: Some("sorts".into()),
        must_agree: true,
        common_params: first.rungs.iter().map(|rung| rung.param).collect(),
        ratios: ratios.collect(),
        crossovers: vec![Crossover {
            metric: Metric::Steps,
            param: 68.4,
            cheaper_below: second.name.clone(),
            cheaper_above: first.name.clone(),
        }],
        agree_on_common: Some(false),
        cannot_check: None,
        first_divergence: Some(4),
        previews: vec!["[1, 2, 2, 3]".into(), "[1, 2, 3]".into()],
        diverging_params: vec![4, 8, 1024],
    }
}

/// One of everything.
pub fn report() -> Report {
    let change = |name: &str, status, reason: &str| Change {
        name: name.into(),
        metric: Some(Metric::Steps),
        blame: slower().blame,
        rungs_before: sort().rungs,
        ..Change::of(&sort(), status, reason)
    };
    let changes = vec![
        change("merge_sort", ChangeStatus::Regressed, "steps are up 5.1%"),
        change("fib_naive", ChangeStatus::Unchanged, "steps are the same"),
        change("sudoku", ChangeStatus::New, "not in the baseline"),
    ];
    let ladders = [sort, slower, exponential, inconclusive, failed, fixed, not_built];
    Report {
        comparisons: vec![comparison(&sort(), &slower())],
        baseline: Some(BaselineReport { file: "main.json".into(), commit: None, changes }),
        ..Report::new(ladders.map(|make| make()).into())
    }
}

/// [`report`] with `text` in every string, the optional ones included.
pub fn report_saying(text: &str) -> Report {
    let mut report = report();
    let some = || Some(String::new());
    let sort = &mut report.ladders[0];
    (sort.declaration, sort.law, sort.space_complexity) = (some(), some(), some());
    let fit = sort.auto_fit.as_mut().unwrap();
    fit.decisive = false;
    (fit.inconclusive, fit.warning, fit.suggestion_reason) = (some(), some(), some());
    let unchecked = Comparison { cannot_check: some(), ..Comparison::default() };
    report.comparisons.push(unchecked);

    const ENUM_KEYS: [&str; 7] =
        ["kind", "schedule", "verdict", "decided_by", "cause", "status", "metric"];
    edited(&report, &mut |key, value| {
        if value.is_string() && !ENUM_KEYS.contains(&key) {
            *value = text.into();
        }
    })
}

/// The report after `edit` has seen each of its JSON values, with the key that it is under.
pub fn edited(report: &Report, edit: &mut dyn FnMut(&str, &mut Value)) -> Report {
    fn walk(key: &str, value: &mut Value, edit: &mut dyn FnMut(&str, &mut Value)) {
        edit(key, value);
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| walk(key, item, edit)),
            Value::Object(fields) => fields.iter_mut().for_each(|(key, v)| walk(key, v, edit)),
            _ => {}
        }
    }
    let mut value = serde_json::to_value(report).unwrap();
    walk("", &mut value, edit);
    serde_json::from_value(value).unwrap()
}
