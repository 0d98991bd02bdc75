//! Where paths meet: the parameters of each label's block, and the arguments of each jump to it.
//!
//! A float that is stored and soon loaded again takes three times as long as a multiplication to
//! arrive. So paths also carry the globals and fields that they have stored, if those are read.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::types::{F32, I64};
use cranelift_codegen::ir::{Block, Inst, Type, Value, ValueDef};

use super::Translator;
use super::facts::{Fact, Facts, Known};
use super::words::{Word, preferred_type};
use crate::optimise::{FieldOf, Instr, Kind, Label, Operand, Slot};

/// All that is known of the ways to one label.
#[derive(Default)]
pub(super) struct Join {
    block: Option<Block>,
    edges: Vec<Edge>,
    /// The globals and fields that have become parameters of the block.
    carried: Vec<(Fact, Value)>,
}

/// A jump. Its arguments are added as it becomes clear what they must be.
struct Edge {
    branch: Inst,
    /// The budget, and then each register whose value is needed at the label.
    words: Vec<Word>,
    facts: Facts,
}

impl Translator<'_> {
    pub(super) fn block_of(&mut self, label: Label) -> Block {
        let block = &mut self.joins[label.0 as usize].block;
        *block.get_or_insert_with(|| self.cursor.func.dfg.make_block())
    }

    pub(super) fn is_behind(&self, label: Label) -> bool {
        let block = self.joins[label.0 as usize].block;
        block.is_some_and(|block| self.cursor.func.layout.is_block_inserted(block))
    }

    /// Whether a jump so far leads to a label, or one back to it will.
    pub(super) fn is_entered(&self, label: Label) -> bool {
        !self.joins[label.0 as usize].edges.is_empty() || self.plan.loop_heads[label.0 as usize]
    }

    /// Notes that `branch`, which is the last instruction so far, leads to `label`.
    pub(super) fn add_edge(&mut self, branch: Inst, label: Label) {
        let registers = self.demands.at_labels[label.0 as usize].values();
        let words = registers.map(|(register, _)| self.registers[register as usize]);
        let words = [Word::Value(self.budget)].into_iter().chain(words).collect();
        let edge = Edge { branch, words, facts: self.facts.clone() };
        if self.is_behind(label) {
            let (block, here) = (self.block_of(label), self.cursor.position());
            for (place, &word) in edge.words.iter().enumerate() {
                let parameter = self.cursor.func.dfg.block_params(block)[place];
                self.pass(branch, block, word, self.type_of(Word::Value(parameter)));
            }
            self.cursor.set_position(here);
        }
        self.joins[label.0 as usize].edges.push(edge);
    }

    /// Joins the paths to the label at `index`. At the head of a loop, more are to come.
    pub(super) fn label(&mut self, index: usize, label: Label) {
        if self.is_reached {
            self.jump_to(label);
        }
        let edges = std::mem::take(&mut self.joins[label.0 as usize].edges);
        let is_head = self.plan.loop_heads[label.0 as usize];
        self.is_reached = is_head || !edges.is_empty();
        if !self.is_reached {
            return;
        }
        let block = self.block_of(label);
        if let Word::Value(budget) = self.merge(block, &edges, is_head, 0, Some(I64)) {
            self.budget = budget;
        }
        for (place, (register, demand)) in
            (1..).zip(self.demands.at_labels[label.0 as usize].values())
        {
            self.registers[register as usize] =
                self.merge(block, &edges, is_head, place, preferred_type(demand));
        }
        self.cursor.func.layout.append_block(block);
        self.cursor.goto_bottom(block);
        if is_head {
            self.facts = self.round_the_loop(index, label);
            self.entities[label.0 as usize].iter().for_each(|&slot| self.trust(slot));
        } else {
            self.facts = self.in_common(label, &edges);
        }
        self.joins[label.0 as usize].edges = edges;
    }

    /// One word of the edges, as a parameter of `block` unless they agree on it.
    fn merge(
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
        edges.iter().for_each(|edge| self.pass(edge.branch, block, edge.words[place], ty));
        Word::Value(self.cursor.func.dfg.append_block_param(block, ty))
    }

    /// Adds an argument to the arm of `branch` that leads to `block`, and leaves the cursor there.
    fn pass(&mut self, branch: Inst, block: Block, word: Word, ty: Type) {
        self.cursor.goto_inst(branch);
        let value = self.typed(word, ty);
        let dfg = &mut self.cursor.func.dfg;
        let arms = dfg.insts[branch]
            .branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables);
        for arm in arms {
            if arm.block(&dfg.value_lists) == block {
                arm.append_argument(value, &mut dfg.value_lists);
            }
        }
    }

    /// What all the edges know, and what some of them can carry.
    fn in_common(&self, label: Label, edges: &[Edge]) -> Facts {
        let mut common = edges[0].facts.clone();
        edges[1..].iter().for_each(|edge| common.keep_common(&edge.facts));
        // A path that lacks a field will load it, so each must have checked the entity.
        let mut checked = edges[0].facts.clone();
        edges[1..].iter().for_each(|edge| checked.forget(|fact| edge.facts.get(fact).is_none()));
        for (fact, known) in edges.iter().flat_map(|edge| edge.facts.all()) {
            let is_fresh_float = match known {
                Known::Stored(word) => self.type_of(word) == F32,
                Known::Carriable(_) => true,
                Known::Made(_) => false,
            };
            let is_loadable = match fact {
                Fact::Field(entity, _) => checked.get(Fact::Entity(entity)).is_some(),
                _ => true,
            };
            if is_fresh_float && is_loadable && common.get(fact).is_none() {
                common.learn(fact, Known::Carriable(label));
            }
        }
        common
    }

    /// What one turn of the loop whose head is at `index` may store for the next.
    fn round_the_loop(&self, index: usize, label: Label) -> Facts {
        /// Only a short loop has to wait for its own stores, and it has few entities.
        const MAX_INSTRS: usize = 512;
        const MAX_ENTITIES: usize = 4;
        let rest = &self.plan.instrs[index..self.plan.instrs.len().min(index + MAX_INSTRS)];
        let body = &rest[..rest.iter().rposition(|it| it.target() == Some(label)).unwrap_or(0)];
        let mut facts = Facts::default();
        if body.iter().any(Instr::writes_anywhere) {
            return facts;
        }
        let entities = &self.entities[label.0 as usize];
        let stores =
            body.iter().filter(|instr| matches!(instr.kind, Kind::Move(_) | Kind::Calc(_)));
        let words = stores.flat_map(|it| (0..it.widths[3].into()).map(|word| it.to.part(word)));
        for word in words {
            let mut offer = |fact| facts.learn(fact, Known::Carriable(label));
            match word {
                Operand::Slot(slot) if slot.is_global() => offer(Fact::Global(slot.index())),
                Operand::Field(FieldOf { offset, .. }) => {
                    let field =
                        |it: &Slot| Fact::Field(self.registers[it.index() as usize], offset);
                    entities.iter().rev().take(MAX_ENTITIES).map(field).for_each(offer);
                }
                _ => {}
            }
        }
        facts
    }

    /// Has every path to `label` carry a float.
    pub(super) fn carry(&mut self, label: Label, fact: Fact) -> Value {
        let block = self.block_of(label);
        let carried = &mut self.joins[label.0 as usize].carried;
        carried.iter().find(|it| it.0 == fact).map(|it| it.1).unwrap_or_else(|| {
            let parameter = self.cursor.func.dfg.append_block_param(block, F32);
            carried.push((fact, parameter));
            self.owed.push_back((label, fact));
            parameter
        })
    }

    /// Gives each jump what it must carry. That may have earlier jumps carry more.
    pub(super) fn pass_carried(&mut self) {
        while let Some((label, fact)) = self.owed.pop_front() {
            let block = self.block_of(label);
            let edges = std::mem::take(&mut self.joins[label.0 as usize].edges);
            for edge in &edges {
                self.cursor.goto_inst(edge.branch);
                self.facts.clone_from(&edge.facts);
                let word = self.fetch(self.on_edge(block, edge, fact), Some(F32));
                self.pass(edge.branch, block, word, F32);
            }
            self.joins[label.0 as usize].edges = edges;
        }
    }

    /// A fact of `block` in the terms of an edge to it. Only at the head of a loop is the entity
    /// a parameter, and there all words are.
    fn on_edge(&self, block: Block, edge: &Edge, fact: Fact) -> Fact {
        let Fact::Field(Word::Value(entity), offset) = fact else { return fact };
        match self.cursor.func.dfg.value_def(entity) {
            ValueDef::Param(owner, place) if owner == block => {
                Fact::Field(edge.words[place], offset)
            }
            _ => fact,
        }
    }
}
