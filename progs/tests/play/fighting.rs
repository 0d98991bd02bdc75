//! How the bots fight: fairly, with skill that tells, and not against their own team.

use multiprogs_sim::Happening;
use multiprogs_sim::bsp::Contents;

use crate::stage::{MODS, Match, Stage, hall};

fn shots(game: &Match) -> usize {
    game.count(
        |what| matches!(what, Happening::Sound { sample, .. } if sample.ends_with(b"guncock.wav")),
    )
}

#[test]
fn four_bots_score_and_respawn() {
    for main in MODS {
        let mut game = Stage::new(main).bots(4).start();
        game.play(60.0);
        assert!(game.frags().iter().sum::<i32>() >= 10, "{main}: {:?}", game.players());
        assert!(game.players().iter().any(|player| player.deaths > 1), "{main}");
    }
}

#[test]
fn a_higher_skill_beats_a_lower_one() {
    let mut game = Stage::new(MODS[1]).bots(2).set("bot_skill", 0).start();
    game.play(0.5);
    game.command("bot_skill 3; bots 4");
    game.play(180.0);
    let [a, b, c, d] = game.frags()[..] else { panic!("{:?}", game.players()) };
    assert!(c + d > 2 * (a + b).max(4), "{:?}", game.players());
}

#[test]
fn a_bot_reacts_sooner_at_a_higher_skill() {
    let first_shot = |skill| {
        let mut game = Stage::new(MODS[0]).map(&hall()).bots(0).set("bot_skill", skill).start();
        game.join("Ada", 200.0);
        game.server.command(b"bots 1");
        let joined = game.server.elapsed();
        assert!(game.play_until(5.0, |game| shots(game) > 0));
        game.server.elapsed() - joined
    };
    assert!(first_shot(3) + 0.5 < first_shot(0));
}

#[test]
fn a_bot_does_not_know_of_a_quiet_player_behind_a_wall_but_hears_a_loud_one() {
    let mut map = hall();
    map.fill([[0, -128, 0], [32, 128, 384]], Contents::SOLID);
    let mut game = Stage::new(MODS[0]).map(&map).bots(0).start();
    let ada = game.join("Ada", 200.0);
    game.command("bots 1");
    game.play(5.0);
    assert_eq!((shots(&game), game.field(2, "bot_lead")), (0, [0.0; 3]));

    game.command("as Ada +attack");
    assert_eq!(game.field::<[f32; 3]>(2, "bot_lead"), game.field::<[f32; 3]>(ada, "origin"));
}

#[test]
fn a_hurt_bot_passes_up_ammunition_for_health() {
    let mut map = hall();
    map.place("item_spikes", [-300, 80, 2], &[]);
    map.place("item_health", [0, -112, 2], &[]);
    // The map is learnt while there is no slot for the bot.
    let mut game = Stage::new(MODS[0]).map(&map).bots(1).set("maxclients", 1).start();
    game.play(2.0);
    game.server.command(b"maxclients 2");
    assert!(game.play_until(1.0, |game| game.players().len() == 1));
    game.set_field(1, "health", 10.0);
    assert!(game.play_until(8.0, |game| game.has_said("You found some health")));
    assert!(!game.has_said("You found nails"));
}

#[test]
fn a_bot_takes_the_lightning_gun_up_close_and_rockets_from_afar() {
    const ALL_WEAPONS: f32 = 4096.0 + 127.0;
    for (x, expected) in [(-200.0, 64.0), (490.0, 32.0)] {
        let mut game = Stage::new(MODS[0]).map(&hall()).bots(0).start();
        let ada = game.join("Ada", x);
        game.set_field(ada, "health", 9999.0);
        game.server.command(b"bots 1");
        game.play(0.1);
        game.set_field(2, "items", ALL_WEAPONS);
        game.set_field(2, "ammo_rockets", 50.0);
        game.set_field(2, "ammo_cells", 50.0);
        assert!(game.play_until(2.0, |game| game.field::<f32>(2, "button0") != 0.0));
        assert_eq!(game.field::<f32>(2, "weapon"), expected);
    }
}

#[test]
fn bots_form_even_teams_and_fight_only_the_other() {
    for main in MODS {
        let mut game = Stage::new(main).bots(4).set("teamplay", 2).start();
        game.play(45.0);
        let teams = [1, 2, 3, 4].map(|slot| game.field::<f32>(slot, "team"));
        assert_eq!(teams, [5.0, 14.0, 5.0, 14.0], "{main}");
        assert!(game.deaths() > 3, "{main}");

        game.command("kick Bramble; kick Dynamo");
        game.play(3.0); // for the last grenades
        let deaths = game.deaths();
        let triggers = |game: &Match| [1, 3].map(|slot| game.field::<f32>(slot, "button0"));
        game.play(2.0);
        assert!(!game.play_until(20.0, |game| triggers(game) != [0.0; 2]), "{main}");
        assert_eq!(game.deaths(), deaths, "{main}");
    }
}

#[test]
fn outside_deathmatch_a_bot_fights_the_monsters() {
    let mut map = hall();
    map.place("info_player_start", [-448, 0, 25], &[]);
    map.place("monster_army", [300, 0, 25], &[]);
    let mut game = Stage::new(MODS[0]).map(&map).set("coop", 1).bots(1).start();
    let is_death_cry = |what: &_| matches!(what, Happening::Sound { sample, .. } if sample == b"soldier/death1.wav");
    assert!(game.play_until(10.0, |game| game.count(is_death_cry) == 1));
}

#[test]
fn a_bot_tries_a_mods_own_weapons_and_keeps_to_the_one_that_works() {
    let mut game = Stage::with_mod("guns").bots(0).start();
    game.command("bots 1");
    game.play(2.0);
    let ada = game.join("Ada", 0.0);
    let mut held = Vec::new();
    for _ in 0..40 {
        game.set_field(ada, "health", 9999.0);
        game.play(0.5);
        held.push(game.field::<f32>(1, "weapon") as u32);
    }
    let (railgun, tickler) = (128, 1 << 23);
    assert!(held.contains(&tickler), "{held:?}");
    assert!(held[30..].iter().filter(|&&gun| gun == railgun).count() >= 8, "{held:?}");
}

#[test]
fn a_bot_with_nothing_but_ids_items_does_not_ask_for_the_next_weapon() {
    let mut game = Stage::with_mod("endless").bots(1).start();
    game.play(3.0);
    assert_eq!(game.names().len(), 1);
}
