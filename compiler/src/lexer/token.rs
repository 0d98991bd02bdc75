//! The words and symbols of QuakeC.

use crate::names::{Names, Symbol, word};
use crate::source::Span;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Name(Symbol),
    /// A macro's name, met inside that macro. It stays a name however often it is rescanned.
    Spent(Symbol),
    Literal(Literal),
    /// `$name`, which the preprocessor turns into a number.
    Frame(Symbol),
    Punct(Punct),
    /// Text that is no token. It is an error only if it reaches the parser.
    Invalid(Flaw),
    /// The end of the file, or of the line in a directive.
    End,
}

impl Kind {
    /// The value of a number that has no suffix.
    pub fn float(self) -> Option<f32> {
        match self {
            Kind::Literal(Literal::Float(value)) => Some(value),
            Kind::Literal(Literal::Whole(value)) => Some(value as f32),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Float(f32),
    /// Digits without a point or a suffix. It is a float, but stays exact where an int is wanted.
    Whole(u32),
    Int(i32),
    Uint(u32),
    /// The eight bytes of a 64-bit number are interned, as a vector's are.
    Int64(Symbol),
    Uint64(Symbol),
    Double(Symbol),
    String(Symbol),
    /// The twelve bytes of three floats, interned to keep tokens small.
    Vector(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Character,
    CurlyQuote,
    Number,
    Vector,
    Escape,
    OpenString,
    OpenComment,
}

impl Flaw {
    /// What is wrong, and what to do.
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Flaw::Character => ("this character has no meaning in QuakeC", "remove it"),
            Flaw::CurlyQuote => ("this is a curly quote", "replace it with a plain `\"` or `'`"),
            Flaw::Number => {
                ("this number is malformed or too large", "write it like 12, 0.5, 0xFF or 12i")
            }
            Flaw::Vector => {
                ("this is neither a vector nor a character", "write it like '1 2 3' or 'a'")
            }
            Flaw::Escape => ("this string has an unknown escape", "write `\\\\` for a backslash"),
            Flaw::OpenString => (
                "this string does not end on its line",
                "close it with `\"`; `\\n` makes a new line",
            ),
            Flaw::OpenComment => ("this comment never ends", "close it with `*/`"),
        }
    }

    /// A sound token of the kind that was probably meant.
    pub fn stand_in(self, names: &mut Names) -> Option<Kind> {
        Some(Kind::Literal(match self {
            Flaw::Character | Flaw::CurlyQuote | Flaw::OpenComment => return None,
            Flaw::Number => Literal::Float(0.0),
            Flaw::Vector => Literal::Vector(names.intern(&[0; 12])),
            Flaw::Escape | Flaw::OpenString => Literal::String(word::EMPTY),
        }))
    }
}

macro_rules! punctuation {
    ($($name:ident [$($byte:literal)+])*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Punct { $($name),* }

        impl Punct {
            /// The symbol that `text` starts with, and its length.
            #[inline]
            pub fn at_start_of(text: &[u8]) -> Option<(Punct, usize)> {
                match text {
                    $([$($byte,)+ ..] => Some((Punct::$name, [$($byte),+].len())),)*
                    _ => None,
                }
            }

            pub fn text(self) -> std::borrow::Cow<'static, str> {
                String::from_utf8_lossy(match self { $(Punct::$name => &[$($byte),+]),* })
            }
        }
    };
}

// Longer symbols come before those that they start with.
punctuation! {
    Ellipsis [b'.' b'.' b'.'] Range [b'.' b'.'] Dot [b'.']
    SetBits [b'(' b'+' b')'] ClearBits [b'(' b'-' b')'] OpenParen [b'('] CloseParen [b')']
    OpenBracket [b'['] CloseBracket [b']'] OpenBrace [b'{'] CloseBrace [b'}']
    Comma [b','] Semicolon [b';'] Scope [b':' b':'] Colon [b':'] Question [b'?'] Tilde [b'~']
    Paste [b'#' b'#'] Hash [b'#']
    Equal [b'=' b'='] Assign [b'=']
    NotEqualTypo [b'!' b'=' b'='] NotEqual [b'!' b'='] Not [b'!']
    Order [b'<' b'=' b'>'] Cross [b'>' b'<'] Power [b'*' b'^']
    ShiftLeftAssign [b'<' b'<' b'='] ShiftLeft [b'<' b'<'] LessEqual [b'<' b'='] Less [b'<']
    ShiftRightAssign [b'>' b'>' b'='] ShiftRight [b'>' b'>'] GreaterEqual [b'>' b'='] Greater [b'>']
    Increment [b'+' b'+'] PlusAssign [b'+' b'='] Plus [b'+']
    Decrement [b'-' b'-'] MinusAssign [b'-' b'='] Arrow [b'-' b'>'] Minus [b'-']
    StarAssign [b'*' b'='] Star [b'*'] SlashAssign [b'/' b'='] Slash [b'/']
    PercentAssign [b'%' b'='] Percent [b'%'] CaretAssign [b'^' b'='] Caret [b'^']
    AndNotAssign [b'&' b'~' b'='] AndAnd [b'&' b'&'] AndAssign [b'&' b'='] And [b'&']
    OrOr [b'|' b'|'] OrAssign [b'|' b'='] Or [b'|']
}
