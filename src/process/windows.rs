//! Process control on Windows.

use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::{mem, ptr};

use signal_hook::consts::{SIGINT, SIGTERM};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED};

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The standard library keeps the child's thread to itself, so the whole process is resumed.
    fn NtResumeProcess(process: RawHandle) -> i32;
}

pub fn stop_signals() -> Vec<i32> {
    vec![SIGINT, SIGTERM]
}

/// A job object. No descendant can leave it, and all are killed if we are.
pub struct Family(OwnedHandle);

impl Family {
    /// The child joins the job before it runs. It does not hear Ctrl-C, and a crash opens no dialog.
    pub fn start(command: &mut Command) -> io::Result<(Child, Self)> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        // SAFETY: every handle is open, and the limits are passed with their size.
        unsafe {
            let job = CreateJobObjectW(ptr::null(), ptr::null());
            if job.is_null() {
                return Err(io::Error::last_os_error());
            }
            let family = Self(OwnedHandle::from_raw_handle(job));
            let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
            SetInformationJobObject(job, kind, (&raw const limits).cast(), size);
            let mut child =
                command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).spawn()?;
            if AssignProcessToJobObject(job, child.as_raw_handle()) == 0 {
                let error = io::Error::last_os_error();
                return child.kill().and(Err(error));
            }
            NtResumeProcess(child.as_raw_handle());
            Ok((child, family))
        }
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

/// The stack has the size that the executable's header asks for.
pub fn give_large_stack(_: &mut Command, _bytes: u64) {}

pub fn fix_addresses(_: &mut Command) {}

/// There are none: every descendant is in its [`Family`].
pub struct Orphans(());

impl Orphans {
    pub fn adopt() -> Self {
        Self(())
    }

    pub fn kill(&self) {}
}

pub fn resident_bytes(child: &Child) -> Option<u64> {
    let mut memory = PROCESS_MEMORY_COUNTERS::default();
    let size = mem::size_of_val(&memory) as u32;
    // SAFETY: the handle is open, and the record is passed with its size.
    let is_known = unsafe { K32GetProcessMemoryInfo(child.as_raw_handle(), &mut memory, size) };
    (is_known != 0).then_some(memory.WorkingSetSize as u64)
}

pub fn total_memory() -> u64 {
    let size = mem::size_of::<MEMORYSTATUSEX>() as u32;
    let mut memory =
        MEMORYSTATUSEX { dwLength: size, ullTotalPhys: u64::MAX, ..Default::default() };
    // SAFETY: the record holds its size.
    unsafe { GlobalMemoryStatusEx(&mut memory) };
    memory.ullTotalPhys
}

pub fn ending_in_words(status: ExitStatus) -> String {
    format!("ended with {status}")
}

/// Symbolic links need Developer Mode. A junction does not, but only a folder can have one.
pub fn link(original: &Path, link: &Path) -> io::Result<()> {
    if !original.is_dir() {
        return Err(io::ErrorKind::Unsupported.into());
    }
    junction::create(original, link).inspect_err(|_| _ = std::fs::remove_dir(link))
}

pub fn check_writable(stream: &Path) -> io::Result<()> {
    File::options().append(true).open(stream).map(drop)
}

pub fn cpu_name() -> Option<String> {
    std::env::var("PROCESSOR_IDENTIFIER").ok()
}
