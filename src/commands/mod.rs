//! The subcommands. Each puts the stages together in its own way.

mod attempt;
mod bisect;
pub mod cli;
mod fit;
mod gate;
mod hunt;
mod list;
mod profile;
mod run;
mod verify;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::commands::cli::{Cli, Command, Merge};
use crate::output::{self, Output};
use crate::process;
use crate::report::Outcome;
use crate::report::saved;
use crate::support::error::Result;
use crate::support::progress::{Progress, Verbosity};

/// Shells report a process that a signal ended as this plus the signal's number.
const SIGNALLED: u8 = 128;
const SIGPIPE: u8 = 13;

/// Runs the command, and returns the exit code.
pub fn execute(cli: Cli) -> u8 {
    match cli.color {
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        clap::ColorChoice::Auto => {}
    }
    let progress = Progress::new(match (cli.quiet, cli.verbose) {
        (true, _) => Verbosity::Quiet,
        (false, 0) => Verbosity::Normal,
        (false, _) => Verbosity::Verbose,
    });
    let result = dispatch(&cli.command, &progress);
    progress.finish();
    let code = match result {
        Ok(outcome) => outcome.exit_code(),
        Err(error) if error.is_closed_pipe() => SIGNALLED + SIGPIPE,
        Err(error) => {
            progress.error(&error);
            Outcome::Error.exit_code()
        }
    };
    process::signal().map_or(code, |signal| SIGNALLED + signal)
}

fn dispatch(command: &Command, progress: &Progress) -> Result<Outcome> {
    match command {
        Command::Run(arguments) => run::execute(arguments, progress, false),
        Command::Compare(arguments) => run::execute(arguments, progress, true),
        Command::Try(arguments) => attempt::execute(arguments, progress),
        Command::Hunt(arguments) => hunt::execute(arguments, progress),
        Command::Bisect(arguments) => bisect::execute(arguments, progress),
        Command::List(arguments) => list::execute(arguments, progress),
        Command::Verify(arguments) => verify::execute(arguments, progress),
        Command::Profile(arguments) => profile::execute(arguments, progress),
        Command::Fit(arguments) => fit::execute(arguments, progress),
        Command::Report(arguments) => merge(arguments, progress),
        Command::Schema => output::print(&saved::schema()).map(|()| Outcome::Passed),
        Command::Completions { shell } => {
            output::print(&completions(*shell)).map(|()| Outcome::Passed)
        }
    }
}

fn completions(shell: Shell) -> String {
    // clap's bash script takes a hyphen in the program's name for the start of a subcommand, and
    // then completes nothing. So it is written for another name, and registered for the real one.
    let name = if shell == Shell::Bash { "cargo_ladder" } else { "cargo-ladder" };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), name, &mut script);
    String::from_utf8_lossy(&script).replace(" cargo_ladder\n", " cargo-ladder\n")
}

fn merge(arguments: &Merge, progress: &Progress) -> Result<Outcome> {
    let output = Output::open(&arguments.output, progress)?;
    arguments.files.iter().try_for_each(|file| output.spare(file))?;
    let reports = arguments.files.iter().map(|file| Ok((file.clone(), saved::load(file)?)));
    output.finish(&saved::merge(reports.collect::<Result<_>>()?)?)
}
