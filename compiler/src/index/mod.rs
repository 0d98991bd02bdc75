//! What each name in a project's source refers to, for editors. See [`analyse`](crate::analyse).
//!
//! The stages tell a `Recorder` what they declare and look up. An ordinary build has none.
//! Every range counts the bytes of a [`File::text`].

mod recorder;
mod tokens;

use std::ops::Range;
use std::path::PathBuf;

pub(crate) use recorder::{Key, Recorder};
pub use tokens::{Token, TokenKind, tokens};

/// The names of one project.
#[derive(Debug, Default)]
pub struct Index {
    /// Each file that was read, once. Those from [`Options::headers`](crate::Options::headers)
    /// have the paths that they have there.
    pub files: Vec<File>,
    /// Everything that has a name, in the order of declaration.
    pub definitions: Vec<Definition>,
    /// The members of each struct and union.
    pub records: Vec<Vec<DefinitionId>>,
}

/// A place in [`Index::definitions`].
pub type DefinitionId = usize;

/// A source file and the names in it.
#[derive(Debug, Default)]
pub struct File {
    /// What [`Files::read`](crate::Files::read) called it.
    pub path: PathBuf,
    /// Its bytes, without a byte order mark.
    pub text: Vec<u8>,
    /// In the order of their starts.
    pub mentions: Vec<Mention>,
    /// The functions that are defined here.
    pub bodies: Vec<Body>,
    /// Where it names other files, each with its place in [`Index::files`].
    pub includes: Vec<(Range<usize>, usize)>,
}

/// One appearance of a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The name itself: `origin` in `origin_x`, and `run1` in `$run1`.
    pub range: Range<usize>,
    /// What it means.
    pub definition: DefinitionId,
    /// What the source does with it here.
    pub role: Role,
    /// Whether the range holds the name.
    pub spelling: Spelling,
}

/// What a mention does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It gives the name a value or a body.
    Definition,
    /// It gives the name a type.
    Declaration,
    /// Anything else.
    Use,
}

/// How a name got to where it is mentioned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// The range holds it.
    Written,
    /// The range uses a macro, whose body holds the name and has a mention of its own.
    Expanded,
    /// It is put together from parts, as by `##`.
    Assembled,
}

/// The code of one function.
#[derive(Debug)]
pub struct Body {
    /// From the function's name to its closing brace.
    pub range: Range<usize>,
    /// Its parameters, locals and labels.
    pub locals: Vec<DefinitionId>,
}

/// Something that has a name.
#[derive(Debug)]
pub struct Definition {
    /// Its name, as a use would spell it.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// Its declaration in one line, such as `void(entity e) remove = #15`.
    pub detail: String,
    /// If it can be called: the bytes of `detail` that declare each parameter.
    pub parameters: Option<Vec<Range<usize>>>,
    /// What may follow a `.` after it, or after a call or an element of it.
    pub members: Members,
    /// Whether it belongs to one function.
    pub is_local: bool,
    /// The file that defines it, or else first declares it, as a place in [`Index::files`].
    pub file: usize,
    /// Its name in that file. It is empty for a macro that the compiler or a flag defines.
    pub range: Range<usize>,
}

/// The kinds of things that have names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Kind {
    Function,
    Variable,
    Constant,
    Field,
    Parameter,
    Type,
    Member,
    Label,
    Macro,
    Frame,
}

/// The names that a value has after a `.`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Members {
    /// It has none.
    None,
    /// It is an entity.
    Fields,
    /// It is a vector.
    Axes,
    /// It is a struct or union, at this place in [`Index::records`].
    Record(usize),
}

impl File {
    /// The names that are written at `offset`, or that end there. A name in a macro's body can have
    /// several meanings.
    pub fn mentions_at(&self, offset: usize) -> impl Iterator<Item = &Mention> {
        let before = &self.mentions[..self.mentions.partition_point(|it| it.range.start <= offset)];
        let written = before.iter().rev().filter(|it| it.spelling == Spelling::Written);
        written.take_while(move |it| offset <= it.range.end)
    }
}
