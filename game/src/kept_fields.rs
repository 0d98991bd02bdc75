//! Fields that players keep from one map to the next, beside the mod's parms.
//!
//! Only cvars outlive a game module, so each client slot has one. It holds who the client is, and
//! then `NAME:TYPE:VALUE` for each field that is not zero. Values are hexadecimal: exact, and
//! harmless at any console.

use std::cell::RefCell;
use std::collections::BTreeSet;

use bstr::ByteSlice;
use multiprogs_dat::Escaped;
use multiprogs_vm::{Entity, Fault, Text, Type, Variant};

use crate::{ClientKind, Game};

/// The most that mvdsv gives back of a cvar.
const MAX_RECORD: usize = 1023;

/// The names that `keepfield` has been given on this map.
#[derive(Default)]
pub(crate) struct KeptFields(RefCell<BTreeSet<Vec<u8>>>);

impl Game {
    /// The builtin `keepfield`.
    pub(crate) fn keep_field(&self, name: Text) -> Result<(), Fault> {
        let refuse = |why| Fault::host(format!("keepfield: {why}"));
        let (ty, _) = self.field_named(&name).map_err(refuse)?;
        if !matches!(ty, Type::Float | Type::Int | Type::Vector | Type::String) {
            let name = Escaped(&name);
            return Err(refuse(format!(
                "{name} is of type {ty}, which means nothing on another map"
            )));
        }
        let mut names = self.kept_fields.0.borrow_mut();
        if names.is_empty() {
            // A real server takes a frame to create a cvar, and has none to spare as a map ends.
            for slot in 1..=self.client_slots() {
                self.engine.register_cvar(&cvar_of(slot), b"");
            }
        }
        names.insert(name.to_vec());
        Ok(())
    }

    /// Drops what a client has brought to this map, so that it starts the next one afresh.
    pub fn forget_kept_fields(&self, client: Entity) {
        if !self.engine.cvar_string(&self.record_of(client)).is_empty() {
            self.engine.set_cvar(&self.record_of(client), b"");
        }
    }

    pub(crate) fn save_kept_fields(&self, client: Entity) {
        let names = self.kept_fields.0.borrow().clone();
        if names.is_empty() {
            return self.forget_kept_fields(client);
        }
        let mut record = self.identity(client);
        for name in names {
            let Some(entry) = self.entry(client, &name) else { continue };
            if record.len() + entry.len() > MAX_RECORD {
                self.warn(format_args!("keepfield: there is no room to keep {}", Escaped(&name)));
            } else {
                record += &entry;
            }
        }
        self.engine.set_cvar(&self.record_of(client), record.as_bytes());
    }

    pub(crate) fn restore_kept_fields(&self, client: Entity) -> Result<(), Fault> {
        let record = self.engine.cvar_string(&self.record_of(client));
        let mut words = record.split_str(" ");
        if words.next().is_none_or(|owner| owner != self.identity(client).as_bytes()) {
            // One who leaves during a change of map is never disconnected.
            self.forget_kept_fields(client);
            return Ok(());
        }
        for entry in words {
            let [name, kind, digits] = entry.split_str(":").collect::<Vec<_>>()[..] else {
                continue;
            };
            // The addon may have gone, or have changed.
            let is_kept = self.kept_fields.0.borrow().contains(name);
            let field =
                self.field_named(name).ok().filter(|(ty, _)| ty.to_string().as_bytes() == kind);
            let (true, Some((ty, offset)), Ok(bytes)) = (is_kept, field, hex::decode(digits))
            else {
                continue;
            };
            let mut value = Variant::default();
            match ty {
                Type::String => value = Variant::new(self.vm.string(&bytes)?),
                _ => {
                    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word));
                    value.0.iter_mut().zip(words).for_each(|(place, word)| *place = word);
                }
            }
            self.store_value(client, ty, offset, value);
        }
        Ok(())
    }

    /// A field as a record has it, with the blank before it.
    fn entry(&self, client: Entity, name: &[u8]) -> Option<String> {
        let (ty, value) = self.read_field(client, name).ok()?;
        let bytes = match ty {
            Type::String => self.vm.text(value.get()).to_vec(),
            Type::Vector => value.0.map(u32::to_be_bytes).concat(),
            _ => value.0[0].to_be_bytes().to_vec(),
        };
        let is_set = bytes.iter().any(|&byte| byte != 0);
        is_set.then(|| format!(" {}:{ty}:{}", Escaped(name), hex::encode(bytes)))
    }

    /// Bots leave with a map, so one that comes back to its slot under its name is the same.
    fn identity(&self, client: Entity) -> String {
        match self.client_kind(client) {
            Some(ClientKind::Bot) => {
                let name = self.vm.text(self.vm.load(client, self.fields.netname));
                format!("bot{}", hex::encode(&name[..name.len().min(32)]))
            }
            _ => format!("user{}", Escaped(&self.engine.info(self, client, b"*userid"))),
        }
    }

    fn record_of(&self, client: Entity) -> Vec<u8> {
        cvar_of(self.vm.index_of(client).unwrap_or(0))
    }
}

fn cvar_of(slot: u32) -> Vec<u8> {
    format!("kept_fields{slot}").into_bytes()
}
