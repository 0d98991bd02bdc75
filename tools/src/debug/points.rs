//! All breakpoints and watchpoints, kept in place while progs come and go.

use std::rc::Rc;

use multiprogs_dat::Progs;
use multiprogs_game::Game;
use multiprogs_vm::{Loaded, Vm};

use super::breakpoints::{Breakpoint, Candidate, Location, Spot, locate};
use super::lookup::Lookup;
use super::query::Query;
use super::scope::Scope;
use super::stack::{Call, Stack};
use super::watchpoints::{Watched, Watchpoint};
use crate::listing::Sources;

/// The two kinds share one series of numbers.
#[derive(Default)]
pub struct Points {
    pub breakpoints: Vec<Breakpoint>,
    pub watchpoints: Vec<Watchpoint>,
    last_number: u32,
    /// The progs that they were last looked for in.
    loaded: Vec<Rc<Loaded>>,
    /// The addons that a map is about to load, so that a breakpoint in one is checked at once.
    expected: Vec<(String, Progs)>,
    had_entities: bool,
}

impl Points {
    /// A number that none has had.
    pub fn next_number(&mut self) -> u32 {
        self.last_number += 1;
        self.last_number
    }

    pub fn add_breakpoint(&mut self, number: u32, location: Location, vm: &Vm, sources: &Sources) {
        let spots = locate(&location, &candidates(&self.loaded, &self.expected, vm), sources);
        let condition = location.condition.as_deref().and_then(|text| Query::parse(text).ok());
        self.breakpoints.push(Breakpoint { number, location, condition, spots });
    }

    pub fn add_watchpoint(&mut self, number: u32, path: String, vm: &Vm) {
        self.watchpoints.push(Watchpoint { number, watched: watch(vm, &path), path });
    }

    /// Removes those whose numbers pass a test, and counts them.
    pub fn remove(&mut self, test: impl Fn(u32) -> bool) -> usize {
        self.breakpoints.extract_if(.., |point| test(point.number)).count()
            + self.watchpoints.extract_if(.., |point| test(point.number)).count()
    }

    pub fn numbers(&self) -> Vec<u32> {
        let breakpoints = self.breakpoints.iter().map(|point| point.number);
        let mut numbers: Vec<_> =
            breakpoints.chain(self.watchpoints.iter().map(|point| point.number)).collect();
        numbers.sort_unstable();
        numbers
    }

    /// The places of a breakpoint, or none for a watchpoint; or else why it is pending.
    pub fn state(&self, number: u32) -> Result<&[Spot], &str> {
        let breakpoint = self.breakpoints.iter().find(|point| point.number == number);
        let watchpoint = self.watchpoints.iter().find(|point| point.number == number);
        let state = match (breakpoint, watchpoint) {
            (Some(point), _) => point.spots.as_deref(),
            (_, Some(point)) => point.watched.as_ref().map(|_| &[][..]),
            _ => return Err("it was deleted"),
        };
        state.map_err(String::as_str)
    }

    /// Whether a call shows that the machine has changed since [`relink`](Self::relink).
    pub fn is_stale(&self, vm: &Vm, call: &Call) -> bool {
        let is_new = |(progs, _): &(Rc<Loaded>, u32)| {
            !self.loaded.iter().any(|known| Rc::ptr_eq(known, progs))
        };
        self.had_entities != vm.entities_exist() || call.declared.as_ref().is_some_and(is_new)
    }

    /// Looks for each anew, and gives the numbers of those that are pending no longer.
    pub fn relink(&mut self, game: &Game, sources: &Sources) -> Vec<u32> {
        let vm = game.vm();
        (self.loaded, self.had_entities) = (vm.progs(), vm.entities_exist());
        let awaited = game.addon_list().into_iter().filter(|name| vm.progs_named(name).is_none());
        self.expected =
            awaited.filter_map(|name| vm.read_progs(&name).ok().map(|dat| (name, dat))).collect();

        let mut pending = self.numbers();
        pending.retain(|&number| self.state(number).is_err());
        let candidates = candidates(&self.loaded, &self.expected, vm);
        for point in &mut self.breakpoints {
            point.spots = locate(&point.location, &candidates, sources);
        }
        for point in &mut self.watchpoints {
            point.watched = watch(vm, &point.path);
        }
        pending.retain(|&number| self.state(number).is_ok());
        pending
    }
}

fn candidates<'a>(
    loaded: &'a [Rc<Loaded>],
    expected: &'a [(String, Progs)],
    vm: &Vm,
) -> Vec<Candidate<'a>> {
    let loaded = loaded.iter().map(|progs| (progs.name(), progs.dat()));
    let all = loaded.chain(expected.iter().map(|(name, dat)| (name.as_str(), dat)));
    all.map(|(name, dat)| Candidate::new(name, dat, vm)).collect()
}

/// A path means the same in every frame, so it is read outside all of them.
fn watch(vm: &Vm, path: &str) -> Result<Watched, String> {
    Watched::new(
        &Scope { vm, stack: &Stack::default(), lookup: &Lookup::default(), depth: 0 },
        path,
    )
    .map_err(|error| error.to_string())
}
