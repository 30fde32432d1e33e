use std::process::ExitCode;

use wordcount::cli;

fn main() -> ExitCode {
    cli::main(cli::reduce::run)
}
