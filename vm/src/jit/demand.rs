//! How the value in each register will be used, word by word.
//!
//! A register has no type, and moving a value between the processor's float and integer registers is
//! slow. So what is loaded is typed by its uses, and is stored only if a call or a return needs that.

#![forbid(unsafe_code)]

use multiprogs_dat::{Op, RESERVED_GLOBALS};

use super::plan::Plan;
use crate::optimise::{Body, Calc, Instr, Kind, Operand, Slot, bits};

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(super) struct Demand: u8 {
        const FLOAT = 1;
        const BITS = 1 << 1;
        /// By something to which the type makes no difference.
        const EITHER = 1 << 2;
        /// It must be in memory: a reserved register in its global, and a local in the frame.
        const HOME = 1 << 3;
        const VALUE = Self::FLOAT.bits() | Self::BITS.bits() | Self::EITHER.bits();
    }
}

/// The registers that have any demand at one point, in order.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Live(Vec<(u32, Demand)>);

impl Live {
    pub fn all(&self) -> impl Iterator<Item = (u32, Demand)> + Clone {
        self.0.iter().copied()
    }

    /// Those that instructions read.
    pub fn values(&self) -> impl Iterator<Item = (u32, Demand)> + Clone {
        self.all().filter(|(_, demand)| demand.intersects(Demand::VALUE))
    }

    pub fn of(&self, register: u32) -> Demand {
        self.all().find(|entry| entry.0 == register).map_or(Demand::empty(), |entry| entry.1)
    }

    fn add(&mut self, slot: Slot, demand: Demand) {
        let Some(register) = slot.as_register().filter(|_| !demand.is_empty()) else { return };
        match self.0.binary_search_by_key(&register, |entry| entry.0) {
            Ok(place) => self.0[place].1 |= demand,
            Err(place) => self.0.insert(place, (register, demand)),
        }
    }

    fn add_all(&mut self, other: &Live) {
        other.all().for_each(|(register, demand)| self.add(Slot::register(register), demand));
    }

    fn send_home(&mut self, registers: impl Iterator<Item = u32>) {
        registers.for_each(|register| self.add(Slot::register(register), Demand::HOME));
    }

    fn take(&mut self, register: u32) -> Demand {
        let place = self.0.binary_search_by_key(&register, |entry| entry.0);
        place.map_or(Demand::empty(), |place| self.0.remove(place).1)
    }
}

pub(super) struct Demands {
    pub at_entry: Live,
    pub at_labels: Vec<Live>,
    pub after_calls: Vec<Live>,
    /// For each instruction, on each word of its result.
    pub results: Vec<[Demand; 3]>,
}

impl Demands {
    /// `None` if the loops are too tangled to settle soon.
    pub fn of(plan: &Plan) -> Option<Demands> {
        const ROUNDS: usize = 32;
        let mut demands = Demands {
            at_entry: Live::default(),
            at_labels: vec![Live::default(); plan.loop_heads.len()],
            after_calls: vec![Live::default(); plan.calls.len()],
            results: vec![Default::default(); plan.instrs.len()],
        };
        (0..ROUNDS).any(|_| demands.walk_back(plan)).then_some(demands)
    }

    /// Returns whether nothing new was learnt about any loop.
    fn walk_back(&mut self, plan: &Plan) -> bool {
        let (mut live, mut is_settled) = (Live::default(), true);
        live.send_home(bits(plan.returns.into()));
        for (index, instr) in plan.instrs.iter().enumerate().rev() {
            if !instr.falls_through() {
                live.0.clear();
            }
            match instr.kind {
                Kind::Label(label) => {
                    let known = &mut self.at_labels[label.0 as usize];
                    is_settled &= *known == live || !plan.loop_heads[label.0 as usize];
                    known.clone_from(&live);
                }
                Kind::Jump(label) | Kind::Branch(.., label) => {
                    live.add_all(&self.at_labels[label.0 as usize]);
                }
                Kind::Return => live.send_home(bits(plan.returns.into())),
                Kind::Call(number) => {
                    let call = &plan.calls[number as usize];
                    self.after_calls[number as usize].clone_from(&live);
                    live.0.retain(|&(register, _)| is_kept(call.kept, register));
                    live.send_home(bits(call.passes.into()));
                    live.send_home(bits(call.kept).map(|word| Body::LOCALS + word));
                }
                _ => {}
            }
            self.results[index] = take_result(instr, &mut live);
            add_arguments(instr, self.results[index], &mut live);
        }
        self.at_entry = live;
        is_settled
    }
}

pub(super) fn is_kept(kept: u128, register: u32) -> bool {
    let word = register.checked_sub(RESERVED_GLOBALS);
    word.and_then(|word| kept.checked_shr(word)).is_some_and(|rest| rest & 1 == 1)
}

fn take_result(instr: &Instr, live: &mut Live) -> [Demand; 3] {
    let mut result = [Demand::empty(); 3];
    for (word, demand) in (0..instr.widths[3].into()).zip(&mut result) {
        *demand = match instr.to.slot().and_then(Slot::as_register) {
            Some(first) => live.take(first + word),
            None => Demand::EITHER,
        };
    }
    result
}

fn add_arguments(instr: &Instr, result: [Demand; 3], live: &mut Live) {
    for (arg, (operand, width)) in instr.args.into_iter().zip(instr.widths).enumerate() {
        let Operand::Slot(first) = operand else { continue };
        for (word, slot) in first.span(width).slots().enumerate() {
            live.add(slot, of_argument(instr, arg, result[word]));
        }
    }
    instr.fields().for_each(|field| live.add(field.entity, Demand::BITS));
}

/// The demand on one word of an argument, given that on the same word of the result.
pub(super) fn of_argument(instr: &Instr, arg: usize, result: Demand) -> Demand {
    use Op::*;
    match instr.kind {
        Kind::Move(_) if result.contains(Demand::HOME) => (result - Demand::HOME) | Demand::EITHER,
        Kind::Move(_) => result,
        Kind::Calc(calc) | Kind::Branch(calc, ..) => match calc {
            Calc::Op(AndF | OrF | NotF | NotV | NotW) => Demand::EITHER,
            Calc::Op(EqF | NeF) if matches!(instr.args[1], Operand::Constant(_)) => Demand::EITHER,
            _ if calc.takes_floats() || calc.widths()[0] == 3 => Demand::FLOAT,
            _ => Demand::BITS,
        },
        Kind::StoreField(_) | Kind::StorePointer(_) if arg == 2 => Demand::EITHER,
        Kind::State if arg < 2 => Demand::EITHER,
        Kind::State | Kind::CheckWritable => Demand::empty(),
        _ => Demand::BITS,
    }
}
