use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::Command;
use std::thread;

use tempfile::tempdir;

use super::*;

fn entries(folder: &Path) -> Vec<String> {
    let name = |entry: io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string().unwrap();
    fs::read_dir(folder).unwrap().map(name).collect()
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn refusal(path: impl AsRef<Path>) -> String {
    Destination::open(path).unwrap_err().to_string()
}

#[test]
fn a_new_file_appears_only_when_written_and_follows_the_umask() {
    let folder = tempdir().unwrap();
    let (path, ordinary) = (folder.path().join("out"), folder.path().join("ordinary"));
    let destination = Destination::open(&path).unwrap();
    assert!(entries(folder.path()).is_empty());
    destination.write("new").unwrap();
    assert_eq!(entries(folder.path()), ["out"]);
    fs::write(&ordinary, "").unwrap();
    assert_eq!(mode(&path), mode(&ordinary));
}

#[test]
fn an_existing_file_is_replaced_whole_and_keeps_its_permissions() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("out");
    fs::write(&path, "the old text").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    let reader = File::open(&path).unwrap();
    let destination = Destination::open(&path).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "the old text");
    destination.write("new").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    assert_eq!(io::read_to_string(reader).unwrap(), "the old text");
    assert_eq!(mode(&path), 0o640);
}

#[test]
fn bad_paths_fail_at_once() {
    let folder = tempdir().unwrap();
    assert!(refusal(folder.path()).contains("it is a folder"));
    assert!(refusal(folder.path().join("missing/")).contains("it is a folder"));
    assert!(refusal(folder.path().join("missing/out")).contains("its folder does not exist"));
    assert!(entries(folder.path()).is_empty());
}

#[test]
fn a_read_only_file_is_refused() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("out");
    fs::write(&path, "old").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
    let is_root = OpenOptions::new().write(true).open(&path).is_ok();
    assert!(is_root || refusal(&path).contains("must be writable"));
}

#[test]
fn links_are_written_through_even_if_they_dangle() {
    let folder = tempdir().unwrap();
    let link = folder.path().join("link");
    symlink("target", &link).unwrap();
    for contents in ["first", "second"] {
        Destination::open(&link).unwrap().write(contents).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(folder.path().join("target")).unwrap(), contents);
    }
}

#[test]
fn a_pipe_is_opened_only_to_write() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
    let destination = Destination::open(&path).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| destination.write("text").unwrap());
        assert_eq!(fs::read_to_string(&path).unwrap(), "text");
    });
    assert!(fs::metadata(&path).unwrap().file_type().is_fifo());
}

#[test]
fn a_redirected_descriptor_is_added_to() {
    let mut log = NamedTempFile::new().unwrap();
    log.write_all(b"earlier, ").unwrap();
    Destination::open(format!("/dev/fd/{}", log.as_raw_fd())).unwrap().write("later").unwrap();
    assert_eq!(fs::read_to_string(log.path()).unwrap(), "earlier, later");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let error = Destination::open("/dev/full").unwrap().write("text").unwrap_err();
    assert!(error.to_string().contains("cannot write `/dev/full`: No space left on device"));
}
