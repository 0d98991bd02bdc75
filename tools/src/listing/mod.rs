//! Makes a compiled progs readable, whatever names it has left. `inspect`, `dis` and `debug` all
//! call things what this module calls them.

pub mod host;
mod names;
mod outline;
mod sources;

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::path::Path;

use multiprogs_dat::{Body, Form, Progs, Role, escaped};
use multiprogs_sim::files::{ProgsFile, open_progs};

pub use names::{Local, Names};
pub use outline::Outline;
pub use sources::{SourceArgs, SourceFile, Sources};

use crate::palette::{Palette, paint};

/// Reads the progs that a path means, with the line numbers beside it if they are its own.
pub fn open(path: &Path) -> anyhow::Result<(ProgsFile, Progs)> {
    let found = open_progs(path)?;
    let mut dat = Progs::read(&found.file.origin, &found.file.bytes)?;
    if let Some(Err(error)) =
        found.lines.as_ref().map(|lno| dat.read_lines(&lno.origin, &lno.bytes))
    {
        writeln!(io::stderr(), "warning: {error}")?;
    }
    Ok((found, dat))
}

/// Writes the statements of one progs.
pub struct Listing<'a> {
    pub names: Names<'a>,
    /// The progs' name, for finding its sources.
    progs: &'a str,
    sources: &'a Sources,
    palette: Palette,
    /// By statement.
    is_jumped_to: Vec<bool>,
}

impl<'a> Listing<'a> {
    pub fn new(progs: &'a str, names: Names<'a>, sources: &'a Sources, palette: Palette) -> Self {
        let dat = names.dat;
        let mut is_jumped_to = vec![false; dat.statements.len()];
        let targets = (0..).zip(&dat.statements).filter_map(|(at, statement)| statement.target(at));
        targets.for_each(|target| is_jumped_to[target as usize] = true);
        Listing { names, progs, sources, palette, is_jumped_to }
    }

    /// A function's first line: its name, parameters, number and file.
    pub fn heading(&self, out: &mut impl Write, function: u32) -> io::Result<()> {
        let Palette { heading, remark, .. } = self.palette;
        let file = self.names.outline.file(function).map(escaped);
        let file = file.map_or(String::new(), |file| format!(", {file}"));
        let origin = format_args!("; function #{function}{file}");
        writeln!(
            out,
            "{}  {}",
            paint(heading, signature(&self.names, function)),
            paint(remark, origin)
        )
    }

    /// A function's statements, with an arrow at the `current` one.
    pub fn body(
        &self,
        out: &mut impl Write,
        function: u32,
        current: Option<u32>,
    ) -> io::Result<()> {
        let (dat, outline) = (self.names.dat, &self.names.outline);
        let source = outline.file(function).filter(|_| !dat.lines.is_empty());
        let source = source.and_then(|file| self.sources.get(self.progs, dat, file));
        let mut last_line = None;
        for at in outline.code(function) {
            if self.is_jumped_to[at as usize] {
                writeln!(out, "{}:", paint(self.palette.label, format_args!("L{at}")))?;
            }
            if let Some(line) = dat.line(at).filter(|&line| last_line.replace(line) != Some(line)) {
                let text = source.as_ref().and_then(|source| source.line(line)).unwrap_or_default();
                let position = outline.position(function, at).unwrap_or_default();
                let remark = format!("; {position}  {}", text.trim_start());
                writeln!(out, "{:10}{}", "", paint(self.palette.remark, remark.trim_end()))?;
            }
            let arrow = if current == Some(at) { "=>" } else { "  " };
            writeln!(out, "{arrow}{}", self.statement(function, at))?;
        }
        Ok(())
    }

    /// A statement's number, its opcode, and the operands that it uses, in the file's order.
    pub fn statement(&self, function: u32, at: u32) -> impl Display {
        let (statement, palette) = (&self.names.dat.statements[at as usize], &self.palette);
        let mut roles = statement.op.roles();
        match (statement.op.form(), statement.operands) {
            (Form::Return, [0, ..]) => roles[0] = Role::Unused,
            (Form::StorePointer(..), [.., 0]) => roles[2] = Role::Unused,
            (Form::Unsupported, _) => roles = [Role::Literal; 3],
            _ => {}
        }
        fmt::from_fn(move |f| {
            let width = if roles[0] == Role::Unused && roles[2] == Role::Unused { 0 } else { 11 };
            write!(
                f,
                "{:6}  {:width$}",
                paint(palette.remark, at),
                paint(palette.keyword, statement.op)
            )?;
            let used = roles.into_iter().enumerate().filter(|(_, role)| *role != Role::Unused);
            for (separator, (position, role)) in [" ", ", ", ", "].into_iter().zip(used) {
                f.write_str(separator)?;
                let operand = statement.operands[position];
                match role {
                    Role::Literal => paint(palette.constant, operand).fmt(f)?,
                    Role::Jump => {
                        paint(palette.label, format_args!("L{}", at.wrapping_add(operand)))
                            .fmt(f)?;
                    }
                    _ => self.global(f, self.names.operand(function, statement, position))?,
                }
            }
            Ok(())
        })
    }

    fn global(&self, f: &mut fmt::Formatter<'_>, operand: names::Operand) -> fmt::Result {
        match (operand.name, operand.value.map(|value| paint(self.palette.constant, value))) {
            (Some(name), Some(value)) => write!(f, "{name}={value}"),
            (None, Some(value)) => write!(f, "{value}"),
            (name, None) => f.write_str(&name.unwrap_or_default()),
        }
    }
}

/// `T_Heal(entity e, float amount)`, or `bprint = #23`.
pub fn signature(names: &Names, function: u32) -> String {
    let name = names.outline.name(function);
    if let Body::Builtin(number) = names.dat.functions[function as usize].body() {
        return format!("{name} = #{number}");
    }
    let parameters = names.parameters(function).map(|Local { name, ty, .. }| match ty {
        Some(ty) => format!("{ty} {name}"),
        None => name,
    });
    format!("{name}({})", parameters.collect::<Vec<_>>().join(", "))
}
