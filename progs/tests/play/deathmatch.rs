//! The rules of our own mod. Its doors, lifts and triggers are tried in `routes`.

use multiprogs_sim::Happening;
use multiprogs_sim::bsp::Contents;

use crate::stage::{MODS, Stage, hall};

#[test]
fn every_weapon_kills_and_has_its_own_obituary() {
    let phrases =
        ["chopped", "peppered", "peppered", "pinned", "pinned", "grenade", "blown apart", "fried"];
    for (main, (impulse, phrase)) in
        itertools::iproduct!(MODS, (1..).zip(phrases).collect::<Vec<_>>())
    {
        let mut game = Stage::new(main).map(&hall()).start();
        let ada = game.join("Ada", -300.0);
        let bob = game.join("Bob", -250.0);
        game.set_field(ada, "items", 4096.0 + 127.0);
        for ammo in ["ammo_nails", "ammo_rockets", "ammo_cells"] {
            game.set_field(ada, ammo, 50.0);
        }
        game.set_field(bob, "health", 5.0);
        game.command(&format!("as Ada impulse {impulse}; wait; as Ada +attack"));
        assert!(game.play_until(3.0, |game| game.has_said(phrase)), "{main}: {:?}", game.lines());
        assert_eq!(game.frags(), [1, 0], "{main}: {phrase}");
    }
}

#[test]
fn armour_takes_its_share_and_comes_back_after_twenty_seconds() {
    let mut map = hall();
    map.place("item_armorInv", [0, 0, 2], &[]);
    let mut game = Stage::new(MODS[0]).map(&map).start();
    game.play(0.5);
    let (_, bob) = (game.join("Ada", -64.0), game.join("Bob", 0.0));
    game.command("as Ada +attack; wait; as Ada -attack");
    // Of each pellet's four points, red armour stops all: its share is rounded up.
    assert_eq!((game.field(bob, "health"), game.field(bob, "armorvalue")), (100.0, 176.0));

    game.set_field(bob, "origin", [0.0, 0.0, 25.0]);
    assert!(game.play_until(20.0, |game| game.field::<f32>(bob, "armorvalue") == 200.0));
    assert!(game.server.elapsed() > 20.0);
}

#[test]
fn lava_costs_a_frag_and_a_press_of_fire_brings_the_dead_back() {
    let mut map = hall();
    map.fill([[0, -128, 0], [128, 128, 64]], Contents::LAVA);
    for main in MODS {
        let mut game = Stage::new(main).map(&map).start();
        let ada = game.join("Ada", 64.0);
        game.play(3.0);
        assert!(game.has_said("Ada went up in smoke"), "{main}");
        game.command("as Ada +attack");
        assert_eq!((game.frags(), game.field(ada, "health")), (vec![-1], 100.0), "{main}");
    }
}

#[test]
fn the_frag_limit_ends_the_map() {
    for main in MODS {
        let mut game = Stage::new(main).bots(4).set("fraglimit", 2).start();
        let is_won = |what: &_| matches!(what, Happening::MapEnded(scores) if scores[0].frags == 2);
        assert!(game.play_until(60.0, |game| game.count(is_won) == 1), "{main}");
        assert!(game.has_said("wins the match"), "{main}");
    }
}
