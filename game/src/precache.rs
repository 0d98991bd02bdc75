//! The models and sounds that clients have been told of, and those that a progs will ask for.

use std::cell::{Cell, RefCell};

use bstr::{BStr, ByteSlice};
use hashbrown::HashMap;
use multiprogs_dat::{Body, Form, PARAMETERS, Progs, Role};
use multiprogs_vm::Fault;

use crate::game::Phase;
use crate::{Asset, Game};

/// Far more than any protocol carries. It bounds what a progs can make us remember.
const MAX_NAMES: usize = 16_384;
const MAX_NAME_BYTES: usize = 1024;

#[derive(Default)]
pub(crate) struct Precached {
    /// By [`Asset`], the engine's index for each name.
    indexes: [RefCell<HashMap<Box<[u8]>, u32>>; 3],
    /// What was asked for in `init`, when an engine cannot precache yet.
    waiting: RefCell<Vec<(Asset, Vec<u8>)>>,
    /// The last name that came too late.
    pub refused: Cell<Option<String>>,
}

impl Game {
    /// The index of a name that has been precached.
    #[inline]
    pub(crate) fn precached(&self, asset: Asset, name: &[u8]) -> Option<u32> {
        self.precached.indexes[asset as usize].borrow().get(name).copied()
    }

    pub(crate) fn can_precache(&self) -> bool {
        self.phase.get() != Phase::Playing || self.engine.precaches_late()
    }

    pub(crate) fn precache(&self, asset: Asset, name: &[u8]) -> Result<u32, Fault> {
        // The list of carried weapons goes by position, so one name may be in it several times.
        let is_appended = asset == Asset::CarriedWeapon && self.phase.get() != Phase::Playing;
        if let Some(index) = self.precached(asset, name).filter(|_| !is_appended) {
            return Ok(index);
        }
        if name.len() > MAX_NAME_BYTES {
            return Err(Fault::host(format!(
                "cannot precache a name of over {MAX_NAME_BYTES} bytes"
            )));
        }
        let refuse = |why| Err(Fault::host(format!("cannot precache {:?}: {why}", name.as_bstr())));
        let (indexes, waiting) = (&self.precached.indexes[asset as usize], &self.precached.waiting);
        if name.first().is_none_or(|&first| first <= b' ') {
            return refuse("that is no file name");
        }
        if indexes.borrow().len() + waiting.borrow().len() >= MAX_NAMES {
            return refuse("there are too many names");
        }
        if self.phase.get() == Phase::Init {
            waiting.borrow_mut().push((asset, name.to_vec()));
            return Ok(0);
        }
        if !self.can_precache() && !self.is_part_of_map(name) {
            self.precached.refused.set(Some(name.as_bstr().to_string()));
            return refuse("this server takes new names only while a map loads");
        }
        let index = self.engine.precache(asset, name)?;
        indexes.borrow_mut().insert(name.into(), index);
        Ok(index)
    }

    /// Whether a model is the map or one of its brushes, which every engine has precached.
    pub(crate) fn is_part_of_map(&self, name: &[u8]) -> bool {
        let map = self.vm.load(multiprogs_vm::Entity::WORLD, self.fields.model);
        name.starts_with(b"*") || *name == *self.vm.text(map)
    }

    pub(crate) fn precache_waiting(&self) -> Result<(), Fault> {
        let waiting = self.precached.waiting.take();
        waiting.iter().try_for_each(|(asset, name)| self.precache(*asset, name).map(drop))
    }

    /// A name that a progs would precache, and that is not precached yet.
    pub(crate) fn first_new_asset(&self, progs: &Progs) -> Option<String> {
        let mut assets = literal_assets(progs);
        let new = assets.find(|(asset, name)| self.precached(*asset, name).is_none());
        new.map(|(_, name)| name.to_string())
    }
}

/// The string constants that a progs passes to the precache builtins.
fn literal_assets(progs: &Progs) -> impl Iterator<Item = (Asset, &BStr)> {
    let constant = |global: u32| progs.globals.get(global as usize).copied().filter(|&v| v != 0);
    let mut first_argument = None;
    progs.statements.iter().filter_map(move |statement| {
        let [a, b, _] = statement.operands;
        let form = statement.op.form();
        if statement.roles().any(|(role, at)| matches!(role, Role::Write(_)) && at == PARAMETERS) {
            first_argument = matches!(form, Form::Move(_)).then_some(a);
        }
        let Form::Call { inline, .. } = form else { return None };
        let argument = first_argument.take().filter(|_| inline == 0).or((inline > 0).then_some(b));
        let asset = match progs.functions.get(constant(a)? as usize)?.body() {
            Body::Builtin(20 | 75) => Asset::Model,
            Body::Builtin(19 | 76) => Asset::Sound,
            _ => return None,
        };
        Some((asset, progs.string(constant(argument?)?)))
    })
}
