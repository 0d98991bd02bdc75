//! What a NetQuake mod expects of its server, apart from its messages.

use multiprogs_dat::truncate;
use multiprogs_game::{Flags, Game, MoveType};
use multiprogs_vm::{Entity, EntityRef, Fault, Field, Vector};

use super::memory::Physics;
use super::server::{CLIENT_SLOTS, Server};

/// NetQuake's cvars that mvdsv lacks. Mods keep their settings in them.
const CVARS: &str = "gamecfg noexit saved1 saved2 saved3 saved4 savedgamecfg scratch1 scratch2 scratch3 scratch4 temp1";

const EF_MUZZLEFLASH: i32 = 2;
const EF_DIMLIGHT: i32 = 8;
const EF_BLUE: i32 = 64;
const EF_RED: i32 = 128;
/// To QuakeWorld's clients these bits mean that a player carries a flag.
const EF_FLAGS: i32 = 16 | 32;
/// The items that make a player glow, and QuakeWorld's effect for the colour of each.
const GLOWS: [(i32, i32); 2] = [(1 << 22, EF_BLUE), (1 << 20, EF_RED)];
/// The 2021 release's lights for the quad, the pentagram and a candle, and the nearest to each.
const LIGHTS: [(i32, i32); 3] = [(16, EF_BLUE), (32, EF_RED), (64, EF_DIMLIGHT)];

/// What a jump adds to the upward speed, in both games.
const JUMP_SPEED: f32 = 270.0;
/// Above this upward speed the engine takes a player to be in the air, and adds no jump.
const AIRBORNE_SPEED: f32 = 180.0;

pub struct NetQuake {
    /// The engine's copies of two fields in which, to these mods, 0 means normal.
    pub physics: Physics,
    is_deathmatch: bool,
    /// Whether the mod uses those lights. In other engines their bits mean other things.
    has_lights: bool,
}

impl NetQuake {
    pub fn new(server: &Server, game: &Game) -> Result<NetQuake, Fault> {
        for name in CVARS.split(' ') {
            server.cvars.register(&server.traps, name.as_bytes(), b"0");
        }
        let first = game.vm().add_hidden_words(2)?;
        let physics = Physics { maxspeed: Field::at(first), gravity: Field::at(first + 1) };
        let quad_light = game.vm().global::<f32>("EF_QUADLIGHT").map(|it| game.vm().get(it));
        Ok(NetQuake {
            physics,
            is_deathmatch: server.traps.cvar(b"deathmatch") != 0.0,
            has_lights: game.is_rerelease() || quad_light == Some(LIGHTS[0].0 as f32),
        })
    }

    /// Whether a cvar reads as 0. mvdsv's defaults for deathmatch would keep co-op on one level.
    pub fn ignores_cvar(&self, name: &[u8]) -> bool {
        !self.is_deathmatch && matches!(name, b"samelevel" | b"timelimit")
    }

    /// Runs `PlayerPreThink`, and takes back the jumping and swimming that the engine is about to
    /// do itself, as the player's own client predicts. Any other push stays.
    pub fn pre_think(&self, game: &Game, client: Entity) -> Result<(), Fault> {
        let (vm, f) = (game.vm(), &game.fields);
        let is_on_ground = || Flags::from(vm.load(client, f.flags)).contains(Flags::ON_GROUND);
        let (before, water_jump) = (vm.load(client, f.velocity), vm.load(client, f.teleport_time));
        let could_jump = is_on_ground() && vm.load(client, f.button2) != 0.0;
        game.pre_think(client)?;
        let [x, y, up] = vm.load(client, f.velocity);
        let is_usual_jump = (up - before[2] - JUMP_SPEED).abs() < 1.0 || up <= AIRBORNE_SPEED;
        if vm.load(client, f.waterlevel) != 0.0 {
            vm.store(client, f.velocity, before);
        } else if could_jump && !is_on_ground() && is_usual_jump {
            vm.store(client, f.velocity, [x, y, before[2]]);
        }
        vm.store(client, f.teleport_time, water_jump);
        Ok(())
    }

    /// Runs `PlayerPostThink`.
    pub fn post_think(&self, server: &Server, game: &Game, client: Entity) -> Result<(), Fault> {
        let (vm, f) = (game.vm(), &game.fields);
        // The engine counts down a jump out of water in `teleport_time`.
        let mut flags = Flags::from(vm.load(client, f.flags));
        flags.set(Flags::WATER_JUMP, vm.load(client, f.teleport_time) != 0.0);
        vm.store(client, f.flags, flags.into());
        game.post_think(client)?;
        let own = |field| Some(vm.load(client, field)).filter(|&value: &f32| value > 0.0);
        let maxspeed = own(f.maxspeed).unwrap_or_else(|| server.traps.cvar(b"sv_maxspeed"));
        vm.store(client, self.physics.maxspeed, maxspeed);
        vm.store(client, self.physics.gravity, own(f.gravity).unwrap_or(1.0));
        Ok(())
    }
}

/// The box that `setmodel` gives to a model that is not part of the map.
pub fn model_bounds(name: &[u8]) -> [Vector; 2] {
    match name {
        b"" => [[0.0; 3]; 2],
        b"maps/b_explob.bsp" => [[0.0; 3], [32.0, 32.0, 64.0]],
        _ if name.ends_with(b".bsp") => [[0.0; 3], [32.0; 3]],
        _ => [[-16.0; 3], [16.0; 3]],
    }
}

impl Server {
    /// Call this before the engine moves the entities. It knows `.gravity` only for players, so
    /// whatever else is about to fall gets the difference beforehand.
    pub(super) fn apply_own_gravity(&self, game: &Game) {
        let (vm, f) = (game.vm(), &game.fields);
        for (_, body) in vm.entities_after(vm.entity(CLIENT_SLOTS)) {
            let share = body.get(f.gravity);
            if share == 0.0 || share == 1.0 {
                continue;
            }
            let ([x, y, up], flags) = (body.get(f.velocity), Flags::from(body.get(f.flags)));
            let falls = match MoveType::numbered(truncate(body.get(f.movetype))) {
                Some(MoveType::Step) => {
                    !flags.intersects(Flags::ON_GROUND | Flags::FLY | Flags::SWIM)
                }
                Some(MoveType::Toss | MoveType::Bounce) => {
                    !flags.contains(Flags::ON_GROUND) || up > 0.0
                }
                _ => false,
            };
            if falls {
                let pull = self.traps.cvar(b"sv_gravity") * vm.get(game.globals.frametime);
                body.set(f.velocity, [x, y, up + (1.0 - share) * pull]);
            }
        }
    }

    /// An entity's `effects` in QuakeWorld's terms.
    #[inline]
    pub(super) fn effects(&self, game: &Game, entity: Entity, fields: EntityRef) -> f32 {
        let effects = fields.get(game.fields.effects);
        let Some(netquake) = self.netquake.get().filter(|_| effects != 0.0) else { return effects };
        let mut effects = truncate(effects);
        if effects & EF_MUZZLEFLASH != 0 {
            // NetQuake's server clears it once it is sent.
            effects &= !EF_MUZZLEFLASH;
            fields.set(game.fields.effects, effects as f32);
            self.send_muzzle_flash(game, entity);
        }
        if netquake.has_lights {
            let lit = LIGHTS.into_iter().filter(|(light, _)| effects & light != 0);
            effects = lit.fold(effects & !LIGHTS[2].0, |effects, (_, nearest)| effects | nearest);
        }
        effects &= !EF_FLAGS;
        let items =
            if effects & EF_DIMLIGHT == 0 { 0 } else { truncate(fields.get(game.fields.items)) };
        let glows = GLOWS.into_iter().filter(|(item, _)| items & item != 0);
        glows.fold(effects, |effects, (_, glow)| effects | glow) as f32
    }
}
