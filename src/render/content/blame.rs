//! The words around a blamed line.

use super::{ladder, rough_size};
use crate::report::{Blame, Frame, LadderReport, Verdict};
use crate::support::text;

/// Generated and minified sources have lines that no screen could hold.
const LONGEST_SOURCE_CHARS: usize = 88;

/// One blamed line, and how the call got there.
pub struct Snippet {
    /// Whether the line broke the declaration, or merely does the most work.
    pub guilty: bool,
    pub label: &'static str,
    /// The growth law, as a sentence.
    pub title: String,
    /// Missing if the blame has no frame and the ladder no declaration.
    pub line: Option<Line>,
    /// The share of the work, and the routine in which it is spent.
    pub share: String,
    pub takeover: Option<String>,
    pub callers: Vec<Line>,
}

pub struct Line {
    /// `src/lib.rs:12:9`.
    pub place: String,
    /// The same, as it opens from the current folder. A published crate's is long, so its callers have none.
    local_place: Option<String>,
    /// `in dedup`, with the package if that is not the ladder's. May be empty.
    pub owner: String,
    pub number: u32,
    /// Without its indentation.
    pub source: Option<String>,
}

/// Whether a ladder's blame explains a fault, and does not just say where the work is.
pub fn is_guilty(ladder: &LadderReport) -> bool {
    matches!(ladder.verdict, Some(Verdict::Slower | Verdict::Failed))
}

impl Snippet {
    pub fn new(ladder: &LadderReport, blame: &Blame) -> Self {
        let guilty = is_guilty(ladder);
        let variable = ladder::variable(ladder);
        let takeover = |size| format!("overtakes the rest near {variable} = {}", rough_size(size));
        let line = |frame| Line::new(ladder, frame, true);
        let caller = |frame: &Frame| Line::new(ladder, frame, frame.repository_file.is_some());
        let (label, subject) =
            if guilty { ("blame", "this line's") } else { ("dominant line", "its") };
        Self {
            guilty,
            label,
            title: match &blame.growth {
                Some(law) => format!("{subject} cost grows as {law}"),
                None => format!("{subject} cost leaps at the top of the ladder"),
            },
            line: blame.frames.first().or(ladder.declared_at.as_ref()).map(line),
            share: share(blame, "work"),
            takeover: blame.takes_over_at.map(takeover),
            callers: blame.frames.iter().skip(1).map(caller).collect(),
        }
    }

    /// A line that gained work since the baseline.
    pub fn gained(ladder: &LadderReport, blame: &Blame) -> Self {
        let title = "this line gained work".to_owned();
        let share = share(blame, "rise");
        Self { guilty: true, label: "blame", title, share, ..Self::new(ladder, blame) }
    }
}

fn share(blame: &Blame, whole: &str) -> String {
    if blame.share == 0.0 {
        return "somewhere in this call".to_owned();
    }
    let inside = blame.inside.as_ref().map(|routine| format!(", inside {routine}"));
    format!("{} of the {whole}{}", text::percent(blame.share), inside.unwrap_or_default())
}

impl Line {
    fn new(ladder: &LadderReport, frame: &Frame, is_local: bool) -> Self {
        let column = frame.column.map(|column| format!(":{column}")).unwrap_or_default();
        let foreign = !frame.package.is_empty() && frame.package != ladder.package;
        let owner = [
            (!frame.function.is_empty()).then(|| format!("in {}", frame.function)),
            foreign.then(|| format!("(package {})", frame.package)),
        ];
        let source = frame.source.as_deref().map(str::trim).filter(|source| !source.is_empty());
        Self {
            place: format!("{}:{}{column}", frame.file, frame.line),
            local_place: frame
                .path
                .as_ref()
                .filter(|_| is_local)
                .map(|path| format!("{path}:{}{column}", frame.line)),
            owner: owner.into_iter().flatten().collect::<Vec<_>>().join(" "),
            number: frame.line,
            source: source.map(|source| shortened(source).replace('\t', " ")),
        }
    }

    /// The place and its owner.
    pub fn whereabouts(&self) -> String {
        format!("{} {}", self.place, self.owner).trim_end().to_owned()
    }

    /// The same for a terminal. No report that is passed on holds this machine's folders.
    pub fn local_whereabouts(&self) -> String {
        let place = self.local_place.as_ref().unwrap_or(&self.place);
        format!("{place} {}", self.owner).trim_end().to_owned()
    }
}

fn shortened(source: &str) -> String {
    match source.char_indices().nth(LONGEST_SOURCE_CHARS) {
        Some((end, _)) => format!("{}…", &source[..end]),
        None => source.to_owned(),
    }
}
