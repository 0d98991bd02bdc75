//! `memalloc` and its kin. The memory lies among the globals, so their limit is its limit too.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use multiprogs_vm::{Fault, Global, ProgsId, Vm};

use super::table::Table;
use crate::Game;

const WORD: u32 = 4;
/// The list of blocks may be searched or shifted. This many cost the budget as much as a call.
const BLOCKS_A_CALL: u64 = 64;

struct Block {
    words: Range<u32>,
    addon: Option<ProgsId>,
}

/// The blocks in use, by their pointers.
#[derive(Default)]
pub struct Heap(RefCell<BTreeMap<u32, Block>>);

pub fn define(table: &Table) {
    table.define(384, "memalloc", allocate);
    table.define(385, "memfree", |game: &Game, pointer: i32| {
        let mut blocks = game.builtins.heap.0.borrow_mut();
        game.vm.charge(blocks.len() as u64 / BLOCKS_A_CALL);
        match blocks.remove(&(pointer as u32)) {
            Some(block) => game.vm.deallocate(&block.words),
            None if pointer == 0 => {}
            None => game.warn("memfree: the pointer is not from memalloc"),
        }
    });
    table.define(386, "memcpy", copy);
    table.define(387, "memfill8", |game: &Game, to: i32, byte: i32, size: i32, offset: i32| {
        let place = locate(game, to, offset, size)?;
        place.for_each(|at| set_byte(&game.vm, at, byte as u8));
        Ok::<_, Fault>(())
    });
}

impl Heap {
    /// Frees the blocks of an addon that has stopped.
    pub fn free_those_of(&self, vm: &Vm, addon: ProgsId) {
        let mut blocks = self.0.borrow_mut();
        let theirs = blocks.extract_if(.., |_, block| block.addon == Some(addon));
        theirs.for_each(|(_, block)| vm.deallocate(&block.words));
    }
}

fn allocate(game: &Game, size: i32) -> Result<i32, Fault> {
    let words = u32::try_from(size).ok().map(|size| size.div_ceil(WORD).max(1));
    let words = words.and_then(|words| game.vm.allocate(words));
    let words = words.ok_or_else(|| Fault::host(format!("memalloc: no room for {size} bytes")))?;
    let (mut blocks, pointer) = (game.builtins.heap.0.borrow_mut(), words.start * WORD);
    game.vm.charge(blocks.len() as u64 / BLOCKS_A_CALL + words.len() as u64);
    blocks.insert(pointer, Block { words, addon: game.vm.running_addon() });
    Ok(pointer as i32)
}

fn copy(
    game: &Game,
    to: i32,
    from: i32,
    size: i32,
    to_offset: i32,
    from_offset: i32,
) -> Result<(), Fault> {
    let bytes: Vec<_> =
        locate(game, from, from_offset, size)?.map(|at| byte(&game.vm, at)).collect();
    locate(game, to, to_offset, size)?.zip(bytes).for_each(|(at, it)| set_byte(&game.vm, at, it));
    Ok(())
}

/// The bytes at a pointer, if they lie in one block or in one global variable.
fn locate(game: &Game, pointer: i32, offset: i32, size: i32) -> Result<Range<u32>, Fault> {
    let start = pointer.wrapping_add(offset) as u32;
    let bytes = start..start.saturating_add(size as u32);
    let holds = |words: &Range<u32>| words.start * WORD <= start && bytes.end <= words.end * WORD;
    let blocks = game.builtins.heap.0.borrow();
    let in_variable = || {
        let caller = game.vm.caller().and_then(|id| game.vm.loaded(id));
        caller.is_some_and(|progs| {
            game.vm.charge(progs.dat().global_defs.len() as u64 / 4);
            progs.variables().any(|it| !it.bound && holds(&it.addresses))
        })
    };
    let in_block = blocks.range(..=start).next_back().is_some_and(|(_, block)| holds(&block.words));
    if !bytes.is_empty() && !in_block && !in_variable() {
        return Err(Fault::host(format!("{size} bytes at {start:#x} are in no block or variable")));
    }
    game.vm.charge(bytes.len() as u64);
    Ok(bytes)
}

fn byte(vm: &Vm, at: u32) -> u8 {
    vm.get::<i32>(Global::at(at / WORD)).to_le_bytes()[(at % WORD) as usize]
}

fn set_byte(vm: &Vm, at: u32, byte: u8) {
    let mut bytes = vm.get::<i32>(Global::at(at / WORD)).to_le_bytes();
    bytes[(at % WORD) as usize] = byte;
    vm.set(Global::at(at / WORD), i32::from_le_bytes(bytes));
}
