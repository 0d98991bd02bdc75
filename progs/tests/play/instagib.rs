//! The instagib addon.

use crate::stage::{MODS, Stage, hall};

#[test]
fn one_shot_kills_through_armour_and_takes_no_ammunition() {
    for main in MODS {
        let mut game = Stage::new(main).map(&hall()).addon("instagib.dat").start();
        let (ada, bob) = (game.join("Ada", -300.0), game.join("Bob", 450.0));
        game.set_field(bob, "armortype", 0.8);
        game.set_field(bob, "armorvalue", 200.0);
        game.command("as Ada +attack");
        assert_eq!((game.frags(), game.field(ada, "ammo_shells")), (vec![1, 0], 25.0), "{main}");
    }
}

#[test]
fn supplies_leave_the_map_but_powerups_stay() {
    let mut map = hall();
    for item in ["weapon_lightning", "item_armorInv", "item_cells", "item_artifact_invisibility"] {
        map.place(item, [0, 0, 2], &[]);
    }
    let mut game = Stage::new(MODS[0]).map(&map).addon("instagib.dat").start();
    game.play(1.0);
    game.join("Ada", 0.0);
    let found: Vec<_> = game.lines().into_iter().filter(|line| line.contains("found")).collect();
    assert_eq!(found, ["You found invisibility"]);
}

#[test]
fn each_addon_says_once_that_a_mod_lacks_what_it_needs() {
    for name in ["instagib", "warden", "fraglog"] {
        let addon = format!("{name}.dat");
        let mut game = Stage::with_empty_mod().addon(&addon).set("wardens", 1).start();
        game.play(2.0);
        let lines = game.lines();
        assert!(
            matches!(&lines[..], [line] if line.starts_with(&format!("{name} is off"))),
            "{lines:?}"
        );
        assert!(game.server.game().vm().hooks().is_empty());
    }
}
