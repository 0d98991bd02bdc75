//! String buffers: numbered lists of strings, which may have gaps. The results of a file search
//! are kept in one too.

use std::cell::{Cell, RefCell};

use multiprogs_vm::{Fault, ProgsId, Str, Text};

use super::table::{Int, Table, append};
use crate::Game;
use crate::text::Buffer;

/// What all buffers may hold together.
const MAX_BYTES: usize = 64 << 20;
/// What a buffer, or a place in one, counts for beyond its text.
const OVERHEAD: usize = 32;

type Place = Option<Box<[u8]>>;

struct List {
    /// It never ends in a gap.
    places: Vec<Place>,
    addon: Option<ProgsId>,
}

#[derive(Default)]
pub struct Buffers {
    /// By handle.
    lists: RefCell<Vec<Option<List>>>,
    bytes: Cell<usize>,
}

pub fn define(table: &Table) {
    table.define(460, "buf_create", |game: &Game| create(game, Vec::new()));
    table.define(461, "buf_del", delete);
    table.define(462, "buf_getsize", size);
    table.define(463, "buf_copy", copy);
    table.define(464, "buf_sort", sort);
    table.define(465, "buf_implode", implode);
    table.define(466, "bufstr_get", get);
    table.define(467, "bufstr_set", |game: &Game, handle, index: Int, text: Text| {
        if index.0 < 0 { Ok(()) } else { put(game, handle, index.index(), Some(text[..].into())) }
    });
    table.define(468, "bufstr_add", add);
    table.define(469, "bufstr_free", |game: &Game, handle, index: Int| {
        put(game, handle, index.index(), None)
    });
}

impl Buffers {
    /// Frees those of an addon that has stopped.
    pub fn delete_those_of(&self, addon: ProgsId) {
        for list in self.lists.borrow_mut().iter_mut() {
            self.count_out(list.take_if(|list| list.addon == Some(addon)));
        }
    }

    fn count_out(&self, list: Option<List>) {
        self.bytes.update(|bytes| bytes - list.map_or(0, |list| OVERHEAD + weight(&list.places)));
    }

    /// Counts `new` bytes in place of `old` ones, if there is room.
    fn exchange(&self, old: usize, new: usize) -> Result<(), Fault> {
        let bytes = (self.bytes.get() - old).saturating_add(new);
        if bytes > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            return Err(Fault::host(format!("the string buffers would exceed {limit} MiB")));
        }
        self.bytes.set(bytes);
        Ok(())
    }
}

fn weight(places: &[Place]) -> usize {
    places.iter().map(|place| OVERHEAD + place.as_ref().map_or(0, |text| text.len())).sum()
}

/// Works on a buffer's places, or warns that there is no such buffer.
fn with<T>(game: &Game, handle: Int, work: impl FnOnce(&mut Vec<Place>) -> T) -> Option<T> {
    let mut lists = game.builtins.buffers.lists.borrow_mut();
    let list = lists.get_mut(handle.index()).and_then(Option::as_mut);
    if list.is_none() {
        game.warn(format_args!("{} is no string buffer or search", handle.0));
    }
    list.map(|list| work(&mut list.places))
}

/// Makes a buffer, and gives its handle.
pub fn create(game: &Game, places: Vec<Place>) -> Result<f32, Fault> {
    let buffers = &game.builtins.buffers;
    buffers.exchange(0, OVERHEAD + weight(&places))?;
    let mut lists = buffers.lists.borrow_mut();
    let handle = lists.iter().take_while(|list| list.is_some()).count();
    game.vm.charge_for_bytes(handle * OVERHEAD);
    if handle == lists.len() {
        lists.push(None);
    }
    lists[handle] = Some(List { places, addon: game.vm.running_addon() });
    Ok(handle as f32)
}

pub fn delete(game: &Game, handle: Int) {
    let buffers = &game.builtins.buffers;
    buffers.count_out(buffers.lists.borrow_mut().get_mut(handle.index()).and_then(Option::take));
}

pub fn size(game: &Game, handle: Int) -> f32 {
    with(game, handle, |places| places.len() as f32).unwrap_or(-1.0)
}

pub fn get(game: &Game, handle: Int, index: Int) -> Result<Str, Fault> {
    let text = |places: &mut Vec<Place>| Some(game.vm.string(places.get(index.index())?.as_ref()?));
    with(game, handle, text).flatten().unwrap_or(Ok(Str::NULL))
}

fn put(game: &Game, handle: Int, index: usize, text: Place) -> Result<(), Fault> {
    let buffers = &game.builtins.buffers;
    let put = |places: &mut Vec<Place>| {
        if index >= places.len() {
            if text.is_none() {
                return Ok(());
            }
            let added = (index + 1 - places.len()).saturating_mul(OVERHEAD);
            buffers.exchange(0, added)?;
            game.vm.charge_for_bytes(added);
            places.resize(index + 1, None);
        }
        buffers.exchange(weight(&places[index..=index]), weight(std::slice::from_ref(&text)))?;
        places[index] = text;
        trim(buffers, places);
        Ok(())
    };
    with(game, handle, put).unwrap_or(Ok(()))
}

/// Drops the gaps at the end, and the memory that many of them took.
fn trim(buffers: &Buffers, places: &mut Vec<Place>) {
    while places.pop_if(|last| last.is_none()).is_some() {
        buffers.bytes.update(|bytes| bytes - OVERHEAD);
    }
    if places.len() < places.capacity() / 4 {
        places.shrink_to_fit();
    }
}

/// Puts a string at the end or else in the first gap, and says where.
fn add(game: &Game, handle: Int, text: Text, at_end: bool) -> Result<f32, Fault> {
    let choose = |places: &mut Vec<Place>| {
        if at_end {
            return places.len();
        }
        game.vm.charge_for_bytes(places.len() * OVERHEAD);
        places.iter().take_while(|place| place.is_some()).count()
    };
    let Some(index) = with(game, handle, choose) else { return Ok(-1.0) };
    put(game, handle, index, Some(text[..].into())).map(|()| index as f32)
}

fn copy(game: &Game, from: Int, to: Int) -> Result<(), Fault> {
    let Some(copy) = with(game, from, |places| places.clone()) else { return Ok(()) };
    game.vm.charge_for_bytes(weight(&copy));
    let replace = |places: &mut Vec<Place>| {
        game.builtins.buffers.exchange(weight(places), weight(&copy)).map(|()| *places = copy)
    };
    with(game, to, replace).unwrap_or(Ok(()))
}

/// Compares the first `length` bytes, or all if that is 0. The gaps are closed.
fn sort(game: &Game, handle: Int, length: Int, backwards: bool) {
    let length = if length.0 > 0 { length.index() } else { usize::MAX };
    with(game, handle, |places| {
        game.vm.charge_for_bytes(weight(places) * (places.len() + 1).ilog2() as usize);
        places.sort_by(|a, b| match (a, b) {
            (Some(a), Some(b)) => {
                let order = a[..a.len().min(length)].cmp(&b[..b.len().min(length)]);
                if backwards { order.reverse() } else { order }
            }
            _ => a.is_none().cmp(&b.is_none()),
        });
        trim(&game.builtins.buffers, places);
    });
}

fn implode(game: &Game, handle: Int, glue: Text) -> Result<Str, Fault> {
    let join = |places: &mut Vec<Place>| {
        game.vm.charge_for_bytes(places.len() * OVERHEAD);
        let mut joined = Buffer::new();
        for (index, text) in places.iter().flatten().enumerate() {
            append(&mut joined, if index == 0 { b"" } else { &glue })?;
            append(&mut joined, text)?;
        }
        game.vm.string(joined)
    };
    with(game, handle, join).unwrap_or(Ok(Str::NULL))
}
