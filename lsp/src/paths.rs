//! From URIs to files and back.
//!
//! A file has many spellings, by letter case, drive letter, `..` and links. Its *identity* is the
//! one that the system gives it. A header that is built into the compiler has a relative one.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use lsp_types::Uri;
use multiprogs_compiler::Memory;
use tempfile::TempDir;

/// The file need not exist yet.
pub fn identity(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((folder, name)) => identity(folder).join(name),
        None => path.to_owned(),
    })
}

/// How to show a file to the editor: through the links that the user goes through, but without
/// `..`, and with its name in the letter case of the disk.
pub fn spelling(path: &Path, real: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.with_file_name(real.file_name().unwrap_or_default()).components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    if plain == real || identity(&plain) == real { plain } else { real.to_owned() }
}

pub fn file_path(uri: &Uri) -> Option<PathBuf> {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file")
}

/// Copies of the built-in headers for the editor to open. They are written when first needed.
#[derive(Default)]
pub struct HeaderCopies(OnceLock<Option<TempDir>>);

impl HeaderCopies {
    pub fn path(&self, header: &Path, headers: Memory) -> Option<PathBuf> {
        let folder = self.0.get_or_init(|| write_read_only(headers).ok());
        Some(folder.as_ref()?.path().join(header))
    }

    /// The identity of any file, which for one of the copies is that of its header.
    pub fn identity(&self, path: &Path) -> PathBuf {
        let real = identity(path);
        let folder = self.0.get().and_then(Option::as_ref).map(|folder| identity(folder.path()));
        folder.and_then(|folder| real.strip_prefix(folder).ok()).unwrap_or(&real).to_owned()
    }
}

fn write_read_only(headers: Memory) -> std::io::Result<TempDir> {
    let folder = TempDir::with_prefix("multiprogs-headers-")?;
    for (name, text) in headers.0 {
        let path = folder.path().join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(&path, text)?;
        let mut permissions = fs::metadata(&path)?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions)?;
    }
    Ok(folder)
}
