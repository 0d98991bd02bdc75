//! Lays a body out as threaded code: each handler's address, followed by its operands.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;
use multiprogs_dat::{RESERVED_GLOBALS, Words};

use super::calls::Details;
use super::catalogue::{Action, Catalogue, Shape, Shapes};
use super::machine::POINTER_WORDS;
use super::operands::Mode;
use super::select::select;
use super::{Code, Mark};
use crate::execute::Routine;
use crate::memory::{ENGINE_WORDS, Memory};
use crate::optimise::{Body, Instr, Kind, Label, Operand, Origin, Slot, Target};
use crate::{MAX_DEPTH, Vm};

/// The first of the engine's words are the registers that outlive no call, which all code shares.
const REGISTER_WORDS: u32 = 1 << 16;
/// Then each depth of call has this many, to keep the locals of a function that is re-entered.
pub(super) const SPILL_WORDS: usize = 16;
/// Such locals are copied this many at a time, so they take a multiple of it.
pub(super) const SPILL_STEP: usize = 4;
const COMMON_WORDS: u32 = REGISTER_WORDS + (MAX_DEPTH * SPILL_WORDS) as u32;

pub(super) fn spill_area(memory: &Memory, depth: u32) -> u32 {
    memory.globals_end + REGISTER_WORDS + depth * SPILL_WORDS as u32
}

/// The rest of the engine's words: constants, and the locals that do outlive a call.
#[derive(Default)]
pub(super) struct Workspace {
    taken: u32,
    constants: HashMap<(Words, u8), u32>,
}

impl Workspace {
    pub fn used(&self, memory: &Memory) -> Range<u32> {
        memory.globals_end..memory.globals_end + COMMON_WORDS + self.taken
    }

    pub fn is_crowded(&self) -> bool {
        self.taken > ENGINE_WORDS / 4 * 3
    }

    fn take(&mut self, memory: &Memory, words: u32) -> Option<u32> {
        let first = self.used(memory).end;
        self.taken =
            Some(self.taken + words).filter(|taken| COMMON_WORDS + taken <= ENGINE_WORDS)?;
        Some(first)
    }

    fn constant(&mut self, memory: &Memory, value: Words, width: u8) -> Option<u32> {
        if let Some(&address) = self.constants.get(&(value, width)) {
            return Some(address);
        }
        let address = self.take(memory, width.into())?;
        memory.write(address, width.into(), value);
        self.constants.insert((value, width), address);
        Some(address)
    }
}

pub(super) fn emit(
    vm: &Vm,
    catalogue: &Catalogue,
    routine: &Routine,
    mut body: Body,
) -> Option<Code> {
    #[cfg(feature = "jit")]
    let mut tier = crate::jit::Tier::new(vm, &body);
    let shapes = select(catalogue, &mut body)?;
    (body.registers <= REGISTER_WORDS).then_some(())?;
    let workspace = &mut *vm.fast.workspace.borrow_mut();
    let private = match body.keeps_locals() {
        true => {
            let words = body.local_registers.next_multiple_of(SPILL_STEP as u32);
            workspace.take(&vm.memory, words).map(|at| at..at + body.local_registers)?
        }
        false => 0..0,
    };
    let mut emitter = Emitter {
        words: Vec::with_capacity(6 * shapes.len()),
        marks: Vec::with_capacity(shapes.len()),
        labels: vec![None; body.labels as usize],
        jumps: Vec::new(),
        resumptions: Vec::with_capacity(body.calls.len()),
        body: &body,
        vm,
        routine,
        workspace,
        private: private.clone(),
    };
    emitter.instructions(catalogue, &shapes)?;
    emitter.finish(catalogue)?;
    #[cfg(feature = "jit")]
    tier.laid_out(&emitter.labels, private.clone());
    let Emitter { words, marks, resumptions, .. } = emitter;
    body.assumptions.sort_unstable();
    body.assumptions.dedup();
    vm.recycle([body.instrs, body.spare]);
    Some(Code {
        routine: routine.clone(),
        standing: Cell::new(vm.standing(routine)),
        words: vm.fast.arena.borrow_mut().place(&words),
        marks: marks[..].into(),
        resumptions,
        origins: body.origins[..].into(),
        calls: body.calls.into(),
        always_saves: !body.locals_in_place.is_empty(),
        locals: if private.is_empty() { body.locals_in_place } else { private },
        assumptions: body.assumptions[..].into(),
        would_inline_more: body.would_inline_more,
        #[cfg(feature = "jit")]
        tier,
    })
}

/// The address of a slot, in code whose `private` locals are not among the common registers.
pub(crate) fn home(memory: &Memory, private: &Range<u32>, slot: Slot) -> u32 {
    match slot.as_register() {
        None | Some(..RESERVED_GLOBALS) => slot.index(),
        Some(register) if register - Body::LOCALS < private.len() as u32 => {
            private.start + register - Body::LOCALS
        }
        Some(register) => memory.globals_end + register,
    }
}

struct Emitter<'a> {
    vm: &'a Vm,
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
                    let address = self.workspace.constant(&self.vm.memory, value, width)?;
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
                let slots = &self.vm.linker.state;
                self.field(slots.frame, 1)?;
                self.field(slots.think, 1)?;
            }
            Kind::StoreField(_) | Kind::StorePointer(_) => {
                self.words.push(self.routine.progs.id.0.into())
            }
            _ => {}
        }
        Some(())
    }

    fn call(&mut self, index: u32) -> Option<()> {
        let call = &self.body.calls[index as usize];
        match &call.target {
            Target::Code(func) => self.pointer(self.vm.fast.gates.get(func.0 as usize)?),
            Target::Builtin(_, builtin) => self.pointer(Rc::as_ptr(builtin)),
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
        let memory = &self.vm.memory;
        let address = home(memory, &self.private, slot);
        (address + u32::from(width) <= memory.entities.base).then(|| self.words.push(address * 4))
    }

    /// Rule 1: a field lies inside an entity.
    fn field(&mut self, offset: u32, width: u8) -> Option<()> {
        let entities = &self.vm.memory.entities;
        let is_inside = entities.access.of(offset, width) != crate::memory::Access::Hidden;
        is_inside.then(|| self.words.push((entities.base + offset) * 4))
    }
}
