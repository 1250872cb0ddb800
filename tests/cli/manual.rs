//! The declarations in README.md and docs/, exercised on `fixtures/manual`.

use std::fs;
use std::path::PathBuf;

use cargo_ladder::report::Verdict;
use toml::{Table, Value};

use crate::support::{Project, repository};

/// A block of TOML that declares ladders.
struct Example {
    /// The name of its file, without the extension.
    page: String,
    toml: Table,
}

fn blocks(markdown: &str, language: &str) -> Vec<String> {
    let fenced = markdown.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| Some(block.strip_prefix(language)?.trim_start().to_owned())).collect()
}

fn examples() -> Vec<Example> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<PathBuf> = docs.chain([repository().join("README.md")]).collect();
    pages.retain(|page| page.is_file() && page.extension().is_some_and(|e| e == "md"));
    pages.sort();
    let mut examples = Vec::new();
    for path in pages {
        let page = path.file_stem().unwrap().to_string_lossy();
        for block in blocks(&fs::read_to_string(&path).unwrap(), "toml") {
            if block.contains("[[package.metadata.ladder]]") {
                let toml = block.parse().unwrap_or_else(|error| panic!("{page}: {error}"));
                examples.push(Example { page: page.to_string(), toml });
            }
        }
    }
    examples
}

/// Gives the project's manifest the `metadata` tables of `toml`, in place of any that it had.
fn declare(project: &Project, toml: &Table) {
    let mut manifest: Table = project.read("Cargo.toml").parse().unwrap();
    for section in ["package", "workspace"] {
        let metadata = toml.get(section).and_then(|section| section.get("metadata"));
        let metadata = metadata.cloned().unwrap_or(Table::new().into());
        manifest[section].as_table_mut().unwrap().insert("metadata".to_owned(), metadata);
    }
    project.write("Cargo.toml", manifest.to_string());
}

#[test]
fn every_example_is_valid_as_it_is_printed() {
    let project = Project::copy("manual", "manual-list");
    for example in examples() {
        declare(&project, &example.toml);
        project.typed("list").exits(0);
    }
}

#[test]
fn every_example_runs_and_every_recipe_holds() {
    // Examples repeat each other's names. Renamed, they can share one build.
    let mut ladders = Vec::new();
    for Example { page, toml } in examples() {
        for ladder in toml["package"]["metadata"]["ladder"].as_array().unwrap() {
            let mut ladder = ladder.as_table().unwrap().clone();
            let name = ladder.get("name").unwrap_or(&ladder["run"]).as_str().unwrap();
            let name = format!("{page}-{}-{}", ladders.len(), name.replace("::", "-"));
            ladder.insert("name".to_owned(), name.into());
            ladders.push(Value::from(ladder));
        }
    }
    let project = Project::copy("manual", "manual-run");
    declare(&project, &toml::toml! { package.metadata.ladder = ladders });
    project.typed("verify").exits(0);

    let report = project.report(&["run", "--filter", "recipes-"], 0);
    assert!(report.ladders.len() >= 8);
    for ladder in &report.ladders {
        assert_eq!(ladder.verdict, Some(Verdict::Consistent), "{ladder:#?}");
    }
}

#[test]
fn the_recipes_show_the_helpers_that_they_are_tested_with() {
    let read = |path| fs::read_to_string(repository().join(path)).unwrap();
    assert_eq!(blocks(&read("docs/recipes.md"), "rust"), [read("fixtures/manual/ladders.rs")]);
}
