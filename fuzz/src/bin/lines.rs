//! A `.lno` file is taken whole or not at all.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use multiprogs_compiler::compile_source;
use multiprogs_dat::Progs;
use multiprogs_fuzz::plant;

static PROGS: LazyLock<Progs> =
    LazyLock::new(|| compile_source("float(float x) f = {\nx += 1;\nreturn x;\n};").unwrap());

fuzz_target!(init: plant([PROGS.lines_to_bytes()]), |bytes: &[u8]| check(bytes));

fn check(bytes: &[u8]) {
    let mut progs = PROGS.clone();
    match progs.read_lines("main.lno", bytes) {
        Ok(()) => assert!(bytes.starts_with(&progs.lines_to_bytes())),
        Err(_) => assert!(progs == *PROGS),
    }
}
