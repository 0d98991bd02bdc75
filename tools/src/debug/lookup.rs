//! Where each progs keeps the variables that have been asked for.
//!
//! To find one takes a pass over the whole file, and a condition asks at every hit of its
//! breakpoint. So the answers are kept.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use multiprogs_dat::analysis::{Entry, stem};
use multiprogs_vm::{Loaded, Vm};

use crate::listing::{Local, Names};

/// The parameters and locals of a function.
pub struct Frame {
    pub locals: Vec<Local>,
    /// For each word of a parameter after the eighth, the statement that fetches it and from where.
    pub later: HashMap<u32, (u32, u32)>,
}

/// Each answer holds on to its progs, so that no other can come to have the same address.
type Answers<Question, Answer> = RefCell<HashMap<(*const Loaded, Question), (Rc<Loaded>, Answer)>>;

#[derive(Default)]
pub struct Lookup {
    frames: Answers<u32, Rc<Frame>>,
    globals: Answers<String, Rc<[Local]>>,
}

impl Lookup {
    pub fn frame(&self, vm: &Vm, progs: &Rc<Loaded>, function: u32) -> Rc<Frame> {
        remembered(&self.frames, progs, function, || {
            let names = Names::new(progs.dat(), vm);
            let declared = &names.dat.functions[function as usize];
            let copies = names.outline.code(function).zip(names.later_parameters(declared));
            let later = copies.flat_map(|(at, (from, size))| {
                let to = names.dat.statements[at as usize].operands[1];
                (0..size.into()).map(move |next: u32| (to + next, (at, from + next)))
            });
            Rc::new(Frame { later: later.collect(), locals: names.locals(function) })
        })
    }

    /// The global of this name, or each leaf of it, or the word that `$420` means.
    pub fn global(&self, vm: &Vm, progs: &Rc<Loaded>, name: &str) -> Rc<[Local]> {
        remembered(&self.globals, progs, name.to_owned(), || {
            let names = Names::new(progs.dat(), vm);
            match name.strip_prefix('$').and_then(|digits| digits.parse().ok()) {
                Some(word) if (word as usize) < names.dat.globals.len() => {
                    [Local { name: name.to_owned(), ty: names.type_of(word), word }].into()
                }
                _ => globals(&names, |it| it.name.map(stem) == Some(name.as_bytes())).into(),
            }
        })
    }

    /// Lets go of progs that may have been unloaded.
    pub fn forget(&self) {
        self.frames.take();
        self.globals.take();
    }
}

/// The named globals that pass a test, without the locals.
pub fn globals(names: &Names, keep: impl Fn(&Entry) -> bool) -> Vec<Local> {
    let entries = names.globals.named().into_iter();
    let kept = entries.filter(|entry| !names.is_local(entry.offset) && keep(entry));
    kept.map(Local::from).collect()
}

fn remembered<Question: Eq + std::hash::Hash, Answer: Clone>(
    answers: &Answers<Question, Answer>,
    progs: &Rc<Loaded>,
    question: Question,
    find: impl FnOnce() -> Answer,
) -> Answer {
    let mut answers = answers.borrow_mut();
    let known = answers.entry((Rc::as_ptr(progs), question));
    known.or_insert_with(|| (progs.clone(), find())).1.clone()
}
