//! Damaged bytecode may do anything to its own game, but no engine may panic or reach beyond it.

use fastrand::Rng;
use multiprogs_harness::mutate;
use multiprogs_vm::{Config, EngineKind, Field, Func};

const SECRET: i32 = 0x5ec2_e75e;

#[test]
fn mutants_never_reach_hidden_words() {
    let original = super::compile(
        "
        #pragma TARGET FTE
        float table[4]; vector place;
        float(float a, vector v) leaf = { return a > 1 ? v * v : vlen(v); };
        void(entity e, float n) walk = {
            local float *p = &e.health;
            switch (n) { case 0: return; case 1: table[n] = *p; default: p[1] = leaf(n, e.origin); }
            e.enemy = self; e.origin = place * n; walk(e.enemy, n - 1); e.flags |= n;
        };
        void() main = { for (float i = 0; i < 3; i++) { place_y += table[i]; walk(self, i); } };",
    );
    let rounds = std::env::var("PROGRAMS").map_or(1500, |count| count.parse().unwrap());
    let mut ran = 0;
    for seed in 0..rounds {
        let (mut progs, mut random) = (original.clone(), Rng::with_seed(seed));
        (0..random.u8(1..5)).for_each(|_| mutate(&mut progs, &mut random));
        for &engine in EngineKind::ALL {
            let config =
                Config { engine, budget: 2000, hidden_fields: vec!["model"], ..Config::default() };
            let Some(vm) = super::machine(&progs, config) else { continue };
            let model = vm.family().fields().find(|def| def.name == "model").unwrap();
            let hidden = Field::at(model.offset);
            (0..3).for_each(|index| vm.store(vm.entity(index), hidden, SECRET));
            for function in 0..progs.functions.len() as u32 {
                ran += u64::from(vm.call(Func(function), ()).is_ok());
            }
            assert!((0..3).all(|index| vm.load(vm.entity(index), hidden) == SECRET), "seed {seed}");
        }
    }
    assert!(ran > rounds, "hardly any mutant ran");
}
