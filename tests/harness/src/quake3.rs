//! ioquake3: its game folder, an empty map, its command line, and just enough of a client to join.

use std::fs;
use std::net::UdpSocket;
use std::ops::Deref;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::map::bsp_file;
use crate::network::{ask, socket_to};
use crate::{Server, connectionless, module_library, private_port};

/// Where Debian puts the server.
pub const IOQUAKE3: &str = "/usr/lib/ioquake3/ioq3ded";

const GAME: &str = "game";
const RCON_PASSWORD: &str = "test";
const PROTOCOL: u32 = 71;

/// A temporary game for ioquake3: the module, and the map `void`, which is only entity text.
pub struct Folder(TempDir);

impl Folder {
    /// A game with no progs yet.
    pub fn new(entities: &str) -> Result<Folder> {
        let folder = Folder(TempDir::new()?);
        folder.add("default.cfg", "// The engine insists on this file.\n")?;
        folder.add("maps/void.bsp", empty_map(entities))?;
        let library = format!("qagame{}.so", std::env::consts::ARCH);
        symlink(module_library()?, folder.0.path().join(GAME).join(library))?;
        Ok(folder)
    }

    /// Writes a file of the game.
    pub fn add(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let path = self.0.path().join(GAME).join(name);
        fs::create_dir_all(path.parent().context("no file name")?)?;
        Ok(fs::write(path, bytes)?)
    }

    /// Starts a server with these cvars, and waits until `map void` has worked or failed.
    pub fn serve(self, entry_point: Option<&str>, cvars: &[(&str, &str)]) -> Result<Ioquake3> {
        let (port, base) = (private_port()?, self.0.path().display().to_string());
        let fixed = [
            ("fs_basepath", &*base),
            ("fs_homepath", &format!("{base}/home")),
            ("com_basegame", GAME),
            ("dedicated", "1"),
            ("net_enabled", "1"),
            ("net_ip", "127.0.0.1"),
            ("net_port", &port.to_string()),
            ("vm_game", "0"),
            ("rconPassword", RCON_PASSWORD),
        ];
        let mut command = Command::new(IOQUAKE3);
        command.env_remove("MULTIPROGS_ENTRYPOINT").env("HOME", &base);
        command.envs(entry_point.map(|value| ("MULTIPROGS_ENTRYPOINT", value)));
        command.args(fixed.iter().chain(cvars).flat_map(|&(name, value)| ["+set", name, value]));
        let server = Ioquake3 { server: Server::start(&mut command)?, port, _folder: self };
        server.console("map void")?;
        Ok(server)
    }
}

/// Version 46, with one each of the records that the loader insists on.
fn empty_map(entities: &str) -> Vec<u8> {
    let words = |words: &[i32]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let mut lumps = vec![Vec::new(); 17];
    lumps[0] = [entities.as_bytes(), b"\0"].concat();
    let [shader, plane, leaf, model] = [72, 16, 48, 40].map(|size| vec![0; size]);
    let node = words(&[0, -1, -1, 0, 0, 0, 0, 0, 0]);
    for (lump, record) in [(1, shader), (2, plane), (3, node), (4, leaf), (7, model)] {
        lumps[lump] = record;
    }
    bsp_file(b"IBSP\x2e\0\0\0", &lumps)
}

/// A running ioquake3.
pub struct Ioquake3 {
    server: Server,
    port: u16,
    _folder: Folder,
}

impl Deref for Ioquake3 {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl Ioquake3 {
    /// Runs a command over rcon, and returns the first packet of the reply.
    pub fn rcon(&self, command: &str) -> Result<String> {
        self.query(&format!("rcon {RCON_PASSWORD} {command}"))
    }

    /// The answer to a connectionless request, such as `getstatus`.
    pub fn query(&self, request: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&connectionless(self.port, request.as_bytes())?).into_owned())
    }

    /// Connects a client. If the server refuses it, the error has the reason.
    pub fn connect(&self, name: &str) -> Result<Client> {
        let socket = socket_to(self.port, Duration::from_millis(100))?;
        let reply = String::from_utf8(ask(&socket, b"getchallenge 0 Quake3Arena")?)?;
        let challenge: i32 = reply.split(' ').nth(1).context(reply.clone())?.parse()?;
        let qport = socket.local_addr()?.port();
        let info = format!(r"\protocol\{PROTOCOL}\qport\{qport}\challenge\{challenge}\name\{name}");
        // The server takes the command in any case, but expects compression only after lower case.
        let reply = String::from_utf8(ask(&socket, format!("CONNECT \"{info}\"").as_bytes())?)?;
        ensure!(reply.starts_with("connectResponse"), "{reply}");
        Ok(Client { socket, challenge })
    }
}

/// A client that has connected, and to whom the server sends snapshots.
pub struct Client {
    socket: UdpSocket,
    challenge: i32,
}

impl Client {
    /// Sends its first packet, after which the server queues commands for it.
    pub fn ask_for_game_state(&self) -> Result<()> {
        /// Zeros, in the protocol's Huffman code: it knows no map and has seen no message.
        const ZEROS: [u8; 4] = [0xaa; 4];
        let sequence = 1i32;
        let checksum = self.challenge ^ sequence.wrapping_mul(self.challenge);
        let qport = self.socket.local_addr()?.port().to_le_bytes();
        let parts: [&[u8]; 4] = [&sequence.to_le_bytes(), &qport, &checksum.to_le_bytes(), &ZEROS];
        self.socket.send(&parts.concat())?;
        Ok(())
    }
}
