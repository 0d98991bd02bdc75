//! The spatial index: which entities are near a box or a line.
//!
//! Maps are wide and flat, so it is a grid of columns. An entity is listed in every column that
//! its box touches, and moving within those costs nothing. Large entities are listed in a second
//! layer of wider columns.

mod layer;

use std::cell::Cell;

use glam::{Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use crate::bounds::{Bounds, WideBounds};
use layer::{Layer, Run, Span};

const MIN_COLUMN_WIDTH: f32 = 64.0;
const MAX_COLUMNS_ACROSS: u16 = 128;
/// A coarse column is as wide as this many fine ones. It is for entities of more than its area.
const COARSENESS: u16 = 16;
/// Testing this many entities one by one is quicker than going through columns.
const FEW: usize = 16;

/// The entities that searches have found, in one grid or several.
#[derive(Default)]
pub struct Nearby(SmallVec<[(u64, u32); 8]>);

impl Nearby {
    /// Their numbers, in the order of their ranks.
    pub fn in_order(&mut self) -> impl Iterator<Item = u32> {
        self.0.sort_unstable();
        self.in_any_order()
    }

    pub fn in_any_order(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|&(_, entity)| entity)
    }
}

pub struct Grid {
    fine: Layer,
    coarse: Layer,
    /// By entity number.
    entries: Vec<Option<Entry>>,
    /// The numbers of the entities that it holds, in no order.
    members: Vec<u32>,
    searches: Cell<u64>,
}

struct Entry {
    bounds: WideBounds,
    rank: u64,
    home: Home,
    /// Where it is in [`Grid::members`].
    place: u32,
    /// The last search that found it, which will meet it again in its other columns.
    found_by: Cell<u64>,
}

/// The columns that list an entity.
#[derive(Clone, Copy, PartialEq)]
struct Home {
    is_coarse: bool,
    span: Span,
}

impl Grid {
    pub fn new(world: Bounds) -> Self {
        let extent = world.size().xy().max_element();
        let width = MIN_COLUMN_WIDTH.max(extent / f32::from(MAX_COLUMNS_ACROSS));
        let layer =
            |scale: u16| Layer::new(world, width * f32::from(scale), MAX_COLUMNS_ACROSS / scale);
        Self {
            fine: layer(1),
            coarse: layer(COARSENESS),
            entries: Vec::new(),
            members: Vec::new(),
            searches: Cell::new(0),
        }
    }

    /// Adds an entity, or moves it. No two may have the same `rank`.
    pub fn insert(&mut self, entity: u32, bounds: Bounds, rank: u64) {
        let home = self.home_for(bounds);
        if let Some(entry) = slot_of(&mut self.entries, entity)
            && entry.home == home
        {
            (entry.bounds, entry.rank) = (bounds.into(), rank);
            return;
        }
        self.remove(entity);
        self.layer_of(home).insert(entity, home.span);
        let place = self.members.len() as u32;
        self.members.push(entity);
        *slot_of(&mut self.entries, entity) =
            Some(Entry { bounds: bounds.into(), rank, home, place, found_by: Cell::new(0) });
    }

    /// Takes an entity out, if it is in.
    pub fn remove(&mut self, entity: u32) {
        let entry = self.entries.get_mut(entity as usize).and_then(Option::take);
        let Some(Entry { home, place, .. }) = entry else { return };
        self.layer_of(home).remove(entity, home.span);
        self.members.swap_remove(place as usize);
        if let Some(&moved) = self.members.get(place as usize)
            && let Some(entry) = &mut self.entries[moved as usize]
        {
            entry.place = place;
        }
    }

    /// An entity's rank, if it is in.
    pub fn rank(&self, entity: u32) -> Option<u64> {
        Some(self.entries.get(entity as usize)?.as_ref()?.rank)
    }

    /// How many entities it holds.
    pub fn population(&self) -> usize {
        self.members.len()
    }

    /// Finds the entities whose boxes touch `area`.
    pub fn touching(&self, area: Bounds, found: &mut Nearby) {
        let wide = area.into();
        self.gather(|layer| layer.span(area).runs(), |bounds| bounds.touches(wide), found);
    }

    /// Finds the entities that touch `area` and that `shape` may meet along a line. Only the
    /// columns along that line are searched.
    pub fn along(&self, [start, end]: [Vec3; 2], shape: Bounds, area: Bounds, found: &mut Nearby) {
        if self.members.is_empty() {
            return;
        }
        let swept = Bounds::between(start, end).swept_by(shape);
        let wide = [area, swept].map(WideBounds::from);
        let is_near = |bounds: WideBounds| bounds.touches(wide[0]) & bounds.touches(wide[1]);
        if self.fine.span(swept).size().min_element() <= 2 || start.y == end.y {
            return self.gather(|layer| layer.span(swept).runs(), is_near, found);
        }
        let across = (end - start).xy().perp();
        let is_met = |bounds: WideBounds| {
            let obstacle = Bounds::from(bounds).as_obstacle_to(shape);
            let off_line = across.dot(((obstacle.min + obstacle.max) * 0.5 - start).xy());
            is_near(bounds) && off_line.abs() <= across.abs().dot(obstacle.size().xy() * 0.5)
        };
        self.gather(|layer| layer.runs_along([start, end], shape), is_met, found);
    }

    /// Finds the wanted entities, all of which must be listed in the runs that `runs_in` gives.
    #[inline]
    fn gather<'a, Runs: Iterator<Item = Run>>(
        &'a self,
        runs_in: impl Fn(&'a Layer) -> Runs,
        is_wanted: impl Fn(WideBounds) -> bool,
        found: &mut Nearby,
    ) {
        self.searches.update(|count| count + 1);
        let this = self.searches.get();
        let mut search = |entities: &[u32]| {
            for &entity in entities {
                if let Some(entry) = &self.entries[entity as usize]
                    && is_wanted(entry.bounds)
                    && entry.found_by.replace(this) != this
                {
                    found.0.push((entry.rank, entity));
                }
            }
        };
        if self.members.len() <= FEW {
            return search(&self.members);
        }
        for layer in [&self.fine, &self.coarse].into_iter().filter(|layer| !layer.is_empty()) {
            for run in runs_in(layer) {
                layer.columns(run).iter().for_each(|column| search(column));
            }
        }
    }

    fn layer_of(&mut self, home: Home) -> &mut Layer {
        if home.is_coarse { &mut self.coarse } else { &mut self.fine }
    }

    fn home_for(&self, bounds: Bounds) -> Home {
        let span = self.fine.span(bounds);
        let is_coarse = span.size().element_product() > COARSENESS.pow(2);
        Home { is_coarse, span: if is_coarse { self.coarse.span(bounds) } else { span } }
    }
}

/// An entity's place in a table by entity number, which grows to have one.
#[inline]
pub fn slot_of<T>(table: &mut Vec<Option<T>>, entity: u32) -> &mut Option<T> {
    if entity as usize >= table.len() {
        table.resize_with(entity as usize + 1, || None);
    }
    &mut table[entity as usize]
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
        fn finds_all_that_a_full_search_does(boxes in boxes(), removed in 1..60u32, start in point(), end in point()) {
            let mut grid = Grid::new(Bounds::POINT.grown(Vec3::splat(1000.0)));
            // The second half are the first half's entities again, moved.
            (0..).zip(&boxes).for_each(|(number, &bounds)| grid.insert(number % 60, bounds, number.into()));
            (0..removed).for_each(|number| grid.remove(number));
            let all = || (0..).zip(&boxes[60..]).skip(removed as usize);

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
