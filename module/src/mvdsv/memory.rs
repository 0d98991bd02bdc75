//! The engine's view of the VM's memory, and the words in it that differ from QuakeC's.
//!
//! To the engine a string field is the offset, from the first entity, of a slot that holds a
//! `char *`. Those fields and slots are hidden from QuakeC, which has fields of its own under the
//! same names, and are rewritten here after QuakeC has stored to them.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::ptr;

use multiprogs_dat::SystemDef;
use multiprogs_game::Game;
use multiprogs_vm::{Entity, Family, Fault, Field, Global, Type, Vm};

use super::traps::c_string;

/// The fields that the engine and QuakeC do not share. NetQuake's `effects` need translating.
pub const HIDDEN_FIELDS: [&str; 5] = ["model", "weaponmodel", "message", "classname", "effects"];

const API_VERSION: i32 = 16;
/// The title shares a packet with the rest of a client's greeting.
const MAX_LEVEL_NAME: usize = 400;

/// The fields beyond the system's that the engine looks for, with the words it reads.
const OPTIONAL_FIELDS: [(&CStr, u32); 9] = [
    (c"items2", 1),
    (c"movement", 3),
    (c"vw_index", 1),
    (c"hideentity", 1),
    (c"trackent", 1),
    (c"visclients", 1),
    (c"hideplayers", 1),
    (c"teleported", 1),
    (c"mod_admin", 1),
];

/// What `GAME_INIT` returns.
#[repr(C)]
pub struct Description {
    entities: *mut u32,
    stride: u32,
    globals: *mut u32,
    fields: *const FieldRow,
    api_version: i32,
    max_entities: u32,
    /// What `fields` points to. The engine does not read this far.
    rows: Vec<FieldRow>,
}

#[repr(C)]
struct FieldRow {
    name: *const c_char,
    byte_offset: u32,
    /// The engine ignores it.
    kind: i32,
}

/// Where the engine keeps a client's speed limit and its share of gravity.
#[derive(Clone, Copy)]
pub struct Physics {
    pub maxspeed: Field<f32>,
    pub gravity: Field<f32>,
}

impl Description {
    pub fn new(vm: &Vm, physics: Physics) -> Description {
        let optional = OPTIONAL_FIELDS.into_iter().filter_map(|(name, width)| {
            let fits = |ty: Type| ty.width() == width && ty != Type::String;
            vm.fields_named(name.to_bytes()).find(|&(ty, _)| fits(ty)).map(|(_, at)| (name, at))
        });
        let always = [(c"maxspeed", physics.maxspeed), (c"gravity", physics.gravity)];
        let named = always.into_iter().map(|(name, field)| (name, field.offset())).chain(optional);
        let rows = named.map(|(name, word)| (name.as_ptr(), word)).chain([(ptr::null(), 0)]);
        let rows: Vec<_> =
            rows.map(|(name, word)| FieldRow { name, byte_offset: word * 4, kind: 0 }).collect();
        Description {
            entities: vm.entities_ptr(),
            stride: vm.stride(),
            globals: vm.globals_ptr(),
            fields: rows.as_ptr(),
            api_version: API_VERSION,
            max_entities: vm.entity_capacity(),
            rows,
        }
    }
}

/// One of the engine's string fields, and the first of the two words of its slot.
#[derive(Clone, Copy)]
pub struct TextField {
    word: Field<i32>,
    slot: u32,
}

impl TextField {
    /// Shows the engine a text, which must stay in place while it is shown. Null is empty.
    #[inline(always)]
    pub fn publish(self, vm: &Vm, entity: Entity, text: *const c_char) {
        let Some(fields) = vm.fields_of(entity) else { return };
        let address = text.expose_provenance() as u64;
        fields.set(Field::at(self.slot), address as i32);
        fields.set(Field::at(self.slot + 1), (address >> 32) as i32);
        fields.set(self.word, if text.is_null() { 0 } else { (entity.0 + self.slot * 4) as i32 });
    }
}

/// The engine's own words.
pub struct EngineWords {
    /// Read to see whether an entity is visible, and by `makestatic`.
    pub model: TextField,
    /// Read for clients, and looked up among the precached models.
    pub weaponmodel: TextField,
    /// Read to find where spectators start.
    pub classname: TextField,
    /// Read for the world.
    message: TextField,
    level_name: RefCell<CString>,
    pub effects: Field<f32>,
    pub newmis: Global<Entity>,
}

impl EngineWords {
    pub fn new(vm: &Vm) -> Result<EngineWords, Fault> {
        // Clients, the world and the rest each need only one slot besides that of the model.
        let slots = vm.add_hidden_words(4)?;
        let field = |name| offset_of(Family::QuakeWorld.fields(), name);
        let text = |name, slot| TextField { word: Field::at(field(name)), slot };
        Ok(EngineWords {
            model: text("model", slots),
            weaponmodel: text("weaponmodel", slots + 2),
            classname: text("classname", slots + 2),
            message: text("message", slots + 2),
            level_name: RefCell::default(),
            effects: Field::at(field("effects")),
            newmis: Global::at(offset_of(Family::QuakeWorld.globals(), "newmis")),
        })
    }

    pub fn publish_level_name(&self, game: &Game) {
        let name = game.vm().text(game.vm().load(Entity::WORLD, game.fields.message));
        self.level_name.replace(c_string(&name[..name.len().min(MAX_LEVEL_NAME)]));
        self.message.publish(game.vm(), Entity::WORLD, self.level_name.borrow().as_ptr());
    }
}

fn offset_of(mut defs: impl Iterator<Item = SystemDef>, name: &str) -> u32 {
    defs.find(|def| def.name == name).expect("QuakeWorld defines it").offset
}
