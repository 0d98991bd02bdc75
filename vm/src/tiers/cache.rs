//! All the code that there is: what calls lead to, and what is kept only because it may be running.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::{Backend, Code};
use crate::Func;
use crate::execute::Machine;

/// Compiling pauses when this many bytes of invalid code wait to be freed.
const MAX_RETIRED_BYTES: usize = 16 << 20;

pub(super) struct Cache<B: Backend> {
    /// By function number.
    current: RefCell<Vec<Option<Rc<Code<B>>>>>,
    /// Each finishes one call that the reference engine began.
    replacements: RefCell<Vec<Rc<Code<B>>>>,
    /// Invalid, but perhaps still on the stack.
    retired: RefCell<Vec<Rc<Code<B>>>>,
    retired_bytes: Cell<usize>,
}

impl<B: Backend> Cache<B> {
    pub fn new() -> Cache<B> {
        Cache {
            current: RefCell::default(),
            replacements: RefCell::default(),
            retired: RefCell::default(),
            retired_bytes: Cell::new(0),
        }
    }

    #[inline(always)]
    pub fn get(&self, func: Func) -> Option<Rc<Code<B>>> {
        self.current.borrow().get(func.0 as usize)?.clone()
    }

    /// The code, valid or not, that has this address or ends there.
    pub fn find(&self, address: usize) -> Option<Rc<Code<B>>> {
        let (current, others) = (self.current.borrow(), [&self.retired, &self.replacements]);
        let others = others.map(RefCell::borrow);
        let others = others.iter().flat_map(|codes| codes.iter().rev());
        let has_it = |code: &&Rc<Code<B>>| B::extent(&code.compiled).contains(&(address - 1));
        others.chain(current.iter().flatten()).find(has_it).cloned()
    }

    /// Visits all valid code.
    pub fn for_each(&self, mut visit: impl FnMut(&Code<B>)) {
        self.current.borrow().iter().flatten().for_each(|code| visit(code));
        self.replacements.borrow().iter().for_each(|code| visit(code));
    }

    /// Makes this the code of its function, in place of any other.
    pub fn insert(&self, backend: &B, machine: &Machine, code: Rc<Code<B>>) -> Rc<Code<B>> {
        let (mut current, func) = (self.current.borrow_mut(), code.routine.func);
        let length = current.len().max(func.0 as usize + 1);
        current.resize(length, None);
        if let Some(old) = current[func.0 as usize].replace(code.clone()) {
            backend.unlink(func);
            self.retire(backend, machine, old);
        }
        code
    }

    pub fn push_replacement(&self, code: Rc<Code<B>>) {
        self.replacements.borrow_mut().push(code);
    }

    /// The call that it replaced has ended.
    pub fn drop_replacement(&self, code: &Rc<Code<B>>) {
        self.replacements.borrow_mut().retain(|other| !Rc::ptr_eq(other, code));
    }

    pub fn retire_if(&self, backend: &B, machine: &Machine, is_invalid: impl Fn(&Code<B>) -> bool) {
        for slot in self.current.borrow_mut().iter_mut() {
            if let Some(code) = slot.take_if(|code| is_invalid(code)) {
                backend.unlink(code.routine.func);
                self.retire(backend, machine, code);
            }
        }
        for code in self.replacements.borrow_mut().extract_if(.., |code| is_invalid(code)) {
            self.retire(backend, machine, code);
        }
    }

    fn retire(&self, backend: &B, machine: &Machine, code: Rc<Code<B>>) {
        code.is_invalid.set(true);
        backend.interrupt(machine, &code);
        self.retired_bytes.update(|bytes| bytes + B::extent(&code.compiled).len());
        self.retired.borrow_mut().push(code);
    }

    #[inline]
    pub fn has_retired(&self) -> bool {
        self.retired_bytes.get() != 0
    }

    pub fn has_room(&self) -> bool {
        self.retired_bytes.get() <= MAX_RETIRED_BYTES
    }

    /// No function may be active.
    pub fn free_retired(&self) {
        self.retired.take();
        self.retired_bytes.set(0);
    }

    pub fn is_empty(&self) -> bool {
        self.current.borrow().iter().all(Option::is_none)
    }
}
