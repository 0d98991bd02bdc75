//! Binds calls through constants, and inlines intrinsics and small functions that make no calls.

use multiprogs_dat::{Form, RESERVED_GLOBALS, RETURN, Role, parameter};

use super::{Lowering, Scope};
use crate::image::{Direct, Intrinsic, Routine};
use crate::optimise::survey::{Survey, parameter_mask};
use crate::optimise::{Calc, CallSite, Effort, Kind, Operand, Slot, Target};
use crate::{Func, Site, Techniques};

/// How many inlined functions may lie inside one another.
pub(crate) const MAX_INLINE_DEPTH: u32 = 4;
/// The most statements that one call may grow into: in a loop, in a hot function, and elsewhere.
const INLINE_IN_A_LOOP: u32 = 200;
const INLINE_WHEN_HOT: u32 = 100;
const INLINE_ELSEWHERE: u32 = 10;
/// A body of this many instructions inlines no more.
const FULL: usize = 3000;

impl Lowering<'_> {
    /// Returns how many statements it has dealt with.
    pub(super) fn call(
        &mut self,
        scope: &mut Scope,
        at: u32,
        count: u8,
        inline: u8,
    ) -> Option<u32> {
        let [callee, b, c] = scope.statement(at).operands;
        for (index, argument) in [b, c].into_iter().enumerate().take(inline.into()).rev() {
            self.copy(scope, argument, parameter(index))?;
        }
        let function = self.source(scope, callee, 1)?;
        let (target, passes) = match self.bound(function) {
            Some(Direct::Code(routine)) if self.should_inline(scope, at, &routine) => {
                return self.inline(scope, at, routine);
            }
            Some(Direct::Code(routine)) => {
                (Target::Code(routine.func), parameter_mask(routine.function().parameters()))
            }
            Some(Direct::Builtin(func, builtin)) => {
                match self.inlinable(builtin.intrinsic, count) {
                    Some(intrinsic) => return Some(self.intrinsic(intrinsic)),
                    None => {
                        (Target::Builtin(func, builtin), parameter_mask(&[3; 8][..count.into()]))
                    }
                }
            }
            None => (Target::Dynamic, parameter_mask(&[3; 8][..count.into()])),
        };
        scope.call.is_none().then_some(())?;
        let argument = if matches!(target, Target::Dynamic) { function } else { Operand::None };
        self.move_held(scope, at, |register, global| (global, register));
        self.emit(Kind::Call(self.body.calls.len() as u32), Operand::None, &[argument]);
        self.move_held(scope, at, |register, global| (register, global));
        let site = Site { function: scope.routine.func, statement: at };
        let (passes, kept) = (passes | self.leftovers, scope.layout.kept_over(at));
        self.body.kept |= kept;
        self.body.calls.push(CallSite { target, count, site, passes, kept });
        Some(1)
    }

    /// Moves the temporaries that are held over a call. `direction` puts the destination first.
    fn move_held(&mut self, scope: &Scope, at: u32, direction: fn(Slot, Slot) -> (Slot, Slot)) {
        for word in scope.survey.held_over(at) {
            if let Some(register) = scope.temporary(word).and(scope.register(word)) {
                let (to, from) =
                    direction(register, Slot::global(scope.routine.progs.address(word)));
                self.emit(Kind::Move(1), Operand::Slot(to), &[Operand::Slot(from)]);
            }
        }
    }

    fn bound(&self, function: Operand) -> Option<Direct> {
        let Operand::Constant([func, ..]) = function else { return None };
        self.image.direct(Func(func), self.progs)
    }

    fn inlinable(&self, intrinsic: Option<Intrinsic>, count: u8) -> Option<Intrinsic> {
        let has_argument = |intrinsic: &Intrinsic| count > 0 || *intrinsic == Intrinsic::Random;
        intrinsic
            .filter(has_argument)
            .filter(|_| self.image.config.techniques.contains(Techniques::INLINING))
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic) -> u32 {
        let (calc, result) = (Calc::Intrinsic(intrinsic), Slot::register(RETURN));
        let [takes, _, gives] = calc.widths();
        let argument =
            if takes > 0 { Operand::Slot(Slot::register(parameter(0))) } else { Operand::None };
        self.emit(Kind::Calc(calc), Operand::Slot(result), &[argument]);
        for padding in gives..3 {
            self.emit(
                Kind::Move(1),
                Operand::Slot(result.plus(padding.into())),
                &[Operand::word(0)],
            );
        }
        self.emit(Kind::Forget, Operand::None, &[]);
        1
    }

    fn should_inline(&mut self, scope: &Scope, at: u32, callee: &Routine) -> bool {
        // An inlined function was chosen together with all that it calls.
        if scope.call.is_some() {
            return true;
        }
        if !self.image.config.techniques.contains(Techniques::INLINING)
            || self.body.instrs.len() >= FULL
        {
            return false;
        }
        let limit = match self.body.effort {
            _ if scope.layout.is_in_loop(at) => INLINE_IN_A_LOOP,
            Effort::Hot => INLINE_WHEN_HOT,
            Effort::Usual => INLINE_ELSEWHERE,
        };
        let fits = self.fits(callee, &mut { limit }, 1).is_some();
        let is_near = |size| size <= INLINE_WHEN_HOT as usize && limit < INLINE_WHEN_HOT;
        let size = |survey: &Survey| Some(survey.extents.get(callee.index as usize)?.len());
        self.body.would_inline_more |=
            !fits && self.optimiser.survey_of(callee).and_then(size).is_some_and(is_near);
        fits
    }

    /// Takes the size of a function and all that it calls from `room`, if that leaves no real call.
    fn fits(&self, routine: &Routine, room: &mut u32, depth: u32) -> Option<()> {
        let (progs, function) = (&routine.progs, routine.function());
        let survey = self.optimiser.survey_of(routine)?;
        let extent = survey.extents.get(routine.index as usize)?;
        *room = room.checked_sub(extent.len() as u32).filter(|_| depth <= MAX_INLINE_DEPTH)?;
        (!extent.clone().any(|at| progs.stores_function(at))).then_some(())?;
        for statement in &progs.dat.statements[extent.start as usize..extent.end as usize] {
            match statement.op.form() {
                Form::Call { count, .. } => {
                    let func = self.image.memory.word(self.constant_address(
                        survey,
                        statement.operands[0],
                        1,
                    )?);
                    match self.image.direct(Func(func), self.progs)? {
                        Direct::Code(callee) => self.fits(&callee, room, depth + 1)?,
                        Direct::Builtin(_, builtin) => {
                            self.inlinable(builtin.intrinsic, count)?;
                        }
                    }
                }
                // The host is told which addon stored in a watched field.
                Form::StorePointer(..) | Form::StoreField(_) | Form::UpdatePointer { .. }
                    if progs.id != self.progs
                        && self.image.memory.entities.access.is_watching() =>
                {
                    return None;
                }
                Form::CycleState { .. }
                | Form::ThinkTime
                | Form::ComputeWide(_)
                | Form::LoadCharacter
                | Form::SkipCharacters
                | Form::Unsupported => return None,
                _ => {}
            }
        }
        (survey.layout(routine.index)?.private.len() == function.locals().len()).then_some(())
    }

    fn inline(&mut self, caller: &mut Scope, at: u32, routine: Routine) -> Option<u32> {
        let layout = self.optimiser.survey_of(&routine)?.layout(routine.index)?;
        let mut callee = self.scope(routine, layout, Some(self.origin))?;
        // Repeating the use of the result at each return lets it merge with what is returned.
        let next = caller.statement(at + 1);
        let takes_result = matches!(next.op.form(), Form::Move(_) | Form::Branch(..))
            && matches!(next.roles().next(), Some((Role::Read(_), RETURN..RESERVED_GLOBALS)))
            && !caller.is_target(at + 1);
        caller.is_joining = true;
        let end = self.body.new_label();
        self.enter(&mut callee)?;
        self.statements(&mut callee, &mut |lowering| {
            lowering.emit(Kind::Forget, Operand::None, &[]);
            if takes_result {
                lowering.move_to(caller, at + 1);
                lowering.statement(caller, at + 1)?;
            }
            lowering.emit(Kind::Jump(end), Operand::None, &[]);
            Some(())
        })?;
        caller.is_joining = false;
        self.body.instrs.pop_if(|last| last.kind == Kind::Jump(end));
        self.emit(Kind::Label(end), Operand::None, &[]);
        Some(1 + u32::from(takes_result))
    }
}
