//! Statements as old versions of `fteqcc -Tfte` wrote them.

use multiprogs_compiler::{Options, Target};
use multiprogs_dat::{Opcode, Statement};
use multiprogs_vm::EngineKind;

use crate::support::{call, float_bits, load_on, progs};

/// Global 0 is also the offset of every plain store through a pointer, so it must stay zero.
#[test]
fn an_update_through_a_pointer_may_name_global_0_for_its_result() {
    let source = "entity() spawn = #14; .float health, frags; entity e; float sum;
        void() step = { e.health = 1; e.frags = 5; };
        void() main = { e = spawn(); for (float i = 0; i < 100; i++) step(); sum = e.health + e.frags; };";
    let mut progs = progs(source, &Options { target: Target::Fte, ..Options::default() });
    let store = progs.statements.iter_mut().find(|it| it.op == Opcode::STOREP_F).unwrap();
    *store = Statement { op: Opcode::ADDSTOREP_F, ..*store };
    for &engine in EngineKind::ALL {
        let vm = load_on(engine, &progs);
        call(&vm, "main").unwrap();
        assert_eq!(float_bits(&vm, "sum"), 105.0_f32.to_bits());
    }
}
