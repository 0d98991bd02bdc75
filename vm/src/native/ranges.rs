//! For each register of a body: how long it lives, and which kind of processor register suits it.
//!
//! A register keeps one home from its first mention to its last, so the paths into a label never
//! disagree about where a value is.

#![forbid(unsafe_code)]

use multiprogs_dat::Op;
use multiprogs_dat::analysis::union;

use crate::optimise::{Body, Calc, Instr, Kind, Liveness, Operand, Span};

/// Registers have no types, and moving a value between the processor's two kinds is slow.
/// A later one outweighs an earlier.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    #[default]
    Unknown,
    Int,
    Float,
    Entity,
}

#[derive(Clone, Copy, Default)]
pub(super) struct LiveRange {
    /// The last instruction at which it may be live.
    pub end: u32,
    pub class: Class,
    /// Whether a loop that makes no calls mentions it.
    pub is_in_tight_loop: bool,
}

pub(super) struct Ranges {
    pub registers: Vec<LiveRange>,
    /// By label, the registers that are live there if it is the head of a loop. Empty if none is.
    pub loop_heads: Vec<Option<Vec<u32>>>,
}

impl Ranges {
    pub fn of(body: &Body) -> Ranges {
        let registers = vec![LiveRange::default(); body.registers as usize];
        let mut ranges = Ranges { registers, loop_heads: Vec::new() };
        (0..).zip(&body.instrs).for_each(|(index, instr)| ranges.note(index, instr));
        if body.has_loops {
            ranges.extend_over_loops(body);
        }
        ranges
    }

    #[inline]
    fn of_span(&mut self, span: Span) -> &mut [LiveRange] {
        let first = span.first.as_register().map(|register| register as usize);
        first
            .and_then(|first| self.registers.get_mut(first..first + usize::from(span.width)))
            .unwrap_or_default()
    }

    #[inline]
    fn note(&mut self, index: u32, instr: &Instr) {
        let classes = self.classes(instr);
        for (at, operand) in instr.args.iter().chain([&instr.to]).enumerate() {
            let (span, class) = match *operand {
                Operand::Field(field) => (field.entity.span(1), Class::Entity),
                Operand::Slot(slot) => (slot.span(instr.widths[at]), classes[at]),
                Operand::None | Operand::Constant(_) => continue,
            };
            let is_vector = span.width == 3 && !matches!(instr.kind, Kind::Move(_));
            let class = if is_vector { Class::Float } else { class };
            for range in self.of_span(span) {
                (range.end, range.class) = (index, range.class.max(class));
            }
        }
    }

    /// What an instruction says of its three arguments and its result.
    fn classes(&mut self, instr: &Instr) -> [Class; 4] {
        use Class::*;
        match instr.kind {
            Kind::Calc(calc) | Kind::Branch(calc, ..) => {
                let is_indifferent =
                    matches!(calc, Calc::Op(Op::AndF | Op::OrF | Op::NotF | Op::NotW));
                let takes = if calc.takes_floats() { Float } else { Int };
                let takes = if is_indifferent { Unknown } else { takes };
                [takes, takes, Unknown, if calc.gives_float() { Float } else { Unknown }]
            }
            Kind::Move(_) => {
                let mut class = |operand: Operand| {
                    let range =
                        operand.slot().and_then(|slot| self.of_span(slot.span(1)).first().copied());
                    range.map_or(Unknown, |range| range.class)
                };
                // A copy of three words may be of a scalar and two others.
                let shared = class(instr.args[0]).max(class(instr.to));
                [if instr.widths[0] == 1 || shared == Float { shared } else { Unknown }; 4]
            }
            Kind::State => [Unknown; 4],
            Kind::BoundCheck => [Int; 4],
            _ => [Int, Int, Unknown, Unknown],
        }
    }

    /// Whatever is live at the head of a loop lives until the last jump back there.
    fn extend_over_loops(&mut self, body: &Body) {
        let mut positions = vec![None; body.labels as usize];
        let mut last_jumps_back = positions.clone();
        let (mut tight_loops, mut after_call) = (Vec::new(), 0);
        for (index, instr) in (0u32..).zip(&body.instrs) {
            match (instr.kind, instr.target()) {
                (Kind::Label(label), _) => positions[label.0 as usize] = Some(index),
                (Kind::Call(call), _) => {
                    after_call = index + 1;
                    for word in body.calls[call as usize].kept_words() {
                        let end = &mut self.registers[(Body::LOCALS + word) as usize].end;
                        *end = index.max(*end);
                    }
                }
                (_, Some(label)) => {
                    let Some(head) = positions[label.0 as usize] else { continue };
                    last_jumps_back[label.0 as usize] = Some(index);
                    tight_loops.extend((head >= after_call).then_some(head..index + 1));
                }
                _ => {}
            }
        }
        for instr in union(tight_loops.into_iter()).into_iter().flatten() {
            let instr = &body.instrs[instr as usize];
            instr.for_each_read(|span| {
                self.of_span(span).iter_mut().for_each(|range| range.is_in_tight_loop = true);
            });
        }

        self.loop_heads = vec![None; body.labels as usize];
        Liveness::solve(body, |index, live| {
            let instr = &body.instrs[index];
            if let Kind::Label(label) = instr.kind
                && last_jumps_back[label.0 as usize].is_some()
            {
                let own = live.registers().filter(|it| (Body::LOCALS..body.registers).contains(it));
                self.loop_heads[label.0 as usize] = Some(own.collect());
            }
            instr.writes().inspect(|&written| live.write(written));
            instr.for_each_read(|span| live.read(span));
        });
        for (live, last_jump) in self.loop_heads.iter().zip(last_jumps_back) {
            for &register in live.iter().flatten() {
                let end = &mut self.registers[register as usize].end;
                *end = last_jump.unwrap_or(0).max(*end);
            }
        }
    }
}
