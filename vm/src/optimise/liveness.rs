//! Which registers hold a value that is still needed, word by word, and the removal of the rest.

use multiprogs_dat::{PARAMETERS, RESERVED_GLOBALS};
use smallvec::{SmallVec, smallvec};

use super::{Body, Instr, Kind, Label, Operand, Slot, Span};

const PARAMETER_MASK: u64 = (1 << RESERVED_GLOBALS) - (1 << PARAMETERS);

/// The live registers at one point, while walking a body backwards.
pub(crate) struct Liveness {
    now: SmallVec<[u64; 4]>,
    /// The same at each label.
    at_labels: SmallVec<[u64; 64]>,
}

impl Liveness {
    /// Time and memory go with labels times registers, which is too much for a giant function.
    pub(super) fn is_affordable(body: &Body) -> bool {
        let places = u64::from(body.labels) + body.calls.len() as u64;
        places * u64::from(body.registers) < 1 << 26
    }

    /// Walks backwards with `step` until the labels settle. It is given each instruction's index
    /// and what is live after it, and must make that what is live before it. Its last visit counts.
    pub fn solve(body: &Body, mut step: impl FnMut(usize, &mut Liveness)) {
        /// Real loops settle in a few rounds. After this many, take everything to be live.
        const ROUNDS: usize = 16;
        let words = body.registers as usize / 64 + 2;
        let mut live = Liveness {
            now: smallvec![0; words],
            at_labels: smallvec![0; words * body.labels as usize],
        };
        let loop_heads = body.loop_heads();
        for round in 0.. {
            if round == ROUNDS {
                live.at_labels.fill(u64::MAX);
            }
            let mut changed = false;
            for (index, instr) in body.instrs.iter().enumerate().rev() {
                match instr.kind {
                    Kind::Label(label) => {
                        changed |= live.record(label) && loop_heads[label.0 as usize]
                    }
                    Kind::Jump(_)
                    | Kind::Branch(..)
                    | Kind::Call(_)
                    | Kind::Return
                    | Kind::Forget => {
                        live.cross(body, instr);
                    }
                    _ => {}
                }
                step(index, &mut live);
            }
            if !changed {
                break;
            }
        }
    }

    fn record(&mut self, label: Label) -> bool {
        let known = &mut self.at_labels[label.0 as usize * self.now.len()..];
        let mut grew = false;
        for (known, now) in known.iter_mut().zip(&self.now) {
            grew |= *now & !*known != 0;
            *known |= now;
        }
        grew
    }

    /// Takes in where control goes from an instruction.
    fn cross(&mut self, body: &Body, instr: &Instr) {
        if !instr.falls_through() || matches!(instr.kind, Kind::Call(_)) {
            self.now.fill(0);
        }
        match instr.kind {
            Kind::Return if instr.args[0] == Operand::None => self.now[0] = body.returns.into(),
            Kind::Return => self.now[0] = u64::from(body.returns) & PARAMETER_MASK,
            Kind::Forget => self.now[0] &= !PARAMETER_MASK | u64::from(body.returns),
            Kind::Call(index) => {
                let call = &body.calls[index as usize];
                self.now[0] = call.passes.into();
                call.kept_words()
                    .for_each(|word| self.read(Slot::register(Body::LOCALS + word).span(1)));
            }
            _ => {}
        }
        if let Some(label) = instr.target() {
            let known = &self.at_labels[label.0 as usize * self.now.len()..];
            self.now.iter_mut().zip(known).for_each(|(now, known)| *now |= known);
        }
    }

    pub fn registers(&self) -> impl Iterator<Item = u32> {
        let words = (0..).step_by(64).zip(&self.now);
        words.flat_map(|(first, &word)| super::bits(word.into()).map(move |bit| first + bit))
    }

    /// A bit for each word of a span that is live. Globals always are.
    #[inline]
    pub fn of(&self, span: Span) -> u8 {
        let all = (1 << span.width) - 1;
        let Some(first) = span.first.as_register() else { return all };
        if span.width == 1 {
            return (self.now[first as usize / 64] >> (first % 64)) as u8 & 1;
        }
        let pair = &self.now[first as usize / 64..][..2];
        ((u128::from(pair[1]) << 64 | u128::from(pair[0])) >> (first % 64)) as u8 & all
    }

    #[inline]
    pub fn read(&mut self, span: Span) {
        self.change(span, |live, bits| live | bits);
    }

    #[inline]
    pub fn write(&mut self, span: Span) {
        self.change(span, |live, bits| live & !bits);
    }

    #[inline]
    fn change(&mut self, span: Span, change: impl Fn(u64, u64) -> u64) {
        let Some(first) = span.first.as_register() else { return };
        if span.width == 1 {
            let word = &mut self.now[first as usize / 64];
            return *word = change(*word, 1 << (first % 64));
        }
        let bits = ((1u128 << span.width) - 1) << (first % 64);
        let pair = &mut self.now[first as usize / 64..][..2];
        (pair[0], pair[1]) = (change(pair[0], bits as u64), change(pair[1], (bits >> 64) as u64));
    }
}

/// Marks last uses and, if `prune`, drops what is not needed.
pub(super) fn remove_dead_code(body: &mut Body, prune: bool) {
    let mut verdicts: SmallVec<[_; 64]> = smallvec![Verdict::default(); body.instrs.len()];
    Liveness::solve(body, |index, live| {
        let (instr, verdict) = (&body.instrs[index], &mut verdicts[index]);
        let written = instr.writes();
        verdict.needed = written.filter(|_| prune).map_or(u8::MAX, |written| live.of(written));
        verdict.is_dead = is_dead(instr, verdict.needed);
        if verdict.is_dead {
            return;
        }
        let reduced = reduce(instr, verdict.needed);
        let instr = reduced.as_ref().unwrap_or(instr);
        written.inspect(|&written| live.write(written));
        for ((arg, width), is_last) in
            instr.args.iter().zip(instr.widths).zip(&mut verdict.is_last_use)
        {
            *is_last = arg.slot().is_some_and(|slot| live.of(slot.span(width)) == 0);
        }
        instr.for_each_read(|span| live.read(span));
    });
    let mut verdicts = verdicts.iter().copied();
    body.instrs.retain_mut(|instr| {
        let Verdict { needed, is_dead, is_last_use } = verdicts.next().unwrap_or_default();
        reduce(instr, needed).inspect(|&reduced| *instr = reduced);
        instr.is_last_use = is_last_use;
        !is_dead
    });
}

#[derive(Clone, Copy, Default)]
struct Verdict {
    /// A bit for each word of the result that is live.
    needed: u8,
    is_dead: bool,
    is_last_use: [bool; 3],
}

fn is_dead(instr: &Instr, needed: u8) -> bool {
    let is_idle_copy = matches!(instr.kind, Kind::Move(_))
        && instr.to.slot().is_some_and(|to| instr.args[0].slot() == Some(to));
    instr.kind == Kind::Forget || is_idle_copy || needed == 0 && instr.is_pure()
}

/// A lesser instruction that gives the words of the result that are `needed`, if there is one.
#[inline(always)]
fn reduce(instr: &Instr, needed: u8) -> Option<Instr> {
    if !matches!(instr.kind, Kind::Move(2..) | Kind::FieldAddress) {
        return None;
    }
    let &Instr { kind, to, args: [a, b, _], origin, .. } = instr;
    match (kind, to) {
        (Kind::Move(2..), Operand::Slot(to)) if needed.count_ones() == 1 => {
            let word = needed.trailing_zeros();
            Some(Instr::new(Kind::Move(1), Operand::Slot(to.plus(word)), &[a.part(word)], origin))
        }
        // Propagation leaves the field it names in the third argument, if that is constant.
        (Kind::FieldAddress, ..) if needed == 0 && instr.args[2] != Operand::None => {
            Some(Instr::new(Kind::CheckWritable, Operand::None, &[instr.args[2]], origin))
        }
        (Kind::FieldAddress, ..) => Some(Instr::new(kind, to, &[a, b], origin)),
        _ => None,
    }
}
