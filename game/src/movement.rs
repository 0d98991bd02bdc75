//! What the numbers in `.flags`, `.movetype` and `.solid` mean to an engine.

use multiprogs_dat::truncate;

bitflags::bitflags! {
    /// The bits of `.flags` that engines know. A mod's own bits are kept.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: i32 {
        /// A monster that flies.
        const FLY = 1;
        /// A monster that swims.
        const SWIM = 2;
        /// Missiles hit it from further off.
        const MONSTER = 32;
        /// Monsters do not notice it.
        const NO_TARGET = 128;
        /// It is touched from further off.
        const ITEM = 256;
        /// It stands on its `groundentity`.
        const ON_GROUND = 512;
        /// A monster with too little floor under it.
        const PARTIAL_GROUND = 1024;
        /// A player who is jumping out of water.
        const WATER_JUMP = 2048;
    }
}

impl From<f32> for Flags {
    #[inline]
    fn from(number: f32) -> Self {
        Self::from_bits_retain(truncate(number))
    }
}

impl From<Flags> for f32 {
    #[inline]
    fn from(flags: Flags) -> Self {
        flags.bits() as f32
    }
}

/// `.movetype`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveType {
    /// Stands still.
    None = 0,
    /// A player on foot.
    Walk = 3,
    /// A monster, which falls but otherwise moves only when QuakeC says so.
    Step,
    /// Flies until it hits something.
    Fly,
    /// Falls until it lands.
    Toss,
    /// A door, a lift or a train.
    Push,
    /// Passes through everything.
    NoClip,
    /// Flies, and hits monsters from further off.
    FlyMissile,
    /// Falls and bounces.
    Bounce,
    /// Flies and bounces. The 2021 release gave this number to its gibs.
    BounceMissile,
    /// Moves with its `aiment`.
    Follow,
    /// A player whose view mvdsv steers.
    Lock = 15,
}

impl MoveType {
    /// The movetype with this number, if there is one.
    #[inline]
    pub fn numbered(number: i32) -> Option<Self> {
        Some(match number {
            0 => Self::None,
            3 => Self::Walk,
            4 => Self::Step,
            5 => Self::Fly,
            6 => Self::Toss,
            7 => Self::Push,
            8 => Self::NoClip,
            9 => Self::FlyMissile,
            10 => Self::Bounce,
            11 => Self::BounceMissile,
            12 => Self::Follow,
            15 => Self::Lock,
            _ => return None,
        })
    }

    /// What the field holds.
    #[inline]
    pub const fn number(self) -> f32 {
        self as u8 as f32
    }
}

/// `.solid`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solid {
    /// Nothing touches it.
    Not = 0,
    /// It is touched, but stops nothing.
    Trigger,
    /// Its box stops others.
    Box,
    /// Its brush model stops others.
    Bsp = 4,
}

impl Solid {
    /// Every number without a meaning of its own is some kind of box.
    #[inline]
    pub fn numbered(number: i32) -> Self {
        match number {
            0 => Self::Not,
            1 => Self::Trigger,
            4 => Self::Bsp,
            _ => Self::Box,
        }
    }

    /// What the field holds.
    #[inline]
    pub const fn number(self) -> f32 {
        self as u8 as f32
    }
}
