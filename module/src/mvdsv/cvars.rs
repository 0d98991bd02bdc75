//! Cvars, including those that the engine does not have yet.
//!
//! No trap creates a cvar. The console's `set` does, but running the command buffer early would
//! run the owner's commands in the middle of QuakeC. So a new cvar lives here until the engine
//! has got round to its `set`. So does a new value that there is no room to announce yet.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use multiprogs_game::{command_line, parse_float};

use super::broadcast::Broadcast;
use super::traps::Traps;

/// Bounds what a progs can make the engine keep in one map.
const MAX_CREATED: usize = 4096;
/// The most that can be read back.
const MAX_VALUE: usize = 1023;
/// What announces a change, beyond the name and the value. `pm_airstep` changes `pm_pground` too.
const ANNOUNCEMENT: usize = 3 + 14;

const MAX_NAME: usize = 63;

/// The longest value that the server's info takes.
const MAX_SERVER_INFO: usize = 63;

/// The cvars whose changes the engine broadcasts. They hold an empty text in place of 0.
const SERVER_INFO: &str = "deathmatch fraglimit hostname maxclients maxfps maxspectators \
    pm_airstep pm_bunnyspeedcap pm_ktjump pm_pground pm_rampjump pm_slidefix serverdemo \
    sv_antilag sv_antilag_no_pred sv_antilag_projectiles sv_bigcoords teamplay timelimit watervis";
/// Those that came after version 0.35.
const NEWER_SERVER_INFO: &str = "city coords countrycode hostport sv_safestrafe";

struct Waiting {
    value: Vec<u8>,
    /// Whether its `set` is in the command buffer.
    is_requested: bool,
}

#[derive(Default)]
pub struct Cvars {
    has_newer_server_info: bool,
    /// The cvars that wait for the engine, by lower-case name.
    waiting: RefCell<BTreeMap<Vec<u8>, Waiting>>,
    created: Cell<usize>,
    /// Whether the map may end before its next frame.
    is_hurried: Cell<bool>,
}

impl Cvars {
    pub fn new(traps: &Traps) -> Cvars {
        let has_newer_server_info = !traps.info(0, b"*version").starts_with(b"MVDSV 0.");
        Cvars { has_newer_server_info, ..Cvars::default() }
    }

    pub fn is_server_info(&self, name: &[u8]) -> bool {
        let is_in = |list: &str| list.split(' ').any(|it| name.eq_ignore_ascii_case(it.as_bytes()));
        is_in(SERVER_INFO) || self.has_newer_server_info && is_in(NEWER_SERVER_INFO)
    }

    #[inline]
    pub fn value(&self, traps: &Traps, name: &[u8]) -> f32 {
        if self.is_waiting(name) { parse_float(&self.text(traps, name)) } else { traps.cvar(name) }
    }

    pub fn text(&self, traps: &Traps, name: &[u8]) -> Vec<u8> {
        let text = traps.cvar_string(name);
        // The owner may have created it meanwhile.
        if self.is_waiting(name) && (text.is_empty() || self.is_server_info(name)) {
            return self.waiting.borrow()[&name.to_ascii_lowercase()].value.clone();
        }
        text
    }

    #[inline]
    fn is_waiting(&self, name: &[u8]) -> bool {
        let waiting = self.waiting.borrow();
        !waiting.is_empty() && waiting.contains_key(&name.to_ascii_lowercase())
    }

    pub fn set(&self, traps: &Traps, broadcast: &Broadcast, name: &[u8], value: &[u8]) {
        traps.cvars_may_change();
        let (key, value) = (name.to_ascii_lowercase(), &value[..value.len().min(MAX_VALUE)]);
        if self.is_server_info(name) {
            let value = value[..value.len().min(MAX_SERVER_INFO)].to_vec();
            self.waiting.borrow_mut().insert(key, Waiting { value, is_requested: false });
            self.waiting
                .borrow_mut()
                .retain(|name, waiting| !self.announce(traps, broadcast, name, waiting));
            return;
        }
        traps.set_cvar(name, value);
        if let Some(waiting) = self.waiting.borrow_mut().get_mut(&key) {
            value.clone_into(&mut waiting.value);
            self.send_if_hurried(traps, name, waiting);
        }
        self.register(traps, name, value);
    }

    /// Creates a cvar unless it exists, and says whether it did.
    pub fn register(&self, traps: &Traps, name: &[u8], value: &[u8]) -> bool {
        let (mut waiting, key) = (self.waiting.borrow_mut(), name.to_ascii_lowercase());
        // The name goes into a console command.
        let is_plain =
            name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(byte));
        let is_new = is_plain
            && (1..=MAX_NAME).contains(&name.len())
            && self.created.get() < MAX_CREATED
            && !waiting.contains_key(&key)
            && !self.exists(traps, name);
        if is_new {
            traps.cvars_may_change();
            let value = value[..value.len().min(MAX_VALUE)].to_vec();
            let new = waiting.entry(key).or_insert(Waiting { value, is_requested: false });
            self.created.update(|count| count + 1);
            self.send_if_hurried(traps, name, new);
        }
        is_new
    }

    pub fn has(&self, traps: &Traps, name: &[u8]) -> bool {
        self.is_waiting(name) || self.exists(traps, name)
    }

    /// From now on new cvars go to the console with their values, so that the next map has them.
    pub fn hurry(&self, traps: &Traps) {
        self.is_hurried.set(true);
        for (name, waiting) in self.waiting.borrow_mut().iter_mut() {
            self.send_if_hurried(traps, name, waiting);
        }
    }

    fn send_if_hurried(&self, traps: &Traps, name: &[u8], waiting: &mut Waiting) {
        if self.is_hurried.get()
            && !self.is_server_info(name)
            && let Ok(line) = command_line(&[b"set", name, &waiting.value])
        {
            traps.local_command(&line);
            waiting.is_requested = true;
        }
    }

    /// Hands over the cvars that the engine now has, and asks it for the rest. Call this only when
    /// the command buffer has just run: a `set` that is still in it would be undone.
    #[inline]
    pub fn catch_up(&self, traps: &Traps, broadcast: &Broadcast) {
        traps.cvars_may_change();
        self.is_hurried.set(false);
        if !self.waiting.borrow().is_empty() {
            self.hand_over(traps, broadcast);
        }
    }

    #[cold]
    fn hand_over(&self, traps: &Traps, broadcast: &Broadcast) {
        self.waiting.borrow_mut().retain(|name, waiting| {
            !self.announce(traps, broadcast, name, waiting) && !self.create(traps, name, waiting)
        });
    }

    /// Sets a cvar of the server's info if there is room to tell the clients, and says whether it did.
    fn announce(
        &self,
        traps: &Traps,
        broadcast: &Broadcast,
        name: &[u8],
        waiting: &Waiting,
    ) -> bool {
        let is_due = self.is_server_info(name)
            && (traps.cvar_string(name) == waiting.value
                || broadcast.reserve(ANNOUNCEMENT + name.len() + waiting.value.len()));
        if is_due {
            traps.set_cvar(name, &waiting.value);
        }
        is_due
    }

    /// Takes the next step towards a new cvar, and says whether that was the last.
    fn create(&self, traps: &Traps, name: &[u8], waiting: &mut Waiting) -> bool {
        if self.is_server_info(name) {
            return false;
        }
        let exists = self.exists(traps, name);
        if exists && traps.cvar_string(name).is_empty() {
            traps.set_cvar(name, &waiting.value);
        } else if !exists && !std::mem::replace(&mut waiting.is_requested, true) {
            traps.local_command(&[b"\nset ", name, b" \"\"\n"].concat());
        }
        exists
    }

    /// An empty cvar and a missing one differ only in whether they take a value.
    fn exists(&self, traps: &Traps, name: &[u8]) -> bool {
        let has_text = || !traps.cvar_string(name).is_empty();
        if has_text() || self.is_server_info(name) {
            return true;
        }
        traps.quietly(|| traps.set_cvar(name, b"0"));
        let took_it = has_text();
        if took_it {
            traps.set_cvar(name, b"");
        }
        took_it
    }
}
