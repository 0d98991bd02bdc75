//! The console commands, and the words in which they answer.

use std::fmt::Write;
use std::path::Path;

use bstr::ByteSlice;
use multiprogs_vm::{Entity, Fault, Func, Hook, ProgsId};

use crate::addons::Arrival;
use crate::{Game, Report, tokenize};

const ADDON_USAGE: &str = "usage: addon list | load FILE | unload FILE | reload FILE\n";

impl Game {
    /// Runs a console command and gives its answer, or `None` if it is neither ours nor the mod's.
    pub fn console(&self, line: &[u8]) -> Result<Option<Vec<u8>>, Fault> {
        let words: Vec<_> = tokenize(line).iter().map(|word| word.to_str_lossy()).collect();
        let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
        let answer = match words[..] {
            ["addon"] | ["addon", "list"] => self.list_addons(),
            ["addon", "load", name] => self.load_command(&file_name(name))?,
            ["addon", "reload", name] => self.reload_command(&file_name(name))?,
            ["addon", "unload", name] => self.unload_command(&file_name(name))?,
            ["addon", ..] => ADDON_USAGE.to_owned(),
            ["hooks", ..] => self.list_hooks(),
            ["edict", ref number @ ..] => self.edict_command(number.first().unwrap_or(&"")),
            ["profile", ref rest @ ..] => self.profile_command(rest),
            ["place" | "field", ..] => self.entity_command(&tokenize(line))?,
            ["edicts", ..] => self.describe_entities(),
            ["edictcount", ..] => self.count_entities(),
            _ => {
                self.builtins.tokenize(&[b"mod ", line].concat());
                let taken = self.ask(self.entry_points.console_command, Entity::WORLD, ())?;
                return Ok(taken.then(Vec::new));
            }
        };
        Ok(Some(answer.into()))
    }

    fn load_command(&self, name: &str) -> Result<String, Fault> {
        if self.vm.progs_named(name).is_some_and(|progs| !progs.is_switched_off()) {
            return Ok(format!("{name} is loaded already\n"));
        }
        Ok(self.announce(name, "loaded", self.load_addon(name)?))
    }

    fn reload_command(&self, name: &str) -> Result<String, Fault> {
        if self.vm.progs_named(name).is_none() {
            return Ok(format!("{name} is not loaded\n"));
        }
        Ok(self.announce(name, "reloaded", self.bring_in(name)?))
    }

    fn unload_command(&self, name: &str) -> Result<String, Fault> {
        let outcome = if self.unload_addon(name)? { "unloaded" } else { "is not a loaded addon" };
        Ok(format!("{name} {outcome}\n"))
    }

    fn announce(&self, name: &str, done: &str, arrival: Arrival) -> String {
        match arrival {
            Arrival::Running => format!("{name} {done}\n"),
            Arrival::Waiting(asset) => {
                format!("{name} waits for the next map: {asset} cannot be precached in a match\n")
            }
            Arrival::SwitchedOff => format!("{name} had a fault and is switched off\n"),
            Arrival::Refused(fault) => {
                self.engine.report(&Report::NotLoaded(fault.to_string()));
                format!("{name} was not {done}, and nothing has changed\n")
            }
        }
    }

    fn list_addons(&self) -> String {
        let mut list = String::new();
        for progs in self.vm.progs() {
            let state = match progs.id() {
                ProgsId::MAIN => " (the mod)",
                _ if progs.is_switched_off() => " (switched off after a fault)",
                _ => "",
            };
            let _ = writeln!(list, "{:>2} {}{state}", progs.id(), progs.name());
        }
        for name in self.addon_list().iter().filter(|name| self.vm.progs_named(name).is_none()) {
            let _ = writeln!(list, " - {name} (not loaded; listed for the next map)");
        }
        list
    }

    fn list_hooks(&self) -> String {
        let chains = self.hook_chains();
        if chains.is_empty() {
            return "nothing is hooked\n".to_owned();
        }
        chains.iter().map(|(target, calls)| format!("{target}: {}\n", calls.join(" -> "))).collect()
    }

    /// Each hooked function, with what a call of it runs in turn: the newest hook first, the
    /// original last.
    pub fn hook_chains(&self) -> Vec<(String, Vec<String>)> {
        let mut hooks = self.vm.hooks();
        let target = |hook: &Hook| (hook.target.clone(), hook.target_progs);
        hooks.sort_by_key(target);
        let chain = |chain: &[Hook]| {
            let calls = chain.iter().rev().map(|hook| hook.new).chain([chain[0].old]);
            (chain[0].target.clone(), calls.map(|call| self.describe_function(call)).collect())
        };
        hooks.chunk_by(|a, b| target(a) == target(b)).map(chain).collect()
    }

    pub(crate) fn describe_function(&self, function: Func) -> String {
        match (self.vm.declaration(function), self.vm.function_name(function)) {
            (Some((progs, _)), Some(name)) => format!("{name} ({})", progs.name()),
            (None, Some(name)) => format!("{name} (the server)"),
            (_, None) => "nothing (unloaded)".to_owned(),
        }
    }

    fn edict_command(&self, number: &str) -> String {
        match number.parse() {
            Ok(index) if index < self.vm.entity_count() => {
                self.describe_entity(self.vm.entity(index))
            }
            _ => format!("usage: edict NUMBER, below {}\n", self.vm.entity_count()),
        }
    }
}

/// People leave the extension out.
fn file_name(name: &str) -> String {
    if Path::new(name).extension().is_some() { name.to_owned() } else { format!("{name}.dat") }
}
