//! Addons during a match: loading, unloading and reloading them, and the list for the next map.

use bstr::ByteSlice;
use multiprogs_dat::{FileName, Progs};
use multiprogs_vm::{Cause, Fault, NoticeKind, ProgsId};

use crate::{Game, Report};

/// How many cvars name addons.
pub const ADDON_CVARS: usize = 16;

/// The cvars that name addons, in loading order: `addon0` and so on.
pub fn addon_cvars() -> impl Iterator<Item = String> {
    (0..ADDON_CVARS).map(|number| format!("addon{number}"))
}

/// What came of asking for an addon.
pub(crate) enum Arrival {
    Running,
    /// It needs this model or sound, which the server can precache only at the next map.
    Waiting(String),
    /// It had a fault on arrival, which has been reported.
    SwitchedOff,
    /// The file cannot be used, and nothing has changed.
    Refused(Fault),
}

impl Game {
    /// The addons that a map starts with: the standing ones, and then those in the cvars.
    pub fn addon_list(&self) -> Vec<String> {
        let text = |cvar: String| {
            self.engine.cvar_string(cvar.as_bytes()).trim_ascii().as_bstr().to_string()
        };
        let mut names: Vec<String> = Vec::new();
        for name in self.standing_addons().into_iter().chain(addon_cvars().map(text)) {
            if !name.is_empty() && !names.iter().any(|other| FileName::same(other, &name)) {
                names.push(name);
            }
        }
        names
    }

    /// What the next map's [`Settings::addons`](crate::Settings::addons) should be.
    pub fn standing_addons(&self) -> Vec<String> {
        self.standing_addons.borrow().clone()
    }

    pub(crate) fn load_if_present(&self, name: &str) -> Result<(), Fault> {
        let is_absent = || matches!(self.engine.read_progs(name), Ok(None));
        if self.vm.progs_named(name).is_none()
            && !self.is_without_addons.get()
            && !is_absent()
            && let Arrival::Refused(fault) = self.bring_in(name)?
        {
            self.engine.report(&Report::NotLoaded(fault.to_string()));
        }
        Ok(())
    }

    /// Loads an addon, or reloads it if it is loaded, and lists it for the next map.
    pub(crate) fn load_addon(&self, name: &str) -> Result<Arrival, Fault> {
        let arrival = self.bring_in(name)?;
        let is_listed = self.addon_list().iter().any(|other| FileName::same(other, name));
        if !is_listed && matches!(arrival, Arrival::Running | Arrival::Waiting(_)) {
            self.change_list(|list| list.push(name.to_owned()));
        }
        Ok(arrival)
    }

    pub(crate) fn bring_in(&self, name: &str) -> Result<Arrival, Fault> {
        if let Some(asset) = self.needs_next_map(name) {
            return Ok(Arrival::Waiting(asset));
        }
        self.precached.refused.take();
        let loaded = match self.vm.progs_named(name) {
            Some(_) => self.vm.reload_addon(name),
            None => self.vm.load_addon(name),
        };
        let progs = match loaded {
            Err(fault) if matches!(fault.cause(), Cause::BadFile(_) | Cause::Refused { .. }) => {
                return self.settled(Ok(Arrival::Refused(fault)));
            }
            Err(fault) => return self.settled(Err(fault)),
            Ok(progs) => progs,
        };
        match self.precached.refused.take() {
            // It computes its names, so only running it could tell. That is no failure.
            Some(asset) if progs.is_switched_off() => {
                self.vm.retain_notices(|notice| !matches!(notice.kind, NoticeKind::SwitchedOff(id, _) if id == progs.id()));
                self.send_away(name, progs.id())?;
                Ok(Arrival::Waiting(asset))
            }
            _ if progs.is_switched_off() => self.settled(Ok(Arrival::SwitchedOff)),
            _ => self.settled(Ok(Arrival::Running)),
        }
    }

    /// A model or sound that an addon would precache, if that is no longer possible.
    fn needs_next_map(&self, name: &str) -> Option<String> {
        if self.can_precache() {
            return None;
        }
        let progs = Progs::read(name, &self.engine.read_progs(name).ok()??).ok()?;
        self.first_new_asset(&progs)
    }

    /// Unloads an addon and takes it off the list. It says whether it was loaded or listed.
    pub(crate) fn unload_addon(&self, name: &str) -> Result<bool, Fault> {
        let was_listed = self.addon_list().iter().any(|other| FileName::same(other, name));
        if was_listed {
            self.change_list(|list| list.retain(|other| !FileName::same(other, name)));
        }
        match self.vm.progs_named(name).filter(|progs| progs.id() != ProgsId::MAIN) {
            Some(progs) => self.send_away(name, progs.id()).map(|()| true),
            None => Ok(was_listed),
        }
    }

    fn send_away(&self, name: &str, addon: ProgsId) -> Result<(), Fault> {
        self.settled(self.vm.unload_addon(name))?;
        self.clear_up_after(addon)
    }

    /// Closes the files of an addon that has stopped, makes its bots leave and removes its entities.
    pub(crate) fn clear_up_after(&self, addon: ProgsId) -> Result<(), Fault> {
        self.close_files_of(addon);
        self.builtins.clear_up_after(&self.vm, addon);
        self.autocvars.forget(addon);
        let outcome = self.drop_bots_of(addon);
        self.remove_entities_of(addon);
        outcome
    }

    /// The list goes into the cvars, since they outlive a game module.
    fn change_list(&self, change: impl FnOnce(&mut Vec<String>)) {
        let mut list = self.addon_list();
        change(&mut list);
        self.standing_addons.borrow_mut().retain(|name| list.contains(name));
        if list.len() > ADDON_CVARS {
            self.warn(format_args!("only {ADDON_CVARS} addons fit in the cvars addon0 to addon15"));
            self.standing_addons.replace(list.clone());
        }
        for (number, cvar) in addon_cvars().enumerate() {
            let name = list.get(number).map_or("", String::as_str).as_bytes();
            if self.engine.cvar_string(cvar.as_bytes()) != name {
                self.engine.set_cvar(cvar.as_bytes(), name);
            }
        }
    }
}
