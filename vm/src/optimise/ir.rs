//! The optimised form of a function: a list of three-address instructions with labels.

use std::ops::Range;
use std::rc::Rc;

use multiprogs_dat::{Op, RESERVED_GLOBALS, Words};

use smallvec::{SmallVec, smallvec};

use super::{Effort, Origin, Origins};
use crate::image::{Builtin, Intrinsic};
use crate::{Func, Site};

/// A word that instructions read and write directly: a global by address, or a register.
///
/// Registers are private to one call of the body. The first [`RESERVED_GLOBALS`] stand for the
/// return and parameter globals, and must be in those at a call or a return. A vector is three
/// slots in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot(u32);

impl Slot {
    const GLOBAL: u32 = 1 << 31;

    pub const fn register(number: u32) -> Slot {
        Slot(number)
    }

    pub const fn global(address: u32) -> Slot {
        Slot(address | Slot::GLOBAL)
    }

    pub fn as_register(self) -> Option<u32> {
        (self.0 < Slot::GLOBAL).then_some(self.0)
    }

    pub fn is_global(self) -> bool {
        self.0 >= Slot::GLOBAL
    }

    /// The register's number or the global's address.
    pub fn index(self) -> u32 {
        self.0 & !Slot::GLOBAL
    }

    pub fn plus(self, words: u32) -> Slot {
        Slot(self.0 + words)
    }

    pub fn span(self, width: u8) -> Span {
        Span { first: self, width }
    }
}

/// Slots in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub first: Slot,
    pub width: u8,
}

impl Span {
    /// How far into the span a slot is, if it is in it.
    pub fn position(self, slot: Slot) -> Option<u32> {
        Some(slot.0.wrapping_sub(self.first.0)).filter(|&offset| offset < self.width.into())
    }

    pub fn contains(self, slot: Slot) -> bool {
        self.position(slot).is_some()
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.contains(other.first) || other.contains(self.first)
    }

    pub fn slots(self) -> impl Iterator<Item = Slot> {
        (0..self.width).map(move |word| self.first.plus(word.into()))
    }
}

/// A field at a known offset that is neither hidden nor, if it is written, watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FieldOf {
    pub entity: Slot,
    pub offset: u32,
    /// The statement at fault if the value is no entity: the first that used it as one.
    pub origin: Origin,
    /// Whether this access is that statement's. Only such a one must be kept, and kept in order.
    /// Another may come to run before it, so an engine checks them all.
    pub is_first: bool,
}

/// It has a tag of its own, as every pass matches on it and a hidden tag is slower to read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Operand {
    #[default]
    None,
    Slot(Slot),
    Constant(Words),
    /// As a destination, it faults at the instruction's origin if the world is protected.
    Field(FieldOf),
}

impl Operand {
    pub fn word(value: u32) -> Operand {
        Operand::Constant([value, 0, 0])
    }

    pub fn slot(self) -> Option<Slot> {
        if let Operand::Slot(slot) = self { Some(slot) } else { None }
    }

    pub fn field(self) -> Option<FieldOf> {
        if let Operand::Field(field) = self { Some(field) } else { None }
    }

    /// One word of it.
    pub fn part(self, word: u32) -> Operand {
        match self {
            Operand::Slot(slot) => Operand::Slot(slot.plus(word)),
            Operand::Constant(words) => Operand::word(words[word as usize]),
            Operand::Field(field) => {
                Operand::Field(FieldOf { offset: field.offset + word, ..field })
            }
            Operand::None => self,
        }
    }

    /// The slots that reading `width` words of it reads.
    #[inline]
    pub fn reads(self, width: u8) -> Option<Span> {
        match self {
            Operand::Slot(slot) => Some(slot.span(width)),
            Operand::Field(field) => Some(field.entity.span(1)),
            Operand::None | Operand::Constant(_) => None,
        }
    }
}

/// A computation that cannot fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Calc {
    Op(Op),
    /// An op on the identities of strings.
    Text(Op),
    Intrinsic(Intrinsic),
}

impl Calc {
    /// The computation that gives the same result with the arguments swapped.
    pub fn mirrored(self) -> Option<Calc> {
        use Op::*;
        match self {
            Calc::Op(LtF) => Some(Calc::Op(GtF)),
            Calc::Op(GtF) => Some(Calc::Op(LtF)),
            Calc::Op(LeF) => Some(Calc::Op(GeF)),
            Calc::Op(GeF) => Some(Calc::Op(LeF)),
            Calc::Op(AddF | MulF | BitAndF | BitOrF | EqF | AddV | Dot | EqW | AddI | MulI)
            | Calc::Text(EqW) => Some(self),
            _ => None,
        }
    }

    /// Whether its result comes out of float arithmetic.
    pub const fn gives_float(self) -> bool {
        use Op::*;
        match self {
            Calc::Op(op) => {
                matches!(op, AddF | SubF | MulF | DivF | BitAndF | BitOrF | Dot | IntToFloat)
            }
            Calc::Text(_) => false,
            Calc::Intrinsic(intrinsic) => !matches!(intrinsic, Intrinsic::NextEntity),
        }
    }

    /// Whether its scalar arguments are used as floats, rather than as bits.
    pub const fn takes_floats(self) -> bool {
        use Op::*;
        match self {
            Calc::Op(op) => matches!(
                op,
                AddF | SubF
                    | MulF
                    | DivF
                    | BitAndF
                    | BitOrF
                    | BitClearF
                    | EqF
                    | NeF
                    | LtF
                    | LeF
                    | GtF
                    | GeF
                    | MulVF
                    | MulFV
                    | DivVF
                    | FloatToInt
            ),
            Calc::Text(_) => false,
            Calc::Intrinsic(intrinsic) => !matches!(intrinsic, Intrinsic::NextEntity),
        }
    }

    pub const fn widths(self) -> [u8; 3] {
        match self {
            Calc::Op(op) | Calc::Text(op) => op.widths(),
            Calc::Intrinsic(Intrinsic::Length) => [3, 0, 1],
            Calc::Intrinsic(Intrinsic::Normalize) => [3, 0, 3],
            Calc::Intrinsic(Intrinsic::Random) => [0, 0, 1],
            Calc::Intrinsic(_) => [1, 0, 1],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(pub u32);

/// What an instruction does with its arguments `a`, `b` and `c`. A bare `u8` is a width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Kind {
    Move(u8),
    Calc(Calc),
    /// Jumps if whether the result has any bit set equals the flag.
    Branch(Calc, bool, Label),
    Jump(Label),
    Label(Label),
    /// Makes [`Body::calls`] of this index. `a` is the function, if that is not bound.
    Call(u32),
    /// Returns the three words of `a`; or if there is none, what is in the return registers.
    Return,
    /// Sets `frame` to `a` and `think` to `b` in the entity whose `nextthink` is `c`, and that too.
    State,
    /// Faults as a store to the field `a` would.
    CheckWritable,
    /// The pointer to field `b` of entity `a`.
    FieldAddress,
    /// Field `b` of entity `a`, with every check.
    LoadField(u8),
    /// Stores `c` there.
    StoreField(u8),
    /// What is `b` words after pointer `a`.
    LoadPointer(u8),
    /// Stores `c` there.
    StorePointer(u8),
    /// Stores function `b` where pointer `a` leads, and records that the addon has done so.
    StoreFunction,
    /// Faults unless int `a` is at least `b` and less than `c`.
    BoundCheck,
    /// Says that nothing reads what the parameter registers hold. It is gone from a finished body.
    Forget,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instr {
    pub kind: Kind,
    /// Written after all arguments have been read, in order.
    pub to: Operand,
    pub args: [Operand; 3],
    pub origin: Origin,
    /// For each argument in registers, whether nothing reads them afterwards.
    pub is_last_use: [bool; 3],
    /// The words in each argument, and then in the result. A change of kind must keep them.
    pub widths: [u8; 4],
}

impl Kind {
    #[inline(always)]
    pub fn widths(self) -> [u8; 4] {
        match self {
            Kind::Move(width) => [width, 0, 0, width],
            Kind::Calc(calc) | Kind::Branch(calc, ..) => {
                let [a, b, result] = calc.widths();
                [a, b, 0, result]
            }
            Kind::LoadField(width) | Kind::LoadPointer(width) => [1, 1, 0, width],
            Kind::StoreField(width) | Kind::StorePointer(width) => [1, 1, width, 0],
            Kind::Return => [3, 0, 0, 0],
            _ => [1; 4],
        }
    }
}

impl Instr {
    #[inline(always)]
    pub fn new(kind: Kind, to: Operand, args: &[Operand], origin: Origin) -> Instr {
        let arg = |index: usize| args.get(index).copied().unwrap_or_default();
        let args = [arg(0), arg(1), arg(2)];
        Instr { kind, to, args, origin, is_last_use: [false; 3], widths: kind.widths() }
    }

    /// Its arguments, and then its destination.
    #[inline]
    pub fn operands(&self) -> [Operand; 4] {
        [self.args[0], self.args[1], self.args[2], self.to]
    }

    /// Visits the slots that it reads, apart from those that a call or a return takes.
    #[inline(always)]
    pub fn for_each_read(&self, mut visit: impl FnMut(Span)) {
        let mut read = |span: Option<Span>| span.map(&mut visit);
        read(self.args[0].reads(self.widths[0]));
        read(self.args[1].reads(self.widths[1]));
        read(self.args[2].reads(self.widths[2]));
        read(self.to.field().map(|field| field.entity.span(1)));
    }

    #[inline]
    pub fn reads_any(&self, is_wanted: impl Fn(Span) -> bool) -> bool {
        let mut is_found = false;
        self.for_each_read(|span| is_found |= is_wanted(span));
        is_found
    }

    /// Whether it reads or writes any of `span`.
    pub fn touches(&self, span: Span) -> bool {
        self.reads_any(|read| read.overlaps(span))
            || self.writes().is_some_and(|written| written.overlaps(span))
    }

    #[inline]
    pub fn writes(&self) -> Option<Span> {
        self.to.slot().map(|slot| slot.span(self.widths[3]))
    }

    /// Its field operands, in the order it uses them.
    pub fn fields(&self) -> impl Iterator<Item = FieldOf> + use<> {
        self.operands().into_iter().filter_map(Operand::field)
    }

    #[inline]
    pub fn reads_a_field(&self) -> bool {
        self.args.iter().any(|arg| matches!(arg, Operand::Field(_)))
    }

    /// Whether all it does is to write registers, unless a field operand faults.
    pub fn is_local(&self) -> bool {
        let is_random = self.kind == Kind::Calc(Calc::Intrinsic(Intrinsic::Random));
        matches!(self.kind, Kind::Move(_) | Kind::Calc(_))
            && !is_random
            && self.to.slot().is_some_and(|slot| !slot.is_global())
    }

    /// Whether it can be dropped if its result is not needed.
    pub fn is_pure(&self) -> bool {
        let is_first =
            |arg: &Operand| matches!(arg, Operand::Field(FieldOf { is_first: true, .. }));
        self.is_local() && !self.args.iter().any(is_first)
    }

    /// Whether it may write globals or fields that it does not name.
    pub fn writes_anywhere(&self) -> bool {
        matches!(
            self.kind,
            Kind::Call(_)
                | Kind::State
                | Kind::StoreField(_)
                | Kind::StorePointer(_)
                | Kind::StoreFunction
        )
    }

    pub fn target(&self) -> Option<Label> {
        match self.kind {
            Kind::Branch(.., label) | Kind::Jump(label) => Some(label),
            _ => None,
        }
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self.kind, Kind::Jump(_) | Kind::Return)
    }
}

pub(crate) enum Target {
    /// Code that needs no guard.
    Code(Func),
    Builtin(Func, Rc<Builtin>),
    /// Whatever the instruction's argument is.
    Dynamic,
}

pub(crate) struct CallSite {
    pub target: Target,
    pub count: u8,
    /// Always in the body's own function, as only functions that make no calls are inlined.
    pub site: Site,
    /// The reserved registers that the callee may read.
    pub passes: u32,
    /// The locals that outlive the call, by position. No other register does.
    pub kept: u128,
}

impl CallSite {
    pub fn kept_words(&self) -> impl Iterator<Item = u32> + use<> {
        bits(self.kept)
    }
}

/// The positions of the set bits.
pub(crate) fn bits(mut mask: u128) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(position)
    })
}

#[derive(Default)]
pub(crate) struct Body {
    pub instrs: Vec<Instr>,
    /// Room for [`Body::rewrite`] to work in.
    pub spare: Vec<Instr>,
    /// Whether any instruction may jump backwards. No pass makes a loop.
    pub has_loops: bool,
    pub calls: Vec<CallSite>,
    /// The locals that any of those keeps.
    pub kept: u128,
    pub registers: u32,
    pub labels: u32,
    /// How many registers, from [`Body::LOCALS`], are the function's locals.
    pub local_registers: u32,
    /// Or else the addresses of its locals, to be saved on entry and restored on every exit.
    pub locals_in_place: Range<u32>,
    /// For the first registers, whether each is a local of the function or of one inlined into it.
    pub is_local: Vec<bool>,
    /// The reserved registers that the caller may read.
    pub returns: u32,
    pub origins: Origins,
    /// The addresses of the globals that it takes for constants.
    pub assumptions: Vec<u32>,
    /// The addresses of the function variables that it assigns. Other code may have taken them for
    /// constants, so they must be made variables before this body runs.
    pub assigned: Vec<u32>,
    pub effort: Effort,
    /// Whether it makes a call that more effort might do away with.
    pub would_inline_more: bool,
}

impl Body {
    pub const LOCALS: u32 = RESERVED_GLOBALS;

    /// An empty body that has the room of this one, as most are small and allocating is dear.
    pub(super) fn emptied(self) -> Body {
        const MAX_KEPT: usize = 1024;
        fn emptied<T>(mut buffer: Vec<T>) -> Vec<T> {
            buffer.clear();
            buffer.shrink_to(MAX_KEPT);
            buffer
        }
        let mut origins = self.origins;
        origins.clear();
        Body {
            instrs: emptied(self.instrs),
            spare: emptied(self.spare),
            calls: emptied(self.calls),
            is_local: emptied(self.is_local),
            assumptions: emptied(self.assumptions),
            origins,
            ..Body::default()
        }
    }

    pub fn new_registers(&mut self, count: u32) -> Slot {
        self.registers += count;
        Slot::register(self.registers - count)
    }

    /// Gives a pass the instructions, and an empty body to put them back in as it rewrites them.
    pub fn rewrite(&mut self, pass: impl FnOnce(&mut Body, &[Instr])) {
        let mut old = std::mem::replace(&mut self.instrs, std::mem::take(&mut self.spare));
        pass(self, &old);
        old.clear();
        self.spare = old;
    }

    /// Whether any local outlives a call.
    pub fn keeps_locals(&self) -> bool {
        self.kept != 0
    }

    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    /// For each label, whether a later instruction jumps back to it.
    pub fn loop_heads(&self) -> SmallVec<[bool; 64]> {
        let mut heads: SmallVec<[bool; 64]> = smallvec![false; self.labels as usize];
        if !self.has_loops {
            return heads;
        }
        let mut seen = heads.clone();
        for instr in &self.instrs {
            match (instr.kind, instr.target()) {
                (Kind::Label(label), _) => seen[label.0 as usize] = true,
                (_, Some(label)) => heads[label.0 as usize] |= seen[label.0 as usize],
                _ => {}
            }
        }
        heads
    }
}
