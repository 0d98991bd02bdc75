//! NetQuake mods, for a client that knows only QuakeWorld.

use anyhow::Result;
use multiprogs_dat::Family::NetQuake;
use multiprogs_harness::quakeworld::{Client, Event, Input, Stat, View};
use multiprogs_harness::{Runner, Test, tests};

use crate::assert_has;
use crate::support::*;

pub const TESTS: &[Test] = tests![
    a_client_parses_a_whole_match,
    monsters_fight_in_co_op,
    messages_are_translated,
    what_has_no_equal_is_dropped_with_one_warning,
    the_intermission_gets_the_players_view,
    a_jump_is_made_once_and_other_pushes_stay,
    cvars_and_commands_are_netquakes,
    a_think_for_now_runs_every_frame,
];

const SOURCE: &str = include_str!("qc/netquake.qc");

fn has(view: &View, wanted: impl Fn(&Event) -> bool) -> bool {
    view.events.iter().any(wanted)
}

fn a_client_parses_a_whole_match() -> Result<()> {
    let folder = deathmatch(NetQuake)?;
    let config = "set addon0 bots.dat\nset bots 4\nfraglimit 2";
    let (server, mut client) = play(&folder, Runner::Module, config)?;
    client.input.attack = true;
    client
        .until("the end", |view| has(view, |event| matches!(event, Event::Intermission { .. })))?;
    let view = &client.view;
    assert!(has(view, |event| matches!(event, Event::TempEntity { .. })));
    assert!(has(view, |event| matches!(event, Event::MuzzleFlash { .. })));
    let first_map = view.map_number;
    client.until("the winner's score", |view| view.scores.iter().any(|score| score.frags >= 2))?;
    client.until("the next map", |view| view.map_number != first_map && view.frames > 0)?;
    wait_for_players(&server, 5)?;
    assert!(!server.log()?.contains("error: "));
    Ok(())
}

fn monsters_fight_in_co_op() -> Result<()> {
    let folder = deathmatch(NetQuake)?;
    let (_server, mut client) = play(&folder, Runner::Module, "coop 1")?;
    assert_eq!(client.view.stat(Stat::TotalMonsters), 1);
    client.until("a wound", |view| (1..100).contains(&view.stat(Stat::Health)))?;
    while client.view.stat(Stat::Monsters) == 0 {
        let view = &client.view;
        let is_soldier = |model: u8| view.model(model.into()).contains("soldier");
        let soldier = view.entities.values().find(|entity| is_soldier(entity.model));
        let [x, y] = [0, 1].map(|i| soldier.map_or(0.0, |it| it.origin[i]) - view.me().origin[i]);
        client.input = Input { yaw: y.atan2(x).to_degrees(), attack: true, ..Input::default() };
        assert!(view.frames < 3000, "the soldier lives on");
        client.frame()?;
    }
    Ok(())
}

fn messages_are_translated() -> Result<()> {
    let folder = small_mod(NetQuake, SOURCE)?;
    let (_server, mut client) = play(&folder, Runner::Module, "")?;
    client.view.events.clear();
    give_impulse(&mut client, 1)?;
    let view = &client.view;
    let effects = [2, 3, 6, 5, 12, 13].into_iter().zip(0u8..).map(|(kind, number)| {
        Event::TempEntity { kind, origin: [1, 2, 3].map(|axis| f32::from(3 * number + axis)) }
    });
    let others =
        [Event::CdTrack(3), Event::Finale("The end".into()), Event::MuzzleFlash { entity: 1 }];
    for event in effects.chain(others) {
        assert_eq!(view.events.iter().filter(|seen| **seen == event).count(), 1, "{event:?}");
    }
    let counts = [Stat::Monsters, Stat::Secrets, Stat::TotalMonsters].map(|stat| view.stat(stat));
    assert_eq!(counts, [1, 1, 1000]);
    assert_eq!((&*view.scores[9].info["name"], view.scores[9].frags), ("ghost", -2));
    let (dim_light, blue, red) = (8, 64, 128);
    assert_eq!(view.me().effects, dim_light | blue);
    give_impulse(&mut client, 10)?;
    assert_eq!(client.view.me().effects, dim_light | red);
    Ok(())
}

fn what_has_no_equal_is_dropped_with_one_warning() -> Result<()> {
    let folder = small_mod(NetQuake, SOURCE)?;
    let (server, mut client) = play(&folder, Runner::Module, "")?;
    for _ in 0..2 {
        client.view.events.clear();
        give_impulse(&mut client, 2)?;
        let mut events = client.view.events.clone();
        events.retain(|event| !matches!(event, Event::Print { .. }));
        assert_eq!(events.len(), 2, "{events:?}");
        assert!(events.contains(&Event::CenterPrint("hi".into())));
        assert!(events.contains(&Event::TempEntity { kind: 3, origin: [1.0; 3] }));
    }
    let log = server.log()?;
    for what in ["message 5:", "temporary entity 77", "message 14", "unfinished message 31"] {
        assert_eq!(log.matches(what).count(), 1, "{what} in {log}");
    }
    Ok(())
}

fn the_intermission_gets_the_players_view() -> Result<()> {
    let folder = small_mod(NetQuake, SOURCE)?;
    let (_server, mut client) = play(&folder, Runner::Module, "")?;
    give_impulse(&mut client, 3)?;
    let camera = Event::Intermission { origin: [8.0, 16.0, 200.0], angles: [45.0, 90.0, 0.0] };
    assert!(client.view.events.contains(&camera), "{:?}", client.view.events);
    Ok(())
}

/// How high the player rises from the floor on this input, given for one frame.
fn rise(client: &mut Client, input: Input) -> Result<f32> {
    const FLOOR: f32 = 24.5;
    client.until("the floor", |view| view.me().origin[2] < FLOOR)?;
    client.play(2)?;
    client.input = input;
    client.until("take-off", |view| view.me().origin[2] > FLOOR)?;
    client.input = Input::default();
    let mut top = FLOOR;
    client.until("the landing", |view| {
        top = top.max(view.me().origin[2]);
        view.me().origin[2] < FLOOR
    })?;
    Ok(top - FLOOR)
}

fn a_jump_is_made_once_and_other_pushes_stay() -> Result<()> {
    let folder = small_mod(NetQuake, SOURCE)?;
    let (_server, mut client) = play(&folder, Runner::Module, "sv_speedcheck 0")?;
    let jump = rise(&mut client, Input { jump: true, ..Input::default() })?;
    assert!((35.0..50.0).contains(&jump), "{jump}");
    let push = rise(&mut client, Input { impulse: 4, ..Input::default() })?;
    assert!((85.0..105.0).contains(&push), "{push}");
    for (impulse, gravity) in [(5, 0.5), (6, 1.0)] {
        give_impulse(&mut client, impulse)?;
        client.until("the gravity", |view| view.events.contains(&Event::Gravity(gravity)))?;
    }
    Ok(())
}

fn cvars_and_commands_are_netquakes() -> Result<()> {
    let folder = small_mod(NetQuake, SOURCE)?;
    let (server, mut client) = play(&folder, Runner::Module, "coop 1")?;
    give_impulse(&mut client, 8)?;
    assert_has!(client.view.printed(), "coop 1 deathmatch 0\nsamelevel 0");
    assert!(!server.log()?.contains("for developers"));
    client.input.impulse = 7;
    client.until("the restart", |view| view.stat(Stat::Shells) == 2)?;
    assert_has!(server.rcon("temp1")?, "\"42\"");
    Ok(())
}

fn a_think_for_now_runs_every_frame() -> Result<()> {
    let folder = small_mod(NetQuake, SOURCE)?;
    let (_server, mut client) = play(&folder, Runner::Module, "")?;
    give_impulse(&mut client, 9)?;
    client.until("ten thinks", |view| view.entities.values().any(|entity| entity.frame == 10))
}
