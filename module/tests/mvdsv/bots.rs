//! Bots as the engine's clients.

use anyhow::Result;
use multiprogs_dat::Family::QuakeWorld;
use multiprogs_harness::quakeworld::View;
use multiprogs_harness::{Runner, Test, tests};

use crate::assert_has;
use crate::support::*;

pub const TESTS: &[Test] =
    tests![a_bot_obeys_its_console_where_others_can_see, a_kicked_bot_is_not_replaced];

fn count_with(view: &View, key: &str, value: &str) -> usize {
    view.scores.iter().filter(|score| score.info.get(key).is_some_and(|it| it == value)).count()
}

fn a_bot_obeys_its_console_where_others_can_see() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let (server, mut client) = play(&folder, Runner::Module, "set addon0 bots.dat")?;
    let line = "alias dress color 3 12; dress; team tan; wait; name Cuckoo; say hello";
    server.type_line(&format!("set bot_join \"{line}\"\nset bots 1"))?;
    client.until_told("Cuckoo: hello")?;
    client.until("the bot's new clothes", |view| {
        count_with(view, "bottomcolor", "12") == 1 && count_with(view, "team", "tan") == 1
    })?;

    server.type_line("set bot_join disconnect\nset bots 2")?;
    client.until_told("Bramble leaves the match")?;
    assert_quiet(&server)
}

fn a_kicked_bot_is_not_replaced() -> Result<()> {
    let folder = deathmatch(QuakeWorld)?;
    let (server, mut client) = play(&folder, Runner::Module, "set addon0 bots.dat\nset bots 2")?;
    wait_for_players(&server, 3)?;
    let players = server.console("status")?;
    assert_has!(players, "Anvil");
    let line = players.lines().find(|line| line.contains("Anvil")).unwrap_or_default();
    // The columns after the name are the ping, the frags and the id.
    let id = line.split_whitespace().skip_while(|word| *word != "Anvil").nth(3);
    server.type_line(&format!("kick {}", id.unwrap_or_default()))?;
    client.until_told("Anvil leaves the match")?;
    client.play(30)?;
    assert_eq!(server.status()?.players.len(), 2);
    Ok(())
}
