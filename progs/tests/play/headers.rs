//! What multiprogs.qh and botglue.qh give an addon.

use multiprogs_compiler::{Build, Memory, Options, compile_text};

use crate::stage::{MODS, Stage, hall};

fn build(source: &str) -> Build {
    let options = Options { headers: Memory(multiprogs_progs::HEADERS), ..Options::default() };
    compile_text("test.qc", format!("#include \"multiprogs.qh\"\n{source}"), &options)
}

#[test]
fn the_rarer_builtins_are_declared_and_the_server_has_each() {
    let (_, library) = multiprogs_progs::HEADERS
        .iter()
        .find(|(name, _)| std::path::Path::new(name).ends_with("library/builtins.qh"))
        .unwrap();
    let declarations = str::from_utf8(library).unwrap().lines();
    let names = declarations.filter_map(|line| line.split_once(" = #")?.0.rsplit(' ').next());
    let uses: String = names.map(|name| format!("kept = {name};")).collect();
    let source = format!("#include \"multiprogs.qh\"\n__variant kept; void f() {{ {uses} }}");
    let lacking = MODS.map(|main| {
        let game = Stage::new(main).probe(&source).start();
        let vm = game.server.game().vm();
        let probe = vm.progs_named("probe.dat").unwrap();
        let missing = vm.missing_builtins(&probe);
        missing.iter().map(|&(index, _)| probe.function_name(index)).collect::<Vec<_>>()
    });
    assert!(uses.contains("edict_num") && uses.contains("calltimeofday"));
    assert!(lacking[0].iter().all(|name| !lacking[1].contains(name)), "{lacking:?}");
}

#[test]
fn an_addons_own_names_win_and_unused_names_are_left_out() {
    let own = "float log; enum { TE_BLOOD }; .string speed; void show_beam(float f) {}
        void f() { log = TE_BLOOD; self.speed = \"\"; show_beam(self.mangle_y); }";
    let built = build(own);
    assert!(built.diagnostics.is_empty());
    let progs = built.into_progs().unwrap();
    let count = |name: &str| {
        progs.global_defs.iter().filter(|def| progs.name(def.name) == name.as_bytes()).count()
    };
    assert_eq!(["log", "speed", "mangle", "effect_begin", "gravity"].map(count), [1, 1, 1, 0, 0]);
}

#[test]
fn a_variable_named_like_a_macro_is_told_of_the_macro() {
    let errors = build("void f() { float coop = 1; }").into_progs().unwrap_err().to_string();
    assert!(errors.contains("in the macro `coop` of") && errors.contains("multiprogs.qh:"));
}

#[test]
fn effects_write_each_games_own_bytes() {
    let source = r#"#include "multiprogs.qh"
        var void(float, float) real_byte;
        string bytes;
        void note(float to, float value) { bytes = sprintf("%s %d", bytes, value); real_byte(to, value); }
        void show() {
            real_byte = hookbuiltin(52, note);
            show_sparks('0 0 9'); show_blood('0 0 9'); show_explosion('0 0 9');
            show_beam(world, '0 0 9', '9 0 9');
            print("bytes", bytes, "\n");
        }
        void initents() { entity e = spawn(); e.think = show; e.nextthink = time + 0.3; }"#;
    let expected = ["bytes 23 2 23 3 23 6", "bytes 23 2 1 23 12 1 23 3 23 6"];
    for (main, expected) in MODS.into_iter().zip(expected) {
        let mut game = Stage::new(main).map(&hall()).probe(source).start();
        game.play(1.0);
        assert_eq!(game.lines(), [expected]);
    }
}

#[test]
fn the_glue_runs_a_compile_in_bot_and_its_versions_of_builtins() {
    let source = r#"#include "multiprogs.qh"
        #include "botglue.qh"
        void(entity e, float channel, string sample, float volume, float falloff) real_sound = #8;
        void(entity e, float channel, string sample, float volume, float falloff) sound =
        {
            print(e.netname, " is heard\n");
            real_sound(e, channel, sample, volume, falloff);
        };
        float glue_is_bot(entity e) { return e.netname == "Bob"; }
        float glue_PlayerPostThink() { return glue_is_bot(self); }
        void glue_ClientConnect() { centerprint(self, "Hello, ", self.netname); self = world; }"#;
    for main in MODS {
        let mut game = Stage::new(main).map(&hall()).probe(source).start();
        game.join("Ada", 300.0);
        game.join("Bob", -300.0);
        game.command("as Ada +attack; as Bob +attack");
        let said = ["Hello, Ada", "Hello, Bob", "Bob joins", "Ada is heard"];
        assert_eq!(said.map(|it| game.has_said(it)), [true, false, true, true], "{main}");
        assert_eq!([1, 2].map(|slot| game.field::<f32>(slot, "ammo_shells") < 25.0), [true, false]);
    }
}

#[test]
fn a_compile_in_bot_does_not_count_other_addons_entities_as_client_slots() {
    let source = r#"#include "multiprogs.qh"
        #include "botglue.qh"
        void glue_worldspawn() {
            float slots = 0;
            for (entity e = nextent(world); e; e = nextent(e)) slots++;
            print(ftos(slots), " slots\n");
        }"#;
    let count = |stage: Stage| {
        let mut game = stage.map(&hall()).probe(source).start();
        game.play(0.1);
        game.lines().into_iter().find(|line| line.ends_with("slots")).unwrap()
    };
    let crowded = Stage::new(MODS[0]).addon("instagib.dat").addon("nomonsters.dat");
    assert_eq!(count(crowded), count(Stage::new(MODS[0])));
}
