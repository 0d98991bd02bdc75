//! What the optimiser makes of small functions, and the oddities of real files that it must keep.

mod listings;
mod mutants;
mod oddities;

use multiprogs_compiler::{Optimisation, Options, compile_text};
use multiprogs_dat::Progs;
use multiprogs_vm::{Config, Files, Intrinsic, Tiering, Vm};

const PRELUDE: &str = "
    float(vector v) vlen = #12; void(float f) note = #300;
    void(float progs, __variant value, string name) externset = #204;
    entity self; float time; .float health, flags; .vector origin; .entity enemy;
";

/// Compiles as id's compiler would, leaving all the work to the machine.
fn compile(source: &str) -> Progs {
    let options = Options { optimisation: Optimisation::None, ..Options::default() };
    compile_text("test.qc", format!("{PRELUDE}{source}"), &options).into_progs().unwrap()
}

/// A machine that translates, and if it can compiles, every function at its first call.
fn machine(progs: &Progs, config: Config) -> Option<Vm> {
    let files = Files::new();
    files.insert("main.dat", progs.to_bytes("main.dat").ok()?);
    let config = Config {
        warm_up: 0,
        tiering: Tiering::AtOnce,
        global_words: 1 << 16,
        entity_words: 0,
        ..config
    };
    let vm = Vm::new(config, files, "main.dat").ok()?;
    vm.define_intrinsic(12, "vlen", Intrinsic::Length);
    vm.define(300, "note", |_: &Vm, _: f32| ());
    vm.freeze_fields();
    vm.set(vm.global("self")?, vm.claim(1).ok()?);
    Some(vm)
}
