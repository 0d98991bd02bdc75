//! Writes files so that no reader ever sees half of one.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use multiprogs_game::without_bom;
use tempfile::NamedTempFile;

/// Replaces a file in one step. A device such as /dev/null is written to instead.
pub fn write_whole(path: &Path, contents: &[u8]) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, contents);
    }
    let (file, path) = stage(path, contents)?;
    Ok(file.persist(path).map(drop)?)
}

/// Refuses a path at which there is a file of another kind than those that begin with `start`.
pub fn check_replaceable(path: &Path, start: &str) -> anyhow::Result<()> {
    let mut found = Vec::new();
    if path.is_file() {
        let file = File::open(path).with_context(|| path.display().to_string())?;
        file.take(("\u{feff}".len() + start.len()) as u64).read_to_end(&mut found)?;
    }
    ensure!(
        found.is_empty() || without_bom(&found).starts_with(start.as_bytes()),
        "{} is another kind of file; remove it first if it is to be replaced",
        path.display()
    );
    Ok(())
}

/// Writes a temporary file beside the one that it will replace, following symbolic links.
pub fn stage(path: &Path, contents: &[u8]) -> io::Result<(NamedTempFile, PathBuf)> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut file =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    file.write_all(contents)?;
    Ok((file, path))
}
