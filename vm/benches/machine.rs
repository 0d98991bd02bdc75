//! What calls, hooks and loading cost in the machine itself.
//!
//! Each `calls/` iteration makes a thousand, so a time in microseconds is one call's in
//! nanoseconds, its turn of the loop included. `MULTIPROGS_MOD=FILE` also times loading that progs.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use multiprogs_compiler::compile_source;
use multiprogs_vm::{Config, Files, Vm};

/// `work` has a call of its own, which is never made, so that it is not inlined.
const COMMON: &str = r#"
    void() nothing = #1;
    __variant(float progs, string name) externvalue = #203;
    void(float progs, __variant value, string name) externset = #204;
    #define OFTEN(call) { for (float i = 0; i < 1000; i++) call; }
    #define WORK(name) float name(float x) { if (x < 0) nothing(); return x; }
"#;
const MAIN: &str = "
    WORK(work) WORK(hooked) var float(float x) through = work;
    void empty() {}
    void none() OFTEN({})
    void builtin() OFTEN(nothing())
    void inside() OFTEN(work(i))
    void variable() { through = work; OFTEN(through(i)) }
    void hook() OFTEN(hooked(i))
    float down(float n) { return n < 1 ? 0 : down(n - 1) + n; }
    void recursive() { for (float i = 0; i < 10; i++) down(99); }
";
const ADDON: &str = r#"
    shared float(float x) work; var float(float x) real;
    float wrapper(float x) { return real(x); }
    void init() { real = externvalue(0, "hooked"); externset(0, wrapper, "hooked"); }
    void across() OFTEN(work(i))
"#;

fn machine(isolate: bool) -> Vm {
    let files = Files::new();
    for (name, source) in [("main.dat", MAIN), ("addon.dat", ADDON)] {
        files.insert(
            name,
            compile_source(format!("{COMMON}{source}")).unwrap().to_bytes(name).unwrap(),
        );
    }
    let vm = Vm::new(Config { isolate, ..Config::default() }, files, "main.dat").unwrap();
    vm.define(1, "nothing", |_: &Vm| ());
    vm.start(["addon.dat"]).unwrap();
    vm.init_entities().unwrap();
    vm
}

fn calls(criterion: &mut Criterion) {
    let mut measure = |vm: &Vm, label: &str, name: &str, times| {
        let function = vm.function(name).unwrap();
        let call = |_| _ = vm.call(black_box(function), ()).unwrap();
        criterion
            .bench_function(&format!("calls/{label}"), |b| b.iter(|| (0..times).for_each(call)));
    };
    let vm = machine(false);
    for name in ["none", "builtin", "inside", "across", "variable", "recursive", "hook"] {
        measure(&vm, name, name, 1);
    }
    measure(&vm, "from the host", "empty", 1000);
    measure(&machine(true), "isolated hook", "hook", 1);
}

fn loading(criterion: &mut Criterion) {
    let Some(path) = std::env::var_os("MULTIPROGS_MOD") else { return };
    let files = Files::new();
    files.insert("progs.dat", std::fs::read(path).unwrap());
    criterion.bench_function("load and link", |bencher| {
        bencher.iter(|| Vm::new(Config::default(), files.clone(), "progs.dat").unwrap())
    });
}

criterion_group!(benches, calls, loading);
criterion_main!(benches);
