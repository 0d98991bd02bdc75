//! Says a NetQuake message in QuakeWorld's protocol.

use multiprogs_game::protocol::grammar::{Precision, effect, kind};

// A client ends its game on a number past these.
const SLOTS: u8 = 32;
const STATS: u8 = 32;
const LIGHT_STYLES: u8 = 64;
const PATTERN_SIZE: usize = 64;

const PRINT_HIGH: u8 = 2;
/// Clients that know the grappling beam draw it for lightning whose owner is this much too low.
const BEAM_OWNER_OFFSET: u16 = 1288;

/// What becomes of a message.
#[derive(Debug, PartialEq, Eq)]
pub enum Translation {
    /// These messages are sent in its place.
    Send(Vec<u8>),
    /// QuakeWorld's intermission holds a camera, which each client must be given.
    Intermission,
    /// It has no equal; this names it.
    Drop(String),
}

/// How many names the client's lists hold, which messages may refer to by index.
#[derive(Clone, Copy)]
pub struct Listed {
    pub models: u32,
    pub sounds: u32,
}

/// Translates one whole message.
pub fn translate(message: &[u8], precision: Precision, listed: Listed) -> Translation {
    use self::kind::*;
    let is_listed = |index: u8, count: u32| (1..=count).contains(&u32::from(index));
    let send = |parts: &[&[u8]]| Translation::Send(parts.concat());
    match *message {
        [NOTHING | DISCONNECT | COMMAND | SET_ANGLES | STOP_SOUND | DAMAGE | PAUSE, ..]
        | [CENTER_PRINT | KILLED_MONSTER | FOUND_SECRET | FINALE | SELL_SCREEN, ..]
        | [FRAGS, ..SLOTS, ..] => send(&[message]),
        [LIGHT_STYLE, ..LIGHT_STYLES, ref text @ ..] if text.len() <= PATTERN_SIZE => {
            send(&[message])
        }
        [STATIC, model, ..] if is_listed(model, listed.models) => send(&[message]),
        [STATIC_SOUND, .., sound, _, _] if is_listed(sound, listed.sounds) => send(&[message]),
        [STAT, ..STATS, ..] => send(&[&[QW_LONG_STAT], &message[1..]]),
        [PRINT, ref text @ ..] => send(&[&[PRINT, PRINT_HIGH], text]),
        [CD_TRACK, track, _loop_track] => send(&[&[CD_TRACK, track]]),
        [INTERMISSION] => Translation::Intermission,
        // Newer clients hide the status bar and the weapon on this comment.
        [NQ_CUTSCENE, ref text @ ..] => {
            send(&[&[COMMAND], b"//cutscene\n\0", &[CENTER_PRINT], text])
        }
        [NQ_FLASH] => send(&[&[COMMAND], b"bf\n\0"]),
        [NQ_NAME, slot @ ..SLOTS, ref name @ .., 0] => {
            let arrival = [QW_PING, slot, 0, 0, QW_ENTER_TIME, slot, 0, 0, 0, 0];
            send(&[&set_info(slot, "name", name), &arrival])
        }
        [NQ_COLORS, slot @ ..SLOTS, colors] => {
            let set = |key, color: u8| set_info(slot, key, color.min(13).to_string().as_bytes());
            send(&[&set("topcolor", colors >> 4), &set("bottomcolor", colors & 15)])
        }
        [NQ_PARTICLES, ref origin @ .., _, _, _, count, color] => {
            particles(origin, color.into(), count.into())
        }
        [TEMP_ENTITY, effect, ref rest @ ..] => temp_entity(effect, rest, precision),
        _ => Translation::Drop(format!("message {}", message[0])),
    }
}

fn set_info(slot: u8, key: &str, value: &[u8]) -> Vec<u8> {
    [&[kind::QW_SET_INFO, slot], key.as_bytes(), b"\0", value, b"\0"].concat()
}

fn temp_entity(effect: u8, rest: &[u8], precision: Precision) -> Translation {
    match (effect, rest) {
        (effect::GUNSHOT, origin) => send_effect(&[effect::GUNSHOT, 1], origin),
        (effect::NQ_COLORED_EXPLOSION, _) => {
            send_effect(&[effect::EXPLOSION], &rest[..3 * precision.coord_size()])
        }
        (effect::NQ_BEAM, &[low, high, ref ends @ ..]) => {
            let owner = (u16::from_le_bytes([low, high]) % 1024).wrapping_sub(BEAM_OWNER_OFFSET);
            let [low, high] = owner.to_le_bytes();
            send_effect(&[effect::LIGHTNING[0], low, high], ends)
        }
        _ => send_effect(&[effect], rest),
    }
}

/// The temporary entity that looks like a burst of particles at the encoded `origin`.
pub fn particles(origin: &[u8], color: i32, count: i32) -> Translation {
    match (color, count) {
        (_, 255) => send_effect(&[effect::EXPLOSION], origin),
        // These are the palette's reds and its fiery colours.
        (64..80, _) => send_effect(&[effect::QW_BLOOD, 1], origin),
        (224..240, _) => send_effect(&[effect::QW_LIGHTNING_BLOOD], origin),
        _ => Translation::Drop("particles that are not blood or fire".to_owned()),
    }
}

fn send_effect(head: &[u8], place: &[u8]) -> Translation {
    Translation::Send([&[kind::TEMP_ENTITY], head, place].concat())
}

#[cfg(test)]
mod tests {
    use multiprogs_dat::Family;
    use multiprogs_game::protocol::grammar::{Frame, frame};

    use super::*;

    const LISTED: Listed = Listed { models: 10, sounds: 10 };

    #[track_caller]
    fn check(netquake: &[u8], quakeworld: &[u8]) {
        let translation = translate(netquake, Precision::Classic, LISTED);
        assert_eq!(translation, Translation::Send(quakeworld.to_vec()));
    }

    #[test]
    fn messages_take_quakeworlds_form() {
        check(b"\x08hi\0", b"\x08\x02hi\0");
        check(&[3, 12, 1, 2, 3, 4], &[38, 12, 1, 2, 3, 4]);
        check(&[32, 3, 4], &[32, 3]);
        check(&[17, 5, 0x4f], b"\x33\x05topcolor\x004\0\x33\x05bottomcolor\x0013\0");
        check(&[23, 2, 1, 2, 3, 4, 5, 6], &[23, 2, 1, 1, 2, 3, 4, 5, 6]);
        check(&[23, 12, 1, 2, 3, 4, 5, 6, 230, 5], &[23, 3, 1, 2, 3, 4, 5, 6]);
        check(&[18, 1, 2, 3, 4, 5, 6, 0, 0, 0, 20, 73], &[23, 12, 1, 1, 2, 3, 4, 5, 6]);
    }

    #[test]
    fn numbers_that_would_end_a_client_are_dropped() {
        for message in [&[14, 32, 0, 0][..], &[3, 32, 0, 0, 0, 0], b"\x0c\x40a\0", b"\x0d\xffa\0"] {
            assert!(matches!(translate(message, Precision::Classic, LISTED), Translation::Drop(_)));
        }
    }

    #[test]
    fn every_translation_is_a_run_of_whole_quakeworld_messages() {
        let mut random = fastrand::Rng::with_seed(11);
        let mut sent = 0;
        for precision in [Precision::Classic, Precision::Wide].repeat(10_000) {
            let mut bytes: Vec<u8> = (0..40).map(|_| random.u8(..40)).collect();
            bytes.push(0);
            let Frame::Whole(length) = frame(Family::NetQuake, precision, &bytes) else { continue };
            let Translation::Send(translation) = translate(&bytes[..length], precision, LISTED)
            else {
                continue;
            };
            sent += 1;
            let mut rest = &translation[..];
            while let Frame::Whole(length) = frame(Family::QuakeWorld, precision, rest) {
                rest = &rest[length..];
            }
            assert_eq!(rest, b"", "from {bytes:?}");
        }
        assert!(sent > 5_000);
    }
}
