//! Globals with one home for all progs: the system globals, and those that any progs marks
//! `shared`, matched by name and type.
//!
//! A home is in the system area, in the main progs, or in words of its own. It is never in an
//! addon, which may be unloaded.

use std::ops::Range;

use bstr::{BString, ByteSlice};
use hashbrown::HashMap;
use multiprogs_dat::analysis::{Analysis, Symbol, Symbols};
use multiprogs_dat::{Family, Progs, Type, later_argument};

use super::{Edit, Image, Loaded};
use crate::{NoticeKind, ProgsId};

#[derive(Clone)]
pub(super) struct Home {
    pub ty: Type,
    pub addresses: Range<u32>,
}

pub(super) struct Shared(HashMap<BString, Home>);

impl Shared {
    /// The system globals of `family`, each where `layout` has it or else after all of those.
    pub fn new(layout: Family, family: Family) -> Shared {
        let mut spare = layout.globals().last().map_or(0, |def| def.offset + 1);
        let variables = family.globals().filter(|def| def.ty != Type::Function);
        let homes = variables.map(|def| {
            let placed = layout.globals().find(|other| other.name == def.name);
            let first = placed.map_or(spare, |other| other.offset);
            spare += if placed.is_some() { 0 } else { def.ty.width() };
            (def.name.into(), Home { ty: def.ty, addresses: first..first + def.ty.width() })
        });
        Shared(homes.collect())
    }

    pub fn get(&self, name: &[u8]) -> Option<&Home> {
        self.0.get(name.as_bstr())
    }

    /// At most how many words of new homes a file needs.
    pub fn words_wanted(&self, dat: &Progs, symbols: &Symbols) -> u32 {
        let marked = symbols.globals.iter().filter(|symbol| symbol.shared && !symbol.is_part);
        let new = marked.filter(|symbol| self.get(symbol.name(dat)).is_none());
        new.fold(0, |sum: u32, symbol| sum.saturating_add(symbol.words.len() as u32))
    }
}

impl Home {
    fn fits(&self, symbol: &Symbol) -> bool {
        self.ty == symbol.ty && self.addresses.len() == symbol.words.len()
    }
}

impl Image {
    /// The addresses of the arguments that do not fit in the parameter globals.
    pub(crate) fn later_arguments(&self) -> impl Iterator<Item = u32> {
        let home = |index| self.shared.borrow().get(later_argument(index).as_bytes()).cloned();
        (0..).map_while(home).flat_map(|home| home.addresses)
    }
}

/// Where a mod that fteqcc built passes an argument after the eighth, if `name` is our name for one.
/// Its globals for those have no names, so only the functions that read them can tell.
fn later_argument_in(main: &Loaded, name: &[u8]) -> Option<Home> {
    let analysis = name.contains(&b'*').then(|| Analysis::new(&main.dat))?;
    let mut slots = main
        .dat
        .functions
        .iter()
        .flat_map(|it| analysis.later_parameters(it).into_iter().enumerate());
    let (_, (word, _)) = slots.find(|(index, _)| later_argument(*index).as_bytes() == name)?;
    Some(Home { ty: Type::Vector, addresses: main.address(word)..main.address(word) + 3 })
}

impl Edit<'_> {
    /// Binds the globals of a progs that has just joined. New homes come from `spare`.
    pub(super) fn share(&self, progs: &Loaded, spare: &mut Range<u32>) {
        let everyone = self.progs();
        let in_main = |home: &Home| everyone[0].block.contains(&home.addresses.start);
        for symbol in progs.wholes() {
            let name = symbol.name(&progs.dat);
            let known = self.shared.borrow().get(name).cloned();
            if let Some(home) = known {
                self.bind(progs, symbol, &home);
            } else if symbol.shared {
                let home = self.make_home(name, symbol, spare);
                // A generated header marks every name of a mod, which must not bind the
                // namesakes in other addons.
                if progs.id != ProgsId::MAIN && !progs.mentions(&symbol.words) && in_main(&home) {
                    self.bind(progs, symbol, &home);
                    continue;
                }
                for other in &everyone {
                    other.symbol(name).inspect(|theirs| self.bind(other, theirs, &home));
                }
                self.shared.borrow_mut().0.insert(name.into(), home);
            }
        }
    }

    fn make_home(&self, name: &[u8], symbol: &Symbol, spare: &mut Range<u32>) -> Home {
        let main = self.main();
        let in_main = match main.symbol(name) {
            Some(theirs) => Some(Home { ty: theirs.ty, addresses: main.addresses(theirs) }),
            None => main.function_global(name).map(|word| Home {
                ty: Type::Function,
                addresses: main.address(word)..main.address(word) + 1,
            }),
        };
        in_main.or_else(|| later_argument_in(&main, name)).unwrap_or_else(|| {
            let addresses = spare.start..spare.start + symbol.words.len() as u32;
            spare.start = addresses.end;
            Home { ty: symbol.ty, addresses }
        })
    }

    fn bind(&self, progs: &Loaded, symbol: &Symbol, home: &Home) {
        let own = progs.addresses(symbol);
        if own == home.addresses {
            return self.note_writes(progs, symbol);
        }
        if !home.fits(symbol) {
            if symbol.shared {
                let (name, ours, theirs) = (symbol.name(&progs.dat).as_bstr(), symbol.ty, home.ty);
                let how =
                    if ours == theirs { "has another size" } else { &format!("is a {theirs}") };
                let message = format!("shared {ours} {name} {how} elsewhere; they are kept apart");
                self.notify_once(NoticeKind::BrokenLink, progs, message);
            }
            return;
        }
        let is_set = |addresses: &Range<u32>| addresses.clone().any(|at| self.memory.word(at) != 0);
        let (brings_value, home_is_set) = (is_set(&own), is_set(&home.addresses));
        // An addon's own function or constant does not give way to a namesake it never asked for.
        let is_private =
            progs.id != ProgsId::MAIN && !symbol.shared && !progs.writes(&symbol.words);
        if brings_value && home_is_set && is_private {
            return;
        }
        for ((word, from), to) in symbol.words.clone().zip(own).zip(home.addresses.clone()) {
            if !home_is_set {
                self.rewrite(to, 1, [self.memory.word(from), 0, 0]);
            }
            progs.homes[word as usize].set(to);
        }
        self.note_writes(progs, symbol);
    }

    /// What one progs writes is no constant to those it is shared with.
    fn note_writes(&self, progs: &Loaded, symbol: &Symbol) {
        if progs.writes(&symbol.words) {
            self.make_variable(progs.addresses(symbol));
        }
    }
}
