//! The whole wait for a verdict, builds included, on the published crates in `crates.toml`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use toml::{Table, toml};

use crate::package::{Package, repository};
use crate::process::{self, BUILD_TIMEOUT};
use crate::tool::Tool;

const TRIED: &str = "(0..n).map(std::hint::black_box).sum::<usize>()";

#[derive(Deserialize)]
struct Crates {
    #[serde(rename = "crate")]
    crates: Vec<Crate>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Crate {
    name: String,
    version: String,
    setup: String,
    run: String,
    second_run: String,
}

/// Times in seconds.
#[derive(Serialize)]
pub struct Row {
    pub name: String,
    /// `cargo build --release`, and then `cargo ladder run` of one ladder: from nothing.
    pub first: [f64; 2],
    /// The same two, after a function has been added.
    pub edited: [f64; 2],
    /// Running a ladder that was not yet built, and then the first again.
    pub switched: [f64; 2],
    pub tried: f64,
}

impl Crate {
    /// An unbuilt copy that declares the ladders, with all its dependencies downloaded.
    fn package(&self) -> Result<Package> {
        let name = format!("wait-{}", self.name);
        let dependencies =
            Table::from_iter([(self.name.clone(), format!("={}", self.version).into())]);
        let user = Package::generate(&name, toml! { dependencies = dependencies }, "lib.rs", "")?;
        let finished = process::run(&mut user.cargo("metadata --format-version 1"), BUILD_TIMEOUT)?;
        let metadata: serde_json::Value =
            serde_json::from_slice(&finished.expect_codes(&[0])?.stdout)?;
        let mut packages = metadata["packages"].as_array().into_iter().flatten();
        let manifest = packages.find_map(|package| {
            package["manifest_path"].as_str().filter(|_| package["name"] == *self.name)
        });
        let published = Path::new(manifest.context("Cargo did not fetch the crate")?);
        let package = Package::at(published.with_file_name("")).copy(&name)?;
        let mut manifest = fs::read_to_string(package.folder.join("Cargo.toml"))?;
        for (name, run) in [("first", &*self.run), ("second", &*self.second_run)] {
            let setup = &*self.setup;
            let ladder = toml! { name = name setup = setup run = run complexity = "n log n" };
            manifest += &format!("[[package.metadata.ladder]]\n{ladder}");
        }
        fs::write(package.folder.join("Cargo.toml"), manifest)?;
        process::build(&mut package.cargo("fetch"), &[0])?;
        Ok(package)
    }

    fn time(&self, tool: &Tool) -> Result<Row> {
        eprintln!("[wait] {}", self.name);
        let package = self.package()?;
        let run = |name| tool.time(&package, &["run", name]);
        let both =
            || anyhow::Ok([process::build(&mut package.release_build(), &[0])?, run("first")?]);
        let first = both()?;
        let library = package.folder.join("src/lib.rs");
        let added = "\n/// Added.\n#[inline(never)]\npub fn added(x: u32) -> u32 { x / 7 }\n";
        fs::write(&library, fs::read_to_string(&library)? + added)?;
        Ok(Row {
            name: format!("{} {}", self.name, self.version),
            first,
            edited: both()?,
            switched: [run("second")?, run("first")?],
            tried: tool.time(&package, &["try", TRIED])?,
        })
    }
}

pub fn measure(tool: &Tool, selects: impl Fn(&str, &[&str]) -> bool) -> Result<Vec<Row>> {
    let Crates { crates } =
        toml::from_str(&fs::read_to_string(repository("scoreboard/crates.toml"))?)?;
    crates.iter().filter(|one| selects(&one.name, &[])).map(|one| one.time(tool)).collect()
}
