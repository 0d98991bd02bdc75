//! Moves entities through a map, and calls their QuakeC when they think, touch or are blocked.
//!
//! Any such call may remove or move any entity and may come back in here, so no borrow is held
//! across one. Where NetQuake and QuakeWorld differ, each family gets its own behaviour.

mod collide;
mod edict;
mod monster;
mod movers;
mod netquake;
mod player;
mod pusher;
mod quakeworld;
mod slide;
mod space;

use std::cell::{Cell, OnceCell, RefCell};

use hashbrown::HashSet;
use multiprogs_game::{Cvars, Game};
use multiprogs_vm::{Entity, Fault, Global};

pub use collide::Obstacles;
pub use edict::Edict;
pub use player::Legs;
pub use space::Space;

/// How high a step may be.
const STEP_HEIGHT: f32 = 18.0;
/// A surface whose normal rises more than this can be stood on.
const FLOOR_NORMAL: f32 = 0.7;
/// QuakeWorld gives a new missile this head start, in seconds.
const MISSILE_LEAD: f64 = 0.05;

/// The cvars that physics reads, as they stood when the frame began.
#[derive(Clone, Copy, Default)]
struct Tuning {
    gravity: f32,
    max_velocity: f32,
    max_speed: f32,
    stop_speed: f32,
    friction: f32,
    edge_friction: f32,
    water_friction: f32,
    accelerate: f32,
    water_accelerate: f32,
}

/// One map's physical state, apart from what entities' fields hold.
pub struct Physics {
    pub space: Space,
    /// The game's clock.
    pub time: Cell<f64>,
    /// The seconds that the present move covers.
    step: Cell<f64>,
    tuning: Cell<Tuning>,
    newmis: OnceCell<Option<Global<Entity>>>,
    /// Missiles that have had their head start in this frame, and so need no other move.
    launched: RefCell<HashSet<Entity>>,
    /// How often something has been found in a trigger in this frame.
    touches: Cell<u32>,
    /// For monsters that cannot decide which way to go.
    dice: RefCell<fastrand::Rng>,
}

impl Physics {
    pub fn new(space: Space, seed: u64) -> Self {
        Self {
            space,
            time: Cell::new(1.0),
            step: Cell::default(),
            tuning: Cell::default(),
            newmis: OnceCell::new(),
            launched: RefCell::default(),
            touches: Cell::new(0),
            dice: RefCell::new(fastrand::Rng::with_seed(seed)),
        }
    }

    /// Prepares a frame of `step` seconds.
    pub fn begin_frame(&self, game: &Game, cvars: &Cvars, step: f64) {
        self.tuning.set(Tuning {
            gravity: cvars.value(b"sv_gravity"),
            max_velocity: cvars.value(b"sv_maxvelocity"),
            max_speed: cvars.value(b"sv_maxspeed"),
            stop_speed: cvars.value(b"sv_stopspeed"),
            friction: cvars.value(b"sv_friction"),
            edge_friction: cvars.value(b"edgefriction"),
            water_friction: cvars.value(b"sv_waterfriction"),
            accelerate: cvars.value(b"sv_accelerate"),
            water_accelerate: cvars.value(b"sv_wateraccelerate"),
        });
        self.step.set(step);
        self.launched.borrow_mut().clear();
        self.touches.set(0);
        game.vm().set(game.globals.frametime, step as f32);
        self.publish_time(game);
    }

    /// Thousands of triggers in one place each touch all the others. Every touch is a short call of
    /// its own, so the budget would not end that.
    fn count_touch(&self) -> Result<(), Fault> {
        const MAX_TOUCHES: u32 = 1 << 23;
        self.touches.update(|touches| touches.saturating_add(1));
        if self.touches.get() > MAX_TOUCHES {
            return Err(Fault::host(format!(
                "triggers were touched more than {MAX_TOUCHES} times in one frame"
            )));
        }
        Ok(())
    }

    /// Gives every entity its turn. Client slots get theirs from `run_client`, if at all.
    pub fn run_entities(
        &self,
        game: &Game,
        client_slots: u32,
        run_client: impl Fn(Edict<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (vm, force_retouch) = (game.vm(), game.globals.force_retouch);
        let mut entity = self.edict(game, Entity::WORLD);
        loop {
            if vm.get(force_retouch) != 0.0 {
                entity.link_and_touch()?;
            }
            if (1..=client_slots).contains(&entity.index()) {
                run_client(entity)?;
            } else if entity.is_live() && !self.launched.borrow().contains(&entity.id) {
                entity.run()?;
                self.launch_missile(game)?;
            }
            entity = entity.other(vm.next_entity(entity.id));
            if entity.id == Entity::WORLD {
                break;
            }
        }
        vm.set(force_retouch, (vm.get(force_retouch) - 1.0).max(0.0));
        Ok(())
    }

    /// The handle through which physics sees an entity.
    pub fn edict<'a>(&'a self, game: &'a Game, id: Entity) -> Edict<'a> {
        Edict::new(game, self, id)
    }

    /// Sets the global `time`, which a think leaves at its own moment.
    pub fn publish_time(&self, game: &Game) {
        game.vm().set(game.globals.time, self.time.get() as f32);
    }

    /// Moves the entity that QuakeC has just named in `newmis`.
    fn launch_missile(&self, game: &Game) -> Result<(), Fault> {
        let Some(newmis) = *self.newmis.get_or_init(|| game.newmis()) else { return Ok(()) };
        if game.vm().get(newmis) == Entity::WORLD {
            return Ok(());
        }
        let missile = self.edict(game, game.vm().get(newmis));
        game.vm().set(newmis, Entity::WORLD);
        if !missile.is_live() {
            return Ok(());
        }
        self.launched.borrow_mut().insert(missile.id);
        let step = self.step.replace(MISSILE_LEAD);
        let outcome = missile.run();
        self.step.set(step);
        outcome
    }
}
