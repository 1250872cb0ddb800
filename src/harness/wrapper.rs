//! The tool as Cargo's `RUSTC_WRAPPER`: it adds to rustc's flags what measuring needs, and leaves
//! the rest as `cargo bench` has it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, thread};

use serde::{Deserialize, Serialize};

use super::flags::Flags;
use super::link::{self, System};
use super::runtime_files::{COUNTER, CRATE_NAME, RUNTIME, Toolchain};
use super::shadow::{self, LONG_AGO};
use super::spare::{self, Spared};
use super::twin::{self, Twin};
use super::{Flavour, STACK_BYTES};
use crate::process;
use crate::support::error::{Error, Result};

/// Holds the [`Plan`], and so marks a process as the wrapper. Were its name to start with `CARGO_`,
/// sccache would make it part of every key.
pub const PLAN_VARIABLE: &str = "LADDER_WRAPPER_PLAN";

/// The `cfg` that switches on what was added to a module, in its own unit's harness only.
pub const UNIT_CFG: &str = "cargo_ladder_unit";

/// The `cfg` of the counted harness, and of twins.
pub const COUNTED_CFG: &str = "cargo_ladder_counted";

#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    /// The workspace's root in the shadow, and for real.
    pub roots: (PathBuf, PathBuf),
    /// The shadow of the file system's root.
    pub mirror: PathBuf,
    pub toolchain: Toolchain,
    /// Whether some global allocator was edited, so that twins need the runtime.
    pub has_allocator: bool,
    /// The wrapper that the user has configured, which runs inside this one.
    pub inner_wrapper: Option<PathBuf>,
    pub spared: Spared,
    /// Holds the files that stand in for those.
    pub spared_folder: PathBuf,
    /// By crate name.
    pub harnesses: BTreeMap<String, HarnessPlan>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct HarnessPlan {
    pub flavour: Flavour,
    pub unit: u64,
    pub copy_of: Original,
    /// Whether `cfg(test)` is on.
    pub is_test: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Original {
    Nothing,
    Library,
    Binary(String),
}

/// If this process was started as the wrapper or the linker, does that job and returns its exit code.
pub fn run_if_called() -> Option<ExitCode> {
    let as_wrapper = || Some(run(&serde_json::from_str(&env::var(PLAN_VARIABLE).ok()?).ok()?));
    Some(link::run_if_called().or_else(as_wrapper)?.unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    }))
}

fn run(plan: &Plan) -> Result<ExitCode> {
    // A workspace wrapper may stand before the compiler.
    let mut arguments = env::args_os().skip(1).peekable();
    let mut programs: Vec<OsString> = plan.inner_wrapper.iter().map(Into::into).collect();
    programs.extend(std::iter::from_fn(|| {
        arguments.next_if(|a| !a.as_encoded_bytes().starts_with(b"-"))
    }));
    let mut flags = Flags(arguments.collect());
    let (Some(first), Some(rustc)) = (programs.first(), programs.last()) else {
        return Ok(ExitCode::FAILURE);
    };
    let mut command = Command::new(first);

    // Anything else is a question from Cargo, or a probe by a build script.
    let crate_name =
        env::var("CARGO_CRATE_NAME").ok().filter(|name| flags.value("--crate-name") == Some(name));
    let mut twin = None;
    let package = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"]
        .map(|name| env::var(name).unwrap_or_default())
        .join("-");
    if crate_name.is_some() && plan.spared.packages.contains(&package) {
        let empty = spare::stand_in(&plan.spared_folder, &package);
        if !empty.exists() {
            shadow::write(&empty, "fn main() {}", LONG_AGO)?;
        }
        flags.replace_source(&empty);
        flags.silence_lints();
    } else if let Some(name) = crate_name {
        for_any_crate(plan, &mut flags, &mut command);
        match plan.harnesses.get(&name) {
            Some(harness) => for_harness(plan, harness, &mut flags, &mut command)?,
            None => {
                note_native_libraries(&flags)?;
                let folder = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
                if System::of(&plan.toolchain.target).is_some() {
                    twin = Twin::claim(&flags, folder.starts_with(&plan.mirror))?;
                }
            }
        }
    }
    let mut second = Command::new(rustc);
    second.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let status = thread::scope(|scope| {
        let compile = |twin: Twin| {
            let mut flags = flags.clone();
            if plan.has_allocator {
                add_runtime(plan, &mut flags)?;
            }
            twin.compile(second, flags)
        };
        let twin = twin.map(|twin| scope.spawn(move || compile(twin)));
        let status = command.args(&programs[1..]).args(&flags.0).status();
        let status = status.map_err(|e| Error::file("run", Path::new(first), e))?;
        // An error in the code is for the real compilation to report.
        let twin = twin.and_then(|twin| twin.join().ok()).filter(|_| status.success());
        twin.transpose().map(|_| status)
    })?;
    if status.code().is_none() {
        return Err(Error::new(format!("the compiler {}", process::ending_in_words(status))));
    }
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}

/// Every crate gets bitcode and line tables, so that one build of it serves both harnesses.
fn for_any_crate(plan: &Plan, flags: &mut Flags, command: &mut Command) {
    flags.add(["-Cembed-bitcode=yes"]);
    // Build scripts and macros are not optimised, and are never blamed.
    let is_measured =
        flags.codegen("opt-level").is_some() || env::var_os("CARGO_PRIMARY_PACKAGE").is_some();
    let lacks_lines =
        matches!(flags.codegen("debuginfo"), None | Some("0" | "none" | "line-directives-only"));
    if is_measured && lacks_lines {
        flags.add(["-Cdebuginfo=line-tables-only"]);
    }
    flags.silence_lints();
    flags.add([format!(
        "--remap-path-prefix={}={}",
        plan.roots.0.display(),
        plan.roots.1.display()
    )]);
    for variable in ["CARGO_MANIFEST_DIR", "CARGO_MANIFEST_PATH"] {
        let path = PathBuf::from(env::var_os(variable).unwrap_or_default());
        if let Ok(below) = path.strip_prefix(&plan.mirror) {
            command.env(variable, plan.roots.1.ancestors().last().unwrap_or(&path).join(below));
        }
    }
}

fn for_harness(
    plan: &Plan,
    harness: &HarnessPlan,
    flags: &mut Flags,
    command: &mut Command,
) -> Result<()> {
    if !harness.is_test {
        flags.remove_pair("--cfg", "test");
    }
    // If the code does use one of these, its name is then in the error.
    let is_spared = |value: &&str| {
        value.split_once('=').is_some_and(|(name, _)| plan.spared.names.contains(name))
    };
    for value in flags.clone().values("--extern").filter(is_spared) {
        flags.remove_pair("--extern", value);
    }
    flags.keep_symbols();
    flags.add([format!("--cfg={UNIT_CFG}=\"{}\"", harness.unit), "-Cstrip=none".to_owned()]);
    // Lets it find a standard library that is linked dynamically, as Cargo's own benches do.
    if !flags.links_c_statically() {
        flags.add(["-Crpath=yes"]);
    }
    // On Windows, the main thread's stack has the size that the executable's header asks for.
    match plan.toolchain.target.rsplit_once("-windows-") {
        Some((_, "msvc")) => flags.add([format!("-Clink-arg=/STACK:{STACK_BYTES}")]),
        Some(_) => flags.add([format!("-Clink-arg=-Wl,--stack,{STACK_BYTES}")]),
        None => {}
    }
    match &harness.copy_of {
        Original::Binary(name) => {
            command.env("CARGO_BIN_NAME", name);
            flags.add(
                link_arguments_of(name).iter().map(|argument| format!("-Clink-arg={argument}")),
            );
        }
        Original::Library => {
            let noted = native_libraries_file().and_then(|file| fs::read_to_string(file).ok());
            flags.add(
                noted.iter().flat_map(|text| text.lines()).flat_map(|library| ["-l", library]),
            );
        }
        // From 2018 on, dependencies are in scope without `extern crate`.
        Original::Nothing if matches!(flags.value("--edition"), None | Some("2015")) => {
            flags.0.retain(|flag| flag != "--edition=2015");
            flags.add(["--edition=2018"]);
        }
        Original::Nothing => {}
    }
    add_runtime(plan, flags)?;
    if let Some(system) =
        System::of(&plan.toolchain.target).filter(|_| harness.flavour == Flavour::Counted)
    {
        let counter = COUNTER.compile(&plan.toolchain)?;
        twin::optimise_apart(flags);
        twin::use_twins(flags);
        flags.add(["--cfg", COUNTED_CFG]);
        link::arrange(system, &plan.toolchain.tools, &counter, flags, command)?;
    }
    Ok(())
}

fn add_runtime(plan: &Plan, flags: &mut Flags) -> Result<()> {
    let runtime = RUNTIME.compile(&plan.toolchain)?;
    flags.add([format!("--extern={CRATE_NAME}={}", runtime.display())]);
    flags.add([format!("-Ldependency={}", plan.toolchain.folder.display())]);
    Ok(())
}

/// Cargo names a build script's native libraries to the library alone, but a harness that is a
/// copy of the library needs them too.
fn note_native_libraries(flags: &Flags) -> Result<()> {
    let libraries: Vec<_> = flags.values("-l").collect();
    match native_libraries_file().filter(|file| !libraries.is_empty() || file.exists()) {
        Some(file) => {
            fs::write(&file, libraries.join("\n")).map_err(|e| Error::file("write", &file, e))
        }
        None => Ok(()),
    }
}

/// What the build script asked for on behalf of a binary. To Cargo, its harness is a bench.
fn link_arguments_of(binary: &str) -> Vec<String> {
    let output = env::var_os("OUT_DIR").map(|folder| Path::new(&folder).with_file_name("output"));
    let said = output.and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default();
    let keys = ["rustc-link-arg-bins=".to_owned(), format!("rustc-link-arg-bin={binary}=")];
    let orders = said.lines().filter_map(|line| line.strip_prefix("cargo:"));
    let argument = |order: &str| {
        keys.iter()
            .find_map(|key| Some(order.trim_start_matches(':').strip_prefix(key)?.to_owned()))
    };
    orders.filter_map(argument).collect()
}

/// Beside the build script's output folder.
fn native_libraries_file() -> Option<PathBuf> {
    Some(PathBuf::from(env::var_os("OUT_DIR")?).with_file_name("native-libraries"))
}
