//! Makes entities fit for the engine's eyes after QuakeC has stored to a field that it trusts.
//!
//! QuakeC may pass through any state, so each value is checked only when the engine could next
//! read it: some before every collision trap, the rest when the outermost call returns. A bad
//! value is an error of whoever stored it. An addon is switched off; either way the value is
//! mended, since ending the match would help nobody.
//!
//! This runs many times in every frame. Tests are often joined by `&` and `|`, as a server that has
//! just woken mispredicts each further branch.

use std::cell::{Cell, RefCell};
use std::ffi::CStr;
use std::ptr;

use multiprogs_dat::truncate;
use multiprogs_game::{Game, MoveType, Solid};
use multiprogs_vm::{Entity, EntityRef, Family, Fault, Field, ProgsId, Str, Touched};

use super::server::{CLIENT_SLOTS, MAX_ENTITIES, Server};

const SPECTATOR_START: &CStr = c"info_player_start";

// The watched fields fall into topics, so that a store costs only the checks that it can upset.
const REFERENCES: u8 = 1;
const PHYSICS: u8 = 1 << 1;
const LOOKS: u8 = 1 << 2;
const NAMES: u8 = 1 << 3;

#[derive(Clone, Copy, Default)]
struct State {
    /// The topics that are still to be finished. With any, it is in [`Checks::unfinished`].
    unfinished: u8,
    /// The last addon that stored to it since it was last finished.
    suspect: Option<ProgsId>,
    /// The engine may have it in its list of obstacles.
    is_obstacle: bool,
}

pub struct Checks {
    /// By entity index.
    states: Box<[Cell<State>]>,
    /// The entities that have had only the checks for collision.
    unfinished: RefCell<Vec<Entity>>,
    /// Whether a client was let be a trigger, because `sv_antilag` was off.
    has_trigger_client: Cell<bool>,
}

impl Default for Checks {
    fn default() -> Checks {
        let states = vec![Cell::default(); MAX_ENTITIES as usize].into();
        Checks { states, unfinished: RefCell::default(), has_trigger_client: Cell::new(false) }
    }
}

/// The fields that hold an entity which the engine follows.
#[inline(always)]
fn references(game: &Game) -> [(&'static str, Field<Entity>); 5] {
    let fields = &game.fields;
    [
        ("owner", fields.owner),
        ("enemy", fields.enemy),
        ("goalentity", fields.goalentity),
        ("groundentity", fields.groundentity),
        ("dmg_inflictor", fields.dmg_inflictor),
    ]
}

/// Has the VM note every store to a field that is checked or published here.
pub fn watch_fields(game: &Game) {
    let (vm, f) = (game.vm(), &game.fields);
    references(game).into_iter().for_each(|(_, field)| vm.watch(field, REFERENCES));
    [f.movetype, f.solid, f.modelindex].into_iter().for_each(|field| vm.watch(field, PHYSICS));
    vm.watch(f.effects, LOOKS);
    vm.watch(f.model, LOOKS);
    if game.family() == Family::NetQuake {
        // They give a player's glow its colour.
        vm.watch(f.items, LOOKS);
    }
    [f.weaponmodel, f.message, f.classname].into_iter().for_each(|field| vm.watch(field, NAMES));
}

/// One entity under inspection.
struct Inspection<'a> {
    server: &'a Server,
    game: &'a Game,
    entity: Entity,
    index: u32,
    fields: EntityRef<'a>,
    state: &'a Cell<State>,
}

impl Server {
    /// Call this before the engine traces or moves anything.
    #[inline(always)]
    pub(super) fn check_for_collision(&self, game: &Game) {
        if game.vm().has_touched() {
            self.check_touched_for_collision(game);
        }
    }

    #[inline(never)]
    fn check_touched_for_collision(&self, game: &Game) {
        while let Some((inspection, topics)) = self.next_touched(game) {
            // References need no more than this check.
            let rest = topics & !REFERENCES;
            if inspection.change(|state| state.unfinished |= rest).unfinished == 0 && rest != 0 {
                self.checks.unfinished.borrow_mut().push(inspection.entity);
            }
            inspection.check_for_collision(topics);
            inspection
                .change(|state| state.suspect = state.suspect.filter(|_| state.unfinished != 0));
        }
    }

    /// Call this before returning into a trap, which may go on to link what it is moving.
    pub(super) fn check_for_linking(&self, game: &Game) {
        self.check_for_collision(game);
        for &entity in self.checks.unfinished.borrow().iter() {
            if let Some(inspection) = self.inspect(game, entity) {
                inspection.expect_linking();
                inspection.check_for_collision(PHYSICS);
            }
        }
    }

    /// Call this before the engine gets control for good.
    #[inline(always)]
    pub(super) fn check_everything(&self, game: &Game) {
        if game.vm().has_touched() | !self.checks.unfinished.borrow().is_empty() {
            self.finish_inspections(game);
        }
        if game.vm().get(self.words().newmis) != Entity::WORLD {
            self.check_missile(game);
        }
    }

    #[inline(never)]
    fn finish_inspections(&self, game: &Game) {
        let next_unfinished =
            || Some((self.inspect(game, self.checks.unfinished.borrow_mut().pop()?)?, 0));
        while let Some((inspection, topics)) = self.next_touched(game).or_else(next_unfinished) {
            inspection.finish(topics);
        }
    }

    #[cold]
    fn check_missile(&self, game: &Game) {
        let (vm, newmis) = (game.vm(), self.words().newmis);
        let missile = vm.get(newmis);
        if let Some(index) = vm.index_of(missile).filter(|&index| index > CLIENT_SLOTS) {
            self.links.note_launch(index);
        } else {
            // The engine would move it as no client can be moved.
            vm.set(newmis, Entity::WORLD);
            self.complain(game, None, "newmis is a client, or no entity at all".to_owned());
        }
    }

    /// Call this when the engine has had control, and so may have begun to make up for lag.
    #[inline]
    pub(super) fn check_trigger_clients(&self, game: &Game) {
        if self.checks.has_trigger_client.get() && self.traps.cvar(b"sv_antilag") != 0.0 {
            self.checks.has_trigger_client.set(false);
            let clients =
                (1..=CLIENT_SLOTS).filter_map(|n| self.inspect(game, game.vm().entity(n)));
            clients.for_each(|client| client.check_obstacle());
        }
    }

    /// Call this whenever a trap links or unlinks an entity.
    #[inline]
    pub(super) fn note_link(&self, game: &Game, entity: Entity, link: Link) {
        let Some(inspection) = self.inspect(game, entity) else { return };
        if link == Link::Certain {
            self.links.note(game, inspection.index, inspection.fields);
        }
        let is_solid = (link != Link::Removed) & inspection.is_solid();
        inspection.change(|state| {
            state.is_obstacle = is_solid | state.is_obstacle & (link == Link::Perhaps);
        });
        if inspection.fields.get(game.fields.solid) == Solid::Bsp.number() && is_solid {
            std::hint::cold_path();
            // An earlier check may have let it pass because it was not linked.
            game.vm().store(entity, game.fields.solid, Solid::Bsp.number());
        }
    }

    /// Call this when the engine has certainly linked an entity that it was moving.
    #[inline]
    pub(super) fn note_engines_link(&self, game: &Game, entity: Entity) {
        self.inspect(game, entity).inspect(|it| self.links.note(game, it.index, it.fields));
    }

    #[inline(always)]
    fn next_touched<'a>(&'a self, game: &'a Game) -> Option<(Inspection<'a>, u8)> {
        let Touched { entity, topics, addon } = game.vm().take_touched()?;
        let inspection = self.inspect(game, entity)?;
        inspection.change(|state| state.suspect = addon.or(state.suspect));
        Some((inspection, topics))
    }

    #[inline(always)]
    fn inspect<'a>(&'a self, game: &'a Game, entity: Entity) -> Option<Inspection<'a>> {
        let (fields, index) = (game.vm().fields_of(entity)?, game.vm().slot_of(entity)?);
        let state = &self.checks.states[index as usize];
        Some(Inspection { server: self, game, entity, index, fields, state })
    }

    #[cold]
    fn complain(&self, game: &Game, suspect: Option<ProgsId>, complaint: String) {
        let vm = game.vm();
        match suspect {
            Some(addon) => vm.fail_addon(addon, Fault::host(complaint)),
            None => {
                let line = format!("error: {}: {complaint}", vm.main().name());
                self.console.say_once(&self.traps, Some(vm), line);
            }
        }
    }
}

/// What a trap does to an entity's place in the world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Certain,
    Perhaps,
    Removed,
}

impl Inspection<'_> {
    /// Returns the state as it was.
    #[inline]
    fn change(&self, change: impl FnOnce(&mut State)) -> State {
        let mut state = self.state.get();
        change(&mut state);
        self.state.replace(state)
    }

    #[inline]
    fn is_solid(&self) -> bool {
        let solid = self.fields.get(self.game.fields.solid);
        (solid != Solid::Not.number()) & (solid != Solid::Trigger.number())
    }

    #[inline]
    fn is_client(&self) -> bool {
        (1..=self.game.vm().entity(CLIENT_SLOTS).0).contains(&self.entity.0)
    }

    #[inline]
    fn expect_linking(&self) {
        let may_be_linked = self.is_solid() & self.game.vm().is_live(self.entity);
        self.change(|state| state.is_obstacle |= may_be_linked);
    }

    #[inline(always)]
    fn finish(&self, topics: u8) {
        let topics = topics | self.state.get().unfinished;
        if topics & PHYSICS != 0 {
            self.expect_linking();
            self.check_movetype();
        }
        self.check_for_collision(topics);
        if topics & LOOKS != 0 {
            self.publish_looks();
        }
        if topics & NAMES != 0 {
            self.publish_names();
        }
        self.change(|state| (state.unfinished, state.suspect) = (0, None));
    }

    #[inline(always)]
    fn check_for_collision(&self, topics: u8) {
        let is_sound = |all, (_, field)| all & self.is_entity(field);
        if topics & REFERENCES != 0 && !references(self.game).into_iter().fold(true, is_sound) {
            self.mend_references();
        }
        let solid = self.fields.get(self.game.fields.solid);
        let may_upset = (solid == Solid::Trigger.number()) | (solid == Solid::Bsp.number());
        if (topics & PHYSICS != 0) & may_upset {
            if self.entity == Entity::WORLD {
                self.check_world();
            } else if self.state.get().is_obstacle || self.is_client() {
                self.check_obstacle();
            }
        }
    }

    #[inline(always)]
    fn is_entity(&self, field: Field<Entity>) -> bool {
        self.game.vm().slot_of(self.fields.get(field)).is_some()
    }

    #[cold]
    fn mend_references(&self) {
        for (name, field) in references(self.game) {
            if !self.is_entity(field) {
                self.fields.set(field, Entity::WORLD);
                self.complain(format_args!("a value in .{name} that is no entity"));
            }
        }
    }

    #[cold]
    fn check_world(&self) {
        let f = &self.game.fields;
        if self.fields.get(f.solid) == Solid::Bsp.number() && !self.can_be_bsp() {
            self.fields.set(f.movetype, MoveType::Push.number());
            self.fields.set(f.modelindex, 1.0);
            self.complain(format_args!("lost its MOVETYPE_PUSH or its model"));
        }
    }

    /// To make up for lag, the engine traces against clients whether they are linked or not.
    fn check_obstacle(&self) {
        let f = &self.game.fields;
        let solid = self.fields.get(f.solid);
        let is_trigger_client = solid == Solid::Trigger.number() && self.is_client();
        if is_trigger_client {
            self.server.checks.has_trigger_client.set(true);
        }
        if is_trigger_client && self.server.traps.cvar(b"sv_antilag") != 0.0 {
            self.fields.set(f.solid, Solid::Not.number());
            self.complain(format_args!(".solid SOLID_TRIGGER, which sv_antilag forbids a client"));
        } else if solid == Solid::Trigger.number() && self.state.get().is_obstacle {
            // Mods often leave this to the next move, and get away with it unless a trace comes by.
            self.server.relink(self.game, self.entity);
        } else if solid == Solid::Bsp.number() && !self.can_be_bsp() {
            let has_model = self.fields.get(f.modelindex) != 0.0;
            let nearest = if has_model { Solid::Box } else { Solid::Not };
            self.fields.set(f.solid, nearest.number());
            self.complain(format_args!(
                ".solid SOLID_BSP without both MOVETYPE_PUSH and the modelindex of a part of the map"
            ));
        }
    }

    fn can_be_bsp(&self) -> bool {
        self.fields.get(self.game.fields.movetype) == MoveType::Push.number()
            && self.server.assets.has_hulls(self.fields.get(self.game.fields.modelindex))
    }

    #[inline]
    fn check_movetype(&self) {
        use MoveType::{BounceMissile, Follow, Walk};
        let movetype = MoveType::numbered(truncate(self.fields.get(self.game.fields.movetype)));
        if !self.is_client() & matches!(movetype, None | Some(Walk | BounceMissile | Follow)) {
            self.replace_movetype(match movetype {
                Some(Walk) => MoveType::Step,
                Some(BounceMissile) => MoveType::Bounce,
                _ => MoveType::None,
            });
        }
    }

    #[cold]
    fn replace_movetype(&self, nearest: MoveType) {
        let field = self.game.fields.movetype;
        let movetype = self.fields.get(field);
        self.fields.set(field, nearest.number());
        // The 2021 release's gibs are meant to bounce.
        let is_gib = nearest == MoveType::Bounce && self.game.is_rerelease();
        // A removed entity runs only if it is `newmis`, which is hardly its mod's intent.
        if !is_gib && self.game.vm().is_live(self.entity) {
            self.complain(format_args!(".movetype {movetype}, which mvdsv cannot run"));
        }
    }

    /// This and the next bring the engine's own words up to date.
    #[inline]
    fn publish_looks(&self) {
        let (vm, f, words) = (self.game.vm(), &self.game.fields, self.server.words());
        // Apart from `makestatic`, the engine asks only whether there is a model.
        let has_model = vm.identity(self.fields.get(f.model)) != 0;
        words.model.publish(vm, self.entity, if has_model { c"?".as_ptr() } else { ptr::null() });
        self.fields.set(words.effects, self.server.effects(self.game, self.entity, self.fields));
    }

    #[inline(never)]
    fn publish_names(&self) {
        let (vm, f, words) = (self.game.vm(), &self.game.fields, self.server.words());
        if self.entity == Entity::WORLD {
            words.publish_level_name(self.game);
        } else if self.is_client() {
            self.publish_weapon();
        } else {
            let is_start = *vm.text(self.fields.get(f.classname)) == *SPECTATOR_START.to_bytes();
            let class = if is_start { SPECTATOR_START.as_ptr() } else { ptr::null() };
            words.classname.publish(vm, self.entity, class);
        }
    }

    fn publish_weapon(&self) {
        let vm = self.game.vm();
        let name = vm.text(self.fields.get(self.game.fields.weaponmodel));
        let known = self.server.assets.model_name(&name);
        self.server.words().weaponmodel.publish(vm, self.entity, known.unwrap_or(ptr::null()));
        if known.is_none() && !name.is_empty() && self.game.client_kind(self.entity).is_some() {
            self.fields.set(self.game.fields.weaponmodel, Str::NULL);
            self.complain(format_args!("the .weaponmodel {name:?}, which was not precached"));
        }
    }

    #[cold]
    fn complain(&self, what: std::fmt::Arguments) {
        let class = self.game.vm().text(self.fields.get(self.game.fields.classname));
        let complaint = format!("an entity of class {class:?} has {what}");
        self.server.complain(self.game, self.state.get().suspect, complaint);
    }
}
