//! Merges an instruction into the one that uses its result: loads into operands, tests into
//! branches, computations into stores.
//!
//! An instruction is only ever moved later, and never past anything that would show whether it had
//! faulted yet.

use multiprogs_dat::Op;
use smallvec::SmallVec;

use super::{Body, Calc, FieldOf, Instr, Kind, Label, Operand, Origin, Slot, Span};
use crate::memory::{Access, AccessTable};

/// How far back a value's producer is looked for.
const WINDOW: usize = 16;

pub(super) fn run(access: &AccessTable, body: &mut Body) {
    body.rewrite(|body, instrs| {
        for (index, &instr) in instrs.iter().enumerate() {
            let may_merge = instr.is_last_use.contains(&true)
                || instr.to.field().is_some()
                || matches!(instr.kind, Kind::Branch(..) | Kind::StoreField(_));
            // A test takes over loads once it is known where in its branch it will stand.
            if !may_merge || is_tested(&instr, &instrs[index + 1..]) {
                body.instrs.push(instr);
                continue;
            }
            let mut fusion = Fusion { access, body, pending: SmallVec::new() };
            instr.for_each_read(|span| fusion.pending.push(span));
            match instr.kind {
                Kind::Branch(..) => fusion.branch(instr),
                Kind::Move(_) if fusion.coalesce(&instr) => {}
                Kind::StorePointer(1) => fusion.store_through(instr),
                _ => fusion.ordinary(instr),
            }
        }
    });
}

/// The work on one instruction, whose predecessors are already in `body`.
struct Fusion<'a> {
    access: &'a AccessTable,
    body: &'a mut Body,
    /// What that instruction, and all that has been merged into it, reads.
    pending: SmallVec<[Span; 8]>,
}

/// What a branch tests.
enum Condition {
    /// Whether the result of this instruction, a branch with any target, is not zero.
    Test(Instr),
    Not(Box<Condition>),
    /// Both parts if the flag is set, and otherwise either.
    Join(bool, Box<[Condition; 2]>),
}

impl Fusion<'_> {
    /// Removes and returns the producer of an argument, if it is wanted and can run here instead.
    fn take(
        &mut self,
        user: &Instr,
        arg: usize,
        is_wanted: impl Fn(&Instr) -> bool,
    ) -> Option<Instr> {
        let span = user.args[arg].slot().filter(|_| user.is_last_use[arg])?.span(user.widths[arg]);
        (self.pending.iter().filter(|other| other.overlaps(span)).count() == 1).then_some(())?;
        let instrs = &mut self.body.instrs;
        let writes = |instr: &Instr| instr.writes().is_some_and(|written| written.overlaps(span));
        let (index, _) = instrs.iter().enumerate().rev().take(WINDOW).find(|(_, i)| writes(i))?;
        let producer = instrs[index];
        let is_movable = producer.writes() == Some(span)
            && is_wanted(&producer)
            && instrs[index + 1..].iter().all(|other| may_pass(&producer, other));
        is_movable.then(|| {
            self.pending.retain(|other| *other != span);
            producer.for_each_read(|span| self.pending.push(span));
            instrs.remove(index)
        })
    }

    /// Turns arguments that were loaded from fields into those fields.
    fn absorb_loads(&mut self, instr: &mut Instr, may_fault: bool) {
        for arg in [1, 0] {
            if !instr.is_last_use[arg] {
                continue;
            }
            let user = *instr;
            let is_wanted = |load: &Instr| {
                let mut fused = user;
                fused.args[arg] = load.args[0];
                let firsts =
                    || fused.fields().filter(|field| field.is_first).map(|field| field.origin);
                matches!((load.kind, load.args[0]), (Kind::Move(_), Operand::Field(_)))
                    && (may_fault || load.is_pure())
                    && firsts().is_sorted()
            };
            if let Some(load) = self.take(&user, arg, is_wanted) {
                (instr.args[arg], instr.is_last_use[arg]) = (load.args[0], false);
            }
        }
    }

    fn ordinary(&mut self, mut instr: Instr) {
        if let (Kind::Move(_), Operand::Field(to)) = (instr.kind, instr.to) {
            if let Some((FieldOf { origin, is_first, .. }, statement)) = self.take_check(to.entity)
            {
                (instr.to, instr.origin) =
                    (Operand::Field(FieldOf { origin, is_first, ..to }), statement);
            }
            let store = instr;
            let is_wanted = |producer: &Instr| {
                producer.is_local()
                    && producer
                        .fields()
                        .chain(store.fields())
                        .filter(|f| f.is_first)
                        .is_sorted_by_key(|f| f.origin)
                    && (store.origin > producer.origin || producer.is_pure())
            };
            if let Some(producer) = self.take(&store, 0, is_wanted) {
                instr = Instr { to: store.to, origin: store.origin, ..producer };
            }
        } else if matches!(instr.kind, Kind::Move(_) | Kind::Calc(_) | Kind::Call(_)) {
            self.absorb_loads(&mut instr, true);
        } else if let (
            Kind::StoreField(_),
            [Operand::Slot(entity), Operand::Constant([offset, ..]), _],
        ) = (instr.kind, instr.args)
            && self.access.of(offset, instr.widths[2]) == Access::Watched
            && let Some((_, statement)) = self.take_check(entity)
        {
            instr.origin = statement;
        }
        self.body.instrs.push(instr);
    }

    /// Turns a store through the address of a field that is not constant into a store to that field.
    fn store_through(&mut self, store: Instr) {
        let [_, index, value] = store.args;
        let is_wanted =
            |address: &Instr| address.kind == Kind::FieldAddress && index == Operand::word(0);
        let merged = self.take(&store, 0, is_wanted).map(
            |Instr { args: [entity, field, _], origin, .. }| {
                Instr::new(Kind::StoreField(1), Operand::None, &[entity, field, value], origin)
            },
        );
        self.body.instrs.push(merged.unwrap_or(store));
    }

    /// Removes and returns the check that a store's address needed, if the store can make that instead.
    fn take_check(&mut self, entity: Slot) -> Option<(FieldOf, Origin)> {
        let instrs = &mut self.body.instrs;
        let is_harmless =
            |instr: &&Instr| instr.is_pure() && !instr.writes().is_some_and(|w| w.contains(entity));
        let between = instrs.iter().rev().take(WINDOW).take_while(is_harmless).count();
        let index = instrs.len().checked_sub(between + 1)?;
        let checked = instrs[index].args[0].field().filter(|checked| checked.entity == entity)?;
        (instrs[index].kind == Kind::CheckWritable).then(|| (checked, instrs.remove(index).origin))
    }

    /// Has the producers of a copy's source write its destination in the first place.
    fn coalesce(&mut self, copy: &Instr) -> bool {
        let (Some(to), Some(from), true) =
            (copy.writes(), copy.args[0].slot(), copy.is_last_use[0])
        else {
            return false;
        };
        let from = from.span(to.width);
        let Some(start) = self.first_producer(from, to).filter(|_| !from.overlaps(to)) else {
            return false;
        };
        let rename = |slot: &mut Slot| {
            *slot = from.position(*slot).map_or(*slot, |word| to.first.plus(word))
        };
        for (index, instr) in self.body.instrs[start..].iter_mut().enumerate() {
            let args = instr.args.iter_mut().filter(|_| index > 0);
            for operand in args.chain([&mut instr.to]) {
                match operand {
                    Operand::Slot(slot) => rename(slot),
                    Operand::Field(field) => rename(&mut field.entity),
                    Operand::None | Operand::Constant(_) => {}
                }
            }
        }
        true
    }

    /// The instruction from which on `to` could stand in for `from`.
    fn first_producer(&self, from: Span, to: Span) -> Option<usize> {
        let all = (1u8 << from.width) - 1;
        // The words of `from` that a span has, or `None` if it has others as well.
        let words = |span: Span| match span.overlaps(from) {
            true => span.slots().map(|slot| from.position(slot).map(|word| 1 << word)).sum(),
            false => Some(0u8),
        };
        let mut produced = 0;
        for (index, instr) in self.body.instrs.iter().enumerate().rev().take(WINDOW) {
            produced |= instr.writes().map_or(Some(0), words)?;
            if produced == all {
                return Some(index);
            }
            // Where `to` is a global, a fault or a pointer in between would see it too early.
            let is_passable = instr.is_pure() || !to.first.is_global() && !is_control(instr);
            let reads_older =
                instr.reads_any(|span| words(span).is_none_or(|read| read & produced != 0));
            if !is_passable || instr.touches(to) || reads_older {
                break;
            }
        }
        None
    }

    fn branch(&mut self, instr: Instr) {
        let Kind::Branch(_, when, target) = instr.kind else { return };
        let mut condition = self.condition(instr);
        self.load_tests(&mut condition, true);
        self.emit(condition, when, target);
    }

    /// Whether the result of a computation is not zero, in terms of the simplest tests.
    fn condition(&mut self, instr: Instr) -> Condition {
        let (Kind::Calc(calc) | Kind::Branch(calc, ..)) = instr.kind else {
            return Condition::Test(instr);
        };
        let not = |condition| Condition::Not(Box::new(condition));
        let with = |calc| Condition::Test(Instr { kind: Kind::Calc(calc), ..instr });
        match calc {
            Calc::Op(Op::NotF) => not(self.truth(&instr, 0, Op::NotF)),
            Calc::Op(Op::NotW | Op::NotI) => not(self.truth(&instr, 0, Op::NotW)),
            Calc::Op(op @ (Op::AndF | Op::OrF | Op::AndI | Op::OrI)) => {
                let is_false = if matches!(op, Op::AndF | Op::OrF) { Op::NotF } else { Op::NotW };
                let second = self.truth(&instr, 1, is_false);
                let parts = [self.truth(&instr, 0, is_false), second];
                Condition::Join(matches!(op, Op::AndF | Op::AndI), Box::new(parts))
            }
            Calc::Op(Op::NeF) => not(with(Calc::Op(Op::EqF))),
            Calc::Op(Op::NeV) => not(with(Calc::Op(Op::EqV))),
            Calc::Op(Op::EqI) => with(Calc::Op(Op::EqW)),
            Calc::Op(Op::NeW | Op::NeI) => not(with(Calc::Op(Op::EqW))),
            Calc::Text(Op::NeW) => not(with(Calc::Text(Op::EqW))),
            _ => with(calc),
        }
    }

    /// Whether an argument is true, by the test that `is_false` makes.
    fn truth(&mut self, user: &Instr, arg: usize, is_false: Op) -> Condition {
        let is_test = |producer: &Instr| {
            producer.is_pure() && matches!(producer.kind, Kind::Calc(calc) if is_predicate(calc))
        };
        if let Some(producer) = self.take(user, arg, is_test) {
            return self.condition(producer);
        }
        let mut test = Instr::new(
            Kind::Calc(Calc::Op(is_false)),
            Operand::None,
            &[user.args[arg]],
            user.origin,
        );
        test.is_last_use[0] = user.is_last_use[arg];
        Condition::Not(Box::new(Condition::Test(test)))
    }

    /// Only the first test is sure to be made, so only it may take over a load that can fault.
    fn load_tests(&mut self, condition: &mut Condition, is_first: bool) {
        match condition {
            Condition::Test(instr) => self.absorb_loads(instr, is_first),
            Condition::Not(inner) => self.load_tests(inner, is_first),
            Condition::Join(_, parts) => {
                self.load_tests(&mut parts[1], false);
                self.load_tests(&mut parts[0], is_first);
            }
        }
    }

    fn emit(&mut self, condition: Condition, when: bool, target: Label) {
        match condition {
            Condition::Test(instr) => {
                let Kind::Calc(calc) = instr.kind else { return };
                self.body.instrs.push(Instr {
                    kind: Kind::Branch(calc, when, target),
                    to: Operand::None,
                    ..instr
                });
            }
            Condition::Not(inner) => self.emit(*inner, !when, target),
            Condition::Join(needs_both, parts) => {
                let [first, second] = *parts;
                let skip = (needs_both == when).then(|| self.body.new_label());
                self.emit(first, !needs_both, skip.unwrap_or(target));
                self.emit(second, when, target);
                if let (Some(skip), Some(&Instr { origin, .. })) = (skip, self.body.instrs.last()) {
                    self.body.instrs.push(Instr::new(
                        Kind::Label(skip),
                        Operand::None,
                        &[],
                        origin,
                    ));
                }
            }
        }
    }
}

/// Whether a result is never negative zero, so that every test of its truth agrees.
fn is_predicate(calc: Calc) -> bool {
    use Op::*;
    matches!(
        calc,
        Calc::Text(_)
            | Calc::Op(
                EqF | NeF
                    | LtF
                    | LeF
                    | GtF
                    | GeF
                    | AndF
                    | OrF
                    | NotF
                    | BitAndF
                    | EqV
                    | NeV
                    | NotV
                    | EqW
                    | NeW
                    | NotW
                    | EqI
                    | NeI
                    | LtI
                    | LeI
                    | GtI
                    | GeI
                    | AndI
                    | OrI
                    | NotI
            )
    )
}

/// Whether an instruction is a test whose result is next used as a truth value.
fn is_tested(instr: &Instr, rest: &[Instr]) -> bool {
    use Op::*;
    let (Kind::Calc(calc), Some(result)) = (instr.kind, instr.writes()) else { return false };
    let reads_it = |user: &&Instr| user.reads_any(|span| span.overlaps(result));
    is_predicate(calc)
        && rest.iter().take(WINDOW).find(reads_it).is_some_and(|user| {
            matches!(
                user.kind,
                Kind::Branch(..) | Kind::Calc(Calc::Op(AndF | OrF | NotF | AndI | OrI | NotI))
            )
        })
}

fn is_control(instr: &Instr) -> bool {
    matches!(
        instr.kind,
        Kind::Label(_) | Kind::Jump(_) | Kind::Branch(..) | Kind::Call(_) | Kind::Return
    )
}

/// Whether `moved`, which only writes registers, may run after `other` instead of before it.
fn may_pass(moved: &Instr, other: &Instr) -> bool {
    let clash = |written: Option<Span>, reader: &Instr| {
        written.is_some_and(|written| reader.reads_any(|read| read.overlaps(written)))
    };
    // Any two entities may be the same one, and no field is wider than a vector.
    let stores_over =
        other.to.field().is_some_and(|to| moved.fields().any(|f| f.offset.abs_diff(to.offset) < 3));
    let keeps_fault_order = moved.is_pure() || other.is_pure();
    !is_control(other)
        && !other.writes_anywhere()
        && !clash(other.writes(), moved)
        && !clash(moved.writes(), other)
        && !stores_over
        && keeps_fault_order
}
