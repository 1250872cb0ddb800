//! Process control on Unix. What only Linux offers is simply absent elsewhere.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io};

/// A hangup is one of them, unless `nohup` has asked for it to be ignored.
pub fn stop_signals() -> Vec<i32> {
    // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only reads.
    let ignores_hangup = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    };
    let hangup = (!ignores_hangup).then_some(libc::SIGHUP);
    [libc::SIGINT, libc::SIGTERM, libc::SIGQUIT].into_iter().chain(hangup).collect()
}

/// A process group.
pub struct Family(i32);

impl Family {
    /// Gives the child its own session, and so its own process group and no terminal to wait on. On
    /// Linux it is also killed if we are.
    pub fn start(command: &mut Command) -> io::Result<(Child, Self)> {
        // SAFETY: these calls are safe between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            })
        };
        let child = command.spawn()?;
        let family = Self(child.id() as i32);
        Ok((child, family))
    }

    pub fn kill(&self) {
        // SAFETY: sending a signal touches no memory.
        unsafe { libc::kill(-self.0, libc::SIGKILL) };
    }
}

/// Raises the main thread's stack limit, since running the workload on a thread with a big stack
/// would slow its allocations. Core dumps go too: they would land in the user's project.
pub fn give_large_stack(command: &mut Command, bytes: u64) {
    // SAFETY: these calls are safe between fork and exec, and get valid pointers.
    unsafe {
        command.pre_exec(move || {
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            libc::setrlimit(libc::RLIMIT_CORE, &limit);
            libc::getrlimit(libc::RLIMIT_STACK, &mut limit);
            limit.rlim_cur = limit.rlim_max.min(bytes as libc::rlim_t);
            libc::setrlimit(libc::RLIMIT_STACK, &limit);
            Ok(())
        })
    };
}

/// Turns address randomisation off, where that is allowed, for code that hashes or aligns pointers.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn fix_addresses(command: &mut Command) {
    // SAFETY: `personality` is safe between fork and exec.
    #[cfg(target_os = "linux")]
    unsafe {
        command.pre_exec(|| {
            libc::personality(libc::ADDR_NO_RANDOMIZE as _);
            Ok(())
        })
    };
}

/// While this lives, descendants that leave their process group become our children instead of
/// init's. Dropping it kills them, so no harness may be running then.
pub struct Orphans {
    /// Children that came with the process, such as a shell's `> >(tee log)`.
    inherited: Vec<u32>,
}

/// How many are alive, one inside another.
static DEPTH: AtomicUsize = AtomicUsize::new(0);

impl Orphans {
    pub fn adopt() -> Self {
        DEPTH.fetch_add(1, Ordering::Relaxed);
        set_adopting(true);
        Self { inherited: children(std::process::id()) }
    }

    /// Kills those adopted so far. Each may leave orphans of its own, hence the rounds.
    pub fn kill(&self) {
        const MOST_ROUNDS: usize = 100;
        for _ in 0..MOST_ROUNDS {
            let mut orphans = children(std::process::id());
            // Every harness has a session of its own, so what shares ours is not its doing.
            // SAFETY: `getsid` only reads a number.
            orphans.retain(|id| {
                !self.inherited.contains(id)
                    && unsafe { libc::getsid(*id as i32) != libc::getsid(0) }
            });
            if orphans.is_empty() {
                return;
            }
            for orphan in orphans {
                // SAFETY: the process is our child, and a null status pointer is allowed.
                unsafe {
                    libc::kill(orphan as i32, libc::SIGKILL);
                    libc::waitpid(orphan as i32, std::ptr::null_mut(), 0);
                }
            }
        }
    }
}

impl Drop for Orphans {
    fn drop(&mut self) {
        self.kill();
        set_adopting(DEPTH.fetch_sub(1, Ordering::Relaxed) > 1);
    }
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn set_adopting(adopts: bool) {
    // SAFETY: this sets a flag on our own process.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, libc::c_ulong::from(adopts))
    };
}

fn children(process: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists: Vec<_> =
        threads.filter_map(|t| fs::read_to_string(t.path().join("children")).ok()).collect();
    lists.iter().flat_map(|list| list.split_whitespace()).filter_map(|id| id.parse().ok()).collect()
}

#[cfg(not(target_os = "macos"))]
pub fn resident_bytes(child: &Child) -> Option<u64> {
    fn pages(process: u32) -> Option<u64> {
        let fields = fs::read_to_string(format!("/proc/{process}/statm")).ok()?;
        let own: u64 = fields.split_whitespace().nth(1)?.parse().ok()?;
        Some(own + children(process).into_iter().filter_map(pages).sum::<u64>())
    }
    Some(pages(child.id())? * setting(libc::_SC_PAGESIZE))
}

#[cfg(target_os = "macos")]
pub fn resident_bytes(child: &Child) -> Option<u64> {
    const SIZE: i32 = size_of::<libc::proc_taskinfo>() as i32;
    // SAFETY: zeroes are a valid record, and the call writes no more than its size.
    unsafe {
        let mut task: libc::proc_taskinfo = std::mem::zeroed();
        let written = libc::proc_pidinfo(
            child.id() as i32,
            libc::PROC_PIDTASKINFO,
            0,
            (&raw mut task).cast(),
            SIZE,
        );
        (written == SIZE).then_some(task.pti_resident_size)
    }
}

/// The machine's memory, or the container's if that is less.
pub fn total_memory() -> u64 {
    static TOTAL: LazyLock<u64> = LazyLock::new(|| {
        let container = fs::read_to_string("/sys/fs/cgroup/memory.max")
            .ok()
            .and_then(|max| max.trim().parse().ok());
        setting(libc::_SC_PHYS_PAGES)
            .saturating_mul(setting(libc::_SC_PAGESIZE))
            .min(container.unwrap_or(u64::MAX))
    });
    *TOTAL
}

fn setting(name: i32) -> u64 {
    // SAFETY: `sysconf` only reads a number.
    unsafe { libc::sysconf(name) as u64 }
}

pub fn ending_in_words(status: ExitStatus) -> String {
    match status.signal() {
        Some(signal) => format!(
            "was killed by {}",
            signal_hook::low_level::signal_name(signal).unwrap_or("a signal")
        ),
        None => format!("exited with code {}", status.code().unwrap_or_default()),
    }
}

pub fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

/// Asks instead of opening: opening a pipe waits for its reader, and closing it ends their input.
pub fn check_writable(stream: &Path) -> io::Result<()> {
    let path = std::ffi::CString::new(stream.as_os_str().as_encoded_bytes())?;
    // SAFETY: `path` is a C string that outlives the call.
    let allowed = unsafe { libc::access(path.as_ptr(), libc::W_OK) } == 0;
    if allowed { Ok(()) } else { Err(io::Error::last_os_error()) }
}

pub fn cpu_name() -> Option<String> {
    let Ok(facts) = fs::read_to_string("/proc/cpuinfo") else {
        return super::first_line(Command::new("sysctl").args(["-n", "machdep.cpu.brand_string"]));
    };
    Some(
        facts
            .lines()
            .find(|line| line.starts_with("model name"))?
            .split_once(':')?
            .1
            .trim()
            .to_owned(),
    )
}
