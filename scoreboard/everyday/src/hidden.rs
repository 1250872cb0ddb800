//! Quadratic terms behind a costly setup, a heavy linear part or dynamic dispatch, and their twins.

use crate::inputs::{mix, stretch};

/// Enrols keys, and seals the ring after every 128. The n / 128 seals each hash all of the ring
/// so far: quadratic.
pub fn enrol_keys(keys: &[u64]) -> Vec<u64> {
    let mut ring = Vec::new();
    let mut seals = Vec::new();
    for &key in keys {
        ring.push(stretch(key, 30));
        if ring.len() % 128 == 0 {
            seals.push(ring.iter().fold(0, |seal, key| mix(seal ^ key))); // guilty: enrol_keys
        }
    }
    seals.extend(ring.last());
    seals
}

/// Hashes a password for each distinct user. The hash is heavy but constant, while the check for
/// a taken id scans every earlier user: quadratic.
pub fn import_users(ids: &[u64]) -> Vec<u64> {
    let mut users = Vec::new();
    let mut hashes = Vec::new();
    for &id in ids {
        let taken = users.contains(&id); // guilty: import_users
        if !taken {
            users.push(id);
            hashes.push(stretch(id, 2500));
        }
    }
    hashes
}

/// Hashes a password for each key, and seals them after every 128. The hash is heavy but constant,
/// and a seal extends the last with only the new hashes: linear.
pub fn import_sealed(keys: &[u64]) -> Vec<u64> {
    let mut seal = 0;
    let mut seals = Vec::new();
    for group in keys.chunks(128) {
        seal = group.iter().fold(seal, |seal, &key| mix(seal ^ stretch(key, 2500)));
        seals.push(seal);
    }
    seals
}

/// Something that can be laid out.
pub trait Widget {
    /// The height that it needs at this width.
    fn height(&self, width: u64) -> u64;
}

type Children = [Box<dyn Widget>; 2];

struct Label(u64);

impl Widget for Label {
    fn height(&self, width: u64) -> u64 {
        self.0.div_ceil(width.max(1))
    }
}

struct ScrollPane(Children);

impl Widget for ScrollPane {
    fn height(&self, width: u64) -> u64 {
        let [top, bottom] = &self.0;
        let natural = top.height(width) + bottom.height(width); // guilty: nested_scroll
        let inner = width.saturating_sub(u64::from(natural > 40));
        top.height(inner) + bottom.height(inner) // guilty: nested_scroll
    }
}

struct Column(Children);

impl Widget for Column {
    fn height(&self, width: u64) -> u64 {
        self.0.iter().map(|child| child.height(width.saturating_sub(1))).sum()
    }
}

fn nest(labels: usize, seed: u64, parent: fn(Children) -> Box<dyn Widget>) -> Box<dyn Widget> {
    if labels <= 1 {
        return Box::new(Label(seed % 500));
    }
    let half = labels / 2;
    parent([nest(half, mix(seed), parent), nest(labels - half, mix(!seed), parent)])
}

/// A balanced tree of scroll panes over `n` labels. A pane measures both halves twice, the second
/// time with room for its scroll bar, so `height` costs T(n) = 4 T(n / 2): quadratic.
pub fn nested_scroll(n: usize) -> Box<dyn Widget> {
    nest(n, 1, |children| Box::new(ScrollPane(children)))
}

/// A balanced tree of columns over `n` labels. `height` visits each widget once: linear.
pub fn nested_columns(n: usize) -> Box<dyn Widget> {
    nest(n, 1, |children| Box::new(Column(children)))
}
