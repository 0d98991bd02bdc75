//! One bot, one obstacle, and a rocket launcher behind it.

use multiprogs_sim::blueprint::Blueprint;
use multiprogs_sim::bsp::Contents;

use crate::stage::{MODS, Stage, hall};

const ROCKET_LAUNCHER: u32 = 32;

/// The prize is at the east end of the hall, on a floor of the given height.
#[track_caller]
fn check(prize_floor: i16, obstacle: impl FnOnce(&mut Blueprint)) {
    check_within(12.0, prize_floor, obstacle);
}

#[track_caller]
fn check_within(seconds: f64, prize_floor: i16, obstacle: impl FnOnce(&mut Blueprint)) {
    let mut map = hall();
    obstacle(&mut map);
    map.place("weapon_rocketlauncher", [448, 64, prize_floor + 2], &[]);
    for main in MODS {
        let mut game = Stage::new(main).map(&map).bots(1).start();
        let has_prize = game.play_until(seconds, |game| game.holds(1, ROCKET_LAUNCHER));
        assert!(has_prize, "{main}: only got to {:?}", game.field::<[f32; 3]>(1, "origin"));
        assert_eq!((game.deaths(), game.field(1, "health")), (0, 100.0), "{main}");
    }
}

fn block(map: &mut Blueprint, west: i16, east: i16, height: i16) {
    map.fill([[west, -128, 0], [east, 128, height]], Contents::SOLID);
}

fn pit(map: &mut Blueprint, half_length: i16, contents: Contents) {
    map.carve([[-half_length, -128, -128], [half_length, 128, 0]]);
    map.fill([[-half_length, -128, -128], [half_length, 128, -12]], contents);
}

fn door(map: &mut Blueprint, keys: &[(&str, &str)]) {
    block(map, -16, 16, 384);
    map.carve([[-16, -48, 0], [16, 48, 96]]);
    map.build("func_door", [[-8, -48, 0], [8, 48, 96]], &[&[("angle", "-1")], keys].concat());
}

#[test]
fn stairs() {
    check(160, |map| (1..=10).for_each(|step| block(map, step * 16, 512, step * 16)));
}

#[test]
fn a_drop() {
    check(-200, |map| map.carve([[128, -128, -200], [512, 128, 0]]));
}

#[test]
fn ledges_that_take_a_jump_each() {
    check(80, |map| [(0, 40), (128, 80)].into_iter().for_each(|(x, top)| block(map, x, 512, top)));
}

#[test]
fn a_long_jump_over_lava() {
    check(0, |map| pit(map, 96, Contents::LAVA));
}

#[test]
fn a_crooked_path_through_lava() {
    check(0, |map| {
        pit(map, 320, Contents::LAVA);
        let legs = [[-320, -112, 16, -80], [-16, -112, 16, 112], [-16, 80, 320, 112]];
        for [west, south, east, north] in legs {
            map.fill([[west, south, -128], [east, north, 0]], Contents::SOLID);
        }
    });
}

#[test]
fn a_gap_barely_wider_than_a_player() {
    check(0, |map| {
        block(map, -32, 32, 384);
        map.carve([[-32, 28, 0], [32, 68, 64]]);
    });
}

#[test]
fn a_dive_under_a_wall_and_a_climb_out() {
    check(0, |map| {
        block(map, -16, 16, 384);
        pit(map, 160, Contents::WATER);
    });
}

#[test]
fn a_lift() {
    check(256, |map| {
        block(map, 128, 512, 256);
        map.build("func_plat", [[32, -48, 0], [128, 48, 256]], &[]);
    });
}

#[test]
fn a_door() {
    check(0, |map| door(map, &[]));
}

#[test]
fn a_door_that_must_be_shot() {
    check(0, |map| door(map, &[("health", "1")]));
}

#[test]
fn a_door_with_a_button() {
    check(0, |map| {
        door(map, &[("targetname", "gate")]);
        let keys = [("angle", "90"), ("target", "gate")];
        map.build("func_button", [[-256, 120, 16], [-224, 128, 48]], &keys);
    });
}

#[test]
fn a_door_with_a_button_that_must_be_shot() {
    check(0, |map| {
        door(map, &[("targetname", "gate")]);
        let keys = [("angle", "90"), ("target", "gate"), ("health", "1")];
        map.build("func_button", [[-256, 120, 256], [-224, 128, 288]], &keys);
    });
}

#[test]
fn a_train_over_lava() {
    check_within(30.0, 0, |map| {
        pit(map, 256, Contents::LAVA);
        map.build("func_train", [[0, 0, 200], [96, 96, 208]], &[("target", "east")]);
        for (name, x, next) in [("west", -256, "east"), ("east", 160, "west")] {
            let keys = [("targetname", name), ("target", next), ("wait", "1")];
            map.place("path_corner", [x, -48, -8], &keys);
        }
    });
}

#[test]
fn a_teleporter() {
    check(0, |map| {
        block(map, -16, 16, 384);
        map.build("trigger_teleport", [[-64, 64, 0], [-16, 128, 96]], &[("target", "far")]);
        map.place("info_teleport_destination", [96, -64, 0], &[("targetname", "far")]);
    });
}

#[test]
fn a_jump_pad_that_takes_steering() {
    check(200, |map| {
        block(map, 128, 512, 200);
        map.build(
            "trigger_push",
            [[16, -16, 0], [48, 16, 16]],
            &[("angle", "-1"), ("speed", "70")],
        );
    });
}

#[test]
fn a_bot_that_cannot_get_out_of_a_pit_starts_again() {
    let mut map = hall();
    map.carve([[448, 64, -256], [512, 128, 0]]);
    let mut game = Stage::new(MODS[0]).map(&map).bots(1).start();
    game.play(2.0);
    game.set_field(1, "origin", [480.0, 96.0, -200.0]);
    assert!(game.play_until(25.0, |game| game.has_said("Anvil gave up")));
}

#[test]
fn a_prize_in_a_pit_is_left_alone() {
    let mut map = hall();
    map.carve([[416, 32, -256], [512, 128, 0]]);
    map.place("weapon_rocketlauncher", [464, 80, -254], &[]);
    let mut game = Stage::new(MODS[1]).map(&map).bots(1).start();
    assert!(!game.play_until(40.0, |game| game.field::<[f32; 3]>(1, "origin")[2] < -100.0));
}

/// Nothing that a bot can see tells it that the middle of the hall kills.
const HIDDEN_TRAP: &str = r#"
#include "multiprogs.qh"
var void() think_on;
void trap() {
    think_on();
    if (self.health > 0 && fabs(self.origin_x) < 16 && fabs(self.origin_y) < 48)
        externcall(MOD, "T_Damage", self, world, world, 1000);
}
void init() { think_on = hookfunction("PlayerPostThink", trap); }"#;

#[test]
fn a_bot_learns_to_go_round_a_place_that_kills() {
    let mut map = hall();
    map.place("weapon_rocketlauncher", [448, 0, 2], &[]);
    let mut game = Stage::new(MODS[1]).map(&map).probe(HIDDEN_TRAP).bots(1).start();
    assert!(game.play_until(10.0, |game| game.deaths() == 1));
    assert!(game.play_until(30.0, |game| game.holds(1, ROCKET_LAUNCHER)));
    assert!(game.deaths() <= 4, "{}", game.deaths());
}

#[test]
fn the_graph_takes_no_entities() {
    let entities = |bots| {
        let mut game = Stage::new(MODS[0]).map(&hall()).bots(bots).start();
        game.play(3.0);
        let vm = game.server.game().vm();
        vm.entities_after(vm.entity(0)).count()
    };
    assert_eq!(entities(1), entities(0));
}
