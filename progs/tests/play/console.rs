//! What any addon's bot does with the commands that are stuffed into its console.

use multiprogs_sim::{Channel, Happening};

use crate::stage::{MODS, Match, Stage, hall};

/// An addon with one bot. It stuffs the pieces a frame apart, and reports what the mod is told.
const PUPPETEER: &str = r#"
#include "multiprogs.qh"
string pieces[] = {PIECES};
float sent;
entity bot;
var void() old_frame, old_think;
void frame_hook() {
    old_frame();
    if (time > 1.2 && !bot) bot = spawnclient("Puppet");
    else if (bot && sent < pieces.length) stuffcmd(bot, pieces[sent++]);
}
void think_hook() {
    if (self.impulse) print("impulse ", ftos(self.impulse), "\n");
    self.impulse = 0;
    old_think();
}
void info_hook(string key, string old, string new) { print(key, "=", new, "\n"); }
float command_hook(string name, string rest) { print("command ", name, " ", rest, "\n"); return FALSE; }
void init() {
    old_frame = hookfunction("StartFrame", frame_hook);
    old_think = hookfunction("PlayerPreThink", think_hook);
    hookfunction("UserInfo_Changed", info_hook);
    hookfunction("GE_ClientCommand", command_hook);
}"#;

fn stuff(main: &str, pieces: &[&str]) -> Match {
    let pieces: Vec<_> = pieces.iter().map(|piece| format!("{piece:?}")).collect();
    let source = PUPPETEER.replace("PIECES", &pieces.join(","));
    let mut game = Stage::new(main).map(&hall()).probe(&source).start();
    game.play(1.5);
    game
}

#[track_caller]
fn check(pieces: &[&str], expected: &[&str]) {
    for main in MODS {
        let mut lines = stuff(main, pieces).lines();
        lines.retain(|line| {
            line.contains('=') || ["impulse ", "command "].iter().any(|it| line.starts_with(it))
        });
        lines.retain(|line| !pieces.concat().lines().any(|typed| typed == line));
        assert_eq!(lines, expected, "{main}");
    }
}

#[test]
fn user_info_changes_whether_it_comes_in_pieces_or_joined() {
    check(&["color ", "4", " 15", "\n"], &["topcolor=4", "bottomcolor=13"]);
    check(&["COLOR 3;team \"a;b\"\r\n"], &["topcolor=3", "bottomcolor=3", "team=a;b"]);
    check(&["setinfo k v;setinfo k v;cmd setinfo k \"\";setinfo *VIP 1\n"], &["k=v", "k="]);
    check(&["skin never_finished"], &[]);
}

#[test]
fn the_name_and_the_netquake_team_follow() {
    let game = stuff(MODS[0], &["name \"New Name\"; color 2 11\n"]);
    assert_eq!((game.names(), game.field(1, "team")), (vec!["New Name".to_owned()], 12.0));
}

#[test]
fn aliases_nest_and_the_mod_sees_each_impulse_around_a_wait() {
    let aliases = "alias pre \"impulse 91;wait\"\nalias Go \"pre;impulse 20;wait;cmd vote dm4\"\n";
    check(&[aliases, "bf;go;unalias go;go\n"], &["impulse 91", "impulse 20", "command vote dm4"]);
}

#[test]
fn an_alias_that_calls_itself_is_cut_short() {
    check(&["alias again \"again;again\";again\n", "team on\n"], &["team=on"]);
}

#[test]
fn a_bot_talks_and_leaves_when_told_to() {
    let game = stuff(MODS[1], &["say \"so long\";disconnect;say \"still here\"\n"]);
    let said = |words: &str| {
        game.count(|it| *it == Happening::Line(Channel::Broadcast, words.as_bytes().to_vec()))
    };
    assert_eq!((said("Puppet: so long"), said("Puppet: still here")), (1, 0));
    assert_eq!(game.players(), []);
}
