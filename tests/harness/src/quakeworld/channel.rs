//! The connection under a client: the handshake, sequence numbers and reliable delivery.

use std::fs;
use std::mem::take;
use std::net::UdpSocket;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use byteorder::{LE, ReadBytesExt};
use crc::{CRC_16_IBM_3740, Crc};

use super::latin1;
use crate::network::{ask, receive, socket_to};
use crate::{MVDSV, find_program};

const RELIABLE: u32 = 1 << 31;
const KEY_LENGTH: usize = 1024;

pub struct Channel {
    socket: UdpSocket,
    /// Tells this client from others at the same address.
    id: u16,
    key: Vec<u8>,
    sent: u32,
    received: u32,
    /// Flips with each reliable packet received.
    received_parity: u32,
    /// Reliable data for the next packet. Loopback loses nothing, so none is ever sent again.
    pub reliable: Vec<u8>,
}

impl Channel {
    pub fn connect(port: u16, user_info: &str) -> Result<Channel> {
        let socket = socket_to(port, Duration::from_millis(100))?;
        let id = socket.local_addr()?.port();
        let reply = latin1(&ask(&socket, b"getchallenge\n")?);
        let challenge = reply[1..].split('\0').next().unwrap_or_default();
        let request = format!("connect 28 {id} {challenge} \"{user_info}\"\n");
        let reply = ask(&socket, request.as_bytes())?;
        ensure!(reply.starts_with(b"j"), "refused: {}", latin1(&reply));
        let key = checksum_key()?;
        Ok(Channel { socket, id, key, sent: 0, received: 0, received_parity: 0, reliable: vec![] })
    }

    pub fn send(&mut self, unreliable: &[u8]) -> Result<()> {
        self.sent += 1;
        let reliable = take(&mut self.reliable);
        let sequence = self.sent | if reliable.is_empty() { 0 } else { RELIABLE };
        let acknowledged = self.received | self.received_parity;
        let header = [sequence, acknowledged].map(u32::to_le_bytes).concat();
        self.socket.send(&[&header[..], &self.id.to_le_bytes(), &reliable, unreliable].concat())?;
        Ok(())
    }

    /// The messages in the next packet, if one comes in time.
    pub fn receive(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(packet) = receive(&self.socket)? else { return Ok(None) };
        let mut rest = &packet[..];
        let (sequence, _acknowledged) = (rest.read_u32::<LE>()?, rest.read_u32::<LE>()?);
        ensure!(sequence != u32::MAX, "the server says {}", latin1(&packet[4..]));
        self.received = sequence & !RELIABLE;
        self.received_parity ^= sequence & RELIABLE;
        Ok(Some(rest.to_vec()))
    }

    /// Whether the server has answered the last packet sent.
    pub fn is_answered(&self) -> bool {
        self.received >= self.sent
    }

    /// The byte that makes the server accept `movement` in the next packet.
    pub fn checksum(&self, movement: &[u8]) -> u8 {
        let sequence = self.sent + 1;
        let [low, high, ..] = sequence.to_le_bytes();
        let key = &self.key[sequence as usize % (KEY_LENGTH - 4)..];
        let salt = [low ^ key[0], key[1], high ^ key[2], key[3]];
        let signed = [&movement[..movement.len().min(60)], &salt].concat();
        Crc::<u16>::new(&CRC_16_IBM_3740).checksum(&signed) as u8
    }
}

/// The protocol signs movement with a table that belongs to the engine, so it is read from there.
fn checksum_key() -> Result<Vec<u8>> {
    let program = fs::read(find_program(MVDSV)?)?;
    let start = memchr::memmem::find(&program, b"\x78\xd2\x94\xe3\x41\xec");
    Ok(program[start.context("mvdsv has no checksum table")?..][..KEY_LENGTH].to_vec())
}
