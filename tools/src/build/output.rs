//! Where a build's files go, and writing them so that no reader ever sees half of one.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use multiprogs_compiler::Disk;
use multiprogs_dat::Progs;
use multiprogs_game::{Staged, is_device};

use crate::output::{Kind, write_whole};

/// What the source asks for, in the folder as the disk spells it; or else the project's own name.
pub fn default_path(project: &Path, requested: Option<&Path>, disk: &Disk) -> PathBuf {
    match requested.and_then(|path| path.parent().zip(path.file_name())) {
        Some((folder, name)) => disk.locate(folder).join(name),
        None => project.with_extension("dat"),
    }
}

/// Writes the progs and its `.lno`. Neither is replaced until both are ready.
pub fn write(progs: &Progs, path: &Path, sources: &[PathBuf]) -> Result<()> {
    let (dat, lines_path) = (progs.to_bytes(&path.to_string_lossy())?, path.with_extension("lno"));
    let context = || format!("cannot write {}", path.display());
    if is_device(path) {
        return write_whole(path, &dat);
    }
    ensure!(
        !is_source(path, sources),
        "will not write the progs over {}, which is QuakeC source; the first word of a progs.src names the output",
        path.display()
    );
    ensure!(
        path != lines_path,
        "{} is the name for the line numbers; end the output in .dat",
        path.display()
    );
    Kind::Progs.check(path)?;
    Kind::Lines.check(&lines_path)?;
    let lines = Staged::new(&lines_path, &progs.lines_to_bytes()).with_context(context)?;
    let progs = Staged::new(path, &dat).with_context(context)?;
    lines.commit().with_context(|| format!("cannot write {}", lines_path.display()))?;
    progs.commit().with_context(context)?;
    Ok(())
}

fn is_source(path: &Path, sources: &[PathBuf]) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_same_file = |real: PathBuf| {
        sources.iter().any(|source| fs::canonicalize(source).is_ok_and(|source| source == real))
    };
    ["qc", "qh", "src"].iter().any(|source| extension.eq_ignore_ascii_case(source))
        || fs::canonicalize(path).is_ok_and(is_same_file)
}
