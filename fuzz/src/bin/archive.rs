//! A pak or a pk3 is opened, listed and read.

#![no_main]

use std::fs;
use std::path::PathBuf;

use libfuzzer_sys::fuzz_target;
use multiprogs_fuzz::plant;
use multiprogs_harness::{pak, pk3};
use multiprogs_sim::files::{Base, GameFiles};

const ENTRIES: &[(&str, &str)] =
    &[("progs.dat", "aaaaaaaaaaaaaaaaaaaa"), ("MAPS\\a.bsp", "b"), ("maps/../b.bsp", "")];

fuzz_target!(init: plant([pak(ENTRIES), pk3(ENTRIES)]), |bytes: &[u8]| check(bytes));

fn check(bytes: &[u8]) {
    let kind = if bytes.starts_with(b"PA") { "pak" } else { "pk3" };
    let folder = PathBuf::from(format!("{kind}-{}", std::process::id()));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("pak0").with_extension(kind), bytes).unwrap();
    let Ok(files) = GameFiles::open(&folder, Base::Id1) else { return };
    let _ = files.main_progs();
    for map in files.maps() {
        assert!(!map.contains("/../"), "{map}");
        let _ = files.read(format!("maps/{map}.bsp").as_bytes());
    }
}
