//! Managing addons in a match, at the console and over rcon.

use anyhow::Result;
use multiprogs_dat::Family::{self, NetQuake, QuakeWorld};
use multiprogs_harness::quakeworld::View;
use multiprogs_harness::{Runner, Test, eventually, tests};

use crate::assert_has;
use crate::support::*;

pub const TESTS: &[Test] = tests![
    bots_load_and_unload_in_a_quakeworld_match,
    bots_load_and_unload_in_a_netquake_match,
    the_list_carries_over_a_map_change_in_the_same_frame,
    an_addon_with_a_new_model_waits_for_the_next_map,
    a_reload_takes_the_new_file_and_a_bad_one_changes_nothing,
    fteadd_is_loaded_if_it_exists,
    a_new_cvar_works_at_once_and_reaches_the_console,
    memory_stays_flat_over_map_changes,
    the_jit_leaves_nothing_behind_a_map,
];

fn bots_load_and_unload(family: Family) -> Result<()> {
    let folder = deathmatch(family)?;
    let (server, mut client) = play(&folder, Runner::Module, "set bots 3")?;
    assert_eq!(server.rcon("mod addon load bots.dat")?, "bots.dat loaded\n");
    let named =
        |view: &View| view.scores.iter().filter(|score| score.info.contains_key("name")).count();
    client.until("three bots", |view| named(view) == 4)?;
    assert_has!(server.rcon("mod hooks")?, "(bots.dat) -> StartFrame");
    assert_has!(server.rcon("mod edict 1")?, "tester");
    assert_has!(server.console("mod addon list")?, "1 bots.dat");
    assert_has!(server.console("mod addon unload bots.dat")?, "bots.dat unloaded");
    client.until("the bots to leave", |view| named(view) == 1)?;
    assert_has!(server.rcon("mod nonsense")?, "usage: mod addon");
    assert_has!(server.rcon("developer")?, "\"0\"");
    let log = server.log()?;
    assert!(!log.contains("error: ") && !log.contains("bot changed name"), "{log}");
    Ok(())
}

fn bots_load_and_unload_in_a_quakeworld_match() -> Result<()> {
    bots_load_and_unload(QuakeWorld)
}

fn bots_load_and_unload_in_a_netquake_match() -> Result<()> {
    bots_load_and_unload(NetQuake)
}

fn the_list_carries_over_a_map_change_in_the_same_frame() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    folder.add("old.dat", addon("void init() {}")?)?.add("new.dat", addon("void init() {}")?)?;
    let server = folder.serve(Runner::Module, "room", "set addon0 old.dat\nset addon1 bots.dat")?;
    server.console("mod addon unload old.dat\nmod addon load new.dat\nmap other")?;
    server.change_map("room")?;
    assert_eq!(
        server.rcon("mod addon list")?,
        " 0 qwprogs.dat (the mod)\n 1 bots.dat\n 2 new.dat\n"
    );
    Ok(())
}

fn an_addon_with_a_new_model_waits_for_the_next_map() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let source = r#"void initents() { setmodel(spawn(), precache_model("progs/hat.mdl")); }"#;
    folder.add("hat.dat", addon(source)?)?;
    let (server, mut client) = play(&folder, Runner::Module, "")?;
    assert_has!(server.rcon("mod addon load hat.dat")?, "waits for the next map: progs/hat.mdl");
    server.change_map("other")?;
    client.until("the model", |view| view.models.iter().any(|name| name == "progs/hat.mdl"))?;
    assert_quiet(&server)
}

fn a_reload_takes_the_new_file_and_a_bad_one_changes_nothing() -> Result<()> {
    let counter = |word| {
        addon(&format!(r#"float count; void init() {{ print("{word} ", ftos(++count), "\n"); }}"#))
    };
    let folder = deathmatch(QuakeWorld)?;
    let server = folder.add("count.dat", counter("old")?)?.serve(Runner::Module, "room", "")?;
    assert_has!(server.rcon("mod addon load count.dat")?, "old 1");
    folder.add("count.dat", "not a progs")?;
    assert_has!(server.rcon("mod addon reload count.dat")?, "nothing has changed");
    folder.add("count.dat", counter("new")?)?;
    assert_has!(server.rcon("mod addon reload count.dat")?, "new 2");
    // This one was not there when the map started.
    folder.add("late.dat", counter("late")?)?;
    assert_has!(server.rcon("mod addon load late.dat")?, "late 1");
    assert_has!(server.rcon("mod addon load ../qw/late.dat")?, "outside the game folder");
    Ok(())
}

fn fteadd_is_loaded_if_it_exists() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    folder.add("fteadd.dat", addon(r#"void initents() { print("on ", mapname, "\n"); }"#)?)?;
    assert_has!(folder.serve(Runner::Module, "room", "")?.log()?, "on room");
    Ok(())
}

fn a_new_cvar_works_at_once_and_reaches_the_console() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let source = r#"
        void init() {
            registercvar("colour", "red; quit");
            registercvar("fraglimit", "7");
            print(cvar_string("colour"), " ", ftos(cvar("fraglimit")), "\n");
        }"#;
    let server = folder.add("paint.dat", addon(source)?)?.serve(Runner::Module, "room", "")?;
    assert_has!(server.rcon("mod addon load paint.dat")?, "red; quit 0");
    eventually("the cvar", || Ok(server.rcon("colour")?.find("\"red; quit\""))).map(drop)
}

fn memory_stays_flat_over_map_changes() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let server = folder.serve(Runner::Module, "room", "set addon0 bots.dat\nset bots 2")?;
    let after_changes = |count| {
        (0..count).try_for_each(|_| server.change_map("room"))?;
        wait_for_players(&server, 2)?;
        server.resident_memory()
    };
    let (early, late) = (after_changes(0)?, after_changes(rounds(20))?);
    println!("resident memory went from {early} to {late} KiB");
    assert!(late < early + 2048);
    Ok(())
}

fn the_jit_leaves_nothing_behind_a_map() -> Result<()> {
    let source = r#"
        float sum(float turns) { float s = 0; while (turns--) s = (s + turns) & 1023; return s; }
        void work() { print("sum ", ftos(sum(100000)), "\n"); self.nextthink = time + 0.01; }
        void on_impulse(float number) {}
        void monster_army() { if (mapname == "room") { self.think = work; self.nextthink = 2; } }"#;
    let folder = small_mod(QuakeWorld, source)?;
    let server = folder.serve(Runner::Module, "other", "")?;
    let play = |map, engine| {
        server.rcon(&format!("set multiprogs_engine {engine}"))?;
        server.change_map(map)
    };
    play("other", "fast")?;
    let at_rest = server.threads_and_code()?;
    for _ in 0..3 {
        play("room", "jit")?;
        eventually("a sum", || Ok(server.console("")?.find("sum ")))?;
        let (threads, mappings) = server.threads_and_code()?;
        assert_eq!((threads, mappings > at_rest.1), (at_rest.0, cfg!(target_arch = "x86_64")));
        play("other", "fast")?;
        assert_eq!(server.threads_and_code()?, at_rest);
    }
    let log = server.log()?;
    assert_eq!(log.matches("sum ").count(), log.matches("sum 688\n").count(), "{log}");
    Ok(())
}
