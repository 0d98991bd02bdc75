//! Cranelift, set up for this processor.

#![forbid(unsafe_code)]

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable, Flags};

use super::executable::Executable;
use super::plan::Plan;
use super::translate::translate;

pub(super) fn this_processor() -> Result<OwnedTargetIsa, String> {
    cranelift_native::builder()?.finish(flags()).map_err(|error| error.to_string())
}

/// Cranelift's own optimiser stays off: what it would find, `translate` does in passing.
fn flags() -> Flags {
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    let settings = [
        ("opt_level", "none"),
        ("enable_verifier", verifies),
        ("unwind_info", "false"),
        // A large frame must not step over the stack's guard page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    for (name, value) in settings {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    Flags::new(flags)
}

pub(super) struct Compiler {
    isa: OwnedTargetIsa,
    context: Context,
    /// The bytes of code so far.
    placed: usize,
}

impl Compiler {
    pub fn new(isa: &OwnedTargetIsa) -> Compiler {
        Compiler { isa: isa.clone(), context: Context::new(), placed: 0 }
    }

    /// `None` leaves the function to the interpreter.
    pub fn compile(&mut self, plan: &Plan) -> Option<Executable> {
        self.context.clear();
        translate(plan, &*self.isa, &mut self.context.func)?;
        let compiled = self.context.compile(&*self.isa, &mut ControlPlane::default());
        debug_assert!(compiled.is_ok(), "{compiled:?}");
        // A processor that lacks an instruction would need a library's routine linked in.
        let code = compiled.ok().filter(|code| code.buffer.relocs().is_empty())?.code_buffer();
        let executable = Executable::new(code, self.placed).ok()?;
        self.placed += code.len();
        Some(executable)
    }
}
