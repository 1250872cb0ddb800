//! The library behind `cargo ladder`. `docs/architecture.md` has the module map.
//!
//! The command line and the JSON report are the stable interfaces; this Rust API is not.

pub mod baseline;
pub mod destination;
pub mod error;
pub mod import;
pub mod model;
pub mod render;
pub mod report;
pub mod saved;
pub mod stats;
pub mod text;
