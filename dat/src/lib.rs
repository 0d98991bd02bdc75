//! Reads, writes and checks compiled QuakeC: `progs.dat` in versions 6 and 7, and `.lno` files.
//!
//! This crate also says what each opcode means, once, for the compiler and every engine:
//! [`Opcode`] gives a [`Form`], and [`Op`] holds the arithmetic. It runs nothing.

#![forbid(unsafe_code)]

pub mod analysis;
mod arithmetic;
mod check;
mod error;
mod escape;
mod extents;
mod file_name;
mod form;
mod lines;
mod messages;
mod number;
mod opcode;
mod platform;
mod progs;
mod read;
mod system;
mod wide;
mod write;

pub use arithmetic::{Cast, Op, Operation, Words, truncate};
pub use error::{Error, Part};
pub use escape::{Escaped, Quoted, escaped};
pub use extents::Extents;
pub use file_name::{FileName, Listing};
pub use form::{Form, Role, Test};
pub use messages::{Said, nearest, shortened};
pub use number::{looks_like_float, number_text};
pub use opcode::Opcode;
pub use progs::{Body, Def, Format, Function, Progs, Statement, Type};
pub use system::{Family, SystemDef, header_crc};

pub use wide::{WideOp, join_words, split_words};

/// The global that holds the first word of a function's result.
pub const RETURN: u32 = 1;
/// The global that holds the first word of the first argument. Each argument has three words.
pub const PARAMETERS: u32 = 4;
/// How many arguments travel in the parameter globals.
pub const MAX_PARAMETERS: usize = 8;
/// The first global after the parameters, where the system globals start.
pub const RESERVED_GLOBALS: u32 = 28;
/// The bit that marks a pointer in a file as a byte offset into that file's own globals.
pub const RELATIVE_POINTER: u32 = 1 << 31;
/// The largest file that [`Progs::read`] accepts, in bytes.
pub const MAX_FILE_SIZE: usize = 256 << 20;

/// The global that holds the first word of argument `index`.
pub const fn parameter(index: usize) -> u32 {
    PARAMETERS + 3 * index as u32
}

/// The name of the `shared` global that holds the argument `index` places after those. It is no
/// identifier, so it cannot meet a program's own.
pub fn later_argument(index: usize) -> String {
    format!("argument*{}", MAX_PARAMETERS + 1 + index)
}
