//! What is where: the map, the brush models that entities carry, and the index of linked boxes.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::{Vec3, vec3};
use hashbrown::HashMap;
use multiprogs_vm::{Fault, Func};

use super::{Edict, Flags, MoveType, Solid};
use crate::Bounds;
use crate::bsp::{Bsp, Model};
use crate::grid::{Grid, Nearby};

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
    links_made: Cell<u64>,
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
            links_made: Cell::new(0),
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

    /// Where an entity that is linked now stands among others that one move meets, which decides
    /// ties and the order of touches. Quake halves the map four times, files each entity under the
    /// smallest part that holds it, and visits the parts depth first, oldest link first.
    fn rank(&self, reach: Bounds) -> u64 {
        let (mut part, mut visited_before) = (self.map.world().bounds, 0);
        for parts_in_lower_half in [15, 7, 3, 1] {
            let axis = usize::from(part.size().x <= part.size().y);
            let middle = 0.5 * (part.min[axis] + part.max[axis]);
            if reach.min[axis] > middle {
                part.min[axis] = middle;
                visited_before += 1 + parts_in_lower_half;
            } else if reach.max[axis] < middle {
                part.max[axis] = middle;
                visited_before += 1;
            } else {
                break;
            }
        }
        visited_before << 56 | self.links_made.replace(self.links_made.get() + 1)
    }

    /// Keeps an entity in one grid, or in none.
    fn file(&self, entity: u32, home: Option<(&RefCell<Grid>, Bounds)>) {
        for grid in [&self.brushes, &self.boxes, &self.triggers, &self.ghosts] {
            match home {
                Some((home, bounds)) if std::ptr::eq(home, grid) => {
                    grid.borrow_mut().insert(entity, bounds, self.rank(bounds));
                }
                _ => grid.borrow_mut().remove(entity),
            }
        }
    }
}

impl Edict<'_> {
    /// Makes this the brush that stands for the map. Mods tell a wall by that.
    pub fn become_world(self) {
        self.set(self.game.fields.modelindex, WORLD_INDEX as f32);
        self.set(self.game.fields.solid, Solid::Bsp as u8 as f32);
        self.set(self.game.fields.movetype, MoveType::Push as u8 as f32);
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
        let grid = match self.solid() {
            Solid::Not => &space.ghosts,
            Solid::Trigger => &space.triggers,
            Solid::Box => &space.boxes,
            Solid::Bsp => &space.brushes,
        };
        space.file(index, Some((grid, reach)));
    }

    pub fn unlink(self) {
        self.physics.space.file(self.index(), None);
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
