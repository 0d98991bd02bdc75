//! A QuakeC virtual machine that links addons into compiled mods.
//!
//! A [`Vm`] holds a main progs and its addons in one address space. It knows no Quake: the host
//! supplies files through a [`Loader`] and builtins through [`Vm::define`]. Any builtin may call
//! back into the machine, so everything takes `&self`.

mod builtin;
mod config;
mod embed;
mod execute;
mod fast;
mod fault;
mod link;
mod memory;
mod notice;
mod optimise;
mod value;
mod vm;

pub use builtin::{Argument, Call, IntoBuiltin, Intrinsic, Outcome};
pub use config::{Config, EngineKind, Loader, SpawnOrder, Techniques};
pub use embed::{Binding, Files, Folder, Function, Parameters, Returned, Wrapped};
pub use execute::{Arguments, MAX_DEPTH, Observer, Place, Site};
pub use fault::{Cause, Fault, Frame};
pub use link::{FieldInfo, Hook, Loaded, MAX_PROGS, ProgsId, Variable};
pub use memory::{EntityRef, Text, Touched};
pub use multiprogs_dat::{Family, Type};
pub use notice::{Notice, NoticeKind};
pub use value::{Entity, Field, Func, Global, Str, Value, Variant, Vector};
pub use vm::Vm;
