//! What mvdsv would die of, done by an addon in a match that must go on.

use anyhow::{Context, Result};
use multiprogs_dat::Family::QuakeWorld;
use multiprogs_harness::quakeworld::Event;
use multiprogs_harness::{Runner, Test, tests};

use crate::assert_has;
use crate::support::*;

pub const TESTS: &[Test] = tests![
    a_fatal_value_switches_its_addon_off,
    what_the_engine_has_no_room_for_takes_another_way,
    a_full_list_is_a_fault_of_the_addon_that_fills_it,
    the_mods_own_bad_value_is_mended_and_reported,
    what_an_addon_leaves_unsent_does_not_end_the_mod,
    a_client_stops_being_a_trigger_when_antilag_starts,
];

/// Statements, and the error that they must bring.
const FAULTS: &[(&str, &str)] = &[
    ("e.movetype = MOVETYPE_WALK", ".movetype 3"),
    ("e.movetype = 99", ".movetype 99"),
    (
        "e.solid = SOLID_BSP; setorigin(e, '0 0 9'); traceline('0 0 0', '0 0 99', 0, player)",
        "SOLID_BSP",
    ),
    ("e.solid = SOLID_BSP; e.movetype = MOVETYPE_PUSH; e.modelindex = 9999", "SOLID_BSP"),
    ("player.weaponmodel = \"progs/none.mdl\"", "progs/none.mdl"),
    ("union { entity e; int i; } u; u.i = 1 << 30; player.dmg_inflictor = u.e", ".dmg_inflictor"),
    ("setmodel(e, \"progs/none.mdl\")", "not precached"),
    ("setmodel(e, \"*2\")", "the map has no such model"),
    ("e.model = \"progs/none.mdl\"; makestatic(e)", "not precached"),
    ("precache_sound(strcat(\"late\", \".wav\"))", "only while a map loads"),
    ("sound(e, 16, \"misc/r_tele1.wav\", 1, 1)", "channel"),
    ("WriteByte(MSG_INIT, 1)", "MSG_INIT"),
    ("while (TRUE) WriteByte(MSG_MULTICAST, 1)", "fit in a packet"),
    ("WriteByte(MSG_ALL, 31); while (TRUE) WriteByte(MSG_ALL, 65)", "fit in a packet"),
    ("WriteByte(MSG_ALL, SVC_TEMPENTITY); e.think()", "null function"),
    ("multicast('0 0 0', 9)", "multicast range"),
    ("while (TRUE) e.frame++", "runaway loop"),
    (
        "e.solid = SOLID_TRIGGER; e.touch = touch_again; setorigin(e, '0 0 150');
         self = spawn(); self.solid = SOLID_BBOX; self.flags = FL_FLY; self.origin = e.origin;
         walkmove(0, 0)",
        "stack overflow",
    ),
    ("while (TRUE) spawn()", "of the server's 512 entities"),
];

fn a_fatal_value_switches_its_addon_off() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let (server, mut client) = play(&folder, Runner::Module, "set multiprogs_budget 1000000")?;
    for (number, (statements, error)) in FAULTS.iter().enumerate() {
        let name = format!("bad{number}.dat");
        folder.add(&name, addon_that_does(statements)?)?;
        server.console(&format!("mod addon load {name}"))?;
        let report = format!("error: {name}: switched off: ");
        let log = server.wait_for(&report).context(*statements)?;
        assert_has!(log.split_once(&report).map_or("", |(_, rest)| rest), error);
        client.play(3).context(*statements)?;
        server.console(&format!("mod addon unload {name}"))?;
    }
    Ok(())
}

/// Statements that work, although the same traps would end the engine.
const HARMLESS: &[&str] = &[
    "string s = \"x\"; while (strlen(s) < 2000) s = strcat(s, s); centerprint(player, s)",
    "for (float i = 0; i < 60; i++) stuffcmd(player, \"echo long\"); stuffcmd(player, \"\\n\")",
    "for (float i = 0; i < 2000; i++) WriteByte(MSG_ALL, 1)",
    "for (float i = 0; i <= 500; i++) cvar_set(\"hostname\", ftos(i))",
    "msg_entity = nextent(player); WriteByte(MSG_ONE, 1); centerprint(msg_entity, \"nobody\")",
    "e.solid = SOLID_BBOX; setorigin(e, '0 0 9'); e.solid = SOLID_TRIGGER; traceline('0 0 1', '0 0 99', 0, player)",
    "e.movetype = MOVETYPE_WALK; traceline('0 0 1', '0 0 99', 0, player); e.movetype = MOVETYPE_NONE",
    "while ((e = spawnclient())) for (float i = 0; i < 40; i++) forceinfokey(e, \"team\", ftos(i))",
];

fn what_the_engine_has_no_room_for_takes_another_way() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let (server, mut client) = play(&folder, Runner::Module, "")?;
    for (number, statements) in HARMLESS.iter().enumerate() {
        folder.add(&format!("odd{number}.dat"), addon_that_does(statements)?)?;
        server.console(&format!("mod addon load odd{number}.dat"))?;
        let acted =
            client.until(statements, |view| view.printed().matches("acted").count() > number);
        acted.with_context(|| server.log().unwrap_or_default())?;
    }
    client.until("the bot's team", |view| {
        view.scores[1].info.get("team").is_some_and(|team| team == "39")
    })?;
    assert!(client.view.events.contains(&Event::Command("echo long".repeat(60) + "\n")));
    assert_eq!(server.status()?.info["hostname"], "500");
    assert_quiet(&server)
}

fn a_full_list_is_a_fault_of_the_addon_that_fills_it() -> Result<()> {
    let fillers = [
        ("precache_model(ftos(i))", "model list is full"),
        ("precache_sound(ftos(i))", "sound list is full"),
        ("ambientsound('0 0 0', \"beep.wav\", 1, 1)", "no more room for ambient sounds"),
    ];
    for (statement, error) in fillers {
        let folder = small_mod(QuakeWorld, "void on_impulse(float number) {}")?;
        let source = format!("void monster_army() {{ for (float i = 0; TRUE; i++) {statement}; }}");
        folder.add("filler.dat", addon(&source)?)?;
        let (server, _client) = play(&folder, Runner::Module, "set addon0 filler.dat")?;
        assert_has!(server.log()?, error);
    }
    Ok(())
}

fn the_mods_own_bad_value_is_mended_and_reported() -> Result<()> {
    let source = "void on_impulse(float number) { spawn().movetype = 12; newmis = self; }";
    let folder = small_mod(QuakeWorld, source)?;
    let (server, mut client) = play(&folder, Runner::Module, "")?;
    give_impulse(&mut client, 1)?;
    give_impulse(&mut client, 2)?;
    let log = server.log()?;
    for error in ["has .movetype 12", "error: qwprogs.dat: newmis"] {
        assert_eq!(log.matches(error).count(), 1, "{log}");
    }
    Ok(())
}

fn what_an_addon_leaves_unsent_does_not_end_the_mod() -> Result<()> {
    let folder = small_mod(QuakeWorld, include_str!("qc/quakeworld.qc"))?;
    let litter = "for (float i = 0; i < 1299; i++) WriteByte(MSG_MULTICAST, 1)";
    folder.add("litter.dat", addon_that_does(litter)?)?;
    let (server, mut client) = play(&folder, Runner::Module, "set addon0 litter.dat")?;
    client.until_told("acted")?;
    give_impulse(&mut client, 1)?;
    assert!(client.view.events.iter().any(|event| matches!(event, Event::TempEntity { .. })));
    assert_has!(server.log()?, "waited too long for multicast");
    Ok(())
}

fn a_client_stops_being_a_trigger_when_antilag_starts() -> Result<()> {
    let source = "void on_impulse(float number) { if (number == 1) self.solid = SOLID_TRIGGER; }";
    let folder = small_mod(QuakeWorld, source)?;
    let (server, mut client) = play(&folder, Runner::Module, "")?;
    give_impulse(&mut client, 1)?;
    assert_quiet(&server)?;
    server.console("sv_antilag 2")?;
    give_impulse(&mut client, 2)?;
    assert_has!(server.log()?, "which sv_antilag forbids a client");
    Ok(())
}
