//! Small pieces that every stage uses, and that know nothing about ladders.

pub mod error;
pub mod hash;
pub mod inert;
pub mod input;
pub mod paths;
pub mod progress;
pub mod stats;
pub mod text;
