//! The cost of a trace, and how the cost of a frame grows with the entities on one map.

#[path = "../tests/common/mod.rs"]
mod common;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use glam::vec3;
use multiprogs_sim::blueprint::Blueprint;
use multiprogs_sim::bsp::{Bsp, Contents};
use multiprogs_sim::files::GameFile;
use multiprogs_sim::{Bounds, arena};
use multiprogs_vm::Family;

/// A square hall with 49 pillars.
fn hall() -> Vec<u8> {
    let mut map = Blueprint::new("Hall");
    map.carve([[-2048, -2048, 0], [2048, 2048, 256]]);
    let lines = || (-3..=3).map(|line| line * 512);
    for (x, y) in lines().flat_map(|x| lines().map(move |y| (x, y))) {
        map.fill([[x - 32, y - 32, 0], [x + 32, y + 32, 256]], Contents::SOLID);
    }
    map.compile()
}

fn frames(criterion: &mut Criterion) {
    let progs = common::mod_of(Family::NetQuake, include_str!("crowd.qc"));
    let mut group = criterion.benchmark_group("frame");
    for crowd in [40, 400, 4000] {
        let mut game =
            common::Match::start(progs.clone(), hall(), &[("crowd", &crowd.to_string())]);
        game.play(2.0);
        group.throughput(Throughput::Elements(crowd));
        group.bench_function(BenchmarkId::from_parameter(crowd), |bencher| {
            bencher.iter(|| game.server.frame().unwrap());
        });
    }
}

fn traces(criterion: &mut Criterion) {
    let bsp = Bsp::read(GameFile { origin: arena::NAME.into(), bytes: arena::bsp() }).unwrap();
    let (hull, _) = bsp.hull(bsp.world(), Bounds::POINT);
    let mut dice = fastrand::Rng::with_seed(1);
    let mut point =
        || vec3(dice.f32() * 2400.0 - 1200.0, dice.f32() * 700.0 - 350.0, dice.f32() * 250.0);
    criterion.bench_function("trace across the arena", |bencher| {
        bencher.iter(|| hull.trace(point(), point()));
    });
}

criterion_group!(benches, frames, traces);
criterion_main!(benches);
