//! Addons that come, go and fail during a match on the built-in server.

use serde_json::json;

use crate::support::{Folder, Outcome};

/// Plays our mod for three seconds, with commands that start with their times.
fn play(folder: &Folder, options: &str, commands: &[&str]) -> Outcome {
    let commands: String = commands.iter().map(|command| format!(" --at \"{command}\"")).collect();
    folder.run(&format!("run progs.dat --seconds 3 {options}{commands}"))
}

/// An addon that hooks the console's commands, and says what happens to it.
fn talker(name: &str) -> String {
    format!(
        r#"var float() next;
        float calls;
        float on_command() {{
            print("> {name} ", argv(1), " ", ftos(++calls), "\n");
            next();
            return TRUE;
        }}
        void init() {{ next = hookfunction("ConsoleCmd", on_command); }}
        void shutdown() {{ print("> {name} leaves\n"); }}"#
    )
}

fn talkers() -> Folder {
    let folder = Folder::with_mod();
    ["a", "b", "c"].into_iter().for_each(|name| folder.build(name, &talker(name)));
    folder
}

#[test]
fn the_chain_survives_losing_its_middle() {
    let commands = ["0:addon load c", "1:ping", "1:addon unload b.dat", "2:pong", "2:hooks"];
    let outcome = play(&talkers(), "--addon a.dat --addon b.dat", &commands);
    let expected = ["c ping 1", "b ping 1", "a ping 1", "b leaves", "c pong 2", "a pong 2"];
    assert_eq!(outcome.marked(), expected);
    assert!(outcome.ok().contains("\nConsoleCmd: on_command (c.dat) -> on_command (a.dat) -> "));
}

#[test]
fn a_reload_keeps_variables_and_a_bad_file_changes_nothing() {
    let folder = talkers();
    folder.write("bad.dat", "junk");
    let commands = ["0:ping", "1:addon reload a", "1:addon load bad", "2:ping", "2:addon list"];
    let outcome = play(&folder, "--addon a.dat", &commands);
    assert_eq!(outcome.marked(), ["a ping 1", "a leaves", "a ping 2"]);
    assert!(outcome.out.contains(" 0 progs.dat (the mod)\n 1 a.dat\n\n"), "{outcome:#?}");
    outcome.fails_with("bad.dat");
}

#[test]
fn the_list_carries_over_a_map_change() {
    let commands = ["0:addon load b", "0:addon unload a", "1:changelevel arena"];
    let outcome = play(&talkers(), "--addon a.dat --set addon3=c.dat --json", &commands);
    assert_eq!(outcome.json()["addons"], json!(["c.dat", "b.dat"]));
}

/// Adds a bot in the first frame that can have one, and runs `then` two seconds later.
fn bot_maker(joining: &str, then: &str) -> String {
    format!(
        r#"var void() mod_frame, mod_connect;
        shared var void() ClientConnect, PutClientInServer;
        entity bot;
        void on_connect() {{ print("> ", self.netname, " joins\n"); mod_connect(); }}
        void on_frame() {{
            if (!bot) {{
                bot = spawnclient();
                if (bot) {{ bot.netname = "Ada"; {joining} }}
            }}
            if (time > 3) {{ {then} }}
            mod_frame();
        }}
        void init() {{
            mod_frame = hookfunction("StartFrame", on_frame);
            mod_connect = hookfunction("ClientConnect", on_connect);
        }}"#
    )
}

#[test]
fn a_bot_joins_once_whether_or_not_its_maker_connects_it() {
    let folder = Folder::with_mod();
    for joining in ["", "self = bot; ClientConnect(); PutClientInServer();"] {
        folder.build("a", &bot_maker(joining, ""));
        assert_eq!(play(&folder, "--addon a.dat", &[]).marked(), ["Ada joins"]);
        assert_eq!(play(&folder, "--addon a.dat --json", &[]).json()["players"][0]["name"], "Ada");
    }
}

#[test]
fn bots_leave_with_their_addon() {
    let folder = Folder::with_mod();
    folder.build("a", &bot_maker("", ""));
    let players =
        |command| play(&folder, "--addon a.dat --json", &[command]).json()["players"].take();
    assert_eq!(players("1:addon unload a"), json!([]));
    assert_eq!(players("1:addon reload a")[0]["name"], "Ada");
}

#[test]
fn a_faulty_addon_goes_with_its_bots_and_the_match_goes_on() {
    let folder = Folder::with_mod();
    for (fault, cause) in [("while (1) {}", "runaway"), ("on_frame();", "stack overflow")] {
        folder.build("a", &bot_maker("", fault));
        let outcome = play(&folder, "--addon a.dat --json --budget 100000", &[]);
        let result = outcome.json();
        assert!(result["errors"][0].as_str().unwrap().contains("in on_frame (a.dat"));
        assert_eq!((&result["players"], &result["hooks"]), (&json!([]), &json!([])));
        assert!(result["seconds"].as_f64().unwrap() >= 3.0);
        outcome.fails_with(cause);
    }
}

#[test]
fn client_commands_reach_an_addon_and_kill_still_works() {
    let folder = Folder::with_mod();
    folder.build(
        "a",
        r#"var void(string) next;
        void parse(string line) { print("> ", argv(0), "\n"); next(line); }
        void init() { next = hookfunction("SV_ParseClientCommand", parse); }"#,
    );
    let commands = ["0:join Bea", "1:as Bea wave", "2:as Bea kill"];
    assert_eq!(play(&folder, "--addon a.dat", &commands).marked(), ["wave", "kill"]);
    let result = play(&folder, "--addon a.dat --json", &commands).json();
    assert!(result["players"][0]["frags"].as_f64().unwrap() < 0.0);
}

#[test]
fn fteadd_is_loaded_and_the_addons_for_other_map_formats_are_not() {
    let folder = Folder::with_mod();
    for name in ["fteadd", "bsp2", "hlbsp"] {
        folder.build(name, &format!(r#"void initents() {{ print("> {name} ", mapname, "\n"); }}"#));
    }
    assert_eq!(play(&folder, "", &[]).marked(), ["fteadd arena"]);
}

#[test]
fn map_keys_fill_an_addons_fields_and_edict_shows_them() {
    let folder = Folder::with_mod();
    folder.build("a", ".string rune; .float light_lev; void item_rune() {}");
    let rune = r#""classname" "item_rune" "rune " "a\nb" "angle" "90" "light" "2e2" "_rune" "x""#;
    let hidden = r#""classname" "item_rune" "rune" "not in deathmatch" "spawnflags" "2048""#;
    let text = format!(r#"{{"classname" "worldspawn"}} {{{rune}}} {{{hidden}}}"#);
    folder.write("maps/arena.ent", text);
    let out = play(&folder, "--addon a.dat", &["1:edicts", "1:edictcount"]).ok();
    let fields = "angles          '0 90 0'\nclassname       \"item_rune\"\nlight_lev       200\n";
    assert!(out.contains(fields) && out.contains("rune            \"a\\nb\""), "{out}");
    assert!(out.contains("num_edicts:") && !out.contains("not in deathmatch"), "{out}");
}

#[test]
fn the_next_map_has_what_the_cvars_name_by_then() {
    let folder = talkers();
    let addons = |commands: &[&str]| {
        play(&folder, "--json --set addon0=a.dat", commands).json()["addons"].clone()
    };
    assert_eq!(addons(&["1:set addon0 b.dat", "2:map arena"]), json!(["b.dat"]));
    let commands = ["1:set addon0 b.dat", "1:addon load c", "2:map arena"];
    assert_eq!(addons(&commands), json!(["b.dat", "c.dat"]));
}

#[test]
fn a_path_names_one_addon_however_it_is_spelt() {
    let folder = Folder::with_mod();
    folder.build("up/a", &talker("a"));
    let addons = |commands: &[&str]| {
        play(&folder, "--json --addon UP\\A.DAT", commands).json()["addons"].clone()
    };
    // Windows finds the file as it was first spelt.
    let name = if cfg!(windows) { "A.DAT" } else { "a.dat" };
    assert_eq!(addons(&["1:addon load up/a.dat", "1:addon load up\\a.dat"]), json!([name]));
    assert_eq!(addons(&["1:addon unload Up/A.dat"]), json!([]));
    play(&folder, "--map MAPS\\arena.bsp", &[]).ok();
}

#[test]
fn a_maps_keys_cannot_steer_the_terminal() {
    let folder = Folder::with_mod();
    folder.build("a", "void odd() { setmodel(self, self.model); error(self.message); }");
    let odd = "\"classname\" \"odd\" \"model\" \"\x1b[2J\" \"message\" \"\x1b[1m\"";
    folder.write("maps/arena.ent", format!(r#"{{"classname" "worldspawn"}} {{{odd}}}"#));
    let outcome = play(&folder, "--addon a.dat", &["1:edicts"]).fails_with("[2J was not precached");
    assert!(!outcome.out.contains('\x1b') && !outcome.err.contains('\x1b'), "{outcome:#?}");
}
