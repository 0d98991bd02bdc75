//! Reading maps, and tracing through those that the blueprint compiler makes.

use glam::{Vec3, vec3};
use multiprogs_sim::blueprint::Blueprint;
use multiprogs_sim::bsp::{Bsp, Contents, HullTrace};
use multiprogs_sim::files::GameFile;
use multiprogs_sim::{Bounds, arena};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PLAYER: Bounds = Bounds::new([-16.0, -16.0, -24.0], [16.0, 16.0, 32.0]);
const LARGE: Bounds = Bounds::new([-32.0, -32.0, -24.0], [32.0, 32.0, 64.0]);

fn read(bytes: Vec<u8>) -> Result<Bsp, String> {
    Bsp::read(GameFile { origin: "test.bsp".into(), bytes }).map_err(|error| error.to_string())
}

/// A room with a wall across part of it and a pool.
fn room() -> Vec<u8> {
    let mut map = Blueprint::new("Room");
    map.carve([[-256, -256, 0], [256, 256, 256]]);
    map.fill([[100, -50, 0], [120, 50, 256]], Contents::SOLID);
    map.fill([[-256, -256, -64], [-128, 256, 0]], Contents::WATER);
    map.compile()
}

fn trace(shape: Bounds, start: Vec3, end: Vec3) -> HullTrace {
    let bsp = read(room()).unwrap();
    bsp.hull(bsp.world(), shape).0.trace(start, end)
}

fn lump_start(bytes: &[u8], lump: usize) -> usize {
    u32::from_le_bytes(bytes[4 + 8 * lump..][..4].try_into().unwrap()) as usize
}

#[test]
fn each_hull_stops_a_thirty_second_short_of_the_wall() {
    for (shape, reach) in [(Bounds::POINT, 100.0), (PLAYER, 84.0), (LARGE, 68.0)] {
        let hit = trace(shape, vec3(0.0, 0.0, 64.0), vec3(128.0, 0.0, 64.0));
        assert_eq!(hit.end, vec3(reach - 0.03125, 0.0, 64.0));
        assert_eq!((hit.plane.normal, hit.plane.distance), (Vec3::NEG_X, -reach));
    }
}

#[test]
fn a_trace_may_leave_solid_but_not_enter_it_again() {
    let out = trace(Bounds::POINT, vec3(110.0, 0.0, 64.0), vec3(400.0, 0.0, 64.0));
    assert_eq!((out.start_solid, out.all_solid(), out.end.x), (true, false, 255.96875));
    let within = trace(Bounds::POINT, vec3(110.0, 0.0, 64.0), vec3(110.0, 20.0, 64.0));
    assert_eq!((within.all_solid(), within.fraction, within.end.y), (true, 1.0, 0.0));
}

#[test]
fn liquids_are_noted_and_passed_through() {
    let dive = trace(Bounds::POINT, vec3(-200.0, 0.0, 64.0), vec3(-200.0, 0.0, -192.0));
    assert_eq!((dive.in_open, dive.in_water, dive.end.z), (true, true, -63.96875));
}

#[test]
fn floors_cover_the_room_once() {
    let bsp = read(room()).unwrap();
    let area = |beneath| -> f32 {
        let floors = bsp.floors(bsp.world()).into_iter().filter(|floor| floor.beneath == beneath);
        let sides =
            floors.map(|f| (f.corners[2] - f.corners[1]).cross(f.corners[0] - f.corners[1]));
        // Negative, because faces run clockwise.
        sides.map(|normal| -normal.z).sum()
    };
    assert_eq!(area(Contents::SOLID), 512.0 * 512.0 - 20.0 * 100.0);
    assert_eq!(area(Contents::WATER), 128.0 * 512.0);
}

#[test]
fn a_broken_map_is_named_with_the_cause() {
    let whole = room();
    let patched = |lump, offset, value: &[u8]| {
        let mut bytes = whole.clone();
        bytes[lump_start(&whole, lump) + offset..][..value.len()].copy_from_slice(value);
        bytes
    };
    let cases = [
        (whole[..50].to_vec(), "truncated map: 50 bytes"),
        (whole[..whole.len() - 1].to_vec(), "truncated map: the Models lump"),
        ([b"IBSP", &whole[4..]].concat(), "not a Quake map: it starts with \"IBSP\""),
        (patched(5, 4, &[0, 0]), "broken map: its Nodes loop"),
        (patched(9, 0, &[255, 255]), "broken map: the ClipNodes lump names a missing plane"),
        (patched(14, 40, &[255, 127]), "broken map: node 32767 is missing"),
    ];
    for (bytes, cause) in cases {
        let message = read(bytes).err().unwrap();
        assert!(message.starts_with(&format!("test.bsp: {cause}")), "{message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_damaged_map_is_refused_or_answers_every_query(
        damage in prop::collection::vec((0.0..1.0, any::<u8>()), 1..20),
    ) {
        let mut bytes = room();
        let geometry = lump_start(&bytes, 3)..bytes.len();
        for (place, byte) in damage {
            bytes[geometry.start + (geometry.len() as f64 * place) as usize] = byte;
        }
        match read(bytes) {
            Err(message) => prop_assert!(message.starts_with("test.bsp: broken map"), "{message}"),
            Ok(bsp) => {
                let (start, end) = (vec3(-200.0, -200.0, 100.0), vec3(300.0, 90.0, -20.0));
                for shape in [Bounds::POINT, PLAYER, LARGE] {
                    prop_assert!(bsp.hull(bsp.world(), shape).0.trace(start, end).fraction <= 1.0);
                }
                bsp.is_visible(&bsp.visible_from(start), end);
                bsp.floors(bsp.world());
            }
        }
    }
}

#[test]
fn in_the_arena_a_player_fits_only_where_all_its_corners_do() {
    let bsp = read(arena::bsp()).unwrap();
    let hull = bsp.hull(bsp.world(), PLAYER).0;
    let steps = |from: i16, to: i16| (from..to).step_by(23).map(|at| f32::from(at) + 0.5);
    let mut free = 0;
    for x in steps(-1400, 1400) {
        for (y, z) in steps(-500, 900).flat_map(|y| steps(-200, 500).map(move |z| (y, z))) {
            if hull.contents(vec3(x, y, z)) == Contents::EMPTY {
                let Bounds { min, max } = PLAYER.at(vec3(x, y, z));
                for corner in [min, max, min.with_z(max.z), min.with_x(max.x), min.with_y(max.y)] {
                    assert_ne!(bsp.contents(corner), Contents::SOLID, "{corner}");
                }
                free += 1;
            }
        }
    }
    assert!(free > 20_000, "{free}");
}
