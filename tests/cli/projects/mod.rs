//! The tool builds what `cargo bench` would, in projects of every shape.

mod builds;
mod differences;
mod expressions;
mod mistakes;
// Its linker and its compiler wrapper are shell scripts.
#[cfg(unix)]
mod workspace;

use std::process::Command;

use cargo_ladder::report::{Report, Status};

use crate::support::Project;

/// Asserts that every ladder passed its `check`, in the timed and in the counted build.
#[track_caller]
fn assert_timed_and_counted(report: &Report) {
    for ladder in &report.ladders {
        assert!(!ladder.rungs.is_empty(), "{ladder:#?}");
        for rung in &ladder.rungs {
            assert_eq!(rung.status, Status::Ok, "{ladder:#?}");
            assert!(rung.per_call_nanos.is_some() && rung.steps.is_some(), "{ladder:#?}");
        }
    }
}

/// Runs a program in the project as its user would, and returns what it printed.
#[track_caller]
fn succeed(project: &Project, command: &mut Command) -> String {
    command.current_dir(&project.root).env_remove("CARGO_TARGET_DIR").env_remove("RUSTFLAGS");
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments);
    command
}

/// Makes `folder` a repository with everything committed.
fn commit(project: &Project, folder: &str) {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    for action in [&["init"][..], &["add", "."], &["commit", "--no-gpg-sign", "-m", "Start"]] {
        succeed(project, Command::new("git").args(["-C", folder]).args(identity).args(action));
    }
}

#[cfg(unix)]
fn make_executable(project: &Project, path: &str) {
    let permissions = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(project.root.join(path), permissions).unwrap();
}

/// A manifest with `rest` after its `[package]` table.
fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"1.0.0\"\nedition = \"2024\"\n{rest}\n")
}
