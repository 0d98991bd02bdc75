//! The function values that an addon stores in what is not its own go when it does.

use crate::host::{Host, engines, isolating_engines};

const MAIN: &str = r#"
    entity self, one, two; .void() die, think; .float frame, nextthink;
    void fall() { say("fall"); }
    void burst() { say("burst"); }
    var void() rule = fall;
    void initents() { one = spawn(); one.die = one.think = fall; two = spawn(); two.die = burst; }
    void kill() { self = one; self.die(); self = two; self.die(); }
    void reset() { one.die = burst; }
    void rest() { one.think(); rule(); }"#;

/// An addon that says a word and then does what each entity's `die` did, which it keeps in a field.
fn wrapper(word: &str, then: &str) -> String {
    format!(
        r#"entity self; shared entity one, two; .void() die, {word}_die;
        void mine() {{ say("{word}"); {then} self.{word}_die(); }}
        void wrap(entity it) {{ if (it.die != mine) {{ it.{word}_die = it.die; it.die = mine; }} }}
        void initents() {{ if (!one.{word}_die) {{ wrap(one); wrap(two); }} }}"#
    )
}

#[test]
fn wrappers_leave_in_any_order_and_stay_through_a_reload() {
    let (a, b) = (wrapper("a", ""), wrapper("b", ""));
    for config in engines().chain(isolating_engines()) {
        for (first, second, between) in
            [("a.dat", "b.dat", "b fall b burst"), ("b.dat", "a.dat", "a fall a burst")]
        {
            let host = Host::start(config.clone(), MAIN, &[("a.dat", &a), ("b.dat", &b)]);
            host.reload_addon(first).unwrap();
            assert_eq!(host.run("kill"), "b a fall b a burst");
            host.unload_addon(first).unwrap();
            assert_eq!(host.run("kill"), between);
            host.load_addon(first).unwrap();
            assert_eq!(host.run("kill").split(' ').count(), 6);
            host.unload_addon(second).unwrap();
            host.unload_addon(first).unwrap();
            assert_eq!(host.run("kill"), "fall burst");
        }
    }
}

#[test]
fn every_way_of_storing_is_undone() {
    let stores = [
        "one.think = mine; rule = mine;",
        "one.think = __NULL__; rule = __NULL__;",
        "for (float i = 0; i < 999; i++) one.think = i & 1 ? mine : stepping;",
        "var .void() which = think; one.which = mine;",
        "self = one; stepping();",
        "*&one.think = mine;",
    ];
    for (config, store) in engines().flat_map(|config| stores.map(|store| (config.clone(), store)))
    {
        let addon = format!(
            "entity self; shared entity one; shared var void() rule; .void() think; .float frame, nextthink;
            float time; void mine() {{}} void stepping() = [1, mine] {{}}
            void initents() {{ {store} }}"
        );
        let host = Host::start(config, MAIN, &[("a.dat", &addon)]);
        let think =
            || host.load(host.get(host.global("one").unwrap()), host.field("think").unwrap());
        assert_ne!(Some(think()), host.function("fall"), "{store}");
        host.unload_addon("a.dat").unwrap();
        assert_eq!(
            (Some(think()), &*host.run("rest")),
            (host.function("fall"), "fall fall"),
            "{store}"
        );
    }
}

#[test]
fn what_was_written_since_stays() {
    for config in engines() {
        let host = Host::start(config, MAIN, &[("a.dat", &wrapper("a", ""))]);
        host.run("reset");
        host.unload_addon("a.dat").unwrap();
        assert_eq!(host.run("kill"), "burst burst");
    }
}

#[test]
fn a_function_that_a_reload_drops_is_taken_out() {
    for config in engines() {
        let host = Host::start(config, MAIN, &[("a.dat", &wrapper("a", ""))]);
        host.put("a.dat", "void init() {}");
        host.reload_addon("a.dat").unwrap();
        let die = host.load(host.get(host.global("one").unwrap()), host.field("die").unwrap());
        assert_eq!(Some(die), host.function("fall"));
    }
}

#[test]
fn what_a_failing_wrapper_replaced_runs_once() {
    for (config, then) in isolating_engines()
        .flat_map(|it| ["fail();", "self.a_die(); fail();"].map(|then| (it.clone(), then)))
    {
        let host = Host::start(config, MAIN, &[("a.dat", &wrapper("a", then))]);
        assert_eq!((&*host.run("kill"), host.switched_off().len()), ("a fall burst", 1));
    }
}

#[test]
fn a_hook_kept_in_a_field_or_a_variant_closes_no_loop_at_a_reload() {
    let lower = r#"var void() old; void hook() { say("lower"); old(); }
        void init() { old = hookfunction("reset", hook); }"#;
    for kept in ["box.old", "keep"] {
        let upper = format!(
            r#".void() old; entity box; __variant keep;
            void hook() {{ say("upper"); void() next = {kept}; next(); }}
            void initents() {{ box = spawn(); {kept} = hookfunction("reset", hook); }}"#
        );
        for config in engines().chain(isolating_engines()) {
            let host = Host::start(config, MAIN, &[("lower.dat", lower), ("upper.dat", &upper)]);
            for (name, order) in
                [("lower.dat", "lower upper"), ("upper.dat", "upper lower")].repeat(3)
            {
                host.reload_addon(name).unwrap();
                assert_eq!(host.run("reset"), order);
            }
        }
    }
}
