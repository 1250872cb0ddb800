//! One declaration: checked, and expanded into a ladder for each case and size variable.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::parsers;
use super::settings::{self, Layer, Settings};
use super::value::{Table, Value};
use super::{Code, Context, Ladder, Workload};
use crate::model::{DEFAULT_VARIABLE, Model, Role};
use crate::report::Kind;
use crate::support::error::{Error, Result, Span};
use crate::support::{paths, text};

const KEYS: [&str; 16] = [
    "name",
    "run",
    "setup",
    "setup-each",
    "complexity",
    "space",
    "check",
    "source",
    "module",
    "bin",
    "tags",
    "params",
    "kind",
    "repeats",
    "known",
    "hunt",
];

const DEFAULT_REPEATS: u64 = 5;

type Variables = Vec<(String, u64)>;

/// The declaration's name, the place of that name, and its ladders.
pub fn read(table: &Table, context: &Context) -> Result<(String, Span, Vec<Ladder>)> {
    table.only(&[&KEYS[..], &settings::KEYS[..]].concat())?;
    let run = table.read("run", Value::code)?.ok_or_else(|| {
        Error::new("this ladder has no `run`")
            .at(&table.span, "")
            .help("add the expression to measure, as in `run = \"fib(n)\"`")
    })?;
    let (name, name_span) = name(table, &run)?;
    let kind = kind(table)?;
    let variables = variables(table, kind)?;
    let own = Layer::read(table)?;
    let layers: Vec<_> = [&own].into_iter().chain(context.defaults).collect();
    let settings = Settings::resolve(context.flags, &layers, kind)?;
    let tags = table.read("tags", |tags| {
        let items = tags.array().map_err(|error| error.help("write `tags = [\"a\", \"b\"]`"))?;
        items.iter().map(|tag| tag.string().map(str::to_owned)).collect()
    })?;
    let shared = Workload {
        run,
        setup: None,
        setup_each: None,
        check: table.read("check", Value::code)?,
        source: table.read("source", |value| source(value, context.folder))?,
        source_as_typed: table.read("source", |value| value.string().map(str::to_owned))?,
        hunted: None,
        module: table.read("module", Value::code)?,
        bin: table.read("bin", Value::code)?,
        variables: variables.clone(),
    };
    let has_model = table.get("complexity").or(table.get("space")).is_some();

    let mut ladders = Vec::new();
    for (case, workload) in cases(table, shared)? {
        let workload = Arc::new(workload);
        for roles in climbs(&variables) {
            let named: Vec<_> =
                variables.iter().zip(&roles).map(|((name, _), role)| (&**name, *role)).collect();
            let climbing = named.iter().filter(|(_, role)| !matches!(role, Role::Rests(_)));
            let climbing = climbing.map(|(name, _)| *name).collect::<Vec<_>>().join(",");
            let parts = case.into_iter().chain(table.get("params").map(|_| &*climbing));
            let suffix: String = parts.flat_map(|part| ["/", part]).collect();
            let model = |value: &Value| model(value, &named);
            ladders.push(Ladder {
                name: format!("{name}{suffix}"),
                known: None,
                hunt: table.read("hunt", Value::word)?,
                has_each_cases: table.get("setup-each").is_some_and(Value::is_table),
                pattern: None,
                suffix,
                package: context.package.to_owned(),
                workload: workload.clone(),
                roles,
                complexity: table.read("complexity", model)?,
                space: table.read("space", model)?,
                tags: tags.clone().unwrap_or_default(),
                repeats: table
                    .read("repeats", |v| v.number_by(parsers::repeats))?
                    .unwrap_or(DEFAULT_REPEATS),
                notes: settings.idle_flags(context.flags, kind, has_model),
                settings: settings.clone(),
            });
        }
    }
    table.get("known").map(|known| mark_known(known, &mut ladders)).transpose()?;
    Ok((name, name_span, ladders))
}

/// `known` is one reason for all of the declaration's ladders, or a table of reasons by case.
fn mark_known(known: &Value, ladders: &mut [Ladder]) -> Result<()> {
    if ladders.iter().any(|ladder| ladder.complexity.is_none() && ladder.space.is_none()) {
        let error = known.invalid("a ladder with no model cannot be slower");
        return Err(error.help("add `complexity`, or remove `known`"));
    }
    let table = known.is_table().then(|| known.table()).transpose()?;
    for entry in table.as_ref().map_or(std::slice::from_ref(known), Table::entries) {
        let example = "say why it is slower, as in `known = \"rescans the input\"`";
        let reason = entry.string().map_err(|error| error.help(example))?;
        let is_meant = |ladder: &Ladder| {
            table.is_none()
                || format!("{}/", ladder.suffix).starts_with(&format!("/{}/", entry.key))
        };
        if !ladders.iter().any(is_meant) {
            let cases = ladders.iter().filter_map(|ladder| ladder.suffix.split('/').nth(1));
            return Err(Error::new(format!(
                "this ladder has no case `{}`",
                text::printable(entry.key)
            ))
            .at(&entry.key_span, "")
            .suggest(entry.key, cases)
            .help("name one as `cargo ladder list` shows it after the first `/`"));
        }
        ladders
            .iter_mut()
            .filter(|ladder| is_meant(ladder))
            .for_each(|ladder| ladder.known = Some(reason.to_owned()));
    }
    Ok(())
}

/// The roles of the variables on each ladder. Each climbs alone, and then all climb together, in
/// the proportions of their resting values: alone, `n * k` cannot be told from `n + k`.
fn climbs(variables: &Variables) -> Vec<Vec<Role>> {
    let values = || variables.iter().map(|(_, resting)| *resting);
    let roles = |climbing: usize, other: &dyn Fn(u64) -> Role| {
        values()
            .enumerate()
            .map(|(i, at)| if i == climbing { Role::Climbs } else { other(at) })
            .collect()
    };
    let mut climbs: Vec<_> = (0..variables.len().max(1)).map(|i| roles(i, &Role::Rests)).collect();
    let largest = values().max().unwrap_or(0);
    if let Some(lead) = values().position(|at| at == largest).filter(|_| variables.len() > 1) {
        climbs.push(roles(lead, &|at| Role::Beside(at.max(1) as f64 / largest.max(1) as f64)));
    }
    climbs
}

fn name(table: &Table, run: &Code) -> Result<(String, Span)> {
    if let Some(name) = table.get("name") {
        return Ok((name.string()?.to_owned(), name.span.clone()));
    }
    run.bare_path().map(|name| (name, run.span.clone())).ok_or_else(|| {
        Error::new("this ladder needs a `name`")
            .at(&run.span, "not a bare path, so no name follows from it")
            .help("add `name = \"…\"`")
    })
}

/// Also refuses the keys that make no sense for the kind.
fn kind(table: &Table) -> Result<Kind> {
    let kind = table.read("kind", Value::word)?.unwrap_or_default();
    let (misfits, problem, remedy): (&[_], _, _) = match kind {
        Kind::Growing => (
            &["repeats"],
            "is only for fixed problems",
            "add `kind = \"fixed\"`, or use `outer-trials`",
        ),
        Kind::Fixed => (
            &[
                "complexity",
                "space",
                "params",
                "hunt",
                "param-schedule",
                "param-floor",
                "param-ceiling",
            ],
            "needs a size, and a fixed problem has no `n`",
            "remove it, or remove `kind = \"fixed\"`",
        ),
    };
    match misfits.iter().find_map(|key| table.get(key)) {
        Some(entry) => Err(Error::new(format!("`{}` {problem}", entry.key))
            .at(&entry.key_span, "")
            .help(remedy)),
        None => Ok(kind),
    }
}

fn variables(table: &Table, kind: Kind) -> Result<Variables> {
    let Some(params) = table.get("params") else {
        let growing = (kind == Kind::Growing).then(|| (DEFAULT_VARIABLE.to_owned(), 0));
        return Ok(growing.into_iter().collect());
    };
    let example = "write `params = { n = 1000, k = 16 }`";
    let entries = params.table().map_err(|error| error.help(example))?;
    if entries.entries().is_empty() {
        return Err(params.invalid("this has no variable").help(example));
    }
    let variable = |entry: &Value| {
        if syn::parse_str::<syn::Ident>(entry.key).is_err()
            || ["input", "result"].contains(&entry.key)
        {
            return Err(Error::new("this cannot name a size variable")
                .at(&entry.key_span, "")
                .help("use a Rust identifier other than `input` and `result`"));
        }
        Ok((entry.key.to_owned(), entry.number_by(parsers::size)?))
    };
    entries.entries().iter().map(variable).collect()
}

/// The workload with each named case's setups; one workload with no name if there are no cases.
fn cases<'a>(table: &Table<'a>, shared: Workload) -> Result<Vec<(Option<&'a str>, Workload)>> {
    let with = |setup: Option<&Value>, each: Option<&Value>| -> Result<Workload> {
        let (setup, setup_each) =
            (setup.map(Value::code).transpose()?, each.map(Value::code).transpose()?);
        Ok(Workload { setup, setup_each, ..shared.clone() })
    };
    let (setup, each) = (table.get("setup"), table.get("setup-each"));
    let named = match (setup.filter(|v| v.is_table()), each.filter(|v| v.is_table())) {
        (None, None) => return Ok(vec![(None, with(setup, each)?)]),
        (Some(named), None) | (None, Some(named)) => named,
        (Some(setup), Some(each)) => {
            return Err(Error::new("both `setup` and `setup-each` have cases")
                .at(&each.key_span, "")
                .at(&setup.key_span, "")
                .help("keep the cases in one of them, and give the other a single expression"));
        }
    };
    let entries = named.table()?;
    if entries.entries().is_empty() {
        return Err(named
            .invalid("this has no case")
            .help("name one, as in `setup.brackets = '\"[\".repeat(n)'`"));
    }
    let case = |case: &Value<'a>| {
        let workload =
            if named.key == "setup" { with(Some(case), each) } else { with(setup, Some(case)) };
        Ok((Some(case.key), workload?))
    };
    entries.entries().iter().map(case).collect()
}

fn model(value: &Value, variables: &[(&str, Role)]) -> Result<Model> {
    let code = Code { text: value.string_or_number()?, span: value.span.clone() };
    Model::parse_in(&code.text, variables).map_err(|error| {
        Error::new(format!("invalid `{}` model", value.key))
            .at(&code.span_of(error.bytes), error.message)
            .help(error.help)
    })
}

fn source(value: &Value, folder: &Path) -> Result<PathBuf> {
    let path = paths::tidy(&folder.join(value.string()?));
    if !path.is_file() {
        let problem = format!("there is no file `{}`", path.display());
        return Err(value
            .invalid(problem)
            .help("give the path of a Rust file, relative to this manifest"));
    }
    Ok(path)
}
