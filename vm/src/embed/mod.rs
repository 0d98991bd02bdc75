//! What a program that embeds the machine reaches for first: loaders, handles that outlast
//! reloads, and hooks written in Rust. Nothing else in the crate depends on these.

mod binding;
mod function;
mod loaders;
mod wrap;

pub use binding::Binding;
pub use function::{Function, Parameters, Returned};
pub use loaders::{Files, Folder};
pub use wrap::Wrapped;
