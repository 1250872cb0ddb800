//! End-to-end tests: the real binary, on copies of the packages in `fixtures/`.
//!
//! Builds take most of the time, so tests share a project where they can, and assert on step
//! counts and wide margins, never on timings.

// What only a test for one system needs is unused on the others.
#![cfg_attr(not(target_os = "linux"), allow(unused))]

mod support;

mod authoring;
mod blaming;
mod ci;
mod demo;
mod evidence;
mod hunting;
mod manual;
mod projects;
mod revisions;
#[cfg(target_os = "linux")]
mod signals;
mod survival;
mod verdicts;
