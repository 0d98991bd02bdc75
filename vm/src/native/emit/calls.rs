//! Entering a function, leaving it, and calling another.

use std::ops::Range;

use dynasmrt::DynamicLabel;
use smallvec::SmallVec;

use super::Emitter;
use super::operands::{Address, Place, Value, at};
use super::registers::{Known, RAX};
use crate::execute::HostFunction;
use crate::native::runtime::{RECORD_BYTES, call_details, context};
use crate::native::saved_locals;
use crate::optimise::{Body, CallSite, Target};

impl Emitter<'_> {
    /// A function that makes no calls cannot go deeper, run for long without a loop, or be seen on
    /// the stack, so it checks nothing. Any other may decline, and then goes to the label returned.
    pub(super) fn prologue(&mut self) -> Option<DynamicLabel> {
        let declined = (!self.body.calls.is_empty()).then(|| self.assembler.new_dynamic_label());
        if let Some(declined) = declined {
            asm!(self.assembler
                ; cmp rbp, [BYTE r14 + context!(limit)]
                ; jae =>declined
                ; dec r13
                ; js =>declined
            );
        }
        asm!(self.assembler; add rbp, RECORD_BYTES as i32);
        if declined.is_some() {
            at!(self; [mov DWORD] Address::in_record(0), eax);
        }
        self.prefetch_callees();
        if !self.saved_locals.is_empty() {
            let Range { start, end } = self.saved_locals;
            self.copy_locals(Address::in_record(saved_locals::FIRST), Address::global(start));
            at!(self; [mov DWORD] Address::in_record(saved_locals::ADDRESS), start as i32);
            at!(self; [mov DWORD] Address::in_record(saved_locals::COUNT), (end - start) as i32);
        }
        declined
    }

    /// On a server that has just woken, each callee's code would otherwise be awaited from memory.
    fn prefetch_callees(&mut self) {
        const MOST: usize = 4;
        let mut callees = SmallVec::<[u32; MOST]>::new();
        for call in &self.body.calls {
            if let Target::Code(func) = call.target
                && func != call.site.function
                && callees.len() < MOST
                && !callees.contains(&func.0)
            {
                callees.push(func.0);
            }
        }
        for callee in callees.into_iter().filter(|&callee| callee < self.links) {
            asm!(self.assembler; mov rax, [r14 + bound_link(callee)]; prefetcht1 [rax]);
        }
    }

    fn copy_locals(&mut self, to: Address, from: Address) {
        let count = self.saved_locals.len() as u32;
        let step = if count < 4 { 1 } else { 4 };
        for word in (0..count).step_by(step as usize).map(|word| word.min(count - step)) {
            let (to, from) = (to.plus(word), from.plus(word));
            if step == 1 {
                at!(self; [mov ecx, DWORD] from);
                at!(self; [mov DWORD] to, ecx);
            } else {
                at!(self; [vmovups xmm0, OWORD] from);
                at!(self; [vmovups OWORD] to, xmm0);
            }
        }
    }

    /// Only a call can invalidate code, so only a function that makes one asks after its caller.
    pub(super) fn epilogue(&mut self) {
        if let Some(exit) = self.exit {
            return asm!(self.assembler; jmp =>exit);
        }
        if !self.saved_locals.is_empty() {
            let exit = *self.exit.insert(self.assembler.new_dynamic_label());
            let globals = Address::global(self.saved_locals.start);
            asm!(self.assembler; =>exit);
            self.copy_locals(globals, Address::in_record(saved_locals::FIRST));
            at!(self; [mov DWORD] Address::in_record(saved_locals::COUNT), 0);
        }
        asm!(self.assembler; sub rbp, RECORD_BYTES as i32);
        if self.body.calls.is_empty() {
            return asm!(self.assembler; ret);
        }
        let suspect = self.assembler.new_dynamic_label();
        asm!(self.assembler
            ; cmp rbp, [BYTE r14 + context!(suspect)]
            ; jb BYTE =>suspect
            ; ret
            ; =>suspect
            ; jmp QWORD [BYTE r14 + context!(check_caller)]
        );
    }

    pub(super) fn call(&mut self, call: &CallSite, function: Place) {
        if matches!(call.target, Target::Dynamic) {
            self.fetch(RAX, function);
        }
        self.for_kept_registers(call, |this, address, home| this.store(address, home));
        at!(self; [mov DWORD] Address::in_record(1), call.site.statement as i32);
        match &call.target {
            Target::Code(func) if func.0 < self.links => {
                asm!(self.assembler; mov eax, func.0 as i32; call QWORD [r14 + bound_link(func.0)]);
            }
            Target::Code(_) => self.give_up(()),
            Target::Builtin(_, builtin) => asm!(self.assembler
                ; mov rcx, QWORD std::ptr::from_ref(HostFunction::of(builtin)).expose_provenance() as i64
                ; mov eax, i32::from(call.count)
                ; call QWORD [BYTE r14 + context!(call_builtin)]
            ),
            // A number beyond the links uses the null function's, which leads to the runtime.
            Target::Dynamic => asm!(self.assembler
                ; mov edx, call_details(call.count, self.progs) as i32
                ; xor ecx, ecx
                ; cmp eax, self.links as i32
                ; cmovb ecx, eax
                ; call QWORD [r14 + rcx * 8 + context!(dynamic)]
            ),
        }
        self.known = Known::default();
        self.for_kept_registers(call, |this, address, home| match home {
            Value::Float(xmm) => this.load_float(xmm, Value::Memory(address)),
            Value::Int(gpr) => this.load_int(gpr, Value::Memory(address)),
            _ => {}
        });
    }

    /// Visits the locals that outlive a call and are not in the record anyway.
    fn for_kept_registers(&mut self, call: &CallSite, visit: impl Fn(&mut Self, Address, Value)) {
        // Only a loop earns such a local one of the processor's registers.
        let kept = call.kept_words().take_while(|_| self.body.has_loops).collect::<Vec<_>>();
        for register in kept.into_iter().map(|word| Body::LOCALS + word) {
            if let (Some(home @ (Value::Float(_) | Value::Int(_))), Some(address)) =
                (self.homes[register as usize], self.kept_address(register))
            {
                visit(self, address, home);
            }
        }
    }
}

/// The displacement from `r14` of where a call through a constant goes.
fn bound_link(func: u32) -> i32 {
    let first: i32 = context!(bound);
    first + func as i32 * 8
}
