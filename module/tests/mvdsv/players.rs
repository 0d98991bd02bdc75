//! The owner's commands for players, and the fields that players keep.

use anyhow::Result;
use multiprogs_dat::Family::QuakeWorld;
use multiprogs_harness::quakeworld::Client;
use multiprogs_harness::{Runner, Test, tests};

use crate::assert_has;
use crate::support::*;

pub const TESTS: &[Test] =
    tests![the_owner_places_a_player, kept_fields_stay_with_a_player_and_not_with_its_slot];

fn the_owner_places_a_player() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let (server, mut client) = play(&folder, Runner::Module, "")?;
    server.rcon("mod place tester 64 -32 25")?;
    client.play(10)?;
    assert_has!(server.rcon("mod field tester origin")?, "tester.origin = '64 -32 2");
    assert_quiet(&server)?;
    server.console("mod place tester 64 -32 0")?;
    server.wait_for("tester would be in a wall or the floor")?;

    // The engine trusts these, so they are mended as they are after QuakeC.
    for field in ["solid 4", "movetype 99", "modelindex 99999"] {
        server.rcon(&format!("mod field tester {field}"))?;
        client.play(3)?;
    }
    wait_for_players(&server, 1)
}

fn kept_fields_stay_with_a_player_and_not_with_its_slot() -> Result<()> {
    let source = r#".float coins; .string title;
        var void() mod_enter;
        void enter() {
            mod_enter();
            sprint(self, sprintf("%s has %g [%s]\n", mapname, self.coins, self.title));
            self.coins += 0.25;
            self.title = "\"Sir\"; $x";
        }
        void init() {
            keepfield("coins"); keepfield("title");
            mod_enter = hookfunction("PutClientInServer", enter);
        }"#;
    let folder = deathmatch(QuakeWorld)?;
    folder.add("keeper.dat", addon(source)?)?;
    let (server, mut client) = play(&folder, Runner::Module, "set addon0 keeper.dat")?;
    server.change_map("other")?;
    client.until_told("other has 0.25 [\"Sir\"; $x]")?;
    server.change_map("room")?;
    client.until_told("room has 0.5 [")?;

    // Leaving between two maps runs no QuakeC.
    server.change_map("other")?;
    client.command("drop");
    client.frame().ok();
    wait_for_players(&server, 0)?;
    Client::join(server.port, "tester")?.until_told("other has 0 []")?;
    assert_quiet(&server)
}
