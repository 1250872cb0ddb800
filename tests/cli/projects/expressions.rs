//! Bare paths, borrowed results and private items, on `fixtures/expressions`.

use super::{assert_timed_and_counted, manifest};
use crate::support::Project;

#[test]
fn every_form_of_workload_is_timed_and_counted() {
    let report = Project::copy("expressions", "expressions").report(&["verify"], 0);
    assert_eq!(report.ladders.len(), 24);
    assert_timed_and_counted(&report);
}

#[test]
fn a_procedural_macro_crates_own_functions_are_reached() {
    let project = Project::empty("macro-internals");
    let tables = "[workspace]\n[lib]\nproc-macro = true\n\
                  [[package.metadata.ladder]]\nmodule = 'crate'\nrun = 'expand'";
    project.write("Cargo.toml", manifest("derive", tables));
    let source = r#"
        use proc_macro::TokenStream;
        fn expand(n: usize) -> String { ";".repeat(n) }
        #[proc_macro_derive(Nothing, attributes(skip))]
        pub fn derive(_: TokenStream) -> TokenStream { expand(0).parse().unwrap() }
    "#;
    project.write("src/lib.rs", source);
    assert_timed_and_counted(&project.report(&["verify"], 0));
}
