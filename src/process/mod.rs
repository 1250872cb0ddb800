//! Child processes that cannot hang us or outlive us. All of the tool's platform code is below
//! this module.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::io::{self, Read};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::support::error::{Error, Result};

pub use platform::{
    Orphans, check_writable, cpu_name, ending_in_words, fix_addresses, give_large_stack, link,
    total_memory,
};

/// The variable that lists the folders in which shared libraries are looked for.
pub const LIBRARY_PATH: &str = if cfg!(windows) {
    "PATH"
} else if cfg!(target_os = "macos") {
    "DYLD_FALLBACK_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// How often a running child is looked at. A memory hog gains about ten megabytes in this time.
const TICK: Duration = Duration::from_millis(5);

/// How much of the end of a child's stderr is kept.
const TAIL_BYTES: usize = 4096;

static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// From now on, Ctrl-C and SIGTERM are noted instead of ending the tool at once.
pub fn catch_signals() -> Result<()> {
    static ARE_CAUGHT: AtomicBool = AtomicBool::new(false);
    if ARE_CAUGHT.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    for signal in platform::stop_signals() {
        signal_hook::flag::register_usize(signal, SIGNAL.clone(), signal as usize)
            .map_err(|e| Error::new(format!("cannot catch signals: {e}")))?;
    }
    Ok(())
}

/// The signal that asked the tool to stop, if one has.
pub fn signal() -> Option<u8> {
    Some(SIGNAL.load(Ordering::Relaxed) as u8).filter(|&signal| signal != 0)
}

/// Runs `work` as if no signal had come. Another one stops that too.
pub fn despite_signal<T>(work: impl FnOnce() -> T) -> T {
    let earlier = SIGNAL.swap(0, Ordering::Relaxed);
    let result = work();
    SIGNAL.fetch_max(earlier, Ordering::Relaxed);
    result
}

/// The error for a command that a signal has asked to stop, if one has.
pub fn interruption() -> Option<Error> {
    signal().map(|_| Error::interrupted())
}

/// A child, and all that it starts. Dropping it kills them.
pub struct Group {
    child: Child,
    family: platform::Family,
    /// Hangs up when the child's stderr closes, which is the quickest sign that it has ended.
    open: Receiver<()>,
    closed_at: Option<Instant>,
}

impl Group {
    /// Starts `command` with no input, and hands its stderr to `drain` on another thread.
    pub fn spawn(
        command: &mut Command,
        drain: impl FnOnce(&mut dyn Read) + Send + 'static,
    ) -> io::Result<Self> {
        Self::start(command.stdin(Stdio::null()), drain)
    }

    /// The same, with pipes to the child's input and from its output.
    pub fn converse(
        command: &mut Command,
        drain: impl FnOnce(&mut dyn Read) + Send + 'static,
    ) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let mut group = Self::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()), drain)?;
        let pipes = group.child.stdin.take().zip(group.child.stdout.take());
        pipes.map(|(input, output)| (group, input, output)).ok_or(io::ErrorKind::BrokenPipe.into())
    }

    fn start(
        command: &mut Command,
        drain: impl FnOnce(&mut dyn Read) + Send + 'static,
    ) -> io::Result<Self> {
        let (mut child, family) = platform::Family::start(command.stderr(Stdio::piped()))?;
        let (sender, open) = mpsc::channel();
        let stderr = child.stderr.take();
        let group = Self { child, family, open, closed_at: None };
        thread::Builder::new().spawn(move || {
            if let Some(mut stderr) = stderr {
                drain(&mut stderr);
            }
            drop(sender);
        })?;
        Ok(group)
    }

    /// Waits for the child to end, and asks `give_up` every few milliseconds for a reason not to.
    pub fn wait<T>(
        mut self,
        mut give_up: impl FnMut(&Self) -> Option<T>,
    ) -> io::Result<Result<ExitStatus, T>> {
        loop {
            if let Some(ending) = self.poll()?.map(Ok).or_else(|| give_up(&self).map(Err)) {
                return Ok(ending);
            }
        }
    }

    /// Waits a moment for the child to end.
    fn poll(&mut self) -> io::Result<Option<ExitStatus>> {
        match self.closed_at {
            // The exit usually follows within microseconds, but a child may also close stderr
            // and carry on.
            Some(closed_at) => thread::sleep((closed_at.elapsed() / 4).min(TICK)),
            None if self.open.recv_timeout(TICK) == Err(RecvTimeoutError::Disconnected) => {
                self.closed_at = Some(Instant::now());
            }
            None => {}
        }
        self.child.try_wait()
    }

    /// The resident memory of the child and its descendants, where the system tells.
    pub fn resident_bytes(&self) -> Option<u64> {
        platform::resident_bytes(&self.child)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Also after a normal exit: the child may have left children of its own.
        self.family.kill();
        let _ = self.child.kill();
        let _ = self.child.wait();
        // A process that left the group may still hold the pipe, so the wait is bounded.
        let _ = self.open.recv_timeout(10 * TICK);
    }
}

/// The end of what a child wrote, in bounded memory however much it writes.
#[derive(Clone, Default)]
pub struct Tail(Arc<Mutex<Vec<u8>>>);

impl Tail {
    pub fn drain(self) -> impl FnOnce(&mut dyn Read) + Send {
        move |stream| {
            let mut buffer = vec![0; 1 << 16];
            while let (Ok(length @ 1..), Ok(mut tail)) = (stream.read(&mut buffer), self.0.lock()) {
                tail.extend_from_slice(&buffer[length.saturating_sub(TAIL_BYTES)..length]);
                let excess = tail.len().saturating_sub(TAIL_BYTES);
                tail.drain(..excess);
            }
        }
    }

    pub fn text(&self) -> String {
        self.0.lock().map(|tail| String::from_utf8_lossy(&tail).into_owned()).unwrap_or_default()
    }
}

/// The first line that a short-lived command prints, if it succeeds.
pub fn first_line(command: &mut Command) -> Option<String> {
    let output =
        command.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    String::from_utf8_lossy(&output.stdout).lines().next().map(str::to_owned)
}

#[cfg(test)]
#[test]
fn dropping_a_group_kills_the_child_of_a_child_that_has_ended() {
    const DEPTH: &str = "LADDER_TEST_DEPTH";
    let again = |depth| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["dropping_a_group", "--nocapture"]).env(DEPTH, depth).stdout(Stdio::null());
        command
    };
    match std::env::var(DEPTH).as_deref() {
        Ok("child") => return drop(again("grandchild").spawn()),
        Ok(_) => return thread::sleep(Duration::from_secs(600)),
        Err(_) => {}
    }
    // The grandchild holds the pipe for as long as it lives.
    let (closed, hears) = mpsc::channel();
    let drain = move |pipe: &mut dyn Read| _ = closed.send(io::copy(pipe, &mut io::sink()));
    let mut group = Group::spawn(&mut again("child"), drain).unwrap();
    assert!(group.child.wait().unwrap().success() && hears.try_recv().is_err());
    drop(group);
    assert!(hears.recv_timeout(Duration::from_secs(60)).is_ok());
}
