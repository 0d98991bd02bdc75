//! The loopback network that a test shares with its servers.

use std::cell::Cell;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, UdpSocket};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use crate::{eventually, find_program};

/// What every packet outside a connection starts with.
const CONNECTIONLESS: &[u8] = b"\xff\xff\xff\xff";

/// A free UDP port on loopback.
///
/// Where permitted, the calling thread first moves to a network with nothing but loopback in it.
/// The servers and sockets that this thread then makes are in that network too.
pub fn private_port() -> Result<u16> {
    thread_local!(static TRIED: Cell<bool> = const { Cell::new(false) });
    if !TRIED.replace(true)
        && let Ok(ip) = find_program("ip")
        && leave_network()
    {
        let status = Command::new(ip).args(["link", "set", "lo", "up"]).status()?;
        ensure!(status.success(), "cannot bring loopback up");
    }
    Ok(UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port())
}

#[cfg(target_os = "linux")]
fn leave_network() -> bool {
    nix::sched::unshare(nix::sched::CloneFlags::CLONE_NEWNET).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn leave_network() -> bool {
    false
}

/// A socket that talks to one server, and waits `timeout` for each packet.
pub(crate) fn socket_to(port: u16, timeout: Duration) -> Result<UdpSocket> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    socket.connect((Ipv4Addr::LOCALHOST, port))?;
    socket.set_read_timeout(Some(timeout))?;
    Ok(socket)
}

/// Sends a connectionless request once, and returns the first packet of the reply.
pub fn connectionless(port: u16, request: &[u8]) -> Result<Vec<u8>> {
    ask(&socket_to(port, Duration::from_millis(100))?, request)
}

/// As [`connectionless`], from a given socket.
pub(crate) fn ask(socket: &UdpSocket, request: &[u8]) -> Result<Vec<u8>> {
    socket.send(&[CONNECTIONLESS, request].concat())?;
    eventually("the server's reply", || {
        let Some(packet) = receive(socket)? else {
            // Only a packet to a closed port shows that the server has ended meanwhile.
            let probe = socket_to(socket.peer_addr()?.port(), Duration::from_millis(10))?;
            probe.send(&[CONNECTIONLESS, b"ping"].concat())?;
            return receive(&probe).map(|_| None);
        };
        Ok(packet.strip_prefix(CONNECTIONLESS).map(<[u8]>::to_vec))
    })
}

/// The next packet, unless none comes in time. It fails if the server has gone.
pub(crate) fn receive(socket: &UdpSocket) -> Result<Option<Vec<u8>>> {
    let mut packet = vec![0; 1 << 14];
    match socket.recv(&mut packet) {
        Ok(length) => Ok(Some(packet[..length].to_vec())),
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => bail!("the server has gone"),
        Err(_) => Ok(None),
    }
}
