//! What a host calls: [`Vm`], the builtins that it supplies, and handles that outlast reloads.
//! Nothing else in the crate depends on these.

mod addons;
mod binding;
mod builtins;
mod calls;
mod entities;
mod function;
mod heap;
mod hooks;
mod loaders;
mod multiprogs;
mod observer;
mod typed;
mod vm;

pub use binding::Binding;
pub use builtins::Call;
pub use calls::Arguments;
pub use function::{Function, Parameters, Returned};
pub use hooks::Wrapped;
pub use loaders::{Files, Folder};
pub use observer::{Observer, Place};
pub use typed::{Argument, IntoBuiltin, Outcome};
pub use vm::Vm;
