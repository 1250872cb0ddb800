//! Nothing that a workload or its surroundings do may hang the tool, mislead it or outlive it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use cargo_ladder::report::{EndingCause, LadderReport, Report, Status, Verdict};

use crate::support::{Project, Ran, ladder};

/// Both harnesses hold every ladder, so no test builds them again.
static UNRULY: LazyLock<Project> = LazyLock::new(|| {
    let project = Project::copy("unruly", "unruly");
    let mut command = project.command(&["run", "--total-seconds=0.001", "--format=json"]);
    project.run_with(&mut command, |command| command.output().unwrap()).report();
    project
});

/// Each build has its own process to go wrong in.
const METRICS: [&str; 2] = ["--metric=time", "--metric=steps"];

/// Long enough for every other test to take its turn with the project first.
const PATIENCE: Duration = Duration::from_secs(600);

/// Asserts that the third size ended with `status` and `words`, and that the first two are kept.
#[track_caller]
fn assert_stopped(ladder: &LadderReport, status: Status, words: &str) {
    let statuses: Vec<_> = ladder.rungs.iter().map(|rung| rung.status).take(3).collect();
    assert_eq!(statuses, [Status::Ok, Status::Ok, status], "{ladder:#?}");
    assert!(ladder.rungs[2].message.as_deref().unwrap_or("").contains(words), "{ladder:#?}");
    assert_eq!(ladder.verdict == Some(Verdict::Failed), status.is_failure(), "{ladder:#?}");
}

#[track_caller]
fn wait_for<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        match found() {
            Some(value) => return value,
            None => assert!(started.elapsed() < PATIENCE, "waited in vain"),
        }
        thread::sleep(Duration::from_millis(10));
    }
}

fn start(command: &mut Command) -> Child {
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn send(signal: i32, to: &Child) {
    // SAFETY: sending a signal touches no memory.
    unsafe { libc::kill(to.id() as i32, signal) };
}

/// Runs `command` until the project's code writes its process id to the file that `STUCK` names,
/// then sends the `signals` and waits for that process to end.
fn interrupt(project: &Project, mut command: Command, signals: &[i32]) -> Ran {
    let file = tempfile::NamedTempFile::new().unwrap();
    project.run_with(command.env("STUCK", file.path()), |command| {
        let tool = start(command);
        let read = |path: &Path| fs::read_to_string(path).unwrap_or_default();
        let stuck = wait_for(|| read(file.path()).strip_suffix('\n').map(str::to_owned));
        for &signal in signals {
            send(signal, &tool);
            thread::sleep(Duration::from_millis(200));
        }
        let output = tool.wait_with_output().unwrap();
        wait_for(|| read(format!("/proc/{stuck}/cmdline").as_ref()).is_empty().then_some(()));
        output
    })
}

#[test]
fn a_panic_is_reported_with_its_message_and_place() {
    let manifest = UNRULY.read("Cargo.toml");
    let line = 1 + manifest.lines().position(|line| line.contains("not {n}")).unwrap();
    for metric in METRICS {
        let report = UNRULY.report(&["run", "panic", metric], 1);
        let check =
            |name, words: &str| assert_stopped(ladder(&report, name), Status::Panicked, words);
        check("panic/library", "src/lib.rs:6:5: 4 is too many");
        check("panic/thread", "src/lib.rs:6:5: 4 is too many");
        check("panic/setup", "4 is too many (outside `run`)");
        check("panic/expression", &format!("Cargo.toml:{line}: not 4"));
    }
}

#[test]
fn a_process_that_ends_early_is_a_named_failure() {
    for metric in METRICS {
        let report = UNRULY.report(&["run", "crash", metric], 1);
        assert_stopped(ladder(&report, "crash/abort"), Status::Crashed, "SIGABRT");
        assert_stopped(ladder(&report, "crash/exit"), Status::Crashed, "exited with code 0");
        assert_stopped(ladder(&report, "crash/fault"), Status::Crashed, "SIGSEGV");
        assert_eq!(ladder(&report, "crash/always").rungs[0].status, Status::Crashed);
    }
}

#[test]
fn an_endless_loop_is_stopped_and_blamed_on_the_right_key() {
    for metric in METRICS {
        let report = UNRULY.report(&["run", "endless", metric], 3);
        assert_stopped(ladder(&report, "endless/run"), Status::KilledAtCap, "");
        assert_eq!(ladder(&report, "endless/setup").rungs[0].status, Status::SetupLimit);
    }
}

#[test]
fn a_limit_ends_the_ladder_without_failing_it() {
    for metric in METRICS {
        let report = UNRULY.report(&["run", "overflow", "deep", "hog", "narrow", metric], 0);
        assert_stopped(ladder(&report, "overflow"), Status::StackOverflow, "");
        assert_stopped(ladder(&report, "hog/growing"), Status::MemoryLimit, "");
        assert_stopped(ladder(&report, "hog/at-once"), Status::MemoryLimit, "");
        assert_stopped(ladder(&report, "narrow"), Status::OutOfRange, "`u8`");
        assert_eq!(ladder(&report, "deep").rungs[0].status, Status::Ok);
    }
}

#[test]
fn output_input_threads_and_children_do_no_harm() {
    let (input, mut typed) = io::pipe().unwrap();
    typed.write_all(b"not for the workload\n").unwrap();
    let mut command = UNRULY.command(&["run", "noisy", "--format=json"]);
    let ran = UNRULY.run_with(command.stdin(input), |command| command.output().unwrap()).exits(0);
    assert!(!ran.stderr.contains("noise"));
    for ladder in ran.report().ladders {
        assert!(ladder.rungs.iter().all(|rung| rung.steps.is_some()), "{ladder:#?}");
    }
}

#[test]
fn a_signal_stops_every_process_and_reports_what_was_measured() {
    for (signal, code, metric) in
        [(libc::SIGINT, 130, METRICS[0]), (libc::SIGTERM, 143, METRICS[1])]
    {
        let arguments = ["run", "calm", "stuck/family", "deep", metric, "-j1", "--format=json"];
        let report = interrupt(&UNRULY, UNRULY.command(&arguments), &[signal]).exits(code).report();
        assert!(report.interrupted);
        assert!(ladder(&report, "calm").rungs.iter().all(|rung| rung.status == Status::Ok));
        let stuck = ladder(&report, "stuck/family");
        assert_stopped(stuck, Status::Cancelled, "");
        assert_eq!(stuck.ending.as_ref().unwrap().cause, EndingCause::Interrupted);
    }
}

#[test]
fn a_signal_while_all_cores_count_keeps_what_they_counted() {
    let command = UNRULY.command(&["run", "stuck", "--metric=steps", "-j2", "--format=json"]);
    let report = interrupt(&UNRULY, command, &[libc::SIGINT]).exits(130).report();
    assert!(report.ladders.iter().any(|ladder| ladder.rungs[0].steps.is_some()), "{report:#?}");
}

#[test]
fn a_signal_stops_a_build() {
    let project = Project::copy("unruly", "stuck-build");
    let script = "#[path = \"src/lib.rs\"] mod unruly; fn main() { unruly::wait_for_ever(true) }";
    project.write("build.rs", script);
    interrupt(&project, project.command(&["run"]), &[libc::SIGINT]).exits(130);
}

#[test]
fn a_hangup_is_ignored_under_nohup() {
    let tool = UNRULY.command(&["run", "stuck/alone", "--metric=time"]);
    let mut command = Command::new("nohup");
    command.arg(tool.get_program()).args(tool.get_args()).current_dir(&UNRULY.root);
    tool.get_envs().for_each(|(removed, _)| _ = command.env_remove(removed));
    interrupt(&UNRULY, command, &[libc::SIGHUP, libc::SIGTERM]).exits(143);
}

#[test]
fn the_harness_dies_with_the_tool_and_the_next_run_works() {
    let command = UNRULY.command(&["run", "stuck/alone", "--metric=time"]);
    assert_eq!(interrupt(&UNRULY, command, &[libc::SIGKILL]).code, None);
    UNRULY.run(&["run", "calm"]).exits(0);
}

#[test]
fn two_runs_at_once_each_get_their_own_ladders() {
    let project = Project::copy("unruly", "two-at-once");
    let verify = |name| project.report(&["verify", name, "--metric=time"], 0);
    let reports: [Report; 2] = thread::scope(|scope| {
        ["calm", "narrow"]
            .map(|name| scope.spawn(move || verify(name)))
            .map(|run| run.join().unwrap())
    });
    assert_eq!(ladder(&reports[0], "calm").rungs[1].status, Status::Ok);
    assert_eq!(ladder(&reports[1], "narrow").rungs[1].param, 128);
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let (_, closed) = io::pipe().unwrap();
    let mut command = UNRULY.command(&["run", "calm", "--quiet"]);
    let ran = UNRULY.run_with(command.stdout(closed), |command| command.output().unwrap());
    assert_eq!(ran.exits(141).stderr, "");
}

#[test]
fn a_full_disk_is_an_error_with_a_message() {
    let full = || File::options().write(true).open("/dev/full").unwrap();
    let run = |command: &mut Command| UNRULY.run_with(command, |command| command.output().unwrap());
    UNRULY.run(&["run", "calm", "--output=/dev/full"]).exits(2).says("No space left");
    run(UNRULY.command(&["run", "calm"]).stdout(full())).exits(2).says("No space left");
    run(UNRULY.command(&["run", "calm", "--verbose"]).stdout(full()).stderr(full())).exits(2);
}

#[test]
fn a_child_that_came_with_the_process_is_not_taken_for_a_leftover() {
    let project = Project::copy("demo", "inherited-child");
    let tool = env!("CARGO_BIN_EXE_cargo-ladder");
    let script = "\"$0\" run fib --metric time --param-ceiling 8 > >(cat)";
    let mut shell = std::process::Command::new("bash");
    shell.args(["-c", script, tool]).current_dir(&project.root).env_remove("CARGO_TARGET_DIR");
    project.run_with(&mut shell, |shell| shell.output().unwrap()).says("time/call");
}
