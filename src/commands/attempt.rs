//! `try`: a declaration that is written for the occasion and never touches the manifest.

use std::path::Path;

use cargo_metadata::Package;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use toml::Value;

use crate::commands::cli::Try;
use crate::manifest::Ladder;
use crate::output::Output;
use crate::support::error::{Error, Result, SourceFile};

use crate::report::{Outcome, Verdict};
use crate::session::{self, Plan, Session, Wanted};
use crate::support::progress::Progress;
use crate::workspace::Workspace;

pub fn execute(arguments: &Try, progress: &Progress) -> Result<Outcome> {
    let mut output = Output::open(&arguments.output, progress)?;
    let workspace = Workspace::discover(Path::new("."), &arguments.cargo)?;
    let package = only_package(&workspace, "`try`")?;
    let packages = vec![package];
    // The declarations matter here only for their names, and for the harness that they have.
    let mut declared = workspace.ladders(package, &arguments.settings, None).unwrap_or_default();
    let name = arguments.name.clone().unwrap_or_else(|| free_name(&arguments.run, &declared));
    let file = SourceFile { name: "<try>".to_owned(), text: declaration(arguments, &name, None) };
    let selected = workspace.ladders(package, &arguments.settings, Some(file))?;
    declared.extend(selected.iter().cloned());

    let (workspace, packages, declared, selected) = (&workspace, &packages, &declared, &selected);
    let session = Session::open(&Plan { workspace, progress, packages, declared, selected })?;
    let mut ladders = Vec::new();
    session.measure(
        Wanted { auto_fit: true, description: true, ..Wanted::default() },
        None,
        &mut |one| {
            ladders.push(one.report);
            Ok(())
        },
    )?;
    for ladder in &mut ladders {
        if let Some(flags) = ladder.error.as_deref().and_then(flags_for_keys) {
            progress.say(&format!("with `try`, keys are given as flags: {flags}"));
        }
        let has_worked =
            ladder.outcome(true) == Outcome::Passed || ladder.verdict == Some(Verdict::Slower);
        ladder.declaration =
            has_worked.then(|| declaration(arguments, &name, ladder.law.as_deref()));
        output.ladder(ladder, false)?;
    }
    output.finish(&session::report(ladders))
}

pub fn only_package<'a>(workspace: &'a Workspace, command: &str) -> Result<&'a Package> {
    let packages = workspace.chosen()?;
    let [package] = packages[..] else {
        let names: Vec<_> = packages.iter().map(|package| package.name.as_str()).collect();
        return Err(Error::new(format!("{command} needs exactly one package"))
            .help(format!("choose with `-p`, from: {}", names.join(", "))));
    };
    Ok(package)
}

fn declaration(arguments: &Try, name: &str, law: Option<&str>) -> String {
    let (first, last) = (
        [("name", Some(name)), ("setup", arguments.setup.as_deref())],
        [
            ("run", Some(&*arguments.run)),
            ("check", arguments.check.as_deref()),
            ("complexity", arguments.complexity.as_deref().or(law)),
        ],
    );
    table(first.into_iter().chain(arguments.code.keys()).chain(last), &arguments.settings.as_keys())
}

/// A declaration of the `keys` that have a value, and of `settings`, which are whole lines.
pub fn table<'a>(
    keys: impl IntoIterator<Item = (&'a str, Option<&'a str>)>,
    settings: &[String],
) -> String {
    let lines =
        keys.into_iter().filter_map(|(key, text)| Some(format!("{key} = {}", Value::from(text?))));
    let lines: Vec<_> = lines.chain(settings.iter().cloned()).collect();
    format!("[[package.metadata.ladder]]\n{}\n", lines.join("\n"))
}

/// The flags that stand for the keys which a build error's help recommends.
fn flags_for_keys(error: &str) -> Option<String> {
    let keys = ["setup-each", "module", "source", "bin"].into_iter();
    let named =
        keys.filter(|key| ["`", " ="].iter().any(|end| error.contains(&format!("`{key}{end}"))));
    let flags: Vec<_> = named.map(|key| format!("--{key}")).collect();
    (!flags.is_empty()).then(|| flags.join(", "))
}

/// The name of the function that `run` calls first, numbered if a ladder has it already.
pub fn free_name(run: &str, declared: &[Ladder]) -> String {
    let stem = callee(run.parse().unwrap_or_default()).unwrap_or_else(|| "ladder".to_owned());
    let is_free = |name: &String| declared.iter().all(|ladder| ladder.declared_name() != name);
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    [stem.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
}

fn callee(tokens: TokenStream) -> Option<String> {
    let mut latest = None;
    let mut depth = 0;
    for token in tokens {
        match token {
            TokenTree::Punct(punct) if punct.as_char() == '<' => depth += 1,
            TokenTree::Punct(punct) if punct.as_char() == '>' => depth -= 1,
            TokenTree::Ident(name) if depth == 0 => latest = Some(name.to_string()),
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                return callee(group.stream());
            }
            TokenTree::Group(_) if latest.is_some() => break,
            _ => {}
        }
    }
    latest
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_name_is_that_of_the_first_call() {
        let runs = [
            "a::parse(input)",
            "fib",
            "{ sort(&mut input); input }",
            "from_str::<Value>(input)",
            "(0..n).sum::<usize>()",
            "1",
        ];
        let names = runs.map(|run| super::free_name(run, &[]));
        assert_eq!(names, ["parse", "fib", "sort", "from_str", "sum", "ladder"]);
    }
}
