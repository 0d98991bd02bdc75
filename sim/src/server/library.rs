//! Where a match finds its progs and maps: what the user named, the game, then what is built in.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bstr::ByteSlice;
use multiprogs_dat::FileName;
use multiprogs_game::{MapEntity, WriteMode, parse_entities, write_to_disk};

use crate::arena;
use crate::bsp::Bsp;
use crate::files::{FileError, GameFile, GameFiles, ending_in_name};

/// How many of the game's maps the message for a missing one lists.
const MAPS_TO_SUGGEST: usize = 12;

/// Finds a file that is part of the program, by its name in lower case.
type BuiltIn = fn(&str) -> Option<&'static [u8]>;

/// The files of a match.
#[derive(Default)]
pub struct Library {
    game: GameFiles,
    named: Vec<(String, Named)>,
    first_map: Option<PathBuf>,
    built_in: Option<BuiltIn>,
    /// Where QuakeC writes, if not to the game.
    scratch: Option<GameFiles>,
}

enum Named {
    /// Read afresh each time, so that an addon can be rebuilt and reloaded.
    OnDisk(PathBuf),
    InMemory(Vec<u8>),
}

/// A map that is ready to spawn.
#[derive(Clone)]
pub(super) struct LoadedMap {
    pub name: String,
    pub bsp: Rc<Bsp>,
    pub entities: Rc<[MapEntity]>,
}

impl Library {
    /// The files of a game folder.
    pub fn new(game: GameFiles) -> Self {
        Self { game, ..Self::default() }
    }

    /// Makes `name` mean a file anywhere on disk, whatever the game has of that name.
    pub fn add_path(&mut self, name: &str, path: &Path) {
        self.named.push((key(name.as_bytes()), Named::OnDisk(path.to_owned())));
    }

    /// Adds a map from anywhere on disk, and returns its name. Maps beside it can follow it.
    pub fn add_map(&mut self, path: &Path) -> String {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        self.add_path(&format!("maps/{name}.bsp"), path);
        self.first_map.get_or_insert_with(|| path.to_owned());
        name.into_owned()
    }

    /// Makes `name` mean these bytes, likewise.
    pub fn add_bytes(&mut self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.named.push((key(name.as_bytes()), Named::InMemory(bytes.into())));
    }

    /// Sets where to look last.
    pub fn fall_back_on(&mut self, built_in: BuiltIn) {
        self.built_in = Some(built_in);
    }

    /// Leaves the game as it is: QuakeC writes to this folder instead, and reads there first.
    pub fn divert_writes(&mut self, scratch: GameFiles) {
        self.scratch = Some(scratch);
    }

    /// Reads a progs or a map.
    pub fn load(&self, name: &[u8]) -> Result<Option<GameFile>, FileError> {
        let text = key(name);
        let held = |bytes: &[u8]| GameFile { origin: text.clone(), bytes: bytes.to_vec() };
        let found = match self.named.iter().find(|(known, _)| *known == text) {
            Some((_, Named::OnDisk(path))) => Some(GameFile::read(path)?),
            Some((_, Named::InMemory(bytes))) => Some(held(bytes)),
            None => self.game.load(name)?,
        };
        Ok(found.or_else(|| self.built_in?(&text).map(held)))
    }

    /// [`Library::load`], as an engine answers a game.
    pub fn read_progs(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        contents(self.load(name.as_bytes()))
    }

    /// Reads a file for QuakeC, which gets only those of the game folder.
    pub fn read(&self, name: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let mut places = self.scratch.iter().chain([&self.game]);
        contents(places.find_map(|files| files.read(name).transpose()).transpose())
    }

    /// Reads a file for `exec ../NAME`.
    pub(super) fn read_above(&self, name: &FileName) -> io::Result<Option<Vec<u8>>> {
        contents(self.game.read_above(name))
    }

    /// The names in one folder of the game, as an engine answers a game.
    pub fn list(&self, folder: &[u8]) -> Vec<Vec<u8>> {
        self.game.names_in(&folder.to_str_lossy()).into_iter().map(Vec::from).collect()
    }

    /// The archive that holds a file, likewise.
    pub fn pack_of(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.game.archive_of(name).map(Vec::from)
    }

    /// Writes a file inside the mod's own folder.
    pub fn write(&self, name: &[u8], bytes: &[u8], mode: WriteMode) -> io::Result<()> {
        let path = self.scratch.as_ref().unwrap_or(&self.game).path_for_writing(name);
        let path = path.ok_or_else(|| io::Error::other("no game folder can hold it"))?;
        write_to_disk(&path, bytes, mode)
    }

    /// The name of the mod's own folder, without the folders that it lies in.
    pub(super) fn folder_name(&self) -> Option<String> {
        Some(ending_in_name(self.game.folder()?).ok()?.file_name()?.to_string_lossy().into_owned())
    }

    /// Reads `maps/NAME.bsp`. A `maps/NAME@CHECKSUM.ent`, or else a `maps/NAME.ent`, replaces its entities.
    pub(super) fn map(&self, name: &str) -> Result<LoadedMap, FileError> {
        let path = format!("maps/{name}.bsp");
        let file = match self.load(path.as_bytes())? {
            Some(file) => file,
            None if name == arena::NAME => GameFile { origin: path, bytes: arena::bsp() },
            None => GameFile::read(
                &self.beside_first_map(name).ok_or_else(|| self.missing_map(&path))?,
            )?,
        };
        let origin = file.origin.clone();
        let bsp = Bsp::read(file)?;
        let parse = |origin, text| parse_entities(text).map_err(|e| FileError::new(origin, e));
        let own = format!("maps/{name}@{:04x}.ent", bsp.entity_checksum());
        let mut found =
            [own, format!("maps/{name}.ent")].map(|it| self.game.read(it.as_bytes())).into_iter();
        let entities = match found.find_map(Result::transpose).transpose()? {
            Some(file) => parse(&file.origin, &file.bytes)?,
            None => parse(&origin, bsp.entity_text())?,
        };
        Ok(LoadedMap { name: name.to_owned(), bsp: Rc::new(bsp), entities: entities.into() })
    }

    fn beside_first_map(&self, name: &str) -> Option<PathBuf> {
        let path =
            FileName::new(format!("{name}.bsp"))?.path_in(self.first_map.as_ref()?.parent()?);
        path.is_file().then_some(path)
    }

    fn missing_map(&self, path: &str) -> FileError {
        let mut maps = self.game.maps();
        maps.retain(|map| map != arena::NAME);
        maps.insert(0, arena::NAME.to_owned());
        let more = if maps.len() > MAPS_TO_SUGGEST { ", ..." } else { "" };
        maps.truncate(MAPS_TO_SUGGEST);
        let place = match self.game.folder() {
            Some(folder) => format!("not found in {} or its paks", folder.display()),
            None => "not found, as no game folder was given".to_owned(),
        };
        FileError::new(path.escape_debug(), format!("{place} (maps: {}{more})", maps.join(", ")))
    }
}

/// The same for all spellings of a name.
fn key(name: &[u8]) -> String {
    FileName::key(name).to_str_lossy().into_owned()
}

fn contents(found: Result<Option<GameFile>, FileError>) -> io::Result<Option<Vec<u8>>> {
    Ok(found.map_err(io::Error::other)?.map(|file| file.bytes))
}
