//! Making and removing entities.

use multiprogs_vm::{Entity, Family, Fault, Str};

use crate::Game;
use crate::angles::turn_towards;

impl Game {
    /// Makes an entity whose fields are all zero.
    #[inline]
    pub fn spawn(&self) -> Result<Entity, Fault> {
        let index = self.engine.spawn(self)?;
        let entity = self.vm.claim(index)?;
        if !self.ownership.is_unused() || self.acting_addon().is_some() {
            self.note_spawn(index)?;
        }
        Ok(entity)
    }

    /// Removes an entity. Most of its fields stay, since mods go on reading them.
    #[inline]
    pub fn remove(&self, entity: Entity) {
        if self.is_removable(entity) {
            self.engine.remove(self, entity);
            self.release(entity);
        } else if !self.vm.is_live(entity) {
            // The mod may have gone on writing to it since it was first removed.
            self.release(entity);
        }
    }

    pub(crate) fn make_static(&self, entity: Entity) -> Result<(), Fault> {
        if self.is_removable(entity) {
            self.engine.make_static(self, entity)?;
            self.release(entity);
        }
        Ok(())
    }

    /// Whether an entity is in use, and is neither the world nor in a client's slot.
    #[inline]
    pub(crate) fn is_ordinary(&self, entity: Entity) -> bool {
        entity > self.vm.entity(self.client_slots()) && self.vm.is_live(entity)
    }

    #[inline]
    fn is_removable(&self, entity: Entity) -> bool {
        let is_ordinary = self.is_ordinary(entity);
        if !is_ordinary && self.vm.is_live(entity) {
            self.warn("the world and clients cannot be removed");
        }
        is_ordinary
    }

    fn release(&self, entity: Entity) {
        let (Some(gone), f) = (self.vm.fields_of(entity), &self.fields) else { return };
        for field in [f.takedamage, f.modelindex, f.colormap, f.skin, f.frame, f.solid] {
            gone.set(field, 0.0);
        }
        gone.set(f.model, Str::NULL);
        gone.set(f.origin, [0.0; 3]);
        gone.set(f.angles, [0.0; 3]);
        gone.set(f.nextthink, -1.0);
        if self.family() == Family::QuakeWorld {
            gone.set(f.classname, Str::NULL);
            gone.set(f.health, 0.0);
        }
        self.vm.release(entity);
        if !self.ownership.is_unused() {
            self.note_removal(entity);
        }
    }

    /// Turns an entity towards its `ideal_yaw`, by at most its `yaw_speed`.
    pub fn change_yaw(&self, entity: Entity) {
        let (Some(body), f) = (self.vm.fields_of(entity), &self.fields) else { return };
        let [pitch, yaw, roll] = body.get(f.angles);
        if let Some(yaw) = turn_towards(yaw, body.get(f.ideal_yaw), body.get(f.yaw_speed)) {
            body.set(f.angles, [pitch, yaw, roll]);
        }
    }
}
