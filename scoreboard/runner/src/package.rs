//! Standalone copies of Cargo packages, so that first builds are clean and edits touch no source.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use toml::{Table, Value};

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    root.expect("the runner is two folders down").join(path)
}

/// A path among the generated files.
pub fn scratch(name: &str) -> PathBuf {
    repository("scoreboard/target/scratch").join(name)
}

pub struct Package {
    pub folder: PathBuf,
}

impl Package {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// An unbuilt copy that is its own workspace. It replaces any earlier copy of that name.
    pub fn copy(&self, name: &str) -> Result<Self> {
        let copy = Self::at(scratch(name));
        if copy.folder.exists() {
            fs::remove_dir_all(&copy.folder)?;
        }
        copy_sources(&self.folder, &copy.folder)
            .with_context(|| format!("cannot copy {}", self.folder.display()))?;
        copy.edit_manifest(|manifest| {
            _ = manifest.entry("workspace").or_insert(Table::new().into())
        })?;
        Ok(copy)
    }

    /// A package of one source file. What an earlier run built for it is kept.
    pub fn generate(name: &str, mut manifest: Table, file: &str, source: &str) -> Result<Self> {
        let package = Self::at(scratch(name));
        manifest.insert("workspace".to_owned(), Table::new().into());
        if let Value::Table(table) = manifest.entry("package").or_insert(Table::new().into()) {
            table.extend(toml::toml! { name = name edition = "2021" });
        }
        fs::create_dir_all(package.folder.join("src"))?;
        fs::write(package.folder.join("src").join(file), source)?;
        fs::write(package.folder.join("Cargo.toml"), manifest.to_string())?;
        Ok(package)
    }

    /// Replaces each declared model by what `replace` makes of it, and drops ladders that get none.
    pub fn replace_models(&self, replace: impl Fn(&str) -> Option<String>) -> Result<()> {
        self.edit_manifest(|manifest| {
            if let Value::Array(ladders) = &mut manifest["package"]["metadata"]["ladder"] {
                ladders.retain_mut(|ladder| {
                    let model = ladder["complexity"].as_str().and_then(&replace);
                    model.map(|model| ladder["complexity"] = model.into()).is_some()
                });
            }
        })
    }

    /// A command that runs in the package and builds into its own target folder.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("CARGO_TARGET_DIR", self.folder.join("target"));
        command
    }

    /// Cargo, with these words as its arguments.
    pub fn cargo(&self, words: &str) -> Command {
        let mut command = self.command(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command.args(words.split(' '));
        command
    }

    pub fn release_build(&self) -> Command {
        self.cargo("build --release")
    }

    fn edit_manifest(&self, edit: impl FnOnce(&mut Table)) -> Result<()> {
        let path = self.folder.join("Cargo.toml");
        let mut manifest: Table = fs::read_to_string(&path)?.parse()?;
        edit(&mut manifest);
        Ok(fs::write(path, manifest.to_string())?)
    }
}

fn copy_sources(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if !entry.file_type()?.is_dir() {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        } else if entry.file_name() != "target" {
            copy_sources(&entry.path(), &to.join(entry.file_name()))?;
        }
    }
    Ok(())
}
