//! The one function table. A function value is an index into it.
//!
//! The main progs' functions keep their own numbers. An addon's get the same numbers each time it
//! is loaded, so that an entity's `think` survives a reload and the table does not grow. The
//! exception is a number that another addon has kept in order to pass calls on: see [`Functions::reserve`].

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use hashbrown::HashMap;
use multiprogs_dat::{Body, Escaped, Progs};
use smallvec::SmallVec;

use super::{Builtin, Image, Loaded};
use crate::{Frame, Func, ProgsId, Site};

/// What calling a function value does.
#[derive(Clone, Default)]
pub(crate) enum Callee {
    /// Nothing: it is null, or was never given out.
    #[default]
    Invalid,
    /// An entry of a progs' function table, which has code or names a builtin.
    Declared(Rc<Loaded>, u32),
    /// A builtin itself, underneath any hooks on it.
    Host(Rc<Builtin>),
    /// A function of an addon that has gone. It forwards to what it replaced, or else gives zero.
    Departed,
}

#[derive(Clone, Default)]
pub(crate) struct Entry {
    pub callee: Callee,
    /// The builtin that a declared function names, once that has been looked up.
    pub builtin: Option<Rc<Builtin>>,
    pub chain: Chain,
}

/// A function's place in a chain of hooks.
#[derive(Clone, Copy, Default)]
pub(crate) struct Chain {
    /// For a hook, what it replaced.
    pub wraps: Func,
    /// Whether it is a hook with fewer parameters than the function at the bottom of its chain.
    pub is_short: bool,
    /// Whether a guarded hook, or a function that an addon stored, has replaced it.
    pub is_wrapped: bool,
    /// Whether it is a builtin that was hooked by number, or one of those hooks.
    pub in_builtin_chain: bool,
}

/// A function's name, and how many of that name precede it in its file.
type Key = (Box<[u8]>, u32);
/// All that one function has had, the latest first.
type Numbers = SmallVec<[Func; 2]>;

#[derive(Default)]
pub(crate) struct Functions {
    pub(super) table: RefCell<Vec<Entry>>,
    /// How many functions the main progs has.
    main_count: Cell<u32>,
    /// By addon name.
    numbers: RefCell<HashMap<Vec<u8>, HashMap<Key, Numbers>>>,
    /// Each number that must go on forwarding, with an addon that relies on that.
    reserved: RefCell<Vec<(Func, ProgsId)>>,
}

impl Functions {
    pub fn count(&self) -> usize {
        self.table.borrow().len()
    }

    pub fn add(&self, callee: Callee) -> Func {
        let mut table = self.table.borrow_mut();
        table.push(Entry { callee, ..Entry::default() });
        Func(table.len() as u32 - 1)
    }

    /// Gives out a value for each function of a file.
    pub fn number(&self, id: ProgsId, file: Vec<u8>, dat: &Progs) -> Vec<Func> {
        if id == ProgsId::MAIN {
            self.main_count.set(dat.functions.len() as u32);
            return dat.functions.iter().map(|_| self.add(Callee::Invalid)).collect();
        }
        let mut numbers = self.numbers.borrow_mut();
        let numbers = numbers.entry(file).or_default();
        let mut seen: HashMap<&[u8], u32> = HashMap::new();
        let numbered = dat.functions.iter().skip(1).map(|function| {
            let name = dat.name(function.name);
            let repeat = *seen.entry(name).and_modify(|count| *count += 1).or_insert(0);
            let own = numbers.entry((name.into(), repeat)).or_default();
            let free = own.iter().position(|&func| !self.is_reserved(func));
            let func = free.map_or_else(|| self.add(Callee::Invalid), |place| own.remove(place));
            own.insert(0, func);
            func
        });
        [Func::NULL].into_iter().chain(numbered).collect()
    }

    /// Keeps the number of a function that is leaving out of use for as long as `holder` stays.
    ///
    /// The holder has replaced that function and may keep the number anywhere, even in a variant. If
    /// the function came back under it and hooked again on top, the two would call each other for ever.
    pub(super) fn reserve(&self, func: Func, holder: ProgsId) {
        let reserved = &mut self.reserved.borrow_mut();
        if !reserved.contains(&(func, holder)) {
            reserved.push((func, holder));
        }
    }

    pub(super) fn is_reserved(&self, func: Func) -> bool {
        self.reserved.borrow().iter().any(|&(other, _)| other == func)
    }

    pub(super) fn install(&self, progs: &Rc<Loaded>) {
        let mut table = self.table.borrow_mut();
        for (index, func) in (0..).zip(&progs.functions).skip(1) {
            let callee = Callee::Declared(progs.clone(), index);
            table[func.0 as usize] = Entry { callee, ..Entry::default() };
        }
    }

    /// Makes sure that nothing calls into a progs again, through an alias or otherwise.
    pub(super) fn retire(&self, progs: &Loaded) {
        self.reserved.borrow_mut().retain(|&(_, holder)| holder != progs.id);
        for entry in self.table.borrow_mut().iter_mut() {
            if matches!(&entry.callee, Callee::Declared(owner, _) if owner.id == progs.id) {
                (entry.callee, entry.builtin) = (Callee::Departed, None);
            }
        }
    }

    #[inline]
    pub fn entry(&self, func: Func) -> Entry {
        self.table.borrow().get(func.0 as usize).cloned().unwrap_or_default()
    }

    #[inline]
    pub fn chain(&self, func: Func) -> Chain {
        self.table.borrow().get(func.0 as usize).map_or(Chain::default(), |entry| entry.chain)
    }

    pub(super) fn update(&self, func: Func, change: impl FnOnce(&mut Entry)) {
        self.table.borrow_mut().get_mut(func.0 as usize).map(change);
    }

    /// The progs that a function belongs to.
    #[inline]
    pub fn owner(&self, func: Func) -> Option<ProgsId> {
        if (1..self.main_count.get()).contains(&func.0) {
            return Some(ProgsId::MAIN);
        }
        self.addon_of(func)
    }

    #[inline(never)]
    fn addon_of(&self, func: Func) -> Option<ProgsId> {
        match &self.table.borrow().get(func.0 as usize)?.callee {
            Callee::Declared(progs, _) => Some(progs.id),
            _ => None,
        }
    }
}

impl Image {
    /// The progs that a function belongs to, and its index in that file's function table.
    pub fn declaration(&self, func: Func) -> Option<(Rc<Loaded>, u32)> {
        match self.functions.entry(func).callee {
            Callee::Declared(progs, index) => Some((progs, index)),
            _ => None,
        }
    }

    /// A function's name. It is `None` for null, and for one whose addon has gone.
    pub fn function_name(&self, func: Func) -> Option<String> {
        match self.functions.entry(func).callee {
            Callee::Declared(progs, index) => Some(progs.function_name(index)),
            Callee::Host(builtin) => Some(builtin.name.clone()),
            Callee::Invalid | Callee::Departed => None,
        }
    }

    /// Names a site.
    pub fn frame(&self, site: Site) -> Frame {
        let Some((progs, index)) = self.declaration(site.function) else {
            let (progs, function) = ("unloaded".to_owned(), "a function".to_owned());
            return Frame { progs, function, file: None, line: None, site };
        };
        let file = progs.dat.string(progs.dat.functions[index as usize].file);
        Frame {
            progs: progs.name.clone(),
            function: progs.function_name(index),
            file: (!file.is_empty()).then(|| Escaped(file).to_string()),
            line: progs.dat.line(site.statement),
            site: Site { function: progs.functions[index as usize], ..site },
        }
    }

    /// The size of each parameter, for a function that has code.
    pub(crate) fn parameters(&self, func: Func) -> Option<SmallVec<[u8; 8]>> {
        let (progs, index) = self.declaration(func)?;
        let function = &progs.dat.functions[index as usize];
        matches!(function.body(), Body::Code(_)).then(|| function.parameters().into())
    }
}
