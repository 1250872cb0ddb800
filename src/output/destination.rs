//! A file that a report is written to: checked before measuring, and replaced in one step.

#[cfg(all(test, unix))]
mod tests;

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

use crate::process;
use crate::support::error::{Error, Result};

/// Linux's own limit on the symbolic links in one path.
const MAX_LINKS: usize = 40;

/// A path that could be written when it was opened.
#[derive(Debug)]
pub struct Destination {
    /// As the user gave it.
    path: PathBuf,
    target: Target,
}

#[derive(Debug)]
enum Target {
    /// A regular file, which may not exist yet, with its links followed.
    File(PathBuf),
    /// `/dev/stdout`. Opening it anew would lose our place in a file that it is redirected to.
    Stdout,
    /// A device, a pipe or an open descriptor, which must not be replaced.
    Stream,
}

impl Destination {
    /// Checks that `path` can be written. Leaves nothing behind, and changes no existing file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let target = Target::check(path).map_err(|cause| error(path, &cause))?;
        Ok(Self { path: path.to_owned(), target })
    }

    /// Makes `contents` the whole file. After a failure, a regular file is as it was.
    pub fn write(&self, contents: &str) -> Result<()> {
        let send = |stream: &mut dyn Write| {
            stream.write_all(contents.as_bytes())?;
            stream.flush()
        };
        let written = match &self.target {
            Target::File(file) => replace(file, contents),
            Target::Stdout => send(&mut io::stdout()),
            Target::Stream => {
                OpenOptions::new().append(true).open(&self.path).and_then(|mut to| send(&mut to))
            }
        };
        written.map_err(|cause| error(&self.path, &cause))
    }
}

impl Target {
    fn check(path: &Path) -> io::Result<Self> {
        let existing = match fs::metadata(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            metadata => Some(metadata?),
        };
        let names_folder = path.to_string_lossy().ends_with(path::is_separator);
        if names_folder || existing.as_ref().is_some_and(fs::Metadata::is_dir) {
            return Err(ErrorKind::IsADirectory.into());
        }
        let target = match Self::follow_links(path)? {
            Self::File(_) if existing.as_ref().is_some_and(|file| !file.is_file()) => Self::Stream,
            target => target,
        };
        match &target {
            Self::File(file) => {
                // A rename would get past a read-only file, which the user means to protect.
                if existing.is_some() {
                    OpenOptions::new().write(true).open(file)?;
                }
                temporary_beside(file)?.close()?;
            }
            Self::Stream => process::check_writable(path)?,
            Self::Stdout => {}
        }
        Ok(target)
    }

    /// Unlike `canonicalize`, this follows a link to a file that does not exist yet, and stops at
    /// a descriptor.
    fn follow_links(path: &Path) -> io::Result<Self> {
        let mut path = path::absolute(path)?;
        let descriptors = fs::canonicalize("/dev/fd").ok();
        for _ in 0..MAX_LINKS {
            let folder = fs::canonicalize(folder_of(&path))?;
            if descriptors.as_ref() == Some(&folder) {
                return Ok(if path.ends_with("1") { Self::Stdout } else { Self::Stream });
            }
            match fs::read_link(&path) {
                Ok(link) => path = folder.join(link),
                Err(_) => break,
            }
        }
        Ok(Self::File(path))
    }
}

fn replace(file: &Path, contents: &str) -> io::Result<()> {
    let mut temporary = temporary_beside(file)?;
    let new = temporary.as_file_mut();
    if let Ok(old) = fs::metadata(file) {
        new.set_permissions(old.permissions())?;
    }
    new.write_all(contents.as_bytes())?;
    new.sync_all()?;
    temporary.persist(file)?;
    Ok(())
}

/// Made with `File::create_new`, because tempfile's own files ignore the umask and are private.
fn temporary_beside(file: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(".cargo-ladder-")
        .make_in(folder_of(file), |path| File::create_new(path))
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn error(path: &Path, cause: &io::Error) -> Error {
    let failed = |cause: &dyn std::fmt::Display| Error::file("write", path, cause);
    match cause.kind() {
        ErrorKind::NotFound => failed(&"its folder does not exist").help("create the folder first"),
        ErrorKind::IsADirectory => failed(&"it is a folder").help("name a file in that folder"),
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            failed(cause).help("both the file and its folder must be writable")
        }
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            failed(cause).help("free some space, or write to another disk")
        }
        _ => failed(cause),
    }
}
