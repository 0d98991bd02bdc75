//! How much of the server each addon may take. One that takes more is named and switched off.
//!
//! Every share is a count, never a time, so that a seed still fixes a match.

use bstr::ByteSlice;
use multiprogs_vm::{Fault, ProgsId};

use crate::{Engine, Game, Report, whole_number};

/// One limit, and the cvar that sets it.
#[derive(Clone, Copy)]
pub(crate) struct Share {
    pub cvar: &'static str,
    pub amount: u64,
}

pub(crate) struct Shares {
    /// The entities that an addon may hold at one time.
    pub entities: Share,
    /// The MiB that it may add to its files in an hour. A frag log of 32 players who each kill
    /// once a second needs about half of the default.
    pub disk: Share,
    /// The backward jumps and calls that it may make in a frame, on average.
    pub work: Share,
}

impl Shares {
    /// They are read once a map.
    pub fn read(engine: &dyn Engine) -> Shares {
        let share = |cvar: &'static str, default: u64| {
            let text = engine.cvar_string(cvar.as_bytes());
            let warn = |warning| engine.report(&Report::Warning(warning));
            let amount = whole_number(cvar, &text.to_str_lossy(), 0..=u64::MAX, default, &warn);
            Share { cvar, amount }
        };
        Shares {
            entities: share("multiprogs_entities", 8192),
            disk: share("multiprogs_disk", 32),
            work: share("multiprogs_work", 1_000_000),
        }
    }
}

impl Game {
    /// Switches an addon off for taking too much. If it is the one at work, the `Err` stops that.
    #[cold]
    pub(crate) fn overdrawn(&self, addon: ProgsId, complaint: String) -> Result<(), Fault> {
        let fault = Fault::host(complaint);
        self.vm.fail_addon(addon, fault.clone());
        if self.acting_addon() == Some(addon) { Err(fault) } else { Ok(()) }
    }

    /// The addon to charge for what is being done: see [`Vm::actor`](multiprogs_vm::Vm::actor).
    #[inline]
    pub(crate) fn acting_addon(&self) -> Option<ProgsId> {
        self.vm.actor().map(|actor| actor.addon)
    }
}
