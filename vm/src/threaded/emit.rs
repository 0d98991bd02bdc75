//! Lays a body out as threaded code: each handler's address, followed by its operands.

use std::ops::Range;

use multiprogs_dat::RESERVED_GLOBALS;

use super::calls::Details;
use super::catalogue::{Action, Catalogue, Shape, Shapes};
use super::driver::POINTER_WORDS;
use super::gate::SPILL_STEP;
use super::operands::Mode;
use super::select::select;
use super::{Compiled, Mark, Threaded};
use crate::execute::{HostFunction, Machine};
use crate::image::Routine;
use crate::optimise::{Body, Instr, Kind, Label, Operand, Origin, Slot, Target};
use crate::tiers::Workspace;

pub(super) fn emit(
    backend: &Threaded,
    machine: &Machine,
    workspace: &mut Workspace,
    routine: &Routine,
    body: &mut Body,
) -> Option<Compiled> {
    let catalogue = backend.catalogue.get_or_init(|| Catalogue::new(backend.techniques));
    let shapes = select(catalogue, body)?;
    (body.registers <= Workspace::REGISTERS).then_some(())?;
    let private = match body.keeps_locals() {
        true => {
            let words = body.local_registers.next_multiple_of(SPILL_STEP as u32);
            workspace.take(&machine.memory, words).map(|at| at..at + body.local_registers)?
        }
        false => 0..0,
    };
    let mut emitter = Emitter {
        words: Vec::with_capacity(6 * shapes.len()),
        marks: Vec::with_capacity(shapes.len()),
        labels: vec![None; body.labels as usize],
        jumps: Vec::new(),
        resumptions: Vec::with_capacity(body.calls.len()),
        backend,
        body,
        machine,
        routine,
        workspace,
        private,
    };
    emitter.instructions(catalogue, &shapes)?;
    emitter.finish(catalogue)?;
    let Emitter { words, marks, resumptions, private, .. } = emitter;
    let words = backend.arena.borrow_mut().place(&words);
    Some(Compiled { words, locals: private, marks: marks[..].into(), resumptions })
}

struct Emitter<'a> {
    backend: &'a Threaded,
    machine: &'a Machine,
    routine: &'a Routine,
    body: &'a Body,
    workspace: &'a mut Workspace,
    /// The addresses of the locals, if they are not among the common registers.
    private: Range<u32>,
    words: Vec<u32>,
    marks: Vec<Mark>,
    labels: Vec<Option<usize>>,
    /// The position of each jump's distance, and where it leads.
    jumps: Vec<(usize, Label)>,
    resumptions: Vec<(u32, u32)>,
}

impl Emitter<'_> {
    fn instructions(&mut self, catalogue: &Catalogue, shapes: &[Option<Shape>]) -> Option<()> {
        let mut index = 0;
        while let Some(instr) = self.body.instrs.get(index) {
            if let Kind::Label(label) = instr.kind {
                self.labels[label.0 as usize] = Some(self.words.len());
                index += 1;
                continue;
            }
            let (count, handler) = catalogue.longest(&shapes[index..])?;
            self.pointer(handler as *const ());
            for (instr, shape) in self.body.instrs[index..].iter().zip(&shapes[index..]).take(count)
            {
                self.operands(instr, (*shape)?)?;
            }
            index += count;
        }
        Some(())
    }

    /// Ends the code so that nothing can run past it, and fills in the jumps.
    fn finish(&mut self, catalogue: &Catalogue) -> Option<()> {
        let end = Shape { action: Action::Return, modes: [Mode::Absent; 4] };
        self.pointer(catalogue.get(Shapes::one(end))? as *const ());
        self.words.push(0);
        for &(position, label) in &self.jumps {
            let distance = self.labels[label.0 as usize]?.wrapping_sub(position + 1) as isize;
            self.words[position] = i32::try_from(distance * 4).ok()? as u32;
        }
        Some(())
    }

    fn pointer<T>(&mut self, pointer: *const T) {
        let words: [u32; POINTER_WORDS] = bytemuck::cast(pointer.expose_provenance());
        self.words.extend(words);
    }

    fn mark(&mut self, entity: Origin, instruction: Origin) {
        self.marks.push(Mark { position: self.words.len() as u32, entity, instruction });
    }

    fn operands(&mut self, instr: &Instr, shape: Shape) -> Option<()> {
        if !matches!(instr.kind, Kind::Move(_) | Kind::Calc(_)) {
            self.mark(instr.origin, instr.origin);
        }
        for ((operand, width), mode) in
            instr.operands().into_iter().zip(instr.widths).zip(shape.modes)
        {
            match (mode, operand) {
                (Mode::Absent | Mode::Acc, _) => {}
                (Mode::Slot | Mode::Plain, Operand::Slot(slot)) => self.slot(slot, width)?,
                (Mode::Slot, Operand::Constant(value)) => {
                    let address = self.workspace.constant(&self.machine.memory, value, width)?;
                    self.words.push(address * 4);
                }
                (Mode::Field | Mode::Same | Mode::Chain, Operand::Field(field)) => {
                    self.mark(field.origin, instr.origin);
                    if mode == Mode::Field {
                        self.slot(field.entity, 1)?;
                    }
                    self.field(field.offset, width)?;
                }
                _ => return None,
            }
        }
        match instr.kind {
            Kind::Branch(.., label) | Kind::Jump(label) => {
                self.jumps.push((self.words.len(), label));
                self.words.push(0);
            }
            Kind::Call(index) => self.call(index)?,
            Kind::State => {
                let slots = &self.machine.state;
                self.field(slots.frame, 1)?;
                self.field(slots.think, 1)?;
            }
            Kind::StoreField(_) | Kind::StorePointer(_) | Kind::StoreFunction => {
                self.words.push(self.routine.progs.id.0.into())
            }
            _ => {}
        }
        Some(())
    }

    fn call(&mut self, index: u32) -> Option<()> {
        let call = &self.body.calls[index as usize];
        match &call.target {
            Target::Code(func) => self.pointer(self.backend.gates.get(func.0 as usize)?),
            Target::Builtin(_, builtin) => self.pointer(HostFunction::of(builtin)),
            Target::Dynamic => {}
        }
        let details = Details { count: call.count, caller: self.routine.progs.id };
        self.words.extend([call.site.function.0, call.site.statement, details.to_word()]);
        self.resumptions.push((self.words.len() as u32, index));
        self.words.push(0);
        Some(())
    }

    /// Rule 1: a slot lies before the entities.
    fn slot(&mut self, slot: Slot, width: u8) -> Option<()> {
        let memory = &self.machine.memory;
        let address = match slot.as_register() {
            None | Some(..RESERVED_GLOBALS) => slot.index(),
            Some(register) if register - Body::LOCALS < self.private.len() as u32 => {
                self.private.start + register - Body::LOCALS
            }
            Some(register) => Workspace::register(memory, register),
        };
        (address + u32::from(width) <= memory.entities.base).then(|| self.words.push(address * 4))
    }

    /// Rule 1: a field lies inside an entity.
    fn field(&mut self, offset: u32, width: u8) -> Option<()> {
        let entities = &self.machine.memory.entities;
        let is_inside = entities.access.of(offset, width) != crate::memory::Access::Hidden;
        is_inside.then(|| self.words.push((entities.base + offset) * 4))
    }
}
