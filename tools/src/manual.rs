//! `multiprogs man` and `multiprogs completions`, made from the same definitions as `--help`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Command;
use clap_complete::Shell;

/// Prints the man page, or writes it and one for each subcommand into a folder.
#[derive(clap::Args)]
pub struct ManArgs {
    /// The folder, such as share/man/man1
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

/// Prints the script with which a shell completes this command.
#[derive(clap::Args)]
pub struct CompletionsArgs {
    shell: Shell,
}

pub fn man(args: ManArgs, command: Command) -> Result<ExitCode> {
    let command = command.disable_help_subcommand(true);
    match args.folder {
        None => clap_mangen::Man::new(command).render(&mut io::stdout().lock())?,
        Some(folder) => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder))
            .with_context(|| folder.display().to_string())?,
    }
    Ok(ExitCode::SUCCESS)
}

pub fn completions(args: CompletionsArgs, mut command: Command) -> Result<ExitCode> {
    // The generators panic when a write fails, as it does on a closed pipe.
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(args.shell, &mut command, name, &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
