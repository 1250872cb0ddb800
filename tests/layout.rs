//! The modules depend on one another in one direction only.

use std::collections::BTreeSet;
use std::fs;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

/// The first word of each path that follows `crate::`, alone or in braces.
fn imports(source: &str) -> BTreeSet<String> {
    let word =
        |path: &str| path.trim().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let paths = source.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(word).collect()
}

#[test]
fn no_modules_form_a_circle() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src/");
    let mut edges = Vec::new();
    for path in
        glob::glob(&format!("{}*/**/*.rs", glob::Pattern::escape(source))).unwrap().flatten()
    {
        let name = path.strip_prefix(source).unwrap().to_string_lossy().replace('\\', "/");
        // Tests may use anything, and the harness's two crates have roots of their own.
        if !["tests", "fake", "harness/runtime/", "harness/counter/"]
            .iter()
            .any(|part| name.contains(part))
        {
            let module = name.split('/').next().unwrap();
            edges.extend(
                imports(&fs::read_to_string(&path).unwrap())
                    .into_iter()
                    .map(|to| (module.to_owned(), to)),
            );
        }
    }
    let graph: DiGraphMap<&str, ()> = edges.iter().map(|(from, to)| (&**from, &**to)).collect();
    assert!(graph.contains_edge("verdict", "growth"));
    assert_eq!(tarjan_scc(&graph).into_iter().find(|circle| circle.len() > 1), None);
}
