//! Decides what to compile, and when.
//!
//! The call or backward jump at which a slice of fuel ends is a sample of where the interpreter spends
//! its time. Native code takes no part in this.

#![forbid(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use super::compiler::Compiler;
use super::plan::Plan;
use super::{Jit, Tier};
use crate::fast::Code;
use crate::optimise::Label;
use crate::{Config, Func, Tiering, Vm};

/// The fuel between samples. It varies, so as not to fall into step with the program.
const SLICE: Range<u64> = 512..1536;
const RANDOM_SLICE: Range<u64> = 0..24;
/// A function is hot when it has this much heat from one window of samples: the program is small or
/// has its kernel there, and is likely to go on so. A sample for all of a function gives one.
const BURST: f32 = 8.0;
const WINDOW: u64 = 256;
/// Or else when it has this much in all, by which time compiling it would have paid.
const STEADY: f32 = 64.0;
/// What compiling costs for any function, in instructions.
const OVERHEAD: f32 = 16.0;
/// The instructions that may be compiled for each sample, and beyond that for bursts. This bounds
/// the loss on a program whose functions all fall out of use just as they are compiled.
const EARNINGS: f32 = 0.08;
const CREDIT: f32 = 4000.0;

/// The work that threaded code is thought to have done.
#[derive(Clone, Copy, Default)]
pub(super) struct Heat {
    total: f32,
    /// The part of it that is from one window.
    recent: f32,
    window: u64,
}

pub(super) struct Sampler {
    random: RefCell<fastrand::Rng>,
    samples: Cell<u64>,
    /// The instructions that have been earned and not spent.
    balance: Cell<f32>,
}

impl Sampler {
    pub fn new(config: &Config) -> Sampler {
        let random = RefCell::new(fastrand::Rng::with_seed(config.seed));
        Sampler { random, samples: Cell::new(0), balance: Cell::new(0.0) }
    }

    /// Adds a sample that stands for running `share` of some code, and says whether to compile it.
    fn is_hot(&self, tier: &Tier, share: f32) -> bool {
        let window = self.samples.replace(self.samples.get() + 1) / WINDOW;
        let old = tier.heat.get();
        let recent = share + if old.window == window { old.recent } else { 0.0 };
        let heat = Heat { total: old.total + share, recent, window };
        tier.heat.set(heat);

        let cost = OVERHEAD + tier.size as f32;
        self.balance.update(|balance| balance + EARNINGS);
        let left = self.balance.get() - cost;
        // If a large function had to save up for itself, small ones would always come first.
        let is_solvent = self.balance.get() >= 0.0;
        let is_hot = recent >= BURST && left >= -CREDIT || heat.total >= STEADY && is_solvent;
        if is_hot {
            self.balance.set(left);
        }
        is_hot
    }
}

impl Vm {
    /// Takes note of a function that has just been translated.
    pub(crate) fn adopt_code(&self, code: &Rc<Code>) {
        let Some(jit) = &self.jit else { return };
        self.adopt_loops(code);
        jit.codes.borrow_mut().insert(code.routine.func, code.clone());
        if self.config.tiering == Tiering::AtOnce {
            self.compile(jit, code, None);
        }
    }

    /// The same for code that finishes one call, and is not called itself.
    pub(crate) fn adopt_loops(&self, code: &Rc<Code>) {
        let Some(jit) = &self.jit else { return };
        let loops = code.tier.loops.iter();
        let loops = loops.map(|&(at, label)| (code.address_of(at), (code.clone(), label)));
        jit.loops.borrow_mut().extend(loops);
    }

    /// A slice has ended at a call of `func`.
    pub(crate) fn sample_for_jit(&self, func: Func) {
        let Some(jit) = &self.jit else { return };
        self.tick(jit);
        if let Some(code) = jit.code_of(func).filter(|code| !code.tier.is_compiled()) {
            self.sample(jit, &code, 1.0, None);
        }
    }

    /// A slice has ended at a jump back by `length` bytes to `head`. Gives the native code that can
    /// go on from there, if there is any.
    pub(crate) fn sample_loop(&self, head: usize, length: u32) -> Option<usize> {
        let jit = self.jit.as_ref()?;
        self.tick(jit);
        let (code, label) = jit.loops.borrow().get(&head)?.clone();
        if code.tier.entered_at(label).is_none() {
            self.sample(jit, &code, length as f32 / code.bytes() as f32, Some(label));
        }
        code.tier.entered_at(label)
    }

    fn tick(&self, jit: &Jit) {
        let slice = if self.config.tiering == Tiering::Random { RANDOM_SLICE } else { SLICE };
        self.running.slice.set(jit.sampler.random.borrow_mut().u64(slice));
        while let Some((code, executable, entrance)) = jit.worker.collect() {
            if code.tier.outdated.get() == 0 {
                self.install(jit, &code, executable, entrance);
            }
        }
    }

    fn sample(&self, jit: &Jit, code: &Rc<Code>, share: f32, entrance: Option<Label>) {
        let is_due = || match self.config.tiering {
            Tiering::Random => jit.sampler.random.borrow_mut().bool(),
            Tiering::WhenHot | Tiering::AtOnce => jit.sampler.is_hot(&code.tier, share),
        };
        if code.tier.is_awaited.get() || code.tier.size > Tier::MAX_INSTRS || !is_due() {
            return;
        }
        // A loop that is running can be entered only in the code that it has.
        if entrance.is_some() || code.tier.source.is_some() && !code.would_inline_more {
            self.compile(jit, code, entrance);
        } else if let Some(better) = self.reoptimise(code) {
            self.compile(jit, &better, None);
        }
    }

    /// If that fails, the code stays awaited, and so is not tried again.
    fn compile(&self, jit: &Jit, code: &Rc<Code>, entrance: Option<Label>) {
        code.tier.is_awaited.set(true);
        let Some(plan) = Plan::new(self, jit, code, entrance) else { return };
        if self.config.tiering == Tiering::WhenHot {
            jit.worker.submit(code, plan);
        } else if let Some(executable) = Compiler::new(&jit.isa).compile(&plan) {
            self.install(jit, code, executable, entrance);
        }
    }
}
