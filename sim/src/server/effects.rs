//! Picks the temporary entities out of the raw messages that QuakeC writes.

use glam::Vec3;
use multiprogs_game::Datum;
use smallvec::SmallVec;

/// The byte that starts a temporary entity, in both protocols.
const TEMP_ENTITY: i32 = 23;

/// A short-lived sight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    /// What it looks like.
    pub kind: EffectKind,
    /// Where it is, or starts.
    pub at: Vec3,
    /// Where a beam ends.
    pub to: Option<Vec3>,
}

/// The kinds of [`Effect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    /// Sparks or blood.
    Impact,
    /// A rocket's or a grenade's.
    Explosion,
    /// Someone arrives or leaves.
    Teleport,
    /// Lightning.
    Beam,
}

impl EffectKind {
    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Impact => "impact",
            Self::Explosion => "explosion",
            Self::Teleport => "teleport",
            Self::Beam => "beam",
        }
    }
}

/// The message that is being written.
#[derive(Default)]
pub enum EffectReader {
    #[default]
    Idle,
    Started,
    Placing {
        kind: i32,
        /// A count or an owner may stand before the coordinates.
        has_detail: bool,
        coordinates: SmallVec<[f32; 6]>,
    },
}

impl EffectReader {
    /// Takes the next piece of a message, and returns the effect that it completes.
    pub fn read(&mut self, datum: Datum<'_>) -> Option<Effect> {
        match (&mut *self, datum) {
            (Self::Placing { kind, coordinates, .. }, Datum::Coord(value)) => {
                coordinates.push(value);
                let effect = effect(*kind, coordinates)?;
                *self = Self::Idle;
                return Some(effect);
            }
            (Self::Placing { has_detail: has_detail @ false, .. }, _) => *has_detail = true,
            (_, Datum::Byte(TEMP_ENTITY)) => *self = Self::Started,
            (Self::Started, Datum::Byte(kind)) => {
                *self = Self::Placing { kind, has_detail: false, coordinates: SmallVec::new() };
            }
            _ => *self = Self::Idle,
        }
        None
    }
}

/// `kind` is one of QuakeC's `TE_` numbers.
fn effect(kind: i32, coordinates: &[f32]) -> Option<Effect> {
    let point = |first: usize| coordinates.get(first..first + 3).map(Vec3::from_slice);
    let (kind, to) = match kind {
        3 | 4 => (EffectKind::Explosion, None),
        5 | 6 | 9 => (EffectKind::Beam, Some(point(3)?)),
        11 => (EffectKind::Teleport, None),
        _ => (EffectKind::Impact, None),
    };
    Some(Effect { kind, at: point(0)?, to })
}

#[test]
fn effects_are_found_among_other_messages() {
    use Datum::{Byte, Coord, Short};
    let scores = [Byte(14), Byte(23), Short(5)];
    let shot = [Byte(23), Byte(2), Byte(23), Coord(1.0), Coord(1.0), Coord(1.0)];
    let beam = [Byte(23), Byte(6), Short(1)].into_iter().chain([Coord(0.0); 6]);
    let mut reader = EffectReader::default();
    let data = scores.into_iter().chain(shot).chain(beam);
    let effects: Vec<_> = data.filter_map(|datum| reader.read(datum)).collect();
    let shot = Effect { kind: EffectKind::Impact, at: Vec3::ONE, to: None };
    let beam = Effect { kind: EffectKind::Beam, at: Vec3::ZERO, to: Some(Vec3::ZERO) };
    assert_eq!(effects, [shot, beam]);
}
