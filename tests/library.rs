//! The library's own entry point. Measuring adopts orphaned processes, so this has a process to itself.

use std::fs;

use cargo_ladder::report::Verdict;
use cargo_ladder::session::{self, Job};
use cargo_ladder::{Progress, Verbosity};

#[test]
fn a_workspace_can_be_measured_twice_in_one_process() {
    let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let manifest = "package.name = 'twice'\npackage.edition = '2021'\nlib.path = 'lib.rs'\n\
                    package.metadata.ladder = [{ run = 'work', complexity = 'n', param-ceiling = 512, metric = 'steps' }]\n\
                    [workspace]\n";
    fs::write(root.path().join("Cargo.toml"), manifest).unwrap();
    let mut job = Job::default();
    job.cargo.wrapper = Some(env!("CARGO_BIN_EXE_cargo-ladder").into());

    let verdicts = ["n", "n * n"].map(|turns| {
        let code = format!(
            "pub fn work(n: u64) -> u64 {{ (0..{turns}).map(std::hint::black_box).sum() }}"
        );
        fs::write(root.path().join("lib.rs"), code).unwrap();
        let progress = Progress::new(Verbosity::Quiet);
        let (report, _) =
            session::measure(root.path(), &job, &progress, &mut |_, _, _| Ok(())).unwrap();
        report.ladders[0].verdict
    });
    assert_eq!(verdicts, [Some(Verdict::Consistent), Some(Verdict::Slower)]);
}
