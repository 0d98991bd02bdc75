//! What a progs is, how near its limits it comes, and where it can run.

use std::collections::{BTreeMap, BTreeSet};

use multiprogs_dat::{Body, Form, Format, MAX_FILE_SIZE, Progs, Role};
use multiprogs_sim::files::GameFile;
use multiprogs_vm::{Cause, Vm};
use serde::Serialize;

use super::uses;
use crate::listing::{Names, host};

/// They have one table of builtins between them, so each lacks what the other does.
const HOSTS: [&str; 2] = ["the built-in server", "the mvdsv module"];

#[derive(Serialize)]
pub struct Summary {
    pub file: String,
    pub format: String,
    pub crc: u32,
    pub game: Option<String>,
    pub has_line_numbers: bool,
    pub unnamed_functions: usize,
    pub sizes: BTreeMap<Measure, Size>,
    /// Those that FTE added.
    pub extended_opcodes: Vec<String>,
    pub unsupported_opcodes: Vec<String>,
    pub builtins: Vec<Builtin>,
    pub addon: Addon,
}

#[derive(Serialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    FileBytes,
    Statements,
    Functions,
    GlobalDefs,
    FieldDefs,
    StringBytes,
    GlobalWords,
    EntityWords,
    LongestJump,
}

#[derive(Serialize)]
pub struct Size {
    pub used: usize,
    /// `None` where the format counts in 32 bits, so that the file's own size is the limit.
    pub limit: Option<usize>,
}

/// A builtin that some statement uses.
#[derive(Serialize)]
pub struct Builtin {
    pub number: u32,
    pub name: String,
    pub uses: usize,
    pub missing_from: &'static [&'static str],
}

#[derive(Serialize)]
pub struct Addon {
    pub usable: bool,
    pub reason: Option<String>,
}

impl Summary {
    /// `vm` is that of [`host::around`].
    pub fn new(file: &GameFile, names: &Names, vm: &Vm) -> Summary {
        let (dat, outline) = (names.dat, &names.outline);
        let extended = dat.statements.iter().map(|statement| statement.op);
        let extended: BTreeSet<_> = extended.filter(|op| !op.is_original()).collect();
        let unsupported = extended.iter().filter(|op| op.form() == Form::Unsupported);
        let reason = vm.add_progs(host::CANDIDATE).err().map(|fault| match fault.cause() {
            Cause::Refused { reason, .. } => reason.clone(),
            other => other.to_string(),
        });
        Summary {
            file: file.origin.clone(),
            format: dat.format.to_string(),
            crc: dat.crc,
            game: dat.family().map(|family| family.to_string()),
            has_line_numbers: !dat.lines.is_empty(),
            unnamed_functions: outline.functions().filter(|(at, _)| !outline.is_named(*at)).count(),
            sizes: sizes(dat, file.bytes.len()),
            extended_opcodes: extended.iter().map(ToString::to_string).collect(),
            unsupported_opcodes: unsupported.map(ToString::to_string).collect(),
            builtins: builtins(names, vm),
            addon: Addon { usable: reason.is_none(), reason },
        }
    }
}

fn sizes(dat: &Progs, file_bytes: usize) -> BTreeMap<Measure, Size> {
    let narrow = |limit| (dat.format != Format::V7Wide).then_some(limit);
    let operands = dat.statements.iter().flat_map(|statement| statement.roles());
    let jumps = operands.filter(|(role, _)| *role == Role::Jump);
    let longest_jump = jumps.map(|(_, by)| (by as i32).unsigned_abs() as usize).max();
    let sizes = [
        (Measure::FileBytes, file_bytes, Some(MAX_FILE_SIZE)),
        (Measure::Statements, dat.statements.len(), None),
        (Measure::Functions, dat.functions.len(), None),
        (Measure::GlobalDefs, dat.global_defs.len(), None),
        (Measure::FieldDefs, dat.field_defs.len(), None),
        (Measure::StringBytes, dat.strings.len(), None),
        (Measure::GlobalWords, dat.globals.len(), narrow(1 << 16)),
        (Measure::EntityWords, dat.entity_words as usize, narrow(1 << 16)),
        (Measure::LongestJump, longest_jump.unwrap_or(0), narrow(i16::MAX as usize)),
    ];
    sizes.into_iter().map(|(measure, used, limit)| (measure, Size { used, limit })).collect()
}

fn builtins(names: &Names, vm: &Vm) -> Vec<Builtin> {
    let mut counts = vec![0; names.dat.functions.len()];
    uses::functions(names).for_each(|function| counts[function as usize] += 1);
    let used = names.outline.functions().filter(|(index, _)| counts[*index as usize] > 0);
    let mut builtins: Vec<_> = used
        .filter_map(|(index, function)| {
            let Body::Builtin(number) = function.body() else { return None };
            let is_there = vm.has_builtin(number, names.dat.name(function.name));
            let (name, uses) = (names.outline.name(index).into_owned(), counts[index as usize]);
            Some(Builtin { number, name, uses, missing_from: if is_there { &[] } else { &HOSTS } })
        })
        .collect();
    builtins.sort_by_key(|builtin| builtin.number);
    builtins
}
