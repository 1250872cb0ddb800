//! What is rebuilt and when, lockfiles, and the user's own builds.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use super::{assert_timed_and_counted, cargo, commit, manifest, succeed};
use crate::support::{Project, ladder};

pub const TIMED: [&str; 2] = ["verify", "--metric=time"];

/// A package with the ladders `first` and `second`, and `rest` at the end of its manifest.
pub fn small(name: &str, rest: &str) -> Project {
    let project = Project::empty(name);
    let declare = |name, run| {
        format!(
            "[[package.metadata.ladder]]\nname = '{name}'\nrun = '{run}'\ncheck = '*result > 0'\n"
        )
    };
    let ladders = declare("first", "work(n)") + &declare("second", "work(n + 1)");
    let defaults = "[package.metadata.ladder-defaults]\nmax-seconds-per-call = 20";
    project.write(
        "Cargo.toml",
        manifest("small", &format!("{ladders}{defaults}\n[workspace]\n{rest}")),
    );
    project.write("src/lib.rs", "pub fn work(n: usize) -> usize { n }\n");
    project
}

fn built(project: &Project, pattern: &str) -> Vec<PathBuf> {
    let build = project.root.join("target/ladder/build/release");
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(build.to_str().unwrap()));
    glob::glob(&pattern).unwrap().map(Result::unwrap).collect()
}

/// How often the build script of `fixtures/native` has run.
fn script_runs(project: &Project) -> usize {
    fs::read(&built(project, "build/*/out/runs")[0]).unwrap().len()
}

/// When the latest timed harness was built, and how many ladders rustc read for it.
fn harness(project: &Project) -> (SystemTime, usize) {
    let listings = built(project, "deps/*_timed-*.d");
    let listing =
        listings.iter().max_by_key(|file| file.metadata().unwrap().modified().unwrap()).unwrap();
    let text = fs::read_to_string(listing).unwrap();
    let generated =
        text.lines().filter(|line| line.ends_with(".rs:") && line.contains("generated"));
    (listing.metadata().unwrap().modified().unwrap(), generated.count() - 1)
}

#[test]
fn a_harness_is_reused_while_it_is_up_to_date_and_holds_the_selection() {
    let project = small("reuse", "");
    let verify = |names: &[&str], code| {
        project.run(&[&TIMED, names].concat()).exits(code);
        harness(&project)
    };
    let first = verify(&["first"], 0);
    let both = verify(&[], 0);
    assert!(first.1 == 1 && both.1 == 1 && both != first, "only the new ladder is built");
    assert_eq!(verify(&["second"], 0), both);
    project.replace("Cargo.toml", "name = 'first'", "name = 'first'\ncomplexity = 'n'");
    assert_eq!(verify(&[], 0), both);

    project.replace("Cargo.toml", "work(n + 1)", "work(n - 1)");
    verify(&["second"], 1);
    project.typed("try work(n+2) --metric=time --param-ceiling=8").exits(0);
    let tried = harness(&project);
    assert_eq!(verify(&["first"], 0), tried);
    project.replace("src/lib.rs", "{ n }", "{ n - 1 }");
    let latest = verify(&[], 1);
    assert_eq!(latest.1, 2);
    project.write("target/ladder/step-version", "1");
    assert_ne!(verify(&["first"], 1), latest);
}

#[test]
#[cfg(unix)]
fn c_code_is_linked_and_its_build_script_reruns_only_after_an_edit() {
    let project = Project::copy("native", "native");
    project.write(".gitignore", "/target\n");
    commit(&project, ".");
    assert_timed_and_counted(&project.report(&["verify"], 0));
    for names in [&[][..], &["triangle"], &["private"]] {
        project.run(&[&TIMED, names].concat()).exits(0);
        assert_eq!(script_runs(&project), 1, "{names:?}");
    }
    project.replace("c/triangle.c", "/ 2", "/ 3");
    let report = project.report(&TIMED, 1);
    assert!(report.ladders.iter().all(|ladder| ladder.verdict.is_some()), "{report:#?}");
    assert_eq!(script_runs(&project), 2);
}

#[test]
fn a_build_script_that_watches_a_folder_reruns_only_after_an_edit_in_it() {
    let project = Project::copy("native", "watched-folder");
    let watch = r#"fn main() { println!("cargo::rerun-if-changed=src");"#;
    project.replace("build.rs", "fn main() {", watch);
    for names in [&["triangle"][..], &["private"], &[]] {
        project.run(&[&TIMED, names].concat()).exits(0);
    }
    assert_eq!(script_runs(&project), 1);
    project.write("src/notes.txt", "new");
    project.run(&TIMED).exits(0);
    assert_eq!(script_runs(&project), 2);
}

#[test]
fn a_missing_or_stale_lockfile_is_left_alone_unless_locked() {
    let project = small("lockfile", "");
    let locked = [&TIMED[..], &["--locked"]].concat();
    let lockfile = project.root.join("Cargo.lock").display().to_string();
    project.run(&TIMED).exits(0);
    assert!(project.root.join("target/CACHEDIR.TAG").exists());
    project.run(&locked).exits(2).says(&format!("lock file {lockfile} because --locked"));
    succeed(&project, &mut cargo(&["generate-lockfile", "--offline"]));
    project.run(&locked).exits(0);
    project.replace("Cargo.toml", "1.0.0", "1.0.1");
    project.run(&TIMED).exits(0);
    project.run(&locked).exits(2).says("--locked");
}

#[test]
#[cfg(target_os = "linux")]
fn time_decides_where_the_counted_build_cannot_be_made() {
    let project = small("uncounted", "");
    project.write("linker", "#!/bin/sh\ncase \"$*\" in *--wrap=*) exit 1;; esac\nexec cc \"$@\"\n");
    super::make_executable(&project, "linker");
    project.write(".cargo/config.toml", "[target.x86_64-unknown-linux-gnu]\nlinker = './linker'");
    for metric in ["--metric=auto", "--metric=steps"] {
        let report = project.report(&["verify", metric], 0);
        let first = ladder(&report, "first");
        assert!(first.rungs[0].per_call_nanos.is_some() && first.rungs[0].steps.is_none());
        assert!(first.notes.concat().contains("the counted build failed"), "{first:#?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_at_the_counted_link_is_an_error_and_no_reason_to_use_time() {
    let project = small("full-disk", "");
    let fail = "echo 'ld: No space left on device' >&2; exit 1";
    project.write(
        "linker",
        format!("#!/bin/sh\ncase \"$*\" in *--wrap=*) {fail};; esac\nexec cc \"$@\"\n"),
    );
    super::make_executable(&project, "linker");
    project.write(".cargo/config.toml", "[target.x86_64-unknown-linux-gnu]\nlinker = './linker'");
    project
        .typed("run --save-baseline base.json")
        .exits(2)
        .says("the disk is full")
        .says("--target-dir");
    assert!(!project.root.join("base.json").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_standard_library_that_is_linked_dynamically_is_found() {
    let project = small("dynamic", "");
    project.write(".cargo/config.toml", "[build]\nrustflags = ['-Cprefer-dynamic']");
    let mut command = project.command(&TIMED);
    command.env_remove("LD_LIBRARY_PATH");
    project.run_with(&mut command, |command| command.output().unwrap()).exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_ladder_that_links_std_dynamically_does_not_keep_others_from_being_counted() {
    let tables = "[dev-dependencies]\nshared.path = 'shared'\n\
                  [[package.metadata.ladder]]\nname = 'alone'\nrun = 'work(n)'\n\
                  [[package.metadata.ladder]]\nname = 'linked'\nrun = 'shared::same(n)'";
    let project = small("dylib", tables);
    project.write("shared/Cargo.toml", manifest("shared", "[lib]\ncrate-type = ['dylib']"));
    project.write("shared/src/lib.rs", "pub fn same(n: usize) -> usize { n }");
    let is_uncounted = |names: &[&str]| {
        project.report(&[&["run", "--param-ceiling=8"], names].concat(), 0).ladders[0].uncounted
    };
    assert!(is_uncounted(&["alone", "linked"]));
    assert!(!is_uncounted(&["alone"]));
}

#[test]
fn a_replaced_dependency_and_a_target_folder_in_another_workspace_work() {
    let tables = "[dependencies]\nshelf = '1'\n[replace]\n'shelf:1.0.0' = { path = 'mine' }";
    let project = small("replaced", tables);
    let sources = "[source]\ncrates-io.replace-with = 'own'\nown.directory = 'vendor'";
    project.write(".cargo/config.toml", format!("{sources}\n[build]\ntarget = 'wasm32v1-none'"));
    project.write("vendor/shelf/.cargo-checksum.json", r#"{"files":{}}"#);
    for (folder, stock) in [("vendor/shelf", 0), ("mine", 1)] {
        project.write(format!("{folder}/Cargo.toml"), manifest("shelf", ""));
        project.write(format!("{folder}/src/lib.rs"), format!("pub const STOCK: usize = {stock};"));
    }
    project.replace("src/lib.rs", "{ n }", "{ n * shelf::STOCK }");
    let other = small("replaced-neighbour", "");
    let folder = other.root.join("target");
    let flags = ["--target=x86_64-unknown-linux-gnu", "--target-dir", folder.to_str().unwrap()];
    project.run(&[&TIMED[..], &flags].concat()).exits(0);
    assert!(!project.root.join("target").exists());
}

#[test]
fn the_users_next_release_build_is_untouched() {
    let tables = "exclude = ['plugin']\n[dependencies]\nplugin.path = 'plugin'\n\
                  [dev-dependencies]\nplugin = { path = 'plugin', features = ['dev'] }";
    let project = small("uncontaminated", tables);
    let plugin = "[lib]\ncrate-type = ['cdylib', 'rlib']\n[features]\ndev = []\n[workspace]";
    project.write("plugin/Cargo.toml", manifest("plugin", plugin));
    project.write("plugin/src/lib.rs", "pub const DEV: bool = cfg!(feature = \"dev\");");
    project.write("src/main.rs", "fn main() { print!(\"{}\", plugin::DEV) }");
    project.write(".cargo/config.toml", "[build]\nbuild-dir = 'target/intermediate'");
    project.replace("src/lib.rs", "{ n }", "{ n * usize::from(plugin::DEV) }");

    succeed(&project, &mut cargo(&["build", "--release"]));
    project.run(&TIMED).exits(0);
    let messages = succeed(&project, &mut cargo(&["run", "--release", "--message-format=json"]));
    assert!(messages.ends_with("\nfalse") && !messages.contains("\"fresh\":false"), "{messages}");
}

#[test]
fn a_dev_dependency_is_compiled_only_once_it_is_named_but_always_sets_features() {
    let project = small(
        "spared",
        "exclude = ['x']\n[dependencies]\nbase.path = 'x/base'\n[dev-dependencies]\nkit.path = 'x/kit'",
    );
    project.write("x/base/Cargo.toml", manifest("base", "[features]\non = []"));
    project.write("x/base/src/lib.rs", "pub const ON: usize = cfg!(feature = \"on\") as usize;");
    project.write(
        "x/kit/Cargo.toml",
        manifest("kit", "[dependencies]\nbase = { path = '../base', features = ['on'] }"),
    );
    project.write("x/kit/build.rs", "fn main() { panic!() }");
    project.write("x/kit/src/lib.rs", "not Rust");
    project.write("src/lib.rs", "pub fn work(n: usize) -> usize { n * base::ON }");
    project.run(&TIMED).exits(0);

    project.write("x/kit/build.rs", "fn main() { println!(\"cargo::rustc-cfg=built\") }");
    project.write("x/kit/src/lib.rs", "#[cfg(built)] pub fn one() -> usize { 1 }");
    project.write("ladders.rs", "include!(\"more.rs\");");
    project.write("more.rs", "use kit::*; fn two() -> usize { one() + 1 }");
    project.replace("Cargo.toml", "run = 'work(n + 1)'", "run = 'two()'\nsource = 'ladders.rs'");
    project.run(&TIMED).exits(0);
}
