//! The one thread that compiles, so that no frame waits for Cranelift. It starts with the machine,
//! and is joined when that is dropped.

#![forbid(unsafe_code)]

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use cranelift_codegen::isa::OwnedTargetIsa;

use super::compiler::Compiler;
use super::executable::Executable;
use super::plan::Plan;
use super::thread::Thread;
use crate::fast::Code;
use crate::optimise::Label;

pub(super) struct Worker {
    desk: Arc<Desk>,
    _thread: Thread,
    /// What each uncollected plan is for, oldest first.
    orders: RefCell<VecDeque<(Weak<Code>, Option<Label>)>>,
}

/// What the two threads share. Waiting on a channel would use up a thread-local key each time the
/// library is loaded.
#[derive(Default)]
struct Desk {
    trays: Mutex<Trays>,
    bell: Condvar,
}

#[derive(Default)]
struct Trays {
    plans: VecDeque<Plan>,
    results: VecDeque<Option<Executable>>,
    is_staffed: bool,
    is_closed: bool,
}

/// Native code, what it was made from, and the loop at which it can also be entered.
pub(super) type Compiled = (Rc<Code>, Executable, Option<Label>);

impl Worker {
    /// `None` if the system will not start a thread.
    ///
    /// It waits until the thread is ready. A new one may queue behind its parent for milliseconds,
    /// while one that is woken gets an idle processor at once.
    pub fn start(isa: &OwnedTargetIsa) -> Option<Worker> {
        let (desk, compiler) = (Arc::<Desk>::default(), Compiler::new(isa));
        let its_own = desk.clone();
        let _thread = Thread::spawn(move || its_own.work(compiler))?;
        drop(desk.bell.wait_while(desk.trays(), |trays| !trays.is_staffed));
        Some(Worker { desk, _thread, orders: RefCell::default() })
    }

    pub fn submit(&self, code: &Rc<Code>, plan: Plan) {
        let entrance = plan.entrance.as_ref().map(|entrance| entrance.label);
        self.orders.borrow_mut().push_back((Rc::downgrade(code), entrance));
        self.desk.trays().plans.push_back(plan);
        self.desk.bell.notify_one();
    }

    /// The next code that is finished.
    pub fn collect(&self) -> Option<Compiled> {
        let mut orders = self.orders.borrow_mut();
        while !orders.is_empty() {
            let result = self.desk.trays.try_lock().ok()?.results.pop_front()?;
            let (code, entrance) = orders.pop_front()?;
            if let (Some(code), Some(executable)) = (code.upgrade(), result) {
                return Some((code, executable, entrance));
            }
        }
        None
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.desk.trays().is_closed = true;
        self.desk.bell.notify_one();
    }
}

impl Desk {
    fn trays(&self) -> MutexGuard<'_, Trays> {
        self.trays.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self, mut compiler: Compiler) {
        self.trays().is_staffed = true;
        self.bell.notify_one();
        while let Some(plan) = self.next_plan() {
            let result = compiler.compile(&plan);
            self.trays().results.push_back(result);
        }
    }

    /// Waits for one. `None` once the machine is going, whatever plans remain.
    fn next_plan(&self) -> Option<Plan> {
        let is_idle = |trays: &mut Trays| trays.plans.is_empty() && !trays.is_closed;
        let mut trays = self.bell.wait_while(self.trays(), is_idle).ok()?;
        if trays.is_closed { None } else { trays.plans.pop_front() }
    }
}
