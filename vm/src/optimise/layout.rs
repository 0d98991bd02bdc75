//! Decides which globals one function keeps in registers: its temporaries, and its locals unless
//! something else can see them.

use std::ops::Range;
use std::rc::Rc;

use multiprogs_dat::{Form, Function, RESERVED_GLOBALS, Statement};
use smallvec::{SmallVec, smallvec};

use super::survey::{Access, Class, Survey, for_each_access, parameter_homes};
use crate::image::Loaded;
use multiprogs_dat::analysis::{Use, union};

/// The locals of a function are tracked as the bits of one of these.
type Locals = u128;

pub(super) struct Layout {
    pub extent: Range<u32>,
    /// Sorted, so that those of a vector get registers in a row.
    pub temporaries: Vec<u32>,
    /// For each, whether a value in it is read beyond a label.
    pub is_crossing: SmallVec<[bool; 16]>,
    /// Temporaries that stay globals, because they make a vector with something that must.
    pub in_place: Vec<u32>,
    /// The locals that are registers: all or none.
    pub private: Range<u32>,
    /// Those that may be read before they are written, and so start with their values in the file.
    pub preset: Locals,
    /// For each statement, those that may be read from there on; empty if it makes no calls.
    live: Vec<Locals>,
    /// For each statement, whether it is jumped to other than by a switch.
    pub is_target: SmallVec<[bool; 64]>,
    /// The statements from each loop's head to its backward jump.
    pub loops: Vec<Range<u32>>,
}

impl Survey {
    /// The layout of a function, if its code is its own. It is kept for the next to inline that.
    pub(super) fn layout(&self, index: u32) -> Option<Rc<Layout>> {
        self.layouts.get(index as usize)?.get_or_init(|| self.passing_layout(index)).clone()
    }

    /// The same, for the one use that most functions have for it.
    pub(super) fn passing_layout(&self, index: u32) -> Option<Rc<Layout>> {
        let progs = &self.progs;
        self.layouts.get(index as usize)?.get().cloned().unwrap_or_else(|| {
            let (function, extent) =
                (&progs.dat.functions[index as usize], &self.extents[index as usize]);
            let in_reserved =
                !function.frame().is_empty() && function.first_local < RESERVED_GLOBALS;
            (!in_reserved).then(|| Rc::new(Layout::new(progs, self, function, extent.clone())))
        })
    }

    fn is_temporary(&self, word: u32) -> bool {
        let class = self.classes[word as usize];
        class.contains(Class::FOREIGN) && self.is_transient(word)
    }

    /// Whether a global holds nothing of interest outside the function that last wrote it.
    pub(super) fn is_transient(&self, word: u32) -> bool {
        word >= RESERVED_GLOBALS
            && self.progs.uses[word as usize].contains(Use::WRITTEN)
            && self.is_unseen(word)
    }

    fn is_unseen(&self, word: u32) -> bool {
        !self.classes[word as usize].intersects(Class::NAMED | Class::ADDRESSED | Class::LASTING)
    }
}

impl Layout {
    fn new(progs: &Loaded, survey: &Survey, function: &Function, extent: Range<u32>) -> Layout {
        let statements = &progs.dat.statements[extent.start as usize..extent.end as usize];
        let (temporaries, in_place) = temporaries(survey, function, statements);
        let mut is_crossing: SmallVec<_> = smallvec![false; temporaries.len()];
        let crossings =
            &survey.crossings[survey.crossings.partition_point(|read| read.0 < extent.start)..];
        for (_, word) in crossings.iter().take_while(|read| read.0 < extent.end) {
            if let Ok(index) = temporaries.binary_search(word) {
                is_crossing[index] = true;
            }
        }
        let mut layout = Layout {
            is_crossing,
            temporaries,
            in_place,
            private: 0..0,
            preset: 0,
            live: Vec::new(),
            is_target: smallvec![false; statements.len()],
            loops: Vec::new(),
            extent,
        };
        for (at, statement) in layout.extent.clone().zip(statements) {
            if let Some(target) = statement.target(at) {
                let form = statement.op.form();
                layout.is_target[(target - layout.extent.start) as usize] |=
                    !matches!(form, Form::Switch(_));
                if target <= at && !matches!(form, Form::Case | Form::CaseRange) {
                    layout.loops.push(target..at + 1);
                }
            }
        }
        layout.loops = union(layout.loops.into_iter());
        let mut locals = function.locals();
        if (1..=Locals::BITS).contains(&function.local_words)
            && locals.all(|word| survey.is_unseen(word))
        {
            layout.privatise(function, statements);
        }
        layout
    }

    /// Makes the locals registers, unless a recursive call could see those of the call around it.
    fn privatise(&mut self, function: &Function, statements: &[Statement]) {
        let locals = function.locals();
        let temporaries = self.temporaries.iter().filter(|word| locals.contains(word));
        let all = Locals::MAX >> (Locals::BITS - function.local_words);
        let own = temporaries.fold(all, |own, word| own & !(1 << (word - locals.start)));
        let mask = |first: u32, width: u8| -> Locals {
            let words: Locals = (1 << width) - 1;
            own & match first.checked_sub(locals.start) {
                Some(distance) => words.unbounded_shl(distance),
                None => words.unbounded_shr(locals.start - first),
            }
        };
        let mut effects: SmallVec<[_; 32]> = smallvec![Effect::default(); statements.len()];
        let mut straddles = false;
        for (statement, effect) in statements.iter().zip(&mut effects) {
            for_each_access(statement, |access| match access {
                Access::Read(first, width) | Access::Write(first, width) => {
                    let words = mask(first, width);
                    straddles |= words != 0 && words.count_ones() != u32::from(width);
                    *if matches!(access, Access::Read(..)) {
                        &mut effect.reads
                    } else {
                        &mut effect.writes
                    } |= words;
                }
                Access::Copy(first) => {
                    effect.reads |= mask(first, 1);
                    effect.copies |= mask(first, 3);
                }
            });
        }
        let parameters: Locals =
            parameter_homes(function).map(|(first, size)| mask(first, size)).sum();
        let written = effects.iter().fold(0, |all, effect| all | effect.writes);
        let makes_calls = statements.iter().any(|s| matches!(s.op.form(), Form::Call { .. }));
        let live = liveness(statements, &effects, |effect| effect.reads | effect.copies);
        let inherited = written & !parameters;
        let inherits = makes_calls
            && live[0] & inherited != 0
            && liveness(statements, &effects, |effect| effect.reads)[0] & inherited != 0;
        if !straddles && !inherits {
            (self.private, self.preset) = (locals, live[0] & !parameters);
            self.live = if makes_calls { live } else { Vec::new() };
        }
    }

    /// The private locals that may be read after the call at statement `at`.
    pub fn kept_over(&self, at: u32) -> Locals {
        self.live.get((at + 1 - self.extent.start) as usize).copied().unwrap_or(0)
    }

    pub fn is_in_loop(&self, at: u32) -> bool {
        within(&self.loops, at)
    }
}

#[derive(Clone, Copy, Default)]
struct Effect {
    reads: Locals,
    copies: Locals,
    writes: Locals,
}

/// The locals that are live before each statement.
fn liveness(
    statements: &[Statement],
    effects: &[Effect],
    uses: fn(&Effect) -> Locals,
) -> Vec<Locals> {
    /// Real loops settle in a few rounds. After this many, take everything to be live.
    const ROUNDS: usize = 32;
    let mut live = vec![0; statements.len()];
    for _ in 0..ROUNDS {
        let (mut changed, mut loops) = (false, false);
        for (at, (statement, effect)) in statements.iter().zip(effects).enumerate().rev() {
            let target = statement.target(at as u32).map(|target| target as usize);
            let next = statement.op.form().falls_through().then_some(at + 1);
            let after = target.into_iter().chain(next).fold(0, |all, next| all | live[next]);
            let before = after & !effect.writes | uses(effect);
            changed |= std::mem::replace(&mut live[at], before) != before;
            loops |= target.is_some_and(|target| target <= at);
        }
        if !(changed && loops) {
            return live;
        }
    }
    vec![effects.iter().fold(0, |all, effect| all | uses(effect)); statements.len()]
}

/// The temporaries that a function writes: those that can be registers, and the rest.
fn temporaries(
    survey: &Survey,
    function: &Function,
    statements: &[Statement],
) -> (Vec<u32>, Vec<u32>) {
    let mut words = Vec::with_capacity(16);
    let mut vectors: SmallVec<[_; 16]> = SmallVec::new();
    let mut note = |first: u32, width: u8, is_write: bool| {
        let span = first..first + u32::from(width);
        if width == 1 {
            // Compilers use a few temporaries again and again.
            let is_repeat = || words.iter().rev().take(4).any(|&word| word == first);
            if is_write && survey.is_temporary(first) && !is_repeat() {
                words.push(first);
            }
        } else if span.clone().any(|word| survey.is_temporary(word)) {
            words.extend(span.clone().filter(|&word| is_write && survey.is_temporary(word)));
            vectors.push(span);
        }
    };
    parameter_homes(function).for_each(|(first, size)| note(first, size, true));
    for statement in statements {
        for_each_access(statement, |access| match access {
            Access::Read(first, width) => note(first, width, false),
            Access::Write(first, width) => note(first, width, true),
            Access::Copy(_) => {}
        });
    }
    words.sort_unstable();
    words.dedup();
    // A vector is in registers whole or not at all, and vectors may overlap.
    let is_whole = |span: &Range<u32>| span.clone().all(|word| words.binary_search(&word).is_ok());
    if vectors.iter().all(is_whole) {
        return (words, Vec::new());
    }
    let mut runs = union(vectors.into_iter());
    runs.retain(|run| !is_whole(run));
    words.iter().partition(|&&word| !within(&runs, word))
}

/// Whether one of some sorted, separate ranges has `value`.
fn within(ranges: &[Range<u32>], value: u32) -> bool {
    let next = ranges.partition_point(|range| range.end <= value);
    ranges.get(next).is_some_and(|range| range.contains(&value))
}
