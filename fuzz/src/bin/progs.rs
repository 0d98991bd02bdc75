//! A progs is read, written again and linked.

#![no_main]

use libfuzzer_sys::fuzz_target;
use multiprogs_dat::Progs;
use multiprogs_fuzz::{cramped, files, plant};
use multiprogs_vm::{Files, Vm};

fuzz_target!(init: plant(files("tests/conformance", ".dat")), |bytes: &[u8]| check(bytes));

fn check(bytes: &[u8]) {
    let Ok(progs) = Progs::read("main.dat", bytes) else { return };
    let again = Progs::read("again.dat", &progs.to_bytes("again.dat").unwrap()).unwrap();
    assert!(again == Progs { lines: Vec::new(), ..progs });

    let files = Files::new();
    files.insert("main.dat", bytes.to_vec());
    files.insert("addon.dat", bytes.to_vec());
    if let Ok(vm) = Vm::new(cramped(), files, "main.dat") {
        let _ = vm.add_progs("addon.dat");
        vm.freeze_fields();
    }
}
