//! A project to run the tool in. Every run also checks that the project's files are untouched
//! and that no process is left.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use cargo_ladder::report::{LadderReport, Metric, Report, Verdict};

/// Set for each run, and inherited by everything that it starts.
const MARK_VARIABLE: &str = "LADDER_TEST_RUN";

pub struct Project {
    pub root: PathBuf,
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

impl Project {
    /// An empty folder. No two tests may use one `name`.
    pub fn empty(name: &str) -> Self {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let _ = fs::remove_dir_all(&root);
        fs::create_dir_all(&root).unwrap();
        Self { root }
    }

    /// A copy of `fixtures/<fixture>`. A package with a binary keeps its manifest there as
    /// `Cargo.toml.in`, or `cargo install --git` would ask which package is meant.
    pub fn copy(fixture: &str, name: &str) -> Self {
        let project = Self::empty(name);
        for (path, contents) in files(&repository().join("fixtures").join(fixture)) {
            project.write(
                if path.ends_with("Cargo.toml.in") { path.with_extension("") } else { path },
                contents,
            );
        }
        project
    }

    /// A copy in a git repository of its own, with every ladder built, for many tests to share.
    pub fn built(fixture: &str, name: &str) -> Self {
        let project = Self::copy(fixture, name);
        project.git(&["init"]);
        project.git(&["commit", "--allow-empty", "--message", "Start"]);
        let verified = project.run(&["verify"]);
        assert!(matches!(verified.code, Some(0 | 1)), "{}", verified.stderr);
        project
    }

    /// What git prints, free of the settings of whoever runs the tests.
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        let output = git.args(arguments).current_dir(&self.root).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    /// Runs a command line whose arguments hold no spaces.
    pub fn typed(&self, line: &str) -> Ran {
        self.run(&words(line))
    }

    /// The same, with these environment variables.
    pub fn typed_with(&self, variables: &[(&str, &str)], line: &str) -> Ran {
        let mut command = self.command(&words(line));
        self.run_with(command.envs(variables.iter().copied()), |command| command.output().unwrap())
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old}");
        self.write(path, text.replace(old, new));
    }

    /// `cargo-ladder ladder ARGUMENTS`, free of the settings of whoever runs the tests.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-ladder"));
        command.arg("ladder").args(arguments).current_dir(&self.root).stdin(Stdio::null());
        let inherited = [
            "CARGO_TARGET_DIR",
            "CARGO_TERM_COLOR",
            "CLICOLOR_FORCE",
            "GITHUB_ACTIONS",
            "RUSTFLAGS",
        ];
        inherited.iter().for_each(|variable| _ = command.env_remove(variable));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.run_with(&mut self.command(arguments), |command| command.output().unwrap())
    }

    /// For a run that needs its own environment, pipes or signals. Files that it is meant to
    /// write belong under `target/`.
    pub fn run_with(&self, command: &mut Command, run: impl FnOnce(&mut Command) -> Output) -> Ran {
        static RUNS: AtomicU32 = AtomicU32::new(0);
        let mark = format!("{}-{}", std::process::id(), RUNS.fetch_add(1, Ordering::Relaxed));
        let before = files(&self.root);
        let output = run(command.env(MARK_VARIABLE, &mark));
        assert!(files(&self.root) == before, "the project's files changed");
        assert_eq!(marked_processes(&mark), [""; 0], "processes were left");
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// The JSON report of a run that must exit with `code`.
    pub fn report(&self, arguments: &[&str], code: i32) -> Report {
        self.run(&[arguments, &["--format", "json"]].concat()).exits(code).report()
    }
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stdout or stderr has `words`, however its lines were wrapped.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let all = format!("{}\n{}", self.stdout, self.stderr);
        assert!(unwrapped(&all).contains(&unwrapped(words)), "no `{words}` in:\n{all}");
        self
    }

    /// Asserts that neither stdout nor stderr has `words`.
    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        let all = format!("{}\n{}", self.stdout, self.stderr);
        assert!(!all.contains(words), "`{words}` in:\n{all}");
        self
    }

    #[track_caller]
    pub fn report(&self) -> Report {
        serde_json::from_str(&self.stdout).unwrap_or_else(|e| panic!("{e}\n{}", self.stdout))
    }
}

#[track_caller]
pub fn ladder<'a>(report: &'a Report, name: &str) -> &'a LadderReport {
    let found = report.ladders.iter().find(|ladder| ladder.name == name);
    found.unwrap_or_else(|| panic!("the report has no ladder `{name}`"))
}

pub fn names(report: &Report) -> Vec<&str> {
    report.ladders.iter().map(|ladder| ladder.name.as_str()).collect()
}

/// The arguments of a command line that has no quotes.
pub fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// Asserts that a ladder of `fixtures/growth` is `slower`, on the line that says it is guilty.
#[track_caller]
pub fn assert_convicted(ladder: &LadderReport, by: Metric) {
    let name = &ladder.name;
    assert_eq!(
        (ladder.verdict, ladder.decided_by),
        (Some(Verdict::Slower), Some(by)),
        "{name}: {:?}",
        ladder.reason
    );
    let frame = &ladder.blame[0].frames[0];
    assert!(frame.source.as_ref().unwrap().ends_with("// guilty"), "{name}: {frame:?}");
    assert_eq!((frame.function.as_str(), frame.package.as_str()), (name.as_str(), "growth"));
    assert!(frame.file.starts_with("src/"), "{frame:?}");
}

/// Every file below `root`, apart from those in `target` and `.git` folders.
fn files(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if !path.is_dir() {
                files.insert(path.strip_prefix(root).unwrap().to_owned(), fs::read(&path).unwrap());
            } else if !path.ends_with("target") && !path.ends_with(".git") {
                folders.push(path);
            }
        }
    }
    files
}

/// The command lines of the live processes that inherited `mark`. Only Linux tells.
fn marked_processes(mark: &str) -> Vec<String> {
    let read = |process: &Path, file| {
        String::from_utf8_lossy(&fs::read(process.join(file)).unwrap_or_default()).into_owned()
    };
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten().map(|entry| entry.path());
    let marked = processes
        .filter(|process| read(process, "environ").contains(&format!("{MARK_VARIABLE}={mark}\0")));
    marked.map(|process| read(&process, "cmdline")).collect()
}
