//! Merges addons into a mod, as one version 6 progs for engines that cannot load addons.
//!
//! The machine links the files and runs none of them. This crate copies the result into one
//! program (`linked`), and then writes as QuakeC statements what the machine would have done while
//! running it:
//!
//! - `lookup` and `requests`: what `hookfunction`, `externcall` and their kin do, for the names
//!   that `flow` finds they can be given;
//! - `passing`: hooks on builtins, and the arguments that a hook does not declare;
//! - `startup`: the `init` and `initents` phases;
//! - `names`: the functions that an engine finds by name;
//! - `saves`: hooks in saved games.
//!
//! Last, `layout` drops the addons' globals that nothing uses.

#![forbid(unsafe_code)]

mod assembler;
mod engines;
mod flow;
mod layout;
mod linked;
mod lookup;
mod names;
mod needs;
mod passing;
mod requests;
mod saves;
mod startup;

use std::collections::{BTreeMap, BTreeSet};

use bstr::BString;
use multiprogs_dat::Progs;
use multiprogs_vm::{Fault, Vm};

use assembler::Assembler;
pub use engines::{Engine, Shortcoming};
use flow::Flow;
use linked::Linked;
use needs::Need;

/// Why files cannot be merged.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// They do not link.
    #[error("{0}")]
    Link(#[from] Fault),
    /// They link, but no plain progs can mean the same.
    #[error("{place}: {reason}")]
    Refused {
        /// The file, and the function and line if there is one.
        place: String,
        /// What is wrong, and what to do.
        reason: String,
    },
}

/// A mod with its addons in it.
pub struct Merged {
    /// The program, with line numbers.
    pub progs: Progs,
    /// What is probably a mistake, though it means the same as when linked.
    pub warnings: Vec<String>,
    needs: Vec<Need>,
}

/// Merges addons into the main progs of a machine that has not been started.
///
/// Files that a progs asks for with `addprogs` are merged too.
pub fn merge(vm: &Vm, addons: &[String]) -> Result<Merged, Error> {
    let listed = addons.iter().map(|name| Ok(vm.add_progs(name)?.id().0.into()));
    let listed = listed.collect::<Result<Vec<usize>, Fault>>()?;
    let mut warnings = BTreeSet::new();
    loop {
        let linked = Linked::new(vm)?;
        let flow = Flow::new(&linked.program, linked.family);
        let requests = requests::find(&linked, &flow)?;
        for file in requests.iter().flat_map(|request| request.files()) {
            warnings.extend(vm.add_progs(&file).err().map(|fault| format!("addprogs: {fault}")));
        }
        if vm.progs().len() > linked.parts.len() {
            continue;
        }
        warnings.extend(vm.take_notices().iter().map(ToString::to_string));
        return Merger::new(&linked, &flow, &requests, warnings).run(&requests, &listed);
    }
}

/// The state of one merge. A part is the mod or an addon, by its place in [`Linked::parts`].
struct Merger<'a> {
    linked: &'a Linked<'a>,
    flow: &'a Flow<'a>,
    out: Assembler,
    roll: startup::Roll,
    passing: passing::Passing,
    /// Globals for functions that have none in their file, by part and name.
    added_globals: BTreeMap<(usize, BString), u32>,
    /// The globals that hooks are set on, each with the name that it is hooked by.
    hooked: BTreeMap<u32, BString>,
    /// The function globals that are found by name.
    reached: BTreeSet<u32>,
    warnings: BTreeSet<String>,
}

impl<'a> Merger<'a> {
    fn new(
        linked: &'a Linked<'a>,
        flow: &'a Flow<'a>,
        requests: &[requests::Request],
        warnings: BTreeSet<String>,
    ) -> Self {
        let mut out = Assembler::new(linked.program.clone());
        Merger {
            roll: startup::Roll::new(linked, requests, &mut out),
            passing: passing::Passing::new(&mut out),
            added_globals: BTreeMap::new(),
            hooked: BTreeMap::new(),
            reached: BTreeSet::new(),
            linked,
            flow,
            out,
            warnings,
        }
    }

    fn run(mut self, requests: &[requests::Request], listed: &[usize]) -> Result<Merged, Error> {
        self.answer(requests)?;
        self.note_assigned_functions();
        self.pass_arguments_on();
        let needs = self.needs(requests);
        let phases = self.phases(listed);
        let mut entries = self.entries(&phases);
        self.out.apply_patches();
        self.keep_hooks_in_saves(&phases, &mut entries);
        self.give_names(entries);
        let progs = layout::compact(self.out.program, self.linked)?;
        Ok(Merged { progs, warnings: self.warnings.into_iter().collect(), needs })
    }
}
