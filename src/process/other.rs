//! Process control on Windows, with what the standard library offers.

use std::fs::File;
use std::io;
use std::os::windows::fs::{symlink_dir, symlink_file};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use signal_hook::consts::{SIGINT, SIGTERM};

pub fn stop_signals() -> Vec<i32> {
    vec![SIGINT, SIGTERM]
}

pub fn isolate(_: &mut Command) {}

pub fn kill_group(child: &mut Child) {
    if let Ok(None) = child.try_wait() {
        let _ =
            Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
        let _ = child.kill();
    }
}

pub fn give_large_stack(_: &mut Command, _bytes: u64) {}

/// The main thread's stack has the size that the executable's header asks for.
pub fn large_stack_flag(bytes: u64) -> Option<String> {
    let option = if cfg!(target_env = "msvc") { "/STACK:" } else { "-Wl,--stack," };
    Some(format!("-Clink-arg={option}{bytes}"))
}

pub fn fix_addresses(_: &mut Command) {}

pub struct Orphans(());

impl Orphans {
    pub fn adopt() -> Self {
        Self(())
    }

    pub fn kill(&self) {}
}

pub fn resident_bytes(_process: u32) -> Option<u64> {
    None
}

/// Unknown, so the default limit is its upper bound.
pub fn total_memory() -> u64 {
    u64::MAX
}

pub fn ending_in_words(status: ExitStatus) -> String {
    format!("ended with {status}")
}

pub fn link(original: &Path, link: &Path) -> io::Result<()> {
    if original.is_dir() { symlink_dir(original, link) } else { symlink_file(original, link) }
}

pub fn check_writable(stream: &Path) -> io::Result<()> {
    File::options().append(true).open(stream).map(drop)
}

pub fn cpu_name() -> Option<String> {
    std::env::var("PROCESSOR_IDENTIFIER").ok()
}
