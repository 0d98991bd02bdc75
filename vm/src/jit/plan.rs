//! All that must be known to compile one function, as plain data that another thread can have.

#![forbid(unsafe_code)]

use std::ptr;
use std::rc::Rc;

use hashbrown::HashMap;

use super::Jit;
use super::runtime::Request;
use crate::fast::{Code, home};
use crate::optimise::{Calc, CallSite, Instr, Kind, Label, Operand, Slot, Target};
use crate::{Func, Site, Vm};

pub(super) struct Plan {
    pub instrs: Vec<Instr>,
    pub calls: Vec<Call>,
    pub registers: u32,
    /// The reserved registers that the caller may read.
    pub returns: u32,
    /// For each label, whether a later instruction jumps back to it.
    pub loop_heads: Vec<bool>,
    pub entrance: Option<Entrance>,
    /// The identities of the constant strings that it compares.
    pub identities: HashMap<u32, u32>,
    pub layout: Layout,
    pub addresses: Addresses,
}

/// A [`CallSite`].
pub(super) struct Call {
    /// The address of the builtin, if it is bound to one.
    pub builtin: Option<usize>,
    pub request: Request,
    pub site: Site,
    pub passes: u32,
    pub kept: u128,
}

/// A loop at which threaded code can hand over.
pub(super) struct Entrance {
    pub label: Label,
    /// Where threaded code has each register.
    pub homes: Vec<u32>,
}

/// What is where in the machine's memory. None of it changes without discarding all code.
pub(super) struct Layout {
    pub globals_end: u32,
    pub entities: u32,
    pub stride: u32,
    pub inverse: u32,
    pub capacity: u32,
    pub is_world_protected: bool,
    pub frame_field: u32,
    pub think_field: u32,
    /// How many values have a place for an identity.
    pub strings: u32,
}

pub(super) struct Addresses {
    pub code: usize,
    pub outdated: usize,
    pub links: usize,
    pub frames: usize,
    pub identities: usize,
    pub live: usize,
    pub access: usize,
}

impl Plan {
    pub fn new(vm: &Vm, jit: &Jit, code: &Rc<Code>, entrance: Option<Label>) -> Option<Plan> {
        let source = code.tier.source.as_ref()?;
        let home = |register| home(&vm.memory, &code.tier.private, Slot::register(register));
        let homes = || (0..source.registers).map(home).collect();
        Some(Plan {
            instrs: source.instrs.clone(),
            calls: code.calls.iter().map(|call| Call::new(code, call)).collect(),
            registers: source.registers,
            returns: source.returns,
            loop_heads: source.loop_heads.clone(),
            entrance: entrance.map(|label| Entrance { label, homes: homes() }),
            identities: identities(vm, &source.instrs),
            layout: Layout::of(vm),
            addresses: Addresses {
                code: Rc::as_ptr(code).expose_provenance(),
                outdated: ptr::from_ref(&code.tier.outdated).expose_provenance(),
                links: jit.links.as_ptr().expose_provenance(),
                frames: jit.frames.as_ptr().expose_provenance(),
                access: vm.memory.entities.access.as_ptr().expose_provenance(),
                live: vm.memory.entities.live.as_ptr().expose_provenance(),
                identities: vm.strings.identities.as_ptr().expose_provenance(),
            },
        })
    }
}

impl Call {
    fn new(code: &Code, call: &CallSite) -> Call {
        let (bound, builtin) = match &call.target {
            Target::Code(func) => (Some(*func), None),
            Target::Builtin(_, builtin) => (None, Some(Rc::as_ptr(builtin).expose_provenance())),
            Target::Dynamic => (None, None),
        };
        let request = Request {
            func: bound.unwrap_or(Func::NULL),
            count: call.count,
            caller: code.routine.progs.id,
            is_bound: bound.is_some(),
        };
        Call { builtin, request, site: call.site, passes: call.passes, kept: call.kept }
    }
}

impl Layout {
    fn of(vm: &Vm) -> Layout {
        let entities = &vm.memory.entities;
        Layout {
            globals_end: vm.memory.globals_end,
            entities: entities.base,
            stride: vm.stride(),
            inverse: entities.inverse.get(),
            capacity: entities.capacity.get(),
            is_world_protected: entities.is_world_protected.get(),
            frame_field: vm.linker.state.frame,
            think_field: vm.linker.state.think,
            strings: vm.strings.identities.len() as u32,
        }
    }
}

fn identities(vm: &Vm, instrs: &[Instr]) -> HashMap<u32, u32> {
    let compares_text = |instr: &&Instr| {
        matches!(instr.kind, Kind::Calc(Calc::Text(_)) | Kind::Branch(Calc::Text(_), ..))
    };
    let identified = |operand| match operand {
        Operand::Constant([value, ..]) => Some((value, vm.strings.identity(value))),
        _ => None,
    };
    let all =
        instrs.iter().filter(compares_text).flat_map(|instr| instr.args).filter_map(identified);
    // A value that is no string now may become one.
    all.filter(|&(value, identity)| identity != 0 || value == 0).collect()
}
