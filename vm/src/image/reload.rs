//! Puts a new version of an addon in the place of the old one, with the old one's state.

use std::rc::Rc;

use hashbrown::HashMap;
use multiprogs_dat::Type;
use multiprogs_dat::analysis::{Symbol, stem};

use super::load::Plan;
use super::{Edit, Loaded};

impl Edit<'_> {
    /// The function values that the addon has stored stay, and now mean the new functions.
    pub fn reload(&self, old: &Loaded, plan: Plan) -> Rc<Loaded> {
        self.stop(old);
        self.remove(old);
        let new = self.commit(plan);
        self.undo_dangling_stores(new.id);
        self.keep_variables(old, &new);
        new
    }

    /// Copies by name the variables that may have changed. Constants take the new file's values.
    fn keep_variables(&self, old: &Loaded, new: &Loaded) {
        let (old_members, new_members) = (members(old), members(new));
        let copy = |before: &Symbol, after: &Symbol| {
            let (from, to) = (old.addresses(before), new.addresses(after));
            if before.ty == after.ty && before.ty != Type::Pointer && new.block.contains(&to.start)
            {
                from.zip(to)
                    .for_each(|(from, to)| self.memory.set_word(to, self.memory.word(from)));
            }
        };
        for before in old.wholes() {
            let name = before.name(&old.dat);
            let differs = |word| old.initial(word) != self.memory.word(old.address(word));
            let is_body = before.ty == Type::Function && !old.writes(&before.words);
            let after = new.symbol(name).filter(|_| !is_body && before.words.clone().any(differs));
            let Some(after) = after else { continue };
            // A file may list only the ends of a long array, so that goes as a whole where it can.
            if layout(old, before, &old_members).eq(layout(new, after, &new_members)) {
                copy(before, after);
                continue;
            }
            for member in old_members.get(name).into_iter().flatten() {
                new.symbol(member.name(&old.dat)).inspect(|namesake| copy(member, namesake));
            }
        }
    }
}

type Members<'a> = HashMap<&'a [u8], Vec<&'a Symbol>>;

/// The leaves of each struct, and of each array of structs, by its name.
fn members(progs: &Loaded) -> Members<'_> {
    let mut members = Members::new();
    for part in progs.symbols.globals.iter().filter(|it| it.name(&progs.dat).contains(&b'.')) {
        if part.is_part {
            members.entry(stem(part.name(&progs.dat))).or_default().push(part);
        }
    }
    members
}

/// The name, the type and the offset of each member of a variable.
fn layout<'a>(
    progs: &'a Loaded,
    whole: &'a Symbol,
    members: &'a Members,
) -> impl Iterator<Item = (&'a [u8], Type, u32)> {
    let own = members.get(whole.name(&progs.dat)).into_iter().flatten();
    own.map(|it| (it.name(&progs.dat), it.ty, it.words.start - whole.words.start))
}
