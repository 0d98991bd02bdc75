//! Bots get into a mod's game, and neither hold up a match nor sway a vote.

use crate::stage::{MODS, Match, Stage, hall};

fn times_said(game: &Match, words: &str) -> usize {
    game.lines().iter().filter(|line| line.contains(words)).count()
}

#[test]
fn bot_join_is_typed_once_and_can_use_the_mods_aliases() {
    let stage = Stage::with_mod("match").bots(1).set("bot_join", "cmd enlist cook; wait; ready");
    let mut game = stage.start();
    game.play(8.0);
    assert_eq!(times_said(&game, "Anvil enlists as cook"), 1);
    assert!(game.has_said("The match begins"));
}

#[test]
fn a_match_waits_for_the_people_alone_and_its_lock_costs_no_bot() {
    let mut game = Stage::with_mod("match").bots(4).start();
    game.command("join Ada; join Bob");
    game.play(6.0);
    game.command("as Ada ready");
    assert!(!game.has_said("The match begins"));
    game.command("as Bob ready");
    assert!(game.play_until(2.0, |game| game.has_said("The match begins")));
    game.play(1.0);
    assert_eq!(game.players().len(), 6);
}

#[test]
fn a_match_among_bots_locks_nobody_out() {
    let mut game = Stage::with_mod("match").bots(4).start();
    assert!(game.play_until(6.0, |game| game.has_said("The match begins")));
    game.play(0.5);
    game.command("join Ada");
    assert_eq!(game.players().len(), 5);
}

/// The verdicts when Ada calls an election, and the others answer.
fn election(bots: u32, rule: (f32, u32), call: &str, answers: &[&str]) -> [usize; 2] {
    let stage = Stage::with_mod("match").set("share", rule.0).set("keeps_count", rule.1);
    let mut game = stage.bots(bots).start();
    let commands = || [call].into_iter().chain(answers.iter().copied()).enumerate();
    commands().for_each(|(number, _)| game.command(&format!("join P{number}")));
    for (number, command) in commands() {
        game.command(&format!("as P{number} {command}"));
    }
    game.play(1.0);
    ["passes", "fails"].map(|verdict| times_said(&game, &format!("The vote {verdict}")))
}

#[test]
fn a_vote_goes_as_it_would_among_the_people_alone() {
    let (two_thirds_is_short, majority_of_a_count) = ((0.7, 0), (0.51, 1));
    let (passes, fails, undecided) = ([1, 0], [0, 1], [0, 0]);
    for (rule, answers, verdicts) in [
        (two_thirds_is_short, &["yes"][..], passes),
        (two_thirds_is_short, &["yes", "no"], fails),
        (two_thirds_is_short, &["yes", "wait"], undecided),
        (majority_of_a_count, &[], passes),
        (majority_of_a_count, &["no", "yes"], passes),
        (majority_of_a_count, &["no", "no"], fails),
        (majority_of_a_count, &["wait"], undecided),
    ] {
        let outcomes = [0, 4].map(|bots| election(bots, rule, "elect", answers));
        assert_eq!(outcomes, [verdicts; 2], "{rule:?} {answers:?}");
    }
}

#[test]
fn so_does_a_vote_by_commands_to_the_server() {
    for rule in [(0.7, 0), (0.51, 1)] {
        assert_eq!(election(4, rule, "cmd callvote", &["cmd vote yes"]), [1, 0]);
        assert_eq!(election(4, rule, "cmd callvote", &["cmd vote no"; 2]), [0, 1]);
    }
}

#[test]
fn bots_stay_off_a_map_that_is_for_voting() {
    let spawner = "#include \"multiprogs.qh\"\nvoid map_candidate() {}";
    let mut map = hall();
    map.place("map_candidate", [0, 0, 24], &[]);
    let mut game = Stage::new(MODS[1]).map(&map).probe(spawner).bots(2).start();
    game.play(1.0);
    assert_eq!(game.players(), []);
}

#[test]
fn in_clan_arena_bots_call_off_their_own_series_for_people_and_even_the_teams() {
    let mut game = Stage::with_mod("arena").bots(4).start();
    assert!(game.play_until(6.0, |game| game.has_said("The series begins, 2 against 2")));
    game.command("join Ada; join Bob");
    assert!(game.play_until(2.0, |game| game.has_said("The series is off")));
    game.command("as Ada 1; as Bob 1");
    assert!(game.play_until(4.0, |game| game.has_said("The series begins, 3 against 3")));
}

#[test]
fn in_team_fortress_bots_take_a_team_and_a_class_that_is_allowed_and_are_not_kicked() {
    let stage = Stage::with_mod("fortress").set("teamplay", 31).set("banned_class", 3);
    let mut game = stage.bots(4).start();
    game.play(10.0);
    let [teams, classes] = ["team_no", "playerclass"]
        .map(|name| [1, 2, 3, 4].map(|slot| game.field::<f32>(slot, name)));
    assert_eq!(teams.iter().sum::<f32>(), 6.0, "{teams:?}");
    assert!(!classes.contains(&0.0) && !classes.contains(&3.0), "{classes:?}");
    assert!(!game.has_said("leaves the match"));
}
