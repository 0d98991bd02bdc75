//! People who are played from the console, and what they keep from map to map.

mod common;

use common::{FAMILIES, Match, compile, mod_of, options};
use multiprogs_sim::{Channel, Happening, Library, arena};
use multiprogs_vm::{Family, Value, Vector};

/// Ada alone in our own mod, in the south of the hall.
fn ada_in(family: Family, addon: &str) -> Match {
    let name = if family == Family::QuakeWorld { "qwprogs.dat" } else { "progs.dat" };
    let mut library = Library::default();
    library.add_bytes("addon.dat", compile(&format!("#include \"multiprogs.qh\"\n{addon}")));
    let progs = multiprogs_progs::find(name).unwrap().dat.to_vec();
    let mut options = options(library, progs, arena::bsp());
    options.addons.push("addon.dat".into());
    let mut game = Match::with(options);
    game.after("join Ada; place Ada 0 -300 25; as Ada look 0 0", 0.3);
    game
}

impl Match {
    fn after(&mut self, commands: &str, seconds: f64) -> &mut Self {
        self.server.command(commands.as_bytes());
        self.play(seconds);
        self
    }

    fn of<T: Value>(&self, who: &str, field: &str) -> T {
        let game = self.server.game();
        game.read_field(game.find_entity(who.as_bytes()).unwrap(), field.as_bytes())
            .unwrap()
            .1
            .get()
    }

    fn warnings(&self) -> Vec<&str> {
        let warnings = self.happenings.iter().filter_map(|what| match what {
            Happening::Warning(text) | Happening::Error(text) => Some(&text[..]),
            _ => None,
        });
        warnings.collect()
    }

    fn lines_on(&self, wanted: Channel) -> Vec<String> {
        let lines = self.happenings.iter().filter_map(|what| match what {
            Happening::Line(channel, text) if *channel == wanted => {
                String::from_utf8(text.clone()).ok()
            }
            _ => None,
        });
        lines.collect()
    }
}

#[test]
fn keys_move_a_person_until_they_are_let_go() {
    let ways = [("forward", [320.0, 0.0]), ("back", [-320.0, 0.0]), ("moveleft", [0.0, 320.0])];
    for (family, (key, [x, y])) in FAMILIES.into_iter().flat_map(|it| ways.map(|way| (it, way))) {
        let mut game = ada_in(family, "");
        let velocity = game.after(&format!("as Ada +{key}"), 0.3).of::<Vector>("Ada", "velocity");
        assert_eq!(velocity.map(f32::round), [x, y, 0.0], "{family} {key}");
        assert_eq!(
            game.after(&format!("as Ada -{key}"), 1.0).of::<Vector>("Ada", "velocity"),
            [0.0; 3]
        );
    }
}

#[test]
fn a_held_jump_is_one_jump_and_a_tap_counts() {
    for family in FAMILIES {
        let mut game = ada_in(family, "");
        let height = |game: &mut Match| game.of::<Vector>("Ada", "origin")[2];
        assert!(height(game.after("as Ada +jump", 0.3)) > 60.0, "{family}");
        assert!(height(game.after("", 0.7)) < 25.0, "{family}");
        assert!(height(game.after("as Ada -jump; wait; as Ada +jump; as Ada -jump", 0.3)) > 60.0);
    }
}

#[test]
fn a_person_aims_and_hits() {
    for family in FAMILIES {
        let mut game = ada_in(family, "");
        game.after("as Ada lookat 100 -200 187.45", 0.1);
        assert_eq!(game.of::<Vector>("Ada", "v_angle").map(f32::round), [-45.0, 45.0, 0.0]);
        game.after("as Ada look 0 0; as Ada +left", 0.5).after("as Ada -left", 0.5);
        assert!((game.of::<Vector>("Ada", "v_angle")[1] - 70.0).abs() < 2.0);
        game.after("join Eve; place Eve -100 -250 25; field Eve health 1; as Ada lookat eve", 0.1);
        assert_eq!(game.after("as Ada +attack", 0.2).of::<f32>("Ada", "frags"), 1.0, "{family}");
    }
}

#[test]
fn a_person_has_a_clients_commands_and_obeys_stuffed_ones() {
    let addon = r#"void on_command(string line) { stuffcmd(self, strcat("name \"", argv(1), "\"\n")); }
        void init() { hookfunction("SV_ParseClientCommand", on_command); }"#;
    for family in FAMILIES {
        let mut game = ada_in(family, addon);
        game.after("join Eve; join Max; as Ada team a; as Max \"color 4; team a\"", 0.1);
        game.after("as Ada color 4; as Ada cmd rename \"Ada L\"", 0.1);
        assert_eq!(game.of::<f32>("Ada L", "health"), 100.0);
        let mut game = ada_in(family, "");
        game.after(
            "join Eve; as Ada setinfo team a; as Ada color 4; as Ada say_team \"go  left\"",
            0.1,
        );
        assert_eq!(game.lines_on(Channel::Client(1)), ["(Ada): go  left"]);
        assert_eq!(game.lines_on(Channel::Client(2)), [""; 0]);
        game.after("teamplay 1; changelevel test", 0.1);
        let team = if family == Family::QuakeWorld { "a" } else { "red" };
        assert_eq!(game.server.players()[0].team.as_deref(), Some(team));
        assert_eq!(game.warnings(), [""; 0]);
    }
}

#[test]
fn the_owner_reads_and_sets_fields_of_every_type() {
    let mut game = ada_in(Family::NetQuake, ".int count; void init() { world.count; }");
    let cases = [
        ("health", "12.5", "12.5"),
        ("count", "-3", "-3"),
        ("movedir", "'1 2 3'", "'1 2 3'"),
        ("message", "two words", "\"two words\""),
        ("enemy", "Ada", "entity 1"),
        ("use", "respawn", "respawn (progs.dat)"),
    ];
    for (field, value, shown) in cases {
        game.after(&format!("field 1 {field} {value}; field player {field}"), 0.01);
        assert_eq!(game.printed().last(), Some(&format!("player.{field} = {shown}")));
    }
}

#[test]
fn a_mistaken_command_changes_nothing_and_says_why() {
    let mut game = ada_in(Family::NetQuake, "");
    let before: Vector = game.of("Ada", "origin");
    let cases = [
        ("place Ada 0 -300 0", "place: Ada would be in a wall or the floor at 0 -300 0"),
        ("place Ada 0 nan 25", "place: \"0 nan 25\" is not 3 numbers"),
        ("place Eve 0 0 50", "place: nothing is called Eve"),
        ("place world 0 0 50", "place: the world cannot be moved"),
        ("field Ada helth 1", "field: there is no field helth; did you mean health?"),
        ("field Ada health lots", "field: \"lots\" is not a number"),
        ("field Ada think nowhere", "field: there is no function nowhere"),
        ("as Ada +forwards", "unknown client command: +forwards"),
        ("as Ada lookat Eve", "unknown client command: lookat Eve"),
    ];
    for (command, warning) in cases {
        assert_eq!(game.after(command, 0.01).warnings().last(), Some(&warning));
    }
    assert_eq!((game.of("Ada", "origin"), game.of("Ada", "health")), (before, 100.0));
}

#[test]
fn a_suicide_that_is_back_at_once_has_died_and_one_that_is_refused_has_not() {
    let source = "void PutClientInServer() { self.health = 100; }
        void ClientKill() { if (self.netname == \"Ada\") self.frags -= 2; }";
    let mut game = Match::start(mod_of(Family::NetQuake, source), arena::bsp(), &[]);
    game.after("join Ada; join Eve; wait; as Ada kill; as Eve kill", 0.1);
    let deaths: Vec<_> = game.server.players().into_iter().map(|it| (it.name, it.deaths)).collect();
    assert_eq!(deaths, [("Eve".to_owned(), 0), ("Ada".to_owned(), 1)]);
}

#[test]
fn one_who_dies_before_its_first_turn_has_died() {
    let mut game = ada_in(Family::NetQuake, "");
    game.after("join Eve; as Eve kill", 0.1);
    assert_eq!(game.server.players()[1].deaths, 1);
}

const KEEPER: &str = r#".float coins; .vector home; .string title; .float other;
    var void() mod_connect;
    void connect() {
        dprint(sprintf("> %s %.9g %v %s %g\n", self.netname, self.coins, self.home, self.title, self.other));
        mod_connect();
    }
    void init() {
        keepfield("coins"); keepfield("home"); keepfield("title");
        mod_connect = hookfunction("ClientConnect", connect);
    }"#;

#[test]
fn kept_fields_go_as_parms_do() {
    let (fresh, kept) = ("Ada 0 0 0 0  0", "Ada 0.100000001 1 2 3 a; b: $ 0");
    let set =
        "field Ada coins 0.1; field Ada home 1 2 3; field Ada title \"a; b: $\"; field Ada other 1";
    let steps = [
        ("changelevel arena", kept),
        ("field Ada coins 9; restart", kept),
        ("changelevel test", kept),
        ("map test", fresh),
        (&format!("{set}; changelevel test"), kept),
        ("kick Ada; join Ada", fresh),
    ];
    for family in FAMILIES {
        let mut game = ada_in(family, KEEPER);
        game.after(set, 0.01);
        for (commands, expected) in steps {
            assert_eq!(game.after(commands, 0.1).marked().last().unwrap(), expected, "{commands}");
        }
        assert_eq!((game.marked().len(), game.warnings()), (steps.len() + 1, vec![]));
    }
}

#[test]
fn a_bot_keeps_its_fields_if_it_comes_back_under_its_name() {
    let addon = format!(
        r#"{KEEPER} void add() {{ spawnclient(mapname == "test" ? "Bo" : "Cy"); }}
        void initents() {{ entity e = spawn(); e.think = add; e.nextthink = 1.6; }}"#
    );
    let mut game = ada_in(Family::NetQuake, &addon);
    game.after("", 0.5).after("field Bo coins 5; changelevel test", 1.0);
    assert_eq!(game.of::<f32>("Bo", "coins"), 5.0);
    assert_eq!(game.after("changelevel arena", 1.0).of::<f32>("Cy", "coins"), 0.0);
}

#[test]
fn what_cannot_be_kept_is_named() {
    let mut game = ada_in(Family::NetQuake, KEEPER);
    game.after(
        &format!("field Ada coins 2; field Ada title {}; changelevel test", "x".repeat(600)),
        0.1,
    );
    assert_eq!(game.warnings(), ["keepfield: there is no room to keep title"]);
    assert_eq!(game.marked().last().unwrap(), "Ada 2 0 0 0  0");
    for (field, why) in [("enemy", "enemy is of type entity"), ("coins", "there is no field coins")]
    {
        let game = ada_in(Family::NetQuake, &format!("void init() {{ keepfield(\"{field}\"); }}"));
        assert!(game.warnings()[0].contains(why), "{:?}", game.warnings());
    }
}
