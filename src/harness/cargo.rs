//! Runs Cargo on the shadow, and reads what it says.
//!
//! escargot composes the command, but we spawn it: escargot reads stderr only after the exit,
//! and so hangs on a noisy build script.

use std::collections::{HashMap, HashSet};
use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{BuildScript, DependencyKind, Message, Package};
use escargot::CargoBuild;

use super::runtime_files::Toolchain;
use super::spare::{self, Graph, Spared};
use super::unit::{Berth, Unit};
use super::wrapper::{HarnessPlan, Original, PLAN_VARIABLE, Plan};
use super::{Shadow, faults, manifests};
use crate::process::{self, Group};
use crate::support::error::{Error, Result};
use crate::support::progress::Progress;
use crate::workspace::{self, Workspace};

pub struct Cargo<'a> {
    workspace: &'a Workspace,
    shadow: &'a Shadow,
    progress: &'a Progress,
    /// All the chosen packages, with ladders or not, since they decide which features are on.
    packages: &'a [&'a Package],
    config: Vec<String>,
    plan: Plan,
    graph: Graph,
    /// The words that the ladders are known to use.
    named: HashSet<String>,
}

/// What one run of Cargo made, and what it could not.
#[derive(Default)]
pub struct Output {
    /// By bench name.
    pub executables: HashMap<String, PathBuf>,
    /// With the name of the target that each is about.
    pub errors: Vec<(String, Diagnostic)>,
    /// Cargo's own words, from its first error on.
    pub complaint: String,
    build_scripts: Vec<BuildScript>,
    /// The ids, in the shadow, of the packages whose benches were built, by bench name.
    package_ids: HashMap<String, cargo_metadata::PackageId>,
}

impl<'a> Cargo<'a> {
    pub fn new(
        workspace: &'a Workspace,
        shadow: &'a Shadow,
        progress: &'a Progress,
        packages: &'a [&'a Package],
        units: &[Unit],
        has_allocator: bool,
    ) -> Result<Self> {
        let harness = |unit: &Unit, (berth, flavour)| {
            let copy_of = match unit.inside {
                None => Original::Nothing,
                Some(target) if target.is_bin() => Original::Binary(target.name.clone()),
                Some(_) => Original::Library,
            };
            (
                unit.bench_name(berth, flavour),
                HarnessPlan { flavour, unit: unit.key(), copy_of, is_test: unit.is_test },
            )
        };
        let root = workspace.root();
        let plan = Plan {
            roots: (shadow.path(root), root.to_owned()),
            mirror: shadow.path(root.ancestors().last().unwrap_or(root)),
            toolchain: Toolchain::of(workspace, shadow),
            has_allocator,
            spared: Spared::default(),
            spared_folder: shadow.kept.join("spared"),
            inner_wrapper: workspace.config.wrapper(),
            harnesses: units
                .iter()
                .flat_map(|unit| Berth::all().map(move |which| harness(unit, which)))
                .collect(),
        };
        let mut config = workspace.flags.config.clone();
        config.extend(manifests::repointed_config(workspace, shadow));
        config.extend(workspace.origin.iter().flat_map(|origin| origin.config.clone()));
        let (graph, named) = Default::default();
        Ok(Self { workspace, shadow, progress, packages, config, plan, graph, named })
    }

    /// Finds out which dev-dependencies there are, and spares those whose names are not in `code`.
    pub fn spare_all_but(&mut self, code: &str) -> Result<()> {
        let all = self.packages.iter().flat_map(|package| &package.dependencies);
        let for_tests: Vec<_> = all.filter(|d| d.kind == DependencyKind::Development).collect();
        if !for_tests.is_empty() {
            let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
            command.args([
                "tree",
                "--charset=ascii",
                "--edges=normal,build,dev",
                "--format",
                spare::FORMAT,
            ]);
            // If Cargo cannot say, the build will show why.
            let tree = io::read_to_string(self.run(command)?.0).unwrap_or_default();
            let renames = for_tests.iter().filter_map(|d| Some((&*d.name, d.rename.as_deref()?)));
            self.graph = Graph::read(&tree, &renames.collect::<Vec<_>>());
        }
        self.stop_sparing(code);
        Ok(())
    }

    /// Makes the next build hold the dev-dependencies that `text` names. Says whether there are any.
    pub fn stop_sparing(&mut self, text: &str) -> bool {
        self.named.extend(spare::words(text));
        let spared = self.graph.spared(|name| self.named.contains(name));
        let files = fs::read_dir(&self.plan.spared_folder).into_iter().flatten().flatten();
        for file in files.map(|file| file.path()).filter(|file| self.graph.may_need(file, &spared))
        {
            let _ = fs::remove_file(file);
        }
        std::mem::replace(&mut self.plan.spared, spared) != self.plan.spared
    }

    /// Runs a command of Cargo's on the chosen packages. Returns what it printed, and its own words
    /// from its first error on.
    fn run(&self, mut command: Command) -> Result<(File, String)> {
        let flags = &self.workspace.flags;
        // Shadow and real packages hash alike, so sharing artifacts would corrupt the user's builds.
        let folder = self.shadow.kept.join("build");
        let tool = flags
            .wrapper
            .clone()
            .map_or_else(env::current_exe, Ok)
            .map_err(|e| Error::new(format!("cannot find cargo-ladder itself: {e}")))?;
        let plan = serde_json::to_string(&self.plan).map_err(|e| Error::file("use", &folder, e))?;
        let switches = [
            ("--all-features", flags.all_features),
            ("--no-default-features", flags.no_default_features),
            ("--locked", flags.locked),
            ("--offline", flags.offline),
            ("--frozen", flags.frozen),
        ];
        // Cargo runs from the user's folder: from the shadow it would read its configuration twice.
        command
            .current_dir(self.workspace.current_dir())
            .env("CARGO_TARGET_DIR", &folder)
            .env("CARGO_BUILD_BUILD_DIR", &folder)
            .env("RUSTC_WRAPPER", tool)
            .env(PLAN_VARIABLE, plan)
            .args(["--color=never", "--manifest-path"])
            .arg(self.shadow.path(&self.workspace.manifest()))
            .args(switches.iter().filter(|(_, on)| *on).map(|(switch, _)| switch))
            .args(flags.target.iter().map(|target| format!("--target={target}")))
            .args(flags.features.iter().map(|features| format!("--features={features}")))
            .args(self.config.iter().map(|value| format!("--config={value}")))
            .args(self.packages.iter().map(|package| format!("--package={}", self.spec(package))));
        self.follow(command)
    }

    /// Names a package by its folder, since a dependency may have the same name and version.
    fn spec(&self, package: &Package) -> String {
        let folder = self.shadow.path(workspace::folder(package)).display().to_string();
        // Cargo's URL parser escapes every other character itself.
        let folder = folder.replace('%', "%25").replace('#', "%23").replace('?', "%3F");
        format!("file://{folder}#{}", package.name)
    }

    pub fn build(&self, benches: &[String]) -> Result<Output> {
        let flags = &self.workspace.flags;
        let build = CargoBuild::new()
            .profile(flags.profile())
            .target_dir(self.shadow.kept.join("build"))
            .arg("--keep-going")
            .args(self.progress.is_verbose().then_some("--verbose"))
            .args(flags.jobs.map(|jobs| format!("--jobs={jobs}")))
            .args(benches.iter().map(|bench| format!("--bench={bench}")));
        let (messages, complaint) = self.run(build.into_command())?;
        let mut output = Output { complaint, ..Output::default() };
        for message in Message::parse_stream(BufReader::new(messages)).map_while(Result::ok) {
            output.take(message);
        }
        Ok(output)
    }

    /// Shows Cargo's progress until it ends.
    fn follow(&self, mut command: Command) -> Result<(File, String)> {
        let failed = |e| Error::new(format!("cannot run Cargo: {e}"));
        let mut messages = tempfile::tempfile_in(&self.shadow.kept)
            .map_err(|e| Error::file("write to", &self.shadow.kept, e))?;
        command.stdout(messages.try_clone().map_err(failed)?);
        let lines = Arc::new(Mutex::new(Vec::new()));
        let sink = lines.clone();
        let cargo = Group::spawn(&mut command, move |stderr| {
            for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
                let _ = sink
                    .lock()
                    .map(|mut lines| lines.push(String::from_utf8_lossy(&line).into_owned()));
            }
        })
        .map_err(failed)?;

        let mut complaint = String::new();
        let mut take_lines = || {
            for line in
                lines.lock().map(|mut lines| std::mem::take(&mut *lines)).unwrap_or_default()
            {
                let line = self.shadow.real_paths(&line);
                self.progress.cargo_said(&line);
                if line.starts_with("error") || !complaint.is_empty() {
                    complaint += &(line + "\n");
                }
            }
        };
        let ending = cargo.wait(|_| {
            take_lines();
            process::interruption()
        });
        ending.map_err(failed)??;
        take_lines();

        messages.rewind().map_err(failed)?;
        Ok((messages, complaint))
    }

    pub fn runner(&self) -> Vec<OsString> {
        self.workspace.runner()
    }

    /// The variables that `cargo bench` would set for this bench.
    pub fn environment(
        &self,
        output: &Output,
        package: &Package,
        bench: &str,
    ) -> Vec<(OsString, OsString)> {
        fn optional(value: &Option<impl ToString>) -> String {
            value.as_ref().map(ToString::to_string).unwrap_or_default()
        }
        let version = &package.version;
        let mut variables: Vec<(OsString, OsString)> = [
            ("CARGO_MANIFEST_DIR", workspace::folder(package).display().to_string()),
            ("CARGO_MANIFEST_PATH", package.manifest_path.to_string()),
            ("CARGO_PKG_NAME", package.name.to_string()),
            ("CARGO_PKG_VERSION", version.to_string()),
            ("CARGO_PKG_VERSION_MAJOR", version.major.to_string()),
            ("CARGO_PKG_VERSION_MINOR", version.minor.to_string()),
            ("CARGO_PKG_VERSION_PATCH", version.patch.to_string()),
            ("CARGO_PKG_VERSION_PRE", version.pre.to_string()),
            ("CARGO_PKG_AUTHORS", package.authors.join(":")),
            ("CARGO_PKG_DESCRIPTION", optional(&package.description)),
            ("CARGO_PKG_HOMEPAGE", optional(&package.homepage)),
            ("CARGO_PKG_REPOSITORY", optional(&package.repository)),
            ("CARGO_PKG_LICENSE", optional(&package.license)),
            ("CARGO_PKG_LICENSE_FILE", optional(&package.license_file)),
            ("CARGO_PKG_README", optional(&package.readme)),
        ]
        .map(|(name, value)| (name.into(), value.into()))
        .into();
        variables.extend(self.workspace.config.variables());

        let scripts = &output.build_scripts;
        for script in scripts
            .iter()
            .filter(|script| Some(&script.package_id) == output.package_ids.get(bench))
        {
            variables.push(("OUT_DIR".into(), script.out_dir.clone().into()));
            variables.extend(script.env.iter().map(|(name, value)| (name.into(), value.into())));
        }
        let linked = scripts.iter().flat_map(|script| &script.linked_paths);
        let linked = linked.map(|path| {
            PathBuf::from(path.as_str().split_once('=').map_or(path.as_str(), |(_, path)| path))
        });
        let beside =
            output.executables.get(bench).and_then(|path| path.parent()).map(Path::to_owned);
        let inherited = env::var_os(process::LIBRARY_PATH);
        let folders = linked
            .filter(|path| path.starts_with(&self.shadow.kept))
            .chain(beside)
            .chain(inherited.iter().flat_map(env::split_paths));
        variables.extend(
            env::join_paths(folders).map(|folders| (process::LIBRARY_PATH.into(), folders)),
        );
        variables
    }
}

impl Output {
    fn take(&mut self, message: Message) {
        match message {
            Message::CompilerArtifact(artifact) if artifact.target.is_bench() => {
                self.executables.extend(
                    artifact.executable.map(|path| (artifact.target.name.clone(), path.into())),
                );
                self.package_ids.insert(artifact.target.name, artifact.package_id);
            }
            Message::CompilerMessage(said) => {
                let is_error =
                    matches!(said.message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice);
                if is_error && !said.message.message.starts_with("aborting due to") {
                    self.errors.push((said.target.name, said.message));
                }
            }
            Message::BuildScriptExecuted(script) => self.build_scripts.push(script),
            _ => {}
        }
    }

    /// What the linker says is in a note. An error's own text may quote the user's code.
    pub fn machine_fault(&self) -> Option<Error> {
        let notes = self
            .errors
            .iter()
            .filter(|(_, error)| error.spans.is_empty())
            .flat_map(|(_, error)| [error].into_iter().chain(&error.children));
        notes
            .map(|note| &note.message)
            .chain([&self.complaint])
            .find_map(|text| faults::named_in(text))
    }

    pub fn errors_of(&self, target: &str) -> Vec<&Diagnostic> {
        self.errors.iter().filter(|(name, _)| name == target).map(|(_, error)| error).collect()
    }
}
