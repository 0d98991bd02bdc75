//! Carries what is known forwards: copies, constants, which field a pointer leads to, and which
//! values have already passed as entities. Knowledge ends at calls.

use std::cell::LazyCell;

use multiprogs_dat::{Op, PARAMETERS, RESERVED_GLOBALS, RETURN, Words};
use smallvec::{SmallVec, smallvec};

use super::{Body, Calc, FieldOf, Instr, Kind, Operand, Origin, Slot, Span};
use crate::image::Image;
use crate::memory::Access;

/// Something that is true of a slot.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fact {
    Equals(Slot),
    Is(u32),
    /// It points to this offset in this entity.
    PointsTo(Slot, u32),
    /// This statement has used it as an entity.
    IsEntity(Origin),
}

impl Fact {
    /// The slot that it also depends on.
    fn other(self) -> Option<Slot> {
        match self {
            Fact::Equals(slot) | Fact::PointsTo(slot, _) => Some(slot),
            Fact::Is(_) | Fact::IsEntity(_) => None,
        }
    }
}

#[derive(Clone, Default)]
struct Facts {
    known: SmallVec<[(Slot, Fact); Facts::LIMIT]>,
    /// Has the bit of each slot that a fact may mention, so that most searches end at once.
    filter: u64,
}

fn bit(slot: Slot) -> u64 {
    1 << (slot.index() % 64)
}

impl Facts {
    /// Searching is linear, so the oldest facts make way.
    const LIMIT: usize = 32;

    fn learn(&mut self, slot: Slot, fact: Fact) {
        if self.known.len() == Facts::LIMIT {
            self.known.drain(..Facts::LIMIT / 4);
        }
        self.known.push((slot, fact));
        self.filter |= bit(slot) | fact.other().map_or(0, bit);
    }

    /// A small vector's `clone` goes an item at a time.
    fn copy(&self) -> Facts {
        Facts { known: SmallVec::from_slice(&self.known), filter: self.filter }
    }

    fn clear(&mut self) {
        self.known.clear();
        self.filter = 0;
    }

    fn meet(&mut self, other: &Facts) {
        self.known.retain(|fact| other.known.contains(fact));
    }

    #[inline]
    fn may_know(&self, slot: Slot) -> bool {
        self.filter & bit(slot) != 0
    }

    fn about(&self, slot: Slot) -> impl Iterator<Item = Fact> {
        let known = if self.may_know(slot) { self.known.as_slice() } else { &[] };
        known.iter().filter(move |known| known.0 == slot).map(|known| known.1)
    }

    fn forget(&mut self, is_lost: impl Fn(Slot) -> bool) {
        self.known
            .retain(|&mut (slot, fact)| !is_lost(slot) && !fact.other().is_some_and(&is_lost));
    }

    /// Keeps what is true however many times a loop has run; nothing if the loop is not known.
    fn keep_through(&mut self, body: Option<&[Instr]>) {
        match body {
            Some(body) => body.iter().for_each(|instr| self.forget_after(instr)),
            None => self.clear(),
        }
    }

    fn forget_after(&mut self, instr: &Instr) {
        match instr.kind {
            Kind::Call(_) => self.clear(),
            Kind::Forget => self.forget(is_parameter),
            Kind::StorePointer(_) | Kind::StoreFunction => self.forget(Slot::is_global),
            _ => {}
        }
        if let Some(written) = instr.writes()
            && written.slots().any(|slot| self.may_know(slot))
        {
            self.forget(|slot| written.contains(slot));
        }
    }

    fn value(&self, slot: Slot) -> Fact {
        let known = self.about(slot).find(|fact| matches!(fact, Fact::Equals(_) | Fact::Is(_)));
        known.unwrap_or(Fact::Equals(slot))
    }

    /// The best operand with the value of these slots.
    fn resolve(&self, span: Span) -> Operand {
        let mut words: Words = [0; 3];
        let first = self.value(span.first);
        for (word, slot) in (0..).zip(span.slots()) {
            match (first, if word == 0 { first } else { self.value(slot) }) {
                (Fact::Is(_), Fact::Is(value)) => words[word as usize] = value,
                (Fact::Equals(start), Fact::Equals(other)) if other == start.plus(word) => {}
                _ => return Operand::Slot(span.first),
            }
        }
        if let Fact::Equals(start) = first {
            Operand::Slot(start)
        } else {
            Operand::Constant(words)
        }
    }

    fn field(&mut self, entity: Slot, offset: u32, here: Origin) -> FieldOf {
        let entity = self.resolve(entity.span(1)).slot().unwrap_or(entity);
        let earlier = self.about(entity).find_map(|fact| match fact {
            Fact::IsEntity(origin) => Some(origin),
            _ => None,
        });
        if earlier.is_none() {
            self.learn(entity, Fact::IsEntity(here));
        }
        FieldOf { entity, offset, origin: earlier.unwrap_or(here), is_first: earlier.is_none() }
    }
}

pub(super) fn run(image: &Image, body: &mut Body) {
    let loop_heads = body.loop_heads();
    body.rewrite(|body, instrs| walk(image, body, instrs, &loop_heads));
}

fn walk(image: &Image, body: &mut Body, instrs: &[Instr], loop_heads: &[bool]) {
    let mut at_labels: SmallVec<[Option<Box<Facts>>; 32]> = smallvec![None; body.labels as usize];
    let mut pass = Propagation { image, body, facts: Facts::default(), producer: None };
    let mut is_reached = true;
    let jumps = LazyCell::new(|| {
        let mut jumps = vec![0; loop_heads.len()];
        instrs.iter().filter_map(Instr::target).for_each(|label| jumps[label.0 as usize] += 1);
        jumps
    });
    for (index, instr) in instrs.iter().enumerate() {
        if let Kind::Label(label) = instr.kind {
            let jumped = at_labels[label.0 as usize].take();
            match jumped {
                _ if loop_heads[label.0 as usize] => {
                    pass.facts
                        .keep_through(sealed_loop(&instrs[index..], &jumps).filter(|_| is_reached));
                }
                Some(jumped) if is_reached => pass.facts.meet(&jumped),
                Some(jumped) => pass.facts = *jumped,
                None => continue,
            }
            is_reached = true;
        }
        if !is_reached {
            continue;
        }
        let instr = &mut { *instr };
        if !pass.simplify(instr) {
            continue;
        }
        pass.push(instr);
        is_reached = instr.falls_through();
        if let Some(label) = instr.target().filter(|label| !loop_heads[label.0 as usize]) {
            match &mut at_labels[label.0 as usize] {
                Some(earlier) => earlier.meet(&pass.facts),
                none => *none = Some(Box::new(pass.facts.copy())),
            }
        }
    }
}

/// The loop that `rest` starts with, if it is short and only running into its head enters it.
/// `jumps` counts the jumps to each label.
fn sealed_loop<'a>(rest: &'a [Instr], jumps: &[i32]) -> Option<&'a [Instr]> {
    const LONGEST: usize = 64;
    let mut unseen = 0;
    for (index, instr) in rest.iter().enumerate().take(LONGEST) {
        let seen = &rest[..index];
        if let Kind::Label(label) = instr.kind {
            let earlier = seen.iter().filter(|other| other.target() == Some(label)).count();
            unseen += jumps[label.0 as usize] - earlier as i32;
        } else if let Some(label) = instr.target() {
            unseen -= i32::from(seen.iter().any(|other| other.kind == Kind::Label(label)));
        }
        if unseen == 0 {
            return Some(seen);
        }
    }
    None
}

struct Propagation<'a> {
    image: &'a Image,
    body: &'a mut Body,
    facts: Facts,
    /// The last instruction that computed or loaded something, if only plain copies follow it.
    producer: Option<usize>,
}

impl Propagation<'_> {
    /// Rewrites an instruction in the light of what is known, and says whether it does anything.
    fn simplify(&mut self, instr: &mut Instr) -> bool {
        let (entity, widths, origin) = (instr.args[0].slot(), instr.widths, instr.origin);
        for (arg, width) in instr.args.iter_mut().zip(widths) {
            match arg {
                Operand::Slot(slot) if self.facts.may_know(*slot) => {
                    *arg = self.facts.resolve(slot.span(width))
                }
                Operand::Field(field) => {
                    *field = self.facts.field(field.entity, field.offset, origin)
                }
                _ => {}
            }
        }
        match instr.kind {
            Kind::Calc(calc) => match fold(calc, &instr.args) {
                Some(value) => become_move(instr, widths[3], instr.to, Operand::Constant(value)),
                None => cheapen(instr),
            },
            Kind::Branch(calc, when, label) => match fold(calc, &instr.args) {
                Some([value, ..]) if (value != 0) != when => return false,
                Some(_) => *instr = Instr::new(Kind::Jump(label), Operand::None, &[], origin),
                None => {}
            },
            Kind::LoadField(width) => {
                if let Some(from) = self.field(entity, instr, width, Access::Watched) {
                    become_move(instr, width, instr.to, from);
                }
            }
            Kind::StoreField(width) => {
                if let Some(to) = self.field(entity, instr, width, Access::Plain) {
                    become_move(instr, width, to, instr.args[2]);
                }
            }
            Kind::FieldAddress => {
                instr.args[2] = self.field(entity, instr, 1, Access::Watched).unwrap_or_default();
            }
            Kind::LoadPointer(width) => {
                if let Some((from, _)) = self.pointee(instr, width) {
                    become_move(instr, width, instr.to, Operand::Field(from));
                }
            }
            Kind::StorePointer(width) => match self.pointee(instr, width) {
                Some((to, Access::Plain)) => {
                    become_move(instr, width, Operand::Field(to), instr.args[2]);
                }
                Some((to, _)) => {
                    let args = [Operand::Slot(to.entity), Operand::word(to.offset), instr.args[2]];
                    *instr = Instr::new(Kind::StoreField(width), Operand::None, &args, origin);
                }
                None => {}
            },
            _ => {}
        }
        true
    }

    /// The field that an instruction names, if that is constant and no stricter than `access`.
    fn field(
        &mut self,
        entity: Option<Slot>,
        instr: &Instr,
        width: u8,
        access: Access,
    ) -> Option<Operand> {
        let (entity, Operand::Constant([offset, ..])) = (entity?, instr.args[1]) else {
            return None;
        };
        let is_allowed = self.image.memory.entities.access.of(offset, width) >= access;
        is_allowed.then(|| Operand::Field(self.facts.field(entity, offset, instr.origin)))
    }

    /// The field that an instruction's pointer is known to lead to.
    fn pointee(&mut self, instr: &Instr, width: u8) -> Option<(FieldOf, Access)> {
        let pointer = instr.args[0].slot().filter(|_| instr.args[1] == Operand::word(0))?;
        let (entity, offset) = self.facts.about(pointer).find_map(|fact| match fact {
            Fact::PointsTo(entity, offset) => Some((entity, offset)),
            _ => None,
        })?;
        let access = self.image.memory.entities.access.of(offset, width);
        (access != Access::Hidden).then(|| (self.facts.field(entity, offset, instr.origin), access))
    }

    fn push(&mut self, instr: &Instr) {
        match (instr.kind, instr.writes(), instr.args[0]) {
            // A scalar is returned with its neighbours, which should not hide what is known of it.
            (Kind::Move(3), Some(to), Operand::Slot(from))
                if to.first == Slot::register(RETURN) && self.is_stale_scalar(from) =>
            {
                for (to, from) in to.slots().zip(from.span(3).slots()) {
                    let from = self.facts.resolve(from.span(1));
                    self.append(&Instr::new(
                        Kind::Move(1),
                        Operand::Slot(to),
                        &[from],
                        instr.origin,
                    ));
                }
            }
            (Kind::Move(_), Some(to), Operand::Slot(from)) if self.redirect(to, from) => {}
            _ => self.append(instr),
        }
    }

    fn is_stale_scalar(&self, slot: Slot) -> bool {
        self.is_local(slot) && self.facts.value(slot) != Fact::Equals(slot)
    }

    fn is_temporary(&self, slot: Slot) -> bool {
        slot.as_register().is_some_and(|register| register >= Body::LOCALS) && !self.is_local(slot)
    }

    /// Turns `from = x; to = from` into `to = x; from = to`, after which the copy is usually dead.
    fn redirect(&mut self, to: Span, from: Slot) -> bool {
        let from = from.span(to.width);
        let Some(index) = self.producer else { return false };
        let (producer, copies) = (self.body.instrs[index], &self.body.instrs[index + 1..]);
        let rewrites = |copy: &Instr| copy.writes().is_some_and(|span| span.overlaps(from));
        let forgets = |copy: &Instr| {
            copy.kind == Kind::Forget && (is_parameter(to.first) || is_parameter(from.first))
        };
        let is_better_home =
            !from.first.is_global() && !self.is_temporary(to.first) && !self.is_local(from.first);
        if producer.writes() != Some(from)
            || !is_better_home
            || from.overlaps(to)
            || copies.iter().any(|copy| copy.touches(to) || rewrites(copy) || forgets(copy))
        {
            return false;
        }
        let (old, new) = (producer.to, Operand::Slot(to.first));
        self.body.instrs[index].to = new;
        self.body
            .instrs
            .insert(index + 1, Instr::new(Kind::Move(to.width), old, &[new], producer.origin));
        self.facts.forget(|slot| to.contains(slot));
        for (_, fact) in &mut self.facts.known {
            if let Fact::Equals(other) = fact {
                *other = from.position(*other).map_or(*other, |word| to.first.plus(word));
            }
        }
        from.slots()
            .zip(to.slots())
            .for_each(|(from, to)| self.facts.learn(from, Fact::Equals(to)));
        true
    }

    fn is_local(&self, slot: Slot) -> bool {
        self.body
            .is_local
            .get(slot.index() as usize)
            .is_some_and(|&is_local| is_local && !slot.is_global())
    }

    /// Adds an instruction to the body, and brings the facts up to date.
    fn append(&mut self, instr: &Instr) {
        let is_copy =
            matches!(instr.kind, Kind::Move(_)) && instr.is_local() && !instr.reads_a_field();
        let is_recent = |&producer: &usize| self.body.instrs.len() - producer < 8;
        self.producer = match instr.kind {
            kind if is_copy || kind == Kind::Forget => self.producer.filter(is_recent),
            _ => instr.writes().map(|_| self.body.instrs.len()),
        };
        self.body.instrs.push(*instr);
        self.facts.forget_after(instr);
        let Some(to) = instr.writes() else { return };
        match (instr.kind, &instr.args) {
            (Kind::Move(_), &[Operand::Constant(words), ..]) => {
                to.slots()
                    .zip(words)
                    .for_each(|(slot, word)| self.facts.learn(slot, Fact::Is(word)));
            }
            (Kind::Move(width), &[Operand::Slot(from), ..]) if !from.span(width).overlaps(to) => {
                let pairs = to.slots().zip(from.span(width).slots());
                pairs.for_each(|(to, from)| self.facts.learn(to, Fact::Equals(from)));
            }
            (Kind::FieldAddress, [_, _, Operand::Field(field)]) if !to.contains(field.entity) => {
                self.facts.learn(to.first, Fact::PointsTo(field.entity, field.offset));
            }
            _ => {}
        }
    }
}

fn is_parameter(slot: Slot) -> bool {
    slot.as_register().is_some_and(|register| (PARAMETERS..RESERVED_GLOBALS).contains(&register))
}

#[inline(always)]
fn become_move(instr: &mut Instr, width: u8, to: Operand, from: Operand) {
    *instr = Instr::new(Kind::Move(width), to, &[from], instr.origin);
}

#[inline]
fn fold(calc: Calc, args: &[Operand; 3]) -> Option<Words> {
    match (calc, args) {
        (Calc::Op(op), &[Operand::Constant(a), Operand::Constant(b), _]) => Some(op.eval(a, b)),
        (Calc::Op(op), &[Operand::Constant(a), Operand::None, _]) => Some(op.eval(a, a)),
        _ => None,
    }
}

/// Puts a computation in a form that is quicker, or that leaves the engines fewer to know.
#[inline]
fn cheapen(instr: &mut Instr) {
    let (op, args) = match (instr.kind, &instr.args) {
        (Kind::Calc(Calc::Op(Op::MulFV)), &[a, b, _]) => (Op::MulVF, [b, a]),
        (Kind::Calc(Calc::Op(Op::DivF)), &[a, Operand::Constant([bits, ..]), _]) => {
            let (divisor, is_power_of_two) = (f32::from_bits(bits), bits << 9 == 0);
            if !(is_power_of_two && divisor.is_normal() && divisor.recip().is_normal()) {
                return;
            }
            (Op::MulF, [a, Operand::word(divisor.recip().to_bits())])
        }
        _ => return,
    };
    *instr = Instr::new(Kind::Calc(Calc::Op(op)), instr.to, &args, instr.origin);
}
