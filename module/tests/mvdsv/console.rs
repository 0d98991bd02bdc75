//! What QuakeC can and cannot do through mvdsv's console and cvars.

use std::fs;

use anyhow::{Context, Result};
use multiprogs_dat::Family::QuakeWorld;
use multiprogs_harness::{GameFolder, Mvdsv, Runner, Test, eventually, tests};

use crate::assert_has;
use crate::support::*;

pub const TESTS: &[Test] = tests![
    no_command_reaches_outside_the_game,
    passwords_and_paths_are_the_owners,
    the_commands_of_real_mods_work,
    cvars_and_aliases_reach_the_next_map,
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
    folder.add("inner.cfg", "rm . kept\n")?;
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
        "script x\nls .\nchmod 0 kept\nlogfile\ngamedir id1\nsave x",
    ];
    let pieces = r#"localcmd("r"); localcmd("m . kept\n");"#;
    let server = after(&folder, "", &format!("{pieces}{}", typing(&attempts.join("\n"))))?;
    let log = server.log()?;
    for command in ["rm", "if", "script", "ls", "chmod", "logfile", "gamedir", "save"] {
        assert_has!(log, format!("warning: QuakeC may not give the command {command} unless"));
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
            cvar_set("early", "a b");
            localcmd("alias recall echo recalled\n");
            changelevel("other");
            cvar_set("late", "2");
        }
        void monster_army() {
            print("<", cvar_string("early"), "|", cvar_string("late"), ">\n");
            if (mapname == "other") localcmd("recall");
        }"#;
    let folder = small_mod(QuakeWorld, source)?;
    let (server, mut client) = play(&folder, Runner::Module, "")?;
    client.input.impulse = 1;
    eventually("the alias", || {
        let _ = client.frame();
        Ok(server.log()?.find("recalled"))
    })?;
    assert_has!(server.log()?, "<a b|2>");
    Ok(())
}

fn floods_and_loops_end_nothing() -> Result<()> {
    let statements = r#"
        for (float i = 0; i <= 400; i++) localcmd("serverinfo count ", ftos(i), "\n");
        for (float j = 0; j <= 400; j++) cvar_set("pm_airstep", ftos(j & 1))"#;
    let folder = deathmatch(QuakeWorld)?;
    let server = after(&folder, "", statements)?;
    assert_eq!(server.status()?.info["count"], "400");
    folder.add("loop.dat", addon_that_does(&typing("alias again again\nagain\n"))?)?;
    server.console("mod addon load loop.dat")?;
    server.wait_for("an alias or exec calls itself")?;
    server.status().map(drop)
}
