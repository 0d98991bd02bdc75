//! Points and lines in one collision tree.
//!
//! The order of the float operations is that of mvdsv, so that the results are too.

use glam::Vec3;

use crate::Bounds;

/// A trace stops this far in front of what it hits, so that the next one starts in the open.
const SKIN: f32 = 1.0 / 32.0;

/// What fills a part of space: one of QuakeC's `CONTENT_` numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contents(pub i32);

#[expect(missing_docs, reason = "QuakeC's own names")]
impl Contents {
    pub const EMPTY: Self = Self(-1);
    pub const SOLID: Self = Self(-2);
    pub const WATER: Self = Self(-3);
    pub const SLIME: Self = Self(-4);
    pub const LAVA: Self = Self(-5);
    pub const SKY: Self = Self(-6);

    /// Whether one swims in it. Quake counts the sky.
    pub fn is_liquid(self) -> bool {
        self.0 <= Self::WATER.0
    }
}

/// The points whose dot product with `normal` is `distance`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    /// Points to the front.
    pub normal: Vec3,
    /// From the origin.
    pub distance: f32,
}

impl Plane {
    fn height_of(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.distance
    }

    fn flipped(self) -> Self {
        Self { normal: -self.normal, distance: -self.distance }
    }
}

/// The plane is held inline, so that a step down the tree reads one cache line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub plane: Plane,
    /// Front and back. A negative child is a leaf.
    pub children: [i32; 2],
}

/// How far a point got along a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HullTrace {
    /// The free part of the line, from 0 to 1.
    pub fraction: f32,
    /// Where the point stopped.
    pub end: Vec3,
    /// What stopped it; all zero if nothing did.
    pub plane: Plane,
    /// The line starts in solid.
    pub start_solid: bool,
    /// The line crosses open air.
    pub in_open: bool,
    /// The line crosses a liquid.
    pub in_water: bool,
}

impl HullTrace {
    /// Whether the line never leaves solid. The point then stays put, though `fraction` is 1.
    pub fn all_solid(&self) -> bool {
        !self.in_open && !self.in_water
    }
}

/// A tree that tells solid from free space, for the origin of a box of one size.
#[derive(Clone, Copy)]
pub struct Hull<'a> {
    nodes: &'a [Node],
    root: i32,
}

/// A point on the line being traced.
#[derive(Clone, Copy)]
struct Stop {
    point: Vec3,
    fraction: f32,
}

impl Stop {
    fn towards(self, other: Self, share: f32) -> Self {
        let share = share.clamp(0.0, 1.0);
        Self {
            point: self.point + share * (other.point - self.point),
            fraction: self.fraction + (other.fraction - self.fraction) * share,
        }
    }
}

/// How a walk along a piece of the line ended.
#[derive(PartialEq)]
enum Walk {
    /// It got to the end.
    Through,
    /// The piece begins in solid after free space; the caller knows the plane between them.
    Entered,
    /// The trace is complete.
    Stopped,
}

impl<'a> Hull<'a> {
    pub(super) fn new(nodes: &'a [Node], root: i32) -> Self {
        Self { nodes, root }
    }

    /// What fills the hull at a point.
    pub fn contents(&self, point: Vec3) -> Contents {
        let mut at = self.root;
        while let Some(node) = self.node(at) {
            at = node.children[usize::from(node.plane.height_of(point) < 0.0)];
        }
        Contents(at)
    }

    /// Moves a point until it enters solid. One that starts in solid may leave it.
    pub fn trace(&self, start: Vec3, end: Vec3) -> HullTrace {
        let mut trace = HullTrace {
            fraction: 1.0,
            end,
            plane: Plane::default(),
            start_solid: false,
            in_open: false,
            in_water: false,
        };
        let (from, to) = (Stop { point: start, fraction: 0.0 }, Stop { point: end, fraction: 1.0 });
        self.walk(self.root, from, to, &mut trace);
        if trace.all_solid() {
            trace.end = start;
        }
        trace
    }

    /// `None` for a leaf: as an index, a negative number is out of range.
    fn node(&self, at: i32) -> Option<&'a Node> {
        self.nodes.get(at as usize)
    }

    /// Visits the leaves between two stops, in order.
    fn walk(&self, mut at: i32, from: Stop, to: Stop, trace: &mut HullTrace) -> Walk {
        while let Some(node) = self.node(at) {
            let (first, last) = (node.plane.height_of(from.point), node.plane.height_of(to.point));
            match (first < 0.0, last < 0.0) {
                (false, false) => at = node.children[0],
                (true, true) => at = node.children[1],
                _ => return self.cross(node, [from, to], [first, last], trace),
            }
        }
        match Contents(at) {
            Contents::SOLID if trace.all_solid() => trace.start_solid = true,
            Contents::SOLID => return Walk::Entered,
            Contents::EMPTY => trace.in_open = true,
            _ => trace.in_water = true,
        }
        Walk::Through
    }

    fn cross(
        &self,
        node: &Node,
        ends: [Stop; 2],
        heights: [f32; 2],
        trace: &mut HullTrace,
    ) -> Walk {
        let ([from, to], [first, last]) = (ends, heights);
        let from_behind = first < 0.0;
        let middle = from.towards(to, first / (first - last));
        let near = self.walk(node.children[usize::from(from_behind)], from, middle, trace);
        if near != Walk::Through {
            return near;
        }
        let far = self.walk(node.children[usize::from(!from_behind)], middle, to, trace);
        if far != Walk::Entered {
            return far;
        }
        let (plane, skin) =
            if from_behind { (node.plane.flipped(), -SKIN) } else { (node.plane, SKIN) };
        let stop = from.towards(to, (first - skin) / (first - last));
        (trace.plane, trace.end, trace.fraction) = (plane, stop.point, stop.fraction);
        Walk::Stopped
    }
}

/// A solid box as a tree of six planes, so that it collides exactly as a brush does.
pub struct BoxHull([Node; 6]);

impl BoxHull {
    /// The hull that is solid within `bounds`.
    pub fn new(bounds: Bounds) -> Self {
        Self(std::array::from_fn(|side| {
            let (axis, outside) = (side / 2, Contents::EMPTY.0);
            let inside = if side == 5 { Contents::SOLID.0 } else { side as i32 + 1 };
            let (distance, children) = match side % 2 {
                0 => (bounds.max[axis], [outside, inside]),
                _ => (bounds.min[axis], [inside, outside]),
            };
            Node { plane: Plane { normal: Vec3::AXES[axis], distance }, children }
        }))
    }

    /// The view of it that answers queries.
    pub fn hull(&self) -> Hull<'_> {
        Hull::new(&self.0, 0)
    }
}
