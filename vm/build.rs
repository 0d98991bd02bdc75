//! Stable Rust does not promise tail calls. They are made where we know that LLVM makes them: in
//! optimised builds, on targets that pass all of a handler's arguments in registers.

use std::env::var;

/// Parts of the flags that can undo the profile's optimisation, or put code after a last call.
const UNCERTAIN: [&str; 7] =
    ["opt-level", "opt_level", "sanitize", "instrument", "profile-gen", "passes", "llvm-args"];

fn main() {
    let is = |name, values: &[&str]| var(name).is_ok_and(|value| values.contains(&value.as_str()));
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    if is("OPT_LEVEL", &["2", "3"])
        && is("CARGO_CFG_TARGET_ARCH", &["x86_64", "aarch64"])
        && var("CARGO_CFG_DEBUG_ASSERTIONS").is_err()
        && !var("CARGO_ENCODED_RUSTFLAGS")
            .is_ok_and(|flags| UNCERTAIN.iter().any(|flag| flags.contains(flag)))
    {
        println!("cargo::rustc-cfg=tail_calls");
    }
}
