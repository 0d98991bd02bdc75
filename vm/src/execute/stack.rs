//! The QuakeC call stack, as errors and builtins see it.

use multiprogs_dat::{Escaped, Form, Role, Type};

use crate::{Cause, Fault, Frame, Func, Loaded, ProgsId, Vm};

/// A statement of a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Site {
    /// The function.
    pub function: Func,
    /// The statement's index in the function's file.
    pub statement: u32,
}

impl Vm {
    /// Where each active function is, innermost first.
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        self.running.sites[1..=self.running.depth.get() as usize]
            .iter()
            .rev()
            .map(|site| site.get())
    }

    /// The active functions, innermost first.
    pub fn stack(&self) -> Vec<Frame> {
        self.sites().map(|site| self.frame(site)).collect()
    }

    /// The progs whose code is running, if any is.
    #[inline]
    pub fn caller(&self) -> Option<ProgsId> {
        self.linker.functions.owner(self.sites().next()?.function)
    }

    /// The addon that is innermost on the stack, if any is there.
    pub fn running_addon(&self) -> Option<ProgsId> {
        let mut owners = self.sites().filter_map(|site| self.linker.functions.owner(site.function));
        owners.find(|&id| id != ProgsId::MAIN)
    }

    /// Names a site.
    pub fn frame(&self, site: Site) -> Frame {
        let Some((progs, index)) = self.declaration(site.function) else {
            let (progs, function) = ("unloaded".to_owned(), "a function".to_owned());
            return Frame { progs, function, file: None, line: None, site };
        };
        let file = progs.dat.string(progs.dat.functions[index as usize].file);
        Frame {
            progs: progs.name.clone(),
            function: progs.function_name(index),
            file: (!file.is_empty()).then(|| Escaped(file).to_string()),
            line: progs.dat.line(site.statement),
            site: Site { function: progs.functions[index as usize], ..site },
        }
    }

    /// Gives a fault its stack, unless it has one. The running function is at the last of `here`;
    /// any before that are functions inlined into it, innermost first.
    #[cold]
    pub(crate) fn locate(&self, mut fault: Fault, here: impl IntoIterator<Item = Site>) -> Fault {
        let (cause, stack) = fault.parts();
        if stack.is_empty() {
            let sites = here.into_iter().chain(self.sites().skip(1));
            stack.extend(sites.map(|site| self.frame(site)));
            if let (Cause::NullCall(name @ None), Some(frame)) = (cause, stack.first()) {
                let declared = self.declaration(frame.site.function);
                *name = declared.and_then(|(progs, _)| callee_name(&progs, frame.site.statement));
            }
        }
        fault
    }
}

/// The name of the field or global that a call statement got its function from.
fn callee_name(progs: &Loaded, statement: u32) -> Option<String> {
    let dat = &progs.dat;
    let (call, before) = dat.statements.get(..=statement as usize)?.split_last()?;
    let callee = call.operands[0];
    let name = |word, ty| {
        let def = dat.global_defs.iter().find(|def| def.offset == word && def.ty == ty)?;
        Some(dat.string(def.name)).filter(|name| !name.is_empty()).map(|name| Escaped(name))
    };
    let writes_callee = |(role, word)| matches!(role, Role::Write(_)) && word == callee;
    let same_function = before.iter().rev().take_while(|s| s.op != multiprogs_dat::Opcode::DONE);
    match same_function.take(64).find(|earlier| earlier.roles().any(writes_callee)) {
        Some(load) if matches!(load.op.form(), Form::LoadField(_)) => {
            Some(format!(".{}", name(load.operands[1], Type::Field)?))
        }
        _ => name(callee, Type::Function).map(|name| name.to_string()),
    }
}
