//! The way for Linux with a shared glibc. Each library is swapped for the bitcode that it carries, and
//! rust-lld does the rest: on every core, for reachable code only, and with a cache of the parts that
//! have not changed. Its `--wrap` also catches the calls that C libraries make.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

use super::{INSTRUMENT, Link};
use crate::support::error::{Error, Result};

/// Each edit adds its crate's code to the cache, so the least recently used parts must go.
const CACHE_POLICY: &str = "prune_interval=1m:prune_after=168h:cache_size_bytes=512m";

/// The real linker's arguments. The files that they name are made in `folder`.
pub fn arguments(link: &Link, given: Vec<OsString>, folder: &Path) -> Result<Vec<OsString>> {
    let mut arguments = Vec::new();
    for argument in given {
        let path = PathBuf::from(&argument);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // The compiler's own routines are called by code that is made after bitcode is chosen.
        if !name.ends_with(".rlib") || name.starts_with("libcompiler_builtins-") {
            arguments.push(argument);
            continue;
        }
        let library = fs::read(&path).map_err(|e| Error::file("read", &path, e))?;
        let members = bitcode(&library).map_err(|e| Error::file("read", &path, e))?;
        arguments.push("-Wl,--start-lib".into());
        for member in members.iter().flatten() {
            let file = folder.join(format!("{}.o", arguments.len()));
            fs::write(&file, member).map_err(|e| Error::file("write", &file, e))?;
            arguments.push(file.into());
        }
        arguments.push("-Wl,--end-lib".into());
        // A C library may be bundled in it. Of two definitions, the linker takes the earlier.
        arguments.extend(members.contains(&None).then_some(argument));
    }
    let own = [
        "--export-dynamic-symbol=getrandom".to_owned(),
        "--thinlto-jobs=all".to_owned(),
        format!("--thinlto-cache-dir={}", link.counter.with_file_name("cache").display()),
        format!("--thinlto-cache-policy={CACHE_POLICY}"),
    ];
    let wraps = link.system.wrapped().map(|function| format!("--wrap={function}"));
    let for_linker = INSTRUMENT.map(str::to_owned).into_iter().chain(own).chain(wraps);
    arguments.extend(for_linker.flat_map(|flag| ["-Xlinker".into(), flag.into()]));
    let tools = format!("-B{}", link.tools.join("gcc-ld").display());
    arguments.extend([tools.into(), "-fuse-ld=lld".into(), link.counter.clone().into()]);
    Ok(arguments)
}

/// For each object of a library, its bitcode if it has any.
fn bitcode(library: &[u8]) -> object::Result<Vec<Option<&[u8]>>> {
    let mut all = Vec::new();
    for member in ArchiveFile::parse(library)?.members() {
        let member = member?;
        let data = member.data(library)?;
        let embedded = || object::File::parse(data).ok()?.section_by_name(".llvmbc")?.data().ok();
        match member.name() {
            name if name.starts_with(b"lib.rmeta") => {}
            name if !name.ends_with(b".rcgu.o") => all.push(None),
            _ if data.starts_with(b"BC") => all.push(Some(data)),
            _ => all.push(embedded().filter(|bitcode| !bitcode.is_empty())),
        }
    }
    Ok(all)
}
