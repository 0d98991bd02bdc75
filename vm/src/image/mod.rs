//! The linked program: every progs relocated into one memory, so that a call across progs is an
//! ordinary call. An image runs nothing, and knows nothing of the code that is made from it.
//!
//! Whatever could make such code wrong is a method of [`Edit`], and the only way to get one,
//! [`Image::edit`], returns what the change has invalidated.

mod advice;
mod builtins;
mod edit;
mod entities;
mod fields;
mod functions;
mod hooks;
mod intrinsic;
mod load;
mod loaded;
mod names;
mod notices;
mod reload;
mod routine;
mod sharing;
mod stores;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use multiprogs_dat::Family;

pub(crate) use builtins::Builtin;
pub(crate) use edit::{Edit, Invalidation, Invalidations};
pub use entities::Touched;
pub use fields::FieldInfo;
pub(crate) use functions::Callee;
pub use hooks::Hook;
pub(crate) use hooks::Target;
pub use intrinsic::Intrinsic;
pub use loaded::{Loaded, Variable};
pub(crate) use names::{Found, Scope};
pub(crate) use routine::{Caller, Direct, HookRole, Routine};

use crate::memory::{Memory, Random, Strings, Text, TextIndex};
use crate::{Config, Fault, Global, Loader, Notice, ProgsId, Str, Value};

type LoadWatcher = dyn Fn(&Loaded) -> Result<(), Fault>;

/// A main progs and its addons, linked: their names, globals, entities, functions and hooks.
///
/// A [`Vm`](crate::Vm) dereferences to its image, so all of these methods can be called on that.
pub struct Image {
    pub(crate) config: Config,
    pub(crate) memory: Memory,
    pub(crate) strings: Strings,
    pub(crate) text_index: TextIndex,
    pub(crate) random: Random,
    pub(crate) functions: functions::Functions,
    pub(crate) builtins: builtins::Builtins,
    pub(crate) state: StateSlots,
    /// Whether `initents` has run, so that an addon loaded now must get its own.
    pub(crate) entities_initialised: Cell<bool>,
    /// The last progs that the host loaded, which the next one's `init` is told.
    pub(crate) last_loaded: Cell<ProgsId>,
    /// What the host wants called with each addon that is loaded.
    pub(crate) load_watcher: RefCell<Option<Rc<LoadWatcher>>>,
    loader: Box<dyn Loader>,
    family: Family,
    /// By number.
    progs: RefCell<Vec<Option<Rc<Loaded>>>>,
    fields: RefCell<fields::Fields>,
    shared: RefCell<sharing::Shared>,
    hooks: RefCell<hooks::Hooks>,
    stores: RefCell<stores::Stores>,
    /// The globals of the entry points that the main progs lacks.
    stand_ins: RefCell<Vec<(&'static str, u32)>>,
    /// The globals of departed addons, which are not reused while their code may be on the stack.
    abandoned: RefCell<Vec<Range<u32>>>,
    notices: RefCell<Vec<Notice>>,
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

impl Image {
    /// Links `main` as progs 0.
    pub(crate) fn new(config: Config, loader: Box<dyn Loader>, main: &str) -> Result<Image, Fault> {
        let memory = Memory::new(&config).map_err(|reason| Fault::refused(main, reason))?;
        let dat = load::read(&*loader, main)?;
        let family = dat.family().unwrap_or(Family::NetQuake);
        let layout = config.layout.unwrap_or(family);
        let fields = fields::Fields::new(layout, family, &config.hidden_fields, &memory.entities);
        let field =
            |name: &str| fields.first_named(name.as_bytes()).map_or(0, |field| field.offset);
        let image = Image {
            strings: Strings::new(&dat.strings, config.string_bytes),
            text_index: TextIndex::default(),
            random: Random(Cell::new(config.seed)),
            functions: functions::Functions::default(),
            builtins: builtins::Builtins::default(),
            state: StateSlots {
                frame: field("frame"),
                weaponframe: field("weaponframe"),
                think: field("think"),
                nextthink: field("nextthink"),
            },
            entities_initialised: Cell::new(false),
            last_loaded: Cell::new(ProgsId::MAIN),
            load_watcher: RefCell::default(),
            progs: RefCell::default(),
            fields: RefCell::new(fields),
            shared: RefCell::new(sharing::Shared::new(layout, family)),
            hooks: RefCell::default(),
            stores: RefCell::default(),
            stand_ins: RefCell::default(),
            abandoned: RefCell::default(),
            notices: RefCell::default(),
            config,
            memory,
            loader,
            family,
        };
        let plan = image.plan(main, dat, ProgsId::MAIN)?;
        // No code has been made yet, so there is none to invalidate.
        let _ = image.edit(|edit| edit.commit(plan));
        Ok(image)
    }

    /// The settings it was made with.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The main progs' game: NetQuake unless its checksum is QuakeWorld's.
    pub fn family(&self) -> Family {
        self.family
    }

    /// The main progs.
    pub fn main(&self) -> Rc<Loaded> {
        self.loaded(ProgsId::MAIN).expect("the main progs is never unloaded")
    }

    /// Reads a global.
    #[inline]
    pub fn get<T: Value>(&self, global: Global<T>) -> T {
        T::from_words(self.memory.read(global.offset(), T::WIDTH))
    }

    /// The bytes of a string, or `None` for a value that is no string.
    pub fn checked_text(&self, string: Str) -> Option<Text> {
        self.strings.text(string.0)
    }

    /// A number that is the same for strings of the same text, and 0 for empty ones.
    /// It holds while such a string is alive.
    #[inline]
    pub fn identity(&self, string: Str) -> u32 {
        self.strings.identity(string.0)
    }

    /// A count that rises whenever strings are freed. Until then, each string value keeps its text.
    #[inline]
    pub fn string_era(&self) -> u64 {
        self.strings.collections.get()
    }
}
