//! Turns a command line into a match, and plays it. It prints nothing, so that any subcommand
//! can watch a match in its own way.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use multiprogs_dat::{Family, Progs};
use multiprogs_sim::files::{Base, GameFiles, ProgsFile, open_progs};
use multiprogs_sim::{Library, MAX_CLIENTS, Options, Server, arena};

use crate::options::VmOptions;

const OUR_MOD: &str = "progs.dat";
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
        let (mut library, main) = self.open_game()?;
        let bots = self.bots.or(main.is_none().then_some(DEFAULT_BOTS)).unwrap_or(0);
        library.fall_back_on(built_in);
        let mut files = Files { library, main: String::new(), addons: Vec::new() };
        match main {
            Some(main) => files.set_main(main),
            None => files.main = files.insist_on_ours(OUR_MOD),
        }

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
        let Files { library, main, .. } = files;
        let mut options = Options { library, main, addons, map, cvars, ..Options::default() };
        self.vm.apply(&mut options.config);
        options.config.seed = self.seed;
        Ok((options, Schedule { seconds: self.seconds, commands }))
    }

    /// The game's files, and its mod unless that is to be ours.
    fn open_game(&self) -> Result<(Library, Option<ProgsFile>)> {
        if let Some(game) = &self.game {
            ensure!(game.exists(), "{}: no such game folder", game.display());
        }
        let main = match (&self.progs, &self.game) {
            (Some(name), Some(game)) if !name.exists() => {
                let in_game = GameFiles::open(game, Base::Id1)?.progs(&name.to_string_lossy())?;
                Some(in_game.map_or_else(|| open_progs(name), Ok)?)
            }
            (Some(path), _) => Some(open_progs(path)?),
            (None, Some(game)) => multiprogs_sim::files::find_progs(game)?,
            (None, None) => None,
        };
        let progs = main.as_ref().map(|main| Progs::read(&main.file.origin, &main.file.bytes));
        let family = progs.transpose()?.and_then(|progs| Family::from_crc(progs.crc));
        let base = if family == Some(Family::QuakeWorld) { Base::Qw } else { Base::Id1 };
        let folder = self.game.as_ref().or(self.progs.as_ref());
        let files = folder.map(|path| GameFiles::open(path, base)).transpose()?;
        Ok((Library::new(files.unwrap_or_default()), main))
    }
}

/// Gives the files that the user names by path the bare names that a game knows them by.
struct Files {
    library: Library,
    main: String,
    addons: Vec<(String, PathBuf)>,
}

impl Files {
    fn set_main(&mut self, main: ProgsFile) {
        if let Some(lines) = main.lines {
            self.library.add_bytes(&lines_of(&main.name), lines.bytes);
        }
        self.library.add_bytes(&main.name, main.file.bytes);
        self.main = main.name;
    }

    /// Makes a name mean our file, even in a game that has one of its own.
    fn insist_on_ours(&mut self, name: &str) -> String {
        for name in [name, &lines_of(name)] {
            if let Some(bytes) = built_in(name) {
                self.library.add_bytes(name, bytes);
            }
        }
        name.to_owned()
    }

    fn addon(&mut self, path: &Path) -> Result<String> {
        if path.is_file() {
            return Ok(self.addon_on_disk(path));
        }
        for name in [path, &path.with_extension("dat")].map(Path::to_string_lossy) {
            if self.library.load(name.as_bytes())?.is_some() {
                return Ok(name.into_owned());
            }
        }
        bail!("{}: no such addon, as a file, in the game folder or built in", path.display())
    }

    /// Two files of one name get `2/` in front of the second, and so on.
    fn addon_on_disk(&mut self, path: &Path) -> String {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some((name, _)) = self.addons.iter().find(|(_, known)| *known == real) {
            return name.clone();
        }
        let bare = path.file_name().unwrap_or_default().to_string_lossy();
        let is_taken = |name: &String| name.eq_ignore_ascii_case(&bare);
        let name = match is_taken(&self.main) || self.addons.iter().any(|(name, _)| is_taken(name))
        {
            true => format!("{}/{bare}", self.addons.len() + 1),
            false => bare.into_owned(),
        };
        self.library.add_path(&name, path);
        if path.with_extension("lno").is_file() {
            self.library.add_path(&lines_of(&name), &path.with_extension("lno"));
        }
        self.addons.push((name.clone(), real));
        name
    }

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

/// One of our own progs, or its line numbers.
fn built_in(name: &str) -> Option<&'static [u8]> {
    match name.strip_suffix(".lno") {
        Some(stem) => multiprogs_progs::find(&format!("{stem}.dat")).map(|progs| progs.lines),
        None => multiprogs_progs::find(name).map(|progs| progs.dat),
    }
}

fn lines_of(progs: &str) -> String {
    Path::new(progs).with_extension("lno").to_string_lossy().into_owned()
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
