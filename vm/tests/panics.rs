//! A panic that a builtin or the host catches leaves the machine usable, or else poisoned.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use multiprogs_vm::*;

const SOURCE: &str = "
    void() explode = #1; float(void() action) attempt = #2; float() depth = #3;
    void(float n) dive = { if (n) dive(n - 1); else explode(); };
    void() deep = { dive(1010); };
    float(float n) nest = {
        local float kept = n * 10;
        if (n) return nest(n - 1) + kept;
        local float failures = attempt(deep);
        for (float i = 0; i < 5000; i++) kept += depth();
        return failures + kept;
    };
    float() main = { return nest(2); };";

fn machines() -> impl Iterator<Item = Vm> {
    let tierings = [Tiering::WhenHot, Tiering::AtOnce, Tiering::Random];
    let configs = EngineKind::ALL.iter().flat_map(move |&engine| {
        tierings.map(|tiering| Config { engine, tiering, isolate: true, ..Config::default() })
    });
    configs.map(|config| {
        let (files, progs) = (Files::new(), multiprogs_compiler::compile_source(SOURCE).unwrap());
        files.insert("main.dat", progs.to_bytes("main.dat").unwrap());
        let vm = Vm::new(config, files, "main.dat").unwrap();
        vm.define(1, "explode", |_: &Vm| -> f32 { std::panic::resume_unwind(Box::new("boom")) });
        vm.define(2, "attempt", |vm: &Vm, action: Func| {
            catch_unwind(AssertUnwindSafe(|| vm.call(action, ()))).is_err()
        });
        vm.define(3, "depth", |vm: &Vm| vm.sites().count() as f32);
        vm
    })
}

fn call(vm: &Vm, name: &str) -> Result<f32, Fault> {
    vm.call(vm.function(name).unwrap(), ()).map(|result| result.get())
}

fn on_a_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(8 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_builtin_that_catches_a_panic_goes_on_at_its_own_depth() {
    on_a_large_stack(|| {
        for vm in machines() {
            assert_eq!(call(&vm, "main"), Ok(1.0 + 5000.0 * 4.0 + 30.0), "{:?}", vm.config());
        }
    });
}

#[test]
fn a_host_that_catches_a_builtins_panic_gets_its_payload_and_can_go_on() {
    on_a_large_stack(|| {
        for vm in machines() {
            let payload = catch_unwind(AssertUnwindSafe(|| call(&vm, "deep"))).unwrap_err();
            assert_eq!((payload.downcast_ref(), vm.sites().count()), (Some(&"boom"), 0));
            assert_eq!(call(&vm, "main"), Ok(20_031.0));
        }
    });
}

#[test]
fn a_panic_in_an_observer_poisons_the_machine() {
    struct Impatient;
    impl Observer for Impatient {
        fn enter(&self, vm: &Vm, _: Func) {
            if vm.sites().count() == 2 {
                std::panic::resume_unwind(Box::new(()));
            }
        }
    }
    for vm in machines() {
        vm.observe(Rc::new(Impatient));
        assert!(catch_unwind(AssertUnwindSafe(|| call(&vm, "main"))).is_err());
        assert_eq!(vm.sites().count(), 0);
        assert!(call(&vm, "main").unwrap_err().to_string().contains("after a panic"));
    }
}
