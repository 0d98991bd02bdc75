//! One map's QuakeC: loading it, its builtins, and relaying the engine's commands to its handler.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use multiprogs_game::{Slots, addon_cvars, define_plain_builtins};
use multiprogs_vm::{Call, Entity, Fault, Func, Global, ProgsId, Text, Variant, Vm};

use super::entry::EntryPoint;
use super::server::Server;
use super::syscall::syscall;
use super::traps::Traps;
use crate::cvars;
use crate::exports::Arguments;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const GAME_CLIENT_CONNECT: i32 = 2;
const GAME_RUN_FRAME: i32 = 8;

/// A main progs and its addons.
pub struct Script {
    vm: Vm,
    relay: Rc<Relay>,
    /// The engine reads it after `vmMain` has returned.
    refusal: RefCell<Option<Text>>,
}

/// What the builtins share with the script's host.
struct Relay {
    server: Server,
    /// Those of the command that is running.
    arguments: Cell<Arguments>,
    /// The global that holds the main progs' handler, and so whatever hooks it.
    handler: Cell<Option<Global<Func>>>,
    /// A handler in an addon, which stands in for as long as that addon lasts.
    stand_in: Cell<Option<Func>>,
}

impl Script {
    /// Loads the progs that the entry point names and its addons, and asks for the handler.
    pub fn start(traps: Traps, seed: u32) -> Result<Script, Fault> {
        let entry = EntryPoint::find(traps)?;
        let warn = |warning| traps.print(format!("multiprogs: {warning}\n").as_bytes());
        let config = cvars::config(&|name| traps.setting(name), &warn, seed);
        let vm = Vm::new(config, traps, &entry.file).map_err(|fault| entry.explain(&fault))?;
        let relay = Rc::new(Relay {
            server: Server::new(traps),
            arguments: Cell::default(),
            handler: Cell::default(),
            stand_in: Cell::default(),
        });
        define_quake_builtins(&vm, traps);
        define_relay_builtins(&vm, &relay);
        let script = Script { vm, relay, refusal: RefCell::default() };
        let started = script.run_phases(&entry);
        script.settle();
        started.map(|()| script)
    }

    fn run_phases(&self, entry: &EntryPoint) -> Result<(), Fault> {
        let (vm, traps) = (&self.vm, self.relay.server.traps);
        vm.start(addon_cvars().map(|cvar| traps.setting(&cvar)))?;
        vm.init_entities()?;
        self.relay.set_handler(vm, entry.call(vm)?)?;
        let names: Vec<_> = vm.progs().iter().map(|progs| progs.name().to_owned()).collect();
        traps.print(format!("multiprogs {VERSION} runs {}\n", names.join(", ")).as_bytes());
        Ok(())
    }

    /// Gives one of the engine's commands to the handler, and returns the answer.
    #[inline]
    pub fn relay(&self, command: i32, arguments: &Arguments) -> Result<isize, Fault> {
        let (vm, relay) = (&self.vm, &self.relay);
        if command == GAME_RUN_FRAME {
            vm.end_frame();
        }
        let outer = relay.arguments.replace(*arguments);
        let answer = vm.call(relay.handler(vm), (command as f32,));
        relay.arguments.set(outer);
        self.settle();
        match command {
            GAME_CLIENT_CONNECT => Ok(self.refusal(answer?)),
            _ => Ok(answer?.get::<f32>() as i32 as isize),
        }
    }

    /// The engine takes any answer but 0 for a pointer to the reason why a client may not join.
    fn refusal(&self, answer: Variant) -> isize {
        if answer.get::<f32>() == 0.0 {
            return 0;
        }
        let mut reason = self.refusal.borrow_mut();
        *reason = self.vm.checked_text(answer.get()).filter(|text| !text.is_empty());
        reason.as_ref().map_or(c"The game refused you.", Text::as_c_str).as_ptr() as isize
    }

    #[inline]
    fn settle(&self) {
        self.relay.server.flush_commands();
        if self.vm.has_notices() {
            self.log_notices();
        }
    }

    #[cold]
    fn log_notices(&self) {
        for notice in self.vm.take_notices() {
            self.relay.server.traps.print(format!("multiprogs: {notice}\n").as_bytes());
        }
    }
}

impl Relay {
    #[inline]
    fn handler(&self, vm: &Vm) -> Func {
        let stand_in = self.stand_in.get().filter(|&func| vm.declaration(func).is_some());
        stand_in.or(self.handler.get().map(|global| vm.get(global))).unwrap_or(Func::NULL)
    }

    fn set_handler(&self, vm: &Vm, handler: Func) -> Result<(), Fault> {
        // Where a script names a function that is hooked, it gets the hook.
        let hook = vm.hooks().into_iter().find(|hook| hook.new == handler);
        let (progs, name) = match (hook, vm.declaration(handler)) {
            (Some(hook), _) => (hook.target_progs, hook.target),
            (None, Some((progs, index))) => (Some(progs.id()), progs.function_name(index)),
            (None, None) => return Err(Fault::host("set_vmmain: the handler is not a function")),
        };
        let in_main = progs.filter(|&progs| progs == ProgsId::MAIN);
        let global = in_main.and_then(|main| vm.global_in(main, name));
        self.stand_in.set(global.is_none().then_some(handler));
        self.handler.set(global.or(self.handler.get()));
        Ok(())
    }

    fn argument(&self, index: f32) -> Result<i32, Fault> {
        let argument = self.arguments.get().get(index as usize).filter(|_| index >= 0.0).copied();
        argument.ok_or_else(|| Fault::host(format!("vmMain has arguments 0 to 11, not {index}")))
    }
}

fn define_relay_builtins(vm: &Vm, relay: &Rc<Relay>) {
    let state = relay.clone();
    vm.define(0, "syscall", move |call: &Call| syscall(&state.server, call, |n| n as f32));
    let state = relay.clone();
    vm.define(0, "syscall_int", move |call: &Call| syscall(&state.server, call, |n| n));
    let state = relay.clone();
    vm.define(0, "arg_float", move |_: &Vm, index: f32| state.argument(index).map(|n| n as f32));
    let state = relay.clone();
    vm.define(0, "arg_int", move |_: &Vm, index: f32| state.argument(index));
    let state = relay.clone();
    vm.define(0, "set_vmmain", move |vm: &Vm, handler: Func| state.set_handler(vm, handler));
    vm.define(0, "multiprogs_version", |vm: &Vm| vm.string(VERSION));
}

/// Quake's builtins that need no Quake.
fn define_quake_builtins(vm: &Vm, traps: Traps) {
    define_plain_builtins(vm);
    vm.define(339, "print", move |call: &Call| traps.print(&call.joined(0)));
    vm.define(10, "error", |call: &Call| -> Result<(), Fault> {
        Err(Fault::host(String::from_utf8_lossy(&call.joined(0))))
    });
    // No client sees these entities, so a slot needs no rest: time stands at 0.
    let slots = Rc::new(Slots::new(1, vm.config().max_entities));
    let free = slots.clone();
    vm.define(14, "spawn", move |vm: &Vm| vm.claim(slots.take(0.0)?));
    vm.define(15, "remove", move |vm: &Vm, entity: Entity| {
        if let Some(slot @ 1..) = vm.index_of(entity).filter(|_| vm.is_live(entity)) {
            vm.release(entity);
            free.free(slot, 0.0);
        }
    });
}
