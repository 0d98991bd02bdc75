//! Turns a plan into a Cranelift function, in one pass.
//!
//! Registers become SSA values as it goes, and it remembers what has been loaded and checked, which
//! makes Cranelift's optimiser unnecessary. Compile time counts as run time, so all faults leave
//! through one block, and all calls that cannot go on through another.

#![forbid(unsafe_code)]

mod arithmetic;
mod branchless;
mod calls;
mod comparisons;
mod facts;
mod flags;
mod flow;
mod joins;
mod memory;
mod words;

use std::collections::VecDeque;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, Function, InstBuilder, Value};
use cranelift_codegen::isa::TargetIsa;
use facts::{Fact, Facts};
use joins::Join;
use words::Word;

use super::demand::{Demand, Demands};
use super::plan::Plan;
use super::runtime::Check;
use crate::memory::Access;
use crate::optimise::{Instr, Kind, Label, Slot};

/// The words of an operand. Those beyond its width are zero.
type Words = [Word; 3];

struct Translator<'a> {
    plan: &'a Plan,
    demands: &'a Demands,
    /// For the head of each loop, the slots that are known to hold entities.
    entities: &'a [Vec<Slot>],
    cursor: FuncCursor<'a>,
    is_x86: bool,
    /// The function's arguments. The depth is its own.
    memory: Value,
    vm: Value,
    depth: Value,
    budget: Value,
    registers: Vec<Word>,
    facts: Facts,
    /// Whether control can reach the cursor.
    is_reached: bool,
    /// In a [`branchless`] stretch, whether the program would have come this way.
    guard: Option<Value>,
    /// By label.
    joins: Vec<Join>,
    /// What the jumps to each label must carry, and have yet to be given.
    owed: VecDeque<(Label, Fact)>,
    /// Takes a failed [`Check`] and its value.
    failure: Option<Block>,
    /// Takes the result of a call after which the code cannot go on.
    abandonment: Option<Block>,
}

/// Fills an empty function.
pub(super) fn translate(plan: &Plan, isa: &dyn TargetIsa, function: &mut Function) -> Option<()> {
    (isa.pointer_type() == I64).then_some(())?;
    let demands = Demands::of(plan)?;
    let entities = super::checked::at_loop_heads(plan, &demands);
    function.signature = calls::signature(isa.default_call_conv(), [I64; 5], I64);
    let mut cursor = FuncCursor::new(function);
    let entry = cursor.func.dfg.make_block();
    cursor.insert_block(entry);
    let [memory, vm, depth, budget, request] =
        [I64; 5].map(|ty| cursor.func.dfg.append_block_param(entry, ty));
    let mut translator = Translator {
        plan,
        demands: &demands,
        entities: &entities,
        cursor,
        is_x86: isa.name() == "x64",
        memory,
        vm,
        depth,
        budget,
        registers: vec![Word::ZERO; plan.registers as usize],
        facts: Facts::default(),
        is_reached: true,
        guard: None,
        joins: plan.loop_heads.iter().map(|_| Join::default()).collect(),
        owed: VecDeque::new(),
        failure: None,
        abandonment: None,
    };
    translator.prologue(request);
    let mut index = 0;
    while index < plan.instrs.len() {
        index = translator.instruction(index);
    }
    translator.epilogue();
    translator.pass_carried();
    Some(())
}

impl Translator<'_> {
    /// Gives the index of the next.
    fn instruction(&mut self, index: usize) -> usize {
        let instr = &self.plan.instrs[index];
        match instr.kind {
            Kind::Label(label) => self.label(index, label),
            _ if !self.is_reached => {}
            _ if let Some(stretch) = self.stretch(index) => {
                self.branchless(index, stretch);
                return stretch.end;
            }
            _ => self.operation(index, instr, self.demands.results[index]),
        }
        index + 1
    }

    fn operation(&mut self, index: usize, instr: &Instr, demands: [Demand; 3]) {
        let [a, b, c] = [0, 1, 2].map(|arg| self.argument(instr, arg, demands));
        match instr.kind {
            Kind::Move(_) => self.write(instr, a, demands),
            Kind::Calc(calc) => {
                let result = self.calculate(calc, a, b);
                self.write(instr, result, demands);
            }
            Kind::Branch(calc, when, label) => {
                let result = self.holds(calc, a, b);
                self.branch(result, when, label, instr.origin);
            }
            Kind::Jump(label) => self.jump(label, instr.origin),
            Kind::Call(number) => self.call(number as usize, a[0]),
            Kind::Return => self.leave(),
            Kind::State => self.state(instr, a[0], b[0]),
            Kind::CheckWritable => {
                instr.fields().for_each(|field| _ = self.writable(field, instr.origin));
            }
            Kind::FieldAddress => {
                let offset = self.variable_field(index, a[0], b[0], 1, Access::Plain);
                let pointer = self.cursor.ins().ireduce(I32, offset);
                self.write(instr, Word::Value(pointer).alone(), demands);
            }
            Kind::LoadField(_) | Kind::LoadPointer(_) => self.load_indirect(index, a[0], b[0]),
            Kind::StoreField(_) | Kind::StorePointer(_) => {
                self.store_indirect(index, a[0], b[0], c)
            }
            Kind::BoundCheck => self.check_bounds(instr, [a[0], b[0], c[0]]),
            Kind::Label(_) | Kind::Forget => {}
        }
    }

    fn check_bounds(&mut self, instr: &Instr, words: Words) {
        let [index, low, end] = words.map(|word| self.bits(word));
        if words[1] != Word::ZERO {
            let is_enough = self.cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, low);
            self.require(is_enough, Check::Bounds, instr.origin, Some(index));
        }
        let is_within = self.cursor.ins().icmp(IntCC::UnsignedLessThan, index, end);
        self.require(is_within, Check::Bounds, instr.origin, Some(index));
    }
}
