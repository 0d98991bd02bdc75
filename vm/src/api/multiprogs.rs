//! The builtins through which progs load and reach each other. FTE gave them their numbers.

use std::ops::Range;

use bstr::ByteSlice;
use multiprogs_dat::analysis::stem;
use multiprogs_dat::{MAX_PARAMETERS, Type, parameter, truncate};

use crate::image::{Caller, Invalidation, Scope, Target};
use crate::{Call, Fault, Func, NoticeKind, ProgsId, Text, Value, Variant, Vm};

pub(super) fn define_builtins(vm: &Vm) {
    vm.define(201, "externcall", externcall);
    vm.define(202, "addprogs", addprogs);
    vm.define(203, "externvalue", externvalue);
    vm.define(204, "externset", externset);
    vm.define(205, "externrefcall", |call: &Call| forward(call, call.arg(1), 2..call.count()));
    vm.define(605, "callfunction", callfunction);
    vm.define(607, "isfunction", |vm: &Vm, name: Text| vm.function(name).is_some());
    vm.define(0, "hookfunction", hookfunction);
    vm.define(0, "hookbuiltin", hookbuiltin);
    vm.define(0, "canhook", canhook);
    vm.define(0, "argcount", |vm: &Vm| f32::from(vm.machine.hooked_argument_count()));
}

/// The progs that the first argument means, or a prefix such as `1:` on the name, and the rest of
/// the name.
fn scope<'a>(call: &Call, name: &'a [u8]) -> (Scope, &'a [u8]) {
    let prefixed = name
        .split_once_str(":")
        .and_then(|(number, rest)| Some((number.to_str().ok()?.parse().ok()?, rest)));
    let (number, name) = prefixed.unwrap_or((truncate(call.arg(0)), name));
    let scope = match number {
        -1 => Scope::Only(call.caller()),
        -2 => Scope::Upwards,
        -3 => Scope::Downwards,
        number => Scope::Only(ProgsId(number.try_into().unwrap_or(u8::MAX))),
    };
    (scope, name)
}

/// Tells the host, once, that the caller named something that is not there.
fn report_unknown(call: &Call, kind: NoticeKind, builtin: &str, scope: Scope, name: &[u8]) {
    let vm = call.vm();
    // Searching for near names is slow, and some progs probe for the same name every frame.
    if let Some(caller) = vm.loaded(call.caller())
        && caller.said.is_new(&format!("{builtin} {}", name.as_bstr()))
    {
        vm.notify(kind, caller.name(), format!("{builtin}: {}", vm.no_such(scope, name)));
    }
}

/// Makes a call for the calling progs, as if its own code had made it.
fn forward(call: &Call, function: Func, arguments: Range<usize>) -> Result<Variant, Fault> {
    let values: [Variant; MAX_PARAMETERS] =
        std::array::from_fn(|index| match arguments.start + index {
            index if index < arguments.end => call.arg(index),
            _ => Variant::default(),
        });
    for (index, value) in values.into_iter().enumerate() {
        call.vm().memory.write(parameter(index), 3, value.0);
    }
    call.vm().enter(function, arguments.len() as u8, Caller::Code(call.caller()))
}

fn addprogs(vm: &Vm, name: Text) -> f32 {
    let progs = if name.is_empty() { None } else { vm.link_or_report(&name.to_string()) };
    progs.map_or(-1.0, |progs| progs.id().0.into())
}

fn externvalue(call: &Call) -> Variant {
    let (vm, name) = (call.vm(), call.joined(1));
    let (scope, name) = scope(call, &name);
    let (name, wants_address) = name.strip_prefix(b"&").map_or((name, false), |name| (name, true));
    let Some(found) = vm.find_global(scope, name) else {
        report_unknown(call, NoticeKind::Warning, "externvalue", scope, name);
        return Variant::default();
    };
    if wants_address {
        let whole = found.progs.symbol(stem(name)).map(|whole| found.progs.addresses(whole));
        vm.machine
            .edit(|edit| edit.make_variable(whole.unwrap_or(found.address..found.address + 1)));
        return Variant([found.address * 4, 0, 0]);
    }
    if found.ty == Type::Function {
        let function = Func(vm.memory.word(found.address));
        vm.machine.edit(|edit| edit.invalidate(Invalidation::Exposed(function)));
    }
    Variant(vm.memory.read(found.address, found.ty.width() as usize))
}

fn externset(call: &Call) {
    let (vm, name, value) = (call.vm(), call.joined(2), call.arg::<Variant>(1));
    let (scope, name) = scope(call, &name);
    let Some(found) = vm.find_global(scope, name) else {
        return report_unknown(call, NoticeKind::BrokenLink, "externset", scope, name);
    };
    if found.ty == Type::Function {
        let (name, progs) = (name.as_bstr().to_string(), Some(found.progs.id()));
        let target = Target { name, progs, address: found.address };
        vm.replace_function(target, value.get(), Some(call.caller()));
    } else {
        vm.machine.write_global(found.address, found.ty.width() as usize, value.to_words());
    }
}

fn externcall(call: &Call) -> Result<Variant, Fault> {
    let (vm, name) = (call.vm(), call.get::<Text>(1)?);
    let (scope, name) = scope(call, &name);
    let find = |name: &[u8]| vm.search(scope, |progs| vm.function_in(progs, name));
    match (find(name), find(b"MissingFunc")) {
        (Some(function), _) => forward(call, function, 2..call.count()),
        (None, Some(fallback)) => forward(call, fallback, 1..call.count()),
        (None, None) => Err(Fault::host(format!("externcall: {}", vm.no_such(scope, name)))),
    }
}

fn callfunction(call: &Call) -> Result<Variant, Fault> {
    let last = call.count().saturating_sub(1);
    match call.vm().function(call.get::<Text>(last)?) {
        Some(function) => forward(call, function, 0..last),
        None => Ok(Variant::default()),
    }
}

/// Whether the mod has a function of this name that `hook` fits.
fn canhook(vm: &Vm, name: Text, hook: Func) -> bool {
    let target = vm.function_in(&vm.main(), name);
    target.is_some_and(|target| !hook.is_null() && vm.fits(hook, target))
}

/// `externvalue` and `externset` on a function of the mod, in one step.
fn hookfunction(call: &Call) -> Func {
    let (vm, name, scope) = (call.vm(), call.vm().text(call.arg(0)), Scope::Only(ProgsId::MAIN));
    let Some(found) = vm.find_global(scope, &name).filter(|found| found.ty == Type::Function)
    else {
        report_unknown(call, NoticeKind::BrokenLink, "hookfunction", scope, &name);
        return Func::NULL;
    };
    let (hook, old) = (call.arg(1), Func(vm.memory.word(found.address)));
    vm.charge(vm.cost_of_hooking(None));
    if let Some(caller) = vm.loaded(call.caller()).filter(|_| !vm.fits(hook, old)) {
        vm.report_misfit(&caller, hook, old, &name.to_string(), ", so it is not installed");
        return Func::NULL;
    }
    let target =
        Target { name: name.to_string(), progs: Some(ProgsId::MAIN), address: found.address };
    vm.replace_function(target, hook, Some(call.caller()))
}

fn hookbuiltin(call: &Call) -> Result<Func, Fault> {
    let (vm, number) = (call.vm(), truncate(call.arg(0)));
    if let Some(builtin) = vm.builtins.find(number as u32, b"") {
        vm.charge(vm.cost_of_hooking(builtin.hook_global.get()));
        return vm.machine.edit(|edit| edit.hook_builtin(&builtin, call.arg(1), vm.caller()));
    }
    if let Some(caller) = vm.loaded(call.caller()) {
        let message = format!("hookbuiltin: there is no builtin #{number}");
        vm.notify_once(NoticeKind::BrokenLink, &caller, message);
    }
    Ok(Func::NULL)
}
