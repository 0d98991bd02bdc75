//! A map is read, and then asked all that a server asks.

#![no_main]

use glam::Vec3;
use libfuzzer_sys::fuzz_target;
use multiprogs_fuzz::{plant, small_map};
use multiprogs_sim::bsp::Bsp;
use multiprogs_sim::files::GameFile;
use multiprogs_sim::{Bounds, arena};

fuzz_target!(init: plant([small_map(), arena::bsp()]), |bytes: &[u8]| check(bytes));

fn check(bytes: &[u8]) {
    let file = GameFile { origin: "fuzz.bsp".into(), bytes: bytes.to_vec() };
    let Ok(bsp) = Bsp::read(file) else { return };
    bsp.entity_text();
    for model in (0..8).filter_map(|number| bsp.model(number)) {
        bsp.floors(model);
        let Bounds { min, max } = model.bounds;
        let places = [min, max, min.midpoint(max), Vec3::new(1.0, 2.0, 30.0), Vec3::NAN, min];
        for [start, end] in places.array_windows().copied() {
            bsp.contents(start);
            bsp.is_visible(&bsp.visible_from(start), end);
            for size in [0.0, 16.0, 32.0] {
                let (hull, _) = bsp.hull(model, Bounds::POINT.grown(Vec3::splat(size)));
                let fraction = hull.trace(start, end).fraction;
                assert!(fraction.is_nan() || (0.0..=1.0001).contains(&fraction), "{fraction}");
            }
        }
    }
}
