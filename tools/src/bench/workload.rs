//! The programs to time: the user's, or those that are built in.

use std::iter;
use std::path::{Path, PathBuf};

use anyhow::Result;
use multiprogs_sim::files::{GameFile, ProgsFile};
use multiprogs_vm::Config;

use super::Args;
use crate::files::NamedFiles;
use crate::headless::Output;
use crate::mapless::Mapless;

/// About a tenth of a built-in workload's full run, which is enough to tell strategies apart.
const FRAMES: usize = 400;

#[derive(Clone, Copy)]
struct BuiltIn {
    name: &'static str,
    main: &'static [u8],
    addon: Option<&'static [u8]>,
}

macro_rules! built_in {
    ($($name:literal $(+ $addon:literal)?),*) => {
        &[$(BuiltIn {
            name: $name,
            main: include_bytes!(concat!("../../workloads/", $name, ".dat")),
            addon: built_in!(@addon $($addon)?),
        }),*]
    };
    (@addon) => { None };
    (@addon $addon:literal) => { Some(include_bytes!(concat!("../../workloads/", $addon, ".dat"))) };
}

const BUILT_IN: &[BuiltIn] = built_in![
    "arith",
    "calls",
    "combat",
    "lists",
    "nbody",
    "path",
    "states",
    "strings",
    "hooks" + "hooks.addon1"
];

enum Source {
    BuiltIn(BuiltIn),
    Files(PathBuf, Vec<PathBuf>),
}

pub struct Workload {
    pub name: String,
    pub functions: Vec<String>,
    source: Source,
}

impl Workload {
    pub fn chosen(args: &Args) -> Vec<Workload> {
        if args.progs.is_empty() {
            return BUILT_IN.iter().map(Workload::built_in).collect();
        }
        let again = args.function.last().into_iter().cycle().take(args.frames as usize - 1);
        let functions: Vec<_> = args.function.iter().chain(again).cloned().collect();
        let named = |path: &PathBuf| match BUILT_IN
            .iter()
            .find(|known| path == Path::new(known.name) && !path.exists())
        {
            Some(known) => Workload::built_in(known),
            None => Workload {
                name: path.display().to_string(),
                functions: functions.clone(),
                source: Source::Files(path.clone(), args.addon.clone()),
            },
        };
        args.progs.iter().map(named).collect()
    }

    fn built_in(known: &BuiltIn) -> Workload {
        let functions = iter::once("bench_setup").chain(iter::repeat_n("bench_next", FRAMES));
        let functions = functions.map(String::from).collect();
        Workload { name: known.name.to_owned(), functions, source: Source::BuiltIn(*known) }
    }

    pub fn load(&self, config: Config, output: impl Fn(Output) + 'static) -> Result<Mapless> {
        const ADDON: &str = "addon.dat";
        match &self.source {
            Source::Files(progs, addons) => {
                let mut files = NamedFiles::around(progs)?;
                let addons = addons.iter().map(|path| files.addon(path)).collect::<Result<_>>()?;
                Mapless::load(files, addons, config, output)
            }
            Source::BuiltIn(BuiltIn { name, main, addon }) => {
                let file = GameFile { origin: format!("{name}.dat"), bytes: main.to_vec() };
                let main = ProgsFile { name: file.origin.clone(), file, lines: None };
                let mut files = NamedFiles::in_game(Some(main), &[])?;
                addon.inspect(|&bytes| files.library.add_bytes(ADDON, bytes));
                Mapless::load(
                    files,
                    addon.iter().map(|_| ADDON.to_owned()).collect(),
                    config,
                    output,
                )
            }
        }
    }
}
