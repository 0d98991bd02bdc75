//! Parses what a server sends, as strictly as a real client does.

use anyhow::{Context, Result, bail, ensure};
use byteorder::{LE, ReadBytesExt};

use super::view::{EntityState, Event, Score, Stat, View};
use super::{latin1, parse_info};

const PROTOCOL: i32 = 28;
/// What announces a set of FTE's extensions.
pub const FTE_EXTENSIONS: i32 = i32::from_le_bytes(*b"FTEX");

/// Applies one packet's messages to `view`, and returns the events among them.
pub fn parse(bytes: &[u8], view: &mut View) -> Result<Vec<Event>> {
    let mut parser = Parser { bytes, view };
    let mut events = Vec::new();
    while let start @ &[kind, ..] = parser.bytes {
        parser.skip(1)?;
        events.extend(parser.message(kind).with_context(|| format!("in message {kind}"))?);
        parser.view.messages.push(start[..start.len() - parser.bytes.len()].to_vec());
    }
    Ok(events)
}

struct Parser<'a> {
    bytes: &'a [u8],
    view: &'a mut View,
}

impl Parser<'_> {
    fn message(&mut self, kind: u8) -> Result<Option<Event>> {
        Ok(Some(match kind {
            2 => bail!("the server ended the connection after {:?}", self.view.printed()),
            6 => self.sound()?,
            8 => Event::Print { level: self.byte()?, text: self.string()? },
            9 => Event::Command(self.string()?),
            10 => Event::SetAngles(self.angles()?),
            11 => self.new_map()?,
            23 => self.temp_entity()?,
            26 => Event::CenterPrint(self.string()?),
            29 => self.ambient_sound()?,
            30 => Event::Intermission { origin: self.point()?, angles: self.angles()? },
            31 => Event::Finale(self.string()?),
            32 => Event::CdTrack(self.byte()?),
            33..=35 => Event::Other(kind),
            39 => Event::MuzzleFlash { entity: self.short()? },
            45 => Event::Models { next: self.names(|view| &mut view.models)? },
            46 => Event::Sounds { next: self.names(|view| &mut view.sounds)? },
            50 => Event::Gravity(self.bytes.read_f32::<LE>()?),
            _ => return self.state(kind).map(|()| None),
        }))
    }

    fn state(&mut self, kind: u8) -> Result<()> {
        match kind {
            1 => {}
            3 | 38 => self.stat(kind == 38)?,
            12 => self.light_style()?,
            14 | 36 | 37 | 40 | 51 | 53 => self.score(kind)?,
            16 => self.skip(2)?,
            19 => self.skip(8)?,
            20 => self.baseline().map(|state| self.view.statics.push(state))?,
            22 => {
                let (number, state) = (self.short()?, self.baseline()?);
                self.view.baselines.insert(number, state);
            }
            21 | 66 => {
                let word = self.short()?;
                let state = self.entity(word & !511, None)?;
                if kind == 21 {
                    self.view.statics.push(state);
                } else {
                    self.view.baselines.insert(word & 511, state);
                }
            }
            24 | 44 => self.skip(1)?,
            27 => self.view.stats[Stat::Monsters as usize] += 1,
            28 => self.view.stats[Stat::Secrets as usize] += 1,
            42 => self.player()?,
            43 => self.byte().and_then(|nails| self.skip(6 * usize::from(nails)))?,
            47 => self.entities()?,
            49 => self.skip(4)?,
            52 => drop((self.string()?, self.string()?)),
            _ => bail!("no client knows this message"),
        }
        Ok(())
    }

    fn new_map(&mut self) -> Result<Event> {
        let mut extensions = 0;
        if let Some(rest) = self.bytes.strip_prefix(&FTE_EXTENSIONS.to_le_bytes()) {
            self.bytes = rest;
            extensions = self.bytes.read_i32::<LE>()?;
        }
        ensure!(self.bytes.read_i32::<LE>()? == PROTOCOL, "another protocol");
        let (map_number, _game_folder) = (self.bytes.read_i32::<LE>()?, self.string()?);
        let (slot, level_name) = (self.byte()? & 127, self.string()?);
        *self.view = View {
            map_number,
            slot,
            level_name,
            has_alpha: extensions & 8 != 0,
            ..View::default()
        };
        self.skip(10 * size_of::<f32>())?; // The movement settings.
        Ok(Event::NewMap)
    }

    /// A part of the model or sound list. Returns where the next part starts, or 0.
    fn names(&mut self, list: fn(&mut View) -> &mut Vec<String>) -> Result<u8> {
        ensure!(usize::from(self.byte()?) == list(self.view).len(), "a gap in the list");
        loop {
            let name = self.string()?;
            if name.is_empty() {
                return self.byte();
            }
            list(self.view).push(name);
        }
    }

    fn stat(&mut self, is_long: bool) -> Result<()> {
        let index = usize::from(self.byte()?);
        let value = if is_long { self.bytes.read_i32::<LE>()? } else { self.byte()?.into() };
        *self.view.stats.get_mut(index).context("no such stat")? = value;
        Ok(())
    }

    fn light_style(&mut self) -> Result<()> {
        let (style, pattern) = (self.byte()?, self.string()?);
        ensure!(style < 64 && pattern.len() < 64, "light style {style} does not fit");
        self.view.light_styles.insert(style, pattern);
        Ok(())
    }

    fn score(&mut self, kind: u8) -> Result<()> {
        let slot = usize::from(self.byte()?);
        let mut score: Score = self.view.scores.get(slot).context("no such slot")?.clone();
        match kind {
            14 => score.frags = self.short()? as i16,
            36 => self.skip(2)?,
            37 => self.skip(4)?,
            40 => score.info = parse_info(&self.skip(4).and_then(|()| self.string())?),
            51 => drop(score.info.insert(self.string()?, self.string()?)),
            _ => self.skip(1)?,
        }
        self.view.scores[slot] = score;
        Ok(())
    }

    fn sound(&mut self) -> Result<Event> {
        let bits = self.short()?;
        self.skip((bits >> 14).count_ones() as usize)?; // The volume and the attenuation.
        let name = self.sound_name()?;
        self.point()?;
        Ok(Event::Sound { entity: bits >> 3 & 1023, name })
    }

    fn ambient_sound(&mut self) -> Result<Event> {
        self.point()?;
        let name = self.sound_name()?;
        self.skip(2)?;
        Ok(Event::AmbientSound(name))
    }

    fn sound_name(&mut self) -> Result<String> {
        let index = usize::from(self.byte()?).wrapping_sub(1);
        self.view.sounds.get(index).cloned().context("no such sound")
    }

    fn temp_entity(&mut self) -> Result<Event> {
        let kind = self.byte()?;
        match kind {
            2 | 12 => self.skip(1)?,    // A count.
            5 | 6 | 9 => self.skip(8)?, // A beam's owner and start.
            0..=13 => {}
            _ => bail!("no client knows the temporary entity {kind}"),
        }
        Ok(Event::TempEntity { kind, origin: self.point()? })
    }

    fn baseline(&mut self) -> Result<EntityState> {
        let (model, frame, _colours, skin) =
            (self.byte()?, self.byte()?, self.byte()?, self.byte()?);
        let mut state = EntityState { model, frame, skin, ..EntityState::default() };
        for coordinate in &mut state.origin {
            *coordinate = self.coordinate()?;
            self.angle()?;
        }
        Ok(state)
    }

    fn player(&mut self) -> Result<()> {
        let (slot, bits) = (self.byte()?, self.short()?);
        ensure!(slot < 32, "no such slot");
        let has = |bit: u32| bits >> bit & 1 == 1;
        self.byte_if(self.view.has_alpha && has(15), &mut 0)?; // More flags.
        let mut state =
            EntityState { origin: self.point()?, frame: self.byte()?, ..EntityState::default() };
        self.byte_if(has(0), &mut 0)?; // The update's age.
        if has(1) {
            self.skip_input()?;
        }
        self.skip(2 * (bits >> 2 & 7).count_ones() as usize)?; // The velocity.
        self.byte_if(has(5), &mut state.model)?;
        self.byte_if(has(6), &mut state.skin)?;
        self.byte_if(has(7), &mut state.effects)?;
        self.byte_if(has(8), &mut 0)?; // The weapon's frame.
        self.view.players.insert(slot, state);
        Ok(())
    }

    /// Six optional shorts, two optional bytes and the duration.
    fn skip_input(&mut self) -> Result<()> {
        let bits = self.byte()?;
        self.skip((2 * (bits & 0x9f).count_ones() + (bits & 0x60).count_ones() + 1) as usize)
    }

    /// This client never asks for deltas, so each frame lists every entity.
    fn entities(&mut self) -> Result<()> {
        self.view.entities.clear();
        self.view.frames += 1;
        loop {
            let word = self.short()?;
            if word == 0 {
                return Ok(());
            }
            let number = word & 511;
            let state = self.entity(word & !511, self.view.baselines.get(&number).copied())?;
            ensure!(usize::from(state.model) <= self.view.models.len(), "no such model");
            self.view.entities.insert(number, state);
        }
    }

    fn entity(&mut self, mut bits: u16, baseline: Option<EntityState>) -> Result<EntityState> {
        if bits >> 15 == 1 {
            bits |= u16::from(self.byte()?);
        }
        let has = |bit: usize| bits >> bit & 1 == 1;
        let mut extended = [0; 2];
        self.byte_if(has(7), &mut extended[0])?;
        self.byte_if(extended[0] >> 7 == 1, &mut extended[1])?;
        let mut state = baseline.unwrap_or_default();
        self.byte_if(has(2), &mut state.model)?;
        self.byte_if(has(13), &mut state.frame)?;
        self.byte_if(has(3), &mut 0)?; // The colours.
        self.byte_if(has(4), &mut state.skin)?;
        self.byte_if(has(5), &mut state.effects)?;
        for (axis, angle_bit) in [0, 12, 1].into_iter().enumerate() {
            if has(9 + axis) {
                state.origin[axis] = self.coordinate()?;
            }
            self.byte_if(has(angle_bit), &mut 0)?;
        }
        self.byte_if(extended[0] & 2 != 0, &mut state.alpha)?;
        for part in &mut state.colormod {
            self.byte_if(extended[1] & 4 != 0, part)?;
        }
        Ok(state)
    }

    fn skip(&mut self, count: usize) -> Result<()> {
        self.bytes = self.bytes.get(count..).context("the packet ends too soon")?;
        Ok(())
    }

    fn byte(&mut self) -> Result<u8> {
        Ok(self.bytes.read_u8()?)
    }

    fn byte_if(&mut self, is_present: bool, value: &mut u8) -> Result<()> {
        if is_present {
            *value = self.byte()?;
        }
        Ok(())
    }

    fn short(&mut self) -> Result<u16> {
        Ok(self.bytes.read_u16::<LE>()?)
    }

    fn coordinate(&mut self) -> Result<f32> {
        Ok(f32::from(self.short()? as i16) / 8.0)
    }

    fn point(&mut self) -> Result<[f32; 3]> {
        Ok([self.coordinate()?, self.coordinate()?, self.coordinate()?])
    }

    fn angle(&mut self) -> Result<f32> {
        Ok(f32::from(self.byte()?) * 360.0 / 256.0)
    }

    fn angles(&mut self) -> Result<[f32; 3]> {
        Ok([self.angle()?, self.angle()?, self.angle()?])
    }

    fn string(&mut self) -> Result<String> {
        let length = memchr::memchr(0, self.bytes).context("a string has no end")?;
        let text = latin1(&self.bytes[..length]);
        self.skip(length + 1)?;
        Ok(text)
    }
}
