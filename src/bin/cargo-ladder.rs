use std::process::ExitCode;

use cargo_ladder::cli::Cli;

fn main() -> ExitCode {
    cargo_ladder::wrap_rustc().unwrap_or_else(|| ExitCode::from(cargo_ladder::execute(Cli::read())))
}
