//! Where a report goes: stdout or a file, and GitHub's channels when running there.

pub mod destination;

use std::env;
use std::fs::OpenOptions;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use crate::output::destination::Destination;
use crate::render::{self, Format, Options, github, human};
use crate::report::{Change, LadderReport, Outcome, Report};
use crate::support::error::{Error, Result};
use crate::support::paths;
use crate::support::progress::Progress;

#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// The report's format [default: human, or what the extension of --output suggests]
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
    /// Write the report to this file instead of stdout
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Draw log-log curves in the human report
    #[arg(long)]
    pub plot: bool,
    /// Exit with 3 if any ladder is inconclusive
    #[arg(long)]
    pub strict: bool,
}

pub struct Output<'a> {
    format: Format,
    file: Option<(&'a Path, Destination)>,
    options: Options,
    progress: &'a Progress,
    /// Whether ladders have been printed as they ended.
    has_streamed: bool,
    spacing: human::Spacing,
}

impl<'a> Output<'a> {
    /// Fails now, before any measuring, if the report could not be written.
    pub fn open(flags: &'a OutputFlags, progress: &'a Progress) -> Result<Self> {
        let path = flags.output.as_deref().filter(|path| *path != Path::new("-"));
        let extension = path
            .and_then(Path::extension)
            .map(|extension| extension.to_string_lossy().to_lowercase());
        let format = flags.format.unwrap_or(match extension.as_deref() {
            Some("json") => Format::Json,
            Some("md") => Format::Markdown,
            Some("xml") => Format::Junit,
            Some("html" | "htm") => Format::Html,
            _ => Format::Human,
        });
        if flags.plot && !matches!(format, Format::Human | Format::Html) {
            progress.say("--plot has no effect on this format");
        }
        let file = path.map(|path| Ok((path, Destination::open(path)?))).transpose()?;
        let verbose = progress.is_verbose();
        let options = Options { plot: flags.plot, strict: flags.strict, verbose, auto_fit: false };
        Ok(Self {
            format,
            file,
            options,
            progress,
            has_streamed: false,
            spacing: human::Spacing::default(),
        })
    }

    pub fn with_auto_fit(mut self, auto_fit: bool) -> Self {
        self.options.auto_fit = auto_fit;
        self
    }

    /// Fails if the report would replace `input`, a file that the command needs.
    pub fn spare(&self, input: &Path) -> Result<()> {
        match &self.file {
            Some((path, _)) if paths::is_same_file(path, input) => {
                Err(Error::new(format!("--output would overwrite `{}`", input.display()))
                    .help("give the report a file of its own"))
            }
            _ => Ok(()),
        }
    }

    fn is_human_on_stdout(&self) -> bool {
        self.format == Format::Human && self.file.is_none()
    }

    /// Prints a ladder that has just ended, if the format allows.
    pub fn ladder(&mut self, ladder: &LadderReport, brief: bool) -> Result<()> {
        self.held_ladder(ladder, None, brief)
    }

    /// The same for one that was held to a baseline or a revision.
    pub fn held_ladder(
        &mut self,
        ladder: &LadderReport,
        change: Option<&Change>,
        brief: bool,
    ) -> Result<()> {
        if !self.is_human_on_stdout() {
            return Ok(());
        }
        self.has_streamed = true;
        // A build error is on stderr already, once for all the ladders that it stops.
        let piece = match ladder.error {
            Some(_) => human::one_line(ladder),
            None => human::ladder(ladder, brief, self.options),
        };
        print_styled(self.progress, self.spacing.next(&human::with_change(piece, change)))
    }

    pub fn outcome(&self, report: &Report) -> Outcome {
        report.outcome(self.options.strict)
    }

    pub fn finish(mut self, report: &Report) -> Result<Outcome> {
        self.progress.finish();
        let text = match self.has_streamed {
            true => self.spacing.next(&human::closing(report, self.options)).to_owned(),
            false => render::render(report, self.format, self.options),
        };
        let outcome = self.outcome(report);
        match &self.file {
            Some((path, file)) => {
                file.write(&anstream::adapter::strip_str(&text).to_string())?;
                if outcome != Outcome::Passed {
                    self.progress.say(&format!("not everything passed; see `{}`", path.display()));
                }
            }
            None if self.format == Format::Human => print_styled(self.progress, &text)?,
            None => print(&text)?,
        }
        if env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            self.tell_github(report)?;
        }
        Ok(outcome)
    }

    fn tell_github(&self, report: &Report) -> Result<()> {
        let annotations = github::annotations(report, self.options);
        // The runner reads both streams, and a document on stdout must stay whole.
        match self.file.is_some() || self.format == Format::Human {
            true => print(&annotations)?,
            false => _ = io::stderr().write_all(annotations.as_bytes()),
        }
        let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
            return Ok(());
        };
        let summary = OpenOptions::new().create(true).append(true).open(&path);
        summary
            .and_then(|mut file| {
                file.write_all(github::step_summary(report, self.options).as_bytes())
            })
            .map_err(|e| Error::file("write the step summary", Path::new(&path), e))
    }
}

pub fn print(text: &str) -> Result<()> {
    send(&mut io::stdout(), text)
}

/// Prints text with ANSI styles, which are dropped where they are not wanted.
pub fn print_styled(progress: &Progress, text: &str) -> Result<()> {
    progress.aside(|| match anstream::stdout().current_choice() {
        // Stripping it whole is much quicker than letting the stream do it, style by style.
        anstream::ColorChoice::Never => print(&anstream::adapter::strip_str(text).to_string()),
        _ => send(&mut anstream::stdout(), text),
    })
}

fn send(stream: &mut dyn Write, text: &str) -> Result<()> {
    stream.write_all(text.as_bytes()).and_then(|()| stream.flush()).map_err(|cause| {
        match cause.kind() {
            ErrorKind::BrokenPipe => Error::closed_pipe(),
            _ => Error::new(format!("cannot write to stdout: {cause}")),
        }
    })
}
