//! What the client does: it joins, follows map changes, and sends its input every frame.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::channel::Channel;
use super::parse::{FTE_EXTENSIONS, parse};
use super::view::{Event, View};
use crate::PATIENCE;

const FRAME: Duration = Duration::from_millis(20);

/// FTE's extensions for alpha, for colormod, and for the baselines that can hold them.
const SEE_THROUGH: i32 = 0x8 | 0x8_0000 | 0x40_0000;

const NOTHING: u8 = 1;
const MOVE: u8 = 3;
const COMMAND: u8 = 4;

/// What the player is doing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Input {
    /// The heading in degrees.
    pub yaw: f32,
    /// The forward speed wished for.
    pub forward: i16,
    /// The fire button.
    pub attack: bool,
    /// The jump button.
    pub jump: bool,
    /// Sent once, then cleared.
    pub impulse: u8,
}

/// A client in a game.
pub struct Client {
    channel: Channel,
    extensions: i32,
    /// Everything that it has been told about the current map.
    pub view: View,
    /// Sent with every frame.
    pub input: Input,
}

impl Client {
    /// Connects as a player, and returns once it is in the game.
    pub fn join(port: u16, name: &str) -> Result<Client> {
        Client::join_with(port, &format!("\\name\\{name}"))
    }

    /// As [`join`](Self::join), with user info of the form `\key\value`.
    pub fn join_with(port: u16, user_info: &str) -> Result<Client> {
        let mut client = Client::connect(port, user_info)?;
        client.enter()?;
        Ok(client)
    }

    /// Takes a slot on the server, and goes no further.
    pub fn connect(port: u16, user_info: &str) -> Result<Client> {
        let user_info = format!("{user_info}\\rate\\100000\\pmodel\\33168\\emodel\\6967");
        let channel = Channel::connect(port, &user_info)?;
        Ok(Client { channel, extensions: 0, view: View::default(), input: Input::default() })
    }

    /// Makes a client that has not entered yet ask for the alpha and colormod of entities.
    pub fn see_through(&mut self) {
        self.extensions = SEE_THROUGH;
    }

    /// Loads the map, and returns once it is in the game.
    pub fn enter(&mut self) -> Result<()> {
        self.command("new");
        self.until("the game to begin", |view| view.frames > 0)
    }

    /// Sends a command such as `kill` or `say hello` with the next frame.
    pub fn command(&mut self, text: &str) {
        self.channel.reliable.extend([&[COMMAND], text.as_bytes(), b"\0"].concat());
    }

    /// Plays until `condition` holds.
    pub fn until(&mut self, what: &str, mut condition: impl FnMut(&View) -> bool) -> Result<()> {
        let start = Instant::now();
        while !condition(&self.view) {
            ensure!(
                start.elapsed() < PATIENCE,
                "gave up waiting for {what}: {:?}",
                self.view.events
            );
            self.frame().with_context(|| format!("waiting for {what}"))?;
        }
        Ok(())
    }

    /// Plays until it has been sent a print that contains `text`.
    pub fn until_told(&mut self, text: &str) -> Result<()> {
        self.until(text, |view| view.printed().contains(text))
    }

    /// Plays until `count` more frames have arrived.
    pub fn play(&mut self, count: u32) -> Result<()> {
        let end = self.view.frames + count;
        self.until("more frames", |view| view.frames >= end)
    }

    /// Sends one packet, and takes in the answer.
    pub fn frame(&mut self) -> Result<()> {
        sleep(FRAME);
        let unreliable = if self.view.frames > 0 { self.movement() } else { vec![NOTHING] };
        self.channel.send(&unreliable)?;
        while !self.channel.is_answered()
            && let Some(packet) = self.channel.receive()?
        {
            let events = parse(&packet, &mut self.view)
                .with_context(|| format!("in the packet {packet:02x?}"))?;
            for event in events {
                self.react(&event);
                self.view.events.push(event);
            }
        }
        Ok(())
    }

    /// A move holds the last three inputs, each as a change from the one before.
    fn movement(&mut self) -> Vec<u8> {
        const YAW_FORWARD_BUTTONS_IMPULSE: u8 = 0x80 | 0x04 | 0x20 | 0x40;
        let Input { yaw, forward, attack, jump, impulse } = self.input;
        self.input.impulse = 0;
        let (packet_loss, unchanged) = (0, [0, 0]);
        let movement = [
            &[packet_loss][..],
            &unchanged,
            &unchanged,
            &[YAW_FORWARD_BUTTONS_IMPULSE],
            &((yaw * 65536.0 / 360.0) as i32 as u16).to_le_bytes(),
            &forward.to_le_bytes(),
            &[u8::from(attack) | u8::from(jump) << 1, impulse, FRAME.as_millis() as u8],
        ]
        .concat();
        [&[MOVE, self.channel.checksum(&movement)], &movement[..]].concat()
    }

    /// Takes the next step of joining a map.
    fn react(&mut self, event: &Event) {
        let map = self.view.map_number;
        match event {
            Event::NewMap => self.command(&format!("soundlist {map} 0")),
            Event::Sounds { next: 0 } => self.command(&format!("modellist {map} 0")),
            Event::Sounds { next } => self.command(&format!("soundlist {map} {next}")),
            Event::Models { next: 0 } => self.command(&format!("prespawn {map} 0 0")),
            Event::Models { next } => self.command(&format!("modellist {map} {next}")),
            Event::Command(text) => text.lines().for_each(|line| self.obey(line)),
            _ => {}
        }
    }

    fn obey(&mut self, line: &str) {
        match line {
            "reconnect" => {
                self.view.frames = 0;
                self.command("new");
            }
            "cmd pext" => self.command(&format!("pext {FTE_EXTENSIONS} {}", self.extensions)),
            "skins" => self.command(&format!("begin {}", self.view.map_number)),
            _ => line.strip_prefix("cmd ").into_iter().for_each(|command| self.command(command)),
        }
    }
}
