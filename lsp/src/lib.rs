//! A language server for QuakeC.
//!
//! After each change a thread compiles the projects of the open files afresh, which is quick enough
//! that nothing is incremental. Requests are answered from the compiler's
//! [index](multiprogs_compiler::index).
//!
//! `server` speaks the protocol, `workspace` finds each file's `project`, and `requests` has the
//! answers. The crate runs no QuakeC: what it needs of a machine comes through [`Host`].

#![forbid(unsafe_code)]

mod addon;
mod background;
mod comments;
mod diagnostics;
mod lookup;
mod paths;
mod project;
mod requests;
mod server;
mod settings;
mod sources;
mod text;
mod transport;
mod workspace;

use std::path::Path;

use anyhow::Result;
use multiprogs_compiler::{Options, Severity};
use multiprogs_dat::Progs;

pub use server::serve;
pub use settings::Choices;
pub use transport::connect;

/// What the program around the server does for it.
pub trait Host: Send + Sync {
    /// The compiler's options for a line of flags, which may be empty.
    fn options(&self, flags: &str) -> Result<Options<'static>>;

    /// Reads the compiled mod that a user means by a path.
    fn read_mod(&self, path: &Path) -> Result<Progs>;

    /// Loads an addon into that mod, and says what does not fit.
    fn check(&self, mod_path: &Path, addon: &Progs) -> Result<Vec<(Severity, String)>>;
}
