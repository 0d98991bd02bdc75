//! The machine as a host sees it: its API, and what it promises about addons, on every engine.

mod api;
mod blame;
mod chains;
mod heap;
mod hooks;
mod host;
mod isolation;
mod limits;
mod memory;
mod ownership;
mod reloading;
mod strings;
