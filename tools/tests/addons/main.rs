//! The command as an addon author uses it: `call`, `test`, `header`, `check` and the console.

mod call;
mod check;
mod console;
mod header;
mod suites;
mod support;
mod tutorial;
