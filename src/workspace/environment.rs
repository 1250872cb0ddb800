//! The facts that make two runs' figures comparable, or not.

use std::path::Path;
use std::process::Command;
use std::thread;

use cargo_config2::BuildConfig;

use crate::process;
use crate::report::{Environment, STEP_VERSION};

pub fn describe(build: &BuildConfig, folder: &Path, root: &Path, profile: &str) -> Environment {
    let rustc = Command::new(build.rustc.as_deref().unwrap_or("rustc".as_ref()))
        .arg("-vV")
        .current_dir(folder)
        .output();
    let version = rustc
        .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
        .unwrap_or_default();
    let host = version.lines().find_map(|line| line.strip_prefix("host: "));
    let configured = build.target.iter().flatten().map(|target| target.triple()).next();
    Environment {
        compiler: version.lines().next().unwrap_or_default().to_owned(),
        target: configured.or(host).unwrap_or_default().to_owned(),
        profile: profile.to_owned(),
        cpu: process::cpu_name().unwrap_or_default(),
        cores: cores(),
        step_version: STEP_VERSION,
        git_commit: process::first_line(
            Command::new("git").args(["rev-parse", "HEAD"]).current_dir(root),
        ),
    }
}

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}
