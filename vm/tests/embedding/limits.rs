//! Past each capacity the machine refuses, says why, and goes on.

use multiprogs_vm::{Cause, Config, Fault, Files, MAX_DEPTH, MAX_PROGS, Vm};

use crate::host::{Host, bytes, engines, on_the_stated_stack};

fn refusal<T>(result: Result<T, Fault>) -> String {
    result.err().expect("it should be refused").to_string()
}

#[test]
fn a_seat_among_the_progs_is_reused() {
    let (host, addon) = (Host::start(Config::default(), "", &[]), bytes("float x;"));
    for number in 1..=MAX_PROGS {
        host.files.insert(&number.to_string(), &addon[..]);
        assert_eq!(host.load_addon(&number.to_string()).is_ok(), number < MAX_PROGS);
    }
    assert_eq!(refusal(host.load_addon("64")), "64: 64 progs are loaded");
    host.unload_addon("7").unwrap();
    assert_eq!(host.load_addon("64").unwrap().id().0, 7);
}

#[test]
fn the_globals_of_an_unloaded_addon_are_reused() {
    let main = r#"void add() { say(ftos(addprogs("second.dat"))); }"#;
    let big = "nosave float table[6000];";
    let config = Config { global_words: 10_000, ..Config::default() };
    let host = Host::start(config, main, &[("first.dat", big)]);
    host.put("second.dat", big);
    assert_eq!(host.run("add"), "-1");
    assert!(host.take_notices()[0].message.contains("raise the globals capacity"));
    host.unload_addon("first.dat").unwrap();
    assert_eq!(host.run("add"), "1");
}

#[test]
fn fields_need_headroom_only_once_entities_exist() {
    let config = Config { field_headroom: 40, ..Config::default() };
    let host = Host::start(config, "", &[("early.dat", ".float early[1000];")]);
    host.put("small.dat", ".float small[40];");
    host.put("large.dat", ".float large[40];");
    host.load_addon("small.dat").unwrap();
    assert!(refusal(host.load_addon("large.dat")).contains("raise the field headroom"));
    assert_eq!(host.progs().len(), 3);
}

#[test]
fn entities_run_out() {
    for config in engines() {
        let main = "void flood() { while (1) spawn(); }";
        let host = Host::start(Config { max_entities: 50, ..config }, main, &[]);
        let refusal = refusal(host.call(host.function("flood").unwrap(), ()));
        assert!(refusal.starts_with("all 50 entities are in use\n  in flood"), "{refusal}");
    }
}

#[test]
fn calls_nest_as_deep_as_stated_even_through_builtins() {
    on_the_stated_stack(nest_deeply);
}

fn nest_deeply() {
    let main = r#"
        float direct(float n) { return n > 1 ? direct(n - 1) + 1 : 1; }
        float indirect(float n) { if (n > 1) n = externcall(0, "indirect", n - 1); else n = 0; return n + 1; }"#;
    for (config, name) in engines().flat_map(|it| [(it.clone(), "direct"), (it, "indirect")]) {
        let host = Host::start(config, main, &[]);
        let (nest, most) = (host.typed_function::<_, f32>(name).unwrap(), MAX_DEPTH as f32);
        assert_eq!(*nest.call(&host, (most + 9.0,)).unwrap_err().cause(), Cause::StackOverflow);
        assert_eq!(nest.call(&host, (most,)), Ok(most));
    }
}

#[test]
fn each_entry_has_the_whole_budget() {
    for config in engines() {
        let host = Host::start(config, "void spin(float turns) { while (turns--) {} }", &[]);
        let spin = host.typed_function::<_, ()>("spin").unwrap();
        for _ in 0..3 {
            assert_eq!(spin.call(&host, (90_000.0,)), Ok(()));
        }
        let fault = spin.call(&host, (110_000.0,)).unwrap_err();
        assert_eq!(*fault.cause(), Cause::BudgetSpent(100_000));
    }
}

#[test]
fn settings_that_cannot_be_met_are_refused() {
    let files = Files::new();
    files.insert("main.dat", bytes("nosave float table[500];"));
    let load = |global_words| {
        refusal(Vm::new(Config { global_words, ..Config::default() }, files.clone(), "main.dat"))
    };
    assert!(load(u32::MAX).contains("the settings ask for more than"));
    assert!(load(200).contains("raise the globals capacity"));
}
