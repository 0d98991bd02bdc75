//! What the parity probe cannot compare: players, monsters that choose their way, and the
//! differences between the families.

mod common;

use common::{FAMILIES, Match, mod_of};
use multiprogs_sim::blueprint::Blueprint;
use multiprogs_sim::bsp::Contents;
use multiprogs_vm::Family;

/// A long room. To the east are two steps, to the west a pool, and to the north a pillar.
fn hall() -> Blueprint {
    let mut map = Blueprint::new("Hall");
    map.carve([[-1024, -512, 0], [1024, 512, 256]]);
    map.fill([[512, -512, 0], [1024, 512, 16]], Contents::SOLID);
    map.fill([[576, -512, 0], [1024, 512, 32]], Contents::SOLID);
    map.fill([[-1024, -512, -128], [-256, 512, 0]], Contents::WATER);
    map.fill([[-64, 192, 0], [64, 256, 256]], Contents::SOLID);
    map
}

/// A mod in which one bot stands at the origin, and runs `each_frame` as `self`.
fn with_player(family: Family, map: &Blueprint, each_frame: &str, more: &str) -> Match {
    let source = format!(
        "entity bot; float highest;
        void PutClientInServer() {{
            self.health = 100; self.movetype = MOVETYPE_WALK; self.solid = SOLID_SLIDEBOX;
            self.view_ofs = '0 0 22';
            setsize(self, '-16 -16 -24', '16 16 32'); setorigin(self, '0 0 25');
        }}
        void StartFrame() {{
            if (time < 1.15) return;
            if (!bot) {{ bot = spawnclient(); return; }}
            self = bot; highest = max(highest, self.origin_z); {each_frame}
        }}
        {more}"
    );
    Match::start(mod_of(family, &source), map.compile(), &[])
}

#[test]
fn a_player_runs_at_full_speed_climbs_steps_and_stops_at_the_wall() {
    for family in FAMILIES {
        let mut game = with_player(family, &hall(), "self.movement = '400 0 0';", "");
        game.play(1.0);
        assert_eq!(game.vector("bot", "velocity"), [320.0, 0.0, 0.0], "{family}");
        game.play(3.0);
        assert_eq!(game.vector("bot", "origin"), [1008.0, 0.0, 56.0], "{family}");
    }
}

#[test]
fn an_idle_swimmer_sinks_to_the_bottom() {
    for family in FAMILIES {
        let dive = "if (!self.waterlevel) setorigin(self, '-600 0 0');";
        let mut game = with_player(family, &hall(), dive, "");
        game.play(5.0);
        assert_eq!(game.vector("bot", "origin"), [-600.0, 0.0, -104.0], "{family}");
        assert_eq!(["waterlevel", "watertype"].map(|it| game.field::<f32>("bot", it)), [3.0, -3.0]);
    }
}

#[test]
fn only_quakeworld_jumps_for_the_mod_and_only_once_a_press() {
    for (family, height) in [(Family::QuakeWorld, 68.0), (Family::NetQuake, 25.0)] {
        let mut game = with_player(family, &hall(), "self.button2 = time > 1.5;", "");
        game.play(1.3);
        assert_eq!(game.global("highest").round(), height, "{family}");
        assert_eq!(game.vector("bot", "origin"), [0.0, 0.0, 24.0], "{family}");
    }
}

#[test]
fn a_lift_carries_a_player_until_the_ceiling_blocks_it() {
    let mut map = hall();
    map.build("lift", [[-64, -64, -64], [64, 64, 0]], &[]);
    let lift = "entity crushed;
        void crush() { crushed = other; }
        void lift() {
            self.solid = SOLID_BSP; self.movetype = MOVETYPE_PUSH; self.blocked = crush;
            setmodel(self, self.model); self.velocity = '0 0 2'; self.nextthink = 100;
        }";
    for family in FAMILIES {
        let speed_up = "entity e = find(world, classname, \"lift\"); e.velocity = '0 0 76.92308';";
        let mut game = with_player(family, &map, speed_up, lift);
        game.play(4.0);
        let height = game.vector("crushed", "origin")[2];
        assert!((223.0..=224.0).contains(&height), "{family}: {height}");
    }
}

#[test]
fn a_monster_finds_its_way_round_a_pillar_to_the_player_it_was_shown() {
    let mut map = hall();
    map.place("monster", [0, 400, 30], &[]);
    let monster = "entity beast;
        void hunt() {
            self.nextthink = time + 0.1;
            if (self.enemy) movetogoal(12); else self.goalentity = self.enemy = checkclient();
        }
        void monster() {
            beast = self; self.movetype = MOVETYPE_STEP; self.solid = SOLID_SLIDEBOX;
            setsize(self, '-16 -16 -24', '16 16 32'); droptofloor();
            self.yaw_speed = 45; self.think = hunt; self.nextthink = 1.1;
        }";
    let mut game = with_player(Family::NetQuake, &map, "", monster);
    game.play(20.0);
    let [x, y, z] = game.vector("beast", "origin");
    assert!(x.abs() <= 46.0 && y.abs() <= 46.0 && z == 24.0, "{x} {y} {z}");
}

#[test]
fn entities_of_every_flying_movetype_take_their_own_paths() {
    let source = "entity bouncer, feather, ghost, follower;
        entity launch(float type, vector speed) {
            entity e = spawn(); e.movetype = type; e.velocity = speed; setorigin(e, '0 0 200');
            return e;
        }
        .float gravity;
        void worldspawn() {
            bouncer = launch(11, '0 0 -250');
            feather = launch(MOVETYPE_TOSS, '0 0 0'); feather.gravity = 0.01;
            ghost = launch(MOVETYPE_NOCLIP, '0 1000 0');
            follower = launch(12, '0 0 0'); follower.aiment = ghost; follower.view_ofs = '5 0 0';
        }";
    for (family, feather_speed) in [(Family::NetQuake, -8.0), (Family::QuakeWorld, 0.0)] {
        let mut game =
            Match::start(mod_of(family, source), hall().compile(), &[("sys_ticrate", "0.1")]);
        game.play(0.75);
        assert_eq!(game.vector("bouncer", "velocity"), [0.0, 0.0, 250.0]);
        assert_eq!(game.vector("feather", "velocity"), [0.0, 0.0, feather_speed]);
        assert_eq!(game.vector("follower", "origin"), [5.0, 1000.0, 200.0]);
    }
}

#[test]
fn quakeworld_gives_a_new_missile_a_head_start_in_place_of_its_first_move() {
    let source = "entity missile;
        void fire() {
            missile = newmis = spawn(); missile.movetype = MOVETYPE_FLYMISSILE;
            missile.velocity = '1000 0 0'; setorigin(missile, '0 0 100');
        }
        void worldspawn() { entity gun = spawn(); gun.think = fire; gun.nextthink = 1.21; }";
    let mut game = Match::start(mod_of(Family::QuakeWorld, source), hall().compile(), &[]);
    game.play(0.001);
    assert_eq!(game.vector("missile", "origin"), [50.0, 0.0, 100.0]);
}

#[test]
fn a_think_that_asks_for_the_same_moment_runs_once_a_frame() {
    let source = "float thinks;
        void again() { thinks += 1; self.nextthink = time; }
        void worldspawn() { entity e = spawn(); e.think = again; e.nextthink = 0.5; }";
    for family in FAMILIES {
        let game = Match::start(mod_of(family, source), hall().compile(), &[]);
        assert_eq!(game.global("thinks"), 2.0, "{family}");
    }
}

#[test]
fn absurd_numbers_do_no_harm() {
    let source = "entity thing;
        void worldspawn() {
            float zero = cvar(\"none\"), nan = zero / zero, huge = 1 / zero;
            for (float type = 0; type < 16; type += 1) for (float solidity = 0; solidity < 6; solidity += 1) {
                self = spawn(); self.movetype = type; self.solid = solidity; self.nextthink = huge;
                self.modelindex = 1e9; self.flags = FL_ONGROUND * (solidity & 1);
                self.velocity = [huge, nan, -1e30];
                setsize(self, [-huge, 0, 0], [huge, 1e20, 8]); setorigin(self, [nan, 1e38, 0]);
                walkmove(nan, huge); movetogoal(huge); droptofloor();
                tracebox([nan, 0, 0], self.mins, self.maxs, [0, huge, -huge], 0, self);
            }
            thing = spawn(); thing.movetype = MOVETYPE_TOSS; setorigin(thing, [nan, -100, 100]);
        }";
    for family in FAMILIES {
        let mut game = Match::start(mod_of(family, source), hall().compile(), &[]);
        game.play(1.0);
        assert_eq!(game.vector("thing", "origin"), [0.0, -100.0, 0.0]);
    }
}
