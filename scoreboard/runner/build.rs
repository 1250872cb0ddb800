//! Turns the corpus's ladder declarations into `WORKLOADS`, so that every tool runs the same
//! expressions.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use serde::Deserialize;

const MANIFEST: &str = "../corpus/Cargo.toml";

/// Any other key is refused: it would reach cargo ladder and not the other tools.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Declaration {
    name: Option<String>,
    setup: Option<String>,
    setup_each: Option<String>,
    run: String,
    complexity: String,
    #[serde(default)]
    tags: Vec<String>,
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={MANIFEST}");
    let manifest: toml::Table = fs::read_to_string(MANIFEST)?.parse()?;
    let declarations: Vec<Declaration> =
        manifest["package"]["metadata"]["ladder"].clone().try_into()?;
    let entries: String = declarations.iter().map(entry).collect();
    fs::write(Path::new(&env::var("OUT_DIR")?).join("workloads.rs"), format!("&[\n{entries}]"))?;
    Ok(())
}

fn entry(declaration: &Declaration) -> String {
    let Declaration { name, run, complexity, tags, .. } = declaration;
    let name = name.as_deref().or(run.rsplit("::").next()).unwrap_or(run);
    let prepare = prepare(declaration);
    format!(
        "Workload {{ name: {name:?}, complexity: {complexity:?}, tags: &{tags:?}, prepare: {prepare} }},\n"
    )
}

/// The source of a `fn(usize) -> Prepared`.
fn prepare(Declaration { setup, setup_each, run, .. }: &Declaration) -> String {
    let shared = setup.as_ref().map_or("()".to_owned(), |setup| call(setup, false));
    let run = call(run, setup.is_some() || setup_each.is_some());
    let prepared = match setup_each.as_ref().map(|each| call(each, setup.is_some())) {
        None => format!(
            "Prepared::Shared(Box::new(move || {{
                let (n, input) = black_box((n, &shared));
                black_box({run});
            }}))"
        ),
        Some(each) => format!(
            "Prepared::Fresh(Box::new(move || {{
                let input = &shared;
                let owned = {each};
                Box::new(move |finished: &mut dyn FnMut()| {{
                    let (n, mut input) = black_box((n, owned));
                    let _result = black_box({run});
                    finished();
                }})
            }}))"
        ),
    };
    format!("|n| {{ let shared = {shared}; {prepared} }}")
}

/// A bare path is a call, with `input` if there is one and otherwise with `n`.
fn call(expression: &str, has_input: bool) -> String {
    if !expression.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | ':')) {
        expression.to_owned()
    } else if has_input {
        format!("{expression}(input)")
    } else {
        format!("{expression}(n.try_into().unwrap())")
    }
}
