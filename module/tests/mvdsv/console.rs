//! What QuakeC can and cannot do through mvdsv's console and cvars.

use std::fs;

use anyhow::{Context, Result};
use multiprogs_dat::Family::QuakeWorld;
use multiprogs_harness::quakeworld::Client;
use multiprogs_harness::{GameFolder, Mvdsv, Runner, Test, eventually, tests};

use crate::assert_has;
use crate::support::*;

pub const TESTS: &[Test] = tests![
    no_command_reaches_outside_the_game,
    passwords_and_paths_are_the_owners,
    the_commands_of_real_mods_work,
    cvars_and_aliases_reach_the_next_map,
    a_map_vote_leads_to_another_game_folder,
    a_mod_resets_itself_with_the_owners_config,
    unknown_commands_reach_the_mod_and_then_the_engine,
    commands_typed_as_a_map_ends_are_not_lost,
    floods_and_loops_end_nothing,
];

/// A server on which an addon has run `statements`, and the commands that they gave have run.
fn after(folder: &GameFolder, config: &str, statements: &str) -> Result<Mvdsv> {
    let statements = format!(r#"{statements}; localcmd("\necho all_", "done\n")"#);
    folder.add("once.dat", addon_that_does(&statements)?)?;
    let (server, _client) =
        play(folder, Runner::Module, &format!("set addon0 once.dat\n{config}"))?;
    server.wait_for("all_done")?;
    Ok(server)
}

fn typing(text: &str) -> String {
    format!("localcmd({text:?})")
}

fn cvar(server: &Mvdsv, name: &str) -> Result<String> {
    let reply = server.console(name)?;
    let value = reply.split_once("\" is \"").and_then(|(_, rest)| rest.split_once("\"\n"));
    Ok(value.context(reply.clone())?.0.to_owned())
}

fn no_command_reaches_outside_the_game() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let (kept, script) = (folder.base().join("kept"), folder.base().join("outside.cfg"));
    fs::write(&kept, "")?;
    fs::write(script, "echo escaped\n")?;
    folder.add("inner.cfg", "rm . kept\n")?.add("../private/key", "")?;
    let attempts = [
        "rm . kept",
        "\"RM\" . kept",
        "alias tidy rm . kept\ntidy",
        "if 1 == 1 rm . kept",
        "set verb rm\nwait\nwait\n$verb . kept",
        "echo a\"; rm . kept",
        "exec inner.cfg",
        "exec ../outside.cfg",
        "map ../../qw/maps/other",
        "script x\nls .\nchmod 0 kept\nlogfile\ngamedir .\ngamedir private\nsave x",
    ];
    let pieces = r#"localcmd("r"); localcmd("m . kept\n");"#;
    let server = after(&folder, "", &format!("{pieces}{}", typing(&attempts.join("\n"))))?;
    let log = server.log()?;
    for command in ["rm", "if", "script", "ls", "chmod", "logfile", "save"] {
        assert_has!(log, format!("warning: QuakeC may not give the command {command} unless"));
    }
    for folder in [".", "private"] {
        assert_has!(log, format!("warning: gamedir: {folder} is no game folder"));
    }
    assert!(kept.exists() && !log.contains("escaped"), "{log}");
    assert_eq!(server.status()?.info["map"], "room");

    after(&folder, "set multiprogs_allow \"ls rm\"", &typing("rm . kept"))?;
    assert!(!kept.exists());
    Ok(())
}

fn passwords_and_paths_are_the_owners() -> Result<()> {
    let statements = r#"
        print("<", cvar_string("RCON_password"), ftos(fopen("./server.cfg", FILE_READ)), ">\n");
        cvar_set("sv_onRecordFinish", "x");
        localcmd("sv_demoDir ..\nset sv_logdir logs\ninc rcon_password\nset multiprogs_budget 0\n")"#;
    let server = after(&deathmatch(QuakeWorld)?, "set multiprogs_budget 9000000", statements)?;
    assert_has!(server.log()?, "<-1>");
    for (name, value) in [
        ("sv_onRecordFinish", ""),
        ("sv_demoDir", "demos"),
        ("sv_logdir", "."),
        ("rcon_password", "test"),
        ("multiprogs_budget", "9000000"),
    ] {
        assert_eq!(cvar(&server, name)?, value);
    }
    Ok(())
}

fn the_commands_of_real_mods_work() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let file = "\u{feff}// Settings; and more\r\ntimelimit 7\r\nwait\r\nserverinfo mode \"a b\"";
    folder.add("configs/match.cfg", file)?;
    let commands = "exec configs\\match.cfg\ninc timelimit 2\ntoggle samelevel\n\
        localinfo note \"x y\"\nserverinfo left $timelimit/$none\nowners\nsay it is 5 o'clock\nkick 99;quit";
    let server = after(&folder, "alias owners fraglimit 3", &typing(commands))?;
    let info = server.status()?.info;
    assert_eq!(
        [&info["timelimit"], &info["mode"], &cvar(&server, "samelevel")?],
        ["9", "a b", "0"]
    );
    assert_eq!([&info["left"], &info["fraglimit"]], ["9/$none", "3"]);
    assert_has!(server.console("localinfo note")?, "\"x y\"");
    assert_has!(server.log()?, "console: it is 5 o'clock\n");
    assert_quiet(&server)
}

fn cvars_and_aliases_reach_the_next_map() -> Result<()> {
    let source = r#"
        void on_impulse(float number) {
            registercvar("early", "a b");
            localcmd("alias recall echo recalled\n");
            changelevel("other");
            registercvar("late", "2");
        }
        void monster_army() {
            print("<", cvar_string("early"), "|", cvar_string("late"), ">\n");
            if (mapname == "other") localcmd("recall");
        }"#;
    let folder = small_mod(QuakeWorld, source)?;
    let (server, mut client) = play(&folder, Runner::Module, "")?;
    give_impulse_until(&server, &mut client, "recalled")?;
    assert_has!(server.log()?, "<a b|2>");
    Ok(())
}

/// As ThunderVote does: the map, and the second config, are only in the folder that it goes to.
fn a_map_vote_leads_to_another_game_folder() -> Result<()> {
    let source = r#"
        void on_impulse(float number) {
            localcmd("exec standard.cfg\nexec rules.cfg\n");
            changelevel("onlyhere");
        }
        void monster_army() { print("<", mapname, " ", cvar_string("fraglimit"), ">\n"); }"#;
    let folder = small_mod(QuakeWorld, source)?;
    folder.add("standard.cfg", "gamedir \"second\"\rsv_gamedir qw\r")?;
    folder.add("../second/rules.cfg", "fraglimit 17")?;
    folder.add("../second/maps/onlyhere.bsp", fs::read(folder.path("maps/room.bsp"))?)?;
    let (server, mut client) = play(&folder, Runner::Module, "")?;
    give_impulse_until(&server, &mut client, "<onlyhere 17>")?;
    assert_has!(server.log()?, "execing rules.cfg");
    assert_quiet(&server)
}

fn give_impulse_until(server: &Mvdsv, client: &mut Client, text: &str) -> Result<()> {
    client.input.impulse = 1;
    let seen = eventually(text, || {
        let _ = client.frame();
        Ok(server.log()?.find(text))
    });
    seen.map(drop).with_context(|| server.log().unwrap_or_default())
}

/// As Clan Arena does when its last player leaves.
fn a_mod_resets_itself_with_the_owners_config() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    folder.add("../ktx/shared.cfg", "timelimit 15\nsv_demoDir recordings\n")?;
    let (server, _client) = play(&folder, Runner::Module, "exec ../ktx/shared.cfg")?;
    let config = "exec ../ktx/shared.cfg\nsv_progtype 0\nlogplayers\nexec absent.cfg\nmap other";
    folder.add("server.cfg", config)?;
    folder.add("reset.dat", addon_that_does(&typing("timelimit 1\nexec server.cfg\n"))?)?;
    server.console("mod addon load reset.dat")?;
    let info = eventually("the other map", || {
        Ok(Some(server.status()?.info).filter(|info| info["map"] == "other"))
    })?;
    assert_eq!([&info["timelimit"], &info["*progs"]], ["15", "so"]);
    assert_quiet(&server)
}

fn unknown_commands_reach_the_mod_and_then_the_engine() -> Result<()> {
    let source = r#"
        void on_impulse(float number) { localcmd("greet Ann\nsv_aim 1\n"); }
        void monster_army() {}
        float ConsoleCmd() {
            if (argv(1) == "greet") print("<hello ", argv(2), ">\n");
            return argv(1) == "greet";
        }"#;
    let folder = small_mod(QuakeWorld, source)?;
    let (server, mut client) = play(&folder, Runner::Module, "")?;
    give_impulse_until(&server, &mut client, "Unknown command \"sv_aim\"")?;
    assert_has!(server.log()?, "<hello Ann>");
    assert_quiet(&server)
}

fn commands_typed_as_a_map_ends_are_not_lost() -> Result<()> {
    let source = r#"
        var void() next;
        void on_change() { localcmd("localinfo saved ", self.netname, "\nset kept 3\nwait\ninc kept\necho at_", "last\n"); next(); }
        void init() { next = hookfunction("SetChangeParms", on_change); }"#;
    let folder = deathmatch(QuakeWorld)?;
    folder.add("saver.dat", addon(source)?)?;
    let (server, _client) = play(&folder, Runner::Module, "set addon0 saver.dat")?;
    server.change_map("other")?;
    assert_has!(server.console("localinfo saved")?, "tester");
    server.wait_for("at_last")?;
    assert_eq!(cvar(&server, "kept")?, "4");
    Ok(())
}

fn floods_and_loops_end_nothing() -> Result<()> {
    let statements = r#"
        for (float i = 0; i <= 400; i++) localcmd("serverinfo count ", ftos(i), "\n");
        for (float j = 0; j <= 400; j++) cvar_set("pm_airstep", ftos(j & 1));
        for (float k = 0; k <= 400; k++) cvar_set("sv_safestrafe", ftos(k))"#;
    let folder = deathmatch(QuakeWorld)?;
    let server = after(&folder, "", statements)?;
    assert_eq!(server.status()?.info["count"], "400");
    assert_eq!(cvar(&server, "sv_safestrafe")?, "400");
    folder.add("loop.dat", addon_that_does(&typing("alias again again\nagain\n"))?)?;
    server.console("mod addon load loop.dat")?;
    server.wait_for("an alias or exec calls itself")?;
    server.status().map(drop)
}
