//! Reads a file, decides whether it fits, and relocates it into the image.
//!
//! A load has two steps. [`Image::plan`] finds everything that could fail and changes nothing;
//! [`Edit::commit`] cannot fail. That is what makes a load all or nothing.

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use hashbrown::HashMap;
use multiprogs_dat::analysis::{Symbols, Use, survey};
use multiprogs_dat::{Family, FileName, Progs, RESERVED_GLOBALS, Type};

use super::fields::FieldPlan;
use super::loaded::spare_global;
use super::{Edit, Image, Invalidation, Loaded, advice};
use crate::{Cause, Fault, Loader, NoticeKind, ProgsId, Value};

/// Reads a progs, with the line numbers beside it if they are its own.
pub(super) fn read(loader: &dyn Loader, name: &str) -> Result<Progs, Fault> {
    let bytes = loader.read(name).map_err(|error| Fault::refused(name, error))?;
    let bytes = bytes.ok_or_else(|| Fault::refused(name, "no such file"))?;
    let mut dat = Progs::read(name, &bytes).map_err(Cause::BadFile)?;
    drop(bytes);
    let lines_name = Path::new(name).with_extension("lno").to_string_lossy().into_owned();
    if let Ok(Some(lines)) = loader.read(&lines_name) {
        // Stale line numbers are common, and the progs runs as well without them.
        dat.read_lines(&lines_name, &lines).ok();
    }
    Ok(dat)
}

/// A load that can no longer fail.
pub(crate) struct Plan {
    id: ProgsId,
    name: String,
    dat: Progs,
    uses: Vec<Use>,
    symbols: Symbols,
    fields: FieldPlan,
    /// The globals that hold strings, and those strings.
    strings: HashMap<u32, u32>,
    block: Range<u32>,
    /// Room for the homes of globals that it is the first to share.
    spare: Range<u32>,
}

impl Image {
    /// Reads a file as loading it would, and loads nothing.
    pub fn read_progs(&self, name: &str) -> Result<Progs, Fault> {
        read(&*self.loader, name)
    }

    pub(crate) fn plan(&self, name: &str, dat: Progs, id: ProgsId) -> Result<Plan, Fault> {
        let uses = survey(&dat);
        let symbols = Symbols::new(&dat, &uses);
        if id != ProgsId::MAIN {
            self.check_family(name, &dat)?;
            advice::check_relocatable(&dat, &uses).map_err(|why| Fault::refused(name, why))?;
        }
        let words = self.memory.entities.access.used();
        let fields = self.fields.borrow().plan(&dat, symbols.positional, id, words);
        self.check_field_room(name, fields.words)?;

        let own = spare_global(&dat, dat.functions.len() as u32).max(RESERVED_GLOBALS);
        let shared = self.shared.borrow().words_wanted(&dat, &symbols);
        let room = self.find_globals(name, own.saturating_add(shared))?;
        let (spare, block) = (room.start..room.start + shared, room.start + shared..room.end);

        let mut strings = HashMap::new();
        if id != ProgsId::MAIN {
            for (word, offset) in initialised(&dat, Type::String) {
                let string = self.strings.intern(dat.string(offset));
                strings.insert(word, string.map_err(|fault| Fault::refused(name, fault))?);
            }
        }
        Ok(Plan { id, name: name.to_owned(), dat, uses, symbols, fields, strings, block, spare })
    }

    fn check_family(&self, name: &str, dat: &Progs) -> Result<(), Fault> {
        let (main, game) = (self.main(), |dat: &Progs| match dat.family() {
            Some(family) => family.to_string(),
            None => format!("an unknown game (CRC {})", dat.crc),
        });
        let main_takes_any = main.dat.crc == 0 && dat.family() != Some(Family::QuakeWorld);
        if dat.crc == 0 || dat.family() == main.dat.family() || main_takes_any {
            return Ok(());
        }
        let (ours, theirs, main) = (game(dat), game(&main.dat), &main.name);
        let reason = format!(
            "it is built for {ours}, but {main} is for {theirs}; an addon with CRC 0 fits any game"
        );
        Err(Fault::refused(name, reason))
    }

    /// Frees the globals of departed addons. None of their code may be on the stack.
    #[inline]
    pub(crate) fn reclaim_globals(&self) {
        while let Some(block) = self.abandoned.borrow_mut().pop() {
            self.memory.blocks.borrow_mut().release(&block);
        }
    }

    pub(super) fn find_globals(&self, name: &str, words: u32) -> Result<Range<u32>, Fault> {
        self.memory.blocks.borrow().find(words).ok_or_else(|| {
            let room = self.config.global_words;
            let reason =
                format!("no room for {words} more globals in {room}; raise the globals capacity");
            Fault::refused(name, reason)
        })
    }
}

impl Edit<'_> {
    pub fn commit(&self, plan: Plan) -> Rc<Loaded> {
        let Plan { id, name, dat, uses, symbols, mut fields, strings, block, spare } = plan;
        let functions = self.functions.number(id, FileName::key(&name), &dat);
        let home =
            |word| Cell::new(if word < RESERVED_GLOBALS { word } else { block.start + word });
        let mut progs = Loaded {
            homes: (0..block.len() as u32).map(home).collect(),
            relocated: strings,
            stripped: OnceCell::new(),
            function_stores: OnceCell::new(),
            switched_off: Cell::new(false),
            said: Default::default(),
            id,
            name,
            dat,
            uses,
            symbols,
            block,
            functions,
        };
        relocate(&mut progs, &fields.offsets);
        self.fill_globals(&progs, &spare);
        for clash in std::mem::take(&mut fields.clashes) {
            self.notify_once(NoticeKind::Clash, &progs, clash);
        }
        self.fields.borrow_mut().commit(fields, &self.memory.entities);

        let progs = Rc::new(progs);
        self.functions.install(&progs);
        self.seat(id, Some(progs.clone()));
        let mut unused = spare.clone();
        self.share(&progs, &mut unused);
        self.memory.blocks.borrow_mut().take(spare.start..unused.start);
        self.memory.blocks.borrow_mut().take(progs.block.clone());
        self.resolve_imports();
        if id != ProgsId::MAIN {
            self.find_function_stores(&progs);
        }
        self.invalidate(Invalidation::Everything);
        progs
    }

    /// Stops an addon, and puts back the function values that it has replaced.
    pub fn switch_off(&self, progs: &Loaded) {
        if !progs.is_switched_off() {
            self.undo_stores(progs.id);
            self.stop(progs);
        }
    }

    /// Takes out an addon's hooks. A call of its functions now goes to what they replaced, if anything.
    pub(super) fn stop(&self, progs: &Loaded) {
        if !progs.switched_off.replace(true) {
            self.unhook_all(progs);
            self.forget_stores(progs.block.clone());
            self.functions.retire(progs);
            self.invalidate(Invalidation::Everything);
        }
    }

    /// Switches an addon off, and frees its number. Its fields stay.
    pub fn remove(&self, progs: &Loaded) {
        self.switch_off(progs);
        self.seat(progs.id, None);
        self.abandoned.borrow_mut().push(progs.block.clone());
    }

    fn seat(&self, id: ProgsId, progs: Option<Rc<Loaded>>) {
        let mut seats = self.progs.borrow_mut();
        let count = seats.len().max(usize::from(id.0) + 1);
        seats.resize(count, None);
        seats[usize::from(id.0)] = progs;
    }

    fn fill_globals(&self, progs: &Loaded, spare: &Range<u32>) {
        let all = spare.start..progs.block.end;
        self.memory.constancy.reset(all.clone());
        let zeros = std::iter::repeat(0);
        let values = zeros.clone().take(spare.len()).chain(progs.dat.globals.iter().copied());
        // Big arrays are mostly zero, and a page that is never written takes no memory.
        for (address, value) in all.zip(values.chain(zeros)) {
            if self.memory.word(address) != value {
                self.memory.set_word(address, value);
            }
        }
        for (&word, &value) in &progs.relocated {
            self.memory.set_word(progs.block.start + word, value);
        }
        for (index, func) in (0..).zip(&progs.functions) {
            self.memory.set_word(progs.block.start + spare_global(&progs.dat, index), func.0);
        }
    }

    /// Gives each import that is still null the current value of its name. It is a snapshot.
    fn resolve_imports(&self) {
        let everyone = self.progs();
        for progs in &everyone {
            for name in &progs.dat.imports {
                let Some(address) = progs.symbol(name).map(|own| progs.address(own.words.start))
                else {
                    continue;
                };
                if self.memory.word(address) == 0
                    && let Some(func) =
                        everyone.iter().find_map(|other| self.function_in(other, name))
                {
                    self.rewrite(address, 1, func.to_words());
                }
            }
        }
    }
}

/// The globals that have a def of type `ty` and are not zero, with their values.
fn initialised(dat: &Progs, ty: Type) -> impl Iterator<Item = (u32, u32)> {
    let words = dat.global_defs.iter().filter(move |def| def.ty == ty).map(|def| def.offset);
    words.map(|word| (word, dat.globals[word as usize])).filter(|&(_, value)| value != 0)
}

/// Works out the new values of the globals that hold functions, fields and pointers.
fn relocate(progs: &mut Loaded, field_offsets: &[u32]) {
    let Loaded { dat, uses, relocated, functions, block, .. } = progs;
    // A stripped file shows what a constant is by how it uses it.
    let used_as = |role: Use| {
        let words = (0u32..).zip(dat.globals.iter().copied().zip(uses.iter()));
        let unexplained = move |flags: &Use| *flags & (role | Use::WRITTEN | Use::DEFINED) == role;
        words
            .filter(move |(_, (_, flags))| unexplained(flags))
            .map(|(word, (value, _))| (word, value))
    };
    let mut set = |word: u32, old: u32, new: Option<u32>| {
        if let Some(new) = new.filter(|&new| new != old) {
            relocated.insert(word, new);
        }
    };
    for (word, index) in initialised(dat, Type::Function).chain(used_as(Use::CALLED)) {
        set(word, index, functions.get(index as usize).map(|func| func.0));
    }
    // Field 0 is as real as any other, unless it is only the blank value of a local.
    let fields = dat.global_defs.iter().filter(|def| def.ty == Type::Field);
    let fields = fields.map(|def| (def.offset, dat.globals[def.offset as usize]));
    let fields =
        fields.filter(|&(word, at)| at != 0 || !uses[word as usize].contains(Use::WRITTEN));
    for (word, offset) in fields.chain(used_as(Use::FIELD)) {
        set(word, offset, field_offsets.get(offset as usize).copied());
    }
    for (word, bytes) in dat.relative_pointers() {
        set(word, dat.globals[word as usize], Some(bytes.wrapping_add(block.start * 4)));
    }
    if let Some(symbol) = progs.symbols.global(dat, b"thisprogs") {
        relocated.insert(symbol.words.start, f32::from(progs.id.0).to_bits());
    }
}
