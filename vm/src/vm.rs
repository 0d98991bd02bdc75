//! The machine's state, and how one is made.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use multiprogs_dat::Family;

use crate::builtin::Builtins;
use crate::execute::Running;
use crate::fast::Fast;
use crate::link::{self, Linker};
use crate::memory::{Memory, Strings};
use crate::optimise::{Instr, Leftovers};
use crate::{Config, EngineKind, Fault, Loaded, Loader, Notice, NoticeKind, ProgsId};

/// A main progs and its addons, linked into one memory.
pub struct Vm {
    pub(crate) config: Config,
    pub(crate) loader: Box<dyn Loader>,
    pub(crate) memory: Memory,
    pub(crate) strings: Strings,
    pub(crate) linker: Linker,
    pub(crate) builtins: Builtins,
    pub(crate) running: Running,
    pub(crate) leftovers: Leftovers,
    pub(crate) spare_instrs: Cell<[Vec<Instr>; 2]>,
    pub(crate) fast: Fast,
    #[cfg(feature = "jit")]
    pub(crate) jit: Option<crate::jit::Jit>,
    pub(crate) notices: RefCell<Vec<Notice>>,
    random: Cell<u64>,
}

impl Vm {
    /// Loads `main` as progs 0. No QuakeC runs until [`Vm::start`], so define builtins next.
    pub fn new(config: Config, loader: impl Loader + 'static, main: &str) -> Result<Vm, Fault> {
        let dat = link::read(&loader, main)?;
        let family = dat.family().unwrap_or(Family::NetQuake);
        let memory = Memory::new(&config).map_err(|reason| Fault::refused(main, reason))?;
        let mut vm = Vm {
            strings: Strings::new(&dat.strings, config.string_bytes),
            linker: Linker::new(&config, family, &memory),
            builtins: Builtins::default(),
            running: Running::default(),
            leftovers: Leftovers::default(),
            spare_instrs: Cell::default(),
            fast: Fast::default(),
            #[cfg(feature = "jit")]
            jit: None,
            notices: RefCell::default(),
            random: Cell::new(config.seed),
            loader: Box::new(loader),
            memory,
            config,
        };
        if vm.config.engine == EngineKind::Jit
            && let Err(reason) = vm.start_jit()
        {
            vm.config.engine = EngineKind::Fast;
            vm.notify(NoticeKind::Warning, main, format!("{reason}; using the fast engine"));
        }
        vm.define_multiprogs_builtins();
        let plan = vm.plan(main, dat, ProgsId::MAIN)?;
        vm.commit(plan);
        Ok(vm)
    }

    #[cfg(not(feature = "jit"))]
    fn start_jit(&mut self) -> Result<(), String> {
        Err(EngineKind::JIT_ADVICE.to_owned())
    }

    /// The settings it was made with.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The main progs' game: NetQuake unless its checksum is QuakeWorld's.
    pub fn family(&self) -> Family {
        self.linker.family
    }

    /// The main progs.
    pub fn main(&self) -> Rc<Loaded> {
        self.loaded(ProgsId::MAIN).expect("the main progs is never unloaded")
    }

    /// Frees what is no longer in use, and gives the next frame its share of translating.
    pub fn end_frame(&self) {
        self.reclaim_globals();
        self.collect_strings();
        self.fast.pace.restart();
    }

    /// The next random number, strictly between 0 and 1: mods divide by it and index with it.
    #[inline]
    pub fn random(&self) -> f32 {
        // Knuth's 64-bit linear congruential generator, of which the top bits are good.
        let state = self.random.get().wrapping_mul(6_364_136_223_846_793_005);
        self.random.set(state.wrapping_add(1_442_695_040_888_963_407));
        ((self.random.get() >> 49) as f32 + 0.5) / 32_768.0
    }
}
