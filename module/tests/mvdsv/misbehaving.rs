//! Addons that take too much, or that leave the mod to fault.

use anyhow::Result;
use multiprogs_dat::Family::QuakeWorld;
use multiprogs_harness::{Runner, Test, eventually, tests};

use crate::assert_has;
use crate::support::*;

pub const TESTS: &[Test] = tests![
    a_leak_leaves_the_mod_its_entities,
    a_fault_with_no_culprit_restarts_the_map_without_addons
];

fn a_leak_leaves_the_mod_its_entities() -> Result<()> {
    let source = "void on_impulse(float number) { for (float i = 0; i < 50; i++) spawn(); }";
    let folder = small_mod(QuakeWorld, source)?;
    folder.add("leak.dat", addon_that_does("while (TRUE) spawn();")?)?;
    let (server, mut client) = play(&folder, Runner::Module, "set addon0 leak.dat")?;
    client.play(3)?;
    server.wait_for("of the server's 512 entities")?;
    give_impulse(&mut client, 1)?;
    assert!(!server.log()?.contains("no free edicts"));
    let counts = server.rcon("mod edictcount")?;
    let active = counts.lines().find_map(|line| line.strip_prefix("active")).unwrap_or_default();
    assert!((50..150).contains(&active.trim_matches([' ', ':']).parse::<u32>()?), "{counts}");
    Ok(())
}

fn a_fault_with_no_culprit_restarts_the_map_without_addons() -> Result<()> {
    let source = r#"float spoilt;
        void trip(float when) { if (spoilt == when) error("tripped"); }
        void initents() { trip(1); }
        void monster_army() { trip(2); }
        void on_impulse(float number) { trip(3); }"#;
    for when in [1, 2, 3] {
        let folder = small_mod(QuakeWorld, source)?;
        let spoils = format!("shared float spoilt; void init() {{ spoilt = {when}; }}");
        folder.add("spoils.dat", addon(&spoils)?)?;
        let server =
            folder.launch(Runner::Module, "room", "deathmatch 0\nset addon0 spoils.dat")?;
        let join = || multiprogs_harness::quakeworld::Client::join(server.port, "tester");
        let is_alone = || {
            let list = server.rcon("mod addon list").unwrap_or_default();
            Ok((list.contains("qwprogs.dat") && !list.contains("1 spoils")).then_some(()))
        };
        if when == 3 {
            eventually("the server", || Ok(server.status().ok()))?;
            let mut client = join()?;
            client.input.impulse = 1;
            // The client is told to reconnect, which this one takes for an error.
            _ = client.play(5);
        }
        server.wait_for("restarting the map without spoils.dat")?;
        eventually("the map without addons", is_alone)?;
        let mut client = join()?;
        give_impulse(&mut client, 1)?;
        if when == 3 {
            server.change_map("other")?;
            assert_has!(server.rcon("mod addon list")?, "1 spoils.dat");
        }
    }
    Ok(())
}
