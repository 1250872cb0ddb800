//! What the runtime asks of the system. The figures are those that Linux keeps about a process;
//! elsewhere they are unknown.

use std::fs::{self, File};
use std::io::{Read, Seek};
use std::time::{Duration, Instant};

/// The most memory that has been resident, in bytes.
pub fn resident_peak() -> Option<u64> {
    Some(figure("/proc/self/status", "VmHWM:")? * 1024)
}

/// How many system calls have written to a file or a stream.
pub fn writes() -> Option<u64> {
    figure("/proc/self/io", "syscw:")
}

fn figure(path: &str, label: &str) -> Option<u64> {
    let text = fs::read_to_string(path).ok()?;
    text.split(label).nth(1)?.split_whitespace().next()?.parse().ok()
}

/// A clock that stands still while this thread is ready to run and other programs have the cores.
pub struct Waits {
    file: File,
    at_start: Option<(Instant, Duration)>,
}

impl Waits {
    pub fn open() -> Option<Self> {
        Some(Self { file: File::open("/proc/thread-self/schedstat").ok()?, at_start: None })
    }

    pub fn start(&mut self) {
        let now = Instant::now();
        self.at_start = self.so_far().map(|waited| (now, waited));
    }

    /// The time since the start, less the waits. Reading them is included, so it is never too short.
    pub fn stop(&mut self) -> Option<Duration> {
        let (started, before) = self.at_start.take()?;
        let waited = self.so_far()?.checked_sub(before)?;
        started.elapsed().checked_sub(waited)
    }

    fn so_far(&mut self) -> Option<Duration> {
        let mut line = [0; 80];
        let length = self.file.rewind().and_then(|()| self.file.read(&mut line)).ok()?;
        let nanos = std::str::from_utf8(&line[..length]).ok()?.split(' ').nth(1)?;
        nanos.parse().ok().map(Duration::from_nanos)
    }
}

/// Takes standard input and output for the tool's own use, and leaves the workload the null device.
#[cfg(unix)]
pub fn take_standard_streams() -> std::io::Result<(File, File)> {
    use std::os::fd::{AsFd, AsRawFd};
    unsafe extern "C" {
        fn dup2(from: i32, to: i32) -> i32;
    }
    let input = std::io::stdin().as_fd().try_clone_to_owned()?;
    let output = std::io::stdout().as_fd().try_clone_to_owned()?;
    let null = File::options().read(true).write(true).open("/dev/null")?;
    // SAFETY: both numbers stay open, on another file.
    unsafe { [dup2(null.as_raw_fd(), 0), dup2(null.as_raw_fd(), 1)] };
    Ok((input.into(), output.into()))
}

#[cfg(windows)]
pub fn take_standard_streams() -> std::io::Result<(File, File)> {
    use std::os::windows::io::{AsHandle, IntoRawHandle, RawHandle};
    unsafe extern "system" {
        fn SetStdHandle(which: i32, handle: RawHandle) -> i32;
    }
    const INPUT_AND_OUTPUT: [i32; 2] = [-10, -11];
    let input = std::io::stdin().as_handle().try_clone_to_owned()?;
    let output = std::io::stdout().as_handle().try_clone_to_owned()?;
    let null = File::options().read(true).write(true).open("NUL")?.into_raw_handle();
    // SAFETY: the handle is never closed.
    INPUT_AND_OUTPUT.into_iter().for_each(|which| _ = unsafe { SetStdHandle(which, null) });
    Ok((input.into(), output.into()))
}
