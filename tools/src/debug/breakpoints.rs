//! Breakpoints, and the statements that each stands for in the progs of the moment.

use std::fmt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use multiprogs_dat::{Escaped, Progs};
use multiprogs_vm::Vm;

use super::query::Query;
use super::scope::is_progs;
use super::stack::Call;
use crate::listing::{Outline, Sources};

/// Where a user wants to stop.
#[derive(Clone)]
pub struct Location {
    /// Without one, it is any progs.
    pub progs: Option<String>,
    pub point: Point,
    /// An expression that must be true there.
    pub condition: Option<String>,
}

#[derive(Clone)]
pub enum Point {
    Function(String),
    Line(PathBuf, u32),
    Statement(u32),
}

impl Location {
    /// `FUNCTION`, `FILE:LINE` or `@STATEMENT`, each perhaps after `PROGS:`.
    pub fn parse(text: &str) -> Location {
        let (rest, line) = match text.rsplit_once(':').map(|(rest, line)| (rest, line.parse())) {
            Some((rest, Ok(line))) => (rest, Some(line)),
            _ => (text, None),
        };
        let (progs, name) =
            rest.split_once(':').map_or((None, rest), |(progs, name)| (Some(progs), name));
        let point = match (line, name.strip_prefix('@').map(str::parse)) {
            (Some(line), _) => Point::Line(name.into(), line),
            (None, Some(Ok(statement))) => Point::Statement(statement),
            (None, _) => Point::Function(name.to_owned()),
        };
        Location { progs: progs.map(str::to_owned), point, condition: None }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.progs.iter().try_for_each(|progs| write!(f, "{progs}:"))?;
        match &self.point {
            Point::Function(name) => f.write_str(name),
            Point::Line(file, line) => write!(f, "{}:{line}", file.display()),
            Point::Statement(statement) => write!(f, "@{statement}"),
        }
    }
}

/// A place in one progs.
#[derive(Clone, PartialEq)]
pub struct Spot {
    progs: String,
    function: u32,
    /// `None` for the way into the function, which a loop back to its first statement is not.
    statement: Option<u32>,
    pub line: Option<u32>,
    pub description: String,
}

pub struct Breakpoint {
    pub number: u32,
    pub location: Location,
    /// The location's condition, parsed.
    pub condition: Option<Query>,
    /// An `Err` says why it is nowhere. A progs that loads later may change that.
    pub spots: Result<Vec<Spot>, String>,
}

impl Breakpoint {
    pub fn is_at(&self, vm: &Vm, call: &Call, is_entry: bool) -> bool {
        let Some((progs, function)) = &call.declared else {
            // A builtin that an addon has hooked is called without its declaration.
            return matches!(&self.location.point, Point::Function(name) if *name == call.name(vm));
        };
        self.spots.iter().flatten().any(|spot| {
            let is_here = match spot.statement {
                None => is_entry && spot.function == *function,
                statement => statement == call.statement,
            };
            is_here && spot.progs == progs.name()
        })
    }
}

/// A progs in which to look for locations.
pub struct Candidate<'a> {
    name: &'a str,
    dat: &'a Progs,
    outline: Outline<'a>,
}

impl<'a> Candidate<'a> {
    pub fn new(name: &'a str, dat: &'a Progs, vm: &Vm) -> Self {
        Candidate { name, dat, outline: Outline::new(dat, vm) }
    }

    fn spot(&self, function: u32, statement: Option<u32>) -> Spot {
        let (name, progs) = (self.outline.name(function), Escaped(self.name.as_bytes()));
        let first = statement.or(self.outline.code(function).next());
        let line = first.and_then(|first| self.dat.line(first));
        let description =
            match (first, line.and(self.outline.position(function, first.unwrap_or(0)))) {
                (_, Some(position)) => format!("{name} ({progs}, {position})"),
                (Some(statement), None) => format!("{name} ({progs}, statement {statement})"),
                (None, None) => format!("{name} ({progs}, builtin)"),
            };
        Spot { progs: self.name.to_owned(), function, statement, line, description }
    }

    /// The first statement of each function on the first line from `wanted` on that has code.
    fn on_line(&self, file: &[u8], wanted: u32) -> Vec<Spot> {
        // Those that compilers add for arrays have a star in their names, and no lines of their own.
        let functions = self.outline.functions().filter(|(at, function)| {
            self.outline.file(*at) == Some(file) && !self.dat.name(function.name).contains(&b'*')
        });
        let nearest = functions.filter_map(|(function, _)| {
            let lines = self.outline.code(function).filter_map(|at| Some((self.dat.line(at)?, at)));
            Some((lines.filter(|&(line, _)| line >= wanted).min()?, function))
        });
        let nearest: Vec<_> = nearest.collect();
        let line = nearest.iter().map(|((line, _), _)| *line).min();
        let on_it = nearest.iter().filter(|((own, _), _)| Some(*own) == line);
        on_it.map(|&((_, statement), function)| self.spot(function, Some(statement))).collect()
    }
}

/// The places that a location means among some progs.
pub fn locate(
    location: &Location,
    all: &[Candidate],
    sources: &Sources,
) -> Result<Vec<Spot>, String> {
    let condition = location.condition.as_deref().map(Query::parse);
    condition.transpose().map_err(|error| error.to_string())?;
    let is_meant = |progs: &&Candidate| {
        location.progs.as_ref().is_none_or(|wanted| is_progs(progs.name, wanted))
    };
    let meant: Vec<_> = all.iter().filter(is_meant).collect();
    if meant.is_empty() {
        return Err(format!("{} is not loaded", location.progs.as_deref().unwrap_or("the progs")));
    }
    match &location.point {
        Point::Function(name) => {
            let found = meant.iter().flat_map(|progs| {
                progs.outline.find(name).into_iter().map(|at| progs.spot(at, None))
            });
            // The longest refusal is one that has a suggestion.
            let refusals = meant.iter().map(|progs| progs.outline.no_such(name));
            or_else(found.collect(), || refusals.max_by_key(String::len).unwrap_or_default())
        }
        &Point::Statement(at) => {
            let function = meant[0]
                .outline
                .owner(at)
                .ok_or_else(|| format!("{} has no statement {at}", meant[0].name))?;
            Ok(vec![meant[0].spot(function, Some(at))])
        }
        Point::Line(path, line) => locate_line(path, *line, &meant, sources),
    }
}

fn locate_line(
    path: &Path,
    line: u32,
    meant: &[&Candidate],
    sources: &Sources,
) -> Result<Vec<Spot>, String> {
    let wanted = path_parts(path.as_os_str().as_encoded_bytes());
    let mut files = Vec::new();
    for progs in meant {
        let mut names: Vec<_> =
            progs.outline.functions().filter_map(|(at, _)| progs.outline.file(at)).collect();
        names.sort_unstable();
        names.dedup();
        names.retain(|name| {
            path_parts(name).iter().rev().zip(wanted.iter().rev()).all(|(a, b)| a == b)
        });
        files.extend(names.into_iter().map(|name| (progs, name)));
    }
    // A mod and an addon may both have a file of that name, and a whole path tells them apart.
    let real = dunce::canonicalize(path).ok().filter(|_| path.is_absolute());
    let is_it = |(progs, name): &(&&Candidate, &[u8])| {
        sources
            .get(progs.name, progs.dat, name)
            .is_some_and(|found| Some(&found.path) == real.as_ref())
    };
    if files.iter().any(is_it) {
        files.retain(is_it);
    }
    let spots = files.iter().flat_map(|(progs, name)| progs.on_line(name, line)).collect();
    or_else(spots, || match files.first() {
        None => format!("no progs has code from {}", path.display()),
        Some((progs, _)) if progs.dat.lines.is_empty() => {
            format!("{} has no line numbers; its .lno file is missing or stale", progs.name)
        }
        Some(_) => format!("{} has no code from line {line} on", path.display()),
    })
}

fn or_else(spots: Vec<Spot>, why_not: impl FnOnce() -> String) -> Result<Vec<Spot>, String> {
    if spots.is_empty() { Err(why_not()) } else { Ok(spots) }
}

/// The names in a path, in lower case.
fn path_parts(path: &[u8]) -> Vec<Vec<u8>> {
    let parts = path
        .split(|byte| b"/\\".contains(byte))
        .filter(|part| !part.trim_with(|c| c == '.').is_empty());
    parts.map(<[u8]>::to_ascii_lowercase).collect()
}
