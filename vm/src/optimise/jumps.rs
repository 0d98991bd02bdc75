//! Straightens control flow, so that fewer jumps are made.

use smallvec::{SmallVec, smallvec};

use super::{Body, Instr, Kind, Label, Operand};

/// Where each label is.
fn positions(body: &Body, instrs: &[Instr]) -> SmallVec<[usize; 32]> {
    let mut positions = smallvec![usize::MAX; body.labels as usize];
    for (index, instr) in instrs.iter().enumerate() {
        if let Kind::Label(label) = instr.kind {
            positions[label.0 as usize] = index;
        }
    }
    positions
}

fn is_label(instr: &Instr) -> bool {
    matches!(instr.kind, Kind::Label(_))
}

/// Whether running on into `rest` is the same as jumping to `label`.
fn starts_with(rest: &[Instr], label: Label) -> bool {
    rest.iter()
        .take_while(|instr| is_label(instr))
        .take(8)
        .any(|instr| instr.kind == Kind::Label(label))
}

fn retarget(instr: Instr, label: Label, invert: bool) -> Instr {
    let kind = match instr.kind {
        Kind::Branch(calc, when, _) => Kind::Branch(calc, when != invert, label),
        _ => Kind::Jump(label),
    };
    Instr { kind, ..instr }
}

/// Skips jumps to jumps and branches over jumps, and drops what is never reached or jumped to.
pub(super) fn tidy(body: &mut Body) {
    if body.labels > 0 {
        body.rewrite(straighten);
    }
}

fn straighten(body: &mut Body, old: &[Instr]) {
    const MAX_HOPS: usize = 4;
    let positions = positions(body, old);
    let first_at = |label: Label| {
        old[positions[label.0 as usize]..].iter().take(8).find(|instr| !is_label(instr))
    };
    let onward = |label: &Label| first_at(*label).filter(|instr| !instr.falls_through())?.target();
    let last_of =
        |label| std::iter::successors(Some(label), onward).take(MAX_HOPS).last().unwrap_or(label);
    let mut is_used: SmallVec<[_; 64]> = smallvec![false; positions.len()];
    let (mut index, mut is_reached) = (0, true);
    while let Some(&(mut instr)) = old.get(index) {
        index += 1;
        is_reached |= is_label(&instr);
        if !is_reached {
            continue;
        }
        if let Some(label) = instr.target() {
            let rest = &old[index..];
            instr = match (instr.kind, rest.first().map(|next| next.kind), first_at(last_of(label)))
            {
                (Kind::Jump(_), ..) if starts_with(rest, label) => continue,
                (Kind::Jump(_), _, Some(&end @ Instr { kind: Kind::Return, .. })) => end,
                (Kind::Branch(..), Some(Kind::Jump(far)), _) if starts_with(&rest[1..], label) => {
                    index += 1;
                    retarget(instr, last_of(far), true)
                }
                _ => retarget(instr, last_of(label), false),
            };
        }
        instr.target().inspect(|label| is_used[label.0 as usize] = true);
        is_reached = instr.falls_through();
        body.instrs.push(instr);
    }
    is_reached = true;
    body.instrs.retain(|instr| match instr.kind {
        Kind::Label(label) => {
            is_reached |= is_used[label.0 as usize];
            is_used[label.0 as usize]
        }
        _ => {
            let was_reached = is_reached;
            is_reached &= instr.falls_through();
            was_reached
        }
    });
}

/// Replaces the jump back to a loop's test by a copy of that test.
pub(super) fn invert_loops(body: &mut Body) {
    if body.has_loops {
        body.rewrite(repeat_tests);
    }
}

fn repeat_tests(body: &mut Body, old: &[Instr]) {
    const MAX_TEST: usize = 8;
    let positions = positions(body, old);
    let mut label_after = vec![None; old.len()];
    let mut tests = vec![None; old.len()];
    for (index, instr) in old.iter().enumerate() {
        let Kind::Jump(head) = instr.kind else { continue };
        let start = positions[head.0 as usize] + 1;
        let straight = old.get(start..index).unwrap_or_default().iter().take(MAX_TEST);
        let straight = straight.take_while(|instr| instr.falls_through() && !is_label(instr));
        let leaves =
            |instr: &Instr| instr.target().is_some_and(|exit| starts_with(&old[index + 1..], exit));
        if let Some((last, _)) = (start..).zip(straight).filter(|(_, instr)| leaves(instr)).last() {
            let top = *label_after[last].get_or_insert_with(|| body.new_label());
            tests[index] = Some((start..last, top));
        }
    }
    for (index, &instr) in old.iter().enumerate() {
        match tests[index].take() {
            Some((test, top)) => {
                body.instrs.extend(&old[test.clone()]);
                body.instrs.push(retarget(old[test.end], top, true));
            }
            None => body.instrs.push(instr),
        }
        let label = |label| Instr::new(Kind::Label(label), Operand::None, &[], instr.origin);
        body.instrs.extend(label_after[index].map(label));
    }
}
