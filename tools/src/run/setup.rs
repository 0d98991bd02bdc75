//! Turns a command line into a match.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use multiprogs_dat::Family;
use multiprogs_game::{Script, tokenize};
use multiprogs_sim::files::{Base, GameFiles, ProgsFile, find_progs_in, open_progs};
use multiprogs_sim::{Events, MAX_CLIENTS, Options, arena};

use super::schedule::Schedule;
use crate::files::{NamedFiles, find_file, open_mod};
use crate::options::VmOptions;

const BOTS_ADDON: &str = "bots.dat";
/// How many bots play our own mod unless told otherwise.
const DEFAULT_BOTS: u32 = 4;
const DEFAULT_SECONDS: f64 = 60.0;

/// The arguments that describe a match.
#[derive(clap::Args, Clone)]
pub struct MatchArgs {
    /// The mod: a progs file, a game folder, a pak or a pk3 [default: our deathmatch mod]
    pub progs: Option<PathBuf>,
    /// Which build of our own mod to play, whatever the game folder has
    #[arg(skip)]
    pub ours: Option<Family>,
    /// The game folder; of several, each later one's files come first [default: the one that PROGS is in]
    #[arg(long, value_name = "DIR")]
    pub game: Vec<PathBuf>,
    /// A map of the game, or a .bsp file
    #[arg(long, value_name = "NAME|FILE", default_value = arena::NAME)]
    pub map: String,
    /// Load an addon: a .dat or .qc file, or the name of one in the game folder or built in
    #[arg(long, value_name = "FILE")]
    pub addon: Vec<PathBuf>,
    /// Load the built-in bots addon, with this many bots [default: 4 in our mod]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..MAX_CLIENTS as i64))]
    pub bots: Option<u32>,
    /// How long to play, in game seconds
    #[arg(long, value_name = "S", default_value_t = DEFAULT_SECONDS, value_parser = seconds)]
    pub seconds: f64,
    /// The same seed gives the same match
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Set a cvar before the map loads
    #[arg(long, value_name = "CVAR=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Type a command at the server's console, that far into the match
    #[arg(long, value_name = "SECONDS:COMMAND", value_parser = timed_command)]
    pub at: Vec<(f64, String)>,
    #[command(flatten)]
    pub vm: VmOptions,
}

fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.0..f64::INFINITY).contains(seconds));
    seconds.ok_or_else(|| format!("`{text}` is not a number of seconds"))
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    parts.map(|(name, value)| (name.trim().into(), value.into())).ok_or("expected CVAR=VALUE")
}

fn timed_command(text: &str) -> Result<(f64, String), String> {
    let (time, command) = text.split_once(':').ok_or("expected SECONDS:COMMAND")?;
    Ok((seconds(time)?, command.to_owned()))
}

impl MatchArgs {
    /// Whether any option is given that means nothing without a match.
    pub fn describes_a_match(&self) -> bool {
        let is_default =
            self.map == arena::NAME && self.seconds == DEFAULT_SECONDS && self.seed == 0;
        let is_unset = self.game.is_empty() && self.bots.is_none();
        !(is_default && is_unset && self.set.is_empty() && self.at.is_empty())
    }

    /// Finds the files. Start a server with the options, and give it to [`Schedule::play`].
    pub fn set_up(&self, events: Events) -> Result<(Options, Schedule)> {
        let (times, lines): (Vec<_>, Vec<_>) =
            self.at.iter().map(|(at, line)| (*at, &line[..])).unzip();
        let (options, commands) = self.prepare(events, &lines)?;
        for (at, line) in self.at.iter().filter(|(at, _)| *at > self.seconds) {
            options.events.warn(format!("the match ends before `{line}` is due, at {at} seconds"));
        }
        Ok((options, Schedule::new(self.seconds, times.into_iter().zip(commands).collect())))
    }

    /// Finds the files for a match in which these lines will be typed. It gives the lines back
    /// with the names that the match knows those files by.
    pub fn prepare(&self, events: Events, lines: &[&str]) -> Result<(Options, Vec<String>)> {
        let main = self.find_mod()?;
        let bots = self.bots.or(main.is_none().then_some(DEFAULT_BOTS)).unwrap_or(0);
        let folders = if self.game.is_empty() { self.progs.as_slice() } else { &self.game };
        let mut files = NamedFiles::in_game(main, folders)?;
        if let Some(family) = self.ours {
            let name = if family == Family::QuakeWorld { "qwprogs.dat" } else { "progs.dat" };
            files.main = files.insist_on_ours(name);
        }

        let mut addons =
            self.addon.iter().map(|path| files.addon(path)).collect::<Result<Vec<_>>>()?;
        let mut cvars = Vec::new();
        let come_later = lines.iter().any(|line| line.contains("bots "));
        if bots > 0 || self.bots.is_some() && come_later {
            if !addons.iter().any(|name| name == BOTS_ADDON) {
                addons.push(files.insist_on_ours(BOTS_ADDON));
            }
            cvars.push(("bots".to_owned(), bots.to_string()));
        }
        cvars.extend(self.set.iter().cloned());

        let typed = lines.iter().copied().chain(self.set.iter().map(|(_, text)| &text[..]));
        typed.for_each(|text| events.note_typed(text));

        let map = files.map(&self.map);
        let commands = lines.iter().map(|text| files.script(text)).collect::<Result<_>>()?;
        let NamedFiles { library, main, .. } = files;
        let mut options =
            Options { library, main, addons, map, cvars, events, ..Options::default() };
        self.vm.apply(&mut options.config);
        options.config.seed = self.seed;
        Ok((options, commands))
    }

    /// The mod, unless that is to be ours.
    fn find_mod(&self) -> Result<Option<ProgsFile>> {
        for game in &self.game {
            ensure!(game.exists(), "{}: no such game folder", game.display());
        }
        Ok(match (&self.progs, &self.game[..]) {
            (Some(name), game @ [_, ..]) if !name.exists() => {
                let in_game =
                    GameFiles::open_all(game, Base::Id1)?.progs(&name.to_string_lossy())?;
                Some(in_game.map_or_else(|| open_progs(name), Ok)?)
            }
            (Some(path), _) => Some(open_mod(path)?),
            (None, game) => find_progs_in(game)?,
        })
    }
}

impl NamedFiles {
    /// The name of a map that was given as a file, or as `dm4`, `dm4.bsp` or `maps/dm4.bsp`.
    fn map(&mut self, map: &str) -> String {
        let lower = map.to_ascii_lowercase().replace('\\', "/");
        let (name, is_bsp) = (lower.trim_end_matches(".bsp"), lower.ends_with(".bsp"));
        match (find_file(Path::new(map)), name.strip_prefix("maps/")) {
            (Some(file), _) if is_bsp || name.contains('/') => self.library.add_map(&file),
            (_, Some(in_game)) => in_game.to_owned(),
            _ if Path::new(name).has_root() || is_bsp && name.contains('/') => {
                self.library.add_map(Path::new(map))
            }
            _ if is_bsp => name.to_owned(),
            _ => map.to_owned(),
        }
    }

    /// At the console too, the user may name an addon or a map by its path.
    fn script(&mut self, text: &str) -> Result<String> {
        Ok(text.lines().map(|line| self.commands(line)).collect::<Result<Vec<_>>>()?.join("\n"))
    }

    fn commands(&mut self, line: &str) -> Result<String> {
        let mut script: Script = Script::default();
        script.insert(line.as_bytes(), ())?;
        let commands = std::iter::from_fn(|| String::from_utf8(script.next_command()?).ok());
        let rename = |command: String| self.with_file_named(&command).unwrap_or(Ok(command));
        Ok(commands.map(rename).collect::<Result<Vec<_>>>()?.join("\n"))
    }

    fn with_file_named(&mut self, command: &str) -> Option<Result<String>> {
        let words = tokenize(command.as_bytes()).into_iter().map(str::from_utf8);
        let words = words.collect::<Result<Vec<_>, _>>().ok()?;
        let (file, verb) = words.split_last()?;
        let path = find_file(Path::new(file))?;
        let name = match verb {
            [.., "addon", "load" | "unload" | "reload"] => self.addon_on_disk(&path),
            ["map" | "changelevel"] => Ok(self.map(file)),
            _ => return None,
        };
        Some(name.map(|name| format!("{} \"{name}\"", verb.join(" "))))
    }
}
