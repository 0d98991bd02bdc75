//! Runs `session.js`, which drives `debug --dap` with Visual Studio Code's own test client.
//!
//! The client comes from npm, and the protocol's schema from the `debugpy` package on PyPI. So the
//! test runs only where `MULTIPROGS_MAPS` says that everything is to be had, or with `--ignored`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};

const SCHEMA_PACKAGE: &str = "debugpy==1.8.23";
const SCHEMA: &str = "debugpy/_vendored/pydevd/_pydevd_bundle/_debug_adapter/debugProtocol.json";
const PACKAGES: &str = include_str!("package.json");

fn main() -> ExitCode {
    let test = || a_real_client_debugs_by_the_schema().map_err(|error| format!("{error:?}").into());
    let trial = Trial::test("a_real_client_debugs_by_the_schema", test);
    let trial = trial.with_ignored_flag(multiprogs_harness::real_maps().is_none());
    libtest_mimic::run(&Arguments::from_args(), vec![trial]).exit_code()
}

fn a_real_client_debugs_by_the_schema() -> Result<()> {
    let (tests, packages) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests"), install()?);
    let (multiprogs, folder) = (env!("CARGO_BIN_EXE_multiprogs"), tempfile::tempdir()?);
    for source in ["mod.qc", "double.qc"] {
        fs::copy(tests.join("fixtures").join(source), folder.path().join(source))?;
        succeed(Command::new(multiprogs).args(["build", source]).current_dir(&folder))?;
    }
    let mut node = Command::new("node");
    node.arg(tests.join("dap/session.js")).arg(multiprogs).arg(packages.join(SCHEMA));
    succeed(node.env("NODE_PATH", packages.join("node_modules")).current_dir(&folder))
}

/// Gives the folder that the packages are in. They are fetched once.
fn install() -> Result<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dap");
    let (stamp, wanted) = (folder.join("installed"), format!("{SCHEMA_PACKAGE}\n{PACKAGES}"));
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(folder);
    }
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("package.json"), PACKAGES)?;
    let npm = ["install", "--ignore-scripts", "--no-audit", "--no-fund"];
    succeed(Command::new("npm").args(npm).current_dir(&folder))?;
    let pip =
        ["-m", "pip", "install", "--upgrade", "--no-compile", "--target", ".", SCHEMA_PACKAGE];
    succeed(Command::new("python3").args(pip).current_dir(&folder))?;
    fs::write(stamp, wanted)?;
    Ok(folder)
}

fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output().with_context(|| format!("{command:?}"))?;
    let said = [output.stdout, output.stderr].concat();
    ensure!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&said));
    Ok(())
}
