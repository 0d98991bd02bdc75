//! Every engine gives the reference engine's results, faults and stacks on generated programs.
//!
//! `PROGRAMS=N` tries more of them.

mod source;

use std::cell::RefCell;
use std::rc::Rc;

use multiprogs_compiler::{Optimisation, Options, Target, compile_text};
use multiprogs_dat::{Opcode, PARAMETERS, Progs, RESERVED_GLOBALS};
use multiprogs_vm::*;
use source::Source;

const ENTITIES: u32 = 5;

/// Gives a progs the habits of id's compiler: every argument is copied as a vector, and a function
/// with nothing but parameters saves none of them.
fn in_ids_style(progs: &mut Progs) {
    for statement in &mut progs.statements {
        let is_store = (Opcode::STORE_F..=Opcode::STORE_FNC).contains(&statement.op);
        let to = statement.operands[1];
        if is_store
            && (PARAMETERS..RESERVED_GLOBALS).contains(&to)
            && (to - PARAMETERS).is_multiple_of(3)
        {
            statement.op = Opcode::STORE_V;
        }
    }
    for function in &mut progs.functions {
        if function.local_words == function.parameters().iter().copied().map(u32::from).sum() {
            function.local_words = 0;
        }
    }
}

fn program(seed: u64) -> (String, Vec<u8>) {
    let target = [Target::Standard, Target::Fte][seed as usize % 2];
    let optimisation = Optimisation::from_level(seed as u32 / 2 % 3);
    let is_plain = optimisation == Optimisation::None;
    let text = Source::program(seed, target == Target::Fte, is_plain);
    let options = Options {
        target,
        optimisation,
        short_circuit: seed.is_multiple_of(5),
        ..Options::default()
    };
    let built = compile_text("generated.qc", &text, &options).into_progs();
    let mut progs = built.unwrap_or_else(|errors| panic!("seed {seed}: {errors}"));
    if is_plain && target == Target::Standard {
        in_ids_style(&mut progs);
    }
    (text, progs.to_bytes("main.dat").unwrap())
}

/// Strings are shown by content, and all NaNs alike.
fn show(vm: &Vm, ty: Type, words: [u32; 3]) -> String {
    match ty {
        Type::String => format!("{:?}", vm.text(Str(words[0]))),
        Type::Float | Type::Vector => {
            format!("{:?}", &words.map(f32::from_bits)[..ty.width() as usize])
        }
        _ => words[0].to_string(),
    }
}

fn state(vm: &Vm) -> Vec<String> {
    let main = vm.main();
    let globals = main.variables().flat_map(|variable| {
        let step = variable.ty.width() as usize;
        variable.addresses.clone().step_by(step).map(move |address| {
            format!(
                "{} = {}",
                variable.name,
                show(vm, variable.ty, vm.get::<Variant>(Global::at(address)).0)
            )
        })
    });
    let fields = vm
        .fields()
        .into_iter()
        .filter(|field| field.origin.is_some() || field.name.ends_with(b"think"));
    let fields = fields.filter(|field| !field.is_alias).flat_map(|field| {
        (0..ENTITIES).map(move |index| {
            let value: Variant = vm.load(vm.entity(index), Field::at(field.offset));
            format!("{index}.{} = {}", field.name, show(vm, field.ty, value.0))
        })
    });
    globals.chain(fields).collect()
}

fn machine(bytes: &[u8], config: Config, log: Rc<RefCell<Vec<String>>>) -> Vm {
    let bytes = bytes.to_vec();
    let config = Config { global_words: 1 << 16, entity_words: 0, ..config };
    let vm = Vm::new(
        config,
        move |name: &str| Ok((name == "main.dat").then(|| bytes.clone())),
        "main.dat",
    )
    .unwrap();
    use Intrinsic::*;
    for (number, intrinsic) in
        [(7, Random), (9, Normalize), (12, Length), (37, Floor), (43, Abs), (47, NextEntity)]
    {
        vm.define_intrinsic(number, "intrinsic", intrinsic);
    }
    vm.define(26, "ftos", |_: &Vm, value: f32| value.to_string());
    vm.define(300, "note", move |_: &Vm, value: f32| log.borrow_mut().push(value.to_string()));
    vm.define(301, "reenter", |vm: &Vm, function: Func| vm.call(function, ()));
    vm.init_entities().unwrap();
    vm
}

/// All that can be seen of several calls of `main`.
fn transcript(bytes: &[u8], config: Config) -> Vec<String> {
    let log = Rc::new(RefCell::new(Vec::new()));
    let vm = machine(bytes, config, log.clone());
    let entities: Vec<_> = (1..ENTITIES).map(|index| vm.claim(index).unwrap()).collect();
    let some = |n: usize| entities[n % entities.len()];
    for round in 0..8 {
        for (n, name) in ["self", "e_g0", "e_g1"].into_iter().enumerate() {
            vm.set(vm.global(name).unwrap(), some(round + n));
        }
        for (n, &entity) in entities.iter().enumerate() {
            vm.store(entity, vm.field("e_m0").unwrap(), some(n + 1));
            vm.store(entity, vm.field("e_m1").unwrap(), some(n + round));
        }
        vm.set(vm.global("wild").unwrap(), [some(0), Entity(64), Entity::WORLD][round % 3]);
        vm.set(vm.global("patience").unwrap(), 30.0);
        vm.protect_world(round >= 6);
        let fault = vm.call(vm.function("main").unwrap(), ()).err();
        let outcome = fault.map(|fault| format!("{} at {:?}", fault.cause(), fault.stack()));
        log.borrow_mut().extend(outcome.clone().into_iter().chain(state(&vm)));
        // A budget runs out at different places. And after any fault, what is left in the
        // parameter globals is not defined.
        if outcome.is_some_and(|outcome| outcome.contains("budget")) {
            return Vec::new();
        }
        vm.call(vm.native("clear", |_: &Vm| ()), [Variant::default(); 8].as_slice()).unwrap();
    }
    log.take()
}

#[test]
fn engines_agree_on_generated_programs() {
    let programs = std::env::var("PROGRAMS").map_or(300, |count| count.parse().unwrap());
    let mut compared = 0;
    for seed in 0..programs {
        let (text, bytes) = program(seed);
        let config = |engine| Config { engine, budget: 200_000, ..Config::default() };
        let expected = transcript(&bytes, config(EngineKind::Reference));
        if expected.is_empty() {
            continue;
        }
        compared += 1;
        let mut random = fastrand::Rng::with_seed(seed);
        for &engine in &EngineKind::ALL[1..] {
            let some = Techniques::from_bits_truncate(random.u8(..));
            let thorough = (Techniques::all(), 0, Tiering::AtOnce);
            for (techniques, warm_up, tiering) in
                [thorough, (some, random.u32(..4), Tiering::Random)]
            {
                let actual =
                    transcript(&bytes, Config { techniques, warm_up, tiering, ..config(engine) });
                let difference = expected.iter().zip(&actual).find(|(a, b)| a != b);
                assert!(
                    actual == expected,
                    "{text}\nseed {seed}, {engine:?}, {techniques:?}, warm-up {warm_up}, {tiering:?}: {difference:#?}"
                );
            }
        }
    }
    assert!(compared > programs * 8 / 10, "only {compared} programs ended within their budget");
}
