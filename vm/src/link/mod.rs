//! Links each progs into the one address space, so that a call across progs is an ordinary call.
//!
//! A load has two steps. [`Vm::plan`] finds everything that could fail and changes nothing;
//! [`Vm::commit`] cannot fail. That is what makes a load all or nothing.

mod addons;
mod advice;
mod fields;
mod functions;
mod hooks;
mod load;
mod loaded;
mod names;
mod sharing;
mod symbols;
mod usage;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use multiprogs_dat::Family;

pub(crate) use advice::mismatch;
pub use fields::FieldInfo;
pub(crate) use functions::{Callee, Chain, Functions};
pub use hooks::Hook;
pub(crate) use hooks::Target;
pub(crate) use load::{normal_name, read};
pub use loaded::{Loaded, ProgsId, Variable};
pub(crate) use names::{Found, Scope};
pub(crate) use symbols::stem;
pub(crate) use usage::{Use, union};

use crate::Config;
#[cfg(doc)]
use crate::Vm;
use crate::memory::Memory;

/// The most progs at one time, the main one included.
pub const MAX_PROGS: usize = 64;

pub(crate) struct Linker {
    pub family: Family,
    /// By number.
    pub progs: RefCell<Vec<Option<Rc<Loaded>>>>,
    pub functions: Functions,
    fields: RefCell<fields::Fields>,
    shared: RefCell<sharing::Shared>,
    hooks: RefCell<hooks::Hooks>,
    /// The globals of the entry points that the main progs lacks.
    stand_ins: RefCell<Vec<(&'static str, u32)>>,
    /// The globals of departed addons, which are not reused while their code may be on the stack.
    abandoned: RefCell<Vec<Range<u32>>>,
    /// Whether `initents` has run, so that an addon loaded now must get its own.
    entities_initialised: Cell<bool>,
    /// The last progs that the host loaded, which the next one's `init` is told.
    last_loaded: Cell<ProgsId>,
    pub state: StateSlots,
}

/// The system globals and fields that the state opcodes use.
pub(crate) struct StateSlots {
    pub frame: u32,
    pub weaponframe: u32,
    pub think: u32,
    pub nextthink: u32,
}

impl StateSlots {
    /// These have the same address in both games.
    pub const SELF: u32 = 28;
    pub const OTHER: u32 = 29;
    pub const TIME: u32 = 31;
    /// The seconds from one state to the next.
    pub const INTERVAL: f32 = 0.1;
}

impl Linker {
    pub fn new(config: &Config, family: Family, memory: &Memory) -> Linker {
        let layout = config.layout.unwrap_or(family);
        let fields = fields::Fields::new(layout, family, &config.hidden_fields, &memory.entities);
        let field =
            |name: &str| fields.first_named(name.as_bytes()).map_or(0, |field| field.offset);
        Linker {
            family,
            progs: RefCell::default(),
            functions: Functions::default(),
            state: StateSlots {
                frame: field("frame"),
                weaponframe: field("weaponframe"),
                think: field("think"),
                nextthink: field("nextthink"),
            },
            fields: RefCell::new(fields),
            shared: RefCell::new(sharing::Shared::new(layout, family)),
            hooks: RefCell::default(),
            stand_ins: RefCell::default(),
            abandoned: RefCell::default(),
            entities_initialised: Cell::new(false),
            last_loaded: Cell::new(ProgsId::MAIN),
        }
    }
}
