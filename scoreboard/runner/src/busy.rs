//! Keeps every core busy, as other jobs on a shared CI machine would.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

/// Far longer than a whole run; it only ends the load of a run that is stuck.
const LONGEST: Duration = Duration::from_secs(4 * 3600);

/// One spinning thread for each core, until this is dropped.
pub struct Spinners {
    _alive: Arc<()>,
}

impl Spinners {
    pub fn start() -> Self {
        let (alive, start) = (Arc::new(()), Instant::now());
        for _ in 0..cores() {
            let alive = Arc::downgrade(&alive);
            thread::spawn(move || while alive.strong_count() > 0 && start.elapsed() < LONGEST {});
        }
        Self { _alive: alive }
    }
}

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}
