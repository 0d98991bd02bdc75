//! `multiprogs lsp`: gives the language server the command's own flags, mod files and `check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::{fs, io};

use anyhow::{Result, anyhow};
use multiprogs_compiler::{Options, Severity};
use multiprogs_dat::Progs;
use multiprogs_lsp::{Choices, Host, connect, serve};
use multiprogs_vm::Config;

use crate::build::options_from;
use crate::check::Survey;
use crate::files::open_mod;

const ADDON: &str = "addon.dat";

/// Serves an editor as QuakeC's language server, on stdin and stdout.
///
/// The editor's settings `mod` and `flags` come before these options.
#[derive(clap::Args)]
pub struct Args {
    /// The mod that addons are for [default: a progs.dat or qwprogs.dat near the addon]
    #[arg(long = "mod", value_name = "PROGS")]
    mod_path: Option<PathBuf>,
    /// The flags of `build`, as one argument
    #[arg(long, allow_hyphen_values = true)]
    flags: Option<String>,
    /// Some editors pass this; there is no other way to connect
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mod_path = args.mod_path.map(std::path::absolute).transpose()?;
    let (connection, writer) = connect(io::stdin(), io::stdout());
    let served = serve(connection, Arc::new(Tools), Choices { mod_path, flags: args.flags });
    writer.join().map_err(|_| anyhow!("cannot write to the editor"))??;
    served.map(|()| ExitCode::SUCCESS)
}

struct Tools;

impl Host for Tools {
    fn options(&self, flags: &str) -> Result<Options<'static>> {
        options_from(flags)
    }

    fn read_mod(&self, path: &Path) -> Result<Progs> {
        let file = open_mod(path)?.file;
        Ok(Progs::read(&file.origin, &file.bytes)?)
    }

    fn check(&self, mod_path: &Path, addon: &Progs) -> Result<Vec<(Severity, String)>> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join(ADDON);
        fs::write(&path, addon.to_bytes(ADDON)?)?;
        fs::write(path.with_extension("lno"), addon.lines_to_bytes())?;
        let survey = Survey::take(mod_path, &[path], Config::default())?;
        // The mod may load other addons, whose faults are not this one's.
        let own = survey.addons.into_iter().filter(|findings| findings.file.ends_with(ADDON));
        let mut complaints = Vec::new();
        for findings in own {
            let lacks = findings.missing_builtins.iter();
            let lacks = lacks.map(|it| format!("{}: there is no builtin #{}", it.name, it.number));
            let warnings = findings.clashes.into_iter().chain(findings.warnings).chain(lacks);
            complaints.extend(warnings.map(|text| (Severity::Warning, text)));
            complaints.extend(findings.errors.into_iter().map(|text| (Severity::Error, text)));
        }
        let of_mod = survey.main.errors.iter().map(|text| format!("{}: {text}", survey.main.file));
        complaints.extend(of_mod.map(|text| (Severity::Error, text)));
        Ok(complaints)
    }
}
