//! One compilation of one project, in the form that requests use.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use multiprogs_compiler::index::Index;
use multiprogs_compiler::{Build, Severity, analyse};

use crate::addon::{self, Mod};
use crate::settings::Settings;
use crate::sources::{Overlay, Reads};
use crate::text::Text;

/// A place in [`Project::files`] and in the index's files alike.
pub type FileId = usize;

pub struct SourceFile {
    pub identity: PathBuf,
    pub text: Text,
}

impl SourceFile {
    pub fn is_built_in(&self) -> bool {
        self.identity.is_relative()
    }
}

/// A diagnostic. One about the whole project lies at the start of its first file.
pub struct Finding {
    pub file: FileId,
    pub range: Range<usize>,
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
}

pub struct Project {
    /// The `.src` file or the lone source.
    pub root: PathBuf,
    /// Its texts have been moved to `files`.
    pub index: Index,
    pub files: Vec<SourceFile>,
    pub findings: Vec<Finding>,
    /// The checksum of the system definitions, if the project builds.
    pub crc: Option<u32>,
    /// For an addon: the mod that it is for.
    pub target: Option<Arc<Mod>>,
}

impl Project {
    /// Compiles a project, and if it is an addon, tries it on its mod.
    pub fn build(
        root: &Path,
        texts: &HashMap<PathBuf, Arc<Text>>,
        settings: &Settings,
        earlier: Option<&Project>,
    ) -> (Project, Reads) {
        let (mut project, build, mut reads) = Project::compile(root, texts, settings);
        if addon::is_addon(&project.index) {
            let known = earlier.and_then(|earlier| earlier.target.as_ref());
            addon::try_on_mod(&mut project, &build, settings, known, &mut reads);
        }
        (project, reads)
    }

    pub fn compile(
        root: &Path,
        texts: &HashMap<PathBuf, Arc<Text>>,
        settings: &Settings,
    ) -> (Project, Build, Reads) {
        let overlay = Overlay::new(texts);
        let (build, mut index) = analyse(root, &overlay, &settings.options);
        let seen = overlay.into_seen();
        let identities: HashMap<_, _> =
            seen.spellings.iter().map(|(id, path)| (path, id)).collect();
        let files = index.files.iter_mut().map(|file| SourceFile {
            identity: identities.get(&file.path).copied().unwrap_or(&file.path).clone(),
            text: Text::new(std::mem::take(&mut file.text)),
        });
        let files: Vec<_> = files.collect();
        let numbers: HashMap<_, _> = index.files.iter().map(|file| &file.path).zip(0..).collect();
        let findings = build.diagnostics.iter().map(|diagnostic| {
            let file =
                numbers.get(&diagnostic.file).filter(|&&id: &&FileId| !files[id].is_built_in());
            let (file, range, summary) = match (file, &diagnostic.location) {
                (Some(&file), Some(place)) => {
                    (file, place.bytes.clone(), diagnostic.message.clone())
                }
                (None, Some(_)) => (0, 0..0, diagnostic.to_string()),
                (_, None) => (0, 0..0, diagnostic.message.clone()),
            };
            let (severity, code) = (diagnostic.severity, diagnostic.code.id());
            Finding {
                file,
                range,
                severity,
                code,
                message: format!("{summary}\n{}", diagnostic.help),
            }
        });
        let (findings, crc) = (findings.collect(), build.progs.as_ref().map(|progs| progs.crc));
        let project = Project { root: root.to_owned(), index, files, findings, crc, target: None };
        (project, build, seen.reads)
    }

    pub fn file(&self, identity: &Path) -> Option<FileId> {
        self.files.iter().position(|file| file.identity == identity)
    }
}
