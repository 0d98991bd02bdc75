//! A progs that takes all it can get is stopped at a limit, and told which.

mod common;

use common::*;
use multiprogs_sim::files::{Base, GameFiles};
use multiprogs_sim::{Happening, Library, Options, Server, arena};
use multiprogs_vm::{Config, Family};

/// The faults, warnings and console lines that come of running `statements` with 1 MiB in `big`.
fn outcome(library: Library, budget: u64, statements: &str) -> String {
    let source = format!(
        r#"float(string name) addprogs = #202;
        void worldspawn() {{
            string big = "x";
            while (strlen(big) < 1000000) big = strcat(big, big);
            {statements};
        }}"#
    );
    let options = options(library, mod_of(Family::NetQuake, &source), arena::bsp());
    let (events, config) = (options.events.clone(), Config { budget, ..Config::default() });
    let fault = Server::start(Options { config, ..options }).err().map(|it| it.to_string());
    let told = events.take().into_iter().filter_map(|event| match event.what {
        Happening::Warning(text) => Some(text),
        Happening::Line(_, text) => String::from_utf8(text).ok(),
        _ => None,
    });
    told.chain(fault).collect::<Vec<_>>().join("\n")
}

#[test]
fn what_a_progs_can_make_the_server_keep_has_an_end() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = arena::bsp();
    model.resize(100 << 20, 0);
    std::fs::write(folder.path().join("a.bsp"), model).unwrap();
    for (statements, limit) in [
        ("for (float i = 0; i < 5; i++) cvar_set(ftos(i), big)", "at most 4 MiB"),
        ("for (float i = 0; i < 3; i++) fopen(\"a.bsp\", 0)", "open files may hold 256 MiB"),
        ("for (string s = \"a.bsp\";; s = strcat(\"./\", s)) precache_model(s)", "exceed 256 MiB"),
        ("precache_sound(big)", "a name of over 1024 bytes"),
        ("sound(world, 0, big, 1, 1)", "the sound xxx"),
    ] {
        let library = Library::new(GameFiles::open(folder.path(), Base::Id1).unwrap());
        let outcome = outcome(library, Config::default().budget, statements);
        assert!(outcome.contains(limit) && outcome.len() < 10_000, "{statements}: {outcome:.999}");
    }
}

#[test]
fn a_loop_around_a_slow_builtin_runs_out_of_budget_sooner() {
    for (statement, turns) in [
        ("traceline('0 0 0', '0 0 9', 0, world)", 50_000),
        ("findradius('0 0 0', 9)", 300_000),
        ("find(world, classname, \"none\")", 300_000),
        ("dprint(\"\")", 5000),
        ("strtolower(big)", 20),
        ("addprogs(\"none.dat\")", 20),
    ] {
        let statements = format!("for (float i = 0; i < {turns}; i++) {statement}");
        let outcome = outcome(Library::default(), 1_000_000, &statements);
        assert!(outcome.contains("runaway loop"), "{statement}: {outcome}");
    }
    let walk = "for (float i = 0; i < 100000; i++) str2chr(big, i); print(\"walked\\n\")";
    assert!(outcome(Library::default(), 1_000_000, walk).contains("walked"));
}
