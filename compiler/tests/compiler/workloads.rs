//! The benchmark workloads, built by us and cut short, beside fteqcc's `-O2` builds of them.

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::rc::Rc;

use multiprogs_compiler::Options;
use multiprogs_dat::Progs;
use multiprogs_vm::{Entity, Fault, Field, Intrinsic, Observer, Site, Str, Vm};

use crate::support::{load, progs};

const STEPS: u32 = 5;

#[derive(Default)]
struct Counter(Cell<u64>);

impl Observer for Counter {
    fn statement(&self, _: &Vm, _: Site) -> Result<(), Fault> {
        self.0.set(self.0.get() + 1);
        Ok(())
    }
}

/// What each of the first steps returns, and how many statements they take.
fn run(progs: &Progs) -> (Vec<f32>, u64) {
    let vm = load(progs);
    vm.define(15, "remove", |vm: &Vm, entity: Entity| vm.release(entity));
    vm.define(18, "find", |vm: &Vm, after: Entity, field: Field<Str>, text: Str| {
        vm.find(after, field, text)
    });
    vm.define(47, "nextent", |vm: &Vm, entity: Entity| vm.next_entity(entity));
    for (number, name, intrinsic) in [
        (12, "vlen", Intrinsic::Length),
        (37, "floor", Intrinsic::Floor),
        (43, "fabs", Intrinsic::Abs),
    ] {
        vm.define_intrinsic(number, name, intrinsic);
    }
    let counter = Rc::new(Counter::default());
    vm.observe(counter.clone());
    let call = |name, tick: f32| vm.call(vm.function(name).unwrap(), (tick,)).unwrap();
    call("bench_setup", 0.0);
    ((0..STEPS).map(|tick| call("bench_step", tick as f32).get()).collect(), counter.0.get())
}

#[test]
fn same_results_in_no_more_statements() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/workloads");
    for name in ["arith", "calls", "combat", "hooks", "lists", "nbody", "path", "states", "strings"]
    {
        let files = ["common/system-nq", "common/prelude", "common/server", name, "common/driver"];
        let source = files
            .map(|file| fs::read_to_string(folder.join(file).with_extension("qc")).unwrap())
            .concat();
        let theirs = Progs::read(
            name,
            &fs::read(folder.join("dat").join(name).with_extension("dat")).unwrap(),
        )
        .unwrap();
        let ((results, statements), (expected, limit)) =
            (run(&progs(&source, &Options::default())), run(&theirs));
        assert_eq!(results, expected, "{name}");
        assert!(statements <= limit, "{name}: {statements} statements against {limit}");
    }
}
