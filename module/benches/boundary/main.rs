//! The cost of a call into QuakeC and of a builtin out of it, from Rust, from C and from ioquake3.
//!
//! Each iteration is a thousand crossings, so a time in microseconds is that of one in nanoseconds.

#[path = "../../tests/capi/program.rs"]
mod program;

use std::fs;
use std::hint::black_box;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use criterion::Criterion;
use multiprogs_harness::module_library;
use multiprogs_vm::{Config, Folder, Vm};

use program::{Program, output};

const BATCH: u16 = 1000;

fn main() -> Result<()> {
    let driver = Program::build("benches/boundary/driver.c", |folder| {
        let installed = folder.join("qagame.so");
        fs::copy(module_library()?, &installed)?;
        Ok(installed)
    })?;
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    from_rust(&mut criterion, &driver)?;
    from_c(&mut criterion, &driver);
    criterion.final_summary();
    Ok(())
}

fn from_rust(criterion: &mut Criterion, driver: &Program) -> Result<()> {
    let vm = Vm::new(Config::default(), Folder::new(driver.folder.path()), "subject.dat")?;
    vm.define(0, "host_add", |_: &Vm, a: f32, b: f32| a + b);
    let add = vm.typed_function::<(f32, f32), f32>("add")?;
    let call_out = vm.typed_function::<(f32,), ()>("call_out")?;
    criterion.bench_function("rust/call in", |bencher| {
        let call = |_| _ = black_box(add.call(&vm, black_box((1.0, 2.0))).unwrap());
        bencher.iter_custom(|batches| cpu_time(batches, || (0..BATCH).for_each(call)));
    });
    criterion.bench_function("rust/builtin out", |bencher| {
        let batch = || call_out.call(&vm, (BATCH.into(),)).unwrap();
        bencher.iter_custom(|batches| cpu_time(batches, batch));
    });
    Ok(())
}

/// By the driver's clock, so that the two can be compared on a busy machine.
#[allow(unsafe_code, reason = "the standard library has no such clock")]
fn cpu_time(batches: u64, batch: impl Fn()) -> Duration {
    let now = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: it only fills `time`.
        unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    };
    let began = now();
    (0..batches).for_each(|_| batch());
    now() - began
}

fn from_c(criterion: &mut Criterion, driver: &Program) {
    for case in [
        "c/call in",
        "c/builtin out",
        "ioquake3/call in",
        "ioquake3/builtin out",
        "ioquake3/builtin out for a string",
    ] {
        let time = |batches: u64| {
            let mut command = Command::new(&driver.executable);
            command.arg(driver.folder.path()).arg(case).arg(batches.to_string());
            Duration::from_nanos(output(&mut command).unwrap().parse().unwrap())
        };
        criterion.bench_function(case, |bencher| bencher.iter_custom(time));
    }
}
