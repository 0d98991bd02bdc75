//! Scripted clients, and every byte that they are sent.

use anyhow::Result;
use multiprogs_harness::quakeworld::{Client, EntityState, View};
use multiprogs_harness::{Mvdsv, Room};

use super::{answers, compare, expect, folder};
use crate::support::give_impulse;

const PROBE: &str = include_str!("clients.qc");
/// The usual way to look at commands and hand them back, which the interpreter never calls.
const PARSER: &str = "void(entity client, string line) clientcommand = #440;
    void SV_ParseClientCommand(string line) { clientcommand(self, line); }";
const CONFIG: &str = "pausable 1\nsv_spectalk 0\nfloodprot 9 1000 1000\nsv_kickuserinfospamcount 0\n\
    vip_addip 127.0.0.1 3\nmaxspectators 4";

/// What every frame holds, and what depends on the clock: pings, times and packet loss.
const ROUTINE: [u8; 7] = [1, 36, 37, 42, 43, 47, 53];
const TIME_STATISTIC: [u8; 2] = [38, 17];
/// Sounds and temporary entities, which can overtake the reliable messages.
const UNRELIABLE: [u8; 2] = [6, 23];

pub fn messages_arrive_alike() -> Result<()> {
    let lines = play(PROBE, |server| {
        // This bit asks for the list of carried weapons.
        let mut client = Client::connect(server.port, "\\name\\ann\\*z_ext\\128")?;
        client.see_through();
        client.enter()?;
        let log = server.log()?;
        let has_alpha = !log.contains("MVDSV 0.") && !log.contains("MVDSV 1.0");
        let is_glass = |it: &EntityState| (it.alpha, it.colormod) == (101, [16, 64, 128]);
        assert_eq!(client.view.baselines.values().any(is_glass), has_alpha);
        [1, 2, 3, 4, 9].into_iter().try_for_each(|part| give_impulse(&mut client, part))?;
        Ok(received(&client))
    })?;
    expect(&lines, &["//vwep vwplayer - w_shot w_shot - w_rock", "The end", "\\x17\\x02\\t"])
}

pub fn commands_and_chat_act_alike() -> Result<()> {
    let without_first = PROBE.replace("float GE_ClientCommand", "float unused");
    [PROBE.to_owned(), without_first, format!("{PROBE}{PARSER}")].iter().try_for_each(|probe| {
        let lines = play(probe, commands_and_chat)?;
        expect(&lines, &["ClientKill", "FloodProt", "can\\'t talk", "GE_PausedTic", "already dead"])
    })
}

fn commands_and_chat(server: &Mvdsv) -> Result<Vec<String>> {
    let mut ann = Client::join(server.port, "ann")?;
    let mut eye = Client::join_with(server.port, "\\name\\eye\\spectator\\1")?;
    let commands = "wave|wave  one \"two\" |unknown|kill|kill taken|pause|pause taken|say hello|\
        say \"in quotes\"|say \"\"|say_team secret|say taken|setinfo skin a|setinfo skin \"\"";
    send(&mut ann, commands)?;
    send(&mut eye, "say unheard|pause|kill|wave")?;
    server.console("pausable 0")?;
    give_impulse(&mut ann, 7)?;
    send(&mut ann, "kill|pause")?;
    send(&mut eye, &["say flood"; 12].join("|"))?;
    server.console("pausable 1\nmute 1 10")?;
    send(&mut ann, "say muted")?;
    give_impulse(&mut ann, 8)?;
    send(&mut ann, "pause")?;
    server.wait_for("@GE_PausedTic")?;
    eye.play(3)?;
    let lines = [received(&ann), received(&eye)].concat();
    leave(server, ann, "ann")?;
    server.wait_for("@GE_ShouldPause [0 ")?;
    Ok(lines)
}

pub fn clients_come_and_go_alike() -> Result<()> {
    let lines = play(PROBE, |server| {
        let mut ann = Client::join(server.port, "ann")?;
        let mut bob = Client::connect(server.port, "\\name\\bob\\netname\\own")?;
        give_impulse(&mut ann, 5)?;
        bob.command("wave early");
        bob.command("setinfo name robert");
        bob.until_told("@new [robert]")?;
        bob.enter()?;
        let mut eye = Client::join_with(server.port, "\\name\\eye\\spectator\\1")?;
        give_impulse(&mut eye, 5)?;
        give_impulse(&mut ann, 6)?;
        send(&mut ann, "setinfo name anna")?;
        give_impulse(&mut ann, 5)?;
        leave(server, bob, "robert")?;
        leave(server, eye, "eye")?;
        give_impulse(&mut ann, 5)?;
        let (before, map) = (received(&ann), ann.view.map_number);
        server.change_map("room")?;
        ann.until("the next map", |view| view.map_number != map && view.frames > 0)?;
        give_impulse(&mut ann, 5)?;
        Ok([before, received(&ann)].concat())
    })?;
    expect(
        &lines,
        &["name [bob]", "slot [assigned]", "first slot [anna]", "SetChangeParms", "2 3]"],
    )
}

/// Compares a probe's answers and the lines that a script gives.
fn play(probe: &str, script: impl Fn(&Mvdsv) -> Result<Vec<String>>) -> Result<Vec<String>> {
    let room = Room::new()
        .with("glass", &[("origin", "0 0 50"), ("alpha", "0.4"), ("colormod", "0.5 2 4")])
        .with("glass", &[("origin", "0 0 60"), ("alpha", "7"), ("colormod", "1 0 1")])
        .with("glass", &[("origin", "0 0 70"), ("alpha", "0.5"), ("frame", "2")]);
    let folder = folder(probe, &room)?;
    compare(|runner| {
        let server = folder.serve(runner, "room", CONFIG)?;
        let lines = script(&server)?;
        Ok([answers(&server)?, lines].concat())
    })
}

/// Gives commands that a `|` separates, and waits for what they cause.
fn send(client: &mut Client, commands: &str) -> Result<()> {
    commands.split('|').for_each(|command| client.command(command));
    let count = |view: &View| view.printed().matches("end_mark").count();
    let before = count(&client.view);
    client.command("end_mark");
    client.until("the commands to run", |view| count(view) > before)?;
    client.play(3)
}

fn leave(server: &Mvdsv, mut client: Client, name: &str) -> Result<()> {
    client.command("drop");
    // The server's answer ends the client.
    client.frame().ok();
    server.wait_for(&format!("{name} removed")).map(drop)
}

/// The reliable messages in their order, then the others in theirs, then the last frame.
fn received(client: &Client) -> Vec<String> {
    let mut messages: Vec<_> = client.view.messages.iter().collect();
    messages.retain(|it| !ROUTINE.contains(&it[0]) && !it.starts_with(&TIME_STATISTIC));
    // The server's info says who runs the mod.
    messages.retain(|it| !it[1..].starts_with(b"fullserverinfo"));
    messages.sort_by_key(|it| UNRELIABLE.contains(&it[0]));
    let lines = messages.iter().map(|message| match message.escape_ascii().to_string() {
        line if line.contains("more seconds") => line.replace(char::is_numeric, ""),
        line => line,
    });
    lines.chain([format!("{:?}", client.view.entities)]).collect()
}
