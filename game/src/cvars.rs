//! A table of cvars, for an engine that has none of its own, and the rule for our numeric ones.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;

use hashbrown::HashMap;

use crate::parse_float;

const CAPACITY: usize = 4 << 20;
/// What a cvar counts for beyond its name and text.
const OVERHEAD: usize = 64;

/// The cvars would outgrow their capacity.
#[derive(Debug, thiserror::Error)]
#[error("a cvar was not set, as all together may hold at most {} MiB", CAPACITY >> 20)]
pub struct CvarsFull;

/// The number in one of our cvars, however it is written. If it is empty, that is the default.
/// So it is if it cannot be used, and then `warn` is told.
pub fn whole_number(
    cvar: &str,
    text: &str,
    range: RangeInclusive<u64>,
    default: u64,
    warn: &dyn Fn(String),
) -> u64 {
    let is_whole = |number: &f64| *number >= 0.0 && number.fract() == 0.0;
    let number = text.trim().parse().ok().filter(is_whole).map(|number| number as u64);
    number.filter(|number| range.contains(number)).unwrap_or_else(|| {
        if !text.trim().is_empty() {
            let end =
                if *range.end() == u64::MAX { "up".into() } else { format!("to {}", range.end()) };
            let expected = format!("a whole number from {} {end}", range.start());
            warn(format!("the cvar {cvar} is {text:?}, not {expected}; using {default}"));
        }
        default
    })
}

/// Named settings, in any letter case as on mvdsv.
/// Each keeps its text and its number.
#[derive(Debug, Default)]
pub struct Cvars {
    all: RefCell<HashMap<Vec<u8>, Cvar>>,
    bytes: Cell<usize>,
    changes: Cell<u64>,
}

#[derive(Debug)]
struct Cvar {
    text: Vec<u8>,
    value: f32,
}

impl Cvars {
    /// How often a cvar has been set.
    pub fn era(&self) -> u64 {
        self.changes.get()
    }

    /// A cvar's number; 0 if there is none.
    pub fn value(&self, name: &[u8]) -> f32 {
        self.all.borrow().get(&*key(name)).map_or(0.0, |cvar| cvar.value)
    }

    /// A cvar's text, if there is one.
    pub fn text(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.all.borrow().get(&*key(name)).map(|cvar| cvar.text.clone())
    }

    /// Creates a cvar unless it exists, and says whether it did.
    pub fn register(&self, name: &[u8], text: &[u8]) -> bool {
        !self.all.borrow().contains_key(&*key(name)) && self.set(name, text).is_ok()
    }

    /// Sets a cvar, creating it if need be.
    pub fn set(&self, name: &[u8], text: &[u8]) -> Result<(), CvarsFull> {
        let (mut all, name) = (self.all.borrow_mut(), &*key(name));
        let size = |text: &[u8]| OVERHEAD + name.len() + text.len();
        let bytes = self.bytes.get() - all.get(name).map_or(0, |old| size(&old.text)) + size(text);
        if bytes > CAPACITY {
            return Err(CvarsFull);
        }
        self.bytes.set(bytes);
        self.changes.update(|changes| changes + 1);
        all.entry_ref(name).insert(Cvar { text: text.to_vec(), value: parse_float(text) });
        Ok(())
    }
}

#[inline]
fn key(name: &[u8]) -> Cow<'_, [u8]> {
    if name.iter().any(u8::is_ascii_uppercase) {
        name.to_ascii_lowercase().into()
    } else {
        name.into()
    }
}
