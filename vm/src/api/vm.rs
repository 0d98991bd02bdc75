//! The machine as a host holds it.

use std::ops::Deref;

use multiprogs_dat::Words;

use super::multiprogs;
use crate::execute::{Engine, Machine};
use crate::image::Image;
use crate::memory::{SYSTEM_WORDS, Text};
use crate::threaded::Threaded;
use crate::tiers::Tiers;
use crate::{Config, Fault, Global, Loader, Str, Value};

/// A main progs and its addons, linked into one memory and ready to run.
///
/// Its own methods run QuakeC or change the program. Those that look things up are its [`Image`]'s,
/// to which it dereferences.
#[repr(transparent)]
pub struct Vm {
    pub(super) machine: Machine,
}

impl Deref for Vm {
    type Target = Image;

    #[inline(always)]
    fn deref(&self) -> &Image {
        &self.machine.image
    }
}

fn engine_for(config: &Config) -> Box<dyn Engine> {
    #[cfg(target_arch = "x86_64")]
    if config.engine == crate::EngineKind::Jit
        && let Some(native) = crate::native::Native::new()
    {
        return Box::new(Tiers::new(native, config));
    }
    Box::new(Tiers::new(Threaded::new(config.techniques), config))
}

impl Vm {
    /// Loads `main` as progs 0. No QuakeC runs until [`Vm::start`], so define builtins next.
    pub fn new(config: Config, loader: impl Loader + 'static, main: &str) -> Result<Vm, Fault> {
        let engine = engine_for(&config);
        let vm = Vm { machine: Machine::new(Image::new(config, Box::new(loader), main)?, engine) };
        multiprogs::define_builtins(&vm);
        Ok(vm)
    }

    /// The machine that is calling a builtin or an observer, as the host knows it.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) fn of(machine: &Machine) -> &Vm {
        // SAFETY: `Vm` is a transparent wrapper.
        unsafe { &*std::ptr::from_ref(machine).cast() }
    }

    /// Frees what is no longer in use, and gives the next frame its share of compiling.
    #[inline]
    pub fn end_frame(&self) {
        self.machine.reclaim_globals();
        self.machine.collect_strings_between_frames();
        self.machine.forgive_work();
        self.machine.engine.end_frame();
    }

    /// Writes a global. To replace a function so that others can still hook it, see [`Vm::hook`].
    #[inline(always)]
    pub fn set<T: Value>(&self, global: Global<T>, value: T) {
        if global.offset() < SYSTEM_WORDS {
            self.memory.write(global.offset(), T::WIDTH, value.to_words());
        } else {
            self.set_own_global(global.offset(), T::WIDTH, value.to_words());
        }
    }

    /// Apart from [`Vm::set`], so that a store to a system global stays a few instructions.
    #[inline(never)]
    fn set_own_global(&self, address: u32, width: usize, value: Words) {
        self.machine.write_global(address, width, value);
    }

    /// The bytes of a string. A value that is no string reads as empty.
    #[inline(always)]
    pub fn text(&self, string: Str) -> Text {
        self.machine.text(string)
    }

    /// The same for a builtin that goes through the text, which [costs budget](Vm::charge_for_bytes).
    #[inline(always)]
    pub fn paid_text(&self, string: Str) -> Text {
        let text = self.text(string);
        self.charge_for_bytes(text.len());
        text
    }

    /// Makes a string of the bytes up to the first NUL, if any.
    #[inline]
    pub fn string(&self, bytes: impl AsRef<[u8]>) -> Result<Str, Fault> {
        self.machine.string(bytes.as_ref())
    }

    /// The next random number, strictly between 0 and 1: mods divide by it and index with it.
    #[inline]
    pub fn random(&self) -> f32 {
        self.random.next()
    }
}
