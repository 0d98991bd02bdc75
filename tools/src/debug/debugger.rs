//! Decides when a program stops. It prints nothing: a [`Frontend`] deals with the user.
//!
//! The debugger is the machine's observer. To stop is to call the front end from inside one of
//! the observer's methods, so every frame of the program is still there.

use std::cell::{Cell, Ref, RefCell};
use std::process::ExitCode;
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use multiprogs_dat::analysis::Analysis;
use multiprogs_dat::{RETURN, Type};
use multiprogs_game::Game;
use multiprogs_vm::{Fault, Func, Observer, Place, Site, Vm};

use super::Target;
use super::breakpoints::Breakpoint;
use super::lookup::Lookup;
use super::points::Points;
use super::scope::Scope;
use super::stack::{Call, Mark, Stack};
use super::value::{Variable, read};
use super::watchpoints::Change;
use crate::palette::printable;
use crate::program::{Said, Watcher};

/// Why the program has stopped.
pub enum Reason {
    /// Its mod is loaded and nothing has run.
    Start,
    Step,
    /// The call that was to be finished has returned, perhaps with a result.
    Returned(Option<Variable>),
    Breakpoint(u32),
    /// Each write, and who made it.
    Writes(Vec<(Change, String)>),
    Fault(Fault),
    /// [`Debugger::interrupt`] was set.
    Interrupt,
    /// It is over, with this error if it failed.
    End(Option<String>),
}

/// How far a step goes. Without line numbers, a line is a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grain {
    Line,
    Statement,
}

/// How to go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Resume {
    Continue,
    /// As before the stop, so a step that was under way goes on.
    AsBefore,
    Step(Grain),
    /// A step over calls.
    Next(Grain),
    /// Until the call at this depth has returned.
    Finish(usize),
    Restart,
    Quit,
}

/// The user's side. An `Err` ends the session.
pub trait Frontend {
    fn show(&self, said: Said) -> Result<()>;
    /// Takes the user's commands, until one says how to go on.
    fn stop(&self, debugger: &Debugger, reason: &Reason) -> Result<Resume>;
    /// This breakpoint or watchpoint was pending, and has found its place.
    fn placed(&self, debugger: &Debugger, number: u32) -> Result<()>;
}

/// What, short of a breakpoint, will stop the program.
#[derive(Clone, Copy, Default)]
enum Goal {
    #[default]
    None,
    /// Being anywhere but on this line of this call, or in what that calls unless it `enters`.
    Step {
        from: Option<Mark>,
        line: Option<u32>,
        enters: bool,
    },
    Finish(Mark),
    /// Every statement fails, to bring the program down. The session then restarts or quits.
    Abandon(Resume),
}

pub struct Debugger {
    pub target: Target,
    pub points: RefCell<Points>,
    /// Set from any thread or a signal handler, to stop at the next statement.
    interrupt: Arc<AtomicBool>,
    frontend: Rc<dyn Frontend>,
    this: Weak<Debugger>,
    game: RefCell<Option<Rc<Game>>>,
    stack: RefCell<Stack>,
    lookup: Lookup,
    goal: Cell<Goal>,
    /// A stop that waits for the next statement.
    due: RefCell<Option<Reason>>,
    saw_fault: Cell<bool>,
    /// Whether calls are ending because of a fault, and so have no results.
    is_unwinding: Cell<bool>,
    /// Why the front end gave up.
    failure: RefCell<Option<anyhow::Error>>,
}

impl Debugger {
    pub fn new(target: Target, frontend: Rc<dyn Frontend>, interrupt: Arc<AtomicBool>) -> Rc<Self> {
        Rc::new_cyclic(|this| Debugger {
            target,
            points: RefCell::default(),
            interrupt,
            frontend,
            this: this.clone(),
            game: RefCell::default(),
            stack: RefCell::default(),
            lookup: Lookup::default(),
            goal: Cell::default(),
            due: RefCell::default(),
            saw_fault: Cell::new(false),
            is_unwinding: Cell::new(false),
            failure: RefCell::default(),
        })
    }

    /// Runs the program, as often as the user likes. One that cannot be loaded is an `Err`.
    pub fn run(self: Rc<Self>) -> Result<ExitCode> {
        self.due.replace(Some(Reason::Start));
        loop {
            self.saw_fault.set(false);
            self.target.sources.forget();
            let outcome = self.target.program.run(self.clone());
            if matches!(self.due.take(), Some(Reason::Start)) {
                return outcome.map(|()| ExitCode::SUCCESS);
            }
            if !self.has_seen_enough() {
                self.saw_fault.set(self.saw_fault.get() || outcome.is_err());
                self.stop(Reason::End(outcome.err().map(|error| printable(format!("{error:#}")))));
            }
            if !matches!(self.goal.take(), Goal::Abandon(Resume::Restart)) {
                let status = if self.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
                return self.failure.take().map_or(Ok(status), Err);
            }
        }
    }

    /// Whether anything has gone wrong in this run of the program.
    pub fn has_failed(&self) -> bool {
        self.saw_fault.get() || self.target.program.had_error()
    }

    /// The present map's game. There is one at every stop.
    pub fn game(&self) -> Rc<Game> {
        self.game.borrow().clone().expect("nothing stops before a game is prepared")
    }

    pub fn stack(&self) -> Ref<'_, Stack> {
        self.stack.borrow()
    }

    /// Looks around in the frame at a depth.
    pub fn look<T>(&self, depth: usize, look: impl FnOnce(&Scope) -> T) -> T {
        look(&Scope { vm: self.game().vm(), stack: &self.stack(), lookup: &self.lookup, depth })
    }

    /// Like [`look`](Self::look), for a change that the user makes. No watchpoint stops for it.
    pub fn change<T>(&self, depth: usize, change: impl FnOnce(&Scope) -> T) -> T {
        let outcome = self.look(depth, change);
        for watchpoint in &mut self.points.borrow_mut().watchpoints {
            watchpoint.differences(self.game().vm());
        }
        outcome
    }

    fn stop(&self, reason: Reason) {
        self.target.program.pass_on(self);
        if self.has_seen_enough() {
            return;
        }
        let resume = self.heed(self.frontend.stop(self, &reason)).unwrap_or(Resume::Quit);
        let stack = self.stack();
        let step = |grain, enters| {
            let line = stack.call(0).and_then(Call::line).filter(|_| grain == Grain::Line);
            Goal::Step { from: stack.mark(0), line, enters }
        };
        self.goal.set(match resume {
            Resume::AsBefore => self.goal.get(),
            Resume::Continue => Goal::None,
            Resume::Step(grain) => step(grain, true),
            Resume::Next(grain) => step(grain, false),
            Resume::Finish(depth) => stack.mark(depth).map_or(Goal::None, Goal::Finish),
            Resume::Restart | Resume::Quit => Goal::Abandon(resume),
        });
    }

    fn heed<T>(&self, result: Result<T>) -> Option<T> {
        let give_up = |error| {
            self.failure.borrow_mut().get_or_insert(error);
            self.goal.set(Goal::Abandon(Resume::Quit));
        };
        result.map_err(give_up).ok()
    }

    /// Finds every breakpoint and watchpoint anew, as the progs have changed.
    fn relink(&self) {
        self.lookup.forget();
        let game = self.game();
        let placed = self.points.borrow_mut().relink(&game, &self.target.sources);
        for number in placed {
            self.heed(self.frontend.placed(self, number));
        }
    }

    fn note(&self, changes: impl IntoIterator<Item = Change>, writer: impl Fn() -> String) {
        for change in changes {
            match &mut *self.due.borrow_mut() {
                Some(Reason::Writes(writes)) => writes.push((change, writer())),
                due => *due = Some(Reason::Writes(vec![(change, writer())])),
            }
        }
    }

    /// Blames the builtin on top of the stack, or else the server, for what has changed unseen.
    fn note_differences(&self, vm: &Vm) {
        let writer =
            || match [0, 1].map(|depth| self.stack().call(depth).map(|call| call.describe(vm))) {
                [Some(builtin), Some(caller)] => format!("{builtin}, called by {caller}"),
                [builtin, _] => builtin.unwrap_or("the server".to_owned()),
            };
        for watchpoint in &mut self.points.borrow_mut().watchpoints {
            self.note(watchpoint.differences(vm), writer);
        }
    }

    fn breakpoint(&self, vm: &Vm, is_entry: bool) -> Option<Reason> {
        let (points, stack) = (self.points.borrow(), self.stack());
        let call = stack.call(0)?;
        let mut here = points.breakpoints.iter().filter(|point| point.is_at(vm, call, is_entry));
        Some(Reason::Breakpoint(here.find(|point| self.is_wanted(point))?.number))
    }

    /// A condition that cannot be evaluated stops the program, so that it is not missed.
    fn is_wanted(&self, Breakpoint { number, condition, .. }: &Breakpoint) -> bool {
        let Some(condition) = condition else { return true };
        self.look(0, |scope| scope.holds(condition)).unwrap_or_else(|error| {
            let complaint = format!("in the condition of breakpoint {number}: {error:#}");
            self.show(Said::Warning(&printable(complaint)));
            true
        })
    }

    fn has_arrived(&self) -> bool {
        let stack = self.stack();
        match self.goal.get() {
            Goal::Step { from, line, enters } => match from.and_then(|from| stack.depth_of(from)) {
                Some(0) => line.is_none() || stack.call(0).and_then(Call::line) != line,
                Some(_) => enters,
                None => true,
            },
            // It failed, or else it would have been due.
            Goal::Finish(from) => stack.depth_of(from).is_none(),
            Goal::None | Goal::Abandon(_) => false,
        }
    }

    fn is_in_code(&self) -> bool {
        self.stack().call(0).is_some_and(|call| call.code().is_some())
    }
}

/// What a call has just returned, unless that is nothing.
fn result(vm: &Vm, call: &Call) -> Option<Variable> {
    let ty =
        call.code().and_then(|(progs, _, function)| Analysis::new(progs.dat()).result(function));
    let words = read(vm, Place::Global(RETURN), 3);
    (ty != Some(Type::Void)).then(|| Variable::new(call.name(vm), ty, words))
}

impl Watcher for Debugger {
    fn prepare(&self, game: &Rc<Game>) {
        self.game.replace(Some(game.clone()));
        game.vm().observe(self.this.upgrade().expect("it is running"));
        self.relink();
        if let Some(start) = self.due.take().filter(|due| matches!(due, Reason::Start)) {
            self.stop(start);
        }
    }

    fn show(&self, said: Said) {
        if !self.has_seen_enough() {
            self.heed(self.frontend.show(said));
        }
    }

    fn has_seen_enough(&self) -> bool {
        matches!(self.goal.get(), Goal::Abandon(_))
    }
}

impl Observer for Debugger {
    fn enter(&self, vm: &Vm, function: Func) {
        if !self.is_in_code() {
            self.note_differences(vm);
        }
        self.stack.borrow_mut().enter(vm, function);
        if self.stack().call(0).is_some_and(|call| self.points.borrow().is_stale(vm, call)) {
            self.relink();
        }
        if !self.is_in_code()
            && let Some(breakpoint) = self.breakpoint(vm, true)
        {
            self.stop(breakpoint);
        }
    }

    fn leave(&self, vm: &Vm, _: Func) {
        if !self.is_in_code() {
            self.note_differences(vm);
        }
        let is_finished =
            matches!(self.goal.get(), Goal::Finish(from) if self.stack().mark(0) == Some(from));
        let call = self.stack.borrow_mut().leave();
        if let Some(call) = call.filter(|_| is_finished && !self.is_unwinding.get()) {
            self.due.borrow_mut().get_or_insert(Reason::Returned(result(vm, &call)));
        }
    }

    fn statement(&self, vm: &Vm, site: Site) -> Result<(), Fault> {
        self.is_unwinding.set(false);
        let is_entry = self.stack.borrow_mut().reach(site.statement);
        let reason = self.due.take().or_else(|| self.breakpoint(vm, is_entry));
        if let Some(reason) = reason.or_else(|| self.has_arrived().then_some(Reason::Step)) {
            self.stop(reason);
        } else if self.interrupt.load(Ordering::Relaxed)
            && self.interrupt.swap(false, Ordering::SeqCst)
        {
            self.stop(Reason::Interrupt);
        }
        if self.has_seen_enough() {
            Err(Fault::host("the debugger ended the program"))
        } else {
            Ok(())
        }
    }

    fn write(&self, vm: &Vm, place: Place, width: u8) {
        let writer = || self.stack().call(0).map(|call| call.describe(vm)).unwrap_or_default();
        for watchpoint in &mut self.points.borrow_mut().watchpoints {
            self.note(watchpoint.on_write(vm, place, width), writer);
        }
    }

    fn fault(&self, _: &Vm, fault: &Fault) {
        if !self.has_seen_enough() {
            self.saw_fault.set(true);
            self.is_unwinding.set(true);
            self.due.borrow_mut().take_if(|due| matches!(due, Reason::Returned(_)));
            self.stop(Reason::Fault(fault.clone()));
        }
    }
}
