//! The active calls, with the locals that inner calls have put aside.
//!
//! A function's locals are globals, which recursion reuses, and so do other functions in an
//! optimised file. So an outer call's values are those that the next such call found there.

use std::rc::Rc;

use multiprogs_dat::{Body, Escaped, Function};
use multiprogs_vm::{Func, Global, Hook, Loaded, Site, Vm};

use crate::listing::{SourceFile, Sources};

/// One call of a function or a builtin.
#[derive(Clone)]
pub struct Call {
    /// No other call has the same.
    serial: u64,
    pub func: Func,
    /// Its progs and its number there. The host's own functions have neither.
    pub declared: Option<(Rc<Loaded>, u32)>,
    /// Where it is, once it has begun. A builtin is nowhere.
    pub statement: Option<u32>,
    /// Where what its locals held before starts, among the saved words.
    saved: usize,
}

impl Call {
    /// Its progs and its entry there, unless it is a builtin.
    pub fn code(&self) -> Option<(&Rc<Loaded>, u32, &Function)> {
        let (progs, index) = self.declared.as_ref()?;
        let function = &progs.dat().functions[*index as usize];
        matches!(function.body(), Body::Code(_)).then_some((progs, *index, function))
    }

    pub fn line(&self) -> Option<u32> {
        self.declared.as_ref()?.0.dat().line(self.statement?)
    }

    /// Its source file, if that can be found.
    pub fn source(&self, sources: &Sources) -> Option<Rc<SourceFile>> {
        let (progs, _, function) = self.code()?;
        sources.get(progs.name(), progs.dat(), progs.dat().name(function.file))
    }

    /// What to add to its name in a stack, if it is one of these hooks.
    pub fn role(&self, hooks: &[Hook]) -> String {
        let hook = hooks.iter().find(|hook| hook.new == self.func);
        hook.map_or(String::new(), |hook| format!(" [hook on {}]", Escaped(hook.target.as_bytes())))
    }

    pub fn name(&self, vm: &Vm) -> String {
        let declared = self.declared.as_ref().map(|(progs, index)| progs.function_name(*index));
        declared.or_else(|| vm.function_name(self.func)).unwrap_or_default()
    }

    /// As a line of a stack: `T_Damage (progs.dat, combat.qc:112)`.
    pub fn describe(&self, vm: &Vm) -> String {
        match self.statement {
            Some(statement) => vm.frame(Site { function: self.func, statement }).to_string(),
            None => format!("{} (builtin)", self.name(vm)),
        }
    }
}

/// Stands for a call, and can tell when that has returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mark {
    height: usize,
    serial: u64,
}

/// Calls go by their depth, which is 0 for the innermost.
#[derive(Default)]
pub struct Stack {
    calls: Vec<Call>,
    saved: Vec<i32>,
    serial: u64,
}

impl Stack {
    pub fn enter(&mut self, vm: &Vm, func: Func) {
        self.serial += 1;
        let (serial, saved) = (self.serial, self.saved.len());
        let call = Call { serial, func, declared: vm.declaration(func), statement: None, saved };
        if let Some((progs, _, function)) = call.code() {
            self.saved.extend(
                function.locals().map(|word| vm.get(Global::<i32>::at(progs.address(word)))),
            );
        }
        self.calls.push(call);
    }

    pub fn leave(&mut self) -> Option<Call> {
        self.calls.pop().inspect(|call| self.saved.truncate(call.saved))
    }

    /// Moves the innermost call on, and says whether this is its first statement.
    pub fn reach(&mut self, statement: u32) -> bool {
        self.calls.last_mut().is_some_and(|call| call.statement.replace(statement).is_none())
    }

    /// Innermost first.
    pub fn calls(&self) -> impl ExactSizeIterator<Item = &Call> {
        self.calls.iter().rev()
    }

    pub fn call(&self, depth: usize) -> Option<&Call> {
        self.calls().nth(depth)
    }

    pub fn mark(&self, depth: usize) -> Option<Mark> {
        let height = self.calls.len().checked_sub(depth)?.checked_sub(1)?;
        Some(Mark { height, serial: self.calls[height].serial })
    }

    /// The depth of a call, unless it has returned.
    pub fn depth_of(&self, mark: Mark) -> Option<usize> {
        self.calls.get(mark.height).filter(|call| call.serial == mark.serial)?;
        Some(self.calls.len() - 1 - mark.height)
    }

    /// The value of a global of a progs, if a call inside that at `depth` has put it aside.
    pub fn put_aside(&self, depth: usize, progs: &Rc<Loaded>, word: u32) -> Option<u32> {
        let mut inner = self.calls[self.calls.len().saturating_sub(depth)..].iter();
        inner.find_map(|call| {
            let (theirs, _, function) = call.code()?;
            let saves = Rc::ptr_eq(theirs, progs) && function.locals().contains(&word);
            saves.then(|| self.saved[call.saved + (word - function.first_local) as usize] as u32)
        })
    }
}
