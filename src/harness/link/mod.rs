//! Linking the counted harness. The tool stands in as rustc's linker. It has rust-lld instrument the
//! bitcode of the whole program, precompiled std included, and points the program's calls of C
//! functions at the counter's stand-ins.

mod relink;
mod unpack;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use serde::{Deserialize, Serialize};

use super::flags::Flags;
use crate::support::error::{Error, Result};

/// Holds a [`Link`], and so marks a process as the linker.
const LINK_VARIABLE: &str = "LADDER_LINK";

/// Machine code is made without optimisation, which halves the build and leaves the blocks as they are.
const INSTRUMENT: [&str; 10] = [
    "--lto-newpm-passes=globaldce,sancov-module",
    "--mllvm=-sanitizer-coverage-level=4",
    "--mllvm=-sanitizer-coverage-trace-compares",
    "--mllvm=-sanitizer-coverage-trace-pc-guard",
    "--mllvm=-sanitizer-coverage-pc-table",
    "--mllvm=-sanitizer-coverage-control-flow",
    "--mllvm=-sanitizer-coverage-prune-blocks=0",
    "--lto-CGO0",
    "--lto-O0",
    "--disable-verify",
];

// The C functions that the counter stands in front of.
const WRAPPED: &str = "memcpy memmove memset memcmp bcmp memchr strlen";
const WRAPPED_ON_UNIX: &str = "malloc calloc realloc posix_memalign aligned_alloc memalign strdup free \
    _Znwm _Znam _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm \
    read write pread pwrite readv writev preadv pwritev recv send recvfrom sendto recvmsg sendmsg";
const WRAPPED_ON_LINUX: &str = "memrchr malloc_usable_size splice copy_file_range syscall";
const WRAPPED_ON_GLIBC: &str = "pread64 pwrite64 sendfile64";
const WRAPPED_ON_MACOS: &str = "bzero __bzero malloc_size CCRandomGenerateBytes getentropy";
const IMPORTED_ON_WINDOWS: &str = "HeapAlloc HeapReAlloc HeapFree ProcessPrng";

/// A kind of target on which steps can be counted.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum System {
    Glibc,
    Musl,
    MacOs,
    Msvc,
}

impl System {
    pub fn of(target: &str) -> Option<Self> {
        match target.split_once('-')? {
            ("x86_64" | "aarch64", rest) if rest.ends_with("-linux-gnu") => Some(Self::Glibc),
            ("x86_64" | "aarch64", rest) if rest.ends_with("-linux-musl") => Some(Self::Musl),
            ("x86_64" | "aarch64", "apple-darwin") => Some(Self::MacOs),
            ("x86_64", "pc-windows-msvc") => Some(Self::Msvc),
            _ => None,
        }
    }

    fn wrapped(self) -> impl Iterator<Item = &'static str> {
        let lists: &[_] = match self {
            Self::Glibc => &[WRAPPED, WRAPPED_ON_UNIX, WRAPPED_ON_LINUX, WRAPPED_ON_GLIBC],
            Self::Musl => &[WRAPPED, WRAPPED_ON_UNIX, WRAPPED_ON_LINUX],
            Self::MacOs => &[WRAPPED, WRAPPED_ON_UNIX, WRAPPED_ON_MACOS],
            Self::Msvc => &[WRAPPED],
        };
        lists.iter().flat_map(|list| list.split(' '))
    }
}

#[derive(Serialize, Deserialize)]
struct Link {
    system: System,
    relinks: bool,
    /// The toolchain's folder that holds rust-lld and rust-objcopy.
    tools: PathBuf,
    counter: PathBuf,
    linker: PathBuf,
}

/// Sets rustc up to link a harness with the `counter`'s object.
pub fn arrange(
    system: System,
    tools: &Path,
    counter: &Path,
    flags: &mut Flags,
    rustc: &mut Command,
) -> Result<()> {
    let relinks = system != System::Glibc || flags.links_c_statically();
    flags.add([if relinks { "-Clto=fat" } else { "-Clto=off" }, "-Clinker-plugin-lto"]);
    flags.add(match system {
        // The tables of blocks are large, and would be relocated at the start of every rung.
        System::Glibc | System::Musl => ["-Csplit-debuginfo=off", "-Crelocation-model=static"],
        // Gathers the debug information while the object that holds it is still there.
        System::MacOs => ["-Csplit-debuginfo=packed", "-Crelocation-model=pic"],
        System::Msvc => ["-Csplit-debuginfo=packed", "-Clink-args=/OPT:NOICF /SECTION:.SCOV,RW"],
    });
    let (usual, lld_flavour) = match system {
        System::Glibc | System::Musl => ("cc", "ld.lld"),
        System::MacOs => ("cc", "ld64.lld"),
        System::Msvc => ("rust-lld", "lld-link"),
    };
    let linker = PathBuf::from(flags.codegen("linker").unwrap_or(usual));
    // rustc goes by a linker's name for the kind of arguments that it takes.
    if linker.file_stem().is_some_and(|name| name == "rust-lld") {
        flags.add([format!("-Clinker-flavor={lld_flavour}")]);
    }
    let tool = env::current_exe().map_err(|e| Error::file("find", Path::new("cargo-ladder"), e))?;
    flags.add([format!("-Clinker={}", tool.display())]);
    let link =
        Link { system, relinks, tools: tools.to_owned(), counter: counter.to_owned(), linker };
    rustc.env(
        LINK_VARIABLE,
        serde_json::to_string(&link).map_err(|e| Error::file("use", counter, e))?,
    );
    Ok(())
}

/// If rustc started this process as the linker, does that job.
pub fn run_if_called() -> Option<Result<ExitCode>> {
    let link: Link = serde_json::from_str(&env::var(LINK_VARIABLE).ok()?).ok()?;
    Some(link.run().map(|()| ExitCode::SUCCESS))
}

impl Link {
    fn run(&self) -> Result<()> {
        let beside = self.counter.with_file_name("");
        let folder =
            tempfile::tempdir_in(&beside).map_err(|e| Error::file("write to", &beside, e))?;
        let arguments: Vec<OsString> = env::args_os().skip(1).collect();
        let rewrite = if self.relinks { relink::arguments } else { unpack::arguments };
        succeed(Command::new(&self.linker).args(rewrite(self, arguments, folder.path())?))
    }
}

/// What the program says goes to rustc, which passes it on.
fn succeed(command: &mut Command) -> Result<()> {
    let status = command.status();
    let program = Path::new(command.get_program());
    match status.map_err(|e| Error::file("run", program, e))? {
        status if status.success() => Ok(()),
        status => Err(Error::file("link with", program, crate::process::ending_in_words(status))),
    }
}

#[cfg(test)]
#[test]
fn targets_are_told_apart() {
    let systems = [
        ("aarch64-unknown-linux-gnu", Some(System::Glibc)),
        ("x86_64-alpine-linux-musl", Some(System::Musl)),
        ("aarch64-apple-darwin", Some(System::MacOs)),
        ("x86_64-pc-windows-msvc", Some(System::Msvc)),
        ("x86_64-pc-windows-gnu", None),
        ("x86_64-unknown-linux-gnux32", None),
        ("i686-unknown-linux-gnu", None),
    ];
    systems.into_iter().for_each(|(target, system)| assert_eq!(System::of(target), system));
}
