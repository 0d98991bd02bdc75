//! Every engine gives the reference engine's results, faults and stacks on generated programs.
//!
//! `PROGRAMS=N` tries more of them.

mod source;

use std::cell::RefCell;
use std::rc::Rc;

use multiprogs_compiler::{Optimisation, Options, Target, compile_text};
use multiprogs_dat::{Opcode, PARAMETERS, Progs, RESERVED_GLOBALS};
use multiprogs_vm::*;
use source::{Role, Source};

const ENTITIES: u32 = 5;
const ADDONS: [&str; 2] = ["first.dat", "second.dat"];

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

fn program(seed: u64, role: Role) -> (String, Vec<u8>) {
    let target = [Target::Standard, Target::Fte][seed as usize % 2];
    let optimisation = Optimisation::from_level(seed as u32 / 2 % 3);
    let is_plain = optimisation == Optimisation::None;
    let is_sloppy = is_plain && role == Role::Alone;
    let text = Source::program(seed, target == Target::Fte, is_sloppy, role);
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
    globals.chain(fields).chain(noticed(vm)).collect()
}

/// The stores that the host has been told of. It also checks the index of `find` against a search.
fn noticed(vm: &Vm) -> impl Iterator<Item = String> {
    let field = vm.field("s_m1").unwrap();
    for (after, holder) in (0..ENTITIES).flat_map(|after| (1..ENTITIES).map(move |it| (after, it)))
    {
        let (after, wanted) = (vm.entity(after), vm.load(vm.entity(holder), field));
        let expected = vm.find_by(after, |it| vm.identity(it.get(field)) == vm.identity(wanted));
        assert_eq!(vm.find(after, field, wanted), expected);
    }
    let touched = std::iter::from_fn(|| vm.take_touched()).map(|it| format!("{it:?}"));
    touched.chain(std::iter::from_fn(|| vm.take_changed()).map(|index| format!("{index} changed")))
}

fn machine(files: &Files, config: Config, log: Rc<RefCell<Vec<String>>>) -> Vm {
    let config = Config { global_words: 1 << 16, entity_words: 0, ..config };
    let vm = Vm::new(config, files.clone(), "main.dat").unwrap();
    use Intrinsic::*;
    for (number, intrinsic) in
        [(7, Random), (9, Normalize), (12, Length), (37, Floor), (43, Abs), (47, NextEntity)]
    {
        vm.define_intrinsic(number, "intrinsic", intrinsic);
    }
    vm.define(26, "ftos", |_: &Vm, value: f32| value.to_string());
    vm.define(300, "note", move |_: &Vm, value: f32| log.borrow_mut().push(value.to_string()));
    vm.define(301, "reenter", |vm: &Vm, function: Func| vm.call(function, ()));
    vm.define(302, "change", |vm: &Vm, which: f32| {
        let addon = ADDONS[which as usize % 2];
        match which as usize / 2 {
            0 => vm.unload_addon(addon).is_ok(),
            1 => vm.reload_addon(addon).is_ok(),
            _ => vm.load_addon(addon).is_ok(),
        }
    });
    vm.start(ADDONS).unwrap();
    vm.watch(vm.field::<f32>("f_m1").unwrap(), 1);
    vm.watch(vm.field::<Vector>("v_m1").unwrap(), 2);
    vm.watch(vm.field::<Entity>("e_m1").unwrap(), 4);
    vm.track(vm.field::<Entity>("e_m1").unwrap());
    vm.index_texts(vm.field("s_m1").unwrap());
    vm.init_entities().unwrap();
    vm
}

/// All that can be seen of several calls of `main`.
fn transcript(files: &Files, config: Config) -> Vec<String> {
    let log = Rc::new(RefCell::new(Vec::new()));
    let vm = machine(files, config, log.clone());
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
        let notices = vm.take_notices().into_iter().map(|notice| notice.to_string());
        let events: Vec<_> = outcome.into_iter().chain(notices).collect();
        log.borrow_mut().extend(events.iter().cloned().chain(state(&vm)));
        // A budget runs out at different places. And after any fault, what is left in the
        // parameter globals is not defined.
        if events.iter().any(|event| event.contains("budget")) {
            return Vec::new();
        }
        vm.call(vm.native("clear", |_: &Vm| ()), [Variant::default(); 8].as_slice()).unwrap();
    }
    log.take()
}

#[test]
fn engines_agree_on_generated_programs() {
    let switched_off = compare_engines(&[Role::Alone], 300);
    assert_eq!(switched_off, 0);
}

#[test]
fn engines_agree_while_generated_addons_fail_leave_and_come_back() {
    let switched_off = compare_engines(&[Role::Main, Role::Addon(1), Role::Addon(2)], 100);
    assert!(switched_off > 10, "an addon failed in only {switched_off} programs");
}

/// Returns in how many programs an addon was switched off.
fn compare_engines(roles: &[Role], usual_count: u64) -> usize {
    let programs = std::env::var("PROGRAMS").map_or(usual_count, |count| count.parse().unwrap());
    let (mut compared, mut switched_off) = (0, 0);
    for seed in 0..programs {
        let (files, mut text) = (Files::new(), String::new());
        for (&role, name) in roles.iter().zip(["main.dat"].into_iter().chain(ADDONS)) {
            let (source, bytes) = program(seed, role);
            text += &format!("// {name}\n{source}");
            files.insert(name, bytes);
        }
        let isolate = roles.len() > 1 && !seed.is_multiple_of(4);
        let config = |engine| Config { engine, isolate, budget: 200_000, ..Config::default() };
        let expected = transcript(&files, config(EngineKind::Reference));
        if expected.is_empty() {
            continue;
        }
        compared += 1;
        switched_off += usize::from(expected.iter().any(|line| line.contains("switched off:")));
        let mut random = fastrand::Rng::with_seed(seed);
        for &engine in &EngineKind::ALL[1..] {
            let some = Techniques::from_bits_truncate(random.u8(..));
            let thorough = (Techniques::all(), 0, Tiering::AtOnce);
            for (techniques, warm_up, tiering) in
                [thorough, (some, random.u32(..4), Tiering::Random)]
            {
                let actual =
                    transcript(&files, Config { techniques, warm_up, tiering, ..config(engine) });
                let difference = expected.iter().zip(&actual).find(|(a, b)| a != b);
                assert!(
                    actual == expected,
                    "{text}\nseed {seed}, {engine:?}, {techniques:?}, warm-up {warm_up}, {tiering:?}: {difference:#?}"
                );
            }
        }
    }
    assert!(compared > programs * 8 / 10, "only {compared} programs ended within their budget");
    switched_off
}
