//! Signals, pipes and devices, as Linux has them.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use cargo_ladder::report::{EndingCause, Report, Status};

use crate::support::{Project, Ran, ladder};
use crate::survival::{METRICS, PATIENCE, UNRULY, assert_stopped};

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
