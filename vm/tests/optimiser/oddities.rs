//! What real files do that an optimiser could get wrong. Every engine must give id's result.

use multiprogs_dat::{Def, Function, Opcode, Progs, Statement};
use multiprogs_vm::{Cause, Config, EngineKind, Entity, Field, MAX_DEPTH, Value, Vm};

use super::{compile, machine};

fn each_engine(progs: &Progs, check: impl Fn(&Vm)) {
    for &engine in EngineKind::ALL {
        check(&machine(progs, Config { engine, ..Config::default() }).unwrap());
    }
}

#[track_caller]
fn main_gives<T: Value + PartialEq + std::fmt::Debug>(progs: &Progs, expected: T) {
    each_engine(progs, |vm| {
        for _ in 0..2 {
            assert_eq!(vm.call(vm.function("main").unwrap(), ()).unwrap().get::<T>(), expected);
        }
    });
}

fn function<'a>(progs: &'a mut Progs, name: &str) -> &'a mut Function {
    let index = progs.functions.iter().position(|function| progs.string(function.name) == name);
    &mut progs.functions[index.unwrap()]
}

fn global(progs: &Progs, name: &str) -> u32 {
    progs.global_defs.iter().find(|def| progs.string(def.name) == name).unwrap().offset
}

#[test]
fn a_hook_reaches_a_caller_that_has_inlined_the_old_function() {
    let progs = compile(
        r#"float() one = { return 1; }; float() ten = { return 10; };
        float() main = {
            local float() was = one; local float sum = 0;
            for (float i = 0; i < 4; i++) { sum += one(); if (i == 1) externset(0, ten, "one"); }
            externset(0, was, "one");
            return sum;
        };"#,
    );
    main_gives(&progs, 22.0);
}

#[test]
fn a_missing_argument_is_what_an_inlined_call_left() {
    let progs = compile(
        "float(float a, float b) second = { return b; };
        float() main = { second(1, 7); return second(2); };",
    );
    main_gives(&progs, 7.0);
}

#[test]
fn parameters_outside_the_locals_are_not_restored() {
    let mut progs = compile(
        "float(float n) f = { if (n <= 1) return 1; return f(n - 1) * n; };
        float() main = { return f(5); };",
    );
    main_gives(&progs, 120.0);
    function(&mut progs, "f").local_words = 0;
    main_gives(&progs, 1.0);
}

#[test]
fn return_copies_the_two_words_after_a_float() {
    let progs = compile("float() main = { local vector v = '4 5 6'; v_y = v_x * 2; return v_x; };");
    main_gives(&progs, [4.0, 8.0, 6.0]);
}

#[test]
fn a_vector_without_defs_keeps_what_another_function_put_in_it() {
    let mut progs = compile(
        "vector kept; void() fill = { kept_y = 5; kept_z = 6; };
        vector() take = { kept_x = 4; return kept; };
        vector() main = { fill(); note(0); return take(); };",
    );
    let kept = global(&progs, "kept");
    progs.global_defs.retain(|def| !(kept..kept + 3).contains(&def.offset));
    main_gives(&progs, [4.0, 5.0, 6.0]);
}

#[test]
fn a_variable_among_the_locals_is_seen_by_other_functions() {
    let mut progs = compile(
        "float seen; float() peek = { return seen; };
        float() main = { local float x; x = 3; return peek() + x; };",
    );
    let (seen, local) = (global(&progs, "seen"), function(&mut progs, "main").first_local);
    let peek = function(&mut progs, "peek").first_statement as usize;
    assert_eq!(progs.statements[peek].operands[0], seen);
    progs.statements[peek].operands[0] = local;
    main_gives(&progs, 6.0);
}

#[test]
fn a_jump_may_leave_its_function() {
    let mut progs = compile("float() nine = { return 9; }; float() main = { return 1; };");
    let [from, to] = ["main", "nine"].map(|name| function(&mut progs, name).first_statement);
    progs.statements[from as usize] = Statement::new(Opcode::GOTO, (to - from) as u32, 0, 0);
    main_gives(&progs, 9.0);
}

#[test]
fn the_stack_overflows_in_a_function_that_was_inlined() {
    let progs = compile("void() leaf = { time = time + 1; }; void() main = { leaf(); main(); };");
    each_engine(&progs, |vm| {
        let fault = vm.call(vm.function("main").unwrap(), ()).unwrap_err();
        assert_eq!((fault.cause(), fault.stack().len()), (&Cause::StackOverflow, MAX_DEPTH));
        assert_eq!(vm.get(vm.global::<f32>("time").unwrap()), MAX_DEPTH as f32 - 1.0);
    });
}

#[test]
fn a_long_loop_takes_no_native_stack() {
    let progs = compile(
        "float() main = {
            for (float i = 0; i < 500000; i++) { self.health = i & 7; if (self.health == 9) note(i); }
            return i;
        };",
    );
    let run = move || main_gives(&progs, 500_000.0);
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}

/// Puts `new` in place of the first `old` in `f`, which must stay on the fast path.
fn with_opcode(source: &str, old: Opcode, new: Opcode) -> Progs {
    let mut progs = compile(source);
    let first = function(&mut progs, "f").first_statement as usize;
    let at = first + progs.statements[first..].iter().position(|it| it.op == old).unwrap();
    progs.statements[at].op = new;
    let vm = machine(&progs, Config::default()).unwrap();
    assert_ne!(vm.optimised_listing(vm.function("f").unwrap()), "not optimised\n");
    progs
}

#[test]
fn the_word_before_an_array_bounds_a_fetch() {
    let source =
        "var int last = 1; var float a = 5, b = 6, c = 7; float(float i) f = { return a + i; };";
    each_engine(&with_opcode(source, Opcode::ADD_F, Opcode::FETCH_GBL_F), |vm| {
        let call = |index: f32| vm.call(vm.function("f").unwrap(), (index,));
        assert_eq!([0.0, 1.9].map(|index| call(index).unwrap().get::<f32>()), [5.0, 6.0]);
        assert_eq!(call(2.0).unwrap_err().cause(), &Cause::OutOfBounds(2));
        assert_eq!(call(-1.0).unwrap_err().cause(), &Cause::OutOfBounds(-1));
    });
}

#[test]
fn a_random_vector_takes_a_number_for_each_axis() {
    let source = "vector(vector low, vector high) f = { return low + high; };";
    let progs = with_opcode(source, Opcode::ADD_V, Opcode::RANDV2);
    let dice = machine(&progs, Config::default()).unwrap();
    let expected = [1.0, 2.0, 3.0].map(|low| low + dice.random() * 8.0);
    each_engine(&progs, |vm| {
        let result = vm.call(vm.function("f").unwrap(), ([1.0, 2.0, 3.0], [9.0, 10.0, 11.0]));
        assert_eq!(result.unwrap().get::<[f32; 3]>(), expected);
    });
}

#[test]
fn a_field_in_a_variable_is_checked_as_a_constant_one_is() {
    let progs = compile("float(entity e, .float field) f = { e.field = 3; return e.field; };");
    each_engine(&progs, |vm| {
        vm.protect_world(true);
        let (health, entity) = (vm.field::<f32>("health").unwrap(), vm.entity(1));
        let call =
            |entity, field| vm.call(vm.function("f").unwrap(), (entity, Field::<f32>::at(field)));
        let cause = |entity, field| call(entity, field).unwrap_err().cause().clone();
        assert_eq!(call(entity, health.offset()).unwrap().get::<f32>(), 3.0);
        assert_eq!(vm.load(entity, health), 3.0);
        assert_eq!(cause(Entity::WORLD, health.offset()), Cause::WorldWrite);
        assert_eq!(cause(Entity(entity.0 + 64), health.offset()), Cause::BadEntity(entity.0 + 64));
        for field in [vm.stride() / 4 - 1, 1 << 17, 1 << 30, u32::MAX] {
            assert_eq!(cause(entity, field), Cause::BadField(field));
        }
    });
}

#[test]
fn a_function_may_become_hot_in_the_middle_of_its_recursion() {
    let progs = compile(
        "float(float n) weigh = { if (n == 0) return 1; if (n == 1) return 1; if (n == 2) return 1; if (n == 3) return 1; return 1; };
        float(float n) calls = { if (n < 2) return weigh(n); local float left = calls(n - 1); return left + calls(n - 2) + weigh(n); };
        float() main = { return calls(22); };",
    );
    main_gives(&progs, 57313.0);
}

#[test]
fn the_dummy_statement_may_jump_into_a_function() {
    let mut progs = compile("float() main = { return time + 3; };");
    let last = function(&mut progs, "main").first_statement as u32 + 1;
    progs.statements[0] = Statement::new(Opcode::GOTO, last, 0, 0);
    main_gives(&progs, 3.0);
}

#[test]
fn a_frame_of_no_words_may_lie_anywhere() {
    for first_local in [14_336, u32::MAX] {
        let mut progs = compile("float() main = { return 3; };");
        let main = function(&mut progs, "main");
        *main = Function { first_local, local_words: 0, parameter_count: 2, ..*main };
        main_gives(&progs, 3.0);
    }
}

#[test]
fn a_frame_may_not_start_at_the_last_address() {
    let mut progs = compile("float(float n) main = { return 3; };");
    function(&mut progs, "main").first_local = u32::MAX;
    assert!(machine(&progs, Config::default()).is_none());
}

#[test]
fn a_jump_may_lead_to_the_dummy_statement() {
    let mut progs = compile("float() main = { return time + 3; };");
    let last = function(&mut progs, "main").first_statement as usize + 1;
    assert_eq!(progs.statements[last].op, Opcode::RETURN);
    progs.statements[0] = progs.statements[last];
    progs.statements[last] = Statement::new(Opcode::GOTO, (last as u32).wrapping_neg(), 0, 0);
    main_gives(&progs, 3.0);
}

/// Compiles a source whose globals `t` and `t_…` have no names, as a compiler's temporaries have none.
fn with_nameless_t(source: &str) -> Progs {
    let mut progs = compile(&format!("float t; {source}"));
    let is_named =
        |def: &&Def| progs.string(def.name).split(|&byte| byte == b'_').next() != Some(b"t");
    progs.global_defs = progs.global_defs.iter().filter(is_named).copied().collect();
    progs
}

#[test]
fn a_nameless_vector_is_passed_whole_after_its_parts_are_changed() {
    for (changes, expected) in [
        ("t_v_x = seen; t_v_y = seen;", [2.0, 2.0, 6.0]),
        ("seen = t_v_y + t_v_z; t_v_x = seen;", [10.0, 4.0, 6.0]),
        ("if (seen) t_v_x = 7; if (seen) t_v_y = 8; seen = t_v_y;", [7.0, 8.0, 6.0]),
    ] {
        let progs = with_nameless_t(&format!(
            "float seen; vector given, kept, t_v;
            void(float a, vector v) keep = {{ kept = v; note(a); }};
            vector() main = {{
                given = '1 2 3'; seen = 2; note(0);
                t = seen * 2; t_v = given * seen; {changes}
                keep(t, t_v);
                return kept;
            }};"
        ));
        main_gives(&progs, expected);
    }
}

#[test]
fn a_temporary_that_is_held_over_a_builtin_is_still_a_register_elsewhere() {
    let users: String = (0..4)
        .map(|n| format!("float(float x) f{n} = {{ t = x * 3; return t + {n}; }};"))
        .collect();
    let progs = with_nameless_t(&format!(
        "{users} float() main = {{ t = f1(2) * 2; note(1); note(2); return t + 1; }};"
    ));
    main_gives(&progs, 15.0);
    let vm = machine(&progs, Config::default()).unwrap();
    let listing = vm.optimised_listing(vm.function("f0").unwrap());
    assert!(listing.contains("MulF") && !listing.contains("global"), "{listing}");
}

#[test]
fn a_nameless_variable_brings_a_value_back_through_a_builtin() {
    let progs = with_nameless_t(
        "void(void() action) run = #301; void() touch = { t = 7; };
        float() main = { t = 0; run(touch); return t; };",
    );
    each_engine(&progs, |vm| {
        vm.define(301, "run", |vm: &Vm, action: multiprogs_vm::Func| vm.call(action, ()));
        assert_eq!(vm.call(vm.function("main").unwrap(), ()).unwrap().get::<f32>(), 7.0);
    });
}

#[test]
fn a_vector_may_be_loaded_over_the_local_that_held_its_entity() {
    let progs = compile(
        "entity g, h; float skip; vector out;
        vector() main = {
            local union { entity e; vector v; } u;
            g = self; g.origin = '1 2 3'; note(0);
            u.e = g;
            if (skip) { skip = 0; g = h; h = u.e; return '0 0 0'; }
            u.v = g.origin;
            g.origin = '0 0 0';
            out = u.v; note(0);
            return out;
        };",
    );
    main_gives(&progs, [1.0, 2.0, 3.0]);
}

#[test]
fn each_call_of_a_builtin_is_paid_for() {
    let calls = "note(0);".repeat(50);
    let progs =
        compile(&format!("void() main = {{ for (float i = 0; i < 100; i++) {{ {calls} }} }};"));
    for &engine in EngineKind::ALL {
        let vm = machine(&progs, Config { engine, budget: 2000, ..Config::default() }).unwrap();
        let fault = vm.call(vm.function("main").unwrap(), ()).unwrap_err();
        assert_eq!(fault.cause(), &Cause::BudgetSpent(2000), "{engine:?}");
    }
}
