//! Labels, jumps, and the side exits for failed checks.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, BlockArg, Inst, InstBuilder, Type, Value};

use super::Translator;
use super::words::{Facts, Word, preferred_type};
use crate::jit::runtime::Check;
use crate::optimise::{Label, Origin};

/// A forward jump. Its arguments are added when its label is reached, and all others are known.
pub(super) struct Edge {
    branch: Inst,
    /// The budget, and then each register whose value is needed at the label.
    words: Vec<Word>,
    facts: Facts,
}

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

    fn block_of(&mut self, label: Label) -> Block {
        let block = self.labels[label.0 as usize].unwrap_or_else(|| self.new_block(&[]));
        *self.labels[label.0 as usize].insert(block)
    }

    fn is_behind(&self, label: Label) -> bool {
        let layout = &self.cursor.func.layout;
        self.labels[label.0 as usize].is_some_and(|block| layout.is_block_inserted(block))
    }

    fn words_for(&self, label: Label) -> Vec<Word> {
        let registers = self.demands.at_labels[label.0 as usize].values();
        let words = registers.map(|(register, _)| self.registers[register as usize]);
        [Word::Value(self.budget)].into_iter().chain(words).collect()
    }

    fn add_edge(&mut self, branch: Inst, label: Label) {
        let edge = Edge { branch, words: self.words_for(label), facts: self.facts.clone() };
        self.edges[label.0 as usize].push(edge);
    }

    pub(super) fn jump_forward(&mut self, label: Label) {
        let block = self.block_of(label);
        let jump = self.cursor.ins().jump(block, &[]);
        self.add_edge(jump, label);
    }

    pub(super) fn jump(&mut self, label: Label, origin: Origin) {
        match self.is_behind(label) {
            true => self.jump_back(label, origin),
            false => self.jump_forward(label),
        }
        self.is_reached = false;
    }

    fn jump_back(&mut self, label: Label, origin: Origin) {
        let (head, spent) = (self.block_of(label), self.new_block(&[]));
        let mut words = self.words_for(label);
        let budget = self.cursor.ins().iadd_imm_s(self.budget, -1);
        words[0] = Word::Value(budget);
        let types: Vec<Type> = self.cursor.func.dfg.block_param_types(head).collect();
        let typed = words.into_iter().zip(types).map(|(word, ty)| self.typed(word, ty).into());
        let arguments: Vec<BlockArg> = typed.collect();
        let is_paid = self.is_not_negative(budget);
        self.cursor.ins().brif(is_paid, head, &arguments, spent, &[]);
        self.fail_in(spent, Check::Budget, origin, None);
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

    /// Joins the paths to a label. At the head of a loop, more are to come, so nothing is assumed.
    pub(super) fn label(&mut self, label: Label) {
        if self.is_reached {
            self.jump_forward(label);
        }
        let edges = std::mem::take(&mut self.edges[label.0 as usize]);
        let is_head = self.plan.loop_heads[label.0 as usize];
        self.is_reached = is_head || !edges.is_empty();
        if !self.is_reached {
            return;
        }
        let block = self.block_of(label);
        if let Word::Value(budget) = self.join(block, &edges, is_head, 0, Some(I64)) {
            self.budget = budget;
        }
        for (place, (register, demand)) in
            (1..).zip(self.demands.at_labels[label.0 as usize].values())
        {
            self.registers[register as usize] =
                self.join(block, &edges, is_head, place, preferred_type(demand));
        }
        let mut facts = edges.into_iter().map(|edge| edge.facts).filter(|_| !is_head);
        self.facts = facts.next().unwrap_or_default();
        facts.for_each(|other| self.facts.keep_common(&other));
        self.cursor.func.layout.append_block(block);
        self.cursor.goto_bottom(block);
        self.entities[label.0 as usize].iter().for_each(|&slot| self.trust(slot));
    }

    /// One word of the edges, as a parameter of `block` unless they agree on it.
    fn join(
        &mut self,
        block: Block,
        edges: &[Edge],
        is_head: bool,
        place: usize,
        ty: Option<Type>,
    ) -> Word {
        let mut words = edges.iter().map(|edge| edge.words[place]);
        let first = words.clone().next().unwrap_or(Word::ZERO);
        if !is_head && words.clone().all(|word| word == first) {
            return first;
        }
        let computed = words.find(|word| matches!(word, Word::Value(_)));
        let ty = ty.unwrap_or(self.type_of(computed.unwrap_or(first)));
        for edge in edges {
            self.cursor.goto_inst(edge.branch);
            let value = self.typed(edge.words[place], ty);
            self.pass(edge.branch, block, value);
        }
        Word::Value(self.cursor.func.dfg.append_block_param(block, ty))
    }

    /// Adds an argument to the arm of `branch` that leads to `block`.
    fn pass(&mut self, branch: Inst, block: Block, value: Value) {
        let dfg = &mut self.cursor.func.dfg;
        let arms = dfg.insts[branch]
            .branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables);
        for arm in arms {
            if arm.block(&dfg.value_lists) == block {
                arm.append_argument(value, &mut dfg.value_lists);
            }
        }
    }
}
