//! Partitions space until each part has one kind of contents.

use crate::Bounds;
use crate::bsp::Contents;

/// A box full of one thing.
#[derive(Clone, Copy)]
pub struct Brush {
    pub bounds: Bounds,
    pub contents: Contents,
}

/// An axis-aligned plane, facing up its axis.
#[derive(Clone, Copy, PartialEq)]
pub struct Cut {
    pub axis: usize,
    pub at: f32,
}

pub enum Tree {
    Leaf(Brush),
    Split { cut: Cut, region: Bounds, front_and_back: Box<[Tree; 2]> },
}

impl Tree {
    /// Paints `brushes` in order over a `region` full of `background`.
    pub fn new(region: Bounds, background: Contents, brushes: &[Brush]) -> Self {
        let (mut background, mut visible) = (background, Vec::new());
        for brush in brushes.iter().filter(|brush| brush.bounds.overlaps(region)) {
            if brush.bounds.intersection(region) == region {
                background = brush.contents;
                visible.clear();
            } else if brush.contents != background || !visible.is_empty() {
                visible.push(*brush);
            }
        }
        let Some(cut) = best_cut(region, &visible) else {
            return Self::Leaf(Brush { bounds: region, contents: background });
        };
        let (mut front, mut back) = (region, region);
        (front.min[cut.axis], back.max[cut.axis]) = (cut.at, cut.at);
        match [front, back].map(|half| Self::new(half, background, &visible)) {
            [Self::Leaf(a), Self::Leaf(b)] if a.contents == b.contents => {
                Self::Leaf(Brush { bounds: region, ..a })
            }
            halves => Self::Split { cut, region, front_and_back: Box::new(halves) },
        }
    }

    pub fn leaves(&self) -> Vec<Brush> {
        match self {
            Self::Leaf(leaf) => vec![*leaf],
            Self::Split { front_and_back, .. } => {
                front_and_back.iter().flat_map(Self::leaves).collect()
            }
        }
    }
}

/// Of the brushes' sides within the region, the one that divides them most evenly and cleanly.
fn best_cut(region: Bounds, brushes: &[Brush]) -> Option<Cut> {
    let sides = brushes.iter().flat_map(|brush| [brush.bounds.min, brush.bounds.max]);
    let cuts = sides.flat_map(|corner| (0..3).map(move |axis| Cut { axis, at: corner[axis] }));
    let inner = cuts.filter(|cut| region.min[cut.axis] < cut.at && cut.at < region.max[cut.axis]);
    inner.min_by_key(|cut| {
        let front = brushes.iter().filter(|brush| brush.bounds.max[cut.axis] > cut.at).count();
        let back = brushes.iter().filter(|brush| brush.bounds.min[cut.axis] < cut.at).count();
        front.max(back) + front + back
    })
}
