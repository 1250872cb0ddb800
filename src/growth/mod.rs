//! How a cost grows. Pure. [`Growth`] is the one estimate, and every other stage asks it.

mod curve;
mod estimate;
pub mod limits;
pub mod naming;
pub mod series;
pub mod sites;
#[cfg(test)]
mod tests;
mod window;

pub use curve::Curve;
pub use estimate::{Growth, SUSTAINED_DOUBLINGS};
pub use series::{LEAST_RUNGS, Rules};
pub use window::Window;

/// A cost that changes by this factor has changed for a reason: timings spread by far less.
pub const LEAP: f64 = 3.0;

/// A cost this many times what the rungs below predict is beyond any one cache or noisy neighbour.
pub const FAR: f64 = 20.0;
