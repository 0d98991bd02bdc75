//! Works out which functions a program calls, and which constants a global can hold at a statement.

use std::collections::BTreeSet;
use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use multiprogs_dat::analysis::{Use, survey};
use multiprogs_dat::{
    Extents, Family, Form, Progs, RESERVED_GLOBALS, RETURN, Role, Statement, Type, parameter,
};

/// How many steps one question may take. Past that, the value counts as computed.
const MAX_STEPS: usize = 20_000;

pub struct Flow<'a> {
    program: &'a Progs,
    pub extents: Extents,
    pub uses: Vec<Use>,
    /// The functions that are used as values, and so may be called from anywhere.
    pub escaping: BTreeSet<u32>,
    /// The globals that the engine writes.
    system: Range<u32>,
    /// Pairs of a statement and a jump to it, in order. The next two are alike.
    jumps: Vec<(u32, u32)>,
    writers: Vec<(u32, u32)>,
    callers: Vec<(u32, u32)>,
}

/// Where a value can come from.
#[derive(Default)]
pub struct Origins {
    pub constants: BTreeSet<u32>,
    /// The calls of builtins whose results it can be.
    pub builtin_calls: BTreeSet<u32>,
    /// Whether it can be anything else.
    pub is_computed: bool,
    /// The globals and functions that the answer rests on. It holds only if nothing but the
    /// program's statements writes those globals or calls those functions.
    pub globals: HashSet<u32>,
    pub functions: HashSet<u32>,
}

/// The seconds of the sorted pairs that have this first.
fn paired_with(pairs: &[(u32, u32)], key: u32) -> impl Iterator<Item = u32> {
    let rest = &pairs[pairs.partition_point(|&(first, _)| first < key)..];
    rest.iter().take_while(move |&&(first, _)| first == key).map(|&(_, second)| second)
}

/// The globals that a statement assigns.
pub fn written_by(statement: &Statement) -> Range<u32> {
    let written = statement.roles().find_map(|(role, word)| match role {
        Role::Write(width) => Some(word..word + u32::from(width)),
        _ => None,
    });
    written.unwrap_or_default()
}

/// The global that a statement calls through, and the number of its arguments.
pub fn called_by(statement: &Statement) -> Option<(u32, usize)> {
    let Form::Call { count, .. } = statement.op.form() else { return None };
    Some((statement.operands[0], count.into()))
}

impl<'a> Flow<'a> {
    pub fn new(program: &'a Progs, family: Family) -> Self {
        let uses = survey(program);
        let is_escaping = |flags: &Use| {
            flags.intersects(Use::FUNCTION | Use::CALLED)
                && flags.intersects(Use::READ | Use::WRITTEN)
        };
        let holders = program.globals.iter().zip(&uses).filter(|(_, flags)| is_escaping(flags));
        let functions = 1..program.functions.len() as u32;
        let first_entry_point = family.globals().find(|def| def.ty == Type::Function);
        let mut flow = Flow {
            escaping: holders
                .map(|(&value, _)| value)
                .filter(|it| functions.contains(it))
                .collect(),
            system: RESERVED_GLOBALS..first_entry_point.map_or(0, |def| def.offset),
            extents: Extents::new(program),
            jumps: Vec::new(),
            writers: Vec::new(),
            callers: Vec::new(),
            program,
            uses,
        };
        for (index, statement) in (0..).zip(&program.statements) {
            flow.jumps.extend(statement.target(index).map(|target| (target, index)));
            let written = written_by(statement).filter(|&word| word >= RESERVED_GLOBALS);
            flow.writers.extend(written.map(|word| (word, index)));
            flow.callers.extend(flow.callee(index).map(|function| (function, index)));
        }
        for pairs in [&mut flow.jumps, &mut flow.writers, &mut flow.callers] {
            pairs.sort_unstable();
        }
        flow
    }

    pub fn is_written(&self, word: u32) -> bool {
        word < self.system.end
            || self.uses.get(word as usize).is_some_and(|flags| flags.contains(Use::WRITTEN))
    }

    /// The function that a statement calls, if it calls through a global that no statement writes.
    pub fn callee(&self, statement: u32) -> Option<u32> {
        let (word, _) = called_by(&self.program.statements[statement as usize])?;
        let function = self.program.globals[word as usize];
        let exists = (1..self.program.functions.len() as u32).contains(&function);
        (exists && !self.is_written(word)).then_some(function)
    }

    /// The statements whose [`callee`](Self::callee) is this function.
    pub fn calls_of(&self, function: u32) -> impl Iterator<Item = u32> {
        paired_with(&self.callers, function)
    }

    pub fn writers_of(&self, word: u32) -> impl Iterator<Item = u32> {
        paired_with(&self.writers, word)
    }

    pub fn statements_of(&self, function: u32) -> Range<u32> {
        self.extents.of(&self.program.functions[function as usize]).unwrap_or_default()
    }

    /// What a global can hold just before a statement runs.
    pub fn origins(&self, statement: u32, word: u32) -> Origins {
        let mut search = Search { flow: self, found: Origins::default(), questions: Vec::new() };
        let mut asked = HashSet::new();
        search.questions.push(Question::Before(statement, word));
        while let Some(question) = search.questions.pop() {
            search.found.is_computed |= asked.len() > MAX_STEPS;
            match question {
                _ if search.found.is_computed => break,
                _ if !asked.insert(question) => {}
                Question::Before(statement, word) => search.before(statement, word),
                Question::After(statement, word) => search.after(statement, word),
                Question::Ever(word) => search.ever(word),
            }
        }
        search.found
    }

    /// The statements of a function that can run, given the outcome of some of its branches.
    pub fn reachable(&self, function: u32, is_taken: impl Fn(u32) -> Option<bool>) -> Vec<u32> {
        let extent = self.statements_of(function);
        let (mut reached, mut next) = (BTreeSet::new(), vec![extent.start]);
        while let Some(index) = next.pop() {
            if !extent.contains(&index) || !reached.insert(index) {
                continue;
            }
            let statement = &self.program.statements[index as usize];
            let form = statement.op.form();
            let is_taken = matches!(form, Form::Branch(..)).then(|| is_taken(index)).flatten();
            next.extend(statement.target(index).filter(|_| is_taken != Some(false)));
            next.extend((form.falls_through() && is_taken != Some(true)).then_some(index + 1));
        }
        reached.into_iter().collect()
    }

    /// The functions that can be reached from `roots` by calls through constants.
    pub fn called_from(&self, roots: impl IntoIterator<Item = u32>) -> HashSet<u32> {
        let mut calls: HashMap<u32, Vec<u32>> = HashMap::new();
        for &(callee, statement) in &self.callers {
            calls.entry(self.extents.owner(statement).unwrap_or(0)).or_default().push(callee);
        }
        let (mut reached, mut next) = (HashSet::new(), Vec::from_iter(roots));
        while let Some(function) = next.pop() {
            reached.insert(function);
            next.extend(calls.remove(&function).unwrap_or_default());
        }
        reached
    }
}

/// What a global holds before or after a statement, or at any time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Before(u32, u32),
    After(u32, u32),
    Ever(u32),
}

/// Follows a value backwards through copies, parameters and results.
struct Search<'a> {
    flow: &'a Flow<'a>,
    found: Origins,
    questions: Vec<Question>,
}

impl Search<'_> {
    fn before(&mut self, index: u32, word: u32) {
        let flow = self.flow;
        let Some(function) = flow.extents.owner(index).filter(|_| flow.is_written(word)) else {
            return self.questions.push(Question::Ever(word));
        };
        let jumps = paired_with(&flow.jumps, index);
        self.questions.extend(jumps.map(|jump| Question::Before(jump, word)));
        if flow.statements_of(function).start == index {
            self.on_entry(function, word);
        } else if flow.program.statements[index as usize - 1].op.form().falls_through() {
            self.questions.push(Question::After(index - 1, word));
        }
    }

    fn after(&mut self, index: u32, word: u32) {
        let statement = &self.flow.program.statements[index as usize];
        let ([from, to, _], is_written) =
            (statement.operands, written_by(statement).contains(&word));
        let is_local = self.flow.uses[word as usize].contains(Use::FRAMED);
        match statement.op.form() {
            Form::Move(_) if is_written => {
                self.questions.push(Question::Before(index, from + (word - to)));
            }
            _ if is_written => self.found.is_computed = true,
            Form::Call { .. } if word == RETURN => self.result_of(index),
            Form::Call { .. } if !is_local => self.questions.push(Question::Ever(word)),
            _ => self.questions.push(Question::Before(index, word)),
        }
    }

    fn ever(&mut self, word: u32) {
        self.found.is_computed |= word < self.flow.system.end;
        self.found.globals.insert(word);
        self.found.constants.insert(self.flow.program.initial(word)[0]);
        self.questions.extend(self.flow.writers_of(word).map(|index| Question::After(index, word)));
    }

    fn on_entry(&mut self, function: u32, word: u32) {
        let entry = &self.flow.program.functions[function as usize];
        let sizes = entry.parameters().iter().enumerate();
        let mut slots =
            sizes.flat_map(|(index, &size)| (0..size).map(move |at| parameter(index) + at as u32));
        let offset = word.checked_sub(entry.first_local);
        let Some(slot) = offset.and_then(|offset| slots.nth(offset as usize)) else {
            return self.questions.push(Question::Ever(word));
        };
        self.found.is_computed |= self.flow.escaping.contains(&function);
        self.found.functions.insert(function);
        self.questions
            .extend(self.flow.calls_of(function).map(|call| Question::Before(call, slot)));
    }

    fn result_of(&mut self, call: u32) {
        let Flow { program, .. } = self.flow;
        let Some(function) = self.flow.callee(call) else { return self.found.is_computed = true };
        if program.functions[function as usize].code().is_none() {
            self.found.builtin_calls.insert(call);
        }
        self.found.globals.insert(program.statements[call as usize].operands[0]);
        for index in self.flow.statements_of(function) {
            let statement = &program.statements[index as usize];
            if statement.op.form() == Form::Return && statement.operands[0] != 0 {
                self.questions.push(Question::Before(index, statement.operands[0]));
            }
        }
    }
}
