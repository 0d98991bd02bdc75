//! The profiler, which follows a machine as its observer and so costs nothing while it is off.

mod console;
mod report;
mod tree;

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use multiprogs_dat::{Body, Opcode};
use multiprogs_vm::{Fault, Func, Loaded, Observer, Site, Vm};

pub use report::{Cost, OpcodeCount, Profile};
use tree::{CallTree, NodeId};

/// Counts and times everything that the machines it [observes](Vm::observe) run.
///
/// Functions are told apart by name, so one profiler can follow several maps and reloads.
#[derive(Default)]
pub struct Profiler(RefCell<Recorder>);

/// What time is spent on.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    Progs(String),
    Function { progs: String, name: String },
    Builtin(String),
}

#[derive(Clone, Copy, Default)]
struct Tally {
    calls: u64,
    statements: u64,
    own: Duration,
    total: Duration,
    /// How often it is on the stack. Only the outermost call adds to the total.
    active: u32,
}

/// An index into the subjects and their tallies.
type Row = usize;

/// What a function value stood for when it was last called.
#[derive(Clone)]
struct Known {
    /// Another map or a reload gives the same value to another function.
    home: Weak<Loaded>,
    row: Row,
    /// The row of its progs, unless it is a builtin.
    progs: Option<Row>,
}

struct Frame {
    code: Option<Rc<Loaded>>,
    row: Row,
    /// A builtin's time counts for the progs that called it.
    progs: Option<Row>,
    node: NodeId,
    /// The recorder's `spent` on entry.
    began: Duration,
    statements: u64,
    last_opcode: Option<usize>,
}

struct Recorder {
    rows: HashMap<Subject, Row>,
    tallies: Vec<Tally>,
    /// By function value.
    known: Vec<Option<Known>>,
    stack: Vec<Frame>,
    tree: CallTree,
    /// A clock that runs only while the stack is not empty, and when it was last read.
    spent: Duration,
    read_at: Instant,
    opcodes: Vec<u64>,
    /// By the first opcode, then the one that the same call ran next.
    pairs: Vec<Vec<u64>>,
}

impl Default for Recorder {
    fn default() -> Self {
        let opcodes = vec![0; Opcode::all().count()];
        Recorder {
            rows: HashMap::new(),
            tallies: Vec::new(),
            known: Vec::new(),
            stack: Vec::new(),
            tree: CallTree::default(),
            spent: Duration::ZERO,
            read_at: Instant::now(),
            pairs: vec![opcodes.clone(); opcodes.len()],
            opcodes,
        }
    }
}

impl Recorder {
    /// Charges the time since the last call or return to the running function.
    fn read_clock(&mut self) {
        let now = Instant::now();
        let passed = now - std::mem::replace(&mut self.read_at, now);
        let Some(frame) = self.stack.last() else { return };
        self.spent += passed;
        self.tree.charge(frame.node, passed);
        for row in frame.progs.into_iter().chain([frame.row]) {
            self.tallies[row].own += passed;
        }
    }

    fn row(&mut self, subject: Subject) -> Row {
        *self.rows.entry(subject).or_insert_with(|| {
            self.tallies.push(Tally::default());
            self.tallies.len() - 1
        })
    }

    /// The rows of a function and of its progs.
    fn rows_of(&mut self, vm: &Vm, func: Func, home: &Rc<Loaded>) -> (Row, Option<Row>) {
        let number = func.0 as usize;
        self.known.resize(self.known.len().max(number + 1), None);
        match &self.known[number] {
            Some(known) if known.home.as_ptr() == Rc::as_ptr(home) => (known.row, known.progs),
            _ => {
                let subject = subject_of(vm, func);
                let is_code = matches!(subject, Subject::Function { .. });
                let progs = is_code.then(|| self.row(Subject::Progs(home.name().to_owned())));
                let row = self.row(subject);
                self.known[number] = Some(Known { home: Rc::downgrade(home), row, progs });
                (row, progs)
            }
        }
    }

    fn enter(&mut self, vm: &Vm, func: Func) {
        self.read_clock();
        let home = vm.declaration(func).map_or_else(|| vm.main(), |(progs, _)| progs);
        let (row, own_progs) = self.rows_of(vm, func, &home);
        let caller = self.stack.last();
        let progs = own_progs.or(caller.and_then(|caller| caller.progs));
        let node = self.tree.child(caller.map(|caller| caller.node), row);
        for row in own_progs.into_iter().chain([row]) {
            self.tallies[row].calls += 1;
            self.tallies[row].active += 1;
        }
        let (code, began) = (own_progs.map(|_| home), self.spent);
        self.stack.push(Frame { code, row, progs, node, began, statements: 0, last_opcode: None });
    }

    fn leave(&mut self) {
        self.read_clock();
        let Some(frame) = self.stack.pop() else { return };
        for row in frame.code.and(frame.progs).into_iter().chain([frame.row]) {
            let tally = &mut self.tallies[row];
            tally.statements += frame.statements;
            tally.active -= 1;
            if tally.active == 0 {
                tally.total += self.spent - frame.began;
            }
        }
    }

    fn count(&mut self, statement: u32) -> Option<()> {
        let frame = self.stack.last_mut()?;
        frame.statements += 1;
        let opcode = frame.code.as_ref()?.dat().statements.get(statement as usize)?.op.0 as usize;
        *self.opcodes.get_mut(opcode)? += 1;
        self.pairs[frame.last_opcode.replace(opcode)?][opcode] += 1;
        Some(())
    }
}

/// A builtin goes by the host's name for it, whatever each progs calls it.
fn subject_of(vm: &Vm, func: Func) -> Subject {
    let name = vm.function_name(func).unwrap_or_default();
    let Some((progs, index)) = vm.declaration(func) else { return Subject::Builtin(name) };
    let (dat, function) = (progs.dat(), &progs.dat().functions[index as usize]);
    match function.body() {
        Body::Code(_) => Subject::Function { progs: progs.name().to_owned(), name },
        Body::Builtin(number) => {
            Subject::Builtin(vm.builtin_name(number, dat.name(function.name)).unwrap_or(name))
        }
    }
}

impl Observer for Profiler {
    fn enter(&self, vm: &Vm, function: Func) {
        self.0.borrow_mut().enter(vm, function);
    }

    fn leave(&self, _: &Vm, _: Func) {
        self.0.borrow_mut().leave();
    }

    fn statement(&self, _: &Vm, site: Site) -> Result<(), Fault> {
        self.0.borrow_mut().count(site.statement);
        Ok(())
    }
}
