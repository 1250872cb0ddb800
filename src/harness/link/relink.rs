//! The way for every system but Linux with a shared glibc. Other linkers can neither instrument nor
//! wrap, and a static C library copies memory before the counter can run. So rustc joins the program
//! into one file of bitcode, which becomes an object here, and only that object's calls are renamed.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{IMPORTED_ON_WINDOWS, INSTRUMENT, Link, System, succeed};
use crate::support::error::{Error, Result};

/// The real linker's arguments. The files that they name are made in `folder`.
pub fn arguments(link: &Link, given: Vec<OsString>, folder: &Path) -> Result<Vec<OsString>> {
    let is_for_plugin = |argument: &OsString| argument.to_string_lossy().contains("-plugin-opt");
    let mut arguments: Vec<_> = given.into_iter().filter(|a| !is_for_plugin(a)).collect();
    let at = arguments.iter().position(|argument| is_bitcode(Path::new(argument)));
    let at = at.ok_or_else(|| Error::new("rustc gave the linker no bitcode"))?;
    let program = PathBuf::from(&arguments[at]);
    let [plain, object, counter] =
        ["plain.bc", "program.o", "counter.o"].map(|name| folder.join(name));

    // The ELF flavour makes code for every system. Its first run drops any ThinLTO summary.
    let lld = |input: &Path| {
        let mut lld = Command::new(link.tools.join("rust-lld"));
        lld.args(["-flavor", "gnu", "-r", "-o"]).args([&plain, input]);
        lld
    };
    let mut prepare = lld(&program);
    prepare.args(["--plugin-opt=emit-llvm", "--lto-O0", "--disable-verify"]);
    let mut instrument = lld(&plain);
    instrument.args(INSTRUMENT).arg("--thinlto-index-only");
    instrument.arg([OsStr::new("--lto-obj-path="), object.as_ref()].join("".as_ref()));
    if link.system == System::Msvc {
        // LLVM would take the counter's calls in code that unwinds for mistakes, and cut that code.
        // So it tidies such code before they are added, and not after.
        prepare.arg("--lto-newpm-passes=globaldce,function(win-eh-prepare)");
        instrument.arg("--mllvm=-disable-cleanups");
    }
    succeed(&mut prepare)?;
    succeed(&mut instrument)?;

    let prefix = if link.system == System::MacOs { "_" } else { "" };
    let rename =
        |prefix, from, to, name| format!("--redefine-sym={prefix}{from}{name}={prefix}{to}{name}");
    let imports = IMPORTED_ON_WINDOWS.split(' ').map(|name| rename("__imp_", "", "__wrap_", name));
    let to_counter = link.system.wrapped().map(|name| rename(prefix, "", "__wrap_", name));
    let to_system = link.system.wrapped().map(|name| rename(prefix, "__real_", "", name));
    let objcopy = || Command::new(link.tools.join("rust-objcopy"));
    succeed(objcopy().args(to_counter.chain(imports)).args([&object, &program]))?;
    succeed(objcopy().args(to_system).args([&link.counter, &counter]))?;

    arguments.insert(at + 1, counter.into());
    Ok(arguments)
}

/// For Apple's systems, bitcode is inside a wrapper with a mark of its own.
fn is_bitcode(path: &Path) -> bool {
    let mut mark = [0; 4];
    path.extension().is_some_and(|extension| extension == "o")
        && fs::File::open(path).and_then(|mut file| file.read_exact(&mut mark)).is_ok()
        && matches!(&mark, b"BC\xC0\xDE" | b"\xDE\xC0\x17\x0B")
}
