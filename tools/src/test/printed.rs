//! A case that runs with no map, and is judged by the lines that it prints.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use multiprogs_compiler::{Disk, compile};
use multiprogs_dat::Escaped;
use multiprogs_game::{Game, MapEntity, Report, Settings};
use multiprogs_sim::Library;
use multiprogs_sim::files::{Base, GameFiles};
use multiprogs_vm::{Config, Entity, Fault, SpawnOrder};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{KeyValue, read_text};
use crate::headless::{Headless, Output};

const FRAME_TIME: f64 = 0.1;

/// A key that is misspelt would quietly test something else.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// These two are for whoever reads the file.
    #[serde(default, rename = "description")]
    _description: IgnoredAny,
    #[serde(default, rename = "beyond")]
    _beyond: IgnoredAny,
    main: String,
    #[serde(default)]
    addons: Vec<String>,
    #[serde(default)]
    frames: u16,
    #[serde(default)]
    entities: Vec<BTreeMap<String, KeyValue>>,
    /// By the name of a source without its extension.
    #[serde(default)]
    fteqcc_flags: BTreeMap<String, String>,
    #[serde(default)]
    spawn_order: Order,
    /// Whether the result rests on the given bytecode, so that rebuilding is skipped.
    #[serde(default)]
    dat_only: bool,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Order {
    #[default]
    First,
    Last,
}

impl Case {
    /// Plays the case. The error says how it failed.
    pub fn check(&self, folder: &Path, config: &Config, rebuild: bool) -> Result<()> {
        let expected = read_text(&Disk::default().locate(&folder.join("expected.txt")))?;
        let mut library = Library::new(GameFiles::open(folder, Base::Id1)?);
        if rebuild && !self.dat_only {
            self.rebuild(folder, &mut library)?;
        }
        let printed = Rc::<RefCell<Vec<u8>>>::default();
        let (sink, folder) = (printed.clone(), folder.to_owned());
        let engine = Headless::new(library, move |output| match output {
            Output::Text(text) => sink.borrow_mut().extend(text),
            // A case may list an addon that is absent on purpose, so it goes on without it.
            Output::Report(Report::NotLoaded(why)) => {
                let _ = writeln!(io::stderr(), "warning: {}: {why}", folder.display());
            }
            Output::Report(_) => {}
        });
        let game = Game::load(engine, &self.settings(config))?;
        let fault = self.play(&game).err();
        let printed = printed.take();
        let checked = printed.lines().filter(|line| line.starts_with(b"OUT "));
        let actual = checked.chain(fault.as_ref().map(|_| &b"ERROR"[..]));
        match (first_difference(expected.lines().filter(|line| !line.is_empty()), actual), fault) {
            (None, _) => Ok(()),
            (Some(difference), None) => bail!("{difference}"),
            (Some(difference), Some(fault)) => bail!("{difference}\nthe error was: {fault}"),
        }
    }

    fn settings(&self, config: &Config) -> Settings {
        let spawn_order = match self.spawn_order {
            Order::First => SpawnOrder::First,
            Order::Last => SpawnOrder::Last,
        };
        let config = Config { spawn_order, ..config.clone() };
        Settings { config, main: self.main.clone(), addons: self.addons.clone(), client_slots: 0 }
    }

    /// Compiles each source into memory, where it hides the file that came with the case.
    fn rebuild(&self, folder: &Path, library: &mut Library) -> Result<()> {
        let mut unused_flags = self.fteqcc_flags.clone();
        for entry in fs::read_dir(folder)? {
            let source = entry?.path();
            if !source.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("qc")) {
                continue;
            }
            let stem = source.file_stem().unwrap_or_default().to_string_lossy();
            let flags =
                unused_flags.extract_if(.., |key, _| key.eq_ignore_ascii_case(&stem)).last();
            let options = crate::build::options_from(&flags.unwrap_or_default().1)
                .with_context(|| format!("the fteqcc_flags of {stem}"))?;
            let build = compile(&source, &Disk::default(), &options);
            let output = build.output.clone().unwrap_or_else(|| source.with_extension("dat"));
            let name = output.file_name().unwrap_or_default().to_string_lossy();
            library.add_bytes(&name, build.into_progs()?.to_bytes(&name)?);
        }
        match unused_flags.keys().next() {
            Some(stem) => bail!("fteqcc_flags names {stem}, but there is no {stem}.qc"),
            None => Ok(()),
        }
    }

    fn play(&self, game: &Game) -> Result<(), Fault> {
        Headless::start(game)?;
        let world =
            BTreeMap::from([("classname".to_owned(), KeyValue::Text("worldspawn".to_owned()))]);
        let entity = |keys: &BTreeMap<String, KeyValue>| {
            MapEntity(
                keys.iter().map(|(key, value)| (key[..].into(), value.text().into())).collect(),
            )
        };
        let entities: Vec<_> = [&world].into_iter().chain(&self.entities).map(entity).collect();
        game.spawn_entities(&entities)?;
        (0..self.frames).try_for_each(|frame| play_frame(game, 1.0 + f64::from(frame) * FRAME_TIME))
    }
}

fn play_frame(game: &Game, time: f64) -> Result<(), Fault> {
    let (vm, globals, nextthink) = (game.vm(), &game.globals, game.fields.nextthink);
    vm.set(globals.time, time as f32);
    vm.set(globals.frametime, FRAME_TIME as f32);
    game.start_frame()?;
    let mut entity = Entity::WORLD;
    loop {
        let due = vm.load(entity, nextthink);
        if due > 0.0 && due <= (time + FRAME_TIME) as f32 {
            vm.set(globals.time, due.max(time as f32));
            vm.store(entity, nextthink, 0.0);
            game.think(entity)?;
        }
        entity = vm.next_entity(entity);
        if entity == Entity::WORLD {
            return game.end_frame();
        }
    }
}

fn first_difference<'a>(
    expected: impl Iterator<Item = &'a [u8]>,
    actual: impl Iterator<Item = &'a [u8]>,
) -> Option<String> {
    let (expected, actual): (Vec<_>, Vec<_>) = (expected.collect(), actual.collect());
    let at =
        (0..expected.len().max(actual.len())).find(|&at| expected.get(at) != actual.get(at))?;
    let show = |lines: &[&[u8]]| {
        lines.get(at).map_or("(the end)".to_owned(), |line| Escaped(line).to_string())
    };
    Some(format!("line {}\n  expected: {}\n  printed:  {}", at + 1, show(&expected), show(&actual)))
}
