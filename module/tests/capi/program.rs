//! Builds a C program against the library, in a folder with the progs that it runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use multiprogs_compiler::{Disk, Memory, Options, compile};
use tempfile::TempDir;

pub struct Program {
    pub folder: TempDir,
    pub executable: PathBuf,
}

impl Program {
    /// Builds `source`, a path in this crate, and each QuakeC file beside it.
    pub fn build(source: &str, library: impl FnOnce(&Path) -> Result<PathBuf>) -> Result<Program> {
        let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), TempDir::new()?);
        let (source, executable) = (root.join(source), folder.path().join("program"));
        for entry in fs::read_dir(source.with_file_name(""))? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "qc") {
                build_progs(&path, folder.path())?;
            }
        }
        let mut cc = Command::new("cc");
        cc.args(["-std=c11", "-pedantic", "-O2", "-g", "-Wall", "-Wextra", "-Werror"]);
        cc.args(["-Wno-unused-parameter", "-I"]).arg(root.join("include"));
        output(cc.arg(source).arg(library(folder.path())?).arg("-o").arg(&executable))?;
        Ok(Program { folder, executable })
    }
}

fn build_progs(source: &Path, folder: &Path) -> Result<()> {
    let options = Options { headers: Memory(multiprogs_progs::HEADERS), ..Options::default() };
    let progs = compile(source, &Disk::default(), &options).into_progs()?;
    let stem = folder.join(source.file_name().unwrap_or_default());
    fs::write(stem.with_extension("dat"), progs.to_bytes("progs")?)?;
    Ok(fs::write(stem.with_extension("lno"), progs.lines_to_bytes())?)
}

/// What a command prints, if it succeeds.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
