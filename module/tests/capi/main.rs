//! The C API, from C and under valgrind.

mod program;

use std::process::{Command, ExitCode};

use anyhow::Result;
use multiprogs_harness::{module_library, run_tests, tests};

use program::{Program, output};

fn main() -> ExitCode {
    run_tests("valgrind", tests![the_layout_is_pinned, the_example_runs, every_function_works])
}

/// What a C program prints, if it succeeds with no memory error and no leak.
fn run(source: &str) -> Result<String> {
    let program = Program::build(source, |_| module_library())?;
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--error-exitcode=9", "--leak-check=full"]);
    output(valgrind.arg(&program.executable).arg(program.folder.path()))
}

fn the_layout_is_pinned() -> Result<()> {
    run("tests/capi/layout.c").map(drop)
}

fn the_example_runs() -> Result<()> {
    let expected = "\
ouch
health 85, falling at 800
ouch
health 55, falling at 1600
error: call of a null function (.think)
  in think_now of game.dat, line 20
";
    assert_eq!(run("examples/c/host.c")?, expected);
    Ok(())
}

fn every_function_works() -> Result<()> {
    run("tests/capi/every_function.c").map(drop)
}
