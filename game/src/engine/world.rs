//! The map and the entities in it: their slots, their models, collision and movement.

use std::rc::Rc;

use multiprogs_vm::{Entity, Fault, Vector};

use crate::Game;
use crate::bsp::Lumps;
use crate::links::{Ranked, sort_by_rank};

/// The part of an [`Engine`](crate::Engine) that knows where things are.
///
/// For the sake of `findradius`, an engine that makes an entity solid unasked, or resizes it other
/// than by crushing, must tell [`Vm::mark_changed`](multiprogs_vm::Vm::mark_changed).
pub trait WorldHost {
    /// Picks the slot for a new entity, which the game then clears. See [`Slots`](crate::Slots).
    fn spawn(&self, game: &Game) -> Result<u32, Fault>;
    /// How many entities the server can have, if that is fewer than the machine has room for.
    fn entity_limit(&self) -> u32 {
        u32::MAX
    }
    /// Unlinks an entity and frees its slot. It is never the world or a client.
    fn remove(&self, game: &Game, entity: Entity);
    /// Turns an entity into scenery, then frees it as [`remove`](WorldHost::remove) does.
    fn make_static(&self, game: &Game, entity: Entity) -> Result<(), Fault>;
    /// Links an entity whose `origin` the game has just set. No trigger is touched.
    fn set_origin(&self, game: &Game, entity: Entity);
    /// Links an entity whose `mins`, `maxs` and `size` the game has just set.
    fn set_size(&self, game: &Game, entity: Entity);
    /// Sizes and links an entity whose `model` and `modelindex` the game has just set. In
    /// QuakeWorld it comes only for parts of the map.
    fn set_model(&self, game: &Game, entity: Entity, name: &[u8]) -> Result<(), Fault>;
    /// Registers a name and returns its index. It comes once for each name that is accepted, and
    /// at every call for a carried weapon. That includes the map's own models (`*1`), when an entity first takes one.
    fn precache(&self, asset: Asset, name: &[u8]) -> Result<u32, Fault>;
    /// Whether new names can still be precached once the map's entities have spawned.
    fn precaches_late(&self) -> bool;
    /// Offers a key of a map's entity to the engine itself, which says whether it took it.
    fn take_map_key(&self, _game: &Game, _entity: Entity, _key: &[u8], _value: &[u8]) -> bool {
        false
    }
    /// The map's file, if there is a map. It is asked for once, and only by mods that need it.
    fn map_file(&self, _game: &Game) -> Option<Rc<Lumps>> {
        None
    }
    /// A solid entity's or a trigger's [`link_rank`](crate::link_rank), or `None` if it is not linked.
    fn link_rank(&self, _game: &Game, entity: Entity) -> Option<u64> {
        Some(entity.0.into())
    }
    /// Puts entities in the order of their ranks, and drops those that have none. No engine need
    /// replace it: it is here so that each gets a copy with its own `link_rank` inlined.
    fn sort_as_linked(&self, game: &Game, entities: &mut Ranked) {
        entities.retain_mut(|(rank, entity)| {
            self.link_rank(game, *entity).map(|it| *rank = it).is_some()
        });
        sort_by_rank(entities);
    }
    /// Whether any part of an entity lies in a part of the map that may be visible from `eye`.
    fn may_be_seen(&self, _game: &Game, _eye: Vector, _entity: Entity) -> bool {
        true
    }

    /// Sweeps a box through the world, and answers in the `trace_` globals: see [`Game::set_trace`].
    fn trace(&self, game: &Game, sweep: &Sweep);
    /// What fills the world at a point: one of QuakeC's `CONTENT_` numbers.
    fn point_contents(&self, point: Vector) -> i32;
    /// A client that `viewer` may be able to see, or the world.
    fn check_client(&self, game: &Game, viewer: Entity) -> Result<Entity, Fault>;
    /// Whether an entity has ground under all its corners.
    fn check_bottom(&self, game: &Game, entity: Entity) -> Result<bool, Fault>;
    /// Drops an entity by up to 256 units, and says whether it landed.
    fn drop_to_floor(&self, game: &Game, entity: Entity) -> Result<bool, Fault>;
    /// Takes one step, touching triggers. The game restores `self` afterwards.
    fn walk_move(&self, game: &Game, entity: Entity, yaw: f32, step: f32) -> Result<bool, Fault>;
    /// Takes one step towards `goalentity`, likewise.
    fn move_to_goal(&self, game: &Game, entity: Entity, step: f32) -> Result<(), Fault>;
}

/// The kinds of file that clients must be told of before they join.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asset {
    /// A model, a sprite or a part of the map.
    Model,
    /// A sound.
    Sound,
    /// A weapon as other players see it carried; an extension of mvdsv's.
    CarriedWeapon,
}

/// A box moving along a line. For `traceline` the box is a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sweep {
    /// Where it starts.
    pub start: Vector,
    /// Where it would end.
    pub end: Vector,
    /// The box's low corner.
    pub mins: Vector,
    /// The box's high corner.
    pub maxs: Vector,
    /// QuakeC's `nomonsters`: 0 hits everything, 1 only brush models, 2 is a missile's wide test.
    pub kind: i32,
    /// Not hit, and nor are its owner and what it owns. It may have been removed.
    pub ignore: Entity,
    /// Whether it comes from `traceline`, for which alone mvdsv makes up for a player's lag.
    pub is_line: bool,
}

/// What a [`Sweep`] met. QuakeC gets it in the `trace_` globals.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trace {
    /// The whole path lies in solid.
    pub all_solid: bool,
    /// The start lies in solid.
    pub start_solid: bool,
    /// How much of the path was free, from 0 to 1.
    pub fraction: f32,
    /// Where the box stopped.
    pub end: Vector,
    /// The normal of the surface that it hit.
    pub normal: Vector,
    /// That surface's distance from the origin.
    pub distance: f32,
    /// What it hit, or the world.
    pub entity: Entity,
    /// The path crossed open air.
    pub in_open: bool,
    /// The path crossed a liquid.
    pub in_water: bool,
}
