//! The QuakeC call stack, and how a fault gets its copy of that.

use std::cell::{Cell, RefCell};

use multiprogs_dat::{Escaped, Form, Role, Type};

use super::{Machine, Ran};
use crate::image::Loaded;
use crate::memory::zeroed;
use crate::{Cause, Fault, Func, MAX_DEPTH, ProgsId, Site};

/// Each depth of call has a record of this many words. It starts with the [`Site`] of the function
/// at that depth, and optimised code may keep locals in the rest: 126 of its own, and 48 for
/// those that it saves.
pub(crate) const RECORD_WORDS: usize = 176;
pub(crate) const SITE_WORDS: usize = 2;
/// The most words of locals that all active calls may have.
const MAX_SAVED_WORDS: usize = 16 << 20;

pub(crate) struct Stack {
    /// How many QuakeC functions are active.
    pub depth: Cell<u32>,
    /// For each depth from 0, which is the host's, to [`MAX_DEPTH`]. They never move.
    pub records: Box<[Cell<u32>]>,
    /// How many calls from the host or from builtins are active.
    pub(super) entries: Cell<u32>,
    /// How many calls are being passed on without a record of their own.
    pub(super) forwards: Cell<u32>,
    /// Globals put aside until a call returns. They are here so that their strings stay alive.
    pub(super) saved: RefCell<Vec<u32>>,
    pub(super) is_poisoned: Cell<bool>,
}

impl Default for Stack {
    fn default() -> Self {
        Stack {
            depth: Cell::new(0),
            records: zeroed((MAX_DEPTH + 1) * RECORD_WORDS),
            entries: Cell::new(0),
            forwards: Cell::new(0),
            saved: RefCell::default(),
            is_poisoned: Cell::new(false),
        }
    }
}

impl Stack {
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.entries.get() == 0
    }

    #[inline]
    pub fn record(&self, depth: u32) -> &[Cell<u32>] {
        &self.records[depth as usize * RECORD_WORDS..][..RECORD_WORDS]
    }

    pub(super) fn active_words(&self) -> &[Cell<u32>] {
        &self.records[..(self.depth.get() as usize + 1) * RECORD_WORDS]
    }

    /// Where each active function is, innermost first. That is up to date at every call it makes.
    #[inline]
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        let records = (1..self.depth.get() + 1).rev().map(|depth| self.record(depth));
        records.map(|record| Site { function: Func(record[0].get()), statement: record[1].get() })
    }
}

impl Machine {
    /// Has `run` run, and then gives some globals the values that they had before.
    #[inline]
    pub fn preserving(&self, words: &[Cell<u32>], run: impl FnOnce() -> Ran) -> Ran {
        let mark = self.stack.saved.borrow().len();
        if mark + words.len() > MAX_SAVED_WORDS {
            return Err(Fault::host("stack overflow: the locals of all calls exceed 64 MiB"));
        }
        self.stack.saved.borrow_mut().extend(words.iter().map(Cell::get));
        let result = run();
        let mut saved = self.stack.saved.borrow_mut();
        words.iter().zip(&saved[mark..]).for_each(|(word, &value)| word.set(value));
        saved.truncate(mark);
        self.budget.charge_for_bytes(size_of_val(words));
        result
    }

    /// The progs whose code is running, if any is.
    #[inline]
    pub fn caller(&self) -> Option<ProgsId> {
        self.functions.owner(self.stack.sites().next()?.function)
    }

    /// Gives a fault its stack, unless it has one. `here` is where the running function is,
    /// preceded by the sites in any functions inlined into it, innermost first.
    #[cold]
    pub fn locate(&self, mut fault: Fault, here: impl IntoIterator<Item = Site>) -> Fault {
        let (cause, stack) = fault.parts();
        if stack.is_empty() {
            let sites = here.into_iter().chain(self.stack.sites().skip(1));
            stack.extend(sites.map(|site| self.frame(site)));
            if let (Cause::NullCall(name @ None), Some(frame)) = (cause, stack.first()) {
                let declared = self.declaration(frame.site.function);
                *name = declared.and_then(|(progs, _)| callee_name(&progs, frame.site.statement));
            }
        }
        fault
    }
}

/// Where a call statement gets its function from. These are globals of its file.
pub(super) enum Source {
    Field { entity: u32, field: u32 },
    Global(u32),
}

pub(super) fn callee_source(progs: &Loaded, statement: u32) -> Option<Source> {
    let (call, before) = progs.dat.statements.get(..=statement as usize)?.split_last()?;
    let callee = matches!(call.op.form(), Form::Call { .. }).then_some(call.operands[0])?;
    let writes_callee = |(role, word)| matches!(role, Role::Write(_)) && word == callee;
    let same_function = before.iter().rev().take_while(|s| s.op != multiprogs_dat::Opcode::DONE);
    Some(match same_function.take(64).find(|earlier| earlier.roles().any(writes_callee)) {
        Some(load) if matches!(load.op.form(), Form::LoadField(_)) => {
            Source::Field { entity: load.operands[0], field: load.operands[1] }
        }
        _ => Source::Global(callee),
    })
}

/// The name of that field or global.
fn callee_name(progs: &Loaded, statement: u32) -> Option<String> {
    let dat = &progs.dat;
    let name = |word, ty| {
        let def = dat.global_defs.iter().find(|def| def.offset == word && def.ty == ty)?;
        Some(dat.string(def.name)).filter(|name| !name.is_empty()).map(|name| Escaped(name))
    };
    match callee_source(progs, statement)? {
        Source::Field { field, .. } => Some(format!(".{}", name(field, Type::Field)?)),
        Source::Global(word) => name(word, Type::Function).map(|name| name.to_string()),
    }
}
