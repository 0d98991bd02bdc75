//! The game module as mvdsv sees it, through version 16 of its game API.
//!
//! The engine uses the VM's globals and entities in place, and trusts them. It also exits on many
//! a bad argument. So this side of the module is mostly a guard: nothing that QuakeC does may
//! reach the engine in a form that it would die of.
//!
//! This file owns the life of a [`Session`]: one for each map, since the engine may unload the
//! library in between. Traps call `vmMain` again, so no borrow is ever held across one that does.

mod assets;
mod broadcast;
mod checks;
mod clients;
mod command;
mod console;
mod cvars;
mod engine;
mod files;
mod links;
mod local_commands;
mod map_keys;
mod memory;
mod messages;
mod netquake;
mod requests;
mod server;
mod session;
mod settings;
mod thinks;
mod traps;

use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use multiprogs_vm::Fault;

use self::command::{Command, Request};
use self::console::{Audience, print_lines};
use self::session::Session;
use self::traps::Traps;
use crate::exports::Syscall;
use crate::panics;

// The engine has one thread. The mutex and the atomic only make these safe statics.
static SYSCALL: Mutex<Option<Syscall>> = Mutex::new(None);
/// Null outside a map.
static SESSION: AtomicPtr<Session> = AtomicPtr::new(ptr::null_mut());

pub fn dll_entry(syscall: Syscall) {
    if let Ok(mut kept) = SYSCALL.lock() {
        *kept = Some(syscall);
    }
}

fn traps() -> Option<Traps> {
    SYSCALL.lock().ok()?.map(Traps::new)
}

/// Carries out one of the engine's commands.
#[inline]
pub fn vm_main(command: i32, arguments: [i32; 2]) -> isize {
    let Some(command) = Command::decode(command, arguments) else { return 0 };
    // SAFETY: the pointer is null or from `start`. Only `end` frees it, at a time when no other
    // call of this function is in progress.
    let result = match (command, unsafe { SESSION.load(Relaxed).as_ref() }) {
        (Command::Init { seed }, _) => panics::catch(|| start(seed)).flatten(),
        (_, None) => Ok(0),
        (Command::Client(Request::Cleared), Some(session)) if !session.is_between_frames() => Ok(0),
        // The engine is exiting from inside a trap, and our frames below still use the session.
        (Command::Shutdown, Some(session)) if session.is_running() => Ok(0),
        (Command::Shutdown, Some(_)) => panics::catch(end),
        (_, Some(session)) => session.enter(command),
    };
    result.unwrap_or_else(die)
}

#[inline(never)]
fn start(seed: u32) -> Result<isize, Fault> {
    let attempt = |is_retry| traps().map_or(Ok(None), |it| Session::start(it, seed, is_retry));
    let Some(session) = attempt(false)?.map_or_else(|| attempt(true), |it| Ok(Some(it)))? else {
        return Ok(0);
    };
    let session = Box::into_raw(Box::new(session));
    SESSION.store(session, Relaxed);
    // SAFETY: made from a box just above.
    Ok(unsafe { &*session }.description())
}

#[inline(never)]
fn end() -> isize {
    // SAFETY: `vm_main` has seen that the pointer is from `start` and that nothing else uses it.
    unsafe { Box::from_raw(SESSION.swap(ptr::null_mut(), Relaxed)) }.end();
    0
}

/// Ends the server on a fault that no addon is to blame for, as its own interpreter would.
#[cold]
fn die(fault: Fault) -> isize {
    // The engine uses the entities until it exits, so its last `Shutdown` must not free them.
    SESSION.store(ptr::null_mut(), Relaxed);
    if let Some(traps) = traps() {
        print_lines(&traps, Audience::Terminal, format!("error: {fault}\n").as_bytes());
        traps.error(&fault.cause().to_string());
    }
    0
}
