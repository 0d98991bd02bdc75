//! A QuakeWorld mod runs through the module as it does on mvdsv's own interpreter.

use anyhow::{Context, Result};
use multiprogs_dat::Family::QuakeWorld;
use multiprogs_harness::quakeworld::{Client, Event, Stat};
use multiprogs_harness::{Runner, Test, eventually, tests};

use crate::assert_has;
use crate::support::*;

pub const TESTS: &[Test] = tests![
    a_client_sees_the_same_level_as_on_the_interpreter,
    builtins_and_entry_points_act_as_on_the_interpreter,
    bots_score_and_come_back_after_map_changes,
    spectators_start_where_the_map_says,
    parms_carry_over_a_map_change,
    a_cvar_reads_as_it_was_last_set,
];

const SOURCE: &str = include_str!("qc/quakeworld.qc");

fn a_client_sees_the_same_level_as_on_the_interpreter() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let look = |runner| -> Result<_> {
        let (server, mut client) = play(&folder, runner, "")?;
        client.until("a weapon and the items", |view| {
            !view.weapon().is_empty() && view.entities.len() >= 4
        })?;
        assert_quiet(&server)?;
        let view = client.view;
        let seen = format!("{} {} {:?}", view.level_name, view.weapon(), view.visible_models());
        Ok((seen, view.models, view.sounds, view.statics, view.light_styles))
    };
    let through_module = look(Runner::Module)?;
    assert_eq!(through_module, look(Runner::Interpreter)?);
    assert_has!(through_module.0, "Test room progs/v_shot.mdl [\"*1\", \"progs/armor.mdl\"");
    Ok(())
}

fn builtins_and_entry_points_act_as_on_the_interpreter() -> Result<()> {
    let folder = small_mod(QuakeWorld, SOURCE)?;
    let transcript = |runner| -> Result<_> {
        let (_server, mut client) = play(&folder, runner, "pausable 1")?;
        client.view.events.clear();
        give_impulse(&mut client, 1)?;
        assert_eq!(client.view.visible_models(), ["*1", "progs/thing.mdl"]);
        give_impulse(&mut client, 2)?;
        assert_eq!(client.view.visible_models(), ["*1"]);
        assert_eq!(client.view.weapon(), "progs/thing.mdl");
        assert_eq!(client.view.light_styles[&5], "abc");
        for command in
            ["wave one two", "say_team \"hi all\"", "setinfo name renamed", "pause", "kill"]
        {
            client.command(command);
        }
        client.until_told("killed")?;
        let mut events: Vec<_> =
            client.view.events.iter().map(|event| format!("{event:?}")).collect();
        // Reliable and unreliable messages overtake each other.
        events.sort();
        Ok(events.join("\n"))
    };
    let through_module = transcript(Runner::Module)?;
    assert_eq!(through_module, transcript(Runner::Interpreter)?);
    for line in ["line *1", "moved 3", "waved at two", "said hi all1", "to renamed", "no pause 1"] {
        assert_has!(through_module, line);
    }
    Ok(())
}

fn bots_score_and_come_back_after_map_changes() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let server = folder.serve(Runner::Module, "room", "set addon0 bots.dat\nset bots 4")?;
    for map in ["other", "room", "other"] {
        wait_for_players(&server, 4)?;
        server.change_map(map)?;
        assert_eq!(server.status()?.info["map"], map);
    }
    wait_for_players(&server, 4)?;
    let scored = || Ok(server.status()?.players.into_iter().find(|player| player.frags > 0));
    eventually("a frag", scored).with_context(|| server.log().unwrap_or_default())?;
    assert_quiet(&server)
}

fn spectators_start_where_the_map_says() -> Result<()> {
    let folder = small_mod(QuakeWorld, SOURCE)?;
    let server = folder.serve(Runner::Module, "room", "")?;
    let mut client = Client::join_with(server.port, "\\name\\eye\\spectator\\1")?;
    client.until_told("watching")?;
    assert_eq!(client.view.me().origin, [0.0, 0.0, 25.0]);
    Ok(())
}

fn parms_carry_over_a_map_change() -> Result<()> {
    let folder = small_mod(QuakeWorld, SOURCE)?;
    let (server, mut client) = play(&folder, Runner::Module, "")?;
    client.until("the first parm", |view| view.stat(Stat::Shells) == 1)?;
    server.change_map("other")?;
    client.until("the second parm", |view| view.stat(Stat::Shells) == 2)?;
    assert_eq!(client.view.models[0], "maps/other.bsp");
    assert!(client.view.events.contains(&Event::NewMap));
    Ok(())
}

fn a_cvar_reads_as_it_was_last_set() -> Result<()> {
    let source = r#"
        void(float level, string text) bprint = #23;
        void show(string name) { bprint(PRINT_HIGH, strcat(ftos(cvar(name)), ";")); }
        void await_change() {
            self.nextthink = time + 0.05;
            if (cvar("sv_friction") == 7) bprint(PRINT_HIGH, "changed\n");
        }
        void around_a_set(string name) { show(name); cvar_set(name, "3"); show(name); }
        void on_impulse(float number) {
            around_a_set("sv_friction"); around_a_set("fraglimit"); around_a_set("brand_new");
            entity watcher = spawn();
            watcher.think = await_change; watcher.nextthink = time;
        }"#;
    let folder = small_mod(QuakeWorld, source)?;
    let (server, mut client) = play(&folder, Runner::Module, "")?;
    give_impulse(&mut client, 1)?;
    assert_has!(client.view.printed(), "4;3;0;3;0;0;");
    server.console("sv_friction 7")?;
    client.until_told("changed")
}
