//! Makes instructions of statements, one for one or nearly. Each method gives `None` if the
//! function cannot be optimised.

mod calls;
mod operands;
mod pointers;

use std::rc::Rc;

use multiprogs_dat::{Cast, Form, Op, Operation, RETURN, Statement, Test, parameter};
use smallvec::{SmallVec, smallvec};

pub(crate) use calls::MAX_INLINE_DEPTH;
use operands::Temporary;

use super::layout::Layout;
use super::survey::{Survey, is_argument_copy, parameter_homes};
use super::{Body, Calc, FieldOf, Instr, Kind, Label, Operand, Optimiser, Origin, Slot, bits};
use crate::image::{Image, Intrinsic, Routine, StateSlots};
use crate::memory::Access;
use crate::{ProgsId, Site, Value};

const RETURN_MASK: u32 = 0b111 << RETURN;

/// Fills an empty body.
pub(super) fn lower(
    optimiser: &Optimiser,
    image: &Image,
    routine: &Routine,
    from: Option<u32>,
    mut body: Body,
) -> Option<Body> {
    let layout = optimiser.survey_of(routine)?.passing_layout(routine.index)?;
    let leftovers = optimiser.leftovers.observable();
    body.has_loops = true;
    body.local_registers = layout.private.len() as u32;
    // The reference engine restores the locals of a call that it has begun.
    if layout.private.is_empty() && from.is_none() {
        body.locals_in_place = routine.local_addresses();
    }
    body.returns = RETURN_MASK | leftovers;
    let progs = routine.progs.id;
    let mut lowering = Lowering { optimiser, image, body, leftovers, progs, origin: Origin(0) };
    let mut scope = lowering.scope(routine.clone(), layout, None)?;
    match from {
        Some(head) => lowering.join(&mut scope, head),
        None => lowering.enter(&mut scope)?,
    }
    lowering.statements(&mut scope, &mut |lowering| {
        lowering.emit(Kind::Return, Operand::None, &[]);
        Some(())
    })?;
    let mut body = lowering.body;
    body.has_loops = body.loop_heads().contains(&true);
    Some(body)
}

struct Lowering<'a> {
    optimiser: &'a Optimiser,
    image: &'a Image,
    body: Body,
    /// The reserved registers in which someone may look for what an earlier call left.
    leftovers: u32,
    /// That of the outermost function.
    progs: ProgsId,
    origin: Origin,
}

/// A function being lowered: the body's own, or one that is inlined.
struct Scope<'a> {
    survey: &'a Survey,
    routine: Routine,
    layout: Rc<Layout>,
    first_local: Slot,
    first_temporary: Slot,
    temporaries: SmallVec<[Temporary; 16]>,
    /// Made when first needed.
    labels: SmallVec<[Option<Label>; 32]>,
    /// Whether a statement is being emitted on several paths, which must agree on its result.
    is_joining: bool,
    /// The call that was inlined.
    call: Option<Origin>,
}

/// Emits what follows a return.
type Exit<'a> = dyn FnMut(&mut Lowering) -> Option<()> + 'a;

impl Scope<'_> {
    fn statement(&self, at: u32) -> Statement {
        self.routine.progs.dat.statements[at as usize]
    }

    fn is_target(&self, at: u32) -> bool {
        let index = (at - self.layout.extent.start) as usize;
        self.layout.is_target[index] || self.labels[index].is_some()
    }
}

impl<'a> Lowering<'a> {
    fn scope(
        &mut self,
        routine: Routine,
        layout: Rc<Layout>,
        call: Option<Origin>,
    ) -> Option<Scope<'a>> {
        let first_local = self.body.new_registers(layout.private.len() as u32);
        self.body.is_local.resize(first_local.index() as usize, false);
        self.body.is_local.resize(self.body.registers as usize, true);
        Some(Scope {
            survey: self.optimiser.survey_of(&routine)?,
            first_local,
            first_temporary: self.body.new_registers(layout.temporaries.len() as u32),
            temporaries: smallvec![Temporary::default(); layout.temporaries.len()],
            labels: smallvec![None; layout.extent.len()],
            is_joining: false,
            routine,
            layout,
            call,
        })
    }

    #[inline(always)]
    fn emit(&mut self, kind: Kind, to: Operand, args: &[Operand]) {
        self.body.instrs.push(Instr::new(kind, to, args, self.origin));
    }

    fn label(&mut self, scope: &mut Scope, at: u32) -> Label {
        let label = &mut scope.labels[(at - scope.layout.extent.start) as usize];
        *label.get_or_insert_with(|| self.body.new_label())
    }

    fn move_to(&mut self, scope: &Scope, statement: u32) {
        self.origin =
            self.body.origins.add(Site { function: scope.routine.func, statement }, scope.call);
    }

    fn statements(&mut self, scope: &mut Scope, exit: &mut Exit) -> Option<()> {
        let extent = scope.layout.extent.clone();
        let (mut at, mut is_reached) = (extent.start, true);
        while at < extent.end {
            self.move_to(scope, at);
            if scope.is_target(at) {
                let label = self.label(scope, at);
                self.emit(Kind::Label(label), Operand::None, &[]);
                is_reached = true;
            }
            let form = scope.statement(at).op.form();
            at += match form {
                _ if !is_reached => 1,
                _ if scope.routine.progs.stores_function(at) => {
                    self.function_store(scope, at).map(|()| 1)?
                }
                Form::Call { count, inline } => self.call(scope, at, count, inline)?,
                Form::Return => self.leave(scope, at).and_then(|()| exit(self)).map(|()| 1)?,
                _ => self.statement(scope, at).map(|()| 1)?,
            };
            is_reached &= form.falls_through();
        }
        Some(())
    }

    fn enter(&mut self, scope: &mut Scope) -> Option<()> {
        self.move_to(scope, scope.layout.extent.start);
        let function = *scope.routine.function();
        for (index, (first, size)) in parameter_homes(&function).enumerate().filter(|p| p.1.1 > 0) {
            let to = self.destination(scope, first, size)?;
            scope.mark_variable(first, size);
            self.emit(Kind::Move(size), to, &[Operand::Slot(Slot::register(parameter(index)))]);
        }
        for word in bits(scope.layout.preset) {
            let value = Operand::word(scope.routine.progs.initial(function.first_local + word));
            self.emit(Kind::Move(1), Operand::Slot(scope.first_local.plus(word)), &[value]);
        }
        Some(())
    }

    /// Starts at `head`, with the registers that may be live there taken from their globals.
    fn join(&mut self, scope: &mut Scope, head: u32) {
        self.move_to(scope, head);
        let function = *scope.routine.function();
        for (first, size) in parameter_homes(&function) {
            scope.mark_variable(first, size);
        }
        for word in scope.layout.private.clone().chain(scope.layout.temporaries.iter().copied()) {
            let global = Operand::Slot(Slot::global(scope.routine.progs.address(word)));
            self.emit(Kind::Move(1), scope.register(word).map_or(global, Operand::Slot), &[global]);
        }
        let label = self.label(scope, head);
        self.emit(Kind::Jump(label), Operand::None, &[]);
    }

    fn leave(&mut self, scope: &mut Scope, at: u32) -> Option<()> {
        match scope.statement(at).operands[0] {
            // id's VM copies a word at a time, so global 0 fills all three.
            0 => match self.source(scope, 0, 1)? {
                Operand::Constant([null, ..]) => {
                    self.emit(
                        Kind::Move(3),
                        Operand::Slot(Slot::register(RETURN)),
                        &[Operand::Constant([null; 3])],
                    );
                    Some(())
                }
                _ => (RETURN..RETURN + 3)
                    .try_for_each(|to| self.simple(scope, Kind::Move(1), Some(to), &[0])),
            },
            from => self.copy(scope, from, RETURN),
        }
    }

    fn statement(&mut self, scope: &mut Scope, at: u32) -> Option<()> {
        let statement = scope.statement(at);
        let [a, b, c] = statement.operands;
        match statement.op.form() {
            Form::Compute(operation) => {
                let [first, second, result] = operation.op.widths();
                let args = [self.source(scope, a, first)?, self.source(scope, b, second)?];
                let to = self.destination(scope, c, result)?;
                self.compute(operation, to, args);
            }
            Form::Move(_) if is_argument_copy(&statement) => self.copy(scope, a, b)?,
            Form::Move(width) => {
                if a != RETURN {
                    scope.mark_variable(b, width);
                }
                self.simple(scope, Kind::Move(width), Some(b), &[a])?
            }
            Form::Convert(op) => self.simple(scope, Kind::Calc(Calc::Op(op)), Some(b), &[a])?,
            Form::Update(op) => self.simple(scope, Kind::Calc(Calc::Op(op)), Some(b), &[b, a])?,
            Form::LoadField(width) => {
                self.simple(scope, Kind::LoadField(width), Some(c), &[a, b])?
            }
            Form::StoreField(width) => {
                self.simple(scope, Kind::StoreField(width), None, &[a, b, c])?
            }
            Form::FieldAddress => self.simple(scope, Kind::FieldAddress, Some(c), &[a, b])?,
            Form::Branch(test, when) => {
                let is_false = if test == Test::Bits { Op::NotW } else { Op::NotF };
                let kind =
                    Kind::Branch(Calc::Op(is_false), !when, self.label(scope, at.wrapping_add(b)));
                self.simple(scope, kind, None, &[a])?;
            }
            Form::Goto => {
                let label = self.label(scope, at.wrapping_add(a));
                self.emit(Kind::Jump(label), Operand::None, &[]);
            }
            Form::Switch(equal) => self.switch(scope, at, equal)?,
            Form::State => {
                let think = self.source(scope, b, 1)?;
                self.state(scope, a, think)?;
            }
            Form::Random { width, bounds } => {
                self.random(scope, width, bounds, statement.operands)?
            }
            Form::BoundCheck => {
                let index = self.source(scope, a, 1)?;
                self.emit(
                    Kind::BoundCheck,
                    Operand::None,
                    &[index, Operand::word(c), Operand::word(b)],
                );
            }
            _ => self.pointer_statement(scope, statement)?,
        }
        Some(())
    }

    /// Emits an instruction whose operands are the statement's.
    #[inline(always)]
    fn simple(
        &mut self,
        scope: &mut Scope,
        kind: Kind,
        to: Option<u32>,
        args: &[u32],
    ) -> Option<()> {
        let mut operands = [Operand::None; 3];
        for ((operand, &word), width) in operands.iter_mut().zip(args).zip(kind.widths()) {
            *operand = self.source(scope, word, width)?;
        }
        let to =
            to.map_or(Some(Operand::None), |to| self.destination(scope, to, kind.widths()[3]))?;
        self.emit(kind, to, &operands);
        Some(())
    }

    /// Emits an instruction whose result goes to a global of the statement.
    fn assign(&mut self, scope: &mut Scope, kind: Kind, to: u32, args: &[Operand]) -> Option<()> {
        let to = self.destination(scope, to, kind.widths()[3])?;
        self.emit(kind, to, args);
        Some(())
    }

    /// Emits an instruction whose result goes to new registers.
    fn fresh(&mut self, kind: Kind, args: &[Operand]) -> Operand {
        let to = Operand::Slot(self.body.new_registers(kind.widths()[3].into()));
        self.emit(kind, to, args);
        to
    }

    fn calc(&mut self, op: Op, args: &[Operand]) -> Operand {
        self.fresh(Kind::Calc(Calc::Op(op)), args)
    }

    fn compute(&mut self, Operation { op, casts }: Operation, to: Operand, mut args: [Operand; 2]) {
        for (arg, cast) in args.iter_mut().zip(casts) {
            match cast {
                Cast::Float => *arg = self.calc(Op::IntToFloat, &[*arg]),
                Cast::Int => *arg = self.calc(Op::FloatToInt, &[*arg]),
                Cast::Keep | Cast::Text => {}
            }
        }
        let kind = Kind::Calc(if casts[0] == Cast::Text { Calc::Text(op) } else { Calc::Op(op) });
        if casts[2] == Cast::Int {
            let truth = self.fresh(kind, &args);
            self.emit(Kind::Calc(Calc::Op(Op::FloatToInt)), to, &[truth]);
        } else {
            self.emit(kind, to, &args);
        }
    }

    /// A switch becomes the tests of the cases that it jumps to, which nothing else may reach.
    fn switch(&mut self, scope: &mut Scope, at: u32, equal: Operation) -> Option<()> {
        let [a, distance, _] = scope.statement(at).operands;
        let width = equal.op.widths()[0];
        let value = self.source(scope, a, width)?;
        let [at_least, at_most] =
            if equal.op == Op::EqI { [Op::GeI, Op::LeI] } else { [Op::GeF, Op::LeF] };
        let mut at = Some(at.wrapping_add(distance)).filter(|&cases| cases > at)?;
        loop {
            let case = scope.statement(at);
            let [first, last, _] = case.operands;
            let target = case.target(at).filter(|&target| scope.is_target(target));
            let mut test = |lowering: &mut Self, op, bound| {
                let (bound, result) =
                    (lowering.source(scope, bound, width)?, lowering.body.new_registers(1));
                lowering.compute(Operation { op, ..equal }, Operand::Slot(result), [value, bound]);
                Some(Operand::Slot(result))
            };
            let matches = match case.op.form() {
                Form::Case => test(self, equal.op, first)?,
                Form::CaseRange if width == 1 => {
                    let both = [test(self, at_least, first)?, test(self, at_most, last)?];
                    self.calc(Op::AndI, &both)
                }
                Form::CaseRange => return None,
                _ => break,
            };
            let label = self.label(scope, target?);
            self.emit(Kind::Branch(Calc::Op(Op::NotW), false, label), Operand::None, &[matches]);
            at += 1;
        }
        let label = self.label(scope, at);
        self.emit(Kind::Jump(label), Operand::None, &[]);
        Some(())
    }

    fn state(&mut self, scope: &mut Scope, frame: u32, think: Operand) -> Option<()> {
        let (slots, entities) = (&self.image.state, &self.image.memory.entities);
        let fields = [slots.frame, slots.think, slots.nextthink];
        fields.iter().all(|&field| entities.access.of(field, 1) == Access::Plain).then_some(())?;
        let entity = Slot::global(StateSlots::SELF);
        let nextthink =
            FieldOf { entity, offset: slots.nextthink, origin: self.origin, is_first: true };
        let args = [self.source(scope, frame, 1)?, think, Operand::Field(nextthink)];
        self.emit(Kind::State, Operand::None, &args);
        Some(())
    }

    fn random(
        &mut self,
        scope: &mut Scope,
        width: u8,
        bounds: u8,
        [a, b, c]: [u32; 3],
    ) -> Option<()> {
        let constant = |value: f32| Operand::Constant([value; 3].to_words());
        let (low, high) = match bounds {
            0 => (constant(0.0), constant(1.0)),
            1 => (constant(0.0), self.source(scope, a, width)?),
            _ => (self.source(scope, a, width)?, self.source(scope, b, width)?),
        };
        let result = self.body.new_registers(width.into());
        for axis in 0..width.into() {
            let mut value = self.fresh(Kind::Calc(Calc::Intrinsic(Intrinsic::Random)), &[]);
            if bounds > 0 {
                let range = self.calc(Op::SubF, &[high.part(axis), low.part(axis)]);
                let scaled = self.calc(Op::MulF, &[value, range]);
                value = self.calc(Op::AddF, &[low.part(axis), scaled]);
            }
            self.emit(Kind::Move(1), Operand::Slot(result.plus(axis)), &[value]);
        }
        self.assign(
            scope,
            Kind::Move(width),
            if c == 0 { RETURN } else { c },
            &[Operand::Slot(result)],
        )
    }
}
