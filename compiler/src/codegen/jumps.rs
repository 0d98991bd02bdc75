//! Shortens a finished function's jumps, and drops the instructions that nothing reaches.

use multiprogs_dat::Opcode;

use super::object::Instruction;

/// Bounds the walk through a loop of jumps.
const MAX_HOPS: usize = 16;

pub fn simplify(code: &mut Vec<Instruction>) {
    if code.iter().any(|instruction| instruction.target().is_some()) {
        merge_branches_over_jumps(code);
        thread(code);
        drop_unneeded(code);
    }
}

/// The branch that is taken exactly when this one is not.
fn opposite(branch: Opcode) -> Option<Opcode> {
    match branch {
        Opcode::IF => Some(Opcode::IFNOT),
        Opcode::IFNOT => Some(Opcode::IF),
        Opcode::IF_F => Some(Opcode::IFNOT_F),
        Opcode::IFNOT_F => Some(Opcode::IF_F),
        _ => None,
    }
}

/// `if (c) break;` is one branch, and not a branch over a jump.
fn merge_branches_over_jumps(code: &mut [Instruction]) {
    let mut is_target = vec![false; code.len()];
    code.iter().filter_map(Instruction::target).for_each(|target| is_target[target] = true);
    for jump in 1..code.len() {
        if code[jump].opcode == Opcode::GOTO
            && !is_target[jump]
            && code[jump - 1].target() == Some(jump + 1)
            && let (Some(opcode), Some(target)) =
                (opposite(code[jump - 1].opcode), code[jump].target())
        {
            code[jump - 1].opcode = opcode;
            code[jump - 1].retarget(|_| target);
            code[jump].retarget(|_| jump + 1);
        }
    }
}

/// A jump to a jump goes straight to the end of the chain, and a jump to a return returns.
fn thread(code: &mut [Instruction]) {
    for index in 0..code.len() {
        // A jump to the next instruction is about to be dropped.
        let Some(first) = code[index].target().filter(|&target| target != index + 1) else {
            continue;
        };
        let onward = |&at: &usize| code[at].target().filter(|_| code[at].opcode == Opcode::GOTO);
        let target =
            std::iter::successors(Some(first), onward).take(MAX_HOPS).last().unwrap_or(first);
        if code[index].opcode == Opcode::GOTO
            && matches!(code[target].opcode, Opcode::RETURN | Opcode::DONE)
        {
            (code[index].opcode, code[index].operands) = (Opcode::RETURN, code[target].operands);
        } else {
            code[index].retarget(|_| target);
        }
    }
}

fn reachable(code: &[Instruction]) -> Vec<bool> {
    let mut is_reached = vec![false; code.len()];
    let mut entries = vec![0];
    while let Some(mut index) = entries.pop() {
        while !std::mem::replace(&mut is_reached[index], true) {
            entries.extend(code[index].target());
            index += usize::from(code[index].opcode.form().falls_through());
        }
    }
    is_reached
}

fn drop_unneeded(code: &mut Vec<Instruction>) {
    let mut is_needed = reachable(code);
    // Tools expect a function to end in DONE.
    let mut next_needed = code.len() - 1;
    is_needed[next_needed] = true;
    for index in (0..next_needed).rev() {
        is_needed[index] &=
            !code[index].target().is_some_and(|target| index < target && target <= next_needed);
        if is_needed[index] {
            next_needed = index;
        }
    }
    if !is_needed.contains(&false) {
        return;
    }
    let count_before =
        |count: &mut u32, &is_needed| Some(std::mem::replace(count, *count + u32::from(is_needed)));
    let new_index: Vec<u32> = is_needed.iter().scan(0, count_before).collect();
    let mut is_needed = is_needed.into_iter();
    code.retain(|_| is_needed.next() == Some(true));
    code.iter_mut().for_each(|instruction| instruction.retarget(|old| new_index[old] as usize));
}
