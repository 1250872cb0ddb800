//! Settings and code on which a harness could easily differ from what Cargo would build.

use cargo_ladder::report::Verdict;

use super::builds::{TIMED, small};
use super::manifest;
use crate::support::{Project, ladder, words};

#[test]
fn under_resolver_1_feature_flags_are_for_the_current_member() {
    let project = small("resolver-1", "members = ['member']\nresolver = '1'");
    let rest = "[features]\ndefault = ['on']\non = []\nextra = []\n[[package.metadata.ladder]]\n\
                run = 'features'\ncheck = '*result == (false, true)'";
    project.write("member/Cargo.toml", manifest("member", rest));
    let code = "pub fn features(_: usize) -> (bool, bool) { (cfg!(feature = \"on\"), cfg!(feature = \"extra\")) }";
    project.write("member/src/lib.rs", code);
    let member = Project { root: project.root.join("member") };
    member.typed("verify --metric=time --no-default-features --features extra").exits(0);
}

#[test]
fn stripping_hides_no_line_and_every_allocator_of_c_is_counted() {
    let declare = |name| {
        format!(
            "[[package.metadata.ladder]]\nrun = '{name}'\nspace = '1'\nparam-ceiling = 4096\nmetric = 'steps'\n"
        )
    };
    let ladders = ["aligned", "copied", "filled"].map(declare).concat();
    let project = Project::empty("c-allocators");
    let profile = "[workspace]\n[profile.release]\ndebug = 'line-directives-only'";
    project.write("Cargo.toml", manifest("heaps", &(ladders + profile)));
    project.write(".cargo/config.toml", "build.rustflags = ['-Clink-arg=-s']");
    project.write(
        "src/lib.rs",
        r#"use std::hint::black_box;
        unsafe extern "C" {
            safe fn aligned_alloc(alignment: usize, size: usize) -> *mut u8;
            safe fn malloc(size: usize) -> *mut u8;
            safe fn strdup(text: *const u8) -> *mut u8;
            safe fn malloc_usable_size(block: *mut u8) -> usize;
            safe fn free(block: *mut u8);
        }
        pub fn aligned(n: usize) { (0..n).for_each(|_| _ = black_box(aligned_alloc(64, 64))) }
        pub fn copied(n: usize) { (0..n).for_each(|_| _ = black_box(strdup(black_box(b"word\0").as_ptr()))) }
        pub fn filled(n: usize) {
            for block in (0..n).map(|_| black_box(malloc(100))) {
                unsafe { block.write_bytes(7, malloc_usable_size(block)) };
                free(black_box(block));
            }
        }"#,
    );
    let report = project.report(&["run"], 1);
    for (name, line) in [("aligned", 9), ("copied", 10)] {
        let leak = ladder(&report, name);
        assert_eq!((leak.verdict, leak.blame[0].frames[0].line), (Some(Verdict::Slower), line));
    }
    assert_eq!(ladder(&report, "filled").verdict, Some(Verdict::Consistent));
}

#[test]
fn a_static_build_with_a_dependency_under_the_target_folder_runs() {
    let project = small(
        "static",
        "exclude = ['target']\n[dependencies]\npatched.path = 'target/patch/patched'",
    );
    project.write("target/patch/patched/Cargo.toml", manifest("patched", ""));
    project.write("target/patch/patched/src/lib.rs", "");
    project.write(".cargo/config.toml", "build.rustflags = ['-Ctarget-feature=+crt-static']");
    let report = project.report(&[&TIMED[..], &words("--target host-tuple -j -1")].concat(), 0);
    assert_eq!(report.ladders[0].environment.as_ref().unwrap().target, "x86_64-unknown-linux-gnu");
    project.typed("list -j default").exits(0);
    project.typed("list -j 0").exits(2);
}

#[test]
fn cargos_errors_hold_no_escapes() {
    let project = small("coloured", "[broken");
    let ran = project.typed_with(&[("CARGO_TERM_COLOR", "always")], "list").exits(2);
    ran.never_says("\\u{1b}");
}

#[test]
fn a_test_module_can_be_named_and_a_binary_gets_its_link_arguments() {
    let ladders = "[[package.metadata.ladder]]\nname = 'helper'\nmodule = 'tests'\nrun = 'input(n)'\n\
                   [[package.metadata.ladder]]\nname = 'plain'\nmodule = 'crate'\nrun = 'cfg!(test)'\ncheck = '!result'\n\
                   [[package.metadata.ladder]]\nrun = 'linked'\nbin = 'tested'\n[workspace]";
    let project = Project::empty("test-module");
    project.write("Cargo.toml", manifest("tested", ladders));
    let tests =
        "#[cfg(test)]\nmod tests {\n fn input(n: usize) -> usize { n }\n #[test]\n fn it() {}\n}";
    project.write("src/lib.rs", tests);
    let script = r#"fn main() { println!("cargo::rustc-link-arg-bins=-Wl,--defsym=alias=main") }"#;
    project.write("build.rs", script);
    let binary = "unsafe extern \"C\" { fn alias(); }\nfn linked(_: usize) -> usize { alias as *const () as usize }\nfn main() { linked(0); }";
    project.write("src/main.rs", binary);
    project.run(&TIMED).exits(0);
}

#[test]
fn variables_come_from_included_configuration_too() {
    let project = small("included", "");
    project.write(".cargo/config.toml", "include = ['more.toml']\nenv.NEAR = '1'");
    project.write(".cargo/more.toml", "env.NEAR = 'overruled'\nenv.FAR = '2'");
    let read =
        "[\"NEAR\", \"FAR\"].map(|name| std::env::var(name).unwrap().parse::<usize>().unwrap())";
    project.replace("src/lib.rs", "{ n }", &format!("{{ n * {read}.len() }}"));
    project.run(&TIMED).exits(0);
}
