//! The library behind `cargo ladder`. `docs/architecture.md` has the module map.
//!
//! The command line and the JSON report are the stable interfaces; this Rust API is not.

mod assess;
mod autofit;
mod baseline;
mod blame;
pub mod cli;
mod commands;
mod compare;
mod destination;
mod environment;
mod error;
mod harness;
mod hash;
mod import;
mod ladder;
mod manifest;
mod measure;
mod measurement;
pub mod model;
mod output;
mod paths;
mod process;
mod progress;
mod render;
pub mod report;
mod saved;
mod selection;
mod session;
mod stats;
mod text;
mod verdict;
mod workspace;

pub use commands::execute;
pub use harness::wrapper::run_if_called as wrap_rustc;
