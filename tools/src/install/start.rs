//! The line that starts a server with the module, whatever the folder's configs say.

use std::env::consts::DLL_SUFFIX;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use multiprogs_dat::FileName;
use multiprogs_game::{ADDON_CVARS, MOD_NAMES, NativeMod, addon_cvars};
use multiprogs_sim::files::{Base, FileError, GameFiles, ProgsFile, ending_in_name, find_progs};

use super::configs::Configs;
use super::package::plain_name;
use crate::platform::quoted;

/// The library that mvdsv loads unless `sv_progsname` names another.
const USUAL_NAME: &str = "qwprogs";
/// A name by which only a server that asks for the module finds it.
const OWN_NAME: &str = "multiprogs";
/// The `sv_progtype` with which mvdsv loads a library.
const NATIVE: &str = "1";
/// The folders that mvdsv searches after any other.
const BASE_FOLDERS: [&str; 2] = ["qw", "id1"];

/// A game folder, as mvdsv will see it.
pub struct Site {
    /// Absolute, and ending in the folder's name.
    folder: PathBuf,
    configs: Configs,
}

impl Site {
    pub fn survey(folder: &Path) -> Result<Site> {
        let folder = ending_in_name(folder)?;
        Ok(Site { configs: Configs::run(&folder), folder })
    }

    /// The name that the configs load the mod by, unless other servers would find it by that too.
    pub fn module_name(&self) -> String {
        let name = self.configs.cvar("sv_progsname");
        let is_usable = !name.is_empty() && plain_name(&name) == name;
        if is_usable && !self.would_reach_others(&name) { name } else { OWN_NAME.to_owned() }
    }

    /// Whether another folder's server looks for a library of this name, has none, and would
    /// therefore fall back on this folder's.
    fn would_reach_others(&self, name: &str) -> bool {
        let falls_back = |other: PathBuf| {
            let configs = Configs::run(&other);
            other != self.folder
                && other.join("server.cfg").is_file()
                && configs.cvar("sv_progtype") == NATIVE
                && configs.cvar("sv_progsname") == name
                && !configs.folder().join(format!("{name}{DLL_SUFFIX}")).exists()
        };
        let others = fs::read_dir(self.folder.with_file_name("")).into_iter().flatten().flatten();
        self.is_base() && others.map(|entry| entry.path()).any(falls_back)
    }

    fn is_base(&self) -> bool {
        let own = self.folder.file_name().unwrap_or_default();
        BASE_FOLDERS.iter().any(|name| own.eq_ignore_ascii_case(name))
    }

    /// What the owner should know besides the line.
    pub fn note(&self) -> Option<String> {
        let first = self.configs.folder();
        (first != self.folder && !self.is_base()).then(|| {
            let first = first.display();
            format!("The configs start in {first}. The module runs there only if it is installed there too.")
        })
    }

    pub fn start_line(&self, module: &str, addons: &[String]) -> Result<String> {
        let (folder, configs) = (&self.folder, &self.configs);
        let game = folder.file_name().context("a game folder cannot be the root")?;
        let [base, game] = [folder.parent().unwrap_or(folder).as_os_str(), game];
        let [base, game] = [base, game].map(|word| quoted(&word.to_string_lossy()));
        let mut line = format!("mvdsv -basedir {base} -game {game} -progtype {NATIVE}");
        for (cvar, value) in self.settings(module, addons)? {
            write!(line, " +set {cvar} {value}")?;
        }
        let maps = GameFiles::open(&configs.folder(), Base::Qw)?.maps_outside_pk3s();
        if !configs.map.as_ref().is_some_and(|map| maps.contains(&map.to_ascii_lowercase())) {
            let mut usable = maps.iter().filter(|map| plain_name(map) == **map);
            let map = usable.clone().find(|map| map.contains("dm")).or_else(|| usable.next());
            write!(line, " +map {}", map.map_or("start", String::as_str))?;
        }
        Ok(line)
    }

    /// mvdsv reads `-progtype` before its configs, and `+set` after them.
    fn settings(&self, module: &str, addons: &[String]) -> Result<Vec<(String, String)>> {
        let (configs, mut settings) = (&self.configs, Vec::new());
        let mut set = |cvar: &str, value: &str| settings.push((cvar.into(), value.into()));
        if !["", NATIVE].contains(&&*configs.cvar("sv_progtype")) {
            set("sv_progtype", NATIVE);
        }
        if module != configs.cvar("sv_progsname") {
            set("sv_progsname", module);
        }
        if let Some(main) = self.main_progs(module)? {
            set("multiprogs_main", &main);
        }
        let (mut free, taken): (Vec<_>, Vec<_>) =
            addon_cvars().partition(|cvar| configs.cvar(cvar).is_empty());
        free.reverse();
        for addon in addons {
            if !taken.iter().any(|cvar| FileName::same(configs.cvar(cvar), addon)) {
                let full = || format!("a server starts with at most {ADDON_CVARS} addons");
                set(&free.pop().with_context(full)?, addon);
            }
        }
        if addons.iter().any(|name| name == "bots.dat") && configs.cvar("bots").is_empty() {
            set("bots", "4");
        }
        Ok(settings)
    }

    /// The mod's file, if the module would not find it by itself.
    fn main_progs(&self, module: &str) -> Result<Option<String>> {
        if !self.configs.cvar("multiprogs_main").is_empty() {
            return Ok(None);
        }
        let files = GameFiles::open(&self.folder, Base::Id1)?;
        let has = |name: &str| files.load(name.as_bytes()).map(|file| file.is_some());
        let named = self.configs.cvar("sv_progsname");
        if ![module, USUAL_NAME].contains(&&*named) && has(&format!("{named}.dat"))? {
            return Ok(Some(format!("{named}.dat")));
        }
        let [quakeworld, _, netquake] = MOD_NAMES;
        Ok((!has(quakeworld)? && has(netquake)?).then(|| netquake.to_owned()))
    }

    /// Whether an addon of this name would be taken for the mod.
    pub fn is_mod_name(&self, addon: &str, module: &str) -> bool {
        let named = [module, &self.configs.cvar("sv_progsname")].map(|it| format!("{it}.dat"));
        named.iter().map(String::as_str).chain(MOD_NAMES).any(|it| FileName::same(it, addon))
    }

    /// The library that the configs would load.
    pub fn library(&self) -> String {
        self.configs.cvar("sv_progsname") + DLL_SUFFIX
    }

    /// Refuses a folder whose own mod is not QuakeC: the module would run the one in `qw` instead.
    pub fn check_mod(&self) -> Result<()> {
        let named = ["multiprogs_main", "sv_progsname"].map(|cvar| self.configs.cvar(cvar));
        let named = [named[0].clone(), format!("{}.dat", named[1])];
        let is_own = |progs: ProgsFile| Path::new(&progs.file.origin).starts_with(&self.folder);
        if named.iter().filter_map(FileName::new).any(|it| it.path_in(&self.folder).is_file())
            || find_progs(&self.folder)?.is_some_and(is_own)
        {
            return Ok(());
        }
        Ok(NativeMod::check_file(&self.folder.join(self.library())).map_err(FileError::from)?)
    }
}
