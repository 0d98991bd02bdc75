//! Runs the programs in `tests/language` at every level and for both targets. Each states what it
//! expects with `EXPECT`.

use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;

use multiprogs_compiler::{Dialect, Disk, Options, compile};
use multiprogs_vm::{Call, EngineKind, Fault, Text, Vm};

use crate::support::{all_options, build, call, codes, float_bits, load, load_on, progs};

fn run(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/language")
        .join(name)
        .with_extension("qc");
    for options in all_options() {
        let progs = compile(&path, &Disk::default(), &options).into_progs().unwrap();
        let stays_in_version_6 =
            progs.statements.iter().all(|statement| statement.op.is_original());
        assert!(stays_in_version_6 || progs.format != multiprogs_dat::Format::V6);
        for &engine in EngineKind::ALL {
            let vm = load_on(engine, &progs);
            meet_expectations(&vm).unwrap_or_else(|fault| {
                panic!("{:?} {:?} {engine:?}: {fault}", options.target, options.optimisation)
            });
        }
    }
}

fn meet_expectations(vm: &Vm) -> Result<(), Fault> {
    let met = Rc::new(Cell::new(0));
    let counter = Rc::clone(&met);
    vm.define(0, "expect", move |_: &Vm, holds: bool, claim: Text, line: f32| {
        counter.set(counter.get() + 1);
        holds
            .then_some(())
            .ok_or_else(|| Fault::host(format!("line {line}: {claim:?} does not hold")))
    });
    vm.define(0, "count_arguments", |call: &Call| call.count() as f32);
    vm.define(115, "strcat", |call: &Call| call.joined(0));
    call(vm, "main")?;
    assert!(met.get() > 0);
    Ok(())
}

macro_rules! programs {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            run(stringify!($name));
        }
    )*};
}

programs!(accessors aggregates classes control declarations dialects functions ints_and_pointers);
programs!(macros operators order sloppy states wide_numbers);

#[test]
fn version_6_computes_with_ints_through_the_functions_that_the_source_gives() {
    let source = "float(int) itof = #0; int(float) ftoi = #0; int(int, int) DivInt = #0;
        float x = 7, result; void() main = { int i = x; result = i / 2i; };";
    let progs = progs(source, &Options::default());
    assert!(progs.statements.iter().all(|statement| statement.op.is_original()));
    let vm = load(&progs);
    vm.define(0, "itof", |_: &Vm, int: i32| int as f32);
    vm.define(0, "ftoi", |_: &Vm, float: f32| float as i32);
    vm.define(0, "DivInt", |_: &Vm, a: i32, b: i32| a / b);
    call(&vm, "main").unwrap();
    assert_eq!(float_bits(&vm, "result"), 3.0_f32.to_bits());
}

#[test]
fn a_parents_constructor_runs_first_only_on_request() {
    let source = "entity() spawn = #14; float last;
        class A { void() A = { last = 1; }; }; class B : A { void() B = { last = 2; }; };
        void() main = { spawn(B); };";
    for (dialect, last) in [(Dialect::empty(), 1.0), (Dialect::ROOT_CONSTRUCTOR, 2.0)] {
        let vm = load(&progs(source, &Options { dialect, ..Options::default() }));
        call(&vm, "main").unwrap();
        assert_eq!(float_bits(&vm, "last"), f32::to_bits(last));
    }
}

#[test]
fn the_target_for_darkplaces_has_ints_but_no_pointers() {
    let source = "#pragma target dp\nfloat table[4], result; void() main = { int i = 7; table[i / 2i] = 5; result = table[3]; };";
    let vm = load(&progs(source, &Options::default()));
    call(&vm, "main").unwrap();
    assert_eq!(float_bits(&vm, "result"), 5.0_f32.to_bits());
    assert_eq!(codes(&build("#pragma target dp\nfloat(float *p) f = { return *p; };")), "E309@2");
}

#[test]
fn an_index_outside_its_array_stops_the_program() {
    for options in all_options() {
        for (index, is_inside) in
            [("-1", false), ("-0.5", true), ("2.5", true), ("3", false), ("0 / 0", false)]
        {
            let vm = load(&progs(
                &format!("float table[3]; void() main = {{ float i = {index}; table[i] = 1; }};"),
                &options,
            ));
            vm.define(10, "error", |_: &Vm, text: Text| {
                Err::<(), _>(Fault::host(format!("{text:?}")))
            });
            assert_eq!(call(&vm, "main").is_ok(), is_inside, "{index}");
        }
    }
}

#[test]
fn logic_skips_its_right_side_only_on_request() {
    let source = "float calls, zero; float() f = { return ++calls; }; void() main = { if (zero && f()) {} if (!zero || f()) {} if (zero || f()) {} };";
    for (pragma, short_circuit, calls) in
        [("", false, 3.0), ("", true, 1.0), ("#pragma flag enable lo\n", false, 1.0)]
    {
        let vm = load(&progs(
            &format!("{pragma}{source}"),
            &Options { short_circuit, ..Options::default() },
        ));
        call(&vm, "main").unwrap();
        assert_eq!(float_bits(&vm, "calls"), f32::to_bits(calls));
    }
}
