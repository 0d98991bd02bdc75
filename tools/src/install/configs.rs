//! Finds out what a game folder's configs do when mvdsv starts, by running them on our console.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use multiprogs_dat::{Family, FileName};
use multiprogs_game::{Author, Console, ConsoleServer, Cvars};
use multiprogs_sim::files::GameFile;

/// The cvars that we ask about which a config can set without `set`, and mvdsv's values for them.
const ENGINE_CVARS: [(&str, &str); 2] = [("sv_progtype", ""), ("sv_progsname", "qwprogs")];

/// The state in which `server.cfg` leaves a server.
pub struct Configs {
    cvars: Cvars,
    folder: RefCell<PathBuf>,
    /// The map that it starts.
    pub map: Option<String>,
}

impl Configs {
    /// `folder` is absolute.
    pub fn run(folder: &Path) -> Configs {
        let mut configs =
            Configs { cvars: Cvars::default(), folder: folder.to_owned().into(), map: None };
        for (name, value) in ENGINE_CVARS {
            configs.store_cvar(name.as_bytes(), value.as_bytes());
        }
        let console = Console::default();
        console.insert(b"exec server.cfg", Author::Owner).expect("the console is empty");
        // It stops at a `wait`, as the server does before it reads its command line.
        while let Some(command) = console.next_command(&configs, Family::QuakeWorld) {
            match (&command.name[..], &command.arguments()[..]) {
                (b"gamedir", [name]) => {
                    configs.folder.get_mut().set_file_name(name.to_os_str_lossy());
                }
                (b"map" | b"devmap", [map, ..]) => configs.map = Some(map.as_bstr().to_string()),
                _ => {}
            }
        }
        configs
    }

    /// A cvar's text; empty if the configs do not set it.
    pub fn cvar(&self, name: &str) -> String {
        self.cvars.text(name.as_bytes()).unwrap_or_default().trim_ascii().as_bstr().to_string()
    }

    /// The game folder in which the first map starts.
    pub fn folder(&self) -> PathBuf {
        self.folder.borrow().clone()
    }
}

impl ConsoleServer for Configs {
    fn cvar_text(&self, name: &[u8]) -> Option<Vec<u8>> {
        self.cvars.text(name)
    }

    fn store_cvar(&self, name: &[u8], value: &[u8]) {
        // No config sets megabytes of cvars.
        _ = self.cvars.set(name, value);
    }

    fn read_script(&self, name: &FileName) -> io::Result<Option<Vec<u8>>> {
        let own = self.folder();
        let search_path = [own.clone(), own.with_file_name("qw"), own.with_file_name("id1")];
        Ok(search_path.iter().find_map(|folder| read(&name.path_in(folder))))
    }

    fn read_script_above(&self, name: &FileName) -> io::Result<Option<Vec<u8>>> {
        Ok(read(&name.path_in(&self.folder().with_file_name(""))))
    }

    fn answer(&self, _: &str) {}

    /// What is wrong with the configs is for mvdsv to say.
    fn complain(&self, _: &str) {}
}

fn read(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| GameFile::read(path).ok())?.map(|file| file.bytes)
}
