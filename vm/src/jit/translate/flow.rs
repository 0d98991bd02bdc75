//! Jumps, and the side exits for failed checks.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, Type, Value};

use super::Translator;
use super::words::Word;
use crate::jit::runtime::Check;
use crate::optimise::{Label, Origin};

impl Translator<'_> {
    pub(super) fn new_block(&mut self, parameters: &[Type]) -> Block {
        let dfg = &mut self.cursor.func.dfg;
        let block = dfg.make_block();
        parameters.iter().for_each(|&ty| _ = dfg.append_block_param(block, ty));
        block
    }

    /// Goes on in `block`, and gives its first parameters.
    pub(super) fn enter<const N: usize>(&mut self, block: Block) -> [Value; N] {
        self.cursor.insert_block(block);
        std::array::from_fn(|index| self.cursor.func.dfg.block_params(block)[index])
    }

    pub(super) fn enter_cold<const N: usize>(&mut self, block: Block) -> [Value; N] {
        let parameters = self.enter(block);
        self.cursor.func.layout.set_cold(block);
        parameters
    }

    /// Goes on if `condition` holds, and otherwise jumps to `exit`.
    pub(super) fn exit_unless(&mut self, condition: Value, exit: Block, arguments: &[BlockArg]) {
        let next = self.new_block(&[]);
        self.cursor.ins().brif(condition, next, &[], exit, arguments);
        self.cursor.insert_block(next);
    }

    /// Gives `quick` if `condition` holds, and otherwise what `slow` emits.
    pub(super) fn quickly_or(
        &mut self,
        condition: Value,
        quick: Value,
        slow: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (detour, join) =
            (self.new_block(&[]), self.new_block(&[self.type_of(Word::Value(quick))]));
        self.cursor.ins().brif(condition, join, &[quick.into()], detour, &[]);
        let [] = self.enter_cold(detour);
        let result = slow(self);
        self.cursor.ins().jump(join, &[result.into()]);
        let [result] = self.enter(join);
        result
    }

    /// Faults unless `condition` holds. `value` goes into the message.
    pub(super) fn require(
        &mut self,
        condition: Value,
        check: Check,
        origin: Origin,
        value: Option<Value>,
    ) {
        let (next, side) = (self.new_block(&[]), self.new_block(&[]));
        self.cursor.ins().brif(condition, next, &[], side, &[]);
        self.fail_in(side, check, origin, value);
        self.cursor.insert_block(next);
    }

    fn fail_in(&mut self, side: Block, check: Check, origin: Origin, value: Option<Value>) {
        let failure = self.failure.unwrap_or_else(|| self.new_block(&[I64, I32]));
        self.failure = Some(failure);
        let [] = self.enter_cold(side);
        let (what, value) = (self.address(check.at(origin)), value.unwrap_or_else(|| self.int(0)));
        self.cursor.ins().jump(failure, &[what.into(), value.into()]);
    }

    /// A jump that costs nothing.
    pub(super) fn jump_to(&mut self, label: Label) {
        let block = self.block_of(label);
        let jump = self.cursor.ins().jump(block, &[]);
        self.add_edge(jump, label);
    }

    pub(super) fn jump(&mut self, label: Label, origin: Origin) {
        match self.is_behind(label) {
            true => self.jump_back(label, origin),
            false => self.jump_to(label),
        }
        self.is_reached = false;
    }

    fn jump_back(&mut self, label: Label, origin: Origin) {
        let (head, spent, unpaid) = (self.block_of(label), self.new_block(&[]), self.budget);
        self.budget = self.cursor.ins().iadd_imm_s(unpaid, -1);
        let is_paid = self.is_not_negative(self.budget);
        let branch = self.cursor.ins().brif(is_paid, head, &[], spent, &[]);
        self.add_edge(branch, label);
        self.fail_in(spent, Check::Budget, origin, None);
        self.budget = unpaid;
    }

    /// Cranelift lays the second arm of a branch out first, so that is the one to run on into.
    pub(super) fn branch(&mut self, result: Word, when: bool, label: Label, origin: Origin) {
        if let Word::Constant(bits) = result {
            if (bits != 0) == when {
                self.jump(label, origin);
            }
            return;
        }
        let next = self.new_block(&[]);
        if self.is_behind(label) {
            let (leaves, latch) = (self.condition(result, !when), self.new_block(&[]));
            self.cursor.ins().brif(leaves, next, &[], latch, &[]);
            self.cursor.insert_block(latch);
            self.jump_back(label, origin);
        } else {
            let (jumps, target) = (self.condition(result, when), self.block_of(label));
            let branch = self.cursor.ins().brif(jumps, target, &[], next, &[]);
            self.add_edge(branch, label);
        }
        self.cursor.insert_block(next);
    }
}
