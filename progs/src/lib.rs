//! The mod, addons and headers that come with multiprogs.
//!
//! The QuakeC beside this crate is compiled by `multiprogs-compiler` when the crate is built.

#![forbid(unsafe_code)]

/// One compiled program.
#[derive(Clone, Copy)]
pub struct Bundled {
    /// Its file name, such as `bots.dat`.
    pub name: &'static str,
    /// The contents of that file.
    pub dat: &'static [u8],
    /// The contents of its `.lno` file.
    pub lines: &'static [u8],
}

/// Our mod (`progs.dat` and `qwprogs.dat`) and our addons.
pub static PROGS: &[Bundled] = include!(concat!(env!("OUT_DIR"), "/progs.rs"));

/// The headers for addon authors: the path that `#include` takes, and the text.
pub static HEADERS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// The program with this file name, in any letter case.
pub fn find(name: &str) -> Option<&'static Bundled> {
    PROGS.iter().find(|progs| progs.name.eq_ignore_ascii_case(name))
}
