//! Loading, unloading and reloading while a game runs.

use multiprogs_vm::{Config, Field, Func, Vm};

use crate::heap;
use crate::host::{Host, bytes, compile, engines, isolating_engines};

const MAIN: &str = r#"float target() { return 1; } void frame() { say(ftos(target())); }"#;

#[test]
fn a_late_addon_gets_its_phases_and_the_others_are_told() {
    let watcher = r#"void AddAddonProgs(string name) { say("+", name); }
        void RemoveAddonProgs(string name) { say("-", name); }"#;
    let addon = r#"void init() { say("init"); } void initents() { say("initents"); }
        void shutdown() { say("shutdown"); }"#;
    for config in engines() {
        let host = Host::start(config, MAIN, &[("watcher.dat", watcher)]);
        host.put("late.dat", addon);
        host.load_addon("late.dat").unwrap();
        assert_eq!(host.said(), "init initents +late.dat");
        host.reload_addon("LATE.dat").unwrap();
        assert_eq!(host.said(), "shutdown init initents +late.dat");
        host.unload_addon("late.dat").unwrap();
        assert_eq!(host.said(), "shutdown -late.dat");
    }
}

#[test]
fn a_reload_keeps_variables_and_fields_by_name() {
    let before = r#"
        float count, retyped; string name; vector place; float list[3]; entity pet;
        const float STEP = 1; .float mood; .void() think;
        void purr() { say("old purr"); }
        void prepare() {
            count = STEP; retyped = 5; name = "literal"; place = '1 2 3'; list[2] = 4;
            pet = spawn(); pet.mood = 6; pet.think = purr;
        }"#;
    let after = r#"
        .vector added; .void() think; .float mood; const float STEP = 10; var float fresh = 8;
        entity pet; float list[5]; vector place; string name, retyped; float count;
        void first() {}
        void purr() { say("new purr"); }
        void report() {
            say(ftos(count + STEP), ",", name, ",", ftos(place_z), ",", ftos(list[2]));
            say(ftos(list[4]), ",", retyped, ",", ftos(fresh), ",", ftos(pet.mood));
            pet.think();
        }"#;
    for config in engines() {
        let host = Host::start(config, MAIN, &[("addon.dat", before)]);
        host.run("prepare");
        host.put("addon.dat", after);
        host.reload_addon("addon.dat").unwrap();
        assert_eq!(host.run("report"), "11,literal,3,4 0,,8,6 new purr");
    }
}

/// All that a load could change.
fn state(host: &Host) -> String {
    let progs: Vec<_> = host.progs().iter().map(|progs| progs.name().to_owned()).collect();
    let (fields, hooks, shared) = (host.fields(), host.hooks(), host.global::<f32>("common"));
    format!("{progs:?} {fields:?} {hooks:?} {shared:?} {}", host.run("frame"))
}

#[test]
fn a_file_that_fails_changes_nothing() {
    let working = r#"float hook() { return 2; } void init() { hookfunction("target", hook); }
        void shutdown() { say("shutdown"); }"#;
    let extras = ".float extra; shared float common; void init() { say(\"init\"); }";
    let mut quakeworld = compile(extras);
    quakeworld.crc = multiprogs_dat::Family::QuakeWorld.crc();
    let failures = [
        (bytes(extras)[..100].to_vec(), "new.dat"),
        (quakeworld.to_bytes("new.dat").unwrap(), "built for QuakeWorld"),
        (bytes(&format!("{extras} .float wide[400];")), "raise the field headroom"),
        (bytes(&format!("{extras} nosave float big[20000];")), "raise the globals capacity"),
    ];
    for config in engines().map(|config| Config { global_words: 20_000, ..config }) {
        let host = Host::start(config, MAIN, &[("old.dat", working)]);
        let before = state(&host);
        for (file, reason) in &failures {
            host.files.insert("new.dat", &file[..]);
            host.files.insert("old.dat", &file[..]);
            let refusal = host.load_addon("new.dat").err().unwrap().to_string();
            assert!(refusal.contains(reason), "{refusal}");
            assert!(host.reload_addon("old.dat").is_err());
            assert_eq!(state(&host), before);
        }
    }
}

#[test]
fn an_addon_can_reload_itself_from_its_own_hook() {
    let addon = r#"void() reload = #6; var float() old; float calls;
        float hook() { if (++calls == 1) reload(); return old() + 1; }
        void init() { old = hookfunction("target", hook); }"#;
    for config in engines() {
        let host = Host::start(config, MAIN, &[("addon.dat", addon)]);
        host.define(6, "reload", |vm: &Vm| vm.reload_addon("addon.dat").map(drop));
        assert_eq!([host.run("frame"), host.run("frame")], ["2", "2"]);
        assert_eq!(host.chain("target"), ["hook"]);
    }
}

#[test]
fn ten_thousand_reloads_leave_the_machine_as_big_as_it_was() {
    let addon = r#"shared float common; .float extra; string label; var float() old;
        var string(float f) old_ftos;
        float hook() { label = strcat("call ", ftos(++common)); return old() + 1; }
        string quiet(float f) { return old_ftos(f); }
        void twice() {}
        void init() {
            old = hookfunction("target", hook); old_ftos = hookbuiltin(2, quiet);
            hookfunction("idle", twice); hookfunction("rest", twice);
        }"#;
    let main = format!("{MAIN} void idle() {{}} void rest() {{}}");
    for config in isolating_engines().map(|config| Config { global_words: 4096, ..config }) {
        let host = Host::start(config, &main, &[("one.dat", addon), ("two.dat", addon)]);
        // The most that the heap held, which is just before strings are swept.
        let reload = |times: usize| {
            let sizes = ["one.dat", "two.dat"].iter().cycle().take(times).map(|name| {
                host.reload_addon(name).unwrap();
                assert_eq!(host.run("frame"), "3");
                host.end_frame();
                heap::in_use()
            });
            sizes.max().unwrap()
        };
        let tables = || {
            let next_function: Func = host.native("marker", |_: &Vm| ());
            let next_field: Field<f32> = host.add_field(&format!("{next_function:?}")).unwrap();
            (next_function.0, next_field.offset(), host.hooks().len())
        };
        let (early, (functions, fields, hooks)) = (reload(3000), tables());
        let late = reload(7000);
        assert_eq!(tables(), (functions + 1, fields + 1, hooks));
        assert!(late - early < 32 << 10, "the heap grew by {} bytes", late - early);
    }
}

#[test]
fn a_reload_keeps_the_members_of_a_struct_by_name() {
    let before = r#"struct score { float kills, deaths, retyped; }; score own, all[2];
        void prepare() { own.kills = 5; own.deaths = 2; own.retyped = 1; all[1].kills = 9; }"#;
    let after = r#"struct score { string retyped; float ping, deaths, kills; }; score own, all[3];
        void report() { say(ftos(own.kills), ftos(own.deaths), ftos(own.ping), own.retyped, ftos(all[1].kills)); }"#;
    let host = Host::start(engines().next().unwrap(), MAIN, &[("addon.dat", before)]);
    host.run("prepare");
    host.put("addon.dat", after);
    host.reload_addon("addon.dat").unwrap();
    assert_eq!(host.run("report"), "5209");
}
