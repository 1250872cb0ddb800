//! Scores cargo ladder alone on the `everyday` package, whose declarations are not all true.
//!
//! A declaration's tags hold the right answer: `pass` or `slower`, and `law=MODEL`. A line that
//! may be blamed ends in `// guilty: NAME`.

use std::fs;

use anyhow::{Context, Result};
use cargo_ladder::report::{LadderReport, Verdict};
use serde::{Deserialize, Serialize};

use crate::law::Law;
use crate::package::{Package, repository};
use crate::tool::Tool;

#[derive(Deserialize)]
struct Declaration {
    name: String,
    tags: Vec<String>,
}

#[derive(Serialize)]
pub struct Row {
    pub workload: String,
    pub held_out: bool,
    pub is_guilty: bool,
    pub verdict: Option<Verdict>,
    pub law: Option<String>,
    pub reason: Option<String>,
    /// Null for several variables, which the scoreboard's laws cannot express.
    pub named: Option<bool>,
    /// Whether the first blame is on a guilty line; null for an innocent workload.
    pub blamed: Option<bool>,
    pub seconds: f64,
}

impl Row {
    pub fn is_right(&self) -> bool {
        match self.verdict {
            Some(Verdict::Slower) => self.is_guilty,
            Some(Verdict::Consistent | Verdict::Faster) => !self.is_guilty,
            _ => false,
        }
    }
}

pub fn score(tool: &Tool, selects: impl Fn(&str, &[&str]) -> bool) -> Result<Vec<Row>> {
    let package = Package::at(repository("scoreboard/everyday")).copy("everyday")?;
    let manifest: toml::Table = fs::read_to_string(package.folder.join("Cargo.toml"))?.parse()?;
    let declarations: Vec<Declaration> =
        manifest["package"]["metadata"]["ladder"].clone().try_into()?;
    tool.time(&package, &["verify"])?;
    let mut rows = Vec::new();
    for Declaration { name, tags } in declarations {
        let tags: Vec<_> = tags.iter().map(String::as_str).collect();
        if !selects(&name, &tags) {
            continue;
        }
        eprintln!("[everyday] {name}");
        let (ladders, seconds) = tool.ladders(&package, &name)?;
        let ladder =
            ladders.iter().max_by_key(|ladder| severity(ladder)).context("no ladder ran")?;
        let law = tags.iter().find_map(|tag| Law::parse(tag.strip_prefix("law=")?));
        let line = ladder.blame.first().and_then(|blame| blame.frames.first()?.source.as_deref());
        let is_guilty = tags.contains(&"slower");
        rows.push(Row {
            held_out: tags.contains(&"held-out"),
            is_guilty,
            verdict: ladder.verdict,
            law: ladder.law.clone(),
            reason: ladder.reason.clone(),
            named: law
                .filter(|_| ladders.len() == 1)
                .map(|law| ladder.law.as_ref().is_some_and(|text| law.is(text))),
            blamed: is_guilty
                .then(|| line.is_some_and(|line| line.ends_with(&format!("// guilty: {name}")))),
            seconds,
            workload: name,
        });
    }
    Ok(rows)
}

/// A declaration with several ladders has the verdict of its worst.
fn severity(ladder: &LadderReport) -> u8 {
    match ladder.verdict {
        Some(Verdict::Consistent | Verdict::Faster) => 0,
        Some(Verdict::Slower) => 2,
        _ => 1,
    }
}
