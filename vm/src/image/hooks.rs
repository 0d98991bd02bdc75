//! The record of every function that was replaced: where, by whom, and what it was before.
//!
//! A hook is only a new value in a function's global. This record is what lets one be listed,
//! checked, taken out of the middle of a chain, and stepped around when it fails.

use std::rc::Rc;

use hashbrown::HashMap;
use multiprogs_dat::Type;

use super::{Builtin, Callee, Edit, Image, Invalidation, Loaded, Scope};
use crate::{Fault, Func, MAX_DEPTH, NoticeKind, ProgsId, Value};

/// One link of a chain of hooks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hook {
    /// The name of the function that was replaced.
    pub target: String,
    /// The progs that has that function, or `None` for a builtin hooked for all progs.
    pub target_progs: Option<ProgsId>,
    /// What it replaced: the hook before it, or the original.
    pub old: Func,
    /// The hook's function.
    pub new: Func,
    /// The progs that the hook leaves with, or `None` for the host.
    pub owner: Option<ProgsId>,
    /// The global that was written.
    address: u32,
}

#[derive(Default)]
pub(super) struct Hooks {
    /// Oldest first, so each chain runs from innermost to outermost.
    all: Vec<Hook>,
    /// The extra numbers of each function that was hooked onto several targets at once.
    aliases: HashMap<Func, Vec<Func>>,
}

/// A global that holds a function, and what to call it.
pub(crate) struct Target {
    pub name: String,
    pub progs: Option<ProgsId>,
    pub address: u32,
}

impl Image {
    /// Every hook in force, oldest first. The last on a target is called first.
    pub fn hooks(&self) -> Vec<Hook> {
        let all = &self.hooks.borrow().all;
        // QuakeC may have assigned to a function variable since it was hooked.
        let in_force = |hook: &&Hook| {
            let top = all.iter().rfind(|top| top.address == hook.address);
            top.is_some_and(|top| self.memory.word(top.address) == top.new.0)
        };
        all.iter().filter(in_force).cloned().collect()
    }

    pub(crate) fn hook_target(&self, name: &str) -> Result<Target, Fault> {
        let found = self.find_global(Scope::Upwards, name.as_bytes());
        let found = found.filter(|found| found.ty == Type::Function);
        let found =
            found.ok_or_else(|| Fault::host(self.no_such(Scope::Upwards, name.as_bytes())))?;
        Ok(Target { name: name.into(), progs: Some(found.progs.id), address: found.address })
    }

    /// The function at the bottom of a chain of hooks, whose parameters are those of the calls.
    fn original(&self, mut func: Func) -> Func {
        for hook in self.hooks.borrow().all.iter().rev() {
            func = if hook.new == func { hook.old } else { func };
        }
        func
    }

    /// Whether a function can hook `target`: it has the first few of its parameters, or all.
    pub fn fits(&self, hook: Func, target: Func) -> bool {
        let sizes = self.parameters(hook).zip(self.parameters(self.original(target)));
        sizes.is_none_or(|(ours, theirs)| theirs.starts_with(&ours))
    }

    /// Tells the host, once, that a hook does not [fit](Image::fits).
    pub(crate) fn report_misfit(
        &self,
        owner: &Loaded,
        hook: Func,
        target: Func,
        name: &str,
        outcome: &str,
    ) {
        let what = format!("hook {}", self.function_name(hook).unwrap_or_default());
        // To work out the types takes a pass over both files.
        if owner.said.is_new(&format!("{what} on {name}")) {
            let message =
                self.mismatch(&what, &self.parameter_types(hook), name, self.original(target));
            self.notify(NoticeKind::BrokenLink, owner.name(), format!("{message}{outcome}"));
        }
    }

    /// What setting one more hook takes from the budget, as the record is searched in full.
    pub(crate) fn cost_of_hooking(&self, address: Option<u32>) -> u64 {
        let all = &self.hooks.borrow().all;
        (all.len() * (16 + all.iter().filter(|hook| Some(hook.address) == address).count())) as u64
    }
}

impl Edit<'_> {
    /// Says what a function value that was given out for a hook of the host's does from now on.
    pub fn set_callee(&self, func: Func, callee: Callee) {
        let was_callable = !matches!(self.functions.entry(func).callee, Callee::Invalid);
        self.functions.update(func, |entry| entry.callee = callee);
        if was_callable {
            self.invalidate(Invalidation::Everything);
        }
    }

    /// Replaces a builtin for all progs, and returns a function that calls what it was.
    pub(crate) fn hook_builtin(
        &self,
        builtin: &Rc<Builtin>,
        function: Func,
        by: Option<ProgsId>,
    ) -> Result<Func, Fault> {
        if builtin.hook_global.get().is_none() {
            let word = self.find_globals(&builtin.name, 1)?;
            self.memory.blocks.borrow_mut().take(word.clone());
            let native = self.functions.add(Callee::Host(builtin.clone()));
            self.memory.set_word(word.start, native.0);
            builtin.hook_global.set(Some(word.start));
            self.invalidate(Invalidation::Everything);
        }
        let address = builtin.hook_global.get().expect("set above");
        let target = Target { name: builtin.name.clone(), progs: None, address };
        Ok(self.replace_function(target, function, by))
    }

    /// Writes a function global, keeps the record true, and returns the old value.
    pub(crate) fn replace_function(&self, target: Target, new: Func, by: Option<ProgsId>) -> Func {
        let (address, old) = (target.address, Func(self.memory.word(target.address)));
        let all = self.hooks.borrow().all.clone();
        let mut chain: Vec<_> = all.into_iter().filter(|hook| hook.address == address).collect();
        if chain.last().is_some_and(|top| top.new != old) || new.is_null() {
            chain.clear();
        }
        let new = self.forwarded(new);
        let mut value = new;
        if let Some(place) = chain.iter().position(|hook| self.same_function(hook.old, new)) {
            value = chain[place].old;
            chain.truncate(place);
        } else if self.same_function(old, new) {
            value = old;
        } else if !old.is_null() && !new.is_null() {
            value = self.number_for_hook(new);
            let owner = self.functions.owner(new).filter(|&id| id != ProgsId::MAIN).or(by);
            let Target { name, progs, .. } = target;
            chain.push(Hook { target: name, target_progs: progs, old, new: value, owner, address });
            self.announce(&chain[chain.len() - 1]);
        }
        let all = &mut self.hooks.borrow_mut().all;
        all.retain(|hook| hook.address != address || chain.contains(hook));
        all.extend(chain.pop().filter(|top| !all.contains(top)));
        self.rewrite(address, 1, value.to_words());
        // Null makes no hook, and nor does what replaces it, but both go when their addon does.
        if let Some(addon) =
            by.filter(|&id| id != ProgsId::MAIN && (old.is_null() || new.is_null()))
        {
            self.note_store(addon, address, old);
        }
        old
    }

    /// What a call of a value comes to, if it is a hook that has gone.
    fn forwarded(&self, func: Func) -> Func {
        let next = |&func: &Func| {
            let entry = self.functions.entry(func);
            Some(entry.chain.wraps)
                .filter(|it| !it.is_null() && matches!(entry.callee, Callee::Departed))
        };
        std::iter::successors(Some(func), next).take(MAX_DEPTH).last().unwrap_or(func)
    }

    fn same_function(&self, a: Func, b: Func) -> bool {
        let place = |func| self.declaration(func).map(|(progs, index)| (progs.id, index));
        a == b || place(a).is_some_and(|first| Some(first) == place(b))
    }

    /// A number for `function` that no hook has, so that each has one function underneath it.
    fn number_for_hook(&self, function: Func) -> Func {
        let Hooks { all, aliases } = &mut *self.hooks.borrow_mut();
        let is_free = |func: &Func| {
            all.iter().all(|hook| hook.new != *func) && !self.functions.is_reserved(*func)
        };
        if is_free(&function) {
            return function;
        }
        let (functions, aliases) = (&self.functions, aliases.entry(function).or_default());
        let alias = aliases.iter().copied().find(is_free).unwrap_or_else(|| {
            aliases.push(functions.add(Callee::Invalid));
            aliases[aliases.len() - 1]
        });
        let original = functions.entry(function);
        functions.update(alias, |entry| *entry = original);
        alias
    }

    /// Tells the function table of a new hook, and the host if the hook does not fit.
    fn announce(&self, hook: &Hook) {
        let on_builtin = hook.target_progs.is_none();
        let functions = &self.functions;
        let was_known =
            functions.chain(hook.old).is_wrapped && !functions.chain(hook.new).wraps.is_null();
        let sizes = self.parameters(hook.new).zip(self.parameters(self.original(hook.old)));
        let is_short = sizes.is_some_and(|(ours, theirs)| ours.len() < theirs.len());
        let was_known = was_known && functions.chain(hook.new).is_short == is_short;
        functions.update(hook.new, |entry| {
            (entry.chain.wraps, entry.chain.is_short) = (hook.old, is_short)
        });
        self.invalidate(Invalidation::Replaced { old: hook.old, new: hook.new });
        if self.config.isolate || on_builtin || is_short {
            functions.update(hook.old, |entry| {
                (entry.chain.is_wrapped, entry.chain.in_builtin_chain) = (true, on_builtin);
            });
            // Calls of both now need a guard. An addon that sets a hook every frame pays only once.
            if !was_known {
                self.invalidate(Invalidation::Everything);
            }
        }
        self.invalidate(Invalidation::HookRoles);
        if let Some(owner) = hook.owner.and_then(|id| self.loaded(id))
            && !on_builtin
            && !self.fits(hook.new, hook.old)
        {
            self.report_misfit(&owner, hook.new, hook.old, &hook.target, "");
        }
    }

    /// Takes out the hooks of an addon that is leaving, wherever they sit in their chains.
    pub(super) fn unhook_all(&self, progs: &Loaded) {
        self.hooks.borrow_mut().all.retain(|hook| !progs.block.contains(&hook.address));
        self.take_out_hooks(|hook| hook.owner == Some(progs.id));
    }

    pub(crate) fn take_out_hooks(&self, is_leaving: impl Fn(&Hook) -> bool) {
        let all = &mut self.hooks.borrow_mut().all;
        while let Some(place) = all.iter().position(&is_leaving) {
            let gone = all.remove(place);
            for above in all.iter_mut().filter(|above| above.old == gone.new) {
                above.old = gone.old;
                above.owner.inspect(|&holder| self.functions.reserve(gone.new, holder));
                self.functions.update(above.new, |entry| entry.chain.wraps = gone.old);
            }
            if self.memory.word(gone.address) == gone.new.0 {
                self.rewrite(gone.address, 1, gone.old.to_words());
            }
            if self.functions.owner(gone.new) == gone.owner {
                self.redirect_copies(&gone);
            }
        }
        self.invalidate(Invalidation::HookRoles);
    }

    /// A copy of a hook that has gone forwards the call, but the global that the hook above usually
    /// keeps it in may as well lead straight there.
    fn redirect_copies(&self, gone: &Hook) {
        for progs in self.progs().iter().filter(|progs| Some(progs.id) != gone.owner) {
            let holders = progs.dat.global_defs.iter().filter(|def| def.ty == Type::Function);
            for address in holders.map(|def| progs.address(def.offset)) {
                if self.memory.word(address) == gone.new.0 {
                    self.rewrite(address, 1, gone.old.to_words());
                }
            }
        }
    }
}
