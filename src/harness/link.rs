//! Linking the counted harness. rustc joins the whole program, precompiled std included, into one
//! file of bitcode. rust-lld instruments that, and the program's calls of C functions are pointed at
//! the counter's stand-ins.
//!
//! With a shared glibc, the linker does all of that, and also sees the calls that C libraries make.
//! Other linkers cannot, and a static C library copies memory before the counter can run. So there
//! the tool stands in as the linker: it *relinks* the bitcode into an object, renames what that
//! object calls, and only then runs the real linker.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::flags::Flags;
use crate::support::error::{Error, Result};

/// Holds a [`Relink`], and so marks a process as the linker.
const RELINK_VARIABLE: &str = "LADDER_RELINK";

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
struct Relink {
    system: System,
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
    flags.add(["-Clto=fat", "-Clinker-plugin-lto"]);
    flags.add(match system {
        // The tables of blocks are large, and would be relocated at the start of every rung.
        System::Glibc | System::Musl => ["-Csplit-debuginfo=off", "-Crelocation-model=static"],
        // Gathers the debug information while the object that holds it is still there.
        System::MacOs => ["-Csplit-debuginfo=packed", "-Crelocation-model=pic"],
        System::Msvc => ["-Csplit-debuginfo=packed", "-Clink-args=/OPT:NOICF /SECTION:.SCOV,RW"],
    });
    if system == System::Glibc && !flags.links_c_statically() {
        let for_linker = INSTRUMENT.into_iter().chain(["--export-dynamic-symbol=getrandom"]);
        let for_linker = for_linker.flat_map(|flag| ["-Xlinker", flag]).map(str::to_owned);
        let wraps = system.wrapped().map(|function| format!("-Wl,--wrap={function}"));
        let own = [
            format!("-B{}", tools.join("gcc-ld").display()),
            "-fuse-ld=lld".to_owned(),
            counter.display().to_string(),
        ];
        let arguments = for_linker.chain(wraps).chain(own);
        flags.add(arguments.map(|argument| format!("-Clink-arg={argument}")));
        return Ok(());
    }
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
    let relink = Relink { system, tools: tools.to_owned(), counter: counter.to_owned(), linker };
    let relink = serde_json::to_string(&relink).map_err(|e| Error::file("use", counter, e))?;
    rustc.env(RELINK_VARIABLE, relink);
    Ok(())
}

/// The flags with which rustc instruments one crate by itself.
pub fn instrument_apart() -> impl Iterator<Item = String> {
    let options = INSTRUMENT.into_iter().filter_map(|flag| flag.strip_prefix("--mllvm="));
    options.map(|option| format!("-Cllvm-args={option}")).chain(["-Cpasses=sancov-module".to_owned()])
}

/// If rustc started this process as the linker, does that job.
pub fn run_if_called() -> Option<Result<ExitCode>> {
    let relink: Relink = serde_json::from_str(&env::var(RELINK_VARIABLE).ok()?).ok()?;
    Some(relink.run().map(|()| ExitCode::SUCCESS))
}

impl Relink {
    fn run(&self) -> Result<()> {
        let is_for_plugin =
            |argument: &OsString| argument.to_string_lossy().contains("-plugin-opt");
        let mut arguments: Vec<_> = env::args_os().skip(1).filter(|a| !is_for_plugin(a)).collect();
        let at = arguments.iter().position(|argument| is_bitcode(Path::new(argument)));
        let at = at.ok_or_else(|| Error::new("rustc gave the linker no bitcode"))?;
        let program = PathBuf::from(&arguments[at]);
        let folder = tempfile::tempdir_in(program.with_file_name(""))
            .map_err(|e| Error::file("write beside", &program, e))?;
        let [plain, object, counter] =
            ["plain.bc", "program.o", "counter.o"].map(|name| folder.path().join(name));

        // The ELF flavour makes code for every system. Its first run drops any ThinLTO summary.
        let lld = |input: &Path| {
            let mut lld = Command::new(self.tools.join("rust-lld"));
            lld.args(["-flavor", "gnu", "-r", "-o"]).args([&plain, input]);
            lld
        };
        let mut prepare = lld(&program);
        prepare.args(["--plugin-opt=emit-llvm", "--lto-O0", "--disable-verify"]);
        let mut instrument = lld(&plain);
        instrument.args(INSTRUMENT).arg("--thinlto-index-only");
        instrument.arg([OsStr::new("--lto-obj-path="), object.as_ref()].join("".as_ref()));
        if self.system == System::Msvc {
            // LLVM would take the counter's calls in code that unwinds for mistakes, and cut that code.
            // So it tidies such code before they are added, and not after.
            prepare.arg("--lto-newpm-passes=globaldce,function(win-eh-prepare)");
            instrument.arg("--mllvm=-disable-cleanups");
        }
        succeed(&mut prepare)?;
        succeed(&mut instrument)?;

        let prefix = if self.system == System::MacOs { "_" } else { "" };
        let rename = |prefix, from, to, name| {
            format!("--redefine-sym={prefix}{from}{name}={prefix}{to}{name}")
        };
        let imports =
            IMPORTED_ON_WINDOWS.split(' ').map(|name| rename("__imp_", "", "__wrap_", name));
        let to_counter = self.system.wrapped().map(|name| rename(prefix, "", "__wrap_", name));
        let to_system = self.system.wrapped().map(|name| rename(prefix, "__real_", "", name));
        let objcopy = || Command::new(self.tools.join("rust-objcopy"));
        succeed(objcopy().args(to_counter.chain(imports)).args([&object, &program]))?;
        succeed(objcopy().args(to_system).args([&self.counter, &counter]))?;

        arguments.insert(at + 1, counter.into());
        succeed(Command::new(&self.linker).args(arguments))
    }
}

/// For Apple's systems, bitcode is inside a wrapper with a mark of its own.
fn is_bitcode(path: &Path) -> bool {
    let mut mark = [0; 4];
    path.extension().is_some_and(|extension| extension == "o")
        && fs::File::open(path).and_then(|mut file| file.read_exact(&mut mark)).is_ok()
        && matches!(&mark, b"BC\xC0\xDE" | b"\xDE\xC0\x17\x0B")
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
