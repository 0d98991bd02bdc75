//! Every function of a damaged progs runs on each engine, and none reaches a hidden word.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use multiprogs_fuzz::{cramped, files, mutate_progs, plant};
use multiprogs_game::define_plain_builtins;
use multiprogs_vm::{Config, EngineKind, Fault, Field, Files, Func, Tiering, Vm};

const SECRET: i32 = 0x5ec2_e75e;
const ENTITIES: u32 = 4;
const MOST_CALLS: usize = 24;

fuzz_target!(init: plant(seeds()), |bytes: &[u8]| check(bytes));
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate_progs(data, size, max_size, seed)
});

fn seeds() -> Vec<Vec<u8>> {
    files("tests/conformance", ".dat")
}

fn check(bytes: &[u8]) {
    for &engine in EngineKind::ALL {
        let _ = run(bytes, engine);
    }
}

fn run(bytes: &[u8], engine: EngineKind) -> Result<(), Fault> {
    let files = Files::new();
    files.insert("main.dat", bytes.to_vec());
    files.insert("addon1.dat", bytes.to_vec());
    let config = Config {
        engine,
        tiering: Tiering::AtOnce,
        budget: 3000,
        isolate: true,
        hidden_fields: vec!["model"],
        ..cramped()
    };
    let vm = Vm::new(config, files, "main.dat")?;
    define_plain_builtins(&vm);
    vm.define(14, "spawn", |vm: &Vm| vm.claim(1));
    vm.define(339, "print", |_: &Vm| ());
    vm.define(15, "remove", |_: &Vm| ());
    let _ = vm.start(["addon1.dat"]);
    vm.freeze_fields();
    for index in 1..ENTITIES {
        let entity = vm.claim(index)?;
        vm.global("self").inspect(|&global| vm.set(global, entity));
    }
    let hidden = Field::at(vm.family().fields().find(|def| def.name == "model").unwrap().offset);
    let secrets = || [0, 2, 3].map(|index| vm.load(vm.entity(index), hidden));
    (0..ENTITIES).for_each(|index| vm.store(vm.entity(index), hidden, SECRET));

    let _ = vm.init_entities();
    let main = vm.main();
    let bodies = main.dat().functions.iter().enumerate().filter(|(_, it)| it.code().is_some());
    for (number, _) in bodies.rev().take(MOST_CALLS) {
        let _ = vm.call(Func(number as u32), ()).map_err(|fault| fault.to_string());
    }
    vm.end_frame();
    assert_eq!(secrets(), [SECRET; 3], "{engine:?}");
    vm.reload_addon("addon1.dat")?;
    vm.unload_addon("addon1.dat")
}
