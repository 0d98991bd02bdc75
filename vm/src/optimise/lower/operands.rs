//! What each global of a statement becomes: a register, a constant, or itself.

use multiprogs_dat::{RESERVED_GLOBALS, RETURN};

use super::{Lowering, Scope};
use crate::Techniques;
use crate::optimise::survey::Survey;
use crate::optimise::{Kind, Operand, Slot};
use multiprogs_dat::analysis::Use;

/// What the statements so far, in file order, have done with a temporary.
#[derive(Clone, Copy, Default)]
pub(super) struct Temporary {
    /// Where its value is, if not in its usual register.
    renamed: Option<Slot>,
    /// Its last write was of that word alone.
    is_scalar: bool,
    is_unread: bool,
    /// It was a parameter or was assigned to. id's compiler leaves parameters outside the locals,
    /// and Frogbot's leaves all variables there, where they pass for temporaries.
    is_variable: bool,
}

impl Scope<'_> {
    #[inline(always)]
    pub(super) fn temporary(&self, word: u32) -> Option<usize> {
        let temporaries = &self.layout.temporaries;
        // Compilers put their temporaries in a row, so most need no search.
        let guess = word.checked_sub(*temporaries.first()?)? as usize;
        if temporaries.get(guess) == Some(&word) {
            return Some(guess);
        }
        (word <= *temporaries.last()?).then(|| temporaries.binary_search(&word).ok())?
    }

    #[inline(always)]
    fn temporary_register(&self, index: usize) -> Slot {
        self.temporaries[index].renamed.unwrap_or(self.first_temporary.plus(index as u32))
    }

    /// The register of a word that is no temporary, if it has one.
    #[inline(always)]
    fn fixed_register(&self, word: u32) -> Option<Slot> {
        if (RETURN..RESERVED_GLOBALS).contains(&word) {
            return Some(Slot::register(word));
        }
        let private = &self.layout.private;
        private.contains(&word).then(|| self.first_local.plus(word - private.start))
    }

    pub(super) fn register(&self, word: u32) -> Option<Slot> {
        let temporary = self.temporary(word).map(|index| self.temporary_register(index));
        temporary.or_else(|| self.fixed_register(word))
    }

    /// The slot of one word that is no temporary.
    #[inline(always)]
    fn fixed_slot(&self, word: u32) -> Slot {
        self.fixed_register(word).unwrap_or_else(|| Slot::global(self.routine.progs.address(word)))
    }

    /// `None` if the words are part registers and part not.
    fn slot(&self, first: u32, width: u8) -> Option<Slot> {
        let register = self.register(first);
        let in_a_row = |word| self.register(first + word) == register.map(|first| first.plus(word));
        let is_whole = (1..width.into()).all(in_a_row);
        is_whole
            .then(|| register.unwrap_or_else(|| Slot::global(self.routine.progs.address(first))))
    }

    fn update(&mut self, first: u32, width: u8, change: impl Fn(&mut Temporary)) {
        for word in first..first + u32::from(width) {
            if let Some(index) = self.temporary(word) {
                change(&mut self.temporaries[index]);
            }
        }
    }

    pub(super) fn mark_variable(&mut self, first: u32, width: u8) {
        self.update(first, width, |temporary| temporary.is_variable = true);
    }

    /// Whether `word`, copied along with `first`, is a spent temporary or another function's.
    fn is_junk(&self, first: u32, word: u32) -> bool {
        let state = |word| self.temporary(word).map(|index| self.temporaries[index]);
        match state(word) {
            Some(later) => {
                let is_apart = state(first).is_none_or(|it| it.is_scalar && !it.is_variable);
                is_apart && !later.is_unread && !later.is_variable
            }
            None => {
                let is_ours = self.routine.function().locals().contains(&word)
                    || self.layout.in_place.contains(&word);
                !is_ours && self.survey.is_transient(word)
            }
        }
    }
}

impl Lowering<'_> {
    /// The address of a global that nothing writes, unless an addon or the host does by name.
    ///
    /// A function variable counts until a statement that writes it is compiled, as the reference
    /// engine announces its writes. So a hook calls what it replaced as directly as anything else.
    #[inline(always)]
    pub(super) fn constant_address(&self, survey: &Survey, first: u32, width: u8) -> Option<u32> {
        let progs = &survey.progs;
        let uses = progs.uses.get(first as usize..first as usize + usize::from(width))?;
        let address = progs.address(first);
        let is_settled = || {
            width == 1
                && progs.is_function_variable(first)
                && !survey.is_transient(first)
                && !self.body.assigned.contains(&address)
                && self.image.memory.word(address) != 0
        };
        let is_constant = self.image.config.techniques.contains(Techniques::CONSTANTS)
            && (!uses.iter().any(|flags| flags.contains(Use::WRITTEN)) || is_settled())
            && (address..address + u32::from(width))
                .all(|address| self.image.memory.constancy.may_assume(address));
        is_constant.then_some(address)
    }

    #[inline(always)]
    fn constant(&mut self, scope: &Scope, first: u32, width: u8) -> Option<Operand> {
        let address = self.constant_address(scope.survey, first, width)?;
        self.body.assumptions.extend(address..address + u32::from(width));
        Some(Operand::Constant(self.image.memory.read(address, width.into())))
    }

    #[inline(always)]
    pub(super) fn source(&mut self, scope: &mut Scope, first: u32, width: u8) -> Option<Operand> {
        match width {
            0 => Some(Operand::None),
            1 => Some(self.scalar_source(scope, first)),
            _ => self.wide_source(scope, first, width),
        }
    }

    fn scalar_source(&mut self, scope: &mut Scope, word: u32) -> Operand {
        let Some(index) = scope.temporary(word) else {
            return self
                .constant(scope, word, 1)
                .unwrap_or_else(|| Operand::Slot(scope.fixed_slot(word)));
        };
        scope.temporaries[index].is_unread = false;
        Operand::Slot(scope.temporary_register(index))
    }

    fn wide_source(&mut self, scope: &mut Scope, first: u32, width: u8) -> Option<Operand> {
        scope.update(first, width, |temporary| temporary.is_unread = false);
        let whole = self
            .constant(scope, first, width)
            .or_else(|| scope.slot(first, width).map(Operand::Slot));
        whole.or_else(|| self.gather(scope, first, width))
    }

    /// Puts a vector together from temporaries that were written one by one.
    fn gather(&mut self, scope: &Scope, first: u32, width: u8) -> Option<Operand> {
        let gathered = self.body.new_registers(width.into());
        for (word, to) in (first..).zip(gathered.span(width).slots()) {
            let from = scope.temporary(word).and(scope.register(word))?;
            self.emit(Kind::Move(1), Operand::Slot(to), &[Operand::Slot(from)]);
        }
        Some(Operand::Slot(gathered))
    }

    /// Compilers reuse a few temporaries. Each value gets registers of its own where it can, so
    /// that it may be used later than it was.
    pub(super) fn destination(
        &mut self,
        scope: &mut Scope,
        first: u32,
        width: u8,
    ) -> Option<Operand> {
        if let Some(index) = scope.temporary(first) {
            let span = index..index + usize::from(width);
            let is_pinned =
                scope.is_joining || scope.layout.is_crossing.get(span.clone())?.contains(&true);
            let own = (!is_pinned).then(|| self.body.new_registers(width.into()));
            for (word, temporary) in (0..).zip(&mut scope.temporaries[span]) {
                temporary.renamed = own.map(|own| own.plus(word));
                (temporary.is_scalar, temporary.is_unread) = (width == 1, true);
            }
            if width == 1 {
                return Some(Operand::Slot(scope.temporary_register(index)));
            }
        }
        let progs = &scope.routine.progs;
        for word in
            (first..first + u32::from(width)).filter(|&word| progs.is_function_variable(word))
        {
            self.body.assigned.push(progs.address(word));
        }
        scope.slot(first, width).map(Operand::Slot)
    }

    /// Copies three words to the return or a parameter global, from a value that may have fewer.
    pub(super) fn copy(&mut self, scope: &mut Scope, from: u32, to: u32) -> Option<()> {
        let is_junk = [false, scope.is_junk(from, from + 1), scope.is_junk(from, from + 2)];
        if !is_junk.contains(&true)
            && let Some(source) = self.source(scope, from, 3)
        {
            let to = self.destination(scope, to, 3)?;
            self.emit(Kind::Move(3), to, &[source]);
            return Some(());
        }
        // Words that overlap the destination would have to be moved in a certain order.
        (from >= RESERVED_GLOBALS).then_some(())?;
        for word in (0..3).filter(|&word| !is_junk[word as usize]) {
            self.simple(scope, Kind::Move(1), Some(to + word), &[from + word])?;
        }
        Some(())
    }
}
