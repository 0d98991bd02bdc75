//! The one thread that compiles, so that no frame waits for Cranelift. It starts with the first
//! plan, and is joined when the machine is dropped.

#![forbid(unsafe_code)]

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{self, TargetIsa};
use cranelift_codegen::settings::{self, Configurable, Flags};

use super::executable::Executable;
use super::plan::Plan;
use super::translate::translate;
use crate::fast::Code;
use crate::optimise::Label;

pub(super) struct Worker {
    processor: isa::Builder,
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
    pub fn new() -> Result<Worker, String> {
        let processor = cranelift_native::builder()
            .map_err(|reason| format!("no code can be made for this processor: {reason}"))?;
        Ok(Worker { processor, thread: OnceCell::new(), orders: RefCell::default() })
    }

    pub fn submit(&self, code: &Rc<Code>, plan: Plan) {
        let order = (Rc::downgrade(code), plan.entrance.as_ref().map(|entrance| entrance.label));
        if let Some(thread) = self.thread.get_or_init(|| self.start())
            && thread.plans.send(plan).is_ok()
        {
            self.orders.borrow_mut().push_back(order);
        }
    }

    /// The next code that is finished, after waiting for it if `wait`.
    pub fn collect(&self, wait: bool) -> Option<Compiled> {
        let mut orders = self.orders.borrow_mut();
        while !orders.is_empty() {
            let results = &self.thread.get()?.as_ref()?.results;
            let result = if wait { results.recv().ok() } else { results.try_recv().ok() }?;
            let (code, entrance) = orders.pop_front()?;
            if let (Some(code), Some(executable)) = (code.upgrade(), result) {
                return Some((code, executable, entrance));
            }
        }
        None
    }

    fn start(&self) -> Option<Thread> {
        let isa = self.processor.finish(flags()).ok()?;
        let ((plans, inbox), (outbox, results)) = (channel(), channel());
        let work = move || {
            let mut compiler = Compiler { isa: &*isa, context: Context::new(), placed: 0 };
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

/// Cranelift's own optimiser stays off: what it would find, `translate` does in passing.
fn flags() -> Flags {
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    let settings = [
        ("opt_level", "none"),
        ("enable_verifier", verifies),
        ("unwind_info", "false"),
        // A large frame must not step over the stack's guard page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    for (name, value) in settings {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    Flags::new(flags)
}

struct Compiler<'a> {
    isa: &'a dyn TargetIsa,
    context: Context,
    /// The bytes of code so far.
    placed: usize,
}

impl Compiler<'_> {
    fn compile(&mut self, plan: &Plan) -> Option<Executable> {
        self.context.clear();
        translate(plan, self.isa, &mut self.context.func)?;
        let compiled = self.context.compile(self.isa, &mut ControlPlane::default());
        debug_assert!(compiled.is_ok(), "{compiled:?}");
        // A processor that lacks an instruction would need a library's routine linked in.
        let code = compiled.ok().filter(|code| code.buffer.relocs().is_empty())?.code_buffer();
        let executable = Executable::new(code, self.placed).ok()?;
        self.placed += code.len();
        Some(executable)
    }
}
