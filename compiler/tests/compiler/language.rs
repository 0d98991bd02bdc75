//! Runs the programs in `tests/language` at every level and for both targets. Each states what it
//! expects with `EXPECT`.

use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;

use multiprogs_compiler::{Disk, Options, compile};
use multiprogs_vm::{Call, Fault, Text, Vm};

use crate::support::{all_options, call, float_bits, load, progs};

fn run(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/language")
        .join(name)
        .with_extension("qc");
    for options in all_options() {
        let vm = load(&compile(&path, &Disk::default(), &options).into_progs().unwrap());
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
        call(&vm, "main").unwrap_or_else(|fault| {
            panic!("{:?} {:?}: {fault}", options.target, options.optimisation)
        });
        assert!(met.get() > 0);
    }
}

macro_rules! programs {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            run(stringify!($name));
        }
    )*};
}

programs!(aggregates control declarations ints_and_pointers macros operators order sloppy);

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
