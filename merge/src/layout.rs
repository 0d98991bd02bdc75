//! Drops the addons' globals that no statement uses, and checks that the rest fit version 6.

use std::ops::Range;

use multiprogs_dat::analysis::PADDING;
use multiprogs_dat::{Progs, Role};

use crate::Error;
use crate::linked::{Linked, MOD, with_globals};

/// What an operand of 16 bits can name.
const MAX_GLOBALS: usize = 1 << 16;

pub fn compact(mut program: Progs, linked: &Linked) -> Result<Progs, Error> {
    let after_mod = linked.after_mod();
    program.globals.extend([0; PADDING]);
    let is_live = find_live(&program, after_mod.global);
    // Order is kept, so the words of a vector and the locals of a function stay together.
    let count_before =
        |count: &mut u32, &is_live| Some(std::mem::replace(count, *count + u32::from(is_live)));
    let places: Vec<u32> = is_live.iter().scan(0, count_before).collect();
    let place = |word: u32| places.get(word as usize).copied().unwrap_or(0);

    let mut words = is_live.iter();
    program.globals.retain(|_| words.next() == Some(&true));
    program.global_defs.retain(|def| is_live.get(def.offset as usize) == Some(&true));
    program.global_defs.iter_mut().for_each(|def| def.offset = place(def.offset));
    program.statements.iter_mut().for_each(|it| *it = with_globals(it, place));
    for function in program.functions.iter_mut().filter(|it| it.code().is_some()) {
        function.first_local = place(function.first_local);
    }
    // Engines know a builtin that goes by its name from these zeros.
    for builtin in &mut program.functions[after_mod.function as usize..] {
        if builtin.code().is_none() {
            (builtin.first_local, builtin.local_words) = (0, 0);
        }
    }

    let refuse = |reason| Error::Refused { place: linked.parts[MOD].name().into(), reason };
    let (all, own) = (program.globals.len(), linked.parts[MOD].dat().globals.len());
    if all > MAX_GLOBALS {
        return Err(refuse(format!(
            "with the addons it would have {all} globals ({own} its own), and version 6 holds \
             {MAX_GLOBALS}; merge fewer addons, build them with -O2, or make their arrays smaller"
        )));
    }
    Ok(program)
}

fn find_live(program: &Progs, own_words: u32) -> Vec<bool> {
    let mut is_live = vec![false; program.globals.len()];
    let within = |words: Range<u32>| {
        let end = program.globals.len().min(words.end as usize);
        end.min(words.start as usize)..end
    };
    is_live[within(0..own_words)].fill(true);
    for (role, word) in program.statements.iter().flat_map(|statement| statement.roles()) {
        let width = match role {
            Role::Read(width) | Role::Write(width) => width,
            Role::ReadAny => 3,
            _ => continue,
        };
        is_live[within(word..word + u32::from(width))].fill(true);
    }
    for function in program.functions.iter().filter(|it| it.code().is_some()) {
        is_live[within(function.frame())].fill(true);
    }
    for def in &program.global_defs {
        let words = &mut is_live[within(def.words())];
        if words.contains(&true) {
            words.fill(true);
        }
    }
    is_live
}
