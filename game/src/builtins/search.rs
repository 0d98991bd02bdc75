//! Which files the game has.

use bstr::ByteSlice;
use multiprogs_dat::FileName;
use multiprogs_vm::{Fault, Str, Text};

use super::buffers;
use super::table::Table;
use crate::Game;

pub fn define(table: &Table) {
    table.define(444, "search_begin", search);
    table.define(445, "search_end", buffers::delete);
    table.define(446, "search_getsize", buffers::size);
    table.define(447, "search_getfilename", buffers::get);
    table.define(503, "whichpack", |game: &Game, name: Text| {
        let pack = FileName::new(&*name).and_then(|name| game.engine.pack_of(name.as_ref()));
        pack.map_or(Ok(Str::NULL), |pack| game.vm.string(pack))
    });
}

/// Lists the files of one folder whose names fit a pattern. It gives -1 if there are none.
fn search(game: &Game, pattern: Text) -> Result<f32, Fault> {
    let Some(pattern) = FileName::new(&*pattern) else { return Ok(-1.0) };
    let pattern: &[u8] = pattern.as_ref();
    let (folder, wanted) = pattern.rsplit_once_str("/").unwrap_or((b"", pattern));
    let mut names = game.engine.list_files(folder);
    game.vm.charge_for_bytes(wanted.len() * names.iter().map(Vec::len).sum::<usize>());
    names.retain(|name| fits(name, wanted));
    names.sort_by_cached_key(|name| name.to_ascii_lowercase());
    names.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
    if names.is_empty() {
        return Ok(-1.0);
    }
    let start = &pattern[..pattern.len() - wanted.len()];
    buffers::create(game, names.iter().map(|name| Some([start, name].concat().into())).collect())
}

/// In a pattern `?` is any character, and `*` any run of them. Letter case does not count.
fn fits(name: &[u8], pattern: &[u8]) -> bool {
    // For each length, whether that much of the name fits the pattern so far.
    let mut fitting = vec![false; name.len() + 1];
    fitting[0] = true;
    for mark in pattern {
        if *mark == b'*' {
            let shortest = fitting.iter().take_while(|&&fits| !fits).count();
            fitting[shortest..].fill(true);
        } else {
            for (index, byte) in name.iter().enumerate().rev() {
                fitting[index + 1] =
                    fitting[index] && (*mark == b'?' || mark.eq_ignore_ascii_case(byte));
            }
            fitting[0] = false;
        }
    }
    fitting[name.len()]
}

#[test]
fn patterns_fit_whole_names() {
    let fitting = |pattern: &str| {
        ["dm4.bsp", "DM10.BSP", "dm4.ent"].map(|name| fits(name.as_bytes(), pattern.as_bytes()))
    };
    assert_eq!(fitting("*.bsp"), [true, true, false]);
    assert_eq!(fitting("dm?.*"), [true, false, true]);
    assert_eq!(fitting("*4*t"), [false, false, true]);
    assert_eq!(fitting("dm"), [false; 3]);
}
