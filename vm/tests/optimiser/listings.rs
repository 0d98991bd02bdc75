//! Each test is a function `f` and its optimised form.

use insta::assert_snapshot;
use multiprogs_dat::Progs;
use multiprogs_vm::Config;

fn listing(source: &str) -> String {
    let vm = super::machine(&super::compile(source), Config::default()).unwrap();
    vm.optimised_listing(vm.function("f").unwrap())
}

#[test]
fn an_update_of_a_field_is_one_instruction() {
    assert_snapshot!(listing("void(float n) f = { self.health = self.health - n; };"), @r"
    self.health = SubF(self.health, arg0)
    result:3 = '0 0 0'
    return
    ");
}

#[test]
fn logic_becomes_branches_that_read_fields() {
    let source = "void() f = { if (self.health > 0 && !(self.flags & 8)) note(1); };";
    assert_snapshot!(listing(source), @r"
        unless GtF(self.health, 0) goto L0
        if BitAndF(self.flags, 8) goto L0
        arg0 = 1
        call note
    L0:
        result:3 = '0 0 0'
        return
    ");
}

#[test]
fn a_load_that_may_fault_is_not_skipped() {
    let source = "void(entity e) f = { if (time > 0 && e.health > 0) note(1); };";
    assert_snapshot!(listing(source), @r"
        r0 = arg0.health
        unless GtF(time, 0) goto L0
        unless GtF(r0, 0) goto L0
        arg0 = 1
        call note
    L0:
        result:3 = '0 0 0'
        return
    ");
}

#[test]
fn small_functions_and_intrinsics_are_inlined() {
    let source = "float(entity e) range = { return vlen(e.origin - self.origin); };
        void() f = { self.health = range(self.enemy) / 4; };";
    assert_snapshot!(listing(source), @r"
    CheckWritable(self.health)
    r0 = self.enemy
    arg0:3 = SubV(r0.origin, self.origin)
    result = Length(arg0:3)
    self.health = MulF(result, 0.25)
    result:3 = '0 0 0'
    return
    ");
}

#[test]
fn a_loop_tests_at_its_end() {
    let source = "void(entity e) f = { while (e.health < 100) e = e.enemy; self = e; };";
    assert_snapshot!(listing(source), @r"
        r0 = arg0
        unless LtF(arg0.health, 100) goto L0
    L1:
        r0 = r0.enemy
        if LtF(r0.health, 100) goto L1
    L0:
        self = r0
        result:3 = '0 0 0'
        return
    ");
}

#[test]
fn temporaries_that_fteqcc_overlaps_with_locals_are_registers() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../benches/workloads/dat/nbody.dat");
    let progs = Progs::read(file, &std::fs::read(file).unwrap()).unwrap();
    let vm = super::machine(&progs, Config::default()).unwrap();
    let listing = vm.optimised_listing(vm.function("attract").unwrap());
    assert!(listing.contains("Length(") && !listing.contains("global"), "{listing}");
}
