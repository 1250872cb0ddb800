//! Dependencies, profiles, configuration and Cargo's flags, on `fixtures/workspace`.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::sync::LazyLock;

use cargo_ladder::report::Report;

use super::{assert_timed_and_counted, cargo, commit, make_executable, manifest, succeed};
use crate::support::{Project, Ran, ladder};

/// The workspace after its first run, with that run's report and calls of rustc.
static BUILT: LazyLock<(Project, Report, String)> = LazyLock::new(|| {
    let project = workspace("wörk space");
    let report = run(&project, "", &["verify", "--format=json"], "usual").exits(0).report();
    let log = project.read("target/rustc.log");
    (project, report, log)
});

/// A copy of the fixture, with what only a test can add: absolute paths and git repositories.
fn workspace(name: &str) -> Project {
    let project = Project::copy("workspace", name);
    make_executable(&project, "tools/linker");
    make_executable(&project, "tools/log-rustc");
    project.write("target/origin/Cargo.toml", manifest("cloned", "[workspace]"));
    project.write("target/origin/src/lib.rs", "pub const ORIGIN: &str = \"git\";");
    commit(&project, "target/origin");
    let root = project.root.display();
    let (app, testkit) = ("crates/app/Cargo.toml", "crates/testkit/Cargo.toml");
    let git = format!("\n[dependencies]\ncloned = {{ git = 'file://{root}/target/origin' }}");
    project.replace(app, "\n[dependencies]", &git);
    project.replace(app, "true, 2 * n)", "true, 2 * n) && cloned::ORIGIN == \"git\"");
    project.replace(testkit, "../app", &format!("{root}/crates/app"));
    project.write(".gitignore", "/target\n");
    commit(&project, ".");
    project
}

/// Keeps the clone of the git dependency out of the real Cargo home.
fn with_own_home<'c>(project: &Project, command: &'c mut Command) -> &'c mut Command {
    command.env("CARGO_HOME", project.root.join("target/home")).env_remove("RUSTC_WRAPPER")
}

/// `expected` is what `app::settings` must return.
fn run(project: &Project, folder: &str, arguments: &[&str], expected: &str) -> Ran {
    let mut command = project.command(arguments);
    with_own_home(project, &mut command).current_dir(project.root.join(folder));
    project.run_with(command.env("EXPECTED", expected), |command| command.output().unwrap())
}

#[test]
fn every_member_is_timed_and_counted() {
    let (project, report, _) = &*BUILT;
    assert_eq!(report.ladders.len(), 12);
    assert_timed_and_counted(report);
    assert_eq!(ladder(report, "twice").max_seconds_per_call, Some(20.0));
    assert_eq!(succeed(project, Command::new("git").args(["status", "--porcelain"])), "");
}

#[test]
fn an_allocator_of_the_users_own_is_seen_through() {
    let tool = BUILT.1.ladders.iter().find(|ladder| ladder.package == "my-tool").unwrap();
    assert_eq!(tool.rungs[1].peak_heap_bytes, Some(2));
}

/// The options that decide what code rustc makes, for each library in a log.
fn options(log: &str) -> BTreeMap<&str, BTreeSet<Vec<&str>>> {
    let decisive = "opt-level= codegen-units= overflow-checks= debug-assertions= panic= lto \
                    feature= --cfg= --edition= x86_64-";
    let mut crates: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for call in log.lines().filter(|call| call.contains("--emit=dep-info,metadata,link")) {
        let words = || call.split(' ');
        let name = words().skip_while(|&word| word != "--crate-name").nth(1).unwrap();
        let is_decisive = |word: &&str| decisive.split(' ').any(|start| word.starts_with(start));
        crates.entry(name).or_default().insert(words().filter(is_decisive).collect());
    }
    crates
}

#[test]
fn rustc_gets_the_options_that_cargo_bench_gives_it() {
    let reference = workspace("workspace-reference");
    succeed(&reference, with_own_home(&reference, &mut cargo(&["bench", "--no-run"])));
    let expected = reference.read("target/rustc.log");
    assert_eq!(options(&BUILT.2), options(&expected));
    let harnesses = BUILT.2.lines().filter(|call| call.contains("--extern=cargo_ladder_runtime"));
    assert_eq!(harnesses.filter(|call| call.contains("tools/linker")).count(), 10);
}

#[test]
fn features_and_profiles_follow_cargos_flags() {
    let verify = |flags: &[&str], expected| {
        let arguments = [&["verify", "settings", "--metric=time", "--profile=checked"], flags];
        run(&BUILT.0, "crates/app/src", &arguments.concat(), expected).exits(0);
    };
    verify(&["--no-default-features"], "checked");
    verify(&["--no-default-features", "--features", "extra"], "optional checked");
    verify(&["--all-features"], "usual optional checked");
}

#[test]
fn packages_are_chosen_as_cargo_chooses_them() {
    let project = Project::copy("workspace", "workspace-choice");
    let packages = |folder, flags: &[&str]| {
        let ran = run(&project, folder, &[&["list", "--format=json"], flags].concat(), "");
        let ladders = ran.exits(0).report().ladders.into_iter();
        Vec::from_iter(ladders.map(|ladder| ladder.package).collect::<BTreeSet<_>>()).join(" ")
    };
    assert_eq!(packages("", &[]), "app engine my-tool");
    assert_eq!(packages("crates/engine/src", &[]), "engine");
    assert_eq!(packages("", &["--manifest-path", "crates/tool/Cargo.toml"]), "my-tool");
    assert_eq!(packages("crates/engine", &["-p", "app@1.2", "-p", "my-*"]), "app my-tool");
    assert_eq!(packages("crates/app", &["--workspace", "--exclude", "app"]), "engine my-tool");
    assert_eq!(packages("", &["private"]), "engine my-tool");
    assert_eq!(packages("crates/app", &["engine::private"]), "engine");
    project.run(&["list", "-p", "engin"]).exits(2).says("did you mean `engine`?");
    run(&project, "crates/app", &["list", "twice"], "").exits(2).says("`engine::twice`");
}

#[test]
fn a_binary_that_needs_a_feature_stops_only_its_own_ladders() {
    let project = workspace("workspace-binaries");
    let tool = "crates/tool/Cargo.toml";
    let admin = "[[package.metadata.ladder]]\nbin = 'admin'\nrun = 'rights'\n";
    project.write(tool, project.read(tool) + admin);
    let verify = ["verify", "-p", "my-tool", "--metric=time", "--format=json"];
    let ran = run(&project, "", &verify, "").exits(2);
    let report = ran.says("target `admin` in package `my-tool` requires the features").report();
    assert_eq!(ladder(&report, "private").rungs.len(), 2);
    let enabled = ["verify", "my-tool::rights", "--features=my-tool/admin", "--format=json"];
    assert_timed_and_counted(&run(&project, "crates/tool", &enabled, "").exits(0).report());
}
