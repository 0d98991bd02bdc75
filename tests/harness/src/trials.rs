//! Finds what tests need, and shows the tests as ignored where it is absent.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};

/// A test's name and body.
pub type Test = (&'static str, fn() -> Result<()>);

/// Lists functions as [`Test`]s under their own names.
#[macro_export]
macro_rules! tests {
    ($($test:path),* $(,)?) => { &[$((stringify!($test), $test)),*] };
}

/// The folder of real maps that `MULTIPROGS_MAPS` names.
pub fn real_maps() -> Option<PathBuf> {
    env::var_os("MULTIPROGS_MAPS").map(PathBuf::from)
}

/// Looks for a program on the `PATH` and where Debian puts games. A full path stands for itself.
///
/// `MULTIPROGS_MVDSV` names another build of mvdsv.
pub fn find_program(name: &str) -> Result<PathBuf> {
    if let Some(path) = env::var_os("MULTIPROGS_MVDSV").filter(|_| name == crate::MVDSV) {
        return Ok(std::path::absolute(path)?);
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain(["/usr/games".into(), "/usr/sbin".into()]);
    let found = folders.map(|folder| folder.join(name)).find(|file| file.is_file());
    found.with_context(|| format!("{name} is not installed"))
}

/// The `main` of a test target whose tests all need `program`.
///
/// Without the program they are ignored, unless `MULTIPROGS_MAPS` says that this machine is
/// meant to have everything.
pub fn run_tests(program: &str, tests: &[Test]) -> ExitCode {
    let ignored = find_program(program).is_err() && real_maps().is_none();
    let trials = tests.iter().map(|&(name, test)| {
        Trial::test(name, move || test().map_err(|error| format!("{error:?}").into()))
            .with_ignored_flag(ignored)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

/// The game module: the one that `MULTIPROGS_MODULE` names, or else one that is built for the
/// running test, in its profile.
pub fn module_library() -> Result<PathBuf> {
    if let Some(path) = env::var_os("MULTIPROGS_MODULE") {
        return Ok(std::path::absolute(path)?);
    }
    static LIBRARY: OnceLock<Result<PathBuf, String>> = OnceLock::new();
    let built = LIBRARY.get_or_init(|| build_module().map_err(|error| format!("{error:#}")));
    built.clone().map_err(anyhow::Error::msg)
}

/// Cargo builds no `cdylib` for tests, and an `rlib` beside it would cost the module its
/// link-time optimisation.
fn build_module() -> Result<PathBuf> {
    let test = env::current_exe()?;
    let profile = test.ancestors().nth(2).context("the test is outside a target folder")?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    cargo.args(["build", "--quiet", "--package", "multiprogs-module", "--target-dir"]);
    cargo.arg(profile.parent().unwrap_or(Path::new(".")));
    if profile.ends_with("release") {
        cargo.arg("--release");
    }
    let output = cargo.output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(profile.join("libmultiprogs_module.so"))
}
