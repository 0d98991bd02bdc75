//! The server through the protocol. `tools/tests/editor` has a real editor and the real `check`.

mod addons;
mod broken;
mod completion;
mod editor;
mod navigation;
mod projects;
mod rename;
