//! The one thread that compiles, so that no frame waits for Cranelift. It starts with the first
//! plan, and is joined when the machine is dropped.

#![forbid(unsafe_code)]

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};

use cranelift_codegen::isa::OwnedTargetIsa;

use super::compiler::Compiler;
use super::executable::Executable;
use super::plan::Plan;
use crate::fast::Code;
use crate::optimise::Label;

#[derive(Default)]
pub(super) struct Worker {
    /// `None` if the system would not start it.
    thread: OnceCell<Option<Thread>>,
    /// What each unfinished plan is for, oldest first.
    orders: RefCell<VecDeque<(Weak<Code>, Option<Label>)>>,
}

struct Thread {
    plans: Sender<Plan>,
    results: Receiver<Option<Executable>>,
    handle: JoinHandle<()>,
}

/// Native code, what it was made from, and the loop at which it can also be entered.
pub(super) type Compiled = (Rc<Code>, Executable, Option<Label>);

impl Worker {
    pub fn submit(&self, isa: &OwnedTargetIsa, code: &Rc<Code>, plan: Plan) {
        let order = (Rc::downgrade(code), plan.entrance.as_ref().map(|entrance| entrance.label));
        if let Some(thread) = self.thread.get_or_init(|| Thread::start(isa))
            && thread.plans.send(plan).is_ok()
        {
            self.orders.borrow_mut().push_back(order);
        }
    }

    /// The next code that is finished.
    pub fn collect(&self) -> Option<Compiled> {
        let mut orders = self.orders.borrow_mut();
        while !orders.is_empty() {
            let results = &self.thread.get()?.as_ref()?.results;
            let result = results.try_recv().ok()?;
            let (code, entrance) = orders.pop_front()?;
            if let (Some(code), Some(executable)) = (code.upgrade(), result) {
                return Some((code, executable, entrance));
            }
        }
        None
    }
}

impl Thread {
    fn start(isa: &OwnedTargetIsa) -> Option<Thread> {
        let mut compiler = Compiler::new(isa);
        let ((plans, inbox), (outbox, results)) = (channel(), channel());
        let work = move || {
            // Sending fails once the machine has gone, which drops the plans that remain.
            let _ = inbox.iter().try_for_each(|plan| outbox.send(compiler.compile(&plan)));
        };
        let handle = thread::Builder::new().name("multiprogs-jit".into()).spawn(work).ok()?;
        Some(Thread { plans, results, handle })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some(Some(Thread { plans, results, handle })) = self.thread.take() {
            drop((plans, results));
            // A panic there has been printed, and has only left functions to the interpreter.
            let _ = handle.join();
        }
    }
}
