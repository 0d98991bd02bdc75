//! Sorts the globals of one file, by looking at all of its code.
//!
//! Files do not say which globals are temporaries, and stripped ones do not name their variables.
//! So a *temporary* is any nameless global whose every read follows a write in the same function,
//! with no call in between. Nothing can tell where such a value is kept, or whether it is.
//!
//! Some versions of fteqcc also keep a temporary over a call of a builtin. Taking those few globals
//! for variables would slow down every function, so such a value is *held*: it is in its global for
//! just that call.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use multiprogs_dat::analysis::{Use, stem, union};
use multiprogs_dat::{Body, Extents, Form, Function, Progs, Role, Statement, Type};
use multiprogs_dat::{PARAMETERS, RESERVED_GLOBALS, RETURN, parameter};

use super::Leftovers;
use super::layout::Layout;
use crate::image::Loaded;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(super) struct Class: u8 {
        /// Some function saves and restores it.
        const LOCAL = 1;
        /// A function that does not save it writes it. fteqcc lets locals overlap temporaries.
        const FOREIGN = 2;
        /// It has a name, by which the host or an addon can look at it.
        const NAMED = 4;
        /// A pointer or an index may lead to it.
        const ADDRESSED = 8;
        /// A value in it outlives a call or a return, other than by being saved and restored.
        const LASTING = 16;
    }
}

pub(super) struct Survey {
    pub(super) progs: Rc<Loaded>,
    pub(super) classes: Vec<Class>,
    /// The statements of each function; none if control may leave one other than by returning.
    pub(super) extents: Vec<Range<u32>>,
    /// The statements that read a temporary written before the last label, with that temporary.
    pub(super) crossings: Vec<(u32, u32)>,
    /// The calls of builtins over which a temporary is held, with that temporary. Sorted.
    held: Vec<(u32, u32)>,
    pub(super) layouts: Vec<OnceCell<Option<Rc<Layout>>>>,
}

/// One operand's use of globals.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Read(u32, u8),
    /// Three words are copied from a value that may well have only one.
    Copy(u32),
    Write(u32, u8),
}

/// What a statement reads and then what it writes, apart from the workings of a call.
#[inline]
pub(super) fn for_each_access(statement: &Statement, mut visit: impl FnMut(Access)) {
    let mut written = None;
    for (role, word) in statement.roles() {
        match role {
            // id's compiler passes every argument as a vector.
            Role::Read(3) if is_argument_copy(statement) => visit(Access::Copy(word)),
            Role::Read(width) => visit(Access::Read(word, width)),
            Role::ReadAny => visit(Access::Copy(word)),
            Role::Update(width) => {
                visit(Access::Read(word, width));
                written = Some((word, width));
            }
            Role::Write(width) => written = Some((word, width)),
            Role::Base | Role::Unused | Role::Jump | Role::Literal => {}
        }
    }
    if let Some((word, width)) = written {
        let is_random = word == 0 && matches!(statement.op.form(), Form::Random { .. });
        visit(Access::Write(if is_random { RETURN } else { word }, width));
    }
}

pub(super) fn is_argument_copy(statement: &Statement) -> bool {
    statement.op.form() == Form::Move(3)
        && (PARAMETERS..RESERVED_GLOBALS).contains(&statement.operands[1])
}

/// The parameter globals that arguments of these sizes occupy.
pub(super) fn parameter_mask(sizes: &[u8]) -> u32 {
    sizes.iter().enumerate().map(|(index, size)| ((1 << size) - 1) << parameter(index)).sum()
}

/// The first global and the size of each parameter inside the function.
pub(super) fn parameter_homes(function: &Function) -> impl Iterator<Item = (u32, u8)> {
    function.parameters().iter().scan(function.first_local, |next, &size| {
        Some((std::mem::replace(next, *next + u32::from(size)), size))
    })
}

impl Survey {
    /// Adds to `leftovers` what the file's code can see of those, and to `variables` the globals
    /// that it can write without naming them.
    pub(super) fn new(
        progs: Rc<Loaded>,
        leftovers: &mut Leftovers,
        variables: &mut Vec<Range<u32>>,
    ) -> Survey {
        let dat = &progs.dat;
        let extents = extents(dat).unwrap_or_default();
        let mut surveyor = Surveyor::new(&progs);
        for word in addressed(&progs, &extents).into_iter().flatten() {
            surveyor.classes[word as usize] |= Class::ADDRESSED;
            match (variables.last_mut(), progs.address(word)) {
                (Some(last), address) if last.end == address => last.end += 1,
                (_, address) => variables.push(address..address + 1),
            }
        }
        if progs.uses[0].contains(Use::WRITTEN) {
            variables.push(0..1);
        }
        let code = || dat.functions.iter().zip(extents.iter().cloned()).filter(|f| !f.1.is_empty());
        code().for_each(|(function, extent)| surveyor.find_foreign_writes(function, extent));
        code().for_each(|(function, extent)| surveyor.visit(function, extent));
        surveyor.settle_held();
        surveyor.settle_copies();
        let lasting = |word: &u32| surveyor.classes[*word as usize].contains(Class::LASTING);
        let read = (RETURN..RESERVED_GLOBALS).filter(lasting).map(|word| 1 << word).sum();
        leftovers.read |= if extents.is_empty() { (1 << RESERVED_GLOBALS) - 2 } else { read };
        leftovers.unset |= surveyor.unset;
        leftovers.reachable |= surveyor.reachable_parameters();

        let Surveyor { classes, mut crossings, mut held, .. } = surveyor;
        crossings.sort_unstable();
        held.sort_unstable();
        held.dedup();
        let layouts = vec![OnceCell::new(); extents.len()];
        Survey { classes, crossings, held, layouts, extents, progs }
    }

    /// The globals that are held over the call at a statement.
    pub(super) fn held_over(&self, call: u32) -> impl Iterator<Item = u32> {
        let rest = &self.held[self.held.partition_point(|held| held.0 < call)..];
        rest.iter().take_while(move |held| held.0 == call).map(|held| held.1)
    }
}

/// The statements of each function, if no function shares any or can stray from its own.
fn extents(dat: &Progs) -> Option<Vec<Range<u32>>> {
    let mut extents = vec![0..0; dat.functions.len()];
    for (index, Range { start: first, end }) in Extents::new(dat).owned() {
        let statements = &dat.statements[first as usize..end as usize];
        let strays = |(at, statement): (u32, &Statement)| {
            statement.target(at).is_some_and(|target| !(first..end).contains(&target))
        };
        if statements.last()?.op.form().falls_through() || (first..).zip(statements).any(strays) {
            return None;
        }
        extents[index as usize] = first..end;
    }
    Some(extents)
}

/// The globals that pointers and array indexes are meant to reach.
fn addressed(progs: &Loaded, extents: &[Range<u32>]) -> Vec<Range<u32>> {
    let dat = &progs.dat;
    let mut reached = Vec::new();
    let mut bases = Vec::new();
    if progs.uses.iter().any(|flags| flags.contains(Use::BASE)) {
        for (function, extent) in dat.functions.iter().zip(extents) {
            let statements = &dat.statements[extent.start as usize..extent.end as usize];
            for (_, word) in
                statements.iter().flat_map(Statement::roles).filter(|o| o.0 == Role::Base)
            {
                match function.frame().contains(&word) {
                    true => reached.push(function.frame()),
                    false => bases.push(word),
                }
            }
        }
    }
    let pointees = dat.relative_pointers().map(|(_, bytes)| bytes / 4);
    bases.extend(pointees.filter(|&word| word < dat.globals.len() as u32));
    if bases.is_empty() {
        return union(reached.into_iter());
    }

    // A variable reaches from its first def to the first def of anything else.
    let mut defs: Vec<_> = dat.global_defs.iter().filter(|def| def.ty != Type::Void).collect();
    defs.sort_by_key(|def| def.offset);
    let name = |def: &multiprogs_dat::Def| stem(dat.string(def.name));
    defs.dedup_by(|next, first| next.offset < first.words().end || name(next) == name(first));
    let mut is_unknown = false;
    for word in bases {
        let after = defs.partition_point(|def| def.offset <= word);
        let end = defs.get(after).map_or(dat.globals.len() as u32, |next| next.offset);
        reached.push(after.checked_sub(1).map_or(word, |own| defs[own].offset)..end);
        is_unknown |= !progs.uses[word as usize].contains(Use::DEFINED);
    }
    if is_unknown {
        let variables =
            progs.wholes().filter(|symbol| ![Type::Function, Type::Field].contains(&symbol.ty));
        reached.extend(variables.map(|symbol| symbol.words.clone()));
    }
    union(reached.into_iter())
}

struct Surveyor<'a> {
    progs: &'a Loaded,
    classes: Vec<Class>,
    /// The target and the statement of each jump in the current function. Sorted.
    jumps: Vec<(u32, u32)>,
    /// The run of straight code, between labels and calls, in which each global was last written.
    written_in: Vec<u32>,
    run: u32,
    /// The latest calls, if they are of builtins and no label lies between them. Each ends a run.
    builtin_calls: Vec<u32>,
    held: Vec<(u32, u32)>,
    /// The globals that the current function has written and not yet read.
    unread: Vec<bool>,
    /// A score for each global: 8 for each function that leaves a value in it unread, and -1 for each
    /// that reads all it writes there. A variable scores above 0. A compiler's temporary scores below,
    /// as it is left unread only by the odd statement that has no effect.
    abandoned: Vec<i32>,
    /// The start of each three-word copy whose later words may be old.
    copies: Vec<u32>,
    crossings: Vec<(u32, u32)>,
    /// Parameter globals that some call through a variable leaves unset.
    unset: u32,
}

impl<'a> Surveyor<'a> {
    fn new(progs: &'a Loaded) -> Self {
        let (dat, words) = (&progs.dat, progs.uses.len().max(RESERVED_GLOBALS as usize + 2));
        let mut classes = vec![Class::empty(); words];
        let mut mark =
            |words: Range<u32>, class| words.for_each(|word| classes[word as usize] |= class);
        let code = dat.functions.iter().filter(|function| matches!(function.body(), Body::Code(_)));
        union(code.map(Function::locals).filter(|locals| locals.end as usize <= words))
            .into_iter()
            .for_each(|locals| mark(locals, Class::LOCAL));
        progs.wholes().for_each(|symbol| mark(symbol.words.clone(), Class::NAMED));

        Surveyor {
            progs,
            classes,
            jumps: Vec::new(),
            written_in: vec![0; words],
            run: 0,
            builtin_calls: Vec::new(),
            held: Vec::new(),
            unread: vec![false; words],
            abandoned: vec![0; words],
            copies: Vec::new(),
            crossings: Vec::new(),
            unset: 0,
        }
    }

    fn find_foreign_writes(&mut self, function: &Function, extent: Range<u32>) {
        let mut note = |words: Range<u32>| {
            for word in words.filter(|word| !function.locals().contains(word)) {
                self.classes[word as usize] |= Class::FOREIGN;
            }
        };
        note(function.locals().end..function.frame().end);
        for statement in &self.progs.dat.statements[extent.start as usize..extent.end as usize] {
            for (role, first) in statement.roles() {
                if let Role::Write(width) | Role::Update(width) = role {
                    note(first..first + u32::from(width));
                }
            }
        }
    }

    fn visit(&mut self, function: &Function, extent: Range<u32>) {
        let mut written = Vec::with_capacity(64);
        let statements = &self.progs.dat.statements[extent.start as usize..extent.end as usize];
        let jumps =
            extent.clone().zip(statements).filter_map(|(at, it)| Some((it.target(at)?, at)));
        self.jumps.clear();
        self.jumps.extend(jumps);
        self.jumps.sort_unstable();
        let mut jumps_passed = 0;
        self.start_run();
        for (first, size) in parameter_homes(function) {
            self.written_in[first as usize..][..size.into()].fill(self.run);
        }
        for (at, statement) in extent.zip(statements) {
            while self.jumps.get(jumps_passed).is_some_and(|jump| jump.0 == at) {
                jumps_passed += 1;
                self.start_run();
            }
            for_each_access(statement, |access| match access {
                Access::Read(word, 1) => self.read(function, at, word),
                Access::Read(first, width) => {
                    (first..first + u32::from(width))
                        .for_each(|word| self.read(function, at, word));
                }
                Access::Copy(first) => self.copy(function, at, first),
                Access::Write(first, width) => {
                    for word in first..first + u32::from(width) {
                        self.written_in[word as usize] = self.run;
                        if !std::mem::replace(&mut self.unread[word as usize], true) {
                            written.push(word);
                        }
                    }
                }
            });
            if let Form::Call { count, inline } = statement.op.form() {
                self.call(function, at, count, inline);
            }
        }
        for word in written {
            let is_abandoned = std::mem::take(&mut self.unread[word as usize]);
            self.abandoned[word as usize] += if is_abandoned { 8 } else { -1 };
        }
    }

    fn start_run(&mut self) {
        self.run += 1;
        self.builtin_calls.clear();
    }

    /// Notes that a global is held, if nothing but calls of builtins have followed its last write.
    fn hold(&mut self, word: u32) -> bool {
        /// No expression has more.
        const MAX_CALLS: usize = 16;
        let calls = (self.run - self.written_in[word as usize]) as usize;
        let first = self.builtin_calls.len().checked_sub(calls);
        let Some(first) = first.filter(|_| word >= RESERVED_GLOBALS && calls <= MAX_CALLS) else {
            return false;
        };
        self.held.extend(self.builtin_calls[first..].iter().map(|&call| (call, word)));
        true
    }

    /// A builtin can run QuakeC, which can pass a value back through a nameless variable. So only a
    /// global that several functions use as a temporary, and hardly any leaves unread, is held.
    fn settle_held(&mut self) {
        const FEWEST_USERS: i32 = 4;
        for &(_, word) in &self.held {
            if self.abandoned[word as usize] > -FEWEST_USERS {
                self.classes[word as usize] |= Class::LASTING;
            }
        }
    }

    #[inline(always)]
    fn read(&mut self, function: &Function, at: u32, word: u32) {
        self.unread[word as usize] = false;
        let class = self.classes[word as usize];
        let is_own = function.locals().contains(&word) & !class.contains(Class::FOREIGN);
        let is_settled = is_own | class.intersects(Class::NAMED | Class::LASTING);
        if !(is_settled | self.is_fresh(word)) & self.changes(word) {
            self.read_old_value(function, at, word);
        }
    }

    #[inline(never)]
    fn read_old_value(&mut self, function: &Function, at: u32, word: u32) {
        if self.hold(word) {
            return;
        }
        match self.is_set_before(function, at, word) {
            true => self.crossings.push((at, word)),
            false => self.classes[word as usize] |= Class::LASTING,
        }
    }

    fn changes(&self, word: u32) -> bool {
        (RETURN..RESERVED_GLOBALS).contains(&word)
            | self.progs.uses[word as usize].contains(Use::WRITTEN)
    }

    fn is_fresh(&self, word: u32) -> bool {
        self.written_in[word as usize] == self.run
    }

    fn copy(&mut self, function: &Function, at: u32, first: u32) {
        let held = self.held.len();
        self.read(function, at, first);
        // The later words of a held vector were written no earlier than its first.
        let age = (self.held.len() > held).then(|| self.written_in[first as usize]);
        let is_crossing = self.crossings.last() == Some(&(at, first));
        let is_vector = function.frame().contains(&first)
            && parameter_homes(function).any(|parameter| parameter == (first, 3));
        for word in [first + 1, first + 2] {
            let is_pending = std::mem::take(&mut self.unread[word as usize]);
            if age.is_some_and(|age| self.written_in[word as usize] >= age) {
                self.hold(word);
            } else if (is_pending || is_crossing) && !self.is_fresh(word) {
                self.crossings.push((at, word));
            }
            if is_vector {
                self.read(function, at, word);
            }
        }
        if first != 0
            && !function.locals().contains(&first)
            && !(self.is_fresh(first + 1) && self.is_fresh(first + 2))
        {
            self.copies.push(first);
        }
    }

    /// The later words of a copy are usually junk. They matter if it is a nameless vector variable.
    fn settle_copies(&mut self) {
        for &first in &self.copies {
            let class = self.classes[first as usize];
            for word in first as usize + 1..first as usize + 3 {
                let is_stray = self.abandoned[word] > 0
                    && word >= RESERVED_GLOBALS as usize
                    && !self.classes[word].contains(Class::LOCAL)
                    && !class.contains(Class::NAMED);
                if is_stray || class.contains(Class::LASTING) {
                    self.classes[word] |= Class::LASTING;
                }
            }
        }
    }

    fn call(&mut self, function: &Function, at: u32, count: u8, inline: u8) {
        let dat = &self.progs.dat;
        let callee = dat.statements[at as usize].operands[0];
        let index = if self.changes(callee) { 0 } else { dat.globals[callee as usize] };
        let known = dat.functions.get(index as usize).filter(|_| index != 0);
        let takes = match known {
            Some(known) if matches!(known.body(), Body::Code(_)) => {
                parameter_mask(known.parameters())
            }
            _ => parameter_mask(&[1; 8][..count.into()]),
        };
        let unset = PARAMETERS + 3 * u32::from(inline)..RESERVED_GLOBALS;
        for word in super::bits(takes.into()).filter(|word| unset.contains(word)) {
            self.read(function, at, word);
        }
        if known.is_none() {
            self.unset |=
                unset.filter(|&word| !self.is_fresh(word)).map(|word| 1 << word).sum::<u32>();
        }
        if known.is_some_and(|known| matches!(known.body(), Body::Builtin(_))) {
            self.run += 1;
            self.builtin_calls.push(at);
        } else {
            self.start_run();
        }
        self.written_in[RETURN as usize..PARAMETERS as usize].fill(self.run);
    }

    /// Whether every path to statement `at` writes `word` after its last call.
    fn is_set_before(&self, function: &Function, at: u32, word: u32) -> bool {
        /// Temporaries are short-lived, so a long search is not worth making.
        const PATIENCE: usize = 200;
        let statements = &self.progs.dat.statements;
        let mut reached = vec![at];
        let mut next = 0;
        while let Some(&at) = reached.get(next) {
            next += 1;
            let is_entry = at == function.first_statement as u32;
            let is_parameter = |(first, size)| (first..first + u32::from(size)).contains(&word);
            if next > PATIENCE || is_entry && !parameter_homes(function).any(is_parameter) {
                return false;
            }
            let rest = &self.jumps[self.jumps.partition_point(|jump| jump.0 < at)..];
            let jumps = rest.iter().take_while(|jump| jump.0 == at).map(|jump| jump.1);
            let falls =
                !is_entry && at > 0 && statements[at as usize - 1].op.form().falls_through();
            for before in jumps.chain(falls.then(|| at - 1)).take(PATIENCE + 1) {
                let statement = &statements[before as usize];
                let is_call = matches!(statement.op.form(), Form::Call { .. });
                let mut sets = is_call && word < PARAMETERS;
                for_each_access(statement, |access| {
                    sets |= matches!(access, Access::Write(first, width) if (first..first + u32::from(width)).contains(&word));
                });
                if is_call && !sets {
                    return false;
                }
                if !sets && !reached.contains(&before) {
                    reached.push(before);
                }
            }
        }
        true
    }

    /// The parameter globals of the functions whose values are passed around.
    fn reachable_parameters(&self) -> u32 {
        let dat = &self.progs.dat;
        let holders =
            dat.globals.iter().zip(&self.progs.uses).enumerate().filter(|(word, (_, flags))| {
                let may_be_function =
                    flags.contains(Use::FUNCTION) || !flags.contains(Use::DEFINED);
                let is_element = self.classes[*word].contains(Class::ADDRESSED);
                may_be_function && (flags.intersects(Use::READ | Use::WRITTEN) || is_element)
            });
        let functions = holders.filter_map(|(_, (&index, _))| dat.functions.get(index as usize));
        let with_code = functions.filter(|function| matches!(function.body(), Body::Code(_)));
        with_code.fold(0, |mask, function| mask | parameter_mask(function.parameters()))
    }
}
