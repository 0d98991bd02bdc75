//! The last resort when the mod faults and no addon can be blamed: the map again, without them.
//!
//! An addon may have left a bad value that the mod trips over much later. If the mod faults on its
//! own too, the server ends as it would with no addons at all.

use multiprogs_vm::Fault;

use crate::{Game, Report};

impl Game {
    /// [`Game::start`] with none of the listed addons. The list stays as it is for the next map.
    pub fn start_without_addons(&self) -> Result<(), Fault> {
        self.is_without_addons.set(true);
        self.start_with(Vec::new())
    }

    /// Takes a fault that has ended this game. `Ok` tells the host to load the same map again and
    /// to [start without addons](Game::start_without_addons); the console has been told why.
    pub fn recover(&self, fault: Fault) -> Result<(), Fault> {
        self.files.abandon(None);
        let names: Vec<_> = self.vm.progs()[1..].iter().map(|it| it.name().to_owned()).collect();
        if names.is_empty() || self.is_without_addons.get() {
            return Err(fault);
        }
        let (main, names) = (self.vm.main(), names.join(", "));
        self.engine.report(&Report::AddonFailed(format!(
            "{}: restarting the map without {names}, as an addon may be the cause of this: {fault}",
            main.name()
        )));
        Ok(())
    }
}
