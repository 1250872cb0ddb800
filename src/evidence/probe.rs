//! A probe runs one pattern at two small sizes, and compares the counts site by site.

use super::Site;
use super::interface::Probing;
use crate::report::Status;

pub struct Probe {
    pub orders: Probing,
    /// The smaller and the larger. A smaller size of 0 is not run.
    pub sizes: [u64; 2],
    pub inputs: [Vec<u8>; 2],
}

/// What a site did on the larger input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Feature {
    pub site: Site,
    /// `REACHED`, `PROPORTIONAL` or `SUSPECT`.
    pub class: u64,
}

#[derive(Debug, Clone, Default)]
pub struct Probed {
    pub ending: Ending,
    /// What the probe cost.
    pub hits: u64,
    /// Those for which this pattern is the shortest that its process has seen.
    pub features: Vec<Feature>,
    /// The sites that outgrew the bound, or that ran most before an overrun; the heaviest first.
    pub suspects: Vec<Site>,
    /// What the code compared its data with, if that was asked for.
    pub constants: Vec<Constant>,
    /// At each size.
    pub peak_heap_bytes: [u64; 2],
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Ending {
    #[default]
    Returned,
    /// The call passed the limit on hits (`KilledAtCap`), or on the heap (`MemoryLimit`).
    Overrun(Status),
    /// A panic, or the end of the process.
    Crashed(Status, String),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Constant {
    /// With its width in bytes.
    Integer(u64, usize),
    Bytes(Vec<u8>),
}
