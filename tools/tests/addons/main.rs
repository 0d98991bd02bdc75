//! The command as an addon author uses it: to call, check, inspect, debug and profile progs.

mod build;
mod call;
mod check;
mod console;
mod debug;
mod files;
mod header;
mod inspect;
mod merge;
mod misbehaving;
mod played;
mod profile;
mod sources;
mod suites;
mod support;
mod tutorial;
