//! Reaching entities and what pointers lead to, with the checks that rule 2 asks for.

use multiprogs_dat::RESERVED_GLOBALS;

use super::Emitter;
use super::arithmetic::FloatOp;
use super::operands::{Address, Place, Value, at};
use super::registers::{Gpr, RAX, RCX, RDX, SELF};
use crate::image::StateSlots;
use crate::memory::{Access, AccessTable, Entities, Reader};
use crate::native::runtime::{Service, context};
use crate::optimise::{FieldOf, Slot};

impl Emitter<'_> {
    /// Sets the carry flag if a register holds an entity. Its scratch register is `edx`.
    pub(super) fn compare_with_entities(&mut self, value: Gpr) {
        let entities = &self.machine.memory.entities;
        asm!(self.assembler
            ; imul edx, Rd(value), entities.inverse.get() as i32
            ; ror edx, Entities::ALIGNMENT_BITS as i8
            ; cmp edx, entities.capacity.get() as i32
        );
    }

    /// Rule 1: a field lies inside an entity.
    pub(super) fn field(&mut self, field: FieldOf, width: u8) -> Place {
        if self.machine.memory.entities.access.of(field.offset, width) == Access::Hidden {
            return self.give_up(Place::Memory(Address::global(0)));
        }
        let instruction = std::mem::replace(&mut self.origin, field.origin);
        let entity = self.entity(field.entity);
        self.origin = instruction;
        Place::Memory(Address::field(entity, field.offset))
    }

    /// A register that has the value of a slot, once that has passed as an entity.
    fn entity(&mut self, slot: Slot) -> Gpr {
        let is_self = slot == Slot::global(StateSlots::SELF);
        let entity = if is_self { SELF } else { self.hold(slot) };
        if self.known.entities >> entity & 1 == 1 {
            return entity;
        }
        if is_self {
            let (changed, resume) = self.detour(Service::BadEntity, 0, context!(check_self));
            at!(self; [cmp r12d, DWORD] Address::SELF);
            asm!(self.assembler; jne =>changed; =>resume);
        } else {
            let bad = self.failure(Service::BadEntity, entity);
            self.compare_with_entities(entity);
            asm!(self.assembler; jae =>bad);
        }
        self.known.entities |= 1 << entity;
        entity
    }

    /// A general register that keeps the value of a slot for the whole instruction.
    fn hold(&mut self, slot: Slot) -> Gpr {
        let place = self.slot(slot, 1);
        let held = match self.value(place, false) {
            Value::Int(gpr) => gpr,
            value => {
                let gpr = self
                    .ints
                    .pick(&self.known.ints, self.index)
                    .unwrap_or_else(|| self.give_up(RAX));
                self.known.overwrite(gpr);
                self.load_int(gpr, value);
                if let Value::Memory(address) = value {
                    self.known.ints.set(gpr, address);
                }
                gpr
            }
        };
        self.ints.locked |= 1 << held;
        held
    }

    /// Faults if this is a field of the world, and that is protected.
    pub(super) fn check_writable(&mut self, address: Address) {
        if let Some(entity) = address.entity()
            && self.machine.memory.entities.is_world_protected.get()
            && self.known.writable >> entity & 1 == 0
        {
            let world = self.failure(Service::WorldWrite, RAX);
            asm!(self.assembler; test Rd(entity), Rd(entity); jz =>world);
            self.known.writable |= 1 << entity;
        }
    }

    pub(super) fn state(&mut self, frame: Place, think: Place, nextthink: Place) {
        let (time, slots) = (Place::Memory(Address::global(StateSlots::TIME)), &self.machine.state);
        let interval = Place::float(StateSlots::INTERVAL);
        let when = self.arithmetic(FloatOp::Add, time, interval, None);
        self.assign(nextthink, Value::Float(when));
        for (offset, place) in [(slots.frame, frame), (slots.think, think)] {
            let (entity, origin) = (Slot::global(StateSlots::SELF), self.origin);
            let field = self.field(FieldOf { entity, offset, origin, is_first: false }, 1);
            let value = self.value(place, false);
            self.assign(field, value);
        }
    }

    /// Leaves in `eax` the byte offset of a field that is watched, or is not known until now.
    pub(super) fn reach_field(&mut self, service: Service, entity: Place, field: Place, width: u8) {
        let (entities, is_store) = (&self.machine.memory.entities, service == Service::StoreField);
        let topics = field.constant().and_then(|offset| entities.access.topics(offset, width));
        self.fetch(RAX, entity);
        self.fetch(RCX, field);
        let (slow, resume) = self.detour(service, width, context!(assist));
        self.compare_with_entities(RAX);
        asm!(self.assembler; jae =>slow);
        if topics.is_none() {
            asm!(self.assembler
                ; cmp ecx, Entities::MAX_STRIDE as i32
                ; jae =>slow
                ; mov rdx, [BYTE r14 + context!(access)]
            );
            for word in 0..width as i8 {
                asm!(self.assembler; cmp BYTE [BYTE rdx + rcx + word], AccessTable::VISIBLE as i8);
                match is_store {
                    true => asm!(self.assembler; jne =>slow),
                    false => asm!(self.assembler; jb =>slow),
                }
            }
        }
        if service != Service::LoadField {
            asm!(self.assembler; test eax, eax; jz =>slow);
        }
        asm!(self.assembler; lea eax, [rax + rcx * 4 + entities.base as i32 * 4]);
        self.note_store(topics.filter(|_| is_store).unwrap_or(0));
        asm!(self.assembler; =>resume);
    }

    /// Tells the readers of these topics of a store to the entity whose index is in `edx`.
    fn note_store(&mut self, topics: u8) {
        for (reader, topics) in Reader::of(topics) {
            let note = i32::from_le_bytes([topics, self.progs.0, 0, 0]);
            let stubs: i32 = context!(note_store);
            asm!(self.assembler; mov ecx, note; call QWORD [r14 + stubs + reader as i32 * 8]);
        }
    }

    /// Leaves in `eax` the byte offset of what is `index` words after a pointer.
    pub(super) fn reach_pointee(
        &mut self,
        service: Service,
        pointer: Place,
        index: Place,
        width: u8,
    ) {
        let index = (index.constant() != Some(0)).then(|| self.int_in(index, RCX));
        match (pointer.constant().filter(|&pointer| pointer != 0), index) {
            (Some(array), Some(index)) => {
                asm!(self.assembler; lea eax, [Rq(index) * 4 + array as i32])
            }
            _ => {
                let (pointer, null) =
                    (self.int_in(pointer, RDX), self.failure(Service::NullPointer, RAX));
                match index {
                    Some(index) => asm!(self.assembler; lea eax, [Rq(pointer) + Rq(index) * 4]),
                    None => self.load_int(RAX, Value::Int(pointer)),
                }
                asm!(self.assembler; test Rd(pointer), Rd(pointer); jz =>null);
            }
        }
        let stub = if width == 1 { context!(reach_word) } else { context!(reach_vector) };
        let (elsewhere, resume) = self.detour(service, width, stub);
        let last = self.machine.memory.globals_end - u32::from(width) - RESERVED_GLOBALS;
        // Rotating makes a misaligned offset huge, so one comparison does for the globals.
        asm!(self.assembler
            ; lea edx, [BYTE rax + -(RESERVED_GLOBALS as i8 * 4)]
            ; ror edx, 2
            ; cmp edx, last as i32
            ; ja =>elsewhere
            ; =>resume
        );
    }

    pub(super) fn load_indirect(&mut self, to: Place, width: u8) {
        self.copy(to, Place::Memory(Address::indirect(0)), width, width > 1);
    }

    pub(super) fn store_field(&mut self, entity: Place, field: Place, value: Place, width: u8) {
        self.reach_field(Service::StoreField, entity, field, width);
        self.copy(Place::Memory(Address::indirect(0)), value, width, false);
        self.known.forget(Address::is_field);
    }

    pub(super) fn store_pointee(&mut self, pointer: Place, index: Place, value: Place, width: u8) {
        self.reach_pointee(Service::StorePointer, pointer, index, width);
        let may_overlap = width > 1 && matches!(value, Place::Memory(_));
        self.copy(Place::Memory(Address::indirect(0)), value, width, may_overlap);
        self.forget_pointees();
    }

    pub(super) fn store_function(&mut self, pointer: Place, function: Place) {
        self.fetch(RAX, pointer);
        self.fetch(RCX, function);
        self.assist(Service::StoreFunction, 1);
        self.forget_pointees();
    }

    fn forget_pointees(&mut self) {
        self.known.forget(|address| !address.is_in_record());
        self.known.overwrite(SELF);
    }

    pub(super) fn check_bounds(&mut self, index: Place, low: Place, end: Place) {
        let index = self.int_in(index, RAX);
        let outside = self.failure(Service::OutOfBounds, index);
        if low.constant() != Some(0) {
            self.compare_ints(index, low);
            asm!(self.assembler; jb =>outside);
        }
        self.compare_ints(index, end);
        asm!(self.assembler; jae =>outside);
    }
}
