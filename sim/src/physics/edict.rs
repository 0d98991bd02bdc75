//! An entity's system fields, typed for physics.

use glam::Vec3;
use multiprogs_game::{Flags, Game, MoveType, Solid};
use multiprogs_vm::{Entity, EntityRef, Family, Field, Func, Str, Text, Value};

use super::{Physics, Tuning};
use crate::Bounds;

/// An entity, with the game and the map that it is in.
#[derive(Clone, Copy)]
pub struct Edict<'a> {
    pub id: Entity,
    pub game: &'a Game,
    pub physics: &'a Physics,
    index: u32,
    words: EntityRef<'a>,
}

/// Declares a method that reads each field and, where one is named, a method that writes it.
macro_rules! accessors {
    ($($field:ident $(/ $setter:ident)?: $ty:ty,)*) => {$(
        #[inline]
        pub fn $field(self) -> $ty {
            self.get(self.game.fields.$field).into()
        }
        $(
            #[inline]
            pub fn $setter(self, value: $ty) {
                self.set(self.game.fields.$field, value.into());
            }
        )?
    )*};
}

impl<'a> Edict<'a> {
    accessors! {
        origin / set_origin: Vec3,
        oldorigin / set_oldorigin: Vec3,
        velocity / set_velocity: Vec3,
        angles / set_angles: Vec3,
        avelocity / set_avelocity: Vec3,
        v_angle / set_v_angle: Vec3,
        punchangle / set_punchangle: Vec3,
        mins / set_mins: Vec3,
        maxs / set_maxs: Vec3,
        size / set_size: Vec3,
        absmin / set_absmin: Vec3,
        absmax / set_absmax: Vec3,
        view_ofs: Vec3,
        movedir: Vec3,
        modelindex: f32,
        ltime / set_ltime: f32,
        nextthink / set_nextthink: f32,
        teleport_time / set_teleport_time: f32,
        waterlevel / set_waterlevel: f32,
        watertype / set_watertype: f32,
        ideal_yaw / set_ideal_yaw: f32,
        fixangle / set_fixangle: f32,
        effects / set_effects: f32,
        health: f32,
        frags: f32,
        gravity: f32,
        maxspeed: f32,
        touch: Func,
        groundentity / set_groundentity: Entity,
        owner: Entity,
        enemy: Entity,
        aiment: Entity,
        goalentity: Entity,
        dmg_inflictor: Entity,
    }

    /// QuakeC can put any number in an entity field. One that is no entity stands for the world.
    #[inline]
    pub fn new(game: &'a Game, physics: &'a Physics, id: Entity) -> Self {
        let index = game.vm().index_of(id).unwrap_or(0);
        let id = game.vm().entity(index);
        let words =
            game.vm().fields_of(id).expect("the world and all claimed entities have fields");
        Self { id, game, physics, index, words }
    }

    #[inline]
    pub fn get<T: Value>(self, field: Field<T>) -> T {
        self.words.get(field)
    }

    #[inline]
    pub fn set<T: Value>(self, field: Field<T>, value: T) {
        self.words.set(field, value);
    }

    pub fn text(self, field: Field<Str>) -> Text {
        self.game.vm().text(self.get(field))
    }

    /// Another entity of the same game.
    #[inline]
    pub fn other(self, id: Entity) -> Self {
        Self::new(self.game, self.physics, id)
    }

    /// The entity with this number.
    pub fn numbered(self, index: u32) -> Self {
        self.other(self.game.vm().entity(index))
    }

    pub fn index(self) -> u32 {
        self.index
    }

    pub fn is_live(self) -> bool {
        self.game.vm().is_live(self.id)
    }

    /// One that this server does not know stands still.
    pub fn move_type(self) -> MoveType {
        match MoveType::numbered(self.get(self.game.fields.movetype) as i32) {
            Some(MoveType::BounceMissile) if self.game.is_rerelease() => MoveType::Bounce,
            Some(MoveType::Lock) | None => MoveType::None,
            Some(known) => known,
        }
    }

    pub fn solid(self) -> Solid {
        Solid::numbered(self.get(self.game.fields.solid) as i32)
    }

    /// Whether any of these flags is set.
    pub fn is(self, flags: Flags) -> bool {
        self.flags().intersects(flags)
    }

    pub fn mark(self, flag: Flags, on: bool) {
        let mut flags = self.flags();
        flags.set(flag, on);
        self.set(self.game.fields.flags, flags.into());
    }

    fn flags(self) -> Flags {
        self.get(self.game.fields.flags).into()
    }

    pub fn land_on(self, ground: Entity) {
        self.mark(Flags::ON_GROUND, true);
        self.set_groundentity(ground);
    }

    /// Its box, around its origin.
    pub fn shape(self) -> Bounds {
        Bounds { min: self.mins(), max: self.maxs() }
    }

    pub fn set_shape(self, shape: Bounds) {
        self.set_mins(shape.min);
        self.set_maxs(shape.max);
        self.set_size(shape.size());
    }

    /// Its box in the world, as of the last link.
    pub fn reach(self) -> Bounds {
        Bounds { min: self.absmin(), max: self.absmax() }
    }

    pub fn eye(self) -> Vec3 {
        self.origin() + self.view_ofs()
    }

    pub(super) fn in_quakeworld(self) -> bool {
        self.game.family() == Family::QuakeWorld
    }

    /// The seconds that the present move covers.
    pub(super) fn step(self) -> f32 {
        self.physics.step.get() as f32
    }

    pub(super) fn tuning(self) -> Tuning {
        self.physics.tuning.get()
    }
}
