//! Writes the x86-64 instructions of a body, in one pass.
//!
//! [`registers`] tracks what the processor holds and [`operands`] moves words about. The rest each
//! emit one kind of instruction. Whatever is rare goes after the function's end, as a [`SlowPath`].

#![forbid(unsafe_code)]

mod arithmetic;
mod calls;
mod conditions;
mod memory;
mod operands;
mod registers;

use std::ops::Range;

use dynasmrt::DynamicLabel;
use operands::{Place, RECORD_ROOM, Value};
use registers::{Bank, Gpr, Known, RAX};
pub(super) use registers::{FLOAT_POOL, INT_POOL};

use super::Assembler;
use super::ranges::Ranges;
use super::runtime::{Request, Service, context};
use crate::ProgsId;
use crate::execute::Machine;
use crate::optimise::{Body, Instr, Kind, Label, Operand, Origin};
use crate::tiers::Workspace;

/// What a body is being compiled for.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub machine: &'a Machine,
    pub progs: ProgsId,
    /// How many functions have links in the context.
    pub links: u32,
}

/// Says whether the body could be compiled. If not, what the assembler holds is useless.
pub(super) fn emit(
    assembler: &mut Assembler,
    workspace: &mut Workspace,
    Target { machine, progs, links }: Target,
    body: &Body,
    saved_locals: Range<u32>,
) -> bool {
    if body.kept.count_ones() > RECORD_ROOM
        || body.registers > Workspace::REGISTERS
        || saved_locals.end > machine.memory.globals_end
        || body.origins.count() > Request::MAX_ORIGINS
    {
        return false;
    }
    let new_label = |_| Junction { label: assembler.new_dynamic_label(), arriving: Arriving::None };
    let mut emitter = Emitter {
        junctions: (0..body.labels).map(new_label).collect(),
        ranges: Ranges::of(body),
        homes: vec![None; body.registers as usize],
        spilled: body.kept.count_ones(),
        floats: Bank::floats(),
        ints: Bank::ints(),
        known: Known::default(),
        slow_paths: Vec::with_capacity(body.instrs.len() / 2),
        index: 0,
        origin: Origin(0),
        is_reached: true,
        is_whole: true,
        assembler,
        workspace,
        machine,
        progs,
        links,
        body,
        saved_locals,
        exit: None,
    };
    emitter.function();
    emitter.is_whole
}

struct Emitter<'a> {
    assembler: &'a mut Assembler,
    workspace: &'a mut Workspace,
    machine: &'a Machine,
    progs: ProgsId,
    links: u32,
    body: &'a Body,
    /// The addresses of the locals that it must [save](super::saved_locals), and where it restores them.
    saved_locals: Range<u32>,
    exit: Option<DynamicLabel>,
    ranges: Ranges,
    /// Where each of the body's registers lives, from its first mention on.
    homes: Vec<Option<Value>>,
    /// How many of those are in memory.
    spilled: u32,
    floats: Bank,
    ints: Bank,
    known: Known,
    /// By label.
    junctions: Vec<Junction>,
    slow_paths: Vec<SlowPath>,
    /// The current instruction.
    index: u32,
    origin: Origin,
    /// Whether the instruction before it can run on.
    is_reached: bool,
    is_whole: bool,
}

struct Junction {
    label: DynamicLabel,
    arriving: Arriving,
}

/// What the jumps to a label know of the registers.
enum Arriving {
    None,
    Forwards(Known),
    /// The label has been emitted, and its code assumes nothing: the head of a loop.
    Anything,
    /// The label has been emitted, and no later jump may lead there.
    Closed,
}

/// Calls a stub with a request, and then goes back unless that can only fail.
struct SlowPath {
    start: DynamicLabel,
    /// The register that has the request's first value, if `eax` does not.
    value: Gpr,
    request: Request,
    /// The stub's place in the context.
    stub: i8,
    resume: Option<DynamicLabel>,
}

impl Emitter<'_> {
    fn function(&mut self) {
        let declined = self.prologue();
        for (index, instr) in (0..).zip(&self.body.instrs) {
            (self.index, self.origin) = (index, instr.origin);
            (self.floats.locked, self.ints.locked) = (0, 0);
            self.instruction(instr);
            self.is_reached = instr.falls_through();
        }
        if self.is_reached {
            self.epilogue();
        }
        if let Some(declined) = declined {
            asm!(self.assembler; =>declined; jmp QWORD [BYTE r14 + context!(call_bound)]);
        }
        for SlowPath { start, value, request, stub, resume } in std::mem::take(&mut self.slow_paths)
        {
            asm!(self.assembler; =>start);
            self.load_int(RAX, Value::Int(value));
            asm!(self.assembler; mov edx, request.to_bits() as i32; call QWORD [BYTE r14 + stub]);
            if let Some(resume) = resume {
                asm!(self.assembler; jmp =>resume);
            }
        }
    }

    fn instruction(&mut self, instr: &Instr) {
        // Entities are checked first, in the order in which they would fault.
        let mut arg = |index: usize| self.operand(&instr.args[index], instr.widths[index]);
        let (a, b, c) = (arg(0), arg(1), arg(2));
        let to = self.operand(&instr.to, instr.widths[3]);
        if let Place::Memory(address) = to {
            self.check_writable(address);
        }
        match instr.kind {
            Kind::Move(width) => self.copy(to, a, width, is_entangled(instr)),
            Kind::Calc(calc) => self.compute(calc, to, [a, b], is_entangled(instr)),
            Kind::Branch(calc, when, label) => {
                let condition = self.test(calc, a, b);
                let label = self.jump_to(label);
                self.jump_if(if when { condition } else { !condition }, label);
            }
            Kind::Jump(label) => {
                let label = self.jump_to(label);
                asm!(self.assembler; jmp =>label);
            }
            Kind::Label(label) => self.label(label),
            Kind::Call(index) => self.call(&self.body.calls[index as usize], a),
            Kind::Return => self.epilogue(),
            Kind::State => self.state(a, b, c),
            Kind::CheckWritable => {
                let Place::Memory(address) = a else { return self.give_up(()) };
                self.check_writable(address);
            }
            Kind::FieldAddress => {
                self.reach_field(Service::FieldAddress, a, b, 1);
                self.assign(to, Value::Int(RAX));
            }
            Kind::LoadField(width) => {
                self.reach_field(Service::LoadField, a, b, width);
                self.load_indirect(to, width);
            }
            Kind::LoadPointer(width) => {
                self.reach_pointee(Service::LoadPointer, a, b, width);
                self.load_indirect(to, width);
            }
            Kind::StoreField(width) => self.store_field(a, b, c, width),
            Kind::StorePointer(width) => self.store_pointee(a, b, c, width),
            Kind::StoreFunction => self.store_function(a, b),
            Kind::BoundCheck => self.check_bounds(a, b, c),
            Kind::Forget => {}
        }
    }

    #[inline(always)]
    fn operand(&mut self, operand: &Operand, width: u8) -> Place {
        match *operand {
            Operand::None => Place::word(0),
            Operand::Constant(words) => Place::Constant(words),
            Operand::Slot(slot) => self.slot(slot, width),
            Operand::Field(field) => self.field(field, width),
        }
    }

    fn copy(&mut self, to: Place, from: Place, width: u8, is_entangled: bool) {
        if is_entangled || width > 1 && self.overwrites_entity(to, from, width) {
            return self.each_word(to, width, true, |this, word, _| {
                let (value, target) = (this.value(from.part(word), true), this.float_target(None));
                this.load_float(target, value);
                target
            });
        }
        for word in 0..width {
            let value = self.value(from.part(word), false);
            self.assign(to.part(word), value);
        }
    }

    /// Notes what a jump from here tells the label.
    fn jump_to(&mut self, label: Label) -> DynamicLabel {
        let Junction { label, arriving } = &mut self.junctions[label.0 as usize];
        match arriving {
            Arriving::None => *arriving = Arriving::Forwards(self.known),
            Arriving::Forwards(known) => known.meet(&self.known),
            Arriving::Anything => {}
            Arriving::Closed => self.is_whole = false,
        }
        *label
    }

    fn label(&mut self, Label(number): Label) {
        let loop_head = self.ranges.loop_heads.get_mut(number as usize).and_then(Option::take);
        let Junction { label, arriving } = &mut self.junctions[number as usize];
        let after = if loop_head.is_some() { Arriving::Anything } else { Arriving::Closed };
        match std::mem::replace(arriving, after) {
            Arriving::Forwards(known) if self.is_reached => self.known.meet(&known),
            Arriving::Forwards(known) => self.known = known,
            _ => {}
        }
        asm!(self.assembler; =>*label);
        if let Some(live) = loop_head {
            self.known = Known::default();
            // A register that is set further down the loop is live before its first mention.
            live.into_iter().for_each(|register| _ = self.home(register, Value::Constant(0)));
            let (refuel, resume) = self.detour(Service::Refuel, 0, context!(assist));
            asm!(self.assembler; dec r13; js =>refuel; =>resume);
        }
    }

    fn request(&self, service: Service, width: u8) -> Request {
        Request { service, width, progs: self.progs, origin: self.origin }
    }

    /// Performs a service on the usual path.
    fn assist(&mut self, service: Service, width: u8) {
        let request = self.request(service, width).to_bits() as i32;
        asm!(self.assembler; mov edx, request; call QWORD [BYTE r14 + context!(assist)]);
    }

    /// The label of a slow path that faults for the value in a register.
    fn failure(&mut self, service: Service, value: Gpr) -> DynamicLabel {
        let (start, request) = (self.assembler.new_dynamic_label(), self.request(service, 0));
        self.slow_paths.push(SlowPath {
            start,
            value,
            request,
            stub: context!(assist),
            resume: None,
        });
        start
    }

    /// The label of a slow path through a stub, and the label, still to be emitted, that it goes on at.
    fn detour(&mut self, service: Service, width: u8, stub: i8) -> (DynamicLabel, DynamicLabel) {
        let (start, resume) =
            (self.assembler.new_dynamic_label(), self.assembler.new_dynamic_label());
        let request = self.request(service, width);
        self.slow_paths.push(SlowPath { start, value: RAX, request, stub, resume: Some(resume) });
        (start, resume)
    }

    /// Leaves the function to the reference engine. Emitting goes on with `stand_in`, to no purpose.
    #[cold]
    fn give_up<T>(&mut self, stand_in: T) -> T {
        self.is_whole = false;
        stand_in
    }
}

/// Whether writing one word of a wide result could change a later word of an argument.
fn is_entangled(instr: &Instr) -> bool {
    let clashes = |(arg, width): (&Operand, u8)| match (instr.to, *arg) {
        (Operand::Field(to), Operand::Field(from)) => {
            (1..3).contains(&to.offset.abs_diff(from.offset))
        }
        _ => instr
            .writes()
            .zip(arg.reads(width))
            .is_some_and(|(to, from)| to != from && to.overlaps(from)),
    };
    instr.widths[3] > 1 && instr.args.iter().zip(instr.widths).any(clashes)
}
