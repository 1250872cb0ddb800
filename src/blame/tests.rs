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
