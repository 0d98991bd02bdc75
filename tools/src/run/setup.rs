//! Turns a command line into a match, and plays it. It prints nothing, so that any subcommand
//! can watch a match in its own way.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use multiprogs_sim::files::{Base, GameFiles, ProgsFile, open_progs};
use multiprogs_sim::{MAX_CLIENTS, Options, Server, arena};

use crate::files::NamedFiles;
use crate::options::VmOptions;

const BOTS_ADDON: &str = "bots.dat";
/// How many bots play our own mod unless told otherwise.
const DEFAULT_BOTS: u32 = 4;

/// The arguments that describe a match.
#[derive(clap::Args)]
pub struct MatchArgs {
    /// The mod: a progs file, a game folder, a pak or a pk3 [default: our deathmatch mod]
    pub progs: Option<PathBuf>,
    /// The game folder [default: the one that PROGS is in]
    #[arg(long, value_name = "DIR")]
    pub game: Option<PathBuf>,
    /// A map of the game, or a .bsp file
    #[arg(long, value_name = "NAME|FILE", default_value = arena::NAME)]
    pub map: String,
    /// Load an addon: a file, or the name of one in the game folder or built in
    #[arg(long, value_name = "FILE")]
    pub addon: Vec<PathBuf>,
    /// Load the built-in bots addon, with this many bots [default: 4 in our mod]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..MAX_CLIENTS as i64))]
    pub bots: Option<u32>,
    /// How long to play, in game seconds
    #[arg(long, value_name = "S", default_value = "60", value_parser = seconds)]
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
    /// Finds the files. Start a [`Server`] with the options, and give it to [`Schedule::play`].
    pub fn set_up(&self) -> Result<(Options, Schedule)> {
        let main = self.find_mod()?;
        let bots = self.bots.or(main.is_none().then_some(DEFAULT_BOTS)).unwrap_or(0);
        let mut files = NamedFiles::in_game(main, self.game.as_deref().or(self.progs.as_deref()))?;

        let mut addons =
            self.addon.iter().map(|path| files.addon(path)).collect::<Result<Vec<_>>>()?;
        let mut cvars = Vec::new();
        if bots > 0 {
            if !addons.iter().any(|name| name == BOTS_ADDON) {
                addons.push(files.insist_on_ours(BOTS_ADDON));
            }
            cvars.push(("bots".to_owned(), bots.to_string()));
            // The bots leave a slot for a person.
            cvars.push(("maxclients".to_owned(), (bots + 1).max(32).to_string()));
        }
        cvars.extend(self.set.iter().cloned());

        let map = files.map(&self.map);
        let mut commands: Vec<_> =
            self.at.iter().map(|(at, line)| (*at, files.command(line))).collect();
        commands.sort_by(|a, b| a.0.total_cmp(&b.0));
        let NamedFiles { library, main, .. } = files;
        let mut options = Options { library, main, addons, map, cvars, ..Options::default() };
        self.vm.apply(&mut options.config);
        options.config.seed = self.seed;
        Ok((options, Schedule { seconds: self.seconds, commands }))
    }

    /// The mod, unless that is to be ours.
    fn find_mod(&self) -> Result<Option<ProgsFile>> {
        if let Some(game) = &self.game {
            ensure!(game.exists(), "{}: no such game folder", game.display());
        }
        Ok(match (&self.progs, &self.game) {
            (Some(name), Some(game)) if !name.exists() => {
                let in_game = GameFiles::open(game, Base::Id1)?.progs(&name.to_string_lossy())?;
                Some(in_game.map_or_else(|| open_progs(name), Ok)?)
            }
            (Some(path), _) => Some(open_progs(path)?),
            (None, Some(game)) => multiprogs_sim::files::find_progs(game)?,
            (None, None) => None,
        })
    }
}

impl NamedFiles {
    fn map(&mut self, map: &str) -> String {
        let path = Path::new(map);
        let is_bsp =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bsp"));
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let in_game = format!("maps/{stem}.bsp");
        let looks_like_game_map = map.eq_ignore_ascii_case(&in_game) || !map.contains('/');
        match (path.is_file() && (is_bsp || map.contains('/')), is_bsp) {
            (false, false) if path.is_relative() => return map.to_owned(),
            (false, true) if looks_like_game_map => {}
            _ => self.library.add_path(&in_game, path),
        }
        stem.into_owned()
    }

    /// At the console too, the user may name an addon or a map by its path.
    fn command(&mut self, line: &str) -> String {
        let Some((verb, file)) = line.trim().rsplit_once(' ') else { return line.to_owned() };
        let (words, file) = (verb.split_whitespace().collect::<Vec<_>>(), file.trim_matches('"'));
        let name = match words[..] {
            _ if !Path::new(file).is_file() => return line.to_owned(),
            [.., "addon", "load" | "unload" | "reload"] => self.addon_on_disk(Path::new(file)),
            [.., "map" | "changelevel"] => self.map(file),
            _ => return line.to_owned(),
        };
        format!("{verb} \"{name}\"")
    }
}

/// How long a match lasts, and what is typed during it.
pub struct Schedule {
    seconds: f64,
    /// In order of time.
    commands: Vec<(f64, String)>,
}

impl Schedule {
    /// Plays to the end, calling `after_frame` as it goes. The mod's fault ends the match.
    pub fn play(
        &self,
        server: &mut Server,
        mut after_frame: impl FnMut(&Server) -> Result<()>,
    ) -> Result<()> {
        let mut waiting = &self.commands[..];
        while !server.has_quit() {
            let now = server.elapsed().min(self.seconds);
            let due;
            (due, waiting) = waiting.split_at(waiting.partition_point(|(at, _)| *at <= now));
            if now == self.seconds && due.is_empty() {
                break;
            }
            due.iter().rev().for_each(|(_, command)| server.command(command.as_bytes()));
            server.frame()?;
            after_frame(server)?;
        }
        Ok(())
    }
}
