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

/// The entities that searches have found, in one grid or several.
#[derive(Default)]
pub struct Nearby(SmallVec<[(u64, u32); 8]>);

impl Nearby {
    /// Their numbers, in the order of their ranks.
    pub fn in_order(&mut self) -> impl Iterator<Item = u32> {
        self.0.sort_unstable();
        self.0.iter().map(|&(_, entity)| entity)
    }
}

/// Most hold a few entities, which then need no further look-up in memory.
type Column = SmallVec<[u32; 4]>;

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
    columns: Vec<Column>,
    /// By entity number.
    entries: Vec<Entry>,
    population: usize,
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
            columns: vec![Column::new(); size.element_product() as usize + 1],
            entries: Vec::new(),
            population: 0,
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
            self.population += 1;
        }
        self.entries[slot] = Entry { bounds, rank, span: Some(span), found_by: Cell::new(0) };
    }

    /// Takes an entity out, if it is in.
    pub fn remove(&mut self, entity: u32) {
        if let Some(span) =
            self.entries.get_mut(entity as usize).and_then(|entry| entry.span.take())
        {
            self.for_each_home(span, |column| column.retain(|&mut other| other != entity));
            self.population -= 1;
        }
    }

    /// An entity's rank, if it is in.
    pub fn rank(&self, entity: u32) -> Option<u64> {
        self.entries.get(entity as usize).and_then(|entry| entry.span.map(|_| entry.rank))
    }

    /// How many entities it holds.
    pub fn population(&self) -> usize {
        self.population
    }

    /// Finds the entities whose boxes touch `area`.
    pub fn touching(&self, area: Bounds, found: &mut Nearby) {
        let Span { low, high } = self.span(area);
        let runs = (low.y..=high.y).map(|row| (row, low.x, high.x));
        self.gather(runs, |bounds| bounds.touches(area), found);
    }

    /// Finds the entities that touch `area` and that `shape` may meet along a line. Only the
    /// columns along that line are searched.
    pub fn along(&self, [start, end]: [Vec3; 2], shape: Bounds, area: Bounds, found: &mut Nearby) {
        if self.population == 0 {
            return;
        }
        let swept = Bounds::between(start, end).swept_by(shape);
        let Span { low, high } = self.span(swept);
        let is_near = |bounds: Bounds| bounds.touches(area) && bounds.touches(swept);
        if (high - low).min_element() < 2 || start.y == end.y {
            return self.gather((low.y..=high.y).map(|row| (row, low.x, high.x)), is_near, found);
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
        let across = (end - start).xy().perp();
        let is_met = |bounds: Bounds| {
            let obstacle = bounds.as_obstacle_to(shape);
            let off_line = across.dot(((obstacle.min + obstacle.max) * 0.5 - start).xy());
            is_near(bounds) && off_line.abs() <= across.abs().dot(obstacle.size().xy() * 0.5)
        };
        self.gather((low.y..=high.y).map(run), is_met, found);
    }

    /// Searches runs of columns, each given as a row, a first column and a last.
    fn gather(
        &self,
        runs: impl Iterator<Item = (u32, u32, u32)>,
        is_wanted: impl Fn(Bounds) -> bool,
        found: &mut Nearby,
    ) {
        self.searches.update(|count| count + 1);
        let this = self.searches.get();
        let mut search = |columns: &[Column]| {
            for column in columns {
                for &entity in column {
                    let entry = &self.entries[entity as usize];
                    if is_wanted(entry.bounds) && entry.found_by.replace(this) != this {
                        found.0.push((entry.rank, entity));
                    }
                }
            }
        };
        for (row, west, east) in runs {
            let row = (row * self.size.x) as usize;
            search(&self.columns[row + west as usize..=row + east as usize]);
        }
        search(&self.columns[self.columns.len() - 1..]);
    }

    fn for_each_home(&mut self, Span { low, high }: Span, mut visit: impl FnMut(&mut Column)) {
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
            let (mut touching, mut along) = (Nearby::default(), Nearby::default());
            grid.touching(area, &mut touching);
            let expected = all().filter(|(_, bounds)| bounds.touches(area)).map(|(number, _)| number);
            prop_assert!(touching.in_order().eq(expected));

            grid.along([start, end], shape.grown(Vec3::ONE), area.grown(Vec3::ONE), &mut along);
            let along: Vec<_> = along.in_order().collect();
            for (number, bounds) in all() {
                let trace = BoxHull::new(bounds.as_obstacle_to(shape)).hull().trace(start, end);
                prop_assert!(along.contains(&number) || trace.fraction == 1.0 && !trace.start_solid);
            }
        }
    }
}
