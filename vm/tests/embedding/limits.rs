//! Past each capacity the machine refuses, says why, and goes on.

use multiprogs_vm::{Cause, Config, Fault, Files, MAX_DEPTH, MAX_ENTRIES, MAX_PROGS, Vm};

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
        float nest(float n, float indirect) {
            if (n <= 1) return 1;
            if (indirect) n = externcall(0, "nest", n - 1, indirect - 1); else n = nest(n - 1, 0);
            return n + 1;
        }"#;
    let (most, indirect) = (MAX_DEPTH as f32, MAX_ENTRIES as f32 - 1.0);
    for config in engines() {
        let host = Host::start(config, main, &[]);
        let nest = host.typed_function::<_, f32>("nest").unwrap();
        assert_eq!(*nest.call(&host, (most + 9.0, 0.0)).unwrap_err().cause(), Cause::StackOverflow);
        let fault = nest.call(&host, (most, indirect + 1.0)).unwrap_err();
        assert_eq!(*fault.cause(), Cause::StackOverflow);
        assert_eq!(nest.call(&host, (most, indirect)), Ok(most));
    }
}

#[test]
fn the_locals_of_all_calls_have_a_limit() {
    let main = "#pragma TARGET FTE
        float deep(float n) { float table[50000]; table[n] = n; return deep(n + 1) + table[n]; }";
    for config in engines() {
        let host = Host::start(config, main, &[]);
        let refusal = refusal(host.call(host.function("deep").unwrap(), ()));
        assert!(refusal.starts_with("stack overflow: the locals of all calls"), "{refusal:.99}");
    }
}

#[test]
fn a_slow_builtin_spends_the_budget_sooner() {
    for config in engines() {
        let main =
            "void() slow = #900; float turns; void spin() { while (1) { slow(); turns++; } }";
        let host = Host::start(config, main, &[]);
        host.define(900, "slow", |vm: &Vm| vm.charge(1000));
        let fault = host.call(host.function("spin").unwrap(), ()).unwrap_err();
        assert_eq!(*fault.cause(), Cause::BudgetSpent(100_000));
        assert_eq!(host.get::<f32>(host.global("turns").unwrap()), 100.0);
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
