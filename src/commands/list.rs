//! `list`.

use std::path::Path;

use owo_colors::OwoColorize;
use unicode_width::UnicodeWidthStr;

use crate::commands::cli::{List, ListFormat};
use crate::manifest::{Ladder, SettingFlags};
use crate::render::{self, Format, Options};
use crate::report::{Kind, Outcome, Report};
use crate::support::error::Result;
use crate::support::progress::Progress;
use crate::support::{inert, text};
use crate::workspace::Workspace;
use crate::workspace::selection::Declared;
use crate::{assess, output};

pub fn execute(arguments: &List, progress: &Progress) -> Result<Outcome> {
    let workspace = Workspace::discover(Path::new("."), &arguments.cargo)?;
    let declared =
        Declared::read(&workspace, &arguments.selection.names, &SettingFlags::default())?;
    let mut selected = declared.select_all(&arguments.selection)?;
    selected.retain(|ladder| arguments.shard.is_none_or(|shard| shard.holds(ladder)));
    match arguments.format {
        ListFormat::Human => {
            output::print_styled(progress, &table(&selected, declared.packages.len() > 1))?
        }
        ListFormat::Json => {
            let report = Report::new(selected.iter().map(assess::declared).collect());
            output::print(&render::render(&report, Format::Json, Options::default()))?;
        }
    }
    Ok(Outcome::Passed)
}

fn table(ladders: &[Ladder], with_packages: bool) -> String {
    let row = |ladder: &Ladder| {
        let name = if with_packages {
            format!("{}::{}", ladder.package, ladder.name)
        } else {
            ladder.name.clone()
        };
        let unjudged = if ladder.kind() == Kind::Fixed { "(fixed)" } else { "(no model)" };
        let model = ladder.complexity.as_ref().map_or(unjudged, |model| model.text());
        let space = ladder
            .space
            .as_ref()
            .map(|space| format!(", space {}", space.text()))
            .unwrap_or_default();
        let tags = if ladder.tags.is_empty() {
            String::new()
        } else {
            format!("[{}]", ladder.tags.join(", "))
        };
        let hunt = ladder.hunt.map(|kind| format!(", hunt {}", kind.word())).unwrap_or_default();
        [name, format!("{model}{space}{hunt}"), tags].map(|cell| text::printable(&cell))
    };
    let rows: Vec<_> = ladders.iter().map(row).collect();
    let [names, models] =
        [0, 1].map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let gap = |cell: &str, width: usize| " ".repeat(width + 2 - cell.width());
    let line = |[name, model, tags]: &[String; 3]| {
        let rest = format!("{model}{}{tags}", gap(model, models));
        format!("{}{}{}\n", name.bold(), gap(name, names), rest.trim_end())
    };
    inert::styled_lines(&rows.iter().map(line).collect::<String>())
}
