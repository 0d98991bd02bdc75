//! Each test is a function `f` and its optimised form.

use insta::assert_snapshot;
use multiprogs_vm::Config;

fn listing(source: &str) -> String {
    let vm = super::machine(&super::compile(source), Config::default()).unwrap();
    vm.optimised_listing(vm.function("f").unwrap())
}

#[test]
fn an_update_of_a_field_is_one_instruction() {
    assert_snapshot!(listing("void(float n) f = { self.health = self.health - n; };"), @"");
}

#[test]
fn logic_becomes_branches_that_read_fields() {
    let source = "void() f = { if (self.health > 0 && !(self.flags & 8)) note(1); };";
    assert_snapshot!(listing(source), @"");
}

#[test]
fn a_load_that_may_fault_is_not_skipped() {
    let source = "void(entity e) f = { if (time > 0 && e.health > 0) note(1); };";
    assert_snapshot!(listing(source), @"");
}

#[test]
fn small_functions_and_intrinsics_are_inlined() {
    let source = "float(entity e) range = { return vlen(e.origin - self.origin); };
        void() f = { self.health = range(self.enemy) / 4; };";
    assert_snapshot!(listing(source), @"");
}

#[test]
fn a_loop_tests_at_its_end() {
    let source = "void(entity e) f = { while (e.health < 100) e = e.enemy; self = e; };";
    assert_snapshot!(listing(source), @"");
}

#[test]
fn a_statement_without_effect_does_not_spoil_other_functions() {
    let source = "void() typo = { time + (time * 2 == time * 3); }; float() half = { return time / 3; };
        void() f = { if (time * 3 < time * time) note(1); };";
    assert_snapshot!(listing(source), @"");
}
