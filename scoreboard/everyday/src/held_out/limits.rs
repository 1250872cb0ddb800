//! Costs that change their law at a built-in limit.

use std::collections::{HashMap, VecDeque};
use std::hint::black_box;

/// The running median of a sorted window. Each sample shifts at most 14,000 others: linear.
pub fn rolling_median(samples: &[u32]) -> Vec<u32> {
    const WINDOW: usize = 14_000;
    let mut sorted: Vec<u32> = Vec::new();
    let mut medians = Vec::new();
    for (i, &sample) in samples.iter().enumerate() {
        if let Some(oldest) = i.checked_sub(WINDOW) {
            sorted.remove(sorted.partition_point(|&s| s < samples[oldest]));
        }
        sorted.insert(sorted.partition_point(|&s| s < sample), sample);
        medians.push(sorted[sorted.len() / 2]);
    }
    medians
}

/// Keeps a list of recent documents without repeats. Each opening filters at most 2,200: linear.
pub fn recent_documents(ids: &[u64]) -> VecDeque<String> {
    let mut recent = VecDeque::new();
    for id in ids {
        let path = format!("drafts/{id:016x}.md");
        recent.retain(|other| *other != path);
        recent.push_front(path);
        recent.truncate(2_200);
    }
    recent
}

/// Holds a lease for each request, and sweeps out the expired ones every time. A request arrives
/// each tick and a lease lasts 5,500 ticks, so no sweep is longer than that: linear.
pub fn peak_leases(clients: &[u64]) -> usize {
    let mut leases: Vec<(u64, usize)> = Vec::new();
    let mut peak = 0;
    for (now, &client) in clients.iter().enumerate() {
        leases.retain(|&(holder, expiry)| expiry > now && holder != client);
        leases.push((client, now + 5_500));
        peak = peak.max(leases.len());
    }
    peak
}

/// Sorts a memtable by insertion, and seals it as a run at 9,000 keys. No key moves further than
/// that: linear.
pub fn sorted_runs(keys: &[u32]) -> Vec<Vec<u32>> {
    let mut runs = Vec::new();
    let mut memtable = Vec::new();
    for &key in keys {
        let mut at = memtable.len();
        memtable.push(key);
        while at > 0 && memtable[at - 1] > key {
            memtable[at] = memtable[at - 1];
            at -= 1;
        }
        memtable[at] = key;
        if memtable.len() == 9_000 {
            runs.push(std::mem::take(&mut memtable));
        }
    }
    runs.push(memtable);
    runs
}

/// Queues mail. Once the backlog passes 24,000, each new message updates a gauge by adding up the
/// whole queue: quadratic.
pub fn outbox_gauge(recipients: &[u32]) -> (usize, usize) {
    let mut queue = Vec::new();
    let mut high_water = 0;
    for recipient in recipients {
        queue.push(format!("To: user{recipient}@example.org"));
        if queue.len() > 24_000 {
            let bytes: usize = queue.iter().map(String::len).sum(); // guilty: outbox_gauge
            high_water = high_water.max(bytes);
        }
    }
    (queue.len(), high_water)
}

/// Gives each upload a free file name. The names of the first 7,500 have their next suffix
/// counted; then the counter stops, and each upload probes every suffix taken since: quadratic.
pub fn upload_names(uploads: &[u64]) -> HashMap<String, u64> {
    let mut folder = HashMap::new();
    let mut hint = 0;
    for &upload in uploads {
        let mut names = (hint..usize::MAX).map(|suffix| format!("scan-{suffix}.pdf"));
        let free = names.find(|name| !folder.contains_key(name)); // guilty: upload_names
        folder.insert(free.expect("a suffix is free"), upload);
        hint = (hint + 1).min(7_500);
    }
    folder
}

/// Fills a column that doubles up to 120,000 cells. To save memory it then grows by 16 cells at a
/// time, and each growth copies the whole column: quadratic.
pub fn frugal_column(values: &[u64]) -> Vec<u64> {
    let mut cells: Vec<u64> = Vec::new();
    for &value in values {
        if cells.len() == cells.capacity() {
            let len = cells.len();
            let room = if len < 120_000 { (2 * len).clamp(4, 120_000) } else { len + 16 };
            let mut grown = Vec::with_capacity(room);
            grown.extend_from_slice(&cells); // guilty: frugal_column
            cells = black_box(grown);
        }
        cells.push(value);
    }
    cells
}
