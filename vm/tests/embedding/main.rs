//! The machine as a host sees it: its API, and what it promises about addons, on every engine.

mod api;
mod chains;
mod heap;
mod hooks;
mod host;
mod isolation;
mod limits;
mod memory;
mod reloading;
mod strings;
