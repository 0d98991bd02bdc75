//! What addons cost in a running match: a reload, and the builtins that QuakeC calls most.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use multiprogs_compiler::{Memory, compile_text};
use multiprogs_sim::{Events, Library, Options, Server, arena};

/// Each function calls one builtin a thousand times, or walks over all entities once.
const PROBE: &str = r#"
    #include "multiprogs.qh"
    #define OFTEN(call) { for (float i = 0; i < 1000; i++) call; }
    void initents() {
        for (float i = cvar("things"); i > 0; i--) {
            entity e = spawn();
            e.classname = "thing";
            e.solid = SOLID_TRIGGER;
            setorigin(e, randomvec() * 2000);
        }
    }
    void each_find() { find(world, classname, "absent"); }
    void each_findradius() { findradius('0 0 0', 160); }
    void each_nextent() { for (entity e = nextent(world); e; e = nextent(e)) {} }
    void often_cvar() OFTEN(cvar("teamplay"))
    void often_ftos() OFTEN(ftos(i))
    void often_vtos() OFTEN(vtos('1 2.5 3' * i))
    void often_strcat() OFTEN(strcat("player ", "joins"))
    void often_makevectors() OFTEN(makevectors('1 2 0' * i))
    void often_spawn() OFTEN(remove(spawn()))
"#;

fn start(addon: &str, cvar: (&str, u32)) -> (Server, Events) {
    let headers = Memory(multiprogs_progs::HEADERS);
    let options = multiprogs_compiler::Options { headers, ..Default::default() };
    let probe = compile_text("probe.qc", PROBE, &options).into_progs().unwrap();
    let mut library = Library::default();
    library.add_bytes("probe.dat", probe.to_bytes("probe.dat").unwrap());
    library.fall_back_on(|name| multiprogs_progs::find(name).map(|progs| progs.dat));
    let options = Options {
        library,
        main: "qwprogs.dat".into(),
        addons: vec![addon.into()],
        map: arena::NAME.into(),
        cvars: vec![(cvar.0.into(), cvar.1.to_string())],
        ..Options::default()
    };
    let events = options.events.clone();
    (Server::start(options).unwrap(), events)
}

/// The frame is counted too, since code is translated afresh after a reload.
fn reload(criterion: &mut Criterion) {
    let (mut server, events) = start("bots.dat", ("bots", 4));
    criterion.bench_function("reload the bots and play a frame", |bencher| {
        bencher.iter(|| {
            server.command(b"addon reload bots.dat");
            server.frame().unwrap();
            events.take()
        })
    });
}

fn builtins(criterion: &mut Criterion) {
    let mut measure = |server: &Server, name: &str, id| {
        let function = server.game().vm().function(name).unwrap();
        criterion.bench_with_input(id, &function, |bencher, &function| {
            bencher.iter(|| server.game().call(function, ()).unwrap())
        });
    };
    for things in [100, 2000] {
        let (server, _) = start("probe.dat", ("things", things));
        for name in ["find", "findradius", "nextent"] {
            measure(&server, &format!("each_{name}"), BenchmarkId::new(name, things));
        }
    }
    let (server, _) = start("probe.dat", ("things", 0));
    for name in ["cvar", "ftos", "vtos", "strcat", "makevectors", "spawn"] {
        measure(&server, &format!("often_{name}"), BenchmarkId::new(name, "1000 calls"));
    }
}

criterion_group!(benches, reload, builtins);
criterion_main!(benches);
