//! Turns a workload's panic into a message with its place.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::thread::{self, ThreadId};

use crate::interface::Prober;

/// Enough for any assertion that a person would read.
const MOST_CHARS: usize = 1000;

static LATEST: Mutex<Option<(ThreadId, String)>> = Mutex::new(None);

/// Has panics noted from now on. One that aborts leaves no reply, so they are printed too, except in
/// a hunt. There the noting is not counted: a message holds a path, which must not steer the search.
pub fn listen(prober: Option<Prober>) {
    let set_paused = move |is_paused| prober.map(|prober| (prober.set_paused)(is_paused));
    let main = thread::current().id();
    panic::set_hook(Box::new(move |info| {
        set_paused(true);
        note(&info.to_string(), main, prober.is_none());
        set_paused(false);
    }));
}

fn note(text: &str, main: ThreadId, is_printed: bool) {
    let text = text.strip_prefix("panicked at ").unwrap_or(text).replacen(":\n", ": ", 1);
    let text: String = text.chars().take(MOST_CHARS).collect();
    if is_printed {
        eprintln!("panicked at {text}");
    }
    let here = thread::current().id();
    if let Ok(mut latest) = LATEST.lock() {
        // The main thread's panic on joining a worker says less than the worker's own.
        let echo = here == main && matches!(*latest, Some((thread, _)) if thread != main);
        if !echo {
            *latest = Some((here, text));
        }
    }
}

/// Runs `work`, and describes the panic that ended it, if one did.
pub fn catch(work: &mut dyn FnMut()) -> Option<String> {
    panic::catch_unwind(AssertUnwindSafe(work)).err()?;
    let latest = LATEST.lock().ok().and_then(|mut latest| latest.take());
    Some(latest.map_or("the workload's own panic hook took the message".to_owned(), |(_, t)| t))
}
