//! Entities, their fields, strings, and the memory that an engine may use in place.

use std::ffi::c_char;
use std::ptr;

use multiprogs_vm::{Cause, Entity, EntityRef, Fault, Field, Func, Str, Type, Variant, Vector, Vm};

use super::error::Status;
use super::machine::{Handle, Machine, MachinePtr};
use super::raw::{CText, Out, null};
use super::settings::value_type;

type FieldHandle = Handle<(u32, Type)>;

fn give_field(machine: &Machine, name: &str, ty: Type) -> Result<*const FieldHandle, Fault> {
    let found = machine.vm.fields_named(name).find(|&(other, _)| other == ty);
    let (_, offset) =
        found.ok_or_else(|| Fault::host(format!("there is no field .{ty} {name}")))?;
    Ok(machine.fields.give(machine, (offset, ty), (offset, ty)))
}

#[inline]
fn fields_of(vm: &Vm, entity: u32) -> Result<EntityRef<'_>, Fault> {
    let fields = vm.index_of(Entity(entity)).and_then(|_| vm.fields_of(Entity(entity)));
    fields.ok_or_else(|| Cause::BadEntity(entity).into())
}

pub extern "C" fn find_field(
    machine: MachinePtr,
    name: CText,
    ty: u32,
    out: Out<*const FieldHandle>,
) -> Status {
    machine.attempt(|machine| out.fill(|| give_field(machine, name.str("name")?, value_type(ty)?)))
}

pub extern "C" fn add_field(
    machine: MachinePtr,
    name: CText,
    ty: u32,
    out: Out<*const FieldHandle>,
) -> Status {
    let add = |machine: &Machine| {
        let (vm, name, ty) = (&machine.vm, name.str("name")?, value_type(ty)?);
        match ty {
            Type::String => vm.add_field::<Str>(name).map(drop),
            Type::Vector => vm.add_field::<Vector>(name).map(drop),
            Type::Entity => vm.add_field::<Entity>(name).map(drop),
            Type::Function => vm.add_field::<Func>(name).map(drop),
            Type::Int => vm.add_field::<i32>(name).map(drop),
            _ => vm.add_field::<f32>(name).map(drop),
        }?;
        give_field(machine, name, ty)
    };
    machine.attempt(|machine| out.fill(|| add(machine)))
}

pub extern "C" fn get_field(
    machine: MachinePtr,
    entity: u32,
    field: Option<&FieldHandle>,
    out: Out<Variant>,
) -> Status {
    machine.attempt(|machine| {
        let (fields, &(offset, ty)) = (fields_of(&machine.vm, entity)?, machine.open(field)?);
        out.fill(|| match ty {
            Type::Vector => Ok(Variant::new(fields.get::<Vector>(Field::at(offset)))),
            _ => Ok(Variant::new(fields.get::<i32>(Field::at(offset)))),
        })
    })
}

pub extern "C" fn set_field(
    machine: MachinePtr,
    entity: u32,
    field: Option<&FieldHandle>,
    value: Option<&Variant>,
) -> Status {
    machine.attempt(|machine| {
        let (fields, &(offset, ty)) = (fields_of(&machine.vm, entity)?, machine.open(field)?);
        let value = value.ok_or_else(|| null("value"))?;
        match ty {
            Type::Vector => fields.set::<Vector>(Field::at(offset), value.get()),
            _ => fields.set::<i32>(Field::at(offset), value.get()),
        }
        Ok(())
    })
}

pub extern "C" fn claim_entity(machine: MachinePtr, slot: u32, out: Out<u32>) -> Status {
    machine.attempt(|machine| out.fill(|| Ok(machine.vm.claim(slot)?.0)))
}

pub extern "C" fn release_entity(machine: MachinePtr, entity: u32) -> Status {
    machine.attempt(|Machine { vm, .. }| fields_of(vm, entity).map(|_| vm.release(Entity(entity))))
}

pub extern "C" fn next_entity(machine: MachinePtr, entity: u32) -> u32 {
    machine.ask(|machine| machine.vm.next_entity(Entity(entity)).0)
}

pub extern "C" fn entity_size(machine: MachinePtr) -> u32 {
    machine.ask(|machine| machine.vm.stride())
}

pub extern "C" fn protect_world(machine: MachinePtr, protect: bool) {
    machine.ask(|machine| machine.vm.protect_world(protect));
}

pub extern "C" fn new_string(machine: MachinePtr, text: CText, out: Out<u32>) -> Status {
    machine.attempt(|machine| out.fill(|| Ok(machine.vm.string(text.bytes("text")?)?.0)))
}

/// The machine holds the bytes for as long as the string lives.
pub extern "C" fn text(machine: MachinePtr, string: u32) -> *const c_char {
    let text = machine.ask(|machine| Some(machine.vm.text(Str(string)).as_c_str().as_ptr()));
    text.unwrap_or(c"".as_ptr())
}

pub extern "C" fn system_globals(machine: MachinePtr) -> *mut u32 {
    machine.ask(|machine| machine.vm.globals_ptr())
}

pub extern "C" fn entity_fields(machine: MachinePtr, entity: u32) -> *mut u32 {
    machine.ask(|Machine { vm, .. }| match vm.index_of(Entity(entity)) {
        Some(_) => vm.entities_ptr().wrapping_byte_add(entity as usize),
        None => ptr::null_mut(),
    })
}

pub extern "C" fn field_offset(field: Option<&FieldHandle>) -> u32 {
    field.map_or(0, |field| field.item.0 * 4)
}
