//! A table of cvars, for an engine that has none of its own.

use std::cell::RefCell;

use hashbrown::HashMap;

use crate::parse_float;

/// Named settings. Each keeps its text and, since mods ask for it so often, its number.
#[derive(Debug, Default)]
pub struct Cvars(RefCell<HashMap<Vec<u8>, Cvar>>);

#[derive(Debug)]
struct Cvar {
    text: Vec<u8>,
    value: f32,
}

impl Cvars {
    /// A cvar's number; 0 if there is none.
    pub fn value(&self, name: &[u8]) -> f32 {
        self.0.borrow().get(name).map_or(0.0, |cvar| cvar.value)
    }

    /// A cvar's text, if there is one.
    pub fn text(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.0.borrow().get(name).map(|cvar| cvar.text.clone())
    }

    /// Creates a cvar unless it exists, and says whether it did.
    pub fn register(&self, name: &[u8], text: &[u8]) -> bool {
        let is_new = !self.0.borrow().contains_key(name);
        if is_new {
            self.set(name, text);
        }
        is_new
    }

    /// Sets a cvar, creating it if need be.
    pub fn set(&self, name: &[u8], text: &[u8]) {
        let cvar = Cvar { text: text.to_vec(), value: parse_float(text) };
        self.0.borrow_mut().entry_ref(name).insert(cvar);
    }
}
