//! Compiling and running, for all the tests.

use multiprogs_compiler::{Build, Optimisation, Options, Target, compile_text};
use multiprogs_dat::Progs;
use multiprogs_vm::{Config, EngineKind, Fault, Files, Tiering, Vm};

pub const LEVELS: [Optimisation; 3] = [Optimisation::None, Optimisation::Speed, Optimisation::Size];

/// Each level of optimisation for each target.
pub fn all_options() -> impl Iterator<Item = Options<'static>> {
    let for_target =
        |target| LEVELS.map(|optimisation| Options { target, optimisation, ..Options::default() });
    [Target::Standard, Target::Fte].into_iter().flat_map(for_target)
}

pub fn build(source: impl AsRef<[u8]>) -> Build {
    compile_text("test.qc", source, &Options::default())
}

#[track_caller]
pub fn progs(source: &str, options: &Options) -> Progs {
    compile_text("test.qc", source, options).into_progs().unwrap()
}

/// The code and line of each diagnostic, as in `E301@2 W202@3`.
pub fn codes(build: &Build) -> String {
    let each = build.diagnostics.iter().map(|diagnostic| match &diagnostic.location {
        Some(location) => format!("{}@{}", diagnostic.code.id(), location.line),
        None => diagnostic.code.id().to_owned(),
    });
    each.collect::<Vec<_>>().join(" ")
}

/// A machine that has loaded the progs from its bytes, and has `spawn`.
pub fn load(progs: &Progs) -> Vm {
    load_on(EngineKind::Reference, progs)
}

pub fn load_on(engine: EngineKind, progs: &Progs) -> Vm {
    let files = Files::new();
    files.insert("test.dat", progs.to_bytes("test.dat").unwrap());
    let vm = Vm::new(
        Config { engine, tiering: Tiering::AtOnce, ..Config::default() },
        files,
        "test.dat",
    )
    .unwrap();
    vm.define(14, "spawn", |vm: &Vm| vm.claim(vm.entity_count()));
    vm.init_entities().unwrap();
    vm
}

pub fn call(vm: &Vm, name: &str) -> Result<(), Fault> {
    vm.call(vm.function(name).unwrap(), ()).map(drop)
}

/// The bits of a float global.
pub fn float_bits(vm: &Vm, name: &str) -> u32 {
    vm.get(vm.global::<f32>(name).unwrap()).to_bits()
}
