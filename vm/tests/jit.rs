//! What only the jit engine can get wrong: its arithmetic, its tiering, and its native frames.

#![cfg(target_arch = "x86_64")]

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::RwLock;
use std::time::{Duration, Instant};

use multiprogs_compiler::{Optimisation, Options, compile_text};
use multiprogs_dat::{Form, Opcode, Progs, Statement};
use multiprogs_vm::*;

const PRELUDE: &str = "
    float(float f) host = #300; string(float f) text = #301; float(string s) length = #302;
    void(float progs, __variant value, string name) externset = #204;
    entity self; float time; .float health; .entity enemy;
";

/// The test of the process's mappings must have the process to itself.
static PROCESS: RwLock<()> = RwLock::new(());

fn compile(source: &str) -> Progs {
    let options = Options { optimisation: Optimisation::None, ..Options::default() };
    compile_text("test.qc", format!("{PRELUDE}{source}"), &options).into_progs().unwrap()
}

fn jit(tiering: Tiering) -> Config {
    Config { engine: EngineKind::Jit, tiering, ..Config::default() }
}

fn reference() -> Config {
    Config { engine: EngineKind::Reference, ..Config::default() }
}

fn machine(progs: &Progs, config: Config) -> Vm {
    let files = Files::new();
    files.insert("main.dat", progs.to_bytes("main.dat").unwrap());
    let vm =
        Vm::new(Config { global_words: 1 << 16, entity_words: 0, ..config }, files, "main.dat");
    let vm = vm.unwrap();
    vm.freeze_fields();
    vm.set(vm.global("self").unwrap(), vm.claim(1).unwrap());
    vm
}

fn run(vm: &Vm) -> Result<f32, Fault> {
    vm.call(vm.function("main").unwrap(), ()).map(|result| result.get())
}

fn is_compiled(vm: &Vm, name: &str) -> bool {
    vm.is_compiled(vm.function(name).unwrap())
}

/// Floats at which something changes, and small ints, which are denormals.
fn awkward_words() -> Vec<u32> {
    let below_half = 0.5f32.next_down();
    let floats = [0.0, below_half, 0.5, 1.0, 2.5, 7.0, 8_388_609.0, 2_147_483_648.0, f32::INFINITY];
    let floats = floats.into_iter().flat_map(|x| [x, -x]).map(f32::to_bits);
    floats.chain([f32::NAN.to_bits(), 1, 33, u32::MAX]).collect()
}

/// Runs `main` on both engines with every pair of awkward words in `a` and `b`, and compares `c`.
fn agree_on_awkward_words(progs: &Progs, what: &str, prepare: impl Fn(&Vm)) {
    let machines = [reference(), jit(Tiering::AtOnce)].map(|config| machine(progs, config));
    machines.iter().for_each(prepare);
    let words = awkward_words();
    for (&x, &y) in words.iter().flat_map(|x| words.iter().map(move |y| (x, y))) {
        let [expected, actual] = machines.each_ref().map(|vm| {
            let [a, b, c] = ["a", "b", "c"].map(|name| vm.global::<Vector>(name).unwrap());
            vm.set(a, [x, y, x].map(f32::from_bits));
            vm.set(b, [y, y, x].map(f32::from_bits));
            run(vm).unwrap();
            vm.get(c).map(|word| (!word.is_nan()).then(|| word.to_bits()))
        });
        assert_eq!(actual, expected, "{what} of {x:#x} and {y:#x}");
    }
    assert!(is_compiled(&machines[1], "main"), "{what}");
}

const OPERANDS: &str = "vector a, b, c; void() vary = { a = b = c; };";

#[test]
fn every_computation_is_the_references_to_the_bit() {
    let _shared = PROCESS.read();
    let mut progs = compile(&format!("{OPERANDS} void() main = {{ c = a; }};"));
    let [a, b, c] = ["a", "b", "c"].map(|name| {
        progs.global_defs.iter().find(|def| progs.string(def.name) == name).unwrap().offset
    });
    let first = progs.functions.last().unwrap().first_statement as usize;
    let mut compared = 0;
    for op in (0..300).map(Opcode) {
        progs.statements[first] = match op.form() {
            Form::Compute(_) => Statement::new(op, a, b, c),
            Form::Convert(_) | Form::Update(_) => Statement::new(op, a, c, 0),
            _ => continue,
        };
        agree_on_awkward_words(&progs, &op.to_string(), |_| ());
        compared += 1;
    }
    assert!(compared > 70, "{compared}");
}

#[test]
fn every_comparison_with_a_constant_is_the_references() {
    let _shared = PROCESS.read();
    for constant in ["0", "-0.0", "1", "0.5", "-7", "7", "16777216", "-2147483648"] {
        let progs = compile(&format!(
            "{OPERANDS} void() main = {{
                c_x = (a_x == {constant}) + 2 * (a_y != {constant});
                c_y = (a_z | b_x) == {constant};
                c_z = ((a_z * b_y + 1) & b_z) != {constant};
            }};"
        ));
        agree_on_awkward_words(&progs, constant, |_| ());
    }
}

#[test]
fn a_loop_sees_its_stores_through_any_name_of_an_entity() {
    let _shared = PROCESS.read();
    let progs = compile(
        "float total;
        float(entity a, entity b) mix = {
            for (float i = a.health + b.health; i < 9; i++) {
                a.health = a.health + 1;
                if (i & 1) b.health = b.health * 2;
                if (i & 2) total = total + a.health;
            }
            return total + b.health;
        };
        float() main = { return mix(self, self) + mix(self.enemy, self.enemy.enemy); };",
    );
    assert_eq!(run(&machine(&progs, jit(Tiering::AtOnce))), run(&machine(&progs, reference())));
}

#[test]
fn short_ifs_store_just_what_their_paths_do() {
    let _shared = PROCESS.read();
    let progs = compile(&format!(
        "{OPERANDS} .vector spot; void() main = {{
            self.spot = '0 0 0';
            if (a_x < b_x) {{ if (a_y) self.spot_x = 1; else self.spot_x = 2; self.spot_y = a_z; }}
            if (a_x > 1 || b_x < 0) self.spot_z = b_z;
            c = self.spot;
        }};"
    ));
    agree_on_awkward_words(&progs, "the stores", |_| ());
}

#[test]
fn a_store_that_is_not_made_checks_no_entity() {
    let _shared = PROCESS.read();
    let progs = compile("float() main = { if (time > 0) self.health = 1; return 1; };");
    let vm = machine(&progs, jit(Tiering::AtOnce));
    vm.set(vm.global("self").unwrap(), Entity(7));
    assert_eq!(run(&vm), Ok(1.0));
    vm.set(vm.global("time").unwrap(), 1.0);
    assert_eq!(run(&vm).unwrap_err().cause(), &Cause::BadEntity(7));
}

#[test]
fn only_a_store_that_is_made_finds_the_world_protected() {
    let _shared = PROCESS.read();
    let progs = compile(
        "float() main = { entity e = self.enemy; if (e.health < time) e.health = time; return e.health; };",
    );
    let vm = machine(&progs, jit(Tiering::AtOnce));
    let store = |health: f32| {
        vm.set(vm.global("time").unwrap(), health);
        run(&vm).map_err(|fault| fault.cause().clone())
    };
    assert_eq!([store(2.0), store(1.0)], [Ok(2.0), Ok(2.0)]);
    vm.protect_world(true);
    assert_eq!([store(1.0), store(3.0), store(1.0)], [Ok(2.0), Err(Cause::WorldWrite), Ok(2.0)]);
    vm.protect_world(false);
    assert_eq!(store(3.0), Ok(3.0));
}

#[test]
fn every_intrinsic_is_the_references_to_the_bit() {
    use Intrinsic::*;
    let _shared = PROCESS.read();
    let progs =
        compile(&format!("{OPERANDS} vector(vector v) f = #1; void() main = {{ c = f(a); }};"));
    for intrinsic in [Length, Normalize, Floor, Ceil, Round, Abs, Sqrt, Random, NextEntity] {
        let prepare = |vm: &Vm| vm.define_intrinsic(1, "f", intrinsic);
        agree_on_awkward_words(&progs, &format!("{intrinsic:?}"), prepare);
    }
}

#[test]
fn a_long_loop_is_taken_over_while_it_runs_and_cold_code_is_left_alone() {
    let _shared = PROCESS.read();
    let progs = compile(
        "void() cold = { host(0); };
        float() main = {
            local float turns = 0; local entity e = self;
            cold();
            while (host(1)) { turns = (turns + 1) & 1023; e.health = (e.health + 3) & 1023; }
            return (turns * 3 - e.health) & 1023;
        };",
    );
    let vm = machine(&progs, Config { budget: u64::MAX, ..jit(Tiering::WhenHot) });
    let (start, turns_left) = (Instant::now(), Rc::new(Cell::new(10_000)));
    vm.define(300, "host", move |vm: &Vm, _: f32| {
        assert!(start.elapsed() < Duration::from_secs(120), "it was never compiled");
        turns_left.update(|turns| turns - i32::from(is_compiled(vm, "main")));
        turns_left.get() > 0
    });
    assert_eq!(run(&vm), Ok(0.0));
    assert!(!is_compiled(&vm, "cold"));
}

#[test]
fn a_loop_that_a_hook_has_invalidated_is_compiled_again() {
    let _shared = PROCESS.read();
    let progs = compile(
        r#"float() one = { return 1; }; float() ten = { return 10; };
        float() main = {
            local float sum = 0;
            for (float i = 0; i < 5000; i++) { if (i == 100) externset(0, ten, "one"); sum += one(); }
            return sum + host(0);
        };"#,
    );
    let vm = machine(&progs, jit(Tiering::Random));
    vm.define(300, "host", |vm: &Vm, _: f32| is_compiled(vm, "main"));
    assert_eq!(run(&vm), Ok(100.0 + 4900.0 * 10.0 + 1.0));
}

#[test]
fn faults_have_the_references_cause_and_stack() {
    let _shared = PROCESS.read();
    let endings = ["self.enemy.health = 1;", "self.action();", "host(0);"];
    for ending in endings {
        let progs = compile(&format!(
            ".void() action; void(float n) deep = {{ if (n) deep(n - 1); else {{ {ending} }} }};
            float() main = {{ deep(40); return 0; }};"
        ));
        let fault = |config| {
            let vm = machine(&progs, config);
            vm.protect_world(true);
            vm.define(300, "host", |_: &Vm, _: f32| Err::<(), _>(Fault::host("refused")));
            run(&vm).unwrap_err()
        };
        for tiering in [Tiering::AtOnce, Tiering::Random] {
            assert_eq!(fault(jit(tiering)), fault(reference()), "{ending}");
        }
    }
}

#[test]
fn the_budget_holds_and_is_whole_again_at_each_entry() {
    let _shared = PROCESS.read();
    let progs = compile(
        "void() step = { host(0); };
        float() main = { for (float i = 0; i < time; i++) step(); return 1; };",
    );
    for tiering in [Tiering::WhenHot, Tiering::AtOnce, Tiering::Random] {
        let vm = machine(&progs, Config { budget: 3000, ..jit(tiering) });
        vm.define(300, "host", |_: &Vm, _: f32| ());
        for (turns, fits) in [(900.0, true), (1600.0, false), (900.0, true)].repeat(20) {
            vm.set(vm.global("time").unwrap(), turns);
            let outcome = run(&vm).map_err(|fault| fault.cause().clone());
            assert_eq!(outcome, if fits { Ok(1.0) } else { Err(Cause::BudgetSpent(3000)) });
        }
    }
}

#[test]
fn a_hook_set_under_native_callers_reaches_them_all() {
    let _shared = PROCESS.read();
    let progs = compile(
        r#"float() one = { return 1; }; float() ten = { return 10; };
        float(float n) nest = {
            local float before = one();
            if (!n) { externset(0, ten, "one"); return 0; }
            local float inner = nest(n - 1);
            return inner + before + one();
        };
        float() main = { return nest(5); };"#,
    );
    assert_eq!(run(&machine(&progs, jit(Tiering::AtOnce))), Ok(55.0));
}

#[test]
fn a_string_in_a_native_frame_outlives_sweeps_that_a_native_loop_needs() {
    let _shared = PROCESS.read();
    let progs = compile(
        "void() litter = { for (float i = 1; i <= 600; i++) text(100000 + i); };
        float() main = { local string kept = text(7); litter(); return length(kept); };",
    );
    let vm = machine(&progs, Config { string_bytes: 32 << 20, ..jit(Tiering::AtOnce) });
    vm.define(301, "text", |_: &Vm, length: f32| "x".repeat(length as usize));
    vm.define(302, "length", |_: &Vm, text: Text| text.len() as f32);
    assert_eq!(run(&vm), Ok(7.0));
}

#[test]
fn a_panic_in_a_builtin_unwinds_past_native_code() {
    let _shared = PROCESS.read();
    let progs = compile("void() inner = { host(0); }; float() main = { inner(); return 1; };");
    let vm = machine(&progs, jit(Tiering::AtOnce));
    vm.define(300, "host", |_: &Vm, _: f32| -> f32 { panic!("from the host") });
    let payload = catch_unwind(AssertUnwindSafe(|| run(&vm))).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"from the host"));
}

#[test]
#[cfg(target_os = "linux")]
fn code_is_never_writable_and_nothing_outlives_its_use() {
    let _alone = PROCESS.write();
    let anonymous = |permissions| {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let rows = maps.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        let sizes = rows.filter(|row| row.len() == 5 && row[1] == permissions).map(|row| {
            let ends = row[0].split('-').map(|end| u64::from_str_radix(end, 16).unwrap());
            ends.reduce(|start, end| end - start).unwrap()
        });
        sizes.sum::<u64>()
    };
    let progs = compile("float() main = { return 1; };");
    let vm = machine(&progs, jit(Tiering::AtOnce));
    for _ in 0..50 {
        // Watching a field invalidates all code, as unloading an addon does.
        vm.watch::<f32>(vm.field("health").unwrap(), 1);
        assert_eq!(run(&vm), Ok(1.0));
        assert!((1..=128 << 10).contains(&anonymous("r-xp")));
        assert_eq!(anonymous("rwxp"), 0);
    }
    drop(vm);
    assert_eq!(anonymous("r-xp"), 0);
}

#[test]
fn an_addons_function_that_stores_a_function_is_compiled_and_undone() {
    let _shared = PROCESS.read();
    let fields = ".float frame, nextthink; .void() think, die;";
    let addon = format!("{fields} void() mine = [1, mine] {{ self.die = mine; }};");
    let (files, main) = (Files::new(), compile(&format!("{fields} void() main = {{}};")));
    files.insert("main.dat", main.to_bytes("main.dat").unwrap());
    files.insert("addon.dat", compile(&addon).to_bytes("addon.dat").unwrap());
    let vm = Vm::new(jit(Tiering::AtOnce), files, "main.dat").unwrap();
    vm.start(["addon.dat"]).unwrap();
    vm.init_entities().unwrap();
    let (entity, mine) = (vm.claim(1).unwrap(), vm.function("mine").unwrap());
    let stored = || ["think", "die"].map(|name| vm.load::<Func>(entity, vm.field(name).unwrap()));
    vm.set(vm.global("self").unwrap(), entity);
    vm.call(mine, ()).unwrap();
    assert_eq!((stored(), vm.is_compiled(mine)), ([mine; 2], true));
    vm.unload_addon("addon.dat").unwrap();
    assert_eq!(stored(), [Func::NULL; 2]);
}

#[test]
fn a_call_that_is_deoptimised_twice_gives_its_caller_its_locals_back() {
    let _shared = PROCESS.read();
    let progs = compile(
        "#pragma TARGET FTE
        float() one = { return 1; }; float() two = { return 2; };
        var float() first = one; var float() second = one;
        void() change_first = { first = two; host(0); };
        void() change_second = { second = two; host(0); };
        float(float depth) recurse = {
            float turn, sum, addressed[2];
            addressed[depth] = 1;
            if (depth == 0) { recurse(1); return depth; }
            sum = first();
            change_first();
            for (turn = 0; turn < 1000; turn++) { sum += second(); if (turn == 900) change_second(); }
            return sum;
        };
        float() main = { return recurse(0); };",
    );
    let vm = machine(&progs, jit(Tiering::AtOnce));
    vm.define(300, "host", |_: &Vm| ());
    assert_eq!(run(&vm), Ok(0.0));
}
