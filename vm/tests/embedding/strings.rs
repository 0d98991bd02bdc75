//! Built strings live while something refers to them, and no longer.

use multiprogs_vm::{Cause, Config, Str};

use crate::heap;
use crate::host::{Host, engines};

const MAIN: &str = r#"
    string global; .string field; entity holder; string list[4];
    string kilobyte() {
        string text = "0123456789abcdef";
        for (float n = 0; n < 6; n++) text = strcat(text, text);
        return text;
    }
    float serial;
    void litter(float kilobytes) {
        string text = kilobyte();
        while (kilobytes--) strcat(text, ftos(serial++));
    }
    void keep() {
        global = strcat("in a ", "global"); list[3] = strcat("in an ", "array");
        holder = spawn(); holder.field = strcat("in a ", "field");
    }
    void show() { say(global, ",", list[3], ",", holder.field); }
    void frame() { litter(100); }
    void long_frame(string argument) {
        string mine = strcat("in a ", "local");
        litter(30000);
        say(mine, ",", argument);
    }"#;

#[test]
fn garbage_goes_between_frames_and_the_rest_stays() {
    for config in engines() {
        let host = Host::start(config, MAIN, &[]);
        host.run("keep");
        let (before, held) = (heap::in_use(), host.text(host.string("by the host").unwrap()));
        for _ in 0..100 {
            host.run("frame");
            host.end_frame();
        }
        assert!(heap::in_use() - before < 1 << 20, "10 MB of garbage should be gone");
        assert_eq!(host.run("show"), "in a global,in an array,in a field");
        assert_eq!(*held, *b"by the host");
    }
}

#[test]
fn a_long_frame_is_swept_as_it_runs() {
    for config in engines() {
        let config = Config { string_bytes: 20 << 20, budget: 1 << 26, ..config };
        let host = Host::start(config, MAIN, &[]);
        let long_frame = host.typed_function::<(Str,), ()>("long_frame").unwrap();
        long_frame.call(&host, (host.string("in a parameter").unwrap(),)).unwrap();
        assert_eq!(host.said(), "in a local,in a parameter");
    }
}

#[test]
fn an_addons_literal_outlives_it_while_it_is_held() {
    let addon = r#"shared string global; void init() { global = "the addon's"; }"#;
    for config in engines() {
        let host = Host::start(config, MAIN, &[("addon.dat", addon)]);
        host.unload_addon("addon.dat").unwrap();
        for _ in 0..10 {
            host.run("frame");
            host.end_frame();
        }
        assert_eq!(host.run("show"), "the addon's,,");
    }
}

#[test]
fn keeping_too_much_is_a_fault_that_the_machine_gets_over() {
    let main = r#"string all; void grow() { all = "x"; while (1) all = strcat(all, all); }
        void clear() { all = ""; } void greet() { say(strcat("still ", "here")); }"#;
    for config in engines() {
        let host = Host::start(Config { string_bytes: 1 << 20, ..config }, main, &[]);
        let fault = host.call(host.function("grow").unwrap(), ()).unwrap_err();
        assert_eq!(*fault.cause(), Cause::OutOfStrings);
        host.run("clear");
        host.end_frame();
        assert_eq!(host.run("greet"), "still here");
    }
}

#[test]
fn an_index_changes_nothing_that_find_gives() {
    let host = Host::start(Config::default(), ".string plain, indexed;", &[]);
    let fields = ["plain", "indexed"].map(|name| host.field::<Str>(name).unwrap());
    host.index_texts(fields[1]);
    let texts = ["", "ogre", "knight", "never stored"].map(|text| host.string(text).unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let (index, text) = (random.u32(1..100), texts[random.usize(..3)]);
        let entity = host.entity(index);
        match random.u8(..6) {
            0 => host.release(entity),
            1 => _ = host.claim(index).unwrap(),
            2 => _ = host.adopt(index).unwrap(),
            // As an engine clears an entity, without a word.
            3 => {
                fields.into_iter().for_each(|it| host.fields_of(entity).unwrap().set(it, Str::NULL))
            }
            _ => fields.into_iter().for_each(|it| host.store(entity, it, text)),
        }
        let (after, wanted) = (host.entity(random.u32(..100)), texts[random.usize(..4)]);
        let [plain, indexed] = fields.map(|field| host.find(after, field, wanted));
        assert_eq!(indexed, plain);
    }
}
