//! Steady counts, `--against` and `bisect`, on `fixtures/history`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use cargo_ladder::report::{Change, ChangeStatus, Metric, Report};

use crate::support::{Project, words};

const LAST_ROUND: &str = "    hash\n}\n\npub fn checksum";
const EXTRA_ROUND: &str = "    hash = (hash ^ (hash >> 31)).wrapping_mul(3);";
const INSERT: &str = "        lengths.insert(";

fn committed(name: &str) -> Project {
    let project = Project::copy("history", name);
    project.write(".gitignore", "target\n");
    project.git(&["init"]);
    commit(&project, "Start");
    project
}

fn commit(project: &Project, message: &str) -> String {
    project.git(&["add", "--all"]);
    project.git(&["commit", "--allow-empty", "--message", message]);
    project.git(&["rev-parse", "HEAD"])
}

fn append(project: &Project, path: &str, text: &str) {
    project.write(path, project.read(path) + text);
}

fn add_a_round(project: &Project) {
    project.replace("src/lib.rs", LAST_ROUND, &format!("{EXTRA_ROUND}\n{LAST_ROUND}"));
}

fn change<'a>(report: &'a Report, name: &str) -> &'a Change {
    report.baseline.as_ref().unwrap().changes.iter().find(|change| change.name == name).unwrap()
}

#[track_caller]
fn assert_gained(change: &Change, file: &str, source: &str) {
    assert_eq!(change.status, ChangeStatus::Regressed, "{change:#?}");
    let frame = &change.blame[0].frames[0];
    assert_eq!(frame.repository_file.as_deref(), Some(file), "{change:#?}");
    assert!(frame.source.as_ref().unwrap().contains(source), "{change:#?}");
}

fn times(project: &Project, pattern: &str) -> BTreeMap<PathBuf, SystemTime> {
    let root = glob::Pattern::escape(project.root.to_str().unwrap());
    let paths = glob::glob(&format!("{root}/{pattern}")).unwrap().flatten();
    paths.map(|path| (path.clone(), path.metadata().unwrap().modified().unwrap())).collect()
}

#[test]
fn code_that_a_ladder_does_not_run_leaves_its_steps_alone() {
    let project = committed("history-steady");
    project.write("target/.keep", "");
    project.typed("run tally sort --save-baseline target/base.json").exits(0);
    let unused = "pub fn unused(keys: &mut [u64]) -> u64 {\n keys.sort();\n \
                  let mut map = tally(keys); map.insert(1, 2); mix(map.len() as u64)\n}\n";
    project.write("src/lib.rs", format!("// Moved down.\n{unused}{}", project.read("src/lib.rs")));
    let other = "[[package.metadata.ladder]]\nname = 'other'\ncomplexity = 'n^2'\n\
                 run = '{ let mut v = vec![1u64; n]; v.sort(); tally(&v) }'\n";
    append(&project, "Cargo.toml", other);
    let report = project.report(&words("run --baseline target/base.json"), 0);
    for name in ["tally", "sort"] {
        assert_eq!(change(&report, name).cost_ratio, Some(1.0), "{name}");
    }

    add_a_round(&project);
    let rescan = "        std::hint::black_box(key.to_string());";
    project.replace("src/lib.rs", INSERT, &format!("{rescan}\n{INSERT}"));
    let report = project.report(&words("run --baseline target/base.json"), 1);
    assert_gained(change(&report, "tally"), "src/lib.rs", "to_string");

    project.replace("target/base.json", "\"step_version\": 2,", "");
    let ran = project.typed("run tally --baseline target/base.json").exits(0);
    ran.says("not compared").says("counted steps in another way; save it again");
}

#[test]
fn a_dirty_tree_is_held_to_a_revision_that_has_no_declarations() {
    let project = Project::copy("history", "history-against");
    let (manifest, helpers) = (project.read("Cargo.toml"), project.read("ladders.rs"));
    project.write("Cargo.toml", manifest.split("[package.metadata").next().unwrap());
    fs::remove_file(project.root.join("ladders.rs")).unwrap();
    project.write(".gitignore", "target\n");
    project.git(&["init"]);
    let start = commit(&project, "Start");
    project.write("Cargo.toml", manifest);
    project.write("ladders.rs", helpers);
    add_a_round(&project);
    project.replace("digits/src/lib.rs", "digits += 1;", "digits += std::hint::black_box(3) / 3;");

    let git_files = times(&project, ".git/**/*");
    let report = project.report(&words("run --against HEAD"), 1);
    assert_eq!(report.baseline.as_ref().unwrap().commit, Some(start));
    assert_gained(change(&report, "checksum"), "src/lib.rs", EXTRA_ROUND);
    assert_gained(change(&report, "tally"), "digits/src/lib.rs", "black_box");
    assert_eq!(change(&report, "sort").cost_ratio, Some(1.0));
    let costs = change(&report, "checksum").costs.unwrap();
    assert!(costs.param == 4096 && costs.before < costs.after);

    let artifacts = times(&project, "target/ladder/build/*/deps/*");
    let github = [("GITHUB_ACTIONS", "true"), ("GITHUB_STEP_SUMMARY", "")];
    let ran = project.typed_with(&github, "run --against HEAD --plot").exits(1);
    ran.says("this line gained work").says("■ baseline").says("file=src/lib.rs,line=6");
    assert_eq!(times(&project, "target/ladder/build/*/deps/*"), artifacts);
    assert_eq!(times(&project, ".git/**/*"), git_files);

    append(&project, "src/lib.rs", "pub fn fresh(n: usize) -> usize { n }\n");
    append(&project, "Cargo.toml", "[[package.metadata.ladder]]\nrun = 'fresh'\n");
    let report = project.report(&words("run fresh sort --against HEAD"), 0);
    let statuses = ["fresh", "sort"].map(|name| change(&report, name).status);
    assert_eq!(statuses, [ChangeStatus::New, ChangeStatus::Unchanged]);
}

#[test]
fn a_submodule_is_taken_at_the_revision_and_a_large_rise_in_time_regresses() {
    let project = Project::copy("history", "history-submodule");
    let digits = Project { root: project.root.join("digits") };
    digits.git(&["init"]);
    commit(&digits, "Start");
    project.write(".gitignore", "target\n");
    project.git(&["init"]);
    project.git(&["submodule", "add", "./digits", "digits"]);
    commit(&project, "Start");
    digits.replace("src/lib.rs", "digits += 1;", "digits += std::hint::black_box(3) / 3;");
    commit(&digits, "Divide");
    let nap =
        "    std::thread::sleep(std::time::Duration::from_millis(20));\n    let mut hash = 0;";
    project.replace("src/lib.rs", "    let mut hash = 0;", nap);

    let report = project.report(&words("run checksum tally --against HEAD --metric auto"), 1);
    assert_gained(change(&report, "tally"), "digits/src/lib.rs", "black_box");
    assert_gained(change(&report, "checksum"), "src/lib.rs", "sleep");
    assert_eq!(change(&report, "checksum").metric, Some(Metric::Time));
}

#[test]
fn a_revision_that_cannot_be_found_is_an_error_with_its_remedy() {
    let project = committed("history-unknown");
    project.typed("run --against nowhere").exits(2).says("no revision `nowhere`").says("git fetch");
    project.typed("run --against=--all").exits(2).says("no revision `--all`");
    commit(&project, "Second");
    let url = format!("file://{}", project.root.display());
    project.git(&["clone", "--depth=1", &url, "target/shallow"]);
    let shallow = Project { root: project.root.join("target/shallow") };
    for line in ["run --against HEAD^", "bisect sort --good HEAD^"] {
        shallow.typed(line).exits(2).says("shallow clone").says("git fetch --unshallow");
    }
    project.typed("bisect sort --good HEAD --bad HEAD^").exits(2).says("not an ancestor");
}

#[test]
fn bisect_passes_over_a_broken_commit_and_names_the_guilty_one() {
    let project = committed("history-bisect");
    let good = project.read("src/lib.rs");
    append(&project, "src/lib.rs", "broken");
    let broken = commit(&project, "Break the build");
    project.write("src/lib.rs", good);
    commit(&project, "Mend the build");
    add_a_round(&project);
    let rescan = "        std::hint::black_box(keys.iter().position(|&other| other == key));";
    project.replace("src/lib.rs", INSERT, &format!("{rescan}\n{INSERT}"));
    let guilty = commit(&project, "Look for duplicates");
    commit(&project, "Do nothing");

    let ran = project.typed("bisect tally --good HEAD~4").exits(1);
    let ran = ran.says(&format!("first bad commit: {} Look for duplicates", &guilty[..7]));
    assert!(ran.stdout.split("first bad commit").nth(1).unwrap().contains(rescan.trim()));
    ran.says(&format!("--> {}", std::path::Path::new("src").join("lib.rs:").display()));

    let replaced = project.git(&["commit-tree", "-p", &broken, "-m", "Squashed", "HEAD^{tree}"]);
    let report = project.report(&["bisect", "checksum", "--good", "HEAD~4", "--bad", &replaced], 1);
    assert_eq!(report.first_bad_commit, Some(replaced));
    assert_eq!(report.bisection.as_ref().unwrap().skipped, [broken]);
    assert_gained(change(&report, "checksum"), "src/lib.rs", EXTRA_ROUND);

    project.typed("bisect sort --good HEAD~4").exits(0).says("no bad commit");
}
