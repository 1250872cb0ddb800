//! Bytes that pass through the kernel.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

/// Opens an empty file, and unlinks it so that it vanishes when closed.
fn unlinked(purpose: &str) -> io::Result<File> {
    let path = std::env::temp_dir().join(format!("everyday-{purpose}-{}", std::process::id()));
    let file = File::options().read(true).write(true).create_new(true).open(&path)?;
    fs::remove_file(path)?;
    Ok(file)
}

/// Numbers each invoice from the size of the register, which it learns by reading the whole file
/// back. Invoice i reads i records: quadratic.
pub fn invoice_register(amounts: &[u32]) -> io::Result<usize> {
    let mut file = unlinked("invoices")?;
    let mut contents = Vec::new();
    for amount in amounts {
        contents.clear();
        file.rewind()?;
        file.read_to_end(&mut contents)?; // guilty: invoice_register
        let number = contents.len() / 48;
        file.write_all(format!("{number:>23} {amount:>23}\n").as_bytes())?;
    }
    Ok(contents.len())
}

/// Keeps a feed on disk, newest first. Each post is written at the front, and all the older ones
/// are written again behind it: quadratic.
pub fn prepend_feed(posts: &[u64]) -> io::Result<u64> {
    const ENTRY: usize = 30;
    let mut file = unlinked("feed")?;
    let entries: String = posts.iter().rev().map(|p| format!("<item>{p:016x}</item>\n")).collect();
    for start in (0..entries.len()).step_by(ENTRY).rev() {
        file.rewind()?;
        file.write_all(&entries.as_bytes()[start..])?; // guilty: prepend_feed
    }
    file.stream_position()
}

/// Appends members to an archive. After each 50 it patches the count in the header, which has a
/// fixed length: linear.
pub fn append_archive(members: &[u64]) -> io::Result<u64> {
    let mut archive = BufWriter::new(unlinked("archive")?);
    let mut count = 0_u64;
    archive.write_all(&count.to_le_bytes())?;
    for group in members.chunks(50) {
        for member in group {
            writeln!(archive, "objects/{member:016x} {:>6}", member % 65_536)?;
        }
        count += group.len() as u64;
        archive.rewind()?;
        archive.write_all(&count.to_le_bytes())?;
        archive.seek(SeekFrom::End(0))?;
    }
    archive.stream_position()
}
