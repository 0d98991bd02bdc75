//! Our own deathmatch map. North is +y; the ground floor is at 0 and the upper one at 176.
//!
//! ```text
//!                    gallery (upper)
//!                      |       |
//!                 ---- balcony ------- ledge      teleporter: cistern to ledge
//!     cistern --- lift    hall   stairs  jump pad
//!        `--door------            ------ forge
//! ```

use crate::blueprint::Blueprint;
use crate::bsp::Contents;

/// The name that the arena goes by.
pub const NAME: &str = "arena";

const UPPER: i16 = 176;
/// From a floor to the origin of a player who is dropped onto it.
const STANDING: i16 = 25;

/// The arena as a BSP29 file.
pub fn bsp() -> Vec<u8> {
    let mut map = Blueprint::new("The Linking Grounds");
    hall(&mut map);
    cistern(&mut map);
    forge(&mut map);
    gallery(&mut map);
    map.compile()
}

fn hall(map: &mut Blueprint) {
    map.carve([[-512, -384, 0], [512, 384, 384]]);
    let balcony = [[-512, 192, UPPER - 16], [512, 384, UPPER]];
    let dais = [[-96, -192, 0], [96, 0, 16]];
    let pillars = [-256, 192].map(|x| [[x, -128, 0], [x + 64, -64, 384]]);
    let stairs = (0..11).map(|step| [[384, -160 + 32 * step, 0], [512, 192, 16 * (step + 1)]]);
    for corners in [balcony, dais].into_iter().chain(pillars).chain(stairs) {
        map.fill(corners, Contents::SOLID);
    }
    map.build("func_plat", [[-384, 96, 0], [-288, 192, UPPER]], &[("height", "168")]);

    map.place("info_player_start", [0, -320, STANDING], &[("angle", "90")]);
    map.place("info_intermission", [-448, -320, 300], &[("mangle", "20 40 0")]);
    spawn_point(map, [-320, -320, 0], "45");
    spawn_point(map, [256, 320, 0], "270");
    spawn_point(map, [-448, 320, UPPER], "0");
    item(map, "weapon_rocketlauncher", [0, -96, 16]);
    item(map, "weapon_supershotgun", [-192, 304, 0]);
    item(map, "weapon_nailgun", [0, 288, UPPER]);
    item(map, "item_armor1", [448, 288, 0]);
    item(map, "item_shells", [-464, 304, 0]);
    item(map, "item_spikes", [288, 304, UPPER]);
    item(map, "item_health", [32, 320, 0]);
    item(map, "item_health", [192, -352, 0]);
}

fn cistern(map: &mut Blueprint) {
    map.carve([[-1280, -384, 0], [-704, 256, 256]]);
    map.carve([[-704, -64, 0], [-512, 64, 128]]);
    map.carve([[-704, -352, 0], [-512, -224, 128]]);
    map.build(
        "func_door",
        [[-616, -352, 0], [-600, -224, 128]],
        &[("angle", "-1"), ("speed", "300")],
    );

    map.carve([[-1120, -192, -96], [-864, 64, 0]]);
    map.fill([[-1120, -192, -96], [-864, 64, -8]], Contents::WATER);
    for step in 1..6 {
        map.fill([[-864 - 24 * step, -192, -96], [-864, 64, -16 * step]], Contents::SOLID);
    }

    map.carve([[-1056, 256, 0], [-928, 352, 128]]);
    map.build("trigger_teleport", [[-1040, 304, 0], [-944, 352, 112]], &[("target", "ledge")]);

    spawn_point(map, [-1216, -320, 0], "45");
    spawn_point(map, [-768, 192, 0], "225");
    item(map, "weapon_grenadelauncher", [-1200, -64, 0]);
    item(map, "item_armor2", [-1056, -64, -96]);
    item(map, "item_rockets", [-1008, -336, 0]);
    item(map, "item_health", [-1232, 176, 0]);
}

fn forge(map: &mut Blueprint) {
    map.carve([[704, -384, 0], [1280, 384, 384]]);
    map.carve([[512, -352, 0], [704, -224, 128]]);
    map.carve([[512, 224, UPPER], [704, 352, UPPER + 128]]);
    map.fill([[704, 192, 0], [1280, 384, UPPER]], Contents::SOLID);

    map.carve([[1024, -256, -48], [1152, 64, 0]]);
    map.fill([[1024, -256, -48], [1152, 64, -8]], Contents::LAVA);
    map.fill([[1024, -144, -16], [1152, -48, 0]], Contents::SOLID);

    map.fill([[768, -32, 0], [832, 32, 8]], Contents::SOLID);
    let launch = [("angles", "-70 90 0"), ("speed", "70")];
    map.build("trigger_push", [[776, -24, 8], [824, 24, 24]], &launch);
    let arrival = [("targetname", "ledge"), ("angle", "180")];
    map.place("info_teleport_destination", [1200, 288, UPPER], &arrival);

    spawn_point(map, [928, -320, 0], "90");
    spawn_point(map, [1216, 128, 0], "180");
    item(map, "weapon_lightning", [1216, -96, 0]);
    item(map, "weapon_supernailgun", [992, 288, UPPER]);
    item(map, "item_cells", [1200, -336, 0]);
    item(map, "item_spikes", [912, 128, 0]);
    item(map, "item_health", [592, 272, UPPER]);
}

fn gallery(map: &mut Blueprint) {
    map.carve([[-320, 480, UPPER], [320, 768, UPPER + 192]]);
    for x in [-288, 160] {
        map.carve([[x, 384, UPPER], [x + 128, 480, UPPER + 128]]);
    }
    map.fill([[-64, 576, UPPER], [64, 640, UPPER + 192]], Contents::SOLID);

    spawn_point(map, [256, 704, UPPER], "225");
    item(map, "item_artifact_super_damage", [0, 704, UPPER + 24]);
    item(map, "item_armorInv", [-256, 704, UPPER]);
    item(map, "item_rockets", [-16, 512, UPPER]);
}

fn spawn_point(map: &mut Blueprint, [x, y, floor]: [i16; 3], facing: &str) {
    map.place("info_player_deathmatch", [x, y, floor + STANDING], &[("angle", facing)]);
}

fn item(map: &mut Blueprint, classname: &str, [x, y, floor]: [i16; 3]) {
    map.place(classname, [x, y, floor + 2], &[]);
}
