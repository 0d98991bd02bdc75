//! Globals, calls into QuakeC, and the builtins and hooks through which it calls C.

use std::ffi::c_void;

use multiprogs_dat::MAX_PARAMETERS;
use multiprogs_vm::{Binding, Call, Fault, Func, Type, Variant, Vector, Vm, Wrapped};

use super::error::Status;
use super::machine::{Handle, MachinePtr};
use super::raw::{Array, CText, Out, null};
use super::settings::value_type;

type GlobalHandle<'a> = Option<&'a Handle<Binding>>;
type HookHandle<'a> = Option<&'a Handle<Wrapped>>;

/// `mp_builtin`. An `mp_value` is a [`Variant`].
type Builtin = extern "C" fn(
    machine: MachinePtr,
    user: *mut c_void,
    arguments: &[Variant; MAX_PARAMETERS],
    count: u32,
    result: &mut Variant,
) -> Status;

/// The machine owns the closure, so the pointer is good whenever that runs.
fn closure(
    machine: MachinePtr,
    builtin: Option<Builtin>,
    user: *mut c_void,
) -> Result<impl Fn(&Call) -> Result<Variant, Fault> + 'static, Fault> {
    let builtin = builtin.ok_or_else(|| null("builtin"))?;
    Ok(move |call: &Call| {
        let mut arguments = [Variant::default(); MAX_PARAMETERS];
        for (index, argument) in arguments.iter_mut().enumerate().take(call.count()) {
            *argument = call.arg(index);
        }
        let mut result = Variant::default();
        match builtin(machine, user, &arguments, call.count() as u32, &mut result) {
            None => Ok(result),
            Some(error) => Err(error.fault),
        }
    })
}

pub extern "C" fn define_builtin(
    pointer: MachinePtr,
    number: u32,
    name: CText,
    builtin: Option<Builtin>,
    user: *mut c_void,
) -> Status {
    pointer.attempt(|machine| {
        machine.vm.define(number, name.str("name")?, closure(pointer, builtin, user)?);
        Ok(())
    })
}

pub extern "C" fn define_plain_builtins(machine: MachinePtr) {
    machine.ask(|machine| multiprogs_game::define_plain_builtins(&machine.vm));
}

pub extern "C" fn hook(
    pointer: MachinePtr,
    name: CText,
    builtin: Option<Builtin>,
    user: *mut c_void,
    out: Out<*const Handle<Wrapped>>,
) -> Status {
    pointer.attempt(|machine| {
        out.fill(|| {
            let closure = closure(pointer, builtin, user)?;
            let wrapped = machine.vm.wrap(name.str("name")?, |_| closure)?;
            Ok(machine.hooks.give(machine, wrapped, wrapped))
        })
    })
}

pub extern "C" fn wrapped(machine: MachinePtr, hook: HookHandle) -> u32 {
    machine.ask(|machine| machine.open(hook).map_or(0, |hook| hook.value(&machine.vm).0))
}

pub extern "C" fn unhook(machine: MachinePtr, hook: HookHandle) -> Status {
    machine.attempt(|machine| machine.open(hook).map(|hook| machine.vm.unhook(*hook)))
}

pub extern "C" fn find_global(
    machine: MachinePtr,
    name: CText,
    ty: u32,
    out: Out<*const Handle<Binding>>,
) -> Status {
    machine.attempt(|machine| {
        out.fill(|| {
            let (name, ty) = (name.str("name")?, value_type(ty)?);
            Ok(machine.globals.give(machine, (name.to_owned(), ty), machine.vm.binding(name, ty)?))
        })
    })
}

pub extern "C" fn get_global(
    machine: MachinePtr,
    global: GlobalHandle,
    out: Out<Variant>,
) -> Status {
    machine.attempt(|machine| {
        let (vm, global) = (&machine.vm, machine.open(global)?);
        out.fill(|| match global.ty() {
            Type::Vector => Ok(Variant::new(vm.get::<Vector>(global.resolve(vm)?))),
            _ => Ok(Variant::new(vm.get::<i32>(global.resolve(vm)?))),
        })
    })
}

pub extern "C" fn set_global(
    machine: MachinePtr,
    global: GlobalHandle,
    value: Option<&Variant>,
) -> Status {
    machine.attempt(|machine| {
        let (vm, global) = (&machine.vm, machine.open(global)?);
        let value = value.ok_or_else(|| null("value"))?;
        match global.ty() {
            Type::Vector => vm.set::<Vector>(global.resolve(vm)?, value.get()),
            _ => vm.set::<i32>(global.resolve(vm)?, value.get()),
        }
        Ok(())
    })
}

pub extern "C" fn call(
    machine: MachinePtr,
    function: GlobalHandle,
    arguments: Array<Variant>,
    count: u32,
    result: Out<Variant>,
) -> Status {
    machine.attempt(|machine| {
        let (vm, global) = (&machine.vm, machine.open(function)?);
        if global.ty() != Type::Function {
            return Err(Fault::host(format!("{} is not a function", global.name())));
        }
        enter(vm, vm.get(global.resolve(vm)?), arguments, count, result)
    })
}

pub extern "C" fn call_function(
    machine: MachinePtr,
    function: u32,
    arguments: Array<Variant>,
    count: u32,
    result: Out<Variant>,
) -> Status {
    machine.attempt(|machine| enter(&machine.vm, Func(function), arguments, count, result))
}

#[inline]
fn enter(
    vm: &Vm,
    function: Func,
    arguments: Array<Variant>,
    count: u32,
    result: Out<Variant>,
) -> Result<(), Fault> {
    if count as usize > MAX_PARAMETERS {
        return Err(Fault::host(format!("a call takes at most {MAX_PARAMETERS} arguments")));
    }
    result.offer(vm.call(function, arguments.take(count as usize, "arguments")?)?);
    Ok(())
}

pub extern "C" fn spawn_function(machine: MachinePtr, classname: CText) -> u32 {
    let classname = classname.bytes("classname").unwrap_or_default();
    machine.ask(|machine| machine.vm.spawn_function(classname).unwrap_or(Func::NULL).0)
}
