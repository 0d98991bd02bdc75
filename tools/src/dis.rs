//! `multiprogs dis`: the statements of a progs, or what the optimiser makes of them.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use multiprogs_sim::files::ProgsFile;
use multiprogs_vm::{Func, Vm};

use crate::listing::{self, Listing, Names, Outline, SourceArgs, Sources, host};
use crate::palette::{Palette, printable};

/// Lists the statements of a progs, with names, constants, labels and source lines.
#[derive(clap::Args)]
pub struct Args {
    /// A progs file, a game folder, a pak or a pk3
    progs: PathBuf,
    /// Only these functions, by name or as #NUMBER
    #[arg(value_name = "FUNCTION")]
    functions: Vec<String>,
    /// Show what the optimiser makes of each function, before it is compiled
    #[arg(long, short = 'O', alias = "optimized")]
    optimised: bool,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (ProgsFile { name, file, .. }, dat) = listing::open(&args.progs)?;
    let game = if args.optimised { host::with_mod(&file.bytes) } else { host::around(&dat, &[]) };
    let game = game.context(file.origin.clone())?;
    game.vm().freeze_fields();
    let sources = Sources::new(&args.sources, [&args.progs]);
    let listing = Listing::new(&name, Names::new(&dat, game.vm()), &sources, Palette::for_stdout());
    let functions = chosen(&listing.names.outline, &args.functions).context(file.origin)?;
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write(&mut out, &listing, &functions, args.optimised.then(|| game.vm()))?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn chosen(outline: &Outline, names: &[String]) -> Result<Vec<u32>> {
    if names.is_empty() {
        return Ok(outline.functions().map(|(index, _)| index).collect());
    }
    let mut chosen = Vec::new();
    for name in names {
        let found = outline.find(name);
        ensure!(!found.is_empty(), outline.no_such(name));
        chosen.extend(found);
    }
    Ok(chosen)
}

/// With an `optimiser`, the progs must be its mod.
fn write(
    out: &mut impl Write,
    listing: &Listing,
    functions: &[u32],
    optimiser: Option<&Vm>,
) -> io::Result<()> {
    let outline = &listing.names.outline;
    let mut listed = HashMap::new();
    let mut follows_code = false;
    for (count, &function) in functions.iter().enumerate() {
        let code = outline.code(function);
        let has_code = !code.is_empty();
        if std::mem::replace(&mut follows_code, has_code) || count > 0 && has_code {
            writeln!(out)?;
        }
        listing.heading(out, function)?;
        match (*listed.entry(code.start).or_insert(function), optimiser) {
            _ if !has_code => {}
            (first, _) if first != function => {
                writeln!(out, "{:10}; the same statements as {}", "", outline.name(first))?
            }
            (_, Some(vm)) => write!(out, "{}", printable(vm.optimised_listing(Func(function))))?,
            (_, None) => listing.body(out, function, None)?,
        }
    }
    Ok(())
}
