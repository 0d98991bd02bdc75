//! Folders of files for tests.

use std::fs;

use tempfile::TempDir;

/// A temporary folder that holds these files, whose names may have folders in them.
pub fn tree(files: &[(&str, &[u8])]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    root
}
