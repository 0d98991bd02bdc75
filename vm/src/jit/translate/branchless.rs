//! Runs a short `if` that only stores fields without branching: each store writes back the old value
//! unless it was to be made. That takes a few cycles, and a mispredicted branch takes thirty.
//!
//! One that sets registers or globals keeps its branch, as a loop might wait for those at every turn.

use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{InstBuilder, Value};
use multiprogs_dat::Op;

use super::Translator;
use super::facts::{Fact, Known};
use super::words::Word;
use crate::optimise::{Calc, Instr, Kind, Label, Slot};

/// The most instructions in such a stretch, and the most words that it may store.
const MAX_INSTRS: usize = 16;
const MAX_STORED: usize = 4;

fn is_cheap(instr: &Instr) -> bool {
    match instr.kind {
        Kind::Calc(calc) | Kind::Branch(calc, ..) => {
            matches!(calc, Calc::Op(op) if !matches!(op, Op::DivF | Op::DivVF | Op::DivI))
        }
        kind => matches!(kind, Kind::Move(_) | Kind::Jump(_) | Kind::Label(_)),
    }
}

impl Translator<'_> {
    /// If such a stretch begins at `start`, gives where it ends: at the label to which all its paths
    /// lead, or at a jump to that.
    pub(super) fn branchless_end(&self, start: usize) -> Option<usize> {
        let instrs = &self.plan.instrs[start..];
        matches!(instrs[0].kind, Kind::Branch(..)).then_some(())?;
        let (mut awaited, mut stored) = (Vec::new(), 0);
        for (length, instr) in instrs.iter().enumerate().take(MAX_INSTRS + 1) {
            if let Kind::Label(label) | Kind::Jump(label) = instr.kind
                && awaited.iter().all(|&other| other == label)
            {
                let is_worthwhile = (1..=MAX_STORED).contains(&stored);
                return (is_worthwhile && self.may_always_run(&instrs[..length]))
                    .then_some(start + length);
            }
            match instr.kind {
                _ if !is_cheap(instr) => return None,
                Kind::Label(label) if self.is_entered(label) || !awaited.contains(&label) => {
                    return None;
                }
                Kind::Label(label) => awaited.retain(|&other| other != label),
                Kind::Branch(.., label) | Kind::Jump(label) => awaited.push(label),
                _ if instr.is_local() => {}
                _ => stored += usize::from(instr.to.field().map(|_| instr.widths[3])?),
            }
        }
        None
    }

    /// Whether nothing in a stretch can fail, and no register shows which path was taken.
    fn may_always_run(&self, stretch: &[Instr]) -> bool {
        let written = || stretch.iter().filter_map(Instr::writes).flat_map(|span| span.slots());
        let is_tested = |slot| stretch[0].fields().any(|field| field.entity == slot);
        let is_checked =
            |slot| !written().any(|it| it == slot) && (is_tested(slot) || self.holds_entity(slot));
        let is_unaffected = |label: Label| {
            let live = &self.demands.at_labels[label.0 as usize];
            !self.plan.loop_heads[label.0 as usize]
                && written().all(|it| live.of(it.index()).is_empty())
        };
        stretch.iter().flat_map(Instr::fields).all(|field| is_checked(field.entity))
            && stretch.iter().filter_map(Instr::target).all(is_unaffected)
    }

    fn holds_entity(&self, slot: Slot) -> bool {
        let word = match (slot.as_register(), self.facts.get(Fact::Global(slot.index()))) {
            (Some(register), _) => self.registers[register as usize],
            (_, Some(Known::Made(value))) => Word::Value(value),
            (_, Some(Known::Stored(word))) => word,
            _ => return false,
        };
        self.facts.get(Fact::Entity(word)).is_some()
    }

    /// Translates a stretch that [`Translator::branchless_end`] has found.
    pub(super) fn branchless(&mut self, start: usize, end: usize) {
        let mut jumps: Vec<(Label, Value)> = Vec::new();
        for (index, instr) in (start..end).zip(&self.plan.instrs[start..]) {
            match instr.kind {
                Kind::Branch(calc, when, label) => {
                    let [a, b] = [0, 1].map(|arg| self.argument(instr, arg, Default::default()));
                    let result = self.holds(calc, a, b);
                    let [taken, passed] = [when, !when].map(|wanted| {
                        let condition = self.condition(result, wanted);
                        self.guard
                            .map_or(condition, |guard| self.cursor.ins().band(guard, condition))
                    });
                    jumps.push((label, taken));
                    self.guard = Some(passed);
                }
                Kind::Jump(label) => jumps.extend(self.guard.take().map(|guard| (label, guard))),
                Kind::Label(label) => {
                    let ways = jumps.iter().filter(|jump| jump.0 == label).map(|jump| jump.1);
                    self.guard = ways.chain(self.guard).reduce(|a, b| self.cursor.ins().bor(a, b));
                }
                _ => self.operation(index, instr, self.demands.results[index]),
            }
        }
        self.guard = None;
    }

    /// What a store of `new` must leave in a field.
    pub(super) fn guarded(&mut self, place: Fact, new: Word) -> Word {
        let Some(guard) = self.guard else { return new };
        let old = self.fetch(place, Some(I32));
        let [new, old] = [new, old].map(|word| self.bits(word));
        Word::Value(self.cursor.ins().select(guard, new, old))
    }
}
