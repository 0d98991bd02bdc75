//! The findings as text: the lists that were asked for, or else the summary.

use std::fmt::Display;
use std::io::{self, Write};

use super::Findings;
use super::summary::{Builtin, Measure, Size, Summary};
use super::tables::{Function, Variable};
use super::uses::{Kind, Usage};
use crate::palette::{Palette, paint};

const LABEL_WIDTH: usize = 14;
const LINE_WIDTH: usize = 100;
/// id's engines read operands as signed.
const ID_GLOBAL_WORDS: usize = 1 << 15;

struct Page<W> {
    out: W,
    palette: Palette,
    is_blank: bool,
}

pub fn write(out: impl Write, findings: &Findings, palette: Palette) -> io::Result<()> {
    let mut page = Page { out, palette, is_blank: true };
    let Findings { summary, functions, globals, fields, callers, writers, string_users } = findings;
    page.list("number  statements  function", functions, function)?;
    page.list("  word  global", globals, |global| variable("", global))?;
    page.list("  word  field", fields, |field| variable(".", field))?;
    for usages in [callers, writers, string_users] {
        page.list("statement  use        in", usages, usage)?;
    }
    if page.is_blank { page.summary(summary) } else { Ok(()) }
}

impl<W: Write> Page<W> {
    fn list<T>(
        &mut self,
        heading: &str,
        rows: &Option<Vec<T>>,
        line: fn(&T) -> String,
    ) -> io::Result<()> {
        let Some(rows) = rows else { return Ok(()) };
        let gap = if std::mem::take(&mut self.is_blank) { "" } else { "\n" };
        writeln!(self.out, "{gap}{}", paint(self.palette.heading, heading))?;
        if rows.is_empty() {
            writeln!(self.out, "  (none)")?;
        }
        rows.iter().try_for_each(|row| writeln!(self.out, "{}", line(row)))
    }

    fn row(&mut self, label: &str, value: impl Display) -> io::Result<()> {
        writeln!(self.out, "{:LABEL_WIDTH$}{value}", paint(self.palette.heading, label))
    }

    /// A row that is a list, on as many lines as it takes. An empty one is left out.
    fn words(&mut self, mut label: &str, words: &[String]) -> io::Result<()> {
        let mut line = String::new();
        for word in words {
            if !line.is_empty() && LABEL_WIDTH + line.len() + word.len() >= LINE_WIDTH {
                self.row(std::mem::take(&mut label), std::mem::take(&mut line).trim_end())?;
            }
            line.extend([word, ", "]);
        }
        line.strip_suffix(", ").map_or(Ok(()), |last| self.row(label, last))
    }

    fn summary(&mut self, summary: &Summary) -> io::Result<()> {
        let Summary { crc, unnamed_functions, .. } = *summary;
        let (game, mods) = match &summary.game {
            Some(game) => (game.as_str(), format!("{game} mods")),
            None if crc == 0 => ("any", "mods of any game".to_owned()),
            None => {
                ("unknown, so it gets NetQuake's builtins", "mods of an unknown game".to_owned())
            }
        };
        self.row("file", &summary.file)?;
        self.row("format", &summary.format)?;
        self.row("game", format_args!("{game} (CRC {crc})"))?;
        self.row("line numbers", if summary.has_line_numbers { "yes" } else { "no" })?;
        if unnamed_functions > 0 {
            self.row("stripped", format_args!("{unnamed_functions} functions have no name"))?;
        }
        match &summary.addon.reason {
            None => self.row("as an addon", format_args!("yes, for {mods}"))?,
            Some(reason) => self.row("as an addon", format_args!("no: {reason}"))?,
        }
        writeln!(self.out)?;
        summary.sizes.iter().try_for_each(|(&measure, size)| self.size(measure, size))?;
        writeln!(self.out)?;
        self.words("FTE opcodes", &summary.extended_opcodes)?;
        self.words("not supported", &summary.unsupported_opcodes)?;
        self.builtins(&summary.builtins)
    }

    fn size(&mut self, measure: Measure, &Size { used, limit }: &Size) -> io::Result<()> {
        let label = match measure {
            Measure::FileBytes => "file bytes",
            Measure::Statements => "statements",
            Measure::Functions => "functions",
            Measure::GlobalDefs => "global defs",
            Measure::FieldDefs => "field defs",
            Measure::StringBytes => "string bytes",
            Measure::GlobalWords => "global words",
            Measure::EntityWords => "entity words",
            Measure::LongestJump => "longest jump",
        };
        let Some(limit) = limit else { return self.row(label, format_args!("{used:9}")) };
        let remark = match measure == Measure::GlobalWords && used > ID_GLOBAL_WORDS {
            true => format!("; id's own engines stop at {ID_GLOBAL_WORDS}"),
            false => String::new(),
        };
        self.row(label, format_args!("{used:9} of {limit} ({}%){remark}", used * 100 / limit))
    }

    fn builtins(&mut self, builtins: &[Builtin]) -> io::Result<()> {
        let name = |builtin: &Builtin| format!("{} #{}", builtin.name, builtin.number);
        let missing: Vec<_> =
            builtins.iter().filter(|used| !used.missing_from.is_empty()).collect();
        self.row("builtins", format_args!("{} used", builtins.len()))?;
        self.words("", &builtins.iter().map(name).collect::<Vec<_>>())?;
        let Some(first) = missing.first() else { return self.row("missing", "none, on any host") };
        self.row(
            "missing",
            format_args!("{} from {}", missing.len(), first.missing_from.join(" and ")),
        )?;
        self.words("", &missing.into_iter().map(name).collect::<Vec<_>>())
    }
}

fn position(file: &Option<String>, line: Option<u32>) -> String {
    match (file, line) {
        (Some(file), Some(line)) => format!("  ; {file}:{line}"),
        (Some(file), None) => format!("  ; {file}"),
        (None, _) => String::new(),
    }
}

fn function(Function { number, signature, statements, file, line, .. }: &Function) -> String {
    format!("{number:6}  {statements:10}  {signature}{}", position(file, *line))
}

fn variable(dot: &str, Variable { name, ty, offset, value, shared }: &Variable) -> String {
    let shared = if *shared { "shared " } else { "" };
    let value = value.as_ref().map_or(String::new(), |value| format!(" = {value}"));
    format!("{offset:6}  {shared}{dot}{ty} {name}{value}")
}

fn usage(Usage { function, kind, statement, file, line, string }: &Usage) -> String {
    let kind = match kind {
        Kind::Call => "call",
        Kind::Write => "write",
        Kind::Reference => "reference",
    };
    let string = string.as_ref().map_or(String::new(), |string| format!("  {string}"));
    format!("{statement:9}  {kind:9}  {function}{string}{}", position(file, *line))
}
