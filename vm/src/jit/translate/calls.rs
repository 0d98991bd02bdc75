//! Entering and leaving the function, and the calls that it makes.
//!
//! A call looks its target up in the links, so it reaches native code as soon as there is any. The
//! callee makes the checks of budget and depth, which keeps them out of every call site.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Block, InstBuilder, Signature, Type, Value};
use cranelift_codegen::isa::CallConv;
use multiprogs_dat::RESERVED_GLOBALS;

use super::Translator;
use super::facts::Facts;
use super::memory::TRUSTED;
use super::words::{Word, preferred_type};
use crate::Site;
use crate::fast::{DEEP, MAX_FUNCTIONS};
use crate::jit::Link;
use crate::jit::demand::{Demand, Live, is_kept};
use crate::jit::plan::{Call, Entrance};
use crate::jit::runtime::{self, Request};
use crate::optimise::{FieldOf, Origin};

pub(super) fn signature(
    convention: CallConv,
    parameters: impl IntoIterator<Item = Type>,
    result: Type,
) -> Signature {
    let params = parameters.into_iter().map(AbiParam::new).collect();
    Signature { params, returns: vec![AbiParam::new(result)], call_conv: convention }
}

impl Translator<'_> {
    pub(super) fn prologue(&mut self, request: Value) {
        self.depth = self.cursor.ins().iadd_imm_s(self.depth, 1);
        self.budget = self.cursor.ins().iadd_imm_s(self.budget, -1);
        let deepest = self.address(DEEP as usize);
        let room = self.cursor.ins().isub(deepest, self.depth);
        let mut signs = self.cursor.ins().bor(room, self.budget);
        if self.plan.entrance.is_some() {
            signs = self.cursor.ins().bor(signs, request);
        }
        let (is_usual, top, unusual) =
            (self.is_not_negative(signs), self.new_block(&[]), self.new_block(&[]));
        self.cursor.ins().brif(is_usual, top, &[], unusual, &[]);

        let [] = self.enter_cold(unusual);
        if let Some(entrance) = &self.plan.entrance {
            self.entrance(entrance, request);
        }
        let arguments = [self.memory, self.vm, self.depth, self.budget, request];
        self.leave_through(runtime::decline as *const (), &arguments);

        self.cursor.insert_block(top);
        self.take_up(&self.demands.at_entry, 0);
    }

    /// If the request says so, takes the registers over from threaded code and joins its loop.
    fn entrance(&mut self, entrance: &Entrance, request: Value) {
        let (is_call, call, handover) =
            (self.is_not_negative(request), self.new_block(&[]), self.new_block(&[]));
        self.cursor.ins().brif(is_call, call, &[], handover, &[]);
        let [] = self.enter_cold(handover);
        for (register, demand) in self.demands.at_labels[entrance.label.0 as usize].all() {
            let home = entrance.homes[register as usize];
            let word = Word::Value(self.load(self.memory, home, preferred_type(demand)));
            self.registers[register as usize] = word;
            if demand.contains(Demand::HOME) {
                self.send_home(register, word);
            }
        }
        // Threaded code has made these checks too, but memory safety should not rest on that.
        for &slot in &self.entities[entrance.label.0 as usize] {
            self.entity(FieldOf { entity: slot, offset: 0, origin: Origin(0), is_first: true });
        }
        self.jump_to(entrance.label);
        let [] = self.enter_cold(call);
    }

    /// Loads the reserved registers that are needed. Of the others, only `kept` have any value.
    fn take_up(&mut self, live: &Live, kept: u128) {
        self.facts = Facts::default();
        for (register, demand) in live.values().filter(|&(register, _)| !is_kept(kept, register)) {
            self.registers[register as usize] = match register < RESERVED_GLOBALS {
                true => Word::Value(self.load(self.memory, register, preferred_type(demand))),
                false => Word::ZERO,
            };
        }
    }

    pub(super) fn leave(&mut self) {
        self.cursor.ins().return_(&[self.budget]);
        self.is_reached = false;
    }

    pub(super) fn epilogue(&mut self) {
        if self.is_reached {
            self.leave();
        }
        if let Some(block) = self.failure {
            let [what, value] = self.enter_cold(block);
            let code = self.address(self.plan.addresses.code);
            self.leave_through(
                runtime::fail as *const (),
                &[code, self.vm, self.depth, what, value],
            );
        }
        if let Some(block) = self.abandonment {
            let [result] = self.enter_cold(block);
            let code = self.address(self.plan.addresses.code);
            self.leave_through(runtime::abandon as *const (), &[code, self.vm, self.depth, result]);
        }
    }

    fn leave_through(&mut self, routine: *const (), arguments: &[Value]) {
        let result = self.call_routine(routine, arguments, I64);
        self.cursor.ins().return_(&[result]);
    }

    /// Calls something in [`runtime`].
    pub(super) fn call_routine(
        &mut self,
        routine: *const (),
        arguments: &[Value],
        ty: Type,
    ) -> Value {
        let target = self.address(routine.expose_provenance());
        self.call_address(target, arguments, ty)
    }

    fn call_address(&mut self, target: Value, arguments: &[Value], ty: Type) -> Value {
        let function = &mut *self.cursor.func;
        let types = arguments.iter().map(|&argument| function.dfg.value_type(argument));
        let wanted = signature(function.signature.call_conv, types, ty);
        let known = function.dfg.signatures.iter().find(|(_, known)| **known == wanted);
        let signature =
            known.map(|known| known.0).unwrap_or_else(|| function.import_signature(wanted));
        let call = self.cursor.ins().call_indirect(signature, target, arguments);
        self.cursor.func.dfg.first_result(call)
    }

    fn abandonment(&mut self) -> Block {
        let block = self.abandonment.unwrap_or_else(|| self.new_block(&[I64]));
        *self.abandonment.insert(block)
    }

    /// Makes the plan's call of this number. `function` is its callee, if that is not bound.
    pub(super) fn call(&mut self, number: usize, function: Word) {
        let call = &self.plan.calls[number];
        self.publish(call.site);
        self.budget = match call.builtin {
            Some(builtin) => self.call_builtin(builtin, call),
            None => self.call_function(call.request, function),
        };
        let outdated = self.address(self.plan.addresses.outdated);
        let outdated = self.cursor.ins().load(I64, TRUSTED, outdated, 0);
        let signs = self.cursor.ins().bor(self.budget, outdated);
        let (can_go_on, exit) = (self.is_not_negative(signs), self.abandonment());
        self.exit_unless(can_go_on, exit, &[self.budget.into()]);
        self.take_up(&self.demands.after_calls[number], call.kept);
    }

    fn publish(&mut self, site: Site) {
        let site: i64 = bytemuck::cast([site.function.0, site.statement]);
        let site = self.cursor.ins().iconst(I64, site);
        let offset = self.cursor.ins().ishl_imm_u(self.depth, i64::from(size_of::<Site>().ilog2()));
        let place = self.cursor.ins().iadd(self.vm, offset);
        self.cursor.ins().store(TRUSTED, site, place, runtime::SITES as i32);
    }

    fn call_builtin(&mut self, builtin: usize, call: &Call) -> Value {
        let [builtin, count] = [builtin, call.request.count.into()].map(|word| self.address(word));
        let arguments = [builtin, self.vm, self.depth, self.budget, count];
        self.call_routine(runtime::call_builtin as *const (), &arguments, I64)
    }

    fn call_function(&mut self, request: Request, function: Word) -> Value {
        let links = self.plan.addresses.links;
        let mut word = self.cursor.ins().iconst(I64, request.to_bits() as i64);
        let link = if request.is_bound {
            self.address(links + (request.func.0 as usize).min(MAX_FUNCTIONS) * size_of::<Link>())
        } else {
            let function = self.bits(function);
            let number = self.cursor.ins().uextend(I64, function);
            word = self.cursor.ins().bor(word, number);
            let last = self.int(MAX_FUNCTIONS as u32);
            let index = self.cursor.ins().umin(function, last);
            self.element(links + size_of::<usize>(), index, size_of::<Link>())
        };
        let distance = self.cursor.ins().load(I64, TRUSTED, link, 0);
        let origin = self.address((runtime::call_function as *const ()).expose_provenance());
        let target = self.cursor.ins().iadd(origin, distance);
        self.call_address(target, &[self.memory, self.vm, self.depth, self.budget, word], I64)
    }

    /// Has [`runtime::reach`] check the field or pointer instruction at `index`.
    pub(super) fn reach(&mut self, index: usize, a: Word, b: Word) -> Value {
        let [a, b] = [a, b].map(|word| self.bits(word));
        let [code, index] = [self.plan.addresses.code, index].map(|word| self.address(word));
        let arguments = [code, self.vm, self.depth, index, a, b];
        let offset = self.call_routine(runtime::reach as *const (), &arguments, I64);
        let is_good = self.is_not_negative(offset);
        let exit = self.abandonment();
        self.exit_unless(is_good, exit, &[offset.into()]);
        offset
    }
}
