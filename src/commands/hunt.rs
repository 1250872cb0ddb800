//! `hunt`: chooses what is hunted, and gathers what the user gave to start from.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use super::attempt;
use super::cli::Hunt as Arguments;
use crate::manifest::{Code, Ladder, MetricChoice};
use crate::measure::literals;
use crate::output::Output;
use crate::process;
use crate::report::{LadderReport, Outcome, Report, Verdict};
use crate::session::{self, Hunt, Hunting, Known, Plan, Session, Wanted};
use crate::support::error::{Error, Result, SourceFile};
use crate::support::progress::Progress;
use crate::workspace::Workspace;
use crate::workspace::selection::Declared;

/// Only the start of a sample is of use, and a search soon outgrows any corpus.
const SAMPLE_BYTES: u64 = 1 << 14;
const MOST_SAMPLES: usize = 1000;

pub fn execute(arguments: &Arguments, progress: &Progress) -> Result<Outcome> {
    let mut output = Output::open(&arguments.output, progress)?;
    let hunting = Hunting {
        seed: arguments.seed,
        effort: arguments.effort,
        seconds: arguments.seconds.map(Duration::from_secs_f64),
        resumes: arguments.resume,
        tokens: arguments.token.iter().map(|token| token.clone().into_bytes()).collect(),
        samples: samples(&arguments.corpus)?,
    };
    let workspace = Workspace::discover(Path::new("."), &arguments.cargo)?;
    let mut declared = Declared::read(&workspace, &arguments.selection.names, &arguments.settings)?;
    let chosen = chosen(arguments, &workspace, &declared)?;
    let mut selected = hunted(&chosen, arguments)?;
    selected.retain(|ladder| arguments.shard.is_none_or(|shard| shard.holds(ladder)));
    if selected.is_empty() {
        progress.say("this shard holds no hunt");
        return output.finish(&session::report(Vec::new()));
    }
    let count = selected.len();
    let is_known = |ladder: &&Ladder| {
        ladder.known.is_some()
            && ladder.has_input()
            && selected.iter().any(|own| own.package == ladder.package)
    };
    let known_cases: Vec<_> = declared.ladders.iter().filter(is_known).cloned().collect();
    declared.ladders.extend(selected.iter().cloned());
    selected.extend(known_cases);
    let session = Session::open(&Plan::of(&workspace, progress, &declared, &selected))?;

    let (mut ladders, mut hunts, mut known) = (Vec::new(), Vec::new(), None);
    for (index, ladder) in selected[..count].iter().enumerate() {
        let Some(hunt) = Hunt::of(&session, index)? else {
            ladders.push(session.unbuilt(index).report);
            output.ladder(&ladders[ladders.len() - 1], true)?;
            continue;
        };
        progress.count(index, count);
        hunts.push(hunt.run(&hunting, &words_of_cases(ladder, &chosen), &mut |mut finding| {
            let known = match &mut known {
                Some(known) => known,
                unread => unread.insert(known_lines(&session, count)?),
            };
            finding.known = session::known_as(&finding, known).cloned();
            finding.declaration = Some(declaration(ladder, &finding, arguments));
            output.ladder(&finding, false)?;
            ladders.push(finding);
            Ok(())
        })?);
        if process::signal().is_some() {
            break;
        }
    }
    output.finish(&Report { hunts, ..session::report(ladders) })
}

/// The declared ladders that the arguments name or, failing that, one for their expression.
fn chosen(
    arguments: &Arguments,
    workspace: &Workspace,
    declared: &Declared,
) -> Result<Vec<Ladder>> {
    let names = &arguments.selection.names;
    let is_code = |text: &String| {
        text.contains(['(', '{', '!', ':', ' ', '[']) || declared.ladders.is_empty()
    };
    let chosen = match (declared.select_all(&arguments.selection), &names[..]) {
        (Err(_), [run]) if is_code(run) => {
            let package = attempt::only_package(workspace, "`hunt` with an expression")?;
            let name = attempt::free_name(run, &declared.ladders);
            let keys = [
                ("name", Some(&*name)),
                ("hunt", Some(arguments.input.unwrap_or_default().word())),
            ];
            let text = attempt::table(
                keys.into_iter().chain(arguments.code.keys()).chain([("run", Some(&**run))]),
                &[],
            );
            let file = SourceFile { name: "<hunt>".to_owned(), text };
            return workspace.ladders(package, &arguments.settings, Some(file));
        }
        (Ok(ladders), []) => ladders.into_iter().filter(|ladder| ladder.hunt.is_some()).collect(),
        (Err(_), []) if declared.ladders.is_empty() => Vec::new(),
        (ladders, _) => ladders?,
    };
    if let Some((key, _)) = arguments.code.keys().find(|(_, value)| value.is_some()) {
        return Err(Error::new(format!("--{key} is only for an expression"))
            .help(format!("give the declaration a `{key}` key")));
    } else if chosen.is_empty() {
        return Err(Error::new("there is nothing to hunt")
            .help("give an expression, as in `cargo ladder hunt 'parse(input)'`")
            .help("or add `hunt = \"text\"`, `\"bytes\"` or `\"numbers\"` to a declaration"));
    }
    Ok(chosen)
}

/// One ladder for each hunt. The cases of a `setup` make no difference to it.
fn hunted(chosen: &[Ladder], arguments: &Arguments) -> Result<Vec<Ladder>> {
    let mut hunted = Vec::<Ladder>::new();
    for ladder in chosen {
        let mut own = ladder.hunted(arguments.input.or(ladder.hunt).unwrap_or_default())?;
        for (model, flag, typed) in [
            (&mut own.complexity, "--complexity", &arguments.complexity),
            (&mut own.space, "--space", &arguments.space),
        ] {
            *model = typed
                .as_ref()
                .map(|typed| super::fit::model(flag, typed))
                .transpose()?
                .or(model.take());
        }
        own.complexity = Some(own.bound());
        if own.settings.metric == MetricChoice::Time {
            own.settings.metric = MetricChoice::Auto;
        }
        if !hunted.iter().any(|other| (&other.package, &other.name) == (&own.package, &own.name)) {
            hunted.push(own);
        }
    }
    Ok(hunted)
}

/// The literals in the setups of the declaration that is hunted.
fn words_of_cases(hunted: &Ladder, chosen: &[Ladder]) -> Vec<Vec<u8>> {
    let is_own = |case: &&Ladder| {
        case.package == hunted.package && case.declared_name() == hunted.declared_name()
    };
    let setups = chosen.iter().filter(is_own).filter_map(|case| case.workload.setup.as_ref());
    setups.flat_map(|setup| literals(&setup.text)).map(|(_, literal)| literal).collect()
}

/// The guilty lines of the `known` cases, which are the session's ladders from `first` on.
fn known_lines(session: &Session, first: usize) -> Result<Vec<Known>> {
    let mut known = Vec::new();
    for index in first..session.ladders.len() {
        session.with(&session.ladders[index..=index], index).measure(
            Wanted::default(),
            None,
            &mut |one| {
                let LadderReport { verdict, blame, known: reason, .. } = one.report;
                let lines = blame.into_iter().filter_map(|blame| blame.frames.into_iter().next());
                let lines = lines.filter(|_| verdict == Some(Verdict::Slower));
                known.extend(lines.map(|line| (line, reason.clone().unwrap_or_default())));
                Ok(())
            },
        )?;
    }
    Ok(known)
}

fn declaration(hunted: &Ladder, finding: &LadderReport, arguments: &Arguments) -> String {
    fn text(code: &Option<Code>) -> Option<&str> {
        code.as_ref().map(|code| &*code.text)
    }
    let (workload, name) = (&hunted.workload, finding.name.replace('/', "-"));
    let keys = [
        ("name", Some(&*name)),
        ("bin", text(&workload.bin)),
        ("module", text(&workload.module)),
        ("source", workload.source_as_typed.as_deref()),
        ("setup", finding.found.as_ref().map(|found| &*found.setup)),
        ("setup-each", text(&workload.setup_each)),
        ("run", Some(&*workload.run.text)),
        ("complexity", finding.complexity.as_deref()),
        ("space", finding.space_complexity.as_deref()),
    ];
    attempt::table(keys, &arguments.settings.as_keys())
}

/// The start of each file that `--corpus` names, or that lies below a folder that it names.
fn samples(paths: &[impl AsRef<Path>]) -> Result<Vec<Vec<u8>>> {
    let mut samples = Vec::new();
    for root in paths.iter().map(AsRef::as_ref) {
        for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
            let entry = entry.map_err(|cause| {
                Error::file("read", root, cause).help("give `--corpus` a folder of sample inputs")
            })?;
            if entry.path().is_file() && samples.len() < MOST_SAMPLES {
                let mut start = Vec::new();
                fs::File::open(entry.path())
                    .and_then(|file| file.take(SAMPLE_BYTES).read_to_end(&mut start))
                    .map_err(|cause| Error::file("read", entry.path(), cause))?;
                samples.push(start);
            }
        }
    }
    Ok(samples)
}
