//! The library behind `cargo ladder`. `docs/architecture.md` has the module map.
//!
//! The command line and the JSON report are the stable interfaces; this Rust API is not.

mod assess;
mod autofit;
mod baseline;
mod blame;
mod commands;
mod compare;
mod evidence;
mod growth;
mod harness;
mod hunt;
mod import;
mod ladder;
mod manifest;
mod measure;
pub mod model;
mod output;
mod pattern;
mod process;
mod render;
pub mod replay;
pub mod report;
mod revision;
pub mod session;
mod support;
mod verdict;
mod workspace;

pub use commands::{cli, execute};
pub use harness::wrapper::run_if_called as wrap_rustc;
pub use support::progress::{Progress, Verbosity};
