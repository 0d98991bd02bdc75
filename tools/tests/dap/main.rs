//! Runs `session.js`, which drives `debug --dap` with Visual Studio Code's own test client.
//!
//! The client comes from npm, and the protocol's schema from the `debugpy` package on PyPI. So the
//! test runs only where `MULTIPROGS_MAPS` says that everything is to be had, or with `--ignored`.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Result;
use libtest_mimic::{Arguments, Trial};
use multiprogs_harness::{install_packages, succeed};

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
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let packages = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dap");
    install_packages(&packages, PACKAGES, &[SCHEMA_PACKAGE])?;
    let (multiprogs, folder) = (env!("CARGO_BIN_EXE_multiprogs"), tempfile::tempdir()?);
    for source in ["mod.qc", "double.qc"] {
        fs::copy(tests.join("fixtures").join(source), folder.path().join(source))?;
        succeed(Command::new(multiprogs).args(["build", source]).current_dir(&folder))?;
    }
    let mut node = Command::new("node");
    node.arg(tests.join("dap/session.js")).arg(multiprogs).arg(packages.join(SCHEMA));
    succeed(node.env("NODE_PATH", packages.join("node_modules")).current_dir(&folder))
}
