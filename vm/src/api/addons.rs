//! The life of an addon: the start-up phases, and loading and unloading while a game runs.

use std::rc::Rc;

use super::{Arguments, Vm};
use crate::image::{Loaded, Scope};
use crate::{Actor, Cause, Fault, MAX_PROGS, NoticeKind, ProgsId};

/// Called with an addon's name when it has joined, in each progs that has it. In the main progs
/// it is called instead of loading each addon of the starting list.
const JOINED: &str = "AddAddonProgs";
/// Called with an addon's name when it has left.
const LEFT: &str = "RemoveAddonProgs";
/// What a file that does not load takes from the budget: it may have been read to its end.
const FAILED_LOAD: u64 = 100_000;

impl Vm {
    /// The `init` phase: the main progs' `init`, then each addon in turn with its own.
    ///
    /// Empty names and those already loaded are skipped, and so, with a notice, are files that fail.
    pub fn start(&self, addons: impl IntoIterator<Item = impl AsRef<str>>) -> Result<(), Fault> {
        let main = self.main();
        self.call_if_defined(&main, "init", (0.0,))?;
        for name in addons {
            let name = name.as_ref();
            if name.is_empty() || self.progs_named(name).is_some() {
                continue;
            }
            if self.function_in(&main, JOINED).is_some() {
                self.call_if_defined(&main, JOINED, (self.string(name)?,))?;
            } else if let Some(progs) = self.link_or_report(name) {
                self.welcome(&progs)?;
            }
        }
        self.progs().iter().for_each(|progs| self.review_links(progs));
        Ok(())
    }

    /// The `initents` phase: fixes the size of entities, then calls `initents` of each progs.
    pub fn init_entities(&self) -> Result<(), Fault> {
        self.freeze_fields();
        // By number, because an `initents` may add a progs, which then gets its turn.
        for id in (0..MAX_PROGS as u8).map(ProgsId) {
            if let Some(progs) = self.loaded(id) {
                self.call_if_defined(&progs, "initents", ())?;
            }
        }
        self.entities_initialised.set(true);
        Ok(())
    }

    /// Loads an addon and runs none of it, as `addprogs` does. One that is loaded stays as it is.
    pub fn add_progs(&self, name: &str) -> Result<Rc<Loaded>, Fault> {
        if let Some(progs) = self.progs_named(name) {
            return Ok(progs);
        }
        let free = (1..MAX_PROGS as u8).map(ProgsId).find(|&id| self.loaded(id).is_none());
        let id =
            free.ok_or_else(|| Fault::refused(name, format!("{MAX_PROGS} progs are loaded")))?;
        self.machine.reclaim_globals();
        let plan = self.plan(name, self.read_progs(name)?, id)?;
        let progs = self.machine.edit(|edit| edit.commit(plan));
        self.announce_load(&progs).map(|()| progs)
    }

    /// Has `watcher` see each addon that is loaded or reloaded from now on, before any of it runs.
    pub fn on_load(&self, watcher: impl Fn(&Loaded) -> Result<(), Fault> + 'static) {
        self.load_watcher.replace(Some(Rc::new(watcher)));
    }

    fn announce_load(&self, progs: &Loaded) -> Result<(), Fault> {
        let watcher = self.load_watcher.borrow().clone();
        watcher.map_or(Ok(()), |watcher| watcher(progs))
    }

    pub(crate) fn link_or_report(&self, name: &str) -> Option<Rc<Loaded>> {
        let report = |fault: &Fault| {
            self.charge(FAILED_LOAD);
            let reason = match fault.cause() {
                Cause::Refused { reason, .. } => reason.clone(),
                Cause::BadFile(error) => format!("{}: {}", error.part, error.cause),
                other => other.to_string(),
            };
            if self.main().said.is_new(&format!("{name}: {reason}")) {
                self.notify(NoticeKind::LoadFailed, name, reason);
            }
        };
        self.add_progs(name).inspect_err(report).ok()
    }

    /// Loads an addon at any time, gives it the phases that have passed, and tells the others.
    ///
    /// A file that fails to load changes nothing. A fault in its `init` switches it off.
    pub fn load_addon(&self, name: &str) -> Result<Rc<Loaded>, Fault> {
        match self.progs_named(name) {
            Some(progs) if progs.is_switched_off() => self.reload_addon(name),
            Some(_) => Err(Fault::refused(name, "it is loaded already")),
            None => self.welcome_late(self.add_progs(name)?),
        }
    }

    /// Calls an addon's `shutdown`, takes its hooks out, puts back the function values that it has
    /// replaced and tells the others. Its fields stay.
    pub fn unload_addon(&self, name: &str) -> Result<(), Fault> {
        let progs = self.addon_named(name)?;
        let farewell = self.call_if_defined(&progs, "shutdown", ());
        self.machine.edit(|edit| edit.remove(&progs));
        self.machine.reclaim_globals();
        farewell.and(self.tell_others(&progs, LEFT))
    }

    /// Replaces an addon by its file as it is now. It keeps its number, its fields and the values
    /// of its variables, and hooks again on top. If the file fails, the old addon stays.
    pub fn reload_addon(&self, name: &str) -> Result<Rc<Loaded>, Fault> {
        let old = self.addon_named(name)?;
        // A plan does not survive running QuakeC, so the first is only a trial.
        let dat = self.read_progs(&old.name)?;
        self.machine.reclaim_globals();
        self.plan(&old.name, dat.clone(), old.id)?;
        self.call_if_defined(&old, "shutdown", ())?;
        let plan = self.plan(&old.name, dat, old.id)?;
        let new = self.machine.edit(|edit| edit.reload(&old, plan));
        self.machine.reclaim_globals();
        self.announce_load(&new)?;
        self.welcome_late(new)
    }

    /// Switches an addon off because of a fault, and gives the host a notice of it.
    pub fn fail_addon(&self, id: ProgsId, fault: Fault) {
        if let Some(progs) = self.loaded(id).filter(|progs| progs.id != ProgsId::MAIN) {
            let is_acting = self.actor().is_some_and(|actor| actor.addon == id);
            let fault =
                if is_acting { self.machine.locate(fault, self.sites().next()) } else { fault };
            self.machine.blame(&progs, fault);
        }
    }

    /// The addon that is to answer for what is being done, if any is.
    ///
    /// A hook that is passing a call on does not count. Without [isolation](crate::Config::isolate),
    /// only the addon whose own code is running does.
    #[inline]
    pub fn actor(&self) -> Option<Actor> {
        self.machine.actor()
    }

    /// Under [isolation](crate::Config::isolate), gives each addon this many backward jumps and calls
    /// for each [frame](Vm::end_frame). One that gets two whole budgets ahead of that is switched off.
    pub fn share_work(&self, per_frame: u64) {
        self.machine.share_work(per_frame);
    }

    fn addon_named(&self, name: &str) -> Result<Rc<Loaded>, Fault> {
        match self.progs_named(name) {
            Some(progs) if progs.id != ProgsId::MAIN => Ok(progs),
            Some(_) => Err(Fault::refused(name, "it is the main progs, not an addon")),
            None => Err(Fault::refused(name, "no such addon is loaded")),
        }
    }

    fn welcome(&self, progs: &Loaded) -> Result<(), Fault> {
        self.machine.forget_work(progs.id);
        let previous = self.last_loaded.replace(progs.id);
        self.call_if_defined(progs, "init", (f32::from(previous.0),))?;
        if self.entities_initialised.get() {
            self.call_if_defined(progs, "initents", ())?;
        }
        if progs.is_switched_off() { Ok(()) } else { self.tell_others(progs, JOINED) }
    }

    fn welcome_late(&self, progs: Rc<Loaded>) -> Result<Rc<Loaded>, Fault> {
        self.review_links(&progs);
        self.welcome(&progs).inspect_err(|_| self.machine.edit(|edit| edit.switch_off(&progs)))?;
        Ok(progs)
    }

    fn tell_others(&self, about: &Loaded, function: &str) -> Result<(), Fault> {
        let mut others = self.progs().into_iter().filter(|progs| progs.id != about.id);
        others.try_for_each(|progs| {
            self.call_if_defined(&progs, function, (self.string(&about.name)?,))
        })
    }

    /// Calls a function that a progs has itself, through any hooks on it.
    fn call_if_defined(
        &self,
        progs: &Loaded,
        name: &str,
        arguments: impl Arguments,
    ) -> Result<(), Fault> {
        let is_borrowed =
            |word| !progs.block.contains(&progs.address(word)) && progs.initial(word) == 0;
        let own = |progs: &Rc<Loaded>| {
            progs.function_global(name.as_bytes()).filter(|&word| !is_borrowed(word))?;
            self.function_in(progs, name)
        };
        match self.search(Scope::Only(progs.id), own) {
            Some(function) => self.call(function, arguments).map(drop),
            None => Ok(()),
        }
    }
}
