//! Which addon answers for a fault or for work, when several are on the stack or none is.

use multiprogs_vm::{Cause, Config};

use crate::host::{Host, isolating_engines, on_the_stated_stack};

const MAIN: &str = r#"
    entity self, thing; .void() die; float mode;
    void fall() { say("fall"); }
    void hurt(float amount) {
        if (amount < 0 || mode == 1) fail();
        while (mode == 2) {}
        if (mode == 3) { self = thing; self.die(); }
        if (mode == 4) thing.die();
        if (mode == 5) externcall(0, "hurt", amount);
    }
    void initents() { thing = spawn(); thing.die = fall; }
    void frame() { hurt(1); say("end"); }"#;

/// An addon whose hook on `hurt` has this body.
fn hooking(body: &str) -> String {
    format!(
        r#"shared var void(float) hurt; var void(float) old;
        void busy(float turns) {{ for (float turn = 0; turn < turns; turn++) {{}} }}
        void hook(float amount) {{ {body} }}
        void init() {{ old = hookfunction("hurt", hook); }}"#
    )
}

fn start(config: Config, mode: f32, addons: &[(&str, &str)]) -> Host {
    let host = Host::start(config, MAIN, addons);
    host.set(host.global("mode").unwrap(), mode);
    host
}

fn culprits(host: &Host) -> Vec<String> {
    host.switched_off().into_iter().map(|(name, _)| name).collect()
}

#[test]
fn a_hook_that_only_passes_the_call_on_is_not_blamed_for_the_mod() {
    on_the_stated_stack(|| {
        let passes = hooking("busy(10); old(amount);");
        for (config, mode) in
            isolating_engines().flat_map(|it| [1.0, 2.0, 5.0].map(|m| (it.clone(), m)))
        {
            let host = start(config, mode, &[("a.dat", &passes), ("b.dat", &passes)]);
            assert!(host.call(host.function("frame").unwrap(), ()).is_err());
            assert_eq!(culprits(&host), [""; 0], "mode {mode}");
        }
    });
}

#[test]
fn the_cause_is_blamed_above_or_below_an_innocent_hook() {
    on_the_stated_stack(|| {
        let innocent = hooking("busy(50); old(amount);");
        for body in ["old(-1);", "hurt(amount);", "while (1) old(amount);", "while (1) {}"] {
            let (guilty, innocent) =
                (("guilty.dat", &*hooking(body)), ("innocent.dat", &*innocent));
            for config in isolating_engines() {
                for addons in [[guilty, innocent], [innocent, guilty]] {
                    let host = start(config.clone(), 0.0, &addons);
                    assert_eq!(host.run("frame"), "end");
                    assert_eq!(culprits(&host), ["guilty.dat"], "{body}");
                }
            }
        }
    });
}

#[test]
fn the_addon_that_stored_a_bad_function_is_blamed_and_the_call_is_made() {
    let passes = hooking("old(amount);");
    for value in ["__NULL__", "(__variant)123456i"] {
        let spoils =
            format!("shared entity thing; .void() die; void initents() {{ thing.die = {value}; }}");
        for (config, mode) in isolating_engines().flat_map(|it| [3.0, 4.0].map(|m| (it.clone(), m)))
        {
            let host = start(config, mode, &[("spoils.dat", &spoils), ("passes.dat", &passes)]);
            assert_eq!(host.run("frame"), "fall end");
            assert_eq!(culprits(&host), ["spoils.dat"]);
        }
    }
    for store in ["hurt = __NULL__;", r#"externset(0, __NULL__, "hurt");"#] {
        let spoils = format!("shared var void(float) hurt; void init() {{ {store} }}");
        for config in isolating_engines() {
            let host = start(config, 3.0, &[("spoils.dat", &spoils)]);
            assert_eq!((&*host.run("frame"), culprits(&host).len()), ("fall end", 1));
        }
    }
}

#[test]
fn a_null_that_an_addon_stored_elsewhere_does_not_excuse_the_mods_own() {
    let main = format!("{MAIN} void own() {{ self = spawn(); self.die(); }}");
    let spoils = "shared entity thing; .void() die; void initents() { thing.die = __NULL__; }";
    for config in isolating_engines() {
        let host = Host::start(config, &main, &[("spoils.dat", spoils)]);
        assert!(host.call(host.function("own").unwrap(), ()).is_err());
        assert_eq!(culprits(&host), [""; 0]);
    }
}

#[test]
fn an_addon_that_is_slow_frame_after_frame_is_switched_off_and_one_burst_is_not() {
    let slow = hooking("busy(300000); old(amount);");
    let steady = hooking("busy(9000); old(amount);");
    let once = format!("float calls; {}", hooking("if (!calls++) busy(600000); old(amount);"));
    for config in isolating_engines().map(|config| Config { budget: 1_000_000, ..config }) {
        let addons = [("once.dat", &*once), ("slow.dat", &slow), ("steady.dat", &steady)];
        let host = start(config, 0.0, &addons);
        host.share_work(10_000);
        for _ in 0..300 {
            assert_eq!(host.run("frame"), "end");
            host.end_frame();
        }
        let [(name, fault)] = &host.switched_off()[..] else { panic!("not switched off once") };
        assert_eq!((&**name, fault.cause()), ("slow.dat", &Cause::WorkShareSpent(10_000)));
    }
}
