//! The private folder under the target directory, and the shadow of the workspace inside it.
//!
//! The shadow repeats the workspace's absolute path: real folders lead down to the few files
//! that are edited or added, and everything else is a link. So Cargo sees the same workspace,
//! with the same patches, profiles and neighbours, and the user's files are never written.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::path::{Component, Path, PathBuf};
use std::thread;
use std::time::Duration;

use filetime::FileTime;

use super::links::Links;
use crate::process;
use crate::report::STEP_VERSION;
use crate::support::error::{Error, Result};
use crate::support::paths;
use crate::support::progress::Progress;
use crate::workspace::Workspace;

/// Starts the name of a file that stands beside the one it was copied from. Eight hexadecimal
/// digits, a dash and the original's name follow.
const COPY_PREFIX: &str = ".ladder-";
const COPY_MARK_LENGTH: usize = COPY_PREFIX.len() + 9;

/// Cargo's search for a workspace stops at a folder of this name, so it cannot stray into whatever
/// workspace the target directory happens to be in.
const FENCE: &str = "target/package";

/// Keeps a folder out of backups. Cargo writes it only in a target directory of its own making.
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

/// Older than any build, so that Cargo does not see a change in a file that was only remade.
pub const LONG_AGO: FileTime = FileTime::from_unix_time(1 << 20, 0);

/// A file of the shadow that is not a link.
pub struct Edited {
    pub text: String,
    pub modified: FileTime,
}

impl Edited {
    /// A text that changes only when `original` does, and so takes its time.
    pub fn of(original: &Path, text: String) -> Self {
        let modified = fs::metadata(original).map(|m| FileTime::from_last_modification_time(&m));
        Self { text, modified: modified.unwrap_or(LONG_AGO) }
    }
}

/// Holds the folder's lock. One run at a time is also what timing needs.
pub struct Shadow {
    target: PathBuf,
    /// What lasts from run to run: builds, the runtime, a resolved lockfile.
    pub kept: PathBuf,
    /// What is removed after each run, lest an archiver follow its links.
    scratch: PathBuf,
    mirror: PathBuf,
    /// `None` for a shadow that stands beside the one that holds it.
    _lock: Option<File>,
}

impl Shadow {
    pub fn open(target: &Path, progress: &Progress) -> Result<Self> {
        process::catch_signals()?;
        let target = paths::tidy(target);
        if !target.exists() {
            write(&target.join("CACHEDIR.TAG"), CACHE_TAG, LONG_AGO)?;
        }
        let kept = target.join("ladder");
        write(&kept.join(".gitignore"), "*\n", LONG_AGO)?;
        let path = kept.join("lock");
        let lock = File::create(&path).map_err(|e| Error::file("create", &path, e))?;
        let mut announced = false;
        while let Err(error) = lock.try_lock() {
            match error {
                TryLockError::Error(e) => return Err(Error::file("lock", &path, e)),
                TryLockError::WouldBlock if process::signal().is_some() => {
                    return Err(Error::interrupted());
                }
                TryLockError::WouldBlock if !announced => {
                    progress.say("waiting for another cargo ladder in this project")
                }
                TryLockError::WouldBlock => thread::sleep(Duration::from_millis(20)),
            }
            announced = true;
        }
        // Cargo cannot tell that libraries which were built for other steps are out of date.
        let (stamp, version) = (kept.join("step-version"), STEP_VERSION.to_string());
        if !read(&stamp).is_ok_and(|earlier| earlier == version) {
            let _ = fs::remove_dir_all(kept.join("build"));
            write(&stamp, &version, LONG_AGO)?;
        }
        let scratch = kept.join("shadow");
        Ok(Self::new(target, kept, scratch, Some(lock)))
    }

    /// A shadow for another workspace, which shares the builds. It must not outlive this one.
    pub fn beside(&self, name: &str) -> Self {
        Self::new(self.target.clone(), self.kept.clone(), self.scratch(name), None)
    }

    fn new(target: PathBuf, kept: PathBuf, scratch: PathBuf, lock: Option<File>) -> Self {
        let shadow = Self { target, kept, mirror: scratch.join(FENCE), scratch, _lock: lock };
        shadow.clear();
        shadow
    }

    fn clear(&self) {
        let _ = fs::remove_dir_all(&self.scratch);
    }

    /// A folder for this run's own files.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.join(name)
    }

    /// A new folder in which to talk to a harness.
    pub fn exchange_folder(&self) -> Result<tempfile::TempDir> {
        tempfile::tempdir_in(&self.scratch).map_err(|e| Error::file("write to", &self.scratch, e))
    }

    /// Where `real` is in the shadow.
    pub fn path(&self, real: &Path) -> PathBuf {
        below(&self.mirror, real)
    }

    /// `text` with every path of the shadow replaced by the real one.
    pub fn real_paths(&self, text: &str) -> String {
        // On Windows, the shadow has a folder for the drive's letter.
        let root = self.target.ancestors().last().unwrap_or(&self.target);
        let text =
            text.replace(&*self.path(root).join("").to_string_lossy(), &root.to_string_lossy());
        let mut rest = text.as_str();
        let mut real = String::new();
        while let Some(at) = rest.find(COPY_PREFIX) {
            let is_mark = rest.as_bytes().get(at + COPY_MARK_LENGTH - 1) == Some(&b'-');
            let (kept, skipped) =
                if is_mark { (at, at + COPY_MARK_LENGTH) } else { (at + 1, at + 1) };
            real.push_str(&rest[..kept]);
            rest = &rest[skipped..];
        }
        real + rest
    }

    /// Builds the shadow around `files`, which are keyed by their real paths.
    pub fn create(&self, files: &BTreeMap<PathBuf, Edited>, workspace: &Workspace) -> Result<()> {
        for (path, file) in files {
            write(&self.path(path), &file.text, file.modified)?;
        }
        let links = Links::new(&self.mirror, &self.target, workspace);
        links.around(files.keys().map(PathBuf::as_path).collect())
    }

    pub fn graft_root(&self) -> PathBuf {
        self.scratch("graft").join(FENCE)
    }

    /// A path to `tree` that has the same neighbours as `real`, so that `../other` leads to the
    /// same place from both.
    pub fn graft(&self, real: &Path, tree: &Path, today: &Workspace) -> Result<PathBuf> {
        let root = self.graft_root();
        let (links, path) = (Links::new(&root, &self.target, today), below(&root, real));
        links.whole(tree, &path)?;
        links.around(BTreeSet::from([real]))?;
        Ok(path)
    }
}

/// Where `real` is, in a copy of the file system that starts at `mirror`.
pub fn below(mirror: &Path, real: &Path) -> PathBuf {
    let mut path = mirror.to_owned();
    for component in paths::tidy(real).components() {
        match component {
            Component::Prefix(drive) => {
                path.push(drive.as_os_str().to_string_lossy().replace([':', '\\', '?'], ""))
            }
            Component::Normal(name) => path.push(name),
            _ => {}
        }
    }
    path
}

impl Drop for Shadow {
    fn drop(&mut self) {
        self.clear();
    }
}

/// The path for a copy of `original` that stands beside it, so that its `mod` items and
/// `include_str!` calls find the same files.
pub fn copy_of(original: &Path, key: u64) -> PathBuf {
    let name = original.file_name().unwrap_or_default().to_string_lossy();
    original.with_file_name(format!("{COPY_PREFIX}{:08x}-{name}", key as u32))
}

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).map_err(|e| Error::file("read", path, e))
}

pub fn write(path: &Path, text: &str, modified: FileTime) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(path, text))
        .and_then(|()| filetime::set_file_mtime(path, modified))
        .map_err(|e| Error::file("write", path, e))
}
