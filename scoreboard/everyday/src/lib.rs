//! Everyday code whose complexity is hard to judge by measurement.
//!
//! Each workload is declared in `Cargo.toml`. Its tags give the verdict that it deserves (`pass` or
//! `slower`) and the true law of its work, which its doc comment argues. The labels are
//! model-labelled. A trailing comment names the ladder on each line that does excess work.

pub mod allowance;
pub mod files;
pub mod held_out;
pub mod hidden;
pub mod inputs;
pub mod lazy;
pub mod lengths;
pub mod limits;
pub mod logs;
pub mod params;
pub mod space;
