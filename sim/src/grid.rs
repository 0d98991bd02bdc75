//! The spatial index: which entities are near a box or a line.
//!
//! Maps are wide and flat, so it is a grid of columns. An entity is listed in every column that
//! its box touches, and moving within those costs nothing.

use std::cell::Cell;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use crate::Bounds;

const MIN_COLUMN_WIDTH: f32 = 64.0;
const MAX_COLUMNS_ACROSS: f32 = 128.0;
/// An entity that covers more columns than this is kept aside, and offered to every query.
const MAX_COLUMNS_COVERED: u32 = 256;

/// Entity numbers, in the order of their ranks.
pub type Nearby = SmallVec<[u32; 16]>;

/// A rectangle of columns, both corners included.
#[derive(Clone, Copy, PartialEq)]
struct Span {
    low: UVec2,
    high: UVec2,
}

pub struct Grid {
    corner: Vec2,
    columns_per_unit: f32,
    size: UVec2,
    /// Row by row, and last the list of oversized entities.
    columns: Vec<Vec<u32>>,
    /// By entity number.
    entries: Vec<Entry>,
    searches: Cell<u64>,
}

#[derive(Clone, Default)]
struct Entry {
    bounds: Bounds,
    rank: u64,
    /// `None` while the entity is not in the grid.
    span: Option<Span>,
    /// The last search that found it, which will meet it again in its other columns.
    found_by: Cell<u64>,
}

impl Grid {
    /// Whatever lies outside `world` falls into the columns at its edge.
    pub fn new(world: Bounds) -> Self {
        let extent = world.size().xy();
        let width = MIN_COLUMN_WIDTH.max(extent.max_element() / MAX_COLUMNS_ACROSS);
        let size = (extent / width).as_uvec2().min(UVec2::splat(MAX_COLUMNS_ACROSS as u32)) + 1;
        Self {
            corner: world.min.xy(),
            columns_per_unit: width.recip(),
            size,
            columns: vec![Vec::new(); size.element_product() as usize + 1],
            entries: Vec::new(),
            searches: Cell::new(0),
        }
    }

    /// Adds an entity, or moves it. No two may have the same `rank`.
    pub fn insert(&mut self, entity: u32, bounds: Bounds, rank: u64) {
        let (slot, span) = (entity as usize, self.span(bounds));
        if slot >= self.entries.len() {
            self.entries.resize(slot + 1, Entry::default());
        }
        if self.entries[slot].span != Some(span) {
            self.remove(entity);
            self.for_each_home(span, |column| column.push(entity));
        }
        self.entries[slot] = Entry { bounds, rank, span: Some(span), found_by: Cell::new(0) };
    }

    /// Takes an entity out, if it is in.
    pub fn remove(&mut self, entity: u32) {
        if let Some(span) =
            self.entries.get_mut(entity as usize).and_then(|entry| entry.span.take())
        {
            self.for_each_home(span, |column| column.retain(|&other| other != entity));
        }
    }

    /// The entities whose boxes touch `area`.
    pub fn touching(&self, area: Bounds) -> Nearby {
        let Span { low, high } = self.span(area);
        self.gather(area, (low.y..=high.y).map(|row| (row, low.x, high.x)))
    }

    /// The entities that touch `area` and that `shape` may meet between `start` and `end`.
    /// Only the columns along the line are searched.
    pub fn along(&self, start: Vec3, end: Vec3, shape: Bounds, area: Bounds) -> Nearby {
        let Span { low, high } = self.span(Bounds::between(start, end).swept_by(shape));
        if (high - low).min_element() < 2 || start.y == end.y {
            return self.gather(area, (low.y..=high.y).map(|row| (row, low.x, high.x)));
        }
        let x_at = |y: f32| {
            let share = ((y - start.y) / (end.y - start.y)).clamp(0.0, 1.0);
            start.x + share * (end.x - start.x)
        };
        let row_start = |row: u32| self.corner.y + row as f32 / self.columns_per_unit;
        let run = |row: u32| {
            // The outermost rows reach to infinity.
            let south = if row == low.y { f32::NEG_INFINITY } else { row_start(row) };
            let north = if row == high.y { f32::INFINITY } else { row_start(row + 1) };
            let (a, b) = (x_at(south - shape.max.y), x_at(north - shape.min.y));
            let west = self.column(Vec2::new(a.min(b) + shape.min.x, 0.0)).x;
            let east = self.column(Vec2::new(a.max(b) + shape.max.x, 0.0)).x;
            (row, west, east.max(west))
        };
        self.gather(area, (low.y..=high.y).map(run))
    }

    /// Searches runs of columns, each given as a row, a first column and a last.
    fn gather(&self, area: Bounds, runs: impl Iterator<Item = (u32, u32, u32)>) -> Nearby {
        self.searches.update(|count| count + 1);
        let (mut found, this) = (Nearby::new(), self.searches.get());
        let mut search = |columns: &[Vec<u32>]| {
            for column in columns {
                for &entity in column {
                    let entry = &self.entries[entity as usize];
                    if entry.bounds.touches(area) && entry.found_by.replace(this) != this {
                        found.push(entity);
                    }
                }
            }
        };
        for (row, west, east) in runs {
            let row = (row * self.size.x) as usize;
            search(&self.columns[row + west as usize..=row + east as usize]);
        }
        search(&self.columns[self.columns.len() - 1..]);
        found.sort_unstable_by_key(|&entity| self.entries[entity as usize].rank);
        found
    }

    fn for_each_home(&mut self, Span { low, high }: Span, mut visit: impl FnMut(&mut Vec<u32>)) {
        if (high - low + 1).element_product() > MAX_COLUMNS_COVERED {
            return self.columns.last_mut().into_iter().for_each(visit);
        }
        for row in low.y..=high.y {
            for x in low.x..=high.x {
                visit(&mut self.columns[(row * self.size.x + x) as usize]);
            }
        }
    }

    /// QuakeC can make a box inside out, or not a number; it still gets a valid span.
    fn span(&self, bounds: Bounds) -> Span {
        let (a, b) = (self.column(bounds.min.xy()), self.column(bounds.max.xy()));
        Span { low: a.min(b), high: a.max(b) }
    }

    fn column(&self, point: Vec2) -> UVec2 {
        ((point - self.corner) * self.columns_per_unit).as_uvec2().min(self.size - 1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::bsp::BoxHull;

    fn point() -> impl Strategy<Value = Vec3> {
        (-1500f32..1500.0, -1500f32..1500.0, -40f32..40.0).prop_map(Vec3::from)
    }

    fn boxes() -> impl Strategy<Value = Vec<Bounds>> {
        let radius = prop_oneof![20 => 1f32..100.0, 1 => 500f32..900.0];
        let one = (point(), radius).prop_map(|(at, r)| Bounds::POINT.grown(Vec3::splat(r)).at(at));
        prop::collection::vec(one, 120)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn finds_all_that_a_full_search_does(boxes in boxes(), start in point(), end in point()) {
            let mut grid = Grid::new(Bounds::POINT.grown(Vec3::splat(1000.0)));
            // The second half are the first half's entities again, moved.
            (0..).zip(&boxes).for_each(|(number, &bounds)| grid.insert(number % 60, bounds, number.into()));
            grid.remove(0);
            let all = || (0..).zip(&boxes[60..]).skip(1);

            let shape = Bounds::new([-16.0, -16.0, -24.0], [40.0, 70.0, 32.0]);
            let area = Bounds::between(start, end).swept_by(shape);
            let touching: Nearby = all().filter(|(_, b)| b.touches(area)).map(|(n, _)| n).collect();
            prop_assert_eq!(grid.touching(area), touching);

            let along = grid.along(start, end, shape.grown(Vec3::ONE), area.grown(Vec3::ONE));
            for (number, bounds) in all() {
                let trace = BoxHull::new(bounds.as_obstacle_to(shape)).hull().trace(start, end);
                prop_assert!(along.contains(&number) || trace.fraction == 1.0 && !trace.start_solid);
            }
        }
    }
}
