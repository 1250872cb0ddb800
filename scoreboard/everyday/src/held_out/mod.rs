//! Workloads from services, parsers, caches, user interfaces and stores, by kind.

pub mod allowance;
pub mod files;
pub mod hidden;
pub mod lazy;
pub mod lengths;
pub mod limits;
pub mod logs;
pub mod params;
pub mod space;
