//! Shows a stopped program as text.

use std::collections::HashSet;
use std::io::{self, StdoutLock, Write};

use anyhow::{Context, Result, ensure};
use multiprogs_dat::{Escaped, Quoted};
use multiprogs_vm::{Loaded, Place};

use crate::debug::query::Query;
use crate::debug::stack::Call;
use crate::debug::value::{Variable, entities};
use crate::debug::{Debugger, Reason};
use crate::listing::{Listing, Names};
use crate::palette::{Palette, paint, printable};

/// How many lines `list` shows on each side.
const CONTEXT_LINES: u32 = 5;

pub struct View<'a> {
    pub debugger: &'a Debugger,
    pub out: StdoutLock<'static>,
    pub palette: Palette,
    /// The chosen frame.
    pub depth: usize,
}

impl View<'_> {
    pub fn call(&self) -> Result<Call> {
        self.debugger.stack().call(self.depth).cloned().context("no function is running")
    }

    fn listing<'a>(&'a self, progs: &'a Loaded) -> Listing<'a> {
        let names = Names::new(progs.dat(), self.debugger.game().vm());
        Listing::new(progs.name(), names, &self.debugger.target.sources, self.palette)
    }

    /// Says why the program has stopped, and where.
    pub fn reason(&mut self, reason: &Reason) -> Result<()> {
        let (game, heading) = (self.debugger.game(), self.palette.heading);
        let mut lead = String::new();
        match reason {
            Reason::Start => {
                let main = game.vm().main();
                return Ok(writeln!(
                    self.out,
                    "{} is loaded. Type run to start, or help.",
                    main.name()
                )?);
            }
            Reason::End(None) => return Ok(writeln!(self.out, "The program has ended.")?),
            Reason::End(Some(error)) => {
                let cause = error.lines().next().unwrap_or_default();
                return Ok(writeln!(self.out, "The program has failed: {cause}")?);
            }
            Reason::Step | Reason::Returned(None) => {}
            Reason::Interrupt => lead = "Interrupted in ".to_owned(),
            Reason::Breakpoint(number) => lead = format!("Breakpoint {number}, "),
            Reason::Returned(Some(result)) => {
                writeln!(self.out, "{} returned {}", result.name, result.show(&game))?
            }
            Reason::Fault(fault) => {
                writeln!(
                    self.out,
                    "{} {}",
                    paint(heading, "Run-time error:"),
                    printable(fault.cause().to_string())
                )?;
            }
            Reason::Writes(writes) => {
                for (change, writer) in writes {
                    let title = format!("Watchpoint {},", change.number);
                    writeln!(
                        self.out,
                        "{} {}",
                        paint(heading, title),
                        change.describe(&game, writer)
                    )?;
                }
            }
        }
        self.position(&lead)
    }

    /// The chosen frame, and its source line or else its statement.
    fn position(&mut self, lead: &str) -> Result<()> {
        let call = self.call()?;
        let description = call.describe(self.debugger.game().vm());
        writeln!(self.out, "{}{description}", paint(self.palette.heading, lead))?;
        let Some(((progs, function, _), at)) = call.code().zip(call.statement) else {
            return Ok(());
        };
        let source = call.source(&self.debugger.target.sources);
        let shown = match source
            .zip(call.line())
            .and_then(|(source, line)| Some((line, source.line(line)?)))
        {
            Some((line, text)) => format!("{:6}  {text}", paint(self.palette.remark, line)),
            None if at as usize >= progs.dat().statements.len() => return Ok(()),
            None => self.listing(progs).statement(function, at).to_string(),
        };
        Ok(writeln!(self.out, "  {shown}")?)
    }

    pub fn select(&mut self, depth: Option<usize>) -> Result<()> {
        let exists = |&depth: &usize| self.debugger.stack().call(depth).is_some();
        self.depth = depth.filter(exists).context("there is no such frame")?;
        self.position(&format!("#{} ", self.depth))
    }

    pub fn backtrace(&mut self) -> Result<()> {
        self.call()?;
        let (game, stack) = (self.debugger.game(), self.debugger.stack());
        let hooks = game.vm().hooks();
        for (depth, call) in stack.calls().enumerate() {
            let number = paint(self.palette.label, format!("#{depth}"));
            writeln!(self.out, "{number:3} {}{}", call.describe(game.vm()), call.role(&hooks))?;
        }
        Ok(())
    }

    pub fn points(&mut self) -> Result<()> {
        let numbers = self.debugger.points.borrow().numbers();
        if numbers.is_empty() {
            writeln!(self.out, "There are no breakpoints or watchpoints.")?;
        }
        Ok(numbers.into_iter().try_for_each(|number| self.point(number))?)
    }

    /// A breakpoint or a watchpoint, and where it is.
    pub fn point(&mut self, number: u32) -> io::Result<()> {
        let points = self.debugger.points.borrow();
        let breakpoint = points.breakpoints.iter().find(|point| point.number == number);
        let watchpoint = points.watchpoints.iter().find(|point| point.number == number);
        let (kind, wanted) = match (breakpoint, watchpoint) {
            (Some(point), _) => ("Breakpoint", point.location.to_string()),
            (_, point) => ("Watchpoint", point.map(|point| point.path.clone()).unwrap_or_default()),
        };
        let wanted = Escaped(wanted.as_bytes());
        let condition = breakpoint.and_then(|point| point.location.condition.as_ref());
        let test = condition.map_or(String::new(), |text| format!(" if {}", printable(text)));
        match points.state(number) {
            Err(why) => {
                writeln!(
                    self.out,
                    "{kind} {number} on {wanted}{test} is pending: {}",
                    printable(why)
                )
            }
            Ok([]) => writeln!(self.out, "{kind} {number} on {wanted}"),
            Ok(spots) => spots.iter().try_for_each(|spot| {
                writeln!(self.out, "{kind} {number} at {}{test}", spot.description)
            }),
        }
    }

    fn variables(&mut self, indent: &str, variables: &[Variable]) -> Result<()> {
        let game = self.debugger.game();
        for variable in variables {
            let value = paint(self.palette.constant, variable.show(&game));
            writeln!(self.out, "{indent}{} = {value}", variable.name)?;
        }
        Ok(())
    }

    pub fn print(&mut self, expression: &str) -> Result<()> {
        let value = self.debugger.look(self.depth, |scope| scope.evaluate(expression))?;
        match value.parts.is_empty() {
            true => self.variables("", &[value]),
            false => self.variables(&value.name, &value.parts),
        }
    }

    /// gdb writes `var` before the place.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        let query = Query::parse(assignment.strip_prefix("var ").unwrap_or(assignment))?;
        let value = self.debugger.change(self.depth, |scope| scope.assign(&query))?;
        self.variables("", &[value])
    }

    pub fn locals(&mut self) -> Result<()> {
        self.call()?;
        let locals = self.debugger.look(self.depth, |scope| scope.locals());
        if locals.is_empty() {
            writeln!(self.out, "There are no locals.")?;
        }
        self.variables("", &locals)
    }

    pub fn globals(&mut self, text: &str) -> Result<()> {
        // A system or shared global is shown once, under the first progs that has it.
        let mut shown = HashSet::new();
        let mut is_new = |global: &Variable| match global.place {
            Some(Place::Global(address)) => shown.insert(address),
            _ => true,
        };
        for progs in self.debugger.game().vm().progs() {
            let mut globals = self.debugger.look(self.depth, |scope| scope.globals(&progs));
            globals.retain(|global| global.name.contains(text) && is_new(global));
            if !globals.is_empty() {
                writeln!(
                    self.out,
                    "{}",
                    paint(self.palette.heading, Escaped(progs.name().as_bytes()))
                )?;
            }
            self.variables("  ", &globals)?;
        }
        Ok(())
    }

    /// The entity that an expression gives, or else all that have it as class, target or net name.
    pub fn entity(&mut self, name: &str) -> Result<()> {
        let (game, name) = (self.debugger.game(), if name.is_empty() { "self" } else { name });
        let (vm, fields) = (game.vm(), &game.fields);
        let text = name.parse().map_or(name.to_owned(), |number: u32| format!("#{number}"));
        let value = self.debugger.look(self.depth, |scope| scope.evaluate(&text)).ok();
        let is_named = |entity: &_| {
            let names = [fields.classname, fields.targetname, fields.netname];
            names.iter().any(|&field| {
                *vm.text(vm.load(*entity, field)) == *name.trim_matches('"').as_bytes()
            })
        };
        let found: Vec<_> = match value.and_then(|value| value.as_entity(vm)) {
            Some(entity) => vec![entity],
            None => entities(vm).filter(is_named).collect(),
        };
        ensure!(!found.is_empty(), "{name} is no entity, nor the name of any");
        for entity in found.into_iter().map(|entity| Variable::entity(vm, entity)) {
            writeln!(self.out, "{}", paint(self.palette.heading, entity.show(&game)))?;
            self.variables("  ", &entity.children(vm))?;
        }
        Ok(())
    }

    pub fn entities(&mut self, text: &str) -> Result<()> {
        let game = self.debugger.game();
        let vm = game.vm();
        for entity in entities(vm) {
            let [x, y, z] = vm.load(entity, game.fields.origin);
            let netname = vm.text(vm.load(entity, game.fields.netname));
            let netname =
                if netname.is_empty() { String::new() } else { format!(" {}", Quoted(&netname)) };
            let line =
                format!("{}{netname} at '{x} {y} {z}'", Variable::entity(vm, entity).show(&game));
            if line.contains(text) {
                writeln!(self.out, "{line}")?;
            }
        }
        Ok(())
    }

    pub fn list(&mut self) -> Result<()> {
        let call = self.call()?;
        let Some((source, here)) = call.source(&self.debugger.target.sources).zip(call.line())
        else {
            return self.disassemble("");
        };
        for number in here.saturating_sub(CONTEXT_LINES)..=here.saturating_add(CONTEXT_LINES) {
            let arrow = if number == here { "=>" } else { "  " };
            if let Some(text) = source.line(number) {
                writeln!(self.out, "{arrow}{:6}  {text}", paint(self.palette.remark, number))?;
            }
        }
        Ok(())
    }

    /// Every function of a name, or the frame's own.
    pub fn disassemble(&mut self, name: &str) -> Result<()> {
        let (call, mut text) = (self.call(), Vec::new());
        let here =
            call.as_ref().ok().and_then(|call| call.declared.clone().zip(Some(call.statement)));
        for progs in self.debugger.game().vm().progs() {
            let listing = self.listing(&progs);
            let here = here.as_ref().filter(|((own, _), _)| own.id() == progs.id());
            let functions = match name {
                "" => here.iter().map(|((_, function), _)| *function).collect(),
                _ => listing.names.outline.find(name),
            };
            for function in functions {
                listing.heading(&mut text, function)?;
                listing.body(&mut text, function, here.and_then(|(_, statement)| *statement))?;
            }
        }
        if text.is_empty() {
            ensure!(name.is_empty(), "there is no function {name}");
            call?;
        }
        Ok(self.out.write_all(&text)?)
    }
}
