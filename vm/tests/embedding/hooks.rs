//! What can be hooked: builtins, functions without a global, entry points, and running callers.

use multiprogs_dat::Type;
use multiprogs_vm::{Func, NoticeKind, Vm};

use crate::host::{Host, bytes, compile, engines, isolating_engines};

/// An addon that says its word, then passes on a call of `target`.
fn announcer(word: &str, target: &str) -> String {
    format!(
        r#"var void() old; void {word}() {{ say("{word}"); old(); }}
        void init() {{ old = externvalue(0, "{target}"); externset(0, {word}, "{target}"); }}"#
    )
}

#[test]
fn a_hook_on_a_builtin_serves_all_progs_and_passes_on_every_argument() {
    let main = r#"void frame() { say(strcat("a", "b", "c")); }"#;
    let bystander = r#"void other() { say(strcat("d", "e")); }"#;
    let addon = r#"var string(string first) old;
        string hook(string first) { say(ftos(argcount())); return old("_"); }
        void init() { old = hookbuiltin(3, hook); }"#;
    for config in engines().chain(isolating_engines()) {
        let host = Host::start(config, main, &[("bystander.dat", bystander)]);
        assert_eq!(host.run("frame"), "abc");
        for name in ["one.dat", "two.dat"] {
            host.put(name, addon);
            host.load_addon(name).unwrap();
        }
        assert_eq!([host.run("frame"), host.run("other")], ["3 3 _bc", "2 2 _e"]);
        host.unload_addon("one.dat").unwrap();
        assert_eq!(host.run("frame"), "3 _bc");
        host.unload_addon("two.dat").unwrap();
        assert_eq!(host.run("frame"), "abc");
    }
}

#[test]
fn a_function_whose_global_has_lost_its_name_can_be_hooked() {
    let mut main = compile(r#"void inner() { say("inner"); } void frame() { inner(); }"#);
    main.global_defs.retain(|def| def.ty != Type::Function);
    for config in engines() {
        let host = Host::new(config, main.to_bytes("main.dat").unwrap());
        host.put("addon.dat", &announcer("hook", "inner"));
        assert_eq!(host.run("frame"), "inner");
        host.load_addon("addon.dat").unwrap();
        assert_eq!(host.run("frame"), "hook inner");
    }
}

#[test]
fn a_spawn_function_with_no_global_can_be_hooked() {
    let mut main = compile(r#"void item_shells() { say("shells"); }"#);
    let own = main.global_defs.iter().position(|def| main.string(def.name) == "item_shells");
    let def = main.global_defs.remove(own.unwrap());
    main.globals[def.offset as usize] = 0;
    for config in engines() {
        let host = Host::new(config, main.to_bytes("main.dat").unwrap());
        host.put("addon.dat", &announcer("hook", "item_shells"));
        host.load_addon("addon.dat").unwrap();
        host.call(host.spawn_function("item_shells").unwrap(), ()).unwrap();
        assert_eq!(host.said(), "hook shells");
    }
}

#[test]
fn entry_points_are_found_by_position_in_a_file_without_names() {
    let mut main = multiprogs_dat::Progs::read("progs.dat", deathmatch()).unwrap();
    main.global_defs.iter_mut().for_each(|def| def.name = 0);
    main.functions.iter_mut().for_each(|function| function.name = 0);
    let addon =
        r#"void hook() { say("hook"); } void init() { hookfunction("SetNewParms", hook); }"#;
    for config in engines() {
        let host = Host::new(config, main.to_bytes("main.dat").unwrap());
        let entry = host.typed_function::<(), ()>("SetNewParms").unwrap();
        host.put("addon.dat", addon);
        host.load_addon("addon.dat").unwrap();
        entry.call(&host, ()).unwrap();
        assert_eq!(host.said(), "hook");
    }
}

fn deathmatch() -> &'static [u8] {
    multiprogs_progs::find("progs.dat").unwrap().dat
}

#[test]
fn an_optional_entry_point_can_be_hooked_in_a_mod_that_lacks_it() {
    for config in engines() {
        let host = Host::new(config, bytes("void frame() {}"));
        let entry = host.entry_point("EndFrame", host.native("nothing", |_: &Vm| ())).unwrap();
        host.put("addon.dat", &announcer("hook", "EndFrame"));
        host.load_addon("addon.dat").unwrap();
        host.call(host.get(entry), ()).unwrap();
        assert_eq!(host.said(), "hook");
    }
}

#[test]
fn a_hook_takes_effect_in_a_caller_that_is_running() {
    let main = r#"void(string name) load = #6; void(string name) unload = #7;
        void small() { say("small"); }
        void frame() {
            for (float turn = 0; turn < 3; turn++) {
                small();
                if (turn == 0) load("addon.dat");
                if (turn == 1) unload("addon.dat");
            }
        }"#;
    for config in engines().chain(isolating_engines()) {
        let host = Host::start(config, main, &[]);
        host.put("addon.dat", &announcer("hook", "small"));
        host.define(6, "load", |vm: &Vm| vm.load_addon("addon.dat").map(drop));
        host.define(7, "unload", |vm: &Vm| vm.unload_addon("addon.dat"));
        assert_eq!(host.run("frame"), "small hook small small");
    }
}

#[test]
fn one_function_can_hook_two_targets() {
    let main = r#"void a() { say("a"); } void b() { say("b"); } void frame() { a(); b(); }"#;
    let addon = r#"void hook() { fail(); }
        void init() { hookfunction("a", hook); hookfunction("b", hook); }"#;
    for config in isolating_engines() {
        let host = Host::start(config, main, &[("addon.dat", addon)]);
        assert_eq!([host.chain("a"), host.chain("b")], [["hook"]; 2]);
        assert_eq!(host.run("frame"), "a b");
    }
}

#[test]
fn copies_of_a_departed_addons_functions_forward_or_do_nothing() {
    let main = r#"var void() copy; void target() { say("target"); }
        void keep() { copy = target; } void frame() { copy(); }"#;
    let addon = announcer("hook", "target") + "float seven() { return 7; }";
    for config in engines() {
        let host = Host::start(config, main, &[("addon.dat", &addon)]);
        let (hook, seven) = (host.function("target").unwrap(), host.function("seven").unwrap());
        host.run("keep");
        host.unload_addon("addon.dat").unwrap();
        assert_eq!(host.run("frame"), "target");
        host.call(hook, ()).unwrap();
        assert_eq!(host.said(), "target");
        assert_eq!(host.call(seven, ()).unwrap().get::<Func>(), Func::NULL);
    }
}

#[test]
fn a_hook_that_names_nothing_or_does_not_fit_is_reported() {
    let addon = r#"void hook(vector v) {}
        void init() { hookfunction("T_Damag", hook); hookfunction("T_Damage", hook); }"#;
    let config = engines().next().unwrap();
    let host = Host::start(config, "void T_Damage(float amount) {}", &[("addon.dat", addon)]);
    let notices = host.take_notices();
    assert!(notices.iter().all(|notice| notice.kind == NoticeKind::BrokenLink));
    assert_eq!(
        notices.iter().map(|notice| &*notice.message).collect::<Vec<_>>(),
        [
            "hookfunction: there is no T_Damag in main.dat; did you mean T_Damage?",
            "hook hook has the parameters (vector), but T_Damage takes (float), so it is not installed",
        ]
    );
}

#[test]
fn a_hook_with_fewer_parameters_passes_the_rest_on() {
    let main = r#"void strike(float a, vector b, string c, float d, float e, float f, float g, float h, float ninth)
        { say(ftos(a), ftos(b_z), c, ftos(h), ftos(ninth)); }
        void frame() { strike(1, '0 0 2', "three", 0, 0, 0, 0, 8, 9); }"#;
    let short = |parameters: &str, arguments: &str| {
        format!(
            r#"var void({parameters}) old;
            void noise(float a, float b, float c, float d, float e, float f, float g, float h, float i) {{}}
            void hook({parameters}) {{ noise(7, 7, 7, 7, 7, 7, 7, 7, 7); old({arguments}); }}
            void init() {{ old = hookfunction("strike", hook); }}"#
        )
    };
    let addons = [short("float a, vector b", "a + 1, b"), short("", ""), short("float a", "a * 2")];
    let addons = [("a.dat", &*addons[0]), ("b.dat", &addons[1]), ("c.dat", &addons[2])];
    for config in engines().chain(isolating_engines()) {
        let host = Host::start(config, main, &addons);
        assert_eq!((&*host.run("frame"), host.take_notices()), ("32three89", vec![]));
    }
}

#[test]
fn a_hook_whose_sizes_conflict_is_refused() {
    for parameters in ["vector v", "float a, float b"] {
        let addon = format!(
            r#"void hook({parameters}) {{}} void init() {{ void() old = hookfunction("f", hook); if (!old) say("no"); }}"#
        );
        let host =
            Host::start(engines().next().unwrap(), "void f(float a) {}", &[("a.dat", &addon)]);
        assert_eq!((&*host.said(), host.hooks()), ("no", vec![]));
    }
}
