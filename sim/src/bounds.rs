//! Axis-aligned boxes.

use glam::{Vec3, Vec3A};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The low corner.
    pub min: Vec3,
    /// The high corner.
    pub max: Vec3,
}

impl Bounds {
    /// A box of no size at the origin.
    pub const POINT: Self = Self::new([0.0; 3], [0.0; 3]);

    /// The box between two corners.
    pub const fn new(min: [f32; 3], max: [f32; 3]) -> Self {
        Self { min: Vec3::from_array(min), max: Vec3::from_array(max) }
    }

    /// The smallest box around two points.
    pub fn between(a: Vec3, b: Vec3) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    /// The length of each side.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// This box, moved.
    pub fn at(self, offset: Vec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    /// This box with a margin on every side.
    pub fn grown(self, margin: Vec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The space that `shape` covers while its origin stays within this box.
    pub fn swept_by(self, shape: Self) -> Self {
        Self { min: self.min + shape.min, max: self.max + shape.max }
    }

    /// The places where the origin of `shape` cannot be while this box is solid.
    pub fn as_obstacle_to(self, shape: Self) -> Self {
        Self { min: self.min - shape.max, max: self.max - shape.min }
    }

    /// The smallest box around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// What both boxes hold. It is inside out if they are apart.
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Whether the boxes share a point, if only on their surfaces.
    #[inline]
    pub fn touches(self, other: Self) -> bool {
        WideBounds::from(self).touches(other.into())
    }

    /// Whether the boxes share some volume.
    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmplt(other.max) & self.max.cmpgt(other.min)).all()
    }
}

/// A box whose corners each fill a vector register, for those that are tested over and over.
#[derive(Clone, Copy)]
pub(crate) struct WideBounds {
    min: Vec3A,
    max: Vec3A,
}

impl WideBounds {
    #[inline]
    pub fn touches(self, other: Self) -> bool {
        (self.min.cmple(other.max) & self.max.cmpge(other.min)).all()
    }
}

impl From<Bounds> for WideBounds {
    #[inline]
    fn from(Bounds { min, max }: Bounds) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

impl From<WideBounds> for Bounds {
    #[inline]
    fn from(WideBounds { min, max }: WideBounds) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}
