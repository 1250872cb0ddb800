//! The user's Cargo workspace: its packages, which of them were asked for, and their ladders.

pub mod config;
pub mod environment;
mod origin;
pub mod selection;

use std::ffi::OsString;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use cargo_metadata::{Metadata, MetadataCommand, Package};
use clap::Args;
use config::Config;
use environment::Compiler;
pub use origin::Origin;

use crate::manifest::{Context, Ladder, Layer, Manifest, SettingFlags};
use crate::support::error::{Error, Result, SourceFile};
use crate::support::paths;

/// Cargo's word for the machine's own target.
const HOST: &str = "host-tuple";

#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "Cargo")]
pub struct CargoFlags {
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Package whose ladders to use
    #[arg(short, long, value_name = "SPEC")]
    pub package: Vec<String>,
    /// Use every package in the workspace
    #[arg(long, alias = "all")]
    pub workspace: bool,
    /// Leave a package out of --workspace
    #[arg(long, value_name = "SPEC", requires = "workspace")]
    pub exclude: Vec<String>,
    /// Space or comma separated features to activate
    #[arg(short = 'F', long)]
    pub features: Vec<String>,
    /// Activate all features
    #[arg(long)]
    pub all_features: bool,
    /// Do not activate the `default` feature
    #[arg(long)]
    pub no_default_features: bool,
    /// The profile to build with [default: bench]
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// The platform to build for, whose programs must run here or have a runner
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// The target folder; builds go in its `ladder` subfolder
    #[arg(long, value_name = "DIR")]
    pub target_dir: Option<PathBuf>,
    /// How many builds, and how many counted calls, run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = jobs, allow_negative_numbers = true)]
    pub jobs: Option<NonZero<usize>>,
    /// Override a value of Cargo's configuration, or add a file of them
    #[arg(long, value_name = "KEY=VALUE|PATH")]
    pub config: Vec<String>,
    /// Require Cargo.lock to be up to date
    #[arg(long)]
    pub locked: bool,
    /// Do not use the network
    #[arg(long)]
    pub offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    pub frozen: bool,
    /// The program that Cargo is to run as the compiler's wrapper, if not this one.
    #[arg(skip)]
    pub wrapper: Option<PathBuf>,
}

/// As in Cargo, a negative number is that many fewer than the cores.
fn jobs(text: &str) -> Result<NonZero<usize>, &'static str> {
    let jobs = match text.parse::<isize>() {
        _ if text == "default" => environment::cores(),
        Ok(fewer @ ..0) => environment::cores().saturating_add_signed(fewer).max(1),
        other => other.map_or(0, isize::unsigned_abs),
    };
    NonZero::new(jobs).ok_or("expected a number other than 0, or `default`")
}

impl CargoFlags {
    pub fn profile(&self) -> &str {
        self.profile.as_deref().unwrap_or("bench")
    }
}

#[derive(Clone)]
pub struct Workspace {
    pub flags: CargoFlags,
    /// Cargo's configuration, as seen from the current folder.
    pub config: Config,
    pub compiler: Compiler,
    target: String,
    /// `None` for today's code.
    pub origin: Option<Origin>,
    metadata: Metadata,
    current_dir: PathBuf,
}

impl Workspace {
    /// The workspace that Cargo would find if it were started in `folder`.
    pub fn discover(folder: &Path, flags: &CargoFlags) -> Result<Self> {
        let current_dir = std::path::absolute(folder)
            .map(|path| paths::tidy(&path))
            .map_err(|e| Error::file("read", folder, e))?;
        let mut command = MetadataCommand::new();
        // With dependencies, `cargo metadata` would write the user's lockfile.
        let options = flags.config.iter().map(|value| format!("--config={value}"));
        let options: Vec<_> = options.chain(["--color=never".to_owned()]).collect();
        command.no_deps().current_dir(&current_dir).other_options(options);
        if let Some(path) = &flags.manifest_path {
            command.manifest_path(path);
        }
        let config = Config::load(&current_dir, &flags.config);
        let rustc = config.as_ref().map(Config::rustc).unwrap_or_default();
        let (metadata, compiler) = thread::scope(|scope| {
            let compiler = scope.spawn(|| Compiler::ask(&rustc, &current_dir));
            (command.exec(), compiler.join().unwrap_or_default())
        });
        environment::require_supported(&compiler.version)?;
        let metadata = metadata.map_err(|error| match error {
            cargo_metadata::Error::CargoMetadata { stderr } => Error::from_cargo(&stderr),
            other => Error::new(format!("cannot run `cargo metadata`: {other}")),
        })?;
        let config = config?;
        let target =
            flags.target.clone().or_else(|| config.target()).filter(|target| target != HOST);
        let target = target.unwrap_or_else(|| compiler.host.clone());
        Ok(Self {
            flags: flags.clone(),
            config,
            compiler,
            target,
            origin: None,
            metadata,
            current_dir,
        })
    }

    /// The workspace of a revision's `manifest`. It has today's configuration and target directory.
    pub fn at(&self, origin: Origin, manifest: PathBuf) -> Result<Self> {
        // A revision's lockfile may be stale or missing, and nobody can mend it now.
        let flags = CargoFlags {
            manifest_path: Some(manifest),
            target_dir: Some(self.target_dir()),
            offline: self.flags.offline || self.flags.frozen,
            locked: false,
            frozen: false,
            ..self.flags.clone()
        };
        Ok(Self { origin: Some(origin), ..Self::discover(&self.current_dir, &flags)? })
    }

    /// Where a path of today's is in this workspace's code.
    pub fn own(&self, path: &Path) -> PathBuf {
        self.origin.as_ref().map_or(path.to_owned(), |origin| origin.moved(path))
    }

    pub fn root(&self) -> &Path {
        self.metadata.workspace_root.as_std_path()
    }

    /// The manifest that Cargo starts from. Under resolver 1, feature flags are for its package.
    pub fn manifest(&self) -> PathBuf {
        let given =
            self.flags.manifest_path.as_ref().map(|path| paths::tidy(&self.current_dir.join(path)));
        let mut above = self.current_dir.ancestors().map(|folder| folder.join("Cargo.toml"));
        let is_member =
            |path: &PathBuf| self.members().iter().any(|member| member.manifest_path == *path);
        let nearest = given.or_else(|| above.find(|path| path.is_file())).filter(is_member);
        nearest.unwrap_or_else(|| self.root().join("Cargo.toml"))
    }

    /// The program and arguments that run the target's executables, if it is not this machine's.
    pub fn runner(&self) -> Vec<OsString> {
        if self.target == self.compiler.host {
            Vec::new()
        } else {
            self.config.runner(&self.target)
        }
    }

    pub fn target(&self) -> &str {
        &self.target
    }

    /// The folder of the git repository that the workspace is in, or else its own.
    pub fn repository(&self) -> &Path {
        let around = || self.root().ancestors().find(|folder| folder.join(".git").exists());
        self.origin.as_ref().map(|origin| &*origin.tree).or_else(around).unwrap_or(self.root())
    }

    /// These packages, and the members that they depend on, directly or not.
    pub fn linked_members<'a>(
        &'a self,
        from: impl Iterator<Item = &'a Package>,
    ) -> Vec<&'a Package> {
        let (mut all, mut open) = (Vec::<&Package>::new(), Vec::from_iter(from));
        while let Some(package) = open.pop() {
            if all.iter().all(|other| other.id != package.id) {
                all.push(package);
                let paths =
                    package.dependencies.iter().filter(|dependency| dependency.path.is_some());
                open.extend(paths.filter_map(|dependency| self.member(&dependency.name)));
            }
        }
        all
    }

    pub fn current_dir(&self) -> &Path {
        &self.current_dir
    }

    pub fn target_dir(&self) -> PathBuf {
        let given = self.flags.target_dir.as_ref().map(|dir| self.current_dir.join(dir));
        given.unwrap_or_else(|| self.metadata.target_directory.clone().into())
    }

    pub fn members(&self) -> &[Package] {
        &self.metadata.packages
    }

    pub fn member(&self, name: &str) -> Option<&Package> {
        self.members().iter().find(|package| package.name == name)
    }

    /// The packages that Cargo's flags choose.
    pub fn chosen(&self) -> Result<Vec<&Package>> {
        let flags = &self.flags;
        if let Some(spec) =
            flags.package.iter().find(|spec| !self.members().iter().any(|p| matches(spec, p)))
        {
            let names = self.members().iter().map(|package| package.name.as_str());
            return Err(Error::new(format!("no package in this workspace matches `{spec}`"))
                .suggest(spec, names));
        }
        let is_chosen = |package: &&Package| match () {
            () if flags.workspace => !flags.exclude.iter().any(|spec| matches(spec, package)),
            () if flags.package.is_empty() => {
                self.metadata.workspace_default_members.contains(&package.id)
            }
            () => flags.package.iter().any(|spec| matches(spec, package)),
        };
        Ok(self.members().iter().filter(is_chosen).collect())
    }

    /// The ladders that `package` declares or, given `instead`, those that that text declares.
    pub fn ladders(
        &self,
        package: &Package,
        flags: &SettingFlags,
        instead: Option<SourceFile>,
    ) -> Result<Vec<Ladder>> {
        let (path, root_path) =
            (package.manifest_path.as_std_path(), self.root().join("Cargo.toml"));
        let file = self.source_file(path)?;
        let manifest = Manifest::parse(&file)?;
        let inherited: Layer = if path == root_path {
            manifest.defaults("workspace")?
        } else {
            Manifest::parse(&self.source_file(&root_path)?)?.defaults("workspace")?
        };
        let defaults = [manifest.defaults("package")?, inherited];
        let context =
            Context { package: &package.name, folder: folder(package), flags, defaults: &defaults };
        match instead {
            Some(file) => Manifest::parse(&Arc::new(file))?.ladders(&context),
            None => manifest.ladders(&context),
        }
    }

    /// `path` as a person in the current folder would write it.
    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.current_dir).unwrap_or(path).display().to_string()
    }

    fn source_file(&self, path: &Path) -> Result<Arc<SourceFile>> {
        let text = fs::read_to_string(path).map_err(|e| Error::file("read", path, e))?;
        Ok(Arc::new(SourceFile { name: self.shown(path), text }))
    }
}

/// The folder that holds the package's manifest.
pub fn folder(package: &Package) -> &Path {
    package.manifest_path.as_std_path().parent().unwrap_or(Path::new(""))
}

/// The name of the package whose manifest is in `folder`.
pub fn package_in(folder: &Path) -> Option<String> {
    let manifest: toml::Table = fs::read_to_string(folder.join("Cargo.toml")).ok()?.parse().ok()?;
    Some(manifest.get("package")?.get("name")?.as_str()?.to_owned())
}

/// Cargo's package specs: a name or a glob, perhaps with `@version`, or a whole package id.
fn matches(spec: &str, package: &Package) -> bool {
    let (name, version) = spec.split_once('@').unwrap_or((spec, ""));
    let named = glob::Pattern::new(name).is_ok_and(|pattern| pattern.matches(&package.name));
    named && is_version(version, &package.version.to_string()) || spec == package.id.repr
}

/// A partial version leaves out whole numbers: `1.1` is any 1.1.x, and is not 1.10.0.
fn is_version(typed: &str, version: &str) -> bool {
    let rest = version.strip_prefix(typed);
    typed.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '+']))
}

#[cfg(test)]
#[test]
fn a_partial_version_matches_whole_numbers_only() {
    let matched =
        ["", "1", "1.1", "1.10", "1.10.0", "1.10.00"].map(|typed| is_version(typed, "1.10.0"));
    assert_eq!(matched, [true, true, false, true, true, false]);
}
