//! The faces of the map and of its brush models. Other models have none here.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use bstr::ByteSlice;
use glam::{Affine3A, Mat3, Vec3};
use hashbrown::HashMap;
use multiprogs_vm::{Entity, Fault, Str, Vector};

use super::table::{Int, Table};
use crate::bsp::{Face, Lumps};
use crate::{Game, angle_vectors};

/// Bounds the faces and corners that are kept. The largest maps have a few million.
const MAX_CORNERS: usize = 1 << 24;

/// A face with the box around it.
struct Surface {
    face: Face,
    low: Vec3,
    high: Vec3,
}

/// What has been read of the map so far.
#[derive(Default)]
pub struct Surfaces {
    map: OnceCell<Option<Rc<Lumps>>>,
    /// By the number of their model. A broken face is `None`.
    models: RefCell<HashMap<usize, Rc<[Option<Surface>]>>>,
    corners: Cell<usize>,
}

pub fn define(table: &Table) {
    table.in_world(434, "getsurfacenumpoints", |game: &Game, entity, number| {
        with_face(game, entity, number, |face, _| face.corners.len() as f32)
    });
    table.in_world(435, "getsurfacepoint", |game: &Game, entity, number, corner: Int| {
        with_face(game, entity, number, |face, place| {
            let corner = face.corners.get(corner.index());
            corner.map_or([0.0; 3], |&corner| place.transform_point3(corner).into())
        })
    });
    table.in_world(436, "getsurfacenormal", |game: &Game, entity, number| {
        with_face(game, entity, number, |face, place| {
            place.transform_vector3(face.normal).to_array()
        })
    });
    table.in_world(437, "getsurfacetexture", texture);
    table.in_world(438, "getsurfacenearpoint", nearest);
    table.in_world(439, "getsurfaceclippedpoint", |game: &Game, entity, number, point: Vector| {
        with_face(game, entity, number, |face, place| {
            let point = place.inverse().transform_point3(point.into());
            place.transform_point3(nearest_point(face, point)).to_array()
        })
    });
}

/// The surfaces of an entity's model, and what takes them to where the entity is.
fn model_of(game: &Game, entity: Entity) -> Option<(Rc<[Option<Surface>]>, Affine3A)> {
    let (vm, surfaces) = (&game.vm, &game.builtins.surfaces);
    let number = match &vm.text(vm.load(entity, game.fields.model))[..] {
        [b'*', digits @ ..] => digits.to_str().ok()?.parse().ok()?,
        name => game.is_part_of_map(name).then_some(0)?,
    };
    let map = surfaces.map.get_or_init(|| game.engine.map_file(game)).as_ref()?;
    let faces = map.faces_of(number)?;
    let read = |number| {
        let face = map.face(number).filter(|_| surfaces.corners.get() < MAX_CORNERS)?;
        surfaces.corners.update(|corners| corners + face.corners.len());
        let extreme = |pick: fn(Vec3, Vec3) -> Vec3| face.corners.iter().copied().reduce(pick);
        Some(Surface { low: extreme(Vec3::min)?, high: extreme(Vec3::max)?, face })
    };
    let mut models = surfaces.models.borrow_mut();
    let model = models.entry(number).or_insert_with(|| {
        let within_limit = faces.take_while(|_| {
            surfaces.corners.update(|corners| corners + 1);
            surfaces.corners.get() < MAX_CORNERS
        });
        within_limit.map(read).collect()
    });
    let [forward, right, up] = angle_vectors(vm.load(entity, game.fields.angles)).map(Vec3::from);
    let origin = vm.load(entity, game.fields.origin).into();
    let place = Affine3A::from_mat3_translation(Mat3::from_cols(forward, -right, up), origin);
    // Map editors leave angles on the world, which never turns.
    Some((model.clone(), if entity == Entity::WORLD { Affine3A::IDENTITY } else { place }))
}

/// Looks at one face. It gives zero if there is no such face.
fn with_face<T: Default>(
    game: &Game,
    entity: Entity,
    number: Int,
    look: impl FnOnce(&Face, Affine3A) -> T,
) -> T {
    let Some((model, place)) = model_of(game, entity) else { return T::default() };
    let surface = model.get(number.index()).and_then(Option::as_ref);
    surface.map(|surface| look(&surface.face, place)).unwrap_or_default()
}

fn texture(game: &Game, entity: Entity, number: Int) -> Result<Str, Fault> {
    let name = with_face(game, entity, number, |face, _| {
        game.builtins.surfaces.map.get()?.as_ref()?.texture_name(face)
    });
    name.map_or(Ok(Str::NULL), |name| game.vm.string(name))
}

/// The number of the face that is nearest to a point, or -1.
fn nearest(game: &Game, entity: Entity, point: Vector) -> f32 {
    let Some((model, place)) = model_of(game, entity) else { return -1.0 };
    game.vm.charge(model.len() as u64);
    let point = place.inverse().transform_point3(point.into());
    let (mut best, mut least) = (-1.0, f32::INFINITY);
    for (number, surface) in model.iter().enumerate() {
        if let Some(Surface { face, low, high }) = surface
            && point.max(*low).min(*high).distance_squared(point) < least
        {
            let distance = nearest_point(face, point).distance_squared(point);
            if distance < least {
                (best, least) = (number as f32, distance);
            }
        }
    }
    best
}

/// The point of a face that is nearest to another. Faces are convex.
fn nearest_point(face: &Face, point: Vec3) -> Vec3 {
    let edges = || face.corners.iter().zip(face.corners.iter().cycle().skip(1));
    let sides = || edges().map(|(&a, &b)| (b - a).cross(point - a).dot(face.normal));
    if sides().all(|side| side <= 0.0) || sides().all(|side| side >= 0.0) {
        return point - face.normal * (point - face.corners[0]).dot(face.normal);
    }
    let on_edges = edges().map(|(&a, &b)| {
        let share = (point - a).dot(b - a) / a.distance_squared(b).max(f32::MIN_POSITIVE);
        a.lerp(b, share.clamp(0.0, 1.0))
    });
    let distance = |candidate: &Vec3| candidate.distance_squared(point);
    on_edges.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(point)
}
