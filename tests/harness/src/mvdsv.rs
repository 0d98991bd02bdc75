//! mvdsv: its game folder, its command line, and the queries that it answers.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::network::{ask, receive, socket_to};
use crate::quakeworld::{latin1, parse_info};
use crate::{Server, connectionless, find_program, module_library, private_port};

/// The server's program name.
pub const MVDSV: &str = "mvdsv";

const RCON_PASSWORD: &str = "test";

/// What lets scripted clients and plain rcon in.
const SETTINGS: &str = "sv_getrealip 0\nsv_mapcheck 0\nsv_crypt_rcon 0\nsv_rconlim 1000\n";

/// Who runs the QuakeC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    /// mvdsv's own interpreter.
    Interpreter,
    /// Our game module.
    Module,
}

/// A temporary folder for mvdsv to start in.
pub struct GameFolder {
    folder: TempDir,
    /// The server's `TZ`, if it is not to be the machine's.
    pub time_zone: Option<&'static str>,
}

impl GameFolder {
    /// A folder with nothing in it.
    pub fn new() -> Result<GameFolder> {
        Ok(GameFolder { folder: TempDir::new()?, time_zone: None })
    }

    /// Where `qw/NAME` is.
    pub fn path(&self, name: &str) -> PathBuf {
        self.base().join("qw").join(name)
    }

    /// Writes `qw/NAME`.
    pub fn add(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<&GameFolder> {
        let path = self.path(name);
        fs::create_dir_all(path.parent().context("no file name")?)?;
        fs::write(path, bytes)?;
        Ok(self)
    }

    /// The folder that holds `qw`.
    pub fn base(&self) -> &Path {
        self.folder.path()
    }

    /// Starts a server on `map` after the console commands `config`, and waits until it runs.
    pub fn serve(&self, runner: Runner, map: &str, config: &str) -> Result<Mvdsv> {
        let mvdsv = self.launch(runner, map, config)?;
        mvdsv.console("")?;
        // mvdsv silently falls back on its interpreter.
        let is_native = mvdsv.status()?.info.get("*progs").is_some_and(|progs| progs == "so");
        anyhow::ensure!(is_native == (runner == Runner::Module), "{}", mvdsv.log()?);
        Ok(mvdsv)
    }

    /// As [`serve`](Self::serve), for a server that may never come up.
    pub fn launch(&self, runner: Runner, map: &str, config: &str) -> Result<Mvdsv> {
        self.add("server.cfg", format!("{SETTINGS}rcon_password {RCON_PASSWORD}\n{config}\n"))?;
        let library = self.path("qwprogs.so");
        if runner == Runner::Module && !library.exists() {
            let module = module_library()?;
            fs::hard_link(&module, &library).or_else(|_| fs::copy(&module, &library).map(drop))?;
        }
        let port = private_port()?;
        let mut command = Command::new(find_program(MVDSV)?);
        command.current_dir(self.base()).envs(self.time_zone.map(|zone| ("TZ", zone)));
        command.args(["-basedir", ".", "-ip", "127.0.0.1", "-port", &port.to_string()]);
        command.args([
            "-noerrormsg",
            "-progtype",
            if runner == Runner::Module { "1" } else { "0" },
        ]);
        command.args(["+map", map]);
        Ok(Mvdsv { server: Server::start(&mut command)?, port })
    }
}

/// A running mvdsv.
pub struct Mvdsv {
    server: Server,
    /// Its UDP port on loopback.
    pub port: u16,
}

impl Deref for Mvdsv {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

/// The answer to the `status` query.
#[derive(Debug)]
pub struct Status {
    /// The server's info, such as `map` and `*progs`.
    pub info: BTreeMap<String, String>,
    /// People and bots.
    pub players: Vec<Player>,
}

/// A line of a [`Status`].
#[derive(Debug)]
pub struct Player {
    /// The name on the scoreboard.
    pub name: String,
    /// The score.
    pub frags: i32,
}

impl Mvdsv {
    /// Asks for the server's info and players, as a server browser does.
    pub fn status(&self) -> Result<Status> {
        let reply = latin1(&connectionless(self.port, b"status\n")?[1..]);
        let mut lines = reply.lines();
        let info = parse_info(lines.next().context("empty status")?);
        let player = |line: &str| {
            let name = line.split('"').nth(1)?.to_owned();
            Some(Player { name, frags: line.split(' ').nth(1)?.parse().ok()? })
        };
        Ok(Status { info, players: lines.filter_map(player).collect() })
    }

    /// Runs a command over rcon, and returns the whole reply.
    pub fn rcon(&self, command: &str) -> Result<String> {
        let socket = socket_to(self.port, Duration::from_millis(20))?;
        let first = ask(&socket, format!("rcon {RCON_PASSWORD} {command}").as_bytes())?;
        // Once the server has answered something else, it has sent the rest too.
        self.status()?;
        let rest = std::iter::from_fn(|| receive(&socket).ok()?).map(|packet| packet[4..].to_vec());
        let texts = std::iter::once(first).chain(rest).map(|packet| latin1(&packet[1..]));
        Ok(texts.collect::<String>().replace('\0', ""))
    }

    /// Changes the map, and waits until the new one runs.
    pub fn change_map(&self, map: &str) -> Result<()> {
        // `map` takes effect once the frame's commands are done.
        self.console(&format!("map {map}"))?;
        self.console("").map(drop)
    }
}
