//! The server around the physics: maps, the console, client slots, events and the hash.

mod common;

use common::{FAMILIES, Match, mod_of, options};
use multiprogs_harness::tree;
use multiprogs_sim::files::{Base, GameFiles};
use multiprogs_sim::{Happening, Library, Server, arena};
use multiprogs_vm::Family;

fn in_arena(source: &str) -> Match {
    Match::start(mod_of(Family::NetQuake, source), arena::bsp(), &[])
}

fn complaints(game: &Match) -> Vec<String> {
    let text = |what: &Happening| match what {
        Happening::Warning(text) => Some(format!("warning: {text}")),
        Happening::Error(text) => Some(format!("error: {text}")),
        _ => None,
    };
    game.happenings.iter().filter_map(text).collect()
}

#[test]
fn people_and_bots_take_their_parms_through_changelevel_but_not_through_map() {
    let source = "entity bot;
        void StartFrame() { if (!bot && time > 1.15) bot = spawnclient(); }
        void SetNewParms() { parm1 = 1; }
        void SetChangeParms() { parm1 = self.health * 10; }
        void PutClientInServer() {
            self.health = parm1 + 1; serverflags = serverflags + 1;
            dprint(\"> \", mapname, \" \", ftos(parm1), \" \", ftos(serverflags), \"\\n\");
        }";
    for family in FAMILIES {
        let mut game = Match::start(mod_of(family, source), arena::bsp(), &[]);
        game.server.command(b"join Ada; wait; changelevel arena; wait; restart; wait; map test");
        game.play(1.0);
        let rounds = [("test", 1, 1), ("arena", 20, 3), ("arena", 20, 3), ("test", 1, 1)];
        let both =
            |(map, parm, flags)| [flags, flags + 1].map(|flags| format!("{map} {parm} {flags}"));
        assert_eq!(game.marked(), rounds.map(both).concat(), "{family}");
    }
}

#[test]
fn a_missing_map_is_an_error_and_the_match_goes_on() {
    let mut game = in_arena("void StartFrame() { if (time > 2) changelevel(\"e9m9\"); }");
    game.server.command(b"map nowhere");
    game.play(1.0);
    let missing = |name| {
        format!("error: maps/{name}.bsp: not found, as no game folder was given (maps: arena)")
    };
    assert!(
        complaints(&game).ends_with(&["nowhere", "e9m9"].map(missing)),
        "{:?}",
        complaints(&game)
    );
    assert_eq!(game.server.map_name(), common::MAP);
}

#[test]
fn a_mod_that_insists_on_a_missing_map_is_told_once() {
    let mut game = in_arena("void StartFrame() { changelevel(\"dm6\"); }");
    game.play(2.0);
    let errors = complaints(&game).into_iter().filter(|text| text.starts_with("error: maps/dm6"));
    assert_eq!(errors.count(), 1);
}

#[test]
fn a_mod_can_ask_for_the_name_of_its_folder() {
    let root = tree(&[("fortress/maps/readme.txt", b"")]);
    let source = "void worldspawn() { dprint(\"> \", infokey(world, \"*gamedir\"), \"\\n\"); }";
    for path in ["fortress", "fortress/maps/.."] {
        let library = Library::new(GameFiles::open(&root.path().join(path), Base::Qw).unwrap());
        let progs = mod_of(Family::QuakeWorld, source);
        let mut game = Match::with(options(library, progs, arena::bsp()));
        game.play(0.01);
        assert_eq!(game.marked(), ["fortress"]);
    }
}

#[test]
fn a_trace_within_a_wall_gets_to_its_end_only_in_netquake() {
    let source = "float reached;
        void worldspawn() {
            traceline('0 0 -2000', '0 0 -2020', 0, world);
            reached = trace_allsolid * trace_endpos_z;
        }";
    for (family, end) in [(Family::NetQuake, -2020.0), (Family::QuakeWorld, -2000.0)] {
        let game = Match::start(mod_of(family, source), arena::bsp(), &[]);
        assert_eq!(game.global("reached"), end, "{family}");
    }
}

#[test]
fn a_script_feeds_cvars_a_frame_at_a_time() {
    let source = "void worldspawn() { localcmd(\"exec \"); localcmd(\"maps/test.way\\n\"); }
        void StartFrame() {
            if (cvar(\"saved1\")) dprint(\"> \", ftos(cvar(\"saved1\")), \"\\n\");
            cvar_set(\"saved1\", \"0\");
        }";
    let folder = tempfile::tempdir().unwrap();
    let script = "\u{feff}alias next \"saved1 2; wait\" // a; b\r\nsaved1 1; wait\r\nNEXT\r\nset saved1 \"3\"";
    std::fs::create_dir(folder.path().join("MAPS")).unwrap();
    std::fs::write(folder.path().join("MAPS/TEST.WAY"), script).unwrap();
    let library = Library::new(GameFiles::open(folder.path(), Base::Id1).unwrap());
    let mut game = Match::with(options(library, mod_of(Family::NetQuake, source), arena::bsp()));
    game.play(1.0);
    assert_eq!(game.marked(), ["1", "2", "3"]);
}

#[test]
fn quakec_has_the_console_that_it_has_on_mvdsv() {
    let source = r#"void worldspawn() {
            cvar_set("sv_progsname", "other");
            localcmd("echo > a; echo > b\ntoggle skill\nfloodprot 4 1 10\njoin Ann\n");
        }"#;
    let mut game = Match::start(mod_of(Family::QuakeWorld, source), arena::bsp(), &[]);
    game.play(0.1);
    game.server.command(b"set sv_progsname mine; echo > $SKILL $sv_progsname");
    game.play(0.1);
    assert_eq!(game.marked(), ["a", "0 mine"]);
    let refusal =
        "warning: QuakeC may not set sv_progsname unless the cvar multiprogs_allow lists it";
    assert_eq!(complaints(&game), [refusal, "warning: unknown command: join Ann"]);
}

#[test]
fn an_alias_that_calls_itself_is_stopped() {
    let mut game = in_arena("");
    game.server.command(b"alias a \"a; a\"; a");
    game.play(0.1);
    game.server.command(b"echo > alive");
    game.play(0.1);
    assert!(complaints(&game).last().unwrap().contains("an alias or exec calls itself"));
    assert_eq!(game.marked(), ["alive"]);
}

#[test]
fn quakec_can_keep_bots_of_its_own_in_unused_client_slots() {
    let source = "float slots; entity bot, target_hit;
        void worldspawn() {
            for (entity e = nextent(world); e; e = nextent(e)) { slots += 1; bot = e; }
            bot.netname = \"Squatter\"; bot.health = 100; bot.frags = 3;
            bot.solid = SOLID_SLIDEBOX; bot.movetype = MOVETYPE_WALK;
            setsize(bot, '-16 -16 -24', '16 16 32'); setorigin(bot, '0 -300 100');
            traceline('0 -200 100', '0 -380 100', 0, spawn()); target_hit = trace_ent;
            stuffcmd(bot, \"bf\\n\"); centerprint(bot, \"unseen\");
        }
        void StartFrame() { if (time > 1.5) bot.health = 0; }";
    let mut game = in_arena(source);
    game.play(1.0);
    assert_eq!(game.global("slots"), 16.0);
    assert_eq!(game.vector("target_hit", "origin"), [0.0, -300.0, 100.0]);
    let scores: Vec<_> =
        game.server.players().into_iter().map(|it| (it.name, it.frags, it.deaths)).collect();
    assert_eq!(scores, [("Squatter".to_owned(), 3, 1)]);
    let is_its_death = |what: &Happening| matches!(what, Happening::Kill { killer: None, victim } if victim.name == "Squatter");
    assert!(game.happenings.iter().any(is_its_death));
}

#[test]
fn the_hash_goes_by_content_and_misses_no_second() {
    let hash = |before: &str, world: &str, frame: &str| {
        let mut game = in_arena(&format!(
            "{before} float level, zero; entity e; void idle() {{}} void busy() {{}}
            void worldspawn() {{ e = spawn(); e.message = \"ab\"; e.use = idle; e.frame = zero / zero; {world} }}
            void StartFrame() {{ {frame} }}"
        ));
        game.play(2.5);
        game.server.state_hash()
    };
    let plain = hash("", "", "");
    let renumbered = "void early() { dprint(\"shifts every string and function\"); }";
    assert_eq!(hash(renumbered, "", ""), plain);
    assert_eq!(hash("", "e.message = strcat(\"a\", \"b\");", ""), plain);
    assert_eq!(hash("", "e.frame = fabs(e.frame);", ""), plain);
    for change in ["e.message = \"ac\";", "e.use = busy;", "e.owner = e;", "level = 1;"] {
        assert_ne!(hash("", change, ""), plain, "{change}");
    }
    assert_ne!(hash("", "", "e.skin = time > 2 && time < 2.5;"), plain);
}

#[test]
fn a_brush_model_that_the_map_lacks_is_named() {
    let source = "void worldspawn() { setmodel(spawn(), \"*99\"); }";
    let options = options(Library::default(), mod_of(Family::NetQuake, source), arena::bsp());
    let error = Server::start(options).err().unwrap().to_string();
    assert!(error.contains("test has no model *99"), "{error}");
}

#[test]
fn a_heap_of_triggers_ends_the_match_instead_of_stalling_it() {
    let mut game = in_arena(
        "void worldspawn() {
            for (float i = 0; i < 3000; i++) {
                entity e = spawn(); e.solid = SOLID_TRIGGER; setorigin(e, '0 0 100');
            }
        }
        void StartFrame() { force_retouch = time > 1.5; }",
    );
    let error = (0..100).find_map(|_| game.server.frame().err()).unwrap();
    assert!(error.to_string().contains("triggers were touched more than"), "{error}");
}
