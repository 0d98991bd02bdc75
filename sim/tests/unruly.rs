//! Random ill-behaved addons beside good ones in our mod, which fault, leave and come back at random.

use fastrand::Rng;
use multiprogs_compiler::{Memory, compile_text};
use multiprogs_sim::{Happening, Library, Options, Server, arena};
use multiprogs_vm::{Config, EngineKind, Entity, Field, Func, Type, Vm};

const SEEDS: u64 = 8;
const SECONDS: f64 = 10.0;
const UNRULY: [&str; 3] = ["one", "two", "three"];

/// It hooks all that the others do, and only counts and passes the calls on.
const GOOD: &str = r#"
    float frames;
    var void() old_frame, old_enter, old_think;
    var void(entity victim) old_damage;
    void frame() { frames++; old_frame(); }
    void enter() { old_enter(); }
    void post_think() { old_think(); }
    void damage(entity victim) { old_damage(victim); }
    void init() {
        old_frame = hookfunction("StartFrame", frame);
        old_enter = hookfunction("PutClientInServer", enter);
        old_think = hookfunction("PlayerPostThink", post_think);
        old_damage = hookfunction("T_Damage", damage);
    }"#;

/// `DEED` is done to a player in a hook on `TARGET`, and `MISDEED` in every call from the `WHEN`th on.
const TEMPLATE: &str = r#"
    .void() th_die;
    .void(entity attacker, float damage) th_pain;
    .void() NAME_die;
    shared var void(entity victim, entity inflictor, entity attacker, float damage) T_Damage;
    shared var void() TARGET;
    __variant kept;
    float calls;
    void misbehave() { if (++calls >= WHEN) { MISDEED } }
    void die() { misbehave(); self.NAME_die(); }
    void idle() { misbehave(); self.nextthink = time + 0.3; }
    entity make() { entity it = spawn(); it.classname = "NAME"; return it; }
    void hook() {
        void() next = kept;
        if (calls & 1)
            misbehave();
        next();
        entity player = find(world, classname, "player");
        if (player) { DEED }
        misbehave();
    }
    void init() { kept = hookfunction("TARGET", hook); calls = 0; }"#;

const TARGETS: [&str; 3] = ["StartFrame", "PutClientInServer", "PlayerPostThink"];
const DEEDS: [&str; 6] = [
    "if (!player.NAME_die) { player.NAME_die = player.th_die; player.th_die = die; }",
    "player.th_die = __NULL__;",
    "player.th_pain = __NULL__; player.touch = idle;",
    "if (calls < 30) { entity it = make(); it.think = idle; it.nextthink = time + 0.1; }",
    "if (calls < 30) { entity it = make(); it.solid = SOLID_BBOX; setorigin(it, player.origin); }",
    "T_Damage(player, player, player, 40);",
];
const MISDEEDS: [&str; 7] = [
    "",
    r#"error("on purpose");"#,
    "while (TRUE) {}",
    "while (TRUE) make();",
    "TARGET();",
    "for (float turn = 0; turn < 300000; turn++) {}",
    "while (TRUE) T_Damage(world, world, world, 1);",
];

fn compile(source: &str) -> Vec<u8> {
    let options = multiprogs_compiler::Options {
        headers: Memory(multiprogs_progs::HEADERS),
        ..Default::default()
    };
    let source = format!("#include \"multiprogs.qh\"\n{source}");
    compile_text("test.qc", source, &options).into_progs().unwrap().to_bytes("test.dat").unwrap()
}

fn unruly(random: &mut Rng, name: &str) -> Vec<u8> {
    let [misdeed, deed, target] =
        [&MISDEEDS[..], &DEEDS, &TARGETS].map(|all| random.choice(all).unwrap());
    let when = random.choice([1, 3, 10, 100, 500]).unwrap().to_string();
    println!("{name}: in {target}, `{deed}`; from call {when}, `{misdeed}`");
    let source = TEMPLATE.replace("MISDEED", misdeed).replace("DEED", deed);
    compile(&source.replace("TARGET", target).replace("WHEN", &when).replace("NAME", name))
}

fn start(random: &mut Rng, engine: EngineKind) -> (Server, multiprogs_sim::Events) {
    let mut library = Library::default();
    library.fall_back_on(|name| Some(multiprogs_progs::find(name)?.dat));
    library.add_bytes("good.dat", compile(GOOD));
    UNRULY.iter().for_each(|name| library.add_bytes(&format!("{name}.dat"), unruly(random, name)));
    let mut addons: Vec<_> =
        UNRULY.iter().chain(&["good", "bots"]).map(|it| format!("{it}.dat")).collect();
    random.shuffle(&mut addons);
    let cvars = [("bots", "4"), ("multiprogs_entities", "300"), ("multiprogs_work", "100000")];
    let options = Options {
        library,
        main: random.choice(["progs.dat", "qwprogs.dat"]).unwrap().into(),
        addons,
        map: arena::NAME.into(),
        cvars: cvars.map(|(name, value)| (name.into(), value.into())).into(),
        config: Config { engine, budget: 3_000_000, seed: random.u64(..), ..Config::default() },
        ..Options::default()
    };
    let events = options.events.clone();
    (Server::start(options).unwrap(), events)
}

fn is_on(vm: &Vm, name: &str) -> bool {
    vm.progs_named(&format!("{name}.dat")).is_some_and(|progs| !progs.is_switched_off())
}

/// Checks that no entity belongs to a departed addon, or holds a function of one for the mod.
fn assert_nothing_is_left(server: &Server) {
    let (game, vm) = (server.game(), server.game().vm());
    let fields = ["think", "touch", "th_die", "th_pain"].map(|name| {
        let (_, offset) = vm.fields_named(name).find(|(ty, _)| *ty == Type::Function).unwrap();
        (name, Field::<Func>::at(offset))
    });
    let is_alone = !UNRULY.iter().any(|name| is_on(vm, name));
    for (_, entity) in vm.entities_after(Entity::WORLD) {
        let class = vm.text(entity.get(game.fields.classname)).to_string();
        assert!(!UNRULY.contains(&&*class) || is_on(vm, &class), "{class} has left an entity");
        for (name, function) in fields.map(|(name, field)| (name, entity.get(field))) {
            let is_needed = is_alone && class == "player" && name.starts_with("th_");
            let is_fine = vm.function_name(function).is_some() || function.is_null() && !is_needed;
            assert!(is_fine, "{class}.{name} is {function:?}");
        }
    }
}

#[test]
fn the_match_ends_the_good_stay_and_the_departed_leave_nothing() {
    let mut failures = 0;
    for seed in 0..std::env::var("MULTIPROGS_ROUNDS").map_or(SEEDS, |it| it.parse().unwrap()) {
        let engine = EngineKind::ALL[seed as usize % EngineKind::ALL.len()];
        println!("seed {seed}, on {engine:?}");
        let mut random = Rng::with_seed(seed);
        let (mut server, events) = start(&mut random, engine);
        let frames = |server: &Server| {
            let vm = server.game().vm();
            vm.get::<f32>(vm.global_in(vm.progs_named("good.dat").unwrap().id(), "frames").unwrap())
        };
        while server.elapsed() < SECONDS {
            if random.u32(..60) == 0 {
                let name = random.choice(UNRULY).unwrap();
                let verb = random.choice(["load", "unload", "reload"]).unwrap();
                server.command(format!("addon {verb} {name}.dat").as_bytes());
            } else if random.u32(..200) == 0 {
                server.command(b"addon reload good.dat");
            }
            let before = frames(&server);
            server.frame().unwrap();
            for event in events.take() {
                let Happening::Error(text) = event.what else { continue };
                assert!(
                    UNRULY
                        .iter()
                        .any(|name| text.starts_with(&format!("{name}.dat: switched off"))),
                    "{text}"
                );
                failures += 1;
            }
            assert!(frames(&server) > before, "the good addon has missed a frame");
            assert_nothing_is_left(&server);
        }
        UNRULY
            .iter()
            .for_each(|name| server.command(format!("addon unload {name}.dat").as_bytes()));
        server.frame().unwrap();
        assert_nothing_is_left(&server);
        assert!(["good", "bots"].iter().all(|name| is_on(server.game().vm(), name)));
        assert_eq!(server.players().len(), 4);
    }
    assert!(failures > SEEDS, "only {failures} addons failed");
}
