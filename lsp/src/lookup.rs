//! Works out from tokens alone what a name means. This serves where the compiler has not been:
//! in a line that is half written, and in code that an `#if` leaves out.

use multiprogs_compiler::index::{
    Body, Definition, DefinitionId, Index, Kind, Members, Token, TokenKind,
};

use crate::project::FileId;

pub const KEYWORDS: [&str; 34] = [
    "void",
    "float",
    "vector",
    "string",
    "entity",
    "int",
    "__variant",
    "struct",
    "union",
    "enum",
    "enumflags",
    "typedef",
    "local",
    "var",
    "const",
    "shared",
    "extern",
    "static",
    "nosave",
    "optional",
    "class",
    "accessor",
    "if",
    "else",
    "while",
    "do",
    "for",
    "switch",
    "case",
    "default",
    "break",
    "continue",
    "return",
    "goto",
];

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.bytes().all(is_name_byte)
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The vector that `origin_x` would be a part of.
pub fn without_axis(name: &[u8]) -> Option<&[u8]> {
    if let [vector @ .., b'_', b'x'..=b'z'] = name { Some(vector) } else { None }
}

pub fn has_body(index: &Index, function: &Definition) -> bool {
    index.files[function.file].bodies.iter().any(|body| body.range.start == function.range.start)
}

/// A call whose `)` has not come yet.
pub struct OpenCall {
    /// The number of the token that names the function.
    pub callee: usize,
    /// How many arguments are complete.
    pub argument: usize,
}

/// The calls that are open after some tokens, from the innermost outwards.
pub fn open_calls(text: &[u8], before: &[Token]) -> impl Iterator<Item = OpenCall> {
    let mut backwards = (0..before.len()).rev();
    std::iter::from_fn(move || {
        let (mut depth, mut argument) = (0, 0);
        loop {
            let at = backwards.next()?;
            match &text[before[at].range.clone()] {
                b";" | b"{" | b"}" => return None,
                b")" | b"]" => depth += 1,
                b"(" | b"[" if depth > 0 => depth -= 1,
                b"(" if at > 0 && before[at - 1].kind == TokenKind::Name => {
                    return Some(OpenCall { callee: at - 1, argument });
                }
                b"(" | b"[" => argument = 0,
                b"," if depth == 0 => argument += 1,
                _ => {}
            }
        }
    })
}

/// The names that can stand at some place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Namespace {
    Plain,
    Frames,
    Labels,
    /// After a `.`
    Of(Members),
}

/// A place in a file, for seeing names from.
pub struct Scope<'a> {
    index: &'a Index,
    file: FileId,
    body: Option<&'a Body>,
}

impl<'a> Scope<'a> {
    /// `text` and `offset` are those of the file as it was compiled.
    pub fn at(index: &'a Index, file: FileId, text: &[u8], offset: usize) -> Scope<'a> {
        let begun = index.files[file].bodies.iter().filter(|body| body.range.start <= offset);
        let is_unclosed = |body: &Body| !text[..body.range.end].ends_with(b"}");
        let body = begun.max_by_key(|body| body.range.start);
        Scope { index, file, body: body.filter(|it| offset < it.range.end || is_unclosed(it)) }
    }

    /// The definitions in a namespace: first the function's, then this file's, then the others.
    pub fn visible(&self, namespace: Namespace) -> impl Iterator<Item = DefinitionId> {
        let definitions = &self.index.definitions;
        let (own, search_all) = match (namespace, self.body) {
            (Namespace::Of(Members::Record(record)), _) => (&self.index.records[record][..], false),
            (Namespace::Of(Members::None | Members::Axes), _) => (&[][..], false),
            (_, body) => (body.map_or(&[][..], |body| &body.locals), true),
        };
        let all = move |is_here: bool| {
            let all = if search_all { 0..definitions.len() } else { 0..0 };
            all.filter(move |&id| {
                let definition = &definitions[id];
                !definition.is_local
                    && !matches!(definition.kind, Kind::Parameter | Kind::Member)
                    && (definition.file == self.file) == is_here
            })
        };
        let ids = own.iter().copied().chain(all(true)).chain(all(false));
        ids.filter(move |&id| match (namespace, definitions[id].kind) {
            (Namespace::Plain, kind) => !matches!(kind, Kind::Frame | Kind::Label),
            (Namespace::Frames, kind) => kind == Kind::Frame,
            (Namespace::Labels, kind) => kind == Kind::Label,
            // A variable that refers to a field can follow a `.` too.
            (Namespace::Of(Members::Fields), _) => definitions[id].detail.starts_with('.'),
            (Namespace::Of(_), _) => true,
        })
    }

    fn find(&self, namespace: Namespace, name: &[u8]) -> Option<DefinitionId> {
        let definitions = &self.index.definitions;
        let named = |name| {
            self.visible(namespace).filter(move |&id| definitions[id].name.as_bytes() == name)
        };
        // A field may have the name of a global, and comes first only after a `.`.
        let best = named(name).min_by_key(|&id| {
            let Definition { is_local, kind, .. } = definitions[id];
            (!is_local, (kind == Kind::Field) == (namespace == Namespace::Plain))
        });
        best.or_else(|| {
            named(without_axis(name)?).find(|&id| definitions[id].members == Members::Axes)
        })
    }

    /// What the last of some tokens means.
    pub fn meaning(&self, text: &[u8], tokens: &[Token]) -> Option<DefinitionId> {
        let name = &text[tokens.last()?.range.clone()];
        self.find(self.namespace(text, tokens), name.strip_prefix(b"$").unwrap_or(name))
    }

    /// Where the last of some tokens is looked up. In `a.b[1].c` that depends on `a` and then `b`.
    pub fn namespace(&self, text: &[u8], tokens: &[Token]) -> Namespace {
        let spelling = |at: usize| &text[tokens[at].range.clone()];
        let Some(mut at) = tokens.len().checked_sub(1) else { return Namespace::Plain };
        if tokens[at].kind == TokenKind::Frame {
            return Namespace::Frames;
        }
        let mut chain = Vec::new();
        let first = loop {
            match at.checked_sub(1).map(spelling) {
                Some(b"goto") => break Namespace::Labels,
                Some(b"." | b"->") => match operand_name(text, &tokens[..at - 1]) {
                    Some(name) => at = *chain.push_mut(name),
                    // This `.` begins the type of a field.
                    None if at < 2 || !matches!(spelling(at - 2), b")" | b"]") => {
                        break Namespace::Plain;
                    }
                    None => break Namespace::Of(Members::Fields),
                },
                _ => break Namespace::Plain,
            }
        };
        chain.into_iter().rev().fold(first, |namespace, at| {
            let members =
                self.find(namespace, spelling(at)).map(|id| self.index.definitions[id].members);
            Namespace::Of(members.unwrap_or(Members::Fields))
        })
    }
}

/// The number of the token `f` in tokens that end with `f`, `f(…)` or `f[…]`.
fn operand_name(text: &[u8], tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().rev() {
        match &text[token.range.clone()] {
            b";" | b"{" | b"}" => return None,
            b")" | b"]" => depth += 1,
            b"(" | b"[" if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            word => {
                let is_keyword = KEYWORDS.iter().any(|keyword| keyword.as_bytes() == word);
                return (token.kind == TokenKind::Name && !is_keyword).then_some(at);
            }
        }
    }
    None
}
