//! Loads a progs and its addons from a folder, and calls `main`:
//!
//! ```text
//! cargo run --example call -- FOLDER progs.dat [ADDON]...
//! ```

use std::env;
use std::error::Error;

use multiprogs_vm::{Call, Config, Folder, Vm};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [folder, progs, addons @ ..] = &arguments[..] else {
        return Err("usage: call FOLDER PROGS [ADDON]...".into());
    };

    let vm = Vm::new(Config::default(), Folder::new(folder), progs)?;
    vm.define(25, "dprint", |call: &Call| print!("{}", String::from_utf8_lossy(&call.joined(0))));
    vm.define(26, "ftos", |_: &Vm, number: f32| number.to_string());
    vm.start(addons)?;
    vm.init_entities()?;
    vm.take_notices().iter().for_each(|notice| eprintln!("{notice}"));
    Ok(vm.typed_function("main")?.call(&vm, ())?)
}
