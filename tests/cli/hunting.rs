//! `hunt`, on `fixtures/hunted`. The effort is a fraction of the default, which is still plenty.

use std::process::{Command, Stdio};
use std::sync::LazyLock;

use cargo_ladder::report::{Metric, Report, Status, Verdict};

use crate::support::{Project, words};

static HUNTED: LazyLock<Project> = LazyLock::new(|| Project::copy("hunted", "hunted"));

fn hunt(project: &Project, line: &str, code: i32) -> Report {
    project.report(&words(&format!("hunt --metric steps {line}")), code)
}

fn setups(report: &Report) -> Vec<&str> {
    report.ladders.iter().map(|ladder| &*ladder.found.as_ref().unwrap().setup).collect()
}

#[test]
fn each_kind_of_slow_input_is_found_once_and_its_declaration_holds_it() {
    let project = Project::copy("hunted", "hunted-kinds");
    let report = hunt(&project, "--tag guilty --effort 0.05 --max-seconds-per-call 0.2", 1);
    assert_eq!(report.hunts.len(), 11);
    for hunt in &report.hunts {
        assert_eq!(hunt.findings.len(), 1, "{hunt:#?}");
    }
    let mut manifest = project.read("Cargo.toml");
    for ladder in &report.ladders {
        let frame = &ladder.blame[0].frames[0];
        assert!(frame.source.as_ref().unwrap().ends_with("// guilty"), "{frame:?}");
        assert_eq!(ladder.decided_by == Some(Metric::Space), ladder.name.starts_with("memory/"));
        manifest += ladder.declaration.as_ref().unwrap();
    }
    assert!(setups(&report).contains(&r#""{#".repeat(n)"#), "{:?}", setups(&report));

    project.write("Cargo.toml", manifest);
    let held = project.report(&["run"], 1);
    assert_eq!(held.ladders.len(), report.ladders.len());
    assert!(held.ladders.iter().all(|ladder| ladder.verdict == Some(Verdict::Slower)));
}

#[test]
fn innocent_code_gives_no_finding_and_says_what_was_not_reached() {
    let report = hunt(&HUNTED, "limited guarded --effort 0.05", 0);
    let [limited, guarded] = &report.hunts[..] else { panic!("{report:#?}") };
    assert!(report.ladders.is_empty() && limited.reach.unreached_loops.is_empty(), "{report:#?}");
    assert_eq!(limited.dismissed.len(), 1);
    let [unreached] = &guarded.reach.unreached_loops[..] else { panic!("{guarded:#?}") };
    assert!(unreached.source.as_ref().unwrap().ends_with("// never reached"));
    HUNTED.typed("hunt guarded --effort 0.01").exits(0).says("a search is not a proof");
    HUNTED.typed("run guarded").exits(0).says("no cases");
}

#[test]
fn a_hunt_outlives_every_kind_of_crash_and_lists_the_smallest_of_each() {
    let report = hunt(&HUNTED, "misbehaves --effort 0.3", 1);
    let mut crashes: Vec<_> =
        report.hunts[0].crashes.iter().map(|c| (&*c.input, c.status)).collect();
    crashes.sort_by_key(|&(input, _)| input);
    let expected = [
        ("\"!\"", Status::Panicked),
        ("\"$\"", Status::MemoryLimit),
        ("\"%\"", Status::Crashed),
        ("\"^\"", Status::StackOverflow),
        ("\"~\"", Status::KilledAtCap),
    ];
    assert_eq!(crashes, expected);
    assert_eq!(setups(&report), [r#""{#".repeat(n)"#]);

    HUNTED.write("target/unruly.json", serde_json::to_string(&report).unwrap());
    let html = HUNTED.typed("report target/unruly.json --format html").exits(1);
    html.says("no &lt;b&gt;shouting").never_says("<b>shouting");
    for format in words("human markdown junit") {
        HUNTED
            .typed(&format!("report target/unruly.json --format {format}"))
            .says("stack overflow");
    }
}

#[test]
fn a_seed_decides_the_search_and_reports_of_several_seeds_merge() {
    // The expression panics on many inputs, with a message that holds a path.
    let line = "{assert!(!input.contains('!'));text::duplicates(input)} --effort 0.05 --seed";
    let moved = Project::copy("hunted", "hunted-in-a-folder-with-a-much-longer-name");
    let [first, again, other] = [(&*HUNTED, "1 -j 1"), (&moved, "1"), (&HUNTED, "2")]
        .map(|(project, seed)| hunt(project, &format!("{line} {seed}"), 1));
    assert_eq!(
        (first.hunts[0].candidates, setups(&first)),
        (again.hunts[0].candidates, setups(&again))
    );
    assert_ne!(first.hunts[0].candidates, other.hunts[0].candidates);
    for (name, report) in [("first", first), ("other", other)] {
        HUNTED.write(format!("target/{name}.json"), serde_json::to_string(&report).unwrap());
    }
    let merged = HUNTED.report(&words("report target/first.json target/other.json"), 1);
    assert_eq!((merged.hunts.len(), merged.ladders.len()), (2, 1));
}

#[test]
fn a_known_cause_does_not_fail_and_samples_lead_where_no_search_would() {
    let project = Project::copy("hunted", "hunted-known");
    let known = "[[package.metadata.ladder]]\nname = 'old'\nrun = 'text::rescans'\ncomplexity = 'n'\n\
                 setup = '\"{# a \".repeat(n)'\nknown = 'starts again'\nmetric = 'steps'\n";
    project.write("Cargo.toml", project.read("Cargo.toml") + known);
    let secret = "pub fn secret(text: &str) -> usize {\n\
                  let digest = |word: &str| word.bytes().fold(0u64, |sum, b| sum * 131 + u64::from(b));\n\
                  text.get(..6).filter(|&word| std::hint::black_box(digest(word)) * 7 == DIGEST).map_or(0, |_| text::copies(text))\n}\n";
    let digest = "open42".bytes().fold(0u64, |sum, byte| sum * 131 + u64::from(byte));
    let secret = secret.replace("DIGEST", &(digest * 7).to_string());
    project.write("src/lib.rs", project.read("src/lib.rs") + &secret);
    project.write("target/corpus/below/sample", "open42 and so on\\\nand on");
    project.typed("hunt rescans --effort 0.03 --metric steps").exits(0).says("known: starts again");
    let line = "secret(input) --effort 0.05";
    assert!(hunt(&project, line, 0).ladders.is_empty());
    hunt(&project, &format!("{line} --corpus target/corpus"), 1);
    hunt(&project, &format!("{line} --token open42"), 1);
    hunt(&project, &format!("{line} --resume"), 1);
}

#[test]
fn mistakes_are_named() {
    for (line, words) in [
        ("hunt rescan", "did you mean `rescans`?"),
        ("hunt text::rescans(\"\")", "does not use the hunted value"),
        ("hunt rescans --module text", "only for an expression"),
        ("hunt rescans --corpus nowhere", "cannot read `nowhere`"),
        ("hunt rescans --complexity m", "invalid model"),
    ] {
        HUNTED.typed(line).exits(2).says(words);
    }
    Project::copy("gate", "hunted-nothing").typed("hunt").exits(2).says("nothing to hunt");
}

#[test]
#[cfg(unix)]
fn an_interrupted_hunt_reports_what_it_has() {
    let project = Project::copy("hunted", "hunted-interrupted");
    // The pool is saved after each round, and by the second the cause has been confirmed.
    let pools =
        format!("{}/target/ladder/pool-*", glob::Pattern::escape(project.root.to_str().unwrap()));
    let line = "hunt rescans --seconds 600 --metric steps --format json";
    let ran = project.run_with(&mut project.command(&words(line)), |command| {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut first_saved = None;
        while child.try_wait().unwrap().is_none() {
            let pool = glob::glob(&pools).unwrap().flatten().next();
            let saved = pool.and_then(|pool| pool.metadata().ok()?.modified().ok());
            first_saved = first_saved.or(saved);
            if saved > first_saved {
                Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        child.wait_with_output().unwrap()
    });
    let report = ran.exits(130).report();
    assert!(report.interrupted && report.ladders.len() == 1, "{report:#?}");
}
