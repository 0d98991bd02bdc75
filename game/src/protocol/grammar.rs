//! Where one raw message ends and the next begins, in both protocols.

#![expect(missing_docs, reason = "the constants have the protocols' own names")]

use bstr::ByteSlice;
use multiprogs_dat::{Family, truncate};

use self::Part::{Angles, Bytes, Coords, Text};

/// The first byte of a message. Where the protocols differ, the name says whose it is.
pub mod kind {
    pub const NOTHING: u8 = 1;
    pub const DISCONNECT: u8 = 2;
    pub const STAT: u8 = 3;
    pub const PRINT: u8 = 8;
    pub const COMMAND: u8 = 9;
    pub const SET_ANGLES: u8 = 10;
    pub const LIGHT_STYLE: u8 = 12;
    pub const FRAGS: u8 = 14;
    pub const STOP_SOUND: u8 = 16;
    pub const DAMAGE: u8 = 19;
    pub const STATIC: u8 = 20;
    pub const TEMP_ENTITY: u8 = 23;
    pub const PAUSE: u8 = 24;
    pub const CENTER_PRINT: u8 = 26;
    pub const KILLED_MONSTER: u8 = 27;
    pub const FOUND_SECRET: u8 = 28;
    pub const STATIC_SOUND: u8 = 29;
    pub const INTERMISSION: u8 = 30;
    pub const FINALE: u8 = 31;
    pub const CD_TRACK: u8 = 32;
    pub const SELL_SCREEN: u8 = 33;

    pub const NQ_VERSION: u8 = 4;
    pub const NQ_SET_VIEW: u8 = 5;
    pub const NQ_SOUND: u8 = 6;
    pub const NQ_TIME: u8 = 7;
    pub const NQ_NAME: u8 = 13;
    pub const NQ_COLORS: u8 = 17;
    pub const NQ_PARTICLES: u8 = 18;
    pub const NQ_BASELINE: u8 = 22;
    pub const NQ_SIGNON: u8 = 25;
    pub const NQ_CUTSCENE: u8 = 34;
    pub const NQ_SKYBOX: u8 = 37;
    pub const NQ_FLASH: u8 = 40;
    pub const NQ_FOG: u8 = 41;
    pub const NQ_ACHIEVEMENT: u8 = 52;

    pub const QW_SMALL_KICK: u8 = 34;
    pub const QW_BIG_KICK: u8 = 35;
    pub const QW_PING: u8 = 36;
    pub const QW_ENTER_TIME: u8 = 37;
    pub const QW_LONG_STAT: u8 = 38;
    pub const QW_MUZZLE_FLASH: u8 = 39;
    pub const QW_USER_INFO: u8 = 40;
    pub const QW_SET_INFO: u8 = 51;
}

/// The second byte of a temporary entity.
pub mod effect {
    pub const GUNSHOT: u8 = 2;
    pub const EXPLOSION: u8 = 3;
    pub const LIGHTNING: [u8; 3] = [5, 6, 9];
    /// The last of those that both protocols have.
    pub const TELEPORT: u8 = 11;

    pub const NQ_COLORED_EXPLOSION: u8 = 12;
    pub const NQ_BEAM: u8 = 13;

    pub const QW_BLOOD: u8 = 12;
    pub const QW_LIGHTNING_BLOOD: u8 = 13;
}

/// How coordinates and angles are written: the cvar `sv_bigcoords` widens both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Classic,
    Wide,
}

impl Precision {
    pub fn coord_size(self) -> usize {
        2 * self.angle_size()
    }

    fn angle_size(self) -> usize {
        if self == Precision::Wide { 2 } else { 1 }
    }

    pub fn push_coord(self, bytes: &mut Vec<u8>, value: f32) {
        match self {
            Precision::Classic => {
                bytes.extend((truncate(value * 8.0 + 0.5f32.copysign(value)) as i16).to_le_bytes());
            }
            Precision::Wide => bytes.extend(value.to_le_bytes()),
        }
    }

    pub fn push_angle(self, bytes: &mut Vec<u8>, degrees: f32) {
        let steps = (f64::from(degrees) * f64::from(1 << (8 * self.angle_size())) / 360.0).round();
        // C's conversion gives the lowest int for whatever is out of range.
        let steps = if steps.abs() <= i32::MAX.into() { steps as i32 } else { i32::MIN };
        bytes.extend(&steps.to_le_bytes()[..self.angle_size()]);
    }
}

/// What the bytes at the front of a stream are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    /// A whole message of this length.
    Whole(usize),
    /// Less than a message.
    Partial,
    /// A message whose length cannot be known.
    Unknown,
}

enum Part {
    Bytes(usize),
    Coords(usize),
    Angles(usize),
    Text,
}

/// Measures the first message in `bytes`.
pub fn frame(family: Family, precision: Precision, bytes: &[u8]) -> Frame {
    let parts = match (family, bytes) {
        (_, [] | [kind::TEMP_ENTITY]) | (Family::NetQuake, [kind::NQ_SOUND]) => {
            return Frame::Partial;
        }
        (_, &[kind::TEMP_ENTITY, effect, ..]) => temp_entity(family, effect),
        (Family::NetQuake, &[kind::NQ_SOUND, flags, ..]) => netquake_sound(flags),
        (Family::NetQuake, &[kind, ..]) => netquake(kind),
        (Family::QuakeWorld, &[kind, ..]) => quakeworld(kind),
    };
    let Some(parts) = parts else { return Frame::Unknown };
    let end = parts.iter().try_fold(1, |start, part| {
        let length = match *part {
            Bytes(count) => count,
            Coords(count) => count * precision.coord_size(),
            Angles(count) => count * precision.angle_size(),
            Text => bytes[start..].find_byte(0)? + 1,
        };
        Some(start + length).filter(|&end| end <= bytes.len())
    });
    end.map_or(Frame::Partial, Frame::Whole)
}

type Parts = Option<&'static [Part]>;

fn common(kind: u8) -> Parts {
    use self::kind::*;
    Some(match kind {
        NOTHING | DISCONNECT | KILLED_MONSTER | FOUND_SECRET | SELL_SCREEN => &[],
        COMMAND | CENTER_PRINT | FINALE => &[Text],
        PAUSE => &[Bytes(1)],
        STOP_SOUND => &[Bytes(2)],
        FRAGS => &[Bytes(3)],
        SET_ANGLES => &[Angles(3)],
        LIGHT_STYLE => &[Bytes(1), Text],
        DAMAGE => &[Bytes(2), Coords(3)],
        STATIC => &[Bytes(4), Coords(3), Angles(3)],
        STATIC_SOUND => &[Coords(3), Bytes(3)],
        _ => return None,
    })
}

fn netquake(kind: u8) -> Parts {
    use self::kind::*;
    Some(match kind {
        INTERMISSION | NQ_FLASH => &[],
        PRINT | NQ_CUTSCENE | NQ_SKYBOX | NQ_ACHIEVEMENT => &[Text],
        NQ_SIGNON => &[Bytes(1)],
        CD_TRACK | NQ_SET_VIEW | NQ_COLORS => &[Bytes(2)],
        NQ_VERSION | NQ_TIME => &[Bytes(4)],
        STAT => &[Bytes(5)],
        NQ_FOG => &[Bytes(6)],
        NQ_NAME => &[Bytes(1), Text],
        NQ_PARTICLES => &[Coords(3), Bytes(5)],
        NQ_BASELINE => &[Bytes(6), Coords(3), Angles(3)],
        _ => return common(kind),
    })
}

/// The two lowest flags each announce a byte: the volume and the attenuation.
fn netquake_sound(flags: u8) -> Parts {
    Some(match flags {
        0 => &[Bytes(4), Coords(3)],
        1 | 2 => &[Bytes(5), Coords(3)],
        3 => &[Bytes(6), Coords(3)],
        _ => return None,
    })
}

fn quakeworld(kind: u8) -> Parts {
    use self::kind::*;
    Some(match kind {
        QW_SMALL_KICK | QW_BIG_KICK => &[],
        CD_TRACK => &[Bytes(1)],
        STAT | QW_MUZZLE_FLASH => &[Bytes(2)],
        QW_PING => &[Bytes(3)],
        QW_ENTER_TIME | QW_LONG_STAT => &[Bytes(5)],
        PRINT => &[Bytes(1), Text],
        QW_USER_INFO => &[Bytes(5), Text],
        QW_SET_INFO => &[Bytes(1), Text, Text],
        INTERMISSION => &[Coords(3), Angles(3)],
        _ => return common(kind),
    })
}

fn temp_entity(family: Family, effect: u8) -> Parts {
    use self::effect::*;
    const BEAM: &[Part] = &[Bytes(3), Coords(6)];
    Some(match (family, effect) {
        _ if LIGHTNING.contains(&effect) => BEAM,
        (Family::NetQuake, NQ_BEAM) => BEAM,
        (Family::NetQuake, NQ_COLORED_EXPLOSION) => &[Bytes(3), Coords(3)],
        (Family::QuakeWorld, GUNSHOT | QW_BLOOD) => &[Bytes(2), Coords(3)],
        (Family::QuakeWorld, QW_LIGHTNING_BLOOD) | (_, ..=TELEPORT) => &[Bytes(1), Coords(3)],
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_partial_until_its_last_byte() {
        let gunshot = [23, 2, 0, 1, 0, 2, 0, 3];
        for length in 0..gunshot.len() {
            let start = &gunshot[..length];
            assert_eq!(frame(Family::NetQuake, Precision::Classic, start), Frame::Partial);
        }
        assert_eq!(frame(Family::NetQuake, Precision::Classic, &gunshot), Frame::Whole(8));
        assert_eq!(frame(Family::NetQuake, Precision::Wide, &gunshot), Frame::Partial);
        assert_eq!(frame(Family::QuakeWorld, Precision::Classic, &gunshot), Frame::Partial);
    }

    #[test]
    fn a_text_ends_at_its_nul() {
        let frame = |bytes| frame(Family::NetQuake, Precision::Classic, bytes);
        assert_eq!(frame(b"\x0d\0bot"), Frame::Partial);
        assert_eq!(frame(b"\x0d\0bot\0\x1b"), Frame::Whole(6));
        assert_eq!(frame(b"\x63\0"), Frame::Unknown);
    }

    #[test]
    fn numbers_are_rounded_and_wrapped_as_the_engine_does() {
        let mut bytes = Vec::new();
        Precision::Classic.push_coord(&mut bytes, -1.1);
        Precision::Classic.push_angle(&mut bytes, -90.0);
        Precision::Wide.push_angle(&mut bytes, 450.0);
        assert_eq!(bytes, [0xf7, 0xff, 192, 0, 64]);
    }
}
