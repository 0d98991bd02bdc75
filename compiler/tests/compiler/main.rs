//! The compiler through its public interface. The programs that it makes run on the reference
//! engine, and the command's own tests are in `tools/`.

mod diagnostics;
mod index;
mod language;
mod limits;
mod listings;
mod old_fteqcc;
mod output;
mod projects;
mod properties;
mod support;
mod workloads;
