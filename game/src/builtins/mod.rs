//! Every builtin, by subject. Each file has a `define` that lists its numbers and names.
//!
//! Up to number 78 all engines agree, and the number decides. Above it they collide, so the name
//! that a progs declares comes first; where several builtins share a number, the first one
//! defined serves the files whose names were stripped.

mod aim;
mod clients;
mod debug;
mod entities;
mod extensions;
mod format;
mod maths;
mod messages;
mod prices;
mod radius;
mod server;
mod strings;
mod table;
mod world;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use multiprogs_vm::{Observer, Vm};

use self::table::Table;
use crate::{Game, tokenize};

const LAST_AGREED_NUMBER: u32 = 78;
/// The most words that `tokenize` keeps.
const MAX_WORDS: usize = 65_536;

/// What builtins remember from one call to the next.
#[derive(Default)]
pub(crate) struct State {
    /// Whether `SV_ParseClientCommand` has handed a command back that `clientcommand` does not know.
    pub command_was_declined: Rc<Cell<bool>>,
    /// What `argv` gives.
    words: RefCell<Vec<Vec<u8>>>,
    solids: RefCell<radius::Solids>,
    is_changing_level: Cell<bool>,
    tracer: Cell<Option<Rc<dyn Observer>>>,
}

impl State {
    /// Splits a line into the words that `argv` gives, and counts them.
    pub fn tokenize(&self, line: &[u8]) -> f32 {
        let words = tokenize(line);
        self.words.replace(words.into_iter().take(MAX_WORDS).map(<[u8]>::to_vec).collect());
        self.words.borrow().len() as f32
    }

    /// Undoes `traceon`.
    pub fn end_trace(&self, vm: &Vm) {
        if let Some(tracer) = self.tracer.take() {
            vm.unobserve(&*tracer);
        }
    }
}

/// Supplies the builtins that need no [`Game`]: maths, strings and searches.
pub fn define_plain_builtins(vm: &Vm) {
    vm.prefer_names_above(LAST_AGREED_NUMBER);
    maths::define_plain(vm);
    strings::define_plain(vm);
    entities::define_plain(vm);
}

pub(crate) fn define_all(game: &Rc<Game>) {
    let table = Table::new(game);
    define_plain_builtins(&game.vm);
    strings::define(&table);
    maths::define(&table);
    entities::define(&table);
    radius::define(&table);
    world::define(&table);
    messages::define(&table);
    server::define(&table);
    clients::define(&table);
    debug::define(&table);
    extensions::define(&table);
}
