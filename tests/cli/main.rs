//! End-to-end tests: the real binary, on copies of the packages in `fixtures/`.
//!
//! Builds take most of the time, so tests share a project where they can, and assert on step
//! counts and wide margins, never on timings.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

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
mod survival;
mod verdicts;
