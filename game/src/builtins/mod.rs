//! Every builtin, by subject. Each file has a `define` that lists its numbers and names.
//!
//! Up to number 78 all engines agree, and the number decides. Above it they collide, so the name
//! that a progs declares comes first; where several builtins share a number, the first one
//! defined serves the files whose names were stripped.

mod aim;
mod buffers;
mod calendar;
mod clients;
mod debug;
mod effects;
mod entities;
mod extensions;
mod format;
mod heap;
mod markup;
mod maths;
mod messages;
mod prices;
mod radius;
mod reflection;
mod rerelease;
mod search;
mod server;
mod strings;
mod surfaces;
mod table;
mod words;
mod world;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use multiprogs_vm::{Observer, ProgsId, Str, Vm};

use self::table::Table;
use crate::memo::Memo;
use crate::{Game, tokenize};

const LAST_AGREED_NUMBER: u32 = 78;

/// What builtins remember from one call to the next.
#[derive(Default)]
pub(crate) struct State {
    words: words::Words,
    buffers: buffers::Buffers,
    effects: effects::NamedEffects,
    fields: reflection::KnownFields,
    heap: heap::Heap,
    server_info: clients::ServerInfo,
    surfaces: surfaces::Surfaces,
    texts: rerelease::Texts,
    is_rerelease: Cell<bool>,
    solids: RefCell<radius::Solids>,
    models: Memo<entities::Model>,
    cvar_values: Memo<f32>,
    cvar_texts: Memo<Str>,
    is_changing_level: Cell<bool>,
    tracer: Cell<Option<Rc<dyn Observer>>>,
}

impl State {
    /// Splits a console line into the words that `argv` gives.
    pub fn tokenize(&self, line: &[u8]) {
        self.words.set(tokenize(line));
    }

    /// Frees what an addon that has stopped was holding.
    pub fn clear_up_after(&self, vm: &Vm, addon: ProgsId) {
        self.heap.free_those_of(vm, addon);
        self.buffers.delete_those_of(addon);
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
    markup::define_plain(vm);
    entities::define_plain(vm);
}

pub(crate) fn define_all(game: &Rc<Game>) {
    let table = Table::new(game);
    define_plain_builtins(&game.vm);
    words::define(&table);
    maths::define(&table);
    entities::define(&table);
    radius::define(&table);
    world::define(&table);
    messages::define(&table);
    server::define(&table);
    clients::define(&table);
    debug::define(&table);
    extensions::define(&table);
    effects::define(&table);
    surfaces::define(&table);
    buffers::define(&table);
    heap::define(&table);
    search::define(&table);
    calendar::define(&table);
    reflection::define(&table);
    // Last, as the numbers that it uses mean other things in a file whose names were stripped.
    rerelease::define(&table);
    game.builtins.is_rerelease.set(rerelease::is_rerelease(game.vm.main().dat()));
}
