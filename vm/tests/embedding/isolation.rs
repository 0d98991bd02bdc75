//! A fault switches its addon off, and the call ends as if the addon had never been there.

use multiprogs_vm::{Cause, Config, Fault};

use crate::host::{Host, engines, isolating_engines, on_the_stated_stack};

const MAIN: &str = r#"
    entity self;
    .float number;
    float hurt(float amount, vector from, string how) {
        say("hurt:", ftos(amount), ",", ftos(from_z), ",", how, ",", ftos(self.number));
        return amount;
    }
    void other_function() {}
    void frame() {
        self = spawn();
        self.number = 4;
        say(ftos(hurt(1, '0 0 2', strcat("th", "ree"))));
    }"#;

/// What a frame says without any addon.
const UNHOOKED: &str = "hurt:1,2,three,4 1";

/// Runs two frames with an addon whose hook on `hurt` has this body. The first must say `expected`
/// and switch the addon off.
fn check(helpers: &str, body: &str, expected: &str, is_cause: impl Fn(&Cause) -> bool) {
    let addon = format!(
        r#"entity self;
        var float(float amount, vector from, string how) old;
        {helpers}
        float hook(float amount, vector from, string how) {{ {body} }}
        void init() {{ old = hookfunction("hurt", hook); }}"#
    );
    for config in isolating_engines() {
        let config = Config { budget: 4_000_000, ..config };
        let host = Host::start(config, MAIN, &[("addon.dat", &addon)]);
        assert_eq!(host.run("frame"), expected);
        let [(name, fault)] = &host.switched_off()[..] else { panic!("not switched off once") };
        assert!(name == "addon.dat" && is_cause(fault.cause()), "{name}: {fault}");
        assert_eq!(fault.stack().last().unwrap().function, "frame");
        assert_eq!(host.run("frame"), UNHOOKED);
        assert_eq!(host.hooks(), []);
    }
}

fn failed(cause: &Cause) -> bool {
    cause == Fault::host("it failed").cause()
}

fn overflowed(cause: &Cause) -> bool {
    *cause == Cause::StackOverflow
}

#[test]
fn a_fault_before_the_call_passes_on_the_original_arguments() {
    let body = r#"amount = 9; self = spawn(); strcat("a", "b", "c"); fail(); return 0;"#;
    check("", body, UNHOOKED, failed);
}

#[test]
fn a_fault_before_the_call_passes_on_arguments_after_the_eighth() {
    let parameters = "float a, float b, float c, float d, float e, float f, float g, float h, \
        float ninth, string tenth";
    let main = format!(
        r#"void ten({parameters}) {{ say(ftos(ninth), tenth); }}
        void frame() {{ ten(0, 0, 0, 0, 0, 0, 0, 0, 9, "ten"); }}"#
    );
    let addon = format!(
        r#"void own({parameters}) {{}}
        void hook({parameters}) {{ own(0, 0, 0, 0, 0, 0, 0, 0, 7, "seven"); fail(); }}
        void init() {{ hookfunction("ten", hook); }}"#
    );
    for config in isolating_engines() {
        assert_eq!(Host::start(config, &main, &[("addon.dat", &addon)]).run("frame"), "9ten");
    }
}

#[test]
fn a_fault_after_the_call_keeps_its_result_and_does_not_repeat_it() {
    check("", "old(7, from, how); ftos(8); fail(); return 0;", "hurt:7,2,three,4 7", failed);
}

#[test]
fn a_call_made_for_the_hook_by_another_function_counts() {
    let helper = r#"void pass() { old(7, '0 0 2', "three"); }"#;
    for call in ["pass();", r#"externcall(-1, "pass");"#] {
        check(helper, &format!("{call} fail(); return 0;"), "hurt:7,2,three,4 7", failed);
    }
}

#[test]
fn an_endless_loop_is_a_fault() {
    check("", "while (1) {}", UNHOOKED, |cause| matches!(cause, Cause::BudgetSpent(_)));
}

#[test]
fn endless_recursion_is_a_fault() {
    let helper = "float deeper(float n) { return deeper(n + 1) + 1; }";
    check(helper, "return deeper(0);", UNHOOKED, overflowed);
}

#[test]
fn a_hook_that_calls_itself_enters_the_wrapped_function_once() {
    on_the_stated_stack(|| {
        let live = "shared var float(float amount, vector from, string how) hurt;";
        for call in ["hook(", "hurt(", r#"externcall(0, "hurt", "#] {
            let body = format!("{call}9, from, how); return old(amount, from, how);");
            check(live, &body, UNHOOKED, overflowed);
        }
    });
}

#[test]
fn a_hook_that_recurses_through_the_mod_leaves_each_call_entered_once() {
    let main = r#"float made, entered; void target() { entered++; }
        void relay() { made++; target(); } void frame() { relay(); say(ftos(made - entered)); }"#;
    let addon = r#"shared var void() relay; var void() old; float depth;
        void hook() { if (++depth < 5) relay(); else fail(); old(); }
        void init() { old = hookfunction("target", hook); }"#;
    for config in isolating_engines() {
        assert_eq!(Host::start(config, main, &[("addon.dat", addon)]).run("frame"), "0");
    }
}

#[test]
fn a_hook_whose_addon_fails_further_in_has_no_say_in_the_call() {
    let helpers = r#"
        float bonus() { return 5; }
        void broken() { fail(); }
        void initents() { hookfunction("other_function", broken); }"#;
    for rest in ["return old(bonus(), from, how) + 1;", "return 0;"] {
        check(helpers, &format!(r#"externcall(0, "other_function"); {rest}"#), UNHOOKED, failed);
    }
}

#[test]
fn strings_among_the_original_arguments_outlive_a_sweep() {
    let body = r#"
        string big = "0123456789abcdef";
        for (float n = 0; n < 12; n++) big = strcat(big, big);
        how = "";
        for (n = 0; n < 400; n++) strcat(big, ftos(n));
        fail();
        return 0;"#;
    check("", body, UNHOOKED, failed);
}

#[test]
fn the_innermost_addon_takes_the_blame() {
    let outer = r#"var void() old; void hook() { say("in"); old(); say("out"); }
        void init() { old = hookfunction("frame", hook); }"#;
    let inner = r#"void hook() { fail(); } void init() { hookfunction("frame", hook); }"#;
    for config in isolating_engines() {
        let host = Host::start(config, MAIN, &[("inner.dat", inner), ("outer.dat", outer)]);
        for _ in 0..2 {
            assert_eq!(host.run("frame"), format!("in {UNHOOKED} out"));
        }
        assert!(matches!(&host.switched_off()[..], [(name, _)] if name == "inner.dat"));
    }
}

#[test]
fn a_fault_in_init_takes_out_the_hooks_that_it_had_set() {
    let addon = r#"void hook() {} void init() { hookfunction("frame", hook); fail(); }"#;
    for config in isolating_engines() {
        let host = Host::start(config, MAIN, &[("addon.dat", addon)]);
        assert_eq!((host.switched_off().len(), &*host.run("frame")), (1, UNHOOKED));
    }
}

#[test]
fn the_mods_own_faults_reach_the_host_and_so_do_all_without_isolation() {
    let main = r#"void broken() { fail(); } void hooked() {} void fine() { say("fine"); }"#;
    let addon = r#"void hook() { fail(); } void init() { hookfunction("hooked", hook); }"#;
    let own = isolating_engines().map(|config| (config, "broken"));
    for (config, function) in own.chain(engines().map(|config| (config, "hooked"))) {
        let host = Host::start(config, main, &[("addon.dat", addon)]);
        assert!(failed(host.call(host.function(function).unwrap(), ()).unwrap_err().cause()));
        assert_eq!((host.switched_off(), &*host.run("fine")), (vec![], "fine"));
    }
}
