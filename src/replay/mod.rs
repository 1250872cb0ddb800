//! Records ladders once, and replays them through the walk and the verdict with no build, so
//! that a change to either can be scored in seconds. `examples/replay.rs` is the command.

mod recording;
mod score;

use std::fs;
use std::path::{Path, PathBuf};

pub use recording::Recording;
use recording::{Player, Tape};
pub use score::Score;

use crate::assess::{self, Assessment};
use crate::evidence::Measurement;
use crate::ladder::{self, Measurer};
use crate::manifest::{Ladder, MetricChoice, SettingFlags, Settings};
use crate::model::{Model, Role, Spelling};
use crate::process::Orphans;
use crate::report::{Kind, LadderReport, Verdict};
use crate::session::{Plan, Session};
use crate::support::error::{Error, Result};
use crate::support::progress::Progress;
use crate::workspace::selection::Declared;
use crate::workspace::{CargoFlags, Workspace};

/// A tape goes on for this many doublings past where its walks ended, while a rung is under this
/// many nominal nanoseconds. A later walk may then climb further than today's.
const EXTRA_DOUBLINGS: u32 = 2;
const MOST_EXTRA_NANOS: f64 = 3e8;

/// The right answer, from a ladder's tags: `pass`, `slower` or `failed`, and `law=MODEL`. Without
/// a verdict or a law among them, the declaration is the true law.
struct Truth {
    is_declared: bool,
    verdict: Option<Verdict>,
    law: Option<String>,
}

impl Truth {
    fn of(recording: &Recording) -> Self {
        let tags = &recording.tags;
        let words = [
            ("pass", Verdict::Consistent),
            ("slower", Verdict::Slower),
            ("failed", Verdict::Failed),
        ];
        let verdict =
            words.into_iter().find(|(word, _)| tags.iter().any(|tag| tag == word)).map(|(_, v)| v);
        let law = tags.iter().find_map(|tag| tag.strip_prefix("law=")).map(str::to_owned);
        let is_declared = verdict.is_none() && law.is_none();
        // A product of variables may show only where they all climb.
        let is_alone = recording.variables.iter().any(|(_, role)| matches!(role, Role::Rests(_)));
        Self {
            is_declared,
            verdict: verdict.filter(|&verdict| !is_alone || verdict == Verdict::Consistent),
            law: law
                .or(recording.complexity.clone().filter(|_| is_declared))
                .filter(|_| recording.variables.len() == 1),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Run {
    Default,
    /// With the declaration divided by `sqrt(n)`.
    Understated,
    Time,
}

impl Run {
    /// The runs that are scored. Only a law from `sqrt(n)` up can be understated.
    pub fn all(recording: &Recording) -> Vec<Self> {
        let model = recording.complexity.as_ref().and_then(|text| Model::parse(text).ok());
        match model.filter(|_| Truth::of(recording).is_declared) {
            Some(model) if model.ln_growth(1 << 20, 1 << 22) > 0.6 => {
                vec![Self::Default, Self::Understated, Self::Time]
            }
            Some(_) => vec![Self::Default, Self::Time],
            None => vec![Self::Default],
        }
    }
}

struct Played {
    report: LadderReport,
    missing: Vec<u64>,
    hits: u64,
}

/// Walks and judges a recording under default settings.
pub fn replay(recording: &mut Recording, run: Run) -> Result<LadderReport> {
    Ok(play(recording, run, None)?.report)
}

fn play<'a>(
    recording: &'a mut Recording,
    run: Run,
    live: Option<&'a mut dyn Measurer>,
) -> Result<Played> {
    let variables: Vec<_> =
        recording.variables.iter().map(|(name, role)| (&**name, *role)).collect();
    let parse = |text: String| {
        Model::parse_in(&text, &variables).map_err(|error| Error::new(error.message))
    };
    let understate =
        |text| if run == Run::Understated { format!("({text}) / sqrt(n)") } else { text };
    let complexity = recording.complexity.clone().map(understate).map(parse).transpose()?;
    let space = recording.space.clone().map(parse).transpose()?;
    let flags = SettingFlags {
        metric: (run == Run::Time).then_some(MetricChoice::Time),
        ..SettingFlags::default()
    };
    let settings = Settings::resolve(&flags, &[], Kind::Growing)?;
    let roles: Vec<_> = variables.iter().map(|(_, role)| *role).collect();
    let claim = &assess::claim(&settings, [complexity.as_ref(), space.as_ref()], &roles);

    let tape = if run == Run::Time { &mut recording.timed } else { &mut recording.counted };
    let mut player = Player { tape, live, missing: Vec::new(), hits: 0 };
    let walk = ladder::walk(&settings, claim, &mut player)?;
    let mut report = LadderReport { name: recording.name.clone(), ..LadderReport::default() };
    let (judgement, spelling) = (&assess::judge(&walk, walk.ending, claim), &Spelling::plain("n"));
    let assessment = Assessment { rungs: &walk.rungs, judgement, claim, spelling };
    assessment.fill(&mut report, true);
    assessment.fill_from(&walk, &mut report);

    let (missing, hits) = (player.missing.clone(), player.hits);
    let mut top = walk.rungs.iter().rfind(|m| m.is_ok() && m.size().is_power_of_two()).cloned();
    for _ in 0..if player.live.is_some() { EXTRA_DOUBLINGS } else { 0 } {
        let is_cheap = |m: &Measurement| {
            m.is_ok()
                && m.size() < settings.ceiling
                && m.first().nominal_nanos() + 10.0 * (m.setup_nanos + m.drop_nanos)
                    < MOST_EXTRA_NANOS
        };
        top = top.filter(is_cheap).map(|top| player.measure(2 * top.size())).transpose()?;
    }
    Ok(Played { report, missing, hits })
}

/// The recordings in a folder, in the order of their file names.
pub fn load(folder: &Path) -> Result<Vec<Recording>> {
    let entries = fs::read_dir(folder).map_err(|e| Error::file("read", folder, e))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    paths.iter().map(|path| read(path)).collect()
}

pub fn read(path: &Path) -> Result<Recording> {
    let text = fs::read(path).map_err(|e| Error::file("read", path, e))?;
    serde_json::from_slice(&text).map_err(|e| Error::file("read", path, e))
}

/// Measures the growing ladders of the package at `root`, and saves each in `folder`. A recording
/// of the same build is kept, and gains only the sizes that it lacks.
pub fn record(root: &Path, folder: &Path, progress: &Progress) -> Result<()> {
    let workspace = Workspace::discover(root, &CargoFlags::default())?;
    let declared = Declared::read(&workspace, &[], &SettingFlags::default())?;
    let growing = declared.ladders.iter().filter(|ladder| ladder.kind() == Kind::Growing);
    let with = |ladder: &Ladder, metric| Ladder {
        settings: Settings { metric, ..ladder.settings.clone() },
        ..ladder.clone()
    };
    let ladders: Vec<_> =
        growing.flat_map(|l| [with(l, MetricChoice::Auto), with(l, MetricChoice::Time)]).collect();
    let session = Session::open(&Plan::of(&workspace, progress, &declared, &ladders))?;
    let _orphans = Orphans::adopt();
    fs::create_dir_all(folder).map_err(|e| Error::file("create", folder, e))?;

    for (index, ladder) in ladders.iter().enumerate().step_by(2) {
        let instruments =
            session.instrument(index, false).zip(session.instrument(index + 1, false));
        let Some((mut counted, mut timed)) = instruments else { continue };
        let name = format!("{}-{}", ladder.package, ladder.name.replace(['/', ','], "-"));
        let path: PathBuf = folder.join(format!("{name}.json"));
        let sites = |tape: &Tape| Some(tape.0.get(&1)?.profile()?.sites.clone());
        let fresh = sites(&Tape([(1, counted.measure(1)?)].into()));
        let earlier =
            read(&path).ok().filter(|earlier| sites(&earlier.counted) == fresh).unwrap_or_default();
        // How a size is counted depends on those below it, so the cheap ones are gone through again.
        for rung in earlier.counted.0.values().filter(|m| m.size().is_power_of_two()) {
            if !rung.is_ok() || rung.first().nominal_nanos() + rung.setup_nanos > 4e6 {
                break;
            }
            counted.ahead(1).measure(rung.size())?;
        }
        let text = |model: &Option<Model>| model.as_ref().map(|model| model.text().to_owned());
        let mut recording = Recording {
            name,
            complexity: text(&ladder.complexity),
            space: text(&ladder.space),
            variables: ladder.variables().map(|(name, role)| (name.to_owned(), role)).collect(),
            tags: ladder.tags.clone(),
            ..earlier
        };
        for run in Run::all(&recording) {
            play(
                &mut recording,
                run,
                Some(if run == Run::Time { &mut timed } else { &mut counted }),
            )?;
        }
        let json = serde_json::to_vec(&recording).map_err(|e| Error::file("write", &path, e))?;
        fs::write(&path, json).map_err(|e| Error::file("write", &path, e))?;
    }
    Ok(())
}
