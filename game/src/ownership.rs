//! Which addon each entity is owed to, so that they leave with it and cannot crowd the mod out.
//!
//! What the mod makes when an addon calls it counts against the addon's share. But the mod may rely on
//! such an entity, so it does not leave with the addon.

use std::cell::{Cell, RefCell};

use multiprogs_vm::{Actor, Entity, Fault, MAX_PROGS, ProgsId};

use crate::Game;

/// One part in this many of the server's entities is kept for the mod.
const RESERVE: u32 = 8;
/// For how many seconds a removed entity still counts, as servers let its slot rest.
const REST: f32 = 1.0;

#[derive(Clone, Copy, Default)]
struct Account {
    held: u32,
    /// How many it has removed since the time `resting_since`.
    resting: u32,
    resting_since: f32,
    is_overdrawn: bool,
}

impl Account {
    fn slots_taken(self, now: f32) -> u32 {
        self.held + if now - self.resting_since <= REST { self.resting } else { 0 }
    }
}

pub(crate) struct Ownership {
    /// By entity. It stays empty until an addon makes one.
    owners: RefCell<Vec<Option<Actor>>>,
    accounts: [Cell<Account>; MAX_PROGS],
}

impl Default for Ownership {
    fn default() -> Self {
        Ownership {
            owners: RefCell::default(),
            accounts: [(); MAX_PROGS].map(|()| Cell::default()),
        }
    }
}

impl Ownership {
    #[inline]
    pub fn is_unused(&self) -> bool {
        self.owners.borrow().is_empty()
    }

    fn account(&self, addon: ProgsId) -> &Cell<Account> {
        &self.accounts[usize::from(addon.0)]
    }
}

impl Game {
    /// Records who a new entity is owed to, and holds the addons to their shares.
    #[inline(never)]
    pub(crate) fn note_spawn(&self, index: u32) -> Result<(), Fault> {
        let owner = self.vm.actor();
        self.set_owner(index, owner);
        if !self.vm.config().isolate {
            return Ok(());
        }
        let share = self.shares.entities;
        if let Some(Actor { addon, .. }) = owner
            && u64::from(self.ownership.account(addon).get().held) > share.amount
        {
            let (amount, cvar) = (share.amount, share.cvar);
            let complaint =
                format!("it holds more than its share of {amount} entities; see {cvar}");
            return self.has_too_many(addon, complaint);
        }
        // Servers hand out the lowest slot that they can, so a high one means that few are left.
        let limit = self.engine.entity_limit().min(self.vm.entity_capacity());
        if index < limit - limit / RESERVE {
            return Ok(());
        }
        let now = self.vm.get(self.globals.time);
        let accounts = (0..).map(ProgsId).zip(self.ownership.accounts.iter().map(Cell::get));
        match accounts.map(|(addon, account)| (account.slots_taken(now), addon)).max() {
            Some((taken, addon)) if taken > limit / RESERVE => self.has_too_many(
                addon,
                format!("it has taken {taken} of the server's {limit} entities, and the mod needs the rest"),
            ),
            _ => Ok(()),
        }
    }

    fn has_too_many(&self, addon: ProgsId, complaint: String) -> Result<(), Fault> {
        self.ownership.account(addon).update(|it| Account { is_overdrawn: true, ..it });
        self.overdrawn(addon, complaint)
    }

    /// Gives a map's entity to the addon whose class it is.
    pub(crate) fn give_to(&self, addon: ProgsId, entity: Entity) {
        if let Some(index) = self.vm.index_of(entity) {
            self.set_owner(index, Some(Actor { addon, is_direct: true }));
        }
    }

    #[inline(never)]
    pub(crate) fn note_removal(&self, entity: Entity) {
        self.vm.index_of(entity).inspect(|&index| self.set_owner(index, None));
    }

    fn set_owner(&self, index: u32, owner: Option<Actor>) {
        let (mut owners, index) = (self.ownership.owners.borrow_mut(), index as usize);
        if let Some(Actor { addon, .. }) = owners.get_mut(index).and_then(Option::take) {
            let now = self.vm.get(self.globals.time);
            self.ownership.account(addon).update(|mut account| {
                if now - account.resting_since > REST {
                    (account.resting, account.resting_since) = (0, now);
                }
                Account { held: account.held - 1, resting: account.resting + 1, ..account }
            });
        }
        if let Some(Actor { addon, .. }) = owner {
            let length = owners.len().max(index + 1);
            owners.resize(length, None);
            owners[index] = owner;
            self.ownership.account(addon).update(|it| Account { held: it.held + 1, ..it });
        }
    }

    /// Removes what an addon that has left made, and with it all that it caused if that was too much.
    pub(crate) fn remove_entities_of(&self, addon: ProgsId) {
        let is_overdrawn = self.ownership.account(addon).get().is_overdrawn;
        let owners = self.ownership.owners.borrow().clone();
        for (index, owner) in (0..).zip(owners) {
            match owner.filter(|owner| owner.addon == addon) {
                Some(owner) if owner.is_direct || is_overdrawn => {
                    self.remove(self.vm.entity(index))
                }
                Some(_) => self.set_owner(index, None),
                None => {}
            }
        }
        self.ownership.account(addon).take();
    }
}
