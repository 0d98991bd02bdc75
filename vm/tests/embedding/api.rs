//! Typed handles, closures as builtins and hooks, loaders, and several machines at once.

use std::{fs, thread};

use multiprogs_vm::{
    Call, Cause, Config, Entity, Fault, Folder, Loader, Str, Text, Type, Vector, Vm,
};

use crate::host::{Host, engines, isolating_engines};

fn message<T>(result: Result<T, Fault>) -> String {
    result.err().expect("it should fail").cause().to_string()
}

#[test]
fn values_of_every_type_cross_in_both_directions() {
    let main = r#"
        string(float f, int i, vector v, string s, entity e, float b) describe = #6;
        string relay(float f, int i, vector v, string s, entity e, float b) {
            return describe(f, i, v, s, e, b);
        }"#;
    for config in engines() {
        let host = Host::start(config, main, &[]);
        host.define(6, "describe", |vm: &Vm, f: f32, i: i32, v: Vector, s: Text, e, b: bool| {
            format!("{f} {i} {v:?} {s} {:?} {b}", vm.index_of(e))
        });
        let relay = host.typed_function::<_, Text>("relay").unwrap();
        let with = |entity| (0.5, -2, [1.0, 2.0, 3.0], host.string("s").unwrap(), entity, true);
        let text = relay.call(&host, with(host.claim(3).unwrap())).unwrap();
        assert_eq!(text.to_string(), "0.5 -2 [1.0, 2.0, 3.0] s Some(3) true");
        assert_eq!(*relay.call(&host, with(Entity(4))).unwrap_err().cause(), Cause::BadEntity(4));
    }
}

#[test]
fn a_lookup_that_fails_says_why() {
    let host = Host::start(Config::default(), "float speed; void push(vector v) {}", &[]);
    let function = |name| message(host.typed_function::<(f32,), ()>(name));
    assert_eq!(function("pusj"), "there is no pusj in any progs; did you mean push?");
    assert_eq!(function("speed"), "speed has type float, not function");
    assert_eq!(function("push"), "the handle has the parameters (float), but push takes (vector)");
    assert!(host.global::<Str>("speed").is_none());
}

#[test]
fn handles_follow_an_addon_through_reloads() {
    for config in engines() {
        let host =
            Host::start(config, "", &[("addon.dat", "float level; float f() { return 1; }")]);
        let f = host.typed_function::<(), f32>("f").unwrap();
        let level = host.binding("level", Type::Float).unwrap();
        host.set(level.resolve(&host).unwrap(), 5.0);
        assert_eq!(f.call(&host, ()), Ok(1.0));

        host.put("addon.dat", "float padding[9], level; float f() { return level; }");
        host.reload_addon("addon.dat").unwrap();
        assert_eq!(f.call(&host, ()), Ok(5.0));
        host.put("sharer.dat", "shared float level;");
        host.load_addon("sharer.dat").unwrap();
        host.set(level.resolve(&host).unwrap(), 6.0);
        assert_eq!(f.call(&host, ()), Ok(6.0));

        host.unload_addon("addon.dat").unwrap();
        assert!(message(f.call(&host, ())).starts_with("there is no f in any progs"));
    }
}

#[test]
fn a_hook_in_rust_keeps_its_place_among_those_of_addons() {
    let main = r#"string trail(string s) { return s; } void frame() { say(trail("")); }"#;
    let addon = |mark| {
        format!(
            r#"var string(string s) old; string hook(string s) {{ return old(strcat(s, "{mark}")); }}
            void init() {{ old = hookfunction("trail", hook); }}"#
        )
    };
    for config in engines().chain(isolating_engines()) {
        let host = Host::start(config, main, &[("a.dat", &addon("a"))]);
        let hook = host.wrap("trail", |wrapped| {
            move |vm: &Vm, trail: Text| wrapped.call(vm, (vm.string(format!("{trail}R"))?,))
        });
        host.wrap("trail", |wrapped| move |call: &Call| wrapped.forward(call)).unwrap();
        host.put("b.dat", &addon("b"));
        host.load_addon("b.dat").unwrap();
        assert_eq!(host.run("frame"), "bRa");
        host.reload_addon("a.dat").unwrap();
        assert_eq!(host.run("frame"), "abR");
        host.unhook(hook.unwrap());
        assert_eq!(host.run("frame"), "ab");
        assert_eq!(host.chain("trail"), ["the host's hook on trail", "hook", "hook"]);
    }
}

#[test]
fn a_fault_keeps_its_stack_through_a_builtin_that_calls_back() {
    let main = "void() again = #6; void inner() { fail(); } void outer() { again(); }";
    for config in engines() {
        let host = Host::start(config, main, &[]);
        let inner = host.typed_function::<(), ()>("inner").unwrap();
        host.define(6, "again", move |vm: &Vm| inner.call(vm, ()));
        let fault = host.call(host.function("outer").unwrap(), ()).unwrap_err();
        let names: Vec<_> = fault.stack().iter().map(|frame| &*frame.function).collect();
        assert_eq!(names, ["inner", "outer"]);
    }
}

#[test]
fn machines_are_independent_and_may_call_each_other() {
    let main =
        "float() ask = #6; float n; float count() { return ++n; } float far() { return ask(); }";
    let pair = move |config: Config| {
        let [near, far] = [(); 2].map(|()| Host::start(config.clone(), main, &[]));
        near.define(6, "ask", move |_: &Vm| far.call(far.function("count").unwrap(), ()));
        let run = |name| near.typed_function::<(), f32>(name).unwrap().call(&near, ()).unwrap();
        ["far", "far", "count", "far", "count"].map(run)
    };
    let threads: Vec<_> = engines().map(|config| thread::spawn(move || pair(config))).collect();
    for thread in threads {
        assert_eq!(thread.join().unwrap(), [1.0, 2.0, 1.0, 3.0, 2.0]);
    }
}

#[test]
fn a_folder_takes_any_spelling_but_no_name_that_leads_out() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("game/Addons")).unwrap();
    fs::write(root.path().join("game/Addons/Bots.dat"), "bots").unwrap();
    fs::write(root.path().join("outside.dat"), "outside").unwrap();
    let folder = Folder::new(root.path().join("game"));
    assert_eq!(folder.read(r".\ADDONS\bots.DAT").unwrap(), Some(b"bots".to_vec()));
    assert_eq!([folder.read("absent.dat").unwrap(), folder.read("addons").unwrap()], [None, None]);
    assert!(folder.read("../outside.dat").is_err());
    assert!(folder.read(root.path().join("outside.dat").to_str().unwrap()).is_err());
}
