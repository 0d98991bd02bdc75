//! Source is compiled, and gives either an error or a progs that loads.

#![no_main]

use std::path::Path;

use libfuzzer_sys::fuzz_target;
use multiprogs_compiler::{Memory, Optimisation, Options, Severity, Target, compile};
use multiprogs_dat::Progs;
use multiprogs_fuzz::{files, plant};

/// Most seeds include one or the other.
const DEFS: &[u8] = include_bytes!("../../../tests/conformance/common/defs.qc");
const EXPECT: &[u8] = include_bytes!("../../../compiler/tests/language/expect.qh");

fuzz_target!(init: plant(seeds()), |text: &[u8]| check(text));

fn seeds() -> Vec<Vec<u8>> {
    [files("tests", ".qc"), files("compiler/tests", ".qc"), files("progs", ".src")].concat()
}

fn check(text: &[u8]) {
    // The settings follow from the length, so that a finding is a plain source file.
    let options = Options {
        target: [Target::Standard, Target::Fte][text.len() % 2],
        optimisation: Optimisation::from_level(text.len() as u32 % 3),
        short_circuit: text.len().is_multiple_of(5),
        ..Options::default()
    };
    let project = if text.len().is_multiple_of(7) { "main.src" } else { "main.qc" };
    let files = Memory(&[(project, text), ("../common/defs.qc", DEFS), ("expect.qh", EXPECT)]);
    let build = compile(Path::new(project), &files, &options);
    build.diagnostics.iter().for_each(|diagnostic| drop(diagnostic.in_full().to_string()));
    match build.progs {
        Some(progs) => drop(Progs::read(project, &progs.to_bytes(project).unwrap()).unwrap()),
        None => assert!(build.diagnostics.iter().any(|it| it.severity == Severity::Error)),
    }
}
