//! What an author uses to write ladders: `try`, cases, variables, checks, `verify` and `profile`.

use std::process::Command;
use std::sync::LazyLock;

use cargo_ladder::report::{Kind, Status, Verdict};

use crate::support::{Project, ladder, names, words};

pub static AUTHORING: LazyLock<Project> =
    LazyLock::new(|| Project::built("authoring", "authoring"));

const HEADER: &str = "[[package.metadata.ladder]]";

/// The fixture without its declarations, and the manifest that is left.
fn undeclared(name: &str) -> (Project, String) {
    let project = Project::copy("authoring", name);
    let manifest = project.read("Cargo.toml").split(HEADER).next().unwrap().to_owned();
    project.write("Cargo.toml", &manifest);
    (project, manifest)
}

#[test]
fn what_try_prints_can_be_pasted_and_passes() {
    let (project, mut manifest) = undeclared("authoring-try");
    let tries: [(&[&str], _, _); 3] = [
        (&["digit_sum(input)", "--setup", r#""1".repeat(n)"#], "n", "c.to_digit(10)"),
        (&["dedup(input)", "--setup", "(0..n).collect::<Vec<_>>()"], "n^2", "seen.contains(item)"),
        (&["authoring::subsets"], "2^n", "in subsets"),
    ];
    for (arguments, law, line) in tries {
        let ran = project.run(&[&["try"], arguments].concat()).exits(0);
        let ran = ran.says(&format!("grows as {law} ")).says("dominant line").says(line);
        manifest += &ran.stdout[ran.stdout.find(HEADER).unwrap()..];
    }
    project.write("Cargo.toml", manifest);
    let report = project.report(&["run"], 0);
    assert_eq!(names(&report), ["digit_sum", "dedup", "subsets"]);
    for ladder in &report.ladders {
        assert_eq!(ladder.verdict, Some(Verdict::Consistent), "{ladder:#?}");
    }
}

#[test]
fn a_try_that_does_not_build_says_so_once_and_offers_no_declaration() {
    let (project, _) = undeclared("authoring-try-error");
    let ran = project.typed("try missing(n) --metric time").exits(2).never_says(HEADER);
    let ran = ran.says("cannot find function `missing`").says("--module");
    assert_eq!(ran.stdout.trim().lines().count(), 1, "{}", ran.stdout);
}

#[test]
fn a_ladder_without_a_model_is_fitted_and_not_judged() {
    let report = AUTHORING.report(&words("run no_model --param-ceiling 4096 --strict"), 0);
    let ladder = &report.ladders[0];
    assert_eq!(ladder.verdict, None);
    assert_eq!(ladder.auto_fit.as_ref().unwrap().suggestion.as_deref(), Some("n^2"));
}

#[test]
fn of_many_cases_only_the_slow_one_gets_a_table() {
    let ran = AUTHORING.typed("run words").exits(1).says("11 consistent, 1 slower");
    let ran = ran.says("✓ consistent words/spaces").says("✗ slower words/square");
    assert_eq!(ran.stdout.matches("time/call").count(), 1, "{}", ran.stdout);
    assert_eq!(names(&AUTHORING.report(&words("run words/b"), 0)), ["words/b"]);
}

#[test]
fn a_case_on_one_line_keeps_its_notes() {
    AUTHORING.typed("run words --param-floor 3").says("--param-floor has no effect");
}

#[test]
fn each_variable_climbs_in_turn() {
    let report = AUTHORING.report(&words("run find find_as_linear --param-ceiling 4096"), 1);
    for (name, verdict) in [
        ("find/n", Verdict::Consistent),
        ("find/k", Verdict::Consistent),
        ("find_as_linear/n", Verdict::Consistent),
        ("find_as_linear/k", Verdict::Slower),
    ] {
        assert_eq!(ladder(&report, name).verdict, Some(verdict), "{name}");
    }
}

#[test]
fn a_false_check_fails_and_keeps_the_rungs_below() {
    let ladder = AUTHORING.report(&words("run checked"), 1).ladders.remove(0);
    assert_eq!(ladder.verdict, Some(Verdict::Failed));
    let (last, below) = ladder.rungs.split_last().unwrap();
    assert_eq!((last.param, last.status), (32, Status::CheckFailed));
    assert!(last.message.as_ref().unwrap().contains("Err('x')"));
    assert_eq!(below.iter().filter(|rung| rung.status == Status::Ok).count(), 5);
}

#[test]
fn measuring_a_rejection_gets_a_note() {
    AUTHORING.typed("run rejected --param-ceiling 256").exits(0).says("`run` returned `Err`");
}

#[test]
fn a_fixed_problem_has_repeats_and_no_verdict() {
    let report = AUTHORING.report(&words("run fixed_loop fixed_formula --strict"), 0);
    for (ladder, repeats) in report.ladders.iter().zip([5, 3]) {
        assert_eq!((ladder.kind, ladder.verdict), (Kind::Fixed, None));
        let rung = &ladder.rungs[0];
        let [least, most] = rung.spread_nanos.unwrap();
        assert!((least..=most).contains(&rung.per_call_nanos.unwrap()));
        assert_eq!(rung.repeats, Some(repeats));
    }
    AUTHORING.typed("run fixed_varying").exits(1).says("the results differ between repeats");
}

#[test]
fn fixed_problems_are_compared_with_each_other_only() {
    let ran = AUTHORING.typed("compare fixed_loop fixed_formula").exits(0);
    ran.says("median min max").says("fixed_formula steps").says("✓ agree");
    AUTHORING.typed("compare fixed_loop triangle").exits(2).says("select only fixed problems");
}

#[test]
fn outer_trials_show_their_spread() {
    let report = AUTHORING.report(&words("run triangle --param-ceiling 4 --outer-trials 3"), 0);
    for rung in &report.ladders[0].rungs {
        let [least, most] = rung.spread_nanos.unwrap();
        assert!((least..=most).contains(&rung.per_call_nanos.unwrap()));
    }
}

#[test]
fn a_cold_rung_is_one_call() {
    let report = AUTHORING.report(&words("run triangle --param-ceiling 4 --cache-mode cold"), 0);
    let repeats: Vec<_> = report.ladders[0].rungs.iter().map(|rung| rung.repeats).collect();
    assert_eq!(repeats, [Some(1); 3]);
}

#[test]
fn verify_calls_the_two_smallest_sizes_and_judges_nothing() {
    let ran = AUTHORING.typed("verify find_as_linear words/square").exits(0);
    ran.says("find_as_linear/k ran at k = 1 and 2").says("words/square ran at n = 1,000 and 2,000");
    let ran = AUTHORING.typed("verify checked --param-floor 16").exits(1);
    ran.says("declared n").says("wrong result at n = 32");
}

#[test]
#[cfg(unix)]
fn profile_hands_the_profiler_a_harness_with_symbols() {
    let profiler = r#"grep -q triangle "$1" && "$@" && echo profiled"#;
    let profile = words("profile triangle --param 1000 --seconds 0.01 -- sh -c");
    let ran = AUTHORING.run(&[&profile[..], &[profiler, "sh"]].concat()).exits(0);
    ran.says("profiled").never_says("did not run");
}

#[test]
#[cfg(unix)]
fn profile_says_what_went_wrong() {
    for (arguments, code, words) in [
        ("triangle --param 9 -- no-such-profiler", 2, "is not installed"),
        ("triangle --param 9 -- false", 2, "`false` exited with code 1"),
        ("triangle -- env", 2, "add `--param N`"),
        ("fixed_loop --param 9 -- env", 2, "remove `--param`"),
        ("find --param 9 -- env", 2, "choose one of: find/n, find/k"),
        ("checked --param 99 -- env", 1, "`check` was false"),
    ] {
        AUTHORING.typed(&format!("profile {arguments}")).exits(code).says(words);
    }
}

#[test]
fn plots_are_drawn_on_request() {
    let run = "run triangle --param-ceiling 256";
    AUTHORING.typed(run).never_says("log-log");
    AUTHORING.typed(&format!("{run} --plot")).says("steps by n, log-log").says("declared n");
    AUTHORING.typed(&format!("{run} --plot --format json")).says("--plot has no effect");
}

#[test]
fn bad_declarations_get_a_remedy() {
    let (project, manifest) = undeclared("authoring-errors");
    for (keys, remedy) in [
        ("params = { n = 9 }\ncomplexity = 'n * k'", "declare further variables with `params"),
        ("setup.a = 'n'\nsetup-each.b = 'n'", "keep the cases in one of them"),
        ("kind = 'fixed'\ncomplexity = 'n'", "remove `kind = \"fixed\"`"),
        ("kind = 'fixed'", "a fixed problem has no `n`"),
    ] {
        let declaration = format!("{HEADER}\nname = 'bad'\nrun = 'triangle(n as u64)'\n{keys}");
        project.write("Cargo.toml", format!("{manifest}{declaration}"));
        project.typed("run --metric time").exits(2).says("--> Cargo.toml:").says(remedy);
    }
}

#[test]
fn help_has_examples() {
    let project = Project::empty("authoring-help");
    project.typed("--help").exits(0).says(HEADER).says("Exit codes");
    for command in words("run compare try profile fit report") {
        let ran = project.typed(&format!("{command} --help")).exits(0);
        let examples = ran.stdout.split("Example").nth(1).unwrap();
        assert!(examples.contains(&format!("cargo ladder {command} ")));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn completions_complete() {
    let project = Project::empty("authoring-completions");
    for shell in words("zsh fish elvish powershell") {
        project.typed(&format!("completions {shell}")).exits(0).says("save-baseline");
    }
    let script = project.typed("completions bash").exits(0).stdout;
    let press_tab = "function=$(complete -p cargo-ladder | grep -o '_[a-z_]*')
        COMP_WORDS=(cargo-ladder run --save) COMP_CWORD=2
        $function cargo-ladder --save run
        echo ${COMPREPLY[@]}";
    project.write("tab.bash", script + press_tab);
    let mut bash = Command::new("bash");
    bash.arg("tab.bash").current_dir(&project.root);
    project.run_with(&mut bash, |bash| bash.output().unwrap()).says("--save-baseline");
}
