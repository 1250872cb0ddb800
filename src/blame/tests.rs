use super::*;

#[test]
fn a_line_that_is_heaviest_only_when_merged_comes_first() {
    let entry = |line, share| Blame {
        share,
        frames: vec![Frame { line, ..Frame::default() }],
        ..Blame::default()
    };
    let entries = vec![entry(1, 0.375), entry(2, 0.25), entry(2, 0.25), entry(3, 0.04)];
    assert_eq!(merged(entries), [entry(2, 0.5), entry(1, 0.375)]);
}

/// Lines as `function: source`, each with its own steps and the line that calls it.
fn work(lines: &[(&str, f64, Option<&str>)]) -> Work {
    let frame = |line: &str| {
        let (function, source) = line.split_once(": ").unwrap();
        Frame { function: function.into(), source: Some(source.into()), ..Frame::default() }
    };
    let total: f64 = lines.iter().map(|(_, steps, _)| steps).sum();
    let mut work = Work::default();
    for &(line, steps, caller) in lines {
        let (frames, share) =
            ([line].into_iter().chain(caller).map(frame).collect(), steps / total);
        work.lines.extend(caller.map(|caller| (frame(caller), 0.0)));
        *work.lines.entry(frame(line)).or_default() += share;
        work.paths.push(work::Path { frames, share, inside: None, foreign: None });
    }
    work
}

fn gained(then: &Work, now: &Work, ratio: f64) -> Vec<String> {
    let entries = gains(&then.shares(), now, ratio);
    entries.into_iter().filter_map(|entry| entry.frames[0].source.clone()).collect()
}

#[test]
fn a_moved_or_reworded_line_has_gained_nothing() {
    let then =
        work(&[("f: heavy", 50.0, None), ("g: old words", 40.0, None), ("h: x", 10.0, None)]);
    let now = work(&[("k: heavy", 50.0, None), ("g: new words", 40.0, None), ("h: x", 15.0, None)]);
    assert_eq!(gained(&then, &now, 1.05), ["x"]);
}

#[test]
fn a_new_call_of_old_code_is_blamed_and_not_that_code() {
    let old = ("hash: round", 100.0, Some("f: hash(key)"));
    let now = work(&[old, ("hash: round", 5.0, Some("g: hash(salt)"))]);
    assert_eq!(gained(&work(&[old]), &now, 1.05), ["hash(salt)"]);
}

#[test]
fn a_closing_brace_stands_for_the_line_that_opens_its_block() {
    let source = "fn f(\n    a: u8,\n) {\n    for x in y {\n        g();\n\n    }\n}";
    let lines: Vec<_> = source.lines().collect();
    let opening = [5, 7, 8].map(|line| frames::opening_line(&lines[..line]));
    assert_eq!(opening, [None, Some(4), Some(1)]);
}

#[test]
fn dropping_is_charged_to_the_line_that_makes() {
    let entry = |line, share, inside: &str| Blame {
        share,
        inside: Some(inside.into()),
        frames: vec![Frame { line, ..Frame::default() }],
        ..Blame::default()
    };
    let entries = vec![entry(1, 0.75, "drop_in_place"), entry(2, 0.25, "clone")];
    assert_eq!(merged(entries), [entry(2, 1.0, "clone")]);
}
