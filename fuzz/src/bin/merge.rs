//! Merging a damaged progs, as mod and addon, gives a refusal or a progs that loads.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use multiprogs_dat::Progs;
use multiprogs_fuzz::{cramped, files, mutate_progs, plant};
use multiprogs_game::define_plain_builtins;
use multiprogs_vm::{Files, Vm};

fuzz_target!(init: plant(files("tests/conformance", ".dat")), |bytes: &[u8]| check(bytes));
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate_progs(data, size, max_size, seed)
});

fn check(bytes: &[u8]) {
    let files = Files::new();
    files.insert("main.dat", bytes);
    files.insert("addon1.dat", bytes);
    let Ok(vm) = Vm::new(cramped(), files, "main.dat") else { return };
    define_plain_builtins(&vm);
    let Ok(merged) = multiprogs_merge::merge(&vm, &["addon1.dat".to_owned()]) else { return };
    if let Ok(written) = merged.progs.to_bytes("merged.dat") {
        Progs::read("merged.dat", &written).unwrap();
    }
}
