//! File names as the game uses them.

use bstr::ByteSlice;

/// A relative path with forward slashes, none of whose parts is empty, `.` or `..`.
pub(crate) struct Name(String);

impl Name {
    /// Accepts either slash. Refuses whatever could leave the folder on any system.
    pub fn new(raw: &[u8]) -> Option<Self> {
        let text = raw.to_str_lossy().replace('\\', "/");
        let parts: Vec<_> = text.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let escapes = text.starts_with('/') || text.contains([':', '\0']) || parts.contains(&"..");
        (!escapes && !parts.is_empty()).then(|| Self(parts.join("/")))
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split('/')
    }

    /// Equal for names that differ only in letter case.
    pub fn key(&self) -> String {
        self.0.to_ascii_lowercase()
    }
}
