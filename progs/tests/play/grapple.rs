//! The grappling hook.

use multiprogs_sim::{EffectKind, Happening};

use crate::stage::{MODS, Match, Stage, hall};

fn x_of(game: &Match, slot: u32) -> f32 {
    game.field::<[f32; 3]>(slot, "origin")[0]
}

fn beams(game: &Match) -> usize {
    game.count(|what| matches!(what, Happening::Effect(effect) if effect.kind == EffectKind::Beam))
}

#[test]
fn it_pulls_a_player_to_the_wall_and_lets_go_when_told() {
    for main in MODS {
        let mut game = Stage::new(main).map(&hall()).addon("grapple.dat").start();
        let ada = game.join("Ada", -300.0);
        game.command("as Ada impulse 98");
        assert!(game.play_until(3.0, |game| x_of(game, ada) > 480.0), "{main}");
        game.command("as Ada impulse 97");
        let drawn = beams(&game);
        game.play(1.0);
        assert!(drawn > 5 && beams(&game) == drawn, "{main}");
    }
}

#[test]
fn it_does_not_hold_on_a_player_or_through_a_teleport() {
    let mut game = Stage::new(MODS[0]).map(&hall()).addon("grapple.dat").start();
    let (ada, bob) = (game.join("Ada", -300.0), game.join("Bob", 0.0));
    game.command("as Ada impulse 98");
    game.play(1.0);
    assert_eq!(x_of(&game, ada), -300.0);

    game.command("as Bob impulse 98");
    game.play(2.0);
    assert!(x_of(&game, bob) > 480.0);
    game.set_field(bob, "origin", [-100.0, 0.0, 25.0]);
    game.play(1.0);
    assert!(x_of(&game, bob) < 0.0);
}
