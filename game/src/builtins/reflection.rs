//! An entity's fields by number, and their values as text.

use std::cell::{Ref, RefCell};

use multiprogs_vm::{Entity, Family, Fault, Field, FieldInfo, Text, Type, Vector};

use super::entities::may_change;
use super::table::{Int, Table};
use crate::Game;

/// The types in the order of QuakeC's numbers for them.
const TYPES: [Type; 9] = {
    use Type::*;
    [Void, String, Float, Vector, Entity, Field, Function, Pointer, Int]
};

/// The fields as they were when last counted. Addons only ever add to them.
#[derive(Default)]
pub struct KnownFields(RefCell<Vec<FieldInfo>>);

/// Fields are numbered from 1, since in a progs the first stands for none.
pub fn define(table: &Table) {
    table.define(496, "numentityfields", |game: &Game| (all_fields(game).len() + 1) as f32);
    table.define(0, "findentityfield", |game: &Game, name: Text| {
        let index = all_fields(game).iter().position(|field| field.name[..] == name[..]);
        index.map_or(0.0, |index| (index + 1) as f32)
    });
    table.define(497, "entityfieldname", |game: &Game, number: Int| {
        field(game, number).map_or(Vec::new(), |field| field.name.into())
    });
    table.define(498, "entityfieldtype", |game: &Game, number: Int| {
        let number_of = |field: FieldInfo| TYPES.iter().position(|&ty| ty == field.ty);
        field(game, number).and_then(number_of).unwrap_or(0) as f32
    });
    table.in_world(499, "getentityfieldstring", |game: &Game, number: Int, entity: Entity| {
        field(game, number).map_or(Vec::new(), |field| value_as_text(game, entity, &field))
    });
    table.in_world(500, "putentityfieldstring", put);
}

fn all_fields(game: &Game) -> Ref<'_, Vec<FieldInfo>> {
    let known = &game.builtins.fields.0;
    known.replace(game.vm.fields());
    game.vm.charge(known.borrow().len() as u64 * 4);
    known.borrow()
}

fn field(game: &Game, Int(number): Int) -> Option<FieldInfo> {
    let index = usize::try_from(number).ok()?.checked_sub(1)?;
    let known = game.builtins.fields.0.borrow().get(index).cloned();
    known.or_else(|| all_fields(game).get(index).cloned())
}

/// As a map or a saved game would have it.
fn value_as_text(game: &Game, entity: Entity, field: &FieldInfo) -> Vec<u8> {
    let (vm, at) = (&game.vm, field.offset);
    let text = match field.ty {
        Type::String => return vm.text(vm.load(entity, Field::at(at))).to_vec(),
        Type::Float => vm.load::<f32>(entity, Field::at(at)).to_string(),
        Type::Int => vm.load::<i32>(entity, Field::at(at)).to_string(),
        Type::Vector => vm.load::<Vector>(entity, Field::at(at)).map(|x| x.to_string()).join(" "),
        Type::Entity => vm.index_of(vm.load(entity, Field::at(at))).unwrap_or(0).to_string(),
        Type::Function => vm.function_name(vm.load(entity, Field::at(at))).unwrap_or_default(),
        _ => String::new(),
    };
    text.into()
}

fn put(game: &Game, number: Int, entity: Entity, text: Text) -> Result<bool, Fault> {
    let field = field(game, number).filter(|_| may_change(game, entity));
    // The text is what `getentityfieldstring` gives, in either game.
    field.map_or(Ok(false), |it| {
        game.store_from_text(Family::NetQuake, entity, it.ty, it.offset, &text)
    })
}
