//! The reference engine: a statement at a time, in safe Rust. It defines what is right.
//!
//! It also runs whatever the optimiser cannot prove safe, and finishes a call whose optimised code
//! has been invalidated.

use multiprogs_dat::{Cast, Form, Op, Operation, RETURN, Statement, Words, parameter, truncate};

use super::{Event, Machine, Ran};
use crate::image::{Caller, Loaded, Routine, StateSlots};
use crate::{Cause, Fault, Func, MAX_DEPTH, Site, Str, Text, Value};

/// One call of a function.
struct Activation<'a> {
    machine: &'a Machine,
    routine: &'a Routine,
    progs: &'a Loaded,
    site: Site,
    /// The comparison and the value of the last switch.
    switch: Option<(Operation, Words)>,
}

enum Next {
    Jump(u32),
    Call(Func, u8),
    Return,
}

impl Machine {
    /// Calls a function whose arguments are in the parameter globals.
    pub fn interpret(&self, routine: &Routine) -> Ran {
        let (function, depth) = (routine.function(), self.stack.depth.get());
        if depth as usize == MAX_DEPTH {
            return Err(Cause::StackOverflow.into());
        }
        let sizes = function.parameters().iter().enumerate();
        let words = sizes.flat_map(|(index, &size)| (parameter(index)..).take(size.into()));
        let arguments = (function.first_local..).zip(words.map(|from| self.memory.word(from)));
        self.stack.depth.set(depth + 1);
        let result = self.interpret_from(routine, function.first_statement as u32, arguments);
        self.stack.depth.set(depth);
        result
    }

    /// Runs a function from `statement` with some of its locals set, and then restores them all.
    pub fn interpret_from(
        &self,
        routine: &Routine,
        statement: u32,
        locals: impl Iterator<Item = (u32, u32)>,
    ) -> Ran {
        let progs = &*routine.progs;
        self.preserving(self.memory.slice(routine.local_addresses()), || {
            locals.for_each(|(word, value)| self.memory.set_word(progs.address(word), value));
            let site = Site { function: routine.func, statement };
            Activation { machine: self, routine, progs, site, switch: None }.run()
        })
    }
}

impl Activation<'_> {
    fn run(&mut self) -> Ran {
        let machine = self.machine;
        self.run_to_return().map_err(|fault| {
            let is_new = fault.stack().is_empty();
            let fault = machine.locate(fault, [self.site]);
            if is_new {
                machine.announce(Event::Fault(&fault)).ok();
            }
            fault
        })
    }

    fn run_to_return(&mut self) -> Ran {
        let (machine, mut turns) = (self.machine, 0u64);
        loop {
            match self.run_forwards()? {
                Next::Jump(distance) => {
                    machine.spend(None)?;
                    let form = self.progs.dat.statements[self.site.statement as usize].op.form();
                    self.site.statement = self.site.statement.wrapping_add(distance);
                    if matches!(form, Form::Goto | Form::Branch(..)) {
                        turns += 1;
                        let (engine, head) = (&machine.engine, self.site.statement);
                        if let Some(result) = engine.run_loop(machine, self.routine, head, turns) {
                            return result;
                        }
                    }
                }
                Next::Call(function, count) => {
                    machine.spend(None)?;
                    machine.dispatch(function, count, Caller::Code(self.progs.id))?;
                    self.site.statement += 1;
                }
                Next::Return => return Ok(()),
            }
        }
    }

    /// Runs up to a backward jump, a call or a return. Its native frame is large, so it is kept
    /// off the stack while a callee runs.
    #[inline(never)]
    fn run_forwards(&mut self) -> Result<Next, Fault> {
        let (machine, statements, mut site) = (self.machine, &self.progs.dat.statements, self.site);
        let published = machine.stack.record(machine.stack.depth.get());
        published[0].set(site.function.0);
        loop {
            self.site = site;
            published[1].set(site.statement);
            let Some(statement) = statements.get(site.statement as usize) else {
                return Err(Cause::RanOff.into());
            };
            machine.announce(Event::Statement(site))?;
            match self.step(statement)? {
                Next::Jump(distance) if distance as i32 > 0 => site.statement += distance,
                next => return Ok(next),
            }
        }
    }

    #[inline(always)]
    fn step(&mut self, statement: &Statement) -> Result<Next, Fault> {
        let (machine, [a, b, c]) = (self.machine, statement.operands);
        let (memory, entities) = (&machine.memory, &machine.memory.entities);
        let jump_if = |taken, distance| Ok(Next::Jump(if taken { distance } else { 1 }));
        match statement.op.form() {
            Form::Compute(operation) => {
                let [first, second, result] = operation.op.widths();
                let value = self.eval(operation, self.read(a, first), self.read(b, second));
                self.write(c, result, value);
            }
            Form::ComputeWide(op) => {
                let [first, second, result] = op.widths();
                self.write(c, result, op.eval(self.read(a, first), self.read(b, second)));
            }
            Form::LoadCharacter => {
                let (text, index) = self.place_in_string(a, b)?;
                self.write(c, 1, f32::from(text.get(index).copied().unwrap_or(0)).to_words());
            }
            Form::SkipCharacters => {
                let (text, index) = self.place_in_string(a, b)?;
                self.write(c, 1, machine.string(&text[index..])?.to_words());
            }
            Form::Move(width) => {
                self.recording(self.progs.address(b), || self.write(b, width, self.read(a, width)));
            }
            Form::Convert(op) => self.write(b, 1, convert(Some(op), self.read(a, 1))),
            Form::Update(op) => {
                let [target, operand, _] = op.widths();
                self.write(b, target, op.eval(self.read(b, target), self.read(a, operand)));
            }
            Form::LoadField(width) => {
                let address = entities.locate(self.word(a), self.word(b), width)?;
                self.write(c, width, memory.read(address, width.into()));
            }
            Form::StoreField(width) => {
                let address = entities.locate_writable(self.word(a), self.word(b), width)?;
                self.store(address, width, self.read(c, width));
            }
            Form::FieldAddress => {
                let address = entities.locate_writable(self.word(a), self.word(b), 1)?;
                self.write(c, 1, [address * 4, 0, 0]);
            }
            Form::GlobalAddress => {
                self.write(c, 1, Op::Offset.eval([self.pointer_to(a), 0, 0], self.read(b, 1)));
            }
            Form::LoadPointer(width, op) => {
                let value = self.load(self.word(a), self.word(b), width)?;
                self.write(c, width, convert(op, value));
            }
            Form::StorePointer(width, op) => {
                let address = memory.dereference(self.word(b), self.word(c), width)?;
                self.store(address, width, convert(op, self.read(a, width)));
            }
            Form::UpdatePointer { op, yields } => {
                let [width, operand, _] = op.widths();
                let address = memory.dereference(self.word(b), 0, width)?;
                let value = op.eval(memory.read(address, width.into()), self.read(a, operand));
                self.store(address, width, value);
                // Old fteqcc names global 0 for a result that it does not want.
                self.write(c, if yields && c != 0 { width } else { 0 }, value);
            }
            Form::LoadArray(width) => {
                self.write(c, width, self.load(self.pointer_to(a), self.word(b), width)?);
            }
            Form::FetchArray(width) => {
                let index = truncate(f32::from_bits(self.word(b)));
                check_bounds(index, 0, self.word(a.saturating_sub(1)).wrapping_add(1))?;
                let words = (index as u32).wrapping_mul(width.into());
                self.write(c, width, self.load(self.pointer_to(a), words, width)?);
            }
            Form::BoundCheck => check_bounds(self.word(a) as i32, c, b)?,
            Form::Branch(test, wanted) => return jump_if(test.holds(self.read(a, 1)) == wanted, b),
            Form::Goto => return Ok(Next::Jump(a)),
            Form::Switch(equal) => {
                self.switch = Some((equal, self.read(a, equal.op.widths()[0])));
                return Ok(Next::Jump(b));
            }
            Form::Case => return jump_if(self.switch_is(None, a), b),
            Form::CaseRange => {
                let within = self.switch_is(Some([Op::GeF, Op::GeI]), a)
                    && self.switch_is(Some([Op::LeF, Op::LeI]), b);
                return jump_if(within, c);
            }
            Form::Call { count, inline } => {
                for (index, argument) in [b, c].into_iter().enumerate().take(inline.into()).rev() {
                    memory.write(parameter(index), 3, self.read(argument, 3));
                }
                return Ok(Next::Call(Func(self.word(a)), count));
            }
            Form::Return => {
                // A word at a time, so that returning global 0 gives three zeros, as in id's VM.
                let from = self.progs.address(a);
                (0..3).for_each(|word| memory.set_word(RETURN + word, memory.word(from + word)));
                return Ok(Next::Return);
            }
            Form::State => self.enter_state(machine.state.frame, self.word(a), self.word(b))?,
            Form::CycleState { weapon } => self.cycle_state(weapon, a, b)?,
            Form::ThinkTime => self.think_in(self.word(a), self.read(b, 1))?,
            Form::Random { width, bounds } => {
                let result = if c == 0 { RETURN } else { c };
                self.write(result, width, self.random(width, bounds, a, b));
            }
            Form::Unsupported => return Err(Cause::Unsupported(statement.op).into()),
        }
        Ok(Next::Jump(1))
    }

    #[inline(always)]
    fn word(&self, global: u32) -> u32 {
        self.machine.memory.word(self.progs.address(global))
    }

    /// An operand of no width is unused, and may name anything.
    #[inline(always)]
    fn read(&self, global: u32, width: u8) -> Words {
        match width {
            0 => [0; 3],
            // This and the next function set the usual width apart, which spares it a loop.
            1 => [self.word(global), 0, 0],
            _ => self.machine.memory.read(self.progs.address(global), width.into()),
        }
    }

    #[inline(always)]
    fn write(&self, global: u32, width: u8, value: Words) {
        match width {
            0 => return,
            1 => self.machine.write_global(self.progs.address(global), 1, value),
            _ => self.machine.write_global(self.progs.address(global), width.into(), value),
        }
        self.wrote(self.progs.address(global), width);
    }

    #[inline(always)]
    fn eval(&self, operation: Operation, a: Words, b: Words) -> Words {
        if operation.op == Op::NeW && operation.casts[0] == Cast::Text {
            return self.machine.compare_strings(a[0], b[0]).to_words();
        }
        operation.eval(a, b, |string| self.machine.strings.identity(string))
    }

    #[inline(always)]
    fn wrote(&self, address: u32, width: u8) {
        self.machine.announce(Event::Write { address, width }).ok();
    }

    /// A string, and an index that is at most that of its terminator.
    fn place_in_string(&self, string: u32, index: u32) -> Result<(Text, usize), Fault> {
        let text = self.machine.text(Str(self.word(string)));
        let index = truncate(f32::from_bits(self.word(index)));
        check_bounds(index, 0, text.len() as u32 + 1)?;
        Ok((text, index as usize))
    }

    fn pointer_to(&self, global: u32) -> u32 {
        self.progs.address(global) * 4
    }

    fn load(&self, pointer: u32, index: u32, width: u8) -> Result<Words, Fault> {
        let memory = &self.machine.memory;
        Ok(memory.read(memory.dereference(pointer, index, width)?, width.into()))
    }

    fn store(&self, address: u32, width: u8, value: Words) {
        self.recording(address, || self.machine.memory.store(address, width, value, self.progs.id));
        self.wrote(address, width);
    }

    /// Makes a write, and records it if it may be an addon's store of a function value.
    #[inline(always)]
    fn recording(&self, address: u32, write: impl FnOnce()) {
        let is_recorded = self.progs.stores_function(self.site.statement);
        let old = is_recorded.then(|| Func(self.machine.memory.word(address)));
        write();
        old.inspect(|&old| self.machine.edit(|edit| edit.note_store(self.progs.id, address, old)));
    }

    /// Compares the switch's value with a global: for equality, or by a float or an int ordering.
    fn switch_is(&self, ordering: Option<[Op; 2]>, global: u32) -> bool {
        self.switch.is_some_and(|(equal, value)| {
            let op = ordering.map_or(equal.op, |ops| ops[usize::from(equal.op == Op::EqI)]);
            self.eval(Operation { op, ..equal }, value, self.read(global, 3))[0] != 0
        })
    }

    fn set_field(&self, entity: u32, field: u32, value: u32) -> Ran {
        self.store(self.machine.memory.entities.locate(entity, field, 1)?, 1, [value, 0, 0]);
        Ok(())
    }

    fn think_in(&self, entity: u32, delay: Words) -> Ran {
        let when = Op::AddF.eval(self.machine.memory.read(StateSlots::TIME, 1), delay);
        self.set_field(entity, self.machine.state.nextthink, when[0])
    }

    fn enter_state(&self, frame_field: u32, frame: u32, think: u32) -> Ran {
        let entity = self.machine.memory.word(StateSlots::SELF);
        self.think_in(entity, StateSlots::INTERVAL.to_words())?;
        self.set_field(entity, frame_field, frame)?;
        self.set_field(entity, self.machine.state.think, think)
    }

    fn cycle_state(&self, weapon: bool, first: u32, last: u32) -> Ran {
        let (machine, slots) = (self.machine, &self.machine.state);
        let field = if weapon { slots.weaponframe } else { slots.frame };
        let address =
            machine.memory.entities.locate(machine.memory.word(StateSlots::SELF), field, 1)?;
        let [first, last, now] =
            [self.word(first), self.word(last), machine.memory.word(address)].map(f32::from_bits);
        let cycle = first.min(last)..=first.max(last);
        let next = now + if first <= last { 1.0 } else { -1.0 };
        let wrapped = cycle.contains(&now) && !cycle.contains(&next);
        let frame = if cycle.contains(&now) && !wrapped { next } else { first };
        if let Some(flag) = machine.global_in::<bool>(self.progs.id, "cycle_wrapped") {
            machine.write_global(flag.offset(), 1, wrapped.to_words());
        }
        self.enter_state(field, frame.to_bits(), self.site.function.0)
    }

    fn random(&self, width: u8, bounds: u8, a: u32, b: u32) -> Words {
        let bound = |global| <[f32; 3]>::from_words(self.read(global, width));
        let (low, high) = match bounds {
            0 => ([0.0; 3], [1.0; 3]),
            1 => ([0.0; 3], bound(a)),
            _ => (bound(a), bound(b)),
        };
        let mut value = [0.0; 3];
        for axis in 0..usize::from(width) {
            value[axis] = low[axis] + self.machine.random.next() * (high[axis] - low[axis]);
        }
        value.to_words()
    }
}

fn convert(op: Option<Op>, value: Words) -> Words {
    op.map_or(value, |op| op.eval(value, value))
}

#[inline]
pub(crate) fn check_bounds(index: i32, low: u32, end: u32) -> Ran {
    if (low..end).contains(&(index as u32)) {
        Ok(())
    } else {
        Err(Cause::OutOfBounds(index).into())
    }
}
