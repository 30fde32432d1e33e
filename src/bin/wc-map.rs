use std::process::ExitCode;

use wordcount::cli;

fn main() -> ExitCode {
    cli::main(cli::map::run)
}
