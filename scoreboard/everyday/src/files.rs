//! Bytes that go through the kernel.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::sync::atomic::{AtomicU64, Ordering};

/// An empty temporary file that is already unlinked.
fn scratch_file() -> io::Result<File> {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    let serial = NEXT.fetch_add(1, Ordering::Relaxed);
    let path = std::env::temp_dir().join(format!("everyday-{}-{serial}", std::process::id()));
    let file = File::create_new(&path)?;
    fs::remove_file(path)?;
    Ok(file)
}

/// Saves a store after each new record. Save i writes all i records again, so the kernel copies a
/// quadratic number of bytes.
pub fn autosave(records: &[u64]) -> io::Result<u64> {
    let mut file = scratch_file()?;
    let mut image = Vec::new();
    for record in records {
        writeln!(image, "{record:016x} = {record:<44}")?;
        file.rewind()?;
        file.write_all(&image)?; // guilty: autosave
    }
    file.stream_position()
}

/// Appends each record to a journal, in one write of a fixed length: linear.
pub fn journal(records: &[u64]) -> io::Result<u64> {
    let mut file = scratch_file()?;
    for record in records {
        file.write_all(format!("put {record:016x}\n").as_bytes())?;
    }
    file.stream_position()
}
