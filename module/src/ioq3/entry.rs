//! The setting that names a script's first function.

use std::env;

use multiprogs_vm::{Fault, Func, Vm};

use super::traps::Traps;

const VARIABLE: &str = "MULTIPROGS_ENTRYPOINT";
const CVAR: &str = "multiprogs_entrypoint";

/// A progs, and its function that returns the handler.
pub struct EntryPoint {
    pub file: String,
    function: String,
    /// Where it was set.
    source: &'static str,
}

impl EntryPoint {
    /// From the environment, or else from the cvar.
    pub fn find(traps: Traps) -> Result<EntryPoint, Fault> {
        let variable = env::var_os(VARIABLE).unwrap_or_default();
        let (source, setting) = match variable.to_string_lossy().trim() {
            "" => (CVAR, traps.setting(CVAR)),
            setting => (VARIABLE, setting.to_owned()),
        };
        match setting.rsplit_once(':').map(|(file, function)| (file.trim(), function.trim())) {
            Some((file, function)) if !file.is_empty() && !function.is_empty() => {
                Ok(EntryPoint { file: file.to_owned(), function: function.to_owned(), source })
            }
            _ if setting.is_empty() => Err(Fault::host(format!(
                "there is no entry point. Set the environment variable {VARIABLE}, or the cvar \
                 {CVAR}, to file.dat:function"
            ))),
            _ => Err(Fault::host(format!(
                "the entry point is {setting}. Set {source} to file.dat:function"
            ))),
        }
    }

    /// Adds what to set to the reason why the entry point is of no use.
    pub fn explain(&self, fault: &Fault) -> Fault {
        let (problem, source) = (fault.cause().to_string(), self.source);
        let stop = if problem.ends_with('?') { "" } else { "." };
        Fault::host(format!(
            "{problem}{stop} Set {source} to file.dat:function, with a progs in the game's folder \
             and its function that returns the handler"
        ))
    }

    /// Calls the function, and returns the handler.
    pub fn call(&self, vm: &Vm) -> Result<Func, Fault> {
        let function = vm.typed_function(&self.function).map_err(|fault| self.explain(&fault))?;
        let handler: Func = function.call(vm, ())?;
        match vm.function_name(handler) {
            Some(_) => Ok(handler),
            None => {
                Err(self.explain(&Fault::host(format!("{} returns no function", self.function))))
            }
        }
    }
}
