//! Does away with the branches of short stretches of code. That takes a few cycles, and a
//! mispredicted branch takes thirty.
//!
//! In an `if` that only stores fields, each store writes back the old value unless it was to be made.
//! One that sets registers or globals keeps its branch, as a loop might wait for those at every turn.
//! And tests joined by `&&` or `||` get one branch between them.

use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{InstBuilder, Value};
use multiprogs_dat::Op;

use super::Translator;
use super::facts::{Fact, Known};
use super::words::Word;
use crate::optimise::{Calc, Instr, Kind, Label, Slot};

/// The most instructions in a stretch, and the most words that it may store.
const MAX_INSTRS: usize = 16;
const MAX_STORED: u8 = 4;

/// Instructions that begin with a branch, and that are left only at their end or for one label.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub end: usize,
    exit: Label,
}

fn is_cheap(instr: &Instr) -> bool {
    match instr.kind {
        Kind::Calc(calc) | Kind::Branch(calc, ..) => {
            matches!(calc, Calc::Op(op) if !matches!(op, Op::DivF | Op::DivVF | Op::DivI))
        }
        kind => matches!(kind, Kind::Move(_) | Kind::Jump(_)),
    }
}

/// Whether running an instruction is the same as jumping to `label`.
fn leads_to(instr: &Instr, label: Label) -> bool {
    instr.kind == Kind::Label(label) || instr.kind == Kind::Jump(label)
}

/// What has been seen of a stretch.
#[derive(Default)]
struct Scan {
    /// The labels that have been jumped to, and are still to come.
    awaited: Vec<Label>,
    branches: usize,
    stored: u8,
    ends_in_test: bool,
    ends_in_jump: bool,
}

impl Scan {
    /// `None` if the instruction cannot be part of the stretch.
    fn add(&mut self, instr: &Instr) -> Option<()> {
        if let Kind::Label(label) = instr.kind {
            self.awaited.contains(&label).then_some(())?;
            self.awaited.retain(|&other| other != label);
        } else if self.ends_in_jump || !is_cheap(instr) {
            return None;
        } else if let Some(label) = instr.target() {
            self.awaited.push(label);
        } else if !instr.is_local() {
            self.stored += instr.to.field().map(|_| instr.widths[3])?;
        }
        self.branches += usize::from(matches!(instr.kind, Kind::Branch(..)));
        self.ends_in_test = matches!(instr.kind, Kind::Branch(..) | Kind::Label(_));
        self.ends_in_jump = !instr.falls_through();
        (self.stored <= MAX_STORED).then_some(())
    }

    fn only_exit(&self) -> Option<Label> {
        self.awaited.first().copied().filter(|&exit| self.awaited.iter().all(|&it| it == exit))
    }
}

impl Translator<'_> {
    /// The longest stretch from `start` that is better run without its branches.
    pub(super) fn stretch(&self, start: usize) -> Option<Stretch> {
        let instrs = &self.plan.instrs[start..];
        matches!(instrs[0].kind, Kind::Branch(..)).then_some(())?;
        let (mut scan, mut best) = (Scan::default(), None);
        for (length, pair) in (1..=MAX_INSTRS).zip(instrs.windows(2)) {
            let [last, next] = [&pair[0], &pair[1]];
            let is_way_in = matches!(last.kind, Kind::Label(label) if self.is_entered(label));
            if is_way_in || scan.add(last).is_none() {
                break;
            }
            let Some(exit) = scan.only_exit() else { continue };
            let joins_tests = scan.stored == 0 && scan.branches > 1 && scan.ends_in_test;
            let guards_stores = scan.stored > 0 && leads_to(next, exit);
            if (joins_tests || guards_stores) && self.may_always_run(&instrs[..length]) {
                best = Some(Stretch { end: start + length, exit });
            }
            if leads_to(next, exit) {
                break;
            }
        }
        best
    }

    /// Whether nothing in a stretch can fail, and no register shows which path was taken.
    fn may_always_run(&self, stretch: &[Instr]) -> bool {
        let written = || stretch.iter().filter_map(Instr::writes).flat_map(|span| span.slots());
        let is_checked_first = |slot| stretch[0].fields().any(|field| field.entity == slot);
        let is_checked = |slot| {
            !written().any(|it| it == slot) && (is_checked_first(slot) || self.holds_entity(slot))
        };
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

    pub(super) fn branchless(&mut self, start: usize, Stretch { end, exit }: Stretch) {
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
        let next = &self.plan.instrs[end];
        if let Some(runs_on) = self.guard.take().filter(|_| !leads_to(next, exit)) {
            self.branch(Word::Truth(runs_on), false, exit, next.origin);
        }
    }

    /// What a store of `new` must leave in a field.
    pub(super) fn guarded(&mut self, field: Fact, new: Word) -> Word {
        let Some(guard) = self.guard else { return new };
        let old = self.fetch(field, Some(I32));
        let [new, old] = [new, old].map(|word| self.bits(word));
        Word::Value(self.cursor.ins().select(guard, new, old))
    }
}
