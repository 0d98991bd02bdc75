//! The map, its entities and its end.

use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, ensure};
use multiprogs_harness::Room;

use super::{STEADY_FRAMES, compare, expect, final_answers, folder};
use crate::support::rounds;

/// The keys of one entity each.
const KEYS: &[&[(&str, &str)]] = &[
    &[("number", "1e2"), ("point", "1  2 3"), ("text", "a\\tb\\\\n\\nc\\"), ("angle", "90")],
    &[("number", " -.5x"), ("point", "1e1 0x10 -3.25 4"), ("text", ""), ("angle", "0 90 0")],
    &[("link", "33"), ("action", "keys"), ("light", "200"), ("_text", "a"), ("text ", "b")],
    &[("alpha", "0.25"), ("number", "1"), ("number", "2"), ("Number", "3"), ("unknown", "4")],
    &[("spawnflags", "2048")],
    &[("spawnflags", "1792"), ("point_y", "7")],
];

pub fn entities_act_alike() -> Result<()> {
    let room = Room::new().with("func_door", &[("model", "*1")]).with("unknown", &[]);
    let room = KEYS.iter().fold(room, |room, keys| room.with("keys", keys));
    (1..=rounds(2)).try_for_each(|seed| {
        let probe = include_str!("world.qc").replace("SEED", &seed.to_string());
        let mut folder = folder(&probe, &room)?;
        folder.time_zone = Some("EAST-5:30");
        let lines = compare(|runner| {
            let server = folder.serve(runner, "room", STEADY_FRAMES)?;
            let lines = final_answers(&server)?;
            check_local_time(&server.log()?).map(|()| lines)
        })?;
        expect(&lines, &["near flier", "touch", "blocked", "think", "time of day"])
    })
}

fn check_local_time(log: &str) -> Result<()> {
    const DAY: u64 = 24 * 60;
    let said = log.split("minute of the day ").nth(1).and_then(|rest| rest.lines().next());
    let said: u64 = said.context("timeofday was not called")?.parse()?;
    let now = UNIX_EPOCH.elapsed()?.as_secs() / 60 + 5 * 60 + 30;
    ensure!((now - said) % DAY < 30, "minute {said} is not the local time");
    Ok(())
}

/// From 1.10 on mvdsv has room for 4,096.
pub fn as_many_models_fit() -> Result<()> {
    let probe = r#"
        void on_spawn() {}
        void on_frame(float frame) { if (frame == 4) say("done", ""); }
        void models() {
            for (float n = 0; n < (world.impulse > 1.05 ? 450 : 250); n++)
                setmodel(self, precache_model(strzone(strcat(self.netname, ftos(n)))));
            say("last index", ftos(self.modelindex));
        }"#;
    let room = Room::new().with("models", &[("netname", "a")]).with("models", &[("netname", "b")]);
    let folder = folder(probe, &room)?;
    expect(&compare(|runner| final_answers(&folder.serve(runner, "room", "")?))?, &["last index"])
}

pub fn odd_names_change_the_level_alike() -> Result<()> {
    ["", " ", "room ", "room\\r", "\\\"room\\\"", "missing"].iter().try_for_each(|name| {
        let probe = format!(
            r#"void on_spawn() {{ say("spawned", ftos(serverflags)); }}
            void on_frame(float frame) {{
                if (frame == 5 && !serverflags++) {{ changelevel("{name}"); changelevel("room"); }}
                if (frame == 8) localcmd("echo @done\n");
            }}"#
        );
        let folder = folder(&probe, &Room::new())?;
        let run = |runner| final_answers(&folder.serve(runner, "room", STEADY_FRAMES)?);
        expect(&compare(run).context(format!("to {name:?}"))?, &["spawned"])
    })
}
