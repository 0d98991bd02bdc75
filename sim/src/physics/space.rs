//! What is where: the map, the brush models that entities carry, and the index of linked boxes.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::{Vec3, vec3};
use hashbrown::HashMap;
use multiprogs_game::{Flags, MoveType, Solid, link_rank};
use multiprogs_vm::{Fault, Func};

use super::Edict;
use crate::Bounds;
use crate::bsp::{Bsp, Contents, Model};
use crate::grid::{Grid, Nearby, slot_of};

/// Items reach further sideways, to be easier to pick up.
const ITEM_MARGIN: Vec3 = vec3(15.0, 15.0, 0.0);
/// The model index of the world. The map's other models follow it.
const WORLD_INDEX: usize = 1;
/// The most that the files of imported models may come to.
const MAX_IMPORTED_BYTES: usize = 256 << 20;

pub struct Space {
    pub map: Rc<Bsp>,
    /// Other maps that serve as models, by model index.
    imported: RefCell<HashMap<usize, Bsp>>,
    imported_bytes: Cell<usize>,
    pub(super) brushes: RefCell<Grid>,
    pub(super) boxes: RefCell<Grid>,
    pub(super) triggers: RefCell<Grid>,
    /// What is not solid at all, which pushers still carry.
    pub(super) ghosts: RefCell<Grid>,
    /// By entity number, the kind that it was when it was linked, if it is.
    kinds: RefCell<Vec<Option<Solid>>>,
    links_made: Cell<u64>,
    /// By entity number, the last question to [`Space::contents_around`] and its answer.
    surroundings: RefCell<Vec<Option<(Vec3, Contents)>>>,
}

impl Space {
    pub fn new(map: Rc<Bsp>) -> Self {
        let [brushes, boxes, triggers, ghosts] =
            [(); 4].map(|()| Grid::new(map.world().bounds).into());
        Self {
            map,
            imported: RefCell::default(),
            imported_bytes: Cell::new(0),
            brushes,
            boxes,
            triggers,
            ghosts,
            kinds: RefCell::default(),
            links_made: Cell::new(0),
            surroundings: RefCell::default(),
        }
    }

    /// The model index of the map's model `*number`, if it has one.
    pub fn index_of_own_model(&self, number: usize) -> Option<usize> {
        self.map.model(number).map(|_| WORLD_INDEX + number)
    }

    /// The number of the map's own model that has this model index.
    pub fn own_model_at(&self, index: f32) -> Option<usize> {
        (index as usize).checked_sub(WORLD_INDEX).filter(|&number| number < self.map.model_count())
    }

    /// The lowest model index that the map does not use.
    pub fn first_free_index(&self) -> usize {
        WORLD_INDEX + self.map.model_count()
    }

    pub fn import(&self, index: usize, model: Bsp) -> Result<(), Fault> {
        let bytes = self.imported_bytes.get() + model.file_size();
        if bytes > MAX_IMPORTED_BYTES {
            let limit = MAX_IMPORTED_BYTES >> 20;
            return Err(Fault::host(format!("the precached .bsp models exceed {limit} MiB")));
        }
        self.imported_bytes.set(bytes);
        self.imported.borrow_mut().insert(index, model);
        Ok(())
    }

    /// Looks at the brush model with this model index, if there is one.
    pub fn with_model<T>(&self, index: f32, look: impl FnOnce(&Bsp, &Model) -> T) -> Option<T> {
        let index = index as usize;
        match self.map.model(index.checked_sub(WORLD_INDEX)?) {
            Some(model) => Some(look(&self.map, model)),
            None => self.imported.borrow().get(&index).map(|bsp| look(bsp, bsp.world())),
        }
    }

    /// An entity's [`link_rank`], unless it was not solid at all when it was last linked.
    pub fn rank_of(&self, entity: u32) -> Option<u64> {
        [&self.boxes, &self.triggers, &self.brushes].iter().find_map(|it| it.borrow().rank(entity))
    }

    /// What fills the world at an entity's origin. Monsters ask in every frame, but step in few.
    pub(super) fn contents_around(&self, entity: u32, origin: Vec3) -> Contents {
        let all = &mut *self.surroundings.borrow_mut();
        let last = slot_of(all, entity);
        *last = last.filter(|&(point, _)| point == origin);
        last.get_or_insert_with(|| (origin, self.map.contents(origin))).1
    }

    fn grid_for(&self, solid: Solid) -> &RefCell<Grid> {
        match solid {
            Solid::Not => &self.ghosts,
            Solid::Trigger => &self.triggers,
            Solid::Box => &self.boxes,
            Solid::Bsp => &self.brushes,
        }
    }

    /// Puts an entity into the grid for its kind.
    fn file(&self, entity: u32, solid: Solid, reach: Bounds) {
        self.note_kind(entity, Some(solid));
        let [map, corners] = [self.map.world().bounds, reach].map(|it| [it.min, it.max]);
        let serial = self.links_made.replace(self.links_made.get() + 1);
        let rank = link_rank(map, corners, solid == Solid::Trigger, serial);
        self.grid_for(solid).borrow_mut().insert(entity, reach, rank);
    }

    /// If an entity's kind has changed, this takes it out of the grid that it was in.
    fn note_kind(&self, entity: u32, kind: Option<Solid>) {
        let old = std::mem::replace(slot_of(&mut self.kinds.borrow_mut(), entity), kind);
        if let Some(old) = old.filter(|&old| Some(old) != kind) {
            self.grid_for(old).borrow_mut().remove(entity);
        }
    }
}

impl Edict<'_> {
    /// Makes this the brush that stands for the map. Mods tell a wall by that.
    pub fn become_world(self) {
        self.set(self.game.fields.modelindex, WORLD_INDEX as f32);
        self.set(self.game.fields.solid, Solid::Bsp.number());
        self.set(self.game.fields.movetype, MoveType::Push.number());
    }

    /// Brings `absmin`, `absmax` and the index up to date with where the entity is.
    pub fn link(self) {
        let (index, space) = (self.index(), &self.physics.space);
        if index == 0 || !self.is_live() {
            return;
        }
        // Moves stop just short of a surface, so boxes must reach a little further to meet.
        let margin = if self.is(Flags::ITEM) { ITEM_MARGIN } else { Vec3::ONE };
        let reach = self.shape().at(self.origin()).grown(margin);
        self.set_absmin(reach.min);
        self.set_absmax(reach.max);
        space.file(index, self.solid(), reach);
    }

    pub fn unlink(self) {
        self.physics.space.note_kind(self.index(), None);
    }

    /// Links the entity, then sets off the triggers that it is in.
    pub(super) fn link_and_touch(self) -> Result<(), Fault> {
        self.link();
        if self.index() == 0 || self.solid() == Solid::Not {
            return Ok(());
        }
        let mut triggers = Nearby::default();
        self.physics.space.triggers.borrow().touching(self.reach(), &mut triggers);
        for trigger in triggers.in_order().map(|index| self.numbered(index)) {
            self.physics.count_touch()?;
            if trigger.id != self.id && trigger.solid() == Solid::Trigger {
                trigger.touched_by(self)?;
            }
        }
        Ok(())
    }

    /// Runs the entity's `touch`, if it has one and is still there.
    pub(super) fn touched_by(self, other: Self) -> Result<(), Fault> {
        if self.touch() == Func::NULL || self.solid() == Solid::Not {
            return Ok(());
        }
        self.physics.publish_time(self.game);
        self.game.touch(self.id, other.id)
    }

    /// Two entities have met: each touches the other.
    pub(super) fn impact(self, other: Self) -> Result<(), Fault> {
        self.touched_by(other)?;
        other.touched_by(self)
    }
}
