//! Decides what to compile, and when.
//!
//! Counting calls and loop turns would slow the interpreter down, but it counts fuel anyway. So fuel
//! is handed out in slices, and the call or backward jump at which a slice ends is a sample of where
//! the interpreter spends its time. Native code takes no part in this.

#![forbid(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use super::Jit;
use super::plan::Plan;
use crate::fast::Code;
use crate::optimise::Label;
use crate::{Config, Func, Tiering, Vm};

/// The fuel between samples. It varies, so as not to fall into step with the program.
const SLICE: Range<u64> = 512..1536;
const RANDOM_SLICE: Range<u64> = 0..24;
/// The samples that make a function hot, if each stands for running all of it.
const HOT: f32 = 8.0;
/// What compiling costs for any function, in instructions.
const OVERHEAD: f32 = 12.0;
/// The instructions that may be compiled at first, and how many more each sample earns. This bounds
/// the loss on a program that has many functions which are all lukewarm.
const FIRST_ALLOWANCE: f32 = 1500.0;
const EARNINGS: f32 = 0.1;

pub(super) struct Sampler {
    random: RefCell<fastrand::Rng>,
    allowance: Cell<f32>,
}

impl Sampler {
    pub fn new(config: &Config) -> Sampler {
        let random = RefCell::new(fastrand::Rng::with_seed(config.seed));
        Sampler { random, allowance: Cell::new(FIRST_ALLOWANCE) }
    }

    /// Adds a sample that stands for running `share` of the code, and says whether to compile it.
    fn is_hot(&self, code: &Code, share: f32) -> bool {
        let tier = &code.tier;
        let cost = OVERHEAD + tier.source.as_ref().map_or(0, |source| source.instrs.len()) as f32;
        tier.heat.update(|heat| heat + share);
        self.allowance.update(|allowance| allowance + EARNINGS);
        let is_hot = tier.heat.get() >= HOT && cost <= self.allowance.get();
        if is_hot {
            self.allowance.update(|allowance| allowance - cost);
        }
        is_hot
    }
}

impl Vm {
    /// Takes note of a function that has just been translated.
    pub(crate) fn adopt_code(&self, code: &Rc<Code>) {
        let Some(jit) = &self.jit else { return };
        let loops = code.tier.loops.iter();
        let loops = loops.map(|&(at, label)| (code.address_of(at), (code.clone(), label)));
        jit.loops.borrow_mut().extend(loops);
        jit.codes.borrow_mut().insert(code.routine.func, code.clone());
        if self.config.tiering == Tiering::AtOnce {
            self.compile(jit, code, None);
        }
    }

    /// Counts a call from the host, which costs no fuel, as if it did.
    #[inline]
    pub(crate) fn count_entry(&self, func: Func) {
        let running = &self.running;
        running.fuel.set(running.fuel.get().checked_sub(1).unwrap_or_else(|| {
            self.sample_call(func);
            running.slice.get()
        }));
    }

    /// A slice has ended at a call of `func`.
    #[cold]
    pub(crate) fn sample_call(&self, func: Func) {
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
        self.install_compiled(jit, false);
    }

    fn sample(&self, jit: &Jit, code: &Rc<Code>, share: f32, entrance: Option<Label>) {
        let is_due = || match self.config.tiering {
            Tiering::Random => jit.sampler.random.borrow_mut().bool(),
            Tiering::WhenHot | Tiering::AtOnce => jit.sampler.is_hot(code, share),
        };
        if !code.tier.is_awaited.get() && is_due() {
            self.compile(jit, code, entrance);
        }
    }

    /// If that fails, the code stays awaited, and so is not tried again.
    fn compile(&self, jit: &Jit, code: &Rc<Code>, entrance: Option<Label>) {
        code.tier.is_awaited.set(true);
        if let Some(plan) = Plan::new(self, jit, code, entrance) {
            jit.worker.submit(code, plan);
            self.install_compiled(jit, self.config.tiering != Tiering::WhenHot);
        }
    }

    fn install_compiled(&self, jit: &Jit, wait: bool) {
        while let Some((code, executable, entrance)) = jit.worker.collect(wait) {
            if code.tier.outdated.get() == 0 {
                code.tier.is_awaited.set(false);
                code.tier.heat.set(0.0);
                self.install(jit, &code, executable, entrance);
            }
        }
    }
}
