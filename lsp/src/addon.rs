//! What an addon's author learns from the compiled mod: its functions, and what does not fit.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use multiprogs_compiler::index::{Index, Kind, Role, Token, TokenKind, tokens};
use multiprogs_compiler::{Build, Disk, Severity};
use multiprogs_dat::analysis::Analysis;
use multiprogs_dat::{Escaped, Function, Progs, Type};

use crate::lookup::{self, is_name};
use crate::paths;
use crate::project::{FileId, Finding, Project};
use crate::settings::Settings;
use crate::sources::{Reads, Stamp};

const MOD_FILES: [&str; 2] = ["progs.dat", "qwprogs.dat"];
/// The builtins that take the name of a function in another progs, and as which argument.
const BY_NAME: [(&str, usize); 6] = [
    ("hookfunction", 0),
    ("canhook", 0),
    ("isfunction", 0),
    ("externcall", 1),
    ("externvalue", 1),
    ("externset", 2),
];

/// A compiled mod.
pub struct Mod {
    /// The files that it may have come from, the path that the user gave first.
    stamps: Vec<(PathBuf, Stamp)>,
    pub functions: BTreeMap<String, ModFunction>,
}

pub struct ModFunction {
    /// Such as `void(entity victim, float) Hurt`.
    pub declaration: String,
    /// Such as `combat.qc in progs.dat`.
    pub origin: String,
}

/// A mod may use the addons' header too, but only a mod has a `worldspawn`.
pub fn is_addon(index: &Index) -> bool {
    let functions = || index.definitions.iter().filter(|it| it.kind == Kind::Function);
    functions().any(|it| matches!(&*it.name, "hookfunction" | "init" | "initents"))
        && functions().all(|it| it.name != "worldspawn" || !lookup::has_body(index, it))
}

/// The name that the string after `before` gives to one of the builtins that take one.
pub fn is_name_argument(text: &[u8], before: &[Token]) -> bool {
    lookup::open_calls(text, before).next().is_some_and(|call| {
        let callee = &text[before[call.callee].range.clone()];
        BY_NAME.iter().any(|&(name, at)| name.as_bytes() == callee && at == call.argument)
    })
}

/// The bytes between a string's quotes.
pub fn string_contents(text: &[u8], string: &Token) -> Range<usize> {
    let inside = text[string.range.start + 1..string.range.end].trim_end_with(|c| c.is_control());
    let start = string.range.start + 1;
    start..start + inside.strip_suffix(b"\"").unwrap_or(inside).len()
}

/// Finds the addon's mod, and adds what `multiprogs check` would say to the findings.
pub fn try_on_mod(
    project: &mut Project,
    build: &Build,
    settings: &Settings,
    known: Option<&Arc<Mod>>,
    reads: &mut Reads,
) {
    let nearby = || mod_nearby(&project.root, build, reads);
    let Some(path) = settings.mod_path.clone().or_else(nearby) else { return };
    let files = [path.clone()].into_iter().chain(MOD_FILES.map(|name| path.join(name)));
    let stamps: Vec<_> = files.map(|file| (file.clone(), Stamp::of(&file))).collect();
    stamps.iter().for_each(|(file, _)| reads.watch(file));
    let target = match known.filter(|known| known.stamps == stamps) {
        Some(known) => Ok(known.clone()),
        None => (settings.host.read_mod(&path))
            .map(|progs| Arc::new(Mod { stamps, functions: functions(&progs, &path) })),
    };
    let complaints = target.and_then(|target| {
        project.target = Some(target);
        build.progs.as_ref().map_or(Ok(Vec::new()), |addon| settings.host.check(&path, addon))
    });
    let complaints = complaints.unwrap_or_else(|error| {
        vec![(Severity::Warning, format!("cannot try the addon on its mod: {error:#}"))]
    });
    if !complaints.is_empty() {
        let subjects = Subjects::of(project);
        for (severity, message) in complaints {
            let (file, range) = subjects.place(project, &message);
            project.findings.push(Finding { file, range, severity, code: "check", message });
        }
    }
}

/// A mod beside the project or in the folder above, unless the project itself makes that file.
fn mod_nearby(root: &Path, build: &Build, reads: &mut Reads) -> Option<PathBuf> {
    let disk = Disk::default();
    let own = build.output.clone().unwrap_or_else(|| root.with_extension("dat"));
    let own = paths::identity(&disk.locate(&own));
    let folders = root.ancestors().skip(1).take(2);
    let files = folders.flat_map(|folder| MOD_FILES.map(|name| disk.locate(&folder.join(name))));
    files.inspect(|file| reads.watch(file)).find(|it| it.is_file() && paths::identity(it) != own)
}

fn functions(progs: &Progs, path: &Path) -> BTreeMap<String, ModFunction> {
    let (analysis, file) = (Analysis::new(progs), path.file_name().unwrap_or_default().display());
    let with_code = progs.functions.iter().filter(|function| function.code().is_some());
    let described = with_code.filter_map(|function| {
        let name = progs.string(function.name).to_str().ok().filter(|name| is_name(name))?;
        let origin = match progs.string(function.file) {
            source if source.is_empty() => file.to_string(),
            source => format!("{} in {file}", Escaped(source)),
        };
        let declaration = format!("{} {name}", signature(&analysis, function));
        Some((name.to_owned(), ModFunction { declaration, origin }))
    });
    described.collect()
}

fn signature(analysis: &Analysis, function: &Function) -> String {
    let show = |ty| match ty {
        Some(Type::Function) => "void(...)".to_owned(),
        None | Some(Type::Field | Type::Pointer | Type::Other(_)) => "__variant".to_owned(),
        Some(ty) => ty.to_string(),
    };
    let parameters = analysis.parameters(function).into_iter().map(|parameter| {
        let def = analysis.globals.get(parameter.word, parameter.size == 3);
        match def.and_then(|def| def.name) {
            Some(name) => format!("{} {}", show(parameter.ty), Escaped(name)),
            None => show(parameter.ty),
        }
    });
    format!("{}({})", show(analysis.result(function)), parameters.collect::<Vec<_>>().join(", "))
}

type Place = (FileId, Range<usize>);

/// What a complaint may be about, with its first place in the addon's own files.
#[derive(Default)]
struct Subjects {
    /// The strings that name something in the mod, and the numbers of hooked builtins.
    links: HashMap<Vec<u8>, Place>,
    /// The globals, at their first use or else where they are declared.
    names: HashMap<Vec<u8>, (bool, Place)>,
}

impl Subjects {
    fn of(project: &Project) -> Subjects {
        let mut subjects = Subjects::default();
        for (id, file) in project.files.iter().enumerate().filter(|(_, it)| !it.is_built_in()) {
            let text = &file.text.bytes;
            let all: Vec<_> = tokens(text).collect();
            for (at, token) in all.iter().enumerate() {
                let range = match token.kind {
                    TokenKind::String if is_name_argument(text, &all[..at]) => {
                        string_contents(text, token)
                    }
                    _ if at >= 2 && text[all[at - 2].range.clone()] == *b"hookbuiltin" => {
                        token.range.clone()
                    }
                    _ => continue,
                };
                subjects.links.entry(text[range.clone()].to_vec()).or_insert((id, range));
            }
            for mention in &project.index.files[id].mentions {
                let definition = &project.index.definitions[mention.definition];
                if !definition.is_local && definition.kind != Kind::Parameter {
                    let new = (mention.role == Role::Use, (id, mention.range.clone()));
                    let known = subjects.names.entry(definition.name.clone().into());
                    let known = known.or_insert(new.clone());
                    if new.0 && !known.0 {
                        *known = new;
                    }
                }
            }
        }
        subjects
    }

    /// A complaint is plain text. It goes to the first line, link or global that it names.
    fn place(&self, project: &Project, complaint: &str) -> Place {
        let words = || complaint.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let line = || complaint.split([' ', '(', ')', '\n']).find_map(|it| line_of(project, it));
        let link =
            || words().filter(|it| !it.is_empty()).find_map(|it| self.links.get(it.as_bytes()));
        let name = || words().chain(["init"]).find_map(|word| self.names.get(word.as_bytes()));
        line().or_else(|| link().or_else(|| Some(&name()?.1)).cloned()).unwrap_or((0, 0..0))
    }
}

/// The line that `file.qc:12` means.
fn line_of(project: &Project, word: &str) -> Option<Place> {
    let (name, number) = word.trim_end_matches([':', ',']).rsplit_once(':')?;
    let number = number.parse::<usize>().ok()?.checked_sub(1)?;
    let file = project.index.files.iter().position(|file| file.path.ends_with(name))?;
    let source = Some(&project.files[file]).filter(|source| !source.is_built_in())?;
    let line = source.text.line(number);
    Some((file, line.end - source.text.bytes[line.clone()].trim_ascii_start().len()..line.end))
}
