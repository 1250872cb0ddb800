//! The walk and the verdict, on recorded measurements of real code.

use std::path::Path;

use cargo_ladder::replay::{self, Score};

#[test]
fn every_recording_gets_its_right_answers() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/recordings");
    let score = Score::of(&mut replay::load(&folder).unwrap()).unwrap();
    // Time alone may be unsure, but must not convict a true declaration.
    let is_excused =
        |miss: &&String| miss.starts_with("time: consistent") || miss.starts_with("time: law");
    assert!(score.misses.iter().all(|miss| is_excused(&miss)), "{score}");
    for column in
        ["true: consistent", "understated: slower", "hard: right verdict", "time: not slower"]
    {
        assert!(score.columns[column].1 >= 10, "{score}");
    }
}
