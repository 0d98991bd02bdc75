//! `multiprogs header`: the header for writing an addon against one compiled mod.

mod declarations;

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use multiprogs_compiler::compile_text;
use multiprogs_dat::{Escaped, Family, Progs};
use multiprogs_sim::files::open_progs;

use self::declarations::{Declaration, Kind, declarations};
use crate::output::Kind as FileKind;

const BANNER: &str = "// What an addon can use of";
const INCLUDE: &str = "#include \"multiprogs.qh\"";
/// Names that an addon defines for itself, or needs as multiprogs.qh has them.
const ADDONS_OWN: &str = "main init initents shutdown AddAddonProgs RemoveAddonProgs thisprogs \
    MOD addprogs externvalue externset externcall isfunction hookfunction hookbuiltin canhook \
    argcount isquakeworld";
/// Names that other compilers allow and ours does not.
const RESERVED: &str = "void float vector string entity local if else while do return \
    FTEQCC MULTIPROGS MULTIPROGS_QH";
/// The macros of multiprogs.qh.
const MACROS: [&str; 3] = ["deathmatch", "teamplay", "coop"];

/// Writes the header for an addon to one compiled mod: its fields, globals and functions.
///
/// Globals and functions are bound live, so a call goes through whatever hooks come later.
#[derive(clap::Args)]
pub struct Args {
    /// A progs file, a game folder, a pak or a pk3
    progs: PathBuf,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let file = open_progs(&args.progs)?;
    let progs = Progs::read(&file.file.origin, &file.file.bytes)?;
    let mut text = Vec::new();
    Header::new(&progs)?.write(&mut text, &file.name)?;
    match args.output {
        Some(path) => FileKind::Marked(BANNER).write(&path, &text)?,
        None => io::stdout().write_all(&text)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// What a mod has beyond multiprogs.qh.
struct Header {
    family: Option<Family>,
    new: Vec<Declaration>,
    /// Those whose names mean something else in multiprogs.qh.
    clashing: Vec<Declaration>,
}

impl Header {
    fn new(progs: &Progs) -> Result<Header> {
        let base = compile_text("base.qc", INCLUDE, &crate::build::default_options());
        let base = declarations(&base.into_progs()?);
        let base: HashMap<_, _> = base.iter().map(|known| (&*known.name, known)).collect();
        let is_system = |name: &str| {
            let mut defs = Family::QuakeWorld.globals().chain(Family::QuakeWorld.fields());
            defs.any(|def| def.name == name)
        };
        let is_component = |name: &str| {
            let whole = ["_x", "_y", "_z"].iter().find_map(|axis| name.strip_suffix(axis));
            whole.and_then(|whole| base.get(whole)).is_some_and(|it| it.text.contains("vector "))
        };
        let mut header = Header { family: progs.family(), new: Vec::new(), clashing: Vec::new() };
        for declaration in declarations(progs) {
            let Declaration { kind, name, text } = &declaration;
            let mut unusable = ADDONS_OWN.split_whitespace().chain(RESERVED.split_whitespace());
            match base.get(&**name) {
                _ if name.starts_with("__") || unusable.any(|word| word == name) => {}
                None if is_component(name) => {}
                None => header.new.push(declaration),
                Some(known) if known.text == *text || *kind == Kind::Builtin || is_system(name) => {
                }
                Some(_) => header.clashing.push(declaration),
            }
        }
        header.new.sort_by_key(|declaration| declaration.kind);
        Ok(header)
    }

    fn write(&self, out: &mut impl Write, file: &str) -> io::Result<()> {
        let file = Escaped(file.as_bytes());
        writeln!(out, "{BANNER} {file}. Written by `multiprogs header`.")?;
        writeln!(out, "// A type that the file does not reveal is given as __variant.\n")?;
        self.write_include(out)?;
        for declaration in self.new.iter().filter(|new| MACROS.contains(&&*new.name)) {
            writeln!(out, "#undef {}", declaration.name)?;
        }
        for section in self.new.chunk_by(|a, b| a.kind == b.kind) {
            let title = match section[0].kind {
                Kind::Constant => "Constants",
                Kind::Field => "Fields",
                Kind::Global => "Globals: the mod's own, not copies",
                Kind::Builtin => "Builtins",
                Kind::Function => "Functions: a call goes through every hook",
            };
            writeln!(out, "\n// {title}")?;
            section.iter().try_for_each(|declaration| writeln!(out, "{}", declaration.text))?;
        }
        Ok(())
    }

    /// Includes multiprogs.qh, with the mod's meaning for each name that both have.
    fn write_include(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "#ifndef MULTIPROGS_QH")?;
        for Declaration { name, .. } in &self.clashing {
            writeln!(out, "#define {name} multiprogs_{name}")?;
        }
        writeln!(out, "{INCLUDE}")?;
        for Declaration { name, text, .. } in &self.clashing {
            writeln!(out, "#undef {name}\n{text}")?;
        }
        let is_replaced = |print: &&str| self.clashing.iter().any(|own| own.name == *print);
        for print in ["bprint", "sprint"].into_iter().filter(|print| !is_replaced(print)) {
            if self.family == Some(Family::QuakeWorld) {
                writeln!(out, "#define {print} quakeworld_{print}")?;
            }
        }
        writeln!(out, "#endif")
    }
}
