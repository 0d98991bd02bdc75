//! A folder in which to build QuakeC and run the command.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A file or folder of the repository.
pub fn repository(path: &str) -> PathBuf {
    // Under Wine the crate's path has no drive.
    std::path::absolute(env!("CARGO_MANIFEST_DIR")).unwrap().with_file_name(path)
}

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Outcome {
    /// What it printed, if it succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}{}", self.out, self.err);
        self.out
    }

    #[track_caller]
    pub fn fails_with(self, complaint: &str) -> Self {
        assert!(self.status == 1 && self.err.contains(complaint), "{self:#?}");
        self
    }

    /// Checks that these lines are among those it printed, in this order.
    #[track_caller]
    pub fn says(&self, expected: &[&str]) {
        let mut lines = self.out.lines().map(str::trim);
        for wanted in expected {
            assert!(
                lines.any(|line| line == *wanted),
                "no `{wanted}` in:\n{}{}",
                self.out,
                self.err
            );
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    /// The lines that start with `> `, without that.
    pub fn marked(&self) -> Vec<&str> {
        self.out.lines().filter_map(|line| line.trim_start().strip_prefix("> ")).collect()
    }
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Folder(TempDir::new().unwrap())
    }

    /// A folder that holds our own mod as `progs.dat` and `qwprogs.dat`.
    pub fn with_mod() -> Self {
        let folder = Folder::new();
        for name in ["progs.dat", "qwprogs.dat"] {
            folder.write(name, multiprogs_progs::find(name).unwrap().dat);
        }
        folder
    }

    /// A folder with `mod.dat`, its addon `double.dat`, and their sources.
    pub fn with_fixtures() -> Self {
        let folder = Folder::new();
        for source in ["mod.qc", "double.qc"] {
            folder
                .write(source, fs::read(repository("tools/tests/fixtures").join(source)).unwrap());
            folder.run(&format!("build {source}")).ok();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Builds `NAME.dat` from source that follows the addon header.
    #[track_caller]
    pub fn build(&self, name: &str, source: &str) {
        self.write(&format!("{name}.qc"), format!("#include \"multiprogs.qh\"\n{source}"));
        self.run(&format!("build {name}.qc")).ok();
    }

    /// Runs the command. Its words are split as at a console.
    pub fn run(&self, line: &str) -> Outcome {
        self.feed(line, "")
    }

    /// Runs the command with this on its stdin.
    pub fn feed(&self, line: &str, input: &str) -> Outcome {
        let (stdin, mut writer) = io::pipe().unwrap();
        writer.write_all(input.as_bytes()).unwrap();
        drop(writer);
        let words = multiprogs_game::tokenize(line.as_bytes());
        let output = Command::new(env!("CARGO_BIN_EXE_multiprogs"))
            .args(words.into_iter().map(|word| str::from_utf8(word).unwrap()))
            .current_dir(self.0.path())
            .stdin(stdin)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let status = output.status.code().unwrap();
        Outcome { status, out: text(&output.stdout), err: text(&output.stderr) }
    }
}
