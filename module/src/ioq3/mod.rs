//! The game module for ioquake3, which relays each of the engine's commands to a QuakeC function.
//!
//! This file owns the script's lifetime and the way out after an error. The engine's error trap
//! jumps over every frame of ours, so a fault first unwinds to the outermost `vmMain`.

mod entry;
mod script;
mod server;
mod syscall;
mod traps;

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::rc::Rc;

use multiprogs_vm::Fault;

use crate::exports::{Arguments, Syscall};
use crate::panics;
use script::Script;
use traps::Traps;

const GAME_INIT: i32 = 0;
const GAME_SHUTDOWN: i32 = 1;

/// All that lasts from one `vmMain` to the next.
struct Module {
    traps: Cell<Option<Traps>>,
    script: RefCell<Option<Rc<Script>>>,
    /// Traps call `vmMain` again.
    depth: Cell<u32>,
    /// After a fault, the script gets `GAME_SHUTDOWN` and nothing else.
    has_failed: Cell<bool>,
    /// The message for the engine, until the outermost `vmMain` can raise it.
    error: Cell<Option<String>>,
}

thread_local! {
    // With a destructor, this would keep the library from being unloaded.
    #[allow(clippy::missing_const_for_thread_local, reason = "misfires on Windows")]
    static MODULE: ManuallyDrop<Module> = const {
        ManuallyDrop::new(Module {
            traps: Cell::new(None),
            script: RefCell::new(None),
            depth: Cell::new(0),
            has_failed: Cell::new(false),
            error: Cell::new(None),
        })
    };
}

/// Starts afresh: statics may or may not have survived since the last map.
pub fn dll_entry(syscall: Syscall) {
    MODULE.with(|module| {
        module.traps.set(Some(Traps(syscall)));
        module.depth.set(0);
        module.has_failed.set(false);
        module.error.set(None);
    });
}

#[inline]
pub fn vm_main(command: i32, arguments: &Arguments) -> isize {
    MODULE.with(|module| {
        let Some(traps) = module.traps.get() else { return 0 };
        let depth = module.depth.replace(module.depth.get() + 1);
        let answer = match panics::catch(|| module.run(traps, command, arguments)).flatten() {
            Ok(answer) => answer,
            Err(fault) => module.fail(traps, &fault),
        };
        module.depth.set(depth);
        if command == GAME_SHUTDOWN {
            // An error now would be the engine's second in a row, on which it exits.
            module.script.take();
            module.error.take();
        } else if depth == 0
            && module.has_failed.get()
            && let Some(message) = module.error.take()
        {
            traps.error(message);
        }
        answer
    })
}

impl Module {
    #[inline]
    fn run(&self, traps: Traps, command: i32, arguments: &Arguments) -> Result<isize, Fault> {
        if command == GAME_INIT {
            self.start(traps, arguments)?;
        }
        let is_wanted = !self.has_failed.get() || command == GAME_SHUTDOWN;
        let script = self.script.borrow().clone().filter(|_| is_wanted);
        script.map_or(Ok(0), |script| script.relay(command, arguments))
    }

    #[cold]
    fn start(&self, traps: Traps, &[_, seed, ..]: &Arguments) -> Result<(), Fault> {
        traps.locate_game_data();
        self.script.replace(Some(Rc::new(Script::start(traps, seed as u32)?)));
        Ok(())
    }

    /// Logs the stack, which the engine would send to every client if it were in the message.
    #[cold]
    fn fail(&self, traps: Traps, fault: &Fault) -> isize {
        if !fault.stack().is_empty() {
            traps.print(format!("multiprogs: {fault}\n").as_bytes());
        }
        if !self.has_failed.replace(true) {
            self.error.set(Some(fault.cause().to_string()));
        }
        0
    }
}
