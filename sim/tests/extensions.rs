//! What other engines offer to QuakeC: autocvars, effects, surfaces, files and the 2021 release.

mod common;

use common::{FAMILIES, MAP, Match, compile, mod_of, options};
use multiprogs_harness::{pak, tree};
use multiprogs_sim::bsp::Bsp;
use multiprogs_sim::files::{Base, GameFile, GameFiles};
use multiprogs_sim::{Channel, EffectKind, Happening, Library, Options, arena};
use multiprogs_vm::Family;

const SAY: &str =
    "#include \"library/builtins.qh\"\n#define say(text) dprint(\"> \", text, \"\\n\")\n";

/// Plays a mod for a moment in a game folder that holds `files`.
fn play(family: Family, source: &str, map: Vec<u8>, files: &[(&str, &[u8])]) -> Match {
    let folder = tree(files);
    let library = Library::new(GameFiles::open(folder.path(), Base::Id1).unwrap());
    let mut game = Match::with(options(library, mod_of(family, &format!("{SAY}{source}")), map));
    game.play(0.1);
    game
}

#[test]
fn autocvars_create_their_cvars_and_follow_them() {
    let source = r#"float autocvar_skill;
        var float autocvar_speed = 100;
        var vector autocvar_place = '1 2.5 3';
        var string autocvar_title = "crab";
        void show() { say(sprintf("%g %g %v %s", autocvar_skill, autocvar_speed, autocvar_place, autocvar_title)); }
        void worldspawn() {
            show();
            say(strcat(cvar_string("speed"), " ", cvar_string("place"), " ", cvar_string("title")));
            cvar_set("speed", "7");
            show();
        }
        void StartFrame() { if (autocvar_title == "eel") { show(); autocvar_title = "shown"; } }"#;
    let addon = r#"#include "multiprogs.qh"
        var float autocvar_skill = 9;
        void init() { dprint("> addon ", ftos(autocvar_skill), "\n"); }"#;
    for family in FAMILIES {
        let mut library = Library::default();
        library.add_bytes("addon.dat", compile(addon));
        let mut game = Match::with(Options {
            cvars: vec![("skill".into(), "3".into())],
            addons: vec!["addon.dat".into()],
            ..options(library, mod_of(family, &format!("{SAY}{source}")), arena::bsp())
        });
        // By now the fast engine has taken the globals for constants.
        game.play(1.0);
        game.server
            .command(b"skill 2; place \"4 5 6\"; title eel; wait; wait; addon reload addon.dat");
        game.play(0.2);
        let lines = ["3 100 1 2.5 3 crab", "100 1 2.5 3 crab", "3 7 1 2.5 3 crab", "2 7 4 5 6 eel"];
        assert_eq!(game.marked(), [&["addon 3"], &lines[..], &["addon 2"]].concat(), "{family}");
    }
}

#[test]
fn effects_become_the_nearest_temporary_entity_or_nothing() {
    let source = r#"void(vector low, vector high, vector drift, float count, float colour) te_particlerain = #409;
        void init() { te_gunshot('0 0 0'); te_blood('0 0 0', '0 0 0', 1); }
        void worldspawn() {
            te_gunshot('1 0 0');
            te_explosion2('2 0 0', 1, 2);
            te_lightning2(world, '3 0 0', '9 9 9');
            te_particlerain('0 0 0', '9 9 9', '0 0 -1', 10, 1);
            pointparticles(particleeffectnum("weather.snow"), '0 0 0', '0 0 0', 1);
            pointparticles(particleeffectnum("TE_TELEPORT"), '4 0 0', '0 0 0', 1);
            pointparticles(77, '0 0 0', '0 0 0', 1);
            say(ftos(particleeffectnum("te_teleport") + 10 * checkextension("DP_SV_POINTPARTICLES")));
        }"#;
    for family in FAMILIES {
        let game = play(family, source, arena::bsp(), &[]);
        let seen = game.happenings.iter().filter_map(|what| match what {
            Happening::Effect(effect) => Some((effect.kind, effect.at.x)),
            Happening::Warning(text) | Happening::Error(text) => panic!("{text}"),
            _ => None,
        });
        use EffectKind::*;
        let expected = [(Impact, 1.0), (Explosion, 2.0), (Beam, 3.0), (Teleport, 4.0)];
        assert_eq!(seen.collect::<Vec<_>>(), expected, "{family}");
        assert_eq!(game.marked(), ["2"]);
    }
}

#[test]
fn the_surface_under_a_player_is_the_floor() {
    let source = r#"float is_done;
        void info_player_deathmatch() {
            if (is_done++) return;
            traceline(self.origin, self.origin - '0 0 999', 1, world);
            vector floor = trace_endpos + '0 0 1';
            float surface = getsurfacenearpoint(world, floor);
            say(sprintf("%v", getsurfacenormal(world, surface)));
            say(sprintf("%g", rint(vlen(getsurfaceclippedpoint(world, surface, floor) - floor))));
            say(sprintf("%g", rint(floor_z - getsurfacepoint(world, surface, 2).z)));
            say(sprintf("%g %g", getsurfacenumpoints(world, surface), strlen(getsurfacetexture(world, surface)) > 0));
            say(sprintf("%g %g", getsurfacenearpoint(self, floor), getsurfacenumpoints(world, 1e9)));
            setorigin(self, self.origin);
            entity buried = spawn();
            setorigin(buried, '0 0 -9999');
            say(sprintf("%g %g", checkpvs(floor, self), checkpvs(floor, buried)));
        }"#;
    let game = play(Family::NetQuake, source, arena::bsp(), &[]);
    assert_eq!(game.marked(), ["0 0 1", "1", "1", "4 1", "-1 0", "1 0"]);
}

#[test]
fn touchtriggers_sets_off_what_an_entity_is_in() {
    let source = r#"void touched() { say(strcat(self.netname, " ", other.netname)); }
        entity thing(string name, float solid, vector at) {
            entity e = spawn();
            e.netname = name; e.solid = solid; e.touch = touched;
            setsize(e, '-8 -8 -8', '8 8 8'); setorigin(e, at);
            return e;
        }
        void worldspawn() {
            thing("near", SOLID_TRIGGER, '50 50 50'); thing("far", SOLID_TRIGGER, '90 50 50');
            touchtriggers(thing("box", SOLID_BBOX, '0 0 0'), '55 50 50');
        }"#;
    assert_eq!(play(Family::QuakeWorld, source, arena::bsp(), &[]).marked(), ["near box"]);
}

#[test]
fn searches_see_loose_files_and_those_in_paks() {
    let source = r#"void worldspawn() {
            float found = search_begin("Sound/*.WAV", 1, 1);
            for (float n = 0; n < search_getsize(found); n++) say(search_getfilename(found, n));
            search_end(found);
            say(sprintf("%g %g", search_begin("*.nothing", 1, 1), search_begin("../*", 1, 1)));
            say(strcat(whichpack("sound/a.wav"), "|", whichpack("sound/b.wav")));
            if (whichpack("sound/b.wav")) if not (whichpack("missing")) say("told apart");
        }"#;
    let packed = pak(&[("sound/a.wav", "a"), ("sound/deep/c.wav", "c")]);
    let files = [("pak0.pak", &packed[..]), ("sound/b.wav", b"b"), ("sound/b.txt", b"b")];
    let game = play(Family::NetQuake, source, arena::bsp(), &files);
    assert_eq!(game.marked(), ["Sound/a.wav", "Sound/b.wav", "-1 -1", "pak0.pak|", "told apart"]);
}

#[test]
fn an_entity_file_with_the_maps_checksum_comes_first() {
    let file = GameFile { origin: MAP.into(), bytes: arena::bsp() };
    let own = format!("maps/{MAP}@{:04x}.ent", Bsp::read(file).unwrap().entity_checksum());
    let names = [own, format!("maps/{MAP}@0000.ent"), format!("maps/{MAP}.ent")];
    let texts =
        ["own", "another's", "any"].map(|it| format!("{{classname worldspawn message {it}}}"));
    let files: Vec<_> = names.iter().zip(&texts).map(|(a, b)| (&a[..], b.as_bytes())).collect();
    // Quake 64's maps differ in their first bytes, and in their textures.
    let map = [b" 46Q", &arena::bsp()[4..]].concat();
    for (files, message) in [(&files[..], "own"), (&files[1..], "any")] {
        let source = "void worldspawn() { say(self.message); }";
        assert_eq!(play(Family::NetQuake, source, map.clone(), files).marked(), [message]);
    }
}

#[test]
fn the_2021_release_has_its_prints_its_gibs_and_its_numbers() {
    let source = r#"#define NETQUAKE
        #include "quake/system.qh"
        void(entity e, vector at) setorigin = #2;
        entity() spawn = #14;
        float() finaleFinished = #79;
        void(entity client, string text, ...) centerprint = #90;
        void(string text, ...) bprint = #91;
        void main() {} void StartFrame() {} void PlayerPreThink() {} void PlayerPostThink() {}
        void ClientKill() {} void ClientConnect() {} void PutClientInServer() {}
        void ClientDisconnect() { centerprint(self, ""); } void SetNewParms() {} void SetChangeParms() {}
        entity gib;
        void worldspawn() {
            bprint("$qc_met", "Ann", "$qc_old_dog");
            bprint("{} and {}\n", "a", "b");
            bprint("$5", " each\n");
        }
        void info_player_deathmatch() {
            if (gib || finaleFinished()) return;
            gib = spawn(); gib.movetype = 11; gib.velocity = '6 2 200'; setorigin(gib, self.origin);
        }"#;
    let texts =
        b"\xef\xbb\xbf// English\r\nqc_met = \"{1} met \\\"{0}\\\"\\n\"\r\nqc_old_dog=\"Rex\"\r\n";
    let with_texts = [("localization/loc_english.txt", &texts[..])];
    for (files, first) in [(&with_texts[..], "Rex met \"Ann\""), (&[], "met: Ann, old dog")] {
        let folder = tree(files);
        let library = Library::new(GameFiles::open(folder.path(), Base::Id1).unwrap());
        let mut game = Match::with(options(library, compile(source), arena::bsp()));
        game.play(5.0);
        let lines = game.happenings.iter().filter_map(|what| match what {
            Happening::Line(Channel::Broadcast, text) => str::from_utf8(text).ok(),
            _ => None,
        });
        assert_eq!(lines.collect::<Vec<_>>(), [first, "a and b", "$5 each"]);
        assert_eq!(game.vector("gib", "velocity"), [0.0; 3]);
    }
}

#[test]
fn a_mod_may_take_over_colours_and_change_what_is_said() {
    let source = r#"void SV_ChangeTeam(float colours) { say(ftos(colours)); setcolor(self, 4); }
        void SV_ParseClientCommand(string line) { clientcommand(self, strreplace("darn", "dear", line)); }
        float ChatMessage(string text, float to_team) { say(text); return 1; }
        void UserInfo_Changed(string key, string old, string new) { say(key); }
        void ClientKill() {
            forceinfokey(self, "*admin", "1"); forceinfokey(world, "rules", "none");
            say(strcat(infokey(self, "bottomcolor"), infokey(self, "*admin"), serverkey("rules")));
        }
        void PutClientInServer() { self.health = 1; }"#;
    let mut game = play(Family::QuakeWorld, source, arena::bsp(), &[]);
    game.server
        .command(b"join Ada; wait; as Ada setinfo topcolor 2; as Ada say oh darn; as Ada kill");
    game.play(0.2);
    assert_eq!(game.marked(), ["32", "oh dear", "41none"]);
}

#[test]
fn later_game_folders_come_first() {
    let root = tree(&[
        ("id1/a", b"id1"),
        ("id1/d", b"id1"),
        ("one/a", b"one"),
        ("one/b", b"one"),
        ("two/b", b"two"),
    ]);
    let folders = ["one", "two"].map(|name| root.path().join(name));
    let files = GameFiles::open_all(&folders, Base::Id1).unwrap();
    let found = [b"a", b"b", b"d"].map(|name| files.read(name).unwrap().unwrap().bytes);
    assert_eq!(found, [b"one", b"two", b"id1"]);
    assert_eq!(files.folder(), Some(folders[1].as_path()));
}
