//! The commands, which are gdb's where gdb has one.

use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use multiprogs_dat::escaped;

use super::view::View;
use crate::debug::breakpoints::{Location, Point};
use crate::debug::query::Query;
use crate::debug::{Grain, Reason, Resume, watchpoints};

#[derive(Clone, Copy)]
enum Action {
    Go(Resume),
    Do(fn(&mut View, &str) -> Result<()>),
    /// One of the server's console commands that run no QuakeC.
    Console,
}
use Action::{Console, Do, Go};

/// The names, the argument, what it does, and its help. An argument in brackets is optional.
#[rustfmt::skip]
const COMMANDS: &[(&[&str], &str, Action, &str)] = &[
    (&["run", "r"], "", Go(Resume::Restart), "start from the beginning"),
    (&["continue", "c"], "", Go(Resume::Continue), "go on"),
    (&["step", "s"], "", Go(Resume::Step(Grain::Line)), "run to the next line, into calls"),
    (&["next", "n"], "", Go(Resume::Next(Grain::Line)), "run to the next line, over calls"),
    (&["stepi", "si"], "", Go(Resume::Step(Grain::Statement)), "run one statement, into calls"),
    (&["nexti", "ni"], "", Go(Resume::Next(Grain::Statement)), "run one statement, over calls"),
    (&["finish", "fin"], "", Go(Resume::Finish(0)), "run until this frame returns"),
    (&["break", "b"], "[PLACE] [if TEST]", Do(add_breakpoint), "stop at FUNCTION, FILE:LINE, LINE or @STATEMENT"),
    (&["watch", "w"], "NAME", Do(add_watchpoint), "stop at a write to a global, ENTITY.FIELD or any .FIELD"),
    (&["delete", "d"], "[NUMBER...]", Do(delete), "remove these breakpoints and watchpoints, or all"),
    (&["breakpoints", "watchpoints"], "", Do(|view, _| view.points()), "list them"),
    (&["backtrace", "bt", "stack", "where"], "", Do(|view, _| view.backtrace()), "show the stack"),
    (&["frame", "f"], "[NUMBER]", Do(frame), "choose a frame of the stack"),
    (&["up"], "", Do(|view, _| view.select(Some(view.depth + 1))), "choose the caller's frame"),
    (&["down"], "", Do(|view, _| view.select(view.depth.checked_sub(1))), "choose the callee's frame"),
    (&["print", "p"], "EXPRESSION", Do(|view, text| view.print(text)), "show a value, such as self.enemy.origin or #3.health + 1"),
    (&["set"], "PLACE = VALUE", Do(|view, text| view.set(text)), "change a local, a global or a field"),
    (&["locals", "args"], "", Do(|view, _| view.locals()), "show the parameters and locals"),
    (&["globals"], "[TEXT]", Do(|view, text| view.globals(text)), "show the globals, or those with TEXT in their names"),
    (&["entity", "e"], "[NAME]", Do(|view, name| view.entity(name)), "show the fields of self, of a value or of a class"),
    (&["entities"], "[TEXT]", Do(|view, text| view.entities(text)), "list the entities, or those with TEXT in their lines"),
    (&["list", "l"], "", Do(|view, _| view.list()), "show the source around here"),
    (&["dis", "disassemble"], "[FUNCTION]", Do(|view, name| view.disassemble(name)), "list the statements of a function"),
    (&["hooks"], "", Console, "list the hooks"),
    (&["edict"], "NUMBER", Console, "as at the server's console"),
    (&["edicts"], "", Console, "as at the server's console"),
    (&["edictcount"], "", Console, "as at the server's console"),
    (&["help", "h", "?"], "", Do(help), "show this"),
    (&["quit", "q", "exit"], "", Go(Resume::Quit), "end the program and leave"),
];

/// A line's first word and the rest. gdb's `info locals` is our `locals`.
fn split(line: &str) -> (&str, &str) {
    match line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), "")) {
        ("info" | "i", "b" | "break" | "watch") => ("breakpoints", ""),
        ("info" | "i", rest) if !rest.is_empty() => split(rest),
        (name, rest) => (name, rest.trim()),
    }
}

fn find(name: &str) -> Option<(&'static str, &'static str, Action)> {
    let (names, argument, action, _) = COMMANDS.iter().find(|(names, ..)| names.contains(&name))?;
    Some((names[0], argument, *action))
}

/// Whether an empty line after this one does it again.
pub fn repeats(line: &str) -> bool {
    matches!(find(split(line).0), Some((.., Go(resume))) if resume != Resume::Restart)
}

/// Carries out a line, and says how to go on if it was one of those commands.
pub fn obey(view: &mut View, stop: &Reason, line: &str) -> Result<Option<Resume>> {
    let (word, argument) = split(line);
    if word.is_empty() || word.starts_with('#') {
        return Ok(None);
    }
    let (name, usage, action) =
        find(word).with_context(|| format!("{word} is no command; try help"))?;
    let fits = usage.starts_with('[') || usage.is_empty() == argument.is_empty();
    ensure!(fits, "usage: {}", format!("{name} {usage}").trim_end());
    match (action, stop) {
        (Do(command), _) => command(view, argument)?,
        (Console, _) => {
            let answer = view.debugger.game().console(format!("{name} {argument}").as_bytes())?;
            view.out.write_all(&answer.unwrap_or_default())?;
        }
        (Go(Resume::Restart), Reason::Start) => return Ok(Some(Resume::Continue)),
        (Go(resume @ (Resume::Restart | Resume::Quit)), _) => return Ok(Some(resume)),
        (Go(_), Reason::End(_)) => bail!("the program has ended; run starts it again"),
        (Go(Resume::Finish(_)), Reason::Start) => bail!("no function is running"),
        (Go(Resume::Finish(_)), _) => return Ok(Some(Resume::Finish(view.depth))),
        (Go(resume), _) => return Ok(Some(resume)),
    }
    Ok(None)
}

fn help(view: &mut View, _: &str) -> Result<()> {
    for (names, argument, _, help) in COMMANDS {
        let names = names[..names.len().min(2)].join(", ");
        writeln!(view.out, "{:28} {help}", format!("{names} {argument}"))?;
    }
    Ok(writeln!(
        view.out,
        "\nPROGS: before a place or a global picks one progs, as in bots.dat:think."
    )?)
}

fn add_breakpoint(view: &mut View, text: &str) -> Result<()> {
    let (place, condition) = split_condition(text);
    condition.map(Query::parse).transpose()?;
    let location = match place.parse() {
        Ok(line) => here(view, Some(line))?,
        Err(_) if place.is_empty() => here(view, None)?,
        Err(_) => Location::parse(place),
    };
    let location = Location { condition: condition.map(str::to_owned), ..location };
    let (debugger, mut points) = (view.debugger, view.debugger.points.borrow_mut());
    let number = points.next_number();
    points.add_breakpoint(number, location, debugger.game().vm(), &debugger.target.sources);
    drop(points);
    Ok(view.point(number)?)
}

/// What comes before the word `if`, and what comes after it.
fn split_condition(text: &str) -> (&str, Option<&str>) {
    let is_word = |&at: &usize| {
        (at == 0 || text[..at].ends_with(char::is_whitespace))
            && text[at + 2..].chars().next().is_none_or(|next| next.is_whitespace() || next == '(')
    };
    let start = text.match_indices("if").map(|(at, _)| at).find(is_word);
    start.map_or((text, None), |at| (text[..at].trim(), Some(text[at + 2..].trim())))
}

/// The frame's own statement, or a line of its file.
fn here(view: &View, line: Option<u32>) -> Result<Location> {
    let call = view.call()?;
    let ((progs, _, function), statement) =
        call.code().zip(call.statement).context("this is a builtin")?;
    let file = escaped(progs.dat().name(function.file)).into_owned();
    let point = line.map_or(Point::Statement(statement), |line| Point::Line(file.into(), line));
    Ok(Location { progs: Some(progs.name().to_owned()), point, condition: None })
}

fn add_watchpoint(view: &mut View, expression: &str) -> Result<()> {
    let path = view.debugger.look(view.depth, |scope| watchpoints::path_of(scope, expression))?;
    let mut points = view.debugger.points.borrow_mut();
    let number = points.next_number();
    points.add_watchpoint(number, path, view.debugger.game().vm());
    drop(points);
    Ok(view.point(number)?)
}

fn delete(view: &mut View, numbers: &str) -> Result<()> {
    let mut points = view.debugger.points.borrow_mut();
    if numbers.is_empty() {
        points.remove(|_| true);
    }
    for word in numbers.split_whitespace() {
        let removed = points.remove(|number| word.parse() == Ok(number));
        ensure!(removed > 0, "there is no breakpoint or watchpoint {word}");
    }
    Ok(())
}

fn frame(view: &mut View, number: &str) -> Result<()> {
    view.select(if number.is_empty() { Some(view.depth) } else { number.parse().ok() })
}
