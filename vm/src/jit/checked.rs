//! Which registers have passed as entities on every path to the head of a loop. Those checks are
//! not repeated in the loop, nor for the fields that are carried into it, so memory safety rests on this.

#![forbid(unsafe_code)]

use super::demand::{Demand, Demands, is_kept};
use super::plan::Plan;
use crate::optimise::{Instr, Kind, Operand, Slot};

/// What holds at one point; `None` while no path is known to lead there.
type Checked = Option<Vec<Slot>>;

/// For each label. One that heads no loop has none, as translating keeps track of the rest.
pub(super) fn at_loop_heads(plan: &Plan, demands: &Demands) -> Vec<Vec<Slot>> {
    const ROUNDS: usize = 8;
    let mut at_labels: Vec<Checked> = vec![None; plan.loop_heads.len()];
    let is_settled = (0..ROUNDS).any(|_| walk(plan, &mut at_labels));
    let labels = at_labels.into_iter().zip(&plan.loop_heads).zip(&demands.at_labels);
    let useful = labels.map(|((checked, &is_head), live)| {
        let mut checked = checked.filter(|_| is_head && is_settled).unwrap_or_default();
        checked.retain(|slot| live.of(slot.index()).contains(Demand::BITS));
        checked
    });
    useful.collect()
}

/// Returns whether no backward jump took anything from its label.
fn walk(plan: &Plan, at_labels: &mut [Checked]) -> bool {
    let (mut now, mut is_settled): (Checked, _) = (Some(Vec::new()), true);
    let mut is_behind = vec![false; at_labels.len()];
    for instr in &plan.instrs {
        if let Kind::Label(label) = instr.kind {
            meet(&mut at_labels[label.0 as usize], &now);
            now.clone_from(&at_labels[label.0 as usize]);
            is_behind[label.0 as usize] = true;
        }
        now.iter_mut().for_each(|checked| step(plan, instr, checked));
        if let Some(label) = instr.target() {
            let changed = meet(&mut at_labels[label.0 as usize], &now);
            is_settled &= !(changed && is_behind[label.0 as usize]);
        }
        now.take_if(|_| !instr.falls_through());
    }
    is_settled
}

/// Keeps in `known` what `other` has too, and returns whether that changed it.
fn meet(known: &mut Checked, other: &Checked) -> bool {
    let before = known.as_ref().map(Vec::len);
    match (&mut *known, other) {
        (Some(known), Some(other)) => known.retain(|slot| other.contains(slot)),
        (None, _) => known.clone_from(other),
        (_, None) => {}
    }
    before != known.as_ref().map(Vec::len)
}

fn step(plan: &Plan, instr: &Instr, checked: &mut Vec<Slot>) {
    /// Searching is linear, so the oldest make way.
    const LIMIT: usize = 32;
    for entity in instr.fields().map(|field| field.entity).filter(|slot| !slot.is_global()) {
        checked.retain(|&slot| slot != entity);
        checked.push(entity);
    }
    if let Kind::Call(number) = instr.kind {
        checked.retain(|slot| is_kept(plan.calls[number as usize].kept, slot.index()));
    }
    if let Some(written) = instr.writes() {
        let copies_one = matches!((instr.kind, instr.args[0]),
            (Kind::Move(_), Operand::Slot(from)) if checked.contains(&from));
        checked.retain(|&slot| !written.contains(slot));
        checked.extend(Some(written.first).filter(|slot| copies_one && !slot.is_global()));
    }
    checked.drain(..checked.len().saturating_sub(LIMIT));
}
