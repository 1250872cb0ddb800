//! Blame leads with a line that someone would change, and says when the declaration is at fault.

use crate::support::{Project, ladder};

const MANIFEST: &str = "package = { name = 'blamed', edition = '2021', metadata.ladder-defaults.metric = 'steps', \
    metadata.ladder-defaults.param-ceiling = 1024, metadata.ladder = [\
    { run = 'resets', complexity = 'n' }, { run = 'clones', complexity = 'n' }, \
    { run = 'searches', complexity = 'n' }, { run = 'spawns', complexity = 'n' }, \
    { name = 'drains', run = 'pairs(n).map(std::hint::black_box).count()', complexity = 'n' }, \
    { name = 'walks', run = 'for i in Walk(n * n) { std::hint::black_box(i); }', complexity = 'n' }, \
    { name = 'constant', run = 'resets(9)' }, \
    { name = 'square', setup = 'vec![1u64; n * n]', run = 'input.iter().map(std::hint::black_box).count()', complexity = 'n' }, \
    { name = 'push', setup-each = '(0..n).map(|i| (i, i)).collect::<std::collections::HashMap<_, _>>()', \
      run = 'input.reserve(input.capacity() - n + 1)', complexity = '1' }] }\n\
    dependencies = { shelf = '1', tokio = '1' }\n[workspace]\n";

const LIBRARY: &str = "use std::hint::black_box;
pub fn resets(n: usize) { for _ in 0..n { shelf::f0(n) } } // own
#[derive(Clone)]
pub struct Rows(Vec<String>);
pub fn clones(n: usize) {
    let rows = Rows(vec![String::from(\"a\"); n]);
    for _ in 0..n { std::mem::forget(black_box(rows.clone())) } // own
}
pub fn searches(n: usize) { for _ in 0..n { black_box(shelf::Slots(n).next()); } } // own
pub fn spawns(n: usize) { tokio::run(&|| for _ in 0..n * n { black_box(()) }) } // own
pub fn pairs(n: usize) -> impl Iterator<Item = usize> {
    (0..n).flat_map(move |i| (0..n).filter(move |j| black_box(i != *j))) // own
}
pub struct Walk(pub usize);
impl Iterator for Walk {
    type Item = usize;
    fn next(&mut self) -> Option<usize> { self.0 = black_box(self.0).checked_sub(1)?; Some(self.0) } // own
}
";

/// A published crate, as far as Cargo can tell. It lies outside the project's repository.
fn publish(vendor: &Project, name: &str, source: &str) {
    let manifest = format!("package = {{ name = '{name}', version = '1.0.0', edition = '2021' }}");
    vendor.write(format!("{name}/Cargo.toml"), manifest);
    vendor.write(format!("{name}/.cargo-checksum.json"), r#"{"files":{}}"#);
    vendor.write(format!("{name}/src/lib.rs"), format!("use std::hint::black_box;\n{source}"));
}

#[test]
fn blame_reaches_the_users_code_and_passes_over_plumbing() {
    let (project, vendor) = (Project::empty("blamed"), Project::empty("blamed-vendor"));
    let call =
        |i| format!("#[inline(never)] pub fn f{i}(n: usize) {{ f{}(n); black_box(()) }}\n", i + 1);
    let shelf = (0..12).map(call).collect::<String>()
        + "#[inline(never)] pub fn f12(n: usize) { for i in 0..n { black_box(i); } }
           pub struct Slots(pub usize);
           impl Slots { pub fn next(&self) -> bool { (0..self.0).any(|_| black_box(false)) } }";
    publish(&vendor, "shelf", &shelf);
    publish(
        &vendor,
        "tokio",
        "#[inline(never)] pub fn run(task: &dyn Fn()) { task(); black_box(()) }",
    );
    project.git(&["init"]);
    let sources =
        "source.crates-io.replace-with = 'own'\nsource.own.directory = '../blamed-vendor'";
    project.write(".cargo/config.toml", sources);
    project.write("Cargo.toml", MANIFEST);
    project.write("src/lib.rs", LIBRARY);

    let report = project.report(&["run"], 1);
    let frames = |name| &ladder(&report, name).blame[0].frames;
    let own =
        |name| frames(name).iter().position(|at| at.source.as_ref().unwrap().ends_with("// own"));
    assert_eq!(
        ["resets", "clones", "searches", "spawns", "drains", "walks"].map(own),
        [6, 0, 0, 0, 0, 0].map(Some),
        "{report:#?}"
    );
    assert!(frames("spawns").iter().all(|frame| frame.package != "tokio"));
    assert_eq!(ladder(&report, "constant").blame, []);
    let notes = |name| ladder(&report, name).notes.concat();
    assert!(
        notes("square").contains("the input itself grows faster than n"),
        "{}",
        notes("square")
    );
    assert!(notes("push").contains("finds its buffer full") && notes("resets").is_empty());

    let below = Project { root: project.root.join("src") };
    let shown = below.typed("run resets").exits(1).says("called from lib.rs:2").stdout;
    let path = shown.split("--> ").nth(1).unwrap().split(".rs:").next().unwrap();
    assert!(below.root.join(format!("{path}.rs")).is_file(), "{shown}");
}
