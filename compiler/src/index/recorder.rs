//! Collects declarations and uses during a build, and turns their spans into an [`Index`].

use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;

use super::{Body, Definition, DefinitionId, File, Index, Kind, Members, Mention, Role, Spelling};
use crate::lexer::name_length;
use crate::names::Symbol;
use crate::program::{Constant, GlobalId, LocalId};
use crate::source::{Sources, Span};
use crate::types::TypeId;

/// How a stage knows the thing that it declares or uses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Global(GlobalId),
    Local(LocalId),
    Constant(Symbol, Constant),
    Type(Symbol),
    /// A member or a parameter, by its name and the position of that.
    Declared(Symbol, u32),
    Label(Symbol),
    Macro(Symbol),
    Frame(Symbol),
}

struct Note {
    span: Span,
    definition: DefinitionId,
    role: Role,
}

#[derive(Default)]
pub struct Recorder {
    definitions: Vec<Definition>,
    notes: Vec<Note>,
    globals: HashMap<Key, DefinitionId>,
    /// The keys of the current function.
    locals: HashMap<Key, DefinitionId>,
    bodies: Vec<(Span, Vec<DefinitionId>)>,
    records: Vec<Vec<DefinitionId>>,
    record_numbers: HashMap<TypeId, usize>,
    /// For the start of each use of a macro: where the names that it produced are written.
    expansions: HashMap<u32, Vec<Span>>,
    /// Each file's name in another, and its first position.
    includes: Vec<(Span, u32)>,
}

impl Definition {
    /// Its place is filled in when the index is finished.
    pub(crate) fn new(name: &str, kind: Kind, detail: String) -> Definition {
        let (name, members) = (name.to_owned(), Members::None);
        let (file, range) = (0, 0..0);
        Definition { name, kind, detail, parameters: None, members, is_local: false, file, range }
    }
}

impl Recorder {
    pub fn find(&self, key: Key) -> Option<DefinitionId> {
        let local = if matches!(key, Key::Global(_)) { None } else { self.locals.get(&key) };
        local.or_else(|| self.globals.get(&key)).copied()
    }

    /// Adds a definition, which is what `key` means from now on.
    pub fn declare(&mut self, key: Key, span: Span, role: Role, definition: Definition) {
        let id = self.definitions.len();
        let keys = if definition.is_local { &mut self.locals } else { &mut self.globals };
        keys.insert(key, id);
        self.definitions.push(definition);
        self.notes.push(Note { span, definition: id, role });
    }

    /// Replaces what is known of `key`, as when a prototype gets its body.
    pub fn define(&mut self, key: Key, span: Span, definition: Definition) {
        if let Some(id) = self.find(key) {
            self.definitions[id] = definition;
            self.mention(key, span, Role::Definition);
        }
    }

    /// Gives the current function something that was declared outside its braces.
    pub fn adopt(&mut self, key: Key, id: DefinitionId) {
        self.definitions[id].is_local = true;
        self.locals.insert(key, id);
    }

    /// Makes `key` another way to refer to what `original` means.
    pub fn alias(&mut self, key: Key, original: Key) {
        self.globals.extend(self.find(original).map(|id| (key, id)));
    }

    pub fn mention(&mut self, key: Key, span: Span, role: Role) {
        self.notes.extend(self.find(key).map(|definition| Note { span, definition, role }));
    }

    pub fn end_function(&mut self, span: Span) {
        let mut locals: Vec<_> = self.locals.drain().map(|(_, id)| id).collect();
        locals.sort_unstable();
        self.bodies.push((span, locals));
    }

    pub fn record_number(&mut self, ty: TypeId) -> usize {
        *self.record_numbers.entry(ty).or_insert_with(|| {
            self.records.push(Vec::new());
            self.records.len() - 1
        })
    }

    pub fn add_member(&mut self, record: TypeId, key: Key) {
        let (number, member) = (self.record_number(record), self.find(key));
        let members = &mut self.records[number];
        members.extend(member.filter(|member| !members.contains(member)));
    }

    /// Starts a class with the members of its parent.
    pub fn inherit_members(&mut self, class: TypeId, parent: TypeId) {
        let (class, parent) = (self.record_number(class), self.record_number(parent));
        self.records[class] = self.records[parent].clone();
    }

    /// Notes that the parser sees the token at `written` as if it were at `visible`.
    pub fn expansion(&mut self, visible: Span, written: Span) {
        if visible != written {
            self.expansions.entry(visible.start).or_default().push(written);
        }
    }

    pub fn include(&mut self, name: Span, first_position: u32) {
        self.includes.push((name, first_position));
    }

    pub fn finish(mut self, sources: Sources) -> Index {
        let mut files = Vec::new();
        let mut by_path = HashMap::new();
        let numbers = sources.files().iter().map(|source| {
            // The compiler's own texts, such as `<macro>`, are no files.
            let is_file = !source.path.as_os_str().as_encoded_bytes().starts_with(b"<");
            let add = || {
                files.push(File { path: source.path.clone(), ..File::default() });
                files.len() - 1
            };
            is_file.then(|| *by_path.entry(&source.path).or_insert_with(add))
        });
        let places = Places { numbers: numbers.collect(), sources: &sources };
        self.place_mentions(&places, &mut files);
        for (span, locals) in self.bodies {
            if let Some((file, range)) = places.of(span) {
                files[file].bodies.push(Body { range, locals });
            }
        }
        for (name, start) in self.includes {
            let included = places.of(Span { start, end: start });
            if let (Some((file, range)), Some((included, _))) = (places.of(name), included) {
                files[file].includes.push((range, included));
            }
        }
        drop(by_path);
        for (number, source) in places.numbers.into_iter().zip(sources.into_files()) {
            if let Some(number) = number {
                files[number].text = Rc::unwrap_or_clone(source.text);
            }
        }
        Index { files, definitions: self.definitions, records: self.records }
    }

    fn place_mentions(&mut self, places: &Places, files: &mut [File]) {
        for spans in self.expansions.values_mut() {
            spans.sort_unstable_by_key(|span| span.start);
            spans.dedup();
        }
        let mut placed_by = vec![Role::Use; self.definitions.len()];
        for &Note { span, definition, role } in &self.notes {
            let mut add = |(file, range): (usize, Range<usize>), role, spelling| {
                files[file].mentions.push(Mention { range, definition, role, spelling });
            };
            let name = &self.definitions[definition].name;
            let (place, spelling) = match places.of_name(span, name) {
                Some(place) => (Some(place), Spelling::Written),
                None => {
                    let written = self.expansions.get(&span.start).into_iter().flatten();
                    let mut spelling = Spelling::Assembled;
                    for place in written.filter_map(|&span| places.of_name(span, name)) {
                        add(place, Role::Use, Spelling::Written);
                        spelling = Spelling::Expanded;
                    }
                    (places.of(span), spelling)
                }
            };
            let Some(place) = place else { continue };
            if role < placed_by[definition] {
                placed_by[definition] = role;
                let definition = &mut self.definitions[definition];
                (definition.file, definition.range) = place.clone();
            }
            add(place, role, spelling);
        }
        for File { mentions, .. } in files {
            mentions.sort_by_key(|it| (it.range.start, it.definition, it.role));
            mentions.dedup_by_key(|it| (it.range.start, it.definition));
            mentions.shrink_to_fit();
        }
    }
}

/// Turns spans into files of the index and ranges in them.
struct Places<'a> {
    sources: &'a Sources,
    /// For each source, its place in [`Index::files`].
    numbers: Vec<Option<usize>>,
}

impl Places<'_> {
    fn with_text(&self, span: Span) -> Option<(usize, usize, &[u8])> {
        let id = self.sources.file_id(span.start);
        let source = self.sources.file(id);
        let start = (span.start - source.start) as usize;
        let end = (start + (span.end - span.start) as usize).min(source.text.len());
        Some((self.numbers[id.index()]?, start, &source.text[start..end]))
    }

    fn of(&self, span: Span) -> Option<(usize, Range<usize>)> {
        self.with_text(span).map(|(file, start, text)| (file, start..start + text.len()))
    }

    /// Where the text of `span` spells `name`, if it does.
    fn of_name(&self, span: Span, name: &str) -> Option<(usize, Range<usize>)> {
        let (file, start, text) = self.with_text(span)?;
        let skipped = match text.strip_prefix(name.as_bytes()) {
            Some([] | [b'_', b'x'..=b'z'] | [b',' | b';']) => 0,
            _ => match text.strip_suffix(name.as_bytes())? {
                b"$" => 1,
                scope if scope[name_length(scope)..].trim_ascii() == b"::" => scope.len(),
                _ => return None,
            },
        };
        Some((file, start + skipped..start + skipped + name.len()))
    }
}
