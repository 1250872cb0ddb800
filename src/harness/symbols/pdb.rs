//! Debug information on Windows. It has lines, but no columns.

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::thread;

use pdb_addr2line::pdb::PDB;
use pdb_addr2line::{Context, ContextPdbData};

use super::{Lines, Place, short_name};

type Question = Box<dyn FnOnce(&Context) + Send>;

/// The reader borrows its data and cannot change threads, so it has a thread of its own.
pub struct Pdb(Sender<Question>);

impl Pdb {
    pub fn beside(executable: &Path) -> Option<Self> {
        let file = File::open(executable.with_extension("pdb")).ok()?;
        let (sender, questions) = mpsc::channel::<Question>();
        let serve = move || {
            let data = ContextPdbData::try_from_pdb(PDB::open(file).ok()?).ok()?;
            let context = data.make_context().ok()?;
            questions.into_iter().for_each(|question| question(&context));
            Some(())
        };
        thread::Builder::new().spawn(serve).ok().map(|_| Self(sender))
    }

    fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Context) -> T + Send + 'static,
    ) -> Option<T> {
        let (sender, answer) = mpsc::channel();
        self.0.send(Box::new(move |context| _ = sender.send(question(context)))).ok()?;
        answer.recv().ok()
    }
}

impl Lines for Pdb {
    fn has_columns(&self) -> bool {
        false
    }

    fn places(&self, address: u64) -> Option<Vec<Place>> {
        self.ask(move |context| {
            let frames = context.find_frames(address as u32).ok()??.frames;
            let place = |frame: pdb_addr2line::Frame| Place {
                function: short_name(without_arguments(&frame.function.unwrap_or_default())),
                file: frame.file.unwrap_or_default().replace('\\', std::path::MAIN_SEPARATOR_STR),
                line: frame.line.filter(|&line| line > 0),
                column: None,
            };
            Some(frames.into_iter().map(place).collect())
        })?
    }

    /// The reader cannot list rows, so every byte is looked up.
    fn operations(&self, code: Range<u64>) -> Option<Vec<u64>> {
        self.ask(move |context| {
            let row = |address| {
                let frame = context.find_frames(address as u32).ok()??.frames.into_iter().next()?;
                Some((address, (frame.line?, frame.file)))
            };
            let mut rows: Vec<_> = code.filter_map(row).collect();
            rows.dedup_by(|(_, later), (_, earlier)| later == earlier);
            rows.into_iter().map(|(address, _)| address).collect()
        })
    }
}

fn without_arguments(function: &str) -> &str {
    function.split('(').next().unwrap_or(function)
}
