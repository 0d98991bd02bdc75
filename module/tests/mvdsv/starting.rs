//! Which progs runs, and how a server that cannot start says so.

use anyhow::Result;
use multiprogs_dat::Family::{NetQuake, QuakeWorld};
use multiprogs_harness::{GameFolder, Runner, Test, tests};

use crate::assert_has;
use crate::support::*;

pub const TESTS: &[Test] = tests![
    the_main_progs_is_chosen_as_mvdsv_does_or_by_cvar,
    a_game_folders_own_progs_beats_the_one_in_qw,
    what_cannot_start_is_named,
    each_map_says_what_runs,
    no_setting_ends_a_running_server,
    a_fault_in_the_mod_ends_the_server_with_its_stack,
    quitting_is_clean,
];

fn both_games() -> Result<GameFolder> {
    let folder = deathmatch(QuakeWorld)?;
    folder.add("progs.dat", bundled("progs.dat")?)?;
    Ok(folder)
}

fn main_progs(folder: &GameFolder, config: &str) -> Result<String> {
    folder.serve(Runner::Module, "room", config)?.rcon("mod addon list")
}

fn the_main_progs_is_chosen_as_mvdsv_does_or_by_cvar() -> Result<()> {
    assert_has!(main_progs(&both_games()?, "")?, "0 qwprogs.dat");
    assert_has!(main_progs(&both_games()?, "set multiprogs_main progs.dat")?, "0 progs.dat");
    assert_has!(main_progs(&deathmatch(NetQuake)?, "")?, "0 progs.dat");
    Ok(())
}

fn a_game_folders_own_progs_beats_the_one_in_qw() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    folder.add("../classic/PROGS.DAT", bundled("progs.dat")?)?;
    assert_has!(main_progs(&folder, "gamedir classic")?, "0 progs.dat");
    // This changes only what clients are told.
    assert_has!(main_progs(&folder, "gamedir classic\nsv_gamedir qw")?, "0 progs.dat");
    folder.add("../classic/qwprogs.so", std::fs::read(folder.path("qwprogs.so"))?)?;
    assert_has!(main_progs(&folder, "gamedir classic\nsv_gamedir qw")?, "0 progs.dat");
    Ok(())
}

fn last_words(folder: &GameFolder, config: &str) -> Result<String> {
    let server = folder.launch(Runner::Module, "room", config)?;
    assert_eq!(server.wait_for_exit()?.code(), Some(1));
    server.log()
}

fn what_cannot_start_is_named() -> Result<()> {
    let folder = folder_with_maps()?;
    assert_has!(last_words(&folder, "")?, "no qwprogs.dat or progs.dat");
    folder.add("qwprogs.dat", &bundled("qwprogs.dat")?[..1000])?;
    assert_has!(last_words(&folder, "")?, "error: qwprogs.dat: ");
    assert_has!(last_words(&folder, "set multiprogs_main gone.dat")?, "error: gone.dat: ");
    // mvdsv would have run this folder's own mod, had it not found the module in `qw`.
    folder.add("../ktx/qwprogs.qvm", "compiled from C")?;
    assert_has!(last_words(&folder, "gamedir ktx")?, "qwprogs.qvm: the mod is native code");
    Ok(())
}

fn each_map_says_what_runs() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let server = folder.serve(Runner::Module, "room", "set addon0 ./BOTS.dat\ndeveloper 1")?;
    assert_has!(server.rcon("mod addon unload bots")?, "unloaded");
    server.change_map("other")?;
    let start = format!("multiprogs {} runs qwprogs.dat", env!("CARGO_PKG_VERSION"));
    assert_has!(server.log()?, format!("{start}, ./BOTS.dat\n"));
    assert_has!(server.log()?, format!("{start}\n"));
    assert!(!server.log()?.contains("addon1") && !server.log()?.contains("OpenFile"));
    server.console("sv_progtype 0")?;
    server.change_map("room")?;
    assert_has!(server.log()?, "the next map runs without multiprogs");
    Ok(())
}

fn no_setting_ends_a_running_server() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let numbers = "set multiprogs_budget 1e9\nset multiprogs_headroom 512.0";
    let server = folder.serve(Runner::Module, "room", numbers)?;
    assert_quiet(&server)?;
    for (cvar, value, warning) in [
        ("engine", "quick", "multiprogs_engine is \"quick\", not one of"),
        ("budget", "0", "multiprogs_budget is \"0\", not a whole number"),
        ("budget", "lots", "multiprogs_budget is \"lots\""),
        ("globals", "10", "multiprogs_globals is \"10\""),
        ("headroom", "1e9", "multiprogs_headroom is \"1e9\""),
        ("main", "gone.dat", "warning: gone.dat: "),
    ] {
        server.console(&format!("set multiprogs_{cvar} {value}"))?;
        server.change_map("other")?;
        assert_has!(server.log()?, warning);
    }
    server.console("set multiprogs_globals 268435456\nset multiprogs_headroom 8192")?;
    server.console("set multiprogs_main qwprogs.dat\nset multiprogs_budget 1e6")?;
    server.change_map("room")?;
    assert_has!(server.rcon("mod addon list")?, "0 qwprogs.dat");
    Ok(())
}

/// The fault arises in a call that the engine makes from inside `walkmove`.
fn a_fault_in_the_mod_ends_the_server_with_its_stack() -> Result<()> {
    let source = r#"
        void on_impulse(float number) {}
        void trip() { error("100%s%n sure"); }
        void step() { self.flags = FL_FLY; walkmove(0, 1); }
        void monster_army() {
            entity wire = spawn_thing(self.origin);
            wire.solid = SOLID_TRIGGER;
            wire.touch = trip;
            setsize(wire, VEC_HULL_MIN, VEC_HULL_MAX);
            self.solid = SOLID_BBOX;
            step();
        }"#;
    let log = last_words(&small_mod(QuakeWorld, source)?, "deathmatch 0")?;
    for line in ["Program error: 100%s%n sure", "in trip (qwprogs.dat", "in step (qwprogs.dat"] {
        assert_has!(log, line);
    }
    Ok(())
}

fn quitting_is_clean() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let server = folder.serve(Runner::Module, "room", "set addon0 bots.dat\nset bots 2")?;
    wait_for_players(&server, 2)?;
    server.type_line("quit")?;
    assert!(server.wait_for_exit()?.success());
    assert_quiet(&server)
}
