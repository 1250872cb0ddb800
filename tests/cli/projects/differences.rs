//! Settings and code on which a harness could easily differ from what Cargo would build.

use cargo_ladder::report::Verdict;

use super::builds::{TIMED, small};
use super::{assert_timed_and_counted, cargo, manifest, succeed};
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
#[cfg(target_os = "linux")]
fn stripping_hides_no_line_and_every_allocator_of_c_is_counted() {
    let declare = |name| {
        format!(
            "[[package.metadata.ladder]]\nrun = '{name}'\nspace = '1'\nparam-ceiling = 4096\nmetric = 'steps'\n"
        )
    };
    let ladders = ["aligned", "copied", "made", "filled"].map(declare).concat();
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
            safe fn free(block: *mut u8); #[link_name = "_Znwm"] safe fn new(size: usize) -> *mut u8;
        }
        pub fn aligned(n: usize) { (0..n).for_each(|_| _ = black_box(aligned_alloc(64, 64))) }
        pub fn copied(n: usize) { (0..n).for_each(|_| _ = black_box(strdup(black_box(b"word\0").as_ptr()))) }
        pub fn made(n: usize) { (0..n).for_each(|_| _ = black_box(new(64))) }
        pub fn filled(n: usize) {
            for block in (0..n).map(|_| black_box(malloc(100))) {
                unsafe { block.write_bytes(7, malloc_usable_size(block)) };
                free(black_box(block));
            }
        }"#,
    );
    let report = project.report(&["run"], 1);
    for (name, line) in [("aligned", 9), ("copied", 10), ("made", 11)] {
        let leak = ladder(&report, name);
        assert_eq!((leak.verdict, leak.blame[0].frames[0].line), (Some(Verdict::Slower), line));
    }
    assert_eq!(ladder(&report, "filled").verdict, Some(Verdict::Consistent));
}

#[test]
#[cfg(target_os = "linux")]
fn a_static_build_with_a_dependency_under_the_target_folder_runs() {
    let project = small(
        "static",
        "exclude = ['target']\n[dependencies]\npatched.path = 'target/patch/patched'",
    );
    project.write("target/patch/patched/Cargo.toml", manifest("patched", ""));
    project.write("target/patch/patched/src/lib.rs", "");
    project.write(".cargo/config.toml", "build.rustflags = ['-Ctarget-feature=+crt-static']");
    let report = project.report(&words("verify --target host-tuple -j -1"), 0);
    assert!(report.ladders[0].environment.as_ref().unwrap().target.contains("-unknown-linux-"));
    assert_timed_and_counted(&report);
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
#[cfg(target_os = "linux")]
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
    project
        .run(&[&TIMED[..], &["--config", "env.FAR='given'"]].concat())
        .exits(1)
        .says("InvalidDigit");
}

#[test]
fn a_lockfile_that_the_configuration_moves_is_not_written() {
    let project = small("moved-lockfile", "");
    project.write("locks/.keep", "");
    let config = "unstable.lockfile-path = true\nresolver.lockfile-path = 'locks/Cargo.lock'";
    project.write(".cargo/config.toml", config);
    let as_nightly = ("RUSTC_BOOTSTRAP", "1");
    project.typed_with(&[as_nightly], &TIMED.join(" ")).exits(0);
    succeed(&project, cargo(&["generate-lockfile"]).envs([as_nightly]));
    assert!(project.read("locks/Cargo.lock").contains("small"), "Cargo ignores the setting");
}

#[test]
#[cfg(unix)]
fn a_compiler_cache_sees_the_same_cargo_variables_every_time() {
    let project = small("cached", "");
    let log = "#!/bin/sh\n[ \"$CARGO_CRATE_NAME\" = small ] && env | grep ^CARGO_ | grep -v MAKEFLAGS | sort >\"$LOG\"\nexec \"$@\"";
    project.write("cache", log);
    super::make_executable(&project, "cache");
    let seen = ["first", "second"].map(|name| {
        project.write("src/lib.rs", format!("{}\n", project.read("src/lib.rs")));
        let [cache, log] =
            ["cache", "target/log"].map(|file| project.root.join(file).display().to_string());
        project
            .typed_with(
                &[("RUSTC_WRAPPER", &cache), ("LOG", &log)],
                &format!("verify {name} --metric=time"),
            )
            .exits(0);
        project.read("target/log")
    });
    assert!(
        seen[0] == seen[1]
            && seen[0].contains("CARGO_PKG_NAME=small")
            && !seen[0].contains("LADDER"),
        "{seen:?}"
    );
}

#[test]
fn the_heap_is_counted_under_an_allocator_that_never_asks_the_system() {
    let declare = |name| {
        format!(
            "[[package.metadata.ladder]]\nrun = '{name}'\nspace = '1'\nparam-ceiling = 4096\nmetric = 'steps'\n"
        )
    };
    let project = Project::empty("own-allocator");
    project.write(
        "Cargo.toml",
        manifest("arena", &(["hoards", "churns"].map(declare).concat() + "[workspace]")),
    );
    project.write(
        "src/lib.rs",
        "mod bump;
        pub fn hoards(n: usize) -> Vec<u64> { (0..n as u64).map(std::hint::black_box).collect() }
        pub fn churns(n: usize) { (0..n).for_each(|i| drop(std::hint::black_box(Box::new(i)))) }",
    );
    project.write(
        "src/bump.rs",
        "use std::alloc::{GlobalAlloc, Layout};
        use std::sync::atomic::{AtomicUsize, Ordering};
        static mut ROOM: [u8; 1 << 28] = [0; 1 << 28];
        struct Bump(AtomicUsize);
        #[cfg_attr(not(miri), global_allocator)]
        static BUMP: Bump = Bump(AtomicUsize::new(0));
        unsafe impl GlobalAlloc for Bump {
            unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
                let at = self.0.fetch_add(layout.size() + layout.align(), Ordering::Relaxed);
                let block = (&raw mut ROOM).cast::<u8>().wrapping_add(at);
                block.wrapping_add(block.align_offset(layout.align()))
            }
            unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
        }",
    );
    let report = project.report(&["run"], 1);
    let hoards = ladder(&report, "hoards");
    assert_eq!((hoards.verdict, hoards.blame[0].frames[0].line), (Some(Verdict::Slower), 2));
    assert_eq!(hoards.rungs.last().unwrap().peak_heap_bytes, Some(8 * 4096));
    assert_eq!(ladder(&report, "churns").verdict, Some(Verdict::Consistent));
}

#[test]
#[cfg(target_os = "linux")]
fn a_published_dependency_without_builtins_is_counted() {
    let dependency = Project::empty("no-builtins-dependency");
    dependency.write("Cargo.toml", manifest("plain", "[workspace]"));
    let pairs = "#![no_builtins]\n#[inline(never)]\npub fn pairs(n: usize) -> usize { (0..=n * n).map(std::hint::black_box).sum() }";
    dependency.write("src/lib.rs", pairs);
    super::commit(&dependency, ".");
    let source = format!("[dependencies]\nplain.git = 'file://{}'", dependency.root.display());
    let project = small("no-builtins", &source);
    project.write("src/lib.rs", "pub use plain::pairs as work;");
    project.replace("Cargo.toml", "name = 'first'", "name = 'first'\ncomplexity = 'n'");
    let home = project.root.join("target/home").display().to_string();
    let ran = project
        .typed_with(&[("CARGO_HOME", &home)], "run first --metric steps --param-ceiling 512");
    ran.exits(1).says("steps outgrow n");
}
