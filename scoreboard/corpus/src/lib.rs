//! Workloads whose growth follows from their construction.
//!
//! Each has a one-line argument for its law here, and a declaration in `Cargo.toml`. A law is tight,
//! and where the input is random it is the expected cost. Every workload accepts any size, zero
//! included, and keeps its own state: no caches or counters survive a call.

pub mod constant;
pub mod exponential;
pub mod fractional;
pub mod held_out;
pub mod held_out_awkward;
pub mod inputs;
pub mod linear;
pub mod linearithmic;
pub mod logarithmic;
pub mod polynomial;
pub mod quadratic;
pub mod square_root;
