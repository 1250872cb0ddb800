//! Compile errors, on `fixtures/mistakes`.

use std::sync::LazyLock;

use cargo_ladder::report::Report;

use super::{assert_timed_and_counted, manifest};
use crate::support::{Project, ladder};

static VERIFIED: LazyLock<(Project, Report)> = LazyLock::new(|| {
    let project = Project::copy("mistakes", "mistakes");
    let report = project.report(&["verify"], 2);
    (project, report)
});

#[track_caller]
fn error_of(name: &str) -> &'static str {
    ladder(&VERIFIED.1, name).error.as_deref().unwrap()
}

#[test]
fn each_error_is_shown_against_its_line_in_the_manifest() {
    let manifest = VERIFIED.0.read("Cargo.toml");
    for (name, code, explanation) in [
        ("unbalanced", "double(n\"", "unbalanced bracket"),
        ("syntax", "double(n +)", "expected expression"),
        ("type", "double(\"two\")", "expected `usize`, found `&str`"),
        ("arity", "usize::pow", "takes 2 arguments"),
        ("argument", "mistakes::double", "expected `usize`, found `String`"),
        ("private", "hidden(n)", "module = \"crate\""),
        ("borrow", "input.len()", "borrow of moved value"),
        ("mutation", "input.push(1)", "`setup-each`"),
        ("const", "at_most_four", "too many"),
        ("link", "defined_nowhere", "undefined symbol: defined_nowhere"),
        ("module", "\"missing\"", "has no module `missing`"),
    ] {
        let line = 1 + manifest.lines().position(|line| line.contains(code)).unwrap();
        let error = error_of(name);
        assert!(error.contains(&format!("--> Cargo.toml:{line}:")), "{error}");
        assert!(error.contains(explanation), "{error}");
        assert!(!error.contains("&&&"), "the harness's own code shows in {error}");
    }
}

#[test]
fn an_error_in_a_source_file_has_its_real_path() {
    let error = error_of("source");
    assert!(error.contains("--> ladders.rs:2:5"), "{error}");
}

#[test]
fn the_other_ladders_still_run() {
    assert_timed_and_counted(&Report::new(vec![ladder(&VERIFIED.1, "sound").clone()]));
}

#[test]
fn a_ladder_that_does_not_link_leaves_the_others_counted() {
    let report = VERIFIED.0.report(&["verify", "sound", "link", "--metric=steps"], 2);
    assert!(ladder(&report, "link").error.is_some());
    assert!(ladder(&report, "sound").rungs[0].steps.is_some(), "{report:#?}");
}

#[test]
fn errors_in_the_users_code_read_as_cargo_prints_them() {
    for (name, file) in [("broken-library", "src/lib.rs"), ("broken-binary", "src/main.rs")] {
        let project = Project::empty(name);
        let rest = "[workspace]\n[[package.metadata.ladder]]\nrun = 'work'";
        project.write("Cargo.toml", manifest("broken", rest));
        project.write(file, "fn main() {}\npub fn work(n: usize) -> bool { n }\n");
        let ran = project.run(&["verify", "--metric=time"]).exits(2);
        let ran = ran.says(&format!("error[E0308]: mismatched types --> {file}:2:33"));
        assert!(
            !ran.stderr.contains("shadow") && !ran.stderr.contains(".ladder"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn a_noisy_build_script_that_fails_is_quoted() {
    let project = Project::copy("native", "broken-script");
    project.replace(
        "build.rs",
        "    }\n}\n\nfn run",
        "    }\n    panic!(\"no luck\");\n}\n\nfn run",
    );
    project.run(&["verify"]).exits(2).says("failed to run custom build command").says("no luck");
}
