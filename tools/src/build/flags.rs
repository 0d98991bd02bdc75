//! fteqcc's flags, turned into the compiler's options.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use multiprogs_compiler::{Code, Dialect, Optimisation, Options, Severity, Target, Warnings};

/// The long flags that fteqcc spells with one dash.
const SINGLE_DASHED: [&str; 3] = ["-src", "-srcfile", "-std"];

/// Gives those flags the second dash that clap needs, if the command is `build`.
pub fn respell(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments: Vec<_> = arguments.collect();
    if arguments.get(1).is_some_and(|command| command == "build") {
        for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
            let name = argument.to_str().and_then(|text| text.split('=').next());
            if name.is_some_and(|name| SINGLE_DASHED.contains(&name)) {
                *argument = OsString::from_iter(["-".into(), argument.clone()]);
            }
        }
    }
    arguments
}

#[derive(clap::Args)]
pub struct Flags {
    /// Defines a macro, as 1 if no value is given
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Searches this folder for #include
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    /// Optimises: 0 not at all, 1 for speed (the default), 2 and 3 for size too
    #[arg(short = 'O', value_name = "LEVEL")]
    optimisations: Vec<String>,
    /// standard (version 6, the default), fte (version 7, with ints and pointers) or dp (with ints)
    #[arg(short = 'T', value_name = "TARGET", value_parser = target)]
    targets: Vec<Target>,
    /// all, none, error, or a warning's code or name, alone or after no- or error-
    #[arg(short = 'W', value_name = "WARNING")]
    warnings: Vec<String>,
    /// A flag of the language, alone or after no-: lo, subscope, iffloat, assumeint and others
    #[arg(short = 'F', value_name = "FLAG")]
    features: Vec<String>,
    /// Accepted for fteqcc's sake: a word is a keyword wherever it can only be one
    #[arg(short = 'K', value_name = "KEYWORD", hide = true)]
    keywords: Vec<String>,
    /// Accepted for fteqcc's sake: one dialect covers them all
    #[arg(long, value_name = "DIALECT", value_parser = ["qcc", "id", "fteqcc", "frikqcc", "qccx"])]
    std: Option<String>,
}

/// The options for flags that are written in one string, as in a makefile.
pub fn options_from(flags: &str) -> anyhow::Result<Options<'static>> {
    #[derive(clap::Parser)]
    struct Line {
        #[command(flatten)]
        flags: Flags,
    }
    let words = ["build", "build"].into_iter().chain(flags.split_whitespace()).map(OsString::from);
    let line: Line = clap::Parser::try_parse_from(&respell(words)[1..])?;
    Ok(line.flags.options()?)
}

fn target(name: &str) -> Result<Target, &'static str> {
    Target::parse(name).ok_or("the targets are standard, fte and dp")
}

impl Flags {
    pub fn options(&self) -> io::Result<Options<'static>> {
        let mut options = Options {
            target: self.targets.last().copied().unwrap_or_default(),
            defines: self.defines.clone(),
            include_folders: self.include_folders.clone(),
            ..super::default_options()
        };
        for level in &self.optimisations {
            match level.parse() {
                Ok(level) => options.optimisation = Optimisation::from_level(level),
                Err(_) => note_ignored('O', level)?,
            }
        }
        for feature in &self.features {
            let name = feature.strip_prefix("no-").unwrap_or(feature);
            let enables = name == feature;
            match name {
                "lo" => options.short_circuit = enables,
                _ if let Some(flag) = Dialect::parse(name) => options.dialect.set(flag, enables),
                "autoproto" => {}
                _ => note_ignored('F', feature)?,
            }
        }
        self.warnings.iter().for_each(|flag| set_warning(&mut options.warnings, flag));
        Ok(options)
    }
}

/// Build scripts pass fteqcc's many switches, and should keep working.
fn note_ignored(flag: char, value: &str) -> io::Result<()> {
    writeln!(io::stderr(), "note: -{flag}{value} has no effect here")
}

/// The codes of other compilers are ignored.
fn set_warning(warnings: &mut Warnings, flag: &str) {
    let (name, severity) = match flag.split_once(['-', '=']) {
        Some(("no", name)) => (name, None),
        Some(("error", name)) => (name, Some(Severity::Error)),
        _ => (flag, Some(Severity::Warning)),
    };
    match (flag, Code::parse(name)) {
        ("none", _) => warnings.default = None,
        ("error", _) => warnings.default = Some(Severity::Error),
        ("all", _) => warnings.default = warnings.default.or(severity),
        (_, Some(code)) => drop(warnings.by_code.insert(code, severity)),
        (_, None) => {}
    }
}
