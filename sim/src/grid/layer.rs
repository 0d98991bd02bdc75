//! A map divided into square columns of one width, each with a list of entities.

use glam::{U16Vec2, Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use crate::Bounds;

/// Most hold a few entities, which then need no further look-up in memory.
type Column = SmallVec<[u32; 4]>;

/// A row, and the first and the last of some columns in it.
pub type Run = (u16, u16, u16);

/// A rectangle of columns, both corners included.
#[derive(Clone, Copy, PartialEq)]
pub struct Span {
    low: U16Vec2,
    high: U16Vec2,
}

impl Span {
    /// How many columns it has in each direction.
    pub fn size(self) -> U16Vec2 {
        self.high - self.low + 1
    }

    pub fn runs(self) -> impl Iterator<Item = Run> {
        (self.low.y..self.high.y + 1).map(move |row| (row, self.low.x, self.high.x))
    }
}

pub struct Layer {
    corner: Vec2,
    columns_per_unit: f32,
    size: U16Vec2,
    /// Row by row.
    columns: Vec<Column>,
    population: usize,
}

impl Layer {
    /// Whatever lies outside `world` falls into the columns at its edge.
    pub fn new(world: Bounds, width: f32, most_across: u16) -> Self {
        let size = (world.size().xy() / width).as_u16vec2().min(U16Vec2::splat(most_across)) + 1;
        Self {
            corner: world.min.xy(),
            columns_per_unit: width.recip(),
            size,
            columns: vec![Column::new(); size.element_product() as usize],
            population: 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.population == 0
    }

    pub fn insert(&mut self, entity: u32, span: Span) {
        self.for_each_column(span, |column| column.push(entity));
        self.population += 1;
    }

    pub fn remove(&mut self, entity: u32, span: Span) {
        self.for_each_column(span, |column| {
            if let Some(place) = column.iter().rposition(|&other| other == entity) {
                column.swap_remove(place);
            }
        });
        self.population -= 1;
    }

    pub fn columns(&self, (row, west, east): Run) -> &[Column] {
        let row = (row * self.size.x) as usize;
        &self.columns[row + west as usize..=row + east as usize]
    }

    /// QuakeC can make a box inside out, or not a number; it still gets a valid span.
    #[inline]
    pub fn span(&self, bounds: Bounds) -> Span {
        let (a, b) = (self.column(bounds.min.xy()), self.column(bounds.max.xy()));
        Span { low: a.min(b), high: a.max(b) }
    }

    /// The columns that `shape` crosses along a line, which must not run due east or west.
    pub fn runs_along(&self, [start, end]: [Vec3; 2], shape: Bounds) -> impl Iterator<Item = Run> {
        let Span { low, high } = self.span(Bounds::between(start, end).swept_by(shape));
        let x_at = move |y: f32| {
            let share = ((y - start.y) / (end.y - start.y)).clamp(0.0, 1.0);
            start.x + share * (end.x - start.x)
        };
        let row_start = |row: u16| self.corner.y + f32::from(row) / self.columns_per_unit;
        (low.y..high.y + 1).map(move |row| {
            // The outermost rows reach to infinity.
            let south = if row == low.y { f32::NEG_INFINITY } else { row_start(row) };
            let north = if row == high.y { f32::INFINITY } else { row_start(row + 1) };
            let (a, b) = (x_at(south - shape.max.y), x_at(north - shape.min.y));
            let west = self.column(Vec2::new(a.min(b) + shape.min.x, 0.0)).x;
            let east = self.column(Vec2::new(a.max(b) + shape.max.x, 0.0)).x;
            (row, west, east.max(west))
        })
    }

    fn for_each_column(&mut self, Span { low, high }: Span, mut visit: impl FnMut(&mut Column)) {
        for row in low.y..=high.y {
            for x in low.x..=high.x {
                visit(&mut self.columns[(row * self.size.x + x) as usize]);
            }
        }
    }

    #[inline]
    fn column(&self, point: Vec2) -> U16Vec2 {
        ((point - self.corner) * self.columns_per_unit).as_u16vec2().min(self.size - 1)
    }
}
