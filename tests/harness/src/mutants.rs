//! Damages a progs in ways that often get past the loader, as damage to its bytes seldom does.

use fastrand::Rng;
use multiprogs_dat::{Opcode, Progs, Role, Type};

const ODD_FLOATS: [f32; 8] = [0.0, -1.0, 0.5, 255.0, 32_768.0, -3e38, f32::INFINITY, f32::NAN];

/// Makes one change to a progs that has been checked.
pub fn mutate(progs: &mut Progs, random: &mut Rng) {
    // A part that the file lacks stays as it is.
    let _ = match random.u8(..10) {
        0..5 => mutate_statement(progs, random),
        5..8 => mutate_global(progs, random),
        8 => mutate_function(progs, random),
        _ => mutate_def(progs, random),
    };
}

fn mutate_statement(progs: &mut Progs, random: &mut Rng) -> Option<()> {
    let count = progs.statements.len();
    let (at, other) = (random.choice(0..count)?, *random.choice(&progs.statements)?);
    let (statement, which) = (&mut progs.statements[at], random.usize(..3));
    match random.u8(..8) {
        0 => statement.op = Opcode(random.u32(..252)),
        1 => statement.op = other.op,
        2 => *statement = other,
        3 | 4 => statement.operands[which] = other.operands[random.usize(..3)],
        _ if statement.op.roles()[which] == Role::Jump => {
            statement.operands[which] = random.i32(-12..12) as u32;
        }
        _ => statement.operands[which] = random.choice(0..progs.globals.len())? as u32,
    }
    Some(())
}

fn mutate_global(progs: &mut Progs, random: &mut Rng) -> Option<()> {
    let other = *random.choice(&progs.globals)?;
    let global = random.choice(&mut progs.globals)?;
    *global = match random.u8(..4) {
        0 => other,
        1 => random.choice(ODD_FLOATS)?.to_bits(),
        2 => global.wrapping_add_signed(random.i32(-4..=4)),
        _ => random.u32(..) >> random.u32(..32),
    };
    Some(())
}

fn mutate_function(progs: &mut Progs, random: &mut Rng) -> Option<()> {
    let other = *random.choice(&progs.functions)?;
    let function = random.choice(&mut progs.functions)?;
    match random.u8(..7) {
        0 => function.first_local = random.choice(0..progs.globals.len())? as u32,
        1 => function.local_words = random.u32(..16),
        2 => function.parameter_count = random.i32(-1..10),
        3 => *random.choice(&mut function.parameter_sizes)? = random.u8(..4),
        4 => function.first_statement = random.choice(0..progs.statements.len())? as i32,
        5 => function.first_statement = -random.i32(0..640),
        _ => function.name = other.name,
    }
    Some(())
}

fn mutate_def(progs: &mut Progs, random: &mut Rng) -> Option<()> {
    use Type::*;
    let defs = if random.bool() { &mut progs.global_defs } else { &mut progs.field_defs };
    let other = *random.choice(&*defs)?;
    let def = random.choice(defs)?;
    match random.u8(..5) {
        0 => def.ty = random.choice([Void, Float, Vector, Field, Function, Pointer, Other(10)])?,
        1 => def.ty = other.ty,
        2 => def.offset = other.offset,
        3 => def.name = other.name,
        _ => def.shared ^= true,
    }
    Some(())
}
