//! Finding, opening and closing files: the project, its list, and `#include`.

use std::io;
use std::path::{Path, PathBuf};

use super::{Mode, OpenFile, Preprocessor};
use crate::files::{path_from_source, without_dots};
use crate::lexer::{Lexer, Reach};
use crate::source::{Sources, Span};
use crate::{Code, Files};

const MAX_INCLUDE_DEPTH: usize = 64;
const MAX_FILES_OPENED: usize = 50_000;

/// Mods test `FTEQCC` to learn whether they may go beyond id's grammar. The date and time are
/// unknown, so that every build gives the same bytes.
const PREDEFINED: &str = r#"
#define FTEQCC 1
#define __FTEQCC__ 1
#define MULTIPROGS 1
#define __QCCVER__ "multiprogs"
#define __GITURL__ ""
#define __GITHASH__ ""
#define __GITDESC__ ""
#define __GITDATE__ ""
#define __GITDATETIME__ ""
#define __func__ __FUNC__
#define __DATE__ "??? ?? ????"
#define __TIME__ "??:??:??"
#define __break break
#define __continue continue
"#;

/// Whether a project may be a list of files, and not only QuakeC.
fn is_list(project: &Path) -> bool {
    project.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("src"))
}

/// The preqcc preprocessor reads `preprogs.src`.
pub fn is_for_preqcc(project: &Path) -> bool {
    project
        .file_name()
        .is_some_and(|name| name.to_ascii_lowercase().as_encoded_bytes().starts_with(b"preprogs"))
}

impl Preprocessor<'_> {
    pub(super) fn open_project(&mut self, project: &Path) {
        match self.files.read(project) {
            Ok((path, text)) => self.open_file(path, text, false, None),
            Err(error) => self.give_up(Code::File, None, format!("cannot read it: {error}")),
        }
        if let Some(file) = self.open.last_mut()
            && is_list(project)
        {
            let has_directive = file.lexer.skip_space(Reach::File) == Some(b'#');
            file.mode = if has_directive { Mode::Undecided } else { Mode::ListHeading };
        }
    }

    /// Opens the caller's macros as a file of `#define`s, to be read before the project.
    pub(super) fn open_predefined(&mut self) {
        let mut text = String::from(PREDEFINED);
        for define in &self.options.defines {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            text += &format!("#undef {name}\n#define {name} {value}\n");
        }
        self.push_file("<command line>".into(), text.into_bytes(), false);
    }

    pub(super) fn list_entry(&mut self) {
        if self.file().mode == Mode::Undecided {
            let word = self.file().lexer.clone().word(Reach::File).unwrap_or_default();
            self.file().mode = match self.text(word).to_ascii_lowercase().rsplit_once('.') {
                Some((_, "dat")) => Mode::ListHeading,
                Some((_, "qc" | "qh")) => Mode::List,
                _ => Mode::Code,
            };
            return;
        }
        let Some(word) = self.file().lexer.word(Reach::File) else { return };
        if self.file().mode == Mode::ListHeading {
            self.file().mode = Mode::List;
            self.pragmas.output = Some(path_from_source(self.session.sources.text(word)));
        } else if let Some(entries) = self.expand_word(word) {
            self.push_file(super::macros::EXPANSION.into(), entries, false);
            self.file().mode = Mode::Expansion;
        } else {
            self.include(word);
        }
    }

    /// Starts reading the file that the text at `name` names.
    pub(super) fn include(&mut self, name: Span) {
        let path = path_from_source(self.session.sources.text(name));
        if self.open.len() >= MAX_INCLUDE_DEPTH {
            let message = format!(
                "`{}` is included {MAX_INCLUDE_DEPTH} levels deep, so it probably includes itself",
                path.display()
            );
            return self.give_up(Code::IncludeCycle, name, message);
        }
        match self.search(&path) {
            Ok((path, ..)) if self.read_once.contains(&without_dots(&path)) => {}
            Ok((path, text, is_header)) => self.open_file(path, text, is_header, Some(name)),
            Err(error) => {
                let message = format!("cannot read `{}`: {error}", path.display());
                self.session.report.add(Code::File, name, message);
                self.session.report.fall_silent();
            }
        }
    }

    pub(super) fn include_only_once(&mut self) {
        let id = self.file().id;
        self.read_once.insert(without_dots(&self.session.sources.file(id).path));
    }

    /// Looks beside the current file, beside the project, in the `-I` folders, then in the headers.
    fn search(&self, path: &Path) -> io::Result<(PathBuf, Vec<u8>, bool)> {
        let current = self
            .open
            .iter()
            .rfind(|file| file.mode != Mode::Expansion)
            .expect("includes come from an open file");
        let beside =
            self.session.sources.file(current.id).path.parent().unwrap_or(self.project_folder);
        let folders = self.include_folders.iter().map(|folder| (folder.as_path(), false));
        let places = [(beside, current.is_header), (self.project_folder, false)];
        for (folder, is_header) in places.into_iter().chain(folders).chain([(Path::new(""), true)])
        {
            let files: &dyn Files = if is_header { &self.options.headers } else { self.files };
            match files.read(&folder.join(path)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                result => return result.map(|(path, text)| (path, text, is_header)),
            }
        }
        Err(io::Error::new(io::ErrorKind::NotFound, "there is no such file"))
    }

    fn open_file(&mut self, path: PathBuf, text: Vec<u8>, is_header: bool, named_at: Option<Span>) {
        self.paths_read.push(path.clone());
        if self.paths_read.len() > MAX_FILES_OPENED || !self.session.sources.has_room_for(&text) {
            let megabytes = Sources::MAX_BYTES >> 20;
            let message = format!(
                "the build reads more than {MAX_FILES_OPENED} files or {megabytes} MiB of source"
            );
            return self.give_up(Code::Runaway, named_at, message);
        }
        if let [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] = text[..] {
            let message = format!("`{}` is saved as UTF-16", path.display());
            self.session
                .report
                .add(Code::File, named_at, message)
                .help("save it as UTF-8 or as plain ANSI text");
            return self.session.report.abandon();
        }
        self.macros.source_bytes += text.len();
        self.push_file(path, text, is_header);
        self.note_include(named_at);
    }

    fn push_file(&mut self, path: PathBuf, text: Vec<u8>, is_header: bool) {
        let includer = self
            .open
            .last()
            .filter(|file| !matches!(file.mode, Mode::List | Mode::Expansion))
            .map(|file| file.id);
        let id = self.session.sources.add(path, text, includer);
        self.open.push(OpenFile {
            id,
            lexer: Lexer::new(self.session.sources.file(id)),
            mode: Mode::Code,
            is_header,
            outer_conditionals: self.conditionals.len(),
            next_frame: 0.0,
        });
    }

    pub(super) fn close_file(&mut self, end: Span) {
        let Some(file) = self.open.pop() else { return };
        for conditional in self.conditionals.drain(file.outer_conditionals..) {
            let message = "this conditional is still open at the end of the file";
            let code =
                if conditional.hides_the_rest { Code::Directive } else { Code::MissingEndif };
            self.session.report.add(code, conditional.span, message).help("close it with #endif");
        }
        if file.mode == Mode::ListHeading {
            self.give_up(
                Code::File,
                end,
                "the project names neither an output nor any source".into(),
            );
        }
        self.end = end;
    }
}
