//! A QuakeC compiler: id's language, the multiprogs keywords, and most of fteqcc's additions.
//!
//! It prints nothing and writes nothing. Sources come through [`Files`], and a [`Build`] holds the
//! progs and the diagnostics.
//!
//! ```
//! let progs = multiprogs_compiler::compile_source("float(float x) twice = { return x * 2; };")?;
//! assert_eq!(progs.string(progs.functions[1].name), "twice");
//! # Ok::<(), multiprogs_compiler::Failure>(())
//! ```
//!
//! The stages, each in its own module: `lexer`, `preprocess`, `parser` (to `syntax`), `check` (to
//! `program`), `codegen`, `link`.

#![forbid(unsafe_code)]

mod arena;
mod check;
mod codegen;
mod diagnostic;
mod dialect;
mod expression;
mod files;
pub mod index;
mod lexer;
mod library;
mod link;
mod names;
mod options;
mod parser;
mod preprocess;
mod program;
mod source;
mod syntax;
mod types;

use std::path::{Path, PathBuf};
use std::{fmt, panic, thread};

use multiprogs_dat::Progs;

pub use diagnostic::{Code, Diagnostic, Location, Severity};
pub use dialect::Dialect;
pub use expression::Expression;
pub use files::{Disk, Files, Memory};
pub use options::{Optimisation, Options, Target, Warnings};
pub use syntax::{Binary, Unary};

/// Enough stack for the deepest source that the parser accepts. Only what is used is committed.
const STACK_BYTES: usize = 128 << 20;

/// What a compilation made.
#[derive(Debug)]
pub struct Build {
    /// The program with its line numbers, unless there were errors.
    pub progs: Option<Progs>,
    /// Where the source asks for it to be written, joined to the project's folder.
    pub output: Option<PathBuf>,
    /// The projects that `#pragma sourcefile` asks to be built too.
    pub subprojects: Vec<PathBuf>,
    /// Every file that was read.
    pub sources: Vec<PathBuf>,
    /// The errors and warnings, in source order.
    pub diagnostics: Vec<Diagnostic>,
}

impl Build {
    /// The progs without the warnings, or the errors.
    pub fn into_progs(mut self) -> Result<Progs, Failure> {
        self.diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
        self.progs.ok_or(Failure(self.diagnostics))
    }
}

/// The errors of a build that failed. It displays them in full.
pub struct Failure(pub Vec<Diagnostic>);

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|error| writeln!(f, "{}", error.in_full()))
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}

/// Compiles a project: a `.src` list of files, or one QuakeC file.
pub fn compile(project: &Path, files: &dyn Files, options: &Options) -> Build {
    on_large_stack(|| Session::new(project).build(files, options))
}

/// Compiles a project for an editor. It reads on past errors that would stop [`compile`], so that
/// the index is as whole as it can be. The build is the same.
pub fn analyse(project: &Path, files: &dyn Files, options: &Options) -> (Build, index::Index) {
    on_large_stack(|| {
        let mut session = Session { index: Some(Box::default()), ..Session::new(project) };
        session.report.reads_on = true;
        let build = session.build(files, options);
        (build, session.index.unwrap_or_default().finish(session.sources))
    })
}

fn on_large_stack<T: Send>(run: impl Fn() -> T + Send + Copy) -> T {
    thread::scope(|scope| {
        match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run) {
            Ok(worker) => worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
            Err(_) => run(),
        }
    })
}

/// Compiles one text, called `source.qc`, with the default options.
pub fn compile_source(text: impl AsRef<[u8]>) -> Result<Progs, Failure> {
    compile_text("source.qc", text, &Options::default()).into_progs()
}

/// Compiles one text. It can include only the [`Options::headers`].
pub fn compile_text(name: &str, text: impl AsRef<[u8]>, options: &Options) -> Build {
    compile(Path::new(name), &Memory(&[(name, text.as_ref())]), options)
}

/// What every stage of one build shares.
struct Session {
    project: PathBuf,
    sources: source::Sources,
    names: names::Names,
    report: diagnostic::Report,
    index: Option<Box<index::Recorder>>,
}

impl Session {
    fn new(project: &Path) -> Session {
        Session {
            project: project.to_owned(),
            sources: source::Sources::default(),
            names: names::Names::new(),
            report: diagnostic::Report::default(),
            index: None,
        }
    }

    fn build(&mut self, files: &dyn Files, options: &Options) -> Build {
        let project = self.project.clone();
        let mut tokens = preprocess::Preprocessor::new(self, &project, files, options);
        let mut tree = parser::parse(&mut tokens);
        let preprocess::Preprocessor { pragmas, paths_read, .. } = tokens;
        let unused = library::prune(&mut tree, &pragmas.libraries, self);

        let translated = self.translate(&tree, &pragmas, options.optimisation);
        let progs = translated.and_then(|(program, object)| {
            link::link(self, &program, &object, &pragmas, options.optimisation)
        });
        let diagnostics = self.report.finish(&self.sources, &project, &options.warnings);
        if self.index.is_some() && !unused.is_empty() {
            // Declared on their own and after the report, they reach nothing but the index.
            tree.declarations = unused;
            check::Checker::new(&tree, self, &pragmas).declare_globals();
        }
        Build {
            progs: progs.filter(|_| {
                diagnostics.iter().all(|diagnostic| diagnostic.severity == Severity::Warning)
            }),
            output: pragmas.output.map(|output| files::output_path(&project, &output)),
            subprojects: pragmas.subprojects,
            sources: paths_read,
            diagnostics,
        }
    }

    /// Checks everything, and generates each function while its body is fresh in the cache.
    fn translate(
        &mut self,
        tree: &syntax::Tree,
        pragmas: &preprocess::Pragmas,
        optimisation: Optimisation,
    ) -> Option<(program::Program, codegen::object::Object)> {
        if self.report.is_abandoned() {
            return None;
        }
        let mut checker = check::Checker::new(tree, self, pragmas);
        let mut generator = codegen::Generator::new(pragmas.target.basis(), optimisation);
        checker.declare_globals();
        while let Some(definition) = checker.next_definition() {
            checker.check_body(&definition);
            if checker.session.report.errors() == 0 {
                generator.function(&checker.program, definition.function, &checker.body);
            }
        }
        checker.check_missing_bodies();
        checker.check_pointers_to_locals();
        let check::Checker { program, .. } = checker;
        if self.report.errors() > 0 {
            return None;
        }
        let object = generator.finish(&program, &mut self.names);
        if object.is_none() {
            let message =
                format!("the program has more than {} statements", codegen::MAX_STATEMENTS);
            self.report
                .add(Code::Overflow, None, message)
                .help("look for copies of very large arrays");
        }
        Some((program, object?))
    }

    /// The name of a position's file, which depends neither on the project's folder nor on the system.
    fn name_in_project(&self, position: u32) -> String {
        let path = &self.sources.file_at(position).path;
        let within = self.project.parent().and_then(|folder| path.strip_prefix(folder).ok());
        let name = within.filter(|name| name.is_relative()).or(path.file_name().map(Path::new));
        name.unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}
